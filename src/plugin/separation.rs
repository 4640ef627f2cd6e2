//! Nudges agents apart, a little way off their lines and only where that is safe.

use bevy::{math::U16Vec2, prelude::*};

use super::{Agent, NavMap, Position, agent::Serial, parallel};
use crate::nav::{CLEARANCE, Cell, Grid};

/// The room that a nudged agent keeps from walls.
const WALL_GAP: f32 = 0.2;
/// Less than the two clearances together, so no wall fits between an agent and its line.
const FURTHEST: f32 = CLEARANCE + WALL_GAP - 0.05;
/// The part of an overlap undone in a second, and of a nudge.
const PUSH_RATE: f32 = 14.0;
const RETURN_RATE: f32 = 2.5;
/// How many agents are looked at in each row of cells. It keeps a pile-up linear.
const MOST_PER_ROW: usize = 6;

#[derive(Clone, Copy)]
pub(super) struct Body {
    /// Its row, then its column, then the low bits of its serial.
    key: u64,
    /// Its place in the query.
    index: u32,
    point: Vec2,
    radius: f32,
}

const COLUMN: u64 = 1 << 32;
const ROW: u64 = 1 << 48;

pub(super) fn keep_apart(
    (time, map): (Res<Time>, Res<NavMap>),
    mut agents: Query<(&Serial, &Agent, &mut Position)>,
    (mut bodies, mut pushes, mut by_agent): (Local<Vec<Body>>, Local<Vec<Vec2>>, Local<Vec<Vec2>>),
) {
    bodies.clear();
    bodies.extend((0..).zip(&agents).filter(|(_, agent)| !agent.1.manual).map(|(index, (serial, agent, position))| {
        let place =
            (position.point() + 2.5).as_u16vec2().min(U16Vec2::splat(u16::MAX - 2)).max(U16Vec2::ONE).as_u64vec2();
        Body {
            key: place.y * ROW + place.x * COLUMN + serial.0 % COLUMN,
            index,
            point: position.point(),
            radius: agent.radius,
        }
    }));
    bodies.sort_unstable_by_key(|body| body.key);
    pushes.clear();
    pushes.resize(bodies.len(), Vec2::ZERO);
    let (bodies, share) = (&bodies[..], parallel::WORTH_SHARING);
    parallel::each((0..).step_by(share).zip(pushes.chunks_mut(share)), |(first, pushes)| jostle(bodies, first, pushes));

    let seconds = time.delta_secs().min(1.0 / PUSH_RATE);
    by_agent.clear();
    by_agent.resize(agents.iter().len(), Vec2::ZERO);
    bodies.iter().zip(pushes.iter()).for_each(|(body, &push)| by_agent[body.index as usize] = push);
    for ((.., mut position), &push) in agents.iter_mut().zip(by_agent.iter()) {
        let nudge = position.nudge;
        position.nudge += (push * PUSH_RATE - nudge * RETURN_RATE) * seconds;
    }
    parallel::visit(&mut agents, |(.., mut position)| {
        position.nudge = safe_nudge(map.grid(), position.on_line, position.nudge);
        None::<()>
    });
}

/// Sums the shoves on the bodies from `first` on, one for each of `pushes`.
fn jostle(bodies: &[Body], first: usize, pushes: &mut [Vec2]) {
    let leftmost = |body: &Body, row: u64| body.key - body.key % COLUMN - COLUMN - ROW + row * ROW;
    // The first candidate in the row above, this row and the row below. They only ever advance.
    let mut cursors = [bodies.partition_point(|other| other.key < leftmost(&bodies[first], 0)); 3];
    for ((index, body), push) in (first..).zip(&bodies[first..]).zip(pushes) {
        for (row, cursor) in (0..).zip(&mut cursors) {
            let leftmost = leftmost(body, row);
            *cursor += bodies[*cursor..].iter().take_while(|other| other.key < leftmost).count();
            let first = if row == 1 { index.saturating_sub(MOST_PER_ROW / 2).max(*cursor) } else { *cursor };
            let near = bodies[first..].iter().take(MOST_PER_ROW).take_while(|other| other.key < leftmost + 3 * COLUMN);
            near.for_each(|other| *push += shove(body, other));
        }
    }
}

/// How far `body` should give way to `other`.
fn shove(body: &Body, other: &Body) -> Vec2 {
    let (apart, room) = (body.point - other.point, body.radius + other.radius);
    if apart.length_squared() >= room * room || body.radius <= 0.0 || body.index == other.index {
        return Vec2::ZERO;
    }
    let away =
        apart.try_normalize().unwrap_or_else(|| [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y][body.key as usize % 4]);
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
