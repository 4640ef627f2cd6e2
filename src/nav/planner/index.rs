//! Which agents' paths pass each block of the map, so that an edit finds them.

use glam::Vec2;

use super::{
    AgentId,
    path::Path,
    set::{members, ones},
    walker::Walker,
};
use crate::nav::{Cell, Grid};

/// A map of any size is this many blocks wide and high, at most.
const SIDE: usize = 32;

/// A set of blocks, as a word for each row.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Blocks([u32; SIDE]);

/// From cells to blocks.
#[derive(Clone, Copy)]
pub(super) struct Scale(u32);

impl Scale {
    pub fn of(grid: &Grid) -> Self {
        Self(grid.width().max(grid.height()).div_ceil(SIDE as u32).next_power_of_two().ilog2())
    }

    fn block(self, coordinate: i32) -> usize {
        (coordinate >> self.0).clamp(0, SIDE as i32 - 1) as usize
    }

    /// Adds the blocks of a rectangle, and of the cells round it.
    #[inline]
    fn add(self, blocks: &mut Blocks, [a, b]: [Cell; 2]) {
        let span = |a: i32, b: i32| [a.min(b).saturating_sub(1), a.max(b).saturating_add(1)].map(|end| self.block(end));
        let ([left, right], [top, bottom]) = (span(a.x, b.x), span(a.y, b.y));
        let columns = u32::MAX << left & u32::MAX >> (SIDE - 1 - right);
        blocks.0[top] |= columns;
        blocks.0[bottom] |= columns;
        // Most runs are short, and a loop of unknown length costs more than the rest of this.
        if bottom > top + 1 {
            blocks.0[top..bottom].iter_mut().for_each(|row| *row |= columns);
        }
    }

    /// The blocks in which an edit could touch a straight line.
    pub fn along(self, ends: [Vec2; 2]) -> Blocks {
        let mut blocks = Blocks::default();
        self.add(&mut blocks, ends.map(Cell::containing));
        blocks
    }

    /// The blocks in which an edit could matter to a walker or its path.
    pub fn around(self, walker: &Walker, path: Option<&Path>) -> Blocks {
        let mut blocks = self.along([walker.point; 2]);
        if let Some(path) = path {
            path.segments(walker).for_each(|(ends, _)| self.add(&mut blocks, ends.map(Cell::containing)));
            // A floor route that is as dear as the route has nothing to offer.
            let floor = path.bound.floor.iter().filter(|floor| floor.gap > 0).map(|floor| &floor.route);
            for route in floor.chain([&path.route]) {
                self.add(&mut blocks, [route.start(); 2]);
                route
                    .runs()
                    .for_each(|(from, run)| self.add(&mut blocks, [run.way.map_or(run.end, |_| from), run.end]));
            }
        }
        blocks
    }
}

#[derive(Clone)]
pub(super) struct Index {
    pub scale: Scale,
    by_agent: Vec<Blocks>,
    /// For each 64 agents, a word for each block.
    by_block: Vec<[u64; SIDE * SIDE]>,
}

impl Index {
    pub fn new(grid: &Grid) -> Self {
        Self { scale: Scale::of(grid), by_agent: Vec::new(), by_block: Vec::new() }
    }

    pub fn set(&mut self, agent: AgentId, blocks: Blocks) {
        let agent = agent.index();
        if agent >= self.by_agent.len() {
            self.by_agent.resize(agent + 1, Blocks::default());
            self.by_block.resize(agent / 64 + 1, [0; SIDE * SIDE]);
        }
        let old = std::mem::replace(&mut self.by_agent[agent], blocks);
        for (row, (old, new)) in old.0.into_iter().zip(blocks.0).enumerate() {
            for column in ones((old ^ new).into()) {
                self.by_block[agent / 64][row * SIDE + column] ^= 1 << (agent % 64);
            }
        }
    }

    pub fn extend(&mut self, agent: AgentId, more: Blocks) {
        let old = self.by_agent[agent.index()];
        self.set(agent, Blocks(std::array::from_fn(|row| old.0[row] | more.0[row])));
    }

    /// In order.
    pub fn agents_near(&self, cell: Cell) -> Vec<AgentId> {
        let block = self.scale.block(cell.y) * SIDE + self.scale.block(cell.x);
        members(self.by_block.iter().map(|words| words[block])).collect()
    }
}
