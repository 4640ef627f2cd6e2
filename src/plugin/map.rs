//! Derives the walkability grid from the tiles, and keeps it in step as they change.

use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;

use super::{NavSettings, frame};
use crate::nav::{Answer, Cell, Edit, Grid, Ground, Movement, Navigator, Portal, Request};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Backlog>()
        .add_observer(note_new_tilemap)
        .add_observer(forget_tilemap)
        .add_observer(note_tile::<Insert>)
        .add_observer(note_tile::<Remove>);
}

/// Marks the one tilemap that agents walk on. Insert it again to rebuild the grid.
#[derive(Component, Clone, Debug, Default)]
#[component(immutable)]
#[non_exhaustive]
pub struct NavTilemap {
    /// Which steps there are.
    pub movement: Movement,
    /// The portals.
    pub portals: Vec<Portal>,
}

impl NavTilemap {
    /// A map with these steps and portals. The default has eight directions and none.
    pub fn new(movement: Movement, portals: impl IntoIterator<Item = Portal>) -> Self {
        Self { movement, portals: portals.into_iter().collect() }
    }
}

/// A tile's ground; insert another to change it. A tile with none is grass, and a place with no
/// tile is a wall.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[component(immutable)]
pub struct TileGround(pub Ground);

/// The grid and cache that agents share. It exists from the first tick after a [`NavTilemap`] does.
#[derive(Resource)]
pub struct NavMap {
    pub(super) navigator: Navigator,
    tilemap: Entity,
    /// What this planning pass has changed.
    pub(super) edits: Vec<Edit>,
    pub(super) rebuilt: bool,
    pub(super) edits_so_far: u64,
}

impl NavMap {
    /// The map as of the last planning pass.
    pub fn grid(&self) -> &Grid {
        self.navigator.grid()
    }

    /// The grid with its cache. Clone it to try out edits and routes without touching the game's.
    pub fn navigator(&self) -> &Navigator {
        &self.navigator
    }

    /// Computes a fixed route, such as a patrol, now, and again after any edit that outdates it.
    /// A map that is rebuilt starts with no pins.
    pub fn pin(&mut self, start: Cell, goal: Cell) {
        self.navigator.pin(start, goal);
    }

    /// Makes a pinned route an ordinary one.
    pub fn unpin(&mut self, start: Cell, goal: Cell) {
        self.navigator.unpin(start, goal);
    }

    /// Answers a request at once, outside the queue and its budget, through the agents' cache.
    pub fn answer(&mut self, request: &Request) -> Answer {
        self.navigator.answer(request)
    }

    pub(super) fn has_changed(&self) -> bool {
        self.rebuilt || !self.edits.is_empty()
    }
}

/// What observers have seen since the last pass. `Changed<TileGround>` would visit every tile.
#[derive(Resource, Default)]
pub(super) struct Backlog {
    new_tilemap: Option<Entity>,
    tiles: Vec<TilePos>,
}

fn note_new_tilemap(insert: On<Insert, NavTilemap>, mut backlog: ResMut<Backlog>) {
    backlog.new_tilemap = Some(insert.entity);
}

fn forget_tilemap(remove: On<Remove, NavTilemap>, map: Option<Res<NavMap>>, mut commands: Commands) {
    if map.is_some_and(|map| map.tilemap == remove.entity) {
        commands.remove_resource::<NavMap>();
    }
}

fn note_tile<E: EntityEvent>(
    event: On<E, (TileGround, TilePos)>,
    tiles: Query<&TilePos>,
    map: Option<Res<NavMap>>,
    mut backlog: ResMut<Backlog>,
) {
    if map.is_some() {
        backlog.tiles.extend(tiles.get(event.event_target()).ok());
    }
}

/// After the queue, so that a preview made between ticks searches just as the next pass will.
pub(super) fn prepare_landmarks(mut map: ResMut<NavMap>, settings: Res<NavSettings>) {
    map.navigator.prepare_landmarks(settings.preparation_per_tick);
}

pub(super) fn sync_grid(
    mut commands: Commands,
    mut backlog: ResMut<Backlog>,
    map: Option<ResMut<NavMap>>,
    tilemaps: Query<(&NavTilemap, &TileStorage)>,
    tiles: Query<Option<&TileGround>, With<TilePos>>,
) {
    let ground_at = |storage: &TileStorage, place: TilePos| {
        let tile = storage.checked_get(&place).and_then(|tile| tiles.get(tile).ok());
        tile.map_or(Ground::WALL, |ground| ground.map_or(Ground::GRASS, |ground| ground.0))
    };
    let changed = std::mem::take(&mut backlog.tiles);

    if let Some(tilemap) = backlog.new_tilemap
        && let Ok((settings, storage)) = tilemaps.get(tilemap)
    {
        backlog.new_tilemap = None;
        let builder = Grid::builder(storage.size.x, storage.size.y).movement(settings.movement);
        match builder
            .portals(settings.portals.clone())
            .build(|cell| ground_at(storage, frame::tile_pos(cell, storage.size)))
        {
            Ok(grid) => {
                let navigator = Navigator::new(grid);
                commands.insert_resource(NavMap {
                    navigator,
                    tilemap,
                    edits: Vec::new(),
                    rebuilt: true,
                    edits_so_far: 0,
                });
            }
            Err(error) => {
                error!("agents cannot walk on this tilemap: {error}");
                commands.remove_resource::<NavMap>();
            }
        }
    } else if let Some(mut map) = map
        && let Ok((_, storage)) = tilemaps.get(map.tilemap)
        && (map.has_changed() || !changed.is_empty())
    {
        let edit = |place| map.navigator.edit(frame::cell(place, storage.size), ground_at(storage, place));
        map.edits = changed.into_iter().filter_map(edit).collect();
        map.edits_so_far += map.edits.len() as u64;
        map.rebuilt = false;
    }
}
