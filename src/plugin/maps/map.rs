//! Every map of the world, with a grid for each kind that walks on it.

use bevy::{ecs::change_detection::Tick, prelude::*};
use serde::{Deserialize, Serialize};

use super::{grid::NavGrid, new_grids::UnfinishedGrid, penalty::Penalties, tiles::Tiles};
use crate::{
    nav::{AgentId, Body, BodyId, Grid, GridError, Host, Kind, Mover, NavStats, Portal},
    plugin::{agents::budget::Budget, targets::ExitSearch},
};

/// A kind's grid is kept for this many passes after its last use, so that a spawner does not rebuild it for each agent.
const GRACE: u32 = 600;

/// The grids and caches that agents share: a [`NavGrid`] for each map and kind. This resource always exists, and a
/// [`NavTilemap`](crate::plugin::NavTilemap) is read into it at the end of startup, or else in the tilemap's first tick.
///
/// In a game with one map, ask [`Self::single_mut`]. With several, or for another kind, ask [`Self::get_mut`].
///
/// A question changes nothing that agents depend on, so one peer of a lockstep game may ask what another does not.
/// Pins and `prepare` do count as part of the game.
#[derive(Resource, Default)]
pub struct NavMap {
    /// Oldest first.
    pub(in crate::plugin) maps: Vec<Map>,
    /// A grid keeps its index for as long as it exists.
    pub(in crate::plugin) grids: Vec<Option<NavGrid>>,
    /// The grids of kinds that have only been asked about. They follow the map, and are no part of the simulation.
    pub(in crate::plugin) asked: Vec<NavGrid>,
    /// The grids that agents are waiting for, oldest first.
    pub(in crate::plugin) unfinished: Vec<UnfinishedGrid>,
    /// The search for exits that has outlasted a tick's budget.
    pub(in crate::plugin) exit_search: Option<ExitSearch>,
    pub(in crate::plugin) budget: Budget,
    pub(in crate::plugin) penalties: Penalties,
    /// `None` until there is a solid agent. It numbers the maps, so it starts afresh when one comes or goes.
    pub(in crate::plugin) mover: Option<Mover>,
    /// Cleared when some agent may be on no grid, so that the next pass checks every [`Membership`].
    pub(in crate::plugin) has_checked_all: bool,
}

/// The error of [`NavMap::single`] when no map has been read yet, or several have. It holds how many there are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected one navigation map, and there are {0}")]
pub struct NotOneMap(usize);

#[derive(Clone, Serialize, Deserialize)]
pub(in crate::plugin) struct Map {
    pub tilemap: Entity,
    pub serial: u64,
    pub tiles: Tiles,
    /// The index of the map's grid for the plain kind, which always exists.
    pub plain: usize,
    /// The statistics of the map's grids that have been dropped.
    pub dropped: NavStats,
}

impl NavMap {
    /// Whether any tilemap has been read.
    pub fn is_ready(&self) -> bool {
        !self.maps.is_empty()
    }

    /// The oldest map's tilemap, or `Entity::PLACEHOLDER` if there is none.
    pub fn tilemap(&self) -> Entity {
        self.maps.first().map_or(Entity::PLACEHOLDER, |map| map.tilemap)
    }

    /// The only map's grid for the plain kind.
    ///
    /// # Errors
    ///
    /// If there is no map yet, or more than one.
    pub fn single(&self) -> Result<&NavGrid, NotOneMap> {
        self.grids[self.single_index()?].as_ref().ok_or(NotOneMap(0))
    }

    /// Like [`Self::single`], for asking questions.
    ///
    /// # Errors
    ///
    /// If there is no map yet, or more than one.
    pub fn single_mut(&mut self) -> Result<&mut NavGrid, NotOneMap> {
        let index = self.single_index()?;
        self.grids[index].as_mut().ok_or(NotOneMap(0))
    }

    fn single_index(&self) -> Result<usize, NotOneMap> {
        match &self.maps[..] {
            [map] => Ok(map.plain),
            maps => Err(NotOneMap(maps.len())),
        }
    }

