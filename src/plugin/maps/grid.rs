//! One map as one kind of walker sees it.

use bevy::prelude::*;

use super::penalty::Unlaid;
use crate::nav::{AgentId, Grid, Kind, Navigator, Pathfinder, Planner, SavedPlanner};

/// One map as one [`Kind`] of walker sees it, with the cache and the planner that its agents share.
///
/// Ask it questions with [`Pathfinder`]'s methods. A map that is rebuilt starts with no pins.
#[derive(Clone)]
pub struct NavGrid {
    pub(in crate::plugin) planner: Planner,
    pub(in crate::plugin) tilemap: Entity,
    pub(in crate::plugin) kind: Kind,
    /// By [`AgentId`].
    pub(in crate::plugin) entities: Vec<Entity>,
    /// The planning passes since the grid was last needed.
    pub(in crate::plugin) unused_for: u32,
    pub(in crate::plugin) unlaid: Unlaid,
    /// Whether the grid's penalties are known to match the world's, apart from pending changes.
    pub(in crate::plugin) has_penalties_laid: bool,
}

/// How a snapshot holds a [`NavGrid`]. The form changes from release to release, so the type has no serde of its own.
#[derive(serde::Serialize, serde::Deserialize)]
#[serde(remote = "NavGrid")]
pub(in crate::plugin) struct SavedNavGrid {
    #[serde(with = "SavedPlanner")]
    planner: Planner,
    tilemap: Entity,
    kind: Kind,
    entities: Vec<Entity>,
    unused_for: u32,
    unlaid: Unlaid,
    #[serde(skip)]
    has_penalties_laid: bool,
}

impl NavGrid {
    pub(in crate::plugin) fn new(tilemap: Entity, kind: Kind, grid: Grid) -> Self {
        Self {
            planner: Planner::new(grid),
            tilemap,
            kind,
            entities: Vec::new(),
            unused_for: 0,
            unlaid: Unlaid::default(),
            has_penalties_laid: false,
        }
    }

    /// The grid with its cache. Clone it to try out edits and routes without touching the game's.
    pub fn navigator(&self) -> &Navigator {
        self.planner.navigator()
    }

    /// The planner behind the agents. Clone it to see what they would do after an edit.
    pub fn planner(&self) -> &Planner {
        &self.planner
    }

    pub(in crate::plugin) fn is_for(&self, tilemap: Entity, kind: &Kind) -> bool {
        self.tilemap == tilemap && self.kind == *kind
    }

    pub(in crate::plugin) fn is_needed(&self) -> bool {
        self.planner.is_in_use() || self.kind.is_plain()
    }

    pub(in crate::plugin) fn count_unused(&mut self, passes: u32) {
        self.unused_for = if self.is_needed() { 0 } else { self.unused_for + passes };
    }

    pub(in crate::plugin) fn add(&mut self, entity: Entity, point: Vec2) -> AgentId {
        let id = self.planner.add(point);
        self.entities.resize(self.entities.len().max(id.index() + 1), entity);
        self.entities[id.index()] = entity;
        id
    }

    pub(in crate::plugin) fn remove(&mut self, id: AgentId) {
        self.planner.remove(id);
        self.entities[id.index()] = Entity::PLACEHOLDER;
    }
}

impl std::ops::Deref for NavGrid {
    type Target = Pathfinder;

    fn deref(&self) -> &Pathfinder {
        &self.planner
    }
}

impl std::ops::DerefMut for NavGrid {
    fn deref_mut(&mut self) -> &mut Pathfinder {
        &mut self.planner
    }
}
