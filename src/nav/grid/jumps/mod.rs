//! The jump tables for JPS, kept small enough to stay in the processor's cache.

mod palette;
mod stops;

use super::{CellId, Grid, Layout, patch::Patch};
use crate::nav::{Cell, Direction, Directions};
pub(in crate::nav) use palette::Rules;
use {palette::Palette, stops::Stops};

/// A cell's entry in the jump table: the palette index of its rules, above five flag bits.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub(in crate::nav) struct Jump(u16);

impl Jump {
    /// The cell has a portal, or its 3 x 3 block is not [plain](Patch::is_plain).
    const UNEVEN: u16 = 1 << 4;
    const FLAG_BITS: u32 = u16::BITS - Palette::BITS;

    /// The flag bits for these straight directions. A set flag means that a scan that way is *live*: it ends at a jump
    /// point, and not at a dead end. Most scans are not live, and are skipped.
    #[inline]
    fn live_flags(scans: Directions) -> u16 {
        // North and east keep their bits, and south and west fill the gaps.
        u16::from((scans.0 | scans.0 >> 3) & 0b1111)
    }

    #[inline]
    pub fn live_scans(self) -> Directions {
        let flags = self.0 as u8 & 0b1111;
        Directions(flags | flags << 3).and(Directions::STRAIGHT)
    }

    #[inline]
    pub fn is_plain(self) -> bool {
        self.0 & Self::UNEVEN == 0
    }
}

/// The jump tables. No jump enters a wall, so a wall keeps its old entries, and a block of walls is cheap to edit.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(in crate::nav) struct Jumps {
    entries: Vec<Jump>,
    palette: Palette,
    /// The onward steps of each cell whose rules the palette had no room for. Empty until there is one.
    unlisted: Vec<[u8; 8]>,
    /// For each straight direction.
    stops: [Stops; 4],
}

impl Jumps {
    /// The tables of a grid that is all wall.
    pub(super) fn walled(layout: &Layout) -> Self {
        let mut jumps = Self {
            entries: vec![Jump(Palette::UNLISTED << Jump::FLAG_BITS | Jump::UNEVEN); layout.len()],
            palette: Palette::new(layout.len()),
            unlisted: Vec::new(),
            stops: Direction::STRAIGHT.map(|way| Stops::new(layout, way)),
        };
        layout.border().for_each(|cell| jumps.stops.iter_mut().for_each(|stops| stops.set(cell, true)));
        jumps
    }

    pub(super) fn new(grid: &Grid) -> Self {
        let (layout, mut jumps) = (&grid.layout, Self::walled(&grid.layout));
        // For each cell, the scans that go on through it, and those that end there at a jump point.
        let mut fates = vec![[0_u8; 2]; layout.len()];
        // The previous cell, if the next plain cell can copy its entry.
        let mut last = None;
        layout.cells().for_each(|cell| {
            let (id, patch) = (layout.id(cell), grid.patch(layout.id(cell)));
            let is_plain = patch.is_plain() && !grid.has_portal(id);
            if is_plain && last == Some(id - 1) {
                jumps.entries[id as usize] = jumps.entries[id as usize - 1];
                fates[id as usize] = fates[id as usize - 1];
            } else if patch.centre.is_open() {
                let rules = Rules::new(grid, id, &patch);
                jumps.mark(id, cell, rules, is_plain);
                fates[id as usize] = scans_by_fate(&rules).map(|scans| Jump::live_flags(scans) as u8);
            } else {
                fates[id as usize] = [0b1111, 0];
            }
            last = (is_plain && jumps.listed(jumps.entry(id)).is_some()).then_some(id);
        });
        // A scan is live if the scan from the cell ahead is, so the cell ahead is settled first.
        let ids = layout.id(Cell::new(0, 0))..layout.id(Cell::new(layout.width as i32, layout.height as i32 - 1));
        let mut settle = |id: CellId, ways: [Direction; 2]| {
            let live = ways.map(|way| {
                let ahead = layout.step(id, way) as usize;
                let [passing, ending] = fates[ahead].map(u16::from);
                (jumps.entries[ahead].0 & passing | ending) & Jump::live_flags(Directions::only(way))
            });
            jumps.entries[id as usize].0 |= live[0] | live[1];
        };
        ids.clone().for_each(|id| settle(id, [Direction::North, Direction::West]));
        ids.rev().for_each(|id| settle(id, [Direction::South, Direction::East]));
        jumps
    }

