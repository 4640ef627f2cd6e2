//! Requests that one look at the map settles.

use std::sync::Arc;

use crate::nav::{Cell, Direction, Estimate, Grid, NoRoute, Route, route::Span};

pub(in crate::nav) fn result(grid: &Grid, start: Cell, goal: Cell) -> Option<Result<Route, NoRoute>> {
    by_ends(grid, start, goal).or_else(|| by_regions(grid, start, goal))
}

pub(super) fn by_ends(grid: &Grid, start: Cell, goal: Cell) -> Option<Result<Route, NoRoute>> {
    let refusal = if !grid.contains(start) || !grid.contains(goal) {
        NoRoute::OutOfBounds
    } else if !grid.ground(start).is_open() {
        NoRoute::BlockedStart
    } else if !grid.ground(goal).is_open() {
        NoRoute::BlockedGoal
    } else if start == goal {
        return Some(Ok(Route::new(start, 0, Arc::default())));
    } else {
        return single_step(grid, start, goal).map(Ok);
    };
    Some(Err(refusal))
}

/// Refuses a trip whose ends are parted by walls. Both ends must be open.
pub(super) fn by_regions(grid: &Grid, start: Cell, goal: Cell) -> Option<Result<Route, NoRoute>> {
    grid.is_walled_off(start, goal).then_some(Err(NoRoute::Unreachable))
}

/// The one-step route to a neighbouring goal, if no other route could be cheaper.
fn single_step(grid: &Grid, start: Cell, goal: Cell) -> Option<Route> {
    if start.steps_to(goal) != 1 {
        return None;
    }
    let (from, to) = (grid.layout().id(start), grid.layout().id(goal));
    let way = Direction::between(start, goal).filter(|&way| grid.steps_from(from).has(way))?;
    let cost = grid.span_cost(from, to, way, 1);
    let any_other = if grid.hops().next().is_some() {
        Estimate::to(grid, goal).at(grid, start)
    } else {
        // A longer walk leaves the start, crosses some third cell and enters the goal.
        grid.ground_at(from).half_tile() + 2 * grid.cheapest_half_tile() + grid.ground_at(to).half_tile()
    };
    (cost <= any_other).then(|| Route::new(start, cost, Arc::new([Span { end: goal, way: Some(way), remaining: 0 }])))
}
