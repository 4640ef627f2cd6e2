//! The planner's form in a snapshot.

use std::collections::BTreeSet;

use super::{
    AgentId, AgentSet, Course, Details, History, Index, LANES, Lane, Lines, NavSettings, NavStats, OwnUnchecked,
    Planner, Queue, RepairQueue, Restart, RouteSummary, SharedGoals, Walker,
};
use crate::nav::{Edit, Navigator, NoRoute, Request, Trace, pathfinder::navigator::SavedNavigator};

/// How a snapshot holds a [`Planner`]. The form changes from release to release, so the type has no serde of its own.
#[derive(serde::Serialize, serde::Deserialize)]
#[serde(remote = "Planner")]
pub(crate) struct SavedPlanner {
    settings: NavSettings,
    stats: NavStats,
    #[serde(with = "SavedNavigator")]
    navigator: Navigator,
    history: History,
    edits: Vec<Edit>,
    unchecked: OwnUnchecked,
    version_planned: u64,
    pins_outdated: bool,
    spell_of_edits: Option<[u64; 2]>,
    intake: u64,
    walkers: Vec<Walker>,
    courses: Vec<Course>,
    details: Vec<Details>,
    summaries: Vec<RouteSummary>,
    free: BTreeSet<AgentId>,
    index: Index,
    improvable: AgentSet,
    needing_sight: AgentSet,
    walled_in: AgentSet,
    repairs: RepairQueue,
    queue: Queue,
    is_behind: bool,
    lanes: [Lane; LANES],
    shared: SharedGoals,
    #[serde(skip)]
    lines: Lines,
    changed: AgentSet,
    #[serde(skip)]
    answered: Vec<AgentId>,
    #[serde(skip)]
    failures: Vec<(AgentId, NoRoute)>,
    #[serde(skip)]
    restarts: Vec<Restart>,
    #[serde(skip)]
    traces: Vec<(AgentId, Request, Trace)>,
}
