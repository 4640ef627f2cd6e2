//! Between positions in tiles and the world.

use bevy::{ecs::system::SystemParam, math::Affine2, prelude::*};
use bevy_ecs_tilemap::prelude::*;

use super::{
    agent::{Agent, Position},
    tilemap::{NavTilemap, cell, tile_pos},
};
use crate::nav::Cell;

type Placement = (
    &'static TileStorage,
    &'static TilemapGridSize,
    &'static TilemapTileSize,
    Option<&'static TilemapAnchor>,
    Option<&'static Transform>,
    Option<&'static ChildOf>,
);

/// Converts between cells, tiles and world positions, for the tilemap marked [`NavTilemap`].
#[derive(SystemParam)]
pub struct MapFrame<'w, 's> {
    tilemap: Query<'w, 's, Placement, (With<NavTilemap>, Without<Agent>)>,
    parents: Query<'w, 's, &'static GlobalTransform>,
}

impl MapFrame<'_, '_> {
    /// The transform from a position in tiles to the world, if there is a map.
    pub fn to_world(&self) -> Option<Affine2> {
        let (storage, grid, tile, anchor, transform, parent) = self.tilemap.single().ok()?;
        let anchor = anchor.copied().unwrap_or_default();
        let origin = tile_pos(Cell::default(), storage.size).center_in_world(
            &storage.size,
            grid,
            tile,
            &TilemapType::Square,
            &anchor,
        );
        // The map's own `GlobalTransform` is not up to date on the frame that it is spawned.
        let parent = parent.and_then(|child| self.parents.get(child.parent()).ok()).copied().unwrap_or_default();
        let placed = parent.mul_transform(transform.copied().unwrap_or_default()).affine();
        let placed = Affine2::from_cols(placed.x_axis.xy(), placed.y_axis.xy(), placed.translation.xy());
        Some(placed * Affine2::from_cols(Vec2::new(grid.x, 0.0), Vec2::new(0.0, -grid.y), origin))
    }

    /// The cell under a point of the world, if that is on the map.
    pub fn cell_at(&self, world: Vec2) -> Option<Cell> {
        let cell = Cell::containing(self.to_world()?.inverse().transform_point2(world));
        let size = self.tilemap.single().ok()?.0.size;
        tile_pos(cell, size).within_map_bounds(&size).then_some(cell)
    }

    /// The cell of a tile of the map.
    pub fn cell_of(&self, tile: TilePos) -> Option<Cell> {
        Some(cell(tile, self.tilemap.single().ok()?.0.size))
    }

    /// The tile entity at a cell.
    pub fn tile(&self, cell: Cell) -> Option<Entity> {
        let storage = self.tilemap.single().ok()?.0;
        storage.checked_get(&tile_pos(cell, storage.size))
    }
}

pub(super) fn write_transforms(
    interpolate: bool,
) -> impl Fn(MapFrame, Res<Time<Fixed>>, Query<(&Agent, &Position, &mut Transform)>) {
    move |frame, time, mut agents| {
        let Some(to_world) = frame.to_world() else { return };
        let progress = if interpolate { time.overstep_fraction() } else { 1.0 };
        for (_, position, mut transform) in agents.iter_mut().filter(|agent| !agent.0.manual) {
            let point = to_world.transform_point2(position.previous.lerp(position.point(), progress));
            transform.translation = point.extend(transform.translation.z);
        }
    }
}
