//! Chooses each tile's picture, so that walls, roads and shores join up with their neighbours.

use std::sync::LazyLock;

use bevy::{
    asset::RenderAssetUsages,
    image::ImageSampler,
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};
use bevy_ecs_tilemap::prelude::*;

use crate::{
    level::{Level, Look, Tile},
    nav::Cell,
    plugin::{NavSystems, tile_pos},
    rules::{Board, Retiled},
    view::art::{Art, TILE},
};

const COLUMNS: u32 = 52;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Stale>()
        .add_observer(|retiled: On<Retiled>, mut stale: ResMut<Stale>| stale.0.push(retiled.0))
        .add_systems(PostUpdate, dress_tiles.before(NavSystems::Draw).run_if(resource_exists::<Board>));
}

#[derive(Resource, Default)]
struct Stale(Vec<Cell>);

fn dress_tiles(
    mut commands: Commands,
    (board, art, mut stale): (Res<Board>, Res<Art>, ResMut<Stale>),
    tilemaps: Query<(&TileStorage, Has<TilemapTexture>)>,
    mut pictures: Query<&mut TileTextureIndex>,
) {
    let Ok((storage, is_dressed)) = tilemaps.get(board.tilemap) else { return };
    let (size, changed) = (storage.size, std::mem::take(&mut stale.0));
    let mut dress = |cell: Cell, tile_at: &dyn Fn(Cell) -> Tile| {
        if let Some(mut shown) = storage.checked_get(&tile_pos(cell, size)).and_then(|tile| pictures.get_mut(tile).ok())
        {
            // The land goes on past the map's edge.
            let inside = |near: Cell| Cell::new(near.x.clamp(0, size.x as i32 - 1), near.y.clamp(0, size.y as i32 - 1));
            shown.set_if_neq(TileTextureIndex(picture(cell, |near| tile_at(inside(near)))));
        }
    };
    if is_dressed && changed.len() < size.count() / 9 {
        return changed
            .into_iter()
            .flat_map(Cell::with_neighbours)
            .for_each(|cell| dress(cell, &|near| board.tile(near)));
    }
    let cells = || Cell::rectangle(Cell::default(), Cell::new(size.x as i32 - 1, size.y as i32 - 1));
    let tiles: Vec<_> = cells().map(|cell| board.tile(cell)).collect();
    cells().for_each(|cell| dress(cell, &|near| tiles[near.y as usize * size.x as usize + near.x as usize]));
    commands.entity(board.tilemap).insert_if_new(TilemapBundle {
        grid_size: TilemapGridSize::new(TILE, TILE),
        tile_size: TilemapTileSize::new(TILE, TILE),
        texture: TilemapTexture::Single(art.tiles.clone()),
        ..default()
    });
}

fn row_of(look: Look) -> u32 {
    match look {
        Look::Grass => 0,
        Look::Road => 1,
        Look::Sand => 2,
        Look::Marsh => 3,
        Look::Wheat => 4,
        Look::Scrub => 5,
        Look::Wall => 6,
        Look::Forest => 7,
        Look::Water => 8,
        Look::Mountain => 9,
        Look::House => 10,
        Look::Bridge => 11,
        Look::OneWay => 12,
        Look::Boulders => 13,
    }
}

fn joins(look: Look, other: Look) -> bool {
    match (look, other) {
        (Look::Bridge, _) => other != Look::Water,
        (Look::Road, Look::Bridge | Look::OneWay) | (Look::Marsh, Look::Water) | (Look::Water, Look::Bridge) => true,
        _ => look == other,
    }
}

/// Keeps a corner's bit only when both of its edges are set.
fn tidy(mask: u8) -> u8 {
    mask & (0b0101_0101 | (mask.rotate_left(1) & mask.rotate_right(1)))
}

