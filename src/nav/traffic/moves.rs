//! Planned moves, and carrying them out in an order that keeps bodies apart.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{Body, BodyId, Planners, Traffic};
use crate::nav::{Cell, Waypoint, area::Area};

/// The gap that a body keeps from an earlier move, in tiles between points. This is the least that `Solid` allows,
/// since a wider gap halves the flow through a door.
const FOLLOWING_GAP: f32 = 0.61;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct MoveId {
    pub body: BodyId,
    number: u32,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Move {
    number: u32,
    pub from: Vec2,
    /// Where the move ends, with the cost that is still to pay.
    pub step: Waypoint,
    /// The unfinished moves that needed any of this move's cells when it was planned.
    pub after: Vec<MoveId>,
}

/// The segments that a body passes through on a step. A hop has only its two ends.
fn segments(from: Vec2, step: Waypoint) -> impl Iterator<Item = [Vec2; 2]> {
    let first = [from, if step.hop { from } else { step.point }];
    [first, [step.point; 2]].into_iter().take(1 + usize::from(step.hop))
}

/// The cells that a step needs.
pub(super) fn areas(from: Vec2, step: Waypoint, size: i32) -> impl Iterator<Item = Area> {
    segments(from, step).map(move |[from, to]| Area::along(from, to, size))
}

impl Traffic {
    fn unfinished(&self, id: MoveId) -> Option<(&Body, &Move)> {
        let body = self.bodies.get(id.body)?;
        Some((body, body.moves.iter().find(|planned| planned.number == id.number)?))
    }

    /// The unfinished moves that need a cell.
    pub(super) fn moves_through(&self, cell: Cell) -> impl Iterator<Item = MoveId> {
        self.cells[cell].users.iter().copied().filter(|&id| self.unfinished(id).is_some())
    }

    /// Appends a move to a body's planned moves. The body's head must already be at the move's end.
    pub(super) fn commit(&mut self, id: BodyId, from: Vec2, step: Waypoint) {
        self.moves_planned = self.moves_planned.wrapping_add(1);
        let (own, mut after) = (MoveId { body: id, number: self.moves_planned }, Vec::new());
        for cell in areas(from, step, self.bodies[id].size).flat_map(Area::cells) {
            let mut users = std::mem::take(&mut self.cells[cell].users);
            users.retain(|&user| self.unfinished(user).is_some());
            for &user in users.iter().filter(|user| user.body != id) {
                if !after.contains(&user) {
                    after.push(user);
                }
            }
            users.push(own);
            self.cells[cell].users = users;
        }
        self.bodies[id].moves.push_back(Move { number: own.number, from, step, after });
    }

    /// Moves a body by its stride, or as far as earlier moves let it.
    pub(super) fn advance(&mut self, planners: Planners, id: BodyId) {
        let body = &mut self.bodies[id];
        (body.has_hopped, body.has_moved, body.behind) = (false, !body.moves.is_empty(), None);
        let mut stride = body.stride;
        while stride > 0.0
            && let Some(next) = self.bodies[id].moves.front()
        {
            let (body, step) = (&self.bodies[id], next.step);
            let (reached, cost) = match step.hop {
                true if step.cost > stride => (body.point, stride),
                true => (step.point, step.cost),
                false => body.grid(planners).walk_towards(body.point, step.point, stride),
            };
            let (share, behind) = self.clear_share(body, next, reached);
            let body = &mut self.bodies[id];
            let spent = if step.hop { cost } else { cost * f64::from(share) };
            (stride, body.moves[0].step.cost) = (stride - spent, (step.cost - spent).max(0.0));
            if share < 1.0 {
                body.behind = behind.filter(|_| share == 0.0);
                body.point = if step.hop { body.point } else { body.point.lerp(reached, share) };
                return;
            }
            (body.point, body.moved_at) = (reached, self.now);
            if reached != step.point || (step.hop && cost < step.cost) {
                return;
            }
            body.has_hopped |= step.hop;
            body.moves.pop_front();
        }
    }

    /// The fraction of the way to `to` that is clear of earlier moves, and the body whose move blocks the rest.
    fn clear_share(&self, body: &Body, own: &Move, to: Vec2) -> (f32, Option<BodyId>) {
        let (from, mut clear) = (if own.step.hop { to } else { body.point }, (1.0, None));
        for &id in own.after.iter().filter(|_| to != body.point) {
            let Some((other, theirs)) = self.unfinished(id) else { continue };
            let start = if other.moves[0].number == theirs.number { other.point } else { theirs.from };
            for [a, b] in segments(start, theirs.step) {
                let low = a.min(b) - (FOLLOWING_GAP + (body.size - 1) as f32);
                let high = a.max(b) + (FOLLOWING_GAP + (other.size - 1) as f32);
                let share = share_before(from, to, low, high);
                if share < clear.0 {
                    clear = (share, Some(id.body));
                }
            }
        }
        clear
    }
}

/// The share of a segment that lies before it enters a box.
fn share_before(from: Vec2, to: Vec2, low: Vec2, high: Vec2) -> f32 {
    let (mut enters, mut leaves) = (0.0_f32, 1.0_f32);
    for axis in 0..2 {
        let (start, length) = (from[axis], to[axis] - from[axis]);
        if length != 0.0 {
            let (a, b) = ((low[axis] - start) / length, (high[axis] - start) / length);
            (enters, leaves) = (enters.max(a.min(b)), leaves.min(a.max(b)));
        } else if start <= low[axis] || high[axis] <= start {
            return 1.0;
        }
    }
    if enters < leaves { enters } else { 1.0 }
}
