use std::collections::BTreeMap;

use super::{Grid, Jumps, Landmarks, Layout, Movement, Portal, portals, regions::Regions};
use crate::nav::{Cell, Ground, direction::Directions};

/// Why a [`Grid`] could not be built.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum GridError {
    /// A side is zero or longer than [`Grid::MAX_SIDE`].
    #[error("a grid of {0} x {1} is outside the limit of 1 to {max} cells a side", max = Grid::MAX_SIDE)]
    Size(u32, u32),
    /// A portal has an end here, off the map.
    #[error("a portal has an end at {0}, off the map")]
    PortalOffMap(Cell),
    /// A portal has this cost, outside [`Portal::COSTS`].
    #[error("a portal costs {0}, outside the limit of 0 to 10000")]
    PortalCost(f64),
}

/// The size, steps and first portals of a [`Grid`].
#[derive(Clone, Debug)]
#[must_use]
pub struct GridBuilder {
    width: u32,
    height: u32,
    movement: Movement,
    portals: Vec<Portal>,
}

impl GridBuilder {
    pub(super) fn new(width: u32, height: u32) -> Self {
        Self { width, height, movement: Movement::default(), portals: Vec::new() }
    }

    /// Chooses which steps there are.
    pub fn movement(self, movement: Movement) -> Self {
        Self { movement, ..self }
    }

    /// Adds portals.
    pub fn portals(mut self, portals: impl IntoIterator<Item = Portal>) -> Self {
        self.portals.extend(portals);
        self
    }

    /// Builds the grid, asking `ground_at` about each cell in reading order.
    ///
    /// # Errors
    ///
    /// If the size or a portal is out of range.
    pub fn build(self, mut ground_at: impl FnMut(Cell) -> Ground) -> Result<Grid, GridError> {
        let sides = 1..=Grid::MAX_SIDE;
        if !sides.contains(&self.width) || !sides.contains(&self.height) {
            return Err(GridError::Size(self.width, self.height));
        }
        let layout = Layout::new(self.width, self.height);
        let mut grid = Grid {
            layout,
            movement: self.movement,
            hops: portals::hops(&layout, &self.portals)?,
            portals: self.portals,
            ground: vec![Ground::WALL; layout.len()],
            steps: vec![Directions::NONE; layout.len()],
            walls: vec![Directions::NONE; layout.len()],
            cost_counts: BTreeMap::new(),
            jumps: Jumps::new(&layout, self.movement),
            regions: Regions::default(),
            landmarks: Landmarks::default(),
            stale: vec![false; layout.len()],
        };
        for cell in layout.cells() {
            let ground = ground_at(cell);
            grid.ground[layout.id(cell) as usize] = ground;
            grid.count(ground, 1);
        }
        layout.cells().for_each(|cell| grid.derive(cell));
        grid.regions = Regions::new(&layout, &grid.ground);
        Ok(grid)
    }
}
