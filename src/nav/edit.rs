//! What one changed cell, or portal, can do to routes that were cheapest before it.

use super::{
    Cell, Grid, Ground, Route,
    cost::{self, Cost},
    estimate::Estimate,
    grid::{Hop, Layout},
};

/// A change to one cell, judged against the grid that has it.
#[derive(Clone)]
pub(crate) struct Edit {
    pub cell: Cell,
    /// Whether it only adds ways, as when a wall goes, and so breaks no route.
    pub opened: bool,
    pub(super) closed: bool,
    easing: Option<Easing>,
}

/// How much a change that made some move easier could help.
#[derive(Clone)]
struct Easing {
    /// Bounds on getting to the cell, and on from it.
    to: Estimate,
    from: Estimate,
    detour: Cost,
    layout: Layout,
}

impl Edit {
    pub(super) fn new(grid: &Grid, cell: Cell, before: Ground) -> Self {
        let after = grid.ground(cell);
        let easing = after.is_ever_easier_than(before).then(|| Easing {
            to: Estimate::to(grid, cell),
            from: Estimate::from(grid, cell),
            detour: detour(grid, cell),
            layout: *grid.layout(),
        });
        Self { cell, opened: !before.is_open(), closed: !after.is_open(), easing }
    }

    pub(super) fn with_hop(grid: &Grid, hop: Hop) -> Self {
        let [entry, exit] = [hop.entry, hop.exit].map(|end| grid.layout().cell(end));
        let easing = Easing {
            to: Estimate::to(grid, entry),
            from: Estimate::from(grid, exit),
            detour: 0,
            layout: *grid.layout(),
        };
        Self { cell: entry, opened: true, closed: false, easing: Some(easing) }
    }

    pub(super) fn without_hop(grid: &Grid, hop: Hop) -> Self {
        Self { cell: grid.layout().cell(hop.entry), opened: false, closed: false, easing: None }
    }

    /// Whether the change made any move possible or cheaper.
    pub fn eases(&self) -> bool {
        self.easing.is_some()
    }

    /// A lower bound on any trip that this change has made possible or cheaper.
    pub(super) fn cheapest_through(&self, start: Cell, goal: Cell) -> Option<Cost> {
        let Easing { to, from, detour, layout } = self.easing.as_ref()?;
        Some((to.at(layout.id(start), start) + from.at(layout.id(goal), goal)).saturating_sub(*detour))
    }

    /// Whether `route` may now be illegal, mispriced or beaten.
    pub(super) fn outdates(&self, route: &Route) -> bool {
        self.cheapest_through(route.start(), route.goal()).is_some_and(|cheapest| cheapest < route.fixed_cost())
            || route.first_run_touching(self).is_some()
    }
}

/// A new route either enters an eased cell or steps diagonally past it. This is the most that the
/// first costs beyond the second.
fn detour(grid: &Grid, cell: Cell) -> Cost {
    let cheapest = grid.cheapest_half_tile();
    2 * (grid.ground(cell).half_tile() + cheapest - cost::diagonal(cheapest))
}

/// Like [`Edit::cheapest_through`], for one trip and any of these cells.
pub(super) fn cheapest_by_way_of(
    grid: &Grid,
    cells: impl Iterator<Item = Cell>,
    start: Cell,
    goal: Cell,
) -> Option<Cost> {
    let mut cells = cells.peekable();
    let (from_start, to_goal) = cells.peek().map(|_| (Estimate::from(grid, start), Estimate::to(grid, goal)))?;
    let through = |cell| {
        let id = grid.layout().id(cell);
        (from_start.at(id, cell) + to_goal.at(id, cell)).saturating_sub(detour(grid, cell))
    };
    cells.map(through).min()
}
