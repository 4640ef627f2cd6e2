//! What edits do to bodies: a move that has become illegal is dropped, with every move that counted on it.

use std::collections::BTreeSet;

use super::{Body, BodyId, Planners, Traffic};
use crate::nav::{Cell, Grid, Host, area::Area};

impl Traffic {
    pub(super) fn take_in_edits(&mut self, planners: Planners) {
        let (mut broken, mut versions) = (BTreeSet::new(), std::mem::take(&mut self.versions));
        versions.retain(|&index, seen| {
            let Some(planner) = planners.get_mut(index).and_then(Option::as_deref_mut) else { return false };
            planner.invalidate(Host::ALONE);
            let since = std::mem::replace(seen, planner.version());
            let suspects: Vec<_> = match planner.edited_since(since) {
                Some(places) => places.flat_map(|place| self.bodies_beside(place)).collect(),
                None => self.ids(),
            };
            let is_broken =
                |&id: &BodyId| self.bodies[id].planner == index && !is_legal(&self.bodies[id], planner.grid());
            broken.extend(suspects.into_iter().filter(is_broken));
            true
        });
        self.versions = versions;
        if !broken.is_empty() {
            self.stop(planners, broken);
        }
    }

    fn bodies_beside(&self, place: Cell) -> impl Iterator<Item = BodyId> {
        let users = |cell| self.moves_through(cell).map(|user| user.body).chain(self.cells.owner(cell));
        Area::of_place(place, 1).widened(1).cells().flat_map(users)
    }

    /// Drops these bodies' moves, and the moves of every body that counted on those.
    pub(super) fn stop(&mut self, planners: Planners, mut stopped: BTreeSet<BodyId>) {
        let mut unchecked: Vec<_> = stopped.iter().copied().collect();
        while let Some(id) = unchecked.pop() {
            let body = &self.bodies[id];
            let cells = Area::round(body.point, body.size).cells();
            let users =
                cells.flat_map(|cell| self.moves_through(cell).map(|user| user.body).chain(self.cells.owner(cell)));
            unchecked.extend(users.filter(|&user| stopped.insert(user)));
        }
        for &id in &stopped {
            self.set_holding(id, false);
            self.cells.set_owner(self.bodies[id].area(), None);
            self.bodies[id].moves.clear();
        }
        // Bodies that are inside a wall are placed last, so that they do not take the others' places.
        let mut stopped = Vec::from_iter(stopped);
        stopped.sort_by_key(|&id| {
            !self.bodies[id].grid(planners).ground(Cell::containing(self.bodies[id].point)).is_open()
        });
        for &id in &stopped {
            let body = &self.bodies[id];
            // Bodies that stopped close together fit only if each takes the centre of its cell.
            let wanted = if stopped.len() > 1 { Cell::containing(body.point).centre() } else { body.point };
            let Some(point) = self.room_near(body.grid(planners), wanted, body.size) else {
                self.release_spot(id);
                self.bodies.0[id.index()] = None;
                self.free.insert(id);
                continue;
            };
            let body = &mut self.bodies[id];
            (body.point, body.head, body.wait) = (point, point, None);
            self.cells.set_owner(body.area(), Some(id));
            self.recall(planners, id);
        }
    }
}

fn is_legal(body: &Body, grid: &Grid) -> bool {
    let mut from = body.point;
    grid.ground(Cell::containing(from)).is_open()
        && body.moves.iter().all(|planned| {
            let (from, to) = (std::mem::replace(&mut from, planned.step.point), planned.step.point);
            let [entry, exit] = [from, to].map(|end| grid.layout().id(Cell::containing(end)));
            if planned.step.hop {
                grid.hops_from(entry).any(|hop| hop.exit == exit)
            } else {
                grid.walk_cost(from, to).is_some()
            }
        })
}
