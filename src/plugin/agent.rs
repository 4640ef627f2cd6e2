//! What an agent is, where it stands, and what it reports.

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

use super::{Journey, frame::MapFrame};
use crate::nav::{Cell, NoRoute};

/// Something that finds its way. It starts at its [`Position`] or, with none, at its `Transform`.
#[derive(Component, Clone, Copy, Debug)]
#[require(Journey, Serial, Transform)]
#[non_exhaustive]
pub struct Agent {
    /// Tiles of grass a second. Dearer ground is crossed more slowly, in proportion.
    pub speed: f32,
    /// The room that it likes to keep from other agents, in tiles. At zero it ignores them.
    pub radius: f32,
    /// While set it stands still, and its route is kept up to date.
    pub held: bool,
    /// Leaves the moving to you: read the [`Journey`] and set the `Transform` yourself.
    pub manual: bool,
}

impl Agent {
    /// An agent that crosses this many tiles of grass a second.
    pub fn with_speed(speed: f32) -> Self {
        Self { speed, radius: 0.3, held: false, manual: false }
    }
}

/// Where an agent is, in tiles. Insert a new one to teleport the agent.
#[derive(Component, Clone, Copy, Debug)]
#[component(on_insert = arrive_afresh)]
pub struct Position {
    pub(super) on_line: Vec2,
    /// How far others have nudged it off its line. Progress never depends on this, which is why
    /// agents cannot deadlock and arrive exactly when their route says.
    pub(super) nudge: Vec2,
    /// Its point a tick ago, to draw from.
    pub(super) previous: Vec2,
    /// Set until its route takes account of where it was put.
    pub(super) teleported: bool,
}

impl Position {
    /// The centre of `cell`.
    pub fn at(cell: Cell) -> Self {
        Self::at_point(cell.centre())
    }

    /// Any point, in tiles.
    pub fn at_point(point: Vec2) -> Self {
        Self { on_line: point, nudge: Vec2::ZERO, previous: point, teleported: true }
    }

    /// Where it stands, counting any step aside that it has made for others.
    pub fn point(&self) -> Vec2 {
        self.on_line + self.nudge
    }

    /// Its place on its line, which other agents never affect.
    pub fn on_line(&self) -> Vec2 {
        self.on_line
    }

    /// The cell of [`Self::on_line`].
    pub fn cell(&self) -> Cell {
        Cell::containing(self.on_line)
    }
}

/// A copy of another agent's position is a teleport too.
fn arrive_afresh(mut world: DeferredWorld, context: HookContext) {
    if let Some(mut position) = world.get_mut::<Position>(context.entity) {
        *position = Position::at_point(position.on_line);
    }
}

/// What an agent is doing or, if it is not moving, why not. See [`Journey::state`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AgentState {
    /// It has nowhere to go.
    Idle,
    /// Its request is in the queue.
    Waiting,
    /// It is walking.
    Moving,
    /// It is spending a portal's cost.
    InPortal,
    /// [`Agent::held`] is set.
    Held,
    /// It is at its place beside its leader.
    InFormation,
    /// It is at its destination.
    Arrived,
    /// It is at the end of a partial route, and goes on if a way opens.
    AsNearAsPossible,
    /// It has no route, and asks again when the map gets easier.
    NoRoute(NoRoute),
}

/// Triggered once when an agent reaches its [`Destination`](super::Destination).
#[derive(EntityEvent, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Arrived {
    /// The agent.
    pub entity: Entity,
    /// Where it is.
    pub cell: Cell,
}

/// Triggered when an agent has no route to its [`Destination`](super::Destination). Retries that
/// fail the same way are silent.
#[derive(EntityEvent, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct RouteFailed {
    /// The agent.
    pub entity: Entity,
    /// Why.
    pub reason: NoRoute,
}

/// The order in which agents were spawned. It breaks ties, since entity ids and query order depend
/// on whatever else is in the world.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[component(on_add = number)]
pub(super) struct Serial(pub u64);

#[derive(Resource, Default)]
pub(super) struct Serials(u64);

fn number(mut world: DeferredWorld, context: HookContext) {
    let Some(mut issued) = world.get_resource_mut::<Serials>() else { return };
    issued.0 += 1;
    let number = issued.0;
    if let Some(mut serial) = world.get_mut::<Serial>(context.entity) {
        serial.0 = number;
    }
}

pub(super) fn place_newcomers(
    mut commands: Commands,
    frame: MapFrame,
    newcomers: Query<(Entity, &Transform), (With<Agent>, Without<Position>)>,
) {
    let Some(from_world) = frame.to_world().map(|to_world| to_world.inverse()) else { return };
    for (entity, transform) in &newcomers {
        commands.entity(entity).insert(Position::at_point(from_world.transform_point2(transform.translation.xy())));
    }
}
