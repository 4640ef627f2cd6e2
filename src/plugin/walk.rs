//! Moves agents along their lines, at the speed that the ground allows.

use bevy::prelude::*;

use super::{Agent, Arrived, Journey, NavMap, Position, agent::Serial, parallel};

/// How near its owner must bring a manual agent to a waypoint. Any wider could cut a corner.
const MANUAL_REACH: f32 = 0.2;

pub(super) fn walk(
    mut commands: Commands,
    time: Res<Time>,
    map: Res<NavMap>,
    mut agents: Query<(Entity, &Serial, &Agent, &mut Position, &mut Journey)>,
) {
    let mut arrivals = parallel::visit(&mut agents, |(entity, &serial, agent, mut position, mut journey)| {
        position.previous = position.point();
        let awaits_search = journey.ticket.is_some_and(|ticket| ticket.stand_still);
        if agent.held || awaits_search || position.teleported || !journey.is_under_way() {
            return None;
        }
        if agent.manual {
            journey.course.tick_off(position.on_line, MANUAL_REACH);
        } else {
            let budget = f64::from(agent.speed.max(0.0)) * time.delta_secs_f64();
            let (point, hopped) = journey.course.advance(map.grid(), position.on_line, budget);
            position.on_line = point;
            if hopped {
                (position.previous, position.nudge) = (point, Vec2::ZERO);
            }
        }
        let has_arrived =
            !journey.is_under_way() && journey.order.is_some() && !journey.rejoining && !journey.falls_short();
        has_arrived.then(|| (serial, Arrived { entity, cell: position.cell() }))
    });
    arrivals.sort_unstable_by_key(|arrival| arrival.0);
    for arrival in arrivals {
        commands.trigger(arrival.1);
    }
}
