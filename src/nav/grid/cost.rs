//! Fixed-point costs, so that equal routes tie exactly and every machine agrees.

use crate::nav::Direction;

/// Travel time. The longest route on the largest, dearest map needs 55 bits.
pub(crate) type Cost = u64;

/// The cost of crossing one tile of grass. Large enough that the cheapest ground's cost rounds to within a millionth.
const UNIT: f64 = (1 << 23) as f64;

pub(in crate::nav) fn from_tiles(tiles: f64) -> Cost {
    (tiles * UNIT).round() as Cost
}

pub(crate) fn to_tiles(cost: Cost) -> f64 {
    cost as f64 / UNIT
}

/// Multiplies the cost of half a tile by the square root of two.
pub(in crate::nav) fn diagonal(half_tile: Cost) -> Cost {
    const SQRT_2_TIMES_2_POW_32: Cost = 6_074_001_000;
    (half_tile * SQRT_2_TIMES_2_POW_32 + (1 << 31)) >> 32
}

/// The part of a step's cost that falls in a cell, given the cost of half a tile there.
#[inline]
pub(in crate::nav) fn half_step(half_tile: Cost, way: Direction) -> Cost {
    if way.is_diagonal() { diagonal(half_tile) } else { half_tile }
}