    /// Brings one open cell up to date.
    #[inline]
    pub(super) fn update(&mut self, grid: &Grid, id: CellId, patch: &Patch, is_plain: bool) {
        let (entry, is_plain) = (self.entry(id), is_plain && !grid.has_portal(id));
        let old = self.listed(entry);
        if is_plain && entry.is_plain() && old.is_some_and(|old| old.half_tile() == patch.centre.half_tile()) {
            return;
        }
        let rules = Rules::new(grid, id, patch);
        if old != Some(&rules) || is_plain != entry.is_plain() {
            self.rewrite(&grid.layout, id, rules, is_plain);
        }
    }

    fn rewrite(&mut self, layout: &Layout, id: CellId, rules: Rules, is_plain: bool) {
        let (cell, [passing, ending]) = (layout.cell(id), scans_by_fate(&rules));
        self.mark(id, cell, rules, is_plain);
        // Scans through this cell in one direction all end alike, so the cells behind copy its live flag.
        let live = Directions(self.entry(id).live_scans().and(passing).0 | ending.0);
        for (way, stops) in Direction::STRAIGHT.into_iter().zip(&self.stops) {
            let mut behind = layout.step(id, way.opposite());
            if self.entries[behind as usize].live_scans().has(way) != live.has(way) {
                for _ in 0..stops.behind(cell) {
                    self.entries[behind as usize].0 ^= Jump::live_flags(Directions::only(way));
                    behind = layout.step(behind, way.opposite());
                }
            }
        }
    }

    #[inline]
    fn mark(&mut self, id: CellId, cell: Cell, rules: Rules, is_plain: bool) {
        let number = self.palette.number(rules);
        if number == Palette::UNLISTED {
            if self.unlisted.is_empty() {
                self.unlisted = vec![[0; 8]; self.entries.len()];
            }
            self.unlisted[id as usize] = rules.onward.map(|ways| ways.0);
        }
        let entry = &mut self.entries[id as usize];
        entry.0 = number << Jump::FLAG_BITS | if is_plain { 0 } else { Jump::UNEVEN } | entry.0 & (Jump::UNEVEN - 1);
        for (way, stops) in Direction::STRAIGHT.into_iter().zip(&mut self.stops) {
            stops.set(cell, rules.onward(way) != Directions::only(way));
        }
    }

    #[inline]
    pub fn entry(&self, id: CellId) -> Jump {
        self.entries[id as usize]
    }

    #[inline]
    fn listed(&self, entry: Jump) -> Option<&Rules> {
        self.palette.get(entry.0 >> Jump::FLAG_BITS)
    }

    /// The jump rules of an open cell.
    #[inline]
    pub fn rules(&self, grid: &Grid, id: CellId) -> Rules {
        #[cold]
        fn gather(jumps: &Jumps, grid: &Grid, id: CellId) -> Rules {
            Rules::with(grid, id, jumps.unlisted[id as usize].map(Directions))
        }
        self.listed(self.entry(id)).copied().unwrap_or_else(|| gather(self, grid, id))
    }

    /// How many cells from `first` on, up to `most`, a sweep can skip: plain cells where none of `scans` is live.
    #[inline]
    pub fn idle_cells(&self, first: CellId, stride: i32, scans: Directions, most: i32) -> i32 {
        let (entries, busy) = (&self.entries[..], Jump::live_flags(scans) | Jump::UNEVEN);
        let (mut index, mut left) = (first as usize, most);
        while entries[index].0 & busy == 0 && left > 0 {
            (index, left) = (index.wrapping_add_signed(stride as isize), left - 1);
        }
        most - left
    }

    /// The number of steps to the next stop in a straight direction.
    #[inline]
    pub fn scan(&self, from: Cell, way: Direction) -> i32 {
        self.stops[way as usize / 2].ahead(from)
    }

    pub(super) fn memory(&self) -> usize {
        size_of_val(&*self.entries) + size_of_val(&*self.unlisted) + self.palette.memory() + 4 * self.stops[0].memory()
    }
}

/// The scans that go on through a cell, and those that end there at a jump point.
fn scans_by_fate(rules: &Rules) -> [Directions; 2] {
    let passing = Directions::matching(|way| !way.is_diagonal() && rules.onward(way) == Directions::only(way));
    let offered = Directions::matching(|way| !way.is_diagonal() && rules.onward(way) != Directions::NONE);
    [passing, offered.except(passing)]
}
