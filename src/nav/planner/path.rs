//! A route, the line drawn along its head, and how far it may be from the cheapest.

use std::sync::{Arc, OnceLock};

use glam::Vec2;

use super::{bound::Bound, walker::Walker};
use crate::nav::{
    Area, Cell, Chain, Cost, Edit, Grid, Route,
    line::{self, Mark},
};

/// How many spans of a route are smoothed at a time in the largest crowds.
pub(super) const FEWEST_SPANS: usize = 6;
/// A smaller change in a segment's cost is taken for rounding error.
const NOTICEABLE: f64 = 1e-3;
/// An edit further than this from every cell of a route cannot touch its line.
pub(super) const LINE_REACH: i32 = 2;

#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(super) struct Path {
    route: Chain,
    /// The line along the route's head. Beyond its end, the tail's corners serve as waypoints.
    pub line: Arc<[Mark]>,
    pub bound: Bound,
    /// The bounding box of the route's head.
    head_area: Area,
    /// The head and the tail joined into one route, which is made the first time that a caller asks for it.
    #[serde(skip)]
    whole: OnceLock<Arc<Route>>,
}

#[derive(Clone, Copy)]
pub(super) struct Style {
    /// How many spans of the route the line covers, at least.
    pub spans: usize,
    /// Whether to smooth the line. If not, it goes from cell centre to cell centre.
    pub is_smooth: bool,
}

impl Style {
    pub fn is_crowded(self) -> bool {
        self.spans == FEWEST_SPANS
    }

    /// The spans to smooth from an agent's own position. No other agent can share that line, so in a crowd it is short.
    pub fn own_spans(self) -> usize {
        if self.is_crowded() { FEWEST_SPANS / 2 } else { self.spans }
    }
}

/// What edits have done to one part of a path.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub(super) enum Fault {
    #[default]
    None,
    /// A penalty on the route has changed. The line is still legal and rightly timed.
    Mispriced,
    /// The route or its line is blocked, or crosses ground that has changed.
    Illegal,
}

impl Fault {
    pub fn by(edit: &Edit) -> Self {
        if edit.is_penalty { Self::Mispriced } else { Self::Illegal }
    }
}

/// What edits have done to a path's head, with its line, and to its tail.
#[derive(Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(super) struct Damage {
    pub head: Fault,
    pub tail: Fault,
}

impl Damage {
    pub const NONE: Self = Self { head: Fault::None, tail: Fault::None };

    pub fn and(self, other: Self) -> Self {
        Self { head: self.head.max(other.head), tail: self.tail.max(other.tail) }
    }

    /// Whether the agent may walk on along its line while the path waits for its repair.
    pub fn leaves_line_legal(self) -> bool {
        self.head != Fault::Illegal
    }
}

impl Path {
    pub fn new(route: Chain, line: Arc<[Mark]>, bound: Bound) -> Self {
        Self { head_area: route.head.area(), route, line, bound, whole: OnceLock::new() }
    }

    pub fn draw(grid: &Grid, origin: Vec2, route: Chain, style: Style, bound: Bound) -> Self {
        Self::draw_head(grid, origin, route.with_head_of(grid, style.own_spans()), style, bound)
    }

    /// Like [`Self::draw`], along the head that the route has.
    pub fn draw_head(grid: &Grid, origin: Vec2, mut route: Chain, style: Style, mut bound: Bound) -> Self {
        if !style.is_smooth {
            route.head = route.head.straightened(grid);
        }
        bound.tighten(&route);
        let line = line::draw(grid, origin, &route.head, style.is_smooth);
        // Storing where the ground changes along a line spares each tick a read of the grid. That pays only in a crowd
        // too large for the processor's cache.
        let line = if style.is_smooth && style.is_crowded() { line::evened(grid, &line) } else { line };
        Self::new(route, line.into(), bound)
    }

    pub fn route(&self) -> &Chain {
        &self.route
    }

    pub fn whole_route(&self) -> &Route {
        if self.route.has_tail() { self.whole.get_or_init(|| Arc::new(self.route.whole())) } else { &self.route.head }
    }

    /// The same line, on a route with the same head and another tail.
    pub fn with_route(&self, route: Chain) -> Self {
        let bound = self.bound.clone().moved(self.route.cost(), route.cost());
        Self { route, line: Arc::clone(&self.line), bound, head_area: self.head_area, whole: OnceLock::new() }
    }

