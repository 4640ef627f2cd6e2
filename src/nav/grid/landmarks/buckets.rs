//! The queue of a flood or a repair. A bucket is no wider than a step, so the order inside one hardly matters.

use serde_big_array::Array;

use crate::nav::{Directions, grid::CellId};

const RING: usize = 128;

#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub(super) struct QueuedCell {
    pub id: CellId,
    pub distance: u16,
    /// The steps worth taking from the cell, if the cell is plain.
    pub onward: Directions,
}

#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(super) struct Buckets {
    ring: Box<Array<Vec<QueuedCell>, RING>>,
    width_bits: u32,
    current: usize,
    len: usize,
}

impl Buckets {
    pub fn new(shortest_step: u32) -> Self {
        Self {
            ring: Box::new(Array([const { Vec::new() }; RING])),
            width_bits: shortest_step.ilog2(),
            current: 0,
            len: 0,
        }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn iter(&self) -> impl Iterator<Item = &QueuedCell> {
        self.ring.iter().flatten()
    }

    pub fn clear(&mut self) {
        self.ring.iter_mut().for_each(Vec::clear);
        (self.current, self.len) = (0, 0);
    }

    /// An entry beyond the ring waits at its far end.
    #[inline]
    pub fn push(&mut self, entry: QueuedCell) {
        let ahead = usize::from(entry.distance >> self.width_bits).saturating_sub(self.current);
        self.ring[(self.current + ahead.min(RING - 1)) % RING].push(entry);
        self.len += 1;
    }

    /// Hands the nearest entries to `visit`, up to `most` of them, and returns how many it took.
    #[inline]
    pub fn drain(&mut self, most: u64, mut visit: impl FnMut(&mut Self, QueuedCell)) -> u64 {
        let (mut batch, mut taken) = (Vec::new(), 0);
        while self.len > 0 && taken < most {
            let bucket = &mut self.ring[self.current % RING];
            let count = (bucket.len() as u64).min(most - taken) as usize;
            if count == 0 {
                self.current += 1;
                continue;
            }
            batch.extend(bucket.drain(bucket.len() - count..));
            (self.len, taken) = (self.len - count, taken + count as u64);
            for entry in batch.drain(..) {
                if usize::from(entry.distance >> self.width_bits) > self.current {
                    self.push(entry);
                } else {
                    visit(self, entry);
                }
            }
        }
        if self.len == 0 {
            self.current = 0;
        }
        taken
    }
}
