//! Repairs the paths that edits have touched: from a distance field, or by short searches round the edits.

use std::{collections::VecDeque, sync::Arc};

use super::{
    AgentId, Host, LastAnswer, Phase, Planner, Reason,
    budget::Budget,
    detour::Detours,
    lane::LANES,
    path::{Damage, Fault, Path, Style},
    trip::PathState,
    walker::Walker,
};
use crate::nav::{Area, Chain, Cost, Source};

/// What a repair costs besides its searches, in nodes expanded: with a new line, and with the old one.
const HEAD_WORK: u64 = 14;
const TAIL_WORK: u64 = 6;
/// The work, in nodes expanded, that is kept back from repairing fields for each agent that is stopped and needs a
/// detour.
const RESERVED_WORK: u64 = 100;
/// Fewer repairs than this are not worth waking a thread for.
pub(super) const LEAST_SHARE: usize = 16;

/// How badly a path needs its repair, worst first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Urgency {
    /// The agent stands until its path is repaired.
    Stopped,
    /// The agent walks on along a line that is still legal.
    Broken,
    /// The path is sound, but an obstacle that it may have gone round was removed.
    Outdated,
}

/// The agents that await a repair, by [`Urgency`]. An agent that has been repaired meanwhile is passed over.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub(super) struct RepairQueue([VecDeque<AgentId>; 3]);

impl RepairQueue {
    pub fn push(&mut self, agent: AgentId, urgency: Urgency) {
        self.0[urgency as usize].push_back(agent);
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(VecDeque::is_empty)
    }

    /// Removes up to `most` of the agents that are at least this urgent, the most urgent first.
    fn take(&mut self, least: Urgency, most: usize) -> Vec<AgentId> {
        let mut agents = Vec::new();
        for queue in &mut self.0[..=least as usize] {
            agents.extend(queue.drain(..queue.len().min(most - agents.len())));
        }
        agents
    }
}

pub(super) enum Outcome {
    /// The budget ran out before this repair's turn.
    Postponed,
    Path(Path),
    /// The path is sound, and a field shows that it costs this much above the cheapest.
    Gap(Cost),
    NothingFound,
}

struct Repair {
    agent: AgentId,
    outcome: Outcome,
    expanded: u64,
    work: u64,
}

impl Repair {
    fn new(agent: AgentId, outcome: Outcome, work: u64) -> Self {
        Self { agent, outcome, expanded: 0, work }
    }
}

impl Planner {
    /// Notes that edits in `area` have touched an agent's path, and queues the agent unless it is queued already.
    pub(super) fn queue_repair(&mut self, agent: AgentId, area: Area) {
        let to_repair = &mut self.details[agent.index()].to_repair;
        let is_queued = to_repair.replace(to_repair.map_or(area, |earlier| earlier.union(area))).is_some();
        if !is_queued && self.courses[agent.index()].path().is_some() {
            self.repairs.push(agent, Urgency::Outdated);
        }
    }

    /// Stops an agent whose path is broken, and puts its repair before those of agents that can walk on.
    pub(super) fn stop_for_repair(&mut self, agent: AgentId) {
        if self.walkers[agent.index()].is_under_way()
            && matches!(self.courses[agent.index()].path_state, PathState::Broken(..))
        {
            self.stop(agent);
            self.repairs.push(agent, Urgency::Stopped);
            self.changed.insert(agent);
        }
    }

    fn urgency(&self, agent: AgentId) -> Urgency {
        match self.courses[agent.index()].path_state {
            PathState::Broken(..) if self.walkers[agent.index()].is_under_way() => Urgency::Broken,
            PathState::Broken(..) => Urgency::Stopped,
            _ => Urgency::Outdated,
        }
    }

    /// The most that repairs may spend. Those of agents that can walk on are spread over more passes, unless a storm
    /// brings new ones too fast for that.
    pub(super) fn budget_for_repairs(&self, budget: Budget) -> u64 {
        let for_stopped = self.repairs.0[Urgency::Stopped as usize].len() as u64 * RESERVED_WORK;
        let unhurried = (budget.whole / 10 * 3 + for_stopped).min(budget.whole / 2);
        budget.left_of(if self.is_in_storm() { budget.whole / 5 * 4 } else { unhurried }, self.stats.work)
    }

