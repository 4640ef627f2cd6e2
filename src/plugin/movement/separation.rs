//! Nudges agents apart, a little way off their lines and only where that is safe.

use std::ops::Range;

use bevy::prelude::*;

use super::{
    parallel::Threads,
    rows::{Agents, Rows},
};
use crate::{
    nav::{CLEARANCE, Cell, Grid},
    plugin::{NavGrid, NavMap, Position},
};

/// The room that a nudged agent keeps from walls.
const WALL_GAP: f32 = 0.21;
/// The longest nudge. Less than the two clearances together, so no wall fits between an agent and its line.
const FURTHEST: f32 = CLEARANCE + WALL_GAP - 0.06;
/// The longest nudge in a crowd that takes turns. Under the clearance, so no agent drifts into a wall between turns.
const FURTHEST_IN_TURNS: f32 = CLEARANCE - 0.02;
/// The rates, per second, at which an overlap is pushed apart and a nudged agent returns to its line.
const PUSH_RATE: f32 = 14.0;
const RETURN_RATE: f32 = 2.5;
/// The ticks for which an agent that has stopped is still nudged.
const SETTLING: u8 = 45;

/// A larger crowd is dealt with in turns, by bands of the map, since nudges are only for the eye.
const MOST_AT_ONCE: usize = 3000;
/// The most turns that a crowd is split into. With more, agents would have passed each other by the time of a push.
const MOST_TURNS: usize = 16;
/// The height of one band of the map, in tiles.
const BAND: usize = 8;
/// The most neighbours that are checked in a row of cells: one SIMD vector. The cap keeps a pile-up linear in time.
const LOOKED_AT: usize = 4;

struct Body<'a> {
    position: &'a mut Position,
    /// `None` for a solid agent, which pushes and is not nudged.
    grid: Option<&'a Grid>,
    band: usize,
    /// Orders the bodies in one cell.
    id: u32,
    middle: Vec2,
    radius: f32,
}

pub(in crate::plugin) fn keep_apart((time, map, threads): (Res<Time>, Res<NavMap>, Threads), mut agents: Agents) {
    let count = agents.iter().len();
    let turns = count.div_ceil(MOST_AT_ONCE).clamp(1, MOST_TURNS).next_power_of_two();
    let turn = map.grids().map(|grid| grid.planner.passes()).next().unwrap_or(0) as usize;
    // The bands whose turn it is are far apart, so each is a job of its own.
    let height = if turns == 1 { Grid::MAX_SIDE as usize } else { BAND * turns };
    let each_map = map.maps.iter().map(|map| map.tiles.size.y as usize).max().unwrap_or(0) / height + 1;
    let first_band =
        |grid: &Option<NavGrid>| grid.as_ref().and_then(|grid| map.number_of(grid.tilemap)).unwrap_or(0) * each_map;
    let first_bands: Vec<_> = map.grids.iter().map(first_band).collect();

    let mut jobs: Vec<_> = Rows::of(&mut agents).into_iter().map(|rows| (rows, Vec::new())).collect();
    threads.each_of_many(count, &mut jobs, |(rows, bodies)| {
        let due = ease(rows.positions, turn, turns);
        bodies.reserve(due.len());
        let (mut positions, mut passed) = (std::mem::take(&mut rows.positions).iter_mut(), 0);
        for row in due.into_iter().map(usize::from) {
            let (membership, agent) = (&rows.memberships[row], &rows.agents[row]);
            let Some(position) = positions.nth(row - std::mem::replace(&mut passed, row + 1)) else { break };
            match (map.grids.get(membership.grid), membership.id) {
                (Some(Some(grid)), Some(id)) if !(agent.manual || position.teleported) => bodies.push(Body {
                    band: first_bands[membership.grid]
                        + (position.on_line.y as u32 as usize >> height.ilog2()).min(each_map - 1),
                    grid: membership.body.is_none().then(|| grid.grid()),
                    id: (membership.grid << 24 | id.index()) as u32,
                    middle: position.point() + grid.kind.to_middle(),
                    radius: agent.personal_space.max(0.0).min(Grid::MAX_SIDE as f32),
                    position,
                }),
                _ => (position.nudge, position.wanted_nudge) = default(),
            }
        }
    });
    let mut bands: Vec<_> =
        (0..map.maps.len() * each_map).map(|_| Vec::with_capacity(count / turns / each_map)).collect();
    jobs.into_iter().flat_map(|job| job.1).for_each(|body| bands[body.band].push(body));
    let seconds = (time.delta_secs() * turns as f32).min(1.0 / PUSH_RATE);
    bands.retain(|bodies| !bodies.is_empty());
    threads.each_of_many(count, &mut bands, |bodies| nudge(bodies, seconds, turns == 1));
}

