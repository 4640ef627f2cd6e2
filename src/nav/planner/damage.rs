//! Finds the paths that edits have touched, and queues each for one repair.

use std::collections::HashSet;

use super::{
    AgentId, Details, Host, Planner, Reason,
    batch::Batch,
    path::{Damage, Path},
    trip::PathState,
};
use crate::nav::{Cell, Edit, Grid, area::Area};

/// Fewer agents than this are not worth waking a thread for.
const LEAST_SHARE: usize = 128;

enum Effect {
    WalledIn,
    /// The path without the runs behind the agent, and any harm to the rest of the path.
    Touched(Option<Path>, Option<Harm>),
}

#[derive(Clone, Copy)]
struct Harm {
    damage: Damage,
    reason: Reason,
    /// The bounding box of the edits that did the harm.
    area: Area,
    /// The start of the tail stretch that the edits touched. `None` if they touched the head.
    joint: Option<Cell>,
}

impl Harm {
    fn and(self, later: Self) -> Self {
        Self { area: self.area.union(later.area), ..if later.damage > self.damage { later } else { self } }
    }
}

impl Planner {
    pub(super) fn break_paths(&mut self, batch: &Batch, closed: &HashSet<Cell>, host: Host) {
        let near = self.index.agents_near(batch.groups().map(|(area, _)| area.low));
        for (agent, effect) in host.filter_map(&near, LEAST_SHARE, |&agent| Some((agent, self.effect(agent, batch)?))) {
            let Effect::Touched(trimmed, harm) = effect else {
                let cell = self.walkers[agent.index()].cell();
                self.place(agent, self.grid().way_out(cell, closed).unwrap_or(cell).centre());
                continue;
            };
            if let Some(path) = trimmed {
                self.plans[agent.index()].path_state = PathState::Sound(path);
                self.summarise_route(agent);
                self.changed.insert(agent);
            }
            let Some(Harm { damage, reason, area, joint }) = harm else { continue };
            if damage > Damage::Outdated {
                self.break_path(agent, damage, reason);
            }
            let Details { to_repair, touched_joint, .. } = &mut self.details[agent.index()];
            *touched_joint = joint;
            if to_repair.replace(to_repair.map_or(area, |earlier| earlier.union(area))).is_none() {
                self.repairs[usize::from(damage == Damage::Outdated)].push_back(agent);
            }
        }
    }

    fn effect(&self, agent: AgentId, batch: &Batch) -> Option<Effect> {
        let (walker, grid) = (&self.walkers[agent.index()], self.navigator.grid());
        let here = walker.cell();
        let is_here =
            |(area, edits): (Area, &[Edit])| area.contains(here) && edits.iter().any(|edit| edit.cell == here);
        if batch.groups().any(is_here) && !grid.ground(here).is_open() && !self.details[agent.index()].is_tracked {
            return Some(Effect::WalledIn);
        }
        let (path, damage) = self.plans[agent.index()].unfinished_path(walker)?;
        // A route must be legal from its start, so an edit near the head first trims off the runs behind the agent.
        let is_head_near = batch.groups().any(|(area, _)| path.is_head_near(walker, area));
        let trimmed = (damage.is_none() && is_head_near).then(|| path.trimmed(walker)).flatten();
        let path = trimmed.as_ref().unwrap_or(path);

        let harm_by = |(area, edits): (Area, &[Edit])| {
            let harm = |damage, reason, joint| Harm { damage, reason, area, joint };
            if is_head_near
                && path.is_head_near(walker, area)
                && let Some(edit) = edits.iter().find(|edit| path.is_head_broken_by(grid, walker, edit))
            {
                return Some(harm(Damage::Head, reason_for(grid, edit), None));
            }
            let in_tail = path.route().tail_near(area).find_map(|route| {
                let edit = edits.iter().find(|edit| route.is_broken_by(edit))?;
                Some(harm(Damage::Tail, reason_for(grid, edit), Some(route.start())))
            });
            let on_floor = || Some(path.bound.floor.as_ref()?.route.tail_near(area).next()?.start());
            in_tail.or_else(|| {
                path.is_outdated_by(area, edits).then(|| harm(Damage::Outdated, Reason::Shortcut, on_floor()))
            })
        };
        let harm = batch.groups().filter_map(harm_by).reduce(Harm::and);
        (trimmed.is_some() || harm.is_some()).then_some(Effect::Touched(trimmed, harm))
    }

    fn break_path(&mut self, agent: AgentId, damage: Damage, reason: Reason) {
        let plan = &mut self.plans[agent.index()];
        match std::mem::take(&mut plan.path_state) {
            PathState::Sound(path) => {
                (plan.path_state, plan.asking) = (PathState::Broken(path, damage), Some((reason, self.stats.passes)));
                self.stop(agent);
                if self.details[agent.index()].to_repair.is_some() {
                    self.repairs[0].push_back(agent);
                }
                self.changed.insert(agent);
            }
            PathState::Broken(path, earlier) => plan.path_state = PathState::Broken(path, damage.max(earlier)),
            other => plan.path_state = other,
        }
    }
}

fn reason_for(grid: &Grid, edit: &Edit) -> Reason {
    let ground = grid.ground(edit.cell);
    match () {
        () if edit.eases => Reason::Shortcut,
        () if ground.is_open() && ground.arrow().is_none() => Reason::Dearer,
        () => Reason::Blocked,
    }
}