    /// Repairs fields and then paths, as far as the budget allows.
    pub(super) fn repair(&mut self, budget: u64, host: Host) {
        let reserved = (self.repairs.0[Urgency::Stopped as usize].len() as u64 * RESERVED_WORK).min(budget / 2);
        let on_fields = self.repair_fields((budget - reserved).max(1), host);
        self.stats.work += on_fields;
        (host.lap)(Phase::Search);

        // A repaired field will give its agents exact routes. So until then, only the agents that are stopped are given
        // a detour.
        let least = if self.shared.are_recovering { Urgency::Stopped } else { Urgency::Outdated };
        let mut budget = budget.saturating_sub(on_fields).max(1);
        if !self.shared.are_recovering {
            // Checking more paths only adds to the repairs that are waiting, so checks get less of the budget the more
            // of those there are.
            let owing = self.repairs.0.iter().map(VecDeque::len).sum::<usize>() as u64 * TAIL_WORK;
            let on_checks = self.go_on_checking(budget.saturating_sub(owing).max(budget / 8).div_ceil(2), host);
            (self.stats.work, budget) = (self.stats.work + on_checks, budget.saturating_sub(on_checks).max(1));
            (host.lap)(Phase::Invalidation);
        }
        let mut agents = self.repairs.take(least, budget.div_ceil(TAIL_WORK).try_into().unwrap_or(usize::MAX));
        agents.retain(|agent| self.details[agent.index()].to_repair.is_some());
        let turns = agents.clone();
        agents.sort_unstable();
        agents.dedup();

        let mut repairs = Vec::new();
        if self.settings.detours_per_tick > 0 {
            let by_field = self.repair_by_fields(&mut agents, host);
            let budget = budget.saturating_sub(by_field.len() as u64 * TAIL_WORK);
            repairs.extend(by_field.into_iter().map(|(agent, outcome)| Repair::new(agent, outcome, TAIL_WORK)));
            repairs.append(&mut self.repair_by_detours(&turns, &agents, budget, host));
        } else {
            repairs.extend(agents.into_iter().map(|agent| Repair::new(agent, Outcome::NothingFound, TAIL_WORK)));
        }
        for repair in repairs {
            self.stats.work += repair.work;
            self.finish_repair(repair);
        }
        for agent in turns.into_iter().rev().filter(|agent| self.details[agent.index()].to_repair.is_some()) {
            self.repairs.0[self.urgency(agent) as usize].push_front(agent);
        }
    }

    /// Repairs paths by short searches. `agents` must be sorted by id. `turns` lists those and other agents, most
    /// urgent first.
    fn repair_by_detours(&mut self, turns: &[AgentId], agents: &[AgentId], budget: u64, host: Host) -> Vec<Repair> {
        let own = turns.iter().enumerate().filter(|(_, agent)| agents.binary_search(agent).is_ok());
        let mut repairs: Vec<_> = own.map(|(turn, &agent)| (turn, Repair::new(agent, Outcome::Postponed, 0))).collect();
        // Sorted so that agents that need the same detour share a lane.
        repairs.sort_by_cached_key(|(_, repair)| (self.details[repair.agent.index()].touched_joint, repair.agent));
        repairs.dedup_by_key(|(_, repair)| repair.agent);
        let share = repairs.len().div_ceil(LANES).max(LEAST_SHARE);
        let (lanes, spans) = (repairs.len().div_ceil(share).max(1), self.spans_to_draw());
        let (allowance, most_searches) =
            (budget.div_ceil(lanes as u64), self.settings.detours_per_tick.div_ceil(lanes));

        let (navigator, courses, walkers, details) = (&self.navigator, &self.courses, &self.walkers, &self.details);
        host.each(repairs.chunks_mut(share).zip(&mut self.lanes), |(repairs, lane)| {
            let (mut detours, mut work, mut searches) = (Detours::new(navigator, &mut lane.short_search), 0, 0);
            repairs.sort_unstable_by_key(|(turn, _)| *turn);
            for (_, repair) in repairs {
                let index = repair.agent.index();
                let Some(((path, damage), area)) =
                    courses[index].unfinished_path(&walkers[index]).zip(details[index].to_repair)
                else {
                    repair.outcome = Outcome::NothingFound;
                    continue;
                };
                if work >= allowance {
                    break;
                }
                // New searches stop after two thirds of the allowance, so that the detours already found can still be
                // given to the agents that share them.
                detours.may_search = work <= allowance / 3 * 2 && searches < most_searches;
                (detours.expanded, detours.has_refused) = (0, false);
                let result = repaired(&mut detours, path, &walkers[index], (damage, area), details[index].style(spans));

                let is_postponed = result.is_none() && detours.has_refused;
                let is_drawn = !is_postponed && result.as_ref().is_none_or(|new| !Arc::ptr_eq(&new.line, &path.line));
                repair.expanded = detours.expanded;
                repair.work = detours.expanded + if is_drawn { HEAD_WORK } else { TAIL_WORK };
                if !is_postponed {
                    repair.outcome = result.map_or(Outcome::NothingFound, Outcome::Path);
                }
                (work, searches) = (work + repair.work, searches + usize::from(is_drawn || detours.expanded > 0));
            }
        });
        repairs.into_iter().map(|(_, repair)| repair).collect()
    }

