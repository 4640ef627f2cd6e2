//! Where a search can go from one node: by steps, by jumps, and through portals.

use super::Observer;
use crate::nav::{
    Cell, Cost, Direction, Directions, Grid, Movement, cost,
    grid::{CellId, Jumps, LandmarkTable, Rules},
};

#[derive(Clone, Copy)]
pub(super) struct Successor {
    pub cell: Cell,
    pub cost: Cost,
    /// `None` through a portal.
    pub arrival: Option<Direction>,
}

/// One node being expanded.
pub(super) struct Expansion<'a, W> {
    pub grid: &'a Grid,
    pub landmarks: Option<&'a LandmarkTable>,
    pub found: &'a mut Vec<Successor>,
    pub observer: &'a mut W,
    pub id: CellId,
    pub cell: Cell,
    pub cost: Cost,
    pub arrival: Option<Direction>,
    pub goal: Cell,
}

impl<W: Observer> Expansion<'_, W> {
    #[inline]
    fn offer(&mut self, cell: Cell, cost: Cost, arrival: Option<Direction>) {
        // Jump points lie far apart in memory, so this one's landmark distances load while the others are found.
        if let Some(table) = self.landmarks {
            table.prefetch(cell);
        }
        self.found.push(Successor { cell, cost, arrival });
    }

    pub fn step(&mut self) {
        let (grid, id) = (self.grid, self.id);
        for way in grid.steps_from(id).iter() {
            let cost = self.cost + grid.span_cost(id, grid.layout().step(id, way), way, 1);
            self.offer(self.cell.step(way, 1), cost, Some(way));
        }
        self.hop();
    }

    fn hop(&mut self) {
        for hop in self.grid.hops_from(self.id) {
            let cell = self.grid.layout().cell(hop.exit);
            self.offer(cell, self.cost + hop.cost, None);
        }
    }

    #[inline(never)]
    pub fn jump(&mut self) {
        let jumps = self.grid.jumps();
        let here = jumps.rules(self.grid, self.id);
        let (ways, may_hop) = match self.arrival.map(|arrival| (here.onward(arrival), arrival.opposite())) {
            Some((onward, back)) => (onward.without(back), onward.has(back)),
            None => (here.steps, true),
        };
        let (sweeps, live) = (ways.and(self.grid.movement().sweeps()), jumps.entry(self.id).live_scans());

        // A scan that meets no jump point may still pass the goal.
        let is_in_line = self.cell.x == self.goal.x || self.cell.y == self.goal.y;
        let to_goal = is_in_line.then(|| Direction::between(self.cell, self.goal)).flatten();
        for way in ways.except(sweeps).and(to_goal.map_or(live, |way| live.with(way))).iter() {
            let to_stop = jumps.scan(self.cell, way);
            let goal = (to_goal == Some(way)).then(|| self.cell.steps_to(self.goal)).filter(|&steps| steps <= to_stop);
            if let Some(steps) = goal.or(live.has(way).then_some(to_stop)) {
                let beyond = jumps.rules(self.grid, self.grid.layout().step(self.id, way));
                self.offer_scan(self.cell, way, steps, self.cost + here.half_tile(), beyond.half_tile());
            }
        }
        for way in sweeps.iter() {
            self.sweep(jumps, way, here.half_tile());
        }
        if may_hop {
            self.hop();
        }
    }

    /// Offers the end of a straight span from `from`, given the cost to that cell's edge and the ground beyond.
    #[inline]
    fn offer_scan(&mut self, from: Cell, way: Direction, steps: i32, to_edge: Cost, half_tile: Cost) {
        let cell = from.step(way, steps);
        self.observer.scanned(from, cell);
        self.offer(cell, to_edge + half_tile * (2 * steps - 1) as Cost, Some(way));
    }

    /// Goes cell by cell over one ground, scanning to both sides. What the scans find is offered directly, so the cells
    /// where a route merely turns never enter the open list. The sweep halts level with the goal, so its scans need not
    /// look for the goal.
    #[inline]
    fn sweep(&mut self, jumps: &Jumps, way: Direction, here: Cost) {
        let (layout, sides) = (self.grid.layout(), self.grid.movement().scans_beside(way));
        let (mut id, mut steps, last) = (layout.step(self.id, way), 1, self.longest_sweep(way));
        let first = jumps.rules(self.grid, id);
        let (to_edge, half_step) = (self.cost + cost::half_step(here, way), cost::half_step(first.half_tile(), way));

        // A scan that another way beats stays beaten for as long as the ground stays plain, since that way
        // can run alongside. So only uneven ground changes which sides are scanned.
        let mut onward = first.onward(way).except(self.beaten_from_behind(jumps, way, here, &first));
        loop {
            let (cell, cost) = (self.cell.step(way, steps), to_edge + half_step * (2 * steps - 1) as Cost);
            if steps == last || !onward.is_within(sides.with(way)) {
                self.observer.scanned(self.cell, cell);
                return self.offer(cell, cost, Some(way));
            }
            for side in onward.and(sides).and(jumps.entry(id).live_scans()).iter() {
                let beyond = jumps.rules(self.grid, layout.step(id, side));
                self.offer_scan(cell, side, jumps.scan(cell, side), cost + first.half_tile(), beyond.half_tile());
            }
            if !onward.has(way) {
                return self.observer.scanned(self.cell, cell);
            }
            let ahead =
                1 + jumps.idle_cells(layout.step(id, way), layout.offset(way), onward.and(sides), last - steps - 1);
            (id, steps) = (id.wrapping_add_signed(ahead * layout.offset(way)), steps + ahead);
            if !jumps.entry(id).is_plain() {
                onward = jumps.rules(self.grid, id).onward(way);
            }
        }
    }

    /// The steps that bring a sweep level with the goal, if any do.
    #[inline]
    fn longest_sweep(&self, way: Direction) -> i32 {
        let across = if way.dx() == 0 { i32::MAX } else { (self.goal.x - self.cell.x) * way.dx() };
        let to_goal = across.min((self.goal.y - self.cell.y) * way.dy());
        if to_goal > 0 { to_goal } else { i32::MAX }
    }

    /// The side of a sweep's first cell, if any, that the parallel sweep from the cell behind reaches
    /// more cheaply. Without this, each cell of a road would scan the same ground beside it.
    #[inline]
    fn beaten_from_behind(&self, jumps: &Jumps, way: Direction, here: Cost, first: &Rules) -> Directions {
        let (layout, sides) = (self.grid.layout(), Movement::Eight.scans_beside(way));
        let Some(arrival) = self.arrival.filter(|&arrival| way.is_diagonal() && sides.has(arrival)) else {
            return Directions::NONE;
        };
        let mut id = layout.step(self.id, arrival.opposite());
        let mut next = |from: &Rules| {
            id = layout.step(id, way);
            from.steps.has(way).then(|| jumps.rules(self.grid, id))
        };
        let behind = jumps.rules(self.grid, layout.step(self.id, arrival.opposite()));
        let Some((beside, target)) = next(&behind).and_then(|beside| Some((beside, next(&beside)?))) else {
            return Directions::NONE;
        };
        let [behind, beside, target, first] = [behind, beside, target, *first].map(|rules| rules.half_tile());
        let parallel = cost::diagonal(behind) + 2 * cost::diagonal(beside) + cost::diagonal(target);
        let own = behind + here + cost::diagonal(here) + cost::diagonal(first) + first + target;
        if parallel < own { sides.without(arrival) } else { Directions::NONE }
    }
}
