//! Shares out the requests at the front of the queue between lanes and distance fields, and works on them within a
//! budget.
//!
//! Lanes and fields work in parallel and only read the map. Their results are then applied in a fixed sequence, so the
//! outcome is the same on any number of threads.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use super::{
    AgentId, Host, Phase, Planner,
    budget::{Budget, LEAST_PARTS},
    lane::{ANSWER_WORK, CHECK_WORK, Job, LANES},
    shared::{FieldKey, Goal, Layer},
    trip::PathState,
};
use crate::nav::{Algorithm, Cell, Request, cache::trivial, field::DistanceField};

/// Improving lines that agents are already walking may use the budget divided by this.
const SPARE_PARTS: u64 = 3;
/// What it costs to undo an edit for a paused search and to make it again, in nodes expanded.
const UNDOING_WORK: u64 = 8;
/// The rounds of serving in a pass: enough to fill a field, read it, and spend the budget that is left.
const ROUNDS: usize = 3;

/// One round's work for the distance fields, and which lane each goal's searches go to.
#[derive(Default)]
struct Deal {
    /// The jobs that a field can answer now.
    reads: BTreeMap<FieldKey, Vec<Job>>,
    /// The fields that must spread, each with the cells that are waiting for it.
    fills: BTreeMap<FieldKey, Vec<Cell>>,
    /// Requests for one goal share a lane, where each can use what the ones before it found.
    lanes: HashMap<Cell, usize>,
}

impl Planner {
    /// Serves the queue with what is left of the pass's budget.
    pub(super) fn serve(&mut self, budget: Budget, host: Host) {
        self.shared.prune(&self.history, self.room_for_fields());
        let (began, most_requests) = (self.stats.work, self.stats.requests + self.settings.requests_per_tick as u64);
        let urgent = budget.left_of(budget.whole, began);
        let spare = self.budget_for_improving(budget).min(urgent);
        if self.queue.len() > 0 || self.pins_outdated || self.lanes.iter().any(|lane| lane.paused.is_some()) {
            self.resume([urgent, spare], host);
            for (is_urgent, budget) in [(true, urgent), (false, spare)] {
                for _ in 0..ROUNDS {
                    let (before, requests) = (self.stats.work, most_requests.saturating_sub(self.stats.requests));
                    let left = [budget, urgent].map(|budget| budget.saturating_sub(before - began));
                    self.round(is_urgent, left, requests as usize, host);
                    if self.stats.work == before {
                        break;
                    }
                }
            }
        }
        self.is_behind = self.queue.len() > self.queue.urgent() || !self.repairs.is_empty();
    }

    /// The work that may go on cheaper routes for agents that are already walking. A planner that is behind on every
    /// pass spends less, so that a small crowd on a restless map does not use the whole budget.
    fn budget_for_improving(&self, budget: Budget) -> u64 {
        let (most, least) = (budget.whole.div_ceil(SPARE_PARTS), budget.whole.div_ceil(LEAST_PARTS));
        let is_repairing = !(self.repairs.is_empty() && self.unchecked.is_empty()) || self.shared.are_recovering;
        match () {
            () if is_repairing && !self.is_in_storm() => least,
            () if self.is_behind => most.min(least + self.len() as u64 / 2),
            () => budget.left_of(most, self.stats.work),
        }
    }

    fn room_for_fields(&self) -> usize {
        self.settings.field_memory / DistanceField::bytes_for(self.grid())
    }

    /// Whether the job's agent is still queued with the same request, apart from where the agent now stands.
    fn still_wants(&self, job: &Job) -> bool {
        let Some(agent) = job.agent else { return true };
        let request = self.courses[agent.index()].request(job.request.start, self.settings.algorithm);
        self.queue.ticket(agent).and(request) == Some((job.request, job.goals_of))
    }

    /// Whether a search for the agent's order has been paused, or a field is spreading for it. A new order would lose that.
    pub(crate) fn is_searching_for(&self, agent: AgentId) -> bool {
        let is_own = |job: Job| job.agent == Some(agent) && self.still_wants(&job);
        let has_field = |goal| self.shared.fields.contains_key(&(Layer::Live, goal));
        self.lanes.iter().filter_map(|lane| lane.paused).any(is_own)
            || (self.queue.is_urgent(agent) && Goal::of(&self.courses[agent.index()]).is_some_and(has_field))
    }

