//! A whole game: left-click to send the walker, right-click to build a wall in its way.

use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;
use escort::{
    nav::Ground,
    plugin::{Agent, Arrived, Destination, MapFrame, NavPlugin, NavTilemap, RouteFailed, TileGround},
};

const SIZE: TilemapSize = TilemapSize { x: 32, y: 18 };

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, TilemapPlugin, NavPlugin::default()))
        .add_systems(Startup, set_up)
        .add_systems(Update, click)
        .add_observer(|arrived: On<Arrived>| info!("arrived at {}", arrived.cell))
        .add_observer(|failed: On<RouteFailed>| info!("no route: {}", failed.reason))
        .run();
}

fn set_up(mut commands: Commands, mut images: ResMut<Assets<Image>>) {
    commands.spawn(Camera2d);
    let (tilemap, mut storage) = (commands.spawn_empty().id(), TileStorage::empty(SIZE));
    fill_tilemap(TileTextureIndex(0), SIZE, TilemapId(tilemap), &mut commands, &mut storage);
    commands.entity(tilemap).insert((
        NavTilemap::default(),
        // Tiles of one white pixel, scaled up.
        TilemapBundle {
            size: SIZE,
            storage,
            texture: TilemapTexture::Single(images.add(Image::default())),
            tile_size: TilemapTileSize::new(1.0, 1.0),
            grid_size: TilemapGridSize::new(1.0, 1.0),
            anchor: TilemapAnchor::Center,
            transform: Transform::from_scale(Vec3::new(36.0, 36.0, 1.0)),
            ..default()
        },
    ));
    let body = Sprite::from_color(Color::srgb(0.8, 0.2, 0.2), Vec2::splat(20.0));
    commands.spawn((Agent::with_speed(6.0), body, Transform::from_xyz(18.0, 18.0, 1.0)));
}

fn click(
    mut commands: Commands,
    (buttons, window): (Res<ButtonInput<MouseButton>>, Single<&Window>),
    camera: Single<(&Camera, &GlobalTransform)>,
    walker: Single<Entity, With<Agent>>,
    frame: MapFrame,
) {
    let cursor = window.cursor_position().and_then(|pixel| camera.0.viewport_to_world_2d(camera.1, pixel).ok());
    let Some(cell) = cursor.and_then(|point| frame.cell_at(point)) else { return };
    if buttons.just_pressed(MouseButton::Left) {
        commands.entity(*walker).insert(Destination::new(cell));
    }
    if let Some(tile) = frame.tile(cell).filter(|_| buttons.just_pressed(MouseButton::Right)) {
        commands.entity(tile).insert((TileGround(Ground::WALL), TileColor(Color::BLACK)));
    }
}
