use std::{fmt, num::NonZeroU32, ops::RangeInclusive};

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::cost::{self, Cost};
use crate::nav::{Direction, Directions};

/// The way a one-way cell points. No move inside the cell may go against the arrow; sideways is allowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "plugin", derive(bevy::prelude::Reflect))]
pub enum Arrow {
    /// Towards row 0.
    Up,
    /// Away from column 0.
    Right,
    /// Away from row 0.
    Down,
    /// Towards column 0.
    Left,
}

impl Arrow {
    /// All four, clockwise from up.
    pub const ALL: [Self; 4] = [Self::Up, Self::Right, Self::Down, Self::Left];

    /// The unit vector along the arrow, with `y` down.
    pub fn vector(self) -> Vec2 {
        let way = self.direction();
        Vec2::new(way.dx() as f32, way.dy() as f32)
    }

    fn direction(self) -> Direction {
        Direction::STRAIGHT[self as usize]
    }
}

/// What one cell is to a walker: a wall, or open at some cost and perhaps one-way.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "plugin", derive(bevy::prelude::Reflect))]
pub struct Ground(u32);

/// The low bits hold the arrow and the rest the cost of half a tile, which is zero for a wall.
const ARROW_BITS: u32 = 3;
const ARROW_MASK: u32 = (1 << ARROW_BITS) - 1;

impl Ground {
    /// Blocked.
    pub const WALL: Self = Self(0);
    /// Open at cost 1.
    pub const GRASS: Self = Self(1 << 22 << ARROW_BITS);
    /// The costs that open ground may have.
    pub const COSTS: RangeInclusive<f64> = 0.1..=100.0;

    /// Open ground that takes `cost` to cross, or `None` if that is outside [`Self::COSTS`].
    pub fn with_cost(cost: f64) -> Option<Self> {
        Self::COSTS.contains(&cost).then(|| Self((cost::from_tiles(cost / 2.0) as u32) << ARROW_BITS))
    }

    /// The same ground made one-way. A wall stays a wall.
    #[must_use]
    pub fn one_way(self, arrow: Arrow) -> Self {
        if self.is_open() { Self(self.0 & !ARROW_MASK | (arrow as u32 + 1)) } else { self }
    }

    /// Whether the ground can be walked on.
    pub fn is_open(self) -> bool {
        self != Self::WALL
    }

    /// The time to cross one tile of this ground, or `None` for a wall.
    pub fn cost(self) -> Option<f64> {
        self.is_open().then(|| cost::to_tiles(2 * self.half_tile()))
    }

    /// The ground's arrow, if it is one-way.
    pub fn arrow(self) -> Option<Arrow> {
        Arrow::ALL.get((self.0 & ARROW_MASK).wrapping_sub(1) as usize).copied()
    }

    /// With this much added to the cost of half a tile, up to the dearest that ground may be.
    pub(in crate::nav) fn dearer_by(self, half_tile: Cost) -> Self {
        let sum = (self.half_tile() + half_tile).min(cost::from_tiles(Self::COSTS.end() / 2.0));
        if self.is_open() { Self((sum as u32) << ARROW_BITS | self.0 & ARROW_MASK) } else { self }
    }

    pub(in crate::nav) fn half_tile(self) -> Cost {
        Cost::from(self.0 >> ARROW_BITS)
    }

    /// The part of a step's cost that falls in this cell.
    pub(in crate::nav) fn half_step(self, way: Direction) -> Cost {
        cost::half_step(self.half_tile(), way)
    }

    pub(in crate::nav) fn is_one_way(self) -> bool {
        self.0 & ARROW_MASK != 0
    }

    /// The directions of the steps that may start or end here.
    pub(in crate::nav) fn allowed(self) -> Directions {
        // For no arrow and then for each arrow: every direction but the three that go against it.
        const BY_ARROW: [u8; 8] = [u8::MAX, 0b1100_0111, 0b0001_1111, 0b0111_1100, 0b1111_0001, 0, 0, 0];
        Directions(if self.is_open() { BY_ARROW[(self.0 & ARROW_MASK) as usize] } else { 0 })
    }

    pub(in crate::nav) fn allows(self, way: Direction) -> bool {
        self.allowed().has(way)
    }

    /// The ground's bits, or `None` for a wall, so that zeroed memory in a table reads as `None`.
    pub(in crate::nav) fn to_bits(self) -> Option<NonZeroU32> {
        NonZeroU32::new(self.0)
    }

    pub(in crate::nav) fn from_bits(bits: NonZeroU32) -> Self {
        Self(bits.get())
    }

    /// The hardest ground on which every move is at least as easy as on either of these.
    pub(in crate::nav) fn easiest_with(self, other: Self) -> Self {
        if !self.is_open() || !other.is_open() {
            return Self(self.0 | other.0);
        }
        let arrow = if self.arrow() == other.arrow() { self.0 & ARROW_MASK } else { 0 };
        Self(self.0.min(other.0) & !ARROW_MASK | arrow)
    }

    /// The ground for a wide walker that covers both of these. Two different arrows make a wall.
    pub(in crate::nav) fn hardest_with(self, other: Self) -> Self {
        if !self.is_open() || !other.is_open() || self.arrow().zip(other.arrow()).is_some_and(|(a, b)| a != b) {
            return Self::WALL;
        }
        Self(self.0.max(other.0) & !ARROW_MASK | (self.0 | other.0) & ARROW_MASK)
    }

    /// Whether some move is possible or cheaper on this ground than on `other`.
    pub(in crate::nav) fn is_ever_easier_than(self, other: Self) -> bool {
        let lifts_arrow = other.arrow().is_some() && other.arrow() != self.arrow();
        self.is_open() && (!other.is_open() || self.half_tile() < other.half_tile() || lifts_arrow)
    }
}

impl fmt::Debug for Ground {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.cost(), self.arrow()) {
            (None, _) => f.write_str("Wall"),
            (Some(cost), None) => write!(f, "Open({cost:.3})"),
            (Some(cost), Some(arrow)) => write!(f, "Open({cost:.3}, {arrow:?})"),
        }
    }
}
