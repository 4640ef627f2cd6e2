//! Dijkstra's algorithm from one landmark, a slice at a time.

use super::{
    buckets::{Buckets, QueuedCell},
    graph::Graph,
};
use crate::nav::{Direction, Directions, grid::CellId};

#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(super) struct Flood {
    /// Each cell's distance from the landmark: `u16::MAX` if it is not reached or would overflow.
    pub distances: Vec<u16>,
    queue: Buckets,
}

impl Flood {
    pub fn new(graph: &Graph) -> Self {
        Self { distances: vec![u16::MAX; graph.layout.len()], queue: Buckets::new(graph.scale[0]) }
    }

    /// Every distance must be `u16::MAX`.
    pub fn start(&mut self, graph: &Graph, seed: CellId) {
        self.distances[seed as usize] = 0;
        self.queue.push(QueuedCell { id: seed, distance: 0, onward: graph.every_step });
    }

    /// Settles cells, charging each to `work`, and returns whether the flood is complete.
    pub fn advance(&mut self, graph: &Graph, work: &mut u64) -> bool {
        let distances = &mut self.distances[..];
        *work -= self.queue.drain(*work, |queue, QueuedCell { id, distance, onward }| {
            if distances[id as usize] != distance {
                return;
            }
            let beyond = |way| {
                let (next, length) = graph.step(id, way);
                (next, u32::from(distance) + length)
            };
            // Found without branching, since which neighbours improve is hard to predict.
            let improves = |way: Direction| beyond(way).1 < distances[beyond(way).0 as usize].into();
            let ways = graph.steps(id).map_or(onward, |steps| steps.and(Directions::matching(improves)));
            let mut reach = |(id, distance): (CellId, u32), onward| {
                if distance < distances[id as usize].into() {
                    distances[id as usize] = distance as u16;
                    queue.push(QueuedCell { id, distance: distance as u16, onward });
                }
            };
            ways.iter().for_each(|way| reach(beyond(way), graph.onward[way as usize]));
            graph
                .links_from(id)
                .for_each(|(exit, length)| reach((exit, u32::from(distance) + length), graph.every_step));
        });
        self.queue.len() == 0
    }
}
