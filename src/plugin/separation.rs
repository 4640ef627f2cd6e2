//! Nudges agents apart, a little way off their lines and only where that is safe.

use bevy::prelude::*;

use super::{Agent, NavMap, Position, agent::Serial};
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
    /// Row, then column.
    place: (i32, i32),
    serial: Serial,
    entity: Entity,
    point: Vec2,
    radius: f32,
}

pub(super) fn keep_apart(
    time: Res<Time>,
    map: Res<NavMap>,
    mut agents: Query<(Entity, &Serial, &Agent, &mut Position)>,
    mut bodies: Local<Vec<Body>>,
) {
    bodies.clear();
    bodies.extend(agents.iter().filter(|agent| !agent.2.manual).map(|(entity, &serial, agent, position)| {
        let cell = Cell::containing(position.point());
        Body { place: (cell.y, cell.x), serial, entity, point: position.point(), radius: agent.radius }
    }));
    bodies.sort_unstable_by_key(|body| (body.place, body.serial));

    let seconds = time.delta_secs().min(1.0 / PUSH_RATE);
    // The first candidate in the row above, this row and the row below. They only ever advance.
    let mut cursors = [0; 3];
    for (index, body) in bodies.iter().enumerate() {
        let (y, x) = body.place;
        let mut push = Vec2::ZERO;
        for (row, cursor) in (y - 1..).zip(&mut cursors) {
            *cursor += bodies[*cursor..].iter().take_while(|other| other.place < (row, x - 1)).count();
            let first = if row == y { index.saturating_sub(MOST_PER_ROW / 2).max(*cursor) } else { *cursor };
            let near = bodies[first..].iter().take(MOST_PER_ROW).take_while(|other| other.place <= (row, x + 1));
            push += near.filter(|other| other.entity != body.entity).map(|other| shove(body, other)).sum::<Vec2>();
        }
        if let Ok((.., mut position)) = agents.get_mut(body.entity)
            && (push != Vec2::ZERO || position.nudge != Vec2::ZERO)
        {
            let wanted = position.nudge + (push * PUSH_RATE - position.nudge * RETURN_RATE) * seconds;
            position.nudge = safe_nudge(map.grid(), position.on_line, wanted);
        }
    }
}

/// How far `body` should give way to `other`.
fn shove(body: &Body, other: &Body) -> Vec2 {
    let (apart, room) = (body.point - other.point, body.radius + other.radius);
    if apart.length_squared() >= room * room || body.radius <= 0.0 {
        return Vec2::ZERO;
    }
    let away = apart.try_normalize().unwrap_or_else(|| Vec2::from_angle(body.serial.0 as f32 * 2.4));
    let share = other.radius.powi(2) / (body.radius.powi(2) + other.radius.powi(2));
    // The sideways part makes two who meet head-on pass each other and not through each other.
    (away + away.perp() * 0.4) * (room - apart.length()) * share
}

/// As much of `wanted` as keeps clear of walls and of one-way cells. It is gone before the agent
/// enters a one-way cell, so nothing but its line ever moves it there.
fn safe_nudge(grid: &Grid, on_line: Vec2, wanted: Vec2) -> Vec2 {
    if wanted.length_squared() < 1e-6 {
        return Vec2::ZERO;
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
