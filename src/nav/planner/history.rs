//! The map's past: its latest edits, and its floor.

use std::{
    collections::{BTreeMap, VecDeque},
    sync::Arc,
};

use crate::nav::{Cell, Grid, Ground, cost::Cost, edit};

/// Work that is more edits behind than this starts again.
const LONGEST_LOG: usize = 4096;

#[derive(Clone, Default)]
pub(super) struct History {
    /// The number of edits so far.
    pub version: u64,
    /// The latest edits, each with the ground that it replaced.
    log: VecDeque<(Cell, Ground)>,
    /// The cells that are harder than they have been, each with its easiest ground.
    raised: BTreeMap<Cell, Ground>,
    floor: Option<Arc<Grid>>,
}

impl History {
    /// Notes an edit, and returns whether the cell is easier than it has ever been.
    pub fn note(&mut self, cell: Cell, before: Ground, after: Ground) -> bool {
        self.version += 1;
        if self.log.len() == LONGEST_LOG {
            self.log.pop_front();
        }
        self.log.push_back((cell, before));
        let old_floor = self.raised.remove(&cell).unwrap_or(before);
        let floor = old_floor.easiest_with(after);
        if floor != after {
            self.raised.insert(cell, floor);
        }
        self.floor.take_if(|_| floor != old_floor);
        floor != old_floor
    }

    /// Notes a change that cannot be replayed or undone cell by cell, so that all work in progress starts again.
    pub fn start_afresh(&mut self) {
        self.version += 1;
        self.log.clear();
        self.floor = None;
    }

    pub fn remembers(&self, version: u64) -> bool {
        self.version - version <= self.log.len() as u64
    }

    /// The edits since a version that it [`remembers`](Self::remembers), oldest first.
    pub fn since(&self, version: u64) -> impl DoubleEndedIterator<Item = (Cell, Ground)> {
        self.log.range(self.log.len() - (self.version - version) as usize..).copied()
    }

    fn eased_since(&self, grid: &Grid, version: u64) -> impl Iterator<Item = Cell> {
        self.since(version).filter(|&(cell, before)| grid.ground(cell).is_ever_easier_than(before)).map(|edit| edit.0)
    }

    pub fn has_eased_since(&self, grid: &Grid, version: u64) -> bool {
        self.eased_since(grid, version).next().is_some()
    }

    /// A lower bound on any trip that was not possible, or was dearer, at `version`.
    pub fn cheapest_new_way(&self, grid: &Grid, version: u64, start: Cell, goal: Cell) -> Option<Cost> {
        edit::cheapest_by_way_of(grid, self.eased_since(grid, version), start, goal)
    }

    pub fn is_at_floor(&self) -> bool {
        self.raised.is_empty()
    }

    /// The map with each cell at its easiest. It is made only while there are landmarks to share with it.
    pub fn floor(&mut self, grid: &Grid) -> Option<Arc<Grid>> {
        if self.floor.is_none() && grid.has_landmarks() {
            let mut floor = grid.clone();
            floor.set_all(self.raised.iter().map(|(&cell, &ground)| (cell, ground)));
            self.floor = Some(Arc::new(floor));
        }
        self.floor.clone()
    }
}
