//! Where a search can go from one node: by steps, by jumps, and through portals.

#![expect(clippy::inline_always, reason = "measured: it is what turns directions into constants")]

use super::Observer;
use crate::nav::{
    Cell, Grid,
    Movement::{self, Eight, Four},
    cost::{self, Cost},
    direction::{
        Direction::{self, East, North, NorthEast, NorthWest, South, SouthEast, SouthWest, West},
        Directions,
    },
    grid::CellId,
};

#[derive(Clone, Copy)]
pub(super) struct Successor {
    pub id: CellId,
    pub cell: Cell,
    pub cost: Cost,
    /// `None` through a portal.
    pub arrival: Option<Direction>,
}

/// One node being expanded.
pub(super) struct Expansion<'a, W> {
    pub grid: &'a Grid,
    pub found: &'a mut Vec<Successor>,
    pub observer: &'a mut W,
    pub id: CellId,
    pub cell: Cell,
    pub cost: Cost,
    pub goal: Cell,
    /// See [`Grid::only_half_tile`]. It spares a search most of its reads of the ground.
    pub only_half_tile: Option<Cost>,
}

impl<W: Observer> Expansion<'_, W> {
    #[inline(always)]
    fn offer(&mut self, cell: Cell, cost: Cost, arrival: Option<Direction>) {
        self.found.push(Successor { id: self.grid.layout().id(cell), cell, cost, arrival });
    }

    /// The cost of `count` steps from a cell, where all after the first are over one ground.
    #[inline(always)]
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
        // Each arm is compiled for its own direction, which makes every offset in it a constant.
        for way in ways.iter() {
            match (way, self.grid.movement()) {
                (North, Eight) => self.scan(North),
                (South, Eight) => self.scan(South),
                (East, _) => self.scan(East),
                (West, _) => self.scan(West),
                (NorthEast, _) => self.sweep(NorthEast, Eight),
                (SouthEast, _) => self.sweep(SouthEast, Eight),
                (SouthWest, _) => self.sweep(SouthWest, Eight),
                (NorthWest, _) => self.sweep(NorthWest, Eight),
                (North | South, Four) => self.sweep(way, Four),
            }
        }
    }

    /// The steps in this direction that bring a cell level with the goal, or `None` if it is behind.
    fn steps_to_goal(&self, way: Direction) -> Option<i32> {
        let along = |gap: i32, sign: i32| if sign == 0 { i32::MAX } else { gap * sign };
        Some(along(self.goal.x - self.cell.x, way.dx()).min(along(self.goal.y - self.cell.y, way.dy())))
            .filter(|&steps| steps > 0)
    }

    /// Goes straight to the goal or to the next cell with something to decide.
    #[inline(always)]
    fn scan(&mut self, way: Direction) {
        let (plane, place) = (self.grid.jumps().plane(way), self.grid.layout().place(self.cell, way));
        let to_goal = self.steps_to_goal(way).filter(|&steps| self.cell.step(way, steps) == self.goal);
        if plane.is_live(place) || to_goal.is_some() {
            let to_stop = plane.scan(place);
            let steps = to_goal.map_or(to_stop, |steps| steps.min(to_stop));
            self.observer.scanned(self.cell, self.cell.step(way, steps));
            if plane.is_live(place) || to_goal == Some(steps) {
                self.offer(self.cell.step(way, steps), self.cost + self.run_cost(self.cell, way, steps), Some(way));
            }
        }
    }

    /// Goes cell by cell, scanning to both sides. What the scans find is offered directly, so the
    /// cells where a route merely turns never enter the open list. It halts level with the goal,
    /// so none of its scans need look for that.
    #[inline(always)]
    #[expect(clippy::needless_bitwise_bool, reason = "one branch for each cell passed, not four")]
    fn sweep(&mut self, way: Direction, movement: Movement) {
        let (layout, jumps) = (self.grid.layout(), self.grid.jumps());
        let [right, left] = movement.scans_beside(way);
        let (right_plane, left_plane) = (jumps.plane(right), jumps.plane(left));
        let (mut on_right, mut on_left) = (layout.place(self.cell, right), layout.place(self.cell, left));
        let (right_stride, left_stride) = (layout.place_offset(way, right), layout.place_offset(way, left));
        let usual = Directions::only(way).with(right).with(left);
        let last = self.steps_to_goal(way).unwrap_or(i32::MAX);

        for steps in 1.. {
            (on_right, on_left) =
                (on_right.wrapping_add_signed(right_stride), on_left.wrapping_add_signed(left_stride));
            let is_usual = right_plane.is_usual(on_right);
            if is_usual & !right_plane.is_live(on_right) & !left_plane.is_live(on_left) & (steps < last) {
                continue;
            }
            let cell = self.cell.step(way, steps);
            let onward = if is_usual { usual } else { jumps.onward(layout.id(cell), way) };
            let cost = self.cost + self.run_cost(self.cell, way, steps);
            if steps == last || !onward.is_within(usual) {
                self.observer.scanned(self.cell, cell);
                return self.offer(cell, cost, Some(way));
            }
            if onward.has(right) && right_plane.is_live(on_right) {
                self.branch(cell, cost, right, right_plane.scan(on_right));
            }
            if onward.has(left) && left_plane.is_live(on_left) {
                self.branch(cell, cost, left, left_plane.scan(on_left));
            }
            if !onward.has(way) {
                return self.observer.scanned(self.cell, cell);
            }
        }
    }

    #[inline(always)]
    fn branch(&mut self, from: Cell, cost: Cost, way: Direction, steps: i32) {
        self.observer.scanned(from, from.step(way, steps));
        self.offer(from.step(way, steps), cost + self.run_cost(from, way, steps), Some(way));
    }
}
