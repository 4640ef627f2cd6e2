//! Straight lines over the grid: whether they are legal, and what they cost.

use glam::{DVec2, Vec2};

use super::Waypoint;
use crate::nav::{Cell, Direction, Grid, Ground, Movement};

/// How far, in tiles, a smoothed line stays from every wall and from the map's edge.
pub const CLEARANCE: f32 = 0.3;

/// Slack on the wall clearance, so that rounding an agent's position never makes a legal line illegal.
const WALKERS_SLACK: f32 = 5e-4;
/// Further from a wall than this, no rounding can bring a line within its clearance.
const WELL_CLEAR: f32 = CLEARANCE + 0.01;
/// A piece shorter than this only touches a cell's corner.
const TOUCH: f64 = 1e-9;

impl Grid {
    /// The time that it takes to walk straight between two points, or `None` if that comes within
    /// [`CLEARANCE`] of a wall, goes against an arrow, or runs along the edge of a cell.
    ///
    /// A walker who already stands nearer to a wall than that may move away from it.
    pub fn walk_cost(&self, from: Vec2, to: Vec2) -> Option<f64> {
        self.straight_cost(from, to, WALKERS_SLACK, Self::ground)
    }

    /// Whether a walker could go straight between two points over no arrow, and no ground dearer than where it stands.
    pub(crate) fn is_no_dearer_to(&self, from: Vec2, to: Vec2) -> bool {
        self.is_no_dearer_than(from, to, self.weighted(Cell::containing(from)))
            && !(self.has_arrows() && pieces(from, to).any(|piece| self.ground(piece.0).is_one_way()))
    }

    /// Whether a walker could go straight between two points over no ground that is dearer than both ends.
    pub(crate) fn is_even_between(&self, from: Vec2, to: Vec2) -> bool {
        let ends = [from, to].map(|end| self.weighted(Cell::containing(end)));
        self.is_no_dearer_than(from, to, std::cmp::max_by_key(ends[0], ends[1], |ground| ground.half_tile()))
    }

    fn is_no_dearer_than(&self, from: Vec2, to: Vec2, most: Ground) -> bool {
        let or_wall = |grid: &Self, cell| Some(grid.weighted(cell)).filter(|own| own.half_tile() <= most.half_tile());
        self.straight_cost(from, to, WALKERS_SLACK, |grid, cell| or_wall(grid, cell).unwrap_or(Ground::WALL)).is_some()
    }

    /// Whether a walker could go straight from one cell's centre to another's. See [`Self::walk_cost`].
    pub fn can_walk_straight(&self, from: Cell, to: Cell) -> bool {
        self.walk_cost(from.centre(), to.centre()).is_some()
    }

    /// Like [`Self::walk_cost`] with no slack and with penalties, for a stretch of a new line.
    pub(super) fn drawn_cost(&self, from: Vec2, to: Vec2) -> Option<f64> {
        self.straight_cost(from, to, 0.0, Self::weighted)
    }

    fn straight_cost(
        &self,
        from: Vec2,
        to: Vec2,
        slack: f32,
        ground_at: impl Fn(&Self, Cell) -> Ground,
    ) -> Option<f64> {
        let along_edge = |a: f32, b: f32| a.to_bits() == b.to_bits() && (a + 0.5).fract() == 0.0;
        if !from.is_finite() || !to.is_finite() || along_edge(from.x, to.x) || along_edge(from.y, to.y) {
            return None;
        }
        let mut total = 0.0;
        for (cell, length) in pieces(from, to) {
            let ground = ground_at(self, cell);
            total += length * ground.cost()?;
            // A diagonal through a corner may stray into the cell beside it, by rounding.
            let against =
                length > slack.into() && ground.arrow().is_some_and(|arrow| arrow.vector().dot(to - from) < 0.0);
            let mut walls = self.walls_around(self.layout().id(cell)).iter();
            if against || walls.any(|way| is_too_near_wall(cell.step(way, 1), from, to, slack)) {
                return None;
            }
        }
        Some(total)
    }

    /// The time that a segment takes, given that it is legal.
    pub(in crate::nav) fn travel_time(&self, from: Vec2, to: Vec2) -> f64 {
        pieces(from, to).map(|(cell, length)| length * self.ground(cell).cost().unwrap_or_default()).sum()
    }

