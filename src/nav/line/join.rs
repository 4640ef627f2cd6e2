//! Gets a walker from wherever it stands in a route's first cell on to the route.

use glam::Vec2;

use super::{Waypoint, pieces};
use crate::nav::{Cell, Grid, Route};

/// The waypoints from `origin` to a cell of the route, and the route from that cell on.
///
/// Usually that is a step to the cell's centre. In a one-way cell the centre may lie behind, and
/// then the walker keeps its distance ahead of the route for as long as the route goes sideways.
pub(super) fn lead_in(grid: &Grid, origin: Vec2, route: &Route) -> (Vec<Waypoint>, Route) {
    let mut points = Vec::with_capacity(4);
    points.push(origin);
    let mut rest = route.clone();
    loop {
        let centre = rest.start().centre();
        let arrow = grid.ground(rest.start()).arrow().map_or(Vec2::ZERO, crate::nav::Arrow::vector);
        let ahead = arrow * arrow.dot(points[points.len() - 1] - centre).max(0.0);
        points.push(centre + ahead);

        let next_step = rest.spans().next().and_then(|(from, span)| Some(from.step(span.way?, 1)));
        let Some(onward) = next_step.and_then(|cell| rest.rest_from(grid, cell)) else { break };
        rest = onward;
        let next = rest.start().centre();
        if ahead != Vec2::ZERO && arrow.dot(next - centre) == 0.0 {
            points.push(next + ahead);
            continue;
        }
        if ahead != Vec2::ZERO {
            points.push(centre.midpoint(next));
        }
        // With the next centre as a waypoint, smoothing can spare the walker a turn back to this cell's centre.
        points.push(next);
        break;
    }

    points.dedup();
    let price = |(cell, length): (Cell, f64)| length * grid.weighted(cell).cost().unwrap_or_default();
    let steps = points.windows(2).map(|pair| Waypoint::walked(pair[1], pieces(pair[0], pair[1]).map(price).sum()));
    // With room for the corners that follow.
    let mut waypoints = Vec::with_capacity(points.len() + rest.span_count());
    waypoints.extend(std::iter::once(Waypoint::walked(origin, 0.0)).chain(steps));
    (waypoints, rest)
}

/// Drops a lead-in's step back to the cell's centre, for a walker who is already on its way from there.
pub(super) fn skip_turning_back(grid: &Grid, lead_in: &mut Vec<Waypoint>) {
    if let [origin, centre, next] = lead_in[..]
        && (centre.point - origin.point).normalize_or_zero().dot((next.point - centre.point).normalize_or_zero())
            < -0.999
        && let Some(cost) = grid.walk_cost(origin.point, next.point)
    {
        *lead_in = vec![origin, Waypoint { cost, ..next }];
    }
}
