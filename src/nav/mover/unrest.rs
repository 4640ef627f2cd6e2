//! Makes sure that every order ends.
//!
//! Each body gives up after some setbacks, but bodies whose goals depend on each other can keep renewing each other's
//! hopes: a follower steps aside, so its chaser moves, and so on. If nothing has come from outside and nobody has got
//! anywhere for a long time, the mover *sleeps*: all bodies stop where they are until something changes.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{BodyId, Maps, Mover, Place};
use crate::nav::Cell;

/// The mover sleeps after this many steps of its slowest body.
const LONGEST_UNREST: f64 = 300.0;
/// Once the count of steps is past this, a body that enters a block of cells where it has not been counts as progress,
/// and resets the count to this.
const WATCHED_FROM: f64 = 100.0;
const BLOCK: i32 = 4;
/// For this many ticks after the bodies stop, their followers and chasers may still be adjusting their goals to that.
const ECHO: u64 = 60;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Unrest {
    /// The time that bodies have been on the move since the last change from outside.
    steps: f64,
    visited: BTreeSet<(BodyId, Place)>,
    /// The last tick in which a body was on the move.
    active_at: u64,
}

impl Mover {
    pub(super) fn is_asleep(&self) -> bool {
        self.unrest.steps > LONGEST_UNREST
    }

    /// Notes a change that the bodies cannot have caused themselves.
    pub(super) fn note_change(&mut self) {
        if self.is_asleep() {
            self.wall_changes += 1;
        }
        (self.unrest.steps, self.unrest.visited) = (0.0, BTreeSet::new());
    }

    /// Notes that a body's goal has moved.
    pub(super) fn note_new_goal(&mut self, id: BodyId) {
        if !self.bodies[id].conduct.is_dependent || self.now > self.unrest.active_at + ECHO {
            self.note_change();
        }
    }

    /// Counts a tick in which these bodies are on the move.
    pub(super) fn count_unrest(&mut self, maps: &Maps, active: &[BodyId]) {
        let (unrest, mut longest_step) = (&mut self.unrest, 0.0_f64);
        for &id in active {
            let body = &self.bodies[id];
            let block = body.place.at(Cell::new(body.place.cell.x / BLOCK, body.place.cell.y / BLOCK));
            longest_step = longest_step.max(body.ticks_per_step(maps.grid(body)) * body.paid.max(1.0));
            if unrest.steps >= WATCHED_FROM && unrest.visited.insert((id, block)) {
                unrest.steps = WATCHED_FROM;
            }
        }
        if !active.is_empty() {
            (unrest.steps, unrest.active_at) = (unrest.steps + 1.0 / longest_step, self.now);
        }
    }

    /// Ends a body's trip where it stands, as arrived if that is near enough and otherwise as blocked.
    pub(super) fn put_to_sleep(&mut self, maps: &Maps, id: BodyId) {
        self.leave_jam(id);
        self.cancel_step(id);
        let body = &self.bodies[id];
        let has_ended =
            body.blockage.is_some() || body.spot.is_some_and(|spot| spot.is_final && spot.place == body.place);
        if !body.has_goal || has_ended {
            self.rest(id);
        } else if body.end == Some(body.place) || self.is_in_range(maps, id) {
            self.arrive(id, true);
        } else {
            let nearest = (1..=BLOCK).find_map(|reach| self.near(id, body.place, reach).first().copied());
            self.give_up(id, body.waits_for.or(nearest).unwrap_or(id), true);
        }
    }
}
