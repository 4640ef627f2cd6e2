//! What one changed cell can do to routes that were cheapest before it.

use super::{Cell, Grid, Ground, Route, cost, estimate::Estimate};

/// A change to one cell, judged against the grid that has it.
#[derive(Clone)]
pub(crate) struct Edit {
    pub cell: Cell,
    closed: bool,
    /// Bounds on getting to the cell and on from it, if the change made any move easier.
    easing: Option<(Estimate, Estimate)>,
}

impl Edit {
    pub(super) fn new(grid: &Grid, cell: Cell, before: Ground) -> Self {
        let after = grid.ground(cell);
        let easing = after.is_ever_easier_than(before).then(|| (Estimate::to(grid, cell), Estimate::from(grid, cell)));
        Self { cell, closed: !after.is_open(), easing }
    }

    /// Whether the change made any move possible or cheaper.
    pub fn eases(&self) -> bool {
        self.easing.is_some()
    }

    /// Whether a trip between two cells could now cost less than `cost`, thanks to this change.
    pub fn could_beat(&self, start: Cell, goal: Cell, cost: f64) -> bool {
        // A new route either enters the cell or steps diagonally past it.
        self.easing.as_ref().is_some_and(|(to, from)| {
            cost::to_tiles((to.at(start) + from.at(goal)).saturating_sub(to.corner_detour())) < cost
        })
    }

    /// Whether `route` may now be illegal, mispriced or beaten.
    pub(super) fn outdates(&self, route: &Route) -> bool {
        self.could_beat(route.start(), route.goal(), route.cost())
            || route.visits(self.cell)
            || (self.closed && route.grazes(self.cell))
    }
}
