//! The one search loop. Dijkstra, A* and JPS differ only in their heuristic and successors.

mod frontier;
mod open_list;
mod retrace;
mod successors;
mod trace;

pub(crate) use trace::{Observer, SearchEvent, Trace};

use super::{
    Algorithm, Answer, Cell, Grid, NoRoute, Request, Route, Source, cost::Cost, direction::Direction, grid::CellId,
};
use successors::{Expansion, Successor};
pub(super) use {
    frontier::{Frontier, Link},
    open_list::{BestFirst, OpenList, Queue},
};

/// A search that can stop and resume, as long as the grid stays the same in between.
/// Its memory is reused by the next one.
#[derive(Clone)]
pub(crate) struct Search<O = BestFirst> {
    request: Request,
    frontier: Frontier<O>,
    successors: Vec<Successor>,
    start_estimate: Cost,
    expanded: u64,
    only_half_tile: Option<Cost>,
    /// Set once the goal is known to be out of reach and a partial route is wanted.
    fallback: Option<Fallback>,
}

/// The cell nearest to the goal so far. Cells close in order of cost, which settles ties.
#[derive(Clone)]
struct Fallback {
    best: Cell,
    /// No reachable cell is nearer than this, squared.
    floor: i64,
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
            only_half_tile: None,
            fallback: None,
        }
    }
}

impl<O: OpenList> Search<O> {
    /// Takes the memory for searching this grid, which the first search would otherwise do.
    pub fn reserve(&mut self, grid: &Grid) {
        self.frontier.reset(grid.layout().len());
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
        self.only_half_tile = grid.only_half_tile();
        let [start, goal] = [request.start, request.goal].map(|cell| grid.layout().id(cell));
        if request.partial && grid.is_walled_off(start, goal) {
            self.fall_back(grid);
        } else {
            self.restart(grid, request.algorithm);
        }
    }

    fn restart(&mut self, grid: &Grid, algorithm: Algorithm) {
        let start = grid.layout().id(self.request.start);
        self.frontier.reset(grid.layout().len());
        self.frontier.open.reset(grid, algorithm, self.request.start, self.request.goal);
        self.start_estimate =
            self.frontier.offer(start, self.request.start, 0, Link { parent: start, arrival: None }).unwrap_or(0);
    }

    fn fall_back(&mut self, grid: &Grid) {
        let Request { start, goal, .. } = self.request;
        let nearest = grid.nearest(goal, grid.unwalled_from(grid.layout().id(start))).unwrap_or(start);
        self.fallback = Some(Fallback { best: start, floor: nearest.distance_squared(goal) });
        self.restart(grid, Algorithm::Dijkstra);
    }

    /// Expands nodes, taking each from `budget`, until there is an answer or the budget is spent.
    pub fn advance(&mut self, grid: &Grid, budget: &mut u64, observer: &mut impl Observer) -> Option<Answer> {
        let result = loop {
            if *budget == 0 {
                return None;
            }
            let Some(id) = self.frontier.close_best() else {
                match &self.fallback {
                    Some(fallback) => break Ok(self.route_to(grid, fallback.best)),
                    None if self.request.partial => self.fall_back(grid),
                    None => break Err(NoRoute::Unreachable),
                }
                continue;
            };
            let cell = grid.layout().cell(id);
            if self.ends_at(cell) {
                break Ok(self.route_to(grid, cell));
            }
            if self.request.limit == Some(self.expanded) {
                break Err(NoRoute::LimitReached);
            }
            self.expanded += 1;
            *budget -= 1;
            if id == grid.layout().id(self.request.start) {
                observer.opened(cell, cell, 0, self.start_estimate);
            }
            observer.closed(cell);
            self.expand(grid, id, cell, observer);
        };
        Some(Answer { result, source: Source::Search, expanded: self.expanded })
    }

    fn ends_at(&mut self, cell: Cell) -> bool {
        let goal = self.request.goal;
        let Some(fallback) = &mut self.fallback else { return self.frontier.open.is_goal(cell, goal) };
        if cell.distance_squared(goal) < fallback.best.distance_squared(goal) {
            fallback.best = cell;
        }
        cell.distance_squared(goal) == fallback.floor
    }

    fn expand(&mut self, grid: &Grid, id: CellId, cell: Cell, observer: &mut impl Observer) {
        let (cost, link) = self.frontier.best_way_to(id);
        let mut expansion = Expansion {
            grid,
            found: &mut self.successors,
            observer,
            id,
            cell,
            cost,
            goal: self.request.goal,
            only_half_tile: self.only_half_tile,
        };
        // The nearest cell could be any cell, so a partial route cannot jump over them.
        let jumps = matches!(self.request.algorithm, Algorithm::Auto | Algorithm::Jps) && self.fallback.is_none();
        if jumps {
            expansion.jump(link.arrival);
        } else {
            expansion.step();
        }
        expansion.hop();

        // Jump points lie far apart in memory. Reading what they will need all at once overlaps
        // the cache misses, which are most of a search's time.
        for next in self.successors.iter().filter(|_| jumps) {
            let distances = grid.landmark_table().map(|table| table.distances(next.id).first());
            std::hint::black_box((
                self.frontier.generation_of(next.id),
                distances,
                grid.jumps().onward(next.id, Direction::North),
            ));
            std::hint::black_box(self.only_half_tile.is_none().then(|| grid.ground_at(next.id)));
        }
        for next in self.successors.drain(..) {
            if let Some(left) =
                self.frontier.offer(next.id, next.cell, next.cost, Link { parent: id, arrival: next.arrival })
            {
                observer.opened(next.cell, cell, next.cost, left);
            }
        }
    }

    /// For a cell that the last search closed.
    pub(super) fn cost_to(&self, grid: &Grid, cell: Cell) -> Cost {
        self.frontier.best_way_to(grid.layout().id(cell)).0
    }

    fn route_to(&self, grid: &Grid, end: Cell) -> Route {
        retrace::retrace(grid, &self.frontier, self.request.start, end)
    }
}

impl Search {
    /// The bytes that it holds: for the cells, and in the open list.
    #[cfg(test)]
    pub fn memory(&self) -> [usize; 2] {
        [self.frontier.memory(), self.frontier.open.queue.memory()]
    }
}
