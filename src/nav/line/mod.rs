//! Smoothing: from a route of cells to the line that an agent walks.

mod join;
mod marks;
mod round;
mod sight;
mod straighten;
mod taut;

use glam::Vec2;

pub(super) use marks::{Mark, draw, evened};
pub use sight::CLEARANCE;
pub(crate) use sight::pieces;

use super::{Grid, Route};

/// One point of a [`Line`].
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Waypoint {
    /// The position, in tiles.
    pub point: Vec2,
    /// Whether the waypoint is reached through a portal.
    pub hop: bool,
    /// The travel time from the previous waypoint, without penalties.
    pub cost: f64,
}

impl Waypoint {
    pub(crate) fn walked(point: Vec2, cost: f64) -> Self {
        Self { point, hop: false, cost }
    }
}

/// A route pulled taut and rounded. It keeps [`CLEARANCE`] from walls, obeys arrows, keeps the
/// route's portal hops, and never costs more than the route.
#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    waypoints: Vec<Waypoint>,
}

impl Line {
    /// Smooths a route that is valid on `grid`.
    pub fn new(grid: &Grid, route: &Route) -> Self {
        let start = Waypoint::walked(route.start().centre(), 0.0);
        let corners: Vec<_> = std::iter::once(start).chain(route.corners()).collect();
        let legs = corners.chunk_by(|_, next| !next.hop);
        let mut waypoints: Vec<_> = legs.flat_map(|leg| round::corners(grid, &taut::pull(grid, leg))).collect();
        grid.time_waypoints(start.point, waypoints.iter_mut());
        Self { waypoints }
    }

    /// Smooths a route for someone who stands at `origin`, anywhere in its first cell.
    pub(crate) fn from_point(grid: &Grid, origin: Vec2, route: &Route) -> Self {
        Self { waypoints: draw(grid, origin, route, true).iter().map(Mark::waypoint).collect() }
    }

    /// Every point, from the start to the goal.
    pub fn waypoints(&self) -> &[Waypoint] {
        &self.waypoints
    }

    /// The stretches that are walked. A portal hop lies between one and the next.
    pub fn legs(&self) -> impl Iterator<Item = &[Waypoint]> {
        self.waypoints.chunk_by(|_, next| !next.hop)
    }

    /// The travel time, where crossing a tile of grass takes 1.
    pub fn cost(&self) -> f64 {
        self.waypoints.iter().map(|waypoint| waypoint.cost).sum()
    }
}
