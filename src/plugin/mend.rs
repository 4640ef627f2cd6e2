//! A stopgap for an overloaded queue. A blocked agent whose request was not served this tick gets
//! its old line back with a short detour, and walks that until the cheapest route is found.

use bevy::prelude::*;

use super::{
    Journey, NavMap, NavSettings, Position, Reason, agent::Serial, course::Course, profile::Profile, queue::Queue,
};
use crate::nav::{Cell, Line, Navigator, Request, Route, Waypoint};

/// How far before and after an obstacle a detour leaves and rejoins the line, in tiles.
const MARGINS: [f32; 3] = [2.5, 4.0, 7.0];
/// A detour that takes more nodes than this is no small matter, and waits for the queue.
const EXPANSIONS: u64 = 300;
/// About what a detour costs, in the queue's unit of nodes expanded.
pub(super) const DETOUR_WORK: u64 = 40;

/// A journey as it was when an edit blocked it.
#[derive(Clone)]
pub(super) struct Broken {
    pub route: Route,
    pub course: Course,
    /// The cells changed since, that one included.
    pub edits: Vec<Cell>,
}

pub(super) fn mend_lines(
    (mut map, mut queue, settings): (ResMut<NavMap>, ResMut<Queue>, Res<NavSettings>),
    mut agents: Query<(&Serial, &Position, &mut Journey)>,
    mut profile: Option<ResMut<Profile>>,
) {
    let has_old_line = |&entity: &Entity| agents.get(entity).is_ok_and(|agent| agent.2.broken.is_some());
    for entity in queue.urgent().filter(has_old_line).take(settings.detours_per_tick).collect::<Vec<_>>() {
        let Ok((&serial, position, mut journey)) = agents.get_mut(entity) else { continue };
        let Some(mut old) = journey.broken.take() else { continue };
        if old.edits.iter().all(|&cell| clear_past(&mut map.navigator, position.on_line, &mut old.course, cell))
            && let Some(ticket) = queue.withdraw(&mut journey)
        {
            journey.resume(*old);
            queue.ask(entity, serial, &mut journey, Reason::Detoured);
            if let Some(profile) = &mut profile {
                profile.detour_waits.push(queue.now() - 1 - ticket.since);
            }
        }
    }
}

/// Makes the course legal where it passes `cell`, with the least detour that will do, or fails.
fn clear_past(navigator: &mut Navigator, here: Vec2, course: &mut Course, cell: Cell) -> bool {
    let is_clear =
        |course: &mut Course, navigator: &Navigator| course.reprice_near(navigator.grid(), here, cell).is_some();
    is_clear(course, navigator)
        || MARGINS
            .into_iter()
            .any(|margin| go_round(navigator, here, course, cell, margin).is_some() && is_clear(course, navigator))
}

/// Replaces the stretch of the course that is within `margin` of `obstacle`.
fn go_round(navigator: &mut Navigator, here: Vec2, course: &mut Course, obstacle: Cell, margin: f32) -> Option<()> {
    let line: Vec<_> = [Waypoint::walked(here, 0.0)].into_iter().chain(course.waypoints()).collect();
    let crossings = line
        .array_windows()
        .map(|[from, to]| within(margin, obstacle.centre(), from.point, to.point).filter(|_| !to.hop));
    let mut near = crossings.enumerate().filter_map(|(index, ends)| Some((index, ends?)));
    let (first, [leave, past]) = near.next()?;
    let (last, [_, rejoin]) = near.next_back().unwrap_or((first, [leave, past]));

    let request =
        Request { limit: Some(EXPANSIONS), ..Request::new(Cell::containing(leave), Cell::containing(rejoin)) };
    let route = navigator.answer(&request).result.ok()?;
    let grid = navigator.grid();
    let straight = |from: Vec2, to: Vec2| Some(Waypoint::walked(to, grid.walk_cost(from, to)?));
    let (lead_in, detour) = (straight(line[first].point, leave)?, Line::from_point(grid, leave, &route));
    let lead_out = [straight(detour.waypoints().last()?.point, rejoin)?, straight(rejoin, line[last + 1].point)?];
    course.splice(here, first..=last, [lead_in].iter().chain(&detour.waypoints()[1..]).chain(&lead_out).copied());
    Some(())
}

/// Where a segment enters and leaves a circle, if it meets it.
fn within(radius: f32, centre: Vec2, from: Vec2, to: Vec2) -> Option<[Vec2; 2]> {
    let (way, length) = (to - from).normalize_and_length();
    let nearest = (centre - from).dot(way);
    let half_chord = (radius * radius - (centre - from).perp_dot(way).powi(2)).sqrt();
    let at = |along: f32| if along >= length { to } else { from + way * along.max(0.0) };
    (nearest + half_chord >= 0.0 && nearest - half_chord <= length)
        .then(|| [at(nearest - half_chord), at(nearest + half_chord)])
}
