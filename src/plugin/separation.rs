//! Nudges agents apart, a little way off their lines and only where that is safe.

use bevy::{math::U16Vec2, prelude::*};

use super::{
    agent::{Agent, Position},
    map::{Link, NavMap},
    parallel,
};
use crate::nav::{CLEARANCE, Cell, Grid};

/// The room that a nudged agent keeps from walls.
const WALL_GAP: f32 = 0.21;
/// Less than the two clearances together, so no wall fits between an agent and its line.
const FURTHEST: f32 = CLEARANCE + WALL_GAP - 0.06;
/// The part of an overlap undone in a second, and of a nudge.
const PUSH_RATE: f32 = 14.0;
const RETURN_RATE: f32 = 2.5;
/// How many agents are looked at in each row of cells. It keeps a pile-up linear.
const MOST_PER_ROW: usize = 6;
/// Fewer agents than this are not worth waking a thread for.
pub(super) const WORTH_SHARING: usize = 1024;

/// A larger crowd is dealt with in turns, by bands of the map, since nudges are only for the eye.
const MOST_AT_ONCE: usize = 3000;
/// No more, so that a turn's push is not more than the overlap.
const MOST_TURNS: usize = 4;
/// In tiles.
const BAND: f32 = 32.0;

#[derive(Clone, Copy, Default)]
struct Body {
    /// Its row, then its column. Zero if there is no body.
    key: u32,
    id: u32,
    point: Vec2,
    radius: f32,
}

const ROW: u32 = 1 << 16;

#[derive(Default)]
pub(super) struct Buffers {
    /// For each map.
    bodies: Vec<Vec<Body>>,
    spare: Vec<Body>,
    /// In the order of one map's bodies, and then by id.
    pushes: Vec<Vec2>,
    by_id: Vec<Vec2>,
    /// For each grid, its map and the id of its first agent.
    grids: Vec<(usize, usize)>,
}

pub(super) fn keep_apart(
    (time, map): (Res<Time>, Res<NavMap>),
    mut agents: Query<(Entity, &Link, &Agent, &mut Position)>,
    mut buffers: Local<Buffers>,
) {
    let (Buffers { bodies, spare, pushes, by_id, grids }, mut count) = (&mut *buffers, 0);
    grids.clear();
    for grid in &map.grids {
        let rank = grid.as_ref().and_then(|grid| map.maps.iter().position(|map| map.tilemap == grid.tilemap));
        grids.push((rank.unwrap_or_default(), count));
        count += grid.as_ref().map_or(0, |grid| grid.entities.len());
    }
    let turns = count.div_ceil(MOST_AT_ONCE).clamp(1, MOST_TURNS).next_power_of_two();
    let turn = map.planner.stats().passes as usize;
    let is_due = |position: &Position| (((position.on_line.y / BAND) as usize) ^ turn) & (turns - 1) == 0;
    let furthest = |width: u32, height: u32| U16Vec2::new(width as u16, height as u16) + 3;

    bodies.resize_with(map.maps.len(), Vec::new);
    for (entity, link, agent, position) in agents.iter().filter(|agent| is_due(agent.3) && !agent.2.manual) {
        let Some((grid, id)) = map.find(entity, link) else { continue };
        let (point, (rank, first)) = (position.point() + grid.kind.to_middle(), grids[link.grid]);
        let furthest = furthest(grid.grid().width(), grid.grid().height());
        let place = (point + 2.5).as_u16vec2().clamp(U16Vec2::ONE, furthest).as_uvec2();
        bodies[rank].push(Body {
            key: place.y * ROW + place.x,
            id: (first + id.index()) as u32,
            point,
            radius: agent.radius,
        });
    }
    by_id.clear();
    by_id.resize(count, Vec2::ZERO);
    for (bodies, map) in bodies.iter_mut().zip(&map.maps) {
        sort_by_place(bodies, spare, furthest(map.tiles.size.x, map.tiles.size.y));
        pushes.clear();
        pushes.resize(bodies.len(), Vec2::ZERO);
        let (all, share) = (&bodies[..], WORTH_SHARING.max(bodies.len() / 8));
        parallel::each((0..).step_by(share).zip(pushes.chunks_mut(share)), |(first, pushes)| {
            jostle(all, first, pushes);
        });
        bodies.drain(..).zip(pushes.iter()).for_each(|(body, &push)| by_id[body.id as usize] = push);
    }

    let seconds = (time.delta_secs() * turns as f32).min(1.0 / PUSH_RATE);
    for (entity, link, _, mut position) in &mut agents {
        let (nudge, is_due) = (position.nudge, is_due(&position));
        let could_reach_a_wall =
            || position.point().distance_squared(position.previous) > (WALL_GAP / (turns - 1) as f32).powi(2);
        if (is_due || could_reach_a_wall())
            && let Some((grid, id)) = map.find(entity, link)
        {
            let change = (by_id[grids[link.grid].1 + id.index()] * PUSH_RATE - nudge * RETURN_RATE) * seconds;
            position.nudge = safe_nudge(grid.grid(), position.on_line, if is_due { nudge + change } else { nudge });
        }
    }
}

