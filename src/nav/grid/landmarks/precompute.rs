//! Places the landmarks and measures their distances, a slice at a time. Each new one goes on the
//! cell that is furthest from all the others.

use super::{COUNT, LandmarkDistances, flood::Flood};
use crate::nav::{Grid, Ground, cost::Cost, grid::CellId};

/// Units for a straight and a diagonal step on the cheapest ground, finest first. Each pair is as
/// near to the square root of two as whole numbers of its size can be.
const SCALES: [(Cost, Cost); 5] = [(169, 239), (70, 99), (29, 41), (12, 17), (5, 7)];
const COARSEST: (Cost, Cost) = SCALES[SCALES.len() - 1];
/// Copying this many cells to the table counts as one unit of work.
const COPIES_PER_WORK: usize = 4;

#[derive(Clone)]
pub(super) struct Precomputation {
    pub distances: Vec<LandmarkDistances>,
    pub flood: Flood,
    cheapest: Cost,
    /// The landmark being measured. `None` for a first, coarse flood that finds the map's extent.
    landmark: Option<usize>,
    /// How many cells of the finished flood are on the table.
    copied: usize,
    furthest: (u16, CellId),
}

impl Precomputation {
    pub fn new(grid: &Grid, floor: &[u32]) -> Self {
        let cheapest =
            floor.iter().copied().filter(|&half| half != 0).min().map_or(Ground::GRASS.half_tile(), Cost::from);
        let (mut flood, seed) =
            (Flood::new(grid, floor), grid.layout.id(grid.cell_of_largest_region().unwrap_or_default()));
        flood.rescale(cheapest, COARSEST);
        flood.start(seed);
        Self {
            distances: Vec::with_capacity(floor.len()),
            flood,
            cheapest,
            landmark: None,
            copied: 0,
            furthest: (0, seed),
        }
    }

    /// Does up to `work` cells' worth, and returns whether the precomputation is complete.
    pub fn advance(&mut self, floor: &[u32], mut work: u64) -> bool {
        while self.flood.advance(floor, &mut work) && self.copy(&mut work) {
            if self.landmark.is_none() {
                // The map is somewhat wider than that flood was long. What overflows is only less exact.
                let extent = Cost::from(self.furthest.0) * 13 / 10 / COARSEST.0;
                let finest = SCALES.into_iter().find(|scale| extent * scale.0 < u16::MAX.into());
                self.flood.rescale(self.cheapest, finest.unwrap_or(COARSEST));
            }
            self.landmark = Some(self.landmark.map_or(0, |done| done + 1));
            if self.landmark == Some(COUNT) {
                return true;
            }
            (self.copied, self.furthest.0) = (0, 0);
            self.flood.start(self.furthest.1);
        }
        false
    }

    /// Copies the flood to the table and finds the next landmark. Returns whether that is done.
    fn copy(&mut self, work: &mut u64) -> bool {
        let (cells, affordable) = (self.flood.distances.len(), (*work as usize).saturating_mul(COPIES_PER_WORK));
        let end = cells.min(self.copied.saturating_add(affordable));
        self.distances.resize(self.distances.len().max(end), LandmarkDistances::NONE);
        for id in self.copied..end {
            let (distance, distances) = (self.flood.distances[id], &mut self.distances[id].0);
            if distance != u16::MAX {
                let nearest = distances.iter().copied().fold(distance, u16::min);
                self.furthest = self.furthest.max((nearest, id as CellId));
                if let Some(landmark) = self.landmark {
                    distances[landmark] = distance;
                }
            }
        }
        *work -= (end - self.copied).div_ceil(COPIES_PER_WORK) as u64;
        self.copied = end;
        end == cells
    }
}
