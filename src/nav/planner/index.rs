//! The blocks of the map that each agent's path passes, so that an edit finds the agents that it may affect.

use std::ops::RangeInclusive;

use glam::Vec2;

use super::{
    AgentId,
    batch::Batch,
    path::{LINE_REACH, Path},
    walker::Walker,
};
use crate::nav::{Area, Cell, Grid, Route};

/// A map of any size is this many blocks wide and high, at most.
const SIDE: usize = 32;

/// A set of blocks, as a word for each row.
#[derive(Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(super) struct Blocks([u32; SIDE]);

impl Blocks {
    pub fn insert(&mut self, number: usize) {
        self.0[number / SIDE] |= 1 << (number % SIDE);
    }

    /// Whether the set has the block with this [number](Scale::number).
    #[inline]
    pub fn has(&self, number: usize) -> bool {
        self.0[number / SIDE] >> (number % SIDE) & 1 == 1
    }
}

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

    /// The rows of the blocks within `reach` cells of a rectangle, and a bit for each of their columns.
    #[inline]
    fn cover(self, [a, b]: [Cell; 2], reach: i32) -> (RangeInclusive<usize>, u32) {
        let cover = |a: i32, b: i32| {
            [a.min(b).saturating_sub(reach), a.max(b).saturating_add(reach)].map(|end| self.block(end))
        };
        let ([left, right], [top, bottom]) = (cover(a.x, b.x), cover(a.y, b.y));
        (top..=bottom, u32::MAX << left & u32::MAX >> (SIDE - 1 - right))
    }

    /// Adds the blocks of a rectangle, and of the cells round it.
    #[inline]
    fn add(self, blocks: &mut Blocks, corners: [Cell; 2]) {
        let (rows, columns) = self.cover(corners, 1);
        let (top, bottom) = rows.into_inner();
        blocks.0[top] |= columns;
        blocks.0[bottom] |= columns;
        // Most rectangles cover at most two rows of blocks, and for those a loop would cost more than all the rest of
        // this function.
        if bottom > top + 1 {
            blocks.0[top..bottom].iter_mut().for_each(|row| *row |= columns);
        }
    }

    /// The blocks in which an edit could matter to a walker or its path.
    fn around(self, walker: &Walker, path: &Path) -> Blocks {
        let mut blocks = self.beyond_line(path);
        self.add(&mut blocks, [walker.cell(); 2]);
        path.segments(walker).for_each(|(ends, _)| self.add(&mut blocks, ends.map(Cell::containing)));
        self.add_route(&mut blocks, &path.route().head);
        blocks
    }

    /// The blocks of a path's tail and of its ideal route.
    fn beyond_line(self, path: &Path) -> Blocks {
        let mut blocks = Blocks::default();
        // An ideal route that costs as much as the present route is never worth going back to.
        let ideal = path.bound.ideal.iter().filter(|_| path.bound.widest > 0).map(|ideal| &**ideal);
        ideal.clone().for_each(|ideal| self.add_route(&mut blocks, &ideal.head));
        for route in ideal.chain([path.route()]) {
            route.tail.iter().for_each(|stretch| self.add(&mut blocks, [stretch.area.low, stretch.area.high]));
            self.add(&mut blocks, [route.goal(); 2]);
        }
        blocks
    }

    fn add_route(self, blocks: &mut Blocks, route: &Route) {
        self.add(blocks, [route.start(); 2]);
        route.spans().for_each(|(from, span)| self.add(blocks, [span.way.map_or(span.end, |_| from), span.end]));
    }
}

#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(super) struct Index {
    pub scale: Scale,
    /// By agent: the blocks of its whole path, and the bounding box of the agent and its line.
    paths: Vec<Blocks>,
    lines: Vec<Area>,
}

impl Index {
    pub fn new(grid: &Grid) -> Self {
        Self { scale: Scale::of(grid), paths: Vec::new(), lines: Vec::new() }
    }

    pub fn of(&self, agent: AgentId) -> &Blocks {
        &self.paths[agent.index()]
    }

    fn set(&mut self, agent: AgentId, blocks: Blocks, line: Area) {
        let count = self.paths.len().max(agent.index() + 1);
        self.paths.resize(count, blocks);
        self.lines.resize(count, line);
        (self.paths[agent.index()], self.lines[agent.index()]) = (blocks, line);
    }

    pub fn remove(&mut self, agent: AgentId) {
        self.paths[agent.index()] = Blocks::default();
    }

    /// Notes that an agent has no path, and stands on or walks along this straight line.
    pub fn set_segment(&mut self, agent: AgentId, ends: [Vec2; 2]) {
        let [from, to] = ends.map(Cell::containing);
        self.set(agent, Blocks::default(), Area::of(from));
        self.add_area(agent, Area::between(from, to));
    }

    /// Notes that an agent also walks along this straight line.
    pub fn add_segment(&mut self, agent: AgentId, [from, to]: [Vec2; 2]) {
        self.add_area(agent, Area::between(Cell::containing(from), Cell::containing(to)));
    }

    fn add_area(&mut self, agent: AgentId, area: Area) {
        self.scale.add(&mut self.paths[agent.index()], [area.low, area.high]);
        self.lines[agent.index()] = self.lines[agent.index()].union(area);
    }

    pub fn set_path(&mut self, agent: AgentId, walker: &Walker, path: &Path) {
        self.set(agent, self.scale.around(walker, path), path.area_of_line(walker));
    }

    /// Notes that an agent's line now leads on to the tail of this path.
    pub fn add_tail(&mut self, agent: AgentId, path: &Path) {
        let more = self.scale.beyond_line(path);
        self.paths[agent.index()].0.iter_mut().zip(more.0).for_each(|(row, more)| *row |= more);
    }

    /// Returns a function that says whether an agent's path passes any of these blocks.
    pub fn path_passes<'a>(&'a self, blocks: &'a Blocks) -> impl Fn(AgentId) -> bool {
        let rows: Vec<_> = (0..SIDE).filter(|&row| blocks.0[row] != 0).collect();
        move |agent| rows.iter().any(|&row| self.of(agent).0[row] & blocks.0[row] != 0)
    }

    /// Whether one of these edits could touch an agent or its line.
    #[inline]
    pub fn is_line_near(&self, agent: AgentId, batch: &Batch) -> bool {
        let line = self.lines[agent.index()];
        let (rows, columns) = self.scale.cover([line.low, line.high], LINE_REACH);
        batch.blocks.0[rows].iter().any(|row| row & columns != 0)
            && batch.areas().any(|area| line.is_near(area, LINE_REACH))
    }
}
