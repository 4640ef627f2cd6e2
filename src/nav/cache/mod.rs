//! Everything that can answer a request without a search.

mod pocket;
mod routes;
pub(super) mod trivial;

use super::{Answer, Cell, Edit, Grid, NoRoute, Request, Route, Source};
use pocket::Pocket;
pub(super) use routes::RouteCache;

/// The most pockets that are remembered, which bounds the time of a cache miss.
const POCKETS: usize = 256;
/// The most cells that remembered pockets may hold, not counting the newest pocket: 4 MiB.
const POCKET_CELLS: usize = 1 << 20;

/// What a search proved, which stays true until an edit says otherwise.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(crate) enum CacheEntry {
    Route(Route),
    Pocket(Pocket),
}

impl CacheEntry {
    /// The route or pocket to cache from an answer. A cache hit yields its route again, to mark the route as used.
    pub fn of(grid: &Grid, request: &Request, answer: &Answer) -> Option<Self> {
        match (&answer.result, answer.source) {
            _ if request.bypass_cache => None,
            (Ok(route), Source::Search | Source::Cache) if route.goal() == request.goal => {
                Some(Self::Route(route.clone()))
            }
            (Ok(_) | Err(NoRoute::Unreachable), Source::Search) => {
                Pocket::between(grid, request.start, request.goal).map(Self::Pocket)
            }
            _ => None,
        }
    }
}

/// Routes known to be cheapest, and trips known to be impossible.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Cache {
    pub routes: RouteCache,
    pockets: Vec<Pocket>,
}

impl Cache {
    /// Answers from the map or from earlier searches, if that is possible.
    pub fn answer(&self, grid: &Grid, request: &Request) -> Option<Answer> {
        let Request { start, goal, .. } = *request;
        let cache = Some(self).filter(|_| !request.bypass_cache);
        // Looking up the regions takes as long as a cache hit, so cached routes are tried first.
        let (result, source) = (trivial::by_ends(grid, start, goal).map(|result| (result, Source::Map)))
            .or_else(|| Some((Ok(cache?.routes.get(grid, start, goal)?), Source::Cache)))
            .or_else(|| Some((trivial::by_regions(grid, start, goal)?, Source::Map)))
            .or_else(|| cache?.seals(grid, start, goal).then_some((Err(NoRoute::Unreachable), Source::Cache)))?;
        let wants_nearest = request.partial && matches!(result, Err(NoRoute::BlockedGoal | NoRoute::Unreachable));
        (!wants_nearest).then_some(Answer { result, source, expanded: 0 })
    }

    fn seals(&self, grid: &Grid, start: Cell, goal: Cell) -> bool {
        self.pockets.iter().any(|pocket| pocket.separates(grid, start, goal))
    }

    fn is_empty(&self) -> bool {
        self.pockets.is_empty() && self.routes.iter().next().is_none()
    }

    pub fn insert(&mut self, entry: CacheEntry) {
        match entry {
            CacheEntry::Route(route) => self.routes.keep(route),
            CacheEntry::Pocket(pocket) if self.pockets.contains(&pocket) => {}
            CacheEntry::Pocket(pocket) => {
                let mut cells = 0;
                let fits = |older: &&Pocket| {
                    cells += older.size();
                    cells <= POCKET_CELLS
                };
                self.pockets.truncate(self.pockets.iter().take(POCKETS - 1).take_while(fits).count());
                self.pockets.insert(0, pocket);
            }
        }
    }

    pub fn invalidate(&mut self, grid: &Grid, edits: impl IntoIterator<Item = Edit>) {
        if !self.is_empty() {
            let edits = Vec::from_iter(edits);
            self.routes.invalidate(grid, &edits);
            self.pockets.retain(|pocket| !edits.iter().any(|edit| pocket.may_open(grid, edit)));
        }
    }
}
