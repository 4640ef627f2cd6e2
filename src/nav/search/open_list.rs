//! Which open node is expanded next.

use super::{Queue, estimate::Estimate};
use crate::nav::{Algorithm, Cell, Cost, Grid};

/// An open list with its heuristic. A node that improves is pushed again, and the search skips
/// its older entries.
pub(crate) trait OpenList {
    /// Empties the list, for a search from `start` to `goal`.
    fn reset(&mut self, grid: &Grid, algorithm: Algorithm, start: Cell, goal: Cell);

    /// The estimate of the rest of the way from a cell that has been reached at this cost.
    fn estimate(&self, grid: &Grid, cell: Cell, cost: Cost) -> Cost;

    fn push(&mut self, cell: Cell, cost: Cost, left: Cost);

    fn pop(&mut self) -> Option<Cell>;

    /// Whether a search for `goal` may end at `cell`.
    fn is_goal(&self, _: &Grid, cell: Cell, goal: Cell) -> bool {
        cell == goal
    }

    /// Where the route should end, if the list runs out before a goal is met.
    fn best_end(&self) -> Option<Cell> {
        None
    }

    /// Whether a cheaper way to an open node replaces the way already recorded.
    fn relaxes(&self) -> bool {
        true
    }
}

/// The least total estimate first, and of those the nearest to the goal.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct BestFirst {
    pub(in crate::nav) estimate: Estimate,
    pub(in crate::nav) queue: Queue,
}

impl OpenList for BestFirst {
    fn reset(&mut self, grid: &Grid, algorithm: Algorithm, _: Cell, goal: Cell) {
        self.estimate = Estimate::for_search(grid, algorithm, goal);
        self.queue.clear();
    }

    #[inline(always)]
    #[expect(clippy::inline_always, reason = "measured: it runs for every successor")]
    fn estimate(&self, grid: &Grid, cell: Cell, _: Cost) -> Cost {
        self.estimate.at(grid, cell)
    }

    #[inline(always)]
    #[expect(clippy::inline_always, reason = "measured: it runs for every successor")]
    fn push(&mut self, cell: Cell, cost: Cost, left: Cost) {
        self.queue.push(cost + left, left, cell);
    }

    #[inline]
    fn pop(&mut self) -> Option<Cell> {
        self.queue.pop()
    }
}
