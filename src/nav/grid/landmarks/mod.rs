//! A better heuristic: every cell's distance to 32 far-flung landmarks. A trip costs at least the
//! difference between its two ends' distances to any one of them (Goldberg and Harrelson, 2005).
//!
//! The distances are measured on the [ideal map](super::ideal), with no arrows and with portals leading both ways, and are
//! repaired where a cell gets easier. Searches earn the budget for measuring and repair as they go, so neither can take
//! much longer than the searches that it serves.

mod buckets;
mod flood;
mod graph;
mod measure;
mod repair;
mod table;

use std::sync::Arc;

use super::{CellId, Grid};
pub(in crate::nav) use table::{LandmarkBound, LandmarkTable};
use {measure::Measurement, repair::Measured};

// Work is counted in cells measured for one landmark.
/// The landmark work that a search earns for each node expanded. The two take about as long.
const WORK_PER_EXPANSION: u64 = 8;
/// What repairing one cell costs.
const WORK_PER_REPAIR: u64 = 2;
/// The work of taking in one eased cell.
const WORK_PER_FALL: u64 = 8;
/// The approximate work of measuring all the landmarks, for each cell of the map.
const WORK_PER_CELL: u64 = 40;
/// How many times its own work a search saves by using landmarks. Measured: 2 among walls, 13 on mixed ground.
const SAVING: u64 = 8;
/// Landmarks are retired once one cell in this many has changed.
const CELLS_PER_CHANGE: usize = 16;

#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
enum State {
    #[default]
    Retired,
    Measuring(Box<Measurement>),
    Measured(Arc<Measured>),
}

#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub(in crate::nav) struct Landmarks {
    state: State,
    /// The cells whose ideal ground has got easier since the repair last looked.
    fallen: Vec<CellId>,
    /// Work that has been earned and not yet done.
    credit: u64,
    version: u64,
}

impl Landmarks {
    pub fn memory(&self) -> usize {
        match &self.state {
            State::Retired => 0,
            State::Measuring(measurement) => measurement.memory(),
            State::Measured(measured) => measured.memory(),
        }
    }
}

impl Grid {
    /// `None` until they are measured, and while a repair is owing, since the table may then overestimate.
    #[inline]
    pub(in crate::nav) fn landmark_table(&self) -> Option<&LandmarkTable> {
        match &self.landmarks.state {
            State::Measured(measured) if self.landmarks.fallen.is_empty() && measured.is_repaired() => {
                Some(&measured.table)
            }
            _ => None,
        }
    }

    pub(crate) fn has_landmarks(&self) -> bool {
        self.landmark_table().is_some()
    }

    /// A number that changes whenever [`Self::landmark_table`] does.
    pub(in crate::nav) fn landmark_version(&self) -> u64 {
        if self.has_landmarks() { self.landmarks.version } else { 0 }
    }

    /// Notes that steps into or past this cell, or a hop from it, may have become cheaper.
    pub(super) fn ideal_eased_at(&mut self, id: CellId) {
        if !matches!(self.landmarks.state, State::Retired) {
            self.landmarks.fallen.push(id);
        }
    }

    /// Counts changed cells against the landmarks, and retires the landmarks once too many have changed.
    pub(super) fn wear_landmarks(&mut self, changes: usize) {
        let landmarks = &mut self.landmarks;
        if matches!(landmarks.state, State::Retired) {
            // Each change forfeits credit, so a map that keeps changing never pays for a measurement.
            landmarks.credit = landmarks.credit.saturating_sub((changes * CELLS_PER_CHANGE) as u64 * WORK_PER_CELL);
        } else if self.ideal.raised + landmarks.fallen.len()
            > 256 + self.layout.len() / CELLS_PER_CHANGE + self.penalties.count
        {
            *landmarks = Landmarks { version: landmarks.version, ..Landmarks::default() };
        }
    }

    /// Adds to the work that may be spent on the landmarks.
    pub(in crate::nav) fn fund_landmarks(&mut self, work: u64) {
        self.landmarks.credit = self.landmarks.credit.saturating_add(work).min(self.cost_of_measuring());
    }

    /// Adds the landmark work that a search has earned, and returns the amount.
    pub(in crate::nav) fn fund_landmarks_for(&mut self, expanded: u64) -> u64 {
        let earned = expanded * WORK_PER_EXPANSION * if self.has_landmarks() { SAVING } else { 1 };
        self.fund_landmarks(earned);
        earned
    }

    fn cost_of_measuring(&self) -> u64 {
        self.layout.len() as u64 * WORK_PER_CELL
    }

    /// Spends up to `most` of the credit, and returns how much. A measurement begins once a fifth of it is saved up.
    pub(in crate::nav) fn tend_landmarks(&mut self, most: u64) -> u64 {
        if matches!(self.landmarks.state, State::Retired) && self.landmarks.credit < self.cost_of_measuring() / 5 {
            return 0;
        }
        let done = self.work_on_landmarks(most.min(self.landmarks.credit));
        self.landmarks.credit -= done;
        done
    }

    /// Like [`Self::tend_landmarks`], for a repair alone.
    pub(in crate::nav) fn repair_landmarks(&mut self, most: u64) {
        if matches!(self.landmarks.state, State::Measured(_)) {
            self.tend_landmarks(most);
        }
    }

    /// Measures or repairs the landmarks now, whatever that takes, and pays ahead for one repair of every cell.
    pub(crate) fn prepare_landmarks(&mut self) {
        self.work_on_landmarks(u64::MAX);
        self.landmarks.credit = self.landmarks.credit.max(self.layout.len() as u64 * WORK_PER_REPAIR);
    }

    /// Completes any measurement or repair of the landmarks that is under way.
    #[cfg(feature = "cli")]
    pub(in crate::nav) fn finish_landmarks(&mut self) {
        if !matches!(self.landmarks.state, State::Retired) {
            self.work_on_landmarks(u64::MAX);
        }
    }

    /// Measures or repairs the landmarks for up to `most` work. Returns the work done.
    pub(in crate::nav) fn work_on_landmarks(&mut self, most: u64) -> u64 {
        if self.has_landmarks() || most == 0 {
            return 0;
        }
        let mut work = most;
        let mut state = match std::mem::take(&mut self.landmarks.state) {
            State::Retired => {
                self.reset_ideal();
                State::Measuring(Box::new(Measurement::new(self)))
            }
            state => state,
        };
        if let State::Measuring(mut measurement) = state {
            let is_complete = measurement.advance(self, &mut work);
            state = if is_complete {
                State::Measured(Arc::new(measurement.finish()))
            } else {
                State::Measuring(measurement)
            };
        }
        if let State::Measured(measured) = &mut state {
            let (measured, fallen) = (Arc::make_mut(measured), &self.landmarks.fallen);
            let repair = |measured: &mut Measured, work: u64| {
                work.saturating_sub(measured.repair(work.div_ceil(WORK_PER_REPAIR)) * WORK_PER_REPAIR)
            };
            if measured.is_raising() {
                work = repair(measured, work);
            }
            let later = fallen.len().saturating_sub(work.div_ceil(WORK_PER_FALL).try_into().unwrap_or(usize::MAX));
            measured.take_in(self, &fallen[later..]);
            work = repair(measured, work.saturating_sub((fallen.len() - later) as u64 * WORK_PER_FALL));
            self.landmarks.fallen.truncate(later);
        }
        (self.landmarks.state, self.landmarks.version) = (state, self.landmarks.version + 1);
        most - work
    }
}
