//! The ideal map as the landmarks measure it: in whole units, with no arrows, and with portals both ways.

use super::table::Hubs;
use crate::nav::{
    Cost, Direction, Directions, Grid, Ground, cost,
    grid::{CellId, Hop, Layout, patch::Patch, portals::starting_at},
};

/// The weight of the cheapest ground. The weight of the dearest ground must fit 16 bits.
const LEAST_WEIGHT: u32 = 64;
/// Stored in place of a cell's steps to mark the cell as plain. No real cell has only diagonal steps.
const PLAIN: Directions = Directions(!Directions::STRAIGHT.0);

#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(super) struct Graph {
    pub layout: Layout,
    /// The units in a straight and a diagonal step on the cheapest ground.
    pub scale: [u32; 2],
    /// The steps that JPS keeps on plain ground: for each direction of arrival, and at the start of a flood.
    pub onward: [Directions; 8],
    pub every_step: Directions,
    cheapest: Cost,
    /// Each cell's cost, scaled so that the cheapest ground is `LEAST_WEIGHT`.
    weights: Vec<u16>,
    steps: Vec<Directions>,
    links: Vec<Hop>,
}

impl Graph {
    /// A graph whose cells are all walls until they are [copied](Self::copy_cell).
    pub fn new(grid: &Grid, scale: [u32; 2]) -> Self {
        Self {
            layout: grid.layout,
            scale,
            onward: Patch::OPEN.onward(grid.movement),
            every_step: Patch::OPEN.steps(grid.movement),
            cheapest: Some(grid.cheapest_half_tile()).filter(|&half| half > 0).unwrap_or(Ground::GRASS.half_tile()),
            weights: vec![0; grid.layout.len()],
            steps: vec![Directions::NONE; grid.layout.len()],
            links: Vec::new(),
        }
    }

    #[inline]
    pub fn copy_cell(&mut self, grid: &Grid, id: CellId) {
        let centre = grid.ideal_at(id);
        if centre.is_open() {
            let patch = Patch { centre, around: Direction::ALL.map(|way| grid.ideal_at(self.layout.step(id, way))) };
            let weight = centre.half_tile() * Cost::from(LEAST_WEIGHT) / self.cheapest;
            self.weights[id as usize] = weight.min(u16::MAX.into()) as u16;
            self.steps[id as usize] = if patch.is_plain() { PLAIN } else { grid.movement.steps_between(patch.walls()) };
        }
    }

    pub fn copy_links(&mut self, grid: &Grid, hubs: &Hubs) {
        let is_open = |id| grid.ideal_at(id).is_open();
        let links = grid.links.iter().filter(|link| is_open(link.entry) && is_open(link.exit) && !hubs.serve(link));
        self.links = links.copied().collect();
    }

    /// The cost of one unit of distance, less one to allow for the rounding of diagonals.
    pub fn unit(&self) -> Cost {
        let [straight, diagonal] = self.scale.map(Cost::from);
        (2 * self.cheapest / straight).min(2 * cost::diagonal(self.cheapest) / diagonal) - 1
    }

    /// The legal steps out of a cell, or `None` on plain ground.
    #[inline]
    pub fn steps(&self, id: CellId) -> Option<Directions> {
        Some(self.steps[id as usize]).filter(|&steps| steps != PLAIN)
    }

    /// Where a step leads, and its length, rounded down.
    #[inline]
    pub fn step(&self, from: CellId, way: Direction) -> (CellId, u32) {
        let to = self.layout.step(from, way);
        let weights = u32::from(self.weights[from as usize]) + u32::from(self.weights[to as usize]);
        (to, weights * self.scale[usize::from(way.is_diagonal())] / (2 * LEAST_WEIGHT))
    }

    /// Where each portal from a cell leads, and its length.
    #[inline]
    pub fn links_from(&self, id: CellId) -> impl Iterator<Item = (CellId, u32)> {
        let links = self.links[starting_at(&self.links, id)].iter();
        links.map(|link| (link.exit, (link.cost / self.unit()).min(u16::MAX.into()) as u32))
    }

    pub fn memory(&self) -> usize {
        size_of_val(&*self.weights) + size_of_val(&*self.steps)
    }
}
