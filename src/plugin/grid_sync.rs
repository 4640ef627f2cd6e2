//! Derives the walkability grid from the tiles, and keeps it in step as they change.

use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;

use super::{
    map::NavMap,
    tilemap::{self, NavTilemap, TileGround},
};
use crate::nav::{Grid, Ground, Planner};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Backlog>()
        .add_observer(note_new_tilemap)
        .add_observer(forget_tilemap)
        .add_observer(note_tile::<Insert>)
        .add_observer(note_tile::<Remove>);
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
        let builder =
            Grid::builder(storage.size.x, storage.size.y).movement(settings.movement).portals(settings.portals.clone());
        match builder.build(|cell| ground_at(storage, tilemap::tile_pos(cell, storage.size))) {
            Ok(grid) => commands.insert_resource(NavMap { planner: Planner::new(grid), tilemap, entities: Vec::new() }),
            Err(error) => {
                error!("agents cannot walk on this tilemap: {error}");
                commands.remove_resource::<NavMap>();
            }
        }
    } else if let Some(mut map) = map
        && let Ok((_, storage)) = tilemaps.get(map.tilemap)
    {
        for place in changed {
            map.planner.set(tilemap::cell(place, storage.size), ground_at(storage, place));
        }
    }
}