/// Moves each nudge a turn's share of the way to what is wanted, and lists the rows whose turn it is.
fn ease(positions: &mut [Position], turn: usize, turns: usize) -> Vec<u16> {
    let (share, mut count) = (1.0 / turns as f32, 0);
    let mut due = vec![0; positions.len()];
    for (row, position) in (0..).zip(positions) {
        position.rested = position.rested.saturating_add(1) * u8::from(position.previous == position.point());
        let nudge = position.nudge + (position.wanted_nudge - position.nudge) * share;
        // Adding 1 rounds a tiny nudge to zero, before it shrinks into subnormal floats, which are slow.
        position.nudge = (nudge + 1.0) - 1.0;
        // Written without a branch, since which agents are due is unpredictable.
        due[count] = row;
        count += usize::from(((position.on_line.y as i32 as usize / BAND) ^ turn) & (turns - 1) == 0);
    }
    due.truncate(count);
    due
}

fn nudge(bodies: &mut [Body], seconds: f32, is_at_once: bool) {
    let furthest = if is_at_once { FURTHEST } else { FURTHEST_IN_TURNS };
    // The bodies are usually in order of id already, so this sort is cheap.
    bodies.sort_by_key(|body| body.id);
    let squares = Squares::new(bodies);
    for (slot, body) in squares.slots.iter().zip(bodies) {
        let Some(grid) = body.grid else { continue };
        let (push, old) = (if body.radius > 0.0 { squares.push(*slot, body) } else { Vec2::ZERO }, body.position.nudge);
        // Pushes and walls can keep up a tremor for ever, so an agent at rest stops giving way, until an edit
        // makes its nudge unsafe.
        let is_kept =
            || old == Vec2::ZERO || (push != Vec2::ZERO && safe_nudge(grid, body.position.on_line, old) == old);
        if body.position.rested > SETTLING && is_kept() {
            continue;
        }
        let wanted = (old + (push * PUSH_RATE - old * RETURN_RATE) * seconds).clamp_length_max(furthest);
        body.position.wanted_nudge = safe_nudge(grid, body.position.on_line, wanted);
        if is_at_once {
            body.position.nudge = body.position.wanted_nudge;
        }
    }
}

/// A spatial hash: bodies sorted by the square that they stand in, with separate arrays for x, y and radius.
struct Squares {
    /// For each body, in the order given: its square, and its index in the arrays.
    slots: Vec<[u32; 2]>,
    /// The index of the first body in each square.
    firsts: Vec<u32>,
    width: usize,
    x: Vec<f32>,
    y: Vec<f32>,
    radii: Vec<f32>,
}

impl Squares {
    fn new(bodies: &[Body]) -> Self {
        let (low, high) = bodies
            .iter()
            .fold((Vec2::MAX, Vec2::MIN), |(low, high), body| (low.min(body.middle), high.max(body.middle)));
        // A square is a tile, or more where a few agents are far apart.
        let mut scale = 1.0;
        while ((high - low) * scale + 3.0).element_product() > (64 * bodies.len() + 4096) as f32 {
            scale /= 2.0;
        }
        let place = |point: Vec2| ((point - low.floor() + 0.5) * scale).as_uvec2() + 1;
        let size = place(high) + 2;
        let mut firsts = vec![0; size.element_product() as usize + 1];
        let count = |body: &Body| {
            let place = place(body.middle);
            let square = place.y * size.x + place.x;
            firsts[square as usize + 1] += 1;
            [square, firsts[square as usize + 1] - 1]
        };
        let mut slots: Vec<_> = bodies.iter().map(count).collect();
        firsts.iter_mut().fold(0, |sum, count| {
            *count += sum;
            *count
        });
        let [mut x, mut y, mut radii] = [(); 3].map(|()| vec![0.0; bodies.len() + 2 * LOOKED_AT]);
        for ([square, index], body) in slots.iter_mut().zip(bodies) {
            *index += firsts[*square as usize];
            (x[*index as usize], y[*index as usize], radii[*index as usize]) =
                (body.middle.x, body.middle.y, body.radius);
        }
        Self { slots, firsts, width: size.x as usize, x, y, radii }
    }

