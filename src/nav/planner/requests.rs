//! Orders, and each agent's place in the queue.

use super::{
    AgentId, Destination, LastAnswer, Planner, Priority, Reason,
    queue::{Rank, Ticket},
    trip::Way,
};
use crate::nav::cost;

impl Planner {
    /// Sends an agent somewhere. It gets its line from a later [`Self::plan`].
    pub fn order(&mut self, agent: AgentId, destination: Destination) {
        self.order_because(agent, destination, Reason::Ordered);
    }

    pub(crate) fn order_because(&mut self, agent: AgentId, destination: Destination, reason: Reason) {
        let old_goal = self.plans[agent.index()].order.replace(destination).map(|old| old.cell);
        if let Some(goal) = old_goal {
            self.shared.leave(goal);
        }
        self.shared.join(destination.cell);
        // The same order again keeps a line in progress, to be compared with the answer.
        if old_goal != Some(destination.cell) || !self.walkers[agent.index()].is_under_way() {
            self.stop(agent);
            self.plans[agent.index()].way = Way::None;
        }
        self.enqueue(agent, reason, destination.priority);
    }

    /// Stops an agent where it is, and ends its order.
    pub fn cancel(&mut self, agent: AgentId) {
        self.stop(agent);
        let plan = &mut self.plans[agent.index()];
        plan.way = Way::None;
        plan.order.take().into_iter().for_each(|order| self.shared.leave(order.cell));
        self.withdraw(agent);
    }

    /// Queues an agent that needs an answer whatever its bound.
    pub(super) fn enqueue(&mut self, agent: AgentId, reason: Reason, priority: Priority) {
        let (now, version) = (self.stats.passes, self.history.version);
        self.queue.ask(agent, Ticket::new(Rank::Due(now + priority.delay()), version));
        self.plans[agent.index()].asking = Some((reason, now));
        self.changed.insert(agent);
    }

    /// Queues an agent that might do better than it is doing.
    pub(super) fn want(&mut self, agent: AgentId, reason: Reason) {
        self.plans[agent.index()].asking.get_or_insert((reason, self.stats.passes));
        self.reconsider(agent);
    }

    /// Ranks a waiting agent by its bound as it now is.
    pub(super) fn reconsider(&mut self, agent: AgentId) {
        let (plan, walker) = (&self.plans[agent.index()], &self.walkers[agent.index()]);
        let share = match &plan.way {
            _ if plan.is_shut_out() => f64::INFINITY,
            Way::Sound(path) => cost::to_tiles(path.bound.gap) / walker.remaining.max(1.0),
            // Its repair, or its answer, is already on the way.
            _ => return,
        };
        if plan.asking.is_some() && share > 0.0 {
            self.queue.ask(agent, Ticket::new(Rank::of_share(share), self.history.version));
            self.note_change(agent);
        } else if !self.queue.is_urgent(agent) {
            self.withdraw(agent);
        }
    }

    pub(super) fn close_request(&mut self, agent: AgentId, answer: LastAnswer) {
        self.answered.push(agent);
        self.stats.requests += 1;
        self.stats.reroutes += u64::from(!matches!(answer.reason, Reason::Ordered | Reason::CutOff));
        self.plans[agent.index()].last_answer = Some(answer);
        self.withdraw(agent);
    }

    pub(super) fn withdraw(&mut self, agent: AgentId) {
        self.queue.withdraw(agent);
        self.plans[agent.index()].asking = None;
        self.note_change(agent);
    }

    fn note_change(&mut self, agent: AgentId) {
        let (plan, walker) = (&self.plans[agent.index()], &self.walkers[agent.index()]);
        let may_widen = plan.path().is_some_and(|path| walker.is_under_way() && path.bound.widest() > path.bound.gap);
        self.improvable.set(agent, may_widen || plan.is_shut_out());
        self.changed.insert(agent);
    }
}
