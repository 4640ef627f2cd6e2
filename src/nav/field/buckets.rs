//! A field's open list, by cost. A bucket is no wider than a step, so the order inside one hardly matters.

use std::collections::BTreeMap;

use crate::nav::grid::CellId;

const RING: usize = 32;

/// Most cells go into a bucket just beyond the last one taken, so the nearest buckets are kept in a ring.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub(super) struct Buckets {
    /// The number of the bucket that was taken last, with which the ring begins.
    current: u64,
    ring: [Vec<CellId>; RING],
    /// A bit for each of the ring's buckets that holds a cell, from `current` on.
    filled: u32,
    others: BTreeMap<u64, Vec<CellId>>,
}

impl Buckets {
    #[inline]
    pub fn push(&mut self, bucket: u64, id: CellId) {
        let ahead = bucket.wrapping_sub(self.current);
        if ahead < RING as u64 {
            self.ring[bucket as usize % RING].push(id);
            self.filled |= 1 << ahead;
        } else {
            self.others.entry(bucket).or_default().push(id);
        }
    }

    /// The number of the first bucket.
    pub fn first(&self) -> Option<u64> {
        let in_ring = (self.filled != 0).then(|| self.current + u64::from(self.filled.trailing_zeros()));
        in_ring.into_iter().chain(self.others.keys().next().copied()).min()
    }

    /// Moves the first bucket's cells to `cells`, in the order that they came.
    pub fn take_first(&mut self, cells: &mut Vec<CellId>) -> Option<u64> {
        let first = self.first()?;
        if first < self.current {
            for bucket in self.current..self.current + RING as u64 {
                let ringed = &mut self.ring[bucket as usize % RING];
                if !ringed.is_empty() {
                    self.others.entry(bucket).or_default().append(ringed);
                }
            }
            self.filled = 0;
        }
        self.filled = self.filled.unbounded_shr(first.saturating_sub(self.current).min(RING as u64) as u32) & !1;
        self.current = first;
        cells.extend(self.others.remove(&first).into_iter().flatten());
        cells.append(&mut self.ring[first as usize % RING]);
        Some(first)
    }
}
