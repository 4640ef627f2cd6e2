//! What edits and new orders do to bodies before the planners plan.

use glam::Vec2;

use super::{BodyId, Maps, Mover, Piles, body::Motion};
use crate::nav::{AgentState, Cell, Reason};

impl Mover {
    /// Takes in a tick's edits and orders. Call this after those, and before the planners plan.
    pub fn prepare(&mut self, maps: &mut Maps) {
        self.take_in_edits(maps);
        for id in self.bodies.ids() {
            let body = &self.bodies[id];
            let trip = maps.trip(body);
            // The planner may have found no route from a cell that the body has since left, so the planner is asked
            // again.
            let has_failed = matches!(trip.state(), AgentState::NoRoute(_));
            if (body.seen != Some(trip.order_number()) && trip.has_order()) || has_failed {
                self.recall(maps, id);
            }
        }
    }

    /// Has the planner find a new line from where the body is, unless the line starts there already.
    pub(super) fn recall(&self, maps: &mut Maps, id: BodyId) {
        let body = &self.bodies[id];
        let point = if body.motion == Motion::Stepping { body.place.cell.centre() } else { body.point };
        if !maps.awaits_transfer(body) && maps.trip(body).point() != point {
            maps.planner_mut(body).place_because(body.agent, point, Reason::Crowded);
        }
    }

    pub(super) fn take_in_edits(&mut self, maps: &mut Maps) {
        let mut edited = Vec::new();
        for (index, own) in maps.planners.iter().enumerate().filter_map(|(index, own)| Some((index, own.as_ref()?))) {
            if self.versions.insert(index, own.planner.version()).is_some_and(|seen| seen != own.planner.version()) {
                edited.push((index, own.planner.closed_cells()));
            }
        }
        if edited.is_empty() {
            return;
        }
        self.wall_changes += 1;
        self.note_change();
        let mut walled_in = Vec::new();
        for id in self.bodies.ids() {
            let Some((_, closed)) = edited.iter().find(|own| own.0 == self.bodies[id].planner) else { continue };
            let body = &self.bodies[id];
            let cell = Cell::containing(body.point);
            if !maps.is_open(body, body.place.at(cell)) {
                walled_in.push((id, maps.grid(body).way_out(cell, closed).map_or(body.point, Cell::centre)));
            } else if !self.can_reach_place(maps, id, body.point, body.place.cell) {
                walled_in.push((id, body.point));
            }
        }
        for &(id, _) in &walled_in {
            self.lift(id);
        }
        // Bodies that can stay where they are get their places first, so that no displaced body is put down on one of
        // them.
        walled_in.sort_by_key(|&(id, point)| self.bodies[id].point != point);
        let mut piles = Piles::default();
        for (id, point) in walled_in {
            self.bodies[id].point = point;
            self.put_down(maps, id, &mut piles);
        }
    }

    /// Whether a body at `point` could step straight to the centre of `place`.
    pub(super) fn can_reach_place(&self, maps: &Maps, id: BodyId, point: Vec2, place: Cell) -> bool {
        let (grid, cell) = (maps.grid(&self.bodies[id]), Cell::containing(point));
        if cell == place { grid.ground(cell).is_open() } else { grid.has_step(cell, place) }
    }

    /// Removes all of a body's claims.
    pub(super) fn lift(&mut self, id: BodyId) {
        self.set_end(id, None);
        self.cancel_step(id);
        self.drop_tail(id);
        self.set_hold(id, None);
        let body = &mut self.bodies[id];
        self.claims.change(body.place, body.size, |claim| _ = claim.owner.take_if(|owner| *owner == id));
        (body.motion, body.velocity, body.seen) = (Motion::Resting, Vec2::ZERO, None);
        self.spot_changes += 1;
    }
}

/// The places that a body at a point may own, nearest first.
pub(super) fn places_round(point: Vec2) -> impl Iterator<Item = Cell> {
    /// How far a body may be from the centre of its place. In a tight formation, two may stand in one cell.
    const SLACK: f32 = 0.85;
    let cell = Cell::containing(point);
    let (off, Cell { x, y }) = (point - cell.centre(), cell);
    let (beside_x, beside_y) = (x + off.x.signum() as i32, y + off.y.signum() as i32);
    let mut sides = [Cell::new(beside_x, y), Cell::new(x, beside_y)];
    sides.rotate_left(usize::from(off.y.abs() > off.x.abs()));
    let all = [cell, sides[0], sides[1], Cell::new(beside_x, beside_y)];
    all.into_iter().filter(move |place| (point - place.centre()).abs().max_element() <= SLACK)
}
