//! An agent's route and progress, as a component.

use std::sync::Arc;

use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use prefetch_index::prefetch_index;

use crate::{
    nav::{AgentId, AgentState, Cell, Course, LastAnswer, Reason, Route, Steering, Trip, Unchecked, Walker, Waypoint},
    plugin::{
        Membership, NavMap,
        snapshot::{AfterRestore, own_component},
    },
};

pub(in crate::plugin) fn plugin(app: &mut App) {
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
    pub(in crate::plugin) spent: f64,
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
    course: Course,
    #[serde(skip)]
    unchecked: Option<(Arc<Unchecked>, AgentId)>,
    /// The path that `RouteChanged` was last triggered for.
    pub(in crate::plugin) revision: Option<u32>,
    pub(in crate::plugin) held: bool,
    pub(in crate::plugin) has_no_map: bool,
    /// The point that the agent is steered to, with no route: its place in formation, or its range from a quarry.
    pub(crate) slot: Option<Vec2>,
    /// How `slot` is moving, in tiles a tick.
    pub(in crate::plugin) slot_velocity: Vec2,
    /// Set while `slot` is for a chase: whether the quarry is in reach.
    pub(in crate::plugin) is_in_reach: Option<bool>,
    /// Whether the agent's route is one that takes it back to its leader.
    pub(in crate::plugin) is_rejoining: bool,
    /// Whether `slot` is the agent's own place in formation, and not a place in file or a place to wait.
    pub(in crate::plugin) is_own_slot: bool,
    /// How much of a map portal's cost the agent has spent, while it stands at one.
    pub(in crate::plugin) spent_at_exit: Option<f64>,
    /// Whether the agent's order is waiting for its kind's grid, its place in a group, or the exits to other maps.
    #[serde(alias = "awaits_exits")]
    pub(in crate::plugin) awaits_goals: bool,
    #[serde(skip)]
    pub(in crate::plugin) solid: Option<Box<SolidProgress>>,
}

impl Record {
    pub(in crate::plugin) fn steering(&self) -> Option<Steering> {
        self.slot.map(|point| Steering { point, velocity: self.slot_velocity })
    }

    pub(in crate::plugin) fn stop_steering(&mut self) {
        (self.slot, self.is_in_reach, self.is_rejoining) = (None, None, false);
    }
}

/// What a solid agent's trip lacks, since its planner knows nothing of other agents.
#[derive(Clone)]
pub(in crate::plugin) struct SolidProgress {
    pub state: AgentState,
    pub waits_for: Option<Entity>,
    pub is_waiting_for_leader: bool,
    pub is_at_slot: bool,
    /// The waypoints that take an agent that has stepped aside back to its line.
    pub ahead: Vec<Waypoint>,
    /// Set if the agent is going a way of its own, and not back to its line: the cost that remains after `ahead`.
    pub onward: Option<f64>,
}

impl Journey {
    pub(crate) fn record(&self) -> &Record {
        &self.record
    }

    pub(in crate::plugin) fn record_mut(&mut self) -> &mut Record {
        self.is_moving = false;
        &mut self.record
    }

    pub(crate) fn copy_from(&mut self, trip: Trip) {
        self.record.course.copy_from(trip.course);
        let identity = |(edits, agent): (&Arc<Unchecked>, AgentId)| (Arc::as_ptr(edits), agent);
        if self.trip().unchecked.map(identity) != trip.unchecked.map(identity) {
            self.record.unchecked = trip.unchecked.map(|(edits, agent)| (Arc::clone(edits), agent));
        }
        self.copy_walker(trip.walker);
    }

    #[inline]
    pub(in crate::plugin) fn copy_walker(&mut self, walker: &Walker) {
        let record = &mut *self.record;
        (self.spent, record.walker) = (walker.spent(), walker.clone());
        self.is_moving = walker.is_walking()
            && !(record.held || record.has_no_map)
            && record.is_in_reach != Some(true)
            && record.solid.is_none();
    }

    /// Prefetches the record into the processor's cache.
    #[inline]
    pub(in crate::plugin) fn prefetch(&self) {
        prefetch_index(std::slice::from_ref(&self.record.walker), 0);
        prefetch_index(std::slice::from_ref(&self.record.held), 0);
    }

