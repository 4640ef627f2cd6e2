//! Moves agents along their lines, at the speed that the ground allows.

use bevy::prelude::*;

use super::{
    agent::{Agent, Arrived, Position},
    journey::Journey,
    map::{Link, NavMap},
};

pub(super) fn walk(
    mut commands: Commands,
    time: Res<Time>,
    mut map: ResMut<NavMap>,
    mut agents: Query<(Entity, &Link, &Agent, &mut Position, &mut Journey)>,
) {
    let (map, seconds, mut arrivals) = (&mut *map, time.delta_secs_f64(), Vec::new());
    for (entity, link, agent, mut position, mut journey) in &mut agents {
        position.previous = position.point();
        let Some((grid, id)) = map.find_mut(entity, link).filter(|_| !agent.held && !position.teleported) else {
            continue;
        };
        let stride = if agent.manual {
            grid.planner.track(id, position.on_line)
        } else {
            grid.planner.walk(id, f64::from(agent.speed.max(0.0)) * seconds)
        };
        let trip = grid.planner.trip(id);
        (journey.walker, position.on_line) = (*trip.walker, trip.point());
        if stride.hopped {
            (position.previous, position.nudge) = (position.on_line, Vec2::ZERO);
        }
        if stride.arrived && link.order.is_some() {
            arrivals.push((link.serial, Arrived { entity, cell: position.cell() }));
        }
    }
    arrivals.sort_unstable_by_key(|arrival| arrival.0);
    for arrival in arrivals {
        commands.trigger(arrival.1);
    }
}
