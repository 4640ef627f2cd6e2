//! The planner as a resource.

use bevy::prelude::*;

use crate::nav::{AgentId, Answer, Cell, Grid, GridError, Navigator, Planner, Portal, Question, Request};

/// The grid and cache that agents share. It exists from the first tick after a
/// [`NavTilemap`](super::NavTilemap) does.
#[derive(Resource)]
pub struct NavMap {
    pub(super) planner: Planner,
    pub(super) tilemap: Entity,
    /// By [`AgentId`].
    pub(super) entities: Vec<Entity>,
}

impl NavMap {
    /// The map as of the last planning pass.
    pub fn grid(&self) -> &Grid {
        self.planner.grid()
    }

    /// The grid with its cache. Clone it to try out edits and routes without touching the game's.
    pub fn navigator(&self) -> &Navigator {
        self.planner.navigator()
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

    /// Replaces the portals, until the map is rebuilt. The agents that this affects find new routes.
    ///
    /// # Errors
    ///
    /// If a portal is out of range. Nothing then changes.
    pub fn set_portals(&mut self, portals: impl IntoIterator<Item = Portal>) -> Result<(), GridError> {
        self.planner.set_portals(portals)
    }

    /// The planner behind the agents. Clone it to see what they would do after an edit.
    pub fn planner(&self) -> &Planner {
        &self.planner
    }

    /// An entity's id in the [`planner`](Self::planner), once a planning pass has seen it.
    pub(crate) fn id_of(&self, entity: Entity, link: &Link) -> Option<AgentId> {
        link.id.filter(|id| self.entities.get(id.index()) == Some(&entity))
    }
}

/// What the planner has been told about an agent.
#[derive(Component, Default)]
pub(crate) struct Link {
    /// It may be from a map that is gone: use [`NavMap::id_of`].
    pub(super) id: Option<AgentId>,
    /// The order in which agents were spawned. It decides their ids, since entities and query order
    /// depend on whatever else is in the world.
    pub(super) serial: u64,
    pub(super) has_destination: bool,
    pub(super) is_traced: bool,
}
