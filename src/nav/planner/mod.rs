//! Keeps any number of agents on the cheapest routes while the map changes, within a budget a tick.
//!
//! There is one rule. Each agent has a legal line and a bound on how far that is from the cheapest,
//! and work goes to the widest gap. Having no line at all is the widest.
//!
//! A *route* is a list of cells, and a *line* is the smoothed route that an agent walks. A *path* holds both, with the
//! bound. In a crowd only a route's *head* has a line, and its *tail* is made of *stretches* that agents share, which
//! meet at *joints*. A *pass* is one tick's planning. The *ideal map* has each cell at the easiest that it has been.
//!
//! ```text
//! edits -> broken lines, wider bounds -> local repair -> queue -> field, cache or search -> lines
//! ```

mod batch;
mod bound;
mod budget;
mod damage;
mod deliver;
mod detour;
mod edits;
mod fields;
#[cfg(test)]
mod goal_tests;
mod history;
mod host;
mod index;
mod judge;
mod lane;
mod lines;
mod motion;
mod order;
mod path;
mod queue;
mod repair;
mod requests;
mod saved;
mod serve;
mod set;
mod settings;
mod shared;
mod shortcuts;
#[cfg(test)]
mod tests;
mod trip;
mod unchecked;
mod walk;
mod walker;

use std::collections::BTreeSet;

use glam::Vec2;

pub use host::Task;
pub use order::{AgentState, Destination, Priority};
pub use settings::{NavSettings, NavStats};
pub use trip::Trip;
pub use walk::Stride;
pub(crate) use {
    host::{Host, Phase, Restart},
    order::{LastAnswer, Reason},
    saved::SavedPlanner,
    trip::Course,
    unchecked::Unchecked,
    walker::Walker,
};

use super::{
    Cell, Edit, Grid, Navigator, NoRoute, Pathfinder, Request, Trace, Waypoint, field::DistanceField,
    geometry::area::Area,
};
use budget::Budget;
use history::History;
use index::Index;
use lane::{LANES, Lane};
use lines::Lines;
use path::Style;
use queue::Queue;
use repair::RepairQueue;
use set::AgentSet;
use shared::SharedGoals;
use shortcuts::RouteSummary;
use unchecked::OwnUnchecked;

/// An agent of one [`Planner`]. Once it is removed, a later agent may be given the same id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub struct AgentId(u32);

impl AgentId {
    /// A small number, to index tables of your own by.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// What only the planner itself needs to know about an agent.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
struct Details {
    /// The bounding box of the edits that the agent's path has yet to be repaired for.
    to_repair: Option<Area>,
    /// The start of the stretch that the latest unrepaired edit touched.
    touched_joint: Option<Cell>,
    /// The waypoint that the agent was making for when it was stopped.
    interrupted: Option<Waypoint>,
    keeps_to_cells: bool,
    is_tracked: bool,
    is_traced: bool,
}

impl Details {
    fn style(&self, spans: usize) -> Style {
        Style { spans, is_smooth: !self.keeps_to_cells }
    }
}

/// The agents of one map. It takes edits and orders, and gives lines.
///
/// The same calls give the same results on any machine and any number of threads, so a clone is a
/// faithful preview. Questions with no agent are [`Pathfinder`]'s methods.
///
/// An [`AgentId`] is only a number. One from another planner names whichever agent has that number here, and a method
/// panics if this planner has never given the number out.
///
/// ```
/// use escort::nav::{Cell, Destination, Grid, Ground, Planner};
///
/// let mut planner = Planner::new(Grid::builder(9, 3).build(|_| Ground::GRASS)?);
/// let mule = planner.add(Cell::new(0, 1).centre());
/// planner.order(mule, Destination::new(Cell::new(8, 1)));
/// for tick in 0.. {
///     if tick == 10 {
///         planner.set(Cell::new(4, 1), Ground::WALL);
///     }
///     planner.plan();
///     assert_eq!(planner.trip(mule).excess_bound(), Some(0.0));
///     if planner.walk(mule, 2.0 / 60.0).arrived {
///         break;
///     }
/// }
/// # Ok::<(), escort::nav::GridError>(())
/// ```
#[derive(Clone)]
pub struct Planner {
    /// The budgets. They may be changed at any time.
    pub settings: NavSettings,
    stats: NavStats,
    navigator: Navigator,
    history: History,
    /// The edits that have yet to be checked against agents' paths.
    edits: Vec<Edit>,
    unchecked: OwnUnchecked,
    /// The version of the map at the last pass.
    version_planned: u64,
    pins_outdated: bool,
    /// The first and the last pass of the latest period in which edits came close together. A long period is a storm.
    spell_of_edits: Option<[u64; 2]>,
    /// See [`Budget::intake`].
    intake: u64,

