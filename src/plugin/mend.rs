//! A stopgap for an overloaded queue. A blocked agent whose request was not served this tick gets
//! its old line back with a short detour, and walks that until the cheapest route is found.

use bevy::prelude::*;

use super::{
    Journey, NavMap, NavSettings, Position, Reason, agent::Serial, course::Course, parallel, profile::Profile,
    queue::Queue,
};
use crate::nav::{Cell, Line, Navigator, NoRoute, Request, Route, Search, Waypoint};

/// How far before and after an obstacle a detour leaves and rejoins the line, in tiles.
const MARGINS: [f32; 3] = [2.5, 4.0, 7.0];
/// A detour that takes more nodes than this is no small matter, and waits for the queue.
const EXPANSIONS: u64 = 300;
/// How many such a crew may meet in a tick. After that it looks only for detours of the usual size,
/// so that a wall on a busy bridge does not cost a long search for everyone who is bound for it.
const PATIENCE: u32 = 3;
/// About what a detour costs, in the queue's unit of nodes expanded.
pub(super) const DETOUR_WORK: u64 = 40;
/// How many detours may be sought at once, which bounds the memory for their searches.
const CREWS: usize = 4;
/// Fewer detours than this are not worth waking a thread for.
const LEAST_SHARE: usize = 8;

/// A journey as it was when an edit blocked it.
#[derive(Clone)]
pub(super) struct Broken {
    pub route: Route,
    pub course: Course,
    /// The cells changed since, that one included.
    pub edits: Vec<Cell>,
}

struct Repair {
    entity: Entity,
    here: Vec2,
    old: Box<Broken>,
    is_done: bool,
}

pub(super) fn mend_lines(
    (map, mut queue, settings): (Res<NavMap>, ResMut<Queue>, Res<NavSettings>),
    mut agents: Query<(&Serial, &Position, &mut Journey)>,
    mut searches: Local<[Search; CREWS]>,
    mut profile: Option<ResMut<Profile>>,
) {
    let repair = |entity| {
        let (_, position, mut journey) = agents.get_mut(entity).ok()?;
        Some(Repair { entity, here: position.on_line, old: journey.broken.take()?, is_done: false })
    };
    let mut repairs: Vec<_> = queue.urgent().filter_map(repair).take(settings.detours_per_tick).collect();
    let share = repairs.len().div_ceil(CREWS).max(LEAST_SHARE);
    parallel::each(repairs.chunks_mut(share).zip(searches.iter_mut()), |(repairs, search)| {
        let mut crew = Crew { navigator: &map.navigator, search, limits_reached: 0 };
        for Repair { here, old, is_done, .. } in repairs {
            *is_done = old.edits.iter().all(|&cell| crew.clear_past(*here, &mut old.course, cell));
        }
    });

    for Repair { entity, old, .. } in repairs.into_iter().filter(|repair| repair.is_done) {
        if let Ok((&serial, _, mut journey)) = agents.get_mut(entity)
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

/// What one thread needs to find detours.
struct Crew<'a> {
    navigator: &'a Navigator,
    search: &'a mut Search,
    limits_reached: u32,
}

impl Crew<'_> {
    /// Makes the course legal where it passes `cell`, with the least detour that will do, or fails.
    fn clear_past(&mut self, here: Vec2, course: &mut Course, cell: Cell) -> bool {
        let grid = self.navigator.grid();
        let is_clear = |course: &mut Course| course.reprice_near(grid, here, cell).is_some();
        if is_clear(course) {
            return true;
        }
        let limits_reached = self.limits_reached;
        for margin in MARGINS {
            if self.go_round(here, course, cell, margin).is_some() && is_clear(course) {
                return true;
            }
            // A wider detour would take a longer search still.
            if self.limits_reached > limits_reached {
                break;
            }
        }
        false
    }

    /// Replaces the stretch of the course that is within `margin` of `obstacle`.
    fn go_round(&mut self, here: Vec2, course: &mut Course, obstacle: Cell, margin: f32) -> Option<()> {
        let crossing = |(index, [from, to]): (usize, [Vec2; 2])| {
            Some((index, [from, to], within(margin, obstacle.centre(), from, to)?))
        };
        let mut near = course.segments(here).filter_map(crossing);
        let entry @ (first, [before, _], [leave, _]) = near.next()?;
        let (last, [_, after], [_, rejoin]) = near.last().unwrap_or(entry);

        let grid = self.navigator.grid();
        let detour = Line::from_point(grid, leave, &self.route(Cell::containing(leave), Cell::containing(rejoin))?);
        let straight = |from: Vec2, to: Vec2| Some(Waypoint::walked(to, grid.walk_cost(from, to)?));
        let lead_in = [straight(before, leave)?];
        let lead_out = [straight(detour.waypoints().last()?.point, rejoin)?, straight(rejoin, after)?];
        course.bypass(obstacle, before, first..=last, &[&lead_in, &detour.waypoints()[1..], &lead_out].concat());
        Some(())
    }

    /// Past the cache, where so many short routes would crowd out the ones worth keeping.
    fn route(&mut self, start: Cell, goal: Cell) -> Option<Route> {
        let (grid, cache) = (self.navigator.grid(), &self.navigator.cache);
        let limit = if self.limits_reached < PATIENCE { EXPANSIONS } else { DETOUR_WORK };
        let request = Request { limit: Some(limit), bypass_cache: true, ..Request::new(start, goal) };
        let answer = cache.answer(grid, &request).unwrap_or_else(|| self.search.run(grid, request, &mut ()));
        self.limits_reached += u32::from(matches!(answer.result, Err(NoRoute::LimitReached)));
        answer.result.ok()
    }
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
