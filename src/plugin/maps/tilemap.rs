//! What a game puts on its tilemaps, and where a tile is in the grid.

use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;

use super::frame::Placement;
use crate::nav::{Cell, GridError, Ground, Movement, Portal};

/// Marks a square or diamond isometric tilemap that agents walk on. Insert it again to rebuild the grid.
#[derive(Component, Reflect, Clone, Debug)]
#[component(immutable)]
#[reflect(Component, Default)]
#[require(Placement)]
#[non_exhaustive]
pub struct NavTilemap {
    /// Whether agents may step diagonally.
    pub movement: Movement,
    /// The portals that the map starts with. See [`NavMap::set_portals`](crate::plugin::NavMap::set_portals).
    pub portals: Vec<Portal>,
    /// The ground of a place with no tile on any layer. The default is a wall.
    pub empty: Ground,
}

impl Default for NavTilemap {
    fn default() -> Self {
        Self::new(Movement::default(), [])
    }
}

impl NavTilemap {
    /// A map with this movement and these portals. The default has eight directions and no portals.
    pub fn new(movement: Movement, portals: impl IntoIterator<Item = Portal>) -> Self {
        Self { movement, portals: portals.into_iter().collect(), empty: Ground::WALL }
    }

    /// The same map, on which a place with no tile is this ground.
    #[must_use]
    pub fn with_empty(self, empty: Ground) -> Self {
        Self { empty, ..self }
    }
}

/// Stacks a tilemap of the same size on a [`NavTilemap`], above the layers that it already has.
///
/// At each place, the topmost tile that has a [`TileGround`] counts. A tile above that with only a
/// [`Terrain`](crate::nav::Terrain) changes the cost, or closes the cell, for the kinds that list it. It opens nothing.
#[derive(Component, Reflect, Clone, Copy, Debug)]
#[reflect(Component)]
#[relationship(relationship_target = Layers)]
pub struct LayerOf(pub Entity);

/// The tilemaps that are stacked on this one, from the bottom up.
#[derive(Component, Reflect, Debug)]
#[reflect(Component)]
#[relationship_target(relationship = LayerOf)]
pub struct Layers(Vec<Entity>);

/// A tile's ground; insert another to change it. On a tilemap, it is the ground of each tile that
/// has none. Failing that, a tile is grass.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Eq)]
#[component(immutable)]
#[reflect(Component)]
pub struct TileGround(pub Ground);

/// Lets sight cross a tile that nobody can walk on, such as water. On a layer, it holds for all of that layer's tiles.
///
/// Sight is the same for every [`Kind`](crate::nav::Kind): it goes by a tile's own ground, and not by its terrain.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default)]
pub struct SeeThrough;

/// Stops sight at a tile that can be walked on, such as smoke or a hedge. It counts on a tile above the ground too, and
/// overrules [`SeeThrough`]. On a layer, it holds for all of that layer's tiles.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default)]
pub struct BlocksSight;

/// Triggered on a [`NavTilemap`] that agents cannot walk on. It is logged too.
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct MapRefused {
    /// The tilemap.
    pub entity: Entity,
    /// Why agents cannot walk on the tilemap.
    pub reason: MapError,
}

/// Why agents cannot walk on a tilemap.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum MapError {
    /// The `TilemapType` is hexagonal.
    #[error("it is hexagonal, and only square and diamond isometric maps have a square grid")]
    Hexagonal,
    /// The `TilemapType` is staggered isometric.
    #[error("it is staggered, and only square and diamond isometric maps have a square grid")]
    Staggered,
    /// The map's size or a portal is out of range.
    #[error(transparent)]
    Grid(#[from] GridError),
}

pub(in crate::plugin) fn check_shape(shape: Option<&TilemapType>) -> Result<TilemapType, MapError> {
    match shape.copied().unwrap_or_default() {
        TilemapType::Hexagon(_) => Err(MapError::Hexagonal),
        TilemapType::Isometric(IsoCoordSystem::Staggered) => Err(MapError::Staggered),
        square => Ok(square),
    }
}

/// The tile position of a cell. The grid's y runs down, and the tilemap's runs up.
pub(crate) fn tile_pos(cell: Cell, size: TilemapSize) -> TilePos {
    TilePos::new(cell.x as u32, (size.y as i32 - 1).wrapping_sub(cell.y) as u32)
}

pub(in crate::plugin) fn cell(tile: TilePos, size: TilemapSize) -> Cell {
    Cell::new(tile.x as i32, (size.y as i32 - 1).wrapping_sub(tile.y as i32))
}
