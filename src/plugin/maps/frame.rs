//! Converting between positions in tiles and in the world.

use bevy::{
    ecs::{entity_disabling::Disabled, system::SystemParam},
    math::{Affine2, Affine3A},
    prelude::*,
};
use bevy_ecs_tilemap::prelude::*;

use super::tilemap::{NavTilemap, cell, check_shape, tile_pos};
use crate::nav::Cell;

pub(in crate::plugin) fn plugin(app: &mut App) {
    app.add_observer(number_map).add_observer(place_new_map).add_systems(PreUpdate, place_maps);
}

/// Where a map lies in the world. Kept apart from `Transform`, so that a system with a [`MapFrame`] may write that.
#[derive(Component, Default)]
pub(in crate::plugin) struct Placement {
    /// The order in which maps were marked.
    pub serial: u64,
    /// Whether the grid has been built since `NavTilemap` was last inserted.
    pub is_read: bool,
    to_world: Option<Affine2>,
}

pub(in crate::plugin) fn tilemaps_by_age(world: &World) -> Vec<Entity> {
    let Some(mut maps) = world.try_query_filtered::<(Entity, &Placement), With<NavTilemap>>() else {
        return Vec::new();
    };
    maps.iter(world).sort_unstable_by_key::<&Placement, _>(|placement| placement.serial).map(|map| map.0).collect()
}

/// Converts between cells, tiles and world positions, for the oldest tilemap that is marked
/// [`NavTilemap`]. For another, use [`Self::of`]. A map that is moved counts from the next tick or frame.
#[derive(SystemParam)]
pub struct MapFrame<'w, 's> {
    tilemaps: Query<'w, 's, (&'static Placement, &'static TileStorage), With<NavTilemap>>,
}

impl MapFrame<'_, '_> {
    /// The frame of one map, or `None` if the map is empty, hexagonal or staggered.
    pub fn of(&self, tilemap: Entity) -> Option<Frame<'_>> {
        self.tilemaps.get(tilemap).ok().and_then(Frame::new)
    }

    /// A tile's cell on one map. Works even if the map has no frame.
    pub(in crate::plugin) fn cell_on(&self, tilemap: Entity, tile: TilePos) -> Option<Cell> {
        let height = self.tilemaps.get(tilemap).ok()?.1.size.y;
        Some(Cell::new(tile.x as i32, height as i32 - 1 - tile.y as i32))
    }

    /// The frame of the map that an agent has chosen, or else of the oldest.
    pub(in crate::plugin) fn chosen(&self, tilemap: Option<Entity>) -> Option<Frame<'_>> {
        tilemap.map_or_else(|| self.oldest().and_then(Frame::new), |tilemap| self.of(tilemap))
    }

    fn oldest(&self) -> Option<(&Placement, &TileStorage)> {
        self.tilemaps.iter().min_by_key(|(placement, _)| (placement.to_world.is_none(), placement.serial))
    }

    /// The transform from a position in tiles to the world, if there is a map.
    pub fn to_world(&self) -> Option<Affine2> {
        self.oldest()?.0.to_world
    }

    /// The cell under a point of the world, if that is on the map.
    pub fn cell_at(&self, world: Vec2) -> Option<Cell> {
        self.chosen(None)?.cell_at(world)
    }

    /// The cell of a tile of the map.
    pub fn cell_of(&self, tile: TilePos) -> Option<Cell> {
        Some(cell(tile, self.oldest()?.1.size))
    }

    /// The tile entity at a cell.
    pub fn tile(&self, cell: Cell) -> Option<Entity> {
        let storage = self.oldest()?.1;
        storage.checked_get(&tile_pos(cell, storage.size))
    }
}

/// What [`MapFrame`] does, for one map.
#[derive(Clone, Copy)]
pub struct Frame<'a> {
    to_world: Affine2,
    storage: &'a TileStorage,
}

