use std::{iter, sync::Arc};

use super::{
    Cell, Grid,
    cost::{self, Cost},
    direction::Direction,
};

/// Steps in one direction over one ground, or a hop through a portal.
#[derive(Clone, Copy, Debug)]
pub(super) struct Run {
    pub end: Cell,
    /// `None` for a hop.
    pub way: Option<Direction>,
    /// The cost from `end` to the goal.
    pub remaining: Cost,
}

impl Run {
    /// The number of steps from `cell` to the end, if the run passes it on its way from `start`.
    fn steps_left(&self, start: Cell, cell: Cell) -> Option<i32> {
        let steps = cell.steps_to(self.end);
        let passes = |way| steps < start.steps_to(self.end) && cell.step(way, steps) == self.end;
        (steps == 0 || self.way.is_some_and(passes)).then_some(steps)
    }
}

/// The cheapest way from one cell to another. Cloning it is cheap and does not allocate.
#[derive(Clone, Debug)]
pub struct Route {
    start: Cell,
    cost: Cost,
    /// Shared with every route that is the rest of this one.
    runs: Arc<[Run]>,
    first_run: usize,
}

impl Route {
    pub(super) fn new(start: Cell, cost: Cost, runs: Arc<[Run]>) -> Self {
        Self { start, cost, runs, first_run: 0 }
    }

    /// The first cell.
    pub fn start(&self) -> Cell {
        self.start
    }

    /// The last cell.
    pub fn goal(&self) -> Cell {
        self.runs.last().map_or(self.start, |run| run.end)
    }

    /// The travel time, where crossing a tile of grass takes 1.
    pub fn cost(&self) -> f64 {
        cost::to_tiles(self.cost)
    }

    /// Every cell from start to goal. A portal hop is two consecutive cells.
    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        iter::once(self.start).chain(self.runs().flat_map(|(from, run)| {
            let steps = run.way.map_or(1, |_| from.steps_to(run.end));
            (1..=steps).map(move |step| run.way.map_or(run.end, |way| from.step(way, step)))
        }))
    }

    /// Each run, with the cell that it leaves.
    pub(super) fn runs(&self) -> impl Iterator<Item = (Cell, Run)> {
        self.runs[self.first_run..].iter().scan(self.start, |from, &run| Some((std::mem::replace(from, run.end), run)))
    }

    pub(super) fn run_count(&self) -> usize {
        self.runs.len() - self.first_run
    }

    pub(super) fn visits(&self, cell: Cell) -> bool {
        cell == self.start || self.runs().any(|(from, run)| run.steps_left(from, cell).is_some())
    }

    /// Whether `cell` is beside one of the route's diagonal steps.
    pub(super) fn grazes(&self, cell: Cell) -> bool {
        self.runs().any(|(from, run)| {
            run.way.filter(|way| way.is_diagonal()).is_some_and(|way| {
                let step_ends = [Cell::new(cell.x + way.dx(), cell.y), Cell::new(cell.x, cell.y + way.dy())];
                step_ends.into_iter().any(|end| run.steps_left(from, end).is_some())
            })
        })
    }

    /// The part from `cell` on, if the route visits it. Any part of a cheapest route is cheapest.
    pub(crate) fn rest_from(&self, grid: &Grid, cell: Cell) -> Option<Self> {
        if cell == self.start {
            return Some(self.clone());
        }
        self.runs().enumerate().find_map(|(index, (from, run))| {
            let steps = run.steps_left(from, cell)?;
            let step_cost = run.way.map_or(0, |way| 2 * grid.ground(run.end).half_step(way));
            Some(Self {
                start: cell,
                cost: run.remaining + steps as Cost * step_cost,
                runs: Arc::clone(&self.runs),
                first_run: self.first_run + index + usize::from(steps == 0),
            })
        })
    }
}
