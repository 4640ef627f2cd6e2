//! The heuristic: the cost of a trip if the whole map were its cheapest ground, portals included,
//! or what the landmarks say if that is more.

use std::sync::Arc;

use super::{
    Algorithm, Cell, Grid, Movement,
    cost::{self, Cost},
    grid::{CellId, LandmarkDistances, LandmarkTable},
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
    /// With the anchor's own distances.
    landmarks: Option<(Arc<LandmarkTable>, LandmarkDistances)>,
}

impl Estimate {
    pub fn for_search(grid: &Grid, algorithm: Algorithm, goal: Cell) -> Self {
        match algorithm {
            Algorithm::Auto => Self::to(grid, goal),
            Algorithm::Jps | Algorithm::AStar => Self::by_distance(grid, goal, |entry, exit| (entry, exit)),
            Algorithm::Dijkstra => Self::default(),
        }
    }

    /// Bounds trips that end at `goal`.
    pub fn to(grid: &Grid, goal: Cell) -> Self {
        Self::new(grid, goal, |entry, exit| (entry, exit))
    }

    /// Bounds trips that begin at `start`.
    pub fn from(grid: &Grid, start: Cell) -> Self {
        Self::new(grid, start, |entry, exit| (exit, entry))
    }

    fn new(grid: &Grid, anchor: Cell, far_and_near: fn(Cell, Cell) -> (Cell, Cell)) -> Self {
        let known = grid.landmark_table().map(|table| (Arc::clone(table), *table.distances(grid.layout().id(anchor))));
        let landmarks = known.filter(|known| known.1 != LandmarkDistances::NONE);
        // Following portals one by one is slow, and adds little to what landmarks know of them.
        let is_enough = landmarks.is_some() && grid.hops().next().is_some();
        Self { landmarks, ..if is_enough { Self::default() } else { Self::by_distance(grid, anchor, far_and_near) } }
    }

    pub fn by_distance(grid: &Grid, anchor: Cell, far_and_near: fn(Cell, Cell) -> (Cell, Cell)) -> Self {
        let half = grid.cheapest_half_tile();
        let diagonal_extra = match grid.movement() {
            Movement::Eight => 2 * (cost::diagonal(half) - half),
            Movement::Four => 2 * half,
        };
        let mut estimate = Self { anchor, straight: 2 * half, diagonal_extra, cap: Cost::MAX, ..Self::default() };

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
            if bound < estimate.distance(entry) {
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
    pub fn at(&self, id: CellId, cell: Cell) -> Cost {
        self.distance(cell).max(self.landmarks.as_ref().map_or(0, |(table, anchor)| table.bound(id, anchor)))
    }

    #[inline]
    fn distance(&self, cell: Cell) -> Cost {
        let direct = self.walk(cell, self.anchor).min(self.cap);
        self.shortcuts.iter().fold(direct, |best, &(entry, rest)| best.min(self.walk(cell, entry) + rest))
    }

    fn walk(&self, a: Cell, b: Cell) -> Cost {
        let (dx, dy) = (Cost::from(a.x.abs_diff(b.x)), Cost::from(a.y.abs_diff(b.y)));
        dx.max(dy) * self.straight + dx.min(dy) * self.diagonal_extra
    }
}
