//! The goals that many agents share, and their distance fields.

use std::{collections::BTreeMap, sync::Arc};

use super::history::History;
use crate::nav::{Cell, Grid, field::DistanceField};

/// A field costs about as much as this many searches across the same ground.
const SHARED_BY: u32 = 32;
/// Lower, so that a goal with about enough agents is not measured again and again.
const ABANDONED_AT: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Layer {
    /// The map as it is.
    Live,
    /// The map with each cell at its easiest.
    Floor,
}

pub(super) type FieldKey = (Layer, Cell);

#[derive(Clone)]
pub(super) struct Field {
    /// A copy of the planner shares it until either changes it.
    pub distances: Arc<DistanceField>,
    /// The edits that it has taken in.
    pub version: u64,
}

impl Field {
    pub fn catch_up(&mut self, grid: &Grid, history: &History) {
        let changed = history.since(std::mem::replace(&mut self.version, history.version));
        Arc::make_mut(&mut self.distances).take_in(grid, changed.map(|edit| edit.0));
    }
}

#[derive(Clone, Default)]
pub(super) struct SharedGoals {
    agents: BTreeMap<Cell, u32>,
    pub fields: BTreeMap<FieldKey, Field>,
}

impl SharedGoals {
    pub fn join(&mut self, goal: Cell) {
        *self.agents.entry(goal).or_default() += 1;
    }

    pub fn leave(&mut self, goal: Cell) {
        let left = self.agents.remove(&goal).map_or(0, |count| count - 1);
        self.agents.extend((left > 0).then_some((goal, left)));
    }

    pub fn is_shared(&self, goal: Cell) -> bool {
        self.agents.get(&goal).is_some_and(|&count| count >= SHARED_BY)
    }

    /// Drops the fields that nobody needs, that are too far behind, or that there is no room for.
    pub fn prune(&mut self, history: &History, room: usize) {
        self.fields.retain(|&(layer, goal), field| {
            self.agents.get(&goal).is_some_and(|&count| count > ABANDONED_AT)
                && (layer == Layer::Floor || history.remembers(field.version))
        });
        while self.fields.len() > room {
            self.fields.pop_last();
        }
    }

    pub fn forget_floor(&mut self) {
        self.fields.retain(|key, _| key.0 == Layer::Live);
    }

    /// Starts a field if the goal has earned one. A live one may take the room of one on the floor.
    pub fn start(&mut self, key: FieldKey, grid: &Grid, version: u64, room: usize) -> bool {
        if !self.is_shared(key.1) {
            return false;
        }
        if self.fields.len() >= room {
            let Some(last) = self.fields.last_entry().filter(|last| last.key().0 > key.0) else { return false };
            last.remove();
        }
        self.fields.insert(key, Field { distances: Arc::new(DistanceField::new(grid, key.1)), version });
        true
    }
}
