//! Putting bodies down where there is room, in time that grows only with their number when many come to one place.

use glam::Vec2;

use super::{BodyId, Maps, Mover, edits::places_round};
use crate::nav::{Cell, grid::Spread};

/// Once a search for room has reached this many cells, bodies from any of those cells carry it on.
const LARGE: usize = 100;

/// The searches for room of some bodies that are put down one after another. Cells only fill up meanwhile, so a search
/// need not look at a cell twice.
#[derive(Default)]
pub(crate) struct Piles {
    large: Vec<Pile>,
    /// The planners whose maps have no room left for their kind.
    full: Vec<usize>,
}

struct Pile {
    planner: usize,
    /// The searches so far, of which only the last is in progress. Each earlier one found no more free cells on its
    /// side of the walls.
    searches: Vec<Spread>,
}

impl Mover {
    /// Gives a body that has no claims a place, where it stands or else as near as there is room. If its map has no
    /// room, this removes the body and returns false.
    pub(super) fn put_down(&mut self, maps: &mut Maps, id: BodyId, piles: &mut Piles) -> bool {
        let body = &self.bodies[id];
        let here = places_round(body.point).find(|&cell| self.has_room(maps, id, body.point, cell));
        let nearest = || self.nearest_room(maps, id, piles).map(|cell| (cell.centre(), cell));
        let Some((point, cell)) = here.map(|cell| (body.point, cell)).or_else(nearest) else {
            return self.make_room(maps, id);
        };
        self.bodies[id].point = point;
        self.move_to_place(id, self.bodies[id].place.at(cell));
        self.recall(maps, id);
        true
    }

    fn has_room(&self, maps: &Maps, id: BodyId, point: Vec2, cell: Cell) -> bool {
        let (body, place) = (&self.bodies[id], self.bodies[id].place.at(cell));
        self.is_vacant(id, place)
            && self.can_reach_place(maps, id, point, cell)
            && self.obstacle(body, point, &self.near(id, place, 3)).is_none()
    }

    fn nearest_room(&self, maps: &Maps, id: BodyId, piles: &mut Piles) -> Option<Cell> {
        let (planner, grid) = (self.bodies[id].planner, maps.grid(&self.bodies[id]));
        let start = Some(Cell::containing(self.bodies[id].point)).filter(|_| !piles.full.contains(&planner))?;
        let (start, is_free) = (grid.nearest_open(start)?, |cell: Cell| self.has_room(maps, id, cell.centre(), cell));
        let known = piles.large.iter().position(|pile| pile.planner == planner && pile.searches[0].has_reached(start));
        let mut pile =
            known.map_or_else(|| Pile { planner, searches: vec![Spread::from(start)] }, |at| piles.large.remove(at));
        // The search spreads by legal steps before it ignores walls, so that no body is put across a wall while there
        // is room on its own side.
        let search = pile.searches.last_mut()?;
        let on_foot = std::iter::from_fn(|| search.next(grid)).map(|found| found.0).find(|&cell| is_free(cell));
        let found =
            on_foot.or_else(|| grid.nearest(start, is_free).inspect(|&cell| pile.searches.push(Spread::from(cell))));
        piles.full.extend(found.is_none().then_some(planner));
        let is_large = pile.searches.iter().map(Spread::cells_reached).sum::<usize>() >= LARGE
            || found.is_some_and(|cell| cell.distance_squared(start) >= LARGE as i64);
        piles.large.extend(is_large.then_some(pile));
        found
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
        let mut piles = Piles::default();
        let has_room = self.put_down(maps, id, &mut piles);
        for other in smaller {
            self.put_down(maps, other, &mut piles);
        }
        has_room
    }
}
