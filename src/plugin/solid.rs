//! Agents that take up room. An adapter round each map's [`Traffic`].

use bevy::{ecs::entity_disabling::Disabled, prelude::*};

use super::{
    agent::{Agent, Displaced, Position},
    journey::{InTraffic, Journey},
    map::{Membership, NavMap},
    snapshot::{AfterRestore, InSnapshot, is_live, own_component},
    walk::Arrivals,
};
use crate::nav::{AgentState, Cell, Planner, Stance, Traffic};

pub(super) fn plugin(app: &mut App) {
    app.add_plugins(own_component::<Solid>("solid"))
        .add_systems(AfterRestore, restore_journeys)
        .add_observer(remove_body.run_if(is_live));
}

/// Makes an [`Agent`] take up its cell, or its kind's square. Two of size 1 are never nearer than 0.6 tiles.
///
/// Solid agents queue, give way, back out of corridors, and step aside when they are idle. One whose goal is taken for
/// good stops at the nearest free cell, as arrived. Agents that are not solid pass through them.
///
/// A solid agent finishes the step that it has begun before it obeys a new order or [`Agent::held`]. One that is put
/// where there is no room is [`Displaced`]. This has no effect on a [`manual`](Agent::manual) agent.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[reflect(Component, Default)]
#[serde(default)]
#[non_exhaustive]
pub struct Solid {
    /// If set, the agent steps aside for nobody once it has stopped, as if it were [`held`](Agent::held). Other solid
    /// agents route round it, or are [`Blocked`].
    pub holds_ground: bool,
}

impl Solid {
    /// A solid agent that [holds its ground](Self::holds_ground).
    pub fn holding_ground() -> Self {
        Self { holds_ground: true }
    }
}

/// Triggered when a solid agent has come as near as it can to one that holds its ground, and there is no way round. The
/// agent goes on by itself when a way opens.
#[derive(EntityEvent, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Blocked {
    /// The agent.
    pub entity: Entity,
    /// The agent that is in the way.
    pub by: Entity,
}

fn remove_body(
    removed: On<Remove, Solid>,
    mut map: ResMut<NavMap>,
    mut agents: Query<(&mut Membership, &mut Journey), Allow<Disabled>>,
) {
    if let Ok((mut membership, mut journey)) = agents.get_mut(removed.entity) {
        map.remove_body(removed.entity, &membership);
        (membership.body, journey.record_mut().traffic) = (None, None);
    }
}

impl NavMap {
    /// Calls `work` with each map that has traffic, and with that map's planners at their grids' indices.
    fn each_traffic(&mut self, mut work: impl FnMut(Entity, &mut Traffic, &mut [Option<&mut Planner>])) {
        for map in &mut self.maps {
            let Some(traffic) = &mut map.traffic else { continue };
            let own = self.grids.iter_mut().map(|grid| grid.as_mut().filter(|grid| grid.tilemap == map.tilemap));
            let mut planners: Vec<_> = own.map(|grid| grid.map(|grid| &mut grid.planner)).collect();
            work(map.tilemap, traffic, &mut planners);
        }
    }
}

/// Gives bodies to the solid agents that have none, and takes in the tick's edits and orders.
pub(super) fn add_bodies(
    mut commands: Commands,
    mut map: ResMut<NavMap>,
    mut agents: Query<
        (Entity, &InSnapshot, &Agent, &mut Membership, &mut Position, &mut Journey),
        (With<Solid>, Allow<Disabled>),
    >,
) {
    map.each_traffic(|_, traffic, planners| traffic.prepare(planners));
    let mut newcomers = Vec::new();
    for (entity, mark, agent, membership, _, mut journey) in &mut agents {
        if map.body(entity, &membership).is_none() {
            journey.record_mut().traffic = None;
            let found = map.find(entity, &membership).filter(|_| !agent.manual);
            newcomers.extend(found.map(|(grid, id)| (mark.serial, grid.tilemap, grid.kind.size(), id, entity)));
        }
    }
    newcomers.sort_unstable();
    let NavMap { maps, grids, .. } = &mut *map;
    for map in maps.iter_mut().filter(|map| map.traffic.is_none() && newcomers.iter().any(|new| new.1 == map.tilemap)) {
        map.traffic = grids[map.plain].as_ref().map(|grid| Traffic::new(grid.grid()));
    }
    map.each_traffic(|tilemap, traffic, planners| {
        for &(_, _, size, id, entity) in newcomers.iter().filter(|new| new.1 == tilemap) {
            if let Ok((_, _, _, mut membership, ..)) = agents.get_mut(entity) {
                membership.body = traffic.add(planners, membership.grid, id, size);
            }
        }
    });

    for (entity, _, _, membership, mut position, _) in &mut agents {
        if let Some((_, body)) = map.body(entity, &membership).filter(|found| found.1.point != position.point()) {
            if Cell::containing(body.point) != position.cell() {
                commands.trigger(Displaced { entity, from: position.on_line, to: Cell::containing(body.point) });
            }
            *position = Position { teleported: false, ..Position::at_point(body.point) };
        }
    }
}

