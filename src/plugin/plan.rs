//! Runs the planner, and writes what it decides to the agents' components.

use std::cell::RefCell;

use bevy::{ecs::entity_disabling::Disabled, prelude::*};

use super::{
    agent::{Position, RouteFailed, SearchTrace},
    journey::Journey,
    map::NavMap,
    parallel,
    profile::Profile,
};
use crate::nav::{Host, NavSettings, NavStats};

pub(super) fn plan(
    mut commands: Commands,
    (mut map, settings): (ResMut<NavMap>, Res<NavSettings>),
    profile: Option<ResMut<Profile>>,
    mut traces: Query<&mut SearchTrace>,
) {
    let (NavMap { planner, entities, .. }, profile) = (&mut *map, RefCell::new(profile));
    planner.settings = *settings;
    planner.plan_on(Host {
        spread: &|tasks| parallel::each(tasks, |task| task()),
        lap: &|phase| profile.borrow_mut().iter_mut().for_each(|profile| profile.lap(Some(phase))),
    });
    if let Some(mut profile) = profile.into_inner() {
        profile.restarts.extend(planner.restarts());
    }
    for &agent in planner.answered() {
        let (entity, trip) = (entities[agent.index()], planner.trip(agent));
        debug!(%entity, goal = ?trip.goal(), answer = ?trip.last_answer(), found = trip.route().is_some(), "path request");
    }
    for (agent, request, trace) in planner.take_traces() {
        if let Ok(mut recorded) = traces.get_mut(entities[agent.index()]) {
            *recorded = SearchTrace { request: Some(request), trace };
        }
    }
    for &(agent, reason) in planner.failures() {
        commands.trigger(RouteFailed { entity: entities[agent.index()], reason });
    }
}

pub(super) fn write_journeys(
    (mut map, mut stats): (ResMut<NavMap>, ResMut<NavStats>),
    mut agents: Query<(&mut Journey, &mut Position), Allow<Disabled>>,
) {
    for agent in map.planner.take_changed() {
        let Ok((mut journey, mut position)) = agents.get_mut(map.entities[agent.index()]) else { continue };
        let trip = map.planner.trip(agent);
        journey.copy_from(trip);
        // It has been moved out of a wall.
        if position.on_line != trip.point() && !position.teleported {
            *position = Position { teleported: false, ..Position::at_point(trip.point()) };
        }
    }
    *stats = map.planner.stats();
}
