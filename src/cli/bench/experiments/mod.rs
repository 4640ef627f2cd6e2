//! Named, seeded experiments on generated maps.

mod claims;
#[cfg(feature = "plugin")]
mod crowds;
mod engine;
#[cfg(feature = "rules")]
mod plans;

use super::table::Table;
use crate::{
    dice::Dice,
    level::Map,
    nav::{Cell, Grid},
};

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum Experiment {
    /// A* against breadth-first search, on 20 x 20 mazes
    Mazes,
    /// Squared Euclidean, weighted and not, against Manhattan
    Heuristics,
    /// A binary heap against lists
    OpenLists,
    /// Searching from both ends
    Bidirectional,
    /// Precomputed distances
    Landmarks,
    /// From Dijkstra's algorithm to the cache, with most requests on fixed routes
    Ladder,
    /// The engine on 512 x 512 countryside, against the `pathfinding` crate
    Countryside,
    /// The same, with a wall opened or a road laid before each query
    Digging,
    /// The engine on a 1024 x 1024 map that is redrawn into another, patch by patch
    Redrawn,
    /// The time of a cache hit
    Cache,
    /// 10,000 agents under an edit every tick
    #[cfg(feature = "plugin")]
    Storm,
    /// 50,000 agents on 16 goals
    #[cfg(feature = "plugin")]
    Town,
    /// 10,000 agents ordered to one goal at once
    #[cfg(feature = "plugin")]
    Rally,
    /// 10,000 agents under edits of 576 cells at once
    #[cfg(feature = "plugin")]
    Flood,
    /// A tick with no agent and no change
    #[cfg(feature = "plugin")]
    Idle,
    /// 100 to 10,000 solid agents
    #[cfg(feature = "plugin")]
    Solid,
    /// 1,000 agents among 20 moving penalties
    #[cfg(feature = "plugin")]
    Zones,
    /// What each kind of order costs 1,000 agents
    #[cfg(feature = "plugin")]
    Orders,
    /// 100 solid agents fight 100, and are rolled back
    #[cfg(feature = "plugin")]
    Fight,
    /// Portals, groups, penalties and new kinds, each at one size and at ten times that
    #[cfg(feature = "plugin")]
    Scaling,
    /// The time of a forecast, and the solver's pace, on each level of the campaign
    #[cfg(feature = "rules")]
    Plans,
}

impl Experiment {
    #[cfg_attr(not(feature = "plugin"), expect(unused_variables, reason = "crowds need the plugin"))]
    pub fn run(self, seed: u64, agents: Option<u32>) -> Table {
        match self {
            Self::Mazes => claims::mazes(seed),
            Self::Heuristics => claims::heuristics(seed),
            Self::OpenLists => claims::open_lists(seed),
            Self::Bidirectional => claims::bidirectional(seed),
            Self::Landmarks => claims::landmarks(seed),
            Self::Ladder => claims::ladder(seed),
            Self::Countryside => engine::countryside(seed),
            Self::Digging => engine::digging(seed),
            Self::Redrawn => engine::redrawn(seed),
            Self::Cache => engine::cache(seed),
            #[cfg(feature = "plugin")]
            Self::Storm => crowds::storm(seed, agents),
            #[cfg(feature = "plugin")]
            Self::Town => crowds::town(seed, agents),
            #[cfg(feature = "plugin")]
            Self::Rally => crowds::rally(seed, agents),
            #[cfg(feature = "plugin")]
            Self::Flood => crowds::flood(seed, agents),
            #[cfg(feature = "plugin")]
            Self::Idle => crowds::idle(seed),
            #[cfg(feature = "plugin")]
            Self::Solid => crowds::solid(seed),
            #[cfg(feature = "plugin")]
            Self::Zones => crowds::zones(seed, agents),
            #[cfg(feature = "plugin")]
            Self::Orders => crowds::orders(seed),
            #[cfg(feature = "plugin")]
            Self::Fight => crowds::fight(seed, agents),
            #[cfg(feature = "plugin")]
            Self::Scaling => crowds::scaling(seed),
            #[cfg(feature = "rules")]
            Self::Plans => plans::plans(),
        }
    }
}

/// Two cells that no wall parts.
fn trip(grid: &Grid, map: &Map, dice: &mut Dice) -> [Cell; 2] {
    let is_trip = |ends: &[Cell; 2]| {
        ends[0] != ends[1] && grid.region(ends[0]).is_some() && grid.region(ends[0]) == grid.region(ends[1])
    };
    (0..100_000).map(|_| [dice.cell(map), dice.cell(map)]).find(is_trip).unwrap_or_default()
}