    /// The version of the live map that a paused search must resume on. A search on the ideal map does not read the
    /// live one, so it gets the present version.
    fn version_searched(&self, job: &Job) -> u64 {
        if job.layer == Layer::Ideal { self.history.version } else { job.version }
    }

    fn undoing_work(&self, job: &Job) -> u64 {
        (self.history.version - self.version_searched(job)) * UNDOING_WORK
    }

    /// Goes on with paused searches, each on the map as it was when it began.
    fn resume(&mut self, [urgent, spare]: [u64; 2], host: Host) {
        for lane in 0..LANES {
            // Resuming a search means undoing the edits made since it began. With many edits, that is worth doing only
            // for an agent that has no line.
            let is_worth_it = |job: Job| {
                self.still_wants(&job)
                    && self.history.remembers(job.version)
                    && (self.undoing_work(&job) <= spare / 2
                        || job.agent.is_some_and(|agent| self.queue.is_urgent(agent)))
            };
            let is_live = self.lanes[lane].paused.is_some_and(is_worth_it);
            self.lanes[lane].paused.take_if(|_| !is_live);
        }
        let paused: Vec<_> = self.lanes.iter().filter_map(|lane| lane.paused).collect();
        let is_urgent = |job: &Job| job.agent.is_some_and(|agent| self.queue.is_urgent(agent));
        let (budget, rivals) =
            if paused.iter().any(is_urgent) { (urgent, self.queue.urgent()) } else { (spare, self.queue.len()) };
        let mut versions: Vec<_> =
            paused.iter().map(|job| (self.version_searched(job), self.undoing_work(job))).collect();
        versions.sort_unstable();
        versions.dedup();
        let undoing: u64 = versions.iter().map(|own| own.1).sum();
        let share = budget.div_ceil(rivals.clamp(paused.len().max(1), LANES) as u64);
        let searched = self.lanes.each_ref().map(|lane| lane.paused.map(|job| self.version_searched(&job)));

        let ideal = paused
            .iter()
            .any(|job| job.layer == Layer::Ideal)
            .then(|| self.history.ideal(self.navigator.grid()))
            .flatten();
        let mut left = [share; LANES];
        for (version, _) in versions {
            let lanes = self.lanes.iter_mut().zip(&mut left).zip(searched);
            let lanes = lanes.filter_map(|(lane, own)| (own == Some(version)).then_some(lane));
            self.navigator.as_it_was(self.history.since(version).rev(), |past| {
                host.each(lanes, |(lane, left)| lane.work(past, ideal.as_deref(), left));
            });
        }
        (host.lap)(Phase::Search);
        let work = undoing + left.iter().map(|left| share - left).sum::<u64>();
        self.stats.work += work;
        self.deliver(BTreeMap::new(), urgent.saturating_sub(work), host);
    }

    /// Serves up to `requests` agents from the urgent or the other part of the queue. `budget` is for finding their
    /// routes, and `in_all` also for fitting those to the map as it is.
    fn round(&mut self, is_urgent: bool, [budget, in_all]: [u64; 2], requests: usize, host: Host) {
        if budget == 0 {
            return;
        }
        let (mut deal, mut dealt, mut reading) = (Deal::default(), 0, 0);
        for agent in
            self.queue.waiting(is_urgent).take(requests.min(budget.div_ceil(CHECK_WORK) as usize)).collect::<Vec<_>>()
        {
            let job = self.job_for(agent);
            let work = job.filter(|&job| self.deal(job, &mut deal)).map(|job| job.reading_work());
            (dealt, reading) = (dealt + work.unwrap_or(ANSWER_WORK), reading + work.unwrap_or(0));
            if dealt >= budget {
                break;
            }
        }
        if self.pins_outdated && !is_urgent {
            let pins = self.navigator.unanswered_pins();
            self.pins_outdated = !pins.is_empty();
            for pin in pins {
                let request = Request { algorithm: self.settings.algorithm, ..pin };
                let job = Job {
                    agent: None,
                    request,
                    goals_of: None,
                    anchor: None,
                    layer: Layer::Live,
                    version: self.history.version,
                    is_traced: false,
                };
                self.deal_to_lane(job, &mut deal);
            }
        }
        (host.lap)(Phase::Cache);
        let working = self.work(&deal.fills, budget.saturating_sub(reading), host);
        (host.lap)(Phase::Search);
        self.stats.work += reading + working;
        self.deliver(deal.reads, in_all.saturating_sub(reading + working), host);
    }

