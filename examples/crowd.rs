//! Walls come and go under 500 walkers. No code here tells any of them to find another way.

use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;
use escort::{
    nav::{Cell, Ground},
    plugin::{
        Agent, AgentState, Destination, Journey, MapFrame, NavPlugin, NavSystems, NavTilemap, Position, TileGround,
    },
};

const SIZE: TilemapSize = TilemapSize { x: 96, y: 54 };

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, TilemapPlugin, NavPlugin::default()))
        .add_systems(Startup, set_up)
        .add_systems(FixedUpdate, (shift_walls, send_on).before(NavSystems::Plan))
        .run();
}

/// Cells in a scattered order.
fn scattered(count: &mut u32) -> Cell {
    *count = count.wrapping_add(1);
    let bits = count.wrapping_mul(0x9e37_79b1).rotate_left(13).wrapping_mul(0x85eb_ca6b) >> 8;
    Cell::new((bits % SIZE.x) as i32, (bits / SIZE.x % SIZE.y) as i32)
}

fn set_up(mut commands: Commands, mut images: ResMut<Assets<Image>>, mut count: Local<u32>) {
    commands.spawn(Camera2d);
    let (tilemap, mut storage) = (commands.spawn_empty().id(), TileStorage::empty(SIZE));
    fill_tilemap(TileTextureIndex(0), SIZE, TilemapId(tilemap), &mut commands, &mut storage);
    let bundle = TilemapBundle {
        size: SIZE,
        storage,
        texture: TilemapTexture::Single(images.add(Image::default())),
        tile_size: TilemapTileSize::new(1.0, 1.0),
        grid_size: TilemapGridSize::new(1.0, 1.0),
        anchor: TilemapAnchor::Center,
        transform: Transform::from_scale(Vec3::new(13.0, 13.0, 1.0)),
        ..default()
    };
    commands.entity(tilemap).insert((bundle, NavTilemap::default()));
    for hue in (0..500_u16).map(f32::from) {
        let body = Sprite::from_color(Color::hsl(hue % 360.0, 0.8, 0.45), Vec2::splat(7.0));
        commands.spawn((
            Agent::with_speed(6.0),
            Position::at(scattered(&mut count)),
            body,
            Transform::from_xyz(0.0, 0.0, 1.0),
        ));
    }
}

/// Each tick, builds or clears a short wall.
fn shift_walls(mut commands: Commands, frame: MapFrame, mut count: Local<u32>) {
    let (corner, builds) = (scattered(&mut count), count.is_multiple_of(5));
    let (ground, colour) = if builds { (Ground::WALL, Color::BLACK) } else { (Ground::GRASS, Color::WHITE) };
    for tile in (0..6).filter_map(|down| frame.tile(Cell::new(corner.x, corner.y + down))) {
        commands.entity(tile).insert((TileGround(ground), TileColor(colour)));
    }
}

fn send_on(mut commands: Commands, walkers: Query<(Entity, &Journey)>, mut count: Local<u32>) {
    for (walker, journey) in &walkers {
        if matches!(journey.state(), AgentState::Idle | AgentState::Arrived | AgentState::NoRoute(_)) {
            scattered(&mut count);
            commands.entity(walker).insert(Destination::new(scattered(&mut count)));
        }
    }
}
