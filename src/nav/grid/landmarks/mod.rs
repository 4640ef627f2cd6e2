//! A better heuristic: every cell's distance to 16 far-flung landmarks. A trip costs at least the
//! difference between its two ends' distances to any one of them (Goldberg and Harrelson, 2005).
//!
//! The distances are measured on the *floor*: the easiest ground that each cell has had, with no
//! arrows and with portals leading both ways. So they hold however many walls go up and come down
//! again, and are retired only when a cell gets easier than it has ever been.

mod flood;
mod survey;

use std::sync::Arc;

use super::{CellId, Grid};
use crate::nav::{Ground, cost::Cost};
use survey::Survey;

const COUNT: usize = 16;

/// One cell's distance to each landmark. Aligned so that it never straddles two cache lines.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(align(32))]
pub(in crate::nav) struct Bearings([u16; COUNT]);

impl Bearings {
    /// Out of every landmark's reach.
    pub const NONE: Self = Self([u16::MAX; COUNT]);

    pub fn first(&self) -> u16 {
        self.0[0]
    }
}

#[derive(Clone)]
pub(in crate::nav) struct Chart {
    bearings: Vec<Bearings>,
    /// The cost of one unit of distance. Every step is rounded down to whole units, which keeps
    /// the bound consistent.
    unit: Cost,
}

impl Chart {
    pub fn bearings(&self, id: CellId) -> &Bearings {
        &self.bearings[id as usize]
    }

    /// A lower bound on the cost between two cells, in either direction.
    #[inline]
    pub fn bound(&self, id: CellId, other: &Bearings) -> Cost {
        let gaps = self.bearings(id).0.iter().zip(&other.0).map(|(a, b)| a.abs_diff(*b));
        Cost::from(gaps.fold(0, u16::max)) * self.unit
    }
}

#[derive(Clone, Default)]
enum State {
    #[default]
    Retired,
    Surveying(Box<Survey>),
    Ready(Arc<Chart>),
}

#[derive(Clone, Default)]
pub(super) struct Landmarks {
    /// Each cell's least cost for half a tile, or zero if it has always been a wall. Empty until
    /// the first survey.
    floor: Vec<u32>,
    /// How many cells are now harder than their floor.
    drift: usize,
    state: State,
    /// The nodes that searches have expanded since the last retirement.
    unaided_work: u64,
}

impl Landmarks {
    pub fn note(&mut self, id: CellId, before: Ground, after: Ground) {
        let Some(floor) = self.floor.get_mut(id as usize) else {
            if after.is_ever_easier_than(before) {
                self.unaided_work = 0;
            }
            return;
        };
        let [before, after] = [before, after].map(|ground| ground.half_tile() as u32);
        self.drift -= usize::from(before != *floor);
        if after != 0 && (*floor == 0 || after < *floor) {
            *floor = after;
            (self.state, self.unaided_work) = (State::Retired, 0);
        }
        self.drift += usize::from(after != *floor);
        // The bounds would still hold, but they describe another map.
        if self.drift > 256 + self.floor.len() / 16 {
            *self = Self::default();
        }
    }
}

impl Grid {
    pub(in crate::nav) fn chart(&self) -> Option<&Arc<Chart>> {
        if let State::Ready(chart) = &self.landmarks.state { Some(chart) } else { None }
    }

    pub(crate) fn has_landmarks(&self) -> bool {
        self.chart().is_some()
    }

    /// Goes on with the survey for up to `work` cells, and returns whether the landmarks are ready.
    pub(crate) fn survey(&mut self, work: u64) -> bool {
        if self.chart().is_some() || work == 0 {
            return self.chart().is_some();
        }
        if self.landmarks.floor.is_empty() {
            self.landmarks.floor = self.ground.iter().map(|ground| ground.half_tile() as u32).collect();
        }
        let mut survey = match std::mem::take(&mut self.landmarks.state) {
            State::Surveying(survey) => survey,
            _ => Box::new(Survey::new(self, &self.landmarks.floor)),
        };
        let is_done = survey.advance(&self.landmarks.floor, work);
        self.landmarks.state = if is_done {
            State::Ready(Arc::new(Chart { bearings: survey.bearings, unit: survey.flood.unit }))
        } else {
            State::Surveying(survey)
        };
        is_done
    }

    /// Surveys in proportion to the nodes that searches have expanded without landmarks, once that
    /// is enough to suggest that the map will hold still long enough to repay it.
    pub(crate) fn survey_in_step_with(&mut self, expanded: u64) {
        /// About how many cells can be surveyed in the time of one expansion.
        const RATE: u64 = 4;
        self.landmarks.unaided_work += expanded;
        if self.landmarks.unaided_work > self.layout.len() as u64 {
            self.survey(expanded * RATE);
        }
    }

    /// The bytes that the grid holds, landmarks included.
    pub(crate) fn memory(&self) -> usize {
        let bearings = match &self.landmarks.state {
            State::Retired => &[][..],
            State::Surveying(survey) => &survey.bearings,
            State::Ready(chart) => &chart.bearings,
        };
        let own = [
            size_of_val(&*self.ground),
            size_of_val(&*self.steps),
            size_of_val(&*self.walls),
            size_of_val(&*self.stale),
        ];
        let landmarks = size_of_val(bearings) + size_of_val(&*self.landmarks.floor);
        own.iter().sum::<usize>() + landmarks + self.jumps.memory() + self.regions.memory()
    }
}