    /// The job that would do most to narrow the agent's gap.
    fn job_for(&mut self, agent: AgentId) -> Option<Job> {
        let (course, walker) = (&self.courses[agent.index()], &self.walkers[agent.index()]);
        let (order, is_traced) = (course.order?, self.details[agent.index()].is_traced);
        let is_running = self.lanes.iter().any(|lane| lane.paused.is_some_and(|job| job.agent == Some(agent)));
        if is_running || (matches!(course.path_state, PathState::Broken(..)) && !self.queue.is_urgent(agent)) {
            return None;
        }
        let (request, goals_of) = course.request(walker.cell(), self.settings.algorithm)?;

        // While the queue is behind, a route on the ideal map keeps an agent near the cheapest with no more searches.
        let goal = Goal::Cell(order.cell);
        let has_room = self.is_in_storm()
            && (self.shared.fields.contains_key(&(Layer::Ideal, goal.clone()))
                || self.shared.fields.len() < self.room_for_fields());
        let wants_ideal = self.is_behind
            && !self.navigator.grid().is_ideal()
            && !(is_traced || course.is_shut_out() || self.queue.ticket(agent)?.is_live_only)
            && course.path().is_none_or(|path| path.bound.ideal.is_none())
            && is_plain(&request)
            && self.known_cost(request.start, request.goal).is_none()
            && (has_room || !self.shared.is_shared(&goal));
        let layer =
            if wants_ideal && self.history.ideal(self.navigator.grid()).is_some() { Layer::Ideal } else { Layer::Live };
        let path =
            course.path().filter(|path| layer == Layer::Live && walker.is_under_way() && path.route().has_tail());
        let anchor = path.filter(|_| !course.falls_short() && goals_of.is_none()).map(|path| path.anchor(walker).0);
        Some(Job { agent: Some(agent), request, goals_of, anchor, layer, version: self.history.version, is_traced })
    }

    /// Assigns a job to a distance field or a lane. Returns whether a field can answer the job now.
    fn deal(&mut self, job: Job, deal: &mut Deal) -> bool {
        let (start, room) = (job.request.start, self.room_for_fields());
        let ideal = (job.layer == Layer::Ideal).then(|| self.history.ideal(self.navigator.grid())).flatten();
        let grid = ideal.as_deref().unwrap_or(self.navigator.grid());
        let needs_search = |goal: &Goal| match goal {
            Goal::Cell(cell) => is_plain(&job.request) && trivial::result(grid, start, *cell).is_none(),
            Goal::Any(goals) => {
                self.settings.algorithm == Algorithm::Auto && !job.is_traced && goals.refusal(grid, start).is_none()
            }
        };
        let key = job.agent.and_then(|agent| Goal::of(&self.courses[agent.index()])).map(|goal| (job.layer, goal));
        let has_field = key.as_ref().is_some_and(|key| self.shared.fields.contains_key(key));
        let key = key.filter(|(_, goal)| (has_field || self.shared.is_shared(goal)) && needs_search(goal));
        let Some(key) = key.filter(|key| has_field || self.shared.start(key.clone(), grid, self.history.version, room))
        else {
            self.deal_to_lane(job, deal);
            return false;
        };
        self.stats.searches += u64::from(!has_field);
        // A busy field that is being repaired has a budget of its own, so the job waits for that repair.
        let is_recovering = self.shared.are_recovering
            && has_field
            && matches!(key, (Layer::Live, Goal::Cell(goal)) if self.shared.is_busy(goal));
        let Some(field) = self.shared.fields.get_mut(&key) else { return false };
        let needed = job.agent.and_then(|agent| self.queue.ticket(agent)).map_or(0, |ticket| ticket.version);
        let is_behind = job.layer == Layer::Live && field.version < needed;
        let needed = [start, job.anchor.unwrap_or(start)];
        if !is_behind && needed.iter().all(|&cell| field.distances.is_settled(grid, cell)) {
            deal.reads.entry(key).or_default().push(Job { version: field.version, ..job });
            return true;
        }
        if is_recovering && field.version == self.history.version {
            return false;
        }
        if let Some(waiting) = deal.fills.get_mut(&key) {
            waiting.extend(needed.into_iter().filter(|_| !is_behind));
        } else if deal.fills.len() < LANES / 2 && !deal.reads.contains_key(&key) {
            // Only the first job that needs a field brings it up to date. If every job did, constant edits could keep
            // the field from ever finishing.
            if is_behind {
                field.catch_up(grid, &self.history);
            }
            deal.fills.insert(key, needed.into());
        }
        false
    }