impl<'a> Frame<'a> {
    fn new((placement, storage): (&Placement, &'a TileStorage)) -> Option<Self> {
        Some(Self { to_world: placement.to_world?, storage })
    }

    /// The transform from a position in tiles to the world.
    pub fn to_world(self) -> Affine2 {
        self.to_world
    }

    /// A point of the world, in tiles.
    pub fn point_at(self, world: Vec2) -> Vec2 {
        self.to_world.inverse().transform_point2(world)
    }

    /// The cell under a point of the world, if that is on the map.
    pub fn cell_at(self, world: Vec2) -> Option<Cell> {
        let (cell, size) = (Cell::containing(self.point_at(world)), self.storage.size);
        tile_pos(cell, size).within_map_bounds(&size).then_some(cell)
    }

    /// The cell of a tile of the map.
    pub fn cell_of(self, tile: TilePos) -> Cell {
        cell(tile, self.storage.size)
    }

    /// The tile entity at a cell, on the bottom layer.
    pub fn tile(self, cell: Cell) -> Option<Entity> {
        self.storage.checked_get(&tile_pos(cell, self.storage.size))
    }
}

/// Where entities are now. `GlobalTransform` is a frame old, and says nothing of one just spawned.
#[derive(SystemParam)]
pub(in crate::plugin) struct Poses<'w, 's> {
    transforms: Query<'w, 's, (Option<&'static Transform>, Option<&'static ChildOf>), Allow<Disabled>>,
}

impl Poses<'_, '_> {
    pub fn of(&self, entity: Entity) -> Option<Affine3A> {
        let (transform, parent) = self.transforms.get(entity).ok()?;
        let own = transform.map_or(Affine3A::IDENTITY, Transform::compute_affine);
        Some(parent.and_then(|child| self.of(child.parent())).map_or(own, |parent| parent * own))
    }

    pub fn point_of(&self, entity: Entity) -> Option<Vec2> {
        self.of(entity).map(|pose| pose.translation.xy())
    }

    /// The way from an ancestor to an entity, in the world. The ancestor's translation has no part in it.
    pub fn offset_from(&self, ancestor: Entity, mut entity: Entity) -> Option<Vec2> {
        let mut offset = Vec3::ZERO;
        while entity != ancestor {
            let (transform, child) = self.transforms.get(entity).ok()?;
            (offset, entity) = (transform.map_or(offset, |own| own.transform_point(offset)), child?.parent());
        }
        Some(self.of(ancestor)?.transform_vector3(offset).xy())
    }
}

fn number_map(added: On<Add, NavTilemap>, mut issued: Local<u64>, mut maps: Query<&mut Placement, Allow<Disabled>>) {
    *issued += 1;
    if let Ok(mut placement) = maps.get_mut(added.entity) {
        placement.serial = *issued;
    }
}

fn place_new_map(_: On<Insert, (NavTilemap, TileStorage, TilemapGridSize, TilemapAnchor)>, maps: Maps, poses: Poses) {
    place_maps(maps, poses);
}

type Maps<'w, 's> = Query<
    'w,
    's,
    (
        Entity,
        &'static mut Placement,
        (&'static TileStorage, &'static TilemapGridSize, &'static TilemapTileSize),
        (Option<&'static TilemapType>, Option<&'static TilemapAnchor>),
    ),
>;

pub(in crate::plugin) fn place_maps(mut maps: Maps, poses: Poses) {
    for (entity, mut placement, (storage, grid, tile), (shape, anchor)) in &mut maps {
        let (size, anchor) = (storage.size, anchor.copied().unwrap_or_default());
        let shape = check_shape(shape).ok().filter(|_| size.x > 0 && size.y > 0);
        placement.to_world = shape.zip(poses.of(entity)).map(|(shape, pose)| {
            let centre = |at: TilePos, anchor| at.center_in_world(&size, grid, tile, &shape, anchor);
            let [right, up] = [TilePos::new(1, 0), TilePos::new(0, 1)].map(|at| centre(at, &TilemapAnchor::None));
            Affine2::from_cols(pose.x_axis.xy(), pose.y_axis.xy(), pose.translation.xy())
                * Affine2::from_cols(right, -up, centre(tile_pos(Cell::default(), size), &anchor))
        });
    }
}
