//! Orders in the world's terms: a point, an entity that may move, or a set of them, on any map.
//!
//! ```text
//! sets -> spots in groups -> goals on each map -> exits to other maps -> the agent's `Destination`
//! ```

mod aim;
mod chase;
mod exits;
mod group;
mod itinerary;
mod pace;
mod portals;
mod seek;
mod set;
mod spots;

use bevy::{
    ecs::{entity::MapEntities, schedule::ScheduleConfigs, system::ScheduleSystem},
    prelude::*,
};
use serde::{Deserialize, Serialize};

pub(super) use {
    aim::Aim,
    exits::ExitSearch,
    itinerary::go_on_to_next_stops,
    pace::set_paces,
    portals::{Crossings, arrive_on_map, wait_at_exits},
    set::Members,
};
pub use {
    itinerary::Itinerary,
    portals::{ChangedMap, MapPortal},
    set::TargetSet,
};

use super::snapshot::own_component;
use crate::nav::{Cell, Goals, Kind};

pub(super) fn plugin(app: &mut App) {
    app.add_plugins(own_component::<Target>("target")).add_plugins((
        aim::plugin,
        itinerary::plugin,
        portals::plugin,
        set::plugin,
    ));
}

pub(super) fn systems() -> ScheduleConfigs<ScheduleSystem> {
    let sets = (set::find_members, set::locate_members).chain().run_if(any_with_component::<TargetSet>);
    let targets = (portals::list_crossings, portals::change_maps, sets, group::assign_spots, seek::seek_targets);
    (
        itinerary::give_targets.run_if(any_with_component::<Itinerary>),
        targets.chain().run_if(any_with_component::<Target>),
    )
        .chain()
}

/// Sends an agent to a place or after an entity, by [`MapPortal`]s if that is cheapest. The target keeps the agent's
/// [`Destination`](super::Destination) up to date, and removing the target removes that too. Inserting a `Destination`
/// of your own removes the target. If no portal leads to the target's map, the order fails as `NoWayToMap`.
///
/// The builders combine in any order: `.flee(3.0).within(6.0).in_sight()` keeps an archer at a distance.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, MapEntities, Serialize, Deserialize)]
#[component(on_remove = aim::cancel)]
#[reflect(Component)]
#[require(Aim)]
#[serde(from = "StoredTarget")]
#[expect(clippy::struct_excessive_bools, reason = "they are independent")]
pub struct Target {
    #[entities]
    subject: Subject,
    /// The most and the least distance to stop at, in tiles.
    radius: Option<f32>,
    keeps_off: Option<f32>,
    needs_sight: bool,
    spreads_out: bool,
    /// Whether a group that spreads out keeps its shape and its pace.
    marches: bool,
    settles_for_nearest: bool,
    /// Whether the plugin gave this to a follower, to take it to its leader's map.
    pub(super) is_implied: bool,
}

/// A [`Target`] in a snapshot of any version. Version 1 had a manner, with one radius.
#[derive(Deserialize)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent")]
struct StoredTarget {
    subject: Subject,
    #[serde(default)]
    manner: Manner,
    radius: Option<f32>,
    #[serde(default)]
    keeps_off: Option<f32>,
    #[serde(default)]
    needs_sight: bool,
    #[serde(default)]
    spreads_out: bool,
    #[serde(default)]
    marches: bool,
    #[serde(default)]
    settles_for_nearest: bool,
    #[serde(default)]
    is_implied: bool,
}

impl From<StoredTarget> for Target {
    fn from(
        StoredTarget {
            subject,
            manner,
            radius,
            keeps_off,
            needs_sight,
            spreads_out,
            marches,
            settles_for_nearest,
            is_implied,
        }: StoredTarget,
    ) -> Self {
        let target =
            Self { subject, radius, keeps_off, needs_sight, spreads_out, marches, settles_for_nearest, is_implied };
        match manner {
            Manner::Reach => target,
            Manner::See => target.in_sight(),
            Manner::Flee => Self { radius: None, keeps_off: radius, ..target },
            Manner::SpreadOut => target.spread_out(),
        }
    }
}

