//! Click to build a tower, or to pull one down. A tower that would seal the way is refused.

use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;
use escort::prelude::*;

const SIZE: TilemapSize = TilemapSize { x: 20, y: 11 };
const ENTRANCE: Cell = Cell::new(0, 5);
const EXIT: Cell = Cell::new(19, 5);

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, TilemapPlugin, NavPlugin::default(), NavDebugPlugin::default()))
        .add_systems(Startup, set_up)
        .add_systems(FixedUpdate, send_creep.before(NavSystems::Plan))
        .add_systems(Update, build)
        .add_observer(|arrived: On<Arrived>, mut commands: Commands| commands.entity(arrived.entity).despawn())
        .run();
}

fn set_up(mut commands: Commands, mut images: ResMut<Assets<Image>>, mut fonts: ResMut<Assets<Font>>) {
    commands.spawn(Camera2d);
    let font = TextFont::from(fonts.add(Font::from_bytes(include_bytes!("../assets/font.ttf").to_vec())));
    commands.spawn((Text::new("Click to build a tower"), font));
    let (tilemap, mut storage) = (commands.spawn_empty().id(), TileStorage::empty(SIZE));
    fill_tilemap(TileTextureIndex(0), SIZE, TilemapId(tilemap), &mut commands, &mut storage);
    commands.entity(tilemap).insert((
        NavTilemap::new(Movement::Four, []),
        TilemapBundle {
            size: SIZE,
            storage,
            texture: TilemapTexture::Single(images.add(Image::default())),
            tile_size: TilemapTileSize::new(1.0, 1.0),
            grid_size: TilemapGridSize::new(1.0, 1.0),
            anchor: TilemapAnchor::Center,
            transform: Transform::from_scale(Vec3::new(56.0, 56.0, 1.0)),
            ..default()
        },
    ));
}

fn send_creep(mut commands: Commands, mut ticks: Local<u32>) {
    if ticks.is_multiple_of(64) {
        let mut agent = Agent::with_speed(3.0);
        agent.smooth = false;
        let body = Sprite::from_color(Color::srgb(0.2, 0.6, 0.2), Vec2::splat(24.0));
        commands.spawn((
            agent,
            Position::at(ENTRANCE),
            Destination::new(EXIT),
            body,
            Transform::from_xyz(0.0, 0.0, 1.0),
        ));
    }
    *ticks += 1;
}

fn build(
    mut commands: Commands,
    (buttons, window): (Res<ButtonInput<MouseButton>>, Single<&Window>),
    (camera, mut message): (Single<(&Camera, &GlobalTransform)>, Single<&mut Text>),
    (map, frame): (Res<NavMap>, MapFrame),
    creeps: Query<&Position>,
) {
    let cursor = window.cursor_position().filter(|_| buttons.just_pressed(MouseButton::Left));
    let point = cursor.and_then(|pixel| camera.0.viewport_to_world_2d(camera.1, pixel).ok());
    let Some(cell) = point.and_then(|point| frame.cell_at(point)) else { return };
    let Some((tile, map)) = frame.tile(cell).zip(map.single().ok()) else { return };
    if !map.grid().ground(cell).is_open() {
        commands.entity(tile).insert((TileGround(Ground::GRASS), TileColor(Color::WHITE)));
        return;
    }

    // The tower is tried on a copy, so the creeps never see one that is refused.
    let mut trial = map.navigator().clone();
    trial.set(cell, Ground::WALL);
    if creeps.iter().map(Position::cell).chain([ENTRANCE]).all(|start| trial.can_reach(start, EXIT)) {
        commands.entity(tile).insert((TileGround(Ground::WALL), TileColor(Color::BLACK)));
        message.0 = format!("Built at {cell}");
    } else {
        message.0 = format!("A tower at {cell} would seal the way");
    }
}
