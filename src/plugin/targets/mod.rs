//! Orders in the world's terms: a point, an entity that may move, or a set of them, on any map.
//!
//! ```text
//! sets -> spots in groups -> goals on each map -> exits to other maps -> the agent's `Destination`
//! ```

mod aim;
mod group;
mod portals;
mod set;

use bevy::{
    ecs::{entity::MapEntities, schedule::ScheduleConfigs, system::ScheduleSystem},
    prelude::*,
};
use serde::{Deserialize, Serialize};

pub(super) use {aim::Aim, portals::wait_at_exits, set::Members};
pub use {
    portals::{ChangedMap, MapPortal},
    set::TargetSet,
};

use super::snapshot::own_component;
use crate::nav::{Cell, Goals, Kind};

pub(super) fn plugin(app: &mut App) {
    app.add_plugins(own_component::<Target>("target")).add_plugins((aim::plugin, portals::plugin, set::plugin));
}

pub(super) fn systems() -> ScheduleConfigs<ScheduleSystem> {
    let sets = (set::find_members, set::locate_members).chain().run_if(any_with_component::<TargetSet>);
    (portals::list_crossings, portals::change_maps, sets, group::assign_spots, aim::aim)
        .chain()
        .run_if(any_with_component::<Target>)
}

/// Sends an agent to a place or after an entity, by [`MapPortal`]s if that is cheapest. The target keeps the agent's
/// [`Destination`](super::Destination) up to date. Removing the target removes that too, unless you have inserted
/// another. If no portal leads to the target's map, the order fails as `OutOfBounds`.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, MapEntities, Serialize, Deserialize)]
#[component(on_remove = aim::cancel)]
#[reflect(Component)]
#[require(Aim)]
pub struct Target {
    #[entities]
    subject: Subject,
    manner: Manner,
    /// In tiles.
    radius: Option<f32>,
}

#[derive(Reflect, Clone, Copy, Debug, PartialEq, MapEntities, Serialize, Deserialize)]
enum Subject {
    Point(Vec2),
    Cell(#[entities] Entity, Cell),
    Entity(#[entities] Entity),
}

#[derive(Reflect, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Manner {
    Reach,
    See,
    Flee,
    SpreadOut,
}

impl Target {
    fn new(subject: Subject) -> Self {
        Self { subject, manner: Manner::Reach, radius: None }
    }

    /// To this very point or, if that is too near a wall, as close to it as there is room. The point is on the map that
    /// the agent is on when it gets the order.
    pub fn point(world: Vec2) -> Self {
        Self::new(Subject::Point(world))
    }

    /// To a cell of any map.
    pub fn cell(tilemap: Entity, cell: Cell) -> Self {
        Self::new(Subject::Cell(tilemap, cell))
    }

    /// To the cell that an entity is on, and on again whenever it moves. If the entity has a [`TargetSet`], to the
    /// cheapest of its members. If it is despawned, [`TargetLost`] is triggered.
    pub fn entity(entity: Entity) -> Self {
        Self::new(Subject::Entity(entity))
    }

    /// Stops at the cheapest cell within this many tiles of the target's cell, which may then be a wall.
    #[must_use]
    pub fn within(self, tiles: f32) -> Self {
        Self { radius: Some(tiles).filter(|&tiles| tiles > 0.0), ..self }
    }

    /// Stops only where no wall hides the target. Without [`Self::within`], any distance will do.
    #[must_use]
    pub fn in_sight(self) -> Self {
        Self { manner: Manner::See, ..self }
    }

    /// Goes instead to the cheapest cell of its own map that is at least this many tiles from the target, or from every
    /// member of a set. To keep the way there clear of them too, give them a [`Penalty`](super::Penalty).
    #[must_use]
    pub fn flee(self, tiles: f32) -> Self {
        Self { manner: Manner::Flee, radius: Some(tiles), ..self }
    }

    /// Agents with this same target each take a cell of their own, from those nearest to it on foot. This has no effect
    /// with a set.
    #[must_use]
    pub fn spread_out(self) -> Self {
        Self { manner: Manner::SpreadOut, radius: None, ..self }
    }

    /// Whether only one place would do, for a target on one cell.
    fn is_exact(self) -> bool {
        self.radius.is_none() && self.manner != Manner::See
    }

    /// The places that would do, for a target on these cells.
    fn goals(self, cells: Goals, kind: &Kind) -> Goals {
        let (cells, radius) = (cells.for_kind(kind), self.radius.map(f64::from));
        match (self.manner, radius) {
            (Manner::Flee, _) => cells.beyond(radius.unwrap_or_default()),
            (Manner::See, _) => cells.within(radius.unwrap_or(f64::INFINITY)).in_sight(),
            (_, None) if kind.size() == 1 => cells,
            _ => cells.within(radius.unwrap_or_default()),
        }
    }
}

/// Triggered when the entity of an agent's [`Target`] has been despawned. The agent stops, and loses its `Target`.
#[derive(EntityEvent, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct TargetLost {
    /// The agent.
    pub entity: Entity,
    /// The entity that the agent was going after, or the tilemap of its target cell.
    pub target: Entity,
}
