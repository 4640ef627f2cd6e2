//! The bit grids that let JPS cross 64 cells in one instruction.

use super::{CellId, Layout, Movement};
use crate::nav::{
    Cell,
    direction::{Direction, Directions},
};

/// One bit each for 64 cells. They are side by side so that a scan reads one cache line.
#[derive(Clone, Copy)]
struct Block {
    /// The cell offers anything but "carry on".
    stop: u64,
    /// It offers something, and so is no dead end.
    live: u64,
    /// The sweep that has this direction on its right goes on through it in the usual way.
    usual: u64,
}

#[derive(Clone)]
pub(in crate::nav) struct Jumps {
    onward: Vec<[Directions; 8]>,
    /// One for each straight direction. North and south are stored column by column, so that their
    /// scans run along words too.
    planes: [Vec<Block>; 4],
    /// For each plane, the sweep that it describes and what that usually offers.
    sweeps: [(Direction, Directions); 4],
}

/// The cells as seen by a scan in one direction.
#[derive(Clone, Copy)]
pub(in crate::nav) struct Plane<'a> {
    blocks: &'a [Block],
    ascends: bool,
}

impl Jumps {
    pub(super) fn new(layout: &Layout, movement: Movement) -> Self {
        let sweep = |right: Direction| {
            let sweep = right.turned(if movement == Movement::Eight { 7 } else { 6 });
            (sweep, movement.scans_beside(sweep).into_iter().fold(Directions::only(sweep), Directions::with))
        };
        Self {
            onward: vec![[Directions::NONE; 8]; layout.len()],
            planes: std::array::from_fn(|_| vec![Block { stop: u64::MAX, live: 0, usual: 0 }; layout.len().div_ceil(64)]),
            sweeps: Direction::STRAIGHT.map(sweep),
        }
    }

    pub(super) fn set(&mut self, layout: &Layout, cell: Cell, onward: [Directions; 8]) {
        if std::mem::replace(&mut self.onward[layout.id(cell) as usize], onward) == onward {
            return;
        }
        for ((way, plane), (sweep, usual)) in Direction::STRAIGHT.into_iter().zip(&mut self.planes).zip(self.sweeps) {
            let bit = layout.place(cell, way);
            let block = &mut plane[bit as usize / 64];
            let write = |word: &mut u64, value: bool| *word = *word & !(1 << (bit % 64)) | u64::from(value) << (bit % 64);
            write(&mut block.stop, onward[way as usize] != Directions::only(way));
            write(&mut block.live, onward[way as usize] != Directions::NONE);
            write(&mut block.usual, onward[sweep as usize] == usual);
        }
    }

    /// The steps worth taking from a cell after arriving in this direction. Includes the step back
    /// if a jump must halt there for another reason.
    pub fn onward(&self, id: CellId, arrival: Direction) -> Directions {
        self.onward[id as usize][arrival as usize]
    }

    pub(super) fn memory(&self) -> usize {
        size_of_val(&*self.onward) + 4 * size_of_val(&*self.planes[0])
    }

    pub fn plane(&self, way: Direction) -> Plane<'_> {
        Plane { blocks: &self.planes[way as usize / 2], ascends: matches!(way, Direction::East | Direction::South) }
    }
}

impl Plane<'_> {
    pub fn is_usual(self, place: u32) -> bool {
        self.blocks[place as usize / 64].usual >> (place % 64) & 1 == 1
    }

    /// The number of steps to the next stop, and whether that is live. The border ends every scan.
    #[inline]
    pub fn scan(self, from: u32) -> (i32, bool) {
        let first = if self.ascends { from + 1 } else { from - 1 };
        let mut index = first as usize / 64;
        let mut word = self.blocks[index].stop & if self.ascends { u64::MAX << (first % 64) } else { u64::MAX >> (63 - first % 64) };
        while word == 0 {
            index = if self.ascends { index + 1 } else { index - 1 };
            word = self.blocks[index].stop;
        }
        let bit = if self.ascends { word.trailing_zeros() } else { word.ilog2() };
        ((index as u32 * 64 + bit).abs_diff(from) as i32, self.blocks[index].live >> bit & 1 == 1)
    }
}
