//! Agents that take up room. An adapter round the [`Mover`].

use bevy::{
    ecs::{entity_disabling::Disabled, query::QueryData},
    prelude::*,
};

use super::{formation::Follows, walk::Arrivals};
use crate::{
    nav::{AgentState, Cell, Conduct, Destination, MapPlanner, Maps, Mover, Piles},
    plugin::{
        Agent, ChangedMap, Displaced, InSnapshot, Journey, Membership, NavGrid, NavMap, Position, Target, TargetSet,
        agents::journey::SolidProgress,
        snapshot::{AfterRestore, is_live, own_component},
        targets::{Aim, Crossings, arrive_on_map},
    },
};

/// A solid follower this near to its place, in tiles, is in it.
const AT_SLOT: f32 = 0.2;

pub(in crate::plugin) fn plugin(app: &mut App) {
    app.add_plugins(own_component::<Solid>("solid"))
        .add_plugins(own_component::<NavTeam>("team"))
        .add_systems(AfterRestore, restore_journeys)
        .add_observer(remove_body::<Remove, Solid>.run_if(is_live))
        .add_observer(remove_body::<Add, Disabled>.run_if(is_live));
}

/// Makes an [`Agent`] take up its cell, or its kind's square. Two of size 1 are never nearer than 0.6 tiles.
///
/// Solid agents queue, give way, back out of corridors, and step aside when they are idle. One whose goal is taken for
/// good stops at the nearest free cell, as arrived. Agents that are not solid pass through them.
///
/// One that is put where there is no room is [`Displaced`]. This has no effect on an agent that is `Disabled` or
/// [`manual`](Agent::manual).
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

/// Puts a [`Solid`] agent on a team. It makes way for its own team and for agents with none, and never for another team.
///
/// A team routes round an enemy who stands still, but only once one of its own has seen him there: from six tiles or less.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[reflect(Component)]
pub struct NavTeam(pub u8);

/// Triggered when a solid agent has stopped because it cannot get past another: one that holds its ground, is of another
/// team, or has no room to make way. The agent goes on by itself when a way opens.
#[derive(EntityEvent, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Blocked {
    /// The agent.
    pub entity: Entity,
    /// The agent that is in the way.
    pub by: Entity,
}

fn remove_body<E: EntityEvent, C: Component>(
    event: On<E, C>,
    mut map: ResMut<NavMap>,
    mut agents: Query<(&mut Membership, &mut Journey), Allow<Disabled>>,
) {
    if let Ok((mut membership, mut journey)) = agents.get_mut(event.event_target()) {
        map.remove_body(event.event_target(), &membership);
        (membership.body, journey.record_mut().solid) = (None, None);
    }
}

impl NavMap {
    /// Lends the planners to the mover, if there is one.
    fn with_mover(&mut self, crossings: &Crossings, work: impl FnOnce(&mut Mover, &mut Maps)) {
        let Some(mover) = &mut self.mover else { return };
        let first_of_kind = |own: &NavGrid| {
            self.grids.iter().position(|other| other.as_ref().is_some_and(|other| other.kind == own.kind))
        };
        let kinds: Vec<_> = self.grids.iter().map(|grid| first_of_kind(grid.as_ref()?)).collect();
        let planners = self.grids.iter_mut().zip(kinds).map(|(grid, kind)| {
            let grid = grid.as_mut()?;
            let map = self.maps.iter().position(|map| map.tilemap == grid.tilemap)?;
            Some(MapPlanner { planner: &mut grid.planner, map, kind: kind? })
        });
        work(mover, &mut Maps { planners: planners.collect(), crossings: &crossings.0 });
    }
}

/// Gives bodies to the solid agents that have none, and has the mover take in the tick's edits and orders.
pub(in crate::plugin) fn add_bodies(
    mut commands: Commands,
    (mut map, crossings): (ResMut<NavMap>, Res<Crossings>),
    mut agents: Query<(Entity, &InSnapshot, &Agent, &mut Membership, &mut Position, &mut Journey), With<Solid>>,
) {
    map.with_mover(&crossings, Mover::prepare);
    let mut newcomers = Vec::new();
    for (entity, mark, agent, mut membership, position, mut journey) in &mut agents {
        if map.body(entity, &membership).is_some() {
            continue;
        }
        let had_body = membership.body.take().is_some();
        journey.record_mut().solid = None;
        if let Some((grid, id)) = map.find_mut(entity, &membership).filter(|_| !agent.manual) {
            // The body went when a map came or went, and its walker may have been elsewhere.
            if had_body {
                grid.planner.place(id, position.on_line);
            }
            newcomers.push((mark.serial, entity, id, grid.kind.size()));
        }
    }
    newcomers.sort_unstable();
    if map.mover.is_none() && !newcomers.is_empty() {
        map.mover = Some(Mover::new(map.maps.iter().filter_map(|own| Some(map.grids[own.plain].as_ref()?.grid()))));
    }
    map.with_mover(&crossings, |mover, maps| {
        let mut piles = Piles::default();
        for (_, entity, id, size) in newcomers {
            if let Ok((_, _, _, mut membership, ..)) = agents.get_mut(entity) {
                membership.body = mover.add(maps, membership.grid, id, size, &mut piles);
            }
        }
    });

    let mut displaced = Vec::new();
    for (entity, mark, _, membership, mut position, _) in &mut agents {
        if let Some(body) = map.body(entity, &membership).filter(|body| body.point != position.point()) {
            let event = Displaced { entity, from: position.on_line, to: Cell::containing(body.point) };
            displaced.extend((body.point != position.on_line).then_some((mark.serial, event)));
            *position = Position { teleported: false, ..Position::at_point(body.point) };
        }
    }
    trigger_by_age(&mut commands, displaced);
}

