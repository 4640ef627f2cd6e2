//! Everything that can answer a request without a search.

mod evident;
mod pocket;
mod routes;

use super::{Answer, Cell, Edit, Grid, NoRoute, Request, Route, Source};
use pocket::Pocket;
pub(super) use routes::RouteCache;

/// How many dead ends are remembered, which bounds the time of a miss.
const POCKETS: usize = 256;
/// How many cells they may hold besides the newest's: 4 MiB.
const POCKET_CELLS: usize = 1 << 20;

/// What a search proved, which stays true until an edit says otherwise.
#[derive(Clone)]
pub(crate) enum Finding {
    Route(Route),
    Pocket(Pocket),
}

impl Finding {
    /// What there is to keep from an answer. An answer from the cache yields its route again,
    /// which marks it as used.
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
#[derive(Clone, Default)]
pub(crate) struct Knowledge {
    pub routes: RouteCache,
    pockets: Vec<Pocket>,
}

impl Knowledge {
    /// Answers from the map or from earlier searches, if that is possible.
    pub fn answer(&self, grid: &Grid, request: &Request) -> Option<Answer> {
        let (result, source) = match evident::result(grid, request.start, request.goal) {
            Some(result) => (result, Source::Map),
            None if request.bypass_cache => return None,
            None => (self.recall(grid, request.start, request.goal)?, Source::Cache),
        };
        let wants_nearest = request.partial && matches!(result, Err(NoRoute::BlockedGoal | NoRoute::Unreachable));
        (!wants_nearest).then_some(Answer { result, source, expanded: 0 })
    }

    fn recall(&self, grid: &Grid, start: Cell, goal: Cell) -> Option<Result<Route, NoRoute>> {
        if let Some(route) = self.routes.get(grid, start, goal) {
            return Some(Ok(route));
        }
        self.pockets.iter().any(|pocket| pocket.separates(grid, start, goal)).then_some(Err(NoRoute::Unreachable))
    }

    pub fn is_empty(&self) -> bool {
        self.pockets.is_empty() && self.routes.iter().next().is_none()
    }

    pub fn learn(&mut self, finding: Finding) {
        match finding {
            Finding::Route(route) => self.routes.keep(route),
            Finding::Pocket(pocket) if self.pockets.contains(&pocket) => {}
            Finding::Pocket(pocket) => {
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

    pub fn forget_outdated(&mut self, grid: &Grid, edit: &Edit) {
        self.routes.forget_outdated(edit);
        self.pockets.retain(|pocket| !pocket.may_open(grid, edit));
    }
}
