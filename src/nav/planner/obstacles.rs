//! Routes round solid agents that hold their ground. Those are walls only to other solid agents, so they are
//! put on the map for a few searches and taken off again.

use glam::Vec2;

use super::{AgentId, Host, LastAnswer, Planner, Reason, bound::Bound, path::Path, walker::Walker};
use crate::nav::{Cell, Ground, Request};

impl Planner {
    /// Routes each agent from its point with `obstacles` as walls, until a third of a tick's budget is spent. Returns
    /// whether a way round was found, for each agent that had its turn.
    pub(in crate::nav) fn route_round(&mut self, agents: &[(AgentId, Vec2)], obstacles: &[Cell]) -> Vec<bool> {
        self.invalidate(Host::ALONE);
        let grid = &mut self.navigator.grid;
        let obstacles: Vec<_> = obstacles.iter().copied().filter(|&place| grid.contains(place)).collect();
        let beneath: Vec<_> = obstacles.iter().map(|&place| grid.swap_ground(place, Ground::WALL)).collect();
        let limit = self.stats.expanded + self.settings.expansions_per_tick / 3;
        let search =
            |&(agent, point)| (self.stats.expanded <= limit).then(|| self.search_round(agent, point).is_some());
        let found = agents.iter().map_while(search).collect();
        for (place, ground) in obstacles.into_iter().zip(beneath).rev() {
            self.navigator.grid.swap_ground(place, ground);
        }
        found
    }

    fn search_round(&mut self, agent: AgentId, point: Vec2) -> Option<()> {
        let (plan, start) = (&self.plans[agent.index()], Cell::containing(point));
        let request = plan.order?.request(start, self.settings.algorithm);
        let goal = plan.path().filter(|_| plan.falls_short()).map_or(request.goal, |path| path.route().goal());
        let request = Request { goal, bypass_cache: true, partial: false, ..request };
        let answer = self.navigator.search_only(request, plan.goals().map(AsRef::as_ref));
        self.stats.expanded += answer.expanded + super::lane::ANSWER_WORK;
        self.stats.searches += 1;
        let style = self.details[agent.index()].style(usize::MAX);
        let path = Path::draw(self.grid(), point, answer.result.ok()?.into(), style, Bound::default());
        self.walkers[agent.index()] = Walker::at(point);
        self.follow_answer(agent, path);
        self.close_request(
            agent,
            LastAnswer { reason: Reason::Crowded, source: answer.source, expanded: answer.expanded },
        );
        Some(())
    }
}
