//! Tells the planners about agents that come, go, are moved or are given orders.

use bevy::{
    ecs::{entity_disabling::Disabled, query::QueryData},
    prelude::*,
};

use super::{
    agent::{Agent, Displaced, OnMap, Position, RouteChanged, SearchTrace},
    journey::Journey,
};
use crate::{
    nav::{Destination, Kind},
    plugin::{
        InSnapshot, MapFrame, Membership, NavGrid, NavMap,
        maps::frame::Poses,
        snapshot::{AfterRestore, BeforeSave, is_live, own_component},
        targets::Aim,
    },
};

pub(in crate::plugin) fn plugin(app: &mut App) {
    let membership = own_component::<Membership>("membership");
    app.add_plugins(membership.unhashed(|membership| membership.is_traced = false))
        .init_resource::<Watched>()
        .add_observer(watch::<Insert, (Kind, OnMap, SearchTrace)>)
        .add_observer(watch::<Remove, (Kind, OnMap, SearchTrace, Destination)>)
        .add_systems(BeforeSave, note_new_orders)
        .add_systems(AfterRestore, date_orders)
        .add_observer(remove_agent.run_if(is_live));
}

/// The agents that the next pass looks at, besides those that change detection finds.
#[derive(Resource, Default)]
pub(in crate::plugin) struct Watched(Vec<Entity>);

fn watch<E: EntityEvent, B: Bundle>(event: On<E, B>, mut watched: ResMut<Watched>) {
    watched.0.push(event.event_target());
}

impl Membership {
    #[inline]
    fn has_new_order(&self, destination: Option<&Ref<Destination>>) -> bool {
        // Bevy rewrites very old change ticks, so a different tick alone is not a change.
        let differs = |(order, told): (&Ref<Destination>, _)| order.is_changed() && order.last_changed() != told;
        self.is_order_new
            || destination.is_some() != self.order.is_some()
            || destination.zip(self.order).is_some_and(differs)
    }
}

type Orders<'w, 's> = Query<'w, 's, (&'static mut Membership, Option<Ref<'static, Destination>>), Allow<Disabled>>;

fn note_new_orders(mut agents: Orders) {
    for (mut membership, destination) in &mut agents {
        membership.is_order_new = membership.has_new_order(destination.as_ref());
    }
}

fn date_orders(mut agents: Orders) {
    for (mut membership, destination) in &mut agents {
        membership.order = destination.as_ref().map(Ref::last_changed);
    }
}

fn leave_grid(map: &mut NavMap, entity: Entity, membership: &Membership) {
    map.remove_body(entity, membership);
    if let Some((grid, id)) = map.find_mut(entity, membership) {
        grid.remove(id);
    }
}

fn remove_agent(removed: On<Remove, Agent>, mut map: ResMut<NavMap>, memberships: Query<&Membership, Allow<Disabled>>) {
    memberships.get(removed.entity).into_iter().for_each(|own| leave_grid(&mut map, removed.entity, own));
}

/// The place of an agent whose middle is where its `Transform` says.
fn place_of(entity: Entity, kind: Option<&Kind>, on: Option<&OnMap>, frames: &MapFrame, poses: &Poses) -> Option<Vec2> {
    Some(frames.chosen(on.map(|on| on.0))?.point_at(poses.point_of(entity)?) - kind.map_or(0.0, Kind::to_middle))
}

