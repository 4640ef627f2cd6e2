use crate::nav::Cell;

/// One of the eight steps, numbered clockwise from north.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[repr(u8)]
pub(crate) enum Direction {
    North,
    NorthEast,
    East,
    SouthEast,
    South,
    SouthWest,
    West,
    NorthWest,
}

use Direction::{East, North, NorthEast, NorthWest, South, SouthEast, SouthWest, West};

impl Direction {
    pub const ALL: [Self; 8] = [North, NorthEast, East, SouthEast, South, SouthWest, West, NorthWest];
    pub const STRAIGHT: [Self; 4] = [North, East, South, West];

    /// The direction whose signs match those of `to - from`.
    pub fn between(from: Cell, to: Cell) -> Option<Self> {
        const BY_SIGNS: [[Option<Direction>; 3]; 3] = [
            [Some(NorthWest), Some(North), Some(NorthEast)],
            [Some(West), None, Some(East)],
            [Some(SouthWest), Some(South), Some(SouthEast)],
        ];
        BY_SIGNS[((to.y - from.y).signum() + 1) as usize][((to.x - from.x).signum() + 1) as usize]
    }

    pub const fn dx(self) -> i32 {
        [0, 1, 1, 1, 0, -1, -1, -1][self as usize]
    }

    pub const fn dy(self) -> i32 {
        [-1, -1, 0, 1, 1, 1, 0, -1][self as usize]
    }

    pub const fn is_diagonal(self) -> bool {
        self as u8 & 1 == 1
    }

    /// Turned clockwise by this many eighths of a circle.
    pub const fn turned(self, eighths: usize) -> Self {
        Self::ALL[(self as usize + eighths) % 8]
    }

    pub const fn opposite(self) -> Self {
        self.turned(4)
    }
}

/// A set of directions, which iterates clockwise from north.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Directions(pub u8);

impl Directions {
    pub const NONE: Self = Self(0);
    pub const STRAIGHT: Self = Self(0b0101_0101);

    pub const fn only(way: Direction) -> Self {
        Self(1 << way as u8)
    }

    pub const fn has(self, way: Direction) -> bool {
        self.0 & Self::only(way).0 != 0
    }

    pub const fn with(self, way: Direction) -> Self {
        Self(self.0 | Self::only(way).0)
    }

    pub const fn without(self, way: Direction) -> Self {
        Self(self.0 & !Self::only(way).0)
    }

    pub const fn is_within(self, other: Self) -> bool {
        self.0 & !other.0 == 0
    }

    #[inline]
    pub fn matching(mut keep: impl FnMut(Direction) -> bool) -> Self {
        Self(Direction::ALL.into_iter().fold(0, |bits, way| bits | u8::from(keep(way)) << way as u8))
    }

    pub const fn except(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub const fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub fn iter(mut self) -> impl Iterator<Item = Direction> {
        std::iter::from_fn(move || {
            let way = *Direction::ALL.get(self.0.trailing_zeros() as usize)?;
            self.0 &= self.0 - 1;
            Some(way)
        })
    }
}
