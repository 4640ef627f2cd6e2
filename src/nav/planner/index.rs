//! Which agents' paths pass each block of the map, so that an edit finds them.

use glam::Vec2;
use serde_big_array::Array;

use super::{
    AgentId,
    path::Path,
    set::{members, ones},
    walker::Walker,
};
use crate::nav::{Cell, Grid, Route};

/// A map of any size is this many blocks wide and high, at most.
const SIDE: usize = 32;

/// A set of blocks, as a word for each row.
#[derive(Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(super) struct Blocks([u32; SIDE]);

/// Maps cells to blocks: the base-2 logarithm of a block's side.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub(super) struct Scale(u32);

impl Scale {
    pub fn of(grid: &Grid) -> Self {
        Self(grid.width().max(grid.height()).div_ceil(SIDE as u32).next_power_of_two().ilog2())
    }

    fn block(self, coordinate: i32) -> usize {
        (coordinate >> self.0).clamp(0, SIDE as i32 - 1) as usize
    }

    /// The number of the block that holds `cell`.
    pub fn number(self, cell: Cell) -> usize {
        self.block(cell.y) * SIDE + self.block(cell.x)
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
    pub fn around(self, walker: &Walker, path: &Path) -> Blocks {
        let mut blocks = self.beyond_line(path);
        self.add(&mut blocks, [walker.cell(); 2]);
        path.segments(walker).for_each(|(ends, _)| self.add(&mut blocks, ends.map(Cell::containing)));
        self.add_route(&mut blocks, &path.route().head);
        blocks
    }

    /// The blocks of a path's tail and of its floor route.
    pub fn beyond_line(self, path: &Path) -> Blocks {
        let mut blocks = Blocks::default();
        // A floor route that costs as much as the present route is never worth going back to.
        let floor = path.bound.floor.iter().filter(|floor| floor.gap > 0).map(|floor| &*floor.route);
        floor.clone().for_each(|floor| self.add_route(&mut blocks, &floor.head));
        for route in floor.chain([path.route()]) {
            route.tail.iter().for_each(|stretch| self.add(&mut blocks, [stretch.area.low, stretch.area.high]));
            self.add(&mut blocks, [route.goal(); 2]);
        }
        blocks
    }

    fn add_route(self, blocks: &mut Blocks, route: &Route) {
        self.add(blocks, [route.start(); 2]);
        route.runs().for_each(|(from, run)| self.add(blocks, [run.way.map_or(run.end, |_| from), run.end]));
    }
}

#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(super) struct Index {
    pub scale: Scale,
    by_agent: Vec<Blocks>,
    /// For each group of 64 agents and each block, a bit for each agent whose path passes the block.
    by_block: Vec<Array<u64, { SIDE * SIDE }>>,
}

impl Index {
    pub fn new(grid: &Grid) -> Self {
        Self { scale: Scale::of(grid), by_agent: Vec::new(), by_block: Vec::new() }
    }

    pub fn set(&mut self, agent: AgentId, blocks: Blocks) {
        let agent = agent.index();
        if agent >= self.by_agent.len() {
            self.by_agent.resize(agent + 1, Blocks::default());
            self.by_block.resize(agent / 64 + 1, Array([0; SIDE * SIDE]));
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

    /// The agents whose paths pass the blocks that hold these cells, in order of id.
    pub fn agents_near(&self, cells: impl Iterator<Item = Cell>) -> Vec<AgentId> {
        let blocks: Vec<_> = cells.map(|cell| self.scale.number(cell)).collect();
        members(self.by_block.iter().map(|words| blocks.iter().fold(0, |all, &block| all | words[block]))).collect()
    }
}
