//! What a game puts on its tilemap, and where a tile is in the grid.

use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;

use crate::nav::{Cell, Ground, Movement, Portal};

/// Marks the one tilemap that agents walk on. Insert it again to rebuild the grid.
#[derive(Component, Clone, Debug, Default)]
#[component(immutable)]
#[non_exhaustive]
pub struct NavTilemap {
    /// Which steps there are.
    pub movement: Movement,
    /// The portals that it starts with. See [`NavMap::set_portals`](super::NavMap::set_portals).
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

/// The grid's y runs down, and the tilemap's runs up. Nothing but these two functions flips it.
pub(crate) fn tile_pos(cell: Cell, size: TilemapSize) -> TilePos {
    TilePos::new(cell.x as u32, (size.y as i32 - 1 - cell.y) as u32)
}

pub(super) fn cell(tile: TilePos, size: TilemapSize) -> Cell {
    Cell::new(tile.x as i32, size.y as i32 - 1 - tile.y as i32)
}
