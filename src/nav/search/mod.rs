//! The one search loop. Dijkstra, A* and JPS differ only in their heuristic and successors.

pub(crate) mod estimate;
mod frontier;
pub(super) mod goals;
mod open_list;
mod queue;
mod retrace;
mod successors;
mod trace;

pub(crate) use trace::{Observer, SearchEvent, Trace};

use super::{Algorithm, Answer, Cell, Grid, NoRoute, Request, Route, Source, grid::cost::Cost};
use successors::{Expansion, Successor};
pub(crate) use {
    frontier::{Frontier, Predecessor},
    open_list::{BestFirst, OpenList},
    queue::Queue,
};

/// On a map with no jump tables yet, a search expands this many nodes per [`LARGE_MAP`] cells before building them.
const STEPS_FIRST: u64 = 4096;
const LARGE_MAP: u64 = 1 << 21;

/// A search that can stop and resume, as long as the ground stays the same in between.
/// Its memory is reused by the next one.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(crate) struct Search<O = BestFirst> {
    request: Request,
    frontier: Frontier<O>,
    #[serde(skip)]
    successors: Vec<Successor>,
    start_estimate: Cost,
    expanded: u64,
    /// The version of the landmarks that the open list is ordered by.
    landmark_version: u64,
    /// Set once the goal is known to be out of reach and a partial route is wanted.
    fallback: Option<Fallback>,
}

/// The cell nearest to the goal so far. Cells close in order of cost, which settles ties.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Fallback {
    best: Cell,
    /// A lower bound on the squared distance from any reachable cell to the goal.
    least_distance_squared: i64,
}

impl<O: Default> Default for Search<O> {
    fn default() -> Self {
        let request = Request::new(Cell::default(), Cell::default());
        Self {
            request,
            frontier: Frontier::default(),
            successors: Vec::new(),
            start_estimate: 0,
            expanded: 0,
            landmark_version: 0,
            fallback: None,
        }
    }
}

impl<O: OpenList> Search<O> {
    /// Allocates the memory for searching this grid, so that the first search need not.
    pub fn reserve(&mut self, grid: &Grid) {
        self.frontier.reserve(grid);
    }

    pub fn open_list_mut(&mut self) -> &mut O {
        &mut self.frontier.open
    }

    /// A whole search in one go.
    pub fn run(&mut self, grid: &Grid, request: Request, observer: &mut impl Observer) -> Answer {
        self.begin(grid, request);
        loop {
            if let Some(answer) = self.advance(grid, &mut { u64::MAX }, observer) {
                return answer;
            }
        }
    }

    /// Starts on a request whose ends are on the map and whose start is open.
    pub fn begin(&mut self, grid: &Grid, request: Request) {
        (self.request, self.expanded, self.fallback) = (request, 0, None);
        if request.partial && grid.is_walled_off(request.start, request.goal) {
            self.fall_back(grid);
        } else {
            self.restart(grid);
        }
    }

    fn restart(&mut self, grid: &Grid) {
        let start = self.request.start;
        self.frontier.reset(grid);
        self.reset_open_list(grid);
        self.start_estimate =
            self.frontier.offer(grid, start, 0, Predecessor { parent: start, arrival: None }).unwrap_or(0);
    }

    fn reset_open_list(&mut self, grid: &Grid) {
        self.landmark_version = grid.landmark_version();
        self.frontier.open.reset(grid, self.algorithm(), self.request.start, self.request.goal);
    }

    /// The algorithm in use. A partial route could end at any cell, so its search can use neither heuristic nor jumps.
    fn algorithm(&self) -> Algorithm {
        if self.fallback.is_some() { Algorithm::Dijkstra } else { self.request.algorithm }
    }

    /// Whether to use JPS. On a large map, building the jump tables takes longer than many short searches.
    fn jumps(&self, grid: &Grid) -> bool {
        let is_worth_tables = || self.expanded >= grid.layout().len() as u64 / LARGE_MAP * STEPS_FIRST;
        matches!(self.algorithm(), Algorithm::Auto | Algorithm::Jps) && (grid.has_jumps() || is_worth_tables())
    }

