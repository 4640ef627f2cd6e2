//! The queue of agents that want a search: first those with no line, then those whose line may be furthest from the
//! cheapest.

use std::{cmp::Reverse, collections::BTreeSet};

use super::AgentId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub(super) enum Rank {
    /// The agent has a new order or no line, and is due to be served by this planning pass.
    Due(u64),
    /// The agent's bound divided by its remaining cost, as float bits so that it can be ordered.
    Gap(Reverse<u32>),
}

impl Rank {
    pub fn of_share(share: f64) -> Self {
        Self::Gap(Reverse((share as f32).to_bits()))
    }
}

#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub(super) struct Ticket {
    pub rank: Rank,
    /// An answer that was found on an older version of the map than this is of no use to the agent.
    pub version: u64,
    /// Set once a route could not be fitted to the live map, since a route on the ideal map would not fit either.
    pub is_live_only: bool,
}

impl Ticket {
    pub fn new(rank: Rank, version: u64) -> Self {
        Self { rank, version, is_live_only: false }
    }
}

#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub(super) struct Queue {
    order: BTreeSet<(Rank, AgentId)>,
    tickets: Vec<Option<Ticket>>,
    urgent: usize,
}

impl Queue {
    /// Queues an agent. Asking again keeps an earlier due time and version, so that no agent starves.
    pub fn ask(&mut self, agent: AgentId, mut ticket: Ticket) {
        if let Some(earlier) = self.withdraw(agent) {
            ticket = Ticket { rank: ticket.rank, ..earlier };
            if let Rank::Due(_) = earlier.rank {
                ticket.rank = ticket.rank.min(earlier.rank);
            }
        }
        self.tickets.resize(self.tickets.len().max(agent.index() + 1), None);
        self.tickets[agent.index()] = Some(ticket);
        self.order.insert((ticket.rank, agent));
        self.urgent += usize::from(matches!(ticket.rank, Rank::Due(_)));
    }

    /// Keeps the agent's place in the queue, but requires an answer on the live map at `version`.
    pub fn renew(&mut self, agent: AgentId, version: u64) {
        self.tickets[agent.index()]
            .iter_mut()
            .for_each(|ticket| (ticket.version, ticket.is_live_only) = (version, true));
    }

    pub fn withdraw(&mut self, agent: AgentId) -> Option<Ticket> {
        let ticket = self.tickets.get_mut(agent.index())?.take()?;
        self.order.remove(&(ticket.rank, agent));
        self.urgent -= usize::from(matches!(ticket.rank, Rank::Due(_)));
        Some(ticket)
    }

    pub fn ticket(&self, agent: AgentId) -> Option<Ticket> {
        *self.tickets.get(agent.index())?
    }

    pub fn is_urgent(&self, agent: AgentId) -> bool {
        self.ticket(agent).is_some_and(|ticket| matches!(ticket.rank, Rank::Due(_)))
    }

    /// The agents that are due if `urgent`, or else the other waiting agents, worst first.
    pub fn waiting(&self, urgent: bool) -> impl Iterator<Item = AgentId> {
        let first_gap = (Rank::Gap(Reverse(u32::MAX)), AgentId(0));
        (if urgent { self.order.range(..first_gap) } else { self.order.range(first_gap..) }).map(|entry| entry.1)
    }

    pub fn len(&self) -> usize {
        self.order.len()
    }

    pub fn urgent(&self) -> usize {
        self.urgent
    }
}
