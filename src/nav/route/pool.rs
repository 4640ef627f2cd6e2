//! A table of values that agents share. Any value can be rebuilt, so the pool's contents never change a result.

use std::{collections::HashMap, hash::Hash};

use foldhash::fast::FixedState;

/// A pool that is smaller than this is never swept.
const LEAST_SWEPT: usize = 512;

#[derive(Clone)]
pub(in crate::nav) struct Pool<K, V> {
    entries: HashMap<K, V, FixedState>,
    /// How many entries were in use at the last sweep.
    in_use: usize,
}

impl<K, V> Default for Pool<K, V> {
    fn default() -> Self {
        Self { entries: HashMap::default(), in_use: 0 }
    }
}

impl<K: Eq + Hash, V> Pool<K, V> {
    pub fn get(&self, key: &K) -> Option<&V> {
        self.entries.get(key)
    }

    /// Each time that the pool has grown by half, the entries that no agent uses are swept out.
    pub fn insert(&mut self, key: K, value: V, is_in_use: impl Fn(&V) -> bool) {
        if self.entries.len() >= LEAST_SWEPT.max(self.in_use + self.in_use / 2) {
            self.retain(is_in_use);
            self.in_use = self.entries.len();
        }
        self.entries.insert(key, value);
    }

    pub fn retain(&mut self, keep: impl Fn(&V) -> bool) {
        self.entries.retain(|_, value| keep(value));
    }
}
