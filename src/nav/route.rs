use std::{iter, ops::Range, sync::Arc};

use super::{
    Cell, Edit, Grid, Ground, Waypoint,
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

/// A cell of a route, and the move that reaches it.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub cell: Cell,
    /// `None` at the start and for a hop.
    pub way: Option<Direction>,
}

impl Step {
    pub fn is_legal_from(self, grid: &Grid, from: Cell) -> bool {
        let from = grid.layout().id(from);
        match self.way {
            Some(way) => grid.steps_from(from).has(way),
            None => grid.hops_from(from).any(|hop| hop.exit == grid.layout().id(self.cell)),
        }
    }
}

impl Run {
    pub fn steps_from(&self, start: Cell) -> usize {
        self.way.map_or(1, |_| start.steps_to(self.end) as usize)
    }

    /// Whether any of its cells, `start` included, may be within `reach` king's moves of `cell`.
    pub fn passes_near(&self, start: Cell, cell: Cell, reach: i32) -> bool {
        let Some(way) = self.way else { return cell.steps_to(start).min(cell.steps_to(self.end)) <= reach };
        let spans = |a: i32, b: i32, at: i32| a.min(b) - reach <= at && at <= a.max(b) + reach;
        let aside = (cell.x - start.x) * way.dy() - (cell.y - start.y) * way.dx();
        spans(start.x, self.end.x, cell.x) && spans(start.y, self.end.y, cell.y) && aside.abs() <= 2 * reach
    }

