use crate::nav::Cell;

/// Hears what a search does. `()` hears nothing and compiles to nothing.
pub(crate) trait Watch {
    fn opened(&mut self, _cell: Cell, _parent: Cell) {}
    fn closed(&mut self, _cell: Cell) {}
}

impl Watch for () {}

/// A record of one search.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Trace {
    /// Each cell put on the open list, with the cell that it was reached from, in order.
    pub opened: Vec<(Cell, Cell)>,
    /// Each cell expanded, in order.
    pub closed: Vec<Cell>,
}

impl Watch for Trace {
    fn opened(&mut self, cell: Cell, parent: Cell) {
        self.opened.push((cell, parent));
    }

    fn closed(&mut self, cell: Cell) {
        self.closed.push(cell);
    }
}
