//! Keeps the landmarks' bound consistent when the ideal map gets easier.
//!
//! Distances can then only fall too, and each by way of the eased cell. So one Dijkstra search
//! outwards from it serves every landmark at once, and ends where none of them gains.
//!
//! A slight gain can reach across the map, though. The bound needs only that no step changes a distance by more than
//! the step costs, so raising the few distances that lead up to the gain works too. Raising loosens the bound, so each
//! block of the map has a limited allowance.

use std::collections::BTreeMap;

use super::{
    LandmarkTable,
    buckets::{Buckets, QueuedCell},
    graph::Graph,
    table::Distances,
};
use crate::nav::{
    Direction, Directions, Grid,
    grid::{CellId, portals::starting_at},
};

/// Nine in ten repairs of one cell are over within this many visits.
const TRIAL_VISITS: u64 = 1000;
/// The edits in a square of this side may raise distances by this many of the cheapest steps in all.
/// Measured: with more, a road that is laid cell by cell soon doubles the searches.
const BLOCK_SIDE: i32 = 32;
const STEPS_PER_BLOCK: u32 = 6;

#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
enum RepairStep {
    /// Lowering for this many more visits, without pruning, so that the queue shows all that is left to do.
    Trial(u64),
    Lowering,
    Raising,
}

/// The landmark table, with the state that is needed to repair it.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(super) struct Measured {
    pub table: LandmarkTable,
    graph: Graph,
    /// The cells that may change their neighbours' distances, nearest to the edit first.
    queue: Buckets,
    stage: RepairStep,
    /// The block of the latest edit.
    block: (i32, i32),
    /// For each block, the units by which its edits have raised distances.
    raised: BTreeMap<(i32, i32), u32>,
}

impl Measured {
    pub fn new(table: LandmarkTable, graph: Graph) -> Self {
        let queue = Buckets::new(graph.scale[0]);
        Self { table, graph, queue, stage: RepairStep::Lowering, block: (0, 0), raised: BTreeMap::new() }
    }

    /// Whether the table is consistent with every eased cell that has been taken in.
    #[inline]
    pub fn is_repaired(&self) -> bool {
        self.queue.len() == 0
    }

    /// Whether a repair is raising distances. New falls must wait, since lowering would undo the raising.
    pub fn is_raising(&self) -> bool {
        matches!(self.stage, RepairStep::Raising) && !self.is_repaired()
    }

    /// Notes cells whose ideal ground has got easier, or that have gained a portal.
    pub fn take_in(&mut self, grid: &Grid, fallen: &[CellId]) {
        let Some(latest) = fallen.last().map(|&id| grid.layout.cell(id)) else { return };
        self.block = (latest.x / BLOCK_SIDE, latest.y / BLOCK_SIDE);
        if self.is_repaired() {
            self.stage = RepairStep::Trial(TRIAL_VISITS);
        }
        if fallen.iter().any(|&id| !starting_at(&grid.links, id).is_empty()) {
            self.graph.copy_links(grid, &self.table.hubs);
        }
        let mut sources = Vec::new();
        for &id in fallen {
            // A cell that opens also lets diagonal steps past it.
            sources.extend(Direction::ALL.map(|way| grid.layout.step(id, way)));
            sources.extend(self.graph.links_from(id).map(|link| link.0).chain([id]));
        }
        for id in distinct(sources).filter(|&id| grid.ideal_at(id).is_open()) {
            self.graph.copy_cell(grid, id);
            self.spread_from(id);
        }
    }

    fn spread_from(&mut self, id: CellId) {
        self.queue.push(QueuedCell { id, distance: 0, onward: self.graph.every_step });
    }

    /// Repairs up to `most` cells, and returns how many were visited.
    pub fn repair(&mut self, most: u64) -> u64 {
        let mut done = 0;
        while !self.is_repaired() && done < most {
            match self.stage {
                RepairStep::Trial(0) => self.end_trial(),
                RepairStep::Trial(left) => {
                    let visits = self.spread(left.min(most - done), [self.graph.every_step; 8], Distances::relax);
                    (self.stage, done) = (RepairStep::Trial(left - visits), done + visits);
                }
                RepairStep::Lowering => done += self.spread(most - done, self.graph.onward, Distances::relax),
                RepairStep::Raising => done += self.spread(most - done, self.graph.onward, Distances::raise),
            }
        }
        done
    }

    /// Switches the repair to raising distances if the block has allowance left, and to lowering otherwise.
    fn end_trial(&mut self) {
        let (graph, mut too_far, mut worst) = (&self.graph, Vec::new(), 0);
        for &QueuedCell { id, .. } in self.queue.iter() {
            let own = self.table.distances(graph.layout.cell(id));
            let steps = graph.steps(id).unwrap_or(graph.every_step).iter().map(|way| graph.step(id, way));
            for (next, length) in steps.chain(graph.links_from(id)) {
                let excess =
                    u32::from(self.table.distances(graph.layout.cell(next)).most_above(own)).saturating_sub(length);
                too_far.extend((excess > 0).then_some(next));
                worst = excess.max(worst);
            }
        }
        let raised = self.raised.entry(self.block).or_default();
        if *raised + worst <= STEPS_PER_BLOCK * graph.scale[0] {
            (*raised, self.stage) = (*raised + worst, RepairStep::Raising);
            self.queue.clear();
            distinct(too_far).for_each(|id| self.spread_from(id));
        } else {
            self.stage = RepairStep::Lowering;
        }
    }

    /// `mend` brings a cell into line with its neighbour, and says whether that changed it. `onward`
    /// has the steps to take from a plain cell after each arrival.
    fn spread(
        &mut self,
        most: u64,
        onward: [Directions; 8],
        mend: impl Fn(&mut Distances, &Distances, u16) -> bool,
    ) -> u64 {
        let (graph, tiling, distances) = (&self.graph, self.table.tiling, &mut self.table.distances[..]);
        self.queue.drain(most, |queue, QueuedCell { id, distance, onward: ways }| {
            let cell = graph.layout.cell(id);
            let own = distances[tiling.index(cell)];
            let mut offer = |(id, length): (CellId, u32), cell, onward| {
                let length = length.min(u16::MAX.into()) as u16;
                if mend(&mut distances[tiling.index(cell)], &own, length) {
                    queue.push(QueuedCell { id, distance: distance.saturating_add(length), onward });
                }
            };
            for way in graph.steps(id).unwrap_or(ways).iter() {
                offer(graph.step(id, way), cell.step(way, 1), onward[way as usize]);
            }
            graph.links_from(id).for_each(|link| offer(link, graph.layout.cell(link.0), graph.every_step));
        })
    }

    pub fn memory(&self) -> usize {
        size_of_val(&*self.table.distances) + self.graph.memory()
    }
}

fn distinct(mut ids: Vec<CellId>) -> impl Iterator<Item = CellId> {
    ids.sort_unstable();
    ids.dedup();
    ids.into_iter()
}
