//! Repairs the paths that edits have touched: from a distance field, or by short searches round the edits.

use std::sync::Arc;

use super::{
    AgentId, Host, LastAnswer, NavSettings, Planner, Priority, Reason,
    detour::Detours,
    lane::LANES,
    path::{Damage, Path, Style},
    trip::PathState,
    walker::Walker,
};
use crate::nav::{Source, area::Area, chain::Chain};

/// What a repair costs besides its searches, in nodes expanded: with a new line, and with the old one.
const HEAD_WORK: u64 = 14;
const TAIL_WORK: u64 = 6;
/// Outdated paths can wait, so they are repaired only while a pass has fewer repairs than this in all.
const MOST_OUTDATED: usize = 512;
/// Fewer repairs than this are not worth waking a thread for.
pub(super) const LEAST_SHARE: usize = 16;

struct Repair {
    agent: AgentId,
    /// False if the budget ran out before this repair's turn.
    was_tried: bool,
    result: Option<Path>,
    expanded: u64,
    work: u64,
}

impl Repair {
    fn failed(agent: AgentId) -> Self {
        Self { agent, was_tried: true, result: None, expanded: 0, work: 0 }
    }
}

impl Planner {
    /// Repairs every broken path and some outdated ones, as far as the budget allows. Returns the work done.
    pub(crate) fn repair(&mut self, host: Host) -> u64 {
        let is_allowed = self.settings.detours_per_tick > 0;
        let [broken, outdated] = &mut self.repairs;
        let most_outdated = if is_allowed { MOST_OUTDATED.saturating_sub(broken.len()) } else { usize::MAX };
        let mut agents: Vec<_> = broken.drain(..).chain(outdated.drain(..outdated.len().min(most_outdated))).collect();
        agents.retain(|agent| self.details[agent.index()].to_repair.is_some());
        agents.sort_unstable();
        agents.dedup();

        let mut repairs = Vec::new();
        if is_allowed {
            let by_field = |(agent, result)| Repair { result, work: TAIL_WORK, ..Repair::failed(agent) };
            repairs.extend(self.repair_by_fields(&mut agents, host).into_iter().map(by_field));
            repairs.append(&mut self.repair_by_detours(agents, host));
        } else {
            repairs.extend(agents.into_iter().map(Repair::failed));
        }
        let work = repairs.iter().map(|repair| repair.work).sum();
        for repair in repairs {
            self.finish_repair(repair);
        }
        work
    }

    fn repair_by_detours(&mut self, mut agents: Vec<AgentId>, host: Host) -> Vec<Repair> {
        // Sorted so that agents that need the same detour share a lane.
        agents.sort_by_cached_key(|agent| self.details[agent.index()].touched_joint);
        let mut repairs: Vec<_> = agents.into_iter().map(Repair::failed).collect();
        let share = repairs.len().div_ceil(LANES).max(LEAST_SHARE);
        let (lanes, runs) = (repairs.len().div_ceil(share).max(1), self.runs_to_draw());
        let NavSettings { detours_per_tick, expansions_per_tick, .. } = self.settings;
        let (allowance, most_searches) = (expansions_per_tick / 3 * 2 / lanes as u64, detours_per_tick.div_ceil(lanes));

        let (navigator, plans, walkers, details) = (&self.navigator, &self.plans, &self.walkers, &self.details);
        host.each(repairs.chunks_mut(share).zip(&mut self.lanes), |(repairs, lane)| {
            let (mut detours, mut work, mut searches) = (Detours::new(navigator, &mut lane.short_search), 0, 0);
            // Broken paths go first.
            repairs.sort_by_cached_key(|repair| plans[repair.agent.index()].path().is_some());
            for repair in repairs {
                let index = repair.agent.index();
                let Some((path, damage)) = plans[index].unfinished_path(&walkers[index]) else { continue };
                let damage = damage.unwrap_or(Damage::Outdated);
                let Some(area) = details[index].to_repair else { continue };
                // Wide detours stop at a third of the allowance, leaving budget for the narrow ones that free agents.
                let is_affordable = |parts: &u64| work * parts <= allowance && searches < most_searches;
                detours.windows_allowed = [1, 3].into_iter().filter(is_affordable).count();
                (detours.expanded, detours.has_refused) = (0, false);
                let result = repaired(&mut detours, path, &walkers[index], (damage, area), details[index].style(runs));

                let was_tried = result.is_some() || !detours.has_refused;
                let is_drawn = was_tried && result.as_ref().is_none_or(|new| !Arc::ptr_eq(&new.line, &path.line));
                let (expanded, own) = (detours.expanded, if is_drawn { HEAD_WORK } else { TAIL_WORK });
                *repair = Repair { was_tried, result, expanded, work: expanded + own, ..*repair };
                // Reusing a known detour counts against neither limit, so no agent is kept waiting for one.
                if is_drawn || expanded > 0 {
                    (work, searches) = (work + repair.work, searches + 1);
                }
            }
        });
        repairs
    }

    fn finish_repair(&mut self, Repair { agent, was_tried, result, expanded, .. }: Repair) {
        let was_broken = matches!(self.plans[agent.index()].path_state, PathState::Broken(..));
        if !was_tried {
            return self.repairs[usize::from(!was_broken)].push_front(agent);
        }
        self.details[agent.index()].to_repair = None;
        let reason = self.plans[agent.index()].asking.map_or(Reason::Shortcut, |asking| asking.0);
        match result {
            Some(path) => {
                self.stats.repairs += 1;
                let is_proved = path.bound.gap == 0 && !self.queue.is_urgent(agent);
                self.follow(agent, path);
                if is_proved && !self.plans[agent.index()].falls_short() {
                    self.close_request(agent, LastAnswer { reason, source: Source::Search, expanded });
                    self.stats.searches += 1;
                } else {
                    self.queue_to_improve(agent, reason);
                }
            }
            None if was_broken => {
                self.plans[agent.index()].path_state = PathState::None;
                self.enqueue(agent, reason, Priority::High);
                self.queue.renew(agent, self.history.version);
            }
            None => {}
        }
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
    let is_worth = |new, old| damage > Damage::Outdated || new < old;
    if damage < Damage::Head && old.route().has_tail() {
        let tail = old.route().tail.to_vec();
        let tail = match old.bound.floor.as_ref().filter(|_| damage == Damage::Outdated) {
            Some(floor) => detours.restore(tail, &floor.route, area),
            None => Some(detours.mend(tail, Some(area))?),
        };
        if let Some(route) = tail.map(|tail| Chain::new(old.route().head.clone(), tail.into())) {
            return is_worth(route.cost(), old.route().cost()).then(|| old.with_route(route));
        }
    }
    detours.has_refused |= detours.windows_allowed == 0;
    if detours.has_refused {
        return None;
    }
    let trimmed = old.trimmed(walker);
    let old = trimmed.as_ref().unwrap_or(old);
    let (grid, old_cost) = (detours.pathfinder.grid(), old.route().cost());
    let route = match old.bound.floor.as_ref().filter(|_| damage == Damage::Outdated) {
        Some(floor) => detours.refit(walker.cell(), &floor.route, usize::MAX)?,
        None => detours.refit(walker.cell(), old.route(), old.steps_to_next_corner(walker))?,
    };
    // With no way from the old start to here, the old bounds say nothing about the new route.
    let cost = detours.cost_between(old.route().start(), walker.cell()).unwrap_or(old_cost) + route.cost();
    is_worth(cost, old_cost)
        .then(|| Path::draw(grid, walker.point(), route, style, old.bound.clone().moved(old_cost, cost)))
}
