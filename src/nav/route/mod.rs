pub(super) mod chain;
pub(super) mod pool;
pub(super) mod stretch;
pub(super) mod tail;

use std::{iter, ops::Range, sync::Arc};

use super::{
    Cell, Edit, Grid, Ground, Waypoint,
    geometry::{area::Area, direction::Direction},
    grid::cost::{self, Cost},
};

/// Steps in one direction over one ground, or a hop through a portal.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct RouteRun {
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

impl RouteRun {
    pub fn steps_from(&self, start: Cell) -> usize {
        self.way.map_or(1, |_| start.steps_to(self.end) as usize)
    }

    /// Whether any cell of the run, `start` included, may be within `reach` king's moves of `cell`.
    pub fn passes_near(&self, start: Cell, cell: Cell, reach: i32) -> bool {
        let Some(way) = self.way else { return cell.steps_to(start).min(cell.steps_to(self.end)) <= reach };
        let spans = |a: i32, b: i32, at: i32| a.min(b) - reach <= at && at <= a.max(b) + reach;
        let aside = (cell.x - start.x) * way.dy() - (cell.y - start.y) * way.dx();
        spans(start.x, self.end.x, cell.x) && spans(start.y, self.end.y, cell.y) && aside.abs() <= 2 * reach
    }

    /// Whether `cell` is beside one of the run's diagonal steps.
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
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Route {
    start: Cell,
    cost: Cost,
    /// Shared with every route that is a suffix of this one.
    runs: Arc<[RouteRun]>,
    first_run: usize,
}

impl Route {
    pub(crate) fn new(start: Cell, cost: Cost, runs: Arc<[RouteRun]>) -> Self {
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

    /// The travel time, where crossing a tile of grass takes 1, and any penalties on the way.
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
        self.own_runs().iter().map(move |run| {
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

    /// This route and then the others, each of which starts where the last ends.
    pub(super) fn followed_by<'a>(&'a self, others: impl Iterator<Item = &'a Self> + Clone) -> Self {
        let pieces = iter::once(self).chain(others);
        let (count, cost) =
            pieces.clone().fold((0, 0), |(count, cost), piece| (count + piece.run_count(), cost + piece.cost));
        if count == self.run_count() {
            return self.clone();
        }
        let (mut all, mut beyond) = (Vec::with_capacity(count), cost);
        for piece in pieces {
            beyond -= piece.cost;
            all.extend(piece.own_runs().iter().map(|&run| RouteRun { remaining: run.remaining + beyond, ..run }));
        }
        Self::new(self.start, cost, all.into())
    }

    /// The part of the route that is made of these runs.
    pub(super) fn part(&self, runs: Range<usize>) -> Self {
        let ((start, cost), beyond) = (self.after(runs.start), self.after(runs.end).1);
        let runs = self.own_runs()[runs].iter().map(|&run| RouteRun { remaining: run.remaining - beyond, ..run });
        Self::new(start, cost - beyond, runs.collect())
    }

    pub(super) fn own_runs(&self) -> &[RouteRun] {
        &self.runs[self.first_run..]
    }

    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        (self.start, self.cost, self.own_runs()) == (other.start, other.cost, other.own_runs())
    }

    pub(super) fn area(&self) -> Area {
        self.own_runs().iter().map(|run| run.end).fold(Area::of(self.start), Area::with)
    }

    /// Whether an edit in `area` could touch one of the route's runs.
    pub(super) fn has_run_near(&self, area: Area) -> bool {
        self.runs().any(|(from, run)| Area::between(from, run.end).is_near(area, 1))
    }

    pub(super) fn step_count(&self) -> usize {
        self.runs().map(|(from, run)| run.steps_from(from)).sum()
    }

    /// How many steps lie before the first that is illegal, and after the last.
    pub(super) fn legal_ends(&self, grid: &Grid) -> [usize; 2] {
        let (mut from, mut before, mut after) = (self.start, None, 0);
        self.steps().skip(1).for_each(|step| {
            if step.is_legal_from(grid, std::mem::replace(&mut from, step.cell)) {
                after += 1;
            } else {
                before.get_or_insert(std::mem::take(&mut after));
            }
        });
        [before.unwrap_or(after), after]
    }

    /// Whether the route is legal and rightly priced on the grid as it stands.
    pub(super) fn is_sound(&self, grid: &Grid) -> bool {
        let (layout, mut left) = (grid.layout(), self.cost);
        self.runs().all(|(from, run)| {
            let cost = std::mem::replace(&mut left, run.remaining) - run.remaining;
            let (first, last, count) = (layout.id(from), layout.id(run.end), run.steps_from(from));
            let Some(way) = run.way else {
                return grid.hops_from(first).any(|hop| (hop.exit, hop.cost) == (last, cost));
            };
            let step = |id, _| {
                let next = layout.step(id, way);
                (grid.steps_from(id).has(way) && grid.ground_at(next).half_tile() == grid.ground_at(last).half_tile())
                    .then_some(next)
            };
            (0..count).try_fold(first, step).is_some() && grid.run_cost(first, last, way, count as u32) == cost
        })
    }

    /// Each run, with the cell that it leaves.
    pub(super) fn runs(&self) -> impl Iterator<Item = (Cell, RouteRun)> {
        self.own_runs().iter().scan(self.start, |from, &run| Some((std::mem::replace(from, run.end), run)))
    }

    pub(super) fn run_count(&self) -> usize {
        self.runs.len() - self.first_run
    }

    pub(super) fn visits(&self, cell: Cell) -> bool {
        cell == self.start || self.runs().any(|(from, run)| run.steps_left(from, cell).is_some())
    }

    /// Whether an edit has made the route illegal or mispriced.
    pub(super) fn is_broken_by(&self, edit: &Edit) -> bool {
        if edit.opened || edit.cell == self.start {
            return !edit.opened;
        }
        self.runs().any(|(from, run)| {
            run.passes_near(from, edit.cell, 1)
                && (run.steps_left(from, edit.cell).is_some() || (edit.closed && run.grazes(from, edit.cell)))
        })
    }

    /// Like [`Self::rest_from`], for a cell where a run ends. Needs no grid, so it works after the grid has changed.
    pub(super) fn rest_from_corner(&self, cell: Cell) -> Option<Self> {
        let mut corners = iter::once(self.start).chain(self.own_runs().iter().map(|run| run.end));
        corners.position(|corner| corner == cell).map(|runs| self.skip(runs))
    }

    /// The part from `cell` on, if the route visits it. Any part of a cheapest route is cheapest.
    pub(crate) fn rest_from(&self, grid: &Grid, cell: Cell) -> Option<Self> {
        if cell == self.start {
            return Some(self.clone());
        }
        self.runs().enumerate().find_map(|(index, (from, run))| {
            let steps = run.steps_left(from, cell)?;
            let step_cost = run.way.map_or(0, |way| 2 * grid.weighted(run.end).half_step(way));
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
    /// While the route is being built, each run holds the cost so far, and not the cost that remains.
    runs: Vec<RouteRun>,
    cost: Cost,
    ground: Ground,
}

impl RouteBuilder {
    pub fn new(start: Cell) -> Self {
        Self { start, runs: Vec::with_capacity(32), cost: 0, ground: Ground::WALL }
    }

    /// Adds a step on to this ground.
    #[inline]
    pub fn push(&mut self, step: Step, ground: Ground, cost: Cost) {
        self.cost += cost;
        let run = RouteRun { end: step.cell, way: step.way, remaining: self.cost };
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
            self.runs.iter().map(|&run| RouteRun { remaining: self.cost - run.remaining, ..run }).collect(),
        )
    }
}
