//! The best known way to each cell, and which cells are still open.

use serde_big_array::Array;

use super::OpenList;
use crate::nav::{Cell, Cost, Direction, Grid, grid::Tiling};

/// How a node was reached.
#[derive(Clone, Copy)]
pub(crate) struct Predecessor {
    pub parent: Cell,
    /// The direction of the last step, or `None` at the start and after a portal.
    pub arrival: Option<Direction>,
}

#[derive(Clone, Copy, Default, serde::Serialize, serde::Deserialize)]
struct Node {
    cost: Cost,
    parent: [u16; 2],
    arrival: Option<Direction>,
    closed: bool,
}

const _: () = assert!(size_of::<Node>() == 16);

/// Where one tile's nodes are, and which of them this search has written.
#[derive(Clone, Copy, Default, serde::Serialize, serde::Deserialize)]
struct Tile {
    seen: u64,
    page: u32,
}

/// A tile gets a page of nodes when a search first enters it. So a search's memory follows its
/// size and not the map's, and the next search finds the same pages still in the cache.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Frontier<O> {
    tiling: Tiling,
    tiles: Vec<Tile>,
    pages: Vec<Array<Node, { Tiling::CELLS }>>,
    /// The tile of each page that is in use.
    owners: Vec<u32>,
    pub open: O,
}

impl<O: OpenList> Frontier<O> {
    /// Forgets every node.
    pub fn reset(&mut self, grid: &Grid) {
        self.owners.drain(..).for_each(|tile| self.tiles[tile as usize].seen = 0);
        self.tiling = grid.layout().tiling();
        self.tiles.resize(self.tiling.len() / Tiling::CELLS, Tile::default());
    }

    /// Allocates enough memory for all but the longest searches.
    pub fn reserve(&mut self, grid: &Grid) {
        self.reset(grid);
        self.pages.resize(self.pages.len().max(self.tiles.len().min(1024)), Array([Node::default(); _]));
    }

    /// If this is the best way to `cell` so far, records it, opens the cell and returns the heuristic's estimate.
    #[inline(always)]
    #[expect(clippy::inline_always, reason = "measured: it runs for every successor")]
    pub fn offer(&mut self, grid: &Grid, cell: Cell, cost: Cost, link: Predecessor) -> Option<Cost> {
        let index = self.tiling.index(cell);
        let (tile, place) = (&mut self.tiles[index / Tiling::CELLS], index % Tiling::CELLS);
        if tile.seen == 0 {
            tile.page = self.owners.len() as u32;
            self.owners.push((index / Tiling::CELLS) as u32);
            if self.pages.len() < self.owners.len() {
                self.pages.push(Array([Node::default(); _]));
            }
        }
        let node = &mut self.pages[tile.page as usize][place];
        if tile.seen >> place & 1 == 1 && (node.cost <= cost || node.closed || !self.open.relaxes()) {
            return None;
        }
        tile.seen |= 1 << place;
        let parent = [link.parent.x as u16, link.parent.y as u16];
        *node = Node { cost, parent, arrival: link.arrival, closed: false };
        let left = self.open.estimate(grid, cell, cost);
        self.open.push(cell, cost, left);
        Some(left)
    }

    #[inline]
    pub fn close_best(&mut self) -> Option<Cell> {
        loop {
            let cell = self.open.pop()?;
            let (page, place) = self.find(cell);
            if !std::mem::replace(&mut self.pages[page][place].closed, true) {
                return Some(cell);
            }
        }
    }

    /// Pushes every open node again. Call this after resetting the open list.
    pub fn reopen(&mut self, grid: &Grid) {
        for (&tile, page) in self.owners.iter().zip(&self.pages) {
            for (place, node) in page.iter().enumerate() {
                if self.tiles[tile as usize].seen >> place & 1 == 1 && !node.closed {
                    let cell = self.tiling.cell(tile as usize * Tiling::CELLS + place);
                    self.open.push(cell, node.cost, self.open.estimate(grid, cell, node.cost));
                }
            }
        }
    }

    #[inline]
    fn find(&self, cell: Cell) -> (usize, usize) {
        let index = self.tiling.index(cell);
        (self.tiles[index / Tiling::CELLS].page as usize, index % Tiling::CELLS)
    }

    /// The cost and predecessor of the best way found to a cell, which must have been offered.
    #[inline]
    pub fn best_way_to(&self, cell: Cell) -> (Cost, Predecessor) {
        let (page, place) = self.find(cell);
        let Node { cost, parent: [x, y], arrival, .. } = self.pages[page][place];
        (cost, Predecessor { parent: Cell::new(x.into(), y.into()), arrival })
    }

    /// The cost so far of a cell and whether it is closed, if it has been offered.
    pub fn status(&self, cell: Cell) -> Option<(Cost, bool)> {
        let (page, place) = self.find(cell);
        let is_seen = self.tiles[self.tiling.index(cell) / Tiling::CELLS].seen >> place & 1 == 1;
        is_seen.then(|| (self.pages[page][place].cost, self.pages[page][place].closed))
    }

    #[cfg(test)]
    pub fn memory(&self) -> usize {
        size_of_val(&*self.tiles) + size_of_val(&*self.pages) + size_of_val(&*self.owners)
    }
}
