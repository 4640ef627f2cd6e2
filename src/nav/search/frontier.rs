//! The best known way to each cell, and which cells are still open.

use super::OpenList;
use crate::nav::{Cell, cost::Cost, direction::Direction, grid::CellId};

/// How a node was reached.
#[derive(Clone, Copy)]
pub(in crate::nav) struct Link {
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

#[derive(Clone, Default)]
pub(in crate::nav) struct Frontier<O> {
    nodes: Vec<Node>,
    generation: u16,
    pub open: O,
}

impl<O: OpenList> Frontier<O> {
    /// Forgets every node.
    pub fn reset(&mut self, cells: usize) {
        if self.generation == u16::MAX || self.nodes.len() != cells {
            self.nodes.clear();
            self.nodes.resize(cells, Node::default());
            self.generation = 0;
        }
        self.generation += 1;
    }

    /// Records a way to a cell, and returns the estimate of the rest if it is the best so far.
    #[inline]
    pub fn offer(&mut self, id: CellId, cell: Cell, cost: Cost, link: Link) -> Option<Cost> {
        let node = &mut self.nodes[id as usize];
        if node.generation == self.generation && (node.cost <= cost || node.closed || !self.open.relaxes()) {
            return None;
        }
        *node = Node { cost, parent: link.parent, generation: self.generation, arrival: link.arrival, closed: false };
        Some(self.open.push(id, cell, cost))
    }

    pub fn close_best(&mut self) -> Option<CellId> {
        loop {
            let id = self.open.pop()?;
            if !std::mem::replace(&mut self.nodes[id as usize].closed, true) {
                return Some(id);
            }
        }
    }

    pub fn generation_of(&self, id: CellId) -> u16 {
        self.nodes[id as usize].generation
    }

    /// For a cell that has been offered.
    pub fn best_way_to(&self, id: CellId) -> (Cost, Link) {
        let node = self.nodes[id as usize];
        (node.cost, Link { parent: node.parent, arrival: node.arrival })
    }

    /// The cost so far of a cell and whether it is closed, if it has been offered.
    pub fn status(&self, id: CellId) -> Option<(Cost, bool)> {
        let node = self.nodes[id as usize];
        (node.generation == self.generation).then_some((node.cost, node.closed))
    }

    #[cfg(test)]
    pub fn memory(&self) -> usize {
        size_of_val(&*self.nodes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::nav::search::BestFirst;

    #[test]
    fn a_node_is_forgotten_even_when_its_generation_comes_round_again() {
        let mut frontier = Frontier::<BestFirst>::default();
        frontier.reset(1);
        frontier.offer(0, Cell::default(), 5, Link { parent: 0, arrival: None });
        assert_eq!(frontier.status(0), Some((5, false)));
        (0..u16::MAX).for_each(|_| frontier.reset(1));
        assert_eq!(frontier.status(0), None);
    }
}
