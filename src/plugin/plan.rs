//! Runs the planners, and writes what they decide to the agents' components.

use std::cell::RefCell;

use bevy::{ecs::entity_disabling::Disabled, prelude::*};

use super::{
    agent::{Position, RouteChanged, RouteFailed, SearchTrace},
    grid::NavGrid,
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
    let profile = RefCell::new(profile);
    map.drop_unused_grids();
    for grid in map.grids_mut() {
        grid.planner.settings = *settings;
        grid.planner.plan_on(Host {
            spread: &|tasks| parallel::each(tasks, |task| task()),
            lap: &|phase| profile.borrow_mut().iter_mut().for_each(|profile| profile.lap(Some(phase))),
        });
        profile.borrow_mut().iter_mut().for_each(|profile| profile.restarts.extend(grid.planner.restarts()));
        report(grid, &mut commands, &mut traces);
    }
}

fn report(
    NavGrid { planner, entities, .. }: &mut NavGrid,
    commands: &mut Commands,
    traces: &mut Query<&mut SearchTrace>,
) {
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
    mut commands: Commands,
    (mut map, mut stats): (ResMut<NavMap>, ResMut<NavStats>),
    mut agents: Query<(&mut Journey, &mut Position), Allow<Disabled>>,
) {
    for grid in map.grids_mut() {
        for agent in grid.planner.take_changed() {
            let (entity, trip) = (grid.entities[agent.index()], grid.planner.trip(agent));
            let Ok((mut journey, mut position)) = agents.get_mut(entity) else { continue };
            if journey.trip().revision() != trip.revision() {
                commands.trigger(RouteChanged { entity });
            }
            journey.copy_from(trip);
            // It has been moved out of a wall.
            if position.on_line != trip.point() && !position.teleported {
                *position = Position { teleported: false, ..Position::at_point(trip.point()) };
            }
        }
    }
    *stats = map.stats();
}
