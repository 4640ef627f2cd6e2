//! The heuristic: the cost of a trip if the whole map were its cheapest ground, portals included,
//! or what the landmarks say if that is more.

use crate::nav::{
    Algorithm, Cell, Cost, Grid, Movement, cost,
    grid::{Hop, LandmarkBound},
};

/// How many portals an estimate follows one by one. A single cap on the estimate covers all the others.
const TRACKED_HOPS: usize = 16;

/// A lower bound on the cost between any cell and one anchor. It is consistent: no step or hop
/// lowers it by more than it costs, so a search never reopens a node. It holds until the grid or
/// its landmarks change.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Estimate {
    distance: Option<Distance>,
    landmarks: Option<LandmarkBound>,
}

/// Which end of a trip an estimate's fixed cell, its anchor, is.
#[derive(Clone, Copy)]
pub(crate) enum End {
    Start,
    Goal,
}

impl End {
    /// The hop as seen on the way to the anchor.
    pub fn towards(self, hop: Hop) -> Hop {
        match self {
            Self::Start => hop.reversed(),
            Self::Goal => hop,
        }
    }
}

impl Estimate {
    pub fn for_search(grid: &Grid, algorithm: Algorithm, goal: Cell) -> Self {
        match algorithm {
            Algorithm::Auto => Self::to(grid, goal),
            Algorithm::Jps | Algorithm::AStar => Self::by_distance(grid, goal, End::Goal),
            Algorithm::Dijkstra => Self::default(),
        }
    }

    /// Bounds trips that end at `goal`.
    pub fn to(grid: &Grid, goal: Cell) -> Self {
        Self::new(grid, goal, End::Goal)
    }

    /// Bounds trips that begin at `start`.
    pub fn from(grid: &Grid, start: Cell) -> Self {
        Self::new(grid, start, End::Start)
    }

    fn new(grid: &Grid, anchor: Cell, end: End) -> Self {
        let landmarks = grid.landmark_table().and_then(|table| table.bound(grid, anchor, end));
        // Following portals one by one is slow, and adds little to what landmarks know of them.
        let is_enough = landmarks.is_some() && grid.hops().next().is_some();
        Self { landmarks, distance: (!is_enough).then(|| Distance::new(grid, anchor, end)) }
    }

    pub fn by_distance(grid: &Grid, anchor: Cell, end: End) -> Self {
        Self { distance: Some(Distance::new(grid, anchor, end)), landmarks: None }
    }

    #[inline(always)]
    #[expect(clippy::inline_always, reason = "measured: the call costs a fifth as much as the work")]
    pub fn at(&self, grid: &Grid, cell: Cell) -> Cost {
        let by_landmarks = match (&self.landmarks, grid.landmark_table()) {
            (Some(bound), Some(table)) => bound.at(table, cell),
            _ => 0,
        };
        self.distance.as_ref().map_or(by_landmarks, |distance| distance.at(cell).max(by_landmarks))
    }
}

/// The octile distance over the map's cheapest ground, by way of any chain of portals.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Distance {
    anchor: Cell,
    straight: Cost,
    /// What a diagonal step costs beyond a straight one.
    diagonal_extra: Cost,
    /// Portal entries, with the bound from each to the anchor.
    shortcuts: Vec<(Cell, Cost)>,
    cap: Cost,
}

impl Distance {
    fn new(grid: &Grid, anchor: Cell, end: End) -> Self {
        let half = grid.cheapest_half_tile();
        let diagonal_extra = match grid.movement() {
            Movement::Eight => 2 * (cost::diagonal(half) - half),
            Movement::Four => 2 * half,
        };
        let mut distance = Self { anchor, straight: 2 * half, diagonal_extra, shortcuts: Vec::new(), cap: Cost::MAX };

        // Dijkstra over the portals, outwards from the anchor, so that chains of them count.
        let mut pending: Vec<_> = grid
            .hops()
            .map(|hop| {
                let Hop { entry, exit, cost } = end.towards(hop);
                let (far, near) = (grid.layout().cell(entry), grid.layout().cell(exit));
                (cost + distance.walk(near, anchor), far, near, cost)
            })
            .collect();
        while let Some(cheapest) = (0..pending.len()).min_by_key(|&index| pending[index].0) {
            let (bound, entry, ..) = pending.swap_remove(cheapest);
            if distance.shortcuts.len() == TRACKED_HOPS {
                distance.cap = bound;
                break;
            }
            if bound < distance.at(entry) {
                distance.shortcuts.push((entry, bound));
                for (other, _, near, cost) in &mut pending {
                    *other = (*other).min(*cost + distance.walk(*near, entry) + bound);
                }
            }
            pending.retain(|&(_, far, near, cost)| cost < distance.walk(far, near));
        }
        distance
    }

    #[inline]
    fn at(&self, cell: Cell) -> Cost {
        let direct = self.walk(cell, self.anchor).min(self.cap);
        self.shortcuts.iter().fold(direct, |best, &(entry, rest)| best.min(self.walk(cell, entry) + rest))
    }

    #[inline]
    fn walk(&self, a: Cell, b: Cell) -> Cost {
        let (dx, dy) = (Cost::from(a.x.abs_diff(b.x)), Cost::from(a.y.abs_diff(b.y)));
        dx.max(dy) * self.straight + dx.min(dy) * self.diagonal_extra
    }
}
