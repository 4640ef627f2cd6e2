//! Where a search can go from one node: by steps, by jumps, and through portals.

use super::{
    Watch,
    frontier::{Frontier, Link},
};
use crate::nav::{
    Cell, Grid,
    cost::Cost,
    direction::{Direction, Directions},
    grid::CellId,
};

/// One node being expanded.
pub(super) struct Expansion<'a, W> {
    pub grid: &'a Grid,
    pub frontier: &'a mut Frontier,
    pub watch: &'a mut W,
    pub id: CellId,
    pub cell: Cell,
    pub cost: Cost,
    pub goal: Cell,
}

impl<W: Watch> Expansion<'_, W> {
    #[inline]
    fn offer(&mut self, id: CellId, cell: Cell, cost: Cost, arrival: Option<Direction>) {
        if self.frontier.offer(id, cell, cost, Link { parent: self.id, arrival }) {
            self.watch.opened(cell, self.cell);
        }
    }

    pub fn hop(&mut self) {
        let grid = self.grid;
        for hop in grid.hops_from(self.id) {
            self.offer(hop.exit, grid.layout().cell(hop.exit), self.cost + hop.cost, None);
        }
    }

    pub fn step(&mut self) {
        for way in self.grid.steps_from(self.id).iter() {
            let next = self.grid.layout().step(self.id, way);
            let cost = self.cost + self.grid.run_cost(self.id, next, way, 1);
            self.offer(next, self.cell.step(way, 1), cost, Some(way));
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
                self.scan(self.id, self.cell, self.cost, way);
            }
        }
    }

    /// Goes cell by cell, scanning to both sides. What the scans find is offered directly, so the
    /// cells where a route merely turns never enter the open list.
    fn sweep(&mut self, way: Direction) {
        let grid = self.grid;
        let sides = grid.movement().scans_beside(way);
        let expected = Directions::only(way).with(sides[0]).with(sides[1]);
        let (mut id, mut cell) = (grid.layout().step(self.id, way), self.cell.step(way, 1));
        let mut cost = self.cost + grid.run_cost(self.id, id, way, 1);
        let step_cost = 2 * grid.ground_at(id).half_step(way);
        loop {
            let onward = grid.jumps().onward(id, way);
            if cell == self.goal || !onward.is_within(expected) {
                return self.offer(id, cell, cost, Some(way));
            }
            for side in sides {
                if onward.has(side) {
                    self.scan(id, cell, cost, side);
                }
            }
            if !onward.has(way) {
                return;
            }
            (id, cell, cost) = (grid.layout().step(id, way), cell.step(way, 1), cost + step_cost);
        }
    }

    /// Goes straight to the goal or to the next cell with something to decide.
    #[inline]
    fn scan(&mut self, from_id: CellId, from: Cell, cost: Cost, way: Direction) {
        let grid = self.grid;
        let to_stop = grid.jumps().distance_to_stop(grid.layout(), from, way);
        let to_goal = (self.goal.x - from.x) * way.dx() + (self.goal.y - from.y) * way.dy();
        let meets_goal = from.step(way, to_goal) == self.goal && (1..=to_stop).contains(&to_goal);
        let steps = if meets_goal { to_goal } else { to_stop };
        let cell = from.step(way, steps);
        let id = grid.layout().id(cell);
        if meets_goal || grid.jumps().onward(id, way) != Directions::NONE {
            self.offer(id, cell, cost + grid.run_cost(from_id, id, way, steps as u32), Some(way));
        }
    }
}
