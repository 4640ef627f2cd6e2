use std::fmt;

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::direction::Direction;

/// A square of the map: `x` to the right, `y` down, `(0, 0)` at the top left.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "(i32, i32)", into = "(i32, i32)")]
#[cfg_attr(feature = "plugin", derive(bevy::prelude::Reflect))]
pub struct Cell {
    /// The column.
    pub x: i32,
    /// The row.
    pub y: i32,
}

impl Cell {
    /// Stands for the end of an order with several goals, until one is chosen.
    pub(crate) const NOWHERE: Self = Self::new(-1, -1);

    /// The cell in column `x` of row `y`.
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }

    /// The cell that holds `point`, a position in tiles.
    #[inline]
    pub fn containing(point: Vec2) -> Self {
        // `floor` is a call into the C library on most targets, and every agent comes here on every tick.
        let floor = |at: f32| (at as i32).saturating_sub(i32::from((at as i32) as f32 > at));
        Self::new(floor(point.x + 0.5), floor(point.y + 0.5))
    }

    /// `point` if it could be near a map, or else a point that is well off every map and still safe to compute with.
    pub(crate) fn tamed(point: Vec2) -> Vec2 {
        const FAR: Vec2 = Vec2::splat(16_384.0);
        if point.is_nan() { -FAR } else { point.clamp(-FAR, FAR) }
    }

    /// The cell's centre, which lies at its integer coordinates.
    pub fn centre(self) -> Vec2 {
        Vec2::new(self.x as f32, self.y as f32)
    }

    /// This cell and the eight around it, clockwise from north, with this one last.
    pub(crate) fn with_neighbours(self) -> [Self; 9] {
        std::array::from_fn(|i| Direction::ALL.get(i).map_or(self, |&way| self.step(way, 1)))
    }

    /// Every cell of the rectangle with these two opposite corners, row by row.
    pub(crate) fn rectangle(a: Self, b: Self) -> impl Iterator<Item = Self> {
        (a.y.min(b.y)..=a.y.max(b.y)).flat_map(move |y| (a.x.min(b.x)..=a.x.max(b.x)).map(move |x| Self::new(x, y)))
    }

    /// How far `point` is from the nearest part of this square.
    pub(crate) fn gap_to(self, point: Vec2) -> f32 {
        ((point - self.centre()).abs() - 0.5).max(Vec2::ZERO).length()
    }

    pub(in crate::nav) fn step(self, way: Direction, count: i32) -> Self {
        Self::new(self.x + way.dx() * count, self.y + way.dy() * count)
    }

    /// The number of king's moves to `other`.
    pub(crate) fn steps_to(self, other: Self) -> i32 {
        (self.x - other.x).abs().max((self.y - other.y).abs())
    }

    pub(crate) fn distance_squared(self, other: Self) -> i64 {
        let square = |a: i32, b: i32| i64::from(a.saturating_sub(b)).pow(2);
        square(self.x, other.x).saturating_add(square(self.y, other.y))
    }
}

impl From<(i32, i32)> for Cell {
    fn from((x, y): (i32, i32)) -> Self {
        Self::new(x, y)
    }
}

impl From<Cell> for (i32, i32) {
    fn from(cell: Cell) -> Self {
        (cell.x, cell.y)
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {})", self.x, self.y)
    }
}
