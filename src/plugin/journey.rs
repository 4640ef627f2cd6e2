//! An agent's route, and how far along it is.

use std::collections::VecDeque;

use bevy::prelude::*;

use super::{AgentState, Destination, queue::Ticket};
use crate::nav::{Cell, Grid, Line, NoRoute, Route, Source, Waypoint};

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
pub struct Journey {
    pub(super) order: Option<Destination>,
    /// Whether the plugin made the order, to bring a follower back to its leader.
    pub(super) rejoining: bool,
    pub(super) in_formation: bool,
    pub(super) held: bool,
    pub(super) ticket: Option<Ticket>,
    pub(super) failure: Option<NoRoute>,
    pub(super) last_answer: Option<LastAnswer>,
    route: Option<Route>,
    /// The first one's cost is what is left of it.
    ahead: VecDeque<Waypoint>,
    remaining: f64,
    /// The route's cost over its line's, when they were new.
    stretch: f64,
    /// Holds the whole line, to dismiss distant edits quickly.
    bounds: Rect,
}

impl Journey {
    /// What the agent is doing or, if it is not moving, why not.
    pub fn state(&self) -> AgentState {
        match (self.failure, self.ahead.front(), self.order) {
            (Some(reason), ..) => AgentState::NoRoute(reason),
            _ if self.held => AgentState::Held,
            (_, Some(next), _) if next.hop => AgentState::InPortal,
            (_, Some(_), _) => AgentState::Moving,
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

    /// The waypoints that it has yet to reach.
    pub fn ahead(&self) -> impl Iterator<Item = &Waypoint> {
        self.ahead.iter()
    }

    /// The cost of the rest of its line. Divided by its speed, that is the time to arrival.
    pub fn remaining_cost(&self) -> f64 {
        self.remaining.max(0.0)
    }

    /// How its latest request was answered.
    pub fn last_answer(&self) -> Option<LastAnswer> {
        self.last_answer
    }

    /// Whether its route ends somewhere other than its goal.
    pub(super) fn falls_short(&self) -> bool {
        self.route.as_ref().is_some_and(|route| Some(route.goal()) != self.goal())
    }

    pub(super) fn is_under_way(&self) -> bool {
        !self.ahead.is_empty()
    }

    /// About what the rest would cost as a route of cells, erring high.
    pub(super) fn remaining_route_cost(&self) -> f64 {
        self.remaining * self.stretch + 1.0
    }

    pub(super) fn drop_route(&mut self) {
        self.route = None;
        self.ahead.clear();
        self.remaining = 0.0;
    }

    /// Takes a new route, unless the present line serves as well.
    pub(super) fn offer(&mut self, route: Route, line: &Line) {
        self.failure = None;
        let cost = line.cost();
        let same_end = self.route.as_ref().is_some_and(|old| old.goal() == route.goal());
        if same_end && cost > self.remaining - WORTH_SWITCHING {
            return;
        }
        self.stretch = (route.cost() / cost.max(1.0)).max(1.0);
        self.route = Some(route);
        self.follow(line.waypoints(), cost);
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
    pub(super) fn steer(&mut self, point: Vec2, cost: f64) {
        self.route = None;
        self.follow(&[Waypoint::walked(point, cost)], cost);
    }

    fn follow(&mut self, waypoints: &[Waypoint], cost: f64) {
        self.ahead.clear();
        self.ahead.extend(waypoints);
        self.remaining = cost;
        self.bounds = waypoints.iter().fold(Rect::EMPTY, |bounds, waypoint| bounds.union_point(waypoint.point));
    }

    /// Spends up to `budget` along the line from `point`. Returns where that ends, and whether it
    /// went through a portal.
    pub(super) fn advance(&mut self, grid: &Grid, mut point: Vec2, mut budget: f64) -> (Vec2, bool) {
        let mut hopped = false;
        while let Some(next) = self.ahead.front_mut() {
            let (reached, spent) = match (next.hop, next.cost <= budget) {
                (true, true) => (next.point, next.cost),
                (true, false) => (point, budget),
                (false, _) => grid.walk_towards(point, next.point, budget),
            };
            point = reached;
            budget -= spent;
            self.remaining -= spent;
            next.cost -= spent;
            if reached != next.point {
                break;
            }
            hopped |= next.hop;
            self.ahead.pop_front();
        }
        (point, hopped)
    }

    /// Drops the waypoints that an agent moved by its owner has come within `reach` of.
    pub(super) fn tick_off(&mut self, point: Vec2, reach: f32) {
        while let Some(passed) = self.ahead.pop_front_if(|next| next.point.distance(point) <= reach) {
            self.remaining -= passed.cost;
        }
    }

    /// Prices again the parts of the line that pass `cell`. Returns by how much the line got
    /// dearer, or `None` if it is no longer legal.
    pub(super) fn reprice_near(&mut self, grid: &Grid, mut from: Vec2, cell: Cell) -> Option<f64> {
        let near = |area: Rect| area.inflate(1.0).contains(cell.centre());
        if !near(self.bounds.union_point(from)) {
            return Some(0.0);
        }
        let mut rise = 0.0;
        for waypoint in &mut self.ahead {
            if waypoint.hop {
                grid.ground(Cell::containing(from)).cost().and(grid.ground(Cell::containing(waypoint.point)).cost())?;
            } else if near(Rect::from_corners(from, waypoint.point)) {
                let cost = grid.walk_cost(from, waypoint.point)?;
                rise += cost - std::mem::replace(&mut waypoint.cost, cost);
            }
            from = waypoint.point;
        }
        self.remaining += rise;
        Some(rise)
    }
}