    /// The sum of the shoves on a body.
    fn push(&self, [square, index]: [u32; 2], body: &Body) -> Vec2 {
        let row = |middle: usize| self.firsts[middle - 1] as usize..self.firsts[middle + 2] as usize;
        let (square, index) = (square as usize, index as usize);
        let (above, level, below) = (row(square - self.width), row(square), row(square + self.width));
        let others = [above, index.saturating_sub(LOOKED_AT).max(level.start)..index, index + 1..level.end, below];
        let shoves = others.into_iter().map(|others| self.shoves(body, others));
        let [x, y] = shoves.fold([Vec4::ZERO; 2], |sum, shove| [sum[0] + shove[0], sum[1] + shove[1]]);
        let away = Vec2::new(x.element_sum(), y.element_sum());
        // The sideways push makes two agents that meet head-on pass beside each other and not through.
        away + away.perp() * 0.4
    }

    /// How far `body` should give way to each of the first `LOOKED_AT` of `others`, in x and in y.
    #[inline]
    fn shoves(&self, body: &Body, others: Range<usize>) -> [Vec4; 2] {
        let column = |column: &[f32]| Vec4::from_slice(&column[others.start..]);
        let (mut x, mut y, radii) =
            (body.middle.x - column(&self.x), body.middle.y - column(&self.y), column(&self.radii));
        // Two agents at the same point have no direction between them, so each takes one from its id.
        let (is_on_top, way) = (
            (x * x + y * y).cmplt(Vec4::splat(1e-12)),
            [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y][body.id as usize % 4] * 1e-6,
        );
        (x, y) = (Vec4::select(is_on_top, Vec4::splat(way.x), x), Vec4::select(is_on_top, Vec4::splat(way.y), y));
        let apart = (x * x + y * y).sqrt();
        let overlap = (radii + body.radius - apart).max(Vec4::ZERO);
        // The smaller of two agents gives way more.
        let shove = overlap * radii * radii / (apart * (radii * radii + body.radius * body.radius));
        let is_there = Vec4::new(0.0, 1.0, 2.0, 3.0).cmplt(Vec4::splat(others.len() as u32 as f32));
        [x, y].map(|part| Vec4::select(is_there, part * shove, Vec4::ZERO))
    }
}

/// As much of the nudge `wanted` as keeps clear of walls and of one-way cells. The nudge fades out before a one-way
/// cell, so that only the agent's line moves it there.
fn safe_nudge(grid: &Grid, on_line: Vec2, wanted: Vec2) -> Vec2 {
    if wanted.length_squared() < 1e-5 {
        return Vec2::ZERO;
    }
    if grid.is_in_the_open(Cell::containing(on_line)) {
        return wanted;
    }
    let around = Cell::containing(on_line).with_neighbours();
    let arrows = around.iter().filter(|&&cell| grid.ground(cell).arrow().is_some());
    let arrow_gap = arrows.map(|cell| cell.gap_to(on_line)).fold(f32::INFINITY, f32::min);
    let wanted = wanted.clamp_length_max((arrow_gap - 0.3).max(0.0) * 0.6);
    let fits = |nudge: &Vec2| {
        around.iter().all(|&cell| grid.ground(cell).is_open() || cell.gap_to(on_line + *nudge) >= WALL_GAP)
    };
    [1.0, 0.85, 0.6, 0.3].into_iter().map(|part| wanted * part).find(fits).unwrap_or_default()
}
