//! The maps as one graph of places, in which stairs and portals are steps like any other.

use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

use super::Body;
use crate::nav::{Cell, Cost, Direction, Grid, Planner, Trip, cost};

/// A cell of one map. Maps are numbered from the oldest, which holds across a snapshot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "(usize, Cell)", into = "(usize, Cell)")]
pub(crate) struct Place {
    pub map: usize,
    pub cell: Cell,
}

impl Place {
    pub(super) fn at(self, cell: Cell) -> Self {
        Self { cell, ..self }
    }

    /// A number that differs for any two places on the maps.
    pub(super) fn number(self) -> u64 {
        (self.map as u64) << 32 | u64::from(self.cell.y as u16) << 16 | u64::from(self.cell.x as u16)
    }

    /// The places that a body of this size covers from this one.
    pub(super) fn covered(self, size: i32) -> impl Iterator<Item = Self> + Clone {
        (0..size * size).map(move |n| self.at(Cell::new(self.cell.x + n % size, self.cell.y + n / size)))
    }

    /// The two places that a diagonal step from this one passes between.
    pub(super) fn corners(self, to: Self) -> [Self; 2] {
        [Cell::new(self.cell.x, to.cell.y), Cell::new(to.cell.x, self.cell.y)].map(|cell| self.at(cell))
    }
}

impl Hash for Place {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.number());
    }
}

impl From<(usize, Cell)> for Place {
    fn from((map, cell): (usize, Cell)) -> Self {
        Self { map, cell }
    }
}

impl From<Place> for (usize, Cell) {
    fn from(place: Place) -> Self {
        (place.map, place.cell)
    }
}

/// One direction of a portal between two maps.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Crossing {
    pub from: Place,
    pub to: Place,
    pub cost: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Step {
    pub to: Place,
    /// The step's cost, with penalties.
    pub cost: Cost,
    pub shape: Shape,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Shape {
    Straight,
    Diagonal,
    /// Through a portal, on one map or between two.
    Hop,
}

/// The planner of one kind of walker on one map.
pub(crate) struct MapPlanner<'a> {
    pub planner: &'a mut Planner,
    pub map: usize,
    /// The same number for one kind's planners on all maps.
    pub kind: usize,
}

/// The planners and the portals between maps, which the mover borrows for a tick.
pub(crate) struct Maps<'a> {
    /// A body's `planner` field is an index into this list.
    pub planners: Vec<Option<MapPlanner<'a>>>,
    pub crossings: &'a [Crossing],
}

