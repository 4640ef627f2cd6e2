//! The priority queue of open nodes.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, binary_heap::PeekMut},
};

use crate::nav::{Cell, Cost};

/// Total estimate, then distance left, then row and column, packed so that one comparison orders them.
type Key = Reverse<u128>;

/// A binary heap, with the latest best entry held outside it: with a good heuristic that is
/// usually the next to be expanded, and so never enters the heap.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Queue {
    held: Option<Key>,
    heap: BinaryHeap<Key>,
}

impl Queue {
    pub fn clear(&mut self) {
        self.held = None;
        self.heap.clear();
    }

    #[inline(always)]
    #[expect(clippy::inline_always, reason = "measured: it runs for every successor")]
    pub fn push(&mut self, total: Cost, left: Cost, cell: Cell) {
        let place = u64::from((cell.y as u32) << 16 | cell.x as u32);
        let key = Reverse(u128::from(total) << 64 | u128::from((left >> 16).min(u32::MAX.into()) << 32 | place));
        match &mut self.held {
            Some(held) if key > *held => self.heap.push(std::mem::replace(held, key)),
            Some(_) => self.heap.push(key),
            None => self.held = Some(key),
        }
    }

    /// The total of the entry that would be popped.
    pub fn least(&self) -> Option<Cost> {
        self.held.iter().chain(self.heap.peek()).max().map(|key| (key.0 >> 64) as Cost)
    }

    #[inline]
    pub fn pop(&mut self) -> Option<Cell> {
        let Reverse(best) = match (self.held.take(), self.heap.peek_mut()) {
            (Some(held), Some(mut top)) if *top > held => std::mem::replace(&mut *top, held),
            (Some(held), _) => held,
            (None, top) => PeekMut::pop(top?),
        };
        Some(Cell::new((best as u16).into(), ((best >> 16) as u16).into()))
    }

    #[cfg(test)]
    pub fn memory(&self) -> usize {
        self.heap.capacity() * size_of::<Key>()
    }
}
