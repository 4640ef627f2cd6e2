//! The bit grids that let JPS cross 64 cells in one instruction.

use super::{CellId, Layout};
use crate::nav::{
    Cell,
    direction::{Direction, Directions},
};

#[derive(Clone)]
pub(in crate::nav) struct Jumps {
    onward: Vec<[Directions; 8]>,
    /// For each straight direction, a bit for every cell that offers anything but "carry on".
    /// North and south are stored column by column, so that their scans run along words too.
    stops: [Vec<u64>; 4],
}

impl Jumps {
    pub(super) fn new(layout: &Layout) -> Self {
        Self {
            onward: vec![[Directions::NONE; 8]; layout.len()],
            stops: std::array::from_fn(|_| vec![u64::MAX; layout.len().div_ceil(64)]),
        }
    }

    pub(super) fn set(&mut self, layout: &Layout, cell: Cell, onward: [Directions; 8]) {
        self.onward[layout.id(cell) as usize] = onward;
        for (way, words) in Direction::STRAIGHT.into_iter().zip(&mut self.stops) {
            let bit = bit_of(layout, cell, way);
            let stops = onward[way as usize] != Directions::only(way);
            let word = &mut words[bit / 64];
            *word = *word & !(1 << (bit % 64)) | u64::from(stops) << (bit % 64);
        }
    }

    /// The steps worth taking from a cell after arriving in this direction. Includes the step back
    /// if a jump must halt there for another reason.
    pub fn onward(&self, id: CellId, arrival: Direction) -> Directions {
        self.onward[id as usize][arrival as usize]
    }

    /// The number of steps to the next stop in a straight direction. The border ends every scan.
    #[inline]
    pub fn distance_to_stop(&self, layout: &Layout, from: Cell, way: Direction) -> i32 {
        let words = &self.stops[way as usize / 2];
        let origin = bit_of(layout, from, way);
        if way.dx() + way.dy() > 0 {
            let mut index = (origin + 1) / 64;
            let mut word = words[index] & u64::MAX << ((origin + 1) % 64);
            while word == 0 {
                index += 1;
                word = words[index];
            }
            (index * 64 + word.trailing_zeros() as usize - origin) as i32
        } else {
            let mut index = (origin - 1) / 64;
            let mut word = words[index] & u64::MAX >> (63 - (origin - 1) % 64);
            while word == 0 {
                index -= 1;
                word = words[index];
            }
            (origin - index * 64 - word.ilog2() as usize) as i32
        }
    }
}

fn bit_of(layout: &Layout, cell: Cell, way: Direction) -> usize {
    (if way.dy() == 0 { layout.id(cell) } else { layout.transposed_id(cell) }) as usize
}
