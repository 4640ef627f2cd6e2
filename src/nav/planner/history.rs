//! The map's latest edits, and a copy of the ideal map.

use std::{collections::VecDeque, sync::Arc};

use crate::nav::{
    Cell, Cost, Grid, Ground, SavedGrid,
    grid::{Change, edit},
};

/// The most edits that are logged. A search or field that falls further behind starts again.
const LONGEST_LOG: usize = 4096;

/// The passes to wait before using the ideal map once it has changed. Another change often follows, and would outdate
/// the routes found on it.
const IDEAL_WAIT: u64 = 60;

#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub(super) struct History {
    /// The number of edits so far.
    pub version: u64,
    /// The latest edits, each with the ground that it replaced.
    log: VecDeque<(Cell, Ground)>,
    /// The ideal map's version when last checked, and how many more passes that map must stay unchanged before it is
    /// used.
    ideal_version: u64,
    ideal_wait: u64,
    ideal: Option<IdealGrid>,
}

#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct IdealGrid(#[serde(serialize_with = "SavedGrid::serialize", deserialize_with = "shared_grid")] Arc<Grid>);

fn shared_grid<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Arc<Grid>, D::Error> {
    SavedGrid::deserialize(from).map(Arc::new)
}

impl History {
    pub fn new(grid: &Grid) -> Self {
        Self { ideal_version: grid.ideal_version(), ..Self::default() }
    }

    pub fn note(&mut self, changes: &[Change]) {
        self.version += changes.len() as u64;
        let kept = &changes[changes.len().saturating_sub(LONGEST_LOG)..];
        self.log.drain(..(self.log.len() + kept.len()).saturating_sub(LONGEST_LOG));
        self.log.extend(kept.iter().map(|change| (change.cell, change.before)));
    }

    /// Returns whether the ideal map has changed since the last call.
    pub fn follow_ideal(&mut self, grid: &Grid) -> bool {
        let has_changed = std::mem::replace(&mut self.ideal_version, grid.ideal_version()) != self.ideal_version;
        if has_changed {
            (self.ideal, self.ideal_wait) = (None, IDEAL_WAIT);
        }
        has_changed
    }

    pub fn has_seen_ideal(&self, grid: &Grid) -> bool {
        self.ideal_version == grid.ideal_version()
    }

    pub fn count_passes(&mut self, passes: u64) {
        self.ideal_wait = self.ideal_wait.saturating_sub(passes);
    }

    /// Notes a change that cannot be replayed or undone cell by cell, so that all work in progress starts again.
    pub fn start_afresh(&mut self) {
        self.version += 1;
        self.log.clear();
        self.ideal = None;
    }

    pub fn remembers(&self, version: u64) -> bool {
        self.version - version <= self.log.len() as u64
    }

    /// The edits since `version`, oldest first. The history must [remember](Self::remembers) that version.
    pub fn since(&self, version: u64) -> impl DoubleEndedIterator<Item = (Cell, Ground)> {
        self.log.range(self.log.len() - (self.version - version) as usize..).copied()
    }

    fn eased_since(&self, grid: &Grid, version: u64) -> impl Iterator<Item = Cell> {
        self.since(version).filter(|&(cell, before)| grid.weighted(cell).is_ever_easier_than(before)).map(|edit| edit.0)
    }

    pub fn has_eased_since(&self, grid: &Grid, version: u64) -> bool {
        self.eased_since(grid, version).next().is_some()
    }

    /// A lower bound on the cost of any route between two cells that uses a cell which has become easier since
    /// `version`.
    pub fn cheapest_new_way(&self, grid: &Grid, version: u64, start: Cell, goal: Cell) -> Option<Cost> {
        edit::cheapest_by_way_of(grid, self.eased_since(grid, version), start, goal)
    }

    /// The map with each cell at its easiest. Built only while the grid has landmarks, which the copy shares.
    pub fn ideal(&mut self, grid: &Grid) -> Option<Arc<Grid>> {
        if self.ideal.is_none() && self.ideal_wait == 0 && grid.has_landmarks() {
            self.ideal = Some(IdealGrid(Arc::new(grid.ideal_copy())));
        }
        self.ideal.clone().map(|ideal| ideal.0)
    }
}
