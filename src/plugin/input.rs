//! Tells the planner about agents that come, go, are moved or are given orders.

use bevy::{ecs::entity_disabling::Disabled, prelude::*};

use super::{
    agent::{Agent, Position, SearchTrace},
    frame::MapFrame,
    journey::Journey,
    map::{Link, NavMap},
};
use crate::nav::Destination;

pub(super) fn plugin(app: &mut App) {
    app.add_observer(number_agent).add_observer(remove_agent);
}

fn number_agent(added: On<Add, Agent>, mut issued: Local<u64>, mut links: Query<&mut Link>) {
    *issued += 1;
    if let Ok(mut link) = links.get_mut(added.entity) {
        *link = Link { serial: *issued, ..default() };
    }
}

fn remove_agent(removed: On<Remove, Agent>, mut map: If<ResMut<NavMap>>, links: Query<&Link, Allow<Disabled>>) {
    if let Some(id) = links.get(removed.entity).ok().and_then(|link| map.id_of(removed.entity, link)) {
        map.planner.remove(id);
        map.entities[id.index()] = Entity::PLACEHOLDER;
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

pub(super) fn read_agents(
    mut map: ResMut<NavMap>,
    frame: MapFrame,
    mut agents: Query<(
        Entity,
        &mut Link,
        Ref<Agent>,
        &mut Position,
        Option<Ref<Destination>>,
        Has<SearchTrace>,
        &Transform,
        &mut Journey,
    )>,
) {
    let from_world = frame.to_world().unwrap_or_default().inverse();
    let mut changed: Vec<_> = agents
        .iter_mut()
        .filter(|(entity, link, agent, position, destination, is_traced, ..)| {
            let has_news = agent.manual || agent.is_changed() || position.teleported || link.is_traced != *is_traced;
            let has_order =
                destination.as_ref().map_or(link.has_destination, |order| order.is_changed() || !link.has_destination);
            has_news || has_order || map.id_of(*entity, link).is_none()
        })
        .collect();
    changed.sort_unstable_by_key(|agent| agent.1.serial);

    for (entity, mut link, agent, mut position, destination, is_traced, transform, mut journey) in changed {
        let id = map.id_of(entity, &link).unwrap_or_else(|| {
            let id = map.planner.add(position.on_line);
            let count = map.entities.len().max(id.index() + 1);
            map.entities.resize(count, entity);
            map.entities[id.index()] = entity;
            (link.id, link.has_destination, position.teleported) = (Some(id), false, false);
            id
        });
        if std::mem::take(&mut position.teleported) {
            map.planner.place(id, position.on_line);
        }
        if agent.manual {
            position.on_line = from_world.transform_point2(transform.translation.xy());
            map.planner.locate(id, position.on_line);
        }
        match (&destination, link.has_destination) {
            (Some(order), had_one) if order.is_changed() || !had_one => {
                map.planner.order(id, **order);
                journey.slot = None;
            }
            (None, true) => map.planner.cancel(id),
            _ => {}
        }
        map.planner.set_smoothing(id, agent.smooth);
        map.planner.record_searches(id, is_traced);
        (link.has_destination, link.is_traced, journey.held) = (destination.is_some(), is_traced, agent.held);
    }
}
