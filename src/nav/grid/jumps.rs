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
    /// A scan from the cell ends at a jump point, and not at a dead end. Most scans are spared by it.
    live: u64,
    /// The sweep that has this direction on its right goes on through the cell in the usual way.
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

/// The cells as seen by a scan in one direction, numbered by [`Layout::place`].
#[derive(Clone, Copy)]
pub(in crate::nav) struct Plane<'a> {
    blocks: &'a [Block],
    ascends: bool,
}

fn ascends(way: Direction) -> bool {
    matches!(way, Direction::East | Direction::South)
}

fn overwrite(word: &mut u64, mask: u64, value: bool) {
    *word = *word & !mask | if value { mask } else { 0 };
}

impl Jumps {
    pub(super) fn new(layout: &Layout, movement: Movement) -> Self {
        let sweep = |right: Direction| {
            let sweep = right.turned(if movement == Movement::Eight { 7 } else { 6 });
            (sweep, movement.scans_beside(sweep).into_iter().fold(Directions::only(sweep), Directions::with))
        };
        Self {
            onward: vec![[Directions::NONE; 8]; layout.len()],
            planes: std::array::from_fn(|_| {
                vec![Block { stop: u64::MAX, live: 0, usual: 0 }; layout.len().div_ceil(64)]
            }),
            sweeps: Direction::STRAIGHT.map(sweep),
        }
    }

    pub(super) fn set(&mut self, layout: &Layout, cell: Cell, onward: [Directions; 8]) {
        if std::mem::replace(&mut self.onward[layout.id(cell) as usize], onward) == onward {
            return;
        }
        for ((way, blocks), (sweep, usual)) in Direction::STRAIGHT.into_iter().zip(&mut self.planes).zip(self.sweeps) {
            let (place, offered) = (layout.place(cell, way), onward[way as usize]);
            let (block, stops) = (&mut blocks[place as usize / 64], offered != Directions::only(way));
            overwrite(&mut block.stop, 1 << (place % 64), stops);
            overwrite(&mut block.usual, 1 << (place % 64), onward[sweep as usize] == usual);

            // Every scan that reaches this cell shares one fate.
            let behind = Plane { blocks, ascends: !ascends(way) };
            let is_live = if stops { offered != Directions::NONE } else { behind.is_live(place) };
            if behind.is_live(behind.beyond(place, 1)) != is_live {
                let ends = [1, behind.scan(place)].map(|steps| behind.beyond(place, steps));
                let (low, high) = (ends[0].min(ends[1]), ends[0].max(ends[1]));
                for index in low / 64..=high / 64 {
                    let mask =
                        u64::MAX << low.saturating_sub(index * 64) & u64::MAX >> (index * 64 + 63).saturating_sub(high);
                    overwrite(&mut blocks[index as usize].live, mask, is_live);
                }
            }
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
        Plane { blocks: &self.planes[way as usize / 2], ascends: ascends(way) }
    }
}

impl Plane<'_> {
    pub fn is_usual(self, place: u32) -> bool {
        self.blocks[place as usize / 64].usual >> (place % 64) & 1 == 1
    }

    pub fn is_live(self, place: u32) -> bool {
        self.blocks[place as usize / 64].live >> (place % 64) & 1 == 1
    }

    fn beyond(self, place: u32, steps: i32) -> u32 {
        place.wrapping_add_signed(if self.ascends { steps } else { -steps })
    }

    /// The number of steps to the next stop. The border ends every scan.
    #[inline]
    pub fn scan(self, from: u32) -> i32 {
        let first = self.beyond(from, 1);
        let mut index = first / 64;
        let mut word = self.blocks[index as usize].stop
            & if self.ascends { u64::MAX << (first % 64) } else { u64::MAX >> (63 - first % 64) };
        while word == 0 {
            index = self.beyond(index, 1);
            word = self.blocks[index as usize].stop;
        }
        (index * 64 + if self.ascends { word.trailing_zeros() } else { word.ilog2() }).abs_diff(from) as i32
    }
}