    /// Takes the penalties, which only choose a line, out of the costs of the waypoints that follow `from`.
    pub(in crate::nav) fn time_waypoints<'a>(&self, mut from: Vec2, waypoints: impl Iterator<Item = &'a mut Waypoint>) {
        for waypoint in waypoints.take_while(|_| self.has_penalties()) {
            if !waypoint.hop {
                waypoint.cost = self.travel_time(from, waypoint.point);
            }
            from = waypoint.point;
        }
    }

    /// Whether a segment lies along a row, a column or, where steps may, a diagonal of cells' centres.
    pub(in crate::nav) fn is_along_cells(&self, from: Vec2, to: Vec2) -> bool {
        let way = (to - from).abs();
        way.min_element() < 1e-3 || (self.movement() == Movement::Eight && (way.x - way.y).abs() < 1e-3)
    }

    /// Whether a segment enters a cell with a higher penalty than the one that it starts in.
    pub(in crate::nav) fn has_penalty_between(&self, from: Vec2, to: Vec2) -> bool {
        self.has_penalties()
            && pieces(from, to).any(|(cell, _)| self.penalty(cell) > self.penalty(Cell::containing(from)))
    }

    /// Whether there is no wall or arrow in `cell` or beside it.
    #[inline]
    pub(crate) fn is_in_the_open(&self, cell: Cell) -> bool {
        let row = |way| self.row_of_three(self.layout().step(self.layout().id(cell), way));
        let is_plain = |ground: &Ground| ground.is_open() && ground.arrow().is_none();
        self.contains(cell)
            && [Direction::NorthWest, Direction::West, Direction::SouthWest]
                .map(row)
                .iter()
                .all(|row| row.iter().all(is_plain))
    }

    /// Whether `point` is on open ground, at least [`CLEARANCE`] from every wall.
    pub(crate) fn has_room_at(&self, point: Vec2) -> bool {
        let around = Cell::containing(point).with_neighbours();
        around.into_iter().all(|cell| self.ground(cell).is_open() || cell.gap_to(point) >= CLEARANCE)
    }

    /// Walks straight from `from` towards `to` until `budget` is spent. Returns the point reached
    /// and what it cost.
    pub(crate) fn walk_towards(&self, from: Vec2, to: Vec2, budget: f64) -> (Vec2, f64) {
        let (mut spent, mut walked) = (0.0, 0.0);
        for (cell, length) in pieces(from, to) {
            let rate = self.ground(cell).cost().unwrap_or(f64::INFINITY);
            if spent + length * rate > budget {
                let reach = walked + (budget - spent) / rate;
                return ((from.as_dvec2() + (to - from).as_dvec2().normalize_or_zero() * reach).as_vec2(), budget);
            }
            spent += length * rate;
            walked += length;
        }
        (to, spent)
    }
}

/// The cells that a segment crosses, in order, each with the length that lies in it.
#[inline]
pub(crate) fn pieces(from: Vec2, to: Vec2) -> impl Iterator<Item = (Cell, f64)> {
    let (cell, last) = (Cell::containing(from), Cell::containing(to));
    let (origin, delta) = (from.as_dvec2(), to.as_dvec2() - from.as_dvec2());
    let mut pieces = Pieces { origin, delta, length: delta.length(), cell, last, exits: DVec2::ZERO, done: 0.0 };
    if cell != last {
        pieces.exits = DVec2::new(exit(cell.x, origin.x, delta.x), exit(cell.y, origin.y, delta.y));
    }
    pieces
}

struct Pieces {
    origin: DVec2,
    delta: DVec2,
    length: f64,
    cell: Cell,
    last: Cell,
    /// The fractions of the segment at which it leaves the current cell's column and row.
    exits: DVec2,
    /// The fraction of the segment that has been yielded so far.
    done: f64,
}

#[inline]
fn exit(cell: i32, origin: f64, delta: f64) -> f64 {
    if delta == 0.0 { f64::INFINITY } else { (f64::from(cell) + 0.5_f64.copysign(delta) - origin) / delta }
}

impl Iterator for Pieces {
    type Item = (Cell, f64);

    #[inline(always)]
    #[expect(clippy::inline_always, reason = "measured: as a call, it is a fifth of smoothing")]
    fn next(&mut self) -> Option<Self::Item> {
        let Self { origin, delta, length, cell, last, exits, done } = self;
        while *done < 1.0 {
            let end = if cell == last { 1.0 } else { exits.min_element().clamp(*done, 1.0) };
            let piece = (*cell, (end - std::mem::replace(done, end)) * *length);
            if end < 1.0 && exits.x < exits.y {
                cell.x += if delta.x < 0.0 { -1 } else { 1 };
                exits.x = exit(cell.x, origin.x, delta.x);
            } else if end < 1.0 {
                cell.y += if delta.y < 0.0 { -1 } else { 1 };
                exits.y = exit(cell.y, origin.y, delta.y);
            }
            if piece.1 > TOUCH || *length <= TOUCH {
                return Some(piece);
            }
        }
        None
    }
}

/// Whether a segment comes too near to a wall that it does not cross.
fn is_too_near_wall(wall: Cell, from: Vec2, to: Vec2, slack: f32) -> bool {
    // Measured from the wall, where the numbers are small and so precise.
    let (start, delta) = (from - wall.centre(), to - from);
    // Most walls lie well to one side of the segment, or well beyond an end.
    let aside = start.perp_dot(delta).abs() - 0.5 * delta.abs().element_sum();
    let is_beside = aside > 0.0 && aside * aside > WELL_CLEAR * WELL_CLEAR * delta.length_squared();
    if is_beside || start.min(start + delta).max(-start.max(start + delta)).max_element() > 0.5 + WELL_CLEAR {
        return false;
    }
    let limit = CLEARANCE.min(wall.gap_to(from)) - slack;
    let near_corner = |corner: Vec2| {
        let along = ((corner - start).dot(delta) / delta.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
        (start + delta * along).distance(corner) < limit
    };
    wall.gap_to(to) < limit
        || [(0.5, 0.5), (0.5, -0.5), (-0.5, 0.5), (-0.5, -0.5)].map(Vec2::from).into_iter().any(near_corner)
}
