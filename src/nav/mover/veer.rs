//! Choosing a walking body's velocity: the nearest to what it wants that keeps clear of the others for a moment.

use glam::Vec2;

use super::{
    Body, BodyId, Maps, Mover,
    body::GAP,
    walk::{Aim, Source},
};
use crate::nav::Cell;

/// How far ahead a body looks, in tiles at its own speed.
const LOOK_AHEAD: f32 = 1.6;
/// The room that a body likes to leave a stranger. Less than a tile, so that two can pass in neighbouring rows.
const BERTH: f32 = 0.8;
/// The turns that a body tries, as a cosine and a sine, since `sin` differs between platforms. Each goes either way.
const TURNS: [Vec2; 4] =
    [Vec2::new(0.985, 0.174), Vec2::new(0.927, 0.375), Vec2::new(0.819, 0.574), Vec2::new(0.643, 0.766)];
/// The further turns that a body tries when it keeps a place beside another, and may have to back away.
const SHARP_TURNS: [Vec2; 3] = [Vec2::new(0.342, 0.94), Vec2::new(0.0, 1.0), Vec2::new(-0.643, 0.766)];

#[derive(Clone, Copy)]
pub(super) struct Swerve {
    /// The body's move in this tick, if that is not straight at its aim.
    pub veer: Option<Vec2>,
    /// The body's mean velocity over the time that it looks ahead.
    pub velocity: Vec2,
}

impl Mover {
    /// A swerve that keeps a body clear of `others`, or `None` if it has no room to walk.
    pub(super) fn swerve(&self, maps: &Maps, id: BodyId, aim: Aim, others: &[BodyId]) -> Option<Swerve> {
        let (body, grid) = (&self.bodies[id], maps.grid(&self.bodies[id]));
        let speed = (body.conduct.stride / grid.ground(Cell::containing(body.point)).cost()?) as f32;
        let ticks = LOOK_AHEAD / speed;
        let drift = body.conduct.steering.filter(|_| aim.source == Source::End).map_or(Vec2::ZERO, |own| own.velocity);
        let wanted = (look_ahead(maps, body, aim) + drift * ticks - body.point).clamp_length_max(LOOK_AHEAD) / ticks;
        let is_clear_for =
            |velocity: Vec2, ticks: f32| others.iter().all(|&other| self.passes(id, velocity, other, ticks));
        if is_clear_for(wanted, ticks) {
            return Some(Swerve { veer: None, velocity: wanted });
        }
        // A body within a tile of its goal does not veer, since it would only circle the goal.
        let is_nearly_there =
            aim.source == Source::End && !body.is_in_pursuit() && aim.point.distance(body.point) < 1.0;
        if is_nearly_there || !maps.planner(body).is_smooth(body.agent) {
            return None;
        }

        let ahead = wanted.try_normalize().or(drift.try_normalize()).unwrap_or(Vec2::X);
        let sharp = if body.is_in_pursuit() { &SHARP_TURNS[..] } else { &[] };
        let turns = TURNS.iter().chain(sharp).flat_map(|&turn| [turn, turn * Vec2::new(1.0, -1.0)]);
        let mut options: Vec<_> =
            turns.map(|turn| ahead.rotate(turn) * speed).chain([wanted * 0.8, wanted * 0.55]).collect();
        if body.is_in_pursuit() {
            options.extend(options.clone().into_iter().map(|velocity| velocity * 0.5).chain([
                drift,
                Vec2::ZERO,
                ahead * speed,
            ]));
        }
        // Keeping to the last velocity stops a body from dithering between two sides.
        options.sort_by_key(|&velocity| (velocity.distance(wanted) + 0.3 * velocity.distance(body.velocity)).to_bits());
        let has_ground = |velocity: Vec2| grid.is_no_dearer_to(body.point, body.point + velocity * (ticks / 2.0));
        // Slowing down only helps with a body that will have gone by the time that this one gets there.
        let is_clear = |velocity: Vec2| {
            let slowing = if body.is_in_pursuit() { 1.0 } else { wanted.length() / velocity.length().max(1e-9) };
            is_clear_for(velocity, ticks * slowing.max(1.0))
        };
        let clear = options.iter().copied().find(|&velocity| is_clear(velocity) && has_ground(velocity));
        // A follower in its leader's way gets as far out of it as it can.
        let leader = body.conduct.defers_to.filter(|leader| body.is_in_pursuit() && others.contains(leader));
        let evasion = || {
            let room = |&velocity: &Vec2| {
                leader.map(|leader| nearest_gap(body, velocity, &self.bodies[leader], ticks).to_bits())
            };
            let is_open =
                |&velocity: &Vec2| has_ground(velocity) && self.obstacle(body, body.point + velocity, others).is_none();
            leader.and(options.iter().copied().filter(is_open).rev().max_by_key(room))
        };
        clear.or_else(evasion).map(|velocity| Swerve { veer: Some(velocity), velocity })
    }

    /// Whether a body at this velocity keeps clear of another for this many ticks.
    fn passes(&self, id: BodyId, velocity: Vec2, other: BodyId, ticks: f32) -> bool {
        let (body, other_body) = (&self.bodies[id], &self.bodies[other]);
        let (own, theirs) = (&body.conduct, &other_body.conduct);
        if theirs.is_follower && theirs.defers_to == Some(id) && theirs.steering.is_some() && !other_body.is_firm() {
            return true;
        }
        let are_together =
            own.defers_to.is_some() && (own.defers_to == Some(other) || own.defers_to == theirs.defers_to);
        let berth = if are_together { GAP + 0.04 } else { BERTH };
        nearest_gap(body, velocity, other_body, ticks)
            >= berth.min(body.gap(body.point, other_body, other_body.point) - 1e-3)
    }
}

/// The least gap between two bodies over this many ticks, if the first goes at `velocity` and the second keeps to its own.
fn nearest_gap(body: &Body, velocity: Vec2, other: &Body, ticks: f32) -> f32 {
    let closing = velocity - other.velocity;
    let apart = other.point - body.point + (other.size - body.size) as f32 / 2.0;
    let nearest = (apart.dot(closing) / closing.length_squared().max(1e-12)).clamp(0.0, ticks);
    let gap_after = |ticks: f32| body.gap(body.point + closing * ticks, other, other.point);
    // Wide bodies may be nearest at a corner, when their middles are not.
    let samples = if body.size + other.size > 2 { 1..5 } else { 0..0 };
    samples.map(|quarter| gap_after(ticks * quarter as f32 / 4.0)).fold(gap_after(nearest), f32::min)
}

/// Where a body would be at the end of its look ahead, if its aim stood still.
fn look_ahead(maps: &Maps, body: &Body, aim: Aim) -> Vec2 {
    let (mut point, mut left) = (body.point, LOOK_AHEAD);
    let line = maps.trip(body).ahead().skip(1).take_while(|next| aim.source == Source::Line && !next.hop);
    for next in [aim.point].into_iter().chain(line.map(|next| next.point)) {
        if point.distance(next) >= left {
            return point.move_towards(next, left);
        }
        (left, point) = (left - point.distance(next), next);
    }
    point
}