    fn fall_back(&mut self, grid: &Grid) {
        let Request { start, goal, .. } = self.request;
        let nearest = grid.nearest(goal, grid.unwalled_from(start)).unwrap_or(start);
        self.fallback = Some(Fallback { best: start, least_distance_squared: nearest.distance_squared(goal) });
        self.restart(grid);
    }

    /// Expands nodes, taking each from `budget`, until there is an answer or the budget is spent.
    pub fn advance(&mut self, grid: &Grid, budget: &mut u64, observer: &mut impl Observer) -> Option<Answer> {
        // Closed nodes are final under any consistent heuristic, so the heuristic can change in mid-search.
        if self.landmark_version != grid.landmark_version() {
            self.reset_open_list(grid);
            self.frontier.reopen(grid);
        }
        let result = loop {
            if *budget == 0 {
                return None;
            }
            let Some(cell) = self.frontier.close_best() else {
                match self.fallback.as_ref().map(|fallback| fallback.best).or(self.frontier.open.best_end()) {
                    Some(end) => break Ok(self.route_to(grid, end)),
                    None if self.request.partial => self.fall_back(grid),
                    None => break Err(NoRoute::Unreachable),
                }
                continue;
            };
            if self.ends_at(grid, cell) {
                break Ok(self.route_to(grid, cell));
            }
            if self.request.limit == Some(self.expanded) {
                break Err(NoRoute::LimitReached);
            }
            self.expanded += 1;
            *budget -= 1;
            if cell == self.request.start {
                observer.opened(cell, cell, 0, self.start_estimate);
            }
            observer.closed(cell);
            self.expand(grid, cell, observer);
        };
        Some(Answer { result, source: Source::Search, expanded: self.expanded })
    }

    fn ends_at(&mut self, grid: &Grid, cell: Cell) -> bool {
        let goal = self.request.goal;
        let Some(fallback) = &mut self.fallback else { return self.frontier.open.is_goal(grid, cell, goal) };
        if cell.distance_squared(goal) < fallback.best.distance_squared(goal) {
            fallback.best = cell;
        }
        cell.distance_squared(goal) == fallback.least_distance_squared
    }

    fn expand(&mut self, grid: &Grid, cell: Cell, observer: &mut impl Observer) {
        let ((cost, link), jumps) = (self.frontier.best_way_to(cell), self.jumps(grid));
        let mut expansion = Expansion {
            grid,
            landmarks: grid.landmark_table(),
            found: &mut self.successors,
            observer,
            id: grid.layout().id(cell),
            arrival: link.arrival,
            cell,
            cost,
            goal: self.request.goal,
        };
        if jumps {
            expansion.jump();
        } else {
            expansion.step();
        }

        self.open_successors(grid, cell, observer);
    }

    // A function of its own because that measured faster: each half of an expansion keeps its values in registers.
    #[inline(never)]
    fn open_successors(&mut self, grid: &Grid, parent: Cell, observer: &mut impl Observer) {
        for &Successor { cell, cost, arrival } in &self.successors {
            if let Some(left) = self.frontier.offer(grid, cell, cost, Predecessor { parent, arrival }) {
                observer.opened(cell, parent, cost, left);
            }
        }
        self.successors.clear();
    }

    /// The cost from the start to a cell that the last search closed.
    pub(super) fn cost_to(&self, cell: Cell) -> Cost {
        self.frontier.best_way_to(cell).0
    }

    fn route_to(&self, grid: &Grid, end: Cell) -> Route {
        retrace::retrace(grid, &self.frontier, self.request.start, end)
    }
}

impl Search {
    /// The bytes that the search holds: for its nodes, and in its open list.
    #[cfg(test)]
    pub fn memory(&self) -> [usize; 2] {
        [self.frontier.memory(), self.frontier.open.queue.memory()]
    }
}
