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
pub(crate) struct Span {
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

impl Span {
    pub fn steps_from(&self, start: Cell) -> usize {
        self.way.map_or(1, |_| start.steps_to(self.end) as usize)
    }

    /// Whether any cell of the span, `start` included, may be within `reach` king's moves of `cell`.
    pub fn passes_near(&self, start: Cell, cell: Cell, reach: i32) -> bool {
        let Some(way) = self.way else { return cell.steps_to(start).min(cell.steps_to(self.end)) <= reach };
        let spans = |a: i32, b: i32, at: i32| a.min(b) - reach <= at && at <= a.max(b) + reach;
        let aside = (cell.x - start.x) * way.dy() - (cell.y - start.y) * way.dx();
        spans(start.x, self.end.x, cell.x) && spans(start.y, self.end.y, cell.y) && aside.abs() <= 2 * reach
    }

    /// Whether `cell` is beside one of the span's diagonal steps.
    fn grazes(&self, start: Cell, cell: Cell) -> bool {
        self.way.filter(|way| way.is_diagonal()).is_some_and(|way| {
            let step_ends = [Cell::new(cell.x + way.dx(), cell.y), Cell::new(cell.x, cell.y + way.dy())];
            step_ends.into_iter().any(|end| self.steps_left(start, end).is_some())
        })
    }

    /// The number of steps from `cell` to the end, if the span passes it on its way from `start`.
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
    spans: Arc<[Span]>,
    first_span: usize,
}

impl Route {
    pub(crate) fn new(start: Cell, cost: Cost, spans: Arc<[Span]>) -> Self {
        Self { start, cost, spans, first_span: 0 }
    }

    /// The first cell.
    pub fn start(&self) -> Cell {
        self.start
    }

    /// The last cell.
    pub fn goal(&self) -> Cell {
        self.spans.last().map_or(self.start, |span| span.end)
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
        iter::once(Step { cell: self.start, way: None }).chain(self.spans().flat_map(|(from, span)| {
            let step =
                move |count| Step { cell: span.way.map_or(span.end, |way| from.step(way, count)), way: span.way };
            (1..=span.steps_from(from) as i32).map(step)
        }))
    }

    /// The route that makes these [`Self::steps`], which must be legal.
    pub(super) fn along(grid: &Grid, steps: &[Step]) -> Self {
        let (layout, mut route) = (grid.layout(), RouteBuilder::new(steps[0].cell));
        for [from, step] in steps.array_windows() {
            let (from, to) = (layout.id(from.cell), layout.id(step.cell));
            let by_hop =
                || grid.hops_from(from).filter(|hop| hop.exit == to).map(|hop| hop.cost).min().unwrap_or_default();
            route.push(*step, grid.ground_at(to), step.way.map_or_else(by_hop, |way| grid.span_cost(from, to, way, 1)));
        }
        route.finish()
    }

    /// The end of each span, with the span's cost.
    pub(super) fn corners(&self) -> impl Iterator<Item = Waypoint> {
        let mut remaining = self.cost();
        self.own_spans().iter().map(move |span| {
            let before = std::mem::replace(&mut remaining, cost::to_tiles(span.remaining));
            Waypoint { point: span.end.centre(), hop: span.way.is_none(), cost: before - remaining }
        })
    }

    /// The cell that is reached by this many spans, and the cost from there.
    pub(super) fn after(&self, spans: usize) -> (Cell, Cost) {
        let last = spans.checked_sub(1).map(|last| self.spans[self.first_span + last]);
        last.map_or((self.start, self.cost), |span| (span.end, span.remaining))
    }

    pub(super) fn skip(&self, spans: usize) -> Self {
        let (start, cost) = self.after(spans);
        Self { start, cost, spans: Arc::clone(&self.spans), first_span: self.first_span + spans }
    }

    /// This route and then the others, each of which starts where the last ends.
    pub(super) fn followed_by<'a>(&'a self, others: impl Iterator<Item = &'a Self> + Clone) -> Self {
        let pieces = iter::once(self).chain(others);
        let (count, cost) =
            pieces.clone().fold((0, 0), |(count, cost), piece| (count + piece.span_count(), cost + piece.cost));
        if count == self.span_count() {
            return self.clone();
        }
        let (mut all, mut beyond) = (Vec::with_capacity(count), cost);
        for piece in pieces {
            beyond -= piece.cost;
            all.extend(piece.own_spans().iter().map(|&span| Span { remaining: span.remaining + beyond, ..span }));
        }
        Self::new(self.start, cost, all.into())
    }

    /// The part of the route that is made of these spans.
    pub(super) fn part(&self, spans: Range<usize>) -> Self {
        let ((start, cost), beyond) = (self.after(spans.start), self.after(spans.end).1);
        let spans = self.own_spans()[spans].iter().map(|&span| Span { remaining: span.remaining - beyond, ..span });
        Self::new(start, cost - beyond, spans.collect())
    }

