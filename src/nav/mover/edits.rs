//! Putting bodies on the map, and what edits and new orders do to them before the planners plan.

use glam::Vec2;

use super::{BodyId, Maps, Mover, body::Motion};
use crate::nav::{AgentState, Cell, Reason};

impl Mover {
    /// Takes in a tick's edits and orders. Call this after those, and before the planners plan.
    pub fn prepare(&mut self, maps: &mut Maps) {
        self.take_in_edits(maps);
        for id in self.bodies.ids() {
            let body = &self.bodies[id];
            let trip = maps.trip(body);
            // A trip may fail for a place that its body has left.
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
        // Those who can stay where they are go first, so that nobody is put down on them.
        walled_in.sort_by_key(|&(id, point)| self.bodies[id].point != point);
        for (id, point) in walled_in {
            self.bodies[id].point = point;
            self.put_down(maps, id);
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

    /// Gives a body that has no claims a place, where it stands or else as near as there is room. If its map has no
    /// room, this removes the body and returns false.
    pub(super) fn put_down(&mut self, maps: &mut Maps, id: BodyId) -> bool {
        let (body, grid) = (&self.bodies[id], maps.grid(&self.bodies[id]));
        let has_room = |point: Vec2, cell: Cell| {
            let place = body.place.at(cell);
            self.is_vacant(id, place)
                && self.can_reach_place(maps, id, point, cell)
                && self.obstacle(body, point, &self.near(id, place, 3)).is_none()
        };
        let here = places_round(body.point).find(|&cell| has_room(body.point, cell)).map(|cell| (body.point, cell));
        let nearest = || {
            let (start, is_free) =
                (grid.nearest_open(Cell::containing(body.point))?, |cell: Cell| has_room(cell.centre(), cell));
            // Steps are tried first, so that no body is put across a wall while there is room on its own side.
            let cell = grid
                .spread(start)
                .map(|found| found.0)
                .find(|&cell| is_free(cell))
                .or_else(|| grid.nearest(start, is_free))?;
            Some((cell.centre(), cell))
        };
        let Some((point, cell)) = here.or_else(nearest) else { return self.make_room(maps, id) };
        self.bodies[id].point = point;
        self.move_to_place(id, self.bodies[id].place.at(cell));
        self.recall(maps, id);
        true
    }

    /// Puts a body down in the place of smaller ones, which fit elsewhere more easily, or else removes it.
    fn make_room(&mut self, maps: &mut Maps, id: BodyId) -> bool {
        let body = &self.bodies[id];
        let place = maps.grid(body).nearest_open(Cell::containing(body.point)).map(|cell| body.place.at(cell));
        let mut smaller = place.map(|place| self.near(id, place, 1)).unwrap_or_default();
        smaller.retain(|&other| self.bodies[other].size < body.size);
        if smaller.is_empty() {
            self.bodies.remove(id);
            return false;
        }
        for &other in &smaller {
            self.lift(other);
        }
        let has_room = self.put_down(maps, id);
        for other in smaller {
            self.put_down(maps, other);
        }
        has_room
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
