//! The heuristic: the cost of a trip if the whole map were its cheapest ground, portals included.

use super::{
    Cell, Grid, Movement,
    cost::{self, Cost},
};

/// How many portals an estimate follows one by one. One cap stands in for all the rest.
const TRACKED_HOPS: usize = 16;

/// A lower bound on the cost between any cell and one anchor. It is consistent: no step or hop
/// lowers it by more than it costs, so a search never reopens a node.
#[derive(Clone, Default)]
pub(super) struct Estimate {
    anchor: Cell,
    straight: Cost,
    /// What a diagonal step costs beyond a straight one.
    diagonal_extra: Cost,
    /// Portal entries, with the bound from each to the anchor.
    shortcuts: Vec<(Cell, Cost)>,
    cap: Cost,
}

impl Estimate {
    /// Bounds trips that end at `goal`.
    pub fn to(grid: &Grid, goal: Cell) -> Self {
        Self::new(grid, goal, |entry, exit| (entry, exit))
    }

    /// Bounds trips that begin at `start`.
    pub fn from(grid: &Grid, start: Cell) -> Self {
        Self::new(grid, start, |entry, exit| (exit, entry))
    }

    fn new(grid: &Grid, anchor: Cell, far_and_near: fn(Cell, Cell) -> (Cell, Cell)) -> Self {
        let half = grid.cheapest_half_tile();
        let diagonal_extra = match grid.movement() {
            Movement::Eight => 2 * (cost::diagonal(half) - half),
            Movement::Four => 2 * half,
        };
        let mut estimate = Self { anchor, straight: 2 * half, diagonal_extra, shortcuts: Vec::new(), cap: Cost::MAX };

        // Dijkstra over the portals, outwards from the anchor, so that chains of them count.
        let mut pending: Vec<_> = grid
            .hops()
            .map(|hop| {
                let (far, near) = far_and_near(grid.layout().cell(hop.entry), grid.layout().cell(hop.exit));
                (hop.cost + estimate.walk(near, anchor), far, near, hop.cost)
            })
            .collect();
        while let Some(cheapest) = (0..pending.len()).min_by_key(|&index| pending[index].0) {
            let (bound, entry, ..) = pending.swap_remove(cheapest);
            if estimate.shortcuts.len() == TRACKED_HOPS {
                estimate.cap = bound;
                break;
            }
            if bound < estimate.at(entry) {
                estimate.shortcuts.push((entry, bound));
                for (other, _, near, cost) in &mut pending {
                    *other = (*other).min(*cost + estimate.walk(*near, entry) + bound);
                }
            }
            pending.retain(|&(_, far, near, cost)| cost < estimate.walk(far, near));
        }
        estimate
    }

    #[inline]
    pub fn at(&self, cell: Cell) -> Cost {
        let direct = self.walk(cell, self.anchor).min(self.cap);
        self.shortcuts.iter().fold(direct, |best, &(entry, rest)| best.min(self.walk(cell, entry) + rest))
    }

    /// What two straight steps cost beyond the diagonal step that they go round.
    pub fn corner_detour(&self) -> Cost {
        self.straight - self.diagonal_extra
    }

    fn walk(&self, a: Cell, b: Cell) -> Cost {
        let (dx, dy) = (Cost::from(a.x.abs_diff(b.x)), Cost::from(a.y.abs_diff(b.y)));
        dx.max(dy) * self.straight + dx.min(dy) * self.diagonal_extra
    }
}
