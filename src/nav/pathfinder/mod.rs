pub(super) mod navigator;
pub(super) mod question;
pub(super) mod request;
pub(super) mod router;

use super::{
    Algorithm, Answer, Cell, Edit, Grid, GridError, Ground, NoRoute, Portal, Request, Route,
    cache::{Cache, CacheEntry},
    grid::{Change, SavedGrid},
    search::{Search, goals::TowardsAny},
};

/// The most work that an edit spends on repairing the landmarks: a millisecond or two.
const PROMPT_REPAIR: u64 = 40_000;

/// Answers questions about a grid, through its cache. It cannot edit the grid.
///
/// A [`Navigator`](super::Navigator), a [`Planner`](super::Planner) and the plugin's `NavGrid` each own a pathfinder
/// and dereference to it, so these methods work on any of them. They answer at once, outside any queue or budget.
/// Only a navigator caches the answers: on the others, a question changes nothing.
pub struct Pathfinder {
    /// Change cells only through [`Self::change`], which tells the cache.
    pub(super) grid: Grid,
    pub(crate) cache: Cache,
    /// Set on a planner's pathfinder, whose cache and landmarks decide which of two equal routes an agent takes. A
    /// question must then leave those alone.
    pub(super) is_shared: bool,
    search: Search,
    pub(super) questions: Search<TowardsAny>,
}

/// How a snapshot holds a [`Pathfinder`]. The form changes from release to release, so the type has no serde of its own.
#[derive(serde::Serialize, serde::Deserialize)]
#[serde(remote = "Pathfinder")]
pub(super) struct SavedPathfinder {
    #[serde(with = "SavedGrid")]
    grid: Grid,
    cache: Cache,
    #[serde(skip)]
    is_shared: bool,
    #[serde(skip)]
    search: Search,
    #[serde(skip)]
    questions: Search<TowardsAny>,
}

impl Clone for Pathfinder {
    fn clone(&self) -> Self {
        Self { cache: self.cache.clone(), ..Self::new(self.grid.clone()) }
    }
}

impl Pathfinder {
    pub(super) fn new(grid: Grid) -> Self {
        Self {
            grid,
            cache: Cache::default(),
            is_shared: false,
            search: Search::default(),
            questions: Search::default(),
        }
    }

    /// The map as it stands.
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// The cheapest route from `start` to `goal`.
    ///
    /// # Errors
    ///
    /// The reason, if there is none.
    pub fn route(&mut self, start: Cell, goal: Cell) -> Result<Route, NoRoute> {
        self.answer(&Request::new(start, goal)).result
    }

    /// Like [`Self::route`], but takes options, and reports the answer's source and the nodes expanded.
    pub fn answer(&mut self, request: &Request) -> Answer {
        self.answer_by(request, |grid, search| search.run(grid, *request, &mut ()))
    }

    /// Like [`Self::answer`], with the caller to do the search if one is needed.
    pub(crate) fn answer_by(&mut self, request: &Request, search: impl FnOnce(&Grid, &mut Search) -> Answer) -> Answer {
        if self.is_shared {
            return self.cache.answer(&self.grid, request).unwrap_or_else(|| search(&self.grid, &mut self.search));
        }
        self.answer_and_learn(request, search)
    }

    /// Answers, caches the answer, and spends on the landmarks what the search has earned.
    fn answer_and_learn(&mut self, request: &Request, search: impl FnOnce(&Grid, &mut Search) -> Answer) -> Answer {
        let uses_landmarks = request.algorithm == Algorithm::Auto;
        let answer = self.cache.answer(&self.grid, request).unwrap_or_else(|| {
            if uses_landmarks {
                self.grid.repair_landmarks(u64::MAX);
            }
            search(&self.grid, &mut self.search)
        });
        if let Some(entry) = CacheEntry::of(&self.grid, request, &answer) {
            self.cache.insert(entry);
        }
        if uses_landmarks {
            let earned = self.grid.fund_landmarks_for(answer.expanded);
            self.grid.tend_landmarks(earned);
        }
        answer
    }

    /// Changes cells' ground, and lists the changes that were made.
    pub(super) fn change(&mut self, cells: impl IntoIterator<Item = (Cell, Ground)>) -> Vec<Change> {
        let changes = self.grid.change(cells);
        self.follow(changes.iter().map(|&change| change.into()));
        changes
    }

