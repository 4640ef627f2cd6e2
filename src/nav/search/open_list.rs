//! Which open node is expanded next.

use std::{cmp::Reverse, collections::BinaryHeap};

use crate::nav::{Algorithm, Cell, Grid, cost::Cost, estimate::Estimate, grid::CellId};

/// An open list with its heuristic. A node that improves is pushed again, and the search skips
/// its older entries.
pub(crate) trait OpenList {
    /// Empties the list, for a search from `start` to `goal`.
    fn reset(&mut self, grid: &Grid, algorithm: Algorithm, start: Cell, goal: Cell);

    /// Returns the estimate of the rest of the way.
    fn push(&mut self, id: CellId, cell: Cell, cost: Cost) -> Cost;

    fn pop(&mut self) -> Option<CellId>;

    /// Whether a search for `goal` may end at `cell`.
    fn is_goal(&self, cell: Cell, goal: Cell) -> bool {
        cell == goal
    }

    /// Whether a cheaper way to an open node replaces the one that it has.
    fn relaxes(&self) -> bool {
        true
    }
}

/// The least total estimate first, and of those the nearest to the goal.
#[derive(Clone, Default)]
pub(crate) struct BestFirst {
    pub(in crate::nav) estimate: Estimate,
    pub(in crate::nav) queue: Queue,
}

impl OpenList for BestFirst {
    fn reset(&mut self, grid: &Grid, algorithm: Algorithm, _: Cell, goal: Cell) {
        self.estimate = Estimate::for_search(grid, algorithm, goal);
        self.queue.clear();
    }

    #[inline]
    fn push(&mut self, id: CellId, cell: Cell, cost: Cost) -> Cost {
        let left = self.estimate.at(id, cell);
        self.queue.push(cost + left, left, id);
        left
    }

    #[inline]
    fn pop(&mut self) -> Option<CellId> {
        self.queue.pop()
    }
}

/// Total estimate, then distance left, then cell, packed so that one comparison orders them.
type Key = Reverse<u128>;

/// A binary heap, with the latest best entry held outside it: with a good heuristic that is
/// usually the next to be expanded, and so never enters the heap.
#[derive(Clone, Default)]
pub(in crate::nav) struct Queue {
    held: Option<Key>,
    heap: BinaryHeap<Key>,
}

impl Queue {
    pub fn clear(&mut self) {
        self.held = None;
        self.heap.clear();
    }

    #[inline]
    pub fn push(&mut self, total: Cost, left: Cost, id: CellId) {
        let key =
            Reverse(u128::from(total) << 64 | u128::from((left >> 16).min(u32::MAX.into()) << 32 | u64::from(id)));
        if let Some(held) = self.held {
            self.heap.push(held.min(key));
        }
        self.held = self.held.max(Some(key));
    }

    #[inline]
    pub fn pop(&mut self) -> Option<CellId> {
        let best = match (self.held.take(), self.heap.peek_mut()) {
            (Some(held), Some(mut top)) if *top > held => std::mem::replace(&mut *top, held),
            (Some(held), _) => held,
            (None, top) => std::collections::binary_heap::PeekMut::pop(top?),
        };
        Some(best.0 as CellId)
    }

    #[cfg(test)]
    pub fn memory(&self) -> usize {
        self.heap.capacity() * size_of::<Key>()
    }
}
