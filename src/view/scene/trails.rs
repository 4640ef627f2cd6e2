//! Routes, as dots that march the way they lead: squares for convoys and diamonds for bandits.

use std::f32::consts::FRAC_PI_4;

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{danger::Patrols, is_annotated, shows_forecast};
use crate::{
    nav::{Kind, Waypoint},
    plugin::{Journey, Position},
    rules::{Board, Captain, Cart, Forecast, Run, TRACK_STEP, Tracked, middle},
    session::Forecasts,
    view::{Canvas, Depth, FrameSystems, Picture, Viewport, canvas::PIXEL, palette},
};

pub(super) fn plugin(app: &mut App) {
    let annotations = (draw_patrols, draw_captain, draw_guards, draw_links).run_if(is_annotated);
    app.add_systems(PostUpdate, (draw_convoys, annotations).in_set(FrameSystems::Paint).run_if(shows_forecast));
}

#[derive(Clone, Copy)]
struct Dots {
    colour: Color,
    /// The side of a dot, in the art's pixels.
    side: f32,
    angle: f32,
}

const CONVOY: Dots = Dots { colour: palette::GOLD, side: 2.75, angle: 0.0 };
/// The dots of a route that the piece under the pointer would replace. `PREVIEW` is for its replacement.
const OUTGOING: Dots = Dots { colour: palette::MUTED, side: 1.0, ..CONVOY };
const PREVIEW: Dots = Dots { side: 3.75, ..CONVOY };
const GUARD: Dots = Dots { colour: palette::SKY, side: 2.0, ..CONVOY };
const PATROL: Dots = Dots { colour: Color::srgb(1.0, 0.3, 0.25), side: 2.0, angle: FRAC_PI_4 };
/// The dots from a plate to what it sets off.
const WIRE: Dots = Dots { colour: palette::SKY, side: 2.0, angle: 0.0 };
const HOP: Dots = Dots { colour: palette::VIOLET, side: 1.5, angle: 0.0 };

#[derive(SystemParam)]
struct Pen<'w> {
    canvas: ResMut<'w, Canvas>,
    viewport: Res<'w, Viewport>,
    time: Res<'w, Time<Real>>,
}

impl Pen<'_> {
    /// Draws a dotted trail. Dots are counted from the far end, so they stay put as the walker advances, and routes
    /// that have merged share theirs.
    fn trail(&mut self, from: Vec2, ahead: impl Iterator<Item = Waypoint>, dots: Dots) {
        let points: Vec<_> = std::iter::once((from, false)).chain(ahead.map(|next| (next.point, next.hop))).collect();
        let scale = (20.0 / self.viewport.tile()).max(1.0);
        let spacing = 0.8 * scale;
        let mut along = spacing * (1.0 - (self.time.elapsed_secs_wrapped() * 0.9).fract());
        for pair in points.windows(2).rev() {
            let ((start, _), (end, hop)) = (pair[0], pair[1]);
            let (length, dots) = (start.distance(end), if hop { HOP } else { dots });
            while along < length {
                let at = end.move_towards(start, along);
                if self.canvas.visible.contains(at) {
                    let side = |pixels: f32| Vec2::splat(pixels * PIXEL * scale);
                    self.canvas.block(Depth::TrailRim, at, side(dots.side + 1.5), palette::INK).turned(dots.angle);
                    self.canvas.block(Depth::Trail, at, side(dots.side), dots.colour).turned(dots.angle);
                }
                along += spacing;
            }
            along -= length;
        }
    }
}

/// The way that a convoy will go in the forecast, including any rerouting on the way.
fn foreseen(forecast: &Forecast, cart: &Cart, from: Vec2, tick: u32) -> Vec<Waypoint> {
    let (track, mut last) = (forecast.track(Tracked::Convoy(cart.index), tick), from);
    // No ground lets a cart go this far between two points of a track, so a longer gap is a portal hop.
    let leap = cart.spec.speed as f32 + 0.3;
    let waypoint = |&(_, point): &(u32, Vec2)| Waypoint {
        hop: std::mem::replace(&mut last, point).distance(point) > leap,
        ..Waypoint::walked(point, 0.0)
    };
    track.iter().map(waypoint).collect()
}

