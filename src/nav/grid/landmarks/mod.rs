//! A better heuristic: every cell's distance to 16 far-flung landmarks. A trip costs at least the
//! difference between its two ends' distances to any one of them (Goldberg and Harrelson, 2005).
//!
//! The distances are measured on the floor*: the easiest ground that each cell has had, with no
//! arrows and with portals leading both ways. So they hold however many walls go up and come down
//! again, and are retired only when a cell gets easier than it has ever been, or a portal is added.

mod flood;
mod precompute;

use std::sync::Arc;

use super::{CellId, Grid};
use crate::nav::{Ground, cost::Cost};
use precompute::Precomputation;

const COUNT: usize = 16;

/// One cell's distance to each landmark. Aligned so that it never straddles two cache lines.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(align(32))]
pub(in crate::nav) struct LandmarkDistances([u16; COUNT]);

impl LandmarkDistances {
    /// Out of every landmark's reach.
    pub const NONE: Self = Self([u16::MAX; COUNT]);

    pub fn first(&self) -> u16 {
        self.0[0]
    }
}

#[derive(Clone)]
pub(in crate::nav) struct LandmarkTable {
    distances: Vec<LandmarkDistances>,
    /// The cost of one unit of distance. Every step is rounded down to whole units, which keeps
    /// the bound consistent.
    unit: Cost,
}

impl LandmarkTable {
    pub fn distances(&self, id: CellId) -> &LandmarkDistances {
        &self.distances[id as usize]
    }

    /// A lower bound on the cost between two cells, in either direction.
    #[inline]
    pub fn bound(&self, id: CellId, other: &LandmarkDistances) -> Cost {
        let gaps = self.distances(id).0.iter().zip(&other.0).map(|(a, b)| a.abs_diff(*b));
        Cost::from(gaps.fold(0, u16::max)) * self.unit
    }
}

#[derive(Clone, Default)]
enum State {
    #[default]
    Retired,
    Preparing(Box<Precomputation>),
    Ready(Arc<LandmarkTable>),
}

#[derive(Clone, Default)]
pub(super) struct Landmarks {
    /// Each cell's least cost for half a tile, or zero if it has always been a wall. Empty until
    /// the first precomputation.
    floor: Vec<u32>,
    /// How many cells are now harder than their floor.
    drift: usize,
    state: State,
    /// The nodes that searches have expanded since the last retirement.
    unaided_work: u64,
}

impl Landmarks {
    pub fn retire(&mut self) {
        (self.state, self.unaided_work) = (State::Retired, 0);
    }

    pub fn note(&mut self, id: CellId, before: Ground, after: Ground) {
        let Some(mut floor) = self.floor.get(id as usize).copied() else {
            if after.is_ever_easier_than(before) {
                self.unaided_work = 0;
            }
            return;
        };
        let [before, after] = [before, after].map(|ground| ground.half_tile() as u32);
        self.drift -= usize::from(before != floor);
        if after != 0 && (floor == 0 || after < floor) {
            floor = after;
            self.floor[id as usize] = floor;
            self.retire();
        }
        self.drift += usize::from(after != floor);
        // The bounds would still hold, but they describe another map.
        if self.drift > 256 + self.floor.len() / 16 {
            *self = Self::default();
        }
    }
}

impl Grid {
    pub(in crate::nav) fn landmark_table(&self) -> Option<&Arc<LandmarkTable>> {
        if let State::Ready(table) = &self.landmarks.state { Some(table) } else { None }
    }

    pub(crate) fn has_landmarks(&self) -> bool {
        self.landmark_table().is_some()
    }

    /// Goes on with the precomputation for up to `work` cells, and returns whether the landmarks are ready.
    pub(crate) fn prepare_landmarks(&mut self, work: u64) -> bool {
        if self.landmark_table().is_some() || work == 0 {
            return self.landmark_table().is_some();
        }
        if self.landmarks.floor.is_empty() {
            self.landmarks.floor = self.ground.iter().map(|ground| ground.half_tile() as u32).collect();
        }
        let mut precomputation = match std::mem::take(&mut self.landmarks.state) {
            State::Preparing(precomputation) => precomputation,
            _ => Box::new(Precomputation::new(self, &self.landmarks.floor)),
        };
        let is_done = precomputation.advance(&self.landmarks.floor, work);
        self.landmarks.state = if is_done {
            State::Ready(Arc::new(LandmarkTable {
                distances: precomputation.distances,
                unit: precomputation.flood.unit,
            }))
        } else {
            State::Preparing(precomputation)
        };
        is_done
    }

    /// Prepares in proportion to the nodes that searches have expanded without landmarks, once that
    /// is enough to suggest that the map will hold still long enough to repay it.
    pub(crate) fn prepare_in_step_with(&mut self, expanded: u64) {
        /// About how many cells can be measured in the time of one expansion.
        const RATE: u64 = 4;
        self.landmarks.unaided_work += expanded;
        if self.landmarks.unaided_work > self.layout.len() as u64 {
            self.prepare_landmarks(expanded * RATE);
        }
    }

    /// The bytes that the grid holds, landmarks included.
    pub(crate) fn memory(&self) -> usize {
        let distances = match &self.landmarks.state {
            State::Retired => &[][..],
            State::Preparing(precomputation) => &precomputation.distances,
            State::Ready(table) => &table.distances,
        };
        let own = [
            size_of_val(&*self.ground),
            size_of_val(&*self.steps),
            size_of_val(&*self.walls),
            size_of_val(&*self.stale),
        ];
        let landmarks = size_of_val(distances) + size_of_val(&*self.landmarks.floor);
        own.iter().sum::<usize>() + landmarks + self.jumps.memory() + self.regions.memory()
    }
}
