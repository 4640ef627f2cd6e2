//! The line along a route for an agent that is under way, with its progress along the route marked at each point.

use glam::Vec2;

use super::{Waypoint, join, pieces, round, taut};
use crate::nav::{Grid, Route};

/// A waypoint, and how many of its route's spans are not wholly behind a walker who has reached it.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub(in crate::nav) struct Mark {
    /// A waypoint's fields, which pack better among these than as a struct.
    pub point: Vec2,
    pub cost: f64,
    pub hop: bool,
    pub spans_left: u32,
    /// Set if the ground on the way to the waypoint is known to be all of one cost.
    pub is_even: bool,
}

impl Mark {
    pub fn new(Waypoint { point, hop, cost }: Waypoint, spans_left: usize) -> Self {
        Self { point, cost, hop, spans_left: spans_left as u32, is_even: false }
    }

    #[inline]
    pub fn waypoint(&self) -> Waypoint {
        Waypoint { point: self.point, hop: self.hop, cost: self.cost }
    }
}

/// The same line with a mark wherever the ground's cost changes, so that walking need not read the map.
pub(in crate::nav) fn evened(grid: &Grid, line: &[Mark]) -> Vec<Mark> {
    /// A shorter piece of other ground is not worth a mark.
    const SLIVER: f64 = 1e-3;
    let even = |mark: Mark| Mark { is_even: !mark.hop && mark.cost > 0.0, ..mark };
    let mut marks = Vec::with_capacity(2 * line.len());
    marks.extend(line.first());
    for &[last, mut next] in line.array_windows() {
        let (from, to) = (last.point, next.point);
        let (mut walked, mut cost, mut last_rate) = (0.0, 0.0, None);
        for (cell, length) in pieces(from, if next.hop { from } else { to }) {
            let rate = grid.ground(cell).cost().unwrap_or_default();
            if length > SLIVER && last_rate.replace(rate.to_bits()).is_some_and(|last| last != rate.to_bits()) {
                marks.push(even(Mark { point: from.move_towards(to, walked as f32), cost, hop: false, ..last }));
                next.cost = (next.cost - std::mem::take(&mut cost)).max(0.0);
            }
            (walked, cost) = (walked + length, cost + length * rate);
        }
        marks.push(even(next));
    }
    marks
}

/// The line along a route, for someone at `origin`, anywhere in its first cell. The first mark is at `origin`.
/// A line that is not smooth goes from cell centre to cell centre.
pub(in crate::nav) fn draw(grid: &Grid, origin: Vec2, route: &Route, is_smooth: bool) -> Vec<Mark> {
    let mut marks = draw_weighted(grid, origin, route, is_smooth);
    if grid.has_penalties() {
        let mut timed: Vec<_> = marks.iter().map(Mark::waypoint).collect();
        grid.time_waypoints(origin, timed.iter_mut());
        marks.iter_mut().zip(timed).for_each(|(mark, timed)| mark.cost = timed.cost);
    }
    marks
}

fn draw_weighted(grid: &Grid, origin: Vec2, route: &Route, is_smooth: bool) -> Vec<Mark> {
    let (mut corners, rest) = join::lead_in(grid, origin, route);
    if !is_smooth {
        join::skip_turning_back(grid, &mut corners);
    }
    let lead_in = corners.len();
    corners.extend(rest.corners());
    let all = route.span_count();
    let spans_left = |corner: usize| if corner < lead_in { all } else { corners.len() - 1 - corner };
    if !is_smooth {
        return (0..).zip(&corners).map(|(corner, &waypoint)| Mark::new(waypoint, spans_left(corner))).collect();
    }

    let (mut marks, mut corner, mut left) = (Vec::with_capacity(round::POINTS * corners.len()), 0, all);
    for leg in corners.chunk_by(|_, next| !next.hop) {
        let (taut, leg_end) = (taut::pull(grid, leg), corner + leg.len());
        let mut rounded = round::corners(grid, &taut).into_iter().peekable();
        for kept in &taut {
            corner += corners[corner..leg_end].iter().position(|other| other.point == kept.point).unwrap_or_default();
            let is_curve = rounded.peek().is_some_and(|next| next.point != kept.point);
            let curve = rounded.by_ref().take(if is_curve { round::POINTS - 1 } else { 0 });
            marks.extend(curve.map(|waypoint| Mark::new(waypoint, left)));
            left = spans_left(corner);
            marks.extend(rounded.next().map(|waypoint| Mark::new(waypoint, left)));
        }
        corner = leg_end;
    }
    marks
}