    pub(in crate::plugin) fn trip(&self) -> Trip<'_> {
        let Record { walker, course, unchecked, .. } = &*self.record;
        Trip { walker, course, spent: self.spent, unchecked: unchecked.as_ref().map(|(edits, agent)| (edits, *agent)) }
    }

    /// What the agent is doing or, if it is not moving, why not.
    #[inline]
    pub fn state(&self) -> AgentState {
        if self.is_moving {
            return AgentState::Moving;
        }
        let (record, solid) = (&*self.record, self.record.solid.as_ref());
        match solid.map_or_else(|| self.trip().state(), |solid| solid.state) {
            _ if record.has_no_map => AgentState::NoMap,
            failed @ AgentState::NoRoute(_) if !record.awaits_goals => failed,
            _ if record.held => AgentState::Held,
            _ if record.is_in_reach == Some(true) => AgentState::Arrived,
            AgentState::Idle if record.is_in_reach.is_some() => {
                if solid.is_some_and(|own| !own.is_at_slot) {
                    AgentState::Queuing
                } else {
                    AgentState::Moving
                }
            }
            AgentState::Arrived if solid.is_none() && self.trip().is_bound_for_exit() => AgentState::InPortal,
            AgentState::Idle | AgentState::NoRoute(_) if record.awaits_goals => AgentState::Waiting,
            state if record.is_rejoining || (record.slot.is_some() && record.is_in_reach.is_none()) => {
                self.as_follower(state)
            }
            state => state,
        }
    }

    fn as_follower(&self, state: AgentState) -> AgentState {
        let (is_own_slot, solid) = (self.record.slot.is_some() && self.record.is_own_slot, self.record.solid.as_ref());
        let is_at_slot = solid.map_or(state == AgentState::Idle, |solid| solid.is_at_slot);
        match state {
            AgentState::Idle | AgentState::Moving if is_own_slot && is_at_slot => AgentState::InFormation,
            AgentState::Idle | AgentState::Arrived => AgentState::OutOfPlace,
            AgentState::Blocked if solid.is_some_and(|solid| solid.is_waiting_for_leader) => AgentState::OutOfPlace,
            state => state,
        }
    }

    /// The solid agent that this one is [`Queuing`](AgentState::Queuing) behind or [`Blocked`](AgentState::Blocked) by.
    pub fn waits_for(&self) -> Option<Entity> {
        self.record.solid.as_ref()?.waits_for
    }

    /// The cell that the agent is bound for, on its present map.
    pub fn goal(&self) -> Option<Cell> {
        self.trip().goal().or(self.record.is_in_reach.and(self.record.slot).map(Cell::containing))
    }

    /// The route of cells that the agent's line is drawn from. See [`Trip::route`].
    pub fn route(&self) -> Option<&Route> {
        self.trip().route()
    }

    /// The waypoints that the agent has yet to reach. See [`Trip::ahead`].
    pub fn ahead(&self) -> impl Iterator<Item = Waypoint> {
        let is_on_line = self.cost_off_line().is_none();
        self.ahead_of_body().copied().chain(self.trip().ahead().take_while(move |_| is_on_line))
    }

    fn ahead_of_body(&self) -> impl Iterator<Item = &Waypoint> {
        self.record.solid.iter().flat_map(|solid| &solid.ahead)
    }

    fn cost_off_line(&self) -> Option<f64> {
        self.record.solid.as_ref()?.onward
    }

    /// The cost of the rest of the agent's line. Divided by its speed, this is the time to arrival if no agent is in
    /// the way. Any part of the trip on other maps counts as its route's cost, with penalties and before smoothing.
    pub fn remaining_cost(&self) -> f64 {
        let beyond_map = (self.trip().onward_cost() - self.record.spent_at_exit.unwrap_or(0.0)).max(0.0);
        self.ahead_of_body().map(|next| next.cost).sum::<f64>()
            + self.cost_off_line().unwrap_or(self.trip().remaining_cost() + beyond_map)
    }

    /// The most that the agent's route can cost above the cheapest. See [`Trip::excess_bound`].
    pub fn excess_bound(&self) -> Option<f64> {
        self.trip().excess_bound()
    }

    /// How the agent's latest request was answered.
    pub(crate) fn last_answer(&self) -> Option<LastAnswer> {
        self.trip().last_answer()
    }

    /// Why the agent is in the queue, and since which planning pass.
    pub(crate) fn waiting(&self) -> Option<(Reason, u64)> {
        self.trip().waiting()
    }
}
