//! Draws everyone who walks, facing the way they go, with a bubble over any who have stopped.

use bevy::prelude::*;

use super::{crowd::Streams, is_annotated};
use crate::{
    nav::{Cell, Kind},
    plugin::{Agent, AgentState, Journey, MapFrame, NavSystems},
    rules::{Band, Bandit, Captain, Cart, Escort, GivesWay, Incident, IncidentKind, Job, Mood, Person, Run, Traveller},
    view::{Canvas, Depth, FrameSystems, Picture, Pointer, Viewport, canvas::PIXEL, palette},
};

/// The tiles walked in one frame of a walk cycle.
const STRIDE: f32 = 0.22;
/// Guards turn to face a band that is this near, and close ranks by this share of the way to their cart.
const WARY_WITHIN: f32 = 6.5;
const CLOSING: f32 = 0.3;

pub(super) fn plugin(app: &mut App) {
    let explain = (explain_carts, explain_bands, explain_others).chain().run_if(is_annotated);
    app.register_required_components::<Agent, Gait>()
        .register_required_components::<Escort, Gait>()
        .add_systems(PostUpdate, (follow, face_threats).chain().after(NavSystems::Draw).before(FrameSystems::Paint))
        .add_systems(PostUpdate, (draw_units, explain).in_set(FrameSystems::Paint));
}

/// How an agent appears.
#[derive(Component, Default)]
pub(crate) struct Gait {
    /// Where the agent is drawn, in tiles.
    pub at: Vec2,
    facing: Vec2,
    walked: f32,
    /// From 0 to 1, how far an escort has closed ranks. This moves only his picture, and not the agent.
    wariness: f32,
    shift: Vec2,
    was_in_portal: bool,
}

