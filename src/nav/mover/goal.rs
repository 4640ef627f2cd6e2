//! Where each body wants to be: reads its order once a tick, and wakes the body when there is something to do.

use glam::Vec2;

use super::{
    BodyId, Maps, Mover, Place,
    body::{Blockage, Motion, Progress},
    guide::Reach,
    step::MOST_SETBACKS,
};
use crate::nav::{AgentState, Cell, pieces};

/// The fewest ticks between two looks by one body at what has changed round it.
const LOOK_INTERVAL: u64 = 20;

/// How many bodies may check their surroundings in one tick. Any change to a wall concerns every body, so in a crowd
/// they take turns.
pub(super) fn looks_per_tick(bodies: usize) -> usize {
    24 + bodies / LOOK_INTERVAL as usize
}

impl Mover {
    pub(super) fn review(&mut self, maps: &mut Maps, id: BodyId) {
        let body = &mut self.bodies[id];
        (body.time_left, body.has_hopped) = (1.0, false);
        self.read_order(maps, id);
        if self.is_asleep() {
            self.put_to_sleep(maps, id);
        } else if self.bodies[id].can_move() {
            self.wake(maps, id);
        } else {
            self.leave_jam(id);
            self.cancel_step(id);
            self.bodies[id].velocity = Vec2::ZERO;
        }
        let body = &mut self.bodies[id];
        if body.is_travelling() && body.can_move() && !body.is_in_jam {
            body.progress.stalled += 1.0 / body.ticks_per_step(maps.grid(body));
        }
        self.review_hold(maps, id);
    }

    fn read_order(&mut self, maps: &Maps, id: BodyId) {
        let body = &self.bodies[id];
        let trip = maps.trip(body);
        let is_new = body.seen != Some(trip.order_number());
        let (has_goal, end) = match (body.conduct.steering, trip.state()) {
            (Some(steering), _) => (true, Some(Cell::containing(steering.point))),
            (_, AgentState::Waiting) => return,
            (_, AgentState::Idle | AgentState::NoRoute(_)) => (false, None),
            _ => (true, trip.route_end().filter(|_| !trip.is_bound_for_exit())),
        };
        let end = end.map(|cell| body.place.at(cell));
        // If an order has several goals and the body stands on one, the body stays, even if the planner has chosen
        // another.
        let still_suits = |place: Place| {
            place.map == body.place.map
                && trip.goals().is_some_and(|goals| goals.is_reached_at(maps.grid(body), place.cell))
        };
        let keeps_end = || has_goal && (end.is_none() || body.spot.is_some_and(|spot| still_suits(spot.place)));
        if (end != body.end && !keeps_end()) || has_goal != body.has_goal {
            let is_afresh = body.conduct.steering.is_some() || (is_new && body.conduct.goals.is_none());
            // The end of a trip over several maps is known only on the last map. Until then, a body in a jam keeps the
            // end that the jam's search gave it.
            if has_goal && body.conduct.goals.is_some() && body.is_in_jam {
                self.bodies[id].end = end;
            } else {
                self.set_end(id, end);
            }
            if is_afresh {
                self.bodies[id].progress = Progress::default();
            }
        }
        (self.bodies[id].seen, self.bodies[id].has_goal) = (Some(trip.order_number()), has_goal);
        // The plugin gives an order again on each map that the body comes to. That counts as a new order only if the
        // goals have changed.
        if is_new && self.bodies[id].conduct.goals.is_none() {
            self.note_new_goal(id);
        }
    }

    /// Drops all that a body had worked out for its last goal.
    pub(super) fn set_end(&mut self, id: BodyId, end: Option<Place>) {
        self.leave_jam(id);
        self.set_spot(id, None);
        self.set_guide(id, None);
        let body = &mut self.bodies[id];
        (body.end, body.blockage, body.line_checked, body.waits_until) = (end, None, None, 0);
    }

