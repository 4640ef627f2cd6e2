//! Runs the planners, and writes what they decide to the agents' components.

use std::cell::RefCell;

use bevy::{ecs::entity_disabling::Disabled, prelude::*};

use super::{
    agent::{Displaced, Position, RouteChanged, RouteFailed, SearchTrace},
    journey::Journey,
};
use crate::{
    nav::{Cell, Destination, Host, NavSettings, NavStats},
    plugin::{Membership, NavGrid, NavMap, Profile, movement::parallel::Threads, targets::Aim},
};

/// Cache misses take most of the time of copying journeys, so this many are prefetched together.
const PREFETCHED: usize = 32;

pub(in crate::plugin) fn plan(
    mut commands: Commands,
    (mut map, settings): (ResMut<NavMap>, Res<NavSettings>),
    (profile, threads): (Option<ResMut<Profile>>, Threads),
    (mut traces, mut aims): (Query<&mut SearchTrace>, Query<(&mut Aim, &mut Journey)>),
) {
    let profile = RefCell::new(profile);
    map.drop_unused_grids();
    let host = Host {
        spread: &|tasks| threads.run(tasks),
        lap: &|phase| profile.borrow_mut().iter_mut().for_each(|profile| profile.lap(Some(phase))),
    };
    let NavMap { grids, budget, .. } = &mut *map;
    budget.share_out(grids.iter_mut().flatten().map(|grid| &mut grid.planner).collect(), *settings, host);
    for grid in map.grids_mut() {
        profile.borrow_mut().iter_mut().for_each(|profile| profile.restarts.extend(grid.planner.restarts()));
        report(grid, &mut commands, &mut traces, &mut aims);
    }
}

fn report(
    NavGrid { planner, entities, .. }: &mut NavGrid,
    commands: &mut Commands,
    traces: &mut Query<&mut SearchTrace>,
    aims: &mut Query<(&mut Aim, &mut Journey)>,
) {
    for &agent in planner.answered() {
        let (entity, trip) = (entities[agent.index()], planner.trip(agent));
        debug!(%entity, goal = ?trip.goal(), answer = ?trip.last_answer(), found = trip.route_end().is_some(), "path request");
    }
    for (agent, request, trace) in planner.take_traces() {
        if let Ok(mut recorded) = traces.get_mut(entities[agent.index()]) {
            *recorded = SearchTrace { request: Some(request), trace };
        }
    }
    for &(agent, reason) in planner.failures() {
        let entity = entities[agent.index()];
        match aims.get_mut(entity) {
            // The agent's exits are out of date, and new ones may show a way by another map.
            Ok((mut aim, mut journey)) if aim.awaits_exits() => {
                aim.drop_exits();
                journey.record_mut().awaits_goals = true;
            }
            _ => commands.trigger(RouteFailed { entity, reason }),
        }
    }
}

pub(in crate::plugin) fn write_journeys(
    mut commands: Commands,
    (mut map, mut stats): (ResMut<NavMap>, ResMut<NavStats>),
    mut agents: Query<
        (&Membership, &mut Journey, &mut Position, Option<(&mut Aim, &mut Destination)>),
        Allow<Disabled>,
    >,
) {
    for index in 0..map.grids.len() {
        let changed = map.grids[index].as_mut().map(|grid| grid.planner.take_changed()).unwrap_or_default();
        let Some(grid) = &map.grids[index] else { continue };
        for (done, &agent) in changed.iter().enumerate() {
            if done % PREFETCHED == 0 && changed.len() > PREFETCHED {
                let next = changed[done..].iter().take(PREFETCHED).map(|agent| grid.entities[agent.index()]);
                agents.iter_many(next).for_each(|agent| agent.1.prefetch());
            }
            let (entity, trip) = (grid.entities[agent.index()], grid.planner.trip(agent));
            let Ok((membership, mut journey, mut position, aimed)) = agents.get_mut(entity) else { continue };
            if std::mem::replace(&mut journey.record_mut().revision, trip.revision()) != trip.revision() {
                commands.trigger(RouteChanged { entity });
            }
            journey.copy_from(trip);
            if let Some(((mut aim, mut destination), end)) = aimed.zip(trip.goals().and(trip.goal())) {
                aim.show_end(destination.bypass_change_detection(), end);
            }
            if membership.body.is_some() {
                journey.copy_body(&map, entity, membership);
            } else if position.on_line != trip.point() && !position.teleported {
                commands.trigger(Displaced { entity, from: position.on_line, to: Cell::containing(trip.point()) });
                *position = Position { teleported: false, ..Position::at_point(trip.point()) };
            }
        }
    }
    *stats = map.stats();
}
