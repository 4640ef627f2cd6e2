//! Everyone who walks, facing where they go, with the reason over any who have stopped.

use bevy::prelude::*;

use super::is_annotated;
use crate::{
    nav::{Cell, Kind},
    plugin::{Agent, AgentState, Journey, MapFrame, NavSystems},
    rules::{Band, Bandit, Captain, Cart, Happening, Incident, Mood, Run, Traveller, seconds},
    view::{Canvas, Depth, Picture, Stage, Viewport, canvas::PIXEL, palette, play::Forecasts, ui::outlook},
};

/// The tiles walked in one frame of a walk cycle.
const STRIDE: f32 = 0.22;

pub(super) fn plugin(app: &mut App) {
    let explain = (explain_carts, explain_bands, explain_others).chain().run_if(is_annotated);
    app.register_required_components::<Agent, Gait>()
        .add_systems(PostUpdate, follow.after(NavSystems::Draw).before(Stage::Paint))
        .add_systems(PostUpdate, (draw_units, explain).in_set(Stage::Paint));
}

/// How an agent appears.
#[derive(Component, Default)]
pub(crate) struct Gait {
    /// Where it is drawn, in tiles.
    pub at: Vec2,
    facing: Vec2,
    walked: f32,
    was_in_portal: bool,
}

fn follow(
    mut commands: Commands,
    (frame, time): (MapFrame, Res<Time<Virtual>>),
    mut agents: Query<(&Transform, &Journey, &mut Gait, Option<&Kind>, Has<Traveller>)>,
) {
    let Some(from_world) = frame.to_world().map(|to_world| to_world.inverse()) else { return };
    for (transform, journey, mut gait, kind, is_in_crowd) in &mut agents {
        let at = from_world.transform_point2(transform.translation.xy());
        let (step, state) = (at.distance(gait.at), journey.state());
        if gait.was_in_portal && state != AgentState::InPortal && !is_in_crowd {
            commands.trigger(Happening(Incident::Hopped, Cell::containing(at)));
        }
        if let Some(heading) = journey
            .ahead()
            .map(|next| next.point + kind.map_or(0.0, Kind::to_middle) - at)
            .find(|way| way.length() > 0.02)
        {
            // Turning takes a moment, or a diagonal would flicker between two pictures.
            let turn =
                if gait.facing == Vec2::ZERO || time.is_paused() { 1.0 } else { (time.delta_secs() * 10.0).min(1.0) };
            gait.facing = gait.facing.lerp(heading.normalize(), turn);
        }
        if !time.is_paused() {
            gait.walked = if step > 1e-4 { (gait.walked + step) % (4.0 * STRIDE) } else { 0.0 };
        }
        (gait.at, gait.was_in_portal) = (at, state == AgentState::InPortal);
    }
}

fn draw_units(
    mut canvas: ResMut<Canvas>,
    (viewport, run): (Res<Viewport>, Res<Run>),
    units: Query<(&Gait, Option<&Cart>, Option<&Band>, Has<Bandit>, Has<Captain>)>,
) {
    let visible = canvas.visible;
    for (gait, cart, band, is_bandit, is_captain) in units.iter().filter(|unit| visible.contains(unit.0.at)) {
        if viewport.tile() < 6.0 {
            let colour = if is_bandit { palette::RED } else { palette::INK };
            canvas.block(Depth::Air, gait.at, Vec2::splat(3.0 / viewport.tile()), colour);
            continue;
        }
        let picture = match cart {
            Some(cart) => Picture::convoy(run.level.vehicle(&cart.plan), cart.crates),
            None if band.is_some_and(|band| band.has_loot) => Picture::LOOTER,
            None if is_bandit => Picture::BANDIT,
            None if is_captain => Picture::CAPTAIN,
            None => Picture::ESCORT,
        };
        let sideways = gait.facing.x.abs() > 0.8 * gait.facing.y.abs();
        let view = if sideways { 4 } else { 8 * usize::from(gait.facing.y < 0.0) };
        let mark = canvas.picture(Depth::Standing, gait.at, picture.frame(view + (gait.walked / STRIDE) as usize % 4));
        mark.lifted(2.0 * PIXEL).mirrored(sideways && gait.facing.x < 0.0);
        if gait.was_in_portal {
            mark.tinted(palette::VIOLET.with_alpha(0.6));
        }
    }
}