    /// A map's grid for a kind. There always is one for the plain kind, and for any other while it is in use.
    pub fn get(&self, tilemap: Entity, kind: &Kind) -> Option<&NavGrid> {
        self.grids().chain(&self.asked).find(|grid| grid.is_for(tilemap, kind))
    }

    /// A map's grid for a kind, built now if need be. `None` if there is no such map.
    pub fn get_mut(&mut self, tilemap: Entity, kind: &Kind) -> Option<&mut NavGrid> {
        if let Some(index) = self.index_of(tilemap, kind) {
            return self.grids[index].as_mut();
        }
        if self.get(tilemap, kind).is_none() {
            let grid = self.new_grid(tilemap, kind)?;
            self.asked.push(grid);
        }
        let grid = self.asked.iter_mut().find(|grid| grid.is_for(tilemap, kind))?;
        grid.unused_for = 0;
        Some(grid)
    }

    /// The grid that a kind's agents use on a map, built now if need be.
    pub(crate) fn grid_for_agents(&mut self, tilemap: Entity, kind: &Kind) -> Option<&mut NavGrid> {
        let index = self.build(tilemap, kind)?;
        self.grids[index].as_mut()
    }

    /// Replaces a map's portals for every kind, until it is rebuilt. The agents that this affects find
    /// new routes. It does nothing if there is no such map.
    ///
    /// # Errors
    ///
    /// If a portal is out of range. Nothing then changes.
    pub fn set_portals(&mut self, tilemap: Entity, portals: impl IntoIterator<Item = Portal>) -> Result<(), GridError> {
        let portals = Vec::from_iter(portals);
        (self.grids.iter_mut().flatten().chain(&mut self.asked))
            .filter(|grid| grid.tilemap == tilemap)
            .try_for_each(|grid| grid.planner.set_portals(portals.clone()))
    }

    /// An agent's grid and its id there, once a planning pass has seen the agent.
    #[inline]
    pub(crate) fn find(&self, entity: Entity, membership: &Membership) -> Option<(&NavGrid, AgentId)> {
        let (grid, id) = self.grids.get(membership.grid)?.as_ref().zip(membership.id)?;
        (grid.entities.get(id.index()) == Some(&entity)).then_some((grid, id))
    }

    #[inline]
    pub(in crate::plugin) fn find_mut(
        &mut self,
        entity: Entity,
        membership: &Membership,
    ) -> Option<(&mut NavGrid, AgentId)> {
        let id = self.find(entity, membership)?.1;
        Some((self.grids[membership.grid].as_mut()?, id))
    }

    pub(in crate::plugin) fn body(&self, entity: Entity, membership: &Membership) -> Option<&Body> {
        let (id, (_, agent)) = (membership.body?, self.find(entity, membership)?);
        self.mover.as_ref()?.body(id).filter(|body| (body.planner, body.agent) == (membership.grid, agent))
    }

    /// Removes a solid agent's body, and leaves the agent where the body stood.
    pub(in crate::plugin) fn remove_body(&mut self, entity: Entity, membership: &Membership) -> Option<()> {
        let point = self.body(entity, membership)?.point;
        let (grid, agent) = self.find_mut(entity, membership)?;
        grid.planner.place(agent, point);
        self.mover.as_mut()?.remove(membership.body?);
        Some(())
    }

    /// Moves a solid agent whose body has come to another map onto that map's grid. Returns the map that it left.
    pub(in crate::plugin) fn transfer(
        &mut self,
        entity: Entity,
        membership: &mut Membership,
        to: Entity,
    ) -> Option<Entity> {
        let point = self.body(entity, membership)?.point;
        let (old, agent) = self.find_mut(entity, membership).filter(|found| found.0.tilemap != to)?;
        let (from, kind, is_smooth) = (old.tilemap, old.kind.clone(), old.planner.is_smooth(agent));
        old.remove(agent);
        membership.grid = self.build(to, &kind)?;
        let new = self.grids[membership.grid].as_mut()?;
        let agent = *membership.id.insert(new.add(entity, point));
        new.planner.set_smoothing(agent, is_smooth);
        self.mover.as_mut()?.transfer(membership.body?, membership.grid, agent);
        Some(from)
    }

