//! What can be seen. Sight crosses open ground and stops at walls, unless a cell says otherwise.

use glam::Vec2;

use super::Grid;
use crate::nav::{Cell, pieces};

/// Whether every cell on the line between two points `is_clear`. A line that only touches a corner passes it.
pub(crate) fn is_view_clear(from: Vec2, to: Vec2, is_clear: impl Fn(Cell) -> bool) -> bool {
    pieces(from, to).all(|(cell, _)| is_clear(cell))
}

impl Grid {
    /// Whether nothing hides one cell's centre from another's. What is on the two cells themselves does not count.
    pub fn has_line_of_sight(&self, from: Cell, to: Cell) -> bool {
        let is_clear = |cell: Cell| cell == from || cell == to || self.is_clear(cell);
        self.contains(from) && self.contains(to) && is_view_clear(from.centre(), to.centre(), is_clear)
    }

    /// Says that sight crosses a cell, as it does water, or that it does not, as in smoke. With `None`, sight crosses
    /// the cell whenever that is open. Does nothing off the map.
    pub fn set_see_through(&mut self, cell: Cell, is_see_through: Option<bool>) {
        if self.contains(cell) && self.see_through(cell) != is_see_through {
            self.see_through.resize(self.layout.len(), None);
            self.see_through[self.layout.id(cell) as usize] = is_see_through;
        }
    }

    pub(in crate::nav) fn see_through(&self, cell: Cell) -> Option<bool> {
        *self.see_through.get(self.contains(cell).then(|| self.layout.id(cell) as usize)?)?
    }

    pub(in crate::nav) fn is_clear(&self, cell: Cell) -> bool {
        self.see_through(cell).unwrap_or_else(|| self.ground(cell).is_open())
    }
}