    /// A copy for reading outside the planner, without the ideal route.
    pub fn published(&self) -> Self {
        let bound = Bound { ideal: None, ..self.bound };
        Self {
            route: self.route.clone(),
            line: Arc::clone(&self.line),
            bound,
            head_area: self.head_area,
            whole: OnceLock::new(),
        }
    }

    fn spans_behind(&self, walker: &Walker) -> usize {
        (walker.index as usize)
            .checked_sub(1)
            .map_or(0, |passed| self.route.head.span_count().saturating_sub(self.line[passed].spans_left as usize))
    }

    /// The last corner of the route that the walker has passed, and the route's cost from there.
    pub fn anchor(&self, walker: &Walker) -> (Cell, Cost) {
        let (corner, cost) = self.route.head.after(self.spans_behind(walker));
        (corner, cost + self.route.tail.cost())
    }

    /// The path without the spans that the walker has left behind, or `None` if there are no such spans.
    pub fn trimmed(&self, walker: &Walker) -> Option<Self> {
        let behind = Some(self.spans_behind(walker)).filter(|&behind| behind > 0)?;
        let (route, mut bound) = (self.route.with_head(self.route.head.skip(behind), 0), self.bound.clone());
        bound.tighten(&route);
        Some(Self::new(route, Arc::clone(&self.line), bound))
    }

    /// How many steps of the route lead to the corner that the walker is making for.
    pub fn steps_to_next_corner(&self, walker: &Walker) -> usize {
        let head = &self.route.head;
        let left = self.line[walker.index as usize..]
            .iter()
            .map(|mark| mark.spans_left as usize)
            .find(|&left| left < head.span_count());
        head.spans().take(head.span_count() - left.unwrap_or_default()).map(|(from, span)| span.steps_from(from)).sum()
    }

    /// The segments of the line that are still to be walked, with their costs.
    pub fn segments(&self, walker: &Walker) -> impl Iterator<Item = ([Vec2; 2], f64)> {
        let later = self.line.iter().skip(walker.index as usize + 1).map(Mark::waypoint);
        let mut from = walker.point();
        let next = walker.next().or(self.line.get(walker.index as usize).map(Mark::waypoint));
        next.into_iter().chain(later).filter_map(move |next| {
            let ends = [std::mem::replace(&mut from, next.point), next.point];
            (!next.hop).then_some((ends, next.cost))
        })
    }

    /// Whether an edit in `area` could touch the head or its line.
    pub fn is_head_near(&self, walker: &Walker, area: Area) -> bool {
        self.area_of_line(walker).is_near(area, LINE_REACH)
    }

    /// The bounding box of the walker and the head.
    pub fn area_of_line(&self, walker: &Walker) -> Area {
        self.head_area.with(walker.cell())
    }

    pub fn is_head_broken_by(&self, grid: &Grid, walker: &Walker, edit: &Edit) -> bool {
        let is_shunned = !edit.eases && grid.penalty(edit.cell) > 0.0;
        let is_mispriced = |([from, to], cost): ([Vec2; 2], f64)| {
            let (low, high, centre) = (from.min(to) - 1.0, from.max(to) + 1.0, edit.cell.centre());
            low.cmple(centre).all()
                && centre.cmple(high).all()
                && (grid.walk_cost(from, to).is_none_or(|now| (now - cost).abs() > NOTICEABLE)
                    || (is_shunned && line::pieces(from, to).any(|piece| piece.0 == edit.cell)))
        };
        (!edit.opened && self.segments(walker).any(is_mispriced)) || self.route.head.is_broken_by(edit)
    }

    /// Whether any of these edits in `area` has made the agent's ideal route easier, so that going back to that route
    /// may now pay.
    pub fn is_outdated_by(&self, area: Area, edits: &[Edit]) -> bool {
        let mut eased = edits.iter().filter(|edit| edit.eases).peekable();
        let Some(ideal) = self.bound.ideal.as_ref().filter(|_| self.bound.gap > 0 && eased.peek().is_some()) else {
            return false;
        };
        let mut spans = ideal.tail_near(area).chain([&ideal.head]).flat_map(Route::spans);
        spans.any(|(from, span)| eased.clone().any(|edit| span.passes_near(from, edit.cell, 1)))
    }
}