    /// How many maps are older than this one.
    pub(in crate::plugin) fn number_of(&self, tilemap: Entity) -> Option<usize> {
        self.maps.iter().position(|map| map.tilemap == tilemap)
    }

    /// The sum of the edits to a kind's grids on all maps, or `None` until all of those are built.
    pub(in crate::plugin) fn edits_for(&mut self, kind: &Kind) -> Option<u64> {
        let count = self.maps.len();
        let edits = |number: usize| Some(self.grid_when_built(self.maps[number].tilemap, kind)?.planner.version());
        // Every grid is asked for, even if an earlier one is not ready.
        let edits: Vec<_> = (0..count).map(edits).collect();
        edits.into_iter().sum()
    }

    pub(crate) fn grids(&self) -> impl Iterator<Item = &NavGrid> {
        self.grids.iter().flatten()
    }

    pub(in crate::plugin) fn grids_mut(&mut self) -> impl Iterator<Item = &mut NavGrid> {
        self.grids.iter_mut().flatten()
    }

    pub(in crate::plugin) fn index_of(&self, tilemap: Entity, kind: &Kind) -> Option<usize> {
        self.grids.iter().position(|grid| grid.as_ref().is_some_and(|grid| grid.is_for(tilemap, kind)))
    }

    fn new_grid(&self, tilemap: Entity, kind: &Kind) -> Option<NavGrid> {
        let map = self.maps.iter().find(|map| map.tilemap == tilemap)?;
        let plain = self.grids[map.plain].as_ref()?.grid();
        let grid = map.tiles.grid_for(kind, plain.movement(), plain.portals()).ok()?;
        Some(self.with_penalties(tilemap, kind, grid))
    }

    pub(in crate::plugin) fn with_penalties(&self, tilemap: Entity, kind: &Kind, grid: Grid) -> NavGrid {
        let mut grid = NavGrid::new(tilemap, kind.clone(), grid);
        self.penalties.lay_all(&mut grid);
        grid
    }

    /// The index of a map's grid for a kind, which is built now if need be.
    pub(in crate::plugin) fn build(&mut self, tilemap: Entity, kind: &Kind) -> Option<usize> {
        let index = self.index_of(tilemap, kind).or_else(|| {
            // A grid that was built for questions is not reused, since its history differs from peer to peer.
            let grid = self.new_grid(tilemap, kind)?;
            Some(self.add_kind(grid))
        })?;
        self.grids[index].as_mut()?.unused_for = 0;
        Some(index)
    }

    /// Makes a kind's new grid part of the simulation, with the pins of the grid that was built for questions.
    pub(in crate::plugin) fn add_kind(&mut self, mut grid: NavGrid) -> usize {
        let (tilemap, kind) = (grid.tilemap, grid.kind.clone());
        self.unfinished.retain(|unfinished| !unfinished.is_for(tilemap, &kind));
        for asked in self.asked.extract_if(.., |asked| asked.is_for(tilemap, &kind)) {
            asked.cache.routes.pinned.iter().for_each(|&(start, goal)| grid.pin(start, goal));
        }
        self.add_grid(grid)
    }

    pub(in crate::plugin) fn add_grid(&mut self, grid: NavGrid) -> usize {
        let index = self.grids.iter().position(Option::is_none).unwrap_or_else(|| {
            self.grids.push(None);
            self.grids.len() - 1
        });
        self.grids[index] = Some(grid);
        index
    }

    pub(in crate::plugin) fn remove(&mut self, tilemap: Entity) {
        self.has_checked_all = false;
        if self.number_of(tilemap).is_some() {
            (self.mover, self.exit_search) = (None, None);
        }
        self.maps.retain(|map| map.tilemap != tilemap);
        self.asked.retain(|grid| grid.tilemap != tilemap);
        self.unfinished.retain(|grid| grid.tilemap != tilemap);
        self.grids.iter_mut().for_each(|slot| _ = slot.take_if(|grid| grid.tilemap == tilemap));
        // Trailing empty slots would give a rebuilt map a different checksum from a new one.
        while self.grids.pop_if(|slot| slot.is_none()).is_some() {}
    }

