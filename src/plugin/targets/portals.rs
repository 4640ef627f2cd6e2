//! Portals from one map to another. A planner knows only its own map, so each portal off the map is given to the
//! planner as one more goal, an *exit*, with the cost of the rest of the trip.

use std::sync::Arc;

use bevy::{
    ecs::{entity::MapEntities, entity_disabling::Disabled},
    prelude::*,
};
use serde::{Deserialize, Serialize};

use super::{Aim, Target};
use crate::{
    nav::{Cell, Crossing, Kind, Place},
    plugin::{
        Agent, InSnapshot, Journey, Membership, NavMap, OnMap, Position,
        maps::grid_sync::MapBuilt,
        snapshot::{AfterRestore, own_component},
    },
};

pub(super) fn plugin(app: &mut App) {
    app.add_plugins(own_component::<MapPortal>("map_portal"))
        .init_resource::<Crossings>()
        .add_systems(AfterRestore, MapBuilt::age::<MapPortal>)
        .add_observer(keep_on_tiles);
}

/// The limits on a map portal's cost. The least is above zero, since a free exit could not be told from a goal.
const COSTS: (f64, f64) = (1e-4, 10_000.0);

/// Stairs or a door between two tilemaps, for agents with a [`Target`](super::Target). Spawn it on any entity.
///
/// The portal is dormant while either end is a wall.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[component(map_entities)]
#[reflect(Component)]
#[non_exhaustive]
pub struct MapPortal {
    /// The tilemap and cell where the portal is entered.
    pub from: (Entity, Cell),
    /// The tilemap and cell that the portal leads to.
    pub to: (Entity, Cell),
    /// The time that the crossing takes, in tiles of grass, from 0 to 10,000.
    pub cost: f64,
    /// Whether the portal also leads back.
    pub two_way: bool,
}

impl MapEntities for MapPortal {
    fn map_entities<E: EntityMapper>(&mut self, mapper: &mut E) {
        (self.from.0, self.to.0) = (mapper.get_mapped(self.from.0), mapper.get_mapped(self.to.0));
    }
}

impl MapPortal {
    /// A one-way portal at a cost of 1.
    pub fn new(from: (Entity, Cell), to: (Entity, Cell)) -> Self {
        Self { from, to, cost: 1.0, two_way: false }
    }

    /// The same portal at another cost.
    #[must_use]
    pub fn costing(self, cost: f64) -> Self {
        Self { cost, ..self }
    }

    /// The same portal, leading back as well.
    #[must_use]
    pub fn two_way(self) -> Self {
        Self { two_way: true, ..self }
    }
}

fn keep_on_tiles(built: On<MapBuilt>, mut portals: Query<&mut MapPortal, Allow<Disabled>>) {
    for mut portal in portals.iter_mut().filter(|portal| !built.is_for_new_size(portal)) {
        let MapPortal { from, to, .. } = portal.bypass_change_detection();
        built.shift(from.0, &mut from.1);
        built.shift(to.0, &mut to.1);
    }
}

/// Triggered when an agent has come out of a [`MapPortal`], and has its new [`OnMap`] and [`Position`]. Move a
/// [`manual`](Agent::manual) agent's `Transform` there in your observer.
#[derive(EntityEvent, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ChangedMap {
    /// The agent.
    pub entity: Entity,
    /// The tilemap that the agent has left.
    pub from: Entity,
    /// The tilemap that the agent is now on.
    pub to: Entity,
}

/// Every crossing between maps in this pass, sorted.
#[derive(Resource, Default)]
pub(in crate::plugin) struct Crossings(pub Arc<[Crossing]>);

pub(super) fn list_crossings(map: Res<NavMap>, portals: Query<&MapPortal>, mut listed: ResMut<Crossings>) {
    let number = |(tilemap, cell)| Some(Place { map: map.number_of(tilemap)?, cell });
    let mut crossings = Vec::new();
    for portal in &portals {
        let Some((from, to)) = number(portal.from).zip(number(portal.to)) else { continue };
        let cost = if portal.cost.is_nan() { COSTS.1 } else { portal.cost.clamp(COSTS.0, COSTS.1) };
        crossings.push(Crossing { from, to, cost });
        crossings.extend(portal.two_way.then_some(Crossing { from: to, to: from, cost }));
    }
    crossings.sort_unstable_by_key(|crossing| (crossing.from, crossing.to, crossing.cost.to_bits()));
    if *listed.0 != crossings {
        listed.0 = crossings.into();
    }
}

/// Counts the time that agents spend at their exits. The mover takes solid agents through, as it does any step.
pub(in crate::plugin) fn wait_at_exits(
    time: Res<Time>,
    mut agents: Query<(&Agent, &Membership, &Position, &mut Journey), With<Aim>>,
) {
    for (agent, membership, position, mut journey) in &mut agents {
        let is_at_exit = journey.record().solid.is_none()
            && journey.trip().is_bound_for_exit()
            && journey.goal() == Some(position.cell());
        let stride = if agent.held { 0.0 } else { membership.stride(agent, &time) };
        let spent = journey.record().spent_at_exit.map(|spent| spent + stride);
        let spent = spent.or_else(|| journey.ahead().next().is_none().then_some(0.0)).filter(|_| is_at_exit);
        if journey.record().spent_at_exit != spent {
            journey.record_mut().spent_at_exit = spent;
        }
    }
}

/// Gives an agent that has come through a portal its new map, and perhaps its cell there, as part of the same order.
pub(in crate::plugin) fn arrive_on_map(commands: &mut Commands, entity: Entity, to: Entity, cell: Option<Cell>) {
    commands.entity(entity).queue_silenced(move |mut agent: EntityWorldMut| {
        let aim = agent.get::<Aim>().map(Aim::carried_on);
        agent.insert(OnMap(to));
        if let Some(aim) = aim {
            agent.insert(aim);
        }
        // Inserting the position would count as a teleport.
        if let Some((mut position, cell)) = agent.get_mut::<Position>().zip(cell) {
            *position = Position { teleported: false, ..Position::at(cell) };
        }
    });
}

/// Moves the agents that have paid for a map portal through it.
pub(super) fn change_maps(
    mut commands: Commands,
    (map, crossings): (Res<NavMap>, Res<Crossings>),
    agents: Query<(Entity, &Aim, &Journey, (&Position, Option<&Kind>, Option<&OnMap>), &InSnapshot, &Target)>,
) {
    let mut due: Vec<_> = agents
        .iter()
        .filter(|agent| agent.2.record().spent_at_exit.is_some() && agent.1.first_map(*agent.5).is_some())
        .collect();
    due.sort_unstable_by_key(|agent| agent.4.serial);
    let mut events = Vec::new();
    for (entity, aim, journey, (position, kind, on), ..) in due {
        let from = on.map_or(map.tilemap(), |on| on.0);
        let way_out = || {
            let crossing =
                aim.exits.as_ref()?.cheapest_at(Place { map: map.number_of(from)?, cell: position.cell() })?;
            let (to, cell) = (map.maps.get(crossing.to.map)?.tilemap, crossing.to.cell);
            let is_open = map.get(to, kind.unwrap_or(&Kind::default()))?.grid().ground(cell).is_open();
            (is_open && journey.record().spent_at_exit? >= crossing.cost && crossings.0.contains(&crossing))
                .then_some((to, cell))
        };
        let Some((to, cell)) = way_out() else { continue };
        arrive_on_map(&mut commands, entity, to, Some(cell));
        events.push(ChangedMap { entity, from, to });
    }
    // Last, since an observer may give any of these agents a new order.
    for event in events {
        commands.trigger(event);
    }
}
