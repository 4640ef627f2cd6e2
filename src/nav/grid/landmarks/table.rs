//! The distances themselves, and the bound that they give.

use prefetch_index::prefetch_index;

use crate::nav::{
    Cell, Cost, Grid,
    grid::{CellId, Hop, Tiling},
    search::estimate::End,
};

/// The number of landmarks: as many as fill one cache line with a cell's distances.
pub(super) const COUNT: usize = 32;
/// With more portal ends than this, too few landmarks would be left for the rest of the map.
const MOST_HUBS: usize = 20;

/// One cell's distance to each landmark.
#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[repr(align(64))]
pub(super) struct Distances(pub [u16; COUNT]);

impl Distances {
    /// Out of every landmark's reach.
    pub const NONE: Self = Self([u16::MAX; COUNT]);

    /// Lowers each distance to what it would be by one step from `neighbour`. Returns whether any fell.
    #[inline]
    pub fn relax(&mut self, neighbour: &Self, step: u16) -> bool {
        let mut fell = 0;
        for (own, other) in self.0.iter_mut().zip(neighbour.0) {
            let fall = own.saturating_sub(other.saturating_add(step));
            (*own, fell) = (*own - fall, fell | fall);
        }
        fell != 0
    }

    /// Raises each distance to the least that `neighbour` can be one step from. Returns whether any rose.
    #[inline]
    pub fn raise(&mut self, neighbour: &Self, step: u16) -> bool {
        let mut rose = 0;
        for (own, other) in self.0.iter_mut().zip(neighbour.0) {
            let rise = other.saturating_sub(step).saturating_sub(*own);
            (*own, rose) = (*own + rise, rose | rise);
        }
        rose != 0
    }

    /// The most by which any distance exceeds the other's.
    pub fn most_above(&self, other: &Self) -> u16 {
        self.above(other).0.into_iter().fold(0, u16::max)
    }

    #[inline]
    fn above(&self, other: &Self) -> Self {
        Self(std::array::from_fn(|i| self.0[i].saturating_sub(other.0[i])))
    }

    #[inline]
    fn widest_gap(&self, other: &Self) -> u16 {
        self.0.iter().zip(&other.0).map(|(a, b)| a.abs_diff(*b)).fold(0, u16::max)
    }

    #[inline]
    fn least_sum(&self, other: &Self) -> u16 {
        self.0.iter().zip(&other.0).map(|(a, b)| a.saturating_add(*b)).fold(u16::MAX, u16::min)
    }
}

/// The portal ends that serve as the first landmarks, in order. The distances leave out the hops between hubs, and a
/// bound adds those itself, which makes the bound exact as far as the portal.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(super) struct Hubs(pub Vec<CellId>);

impl Hubs {
    pub fn of(grid: &Grid) -> Self {
        let ends = grid.links.chunk_by(|a, b| a.entry == b.entry).map(|links| links[0].entry);
        Self(Some(ends.collect()).filter(|ends: &Vec<_>| ends.len() <= MOST_HUBS).unwrap_or_default())
    }

    pub fn serve(&self, hop: &Hop) -> bool {
        self.0.contains(&hop.entry) && self.0.contains(&hop.exit)
    }
}

/// No step on the ideal map changes a distance by more units than it costs. That alone makes the bound
/// consistent, so the distances may be rounded down, and may stop at `u16::MAX`.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(in crate::nav) struct LandmarkTable {
    pub(super) distances: Vec<Distances>,
    pub(super) tiling: Tiling,
    pub(super) hubs: Hubs,
    /// The cost of one unit of distance.
    pub(super) unit: Cost,
}

/// A lower bound on the cost between any cell and one anchor.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(in crate::nav) struct LandmarkBound {
    anchor: Distances,
    by_portal: Option<ByPortal>,
}

/// For each hub: its distance from itself, which a repair may have raised, and the bound onward through its portals.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct ByPortal {
    base: Distances,
    rest: Distances,
}

impl ByPortal {
    #[inline(always)]
    #[expect(clippy::inline_always, reason = "measured: it runs for every successor")]
    fn at(&self, distances: &Distances) -> u16 {
        distances.above(&self.base).least_sum(&self.rest)
    }
}

impl LandmarkTable {
    #[inline]
    pub(super) fn distances(&self, cell: Cell) -> &Distances {
        &self.distances[self.tiling.index(cell)]
    }

    /// Prefetches a cell's distances into the processor's cache.
    #[inline]
    pub fn prefetch(&self, cell: Cell) {
        prefetch_index(&self.distances, self.tiling.index(cell));
    }

    /// A cost in units of distance, rounded down.
    #[inline]
    pub(super) fn units(&self, cost: Cost) -> u16 {
        (cost / self.unit).min(u16::MAX.into()) as u16
    }

    /// The bound for trips to or from `anchor`, or `None` if no landmark reaches that cell.
    pub fn bound(&self, grid: &Grid, anchor: Cell, end: End) -> Option<LandmarkBound> {
        let anchor = Some(*self.distances(anchor)).filter(|&distances| distances != Distances::NONE)?;
        let hops: Vec<_> = (self.hubs.0.iter().flat_map(|&hub| grid.hops_from(hub)))
            .filter(|hop| self.hubs.serve(hop))
            .map(|hop| end.towards(hop))
            .map(|hop| {
                let hub = self.hubs.0.partition_point(|&hub| hub < hop.entry);
                (hub, self.units(hop.cost), self.distances(grid.layout.cell(hop.exit)))
            })
            .collect();
        let mut by_portal = ByPortal { base: Distances::NONE, rest: Distances::NONE };
        for &(hub, cost, exit) in &hops {
            by_portal.base.0[hub] = self.distances(grid.layout.cell(self.hubs.0[hub])).0[hub];
            by_portal.rest.0[hub] = by_portal.rest.0[hub].min(exit.widest_gap(&anchor).saturating_add(cost));
        }
        // Each round allows for one more portal in a chain.
        let mut has_fallen = true;
        while std::mem::take(&mut has_fallen) {
            for &(hub, cost, exit) in &hops {
                let chained = by_portal.at(exit).saturating_add(cost);
                has_fallen |= chained < by_portal.rest.0[hub];
                by_portal.rest.0[hub] = by_portal.rest.0[hub].min(chained);
            }
        }
        Some(LandmarkBound { anchor, by_portal: (!hops.is_empty()).then_some(by_portal) })
    }
}

impl LandmarkBound {
    #[inline(always)]
    #[expect(clippy::inline_always, reason = "measured: the call costs a fifth as much as the work")]
    pub fn at(&self, table: &LandmarkTable, cell: Cell) -> Cost {
        let distances = table.distances(cell);
        let mut units = distances.widest_gap(&self.anchor);
        if let Some(by_portal) = &self.by_portal {
            units = units.min(by_portal.at(distances));
        }
        Cost::from(units) * table.unit
    }
}