    /// Drops the grids that have been unused for more than `GRACE` passes. Call this once a pass.
    pub(in crate::plugin) fn drop_unused_grids(&mut self) {
        self.asked.retain_mut(|grid| {
            grid.planner.invalidate(Host::ALONE);
            grid.count_unused(1);
            grid.unused_for <= GRACE
        });
        for slot in &mut self.grids {
            let unused = slot.take_if(|grid| {
                grid.count_unused(1);
                grid.unused_for > GRACE
            });
            if let Some(grid) = unused
                && let Some(map) = self.maps.iter_mut().find(|map| map.tilemap == grid.tilemap)
            {
                map.dropped = map.dropped.and(NavStats { map_edits: 0, field_memory: 0, ..grid.planner.stats() });
            }
        }
    }

    /// How many passes from now would do nothing but count themselves.
    pub(in crate::plugin) fn idle_passes(&self) -> u32 {
        let passes = |grid: &NavGrid| match grid.planner.is_idle() {
            true if grid.is_needed() => u32::MAX,
            true => GRACE.saturating_sub(grid.unused_for),
            false => 0,
        };
        self.grids().map(passes).min().filter(|_| self.unfinished.is_empty()).unwrap_or(0)
    }

    pub(in crate::plugin) fn count_idle_passes(&mut self, passes: u32) {
        for grid in self.grids_mut().filter(|_| passes > 0) {
            grid.count_unused(passes);
            grid.planner.count_idle_passes(passes);
        }
    }

    pub(in crate::plugin) fn stats(&self) -> NavStats {
        // Only the plain kind's edits are counted, since other kinds' grids repeat the same tile changes.
        let counted = self.grids().map(|grid| {
            let stats = grid.planner.stats();
            NavStats { map_edits: if grid.kind.is_plain() { stats.map_edits } else { 0 }, ..stats }
        });
        counted
            .chain(self.maps.iter().map(|map| map.dropped))
            .fold(NavStats { work: self.budget.work, ..default() }, NavStats::and)
    }
}

/// Makes a grid part of the simulation once a route is pinned on it.
pub(in crate::plugin) fn adopt_pins(mut map: ResMut<NavMap>) {
    let pinned = map.asked.iter().filter(|grid| grid.planner.is_in_use());
    let mut pinned: Vec<_> = pinned.map(|grid| (grid.tilemap, grid.kind.clone())).collect();
    // The order in which the grids were first asked for may differ from peer to peer.
    pinned.sort_by_cached_key(|(tilemap, kind)| (map.number_of(*tilemap), postcard::to_allocvec(kind).ok()));
    for (tilemap, kind) in pinned {
        map.build(tilemap, &kind);
    }
}

/// An agent's grid and id in a planner, and what that planner has been told about the agent.
#[derive(Component, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent")]
pub(crate) struct Membership {
    /// `grid` and `id` may refer to a grid that is gone: use [`NavMap::find`].
    pub(in crate::plugin) grid: usize,
    pub(in crate::plugin) id: Option<AgentId>,
    /// Set while the agent is solid. See [`NavMap::body`].
    pub(in crate::plugin) body: Option<BodyId>,
    /// The change tick of the last `Destination` that the planner was given.
    #[serde(skip)]
    pub(in crate::plugin) order: Option<Tick>,
    /// Stands in for `order` across a snapshot: whether the planner has yet to hear of a change.
    pub(in crate::plugin) is_order_new: bool,
    /// Whether `Arrived` has been triggered for the present order.
    pub(in crate::plugin) has_arrived: bool,
    /// The speed that the agent keeps down to, so as to stay with its group.
    pub(in crate::plugin) pace: Option<f32>,
    pub(in crate::plugin) is_traced: bool,
    /// Whether a manual agent's `Transform` is NaN or far off the map, which has been reported.
    pub(in crate::plugin) is_lost: bool,
}
