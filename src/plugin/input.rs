//! Tells the planners about agents that come, go, are moved or are given orders.

use bevy::{
    ecs::{entity_disabling::Disabled, query::QueryData},
    prelude::*,
};

use super::{
    agent::{Agent, OnMap, Position, SearchTrace},
    frame::{MapFrame, Poses},
    journey::Journey,
    map::{Link, NavMap},
};
use crate::nav::{Destination, Kind};

pub(super) fn plugin(app: &mut App) {
    app.add_observer(number_agent)
        .add_observer(remove_agent)
        .add_observer(change_grid::<Insert>)
        .add_observer(change_grid::<Remove>);
}

fn number_agent(added: On<Add, Agent>, mut issued: Local<u64>, mut links: Query<&mut Link, Allow<Disabled>>) {
    *issued += 1;
    if let Ok(mut link) = links.get_mut(added.entity) {
        *link = Link { serial: *issued, ..default() };
    }
}

fn leave_grid(map: &mut NavMap, entity: Entity, links: &Query<&Link, Allow<Disabled>>) {
    if let Some((grid, id)) = links.get(entity).ok().and_then(|link| map.find_mut(entity, link)) {
        grid.planner.remove(id);
        grid.entities[id.index()] = Entity::PLACEHOLDER;
    }
}

fn remove_agent(removed: On<Remove, Agent>, mut map: If<ResMut<NavMap>>, links: Query<&Link, Allow<Disabled>>) {
    leave_grid(&mut map, removed.entity, &links);
}

/// The next pass puts it on the right one.
fn change_grid<E: EntityEvent>(
    event: On<E, (Kind, OnMap)>,
    mut map: If<ResMut<NavMap>>,
    links: Query<&Link, Allow<Disabled>>,
) {
    leave_grid(&mut map, event.event_target(), &links);
}

/// The place of an agent whose middle is where its `Transform` says.
fn place_of(entity: Entity, kind: Option<&Kind>, on: Option<&OnMap>, frames: &MapFrame, poses: &Poses) -> Option<Vec2> {
    Some(frames.chosen(on.map(|on| on.0))?.point_at(poses.point_of(entity)?) - kind.map_or(0.0, Kind::to_middle))
}

pub(super) fn place_newcomers(
    mut commands: Commands,
    (frames, poses): (MapFrame, Poses),
    newcomers: Query<(Entity, Option<&Kind>, Option<&OnMap>), (With<Agent>, Without<Position>)>,
) {
    for (entity, kind, on) in &newcomers {
        if let Some(place) = place_of(entity, kind, on, &frames, &poses) {
            commands.entity(entity).insert(Position::at_point(place));
        }
    }
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Member {
    entity: Entity,
    link: &'static mut Link,
    agent: Ref<'static, Agent>,
    position: &'static mut Position,
    journey: &'static mut Journey,
    destination: Option<Ref<'static, Destination>>,
    kind: Option<&'static Kind>,
    on: Option<&'static OnMap>,
    is_traced: Has<SearchTrace>,
}

impl MemberItem<'_, '_> {
    fn has_new_order(&self) -> bool {
        match (&self.destination, self.link.order) {
            // A restored order has changed, and is not new.
            (Some(order), Some(told)) => order.is_changed() && order.last_changed() != told,
            (order, told) => order.is_some() != told.is_some(),
        }
    }

    fn has_news(&self, map: Option<&NavMap>) -> bool {
        self.agent.manual
            || self.agent.is_changed()
            || self.position.teleported
            || self.link.is_traced != self.is_traced
            || self.has_new_order()
            || map.and_then(|map| map.find(self.entity, &self.link)).is_none()
    }

    /// Returns whether its map exists.
    fn join(&mut self, map: &mut NavMap) -> bool {
        if map.find(self.entity, &self.link).is_some() {
            return true;
        }
        let tilemap = self.on.map_or(map.tilemap(), |on| on.0);
        let Some(index) = map.build(tilemap, self.kind.unwrap_or(&Kind::default())) else { return false };
        self.link.id = map.grids[index].as_mut().map(|grid| grid.add(self.entity, self.position.on_line));
        (self.link.grid, self.link.order, self.position.teleported) = (index, None, false);
        *self.journey = Journey::default();
        true
    }
}

/// Disabled agents are read too, since their changes would be too old to notice by the time they are enabled.
pub(super) fn read_agents(
    mut map: Option<ResMut<NavMap>>,
    (frames, poses): (MapFrame, Poses),
    mut agents: Query<Member, Allow<Disabled>>,
) {
    let mut changed: Vec<_> = agents.iter_mut().filter(|member| member.has_news(map.as_deref())).collect();
    changed.sort_unstable_by_key(|member| member.link.serial);

    for mut member in changed {
        let joined =
            map.as_deref_mut().and_then(|map| member.join(map).then(|| map.find_mut(member.entity, &member.link))?);
        let Some((grid, id)) = joined else {
            *member.journey = Journey { has_no_map: true, ..default() };
            continue;
        };
        if std::mem::take(&mut member.position.teleported) {
            grid.planner.place(id, member.position.on_line);
        }
        if member.agent.manual
            && let Some(place) = place_of(member.entity, member.kind, member.on, &frames, &poses)
        {
            member.position.on_line = place;
            grid.planner.locate(id, place);
        }
        match (member.has_new_order(), &member.destination) {
            (true, Some(order)) => {
                grid.planner.order(id, **order);
                member.journey.slot = None;
            }
            (true, None) => grid.planner.cancel(id),
            (false, _) => {}
        }
        grid.planner.set_smoothing(id, member.agent.smooth);
        grid.planner.record_searches(id, member.is_traced);
        (member.link.order, member.link.is_traced) =
            (member.destination.as_ref().map(Ref::last_changed), member.is_traced);
        member.journey.held = member.agent.held;
    }
}
