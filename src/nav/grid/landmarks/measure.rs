//! Places the landmarks and measures their distances, a slice at a time. After the hubs, each
//! goes on the cell that is furthest from all the others.

use std::ops::Range;

use super::{
    LandmarkTable,
    flood::Flood,
    graph::Graph,
    repair::Measured,
    table::{COUNT, Distances, Hubs},
};
use crate::nav::{
    Cell, Grid,
    grid::{CellId, Layout, Tiling},
};

/// Units for a straight and a diagonal step on the cheapest ground, finest first. Each pair is as
/// near to the square root of two as whole numbers of its size can be.
const SCALES: [[u32; 2]; 5] = [[169, 239], [70, 99], [29, 41], [12, 17], [5, 7]];
const COARSEST: [u32; 2] = SCALES[SCALES.len() - 1];
/// Copying this many distances counts as one unit of work.
const COPIES_PER_WORK: u64 = 8;

#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
enum MeasureStep {
    CopyingIdeal,
    /// Flooding from this landmark. `None` is a first coarse flood that finds the map's extent.
    Flooding(Option<usize>),
    Storing(Option<usize>),
    Transposing,
}

#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(super) struct Measurement {
    /// Until the last stage, each block of [`COUNT`] rows is transposed, so that storing a flood
    /// writes one cache line of a block and not all of them.
    distances: Vec<Distances>,
    hubs: Hubs,
    graph: Graph,
    flood: Flood,
    stage: MeasureStep,
    /// How many of the stage's cells, rows or blocks are done.
    done: usize,
    /// Each cell's distance from the nearest landmark so far, and the greatest of those.
    nearest: Vec<u16>,
    furthest: (u16, CellId),
}

impl Measurement {
    pub fn new(grid: &Grid) -> Self {
        let (layout, seed) = (grid.layout, grid.cell_of_largest_region().unwrap_or_default());
        let (hubs, mut graph) = (Hubs::of(grid), Graph::new(grid, COARSEST));
        graph.copy_links(grid, &hubs);
        Self {
            distances: Vec::with_capacity(layout.tiling().len()),
            flood: Flood::new(&graph),
            graph,
            hubs,
            stage: MeasureStep::CopyingIdeal,
            done: 0,
            nearest: Vec::with_capacity(layout.len()),
            furthest: (0, layout.id(seed)),
        }
    }

    /// Continues the measurement, charging `work`, and returns whether the measurement is complete.
    pub fn advance(&mut self, grid: &Grid, work: &mut u64) -> bool {
        loop {
            let next = match self.stage {
                MeasureStep::CopyingIdeal => self.copy_ideal(grid, work),
                MeasureStep::Flooding(landmark) => {
                    self.flood.advance(&self.graph, work).then_some(MeasureStep::Storing(landmark))
                }
                MeasureStep::Storing(landmark) => self.store(landmark, work),
                MeasureStep::Transposing => return self.transpose(work),
            };
            let Some(next) = next else { return false };
            (self.stage, self.done) = (next, 0);
        }
    }

    pub fn finish(self) -> Measured {
        let Self { distances, hubs, graph, .. } = self;
        Measured::new(LandmarkTable { distances, tiling: graph.layout.tiling(), hubs, unit: graph.unit() }, graph)
    }

    /// As many of the stage's items as `work` pays for, with the last rounded up.
    fn slice(&mut self, items: usize, work_each: u64, work: &mut u64) -> Range<usize> {
        let count = work.div_ceil(work_each).min((items - self.done) as u64);
        *work = work.saturating_sub(count * work_each);
        self.done += count as usize;
        self.done - count as usize..self.done
    }

    fn copy_ideal(&mut self, grid: &Grid, work: &mut u64) -> Option<MeasureStep> {
        let (cells, rows) = (self.graph.layout.len(), self.graph.layout.tiling().len());
        self.slice(cells, 2, work).for_each(|id| self.graph.copy_cell(grid, id as CellId));
        self.nearest.resize(self.done, u16::MAX);
        self.distances.resize((rows as u64 * self.done as u64 / cells as u64) as usize, Distances::NONE);
        (self.done == cells).then(|| {
            self.flood.start(&self.graph, self.furthest.1);
            MeasureStep::Flooding(None)
        })
    }

    /// Moves the flood's distances to the table, and finds the next landmark.
    fn store(&mut self, landmark: Option<usize>, work: &mut u64) -> Option<MeasureStep> {
        let Layout { width, height, .. } = self.graph.layout;
        for y in self.slice(height as usize, u64::from(width).div_ceil(COPIES_PER_WORK), work) {
            self.store_row(y as i32, landmark);
        }
        if self.done < height as usize {
            return None;
        }
        if landmark.is_none() {
            // Allow for a map 30% wider than the coarse flood found. An overflow only loosens the bound.
            let extent = u32::from(self.furthest.0) * 13 / 10 / COARSEST[0];
            self.graph.scale = SCALES.into_iter().find(|scale| extent * scale[0] < u16::MAX.into()).unwrap_or(COARSEST);
            self.flood = Flood::new(&self.graph);
        }
        let next = landmark.map_or(0, |done| done + 1);
        if next == COUNT {
            return Some(MeasureStep::Transposing);
        }
        self.furthest.0 = 0;
        self.flood.start(&self.graph, self.hubs.0.get(next).copied().unwrap_or(self.furthest.1));
        Some(MeasureStep::Flooding(Some(next)))
    }

    fn store_row(&mut self, y: i32, landmark: Option<usize>) {
        let (first, tiling) = (self.graph.layout.id(Cell::new(0, y)) as usize, self.graph.layout.tiling());
        let ids = first..first + self.graph.layout.width as usize;
        let (flooded, nearest) = (&mut self.flood.distances[ids.clone()], &mut self.nearest[ids]);
        if let Some(landmark) = landmark {
            for (x, side_by_side) in (0..).step_by(Tiling::WIDTH).zip(flooded.chunks(Tiling::WIDTH)) {
                let index = tiling.index(Cell::new(x, y));
                let places = &mut self.distances[index / COUNT * COUNT + landmark].0[index % COUNT..];
                places.iter_mut().zip(side_by_side).for_each(|(place, &distance)| *place = distance);
            }
        }
        // Adding one wraps unreached cells round to zero, so that they never count as furthest.
        let mut furthest = 0;
        for (nearest, distance) in nearest.iter_mut().zip(flooded) {
            *nearest = std::mem::replace(distance, u16::MAX).min(*nearest);
            furthest = nearest.wrapping_add(1).max(furthest);
        }
        if let Some(distance) = furthest.checked_sub(1).filter(|&distance| distance >= self.furthest.0)
            && let Some(x) = nearest.iter().rposition(|&other| other == distance)
        {
            self.furthest = (distance, (first + x) as CellId);
        }
        if landmark.is_none() {
            nearest.fill(u16::MAX);
        }
    }

    fn transpose(&mut self, work: &mut u64) -> bool {
        let blocks = self.distances.len() / COUNT;
        for block in self.slice(blocks, (COUNT * COUNT) as u64 / COPIES_PER_WORK, work) {
            let rows = &mut self.distances.as_chunks_mut::<COUNT>().0[block];
            let columns = *rows;
            *rows = std::array::from_fn(|cell| Distances(std::array::from_fn(|i| columns[i].0[cell])));
        }
        self.done == blocks
    }

    pub fn memory(&self) -> usize {
        size_of_val(&*self.distances) + 2 * size_of_val(&*self.flood.distances) + self.graph.memory()
    }
}