    pub(super) fn own_spans(&self) -> &[Span] {
        &self.spans[self.first_span..]
    }

    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        (self.start, self.cost, self.own_spans()) == (other.start, other.cost, other.own_spans())
    }

    pub(super) fn area(&self) -> Area {
        self.own_spans().iter().map(|span| span.end).fold(Area::of(self.start), Area::with)
    }

    /// Whether an edit in `area` could touch one of the route's spans.
    pub(super) fn has_span_near(&self, area: Area) -> bool {
        self.spans().any(|(from, span)| Area::between(from, span.end).is_near(area, 1))
    }

    pub(super) fn step_count(&self) -> usize {
        self.spans().map(|(from, span)| span.steps_from(from)).sum()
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
        self.spans().all(|(from, span)| {
            let cost = std::mem::replace(&mut left, span.remaining) - span.remaining;
            let (first, last, count) = (layout.id(from), layout.id(span.end), span.steps_from(from));
            let Some(way) = span.way else {
                return grid.hops_from(first).any(|hop| (hop.exit, hop.cost) == (last, cost));
            };
            let step = |id, _| {
                let next = layout.step(id, way);
                (grid.steps_from(id).has(way) && grid.ground_at(next).half_tile() == grid.ground_at(last).half_tile())
                    .then_some(next)
            };
            (0..count).try_fold(first, step).is_some() && grid.span_cost(first, last, way, count as u32) == cost
        })
    }

    /// Each span, with the cell that it leaves.
    pub(super) fn spans(&self) -> impl Iterator<Item = (Cell, Span)> {
        self.own_spans().iter().scan(self.start, |from, &span| Some((std::mem::replace(from, span.end), span)))
    }

    pub(super) fn span_count(&self) -> usize {
        self.spans.len() - self.first_span
    }

    pub(super) fn visits(&self, cell: Cell) -> bool {
        cell == self.start || self.spans().any(|(from, span)| span.steps_left(from, cell).is_some())
    }

    /// Whether an edit has made the route illegal or mispriced.
    pub(super) fn is_broken_by(&self, edit: &Edit) -> bool {
        if edit.opened || edit.cell == self.start {
            return !edit.opened;
        }
        self.spans().any(|(from, span)| {
            span.passes_near(from, edit.cell, 1)
                && (span.steps_left(from, edit.cell).is_some() || (edit.closed && span.grazes(from, edit.cell)))
        })
    }

    /// Like [`Self::rest_from`], for a cell where a span ends. Needs no grid, so it works after the grid has changed.
    pub(super) fn rest_from_corner(&self, cell: Cell) -> Option<Self> {
        let mut corners = iter::once(self.start).chain(self.own_spans().iter().map(|span| span.end));
        corners.position(|corner| corner == cell).map(|spans| self.skip(spans))
    }

    /// The part from `cell` on, if the route visits it. Any part of a cheapest route is cheapest.
    pub(crate) fn rest_from(&self, grid: &Grid, cell: Cell) -> Option<Self> {
        if cell == self.start {
            return Some(self.clone());
        }
        self.spans().enumerate().find_map(|(index, (from, span))| {
            let steps = span.steps_left(from, cell)?;
            let step_cost = span.way.map_or(0, |way| 2 * grid.weighted(span.end).half_step(way));
            Some(Self {
                start: cell,
                cost: span.remaining + steps as Cost * step_cost,
                spans: Arc::clone(&self.spans),
                first_span: self.first_span + index + usize::from(steps == 0),
            })
        })
    }
}

/// Gathers steps into spans.
pub(super) struct RouteBuilder {
    start: Cell,
    /// While the route is being built, each span holds the cost so far, and not the cost that remains.
    spans: Vec<Span>,
    cost: Cost,
    ground: Ground,
}

impl RouteBuilder {
    pub fn new(start: Cell) -> Self {
        Self { start, spans: Vec::with_capacity(32), cost: 0, ground: Ground::WALL }
    }

    /// Adds a step on to this ground.
    #[inline]
    pub fn push(&mut self, step: Step, ground: Ground, cost: Cost) {
        self.cost += cost;
        let span = Span { end: step.cell, way: step.way, remaining: self.cost };
        let is_same_ground = std::mem::replace(&mut self.ground, ground) == ground;
        match self.spans.last_mut() {
            Some(last) if is_same_ground && step.way.is_some() && last.way == step.way => *last = span,
            _ => self.spans.push(span),
        }
    }

    pub fn finish(self) -> Route {
        Route::new(
            self.start,
            self.cost,
            self.spans.iter().map(|&span| Span { remaining: self.cost - span.remaining, ..span }).collect(),
        )
    }
}
