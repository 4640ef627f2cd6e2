//! The line along the first part of a route, for someone who is on the way.

use glam::Vec2;

use super::{Waypoint, join, round, taut};
use crate::nav::{Grid, Route};

/// A waypoint, and how many of its stretch's runs are not wholly behind a walker who has reached it.
#[derive(Clone, Copy)]
pub(in crate::nav) struct Mark {
    pub waypoint: Waypoint,
    pub runs_left: usize,
}

#[derive(Clone, Copy)]
pub(in crate::nav) struct Style {
    /// About how many runs of the route to cover.
    pub runs: usize,
    /// Otherwise the line goes from centre to centre.
    pub is_smooth: bool,
}

impl Default for Style {
    fn default() -> Self {
        Self { runs: usize::MAX, is_smooth: true }
    }
}

/// The line along the first part of a route, for someone at `origin`, anywhere in its first cell.
/// The first mark is at `origin`, and counts every run that is covered.
pub(in crate::nav) fn draw(grid: &Grid, origin: Vec2, route: &Route, style: Style) -> Vec<Mark> {
    let (mut corners, rest) = join::lead_in(grid, origin, route);
    if !style.is_smooth {
        join::skip_turning_back(grid, &mut corners);
    }
    let lead_in = corners.len();
    corners.extend(rest.corners().take(style.runs));
    let all = corners.len() - lead_in + route.run_count() - rest.run_count();
    let runs_left = |corner: usize| if corner < lead_in { all } else { corners.len() - 1 - corner };
    if !style.is_smooth {
        return (0..)
            .zip(&corners)
            .map(|(corner, &waypoint)| Mark { waypoint, runs_left: runs_left(corner) })
            .collect();
    }

    let (mut marks, mut corner, mut left) = (Vec::with_capacity(4 * corners.len()), 0, all);
    for leg in corners.chunk_by(|_, next| !next.hop) {
        let (taut, leg_end) = (taut::pull(grid, leg), corner + leg.len());
        let mut rounded = round::corners(grid, &taut).into_iter().peekable();
        for kept in &taut {
            corner += corners[corner..leg_end].iter().position(|other| other.point == kept.point).unwrap_or_default();
            let is_curve = rounded.peek().is_some_and(|next| next.point != kept.point);
            let curve = rounded.by_ref().take(if is_curve { round::POINTS - 1 } else { 0 });
            marks.extend(curve.map(|waypoint| Mark { waypoint, runs_left: left }));
            left = runs_left(corner);
            marks.extend(rounded.next().map(|waypoint| Mark { waypoint, runs_left: left }));
        }
        corner = leg_end;
    }
    marks
}