impl Maps<'_> {
    fn own(&self, body: &Body) -> &MapPlanner<'_> {
        self.planners[body.planner].as_ref().expect("a planner outlasts its bodies")
    }

    pub(super) fn planner(&self, body: &Body) -> &Planner {
        self.own(body).planner
    }

    pub(super) fn planner_mut(&mut self, body: &Body) -> &mut Planner {
        self.planners[body.planner].as_mut().expect("a planner outlasts its bodies").planner
    }

    pub(super) fn trip(&self, body: &Body) -> Trip<'_> {
        self.planner(body).trip(body.agent)
    }

    /// Whether the body has changed maps, and its agent is still with the planner of the map that it left.
    pub(super) fn awaits_transfer(&self, body: &Body) -> bool {
        self.own(body).map != body.place.map
    }

    /// The grid of the map that the body is on.
    pub(super) fn grid(&self, body: &Body) -> &Grid {
        self.grid_of(body, body.place.map).unwrap_or(self.planner(body).grid())
    }

    pub(super) fn grid_of(&self, body: &Body, map: usize) -> Option<&Grid> {
        let own = self.own(body);
        let sibling = || self.planners.iter().flatten().find(|other| (other.map, other.kind) == (map, own.kind));
        if own.map == map { Some(own) } else { sibling() }.map(|found| found.planner.grid())
    }

    /// Calls `visit` with each step that the body could take from a place, if no other body were there.
    pub(super) fn steps_from(&self, body: &Body, from: Place, mut visit: impl FnMut(Step)) {
        let Some(grid) = self.grid_of(body, from.map) else { return };
        let (layout, id) = (grid.layout(), grid.layout().id(from.cell));
        for way in grid.steps_from(id).iter().filter(|way| body.size == 1 || !way.is_diagonal()) {
            let cost = grid.span_cost(id, layout.step(id, way), way, 1);
            visit(Step { to: from.at(from.cell.step(way, 1)), cost, shape: shape_of(way) });
        }
        if grid.portals().is_empty() && self.crossings.is_empty() {
            return;
        }
        let hops = grid.hops_from(id).map(|hop| (from.at(layout.cell(hop.exit)), hop.cost));
        let crossings = self.crossings_for(body).filter(|way| way.from == from);
        let all = hops.chain(crossings.map(|way| (way.to, cost::from_tiles(way.cost))));
        all.filter(|hop| hop.0 != from).for_each(|(to, cost)| visit(Step { to, cost, shape: Shape::Hop }));
    }

    /// Calls `visit` with each place from which the body could step to `to`, and with that step.
    pub(super) fn steps_to(&self, body: &Body, to: Place, mut visit: impl FnMut(Place, Step)) {
        let Some(grid) = self.grid_of(body, to.map) else { return };
        let (layout, id) = (grid.layout(), grid.layout().id(to.cell));
        for way in Direction::ALL.into_iter().filter(|way| body.size == 1 || !way.is_diagonal()) {
            let from = layout.step(id, way.opposite());
            if grid.steps_from(from).has(way) {
                let cost = grid.span_cost(from, id, way, 1);
                visit(to.at(to.cell.step(way, -1)), Step { to, cost, shape: shape_of(way) });
            }
        }
        if grid.portals().is_empty() && self.crossings.is_empty() {
            return;
        }
        let hops = grid.hops_to(id).map(|hop| (to.at(layout.cell(hop.entry)), hop.cost));
        let crossings = self.crossings_for(body).filter(|way| way.to == to);
        let all = hops.chain(crossings.map(|way| (way.from, cost::from_tiles(way.cost))));
        all.for_each(|(from, cost)| visit(from, Step { to, cost, shape: Shape::Hop }));
    }

    /// The body's cheapest step between two places, if it has one.
    pub(super) fn step_between(&self, body: &Body, from: Place, to: Place) -> Option<Step> {
        let mut found = None::<Step>;
        self.steps_from(body, from, |step| {
            found = found.into_iter().chain([step]).filter(|step| step.to == to).min_by_key(|step| step.cost);
        });
        found
    }

    /// Whether the body could not take a step straight back.
    pub(super) fn is_one_way(&self, body: &Body, from: Place, to: Place) -> bool {
        let is_two_way =
            from.map == to.map && self.grid_of(body, to.map).is_some_and(|grid| grid.has_step(to.cell, from.cell));
        !is_two_way && self.step_between(body, to, from).is_none()
    }

    /// Whether a step leads to a place with no way back, which is so small that the order of going in may matter.
    pub(super) fn is_trap(&self, body: &Body, from: Place, to: Place) -> bool {
        const LARGEST: usize = 48;
        if !self.is_one_way(body, from, to) {
            return false;
        }
        let (mut beyond, mut done) = (vec![to], 0);
        while let Some(&place) = beyond.get(done).filter(|&&place| place != from && beyond.len() <= LARGEST) {
            self.steps_from(body, place, |step| beyond.extend((!beyond.contains(&step.to)).then_some(step.to)));
            done += 1;
        }
        done == beyond.len()
    }

    pub(super) fn is_open(&self, body: &Body, place: Place) -> bool {
        self.grid_of(body, place.map).is_some_and(|grid| grid.ground(place.cell).is_open())
    }

    /// Only a body whose order holds on every map may leave its own.
    fn crossings_for(&self, body: &Body) -> impl Iterator<Item = &Crossing> {
        let all = if body.conduct.goals.is_some() { self.crossings } else { &[] };
        all.iter().filter(|way| self.is_open(body, way.from) && self.is_open(body, way.to))
    }
}

fn shape_of(way: Direction) -> Shape {
    if way.is_diagonal() { Shape::Diagonal } else { Shape::Straight }
}
