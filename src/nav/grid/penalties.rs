//! Penalties: costs that steer a route, and change neither speed nor walls.
//!
//! Searches see a cell's *weighted* ground, which is its own with the penalty added, so they need know nothing of
//! penalties. The ideal map stays at the bare ground, so the landmarks need no repair.

use super::{CellId, Change, Grid, cost};
use crate::nav::{Cell, Ground};

#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub(super) struct Penalties {
    /// By cell id: the penalty for half a tile, and the bare ground of a penalised cell. Empty until first needed.
    cells: Vec<(u32, Ground)>,
    /// How many cells have a penalty.
    pub count: usize,
}

impl Penalties {
    /// The bare ground of a cell that has a penalty.
    #[inline]
    pub fn bare(&self, id: CellId) -> Option<Ground> {
        self.cells.get(id as usize).filter(|cell| cell.0 > 0).map(|cell| cell.1)
    }

    fn at(&self, id: CellId) -> u32 {
        self.cells.get(id as usize).map_or(0, |cell| cell.0)
    }

    /// Notes a cell's new bare ground, and returns that ground with the cell's penalty added.
    pub fn weigh(&mut self, id: CellId, bare: Ground) -> Ground {
        let Some(cell) = self.cells.get_mut(id as usize) else { return bare };
        cell.1 = bare;
        bare.dearer_by(cell.0.into())
    }

    /// Each cell that has a penalty, with its bare ground.
    pub fn iter(&self) -> impl Iterator<Item = (CellId, Ground)> {
        (0..).zip(&self.cells).filter(|(_, cell)| cell.0 > 0).map(|(id, cell)| (id, cell.1)).take(self.count)
    }

    pub fn memory(&self) -> usize {
        size_of_val(&*self.cells)
    }
}

impl Grid {
    /// What routes pay for crossing one tile of `cell`, beyond its ground.
    pub fn penalty(&self, cell: Cell) -> f64 {
        if self.contains(cell) { cost::to_tiles(2 * u64::from(self.penalties.at(self.layout.id(cell)))) } else { 0.0 }
    }

    /// The cells that have a penalty, in reading order.
    pub(crate) fn penalised_cells(&self) -> impl Iterator<Item = Cell> {
        self.penalties.iter().map(|(id, _)| self.layout.cell(id))
    }

    /// Whether giving a cell this penalty would change nothing.
    pub(crate) fn has_penalty(&self, cell: Cell, penalty: f64) -> bool {
        !self.contains(cell) || half_tile(penalty) == self.penalties.at(self.layout.id(cell))
    }

    pub(in crate::nav) fn has_penalties(&self) -> bool {
        self.penalties.count > 0
    }

    /// The ground that searches see at `cell`.
    pub(in crate::nav) fn weighted(&self, cell: Cell) -> Ground {
        if self.contains(cell) { self.ground_at(self.layout.id(cell)) } else { Ground::WALL }
    }

    /// Replaces these cells' penalties, and lists the changes to their weighted ground.
    pub(in crate::nav) fn change_penalties(&mut self, cells: impl IntoIterator<Item = (Cell, f64)>) -> Vec<Change> {
        let mut changes = Vec::new();
        for (cell, penalty) in cells {
            if self.has_penalty(cell, penalty) {
                continue;
            }
            let half_tile = half_tile(penalty);
            let (id, bare, before) = (self.layout.id(cell), self.ground(cell), self.weighted(cell));
            self.penalties.cells.resize(self.layout.len(), (0, Ground::WALL));
            let old = std::mem::replace(&mut self.penalties.cells[id as usize].0, half_tile);
            self.penalties.count = self.penalties.count + usize::from(half_tile > 0) - usize::from(old > 0);
            let after = self.penalties.weigh(id, bare);
            self.ground[id as usize] = after;
            changes.extend((before != after).then_some(Change { cell, before, after }));
        }
        self.follow(&changes);
        changes
    }
}

/// A penalty as it is stored. A NaN becomes zero.
fn half_tile(penalty: f64) -> u32 {
    cost::from_tiles(penalty.clamp(0.0, *Ground::COSTS.end()) / 2.0) as u32
}
