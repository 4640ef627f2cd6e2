//! Hands answers to the agents that asked.

use std::collections::BTreeMap;

use super::{
    AgentId, Destination, Host, LastAnswer, Phase, Planner, Reason,
    budget::LEAST_PARTS,
    detour::Detours,
    judge::{Found, Judge, Verdict},
    lane::{Done, Job, LANES},
    path::Path,
    repair::LEAST_SHARE,
    shared::{Field, FieldKey, Layer},
    trip::{Ending, PathState},
    walker::Walker,
};
use crate::nav::{Chain, Grid, NoRoute, Source, Trace, cache::CacheEntry};

struct Delivery {
    job: Job,
    found: Result<Found, NoRoute>,
    source: Source,
    expanded: u64,
    is_merged: bool,
    entry: Option<CacheEntry>,
    trace: Option<Trace>,
    verdict: Verdict,
    /// The nodes expanded in fitting the answer to where the agent now is.
    fitting_work: u64,
}

impl Delivery {
    fn read(job: Job, found: Option<Found>) -> Self {
        let (found, verdict) = (found.ok_or(NoRoute::Unreachable), Verdict::AskAgain);
        Self {
            job,
            found,
            source: Source::Cache,
            expanded: 0,
            is_merged: true,
            entry: None,
            trace: None,
            verdict,
            fitting_work: 0,
        }
    }

    fn searched(Done { job, answer, is_merged, entry, trace }: Done) -> Self {
        let (found, verdict) = (answer.result.map(|route| Found::Route(route.into())), Verdict::AskAgain);
        Self {
            job,
            found,
            source: answer.source,
            expanded: answer.expanded,
            is_merged,
            entry,
            trace,
            verdict,
            fitting_work: 0,
        }
    }
}

impl Planner {
    /// Hands agents the results of the lanes' searches, and the routes that `reads` take from distance fields. `budget` is
    /// for fitting old answers to the present map: an agent whose answer it does not reach asks again.
    pub(super) fn deliver(&mut self, reads: BTreeMap<FieldKey, Vec<Job>>, budget: u64, host: Host) {
        let mut all: Vec<_> =
            self.lanes.iter_mut().flat_map(|lane| lane.done.drain(..)).map(Delivery::searched).collect();
        self.read_fields(reads, &mut all, host);

        let (share, spans) = (all.len().div_ceil(LANES).max(LEAST_SHARE), self.spans_to_draw());
        let (navigator, history) = (&self.navigator, &self.history);
        let (courses, walkers, details) = (&self.courses, &self.walkers, &self.details);
        let allowance = budget.max(self.settings.expansions_per_tick / LEAST_PARTS) / LANES as u64;
        host.each(all.chunks_mut(share).zip(&mut self.lanes), |(all, lane)| {
            let mut detours = Detours::new(navigator, &mut lane.short_search);
            for Delivery { job, found, verdict, fitting_work, .. } in all {
                let before = detours.expanded;
                let Some(index) = job.agent.map(AgentId::index).filter(|_| before <= allowance) else { continue };
                let (course, walker, style) = (&courses[index], &walkers[index], details[index].style(spans));
                *verdict = Judge { detours: &mut detours, history, job, course, walker, style }.verdict(found);
                *fitting_work = detours.expanded - before;
            }
        });
        for delivery in all {
            self.apply(delivery);
        }
        (host.lap)(Phase::Smoothing);
    }

    fn read_fields(&mut self, mut reads: BTreeMap<FieldKey, Vec<Job>>, all: &mut Vec<Delivery>, host: Host) {
        let needs_ideal = reads.keys().any(|key| key.0 == Layer::Ideal);
        let ideal = needs_ideal.then(|| self.history.ideal(self.navigator.grid())).flatten();
        let mut parts: Vec<_> = (self.shared.fields.iter_mut())
            .filter_map(|(key, field)| Some((key.0, field, reads.remove(key)?, Vec::new())))
            .collect();
        let is_few = parts.iter().map(|part| part.2.len()).sum::<usize>() < LEAST_SHARE;
        if is_few { Host::ALONE } else { host }.each(parts.iter_mut(), |(layer, field, jobs, found)| {
            let live = (self.navigator.grid(), self.history.version);
            let map = ideal.as_deref().filter(|_| *layer == Layer::Ideal).map_or(live, |ideal| (ideal, 0));
            found.extend(jobs.iter().map(|job| {
                let present = job
                    .agent
                    .and_then(|agent| Some((self.courses[agent.index()].path()?, &self.walkers[agent.index()])));
                Delivery::read(*job, read(field, map, job, present))
            }));
        });
        all.extend(parts.into_iter().flat_map(|part| part.3));
    }