fn sort_by_place(bodies: &mut Vec<Body>, spare: &mut Vec<Body>, furthest: U16Vec2) {
    // Usually they are in that order already.
    bodies.sort_by_key(|body| body.id);
    if bodies.len() < WORTH_SHARING {
        bodies.sort_by_key(|body| body.key);
    } else {
        counting_sort(bodies, spare, furthest.x, |body| body.key % ROW);
        counting_sort(spare, bodies, furthest.y, |body| body.key / ROW);
    }
}

/// A stable sort by a digit from zero to `largest`.
fn counting_sort(from: &[Body], to: &mut Vec<Body>, largest: u16, digit: impl Fn(&Body) -> u32) {
    let mut starts = vec![0_usize; usize::from(largest) + 2];
    for body in from {
        starts[digit(body) as usize + 1] += 1;
    }
    (1..starts.len()).for_each(|digit| starts[digit] += starts[digit - 1]);
    to.resize(from.len(), Body::default());
    for body in from {
        let start = &mut starts[digit(body) as usize];
        to[*start] = *body;
        *start += 1;
    }
}

/// Sums the shoves on the bodies from `first` on, one for each of `pushes`.
fn jostle(bodies: &[Body], first: usize, pushes: &mut [Vec2]) {
    let leftmost = |body: &Body, row: u32| body.key - 1 - ROW + row * ROW;
    // The first candidate in the row above, this row and the row below. They only ever advance.
    let mut cursors = [bodies.partition_point(|other| other.key < leftmost(&bodies[first], 0)); 3];
    for ((index, body), push) in (first..).zip(&bodies[first..]).zip(pushes) {
        for (row, cursor) in (0..).zip(&mut cursors) {
            let leftmost = leftmost(body, row);
            *cursor += bodies[*cursor..].iter().take_while(|other| other.key < leftmost).count();
            let first = if row == 1 { index.saturating_sub(MOST_PER_ROW / 2).max(*cursor) } else { *cursor };
            let near = bodies[first..].iter().take(MOST_PER_ROW).take_while(|other| other.key < leftmost + 3);
            near.for_each(|other| *push += shove(body, other));
        }
    }
}

/// How far `body` should give way to `other`.
fn shove(body: &Body, other: &Body) -> Vec2 {
    let (apart, room) = (body.point - other.point, body.radius + other.radius);
    if apart.length_squared() >= room * room || body.radius <= 0.0 || body.id == other.id {
        return Vec2::ZERO;
    }
    let away =
        apart.try_normalize().unwrap_or_else(|| [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y][body.id as usize % 4]);
    let share = other.radius.powi(2) / (body.radius.powi(2) + other.radius.powi(2));
    // The sideways part makes two who meet head-on pass each other and not through each other.
    (away + away.perp() * 0.4) * (room - apart.length()) * share
}

/// As much of `wanted` as keeps clear of walls and of one-way cells. It is gone before the agent
/// enters a one-way cell, so nothing but its line ever moves it there.
fn safe_nudge(grid: &Grid, on_line: Vec2, wanted: Vec2) -> Vec2 {
    if wanted.length_squared() < 1e-5 {
        return Vec2::ZERO;
    }
    if grid.is_in_the_open(Cell::containing(on_line)) {
        return wanted.clamp_length_max(FURTHEST);
    }
    let around = Cell::containing(on_line).with_neighbours();
    let arrows = around.iter().filter(|&&cell| grid.ground(cell).arrow().is_some());
    let arrow_gap = arrows.map(|cell| cell.gap_to(on_line)).fold(f32::INFINITY, f32::min);
    let wanted = wanted.clamp_length_max(FURTHEST.min((arrow_gap - 0.3).max(0.0) * 0.6));
    let fits = |nudge: &Vec2| {
        around.iter().all(|&cell| grid.ground(cell).is_open() || cell.gap_to(on_line + *nudge) >= WALL_GAP)
    };
    [1.0, 0.85, 0.6, 0.3].into_iter().map(|part| wanted * part).find(fits).unwrap_or_default()
}
