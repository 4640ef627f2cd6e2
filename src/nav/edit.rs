//! What one changed cell can do to routes that were cheapest before it.

use super::{
    Cell, Grid, Ground, Route,
    cost::{self, Cost},
    estimate::Estimate,
    grid::Layout,
};

/// A change to one cell, judged against the grid that has it.
#[derive(Clone)]
pub(crate) struct Edit {
    pub cell: Cell,
    /// Whether it was a wall, and so lay on nobody's way.
    pub opened: bool,
    closed: bool,
    easing: Option<Easing>,
}

/// How much a change that made some move easier could help.
#[derive(Clone)]
struct Easing {
    /// Bounds on getting to the cell, and on from it.
    to: Estimate,
    from: Estimate,
    /// The most that going through the cell costs beyond stepping diagonally past it.
    detour: Cost,
    layout: Layout,
}

impl Edit {
    pub(super) fn new(grid: &Grid, cell: Cell, before: Ground) -> Self {
        let after = grid.ground(cell);
        let cheapest = grid.cheapest_half_tile();
        let easing = after.is_ever_easier_than(before).then(|| Easing {
            to: Estimate::to(grid, cell),
            from: Estimate::from(grid, cell),
            detour: 2 * (after.half_tile() + cheapest - cost::diagonal(cheapest)),
            layout: *grid.layout(),
        });
        Self { cell, opened: !before.is_open(), closed: !after.is_open(), easing }
    }

    /// Whether the change made any move possible or cheaper.
    pub fn eases(&self) -> bool {
        self.easing.is_some()
    }

    /// Whether a trip between two cells could now cost less than `cost`, thanks to this change.
    pub fn could_beat(&self, start: Cell, goal: Cell, cost: f64) -> bool {
        // A new route either enters the cell or steps diagonally past it.
        self.easing.as_ref().is_some_and(|Easing { to, from, detour, layout }| {
            let through = to.at(layout.id(start), start) + from.at(layout.id(goal), goal);
            cost::to_tiles(through.saturating_sub(*detour)) < cost
        })
    }

    /// Whether `route` may now be illegal, mispriced or beaten.
    pub(super) fn outdates(&self, route: &Route) -> bool {
        self.could_beat(route.start(), route.goal(), route.cost())
            || (!self.opened && route.visits(self.cell))
            || (self.closed && route.grazes(self.cell))
    }
}
