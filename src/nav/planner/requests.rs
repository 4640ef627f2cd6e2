//! Orders, and each agent's place in the queue.

use std::sync::Arc;

use super::{
    AgentId, AgentState, Destination, LastAnswer, Planner, Priority, Reason,
    bound::Bound,
    queue::{Rank, Ticket},
    shared::Goal,
    trip::{Course, Ending, PathState},
};
use crate::nav::{Cell, Goals, cost};

/// What taking in a new order costs in a crowd, in nodes expanded.
const ORDER_WORK: u64 = 3;

impl Planner {
    /// Sends an agent to a destination. The agent gets its line from a later [`Self::plan`].
    pub fn order(&mut self, agent: AgentId, destination: Destination) {
        self.order_because(agent, destination, Reason::Ordered);
    }

    /// Sends an agent to the cheapest cell that would do. The choice is made again when the map changes.
    pub fn order_any(&mut self, agent: AgentId, goals: Goals, priority: Priority) {
        self.order_any_like(agent, goals, Destination { priority, ..Destination::new(Cell::NOWHERE) });
    }

    /// Orders an agent to any of `goals`, with every option but the cell copied from `model`.
    pub(crate) fn order_any_like(&mut self, agent: AgentId, goals: Goals, model: Destination) {
        let end = self.trip(agent).goal().filter(|&end| goals.accepts(self.grid(), end));
        self.begin_order(agent, Some(goals));
        self.send(agent, Destination { cell: end.unwrap_or(Cell::NOWHERE), ..model }, Reason::Ordered);
    }

    /// Like [`Self::order_any_like`], for the same order once its goals have moved. The agent does not stop to wait.
    pub(crate) fn move_goals(&mut self, agent: AgentId, goals: Goals, model: Destination) {
        let trip = self.trip(agent);
        let Some(end) = trip.route_end().filter(|_| trip.goals().is_some_and(|old| *old != goals)) else {
            return self.order_any_like(agent, goals, model);
        };
        if trip.state() == AgentState::Arrived && goals.is_reached_at(self.grid(), end) {
            self.change_goal(agent, |course| course.goals = Some(Arc::new(goals)));
            return self.changed.insert(agent);
        }
        let is_outdated = !goals.accepts(self.grid(), end);
        self.begin_order(agent, Some(goals));
        self.send(agent, Destination { cell: end, ..model }, Reason::Ordered);
        self.courses[agent.index()].ending = if is_outdated { Ending::Outdated } else { Ending::AtGoal };
    }

    pub(crate) fn order_because(&mut self, agent: AgentId, destination: Destination, reason: Reason) {
        self.begin_order(agent, None);
        self.send(agent, destination, reason);
    }

    fn begin_order(&mut self, agent: AgentId, goals: Option<Goals>) {
        self.needing_sight.set(agent, goals.as_ref().is_some_and(Goals::needs_sight));
        if goals.is_some() || self.courses[agent.index()].goals.is_some() {
            self.forget_bound(agent);
        }
        self.change_goal(agent, |course| course.goals = goals.map(Arc::new));
        let course = &mut self.courses[agent.index()];
        (course.ending, course.orders) = (Ending::AtGoal, course.orders.wrapping_add(1));
    }

    /// Drops an agent's bound. Call this when the agent's goals change, since the bound was for the old ones.
    pub(super) fn forget_bound(&mut self, agent: AgentId) {
        if let PathState::Sound(path) | PathState::Broken(path, _) = &mut self.courses[agent.index()].path_state {
            path.bound = Bound::of(path.route().cost());
        }
    }

    fn send(&mut self, agent: AgentId, destination: Destination, reason: Reason) {
        // An order to the same goal keeps the agent on its line, to be compared with the new answer.
        if self.replace_order(agent, destination) != Some(destination.cell)
            || !self.walkers[agent.index()].is_under_way()
            || (!destination.partial && self.courses[agent.index()].falls_short())
        {
            self.stop(agent);
            self.courses[agent.index()].path_state = PathState::None;
        }
        self.intake += ORDER_WORK * u64::from(self.details[agent.index()].style(self.spans_to_draw()).is_crowded());
        self.enqueue(agent, reason, destination.priority);
    }

