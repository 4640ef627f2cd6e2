//! What an agent is, where it stands, and what it reports.

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

use super::journey::Journey;
use crate::{
    nav::{Cell, Destination, Kind, NoRoute, Request, Trace},
    plugin::{
        InSnapshot, Membership, SnapshotApp,
        snapshot::{Restoring, own_component},
    },
};

pub(in crate::plugin) fn plugin(app: &mut App) {
    let position = own_component::<Position>("position");
    app.add_plugins(own_component::<Agent>("agent"))
        .add_plugins(own_component::<Kind>("kind"))
        .add_plugins(own_component::<OnMap>("on_map"))
        .add_plugins(own_component::<Destination>("destination"))
        .add_plugins(own_component::<DesiredVelocity>("desired_velocity"))
        .add_plugins(position.unhashed(|position| {
            (position.nudge, position.wanted_nudge, position.previous, position.rested) = default();
        }))
        .mark_derived::<SearchTrace>();
}

/// An entity that is routed and moved. It starts at its [`Position`] or, with none, at its `Transform`.
///
/// With a [`Kind`](crate::nav::Kind) the agent has that kind's size and costs. Its `Transform` is then its middle,
/// while its cells and points are those of its top left tile.
#[derive(Component, Reflect, Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
#[reflect(Component)]
#[require(InSnapshot, Journey, Membership, Transform)]
#[non_exhaustive]
pub struct Agent {
    /// Tiles of grass a second. Dearer ground is crossed more slowly, in proportion.
    pub speed: f32,
    /// A radius in tiles. Agents whose radii overlap are nudged apart, for looks only: they may still overlap,
    /// and routes take no notice. At zero the agent ignores others. If it needs wider gaps, give it a `Kind`.
    pub personal_space: f32,
    /// While this is set the agent stands still, and its route is kept up to date.
    pub held: bool,
    /// Leaves the moving to you: read the [`Journey`] and set the `Transform` yourself.
    pub manual: bool,
    /// Set this to false to walk from cell to cell, with few turns. A change takes effect from the next line.
    pub smooth: bool,
}

impl Agent {
    /// An agent that crosses this many tiles of grass a second.
    pub fn with_speed(speed: f32) -> Self {
        Self { speed, personal_space: 0.3, held: false, manual: false, smooth: true }
    }
}

/// The [`NavTilemap`](crate::plugin::NavTilemap) that an agent walks on. Without this it is on the oldest that has been read.
/// Insert another to change maps: the agent keeps its [`Position`] and its order.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[component(immutable)]
#[reflect(Component)]
pub struct OnMap(#[entities] pub Entity);

/// Put this on a [`manual`](Agent::manual) agent to be told how it should move, in the world's units a second. The
/// velocity is zero in a portal: move the agent to the first of [`Journey::ahead`] yourself.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[reflect(Component, Default)]
pub struct DesiredVelocity(pub Vec2);

/// Where an agent is, in tiles. Insert a new one to teleport the agent.
#[derive(Component, Reflect, Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
#[reflect(Component)]
#[component(on_insert = arrive_afresh)]
pub struct Position {
    pub(in crate::plugin) on_line: Vec2,
    /// How far other agents have nudged this one off its line. Progress never depends on the nudge, which is why agents
    /// cannot deadlock and arrive exactly when their route says.
    pub(in crate::plugin) nudge: Vec2,
    /// What `nudge` is easing towards.
    #[serde(default)]
    pub(in crate::plugin) wanted_nudge: Vec2,
    /// The agent's point a tick ago, to interpolate from when drawing.
    pub(in crate::plugin) previous: Vec2,
    /// Set from when the agent is put somewhere until its planner has been told.
    pub(in crate::plugin) teleported: bool,
    /// The ticks for which the agent has stood still, up to 255.
    #[serde(default)]
    pub(in crate::plugin) rested: u8,
}

impl Position {
    /// The centre of `cell`.
    pub fn at(cell: Cell) -> Self {
        Self::at_point(cell.centre())
    }

    /// Any point, in tiles.
    pub fn at_point(point: Vec2) -> Self {
        Self {
            on_line: point,
            nudge: Vec2::ZERO,
            wanted_nudge: Vec2::ZERO,
            previous: point,
            teleported: true,
            rested: 0,
        }
    }

    /// Where the agent stands, including any nudge from other agents.
    #[inline]
    pub fn point(&self) -> Vec2 {
        self.on_line + self.nudge
    }

    /// The agent's point on its line, without any nudge from other agents.
    pub fn on_line(&self) -> Vec2 {
        self.on_line
    }

    /// The cell of [`Self::on_line`].
    pub fn cell(&self) -> Cell {
        Cell::containing(self.on_line)
    }
}

/// Makes any inserted `Position` a teleport, even a copy of another agent's.
fn arrive_afresh(mut world: DeferredWorld, context: HookContext) {
    if !world.contains_resource::<Restoring>()
        && let Some(mut position) = world.get_mut::<Position>(context.entity)
    {
        *position = Position::at_point(position.on_line);
    }
}

/// Triggered when an agent reaches its [`Destination`](crate::plugin::Destination) or [`Target`](crate::plugin::Target): once for each
/// order, unless you teleport the agent. In a chase, [`Journey::state`] says whether it is with its quarry now.
/// With a [`TargetSet`](crate::plugin::TargetSet), it is triggered again for each other entity that the agent goes on to.
#[derive(EntityEvent, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Arrived {
    /// The agent.
    pub entity: Entity,
    /// The cell that the agent has reached.
    pub cell: Cell,
    /// The entity that the agent has reached, if its target was an entity or a set of them.
    pub target: Option<Entity>,
}

/// Triggered when an agent that was off the map or in a wall has been moved to the nearest open cell, or a solid one to
/// the nearest with room. One that is put at NaN stays where it was, and so does a manual one that is put far off the map.
#[derive(EntityEvent, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Displaced {
    /// The agent.
    pub entity: Entity,
    /// Where the agent was, in tiles.
    pub from: Vec2,
    /// The cell that the agent was moved to.
    pub to: Cell,
}

/// Triggered when an agent has no route to its [`Destination`](crate::plugin::Destination). Retries that
/// fail the same way are silent.
#[derive(EntityEvent, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct RouteFailed {
    /// The agent.
    pub entity: Entity,
    /// Why there is no route.
    pub reason: NoRoute,
}

/// Triggered when an agent gets a route, loses it, or has it redrawn: whenever [`Journey::ahead`] changes
/// other than by walking.
#[derive(EntityEvent, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct RouteChanged {
    /// The agent.
    pub entity: Entity,
}

/// Put this on an agent to keep a record of the last search that was run for it.
#[derive(Component, Clone, Debug, Default)]
pub(crate) struct SearchTrace {
    /// `None` until a search has been run for the agent.
    pub request: Option<Request>,
    pub trace: Trace,
}
