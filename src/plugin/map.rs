//! Every map of the world, with a grid for each kind that walks on it.

use std::ops::{Deref, DerefMut};

use bevy::{ecs::change_detection::Tick, prelude::*};

use super::{grid::NavGrid, tiles::Tiles};
use crate::nav::{AgentId, Answer, Cell, Grid, GridError, Kind, NavStats, Navigator, Planner, Portal, Request};

/// A kind's grid outlasts its last use by this many passes, or a spawner would build it for each agent.
const GRACE: u32 = 600;

/// The grids and caches that agents share. It exists from the first tick after a
/// [`NavTilemap`](super::NavTilemap) does.
///
/// It stands for the [`NavGrid`] of the oldest map and the plain kind. [`Self::get_mut`] gives any other.
#[derive(Resource)]
pub struct NavMap {
    /// Oldest first, and never empty while it is in the world.
    pub(super) maps: Vec<Map>,
    /// Each keeps its index for life.
    pub(super) grids: Vec<Option<NavGrid>>,
}

pub(super) struct Map {
    pub tilemap: Entity,
    pub serial: u64,
    pub tiles: Tiles,
    /// The index of its grid for the plain kind, which it always has.
    pub plain: usize,
    /// What was counted by grids that it no longer has.
    pub dropped: NavStats,
}

impl NavMap {
    /// The oldest map's tilemap.
    pub fn tilemap(&self) -> Entity {
        self.maps[0].tilemap
    }

    /// A map's grid for a kind. There always is one for the plain kind, and for any other while it is in use.
    pub fn get(&self, tilemap: Entity, kind: &Kind) -> Option<&NavGrid> {
        self.grids[self.index_of(tilemap, kind)?].as_ref()
    }

    /// A map's grid for a kind, built now if need be. `None` if there is no such map.
    pub fn get_mut(&mut self, tilemap: Entity, kind: &Kind) -> Option<&mut NavGrid> {
        let index = self.build(tilemap, kind)?;
        self.grids[index].as_mut()
    }

    /// See [`NavGrid::grid`].
    pub fn grid(&self) -> &Grid {
        NavGrid::grid(self)
    }

    /// See [`NavGrid::navigator`].
    pub fn navigator(&self) -> &Navigator {
        NavGrid::navigator(self)
    }

    /// See [`NavGrid::pin`].
    pub fn pin(&mut self, start: Cell, goal: Cell) {
        NavGrid::pin(self, start, goal);
    }

    /// See [`NavGrid::unpin`].
    pub fn unpin(&mut self, start: Cell, goal: Cell) {
        NavGrid::unpin(self, start, goal);
    }

    /// See [`NavGrid::answer`].
    pub fn answer(&mut self, request: &Request) -> Answer {
        NavGrid::answer(self, request)
    }

    /// Replaces a map's portals for every kind, until it is rebuilt. The agents that this affects find
    /// new routes. It does nothing if there is no such map.
    ///
    /// # Errors
    ///
    /// If a portal is out of range. Nothing then changes.
    pub fn set_portals(&mut self, tilemap: Entity, portals: impl IntoIterator<Item = Portal>) -> Result<(), GridError> {
        let portals = Vec::from_iter(portals);
        self.grids_mut()
            .filter(|grid| grid.tilemap == tilemap)
            .try_for_each(|grid| grid.planner.set_portals(portals.clone()))
    }

    /// An agent's grid and its id there, once a planning pass has seen it.
    #[inline]
    pub(crate) fn find(&self, entity: Entity, link: &Link) -> Option<(&NavGrid, AgentId)> {
        let (grid, id) = self.grids.get(link.grid)?.as_ref().zip(link.id)?;
        (grid.entities.get(id.index()) == Some(&entity)).then_some((grid, id))
    }

    #[inline]
    pub(super) fn find_mut(&mut self, entity: Entity, link: &Link) -> Option<(&mut NavGrid, AgentId)> {
        let id = self.find(entity, link)?.1;
        Some((self.grids[link.grid].as_mut()?, id))
    }