    /// Puts an agent on a path that a search found. If the agent has several goals, the path's end becomes its goal.
    fn follow_answer(&mut self, agent: AgentId, path: Path) {
        let course = &self.courses[agent.index()];
        if let Some(order) = course.goals().and(course.order) {
            self.replace_order(agent, Destination { cell: path.route().goal(), ..order });
        }
        self.details[agent.index()].to_repair = None;
        self.follow(agent, path);
    }

    fn apply(
        &mut self,
        Delivery { job, found, source, expanded, is_merged, entry, trace, verdict, fitting_work }: Delivery,
    ) {
        self.stats.expanded += expanded;
        self.stats.work += fitting_work;

        if let Some(entry) = entry.filter(|_| job.version == self.history.version) {
            self.navigator.cache.insert(entry);
        }
        let Some(agent) = job.agent else { return };
        let (course, walker) = (&mut self.courses[agent.index()], &self.walkers[agent.index()]);
        let reason = match course.asking {
            Some((Reason::Blocked, since)) if walker.is_under_way() && since < self.stats.passes => Reason::Detoured,
            asking => asking.map_or(Reason::Shortcut, |asking| asking.0),
        };
        self.traces.extend(trace.map(|trace| (agent, job.request, trace)));
        match verdict {
            Verdict::AskAgain => return,
            Verdict::Stale => return self.queue.renew(agent, self.history.version),
            Verdict::Follow(path) => self.follow_answer(agent, path),
            Verdict::Keep(bound) => {
                let Some(path) = course.path_mut() else { return };
                if std::mem::replace(&mut path.bound, bound).widest != path.bound.widest {
                    self.index.set_path(agent, walker, path);
                }
            }
            // A search for something better that hits its limit is no reason to give up a good line.
            Verdict::Fail(_)
                if walker.is_under_way() && course.path().is_some() && course.ending != Ending::Outdated => {}
            Verdict::Fail(failure) => {
                if !matches!(std::mem::replace(&mut course.path_state, PathState::Failed(failure)), PathState::Failed(old) if old == failure)
                {
                    self.failures.push((agent, failure));
                }
                self.stop(agent);
            }
        }
        let (course, grid) = (&mut self.courses[agent.index()], self.navigator.grid());
        let is_short =
            course.goals().zip(course.path()).is_some_and(|(goals, path)| !goals.accepts(grid, path.route().goal()));
        course.ending = if is_short { Ending::Short } else { Ending::AtGoal };
        self.stats.merged += u64::from(is_merged);
        self.stats.cache_hits += u64::from(source == Source::Cache && !is_merged);
        self.stats.searches += u64::from(source == Source::Search);
        self.close_request(agent, LastAnswer { reason, source, expanded });

        let (course, grid) = (&self.courses[agent.index()], self.navigator.grid());
        let has_gap = found.is_ok() && course.path().is_some_and(|path| path.bound.gap > 0);
        let may_have_opened = || self.history.has_eased_since(grid, job.version);
        if has_gap || ((found.is_err() || course.is_shut_out()) && may_have_opened()) {
            self.queue_to_improve(agent, Reason::Shortcut);
        }
    }
}

/// Reads only as much of a distance field as is needed to prove the agent's path cheapest, or to improve on it.
fn read(
    field: &mut Field,
    (grid, version): (&Grid, u64),
    job: &Job,
    present: Option<(&Path, &Walker)>,
) -> Option<Found> {
    let cheapest = job.anchor.and_then(|anchor| field.distances.cost_from(grid, anchor));
    if let Some((cheapest, (path, walker))) = cheapest.zip(present) {
        let (cost, joint) = (path.anchor(walker).1, path.route().head.goal());
        if cost <= cheapest {
            return Some(Found::Tail(cheapest, None));
        }
        let by_joint = field.distances.cost_from(grid, joint).map(|onward| cost - path.route().tail.cost() + onward);
        if by_joint.is_some_and(|cost| cost <= cheapest) {
            return Some(Found::Tail(cheapest, field.tail_from(grid, version, joint)));
        }
    }
    let head = field.distances.stretch_from(grid, job.request.start)?;
    let tail = field.tail_from(grid, version, head.goal())?;
    Some(Found::Route(Chain::new(head, tail)))
}
