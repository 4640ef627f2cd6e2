//! Repairs busy goals' distance fields in the same pass as an edit. One repair gives all their agents exact routes.

use std::{collections::BTreeMap, sync::Arc};

use super::{
    AgentId, Host, Planner,
    path::{Damage, Path},
    serve::is_plain,
    shared::{Field, Layer},
    trip::PathState,
    walker::Walker,
};
use crate::nav::{Cell, Grid, chain::Chain, cost::Cost, field::DistanceField};

/// The budget saved for field repairs is capped at this many passes' worth.
const PASSES_SAVED: u64 = 3;
/// How many times the repair budget is shared out, so that one field can use what another leaves.
const ROUNDS: usize = 3;

impl Planner {
    /// Saves an idle pass's budget for repairing fields after the next edit.
    pub(super) fn save_budget(&mut self) {
        let budget = if self.shared.fields.is_empty() { 0 } else { self.settings.expansions_per_tick };
        self.shared.savings = self.shared.savings.saturating_add(budget).min(budget.saturating_mul(PASSES_SAVED));
    }

    pub(super) fn repair_fields(&mut self, host: Host) {
        let mut cells = std::mem::take(&mut self.shared.savings).saturating_mul(DistanceField::CELLS_PER_EXPANSION);
        let (grid, history) = (self.navigator.grid(), &self.history);
        let fields = self.shared.busy_fields().filter(|(_, field)| history.remembers(field.version));
        let mut unfinished: Vec<_> = fields.map(|(_, field)| (field, 0)).collect();
        for _ in 0..ROUNDS {
            let Some(share) = cells.checked_div(unfinished.len() as u64).filter(|&share| share > 0) else { break };
            host.each(unfinished.iter_mut(), |(field, left)| {
                field.catch_up(grid, history);
                *left = share;
                Arc::make_mut(&mut field.distances).recover(grid, left);
            });
            cells = unfinished.extract_if(.., |(_, left)| *left > 0).map(|(_, left)| left).sum();
        }
    }

    /// The cheapest cost between two cells, if a field knows it.
    pub(super) fn known_cost(&self, start: Cell, goal: Cell) -> Option<Cost> {
        let field =
            self.shared.fields.get(&(Layer::Live, goal)).filter(|field| field.version == self.history.version)?;
        field.distances.settled_cost(self.grid(), start)
    }

    /// Removes from `agents` those that a field can repair. Returns each with its new path, or `None` to keep the old.
    pub(super) fn repair_by_fields(&mut self, agents: &mut Vec<AgentId>, host: Host) -> Vec<(AgentId, Option<Path>)> {
        let (grid, version, algorithm) = (self.navigator.grid(), self.history.version, self.settings.algorithm);
        let fields = self.shared.busy_fields().filter(|(_, field)| field.version == version);
        let mut parts: BTreeMap<_, _> = fields.map(|(goal, field)| (goal, (field, Vec::new(), Vec::new()))).collect();
        if parts.is_empty() {
            return Vec::new();
        }
        agents.retain(|&agent| {
            let plan = &self.plans[agent.index()];
            let request = plan
                .request(Cell::default(), algorithm)
                .filter(|(request, _)| is_plain(request) && plan.goals().is_none());
            request.and_then(|(request, _)| parts.get_mut(&request.goal)).map(|part| part.1.push(agent)).is_none()
        });
        host.each(parts.iter_mut().filter(|part| !part.1.1.is_empty()), |(&goal, (field, waiting, repaired))| {
            waiting.retain(|&agent| {
                let (path, is_broken) = match &self.plans[agent.index()].path_state {
                    PathState::Sound(path) => (path, false),
                    PathState::Broken(path, Damage::Tail) => (path, true),
                    _ => return true,
                };
                let Some(new) = with_new_tail(field, (grid, version), goal, path, &self.walkers[agent.index()]) else {
                    return true;
                };
                repaired.push((agent, (is_broken || new.route().cost() < path.route().cost()).then_some(new)));
                false
            });
        });
        agents.extend(parts.values().flat_map(|part| &part.1));
        parts.into_values().flat_map(|part| part.2).collect()
    }
}

fn with_new_tail(
    field: &mut Field,
    (grid, version): (&Grid, u64),
    goal: Cell,
    path: &Path,
    walker: &Walker,
) -> Option<Path> {
    let old = Some(path.route())
        .filter(|old| old.has_tail() && old.goal() == goal && field.distances.is_settled(grid, old.head.goal()))?;
    let mut path =
        path.with_route(Chain::new(old.head.clone(), field.tail_from(grid, version, [old.head.goal(), goal])?));
    let (anchor, cost) = path.anchor(walker);
    if let Some(cheapest) = field.distances.settled_cost(grid, anchor) {
        path.bound.gap = cost.saturating_sub(cheapest);
    }
    Some(path)
}
