//! Finds the agents whose routes this tick's edits have outdated.

use bevy::prelude::*;

use super::{Agent, Journey, MapFrame, NavMap, Position, Reason, agent::Serial, parallel, queue::Queue};
use crate::nav::{Cell, Edit, Grid};

/// Less than this is rounding.
const NOTICEABLE_RISE: f64 = 1e-3;
const MOST_EDITS_TO_MEND: usize = 256;

pub(super) fn review_journeys(
    map: Res<NavMap>,
    frame: MapFrame,
    mut queue: ResMut<Queue>,
    mut agents: Query<(Entity, &Serial, &Agent, &Transform, &mut Position, &mut Journey)>,
) {
    let grid = map.grid();
    let from_world = frame.to_world().unwrap_or_default().inverse();
    let outdated = parallel::visit(&mut agents, |(entity, _, agent, transform, mut position, mut journey)| {
        if agent.manual {
            let left = position.cell();
            position.on_line = from_world.transform_point2(transform.translation.xy());
            // Its owner may have moved it to where there is a way.
            position.teleported |= journey.failure.is_some() && position.cell() != left;
        } else if (map.has_changed() || position.teleported)
            && !grid.ground(position.cell()).is_open()
            && let Some(refuge) = grid.nearest_open(position.cell())
        {
            *position = Position::at(refuge);
        }
        if position.teleported || map.rebuilt {
            position.teleported = false;
            journey.drop_route();
            return Some((entity, Reason::Displaced));
        }
        if map.edits.is_empty() {
            return None;
        }
        let reason = outdated(grid, &map.edits, &position, &mut journey);
        if reason == Some(Reason::Blocked) {
            journey.break_off();
        }
        if let Some(broken) = &mut journey.broken {
            broken.edits.extend(map.edits.iter().filter(|edit| !edit.opened).map(|edit| edit.cell));
        }
        for edit in map.edits.iter().filter(|edit| edit.eases()) {
            let Journey { broken, course, .. } = &mut *journey;
            broken.as_mut().map_or(course, |broken| &mut broken.course).straighten(grid, edit.cell);
        }
        journey.broken.take_if(|broken| broken.edits.len() > MOST_EDITS_TO_MEND);
        Some((entity, reason?))
    });
    for (entity, reason) in outdated {
        if let Ok((_, &serial, .., mut journey)) = agents.get_mut(entity)
            && journey.order.is_some()
        {
            queue.ask(entity, serial, &mut journey, reason);
        }
    }
}

/// What a journey would become after an edit to `navigator`, which is a copy of the real one.
#[cfg(feature = "window")]
pub(crate) fn foresee(
    navigator: &mut crate::nav::Navigator,
    edit: &Edit,
    algorithm: crate::nav::Algorithm,
    (position, journey): (&Position, &Journey),
) -> Journey {
    let mut journey = journey.clone();
    let reason = outdated(navigator.grid(), std::slice::from_ref(edit), position, &mut journey);
    let (Some(reason), Some(order)) = (reason, journey.order) else { return journey };
    if reason == Reason::Blocked {
        journey.drop_route();
    }
    match navigator.answer(&order.request(position.cell(), algorithm)).result {
        Ok(route) => {
            journey.offer(route.clone(), &crate::nav::Line::from_point(navigator.grid(), position.on_line, &route));
        }
        Err(failure) => _ = journey.refuse(failure),
    }
    journey
}

fn outdated(grid: &Grid, edits: &[Edit], position: &Position, journey: &mut Journey) -> Option<Reason> {
    let mut rise = 0.0;
    for edit in edits.iter().filter(|edit| !edit.opened) {
        let Some(more) = journey.course.reprice_near(grid, position.on_line, edit.cell) else {
            return Some(Reason::Blocked);
        };
        rise += more;
    }
    let goal = journey.goal()?;
    if rise > NOTICEABLE_RISE {
        return Some(Reason::Dearer);
    }
    let could_help = |edit| journey.ticket.is_none() && could_help(edit, position.cell(), goal, journey);
    edits.iter().any(could_help).then_some(Reason::Shortcut)
}

fn could_help(edit: &Edit, here: Cell, goal: Cell, journey: &Journey) -> bool {
    if journey.failure.is_some() || journey.falls_short() {
        edit.eases()
    } else {
        journey.is_under_way() && edit.could_beat(here, goal, journey.remaining_route_cost())
    }
}
