use crate::nav::{Cell, Cost, cost};

/// Is told of each step of a search. The `()` observer compiles to nothing.
pub(crate) trait Observer {
    fn opened(&mut self, _cell: Cell, _parent: Cell, _cost: Cost, _estimate: Cost) {}
    fn closed(&mut self, _cell: Cell) {}
    fn scanned(&mut self, _from: Cell, _to: Cell) {}
}

impl Observer for () {}

/// One thing that a search did.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum SearchEvent {
    /// Put a cell on the open list, with its cost so far and its estimate of the rest.
    Opened {
        cell: Cell,
        parent: Cell,
        g: f32,
        h: f32,
    },
    Closed(Cell),
    /// Looked along a line for jump points.
    Scanned(Cell, Cell),
}

/// A record of one search, in order.
#[derive(Clone, Debug, Default)]
pub(crate) struct Trace(pub Vec<SearchEvent>);

impl Trace {
    pub fn opened(&self) -> impl Iterator<Item = Cell> {
        self.0.iter().filter_map(|event| if let SearchEvent::Opened { cell, .. } = event { Some(*cell) } else { None })
    }

    pub fn closed(&self) -> impl Iterator<Item = Cell> {
        self.0.iter().filter_map(|event| if let SearchEvent::Closed(cell) = event { Some(*cell) } else { None })
    }
}

impl Observer for Trace {
    fn opened(&mut self, cell: Cell, parent: Cell, cost: Cost, estimate: Cost) {
        let [g, h] = [cost, estimate].map(|cost| cost::to_tiles(cost) as f32);
        self.0.push(SearchEvent::Opened { cell, parent, g, h });
    }

    fn closed(&mut self, cell: Cell) {
        self.0.push(SearchEvent::Closed(cell));
    }

    fn scanned(&mut self, from: Cell, to: Cell) {
        self.0.push(SearchEvent::Scanned(from, to));
    }
}