/// The index in the tile sheet for `cell`.
fn picture(cell: Cell, tile_at: impl Fn(Cell) -> Tile) -> u32 {
    static SHAPES: LazyLock<Vec<u8>> = LazyLock::new(|| (0..=u8::MAX).filter(|&mask| tidy(mask) == mask).collect());
    let tile = tile_at(cell);
    let scrambled = (cell.x as u32).wrapping_mul(0x9e37_79b1) ^ (cell.y as u32).wrapping_mul(0x85eb_ca6b);
    let chance = (scrambled ^ scrambled >> 15).wrapping_mul(0x2c1b_3c6d) >> 16;
    let column = match tile.look {
        Look::Grass => chance % 8 + if (chance / 8).is_multiple_of(14) { 8 } else { 0 },
        Look::OneWay => tile.ground.arrow().map_or(0, |arrow| arrow as u32),
        Look::Boulders => chance % 4,
        look => {
            let around = cell.with_neighbours();
            let mask = tidy((0..8).fold(0, |mask, bit| mask | u8::from(joins(look, tile_at(around[bit]).look)) << bit));
            SHAPES.partition_point(|&shape| shape < mask) as u32 + if mask == u8::MAX { chance % 6 } else { 0 }
        }
    };
    row_of(tile.look) * COLUMNS + column
}

/// Where in the tile sheet to find a tile that stands alone.
pub(crate) fn sheet_rect(tile: Tile) -> Rect {
    let index = picture(Cell::default(), |_| tile);
    let corner = UVec2::new(index % COLUMNS, index / COLUMNS).as_vec2() * TILE;
    Rect::from_corners(corner, corner + TILE)
}

/// The level's map in miniature, made of the real tiles.
pub(in crate::view) fn thumbnail(level: &Level, sheet: &Image) -> Image {
    let side = (256 / level.map.width().max(level.map.height())).next_power_of_two().min(8);
    Image { sampler: ImageSampler::linear(), ..map_picture(level, sheet, side) }
}

/// The level's map with this many pixels to a tile, which must divide the art's.
pub(in crate::view) fn map_picture(level: &Level, sheet: &Image, side: u32) -> Image {
    let (legend, map) = (level.legend(), &level.map);
    let size = Extent3d { width: map.width() * side, height: map.height() * side, depth_or_array_layers: 1 };
    let mut image = Image::new_fill(
        size,
        TextureDimension::D2,
        &[0; 4],
        TextureFormat::Rgba8UnormSrgb,
        RenderAssetUsages::default(),
    );
    image.sampler = ImageSampler::nearest();
    for cell in map.cells() {
        let index = picture(cell, |near| legend.tile(map.get(near).or(map.get(cell))));
        for (x, y) in (0..side * side).map(|pixel| (pixel % side, pixel / side)) {
            let from = (UVec2::new(index % COLUMNS, index / COLUMNS) * side + UVec2::new(x, y)) * (TILE as u32 / side);
            let to = UVec2::new(cell.x as u32, cell.y as u32) * side + UVec2::new(x, y);
            if let (Ok(from), Ok(to)) = (sheet.pixel_bytes(from.extend(0)), image.pixel_bytes_mut(to.extend(0))) {
                to.copy_from_slice(from);
            }
        }
    }
    image
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shapes_of_a_wall_fill_its_row_of_the_sheet_and_no_other() {
        let mut columns = std::collections::BTreeSet::new();
        for (mask, x) in (0..256).flat_map(|mask| (0..40).map(move |x| (mask, x))) {
            let around = Cell::new(x, 0).with_neighbours();
            let is_wall =
                |cell| around.iter().position(|&near| near == cell).is_some_and(|bit| (mask | 256) >> bit & 1 == 1);
            columns
                .insert(picture(around[8], |cell| Tile::solid(if is_wall(cell) { Look::Wall } else { Look::Grass })));
        }
        assert!(columns.into_iter().eq(6 * COLUMNS..7 * COLUMNS));
    }
}