pub(in crate::plugin) fn place_newcomers(
    mut commands: Commands,
    (frames, poses): (MapFrame, Poses),
    mut newcomers: Query<(Entity, Option<&Kind>, Option<&OnMap>, &mut Journey), (With<Agent>, Without<Position>)>,
) {
    for (entity, kind, on, mut journey) in &mut newcomers {
        if let Some(place) = place_of(entity, kind, on, &frames, &poses) {
            commands.entity(entity).try_insert(Position::at_point(place));
        } else {
            journey.record_mut().has_no_map = true;
        }
    }
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(in crate::plugin) struct Member {
    entity: Entity,
    mark: &'static InSnapshot,
    membership: &'static mut Membership,
    agent: Ref<'static, Agent>,
    position: &'static mut Position,
    journey: &'static mut Journey,
    destination: Option<Ref<'static, Destination>>,
    kind: Option<&'static Kind>,
    on: Option<&'static OnMap>,
    aim: Option<&'static Aim>,
    is_traced: Has<SearchTrace>,
}

impl MemberItem<'_, '_> {
    #[inline]
    fn has_news(&self, map: &NavMap) -> bool {
        self.agent.manual
            || self.agent.is_changed()
            || self.position.teleported
            || self.membership.is_traced != self.is_traced
            || self.membership.has_new_order(self.destination.as_ref())
            || !self.is_on_its_grid(map)
    }

    /// With no `OnMap` that is the oldest, which changes as maps come and go.
    fn tilemap(&self, map: &NavMap) -> Entity {
        self.on.map_or(map.tilemap(), |on| on.0)
    }

    fn is_on_its_grid(&self, map: &NavMap) -> bool {
        let is_own = |grid: &NavGrid| {
            grid.tilemap == self.tilemap(map) && self.kind.map_or(grid.kind.is_plain(), |kind| *kind == grid.kind)
        };
        map.find(self.entity, &self.membership).is_some_and(|(grid, _)| is_own(grid))
    }

    /// Puts the agent on the grid of its map and kind, with no route. Until there is such a grid, its order waits.
    fn join(&mut self, commands: &mut Commands, map: &mut NavMap) {
        leave_grid(map, self.entity, &self.membership);
        if std::mem::take(&mut *self.journey).record().revision.is_some() {
            commands.trigger(RouteChanged { entity: self.entity });
        }
        (self.membership.id, self.membership.body) = (None, None);
        if let Some(index) = map.index_when_built(self.tilemap(map), self.kind.unwrap_or(&Kind::default())) {
            self.membership.id = map.grids[index].as_mut().map(|grid| grid.add(self.entity, self.position.on_line));
            self.membership.grid = index;
            self.membership.has_arrived &= !std::mem::take(&mut self.position.teleported);
        } else {
            self.membership.is_order_new = self.membership.has_new_order(self.destination.as_ref());
            let record = self.journey.record_mut();
            record.has_no_map = map.number_of(self.on.map_or(map.tilemap(), |on| on.0)).is_none();
            record.awaits_goals = !record.has_no_map && (self.destination.is_some() || self.aim.is_some());
        }
    }
}

/// Disabled agents are read too, since their changes would be too old to notice by the time they are enabled.
pub(in crate::plugin) fn read_agents(
    mut commands: Commands,
    mut map: ResMut<NavMap>,
    (frames, poses): (MapFrame, Poses),
    mut watched: ResMut<Watched>,
    mut agents: ParamSet<(
        Query<Member, Allow<Disabled>>,
        Query<Entity, (Or<(Changed<Agent>, Changed<Destination>)>, Allow<Disabled>)>,
        Query<(Entity, &Position), Allow<Disabled>>,
    )>,
) {
    let (mut suspects, must_check_all) =
        (std::mem::take(&mut watched.0), !std::mem::replace(&mut map.has_checked_all, true));
    agents.p1().iter().for_each(|entity| suspects.push(entity));
    agents.p2().iter().filter(|agent| must_check_all | agent.1.teleported).for_each(|agent| suspects.push(agent.0));
    let mut agents = agents.p0();
    let with_news = |entity| {
        agents.get_mut(entity).ok().filter(|member| member.has_news(&map)).map(|member| (member.mark.serial, entity))
    };
    let mut changed: Vec<_> = suspects.into_iter().filter_map(with_news).collect();
    changed.sort_unstable();
    changed.dedup();

    let mut changed = agents.iter_many_mut(changed.into_iter().map(|changed| changed.1));
    while let Some(mut member) = changed.fetch_next() {
        let is_newcomer = !member.is_on_its_grid(&map);
        if member.position.teleported || member.agent.manual {
            map.remove_body(member.entity, &member.membership);
            member.membership.body = None;
        }
        if is_newcomer {
            member.join(&mut commands, &mut map);
        }
        let joined = map.find_mut(member.entity, &member.membership);
        watched.0.extend((member.agent.manual || joined.is_none()).then_some(member.entity));
        let Some((grid, id)) = joined else { continue };
        if std::mem::take(&mut member.position.teleported) {
            grid.planner.place(id, member.position.on_line);
            member.membership.has_arrived = false;
        } else if !member.agent.manual && grid.planner.is_tracked(id) {
            // The game has handed the agent back, and may have left it far from its line.
            grid.planner.place(id, member.position.on_line);
        }
        if member.agent.manual
            && let Some(place) = place_of(member.entity, member.kind, member.on, &frames, &poses)
        {
            grid.planner.locate(id, place);
            member.position.on_line = grid.planner.trip(id).point();
            let is_lost = member.position.on_line != place;
            if std::mem::replace(&mut member.membership.is_lost, is_lost) != is_lost && is_lost {
                commands.trigger(Displaced { entity: member.entity, from: place, to: member.position.cell() });
            }
        }
        let aim = member.aim.filter(|aim| member.destination.as_ref().is_some_and(|order| aim.has_set(order)));
        let is_repeated = |order: &Ref<Destination>| {
            aim.is_none() && member.membership.order.is_some() && grid.planner.trip(id).is_sent_to(**order)
        };
        let is_new = member.membership.has_new_order(member.destination.as_ref())
            && !member.destination.as_ref().is_some_and(is_repeated);
        match &member.destination {
            Some(order) if is_new || is_newcomer => {
                match aim.and_then(|aim| aim.goals.clone()) {
                    Some(goals) if aim.is_some_and(Aim::has_moved) => grid.planner.move_goals(id, goals, **order),
                    Some(goals) => grid.planner.order_any_like(id, goals, **order),
                    None => grid.planner.order(id, **order),
                }
                member.journey.record_mut().stop_steering();
                // Each destination that a `Target` sets is part of the same order, and must not repeat `Arrived`.
                member.membership.has_arrived &= !is_new || aim.is_some();
            }
            None if is_new => {
                grid.planner.cancel(id);
                member.journey.record_mut().stop_steering();
            }
            _ => {}
        }
        member.membership.is_order_new = false;
        grid.planner.set_smoothing(id, member.agent.smooth);
        grid.planner.record_searches(id, member.is_traced);
        (member.membership.order, member.membership.is_traced) =
            (member.destination.as_ref().map(Ref::last_changed), member.is_traced);
        member.journey.record_mut().held = member.agent.held;
    }
}
