//! The tile entities that show the board to navigation and to the view.

use std::sync::Arc;

use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;

use crate::{
    level::Level,
    nav::{Cell, Ground, Terrain},
    plugin::{NavTilemap, Penalty, TileGround, tile_pos},
    rules::{Board, units::posts::GUARDS},
};

pub(in crate::rules) fn write_tile(
    world: &mut World,
    tilemap: Entity,
    cell: Cell,
    (ground, terrain): (Ground, Terrain),
    fear: f32,
) {
    let tile = world.get::<TileStorage>(tilemap).and_then(|storage| storage.checked_get(&tile_pos(cell, storage.size)));
    let Some(mut tile) = tile.map(|tile| world.entity_mut(tile)) else { return };
    if tile.get().zip(tile.get()) != Some((&TileGround(ground), &terrain)) {
        tile.insert((TileGround(ground), terrain));
    }
    match (fear > 0.0).then(|| Penalty::cell(fear).of(GUARDS)) {
        penalty if penalty.as_ref() == tile.get() => {}
        Some(penalty) => _ = tile.insert(penalty),
        None => _ = tile.remove::<Penalty>(),
    }
}

/// Makes the tilemap match the level. One of the right size is reused, which keeps restarts quick.
pub(in crate::rules) fn lay(world: &mut World, level: &Arc<Level>) {
    let size = TilemapSize::new(level.map.width(), level.map.height());
    let old = world.get_resource::<Board>().map(|board| board.tilemap);
    if old.is_some_and(|old| world.get::<TilemapSize>(old) == Some(&size)) {
        repaint(world, level);
    } else {
        if let Some(old) = old {
            let tiles = world.get_mut::<TileStorage>(old).map(|mut storage| storage.drain().collect::<Vec<_>>());
            for entity in [old].into_iter().chain(tiles.unwrap_or_default()) {
                world.despawn(entity);
            }
            world.flush();
        }
        let board = Board::new(world.spawn(size).id(), level);
        let tiles = level.map.cells().map(|cell| {
            let bundle =
                TileBundle { position: tile_pos(cell, size), tilemap_id: TilemapId(board.tilemap), ..default() };
            let (ground, terrain) = board.footing(cell);
            (bundle, TileGround(ground), terrain)
        });
        let mut storage = TileStorage::empty(size);
        for (tile, cell) in world.spawn_batch(tiles).zip(level.map.cells()) {
            storage.set(&tile_pos(cell, size), tile);
        }
        world.entity_mut(board.tilemap).insert(storage);
        world.insert_resource(board);
    }
    let tilemap = world.resource::<Board>().tilemap;
    world.entity_mut(tilemap).insert(NavTilemap::new(level.movement, level.portals.iter().copied()));
}

/// Swaps in a bare board for a level of the same size, and rewrites only the tiles that differ.
pub(crate) fn repaint(world: &mut World, level: &Arc<Level>) {
    let old = world.resource::<Board>();
    let new = Board::new(old.tilemap, level);
    let has_same_terrain = old.level.terrain == level.terrain;
    let redrawn = level.map.cells().filter(|&cell| !has_same_terrain || old.level.map.get(cell) != level.map.get(cell));
    let redrawn = redrawn.collect();
    swap_board(world, new, redrawn);
}

/// Rewrites the `redrawn` cells, and those that either board overlays.
pub(in crate::rules) fn swap_board(world: &mut World, mut new: Board, mut redrawn: Vec<Cell>) {
    let old = world.resource::<Board>();
    new.tilemap = old.tilemap;
    redrawn.extend(old.overlaid().chain(new.overlaid()));
    for cell in redrawn {
        new.publish(&mut world.commands(), cell);
    }
    world.insert_resource(new);
    world.flush();
}
