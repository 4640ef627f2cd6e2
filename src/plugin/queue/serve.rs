//! Deals the queue out to the lanes, runs them, and hands their answers to the agents.

use bevy::{platform::collections::HashMap, prelude::*};

use super::{
    NavSettings, NavStats, Place, Queue, SearchTrace,
    lane::{Done, Job, Lane},
};
use crate::{
    nav::{Algorithm, Cell, Request, Source},
    plugin::{
        Journey, LastAnswer, NavMap, Position, Reason, RouteFailed, mend::DETOUR_WORK, parallel, profile::Profile,
    },
};

/// Fixed, so that results do not depend on the machine. It also bounds the live searches.
const LANES: usize = 4;
const FAVOUR_EVERY: u64 = 4;
/// On a changing map, a lane takes up jobs only in the first of this many parts of its share.
const LAST_CALL: u64 = 4;

#[derive(Resource, Default)]
pub(in crate::plugin) struct Lanes {
    all: [Lane; LANES],
    pins_outdated: bool,
    was_edited: bool,
    /// Whether it has been edited on two ticks running.
    map_is_changing: bool,
}

type Agents<'w, 's> = Query<'w, 's, (&'static Position, &'static mut Journey, Option<&'static mut SearchTrace>)>;

pub(in crate::plugin) fn serve(
    mut commands: Commands,
    (settings, mut stats): (Res<NavSettings>, ResMut<NavStats>),
    (mut queue, mut lanes): (ResMut<Queue>, ResMut<Lanes>),
    mut map: ResMut<NavMap>,
    mut agents: Agents,
    mut profile: Option<ResMut<Profile>>,
) {
    if map.rebuilt {
        *stats = NavStats::default();
        queue.born = queue.tick;
    }
    lanes.review_paused(&map, &agents, settings.algorithm);
    let pins = lanes.outdated_pins(&map, settings.algorithm);
    lanes.deal(queue.front(&agents, &settings).into_iter().chain(pins));
    // The detours that follow come out of the same budget, and may take most of it.
    let blocked = queue.urgent().filter(|&entity| agents.get(entity).is_ok_and(|agent| agent.1.broken.is_some()));
    let detours = blocked.take(settings.detours_per_tick).count() as u64 * DETOUR_WORK;
    let whole = settings.expansions_per_tick;
    lanes.run(&map, whole - detours.min(whole / 5 * 4), whole, profile.is_some());
    if let Some(profile) = &mut profile {
        for lane in &mut lanes.all {
            profile.stopwatch.absorb(&std::mem::take(&mut lane.stopwatch));
            let tickets = lane.done.iter().filter_map(|done| agents.get(done.job.agent?).ok()?.1.ticket);
            profile.blocked_waits.extend(
                tickets.filter(|ticket| ticket.reason == Reason::Blocked).map(|ticket| queue.tick - ticket.since),
            );
        }
    }

    for mut done in lanes.all.iter_mut().flat_map(|lane| lane.done.drain(..)) {
        stats.expanded += done.answer.expanded;
        if let Some(finding) = done.finding.take() {
            map.navigator.cache.learn(finding);
        }
        if let Some(entity) = done.job.agent
            && let Some(failed) = deliver(entity, done, &mut agents, &mut queue, &mut stats)
        {
            commands.trigger(failed);
        }
    }
    queue.tick += 1;
    stats.urgent = queue.urgent().count();
    (stats.waiting, stats.map_edits, stats.passes) = (queue.waiting.len(), map.edits_so_far, queue.tick);
}

/// What an agent would ask now, if it is waiting.
fn job_of(entity: Entity, agents: &Agents, algorithm: Algorithm) -> Option<Job> {
    let (position, journey, trace) = agents.get(entity).ok()?;
    let request = journey.ticket.and(journey.order)?.request(position.cell(), algorithm);
    Some(Job { agent: Some(entity), request, origin: position.on_line, traced: trace.is_some() })
}

impl Queue {
    /// The jobs at the head of the queue. Agents that are gone leave it here.
    fn front(&mut self, agents: &Agents, settings: &NavSettings) -> Vec<Job> {
        let (mut jobs, mut gone) = (Vec::new(), Vec::new());
        // Now and then the oldest shortcut goes first, so that none starves.
        let first_spare = Place { is_spare: true, due: 0, serial: default() };
        let favoured =
            self.waiting.range(first_spare..).next().filter(|_| (self.tick - self.born).is_multiple_of(FAVOUR_EVERY));
        for (&place, &entity) in
            favoured.into_iter().chain(self.waiting.iter().filter(|&entry| Some(entry) != favoured))
        {
            match job_of(entity, agents, settings.algorithm) {
                Some(_) if jobs.len() >= settings.requests_per_tick => break,
                Some(job) => jobs.push(job),
                None => gone.push(place),
            }
        }
        for place in gone {
            self.waiting.remove(&place);
        }
        jobs
    }
}

impl Lanes {
    /// Drops the long searches that nobody wants any more, and voids those that an edit overtook.
    fn review_paused(&mut self, map: &NavMap, agents: &Agents, algorithm: Algorithm) {
        self.map_is_changing = !map.edits.is_empty() && self.was_edited;
        for lane in &mut self.all {
            lane.paused = lane.paused.take().filter(|_| !map.rebuilt).and_then(|mut paused| {
                if let Some(entity) = paused.job.agent {
                    let now = job_of(entity, agents, algorithm)?;
                    let same_question =
                        Request { start: paused.job.request.start, ..now.request } == paused.job.request;
                    paused.job.origin = same_question.then_some(now.origin)?;
                }
                if map.has_changed() {
                    paused.outdate();
                }
                Some(paused)
            });
        }
        self.was_edited = !map.edits.is_empty();
    }

    fn outdated_pins(&mut self, map: &NavMap, algorithm: Algorithm) -> Vec<Job> {
        let pins = if self.pins_outdated || map.has_changed() { map.navigator.unanswered_pins() } else { Vec::new() };
        self.pins_outdated = !pins.is_empty();
        let job = |pin: Request| Job {
            agent: None,
            request: Request { algorithm, ..pin },
            origin: pin.start.centre(),
            traced: false,
        };
        pins.into_iter().map(job).collect()
    }

    /// Requests for one goal share a lane, where each can use what the ones before it found.
    fn deal(&mut self, jobs: impl Iterator<Item = Job>) {
        let paused = self.all.each_ref().map(|lane| lane.paused.as_ref().map(|paused| paused.job));
        let mut lane_of_goal: HashMap<Cell, usize> =
            paused.iter().enumerate().filter_map(|(lane, job)| Some((job.as_ref()?.request.goal, lane))).collect();
        let is_running = |job: &Job| {
            paused
                .iter()
                .flatten()
                .any(|other| other.agent == job.agent && (job.agent.is_some() || other.request == job.request))
        };
        for job in jobs.filter(|job| !is_running(job)) {
            let load = |&lane: &usize| self.all[lane].jobs.len() + usize::from(paused[lane].is_some());
            let lane =
                *lane_of_goal.entry(job.request.goal).or_insert_with(|| (0..LANES).min_by_key(load).unwrap_or(0));
            self.all[lane].jobs.push_back(job);
        }
    }

    /// Spends `budget`, which is what is left of the tick's `whole`.
    fn run(&mut self, map: &NavMap, budget: u64, whole: u64, is_timed: bool) {
        let mut busy: Vec<_> = self.all.iter_mut().filter(|lane| lane.has_work()).collect();
        let (mut allowance, mut overdraft) = (budget.div_ceil(busy.len().max(1) as u64), 0);
        if self.map_is_changing {
            // A search that cannot finish now would have to start again. So few begin, and they may overrun.
            let affordable = budget.div_ceil(whole.div_ceil(LANES as u64).max(1)) as usize;
            busy.sort_by_key(|lane| lane.paused.is_none());
            busy.drain(affordable.min(busy.len())..).for_each(|lane| lane.jobs.clear());
            (allowance, overdraft) = (budget.div_ceil(LAST_CALL * busy.len().max(1) as u64), whole);
        }
        parallel::each(busy, |lane| lane.work(&map.navigator, allowance, overdraft, is_timed));
    }
}

fn deliver(
    entity: Entity,
    done: Done,
    agents: &mut Agents,
    queue: &mut Queue,
    stats: &mut NavStats,
) -> Option<RouteFailed> {
    let (position, mut journey, trace) = agents.get_mut(entity).ok()?;
    let Done { job, answer, merged, line, .. } = done;
    if line.is_none() && position.cell() != job.request.start {
        // The answer is for a cell that the agent has left. It asks again, and this time waits.
        journey.ticket.as_mut()?.stand_still = true;
        return None;
    }
    let reason = queue.withdraw(&mut journey)?.reason;
    debug!(%entity, ?reason, ?job.request, ?answer.source, answer.expanded, found = answer.result.is_ok(), "path request");
    stats.requests += 1;
    stats.merged += u64::from(merged);
    stats.cache_hits += u64::from(answer.source == Source::Cache && !merged);
    stats.searches += u64::from(answer.source == Source::Search);
    stats.reroutes += u64::from(!matches!(reason, Reason::Ordered | Reason::CutOff));
    journey.last_answer = Some(LastAnswer { reason, source: answer.source, expanded: answer.expanded });
    if let (Some(mut kept), Some(new)) = (trace, done.trace) {
        *kept = SearchTrace { request: Some(job.request), trace: new };
    }

    match answer.result {
        Ok(route) => journey.offer(route, &line?),
        Err(reason) => return (journey.refuse(reason) && !journey.rejoining).then_some(RouteFailed { entity, reason }),
    }
    None
}
