//! Where a search can go from one node: by steps, by jumps, and through portals.

use super::{
    Order, Watch,
    frontier::{Frontier, Link},
};
use crate::nav::{
    Cell, Grid,
    cost::{self, Cost},
    direction::{Direction, Directions},
    grid::CellId,
};

/// A sweep that has gone this far waits its turn in the open list, so one that leads away from the
/// goal is never finished.
const LONGEST_SWEEP: i32 = 16;

/// One node being expanded.
pub(super) struct Expansion<'a, O, W> {
    pub grid: &'a Grid,
    pub frontier: &'a mut Frontier<O>,
    pub watch: &'a mut W,
    pub id: CellId,
    pub cell: Cell,
    pub cost: Cost,
    pub goal: Cell,
    /// See [`Grid::only_half_tile`]. It spares a search most of its reads of the ground.
    pub only_half_tile: Option<Cost>,
}

impl<O: Order, W: Watch> Expansion<'_, O, W> {
    #[inline]
    fn offer(&mut self, cell: Cell, cost: Cost, arrival: Option<Direction>) {
        if let Some(left) = self.frontier.offer(self.grid.layout().id(cell), cell, cost, Link { parent: self.id, arrival }) {
            self.watch.opened(cell, self.cell, cost, left);
        }
    }

    /// The cost of `count` steps from a cell, where all after the first are over one ground.
    #[inline]
    fn run_cost(&self, from: Cell, way: Direction, count: i32) -> Cost {
        if let Some(half) = self.only_half_tile {
            return 2 * count as Cost * if way.is_diagonal() { cost::diagonal(half) } else { half };
        }
        let id = self.grid.layout().id(from);
        self.grid.run_cost(id, self.grid.layout().step(id, way), way, count as u32)
    }

    pub fn hop(&mut self) {
        let grid = self.grid;
        for hop in grid.hops_from(self.id) {
            self.offer(grid.layout().cell(hop.exit), self.cost + hop.cost, None);
        }
    }

    pub fn step(&mut self) {
        for way in self.grid.steps_from(self.id).iter() {
            self.offer(self.cell.step(way, 1), self.cost + self.run_cost(self.cell, way, 1), Some(way));
        }
    }

    pub fn jump(&mut self, arrival: Option<Direction>) {
        let ways = match arrival {
            Some(arrival) => self.grid.jumps().onward(self.id, arrival).without(arrival.opposite()),
            None => self.grid.steps_from(self.id),
        };
        for way in ways.iter() {
            if self.grid.movement().sweeps(way) {
                self.sweep(way);
            } else {
                self.scan(way);
            }
        }
    }

    /// The steps in this direction that bring a cell level with the goal, or `None` if it is behind.
    fn steps_to_goal(&self, way: Direction) -> Option<i32> {
        let along = |gap: i32, sign: i32| if sign == 0 { i32::MAX } else { gap * sign };
        Some(along(self.goal.x - self.cell.x, way.dx()).min(along(self.goal.y - self.cell.y, way.dy()))).filter(|&steps| steps > 0)
    }

    /// Goes straight to the goal or to the next cell with something to decide.
    fn scan(&mut self, way: Direction) {
        let (to_stop, is_live) = self.grid.jumps().plane(way).scan(self.grid.layout().place(self.cell, way));
        self.watch.scanned(self.cell, self.cell.step(way, to_stop));
        let to_goal = self.steps_to_goal(way).filter(|&steps| steps <= to_stop && self.cell.step(way, steps) == self.goal);
        if let Some(steps) = to_goal.or(is_live.then_some(to_stop)) {
            self.offer(self.cell.step(way, steps), self.cost + self.run_cost(self.cell, way, steps), Some(way));
        }
    }

    /// Goes cell by cell, scanning to both sides. What the scans find is offered directly, so the
    /// cells where a route merely turns never enter the open list. It halts level with the goal,
    /// so none of its scans need look for that.
    fn sweep(&mut self, way: Direction) {
        let (layout, jumps) = (self.grid.layout(), self.grid.jumps());
        let sides = self.grid.movement().scans_beside(way);
        let planes = sides.map(|side| jumps.plane(side));
        let strides = sides.map(|side| layout.place_offset(way, side));
        let mut places = sides.map(|side| layout.place(self.cell, side));
        let last = self.steps_to_goal(way).map_or(LONGEST_SWEEP, |steps| steps.min(LONGEST_SWEEP));

        for steps in 1..=last {
            places = [0, 1].map(|side| places[side].wrapping_add_signed(strides[side]));
            let cell = self.cell.step(way, steps);
            let usual = Directions::only(way).with(sides[0]).with(sides[1]);
            let onward = if planes[0].is_usual(places[0]) { usual } else { jumps.onward(layout.id(cell), way) };
            if steps == last || !onward.is_within(usual) {
                self.watch.scanned(self.cell, cell);
                return self.offer(cell, self.cost + self.run_cost(self.cell, way, steps), Some(way));
            }
            for index in [0, 1].into_iter().filter(|&index| onward.has(sides[index])) {
                let (side, (length, is_live)) = (sides[index], planes[index].scan(places[index]));
                self.watch.scanned(cell, cell.step(side, length));
                if is_live {
                    let cost = self.cost + self.run_cost(self.cell, way, steps) + self.run_cost(cell, side, length);
                    self.offer(cell.step(side, length), cost, Some(side));
                }
            }
            if !onward.has(way) {
                return self.watch.scanned(self.cell, cell);
            }
        }
    }
}