    fn finish_repair(&mut self, Repair { agent, outcome, expanded, .. }: Repair) {
        let course = &mut self.courses[agent.index()];
        let reason = course.asking.map_or(Reason::Shortcut, |asking| asking.0);
        match outcome {
            Outcome::Postponed => return,
            Outcome::Path(path) => {
                self.stats.repairs += 1;
                let is_proved = path.bound.gap == 0 && !self.queue.is_urgent(agent);
                self.follow(agent, path);
                if is_proved && !self.courses[agent.index()].falls_short() {
                    self.close_request(agent, LastAnswer { reason, source: Source::Search, expanded });
                    self.stats.searches += 1;
                } else {
                    self.queue_to_improve(agent, reason);
                }
            }
            Outcome::Gap(gap) => {
                course.path_mut().into_iter().for_each(|path| (path.bound.gap, path.bound.doubt) = (gap, 0));
                self.queue_to_improve(agent, reason);
            }
            Outcome::NothingFound if matches!(course.path_state, PathState::Broken(..)) => {
                self.ask_afresh(agent, reason);
                self.queue.renew(agent, self.history.version);
            }
            Outcome::NothingFound => {
                if course.unfinished_path(&self.walkers[agent.index()]).is_some_and(|(path, _)| path.bound.gap > 0) {
                    self.queue_to_improve(agent, reason);
                }
            }
        }
        self.details[agent.index()].to_repair = None;
    }
}

/// A legal replacement for a broken path, or a cheaper replacement for a legal one.
fn repaired(
    detours: &mut Detours,
    old: &Path,
    walker: &Walker,
    (damage, area): (Damage, Area),
    style: Style,
) -> Option<Path> {
    let is_worth = |new, old| damage != Damage::NONE || new < old;
    if damage.head == Fault::None && old.route().has_tail() {
        let tail = old.route().tail.to_vec();
        let tail = match old.bound.ideal.as_ref().filter(|_| damage == Damage::NONE) {
            Some(ideal) => detours.restore(tail, ideal, area),
            None => Some(detours.mend(tail, Some(area))?),
        };
        if let Some(route) = tail.map(|tail| Chain::new(old.route().head.clone(), tail.into())) {
            return is_worth(route.cost(), old.route().cost()).then(|| old.with_route(route));
        }
    }
    detours.has_refused |= !detours.may_search;
    if detours.has_refused {
        return None;
    }
    let trimmed = old.trimmed(walker);
    let old = trimmed.as_ref().unwrap_or(old);
    let (grid, old_cost) = (detours.pathfinder.grid(), old.route().cost());
    let route = match old.bound.ideal.as_ref().filter(|_| damage == Damage::NONE) {
        Some(ideal) => detours.refit(walker.cell(), ideal, usize::MAX)?,
        None => detours.refit(walker.cell(), old.route(), old.steps_to_next_corner(walker))?,
    };
    // If no short route leads from the old route's start to the agent, the old bound cannot be carried over to the new
    // route.
    let cost = detours.cost_between(old.route().start(), walker.cell()).unwrap_or(old_cost) + route.cost();
    is_worth(cost, old_cost)
        .then(|| Path::draw(grid, walker.point(), route, style, old.bound.clone().moved(old_cost, cost)))
}
