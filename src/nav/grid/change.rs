//! Changing cells, and updating the tables that are derived from them.

use super::{CellId, Grid, Jumps, Patch};
use crate::nav::{Cell, Direction, Directions, Ground};

/// One cell's change of weighted ground.
#[derive(Clone, Copy)]
pub(in crate::nav) struct Change {
    pub cell: Cell,
    pub before: Ground,
    pub after: Ground,
}

impl Grid {
    /// Changes one cell and returns its old ground. Does nothing off the map.
    pub fn set(&mut self, cell: Cell, ground: Ground) -> Ground {
        let before = self.ground(cell);
        self.set_all([(cell, ground)]);
        before
    }

    /// Changes many cells, more quickly than one at a time. Those off the map are skipped.
    pub fn set_all(&mut self, changes: impl IntoIterator<Item = (Cell, Ground)>) {
        self.change(changes);
    }

    /// Like [`Self::set_all`], and lists the changes that were made.
    pub(in crate::nav) fn change(&mut self, cells: impl IntoIterator<Item = (Cell, Ground)>) -> Vec<Change> {
        let mut changes = Vec::with_capacity(64);
        cells.into_iter().for_each(|(cell, bare)| {
            if self.ground(cell) != bare && self.contains(cell) {
                let id = self.layout.id(cell);
                let after = self.penalties.weigh(id, bare);
                let before = std::mem::replace(&mut self.ground[id as usize], after);
                changes.push(Change { cell, before, after });
            }
        });
        self.follow(&changes);
        self.wear_landmarks(changes.len());
        changes
    }

    pub(super) fn follow(&mut self, changes: &[Change]) {
        for alike in changes.chunk_by(|a, b| (a.before, a.after) == (b.before, b.after)) {
            self.count(alike[0].before, -(alike.len() as i32));
            self.count(alike[0].after, alike.len() as i32);
        }
        for change in changes {
            let id = self.layout.id(change.cell);
            let bare = self.penalties.bare(id).unwrap_or(change.after);
            if self.ideal.note(self.layout.len(), id, [change.before, change.after], bare) {
                self.ideal_eased_at(id);
            }
        }

        // Cells side by side that opened or closed alike are dealt with as one.
        let openness = |change: &Change| (change.before.is_open(), change.after.is_open());
        let mut stale = Vec::with_capacity(64);
        for row in changes.chunk_by(|a, b| b.cell == a.cell.step(Direction::East, 1) && openness(a) == openness(b)) {
            match (self.regions.get_mut(), openness(&row[0])) {
                (Some(regions), (false, true)) => regions.open(row[0].cell, row.len()),
                (Some(regions), (true, false)) => regions.close(row[0].cell, row.len()),
                _ => {}
            }
            let corners = [Direction::NorthWest, Direction::West, Direction::SouthWest];
            let firsts = corners.map(|way| self.layout.step(self.layout.id(row[0].cell), way));
            stale.extend(firsts.map(|first| first..first + row.len() as CellId + 2));
        }
        stale.sort_unstable_by_key(|ids| ids.start);
        let mut done = 0;
        self.derive(stale.into_iter().flat_map(|ids| {
            let fresh = ids.start.max(done)..ids.end;
            done = done.max(ids.end);
            fresh
        }));
    }

    /// Changes cells in order for the length of a search, and puts each one's old ground in the list. Regions and
    /// landmarks are not updated, so the cells must be changed back.
    pub(in crate::nav) fn swap_grounds(&mut self, cells: &mut [(Cell, Ground)]) {
        for (cell, ground) in &mut *cells {
            self.count(*ground, 1);
            std::mem::swap(&mut self.ground[self.layout.id(*cell) as usize], ground);
            self.count(*ground, -1);
        }
        let mut stale: Vec<_> =
            cells.iter().flat_map(|own| own.0.with_neighbours()).map(|near| self.layout.id(near)).collect();
        stale.sort_unstable();
        stale.dedup();
        self.derive(stale);
    }

    pub(super) fn count(&mut self, ground: Ground, change: i32) {
        if ground.arrow().is_some() {
            self.arrows = self.arrows.wrapping_add_signed(change);
        }
        if ground.is_open() {
            let cells = self.cost_counts.entry(ground.half_tile()).or_default();
            *cells = cells.wrapping_add_signed(change);
            if *cells == 0 {
                self.cost_counts.remove(&ground.half_tile());
            }
        }
    }

    /// Recomputes these cells' steps, walls and jump entries from their own ground and their neighbours'.
    pub(super) fn derive(&mut self, ids: impl IntoIterator<Item = CellId>) {
        let mut jumps: Option<Jumps> = self.jumps.take();
        let every_step = Patch::OPEN.steps(self.movement);
        ids.into_iter().for_each(|id| {
            let index = id as usize;
            if !self.ground_at(id).is_open() {
                (self.steps[index], self.walls[index]) = (Directions::NONE, Directions::NONE);
                return;
            }
            let patch = self.patch(id);
            let is_plain = patch.is_plain();
            (self.steps[index], self.walls[index]) =
                if is_plain { (every_step, Directions::NONE) } else { (patch.steps(self.movement), patch.walls()) };
            if let Some(jumps) = &mut jumps {
                jumps.update(self, id, &patch, is_plain);
            }
        });
        self.jumps = jumps.map(Into::into).unwrap_or_default();
    }
}