fn overhead(gait: &Gait) -> Vec2 {
    gait.at - Vec2::Y * 0.95
}

fn explain_carts(
    mut canvas: ResMut<Canvas>,
    (run, time, forecasts): (Res<Run>, Res<Time<Virtual>>, Res<Forecasts>),
    carts: Query<(&Cart, &Gait, &Journey)>,
) {
    let mut carts: Vec<_> = carts.iter().collect();
    carts.sort_by_key(|cart| cart.0.index);
    for (cart, gait, journey) in carts {
        let deadline = run.level.deadline(&cart.plan).unwrap_or(f64::INFINITY);
        // With no forecast, all that is known is the route on the map as it stands.
        let unhindered = || match cart.time_to_go(&run, journey).map(|time| seconds(run.tick) + time) {
            Some(arrival) => (format!("{arrival:.0} s if unhindered"), arrival <= deadline),
            None => ("No way there yet".to_owned(), false),
        };
        let present = forecasts.of_plan().map_or_else(unhindered, |forecast| outlook(forecast, cart.index, run.tick));
        let previewed = forecasts
            .preview()
            .map(|forecast| outlook(forecast, cart.index, run.tick))
            .filter(|new| *new != present && !new.0.is_empty());
        let (words, is_well) = previewed.map_or(present, |(words, is_well)| (format!("→ {words}"), is_well));

        let wait = run.until(cart.leaves_at).ceil();
        let times = [(wait > 0.0).then(|| format!("leaves in {wait}")), cart.plan.by.map(|by| format!("due at {by}"))];
        let times = times.into_iter().flatten().collect::<Vec<_>>().join(", ");
        let notes = [
            (!times.is_empty() && (time.is_paused() || wait > 0.0)).then_some(times),
            cart.being_robbed.then(|| "Being robbed!".to_owned()),
            cart.held.then(|| "Held".to_owned()),
            ((time.is_paused() || !is_well) && !words.is_empty()).then_some(words),
        ];
        let notes: Vec<_> = notes.into_iter().flatten().collect();
        if !notes.is_empty() {
            let colour = if is_well && !cart.being_robbed { palette::CREAM } else { palette::CORAL };
            canvas.label(overhead(gait), format!("{}: {}", cart.index + 1, notes.join("\n")), colour);
        }
        if cart.held {
            canvas.picture(Depth::Air, gait.at + Vec2::new(0.7, -0.4), Picture::PAUSED);
        }
    }
}

fn explain_bands(mut canvas: ResMut<Canvas>, run: Res<Run>, bands: Query<(&Band, &Gait, &Journey)>) {
    for (band, gait, journey) in &bands {
        let mut bubble = |picture| _ = canvas.picture(Depth::Air, overhead(gait), picture);
        let words = match band.mood {
            Mood::Asleep { until } => format!("Sets out in {}", run.until(until).ceil()),
            Mood::Hiding { until } => format!("Lying low {}", run.until(until).ceil()),
            Mood::Breaking { until, .. } => format!("Breaking through {}", run.until(until).ceil()),
            Mood::Storming { .. } => "Shut in!".to_owned(),
            Mood::Retreating if !band.has_loot => "Outnumbered!".to_owned(),
            mood => {
                match mood {
                    _ if matches!(journey.state(), AgentState::NoRoute(_)) => bubble(Picture::PUZZLED),
                    Mood::Chasing { .. } | Mood::Robbing { .. } => bubble(Picture::ALARM),
                    Mood::Resting { .. } => bubble(Picture::HOURGLASS),
                    _ => {}
                }
                continue;
            }
        };
        canvas.label(overhead(gait), words, palette::CREAM);
    }
}

fn explain_others(mut canvas: ResMut<Canvas>, others: Query<(&Gait, &Journey), (Without<Cart>, Without<Band>)>) {
    for (gait, journey) in &others {
        if matches!(journey.state(), AgentState::NoRoute(_) | AgentState::AsNearAsPossible) {
            canvas.picture(Depth::Air, overhead(gait), Picture::PUZZLED);
        }
    }
}
