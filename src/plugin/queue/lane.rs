//! One lane of the queue: a list of jobs, a budget, and the memory for one search at a time.

use std::collections::VecDeque;

use bevy::prelude::*;

use crate::{
    nav::{Answer, Cell, Finding, Cache, Line, Navigator, Request, Search, Source, Trace},
    plugin::profile::{Phase, Stopwatch},
};

#[derive(Clone, Copy)]
pub(super) struct Job {
    /// `None` when refreshing a pinned route.
    pub agent: Option<Entity>,
    pub request: Request,
    /// Where the agent stands now.
    pub origin: Vec2,
    pub traced: bool,
}

pub(super) struct Done {
    pub job: Job,
    pub answer: Answer,
    pub merged: bool,
    /// `None` with no route, or if the agent has left it during a long search.
    pub line: Option<Line>,
    pub finding: Option<Finding>,
    pub trace: Option<Trace>,
}

/// A search that has outlasted a tick.
pub(super) struct Paused {
    pub job: Job,
    /// An edit voids a search in progress. Its budget doubles each time after the first, so that a
    /// map that changes every tick cannot starve it.
    restarts: u32,
    outdated: bool,
}

impl Paused {
    pub fn outdate(&mut self) {
        self.outdated = true;
    }
}

#[derive(Default)]
pub(super) struct Lane {
    pub jobs: VecDeque<Job>,
    pub paused: Option<Paused>,
    pub done: Vec<Done>,
    pub stopwatch: Stopwatch,
    search: Search,
    trace: Trace,
}

impl Lane {
    pub fn has_work(&self) -> bool {
        self.paused.is_some() || !self.jobs.is_empty()
    }

    /// Takes up jobs until `allowance` is spent. The last of them may run `overdraft` beyond it.
    pub fn work(&mut self, shared: &Navigator, allowance: u64, overdraft: u64, is_timed: bool) {
        self.stopwatch = if is_timed { Stopwatch::running() } else { Stopwatch::default() };
        let mut budget = allowance.saturating_add(overdraft);
        // What this lane learns, until the shared cache can take it at the end of the tick.
        let mut fresh = Cache::default();
        if let Some(mut paused) = self.paused.take() {
            if paused.outdated {
                paused.job.request.start = Cell::containing(paused.job.origin);
                let boost = budget.saturating_mul((1 << paused.restarts.min(32)) - 1);
                budget = budget.saturating_add(boost);
                self.take_up(shared, &mut fresh, paused.job, &mut budget, paused.restarts + 1);
                budget = budget.saturating_sub(boost);
            } else {
                self.carry_on(shared, &mut fresh, paused.job, &mut budget, paused.restarts);
            }
        }
        while budget > overdraft
            && self.paused.is_none()
            && let Some(job) = self.jobs.pop_front()
        {
            self.take_up(shared, &mut fresh, job, &mut budget, u32::from(overdraft > 0));
        }
        // The rest are still in the queue.
        self.jobs.clear();
    }

    fn take_up(&mut self, shared: &Navigator, fresh: &mut Cache, job: Job, budget: &mut u64, restarts: u32) {
        let grid = shared.grid();
        let twin =
            self.done.iter().find(|done| done.job.request == job.request && done.answer.source == Source::Search);
        let merged = twin.map(|twin| Answer { expanded: 0, source: Source::Cache, ..twin.answer.clone() });
        let is_merged = merged.is_some();
        let known =
            merged.or_else(|| shared.cache.answer(grid, &job.request)).or_else(|| fresh.answer(grid, &job.request));
        self.stopwatch.lap(Some(Phase::Cache));
        if let Some(answer) = known {
            self.finish(shared, job, answer, budget).merged = is_merged;
        } else {
            self.search.begin(grid, job.request);
            self.trace = Trace::default();
            self.carry_on(shared, fresh, job, budget, restarts);
        }
    }

    fn carry_on(&mut self, shared: &Navigator, fresh: &mut Cache, job: Job, budget: &mut u64, restarts: u32) {
        let answer = if job.traced {
            self.search.advance(shared.grid(), budget, &mut self.trace)
        } else {
            self.search.advance(shared.grid(), budget, &mut ())
        };
        self.stopwatch.lap(Some(Phase::Search));
        let Some(answer) = answer else {
            self.paused = Some(Paused { job, restarts, outdated: false });
            return;
        };
        let trace = job.traced.then(|| std::mem::take(&mut self.trace));
        let done = self.finish(shared, job, answer, budget);
        done.trace = trace;
        if let Some(finding) = done.finding.clone() {
            fresh.learn(finding);
        }
    }

    fn finish(&mut self, shared: &Navigator, job: Job, mut answer: Answer, budget: &mut u64) -> &mut Done {
        let grid = shared.grid();
        let finding = CacheEntry::of(grid, &job.request, &answer);
        let mut line = None;
        if let Ok(route) = &mut answer.result
            && job.agent.is_some()
            && let Some(rest) = route.rest_from(grid, Cell::containing(job.origin))
        {
            *route = rest;
            line = Some(Line::from_point(grid, job.origin, route));
            *budget = budget.saturating_sub(route.cells().count() as u64);
        }
        self.stopwatch.lap(Some(Phase::Smoothing));
        self.done.push_mut(Done { job, answer, merged: false, line, finding, trace: None })
    }
}