    pub(super) fn change_penalties(&mut self, cells: impl IntoIterator<Item = (Cell, f64)>) -> Vec<Change> {
        let changes = self.grid.change_penalties(cells);
        self.follow(changes.iter().map(|&change| change.into()));
        changes
    }

    fn follow(&mut self, edits: impl IntoIterator<Item = Edit>) {
        // Landmarks are repaired first: with them, the cache can keep far more routes after a cell gets easier.
        self.grid.repair_landmarks(PROMPT_REPAIR);
        self.cache.invalidate(&self.grid, edits);
    }

    /// Replaces the portals, and describes each change.
    pub(super) fn edit_portals(&mut self, portals: Vec<Portal>) -> Result<Vec<Edit>, GridError> {
        let [removed, added] = self.grid.replace_portals(portals)?;
        let removed = removed.into_iter().map(|hop| Edit::without_hop(&self.grid, hop));
        let edits: Vec<_> = removed.chain(added.into_iter().map(|hop| Edit::with_hop(&self.grid, hop))).collect();
        self.follow(edits.iter().copied());
        Ok(edits)
    }

    /// Measures the landmarks that speed up [`Algorithm::Auto`], now. Left alone, a navigator does
    /// so bit by bit as it searches. Routes cost the same either way.
    pub fn prepare(&mut self) {
        // Measuring the landmarks flushes the processor's cache, so it comes before the other tables.
        self.grid.prepare_landmarks();
        self.reserve();
    }

    /// Builds the tables and allocates the memory that the first search would need.
    pub(crate) fn reserve(&mut self) {
        self.grid.prepare_tables();
        self.search.reserve(&self.grid);
    }

    /// Completes any measurement or repair of the landmarks that is under way.
    #[cfg(feature = "cli")]
    pub(crate) fn finish_landmarks(&mut self) {
        self.grid.finish_landmarks();
    }

    /// Runs `look` on the grid with the edits in `undo` reversed, newest first. The cache is not rolled back.
    pub(super) fn as_it_was(&mut self, undo: impl Iterator<Item = (Cell, Ground)>, look: impl FnOnce(&Self)) {
        let mut undo: Vec<_> = undo.collect();
        // Landmarks that were measured after those edits may overestimate on the older map.
        let outdates_landmarks = undo.iter().any(|&(cell, ground)| self.grid.is_easier_than_ideal(cell, ground));
        let landmarks = outdates_landmarks.then(|| std::mem::take(&mut self.grid.landmarks));
        self.grid.swap_grounds(&mut undo);
        look(self);
        undo.reverse();
        self.grid.swap_grounds(&mut undo);
        if let Some(landmarks) = landmarks {
            self.grid.landmarks = landmarks;
        }
    }

    /// Computes a fixed route, such as a patrol, and keeps it however full the cache gets. An edit that outdates the
    /// route still drops it: see [`Self::refresh_pinned`].
    pub fn pin(&mut self, start: Cell, goal: Cell) {
        self.cache.routes.pinned.insert((start, goal));
        self.cache_route(Request::new(start, goal));
    }

    fn cache_route(&mut self, request: Request) {
        self.answer_and_learn(&request, |grid, search| search.run(grid, request, &mut ()));
    }

    /// Makes a pinned route an ordinary one.
    pub fn unpin(&mut self, start: Cell, goal: Cell) {
        self.cache.routes.pinned.remove(&(start, goal));
    }

    /// Recomputes the pinned routes that edits have dropped, ahead of anyone asking.
    pub fn refresh_pinned(&mut self) {
        for request in self.unanswered_pins() {
            self.cache_route(request);
        }
    }

    pub(crate) fn unanswered_pins(&self) -> Vec<Request> {
        let pins = self.cache.routes.pinned.iter().map(|&(start, goal)| Request::new(start, goal));
        pins.filter(|request| self.cache.answer(&self.grid, request).is_none()).collect()
    }

    /// Each route in the cache, with the number of requests that it has answered.
    pub(crate) fn cached_routes(&self) -> impl Iterator<Item = (&Route, u32)> {
        self.cache.routes.iter()
    }
}
