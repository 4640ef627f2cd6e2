//! Straight lines over the grid: whether they are legal, and what they cost.

use glam::{DVec2, Vec2};

use crate::nav::{Cell, Grid, Ground, direction::Direction};

/// How far, in tiles, a smoothed line stays from every wall and from the map's edge.
pub const CLEARANCE: f32 = 0.3;

/// Agents' positions are rounded at every tick, and must stay legal on a line that was.
const WALKERS_SLACK: f32 = 5e-4;
/// A piece shorter than this only touches a cell's corner.
const TOUCH: f64 = 1e-9;

impl Grid {
    /// The cost of walking straight between two points, or `None` if that comes within
    /// [`CLEARANCE`] of a wall, goes against an arrow, or runs along the edge of a cell.
    ///
    /// A walker who already stands nearer to a wall than that may move away from it.
    pub fn walk_cost(&self, from: Vec2, to: Vec2) -> Option<f64> {
        self.straight_cost(from, to, WALKERS_SLACK)
    }

    /// Whether a walker could go straight from one cell's centre to another's. See [`Self::walk_cost`].
    pub fn is_line_clear(&self, from: Cell, to: Cell) -> bool {
        self.walk_cost(from.centre(), to.centre()).is_some()
    }

    /// Like [`Self::walk_cost`] with no slack, for a stretch of a new line.
    pub(super) fn drawn_cost(&self, from: Vec2, to: Vec2) -> Option<f64> {
        self.straight_cost(from, to, 0.0)
    }

    fn straight_cost(&self, from: Vec2, to: Vec2, slack: f32) -> Option<f64> {
        let along_edge = |a: f32, b: f32| a.to_bits() == b.to_bits() && (a + 0.5).fract() == 0.0;
        if !from.is_finite() || !to.is_finite() || along_edge(from.x, to.x) || along_edge(from.y, to.y) {
            return None;
        }
        let mut total = 0.0;
        for (cell, length) in pieces(from, to) {
            let ground = self.ground(cell);
            total += length * ground.cost()?;
            // A diagonal through a corner may stray into the cell beside it, by rounding.
            let against =
                length > slack.into() && ground.arrow().is_some_and(|arrow| arrow.vector().dot(to - from) < 0.0);
            let mut walls = self.walls_around(self.layout().id(cell)).iter();
            if against || walls.any(|way| crowds(cell.step(way, 1), from, to, slack)) {
                return None;
            }
        }
        Some(total)
    }

    /// Whether there is no wall or arrow in `cell` or beside it.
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
pub(crate) fn pieces(from: Vec2, to: Vec2) -> impl Iterator<Item = (Cell, f64)> {
    let (mut cell, last) = (Cell::containing(from), Cell::containing(to));
    let (origin, delta) = (from.as_dvec2(), to.as_dvec2() - from.as_dvec2());
    let (length, sign) = (delta.length(), delta.signum());
    let mut done = 0.0;
    std::iter::from_fn(move || {
        while done < 1.0 {
            if cell == last {
                let rest = (1.0 - std::mem::replace(&mut done, 1.0)) * length;
                return (rest > TOUCH || length <= TOUCH).then_some((cell, rest));
            }
            let edges = (cell.centre().as_dvec2() + sign * 0.5 - origin) / delta;
            let exits = DVec2::select(delta.cmpeq(DVec2::ZERO), DVec2::INFINITY, edges);
            let exit = exits.min_element().clamp(done, 1.0);
            let piece = (cell, (exit - done) * length);
            done = exit;
            if exits.x < exits.y {
                cell.x += sign.x as i32;
            } else {
                cell.y += sign.y as i32;
            }
            if piece.1 > TOUCH || length <= TOUCH {
                return Some(piece);
            }
        }
        None
    })
}

/// Whether a segment comes too near to a wall that it does not cross.
fn crowds(wall: Cell, from: Vec2, to: Vec2, slack: f32) -> bool {
    let limit = CLEARANCE.min(wall.gap_to(from)) - slack;
    // Measured from the wall, where the numbers are small and so precise.
    let (start, delta) = (from - wall.centre(), to - from);
    let near_corner = |corner: Vec2| {
        let along = ((corner - start).dot(delta) / delta.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
        (start + delta * along).distance(corner) < limit
    };
    wall.gap_to(to) < limit
        || [(0.5, 0.5), (0.5, -0.5), (-0.5, 0.5), (-0.5, -0.5)].map(Vec2::from).into_iter().any(near_corner)
}
