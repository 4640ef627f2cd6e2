//! What an agent is asked to do, and what it reports.

#[cfg(feature = "plugin")]
use bevy::prelude::*;

use crate::nav::{Algorithm, CLEARANCE, Cell, Grid, NoRoute, Request, Source};

/// A destination's offset within its tile is stored in this many steps to the tile.
const STEPS: f32 = 4096.0;

/// How soon a request is served. One that has waited long enough goes before newer ones of any
/// priority, so none starves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
#[cfg_attr(feature = "plugin", derive(bevy::prelude::Reflect))]
pub enum Priority {
    /// Served ahead of normal and low requests made at the same time.
    High,
    /// Ranked as a high request made 8 ticks later.
    #[default]
    Normal,
    /// Ranked as a high request made 60 ticks later.
    Low,
}

impl Priority {
    pub(super) fn delay(self) -> u64 {
        match self {
            Self::High => 0,
            Self::Normal => 8,
            Self::Low => 60,
        }
    }
}

/// Where an agent should go. In Bevy, insert or change it to give an order, and remove it to cancel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "plugin", derive(Component, Reflect), reflect(Component))]
#[non_exhaustive]
pub struct Destination {
    /// The goal.
    pub cell: Cell,
    /// How soon the request is served.
    pub priority: Priority,
    /// See [`Request::partial`].
    pub partial: bool,
    /// See [`Request::bypass_cache`].
    pub bypass_cache: bool,
    /// See [`Request::limit`].
    pub limit: Option<u64>,
    /// The exact point to stop at, from the centre of `cell`, in units of `1 / STEPS` tiles.
    pub(crate) offset: [i16; 2],
}

impl Destination {
    /// An order to go all the way to `cell`.
    pub fn new(cell: Cell) -> Self {
        Self { cell, priority: Priority::default(), partial: false, bypass_cache: false, limit: None, offset: [0; 2] }
    }

    /// An order to go to a point in tiles. Beside a wall the agent stops where it has room, and one
    /// that keeps to cells stops at the centre.
    pub fn at_point(point: glam::Vec2) -> Self {
        let point = Cell::tamed(point);
        let cell = Cell::containing(point);
        let offset =
            ((point - cell.centre()).clamp_length_max(1.0) * STEPS).round().to_array().map(|steps| steps as i16);
        Self { offset, ..Self::new(cell) }
    }

    /// Where the agent should come to rest, unless that is the cell's centre.
    pub(super) fn resting_point(self, grid: &Grid) -> Option<glam::Vec2> {
        let offset = (self.offset != [0; 2]).then(|| glam::Vec2::from(self.offset.map(f32::from)) / STEPS)?;
        let (centre, always_clear) = (self.cell.centre(), glam::Vec2::splat(0.49 - CLEARANCE));
        Some(
            centre + if grid.has_room_at(centre + offset) { offset } else { offset.clamp(-always_clear, always_clear) },
        )
    }

    pub(super) fn request(self, start: Cell, algorithm: Algorithm) -> Request {
        let Self { cell: goal, partial, bypass_cache, limit, .. } = self;
        Request { start, goal, algorithm, bypass_cache, partial, limit }
    }
}

/// Why an agent asked for a route.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) enum Reason {
    /// The agent was given a destination.
    Ordered,
    /// An edit blocked the agent's line.
    Blocked,
    /// An edit made the agent's line dearer.
    Dearer,
    /// An edit may have opened a better way.
    Shortcut,
    /// The agent was blocked, and has been walking a repaired line that may not be the cheapest.
    Detoured,
    /// The agent was teleported, or moved out of a wall.
    Displaced,
    /// The agent had no clear line to its place in formation.
    CutOff,
    /// Other solid agents were in the agent's way, or on its goal.
    Crowded,
}

/// How an agent's latest request was answered.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct LastAnswer {
    /// Why the agent asked for a route.
    pub reason: Reason,
    /// Where the answer came from.
    pub source: Source,
    /// The nodes expanded to find the answer.
    pub expanded: u64,
}

/// What an agent is doing or, if it is not moving, why not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AgentState {
    /// The agent has nowhere to go.
    Idle,
    /// The agent's request is in the queue.
    Waiting,
    /// The agent is walking.
    Moving,
    /// The agent is inside a portal until the hop's cost is spent.
    InPortal,
    /// The agent is solid, and waits for another solid agent to pass or to make way.
    Queuing,
    /// The agent is solid, and has no way round a solid agent that holds its ground, or is of another team.
    Blocked,
    /// The plugin's `Agent::held` is set.
    Held,
    /// The agent is at its place beside its leader.
    InFormation,
    /// The agent is with its leader, but its own place has no room or has yet to catch up.
    OutOfPlace,
    /// The agent is at its destination.
    Arrived,
    /// The agent is at the end of a partial route, and goes on if a way opens.
    AsNearAsPossible,
    /// The agent has no route, and asks again when the map gets easier.
    NoRoute(NoRoute),
    /// In the plugin, the agent's map does not exist or was refused.
    NoMap,
}
