//! Changing cells, and working out again what follows from them.

use super::{Grid, patch::Patch};
use crate::nav::{Cell, Ground, direction::Direction};

impl Grid {
    /// Changes one cell and returns what it was. Does nothing off the map.
    pub fn set(&mut self, cell: Cell, ground: Ground) -> Ground {
        let before = self.ground(cell);
        self.set_all([(cell, ground)]);
        before
    }

    /// Changes many cells, more quickly than one at a time. Those off the map are skipped.
    pub fn set_all(&mut self, changes: impl IntoIterator<Item = (Cell, Ground)>) {
        let (mut stale, mut closed) = (Vec::new(), Vec::new());
        for (cell, ground) in changes {
            let before = self.ground(cell);
            if before == ground || !self.contains(cell) {
                continue;
            }
            let id = self.layout.id(cell);
            self.ground[id as usize] = ground;
            self.count(before, -1);
            self.count(ground, 1);
            self.landmarks.note(id, before, ground);
            match (before.is_open(), ground.is_open()) {
                (false, true) => self.regions.open(&self.layout, id),
                (true, false) => closed.push(id),
                _ => {}
            }
            for near in cell.with_neighbours() {
                if self.contains(near) && !std::mem::replace(&mut self.stale[self.layout.id(near) as usize], true) {
                    stale.push(near);
                }
            }
        }
        // Closing last spares the regions splits that the same batch would mend.
        closed.retain(|&id| !self.ground[id as usize].is_open());
        self.regions.close_all(&self.layout, closed);
        for cell in stale {
            self.stale[self.layout.id(cell) as usize] = false;
            self.derive(cell);
        }
    }

    /// Changes a cell for a search's eyes alone, and returns what it was. Regions and landmarks are
    /// left as they are, so it must be changed back.
    pub(in crate::nav) fn swap_ground(&mut self, cell: Cell, ground: Ground) -> Ground {
        let before = std::mem::replace(&mut self.ground[self.layout.id(cell) as usize], ground);
        self.count(before, -1);
        self.count(ground, 1);
        let layout = self.layout;
        cell.with_neighbours().into_iter().filter(|&near| layout.contains(near)).for_each(|near| self.derive(near));
        before
    }

    pub(super) fn count(&mut self, ground: Ground, change: i32) {
        if ground.is_open() {
            let cells = self.cost_counts.entry(ground.half_tile()).or_default();
            *cells = cells.wrapping_add_signed(change);
            if *cells == 0 {
                self.cost_counts.remove(&ground.half_tile());
            }
        }
    }

    /// Works out everything that follows from a cell's own ground and its neighbours'.
    pub(super) fn derive(&mut self, cell: Cell) {
        let id = self.layout.id(cell);
        let row = |way| self.row_of_three(self.layout.step(id, way));
        let (above, level, below) = (row(Direction::NorthWest), row(Direction::West), row(Direction::SouthWest));
        let around = [above[1], above[2], level[2], below[2], below[1], below[0], level[0], above[0]];
        let mut rules = Patch::new(level[1], around).rules(self.movement);
        if !self.hops_listed_from(id).is_empty() {
            rules.halt_every_jump();
        }
        self.steps[id as usize] = rules.steps;
        self.walls[id as usize] = rules.walls;
        self.jumps.set(&self.layout, cell, rules.onward);
    }
}
