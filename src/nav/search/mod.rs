//! The one search loop. Dijkstra, A* and JPS differ only in their heuristic and successors.

mod frontier;
mod retrace;
mod successors;
mod trace;

pub use trace::Trace;
pub(crate) use trace::Watch;

use super::{Algorithm, Answer, Cell, Grid, NoRoute, Request, Route, Source, estimate::Estimate, grid::CellId};
use frontier::{Frontier, Link};
use successors::Expansion;

/// A search that can stop and resume, as long as the grid stays the same in between.
/// Its memory is reused by the next one.
pub(crate) struct Search {
    request: Request,
    frontier: Frontier,
    expanded: u64,
    /// Set once the goal is known to be out of reach and a partial route is wanted.
    fallback: Option<Fallback>,
}

/// The cell nearest to the goal so far. Cells close in order of cost, which settles ties.
struct Fallback {
    best: Cell,
    /// No reachable cell is nearer than this, squared.
    floor: i64,
}

impl Default for Search {
    fn default() -> Self {
        let request = Request::new(Cell::default(), Cell::default());
        Self { request, frontier: Frontier::default(), expanded: 0, fallback: None }
    }
}

impl Search {
    /// Starts on a request whose ends are on the map and whose start is open.
    pub fn begin(&mut self, grid: &Grid, request: Request) {
        (self.request, self.expanded, self.fallback) = (request, 0, None);
        let [start, goal] = [request.start, request.goal].map(|cell| grid.layout().id(cell));
        if request.partial && grid.is_walled_off(start, goal) {
            self.fall_back(grid);
        } else {
            let guided = request.algorithm != Algorithm::Dijkstra;
            self.restart(grid, if guided { Estimate::to(grid, request.goal) } else { Estimate::default() });
        }
    }

    fn restart(&mut self, grid: &Grid, estimate: Estimate) {
        let start = grid.layout().id(self.request.start);
        self.frontier.reset(grid.layout().len(), estimate);
        self.frontier.offer(start, self.request.start, 0, Link { parent: start, arrival: None });
    }

    fn fall_back(&mut self, grid: &Grid) {
        let Request { start, goal, .. } = self.request;
        let nearest = grid.nearest(goal, grid.unwalled_from(grid.layout().id(start))).unwrap_or(start);
        self.fallback = Some(Fallback { best: start, floor: nearest.distance_squared(goal) });
        self.restart(grid, Estimate::default());
    }

    /// Expands nodes, taking each from `budget`, until there is an answer or the budget is spent.
    pub fn advance(&mut self, grid: &Grid, budget: &mut u64, watch: &mut impl Watch) -> Option<Answer> {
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
            watch.closed(cell);
            self.expand(grid, id, cell, watch);
        };
        Some(Answer { result, source: Source::Search, expanded: self.expanded })
    }

    fn ends_at(&mut self, cell: Cell) -> bool {
        let goal = self.request.goal;
        let Some(fallback) = &mut self.fallback else { return cell == goal };
        if cell.distance_squared(goal) < fallback.best.distance_squared(goal) {
            fallback.best = cell;
        }
        cell.distance_squared(goal) == fallback.floor
    }

    fn expand(&mut self, grid: &Grid, id: CellId, cell: Cell, watch: &mut impl Watch) {
        let (cost, link) = self.frontier.best_way_to(id);
        let mut expansion =
            Expansion { grid, frontier: &mut self.frontier, watch, id, cell, cost, goal: self.request.goal };
        // The nearest cell could be any cell, so a partial route cannot jump over them.
        if matches!(self.request.algorithm, Algorithm::Auto | Algorithm::Jps) && self.fallback.is_none() {
            expansion.jump(link.arrival);
        } else {
            expansion.step();
        }
        expansion.hop();
    }

    fn route_to(&self, grid: &Grid, end: Cell) -> Route {
        retrace::retrace(grid, &self.frontier, self.request.start, end)
    }
}
