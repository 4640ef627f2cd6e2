//! The goals that many agents share, and their distance fields.

use std::{
    collections::{BTreeMap, btree_map::Entry},
    sync::Arc,
};

use super::{history::History, trip::Course};
use crate::nav::{Cell, Goals, Grid, Pool, Stretch, Tail, field::DistanceField, route::tail::WeakTail};

/// A goal gets a distance field once it has this many agents, since a field costs about as many searches.
const SHARED_BY: u32 = 32;
/// With this many agents, repairing a field costs less than repairing their routes one by one.
const BUSY: u32 = 256;
/// A search for any of several goals can neither jump nor, with many goals, estimate. So a field pays with fewer agents.
const SET_SHARED_BY: u32 = 8;
/// A field is dropped once its goal is down to one in this many of the agents that started it. The margin avoids
/// constant rebuilding.
const ABANDONED_PARTS: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub(super) enum Layer {
    /// The map as it is.
    Live,
    /// The map with each cell at its easiest.
    Ideal,
}

/// Where an order ends.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub(super) enum Goal {
    Cell(Cell),
    Any(Arc<Goals>),
}

impl Goal {
    /// The goal of an agent's order, if a distance field could serve that.
    pub fn of(course: &Course) -> Option<Self> {
        match (course.order?, course.goals()) {
            (order, None) => Some(Self::Cell(order.cell)),
            (_, Some(goals)) => goals.suits_a_field().then(|| Self::Any(Arc::clone(goals))),
        }
    }

    fn fewest_agents(&self) -> u32 {
        if let Self::Cell(_) = self { SHARED_BY } else { SET_SHARED_BY }
    }

    fn field(&self, grid: &Grid) -> DistanceField {
        match self {
            Self::Cell(cell) => DistanceField::new(grid, *cell),
            Self::Any(goals) => DistanceField::to_any(grid, Goals::clone(goals)),
        }
    }
}

pub(super) type FieldKey = (Layer, Goal);

#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(super) struct Field {
    /// Shared between clones of the planner, and copied on write.
    pub distances: Arc<DistanceField>,
    /// The version of the map that the field is up to date with.
    pub version: u64,
    /// The tails that have been read from the field, by the cell that each starts on, with the versions of the field
    /// and of the map at the time.
    #[serde(skip)]
    pub tails: Pool<Cell, ([u64; 2], WeakTail)>,
}

impl Field {
    /// The tail from a settled cell to the goal, on a grid at this version. Tracing stops where it meets a known tail.
    pub fn tail_from(&mut self, grid: &Grid, version: u64, mut joint: Cell) -> Option<Tail> {
        let (mut traced, versions) = (Vec::new(), [self.version, version]);
        let rest = loop {
            if self.distances.ends_at(grid, joint) {
                break Tail::default();
            }
            if let Some(tail) =
                self.tails.get(&joint).filter(|known| known.0 == versions).and_then(|known| known.1.upgrade())
            {
                break tail;
            }
            joint = traced.push_mut(Stretch::new(grid, self.distances.stretch_from(grid, joint)?)).end;
        };
        let count = traced.len();
        if count == 0 {
            return Some(rest);
        }
        traced.extend(rest.iter().cloned());
        let whole = Tail::from(traced);
        for tail in
            std::iter::successors(Some(whole.clone()), |tail| (!tail.is_empty()).then(|| tail.skip(1))).take(count)
        {
            self.tails.insert(tail[0].start(), (versions, tail.downgrade()?), |kept| kept.1.is_in_use());
        }
        Some(whole)
    }

    pub fn catch_up(&mut self, grid: &Grid, history: &History) {
        let changed = history.since(std::mem::replace(&mut self.version, history.version));
        Arc::make_mut(&mut self.distances).take_in(grid, changed.map(|edit| edit.0));
    }
}

#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub(super) struct SharedGoals {
    agents: BTreeMap<Goal, u32>,
    pub fields: BTreeMap<FieldKey, Field>,
    /// Whether the busy fields are being repaired after an edit. Their agents then wait for that, and do not search.
    pub are_recovering: bool,
}

impl SharedGoals {
    pub fn move_agent(&mut self, from: Option<Goal>, to: Option<Goal>) {
        if from == to {
            return;
        }
        if let Some(Entry::Occupied(mut count)) = from.map(|goal| self.agents.entry(goal)) {
            *count.get_mut() -= 1;
            if *count.get() == 0 {
                count.remove();
            }
        }
        if let Some(goal) = to {
            *self.agents.entry(goal).or_default() += 1;
        }
    }

    pub fn is_shared(&self, goal: &Goal) -> bool {
        self.agents.get(goal).is_some_and(|&count| count >= goal.fewest_agents())
    }

    /// The fields to one cell on the live map that are worth repairing after each edit.
    pub fn busy_fields(&mut self) -> impl Iterator<Item = (Cell, &mut Field)> {
        self.fields.iter_mut().filter_map(|(key, field)| match key {
            (Layer::Live, goal @ Goal::Cell(cell)) if *self.agents.get(goal)? >= BUSY => Some((*cell, field)),
            _ => None,
        })
    }

    pub fn is_busy(&self, goal: Cell) -> bool {
        self.agents.get(&Goal::Cell(goal)).is_some_and(|&count| count >= BUSY)
    }

    /// Drops the fields that have too few agents, that are too many edits behind, or that there is no room for.
    pub fn prune(&mut self, history: &History, room: usize) {
        self.fields.retain(|(layer, goal), field| {
            self.agents.get(goal).is_some_and(|&count| count > goal.fewest_agents() / ABANDONED_PARTS)
                && (*layer == Layer::Ideal || history.remembers(field.version))
        });
        while self.fields.len() > room {
            self.fields.pop_last();
        }
    }

    pub fn forget_ideal(&mut self) {
        self.fields.retain(|key, _| key.0 == Layer::Live);
    }

    /// Starts a field if enough agents share the goal. A live field may evict a field on the ideal map.
    pub fn start(&mut self, key: FieldKey, grid: &Grid, version: u64, room: usize) -> bool {
        if !self.is_shared(&key.1) {
            return false;
        }
        if self.fields.len() >= room {
            let Some(last) = self.fields.last_entry().filter(|last| last.key().0 > key.0) else { return false };
            last.remove();
        }
        let distances = Arc::new(key.1.field(grid));
        self.fields.insert(key, Field { distances, version, tails: Pool::default() });
        true
    }
}