    walkers: Vec<Walker>,
    courses: Vec<Course>,
    details: Vec<Details>,
    summaries: Vec<RouteSummary>,
    /// Not a `slab`, which loads with its free list in another sequence: a loaded game would then give out other ids.
    free: BTreeSet<AgentId>,
    index: Index,
    /// The agents whose bound an easier cell could widen.
    improvable: AgentSet,
    /// The agents whose goals must be in sight.
    needing_sight: AgentSet,
    /// The agents that are in a wall, because the map had no open cell to move them to.
    walled_in: AgentSet,
    repairs: RepairQueue,
    queue: Queue,
    /// Whether the last pass left gaps that it had no time to close.
    is_behind: bool,
    lanes: [Lane; LANES],
    shared: SharedGoals,
    lines: Lines,

    changed: AgentSet,
    answered: Vec<AgentId>,
    failures: Vec<(AgentId, NoRoute)>,
    restarts: Vec<Restart>,
    traces: Vec<(AgentId, Request, Trace)>,
}

impl Planner {
    /// A planner with no agents, and the default settings.
    pub fn new(grid: Grid) -> Self {
        grid.prepare_tables();
        Self {
            settings: NavSettings::default(),
            stats: NavStats::default(),
            history: History::new(&grid),
            edits: Vec::new(),
            unchecked: OwnUnchecked::default(),
            version_planned: 0,
            pins_outdated: false,
            spell_of_edits: None,
            intake: 0,
            walkers: Vec::new(),
            courses: Vec::new(),
            details: Vec::new(),
            summaries: Vec::new(),
            lines: Lines::default(),
            free: BTreeSet::new(),
            index: Index::new(&grid),
            improvable: AgentSet::default(),
            needing_sight: AgentSet::default(),
            walled_in: AgentSet::default(),
            repairs: RepairQueue::default(),
            queue: Queue::default(),
            is_behind: false,
            lanes: Default::default(),
            shared: SharedGoals::default(),
            changed: AgentSet::default(),
            answered: Vec::new(),
            failures: Vec::new(),
            restarts: Vec::new(),
            traces: Vec::new(),
            navigator: Navigator::new(grid),
        }
    }

    /// The grid with the agents' cache. Clone it to try out edits and routes without touching the agents.
    pub fn navigator(&self) -> &Navigator {
        &self.navigator
    }

    /// Adds an idle agent at a point in tiles, or on the nearest open cell if that is in a wall.
    pub fn add(&mut self, point: Vec2) -> AgentId {
        let agent = self.free.pop_first().unwrap_or_else(|| {
            self.walkers.push(Walker::default());
            self.courses.push(Course::default());
            self.details.push(Details::default());
            self.summaries.push(RouteSummary::default());
            AgentId(self.walkers.len() as u32 - 1)
        });
        self.place(agent, point);
        agent
    }

    /// Removes an agent, with its order and any request.
    pub fn remove(&mut self, agent: AgentId) {
        self.cancel(agent);
        // A search that is paused for the old order must not be taken for a later agent's.
        let orders = self.courses[agent.index()].orders;
        (self.courses[agent.index()], self.details[agent.index()]) =
            (Course { orders, ..Course::default() }, Details::default());
        self.index.remove(agent);
        self.changed.set(agent, false);
        self.walled_in.set(agent, false);
        self.free.insert(agent);
    }

    /// Whether the planner has any agent or pinned route.
    pub(crate) fn is_in_use(&self) -> bool {
        self.len() > 0 || !self.navigator.cache.routes.pinned.is_empty()
    }

    fn len(&self) -> usize {
        self.courses.len() - self.free.len()
    }

    /// Chooses whether an agent's later lines are smoothed, which is the default. If not, the agent walks from centre
    /// to centre, on a [straightened](super::Route::straightened) route.
    pub fn set_smoothing(&mut self, agent: AgentId, is_smooth: bool) {
        self.details[agent.index()].keeps_to_cells = !is_smooth;
    }

    /// An agent's route and progress.
    #[inline]
    pub fn trip(&self, agent: AgentId) -> Trip<'_> {
        let walker = &self.walkers[agent.index()];
        Trip {
            walker,
            course: &self.courses[agent.index()],
            spent: walker.spent(),
            unchecked: Some((&self.unchecked.shared, agent)),
        }
    }

    /// Does one tick's planning on this thread.
    pub fn plan(&mut self) {
        self.plan_on(Host::ALONE);
    }

