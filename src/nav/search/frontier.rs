//! The open list, and the best known way to each cell.

use std::{cmp::Reverse, collections::BinaryHeap};

use crate::nav::{Cell, cost::Cost, direction::Direction, estimate::Estimate, grid::CellId};

/// How a node was reached.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub parent: CellId,
    /// The direction of the last step, or `None` at the start and after a portal.
    pub arrival: Option<Direction>,
}

#[derive(Clone, Copy, Default)]
struct Node {
    cost: Cost,
    parent: CellId,
    /// A node of another generation is unvisited, so nothing is cleared between searches.
    generation: u16,
    arrival: Option<Direction>,
    closed: bool,
}

const _: () = assert!(size_of::<Node>() == 16);

#[derive(Default)]
pub(super) struct Frontier {
    nodes: Vec<Node>,
    generation: u16,
    /// Total estimate, then distance left, then cell, packed so that one comparison orders them.
    /// A node that improves is pushed again, and its older entries are skipped.
    open: BinaryHeap<Reverse<u128>>,
    estimate: Estimate,
}

impl Frontier {
    pub fn reset(&mut self, cells: usize, estimate: Estimate) {
        if self.generation == u16::MAX || self.nodes.len() != cells {
            self.nodes.clear();
            self.nodes.resize(cells, Node::default());
            self.generation = 0;
        }
        self.generation += 1;
        self.open.clear();
        self.estimate = estimate;
    }

    /// Records a way to a cell, and returns whether it is the best so far.
    #[inline]
    pub fn offer(&mut self, id: CellId, cell: Cell, cost: Cost, link: Link) -> bool {
        let node = &mut self.nodes[id as usize];
        if node.generation == self.generation && node.cost <= cost {
            return false;
        }
        *node = Node { cost, parent: link.parent, generation: self.generation, arrival: link.arrival, closed: false };
        let left = self.estimate.at(cell);
        let tie_break = (left >> 16).min(u32::MAX.into());
        self.open.push(Reverse(u128::from(cost + left) << 64 | u128::from(tie_break << 32 | u64::from(id))));
        true
    }

    pub fn close_best(&mut self) -> Option<CellId> {
        loop {
            let id = self.open.pop()?.0 as CellId;
            if !std::mem::replace(&mut self.nodes[id as usize].closed, true) {
                return Some(id);
            }
        }
    }

    pub fn best_way_to(&self, id: CellId) -> (Cost, Link) {
        let node = self.nodes[id as usize];
        (node.cost, Link { parent: node.parent, arrival: node.arrival })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_node_is_forgotten_even_when_its_generation_comes_round_again() {
        let mut frontier = Frontier::default();
        let link = Link { parent: 0, arrival: None };
        frontier.reset(1, Estimate::default());
        assert!(frontier.offer(0, Cell::default(), 5, link));
        for _ in 0..u16::MAX {
            frontier.reset(1, Estimate::default());
        }
        assert!(frontier.offer(0, Cell::default(), 9, link));
    }
}