    /// Whether `cell` is beside one of its diagonal steps.
    fn grazes(&self, start: Cell, cell: Cell) -> bool {
        self.way.filter(|way| way.is_diagonal()).is_some_and(|way| {
            let step_ends = [Cell::new(cell.x + way.dx(), cell.y), Cell::new(cell.x, cell.y + way.dy())];
            step_ends.into_iter().any(|end| self.steps_left(start, end).is_some())
        })
    }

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
        self.steps().map(|step| step.cell)
    }

    pub(super) fn fixed_cost(&self) -> Cost {
        self.cost
    }

    /// The start, and then each move.
    pub(super) fn steps(&self) -> impl Iterator<Item = Step> {
        iter::once(Step { cell: self.start, way: None }).chain(self.runs().flat_map(|(from, run)| {
            let step = move |count| Step { cell: run.way.map_or(run.end, |way| from.step(way, count)), way: run.way };
            (1..=run.steps_from(from) as i32).map(step)
        }))
    }

    /// The route that makes these [`Self::steps`], which must be legal.
    pub(super) fn along(grid: &Grid, steps: &[Step]) -> Self {
        let (layout, mut route) = (grid.layout(), RouteBuilder::new(steps[0].cell));
        for [from, step] in steps.array_windows() {
            let (from, to) = (layout.id(from.cell), layout.id(step.cell));
            let by_hop =
                || grid.hops_from(from).filter(|hop| hop.exit == to).map(|hop| hop.cost).min().unwrap_or_default();
            route.push(*step, grid.ground_at(to), step.way.map_or_else(by_hop, |way| grid.run_cost(from, to, way, 1)));
        }
        route.finish()
    }

    /// The end of each run, with the run's cost.
    pub(super) fn corners(&self) -> impl Iterator<Item = Waypoint> {
        let mut remaining = self.cost();
        self.runs[self.first_run..].iter().map(move |run| {
            let before = std::mem::replace(&mut remaining, cost::to_tiles(run.remaining));
            Waypoint { point: run.end.centre(), hop: run.way.is_none(), cost: before - remaining }
        })
    }

    /// The cell that is reached by this many runs, and the cost from there.
    pub(super) fn after(&self, runs: usize) -> (Cell, Cost) {
        let last = runs.checked_sub(1).map(|last| self.runs[self.first_run + last]);
        last.map_or((self.start, self.cost), |run| (run.end, run.remaining))
    }

    pub(super) fn skip(&self, runs: usize) -> Self {
        let (start, cost) = self.after(runs);
        Self { start, cost, runs: Arc::clone(&self.runs), first_run: self.first_run + runs }
    }

    /// Its first `runs` runs, and then `tail`.
    pub(super) fn with_tail(&self, runs: usize, tail: &Self) -> Self {
        self.spliced(runs..self.run_count(), tail)
    }

    /// These of its runs alone.
    pub(super) fn part(&self, runs: Range<usize>) -> Self {
        let ((start, cost), beyond) = (self.after(runs.start), self.after(runs.end).1);
        let runs =
            self.runs[self.first_run..][runs].iter().map(|&run| Run { remaining: run.remaining - beyond, ..run });
        Self::new(start, cost - beyond, runs.collect())
    }

    /// With `middle` in place of these runs.
    pub(super) fn spliced(&self, runs: Range<usize>, middle: &Self) -> Self {
        let (own, beyond) = (&self.runs[self.first_run..], self.after(runs.end).1);
        let moved = |cost: Cost| cost - self.after(runs.start).1 + middle.cost + beyond;
        let mut all = Vec::with_capacity(own.len() + middle.run_count());
        all.extend(own[..runs.start].iter().map(|&run| Run { remaining: moved(run.remaining), ..run }));
        all.extend(middle.runs[middle.first_run..].iter().map(|&run| Run { remaining: run.remaining + beyond, ..run }));
        all.extend_from_slice(&own[runs.end..]);
        Self::new(self.start, moved(self.cost), all.into())
    }

    /// The runs from the first to the last that pass beside `cell`, and on for `margin` steps each way.
    pub(super) fn runs_around(&self, cell: Cell, margin: usize) -> Option<Range<usize>> {
        let mut near =
            self.runs().enumerate().filter(|(_, (from, run))| run.passes_near(*from, cell, 1)).map(|run| run.0);
        let first = near.next()?;
        let mut runs = first..near.last().unwrap_or(first) + 1;
        let steps = |run: usize| self.runs[self.first_run + run].steps_from(self.after(run).0);
        let (mut before, mut after) = (0, 0);
        while before < margin && runs.start > 0 {
            runs.start -= 1;
            before += steps(runs.start);
        }
        while after < margin && runs.end < self.run_count() {
            after += steps(runs.end);
            runs.end += 1;
        }
        Some(runs)
    }

    /// How many runs lead to `cell`, if it is the start or the end of one.
    pub(super) fn runs_to_corner(&self, cell: Cell) -> Option<usize> {
        iter::once(self.start)
            .chain(self.runs[self.first_run..].iter().map(|run| run.end))
            .position(|corner| corner == cell)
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

    /// The first run that an edit has made illegal or mispriced.
    pub(super) fn first_run_touching(&self, edit: &Edit) -> Option<usize> {
        if edit.opened || edit.cell == self.start {
            return (!edit.opened).then_some(0);
        }
        self.runs().position(|(from, run)| {
            run.passes_near(from, edit.cell, 1)
                && (run.steps_left(from, edit.cell).is_some() || (edit.closed && run.grazes(from, edit.cell)))
        })
    }

    /// Like [`Self::rest_from`], where a run ends. It needs no grid, so the grid may have changed.
    pub(super) fn rest_from_corner(&self, cell: Cell) -> Option<Self> {
        self.runs_to_corner(cell).map(|runs| self.skip(runs))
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

/// Gathers steps into runs.
pub(super) struct RouteBuilder {
    start: Cell,
    /// Until the end, each has the cost so far in place of what remains.
    runs: Vec<Run>,
    cost: Cost,
    ground: Ground,
}

impl RouteBuilder {
    pub fn new(start: Cell) -> Self {
        Self { start, runs: Vec::with_capacity(128), cost: 0, ground: Ground::WALL }
    }

    /// Adds a step on to this ground.
    #[inline]
    pub fn push(&mut self, step: Step, ground: Ground, cost: Cost) {
        self.cost += cost;
        let run = Run { end: step.cell, way: step.way, remaining: self.cost };
        let is_same_ground = std::mem::replace(&mut self.ground, ground) == ground;
        match self.runs.last_mut() {
            Some(last) if is_same_ground && step.way.is_some() && last.way == step.way => *last = run,
            _ => self.runs.push(run),
        }
    }

    pub fn finish(self) -> Route {
        Route::new(
            self.start,
            self.cost,
            self.runs.iter().map(|&run| Run { remaining: self.cost - run.remaining, ..run }).collect(),
        )
    }
}