pub(super) fn walk(
    mut commands: Commands,
    (time, mut map, mut arrivals): (Res<Time>, ResMut<NavMap>, ResMut<Arrivals>),
    mut agents: Query<
        (Entity, &Membership, (&Agent, &Solid, Has<Disabled>), &mut Position, &mut Journey),
        Allow<Disabled>,
    >,
) {
    // With no time every stride is zero, which traffic takes for an agent that cannot move.
    if time.delta().is_zero() {
        return;
    }
    for (entity, membership, (agent, solid, is_disabled), _, journey) in &agents {
        let stance = match () {
            () if agent.held || is_disabled => Stance::Held,
            () if journey.record().spent_at_exit.is_some() => Stance::Busy,
            () if solid.holds_ground => Stance::HoldsGround,
            () => Stance::GivesWay,
        };
        let tilemap = map.body(entity, membership).and(map.find(entity, membership)).map(|found| found.0.tilemap);
        let traffic = map.maps.iter_mut().find(|map| Some(map.tilemap) == tilemap).and_then(|map| map.traffic.as_mut());
        if let Some((traffic, body)) = traffic.zip(membership.body) {
            traffic.set_gait(body, agent.stride(&time), stance);
        }
    }
    map.each_traffic(|_, traffic, planners| traffic.tick(planners));

    for (entity, membership, _, mut position, mut journey) in &mut agents {
        let Some((_, body)) = map.body(entity, membership).filter(|_| !position.teleported) else { continue };
        position.previous = if body.has_hopped { body.point } else { position.on_line };
        position.on_line = body.point;
        let has_stopped = |traffic: &InTraffic| matches!(traffic.state, AgentState::Arrived | AgentState::Idle);
        if body.is_at_rest() && journey.record().traffic.as_ref().is_some_and(has_stopped) {
            continue;
        }
        let before = journey.record().traffic.as_ref().map(|traffic| (traffic.state, traffic.waits_for));
        journey.copy_traffic(&map, entity, membership);
        match journey.record().traffic.as_ref().map(|traffic| (traffic.state, traffic.waits_for)) {
            now if now == before => {}
            Some((AgentState::Blocked, Some(by))) => commands.trigger(Blocked { entity, by }),
            Some((AgentState::Arrived, _)) => arrivals.agents.push(entity),
            _ => {}
        }
    }
}

fn restore_journeys(
    map: Res<NavMap>,
    mut agents: Query<(Entity, &Membership, &mut Journey), (With<Solid>, Allow<Disabled>)>,
) {
    agents.iter_mut().for_each(|(entity, membership, mut journey)| journey.copy_traffic(&map, entity, membership));
}

impl Journey {
    pub(super) fn copy_traffic(&mut self, map: &NavMap, entity: Entity, membership: &Membership) {
        let Some(((traffic, body), (grid, id))) = map.body(entity, membership).zip(map.find(entity, membership)) else {
            self.record_mut().traffic = None;
            return;
        };
        let other = body.waits_for().and_then(|other| traffic.body(other));
        let waits_for = other.and_then(|other| Some(map.grids[other.planner].as_ref()?.entities[other.agent.index()]));
        let trip = grid.planner.trip(id);
        let state = body.state(trip);
        let traffic = self.record_mut().traffic.get_or_insert(InTraffic { state, waits_for, ahead: Vec::new() });
        (traffic.state, traffic.waits_for) = (state, waits_for);
        traffic.ahead.clear();
        traffic.ahead.extend(body.ahead(&grid.planner));
        self.copy_walker(trip.walker);
    }
}
