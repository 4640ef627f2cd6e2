//! The bit grids that let a scan cross 64 cells in one instruction.

use crate::nav::{Cell, Direction, grid::Layout};

/// A bit for each cell where a scan in one direction must stop or turn. The cells are numbered along that direction, so
/// that every scan reads the words in ascending order.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(super) struct Stops {
    words: Vec<u64>,
    /// The number of the cell at the origin, and what a column and a row add to it.
    origin: i32,
    strides: [i32; 2],
}

impl Stops {
    pub fn new(layout: &Layout, way: Direction) -> Self {
        let (columns, rows) = (layout.width as i32 + 2, layout.height as i32 + 2);
        let (strides, backwards) = if way.dy() == 0 { ([1, columns], way.dx() < 0) } else { ([rows, 1], way.dy() < 0) };
        let (words, origin) = (vec![0; layout.len().div_ceil(64)], strides[0] + strides[1]);
        if backwards {
            Self { words, origin: columns * rows - 1 - origin, strides: strides.map(|stride| -stride) }
        } else {
            Self { words, origin, strides }
        }
    }

    #[inline]
    fn place(&self, cell: Cell) -> usize {
        (self.origin + cell.x * self.strides[0] + cell.y * self.strides[1]) as u32 as usize
    }

    #[inline]
    pub fn set(&mut self, cell: Cell, is_stop: bool) {
        let place = self.place(cell);
        let word = &mut self.words[place / 64];
        *word = *word & !(1 << (place % 64)) | u64::from(is_stop) << (place % 64);
    }

    /// The steps on to the next stop. The border ends every scan.
    #[inline]
    pub fn ahead(&self, cell: Cell) -> i32 {
        let first = self.place(cell) + 1;
        let (mut index, mut word) = (first / 64, self.words[first / 64] & u64::MAX << (first % 64));
        while word == 0 {
            index += 1;
            word = self.words[index];
        }
        (index * 64 + word.trailing_zeros() as usize + 1 - first) as i32
    }

    /// The steps back to the last stop.
    pub fn behind(&self, cell: Cell) -> usize {
        let first = self.place(cell) - 1;
        let (mut index, mut word) = (first / 64, self.words[first / 64] & u64::MAX >> (63 - first % 64));
        while word == 0 {
            index -= 1;
            word = self.words[index];
        }
        first + 1 - (index * 64 + word.ilog2() as usize)
    }

    pub fn memory(&self) -> usize {
        size_of_val(&*self.words)
    }
}
