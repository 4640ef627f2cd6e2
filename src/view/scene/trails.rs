//! Routes, as dots that march the way they lead: squares for convoys and diamonds for bandits.

use std::f32::consts::FRAC_PI_4;

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{danger::Patrols, is_annotated};
use crate::{
    nav::Waypoint,
    plugin::{Journey, Position},
    rules::{Captain, Cart, Run},
    view::{Canvas, Depth, Picture, Stage, Viewport, canvas::PIXEL, palette, play::Hover},
};

pub(super) fn plugin(app: &mut App) {
    let annotations = (draw_patrols, draw_captain, draw_portal_links).run_if(is_annotated);
    app.add_systems(PostUpdate, (draw_convoys, annotations).in_set(Stage::Paint));
}

#[derive(Clone, Copy)]
struct Dots {
    colour: Color,
    /// The side of a dot, in the art's pixels.
    side: f32,
    angle: f32,
}

const CONVOY: Dots = Dots { colour: palette::GOLD, side: 2.5, angle: 0.0 };
/// A route that the piece under the pointer would replace, and the one that would replace it.
const OUTGOING: Dots = Dots { colour: palette::MUTED, side: 1.0, ..CONVOY };
const PREVIEW: Dots = Dots { colour: palette::WHITE, side: 3.0, ..CONVOY };
const CAPTAIN: Dots = Dots { colour: palette::SKY, ..CONVOY };
const PATROL: Dots = Dots { colour: Color::srgb(1.0, 0.3, 0.25), side: 2.0, angle: FRAC_PI_4 };
const HOP: Dots = Dots { colour: palette::VIOLET, side: 1.5, angle: 0.0 };

#[derive(SystemParam)]
struct Pen<'w> {
    canvas: ResMut<'w, Canvas>,
    viewport: Res<'w, Viewport>,
    time: Res<'w, Time<Real>>,
}

impl Pen<'_> {
    /// Dots are counted from the far end, so they stay put as the walker eats them, and routes
    /// that have merged share theirs.
    fn trail(&mut self, from: Vec2, ahead: impl Iterator<Item = Waypoint>, dots: Dots) {
        let points: Vec<_> = std::iter::once((from, false)).chain(ahead.map(|next| (next.point, next.hop))).collect();
        let scale = (20.0 / self.viewport.tile()).max(1.0);
        let spacing = 0.65 * scale;
        let mut along = spacing * (1.0 - (self.time.elapsed_secs_wrapped() * 0.9).fract());
        for pair in points.windows(2).rev() {
            let ((start, _), (end, hop)) = (pair[0], pair[1]);
            let (length, dots) = (start.distance(end), if hop { HOP } else { dots });
            while along < length {
                let at = end.move_towards(start, along);
                if self.canvas.visible.contains(at) {
                    let side = |pixels: f32| Vec2::splat(pixels * PIXEL * scale);
                    self.canvas.block(Depth::TrailRim, at, side(dots.side + 2.0), palette::INK).turned(dots.angle);
                    self.canvas.block(Depth::Trail, at, side(dots.side), dots.colour).turned(dots.angle);
                }
                along += spacing;
            }
            along -= length;
        }
    }
}

fn draw_convoys(mut pen: Pen, hover: Res<Hover>, carts: Query<(&Cart, &Position, &Journey)>) {
    for (cart, position, journey) in &carts {
        let prospect = hover.prospect_of(cart);
        pen.trail(position.on_line(), journey.ahead(), if prospect.is_some() { OUTGOING } else { CONVOY });
        if let Some(prospect) = prospect {
            pen.trail(prospect.from, prospect.journey.ahead(), PREVIEW);
        }
    }
}

fn draw_patrols(mut pen: Pen, patrols: Res<Patrols>) {
    for leg in patrols.legs.iter().flatten() {
        pen.trail(leg.waypoints()[0].point, leg.waypoints().iter().copied(), PATROL);
    }
}

fn draw_captain(mut pen: Pen, captain: Single<(&Position, &Journey), With<Captain>>) {
    let (position, journey) = *captain;
    pen.trail(position.on_line(), journey.ahead(), CAPTAIN);
    if let Some(end) = journey.ahead().last() {
        pen.canvas.picture(Depth::Standing, end.point, Picture::FLAG);
    }
}

fn draw_portal_links(mut pen: Pen, run: Res<Run>, time: Res<Time<Virtual>>) {
    for portal in run.level.portals.iter().filter(|_| time.is_paused()).take(100) {
        pen.trail(portal.from.centre(), [Waypoint::walked(portal.to.centre(), 0.0)].into_iter(), HOP);
    }
}
