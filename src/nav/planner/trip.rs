//! One agent's order, and the way that it has for it.

use glam::Vec2;

use super::{
    AgentState, Destination, LastAnswer, Reason,
    path::{Damage, Path},
    walker::Walker,
};
use crate::nav::{Cell, NoRoute, Route, Waypoint, cost};

#[derive(Clone, Default)]
pub(super) enum Way {
    #[default]
    None,
    Sound(Path),
    /// An edit has made it illegal or mispriced. The agent stands until it is repaired or replaced.
    Broken(Path, Damage),
    Failed(NoRoute),
}

/// What changes only when the planner decides something.
#[derive(Clone, Default)]
pub(crate) struct Plan {
    pub(super) order: Option<Destination>,
    pub(super) way: Way,
    /// Why it wants an answer, and since which pass.
    pub(super) asking: Option<(Reason, u64)>,
    pub(super) last_answer: Option<LastAnswer>,
    /// Counts the paths that it has been put on.
    pub(super) revision: u32,
}

impl Plan {
    pub(super) fn path(&self) -> Option<&Path> {
        if let Way::Sound(path) = &self.way { Some(path) } else { None }
    }

    pub(super) fn path_mut(&mut self) -> Option<&mut Path> {
        if let Way::Sound(path) = &mut self.way { Some(path) } else { None }
    }

    /// Whether its route ends somewhere other than its goal.
    pub(super) fn falls_short(&self) -> bool {
        self.path().zip(self.order).is_some_and(|(path, order)| path.route.goal() != order.cell)
    }

    /// Whether only an easier map could get it to its goal.
    pub(super) fn is_shut_out(&self) -> bool {
        matches!(self.way, Way::Failed(_)) || self.falls_short()
    }
}

/// An agent's route and progress, as [`Planner::trip`](super::Planner::trip) shows them.
#[derive(Clone, Copy)]
pub struct Trip<'a> {
    pub(crate) walker: &'a Walker,
    pub(crate) plan: &'a Plan,
}

impl<'a> Trip<'a> {
    /// Where the agent stands, in tiles.
    pub fn point(self) -> Vec2 {
        self.walker.point
    }

    /// What it is doing or, if it is not moving, why not.
    pub fn state(self) -> AgentState {
        if let Some(next) = self.walker.next() {
            return if next.hop { AgentState::InPortal } else { AgentState::Moving };
        }
        match self.plan.way {
            Way::Failed(reason) => AgentState::NoRoute(reason),
            _ if self.plan.falls_short() => AgentState::AsNearAsPossible,
            _ if self.plan.order.is_none() => AgentState::Idle,
            Way::Sound(_) => AgentState::Arrived,
            Way::None | Way::Broken(..) => AgentState::Waiting,
        }
    }

    /// The cell that it is bound for.
    pub fn goal(self) -> Option<Cell> {
        self.plan.order.map(|order| order.cell)
    }

    /// The route of cells that its line is drawn from. While it walks, that is legal on the map as it
    /// stands, and may begin some way behind it.
    pub fn route(self) -> Option<&'a Route> {
        self.plan.path().map(|path| &path.route)
    }

    /// The route from the last of its corners that the agent has passed, while it walks.
    pub(crate) fn rest_of_route(self) -> Option<Route> {
        let mut path = self.plan.path().filter(|_| self.walker.is_under_way())?.clone();
        path.trim(self.walker);
        Some(path.route)
    }

    /// The waypoints that it has yet to reach. The first one's cost is what is left of it.
    ///
    /// In a crowd only the stretch just ahead is smoothed, and the rest are the route's corners.
    pub fn ahead(self) -> impl Iterator<Item = Waypoint> + 'a {
        let (next, after) = (self.walker.next(), self.walker.index as usize + 1);
        next.into_iter().chain(next.and(self.plan.path()).into_iter().flat_map(move |path| path.waypoints(after)))
    }

    /// The cost of those waypoints. Divided by its speed, that is the time to arrival, which later
    /// smoothing can only shorten.
    pub fn remaining_cost(self) -> f64 {
        if self.walker.is_under_way() { self.walker.remaining.max(0.0) } else { 0.0 }
    }

    /// The most that its route can cost above the cheapest, or `None` if it has no route. It is zero
    /// for a route that is known to be cheapest, as all are once the map has been still for a while.
    pub fn excess_bound(self) -> Option<f64> {
        self.plan.path().map(|path| if self.walker.is_under_way() { cost::to_tiles(path.bound.gap) } else { 0.0 })
    }

    /// How its latest request was answered.
    pub fn last_answer(self) -> Option<LastAnswer> {
        self.plan.last_answer
    }

    /// Tells one path of the agent's from the next.
    pub(crate) fn revision(self) -> Option<u32> {
        self.plan.path().map(|_| self.plan.revision)
    }

    /// Why it wants an answer, and since which planning pass.
    pub(crate) fn waiting(self) -> Option<(Reason, u64)> {
        self.plan.asking
    }
}
