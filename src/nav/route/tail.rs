//! The far part of a route, as a list of stretches. Routes that join on the way share the list too.

use std::{
    ops::Deref,
    sync::{Arc, Weak},
};

use super::stretch::Stretch;
use crate::nav::{Cost, cost};

/// The shared stretches that follow a route's head. Cloning a tail does not allocate.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub(in crate::nav) struct Tail {
    /// The tail is these from `first` on. `None` if it is empty.
    stretches: Option<Arc<[Arc<Stretch>]>>,
    first: usize,
    cost: Cost,
    penalty: Cost,
}

/// A weak reference to a tail, valid only while some route still uses its stretches.
#[derive(Clone)]
pub(in crate::nav) struct WeakTail {
    stretches: Weak<[Arc<Stretch>]>,
    first: usize,
    cost: Cost,
    penalty: Cost,
}

/// Each stretch must start where the last ends.
impl From<Vec<Arc<Stretch>>> for Tail {
    fn from(stretches: Vec<Arc<Stretch>>) -> Self {
        Self {
            first: 0,
            cost: cost_of(&stretches),
            penalty: penalty_of(&stretches),
            stretches: (!stretches.is_empty()).then(|| stretches.into()),
        }
    }
}

impl Deref for Tail {
    type Target = [Arc<Stretch>];

    #[inline]
    fn deref(&self) -> &Self::Target {
        self.stretches.as_ref().map_or(&[], |all| &all[self.first..])
    }
}

impl Tail {
    pub fn cost(&self) -> Cost {
        self.cost
    }

    /// The cost without penalties.
    pub fn time(&self) -> f64 {
        cost::to_tiles(self.cost - self.penalty)
    }

    pub fn skip(&self, count: usize) -> Self {
        if count == self.len() {
            return Self::default();
        }
        let (cost, penalty) = (self.cost - cost_of(&self[..count]), self.penalty - penalty_of(&self[..count]));
        Self { stretches: self.stretches.clone(), first: self.first + count, cost, penalty }
    }

    pub fn downgrade(&self) -> Option<WeakTail> {
        Some(WeakTail {
            stretches: Arc::downgrade(self.stretches.as_ref()?),
            first: self.first,
            cost: self.cost,
            penalty: self.penalty,
        })
    }
}

impl WeakTail {
    pub fn upgrade(&self) -> Option<Tail> {
        Some(Tail {
            stretches: Some(self.stretches.upgrade()?),
            first: self.first,
            cost: self.cost,
            penalty: self.penalty,
        })
    }

    pub fn is_in_use(&self) -> bool {
        self.stretches.strong_count() > 0
    }
}

pub(in crate::nav) fn cost_of(stretches: &[Arc<Stretch>]) -> Cost {
    stretches.iter().map(|stretch| stretch.route.fixed_cost()).sum()
}

fn penalty_of(stretches: &[Arc<Stretch>]) -> Cost {
    stretches.iter().map(|stretch| stretch.penalty).sum()
}
