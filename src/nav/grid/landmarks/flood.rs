//! Dijkstra's algorithm over the floor, in whole units and a slice at a time.

use crate::nav::{
    Grid, Movement,
    cost::{self, Cost},
    direction::Direction,
    grid::{CellId, Hop, Layout},
};

#[derive(Clone)]
pub(super) struct Flood {
    /// `u16::MAX` where it has not reached, or where that would overflow.
    pub distances: Vec<u16>,
    /// The cost of one unit of distance.
    pub unit: Cost,
    layout: Layout,
    movement: Movement,
    /// Every portal both ways, sorted.
    links: Vec<Hop>,
    /// The queue. A bucket is no wider than a step, so the order inside one does not matter.
    buckets: Vec<Vec<(CellId, u16)>>,
    width_bits: u32,
    bucket: usize,
    /// The last ground met, with the units of a straight and a diagonal step across it.
    recent: (u32, [u32; 2]),
}

impl Flood {
    pub fn new(grid: &Grid, floor: &[u32]) -> Self {
        let both_ways = grid.hops.iter().flat_map(|&hop| [hop, Hop { entry: hop.exit, exit: hop.entry, ..hop }]);
        let mut links: Vec<_> = both_ways.filter(|hop| floor[hop.exit as usize] != 0).collect();
        links.sort_unstable();
        let (layout, movement) = (grid.layout, grid.movement);
        Self {
            distances: Vec::new(),
            unit: 1,
            layout,
            movement,
            links,
            buckets: Vec::new(),
            width_bits: 0,
            bucket: 0,
            recent: (0, [0; 2]),
        }
    }

    /// Makes steps on the cheapest ground these many units long: straight, and diagonal.
    pub fn rescale(&mut self, cheapest: Cost, (straight, diagonal): (Cost, Cost)) {
        self.unit = (2 * cheapest / straight).min(2 * cost::diagonal(cheapest) / diagonal);
        (self.width_bits, self.recent) = (straight.ilog2(), (0, [0; 2]));
        self.buckets = vec![Vec::new(); usize::from(u16::MAX >> self.width_bits) + 1];
    }

    pub fn start(&mut self, seed: CellId) {
        self.distances.clear();
        self.distances.resize(self.layout.len(), u16::MAX);
        self.bucket = 0;
        self.reach(seed, 0);
    }

    /// Settles cells, taking each from `work`, and returns whether there are no more.
    pub fn advance(&mut self, floor: &[u32], work: &mut u64) -> bool {
        while *work > 0 {
            let Some(bucket) = self.buckets.get_mut(self.bucket) else { return true };
            if let Some((id, distance)) = bucket.pop() {
                *work -= 1;
                if self.distances[id as usize] == distance && floor[id as usize] != 0 {
                    self.settle(floor, id, distance.into());
                }
            } else {
                // Its memory goes to a bucket that is about to be used.
                let spare = std::mem::take(bucket);
                self.bucket += 1;
                if let Some(unused) =
                    self.buckets.iter_mut().skip(self.bucket).take(8).find(|bucket| bucket.capacity() == 0)
                {
                    *unused = spare;
                }
            }
        }
        false
    }

    #[inline]
    fn reach(&mut self, id: CellId, distance: u32) {
        let known = &mut self.distances[id as usize];
        if distance < u32::from(*known) {
            *known = distance as u16;
            self.buckets[usize::from(*known >> self.width_bits)].push((id, *known));
        }
    }

    /// The length of a straight and a diagonal step between two grounds, rounded down.
    fn units(&self, here: u32, there: u32) -> [u32; 2] {
        let (here, there) = (Cost::from(here), Cost::from(there));
        [here + there, cost::diagonal(here) + cost::diagonal(there)].map(|cost| (cost / self.unit) as u32)
    }

    #[expect(clippy::needless_bitwise_bool, reason = "measured: branches here are mispredicted")]
    fn settle(&mut self, floor: &[u32], id: CellId, distance: u32) {
        let here = floor[id as usize];
        if self.recent.0 != here {
            self.recent = (here, self.units(here, here));
        }
        let ids = Direction::ALL.map(|way| self.layout.step(id, way));
        let around = ids.map(|id| floor[id as usize]);
        // Found without branching, since which neighbours improve is hard to predict.
        let mut promising = 0_u32;
        for index in 0..8 {
            let fits = index % 2 == 0
                || (self.movement == Movement::Eight) & (around[index - 1] != 0) & (around[(index + 1) % 8] != 0);
            let least = distance + if around[index] == here { self.recent.1[index % 2] } else { 0 };
            promising |=
                u32::from(fits & (around[index] != 0) & (least < self.distances[ids[index] as usize].into())) << index;
        }
        while promising != 0 {
            let index = promising.trailing_zeros() as usize % 8;
            promising &= promising - 1;
            let step = if around[index] == here { self.recent.1 } else { self.units(here, around[index]) };
            self.reach(ids[index], distance + step[index % 2]);
        }
        for index in self.links.partition_point(|link| link.entry < id).. {
            let Some(&link) = self.links.get(index).filter(|link| link.entry == id) else { break };
            self.reach(link.exit, distance + (link.cost / self.unit).min(u16::MAX.into()) as u32);
        }
    }
}
