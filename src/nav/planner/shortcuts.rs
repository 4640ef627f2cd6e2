//! Widens the bounds of the agents for whom an edit may have opened a cheaper route.

use super::{AgentId, Host, Planner, Reason, path::Path, trip::PathState};
use crate::nav::{Area, Cell, Cost, Edit, grid::edit::Eased};

/// Fewer agents than this are not worth waking a thread for.
const LEAST_SHARE: usize = 512;

/// The ends and cost of an agent's whole route. An edit that cannot beat the whole route cannot beat what is left of
/// it, which rules out most agents without reading their courses.
#[derive(Clone, Copy, Default, serde::Serialize, serde::Deserialize)]
pub(super) struct RouteSummary(Option<([Cell; 2], Cost)>);

impl Planner {
    /// Call this when an agent's route changes.
    pub(super) fn summarise_route(&mut self, agent: AgentId) {
        let course = &self.courses[agent.index()];
        let route = course.path().filter(|_| course.goals.is_none() && !course.falls_short()).map(Path::route);
        self.summaries[agent.index()] = RouteSummary(route.map(|route| ([route.start(), route.goal()], route.cost())));
    }

    /// Returns how many of the agents' bounds the edits have widened.
    pub(super) fn widen_bounds(&mut self, agents: &[AgentId], edits: &[Edit], host: Host) -> usize {
        if agents.is_empty() {
            return 0;
        }
        let eased = Eased::new(self.grid(), edits);
        let widened = host.filter_map(agents, LEAST_SHARE, |&agent| Some((agent, self.wider_gap(agent, &eased)?)));
        let count = widened.len();
        for (agent, gap) in widened {
            let course = &mut self.courses[agent.index()];
            if let (false, PathState::Sound(path) | PathState::Broken(path, _)) =
                (course.is_shut_out(), &mut course.path_state)
            {
                path.bound.widen(gap);
                self.changed.insert(agent);
            }
            if self.has_current_field(agent) {
                self.queue_repair(agent, Area::of(edits[0].cell));
            } else {
                self.queue_to_improve(agent, Reason::Shortcut);
            }
        }
        count
    }

    fn wider_gap(&self, agent: AgentId, eased: &Eased) -> Option<Cost> {
        if let RouteSummary(Some(([start, goal], cost))) = self.summaries[agent.index()]
            && (eased.cheapest(start, Some(goal)) >= cost || self.known_cost(start, goal) == Some(cost))
        {
            return None;
        }
        let (course, walker) = (&self.courses[agent.index()], &self.walkers[agent.index()]);
        if course.is_shut_out() {
            return Some(Cost::MAX);
        }
        let (path, _) = course.unfinished_path(walker)?;
        let (start, cost) = path.anchor(walker);
        // With several goals, a new way may lead to any of them.
        let onward = course.goals().zip(course.order).map(|(goals, order)| goals.onward_from(order.cell));
        let (goal, cost) = onward.map_or((Some(path.route().goal()), cost), |onward| (None, cost + onward));
        let known = goal.and_then(|goal| self.known_cost(start, goal));
        Some(cost.saturating_sub(eased.cheapest(start, goal).max(known.unwrap_or(0))).min(path.bound.widest))
            .filter(|&gain| gain > path.bound.gap)
    }
}
