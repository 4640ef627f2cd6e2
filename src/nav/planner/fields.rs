//! Repairs busy goals' distance fields after an edit. One repair gives all their agents exact routes.

use std::{collections::BTreeMap, sync::Arc};

use super::{
    AgentId, Host, Planner,
    path::{Damage, Fault, Path},
    repair::Outcome,
    serve::is_plain,
    shared::{Field, Goal, Layer},
    trip::Course,
    walker::Walker,
};
use crate::nav::{Algorithm, Cell, Chain, Cost, Grid};

/// With edits fewer passes apart than this, fields could not keep up, and agents take detours instead.
const QUIET_PASSES: u64 = 4;
const STORM_PASSES: u64 = 120;
/// About how many cells of a field are repaired in the time that a search expands one node.
const CELLS_PER_EXPANSION: u64 = 14;
/// How many times the repair budget is shared out, so that one field can use what another leaves.
const ROUNDS: usize = 3;

impl Planner {
    /// Tells the busy goals' distance fields of this pass's edits, unless the planner is still dealing with earlier
    /// edits.
    pub(super) fn begin_field_repairs(&mut self) {
        let now = self.stats.passes;
        let earlier = self.spell_of_edits.filter(|&[_, last]| now < last + QUIET_PASSES);
        self.spell_of_edits = Some([earlier.map_or(now, |[first, _]| first), now]);
        let is_quiet = earlier.is_none() && self.repairs.is_empty() && self.unchecked.is_empty();
        let (grid, history, mut is_any) = (self.navigator.grid(), &self.history, false);
        for (_, field) in self.shared.busy_fields().filter(|(_, field)| is_quiet && history.remembers(field.version)) {
            field.catch_up(grid, history);
            is_any = true;
        }
        self.shared.are_recovering = is_any;
    }

    /// Whether edits have come too fast for the live fields for so long that fields on the ideal map are worth their
    /// memory.
    pub(super) fn is_in_storm(&self) -> bool {
        self.spell_of_edits
            .is_some_and(|[first, last]| last >= first + STORM_PASSES && self.stats.passes < last + QUIET_PASSES)
    }

    /// Whether the agent's goal has a busy field that has taken in every edit, and so can repair the agent's path.
    pub(super) fn has_current_field(&self, agent: AgentId) -> bool {
        let course = &self.courses[agent.index()];
        let goal = field_goal(course, self.settings.algorithm)
            .filter(|&goal| !course.is_shut_out() && self.shared.is_busy(goal));
        let field = goal.and_then(|goal| self.shared.fields.get(&(Layer::Live, Goal::Cell(goal))));
        field.is_some_and(|field| field.version == self.history.version)
    }

    /// Goes on with the repair of the busy fields. Returns the work done.
    pub(super) fn repair_fields(&mut self, budget: u64, host: Host) -> u64 {
        let (grid, version) = (self.navigator.grid(), self.history.version);
        let is_wanted = self.shared.are_recovering;
        let fields = self.shared.busy_fields().filter(|(_, field)| is_wanted && field.version == version);
        let mut unfinished: Vec<_> = fields.map(|(_, field)| (field, 0)).collect();
        let mut cells = budget.saturating_mul(CELLS_PER_EXPANSION);
        for _ in 0..ROUNDS {
            let Some(share) = cells.checked_div(unfinished.len() as u64).filter(|&share| share > 0) else { break };
            host.each(unfinished.iter_mut(), |(field, left)| {
                *left = share;
                Arc::make_mut(&mut field.distances).recover(grid, left);
            });
            cells = unfinished.extract_if(.., |(_, left)| *left > 0).map(|(_, left)| left).sum();
        }
        self.shared.are_recovering = !unfinished.is_empty();
        budget.min(budget.saturating_mul(CELLS_PER_EXPANSION).saturating_sub(cells) / CELLS_PER_EXPANSION)
    }

    /// The cheapest cost between two cells, if a field knows it.
    pub(super) fn known_cost(&self, start: Cell, goal: Cell) -> Option<Cost> {
        let field = self.shared.fields.get(&(Layer::Live, Goal::Cell(goal)))?;
        field.distances.settled_cost(self.grid(), start).filter(|_| field.version == self.history.version)
    }

    /// Removes from `agents` those that a field can repair, and returns each with the outcome. The rest stay sorted.
    pub(super) fn repair_by_fields(&mut self, agents: &mut Vec<AgentId>, host: Host) -> Vec<(AgentId, Outcome)> {
        let (grid, version, algorithm) = (self.navigator.grid(), self.history.version, self.settings.algorithm);
        let fields = self.shared.busy_fields().filter(|(_, field)| field.version == version);
        let mut parts: BTreeMap<_, _> = fields.map(|(goal, field)| (goal, (field, Vec::new(), Vec::new()))).collect();
        if parts.is_empty() {
            return Vec::new();
        }
        agents.retain(|&agent| {
            let part = field_goal(&self.courses[agent.index()], algorithm).and_then(|goal| parts.get_mut(&goal));
            part.map(|part| part.1.push(agent)).is_none()
        });
        host.each(parts.iter_mut().filter(|part| !part.1.1.is_empty()), |(&goal, (field, waiting, repaired))| {
            waiting.retain(|&agent| {
                let walker = &self.walkers[agent.index()];
                let path =
                    self.courses[agent.index()].unfinished_path(walker).filter(|own| own.0.route().goal() == goal);
                let outcome = path.and_then(|path| repaired_by(field, (grid, version), path, walker));
                outcome.map(|outcome| repaired.push((agent, outcome))).is_none()
            });
        });
        agents.extend(parts.values().flat_map(|part| &part.1));
        agents.sort_unstable();
        parts.into_values().flat_map(|part| part.2).collect()
    }
}

/// The one cell that an agent is sent to, if its order has no option that a field would ignore.
fn field_goal(course: &Course, algorithm: Algorithm) -> Option<Cell> {
    let (request, goals) = course.request(Cell::default(), algorithm)?;
    (goals.is_none() && is_plain(&request)).then_some(request.goal)
}

/// Repairs a path by giving it a new tail from its goal's distance field. `None` if a new tail is not enough.
fn repaired_by(
    field: &mut Field,
    (grid, version): (&Grid, u64),
    (old, damage): (&Path, Damage),
    walker: &Walker,
) -> Option<Outcome> {
    let ((anchor, cost), joint) = (old.anchor(walker), old.route().head.goal());
    let cheapest = field.distances.settled_cost(grid, anchor);
    if damage == Damage::NONE && cheapest == Some(cost) {
        return Some(Outcome::Gap(0));
    }
    let onward = field.distances.settled_cost(grid, joint).filter(|_| damage.head == Fault::None)?;
    if damage == Damage::NONE && onward >= old.route().tail.cost() {
        return Some(Outcome::Gap(cost.saturating_sub(cheapest?)));
    }
    let mut path = old.with_route(Chain::new(old.route().head.clone(), field.tail_from(grid, version, joint)?));
    if let Some(cheapest) = cheapest {
        path.bound.gap = path.anchor(walker).1.saturating_sub(cheapest);
    }
    Some(Outcome::Path(path))
}
