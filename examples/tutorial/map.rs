use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;
use escort::prelude::*;

const ROWS: [&str; 9] = [
    "........WW..........",
    "..=================.",
    "..=.....WW......#.=.",
    "..=..~~.WW..~~..#.=.",
    "..=..~~.WW..~~..#.=.",
    "..=.....WW......#.=.",
    "..=================.",
    "........WW..........",
    "........WW..........",
];

/// A symbol for each cell, top row first.
#[derive(Resource)]
pub struct Map(pub Vec<Vec<char>>);

pub fn plugin(app: &mut App) {
    app.insert_resource(Map(ROWS.iter().map(|row| row.chars().collect()).collect()))
        .add_systems(Startup, (spawn_tilemap, paint).chain())
        .add_systems(Update, paint.run_if(resource_changed::<Map>));
}

fn spawn_tilemap(mut commands: Commands, mut images: ResMut<Assets<Image>>) {
    let size = TilemapSize { x: ROWS[0].len() as u32, y: ROWS.len() as u32 };
    let (tilemap, mut storage) = (commands.spawn_empty().id(), TileStorage::empty(size));
    fill_tilemap(TileTextureIndex(0), size, TilemapId(tilemap), &mut commands, &mut storage);
    commands.entity(tilemap).insert((
        NavTilemap::default(),
        // Each tile is one white pixel, scaled up, so the game needs no picture files.
        TilemapBundle {
            size,
            storage,
            texture: TilemapTexture::Single(images.add(Image::default())),
            tile_size: TilemapTileSize::new(1.0, 1.0),
            grid_size: TilemapGridSize::new(1.0, 1.0),
            anchor: TilemapAnchor::Center,
            transform: Transform::from_scale(Vec3::new(60.0, 60.0, 1.0)),
            ..default()
        },
    ));
    commands.spawn(Camera2d);
}

pub fn paint(mut commands: Commands, map: Res<Map>, tiles: Query<(Entity, &TilePos)>) {
    for (tile, place) in &tiles {
        let symbol = map.0[map.0.len() - 1 - place.y as usize][place.x as usize];
        let (cost, colour) = match symbol {
            '=' => (Some(0.5), Color::srgb(0.80, 0.70, 0.50)),
            '~' => (Some(4.0), Color::srgb(0.30, 0.42, 0.32)),
            'W' => (None, Color::srgb(0.30, 0.50, 0.80)),
            '#' => (None, Color::srgb(0.25, 0.25, 0.28)),
            _ => (Some(1.0), Color::srgb(0.45, 0.65, 0.35)),
        };
        let ground = cost.and_then(Ground::with_cost).unwrap_or(Ground::WALL);
        commands.entity(tile).insert((TileGround(ground), Terrain::from(symbol), TileColor(colour)));
    }
}