    /// Like [`Self::plan`], and with the same results. `run` may give the tasks to threads of its
    /// own, and must finish them all before it returns.
    pub fn plan_with(&mut self, run: impl Fn(Vec<Task<'_>>)) {
        self.plan_on(Host { spread: &run, lap: &|_| {} });
    }

    fn plan_on(&mut self, host: Host) {
        let mut preparation = self.settings.preparation_per_tick;
        self.plan_within(self.settings.expansions_per_tick, &mut preparation, host);
    }

    /// One pass, on a share of the tick's budgets. Returns the part of `budget` that it used.
    pub(crate) fn plan_within(&mut self, budget: u64, preparation: &mut u64, host: Host) -> u64 {
        let NavStats { expanded, work: began_at, .. } = self.stats;
        self.answered.clear();
        self.failures.clear();
        self.restarts.clear();
        self.traces.clear();
        self.invalidate(host);
        (host.lap)(Phase::Invalidation);
        let budget = Budget { whole: budget, began_at, intake: std::mem::take(&mut self.intake) };
        self.repair(self.budget_for_repairs(budget), host);
        (host.lap)(Phase::Detours);
        self.serve(budget, host);
        self.tend_landmarks(self.stats.expanded - expanded, preparation);
        (host.lap)(Phase::Landmarks);
        self.history.count_passes(1);
        self.stats.passes += 1;
        budget.whole.min(budget.intake + self.stats.work - began_at)
    }

    /// Measures or repairs the landmarks, on credit earned by this pass's searches and by passes with no edit.
    fn tend_landmarks(&mut self, expanded: u64, budget: &mut u64) {
        let grid = &mut self.navigator.grid;
        if std::mem::replace(&mut self.version_planned, self.history.version) == self.history.version {
            grid.fund_landmarks(self.settings.preparation_per_tick);
        }
        grid.fund_landmarks_for(expanded);
        *budget -= grid.tend_landmarks(*budget);
    }

    /// The agents for whom the last [`Self::plan`] found no route. Retries that fail the same way are left out.
    pub fn failures(&self) -> &[(AgentId, NoRoute)] {
        &self.failures
    }

    /// Whether every request has been answered, so that every line is the cheapest.
    pub fn is_settled(&self) -> bool {
        self.edits.is_empty() && self.unchecked.is_empty() && self.queue.len() == 0 && self.repairs.is_empty()
    }

    /// Whether a pass would do nothing but count itself.
    pub(crate) fn is_idle(&self) -> bool {
        self.is_settled()
            && self.changed.is_empty()
            && !(self.pins_outdated || self.is_behind)
            && self.version_planned == self.history.version
            && self.history.has_seen_ideal(self.grid())
            && self.grid().has_landmarks()
            && self.shared.fields.is_empty()
            && self.lanes.iter().all(|lane| lane.paused.is_none())
    }

    /// Counts this many passes without running them, while the planner [`is_idle`](Self::is_idle).
    pub(crate) fn count_idle_passes(&mut self, passes: u32) {
        let passes = u64::from(passes);
        self.navigator.grid.fund_landmarks(self.settings.preparation_per_tick.saturating_mul(passes));
        self.history.count_passes(passes);
        self.stats.passes += passes;
    }

    pub(crate) fn passes(&self) -> u64 {
        self.stats.passes
    }

    /// What the planner has done so far.
    pub fn stats(&self) -> NavStats {
        NavStats {
            map_edits: self.history.version,
            waiting: self.queue.len(),
            urgent: self.queue.urgent(),
            field_memory: self.shared.fields.len() * DistanceField::bytes_for(self.grid()),
            ..self.stats
        }
    }

    /// The agents whose courses have changed since the last call.
    pub(crate) fn take_changed(&mut self) -> Vec<AgentId> {
        std::mem::take(&mut self.changed).iter().collect()
    }

    /// The agents whose requests the last pass answered.
    pub(crate) fn answered(&self) -> &[AgentId] {
        &self.answered
    }

    pub(crate) fn restarts(&self) -> &[Restart] {
        &self.restarts
    }

    pub(crate) fn record_searches(&mut self, agent: AgentId, is_traced: bool) {
        self.details[agent.index()].is_traced = is_traced;
    }

    /// The recorded searches that the last pass finished.
    pub(crate) fn take_traces(&mut self) -> Vec<(AgentId, Request, Trace)> {
        std::mem::take(&mut self.traces)
    }
}

impl std::ops::Deref for Planner {
    type Target = Pathfinder;

    fn deref(&self) -> &Pathfinder {
        &self.navigator
    }
}

impl std::ops::DerefMut for Planner {
    fn deref_mut(&mut self) -> &mut Pathfinder {
        // The flag is set on each access and not once, since a caller who clones the navigator must get one that caches
        // its answers.
        self.navigator.is_shared = true;
        &mut self.navigator
    }
}