fn draw_convoys(
    mut pen: Pen,
    (forecasts, run): (Res<Forecasts>, Res<Run>),
    carts: Query<(&Cart, &Position, &Kind, &Journey)>,
) {
    for (cart, position, kind, journey) in &carts {
        let from = middle(position, Some(kind));
        let intended =
            || journey.ahead().map(|next| Waypoint { point: next.point + kind.to_middle(), ..next }).collect();
        let way = forecasts.of_plan().map_or_else(intended, |forecast| foreseen(forecast, cart, from, run.tick));
        let previewed = forecasts.preview().map(|forecast| foreseen(forecast, cart, from, run.tick));
        let previewed =
            previewed.filter(|other| !other.iter().map(|next| next.point).eq(way.iter().map(|next| next.point)));
        // Routes that merge run side by side.
        let count = run.level.convoys.len() as f32;
        let shift = Vec2::splat((cart.index as f32 - (count - 1.0) / 2.0) * (14.0 / count).min(4.5) * PIXEL);
        let shifted = |next: Waypoint| Waypoint { point: next.point + shift, ..next };
        let colour = palette::of_convoy(cart.index);
        let dots = if previewed.is_some() { OUTGOING } else { Dots { colour, ..CONVOY } };
        pen.trail(from + shift, way.into_iter().map(shifted), dots);
        pen.trail(from + shift, previewed.into_iter().flatten().map(shifted), Dots { colour, ..PREVIEW });
    }
}

fn draw_patrols(mut pen: Pen, patrols: Res<Patrols>, time: Res<Time<Virtual>>) {
    for leg in patrols.legs.iter().flatten() {
        pen.trail(leg.waypoints()[0].point, leg.waypoints().iter().copied(), PATROL);
    }
    // While the townsfolk walk, they show their own ways.
    for (group, legs) in patrols.errands.iter().enumerate().filter(|_| time.is_paused()) {
        let dots = Dots { colour: palette::of_townsfolk(group), ..PATROL };
        for leg in legs {
            pen.trail(leg.waypoints()[0].point, leg.waypoints().iter().copied(), dots);
        }
    }
}

fn draw_captain(mut pen: Pen, captain: Single<(&Position, &Journey), With<Captain>>) {
    let (position, journey) = *captain;
    pen.trail(position.on_line(), journey.ahead(), GUARD);
    if let Some(end) = journey.ahead().last() {
        pen.canvas.picture(Depth::Standing, end.point, Picture::FLAG);
    }
}

/// Draws each guard's next run, to a post or to a cart.
fn draw_guards(mut pen: Pen, forecasts: Res<Forecasts>, run: Res<Run>) {
    let Some(forecast) = forecasts.shown() else { return };
    for &guard in forecast.tracks.keys().filter(|walker| matches!(walker, Tracked::Guard(_))) {
        let mut runs = forecast.track(guard, run.tick).chunk_by(|one, next| next.0 - one.0 == TRACK_STEP);
        if let Some(next) = runs.find(|points| points[0].1.distance(points[points.len() - 1].1) > 1.0) {
            pen.trail(next[0].1, next.iter().map(|point| Waypoint::walked(point.1, 0.0)), GUARD);
        }
    }
}

fn draw_links(mut pen: Pen, run: Res<Run>, board: Res<Board>, time: Res<Time<Virtual>>) {
    let wires = run.level.events.iter().filter_map(|event| event.plate().zip(run.level.area_of(event)));
    for (plate, [from, to]) in wires.filter(|_| time.is_paused()).take(100) {
        pen.trail(plate.centre(), [Waypoint::walked(from.centre().midpoint(to.centre()), 0.0)].into_iter(), WIRE);
    }
    for portal in board.portals().filter(|_| time.is_paused()).take(100) {
        pen.trail(portal.from.centre(), [Waypoint::walked(portal.to.centre(), 0.0)].into_iter(), HOP);
    }
}
