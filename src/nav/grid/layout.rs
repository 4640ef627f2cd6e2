use crate::nav::{Cell, Direction};

/// A cell's place in the grid's arrays.
pub(crate) type CellId = u32;

/// Numbers the cells row by row, inside a border of walls that spares steps a bounds check.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub(crate) struct Layout {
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

    /// The walls round the map.
    pub fn border(&self) -> impl Iterator<Item = Cell> + use<> {
        let (width, height) = (self.width as i32, self.height as i32);
        let rows = (-1..=width).flat_map(move |x| [Cell::new(x, -1), Cell::new(x, height)]);
        rows.chain((0..height).flat_map(move |y| [Cell::new(-1, y), Cell::new(width, y)]))
    }

    pub fn tiling(&self) -> Tiling {
        Tiling { strips: (self.width as usize).div_ceil(Tiling::WIDTH), strip: self.height as usize * Tiling::WIDTH }
    }

    pub fn id(&self, cell: Cell) -> CellId {
        (cell.y + 1) as u32 * (self.width + 2) + (cell.x + 1) as u32
    }

    pub fn cell(&self, id: CellId) -> Cell {
        Cell::new((id % (self.width + 2)) as i32 - 1, (id / (self.width + 2)) as i32 - 1)
    }

    /// What a step adds to an id.
    pub fn offset(&self, way: Direction) -> i32 {
        self.offsets[way as usize]
    }

    pub fn step(&self, id: CellId, way: Direction) -> CellId {
        id.wrapping_add_signed(self.offset(way))
    }
}

/// Numbers the cells down narrow strips, so that a range of numbers is a tile of the map. In a large
/// table, what a search reads then lies on a few pages of memory, and not on one for each row.
#[derive(Clone, Copy, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Tiling {
    strips: usize,
    /// The number of cells in one strip.
    strip: usize,
}

impl Tiling {
    pub const WIDTH: usize = 4;
    /// The cells in a tile.
    pub const CELLS: usize = 64;

    /// The number of indices, in whole tiles.
    pub fn len(self) -> usize {
        (self.strips * self.strip).next_multiple_of(Self::CELLS)
    }

    #[inline]
    pub fn index(self, cell: Cell) -> usize {
        let (x, y) = (cell.x as u32 as usize, cell.y as u32 as usize);
        x / Self::WIDTH * self.strip + y * Self::WIDTH + x % Self::WIDTH
    }

    pub fn cell(self, index: usize) -> Cell {
        let x = index / self.strip * Self::WIDTH + index % Self::WIDTH;
        Cell::new(x as i32, (index % self.strip / Self::WIDTH) as i32)
    }
}
