//! An agent's route and progress, as a component.

use bevy::prelude::*;

use crate::nav::{AgentState, Cell, LastAnswer, Plan, Reason, Route, Trip, Walker, Waypoint};

/// An agent's route and progress. The plugin writes it; read it to draw the route or to steer.
///
/// It is a copy of the planner's [`Trip`], so that it can be queried with an agent's other components.
#[derive(Component, Reflect, Clone, Default)]
#[reflect(opaque, Component, Default)]
pub struct Journey {
    pub(super) walker: Walker,
    pub(super) plan: Plan,
    pub(super) held: bool,
    pub(super) has_no_map: bool,
    /// The place in formation that it is making for.
    pub(crate) slot: Option<Vec2>,
}

impl Journey {
    pub(crate) fn copy_from(&mut self, trip: Trip) {
        (self.walker, self.plan) = (*trip.walker, trip.plan.clone());
    }

    pub(super) fn trip(&self) -> Trip<'_> {
        Trip { walker: &self.walker, plan: &self.plan }
    }

    /// What the agent is doing or, if it is not moving, why not.
    pub fn state(&self) -> AgentState {
        match self.trip().state() {
            _ if self.has_no_map => AgentState::NoMap,
            failed @ AgentState::NoRoute(_) => failed,
            _ if self.held => AgentState::Held,
            AgentState::Idle if self.slot.is_some() => AgentState::InFormation,
            state => state,
        }
    }

    /// The cell that it is bound for.
    pub fn goal(&self) -> Option<Cell> {
        self.trip().goal()
    }

    /// The route of cells that its line is drawn from. See [`Trip::route`].
    pub fn route(&self) -> Option<&Route> {
        self.trip().route()
    }

    /// The waypoints that it has yet to reach. See [`Trip::ahead`].
    pub fn ahead(&self) -> impl Iterator<Item = Waypoint> {
        self.trip().ahead()
    }

    /// The cost of the rest of its line. Divided by its speed, that is the time to arrival.
    pub fn remaining_cost(&self) -> f64 {
        self.trip().remaining_cost()
    }

    /// The most that its route can cost above the cheapest. See [`Trip::excess_bound`].
    pub fn excess_bound(&self) -> Option<f64> {
        self.trip().excess_bound()
    }

    /// How its latest request was answered.
    pub fn last_answer(&self) -> Option<LastAnswer> {
        self.trip().last_answer()
    }

    /// Why it is in the queue, and since which planning pass.
    pub(crate) fn waiting(&self) -> Option<(Reason, u64)> {
        self.trip().waiting()
    }
}
