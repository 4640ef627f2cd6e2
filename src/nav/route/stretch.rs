//! A short piece of a route, which every route that passes that way can share.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use super::pool::Pool;
use crate::nav::{Area, Cell, Cost, Grid, Route, Waypoint, cost};

/// A stretch ends at its first turn outside the square of this side that it began in, so that routes that have merged
/// are cut at the same cells.
const SQUARE: i32 = 16;

#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(in crate::nav) struct Stretch {
    pub route: Route,
    pub end: Cell,
    /// The bounding box of the cells that are walked. A final hop may end far outside.
    pub area: Area,
    /// The part of the stretch's cost that is penalties.
    pub penalty: Cost,
    /// The travel time of each span, if the stretch crosses a penalty.
    times: Option<Box<[f64]>>,
}

/// The stretches that are in use on one map, by their ends and cost.
#[derive(Clone, Default)]
pub(in crate::nav) struct Stretches(Arc<Mutex<Pool<([Cell; 2], Cost), Weak<Stretch>>>>);

impl Stretch {
    /// A stretch along `route`, shared with an identical one if that is already in use.
    pub fn new(grid: &Grid, route: Route) -> Arc<Self> {
        let walked = route.spans().map(|(from, span)| span.way.map_or(from, |_| span.end));
        let area = walked.fold(Area::of(route.start()), Area::with);
        let (key, times) = (([route.start(), route.goal()], route.fixed_cost()), times(grid, &route));
        let mut pool = grid.stretches.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = pool
            .get(&key)
            .and_then(Weak::upgrade)
            .filter(|known| known.route.is_same_as(&route) && known.times == times);
        known.unwrap_or_else(|| {
            let penalty = times.as_ref().map_or(0, |times| key.1.saturating_sub(cost::from_tiles(times.iter().sum())));
            let new = Arc::new(Self { end: route.goal(), area, penalty, times, route });
            pool.insert(key, Arc::downgrade(&new), |kept| kept.strong_count() > 0);
            new
        })
    }

    /// Whether a stretch from `start` ends at a turn in `cell`.
    pub fn ends_at(start: Cell, turn: Cell) -> bool {
        (start.x ^ turn.x) | (start.y ^ turn.y) >= SQUARE
    }

    /// After how many spans each stretch of `route` ends.
    pub fn joints(route: &Route) -> impl Iterator<Item = usize> {
        let (spans, mut start) = (route.own_spans(), route.start());
        (1..=spans.len()).filter(move |&count| {
            let last = spans[count - 1];
            let is_joint = spans
                .get(count)
                .is_none_or(|next| (last.way.is_none() || next.way != last.way) && Self::ends_at(start, last.end));
            start = if is_joint { last.end } else { start };
            is_joint
        })
    }

    pub fn cut(grid: &Grid, route: &Route) -> impl Iterator<Item = Arc<Self>> {
        let mut done = 0;
        Self::joints(route).map(move |joint| Self::new(grid, route.part(std::mem::replace(&mut done, joint)..joint)))
    }

    pub fn start(&self) -> Cell {
        self.route.start()
    }

    /// Whether an edit in `area` could touch the stretch.
    #[inline]
    pub fn is_near(&self, area: Area) -> bool {
        self.area.is_near(area, 1) | Area::of(self.end).is_near(area, 1)
    }

    /// Whether the stretch is legal, rightly priced and rightly timed on the grid as it stands.
    pub fn is_sound(&self, grid: &Grid) -> bool {
        self.route.is_sound(grid) && self.times == times(grid, &self.route)
    }

    /// The end of each span, with its travel time.
    pub fn corners(&self) -> impl Iterator<Item = Waypoint> {
        let time = |span: usize| self.times.as_ref().map(|times| times[span]);
        self.route
            .corners()
            .enumerate()
            .map(move |(span, corner)| Waypoint { cost: time(span).unwrap_or(corner.cost), ..corner })
    }
}

fn times(grid: &Grid, route: &Route) -> Option<Box<[f64]>> {
    (grid.has_penalties() && route.cells().any(|cell| grid.penalty(cell) > 0.0)).then(|| {
        let mut corners: Vec<_> = route.corners().collect();
        grid.time_waypoints(route.start().centre(), corners.iter_mut());
        corners.iter().map(|corner| corner.cost).collect()
    })
}
