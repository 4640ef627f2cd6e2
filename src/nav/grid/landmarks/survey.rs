//! Places the landmarks and measures their distances, a slice at a time. Each new one goes on the
//! cell that is furthest from all the others.

use super::{Bearings, COUNT, Chart};
use crate::nav::{
    Grid, Ground, Movement,
    cost::{self, Cost},
    direction::Direction,
    grid::{CellId, Hop, Layout},
};

/// Units for a straight and a diagonal step on the cheapest ground, finest first. Each pair is as
/// near to the square root of two as whole numbers of its size can be.
const SCALES: [(Cost, Cost); 5] = [(169, 239), (70, 99), (29, 41), (12, 17), (5, 7)];

#[derive(Clone)]
pub(super) struct Survey {
    pub chart: Chart,
    layout: Layout,
    movement: Movement,
    /// Every portal both ways, sorted.
    links: Vec<Hop>,
    cheapest: Cost,
    /// The landmark being measured. `None` for a first, coarse flood that finds the map's extent.
    landmark: Option<usize>,
    /// Dijkstra's queue. A bucket is no wider than a step, so the order inside one does not matter.
    buckets: Vec<Vec<(CellId, u16)>>,
    width: u16,
    bucket: usize,
    furthest: (u16, CellId),
}

impl Survey {
    pub fn new(grid: &Grid, floor: &[u32]) -> Self {
        let both_ways = grid.hops.iter().flat_map(|&hop| [hop, Hop { entry: hop.exit, exit: hop.entry, ..hop }]);
        let mut links: Vec<_> = both_ways.filter(|hop| floor[hop.exit as usize] != 0).collect();
        links.sort_unstable();
        let mut survey = Self {
            chart: Chart { bearings: Vec::new(), unit: 1 },
            layout: grid.layout,
            movement: grid.movement,
            links,
            cheapest: floor.iter().copied().filter(|&half| half != 0).min().map_or(Ground::GRASS.half_tile(), Cost::from),
            landmark: None,
            buckets: Vec::new(),
            width: 1,
            bucket: 0,
            furthest: (0, grid.layout.id(grid.heart().unwrap_or_default())),
        };
        survey.rescale(SCALES[SCALES.len() - 1]);
        survey.set_out();
        survey
    }

    fn rescale(&mut self, (straight, diagonal): (Cost, Cost)) {
        self.chart.unit = (2 * self.cheapest / straight).min(2 * cost::diagonal(self.cheapest) / diagonal);
        self.chart.bearings.clear();
        self.chart.bearings.resize(self.layout.len(), Bearings::NONE);
        self.width = straight as u16;
        self.buckets = vec![Vec::new(); usize::from(u16::MAX / self.width) + 1];
    }

    fn set_out(&mut self) {
        let seed = self.furthest.1;
        (self.bucket, self.furthest) = (0, (0, seed));
        self.reach(seed, 0);
    }

    /// Settles up to `work` cells, and returns whether the survey is complete.
    pub fn advance(&mut self, floor: &[u32], mut work: u64) -> bool {
        while work > 0 {
            let Some(bucket) = self.buckets.get_mut(self.bucket) else {
                if !self.next_landmark() {
                    return true;
                }
                continue;
            };
            if let Some((id, distance)) = bucket.pop() {
                work -= 1;
                self.settle(floor, id, distance);
            } else {
                *bucket = Vec::new();
                self.bucket += 1;
            }
        }
        false
    }

    fn next_landmark(&mut self) -> bool {
        if self.landmark.is_none() {
            // The map is up to twice as wide as this flood was long. What overflows is only less exact.
            let coarsest = SCALES[SCALES.len() - 1];
            let extent = Cost::from(self.furthest.0) * 13 / 10 / coarsest.0;
            self.rescale(SCALES.into_iter().find(|scale| extent * scale.0 < u16::MAX.into()).unwrap_or(coarsest));
        }
        self.landmark = Some(self.landmark.map_or(0, |done| done + 1));
        self.landmark < Some(COUNT) && {
            self.set_out();
            true
        }
    }

    #[inline]
    fn reach(&mut self, id: CellId, distance: Cost) {
        let known = &mut self.chart.bearings[id as usize].0[self.landmark.unwrap_or(0)];
        if distance < Cost::from(*known) {
            *known = distance as u16;
            self.buckets[usize::from(*known / self.width)].push((id, *known));
        }
    }

    fn settle(&mut self, floor: &[u32], id: CellId, distance: u16) {
        let (bearings, here) = (self.chart.bearings(id).0, Cost::from(floor[id as usize]));
        if bearings[self.landmark.unwrap_or(0)] != distance || here == 0 {
            return;
        }
        self.furthest = self.furthest.max((bearings.into_iter().fold(u16::MAX, u16::min), id));

        let (unit, distance) = (self.chart.unit, Cost::from(distance));
        let around = Direction::ALL.map(|way| Cost::from(floor[self.layout.step(id, way) as usize]));
        let units = |there: Cost| [(here + there) / unit, (cost::diagonal(here) + cost::diagonal(there)) / unit];
        let on_same_ground = units(here);
        for (index, way) in Direction::ALL.into_iter().enumerate() {
            let fits = !way.is_diagonal() || (self.movement == Movement::Eight && around[index - 1] != 0 && around[(index + 1) % 8] != 0);
            if fits && around[index] != 0 {
                let step = if around[index] == here { on_same_ground } else { units(around[index]) };
                self.reach(self.layout.step(id, way), distance + step[index % 2]);
            }
        }
        for index in self.links.partition_point(|link| link.entry < id).. {
            let Some(&link) = self.links.get(index).filter(|link| link.entry == id) else { break };
            self.reach(link.exit, distance + link.cost / unit);
        }
    }
}
