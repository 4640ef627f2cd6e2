use std::{collections::BTreeMap, sync::OnceLock};

use super::{CellId, Grid, Ideal, Jumps, Landmarks, Layout, Movement, Penalties, Portal, Regions, Stretches, portals};
use crate::nav::{Cell, Directions, Ground};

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

    /// Chooses between eight-way and four-way movement.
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
        let hops = portals::hops(&layout, &self.portals)?;
        let mut grid =
            Grid { links: portals::both_ways(&hops), hops, portals: self.portals, ..Grid::bare(layout, self.movement) };
        let mut row = Vec::new();
        for y in 0..self.height as i32 {
            row.extend((0..self.width as i32).map(|x| ground_at(Cell::new(x, y))));
            row.chunk_by(Ground::eq).for_each(|alike| grid.count(alike[0], alike.len() as i32));
            grid.ground.resize(layout.id(Cell::new(0, y)) as usize, Ground::WALL);
            grid.ground.append(&mut row);
        }
        grid.ground.resize(layout.len(), Ground::WALL);
        grid.derive(0..layout.len() as CellId);
        Ok(grid)
    }
}

impl Grid {
    /// A grid of a valid size that is all wall, with its tables. Opening it bit by bit spreads the work of building it.
    pub(crate) fn walled(width: u32, height: u32, movement: Movement) -> Self {
        let layout = Layout::new(width, height);
        let (jumps, regions) = (Jumps::walled(&layout).into(), Regions::walled(&layout).into());
        Self { ground: vec![Ground::WALL; layout.len()], jumps, regions, ..Self::bare(layout, movement) }
    }

    /// A grid that has yet to be given its ground.
    fn bare(layout: Layout, movement: Movement) -> Self {
        Self {
            layout,
            movement,
            links: Vec::new(),
            hops: Vec::new(),
            portals: Vec::new(),
            ground: Vec::with_capacity(layout.len()),
            penalties: Penalties::default(),
            steps: vec![Directions::NONE; layout.len()],
            walls: vec![Directions::NONE; layout.len()],
            see_through: Vec::new(),
            cost_counts: BTreeMap::new(),
            arrows: 0,
            jumps: OnceLock::new(),
            regions: OnceLock::new(),
            ideal: Ideal::default(),
            stretches: Stretches::default(),
            landmarks: Landmarks::default(),
        }
    }
}
