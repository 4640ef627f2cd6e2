//! One map as one kind of walker sees it.

use bevy::prelude::*;

use crate::nav::{AgentId, Answer, Cell, Grid, Kind, Navigator, Planner, Question, Request};

/// One map as one [`Kind`] of walker sees it, with the cache and the planner that its agents share.
#[derive(Clone)]
pub struct NavGrid {
    pub(super) planner: Planner,
    pub(super) tilemap: Entity,
    pub(super) kind: Kind,
    /// By [`AgentId`].
    pub(super) entities: Vec<Entity>,
    /// The planning passes since it last had an agent or was asked for.
    pub(super) unused_for: u32,
}

impl NavGrid {
    /// The map as of the last planning pass.
    pub fn grid(&self) -> &Grid {
        self.planner.grid()
    }

    /// The grid with its cache. Clone it to try out edits and routes without touching the game's.
    pub fn navigator(&self) -> &Navigator {
        self.planner.navigator()
    }

    /// The planner behind the agents. Clone it to see what they would do after an edit.
    pub fn planner(&self) -> &Planner {
        &self.planner
    }

    /// Computes a fixed route, such as a patrol, now, and again after any edit that outdates it.
    /// A map that is rebuilt starts with no pins.
    pub fn pin(&mut self, start: Cell, goal: Cell) {
        self.planner.pin(start, goal);
    }

    /// Makes a pinned route an ordinary one.
    pub fn unpin(&mut self, start: Cell, goal: Cell) {
        self.planner.unpin(start, goal);
    }

    /// Answers a request at once, outside the queue and its budget, through the agents' cache.
    pub fn answer(&mut self, request: &Request) -> Answer {
        self.planner.answer(request)
    }

    /// Like [`Self::answer`], for the nearest of several goals, a range or a cap on the cost.
    pub fn ask(&mut self, question: &Question) -> Answer {
        self.planner.ask(question)
    }

    /// Whether any route leads from `start` to `goal`.
    pub fn can_reach(&mut self, start: Cell, goal: Cell) -> bool {
        self.answer(&Request::new(start, goal)).result.is_ok()
    }

    /// See [`Navigator::cells_within`].
    pub fn cells_within(&mut self, start: Cell, cost: f64) -> Vec<(Cell, f64)> {
        self.planner.cells_within(start, cost)
    }

    pub(super) fn add(&mut self, entity: Entity, point: Vec2) -> AgentId {
        let id = self.planner.add(point);
        self.entities.resize(self.entities.len().max(id.index() + 1), entity);
        self.entities[id.index()] = entity;
        id
    }
}
