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
use crate::nav::{Algorithm, Request, Trace};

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
    /// search goes on in the next tick. While the map changes on every tick it would have to start
    /// again, so it may overrun instead.
    pub expansions_per_tick: u64,
    /// The requests that may be taken up in a tick.
    pub requests_per_tick: usize,
    /// The blocked agents that may be given a stopgap detour in a tick, if their requests are still
    /// in the queue. At zero they stand until they have the cheapest route.
    pub detours_per_tick: usize,
    /// The cells that may be measured for landmarks in a tick. A map takes about 20 for each of its own.
    pub preparation_per_tick: u64,
}

impl Default for NavSettings {
    fn default() -> Self {
        Self {
            algorithm: Algorithm::default(),
            expansions_per_tick: 10_000,
            requests_per_tick: 256,
            detours_per_tick: 200,
            preparation_per_tick: 30_000,
        }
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
    /// Those of them that are for more than a shortcut.
    pub(crate) urgent: usize,
    /// Planning passes so far.
    pub(crate) passes: u64,
}

/// Put this on an agent to keep a record of the last search that was run for it.
#[derive(Component, Clone, Debug, Default)]
pub(crate) struct SearchTrace {
    /// `None` until there has been one.
    pub request: Option<Request>,
    pub trace: Trace,
}

/// An agent's place in the queue. What it asks is read when it is served, so it is never stale.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ticket {
    place: Place,
    pub reason: Reason,
    /// The tick on which it was first asked for this reason.
    pub since: u64,
    /// Set once the agent has walked off the route of a search that took several ticks.
    pub stand_still: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    /// A search to better a usable line, which gets the budget that others leave.
    is_spare: bool,
    /// The tick by which it should be served.
    due: u64,
    serial: Serial,
}

#[derive(Resource, Default)]
pub(super) struct Queue {
    waiting: BTreeMap<Place, Entity>,
    tick: u64,
    /// The tick on which the map was built.
    born: u64,
}

impl Queue {
    /// Asks for a route for the journey's order. Asking again never loses an earlier place.
    pub fn ask(&mut self, entity: Entity, serial: Serial, journey: &mut Journey, reason: Reason) {
        let ordered = journey.order.map(|order| order.priority).unwrap_or_default();
        let priority = match reason {
            Reason::Blocked | Reason::Displaced => Priority::High,
            Reason::Shortcut | Reason::Detoured => Priority::Low,
            Reason::Ordered | Reason::Dearer | Reason::CutOff => ordered,
        };
        let delay = match priority {
            Priority::High => 0,
            Priority::Normal => 8,
            Priority::Low => 60,
        };
        let place =
            Place { is_spare: matches!(reason, Reason::Shortcut | Reason::Detoured), due: self.tick + delay, serial };
        let mut ticket = Ticket { place, reason, since: self.tick, stand_still: false };
        if let Some(earlier) = journey.ticket {
            if reason == Reason::Shortcut {
                return;
            }
            self.waiting.remove(&earlier.place);
            ticket.place = ticket.place.min(earlier.place);
        }
        self.waiting.insert(ticket.place, entity);
        journey.ticket = Some(ticket);
    }

    /// Ends the journey: its order, its route and any request.
    pub fn cancel(&mut self, journey: &mut Journey) {
        self.withdraw(journey);
        journey.drop_route();
        journey.slot = None;
        (journey.order, journey.failure, journey.rejoining, journey.in_formation) = (None, None, false, false);
    }

    pub fn now(&self) -> u64 {
        self.tick
    }

    /// Everyone who is waiting for more than a shortcut, in order.
    pub fn urgent(&self) -> impl Iterator<Item = Entity> {
        self.waiting.iter().take_while(|entry| !entry.0.is_spare).map(|entry| *entry.1)
    }

    pub fn withdraw(&mut self, journey: &mut Journey) -> Option<Ticket> {
        journey.ticket.take().inspect(|ticket| {
            self.waiting.remove(&ticket.place);
        })
    }
}