/// Triggers events in the order of their agents' serial numbers, since the order of a query is not the same everywhere.
pub(in crate::plugin) fn trigger_by_age<E: for<'a> Event<Trigger<'a>: Default>>(
    commands: &mut Commands,
    mut events: Vec<(u64, E)>,
) {
    events.sort_by_key(|event| event.0);
    for (_, event) in events {
        commands.trigger(event);
    }
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(in crate::plugin) struct SolidAgent {
    entity: Entity,
    mark: &'static InSnapshot,
    agent: &'static Agent,
    solid: &'static Solid,
    team: Option<&'static NavTeam>,
    follows: Option<&'static Follows>,
    target: Option<&'static Target>,
    aim: Option<&'static Aim>,
    has_destination: Has<Destination>,
    membership: &'static mut Membership,
    position: &'static mut Position,
    journey: &'static mut Journey,
}

pub(in crate::plugin) fn walk(
    mut commands: Commands,
    (time, crossings): (Res<Time>, Res<Crossings>),
    (mut map, mut arrivals): (ResMut<NavMap>, ResMut<Arrivals>),
    mut agents: Query<SolidAgent>,
    movable: Query<(), Or<(With<Solid>, With<Target>, With<Follows>, With<TargetSet>)>>,
) {
    // With no time every stride is zero, which the mover takes for an agent that cannot move.
    if time.delta().is_zero() {
        return;
    }
    for own in &agents {
        let Some(id) = map.body(own.entity, own.membership).and(own.membership.body) else { continue };
        let leader = own.follows.filter(|_| !own.has_destination).map(|follows| follows.leader);
        let superior = leader.or(own.aim.and_then(Aim::quarry)).and_then(|other| agents.get(other).ok());
        let conduct = Conduct {
            stride: if own.agent.held { 0.0 } else { own.membership.stride(own.agent, &time) },
            holds_ground: own.solid.holds_ground,
            team: own.team.map(|team| team.0),
            steering: own.journey.record().steering(),
            defers_to: superior.and_then(|other| other.membership.body).filter(|&other| other != id),
            is_follower: leader.is_some(),
            is_dependent: leader
                .or(own.target.and_then(|own| own.entity_or_map()))
                .is_some_and(|other| movable.contains(other)),
            goals: own.aim.and_then(Aim::goals_on_maps),
        };
        map.mover.iter_mut().for_each(|mover| mover.set_conduct(id, conduct.clone()));
    }
    let (budget, mut work) = (map.budget.for_mover(), 0);
    map.with_mover(&crossings, |mover, maps| work = mover.tick(maps, budget));
    map.budget.charge(work);

    let (mut blocked, mut climbers) = (Vec::new(), Vec::new());
    for mut own in &mut agents {
        let Some(body) = map.body(own.entity, &own.membership).filter(|_| !own.position.teleported) else { continue };
        own.position.previous = if body.has_hopped { body.point } else { own.position.on_line };
        own.position.on_line = body.point;
        if body.has_hopped {
            climbers.push((own.mark.serial, own.entity, body.place.map));
        }
        let before = own.journey.state();
        own.journey.copy_body(&map, own.entity, &own.membership);
        match (own.journey.state(), own.journey.waits_for()) {
            (AgentState::Arrived, _) if before != AgentState::Arrived || !own.membership.has_arrived => {
                arrivals.agents.push(own.entity);
            }
            (AgentState::Blocked, Some(by)) if before != AgentState::Blocked => {
                blocked.push((own.mark.serial, Blocked { entity: own.entity, by }));
            }
            _ => {}
        }
    }
    climbers.sort_unstable();
    let mut changed_maps = Vec::new();
    for (serial, entity, number) in climbers {
        let (Ok(mut own), to) = (agents.get_mut(entity), map.maps[number].tilemap) else { continue };
        if let Some(from) = map.transfer(entity, &mut own.membership, to) {
            own.journey.copy_body(&map, entity, &own.membership);
            arrive_on_map(&mut commands, entity, to, None);
            changed_maps.push((serial, ChangedMap { entity, from, to }));
        }
    }
    trigger_by_age(&mut commands, changed_maps);
    trigger_by_age(&mut commands, blocked);
}

fn restore_journeys(map: Res<NavMap>, mut agents: Query<(Entity, &Membership, &mut Journey), With<Solid>>) {
    agents.iter_mut().for_each(|(entity, membership, mut journey)| journey.copy_body(&map, entity, membership));
}

impl Journey {
    pub(in crate::plugin) fn copy_body(&mut self, map: &NavMap, entity: Entity, membership: &Membership) {
        let Some((body, (grid, id))) = map.body(entity, membership).zip(map.find(entity, membership)) else {
            self.record_mut().solid = None;
            return;
        };
        let other = body.waits_for().and_then(|other| map.mover.as_ref()?.body(other));
        let waits_for = other.and_then(|other| Some(map.grids[other.planner].as_ref()?.entities[other.agent.index()]));
        let (trip, record) = (grid.planner.trip(id), self.record_mut());
        let is_at_slot = record.slot.is_some_and(|slot| slot.distance(body.point) < AT_SLOT);
        let (state, is_waiting_for_leader) = (body.state(trip), body.waits_for_superior());
        let mut ahead = record.solid.as_mut().map(|old| std::mem::take(&mut old.ahead)).unwrap_or_default();
        ahead.clear();
        let onward = body.ahead(grid.grid(), &mut ahead);
        let progress = SolidProgress { state, waits_for, is_waiting_for_leader, is_at_slot, ahead, onward };
        match &mut record.solid {
            Some(old) => **old = progress,
            none => *none = Some(Box::new(progress)),
        }
        self.copy_walker(trip.walker);
    }
}
