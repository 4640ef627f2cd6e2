//! The queue of path requests, served within a budget each tick.
//!
//! Requests are dealt to a fixed number of lanes, which run in parallel over the shared map and
//! write nothing to it. Their results are then applied lane by lane, so the outcome is the same on
//! any number of threads.

mod lane;
mod serve;

use std::collections::BTreeMap;

use bevy::prelude::*;

pub(super) use serve::serve;

use super::{Journey, Priority, Reason, agent::Serial};
use crate::nav::{Algorithm, Trace};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Queue>()
        .init_resource::<serve::Lanes>()
        .init_resource::<NavSettings>()
        .init_resource::<NavStats>();
}

/// How the queue is served. Budgets count work and not time, so every machine gives the same results.
#[derive(Resource, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct NavSettings {
    /// How to search.
    pub algorithm: Algorithm,
    /// The nodes that may be expanded in a tick, with smoothing charged in the same unit. A longer
    /// search goes on in the next tick.
    pub expansions_per_tick: u64,
    /// The requests that may be taken up in a tick.
    pub requests_per_tick: usize,
}

impl Default for NavSettings {
    fn default() -> Self {
        Self { algorithm: Algorithm::default(), expansions_per_tick: 20_000, requests_per_tick: 256 }
    }
}

/// What the queue has done since the map was built.
#[derive(Resource, Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct NavStats {
    /// Agents' requests answered.
    pub requests: u64,
    /// Those that the cache answered.
    pub cache_hits: u64,
    /// Those that took a search of their own.
    pub searches: u64,
    /// Those that shared the search of an equal request.
    pub merged: u64,
    /// Those made because the map changed.
    pub reroutes: u64,
    /// Nodes expanded.
    pub expanded: u64,
    /// Cells changed.
    pub map_edits: u64,
    /// Requests in the queue now.
    pub waiting: usize,
}

/// Put this on an agent to keep a record of the last search that was run for it.
#[derive(Component, Clone, Debug, Default, Deref)]
pub struct SearchTrace(Trace);

/// An agent's place in the queue. What it asks is read when it is served, so it is never stale.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ticket {
    /// The tick by which it should be served, and a tie-break.
    place: (u64, Serial),
    reason: Reason,
    /// Set once the agent has walked off the route of a search that took several ticks.
    pub stand_still: bool,
}

#[derive(Resource, Default)]
pub(super) struct Queue {
    waiting: BTreeMap<(u64, Serial), Entity>,
    tick: u64,
}

impl Queue {
    /// Asks for a route for the journey's order. Asking again never loses an earlier place.
    pub fn ask(&mut self, entity: Entity, serial: Serial, journey: &mut Journey, reason: Reason) {
        let ordered = journey.order.map(|order| order.priority).unwrap_or_default();
        let priority = match reason {
            Reason::Blocked | Reason::Displaced => Priority::High,
            Reason::Shortcut => Priority::Low,
            Reason::Ordered | Reason::Dearer | Reason::CutOff => ordered,
        };
        let delay = match priority {
            Priority::High => 0,
            Priority::Normal => 8,
            Priority::Low => 60,
        };
        let mut ticket = Ticket { place: (self.tick + delay, serial), reason, stand_still: false };
        if let Some(earlier) = journey.ticket {
            self.waiting.remove(&earlier.place);
            ticket.place = ticket.place.min(earlier.place);
            if reason == Reason::Shortcut {
                ticket = earlier;
            }
        }
        self.waiting.insert(ticket.place, entity);
        journey.ticket = Some(ticket);
    }

    /// Ends the journey: its order, its route and any request.
    pub fn cancel(&mut self, journey: &mut Journey) {
        self.withdraw(journey);
        journey.drop_route();
        (journey.order, journey.failure, journey.rejoining, journey.in_formation) = (None, None, false, false);
    }

    fn withdraw(&mut self, journey: &mut Journey) -> Option<Ticket> {
        journey.ticket.take().inspect(|ticket| {
            self.waiting.remove(&ticket.place);
        })
    }
}
