//! Repairs the paths that edits have touched, by short searches round the edits.

use super::{
    AgentId, Host, LastAnswer, Planner, Priority, Reason,
    detour::Detours,
    lane::LANES,
    path::{Damage, Path},
    trip::Way,
    walker::Walker,
};
use crate::nav::{Cell, Source, line::Style};

/// What a repair costs besides its searches, in nodes expanded.
const REPAIR_WORK: u64 = 14;
/// Fewer repairs than this are not worth waking a thread for.
pub(super) const LEAST_SHARE: usize = 16;

struct Repair {
    agent: AgentId,
    /// Unset if the budget ran out before it.
    was_tried: bool,
    result: Option<Path>,
    expanded: u64,
}

impl Planner {
    /// Broken paths go first. Returns the work done.
    pub(crate) fn repair(&mut self, host: Host) -> u64 {
        let mut repairs = Vec::new();
        while repairs.len() < self.settings.detours_per_tick
            && let Some(agent) = self.repairs.iter_mut().find_map(std::collections::VecDeque::pop_front)
        {
            repairs.extend((!self.details[agent.index()].to_repair.is_empty()).then_some(agent));
        }
        repairs.sort_unstable();
        repairs.dedup();
        let mut repairs: Vec<_> =
            repairs.into_iter().map(|agent| Repair { agent, was_tried: false, result: None, expanded: 0 }).collect();

        let share = repairs.len().div_ceil(LANES).max(LEAST_SHARE);
        let (allowance, runs) = (
            self.settings.expansions_per_tick / 3 * 2 / repairs.len().div_ceil(share).max(1) as u64,
            self.runs_to_draw(),
        );
        let (navigator, plans, walkers, details) = (&self.navigator, &self.plans, &self.walkers, &self.details);
        host.each(repairs.chunks_mut(share).zip(&mut self.lanes), |(repairs, lane)| {
            let mut detours = Detours::new(navigator, &mut lane.short_search);
            for (done, repair) in (0..).zip(repairs) {
                let (index, before) = (repair.agent.index(), detours.expanded);
                if before + done * REPAIR_WORK > allowance {
                    break;
                }
                let (path, damage) = match &plans[index].way {
                    Way::Sound(path) if walkers[index].is_under_way() => (Some(path), Damage::Outdated),
                    Way::Broken(path, damage) => (Some(path), *damage),
                    _ => (None, Damage::Outdated),
                };
                repair.was_tried = true;
                repair.result = path.and_then(|path| {
                    repaired(
                        &mut detours,
                        path,
                        &walkers[index],
                        damage,
                        &details[index].to_repair,
                        details[index].style(runs),
                    )
                });
                repair.expanded = detours.expanded - before;
            }
        });

        let work = repairs.iter().filter(|repair| repair.was_tried).map(|repair| repair.expanded + REPAIR_WORK).sum();
        for repair in repairs {
            self.finish_repair(repair);
        }
        if self.settings.detours_per_tick == 0 {
            for agent in std::mem::take(&mut self.repairs).into_iter().flatten() {
                self.finish_repair(Repair { agent, was_tried: true, result: None, expanded: 0 });
            }
        }
        work
    }

    fn finish_repair(&mut self, Repair { agent, was_tried, result, expanded }: Repair) {
        let was_broken = matches!(self.plans[agent.index()].way, Way::Broken(..));
        if !was_tried {
            return self.repairs[usize::from(!was_broken)].push_front(agent);
        }
        self.details[agent.index()].to_repair.clear();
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
                    self.want(agent, reason);
                }
            }
            None if was_broken => {
                self.plans[agent.index()].way = Way::None;
                self.enqueue(agent, reason, Priority::High);
                self.queue.renew(agent, self.history.version);
            }
            None => {}
        }
    }
}

/// A sound path for one that is broken, or a cheaper one for one that is not.
fn repaired(
    detours: &mut Detours,
    old: &Path,
    walker: &Walker,
    damage: Damage,
    cells: &[Cell],
    style: Style,
) -> Option<Path> {
    let (grid, mut old) = (detours.navigator.grid(), old.clone());
    old.trim(walker);
    let (old_cost, floor) = (old.route.fixed_cost(), old.bound.floor.as_ref().map(|floor| &floor.route));
    let is_worth = |cost| damage > Damage::Outdated || cost < old_cost;

    // Beyond the line's end, only the stretch round each edit is looked at.
    let patched = (damage < Damage::Head)
        .then(|| cells.iter().try_fold(old.tail(), |tail, &cell| detours.patch(tail, floor, cell)));
    if let Some(tail) = patched.flatten() {
        let route = old.route.with_tail(old.drawn, &tail);
        let cost = route.fixed_cost();
        return is_worth(cost).then(|| Path { bound: old.bound.moved(old_cost, cost), route, ..old });
    }
    let route = match floor.filter(|_| damage == Damage::Outdated) {
        Some(floor) => detours.refit(walker.cell(), floor, usize::MAX)?,
        None => detours.refit(walker.cell(), &old.route, old.steps_to_next_corner(walker))?,
    };
    // With no way from the old start to here, the old bounds say nothing about the new route.
    let cost = detours.cost_between(old.route.start(), walker.cell()).unwrap_or(old_cost) + route.fixed_cost();
    is_worth(cost).then(|| Path::draw(grid, walker.point, route, style, old.bound.moved(old_cost, cost)))
}