    fn wake(&mut self, maps: &mut Maps, id: BodyId) {
        let body = &self.bodies[id];
        if !body.has_goal || body.is_in_jam {
            return;
        }
        let is_crowded_out =
            body.spot.is_some_and(|spot| spot.is_beside_end) || body.blockage.is_some_and(|own| own.is_jam);
        let (looked_at, walls, spots) = body.looked;
        let has_news = (walls != self.wall_changes || (is_crowded_out && spots != self.spot_changes))
            && self.now >= looked_at + LOOK_INTERVAL
            && self.looks_left > 0;
        if has_news {
            self.looks_left -= 1;
            self.bodies[id].looked = (self.now, self.wall_changes, self.spot_changes);
        }
        let body = &mut self.bodies[id];
        match (body.motion, body.spot, body.blockage) {
            (Motion::Resting, _, Some(blockage)) if has_news => {
                body.blockage = Some(Blockage { is_retrying: true, ..blockage });
                body.progress.setbacks = body.progress.setbacks.min(MOST_SETBACKS / 2);
                self.set_guide(id, None);
                self.start_stepping(id);
            }
            (Motion::Resting, _, Some(_)) => {}
            (Motion::Resting, Some(spot), _) if spot.place != body.place => self.start_stepping(id),
            (Motion::Resting, Some(spot), _) if spot.is_beside_end && !body.is_in_pursuit() => {
                self.wait_beside_end(maps, id, has_news);
            }
            (Motion::Resting, spot, _) => {
                let wanted = body.conduct.steering.map_or(maps.trip(body).point(), |steering| steering.point);
                let is_planned = body.conduct.steering.is_some() || maps.trip(body).state() != AgentState::Waiting;
                if is_planned
                    && (spot.is_none()
                        || wanted != body.point
                        || body.is_in_pursuit()
                        || maps.trip(body).next().is_some())
                {
                    (body.motion, body.since, body.calm) = (Motion::Walking, self.now, 1);
                    self.set_spot(id, None);
                    self.check_line(maps, id);
                }
            }
            _ if has_news || body.line_checked != maps.trip(body).revision() => {
                if has_news && body.guide.is_some() {
                    self.set_guide(id, None);
                    self.recall(maps, id);
                }
                self.check_line(maps, id);
            }
            _ => {}
        }
    }

    /// Sends a body another way if one that holds its ground stands anywhere on its line.
    fn check_line(&mut self, maps: &mut Maps, id: BodyId) {
        let (body, trip) = (&self.bodies[id], maps.trip(&self.bodies[id]));
        let (mut from, revision) = (trip.point(), trip.revision());
        let mut cells = trip.ahead().flat_map(|next| {
            let from = std::mem::replace(&mut from, next.point);
            pieces(if next.hop { next.point } else { from }, next.point).map(|piece| body.place.at(piece.0))
        });
        let is_barred = self.holders > 0
            && !body.has_left_line()
            && cells.any(|place| Some(place) != body.end && self.is_walled(id, place));
        drop(cells);
        if !is_barred || self.make_guide(maps, id, Reach::Whole) {
            self.bodies[id].line_checked = revision;
        }
    }

    /// Stops a body that has no way on, until something changes.
    pub(super) fn give_up(&mut self, id: BodyId, by: BodyId, is_jam: bool) {
        self.cancel_step(id);
        self.rest(id);

        let body = &mut self.bodies[id];
        body.blockage = body.has_goal.then_some(Blockage { by, is_jam, is_retrying: false });
        body.looked = (self.now, self.wall_changes, self.spot_changes);
    }

    pub(super) fn rest(&mut self, id: BodyId) {
        self.drop_tail(id);
        self.set_guide(id, None);
        let body = &mut self.bodies[id];
        (body.motion, body.velocity, body.waits_for) = (Motion::Resting, Vec2::ZERO, None);
        body.is_at_place = body.point == body.place.cell.centre();
    }
}
