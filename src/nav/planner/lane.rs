//! A lane: a list of searches for one thread to work through, with the memory for one search at a time.

use std::{collections::VecDeque, sync::Arc};

use super::{AgentId, shared::Layer};
use crate::nav::{
    Answer, Cell, Goals, Grid, Observer, Pathfinder, Request, Search, Source, Trace,
    cache::{Cache, CacheEntry},
    search::goals::TowardsAny,
};

/// The most searches in progress at once. Fixed, so that results do not depend on the number of cores.
pub(super) const LANES: usize = 4;
/// What drawing an answer's line costs, in nodes expanded.
pub(super) const ANSWER_WORK: u64 = 28;
/// What checking a path against a distance field costs when the line is kept, in nodes expanded.
pub(super) const CHECK_WORK: u64 = 10;

#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub(super) struct Job {
    /// `None` when refreshing a pinned route.
    pub agent: Option<AgentId>,
    pub request: Request,
    /// The order's number, if the job searches for that order's set of goals and not for the request's one goal.
    pub goals_of: Option<u32>,
    /// The last corner of its route that the agent has passed. Set only if replacing the route's tail could answer the
    /// job.
    pub anchor: Option<Cell>,
    pub layer: Layer,
    /// The version of the map that the job is answered for.
    pub version: u64,
    pub is_traced: bool,
}

impl Job {
    /// The budget charged for reading this job's answer from a distance field.
    pub fn reading_work(&self) -> u64 {
        self.anchor.map_or(ANSWER_WORK, |_| CHECK_WORK)
    }

    /// The job's request, bypassing the cache if the job is on the ideal map: the cache holds only live routes.
    fn for_the_cache(&self) -> Request {
        Request { bypass_cache: self.request.bypass_cache || self.layer == Layer::Ideal, ..self.request }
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

#[derive(Default, serde::Serialize, serde::Deserialize)]
pub(super) struct Lane {
    #[serde(skip)]
    pub jobs: VecDeque<(Job, Option<Arc<Goals>>)>,
    /// A search that has outlasted its budget.
    pub paused: Option<Job>,
    #[serde(skip)]
    pub done: Vec<Done>,
    #[serde(skip)]
    pub short_search: Search,
    searches: Searches,
    #[serde(skip)]
    trace: Trace,
}

#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
struct Searches {
    to_one: Search,
    to_any: Search<TowardsAny>,
}

impl Searches {
    fn advance(&mut self, grid: &Grid, job: &Job, budget: &mut u64, observer: &mut impl Observer) -> Option<Answer> {
        match job.goals_of {
            Some(_) => self.to_any.advance(grid, budget, observer),
            None => self.to_one.advance(grid, budget, observer),
        }
    }
}

impl Clone for Lane {
    fn clone(&self) -> Self {
        let in_progress = self.paused.map(|_| (self.searches.clone(), self.trace.clone()));
        let (searches, trace) = in_progress.unwrap_or_default();
        Self { paused: self.paused, searches, trace, ..Self::default() }
    }
}

impl Lane {
    pub fn forget_ideal(&mut self) {
        self.paused.take_if(|job| job.layer == Layer::Ideal);
    }

    /// Resumes the lane's paused search, and then takes up jobs until `budget` is spent.
    pub fn work(&mut self, live: &Pathfinder, ideal: Option<&Grid>, budget: &mut u64) {
        // This lane's new results. The shared cache is read-only while the lanes run.
        let mut fresh = Cache::default();
        let grid_of = |job: &Job| ideal.filter(|_| job.layer == Layer::Ideal).unwrap_or(live.grid());
        if let Some(job) = self.paused.take() {
            self.advance(grid_of(&job), job, budget);
        }
        while *budget > 0
            && self.paused.is_none()
            && let Some((job, goals)) = self.jobs.pop_front()
        {
            if let Some(goals) = goals {
                self.begin_for_goals(live.grid(), job, &goals, budget);
                continue;
            }
            let (grid, request) = (grid_of(&job), &job.for_the_cache());
            let is_twin = |done: &&Done| {
                (done.job.request, done.job.layer, done.job.goals_of, done.answer.source)
                    == (job.request, job.layer, None, Source::Search)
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
                self.searches.to_one.begin(grid, job.request);
                self.trace = Trace::default();
                if let Some(entry) = self.advance(grid, job, budget).and_then(|done| done.entry.clone()) {
                    fresh.insert(entry);
                }
            }
        }
        // Jobs that were not reached are dropped. Their agents are still in the planner's queue.
        self.jobs.clear();
    }

    fn begin_for_goals(&mut self, grid: &Grid, job: Job, goals: &Goals, budget: &mut u64) {
        if let Some(reason) = goals.refusal(grid, job.request.start) {
            self.finish(grid, job, Answer { result: Err(reason), source: Source::Map, expanded: 0 }, budget);
        } else {
            self.searches.to_any.open_list_mut().aim(goals.clone(), None);
            self.searches.to_any.begin(grid, job.request);
            self.trace = Trace::default();
            self.advance(grid, job, budget);
        }
    }

    fn advance(&mut self, grid: &Grid, job: Job, budget: &mut u64) -> Option<&Done> {
        let answer = if job.is_traced {
            self.searches.advance(grid, &job, budget, &mut self.trace)
        } else {
            self.searches.advance(grid, &job, budget, &mut ())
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
