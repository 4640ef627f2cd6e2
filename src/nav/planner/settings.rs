//! What a planner may spend, and what it has spent.

#[cfg(feature = "plugin")]
use bevy::prelude::*;

use crate::nav::Algorithm;

/// What a tick may spend: in Bevy, on all maps and kinds together. Budgets count work and not time, so every machine gives
/// the same results.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "plugin", derive(Resource, Reflect), reflect(Resource, Default))]
#[serde(default)]
#[non_exhaustive]
pub struct NavSettings {
    /// How to search. Only [`Algorithm::Auto`] lets agents share a distance field.
    pub algorithm: Algorithm,
    /// The nodes that may be expanded in a tick, with all other work that can wait charged in the same unit.
    /// Improving lines that agents already walk may use a third of this. What is left over goes on in the next tick.
    pub expansions_per_tick: u64,
    /// The requests that may be taken up in a tick.
    pub requests_per_tick: usize,
    /// The short searches round edits that may be run in a tick, to repair lines. One may serve everyone on a road.
    /// At zero a blocked agent stands until the queue has found it a new route.
    pub detours_per_tick: usize,
    /// The cells that may be measured for landmarks in a tick. Measuring a map takes about 40 for each of its cells.
    /// Repairs to the landmarks after an edit come out of this budget too.
    pub preparation_per_tick: u64,
    /// The bytes that the distance fields of shared goals may take in all, at 8 a cell each.
    pub field_memory: usize,
}

impl Default for NavSettings {
    fn default() -> Self {
        Self {
            algorithm: Algorithm::default(),
            expansions_per_tick: 24_000,
            requests_per_tick: 2048,
            detours_per_tick: 512,
            preparation_per_tick: 60_000,
            field_memory: 96 << 20,
        }
    }
}

/// What the queue has done since the map was built.
#[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "plugin", derive(Resource, Reflect), reflect(Resource, Default))]
#[serde(default)]
#[non_exhaustive]
pub struct NavStats {
    /// Agents' requests answered.
    pub requests: u64,
    /// Requests that the cache answered.
    pub cache_hits: u64,
    /// Requests that took a search of their own.
    pub searches: u64,
    /// Requests that shared the search of an equal request, or a distance field.
    pub merged: u64,
    /// Requests made because the map changed.
    pub reroutes: u64,
    /// Lines repaired by a short search round an edit.
    pub repairs: u64,
    /// Nodes that the queue's searches have expanded.
    pub expanded: u64,
    /// All the work that has been charged to [`NavSettings::expansions_per_tick`].
    pub work: u64,
    /// Cells changed.
    pub map_edits: u64,
    /// Requests in the queue now.
    pub waiting: usize,
    /// The bytes that distance fields hold now.
    pub field_memory: usize,
    /// The queued requests from agents with a new order or no line.
    pub(crate) urgent: usize,
    /// Planning passes so far.
    pub(crate) passes: u64,
}

impl NavStats {
    /// The totals for two planners.
    pub(crate) fn and(self, other: Self) -> Self {
        Self {
            requests: self.requests + other.requests,
            cache_hits: self.cache_hits + other.cache_hits,
            searches: self.searches + other.searches,
            merged: self.merged + other.merged,
            reroutes: self.reroutes + other.reroutes,
            repairs: self.repairs + other.repairs,
            expanded: self.expanded + other.expanded,
            work: self.work + other.work,
            map_edits: self.map_edits + other.map_edits,
            waiting: self.waiting + other.waiting,
            field_memory: self.field_memory + other.field_memory,
            urgent: self.urgent + other.urgent,
            passes: self.passes.max(other.passes),
        }
    }
}