    fn deal_to_lane(&mut self, job: Job, deal: &mut Deal) {
        if self.lanes.iter().any(|lane| {
            lane.paused.is_some_and(|other| other.request.goal == job.request.goal && other.agent.is_none())
        }) {
            return;
        }
        let free = (0..LANES).filter(|&lane| self.lanes[lane].paused.is_none());
        if let Some(emptiest) = free.min_by_key(|&lane| self.lanes[lane].jobs.len()) {
            let goals = job.agent.and_then(|agent| self.courses[agent.index()].goals().cloned());
            self.lanes[*deal.lanes.entry(job.request.goal).or_insert(emptiest)].jobs.push_back((job, goals));
        }
    }

    /// Shares `budget` between the lanes that have jobs and these fields. Returns the work done.
    fn work(&mut self, fills: &BTreeMap<FieldKey, Vec<Cell>>, budget: u64, host: Host) -> u64 {
        let needs_ideal = fills.keys().any(|key| key.0 == Layer::Ideal)
            || self.lanes.iter().flat_map(|lane| &lane.jobs).any(|job| job.0.layer == Layer::Ideal);
        let ideal = needs_ideal.then(|| self.history.ideal(self.navigator.grid())).flatten();
        let (navigator, ideal) = (&self.navigator, ideal.as_deref());
        // A field spreads on one thread, so its share is capped: the whole budget on one thread would overrun the tick.
        let most_for_field = self.settings.expansions_per_tick.div_ceil((LANES * ROUNDS) as u64);
        let mut tasks: Vec<Box<dyn FnOnce(&mut u64) + Send>> = Vec::new();
        for (key, field) in &mut self.shared.fields {
            let Some(waiting) = fills.get(key) else { continue };
            let grid = ideal.filter(|_| key.0 == Layer::Ideal).unwrap_or(navigator.grid());
            tasks.push(Box::new(move |budget| {
                let (distances, units) = (Arc::make_mut(&mut field.distances), most_for_field.min(*budget));
                let mut cells = units.saturating_mul(DistanceField::CELLS_PER_EXPANSION);
                for &start in waiting {
                    distances.advance(grid, start, &mut cells);
                }
                *budget -= units - cells / DistanceField::CELLS_PER_EXPANSION;
            }));
        }
        for lane in self.lanes.iter_mut().filter(|lane| !lane.jobs.is_empty()) {
            tasks.push(Box::new(move |budget| lane.work(navigator, ideal, budget)));
        }
        let share = budget.div_ceil(tasks.len().max(1) as u64);
        let mut left = vec![share; tasks.len()];
        host.each(tasks.into_iter().zip(&mut left), |(task, left)| task(left));
        left.iter().map(|left| share - left).sum()
    }
}

/// Whether the request is for just the cheapest route, with no options and any algorithm.
pub(super) fn is_plain(request: &Request) -> bool {
    *request == Request { algorithm: Algorithm::Auto, ..Request::new(request.start, request.goal) }
}
