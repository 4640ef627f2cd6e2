//! An agent's route, and how far along it is.

use bevy::prelude::*;

use super::{AgentState, Destination, course::Course, mend::Broken, queue::Ticket};
use crate::nav::{Cell, Line, NoRoute, Route, Source, Waypoint};

/// A new line replaces a usable one only if it saves this much, so equal ways cannot take turns.
const WORTH_SWITCHING: f64 = 0.05;

/// Why an agent asked for a route.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// It was given a destination.
    Ordered,
    /// An edit blocked its line.
    Blocked,
    /// An edit made its line dearer.
    Dearer,
    /// An edit may have opened a better way.
    Shortcut,
    /// It was blocked while the queue was overloaded, and is walking a detour that may not be cheapest.
    Detoured,
    /// It was teleported, or moved out of a wall.
    Displaced,
    /// It had no clear line to its place in formation.
    CutOff,
}

/// How an agent's latest request was answered.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct LastAnswer {
    /// Why it asked.
    pub reason: Reason,
    /// Where the answer came from.
    pub source: Source,
    /// The nodes expanded for it.
    pub expanded: u64,
}

/// An agent's route and progress. The plugin writes it; read it to draw the route or to steer.
#[derive(Component, Clone, Default)]
#[expect(clippy::struct_excessive_bools, reason = "they vary independently, and `state` sums them up")]
pub struct Journey {
    pub(super) order: Option<Destination>,
    /// Whether the plugin made the order, to bring a follower back to its leader.
    pub(super) rejoining: bool,
    pub(super) in_formation: bool,
    /// The place in formation that it is making for.
    pub(crate) slot: Option<Vec2>,
    pub(super) held: bool,
    pub(super) ticket: Option<Ticket>,
    pub(super) failure: Option<NoRoute>,
    pub(super) last_answer: Option<LastAnswer>,
    pub(super) broken: Option<Box<Broken>>,
    route: Option<Route>,
    is_detoured: bool,
    pub(super) course: Course,
    /// The route's cost over its line's, when they were new.
    stretch: f64,
}

impl Journey {
    /// What the agent is doing or, if it is not moving, why not.
    pub fn state(&self) -> AgentState {
        match (self.failure, self.order) {
            (Some(reason), ..) => AgentState::NoRoute(reason),
            _ if self.held => AgentState::Held,
            _ if self.course.is_in_portal() => AgentState::InPortal,
            _ if self.is_under_way() => AgentState::Moving,
            _ if self.falls_short() => AgentState::AsNearAsPossible,
            _ if self.ticket.is_some() => AgentState::Waiting,
            _ if self.in_formation => AgentState::InFormation,
            (.., Some(_)) => AgentState::Arrived,
            (.., None) => AgentState::Idle,
        }
    }

    /// The cell that it is bound for.
    pub fn goal(&self) -> Option<Cell> {
        self.order.map(|order| order.cell)
    }

    /// The route of cells that its line was drawn from.
    pub fn route(&self) -> Option<&Route> {
        self.route.as_ref()
    }

    /// The waypoints that it has yet to reach. The first one's cost is what is left of it.
    pub fn ahead(&self) -> impl Iterator<Item = Waypoint> {
        self.course.waypoints()
    }

    /// The cost of the rest of its line. Divided by its speed, that is the time to arrival.
    pub fn remaining_cost(&self) -> f64 {
        self.course.remaining().max(0.0)
    }

    /// How its latest request was answered.
    pub fn last_answer(&self) -> Option<LastAnswer> {
        self.last_answer
    }

    /// Why it is in the queue, and since which planning pass.
    pub(crate) fn waiting(&self) -> Option<(Reason, u64)> {
        self.ticket.map(|ticket| (ticket.reason, ticket.since))
    }

    /// Whether its route ends somewhere other than its goal.
    pub(super) fn falls_short(&self) -> bool {
        self.route.as_ref().is_some_and(|route| Some(route.goal()) != self.goal())
    }

    pub(super) fn is_under_way(&self) -> bool {
        !self.course.is_empty()
    }

    /// About what the rest would cost as a route of cells, erring high.
    pub(super) fn remaining_route_cost(&self) -> f64 {
        self.course.remaining() * self.stretch + 1.0
    }

    pub(super) fn drop_route(&mut self) {
        (self.route, self.broken, self.is_detoured) = (None, None, false);
        self.course.clear();
    }

    /// Stops walking a line that is blocked, and keeps it in case it has to be mended.
    pub(super) fn break_off(&mut self) {
        let old = self.route.take().map(|route| Broken { route, course: self.course.take(), edits: Vec::new() });
        self.drop_route();
        self.broken = old.map(Box::new);
    }

    /// Takes up a line that was broken off and has been mended.
    pub(super) fn resume(&mut self, mended: Broken) {
        (self.route, self.course, self.is_detoured) = (Some(mended.route), mended.course, true);
    }

    /// Takes a new route, unless the present line serves as well.
    pub(super) fn offer(&mut self, route: Route, line: &Line) {
        (self.failure, self.broken) = (None, None);
        let cost = line.cost();
        let is_usable =
            !std::mem::take(&mut self.is_detoured) && self.route.as_ref().is_some_and(|old| old.goal() == route.goal());
        if is_usable && cost > self.course.remaining() - WORTH_SWITCHING {
            return;
        }
        self.stretch = (route.cost() / cost.max(1.0)).max(1.0);
        self.route = Some(route);
        self.course.follow(line.waypoints()[0].point, line.waypoints().iter().copied());
    }

    /// Takes a refusal, and returns whether it is news.
    pub(super) fn refuse(&mut self, failure: NoRoute) -> bool {
        // A search for something better that hits its limit is no reason to give up a good line.
        if self.is_under_way() {
            return false;
        }
        self.drop_route();
        self.failure.replace(failure) != Some(failure)
    }

    /// Heads straight for a point, with no route behind it.
    pub(super) fn steer(&mut self, from: Vec2, to: Vec2, cost: f64) {
        self.route = None;
        self.course.follow(from, [Waypoint::walked(to, cost)]);
    }
}
