use crate::nav::{Cell, direction::Direction};

/// A cell's place in the grid's arrays.
pub(in crate::nav) type CellId = u32;

/// Numbers the cells row by row, inside a border of walls that spares steps a bounds check.
#[derive(Clone, Copy)]
pub(in crate::nav) struct Layout {
    pub width: u32,
    pub height: u32,
    offsets: [i32; 8],
}

impl Layout {
    pub fn new(width: u32, height: u32) -> Self {
        Self { width, height, offsets: Direction::ALL.map(|way| way.dy() * (width as i32 + 2) + way.dx()) }
    }

    /// The number of ids, border included.
    pub fn len(&self) -> usize {
        (self.width as usize + 2) * (self.height as usize + 2)
    }

    pub fn contains(&self, cell: Cell) -> bool {
        (cell.x as u32) < self.width && (cell.y as u32) < self.height
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell> + use<> {
        Cell::rectangle(Cell::new(0, 0), Cell::new(self.width as i32 - 1, self.height as i32 - 1))
    }

    pub fn id(&self, cell: Cell) -> CellId {
        (cell.y + 1) as u32 * (self.width + 2) + (cell.x + 1) as u32
    }

    pub fn cell(&self, id: CellId) -> Cell {
        Cell::new((id % (self.width + 2)) as i32 - 1, (id / (self.width + 2)) as i32 - 1)
    }

    /// The cell's number when counting along a straight direction: by rows, or else by columns.
    pub fn place(&self, cell: Cell, along: Direction) -> u32 {
        if along.dy() == 0 { self.id(cell) } else { (cell.x + 1) as u32 * (self.height + 2) + (cell.y + 1) as u32 }
    }

    /// What a step adds to such a number.
    pub fn place_offset(&self, step: Direction, along: Direction) -> i32 {
        if along.dy() == 0 { self.offsets[step as usize] } else { step.dx() * (self.height as i32 + 2) + step.dy() }
    }

    pub fn step(&self, id: CellId, way: Direction) -> CellId {
        id.wrapping_add_signed(self.offsets[way as usize])
    }
}
