//! Finds the paths that edits have touched, and queues each for one repair.

use std::collections::HashSet;

use super::{
    AgentId, Host, Planner, Reason,
    batch::Batch,
    path::{Damage, Fault, Path},
    repair::Urgency,
    trip::PathState,
};
use crate::nav::{Area, Cell, Edit, Grid};

/// Fewer agents than this are not worth waking a thread for.
const LEAST_SHARE: usize = 128;

enum Effect {
    WalledIn,
    /// The path without the spans behind the agent, and any harm to the rest of the path.
    Touched(Option<Box<Path>>, Option<Harm>),
}

#[derive(Clone, Copy)]
struct Harm {
    /// No damage means that the path is still sound, but an obstacle that it avoids was removed.
    damage: Damage,
    reason: Reason,
    /// The bounding box of the edits that did the harm.
    area: Area,
    /// The start of the tail stretch that the edits touched. `None` if they touched the head.
    joint: Option<Cell>,
}

impl Harm {
    fn and(self, later: Self) -> Self {
        let is_worse = (later.damage.head, later.damage.tail) > (self.damage.head, self.damage.tail);
        let worse = if is_worse { later } else { self };
        Self { damage: self.damage.and(later.damage), area: self.area.union(later.area), ..worse }
    }
}

impl Planner {
    /// Checks the paths of some agents against a batch of edits. Returns how many of them were affected.
    pub(super) fn break_paths(
        &mut self,
        agents: &[AgentId],
        batch: &Batch,
        closed: &HashSet<Cell>,
        host: Host,
    ) -> usize {
        let effects = host.filter_map(agents, LEAST_SHARE, |&agent| Some((agent, self.effect(agent, batch)?)));
        let count = effects.len();
        for (agent, effect) in effects {
            let Effect::Touched(trimmed, harm) = effect else {
                let cell = self.walkers[agent.index()].cell();
                self.place(agent, self.grid().way_out(cell, closed).unwrap_or(cell).centre());
                continue;
            };
            if let (Some(trimmed), PathState::Sound(path) | PathState::Broken(path, _)) =
                (trimmed, &mut self.courses[agent.index()].path_state)
            {
                *path = *trimmed;
                self.summarise_route(agent);
                self.changed.insert(agent);
            }
            let Some(Harm { damage, reason, area, joint }) = harm else { continue };
            self.details[agent.index()].touched_joint = joint;
            if damage != Damage::NONE {
                self.break_path(agent, damage, reason);
            }
            self.queue_repair(agent, area);
        }
        count
    }

    fn effect(&self, agent: AgentId, batch: &Batch) -> Option<Effect> {
        let (walker, grid) = (&self.walkers[agent.index()], self.navigator.grid());
        let (here, groups) = (walker.cell(), batch.within(self.index.of(agent)));
        let is_here =
            |(area, edits): (Area, &[Edit])| area.contains(here) && edits.iter().any(|edit| edit.cell == here);
        if groups.clone().any(is_here) && !grid.ground(here).is_open() && !self.details[agent.index()].is_tracked {
            return Some(Effect::WalledIn);
        }
        let (path, earlier) = self.courses[agent.index()].unfinished_path(walker)?;
        // A path whose head is already broken will be checked from end to end by its repair, so no more need be found
        // here.
        if earlier.head >= batch.worst {
            return None;
        }
        // A route must be legal from its start, so an edit on the head first trims off the spans behind the agent.
        let near_head = groups.clone().filter(|&(area, _)| path.is_head_near(walker, area));
        let is_head_near = near_head.clone().next().is_some();
        let is_on_head = near_head.flat_map(|group| group.1).any(|edit| path.route().head.is_broken_by(edit));
        let trimmed = (walker.is_under_way() && is_on_head).then(|| path.trimmed(walker)).flatten();
        let path = trimmed.as_ref().unwrap_or(path);

        let harm_by = |(area, edits): (Area, &[Edit])| {
            let harm = |damage, edit, joint| Harm { damage, reason: reason_for(grid, edit), area, joint };
            let near_head = if is_head_near && path.is_head_near(walker, area) { edits } else { &[] };
            let in_head = worst(near_head, batch, |edit| path.is_head_broken_by(grid, walker, edit))
                .map(|edit| harm(Damage { head: Fault::by(edit), ..Damage::NONE }, edit, None));
            let in_tail = path.route().tail_near(area).filter_map(|route| {
                let edit = worst(edits, batch, |edit| route.is_broken_by(edit))?;
                Some(harm(Damage { tail: Fault::by(edit), ..Damage::NONE }, edit, Some(route.start())))
            });
            let on_ideal = || Some(path.bound.ideal.as_ref()?.tail_near(area).next()?.start());
            let outdated = || Harm { damage: Damage::NONE, reason: Reason::Shortcut, area, joint: on_ideal() };
            let broken = in_head.into_iter().chain(in_tail).reduce(Harm::and);
            broken.or_else(|| path.is_outdated_by(area, edits).then(outdated))
        };
        let mut harm = None::<Harm>;
        for more in groups.filter_map(harm_by) {
            if harm.insert(harm.map_or(more, |harm| harm.and(more))).damage.head >= batch.worst {
                break;
            }
        }
        (trimmed.is_some() || harm.is_some()).then(|| Effect::Touched(trimmed.map(Box::new), harm))
    }

    fn break_path(&mut self, agent: AgentId, damage: Damage, reason: Reason) {
        let course = &mut self.courses[agent.index()];
        course.path_state = match std::mem::take(&mut course.path_state) {
            PathState::Sound(path) => {
                course.asking = Some((reason, self.stats.passes));
                self.repairs.push(agent, Urgency::Broken);
                PathState::Broken(path, damage)
            }
            PathState::Broken(path, earlier) => PathState::Broken(path, damage.and(earlier)),
            other => other,
        };
        self.changed.insert(agent);
        if !damage.leaves_line_legal() {
            self.stop_for_repair(agent);
        }
    }
}

/// Of the edits that break a path, the first one that causes the worst fault.
fn worst<'a>(edits: &'a [Edit], batch: &Batch, breaks_path: impl Fn(&Edit) -> bool) -> Option<&'a Edit> {
    let doing = |fault| edits.iter().find(|edit| Fault::by(edit) == fault && breaks_path(edit));
    doing(batch.worst).or_else(|| (batch.worst == Fault::Illegal).then(|| doing(Fault::Mispriced))?)
}

fn reason_for(grid: &Grid, edit: &Edit) -> Reason {
    let ground = grid.ground(edit.cell);
    match () {
        () if edit.eases => Reason::Shortcut,
        () if ground.is_open() && ground.arrow().is_none() => Reason::Dearer,
        () => Reason::Blocked,
    }
}
