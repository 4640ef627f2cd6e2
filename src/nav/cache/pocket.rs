//! Remembers why a search failed, so that other searches into or out of the same pocket are not run.

use std::collections::{BTreeSet, HashSet};

use crate::nav::{Cell, Direction, Edit, Grid, grid::CellId};

/// Cells that arrows or one-way portals let nobody leave, or nobody enter.
#[derive(Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Pocket {
    /// Sorted.
    cells: Vec<CellId>,
    no_exit: bool,
}

struct Flood {
    seen: HashSet<CellId>,
    stack: Vec<CellId>,
}

impl Flood {
    fn new(seed: CellId) -> Self {
        Self { seen: HashSet::from([seed]), stack: vec![seed] }
    }

    fn add(&mut self, cells: impl Iterator<Item = CellId>) {
        self.stack.extend(cells.filter(|&id| self.seen.insert(id)));
    }

    fn into_pocket(self, no_exit: bool) -> Pocket {
        let mut cells: Vec<_> = self.seen.into_iter().collect();
        cells.sort_unstable();
        Pocket { cells, no_exit }
    }
}

impl Pocket {
    /// The smaller of two sets that must not meet: the cells that `start` reaches, and the cells that reach `goal`.
    /// `None` if walls part the two, since the grid's regions already record that.
    pub fn between(grid: &Grid, start: Cell, goal: Cell) -> Option<Self> {
        let layout = grid.layout();
        if grid.is_walled_off(start, goal) {
            return None;
        }
        let hops_back: BTreeSet<_> = grid.hops().map(|hop| (hop.exit, hop.entry)).collect();
        let (mut forwards, mut backwards) = (Flood::new(layout.id(start)), Flood::new(layout.id(goal)));
        loop {
            let Some(id) = backwards.stack.pop() else { return Some(backwards.into_pocket(false)) };
            let sources = Direction::ALL.into_iter().map(|way| (layout.step(id, way), way.opposite()));
            backwards.add(sources.filter(|&(source, way)| grid.steps_from(source).has(way)).map(|step| step.0));
            backwards.add(hops_back.range((id, 0)..=(id, CellId::MAX)).map(|hop| hop.1));

            let Some(id) = forwards.stack.pop() else { return Some(forwards.into_pocket(true)) };
            forwards.add(grid.steps_from(id).iter().map(|way| layout.step(id, way)));
            forwards.add(grid.hops_from(id).map(|hop| hop.exit));
        }
    }

    pub fn size(&self) -> usize {
        self.cells.len()
    }

    fn holds(&self, id: CellId) -> bool {
        self.cells.binary_search(&id).is_ok()
    }

    pub fn separates(&self, grid: &Grid, start: Cell, goal: Cell) -> bool {
        let holds = |cell| self.holds(grid.layout().id(cell));
        holds(start) == self.no_exit && holds(goal) != self.no_exit
    }

    pub fn may_open(&self, grid: &Grid, edit: &Edit) -> bool {
        let id = grid.layout().id(edit.cell);
        let touches = || edit.cell.with_neighbours().into_iter().any(|cell| self.holds(grid.layout().id(cell)));
        edit.eases && (touches() || grid.hops().any(|hop| hop.entry == id || hop.exit == id))
    }
}
