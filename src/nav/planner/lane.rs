//! One lane of the queue: a list of searches, and the memory for one at a time.

use std::collections::VecDeque;

use super::{AgentId, shared::Layer};
use crate::nav::{
    Answer, Grid, Navigator, Request, Source, Trace,
    cache::{Cache, CacheEntry},
    search::Search,
};

/// Fixed, so that results do not depend on the machine. It also bounds the live searches.
pub(super) const LANES: usize = 4;
/// What drawing an answer's line costs, in nodes expanded.
pub(super) const ANSWER_WORK: u64 = 28;

#[derive(Clone, Copy)]
pub(super) struct Job {
    /// `None` when refreshing a pinned route.
    pub agent: Option<AgentId>,
    pub request: Request,
    pub layer: Layer,
    /// The version of the map that it is answered for.
    pub version: u64,
    pub is_traced: bool,
}

impl Job {
    /// The cache knows only the live map.
    fn for_the_cache(&self) -> Request {
        Request { bypass_cache: self.request.bypass_cache || self.layer == Layer::Floor, ..self.request }
    }
}

#[derive(Clone)]
pub(super) struct Done {
    pub job: Job,
    pub answer: Answer,
    pub is_merged: bool,
    pub entry: Option<CacheEntry>,
    pub trace: Option<Trace>,
}

#[derive(Default)]
pub(super) struct Lane {
    pub jobs: VecDeque<Job>,
    /// A search that has outlasted its budget.
    pub paused: Option<Job>,
    pub done: Vec<Done>,
    pub short_search: Search,
    search: Search,
    trace: Trace,
}

impl Clone for Lane {
    fn clone(&self) -> Self {
        let in_progress = self.paused.map(|_| (self.search.clone(), self.trace.clone()));
        let (search, trace) = in_progress.unwrap_or_default();
        Self { paused: self.paused, search, trace, ..Self::default() }
    }
}

impl Lane {
    pub fn forget_floor(&mut self) {
        self.paused.take_if(|job| job.layer == Layer::Floor);
    }

    /// Goes on with its search, and then takes up jobs until `budget` is spent.
    pub fn work(&mut self, live: &Navigator, floor: Option<&Grid>, budget: &mut u64) {
        // What this lane learns, until the shared cache can take it.
        let mut fresh = Cache::default();
        let grid_of = |job: &Job| floor.filter(|_| job.layer == Layer::Floor).unwrap_or(live.grid());
        if let Some(job) = self.paused.take() {
            self.advance(grid_of(&job), job, budget);
        }
        while *budget > 0
            && self.paused.is_none()
            && let Some(job) = self.jobs.pop_front()
        {
            let (grid, request) = (grid_of(&job), &job.for_the_cache());
            let is_twin = |done: &&Done| {
                (done.job.request, done.job.layer, done.answer.source) == (job.request, job.layer, Source::Search)
            };
            let merged = self.done.iter().find(is_twin).map(|twin| Answer {
                expanded: 0,
                source: Source::Cache,
                ..twin.answer.clone()
            });
            let is_merged = merged.is_some();
            if let Some(answer) =
                merged.or_else(|| live.cache.answer(grid, request)).or_else(|| fresh.answer(grid, request))
            {
                self.finish(grid, job, answer, budget).is_merged = is_merged;
            } else {
                self.search.begin(grid, job.request);
                self.trace = Trace::default();
                if let Some(entry) = self.advance(grid, job, budget).and_then(|done| done.entry.clone()) {
                    fresh.insert(entry);
                }
            }
        }
        // The rest are still in the queue.
        self.jobs.clear();
    }

    fn advance(&mut self, grid: &Grid, job: Job, budget: &mut u64) -> Option<&Done> {
        let answer = if job.is_traced {
            self.search.advance(grid, budget, &mut self.trace)
        } else {
            self.search.advance(grid, budget, &mut ())
        };
        self.paused = answer.is_none().then_some(job);
        let trace = answer.as_ref().filter(|_| job.is_traced).map(|_| std::mem::take(&mut self.trace));
        let done = self.finish(grid, job, answer?, budget);
        done.trace = trace;
        Some(done)
    }

    fn finish(&mut self, grid: &Grid, job: Job, answer: Answer, budget: &mut u64) -> &mut Done {
        *budget = budget.saturating_sub(ANSWER_WORK);
        let entry = CacheEntry::of(grid, &job.for_the_cache(), &answer);
        self.done.push_mut(Done { job, answer, is_merged: false, entry, trace: None })
    }
}