#[derive(Reflect, Clone, Copy, Debug, PartialEq, MapEntities, Serialize, Deserialize)]
enum Subject {
    Point(Vec2),
    Cell(#[entities] Entity, Cell),
    Entity(#[entities] Entity),
}

#[derive(Default, Deserialize)]
enum Manner {
    #[default]
    Reach,
    See,
    Flee,
    SpreadOut,
}

impl Target {
    fn new(subject: Subject) -> Self {
        Self {
            subject,
            radius: None,
            keeps_off: None,
            needs_sight: false,
            spreads_out: false,
            marches: false,
            settles_for_nearest: false,
            is_implied: false,
        }
    }

    /// To this very point or, if that is too near a wall, as close to it as there is room. The point is on the map that
    /// the agent is on when it gets the order.
    pub fn point(world: Vec2) -> Self {
        Self::new(Subject::Point(if world.is_nan() { Vec2::NEG_INFINITY } else { world }))
    }

    /// To a cell of any map.
    pub fn cell(tilemap: Entity, cell: Cell) -> Self {
        Self::new(Subject::Cell(tilemap, cell))
    }

    /// To the cell that an entity is on, and on again whenever it moves. A solid agent stops beside a solid one.
    /// If the entity has a [`TargetSet`], to the cheapest of its members. If it is despawned, [`TargetLost`] is triggered.
    pub fn entity(entity: Entity) -> Self {
        Self::new(Subject::Entity(entity))
    }

    /// Stops at the cheapest cell within this many tiles of the target's cell, which may then be a wall. An entity with a
    /// [`Kind`], agent or not, covers that kind's square, and the range is from its outer cells.
    #[must_use]
    pub fn within(self, tiles: f32) -> Self {
        Self { radius: Some(tiles).filter(|&tiles| tiles > 0.0), ..self }
    }

    /// Stops only where nothing hides the target: see [`SeeThrough`](super::SeeThrough).
    /// Without [`Self::within`], any distance will do.
    #[must_use]
    pub fn in_sight(self) -> Self {
        Self { needs_sight: true, ..self }
    }

    /// Goes instead to the cheapest cell of its own map that is at least this many tiles from the target, or from every
    /// member of a set. Cornered, it goes as far as it can. To keep the way there clear of them too, give them a
    /// [`Penalty`](super::Penalty).
    #[must_use]
    pub fn flee(self, tiles: f32) -> Self {
        Self { keeps_off: Some(tiles.max(0.0)), ..self }
    }

    /// Agents with this same target each take a cell of their own, from those nearest to it on foot. This has no effect
    /// with a set.
    #[must_use]
    pub fn spread_out(self) -> Self {
        Self { spreads_out: true, ..self }
    }

    /// Like [`Self::spread_out`], but the group keeps the pace of its slowest, and arrives in the shape that it left.
    #[must_use]
    pub fn together(self) -> Self {
        Self { marches: true, ..self.spread_out() }
    }

    /// If there is no way to the target, goes as near as it can, and is then `AsNearAsPossible`. This suits a player's
    /// click, which may be on a wall or an island.
    #[must_use]
    pub fn or_nearest(self) -> Self {
        Self { settles_for_nearest: true, ..self }
    }

    pub(super) fn implied(self) -> Self {
        Self { is_implied: true, ..self }
    }

    /// A key that equal targets share, for finding the agents that have the same one.
    fn key(self) -> impl Copy + Eq + std::hash::Hash + use<> {
        let subject = match self.subject {
            Subject::Point(point) => (None, Some(point.to_array().map(f32::to_bits))),
            Subject::Cell(tilemap, cell) => (Some(tilemap), Some([cell.x as u32, cell.y as u32])),
            Subject::Entity(entity) => (Some(entity), None),
        };
        let manner = [self.needs_sight, self.spreads_out, self.marches, self.settles_for_nearest, self.is_implied];
        (subject, [self.radius, self.keeps_off].map(|tiles| tiles.map(f32::to_bits)), manner)
    }

    /// Whether only one place would do, for a target on one cell.
    fn is_exact(self) -> bool {
        self.radius.is_none() && self.keeps_off.is_none() && !self.needs_sight
    }

    /// Whether any place will do that is far enough from the target.
    fn is_flight(self) -> bool {
        self.keeps_off.is_some() && self.radius.is_none() && !self.needs_sight
    }

    /// The places that would do, for a target on these cells.
    fn goals(self, cells: Goals, kind: &Kind) -> Goals {
        let (cells, radius, least) =
            (cells.for_kind(kind), self.radius.map(f64::from), self.keeps_off.unwrap_or(0.0).into());
        match radius {
            _ if self.is_flight() => cells.beyond(least).or_best_effort(),
            _ if self.needs_sight => cells.within(radius.unwrap_or(f64::INFINITY)).in_sight().keeping_off(least),
            None if kind.size() == 1 => cells,
            _ => cells.within(radius.unwrap_or_default()).keeping_off(least),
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
