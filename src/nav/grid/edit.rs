//! What one changed cell, or portal, can do to routes that were cheapest before it.

use std::collections::HashSet;

use super::{
    Change, Hop,
    cost::{self, Cost},
};
use crate::nav::{Cell, Estimate, Grid};

/// With no more eased cells than this, finding the rim of each patch is not worth the time.
const MANY_CELLS: usize = 64;

/// A change to one cell or portal.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent")]
pub(crate) struct Edit {
    pub cell: Cell,
    /// Whether the edit only adds moves, as when a wall is removed, and so breaks no route.
    pub opened: bool,
    /// Whether the edit made any move possible or cheaper.
    pub eases: bool,
    pub(in crate::nav) closed: bool,
    /// Whether only the cell's penalty changed, which leaves every line legal and rightly timed.
    pub(in crate::nav) is_penalty: bool,
    /// Where a new portal leads.
    pub(in crate::nav) exit: Option<Cell>,
}

/// How much an edit that made some move easier could shorten trips. Valid until the grid next changes.
struct Shortcut<'a> {
    grid: &'a Grid,
    /// Lower bounds on the cost to the edited cell, and onward from that cell or its portal's exit.
    to: Estimate,
    from: Estimate,
    corner_slack: Cost,
}

impl From<Change> for Edit {
    fn from(Change { cell, before, after }: Change) -> Self {
        let eases = after.is_ever_easier_than(before);
        Self { cell, opened: !before.is_open(), eases, closed: !after.is_open(), is_penalty: false, exit: None }
    }
}

impl Edit {
    pub(in crate::nav) fn with_hop(grid: &Grid, hop: Hop) -> Self {
        Self { opened: true, eases: true, exit: Some(grid.layout().cell(hop.exit)), ..Self::without_hop(grid, hop) }
    }

    pub(in crate::nav) fn without_hop(grid: &Grid, hop: Hop) -> Self {
        Self {
            cell: grid.layout().cell(hop.entry),
            opened: false,
            eases: false,
            closed: false,
            is_penalty: false,
            exit: None,
        }
    }

    /// Bounds on the trips that this edit could help, or `None` if it helps none on the grid as it stands.
    fn shortcut<'a>(&self, grid: &'a Grid) -> Option<Shortcut<'a>> {
        (self.eases && grid.ground(self.cell).is_open()).then(|| Shortcut {
            grid,
            to: Estimate::to(grid, self.cell),
            from: Estimate::from(grid, self.exit.unwrap_or(self.cell)),
            corner_slack: if self.exit.is_some() { 0 } else { corner_slack(grid, self.cell) },
        })
    }
}

impl Shortcut<'_> {
    /// A lower bound on any trip that the edit has made possible or cheaper: to `goal`, or else to anywhere.
    #[inline]
    fn cheapest_through(&self, start: Cell, goal: Option<Cell>) -> Cost {
        let onward = goal.map_or(0, |goal| self.from.at(self.grid, goal));
        (self.to.at(self.grid, start) + onward).saturating_sub(self.corner_slack)
    }
}

/// The cells that a batch of edits has made easier. Only the rim of a patch and its portals need checking, since a trip
/// that starts outside must enter by one of those.
pub(in crate::nav) struct Eased<'a> {
    entrances: Vec<Shortcut<'a>>,
    inside: HashSet<Cell>,
}

impl<'a> Eased<'a> {
    pub fn new(grid: &'a Grid, edits: &[Edit]) -> Self {
        let eased = edits.iter().filter(|edit| edit.eases);
        let mut inside = HashSet::new();
        if eased.clone().count() > MANY_CELLS {
            let all: HashSet<_> =
                eased.clone().map(|edit| edit.cell).filter(|&cell| grid.ground(cell).is_open()).collect();
            inside.extend(all.iter().filter(|cell| cell.with_neighbours().iter().all(|near| all.contains(near))));
            grid.portals().iter().flat_map(|portal| [portal.from, portal.to]).for_each(|end| _ = inside.remove(&end));
        }
        let entrances =
            eased.filter(|edit| !inside.contains(&edit.cell)).filter_map(|edit| edit.shortcut(grid)).collect();
        Self { entrances, inside }
    }

    /// A lower bound on any trip that the edits have made possible or cheaper: to `goal`, or else to anywhere.
    #[inline]
    pub fn cheapest(&self, start: Cell, goal: Option<Cell>) -> Cost {
        if !self.inside.is_empty() && self.inside.contains(&start) {
            return 0;
        }
        self.entrances.iter().map(|shortcut| shortcut.cheapest_through(start, goal)).min().unwrap_or(Cost::MAX)
    }
}

/// A new route either enters an eased cell or steps diagonally past it. This is the most that
/// entering the cell can cost beyond stepping past.
fn corner_slack(grid: &Grid, cell: Cell) -> Cost {
    let cheapest = grid.cheapest_half_tile();
    2 * (grid.weighted(cell).half_tile() + cheapest - cost::diagonal(cheapest))
}

/// Like [`Shortcut::cheapest_through`], for one trip and any of these cells.
pub(in crate::nav) fn cheapest_by_way_of(
    grid: &Grid,
    cells: impl Iterator<Item = Cell>,
    start: Cell,
    goal: Cell,
) -> Option<Cost> {
    let mut cells = cells.peekable();
    let (from_start, to_goal) = cells.peek().map(|_| (Estimate::from(grid, start), Estimate::to(grid, goal)))?;
    cells
        .map(|cell| (from_start.at(grid, cell) + to_goal.at(grid, cell)).saturating_sub(corner_slack(grid, cell)))
        .min()
}