pub(super) fn follow(
    mut commands: Commands,
    (frame, time): (MapFrame, Res<Time<Virtual>>),
    (canvas, streams): (Res<Canvas>, Res<Streams>),
    mut agents: Query<(Option<&Transform>, &Journey, &mut Gait, Option<&Kind>, Option<&Escort>, Has<Traveller>)>,
) {
    let Some(from_world) = frame.to_world().map(|to_world| to_world.inverse()) else { return };
    for (transform, journey, mut gait, kind, escort, is_in_crowd) in &mut agents {
        let at = match (escort.map(|escort| escort.job), transform) {
            (Some(Job::Posted(post)), _) => post.centre(),
            (_, Some(transform)) => from_world.transform_point2(transform.translation.xy()),
            _ => continue,
        };
        if is_in_crowd && (streams.are_shown || !canvas.visible.contains(at)) {
            gait.at = at;
            continue;
        }
        let (step, state) = (at.distance(gait.at), journey.state());
        if gait.was_in_portal && state != AgentState::InPortal && !is_in_crowd {
            commands.trigger(Incident(IncidentKind::Hopped, Cell::containing(at)));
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

fn face_threats(
    time: Res<Time<Real>>,
    mut guards: Query<(&mut Gait, Option<&Escort>), (Or<(With<Escort>, With<Captain>)>, Without<Band>, Without<Cart>)>,
    (bands, carts): (Query<(&Band, &Gait)>, Query<(&Cart, &Gait)>),
) {
    let is_abroad = |band: &Band| !matches!(band.mood, Mood::Asleep { .. } | Mood::Hiding { .. });
    for (mut gait, escort) in &mut guards {
        let ways = bands.iter().filter(|band| is_abroad(band.0)).map(|band| band.1.at - gait.at);
        let threat = ways.filter(|way| way.length() < WARY_WITHIN).min_by_key(|way| way.length().to_bits());
        let beside = escort.filter(|escort| escort.job == Job::Beside);
        let to_cart = beside.and_then(|escort| carts.iter().find(|cart| cart.0.index == escort.convoy));
        let to_cart = to_cart.map(|cart| cart.1.at - gait.at).filter(|way| way.length() < 2.0);
        // A guard who is running somewhere faces the way he is going, and not the threat.
        if let Some(threat) = threat.filter(|_| to_cart.is_some() || gait.walked == 0.0) {
            gait.facing = threat.normalize_or(gait.facing);
        }
        let ease = (time.delta_secs() * 5.0).min(1.0);
        gait.wariness = gait.wariness.lerp(f32::from(threat.is_some()), ease);
        gait.shift = gait.shift.lerp(to_cart.unwrap_or_default() * CLOSING * gait.wariness, ease);
    }
}

fn draw_units(
    mut canvas: ResMut<Canvas>,
    (viewport, run, streams): (Res<Viewport>, Res<Run>, Res<Streams>),
    units: Query<(&Gait, Option<&Cart>, Option<&Band>, Option<&Person>, Has<Bandit>, Has<Captain>), Without<Traveller>>,
    travellers: Query<(&Gait, &Traveller)>,
) {
    let visible = canvas.visible;
    for (gait, cart, band, person, is_bandit, is_captain) in units.iter().filter(|unit| visible.contains(unit.0.at)) {
        if viewport.tile() < 6.0 {
            let colour = if is_bandit { palette::RED } else { palette::INK };
            canvas.block(Depth::Air, gait.at, Vec2::splat(3.0 / viewport.tile()), colour);
            continue;
        }
        let picture = match cart {
            Some(cart) => Picture::convoy(run.level.vehicle(&cart.spec), cart.crates),
            None if let Some(person) = person => Picture::townsfolk(person.group),
            None if band.is_some_and(|band| band.has_loot) => Picture::LOOTER,
            None if is_bandit => Picture::BANDIT,
            None if is_captain => Picture::CAPTAIN,
            None => Picture::ESCORT,
        };
        draw_figure(&mut canvas, gait, picture);
    }
    for (gait, traveller) in
        travellers.iter().take_while(|_| !streams.are_shown).filter(|unit| visible.contains(unit.0.at))
    {
        draw_figure(&mut canvas, gait, Picture::ESCORT);
        if let Some(goal) = traveller.goal {
            canvas.block(
                Depth::Air,
                gait.at - Vec2::Y * 0.75,
                Vec2::splat(0.25),
                palette::GOALS[usize::from(goal) % palette::GOALS.len()],
            );
        }
    }
}

fn draw_figure(canvas: &mut Canvas, gait: &Gait, picture: Picture) {
    let sideways = gait.facing.x.abs() > 0.8 * gait.facing.y.abs();
    let view = if sideways { 4 } else { 8 * usize::from(gait.facing.y < 0.0) };
    let mark = canvas.picture(
        Depth::Standing,
        gait.at + gait.shift,
        picture.frame(view + (gait.walked / STRIDE) as usize % 4),
    );
    mark.lifted(2.0 * PIXEL).mirrored(sideways && gait.facing.x < 0.0);
    if gait.was_in_portal {
        mark.tinted(palette::VIOLET.with_alpha(0.6));
    }
}

fn overhead(gait: &Gait) -> Vec2 {
    gait.at - Vec2::Y * 0.95
}

/// Draws each cart's number, and a bubble if it is held, waits for townsfolk or has no route. Its card shows the rest.
fn explain_carts(mut canvas: ResMut<Canvas>, run: Res<Run>, carts: Query<(&Cart, &Gait, &Journey, Option<&GivesWay>)>) {
    let mut carts: Vec<_> = carts.iter().collect();
    carts.sort_by_key(|cart| cart.0.index);
    for (cart, gait, journey, gives_way) in carts {
        if run.level.convoys.len() > 1 {
            canvas.label(gait.at + Vec2::new(0.75, -0.3), (cart.index + 1).to_string(), palette::of_convoy(cart.index));
        }
        let bubble = match journey.state() {
            _ if cart.held => Picture::PAUSED,
            _ if gives_way.is_some_and(|gives_way| run.tick < gives_way.until) => Picture::HOURGLASS,
            AgentState::NoRoute(_) => Picture::PUZZLED,
            _ => continue,
        };
        canvas.picture(Depth::Air, overhead(gait), bubble);
    }
}

fn explain_bands(
    mut canvas: ResMut<Canvas>,
    (run, pointer): (Res<Run>, Res<Pointer>),
    bands: Query<(&Band, &Gait, &Journey)>,
) {
    for (band, gait, journey) in &bands {
        let (bubble, doing) = match band.mood {
            Mood::Asleep { .. } => (Some(Picture::HOURGLASS), "asleep"),
            Mood::Hiding { .. } => (Some(Picture::HOURGLASS), "lying low"),
            Mood::Resting { .. } => (Some(Picture::HOURGLASS), "resting"),
            Mood::Breaking { .. } => (Some(Picture::ALARM), "breaking through"),
            Mood::Forcing { .. } => (Some(Picture::ALARM), "forcing a post"),
            Mood::Storming { .. } => (Some(Picture::ALARM), "shut in"),
            Mood::Cornered => (Some(Picture::PUZZLED), "cut off from camp"),
            _ if matches!(journey.state(), AgentState::NoRoute(_)) => (Some(Picture::PUZZLED), "with no way to go"),
            Mood::Chasing { .. } => (Some(Picture::ALARM), "giving chase"),
            Mood::Robbing { .. } => (Some(Picture::ALARM), "robbing"),
            Mood::Retreating if band.has_loot => (None, "going home with a crate"),
            Mood::Retreating => (Some(Picture::DROP), "running home"),
            Mood::Patrolling => (None, "on patrol"),
        };
        bubble.inspect(|&bubble| _ = canvas.picture(Depth::Air, overhead(gait), bubble));
        if pointer.is_near(gait.at, gait.at) {
            let wait = band.mood.until().map(|until| format!(" for {} s", run.until(until).ceil())).unwrap_or_default();
            let words = format!("A band of {}, {doing}{wait}", band.spec.bandits);
            canvas.label(overhead(gait) - Vec2::Y * 0.5, words, palette::CREAM);
        }
    }
}

fn explain_others(
    mut canvas: ResMut<Canvas>,
    others: Query<(&Gait, &Journey, Option<&Escort>), (Without<Cart>, Without<Band>, Without<Person>)>,
) {
    for (gait, journey, escort) in &others {
        let awaits_post = journey.state() == AgentState::Arrived
            && escort.is_some_and(|escort| matches!(escort.job, Job::Running(_)));
        if awaits_post || matches!(journey.state(), AgentState::NoRoute(_) | AgentState::AsNearAsPossible) {
            canvas.picture(Depth::Air, overhead(gait), Picture::PUZZLED);
        }
    }
}