    pub(super) fn grids_mut(&mut self) -> impl Iterator<Item = &mut NavGrid> {
        self.grids.iter_mut().flatten()
    }

    fn index_of(&self, tilemap: Entity, kind: &Kind) -> Option<usize> {
        self.grids
            .iter()
            .position(|grid| grid.as_ref().is_some_and(|grid| grid.tilemap == tilemap && grid.kind == *kind))
    }

    /// The index of a map's grid for a kind, which is built if need be.
    pub(super) fn build(&mut self, tilemap: Entity, kind: &Kind) -> Option<usize> {
        let index = self.index_of(tilemap, kind).or_else(|| {
            let map = self.maps.iter().find(|map| map.tilemap == tilemap)?;
            let plain = self.grids[map.plain].as_ref()?.grid();
            let grid = map.tiles.grid_for(kind, plain.movement(), plain.portals()).ok()?;
            Some(self.add_grid(tilemap, kind.clone(), grid))
        })?;
        self.grids[index].as_mut()?.unused_for = 0;
        Some(index)
    }

    pub(super) fn add_grid(&mut self, tilemap: Entity, kind: Kind, grid: Grid) -> usize {
        let index = self.grids.iter().position(Option::is_none).unwrap_or_else(|| {
            self.grids.push(None);
            self.grids.len() - 1
        });
        self.grids[index] =
            Some(NavGrid { planner: Planner::new(grid), tilemap, kind, entities: Vec::new(), unused_for: 0 });
        index
    }

    pub(super) fn remove(&mut self, tilemap: Entity) {
        self.maps.retain(|map| map.tilemap != tilemap);
        self.grids.iter_mut().for_each(|slot| _ = slot.take_if(|grid| grid.tilemap == tilemap));
    }

    /// Call it once a pass.
    pub(super) fn drop_unused_grids(&mut self) {
        for slot in &mut self.grids {
            let unused = slot.take_if(|grid| {
                grid.unused_for =
                    if grid.planner.is_in_use() || grid.kind.is_plain() { 0 } else { grid.unused_for + 1 };
                grid.unused_for > GRACE
            });
            if let Some(grid) = unused
                && let Some(map) = self.maps.iter_mut().find(|map| map.tilemap == grid.tilemap)
            {
                map.dropped = map.dropped.and(NavStats { map_edits: 0, field_memory: 0, ..grid.planner.stats() });
            }
        }
    }

    pub(super) fn stats(&self) -> NavStats {
        // The other kinds' edits are the same tiles again.
        let counted = self.grids.iter().flatten().map(|grid| {
            let stats = grid.planner.stats();
            NavStats { map_edits: if grid.kind.is_plain() { stats.map_edits } else { 0 }, ..stats }
        });
        counted.chain(self.maps.iter().map(|map| map.dropped)).fold(NavStats::default(), NavStats::and)
    }
}

impl Deref for NavMap {
    type Target = NavGrid;

    fn deref(&self) -> &NavGrid {
        self.grids[self.maps[0].plain].as_ref().expect("a map has its plain grid")
    }
}

impl DerefMut for NavMap {
    fn deref_mut(&mut self) -> &mut NavGrid {
        self.grids[self.maps[0].plain].as_mut().expect("a map has its plain grid")
    }
}

/// What the planner has been told about an agent.
#[derive(Component, Default)]
pub(crate) struct Link {
    /// These may be of a grid that is gone: use [`NavMap::find`].
    pub(super) grid: usize,
    pub(super) id: Option<AgentId>,
    /// The order in which agents were spawned. It decides their ids, since entities and query order
    /// depend on whatever else is in the world.
    pub(super) serial: u64,
    /// When the destination that it was last told of had been set.
    pub(super) order: Option<Tick>,
    pub(super) is_traced: bool,
}
