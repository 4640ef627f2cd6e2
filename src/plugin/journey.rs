//! An agent's route and progress, as a component.

use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use prefetch_index::prefetch_index;

use super::{
    map::{Membership, NavMap},
    snapshot::{AfterRestore, own_component},
};
use crate::nav::{AgentState, Cell, LastAnswer, Plan, Reason, Route, Trip, Walker, Waypoint};

pub(super) fn plugin(app: &mut App) {
    app.add_plugins(own_component::<Journey>("journey")).add_systems(AfterRestore, copy_trips);
}

/// Refills journeys after a restore, since a stored snapshot holds each trip only in its planner.
fn copy_trips(map: Res<NavMap>, mut agents: Query<(Entity, &Membership, &mut Journey), Allow<Disabled>>) {
    for (entity, membership, mut journey) in &mut agents {
        map.find(entity, membership).inspect(|(grid, id)| journey.copy_from(grid.planner.trip(*id)));
    }
}

/// An agent's route and progress. The plugin writes it; read it to draw the route or to steer.
///
/// It is a copy of the planner's [`Trip`], so that it can be queried with an agent's other components.
#[derive(Component, Reflect, Clone, Default, serde::Serialize, serde::Deserialize)]
#[reflect(opaque, Component, Default)]
#[serde(from = "Record", into = "Record")]
pub struct Journey {
    /// The cost spent on the present coast: all that most ticks write. The rest is boxed to keep journeys compact.
    pub(super) spent: f64,
    /// Set if the state is known to be `Moving`.
    is_moving: bool,
    record: Box<Record>,
}

impl From<Record> for Journey {
    fn from(record: Record) -> Self {
        Self { spent: 0.0, is_moving: false, record: Box::new(record) }
    }
}

impl From<Journey> for Record {
    fn from(journey: Journey) -> Self {
        *journey.record
    }
}

/// The part of a [`Journey`] that most ticks leave alone.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
#[serde(default)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent")]
pub(crate) struct Record {
    #[serde(skip)]
    walker: Walker,
    #[serde(skip)]
    plan: Plan,
    /// The path that `RouteChanged` was last triggered for.
    pub(super) revision: Option<u32>,
    pub(super) held: bool,
    pub(super) has_no_map: bool,
    /// The place in formation that the agent is making for.
    pub(crate) slot: Option<Vec2>,
    /// Whether `slot` is the agent's own place in formation, and not a place in file or a place to wait.
    pub(super) is_own_slot: bool,
    /// How much of a map portal's cost the agent has spent, while it stands at one.
    pub(super) spent_at_exit: Option<f64>,
    /// Whether the agent's order is waiting for the costs of the exits to other maps.
    pub(super) awaits_exits: bool,
    #[serde(skip)]
    pub(super) traffic: Option<InTraffic>,
}

/// The state that a solid agent's trip lacks, since its walker runs ahead of it and ignores other agents.
#[derive(Clone)]
pub(super) struct InTraffic {
    pub state: AgentState,
    pub waits_for: Option<Entity>,
    /// The waypoints from the agent to its walker.
    pub ahead: Vec<Waypoint>,
}

impl Journey {
    pub(crate) fn record(&self) -> &Record {
        &self.record
    }

    pub(super) fn record_mut(&mut self) -> &mut Record {
        self.is_moving = false;
        &mut self.record
    }

    pub(crate) fn copy_from(&mut self, trip: Trip) {
        self.record.plan.copy_from(trip.plan);
        self.copy_walker(trip.walker);
    }

    #[inline]
    pub(super) fn copy_walker(&mut self, walker: &Walker) {
        let record = &mut *self.record;
        (self.spent, record.walker) = (walker.spent(), walker.clone());
        self.is_moving = walker.is_walking() && !(record.held || record.has_no_map) && record.traffic.is_none();
    }

    /// Prefetches the record into the processor's cache.
    #[inline]
    pub(super) fn prefetch(&self) {
        prefetch_index(std::slice::from_ref(&self.record.walker), 0);
        prefetch_index(std::slice::from_ref(&self.record.held), 0);
    }

    pub(super) fn trip(&self) -> Trip<'_> {
        Trip { walker: &self.record.walker, plan: &self.record.plan, spent: self.spent }
    }

    /// What the agent is doing or, if it is not moving, why not.
    #[inline]
    pub fn state(&self) -> AgentState {
        if self.is_moving {
            return AgentState::Moving;
        }
        match self.record.traffic.as_ref().map_or_else(|| self.trip().state(), |traffic| traffic.state) {
            _ if self.record.has_no_map => AgentState::NoMap,
            failed @ AgentState::NoRoute(_) => failed,
            _ if self.record.held => AgentState::Held,
            AgentState::Arrived if self.trip().is_bound_for_exit() => AgentState::InPortal,
            AgentState::Idle if self.record.awaits_exits => AgentState::Waiting,
            AgentState::Idle if self.record.slot.is_some() && self.record.is_own_slot => AgentState::InFormation,
            AgentState::Idle if self.record.slot.is_some() => AgentState::OutOfPlace,
            state => state,
        }
    }

    /// The solid agent that this one is [`Queuing`](AgentState::Queuing) behind or [`Blocked`](AgentState::Blocked) by.
    pub fn waits_for(&self) -> Option<Entity> {
        self.record.traffic.as_ref()?.waits_for
    }

    /// The cell that the agent is bound for, on its present map.
    pub fn goal(&self) -> Option<Cell> {
        self.trip().goal()
    }

    /// The route of cells that the agent's line is drawn from. See [`Trip::route`].
    pub fn route(&self) -> Option<&Route> {
        self.trip().route()
    }

    /// The waypoints that the agent has yet to reach. See [`Trip::ahead`].
    pub fn ahead(&self) -> impl Iterator<Item = Waypoint> {
        self.ahead_in_traffic().copied().chain(self.trip().ahead())
    }

    fn ahead_in_traffic(&self) -> impl Iterator<Item = &Waypoint> {
        self.record.traffic.iter().flat_map(|traffic| &traffic.ahead)
    }

    /// The cost of the rest of the agent's line. Divided by its speed, this is the time to arrival if no agent is in
    /// the way. Any part of the trip on other maps counts as its route's cost, with penalties and before smoothing.
    pub fn remaining_cost(&self) -> f64 {
        self.ahead_in_traffic().map(|next| next.cost).sum::<f64>()
            + self.trip().remaining_cost()
            + (self.trip().onward_cost() - self.record.spent_at_exit.unwrap_or(0.0)).max(0.0)
    }

    /// The most that the agent's route can cost above the cheapest. See [`Trip::excess_bound`].
    pub fn excess_bound(&self) -> Option<f64> {
        self.trip().excess_bound()
    }

    /// How the agent's latest request was answered.
    pub fn last_answer(&self) -> Option<LastAnswer> {
        self.trip().last_answer()
    }

    /// Why the agent is in the queue, and since which planning pass.
    pub(crate) fn waiting(&self) -> Option<(Reason, u64)> {
        self.trip().waiting()
    }
}