    /// Replaces the agent's order, and returns the old order's cell.
    pub(super) fn replace_order(&mut self, agent: AgentId, destination: Destination) -> Option<Cell> {
        self.change_goal(agent, |course| course.order.replace(destination)).map(|old| old.cell)
    }

    /// Every change to an agent's order or goals goes through here, to keep count of who shares each goal.
    fn change_goal<T>(&mut self, agent: AgentId, change: impl FnOnce(&mut Course) -> T) -> T {
        let course = &mut self.courses[agent.index()];
        let (old, result) = (Goal::of(course), change(course));
        self.shared.move_agent(old, Goal::of(course));
        result
    }

    /// Drops an agent's route, and queues it.
    pub(in crate::nav) fn ask_afresh(&mut self, agent: AgentId, reason: Reason) {
        let course = &mut self.courses[agent.index()];
        if course.order.is_none() {
            return;
        }
        if !matches!(course.path_state, PathState::Failed(_)) {
            course.path_state = PathState::None;
        }
        self.stop(agent);
        self.enqueue(agent, reason, Priority::High);
    }

    /// Stops an agent where it is, and ends its order.
    pub fn cancel(&mut self, agent: AgentId) {
        self.begin_order(agent, None);
        self.stop(agent);
        self.change_goal(agent, |course| (course.order, course.path_state) = (None, PathState::None));
        self.withdraw(agent);
    }

    /// Queues an agent as urgent: it is served before those that only want a cheaper route.
    pub(super) fn enqueue(&mut self, agent: AgentId, reason: Reason, priority: Priority) {
        let (now, version) = (self.stats.passes, self.history.version);
        self.queue.ask(agent, Ticket::new(Rank::Due(now + priority.delay()), version));
        self.courses[agent.index()].asking = Some((reason, now));
        self.changed.insert(agent);
    }

    /// Queues an agent that may have a cheaper route than its present one.
    pub(super) fn queue_to_improve(&mut self, agent: AgentId, reason: Reason) {
        self.courses[agent.index()].asking.get_or_insert((reason, self.stats.passes));
        self.reconsider(agent);
    }

    /// Moves a waiting agent to the place in the queue that its present bound gives it.
    pub(super) fn reconsider(&mut self, agent: AgentId) {
        let (course, walker) = (&self.courses[agent.index()], &self.walkers[agent.index()]);
        let share = match &course.path_state {
            _ if course.is_shut_out() => f64::INFINITY,
            PathState::Sound(path) => cost::to_tiles(path.bound.likely_gain()) / walker.remaining().max(1.0),
            // The agent's repair, or its answer, is already on the way.
            _ => return,
        };
        if course.asking.is_some() && share > 0.0 {
            self.queue.ask(agent, Ticket::new(Rank::of_share(share), self.history.version));
            self.note_change(agent);
        } else if !self.queue.is_urgent(agent) {
            self.withdraw(agent);
        }
    }

    pub(super) fn close_request(&mut self, agent: AgentId, answer: LastAnswer) {
        self.answered.push(agent);
        self.stats.requests += 1;
        self.stats.reroutes += u64::from(!matches!(answer.reason, Reason::Ordered | Reason::CutOff | Reason::Crowded));
        self.courses[agent.index()].last_answer = Some(answer);
        self.withdraw(agent);
    }

    pub(super) fn withdraw(&mut self, agent: AgentId) {
        self.queue.withdraw(agent);
        self.courses[agent.index()].asking = None;
        self.note_change(agent);
    }

    fn note_change(&mut self, agent: AgentId) {
        let (course, walker) = (&self.courses[agent.index()], &self.walkers[agent.index()]);
        let may_widen = course.unfinished_path(walker).is_some_and(|(path, _)| path.bound.widest > path.bound.gap);
        self.improvable.set(agent, may_widen || course.is_shut_out());
        self.summarise_route(agent);
        self.changed.insert(agent);
    }
}
