//! Every tile that the knight can reach this turn is lit. Click one to move there.

use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;
use escort::prelude::*;

const MAP: [&str; 9] = [
    "....~~....#.....",
    "..#.~~~...#..~..",
    "..#..~....#.~~..",
    "..#.............",
    "......####...#..",
    ".~~......#...#..",
    ".~~~..#..#......",
    "..~...#.....~~..",
    "......#.....~~..",
];
const SIZE: TilemapSize = TilemapSize { x: 16, y: 9 };
/// What the knight may spend in a turn.
const MOVES: f64 = 5.0;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, TilemapPlugin, NavPlugin::default()))
        .add_systems(Startup, set_up)
        .add_systems(Update, take_turn)
        .run();
}

fn set_up(mut commands: Commands, mut images: ResMut<Assets<Image>>) {
    commands.spawn(Camera2d);
    let (tilemap, mut storage) = (commands.spawn_empty().id(), TileStorage::empty(SIZE));
    for (y, row) in (0..).zip(MAP.iter().rev()) {
        for (x, symbol) in (0..).zip(row.chars()) {
            let ground = match symbol {
                '#' => Ground::WALL,
                '~' => Ground::with_cost(3.0).expect("it is in range"),
                _ => Ground::GRASS,
            };
            let tile = TileBundle { position: TilePos { x, y }, tilemap_id: TilemapId(tilemap), ..default() };
            storage.set(&TilePos { x, y }, commands.spawn((tile, TileGround(ground))).id());
        }
    }
    commands.entity(tilemap).insert((
        NavTilemap::new(Movement::Four, []),
        TilemapBundle {
            size: SIZE,
            storage,
            texture: TilemapTexture::Single(images.add(Image::default())),
            tile_size: TilemapTileSize::new(1.0, 1.0),
            grid_size: TilemapGridSize::new(1.0, 1.0),
            anchor: TilemapAnchor::Center,
            transform: Transform::from_scale(Vec3::new(72.0, 72.0, 1.0)),
            ..default()
        },
    ));
    let mut knight = Agent::with_speed(8.0);
    knight.smooth = false;
    let body = Sprite::from_color(Color::srgb(0.8, 0.2, 0.2), Vec2::splat(40.0));
    commands.spawn((knight, Position::at(Cell::new(5, 3)), body, Transform::from_xyz(0.0, 0.0, 1.0)));
}

fn take_turn(
    mut commands: Commands,
    (buttons, window): (Res<ButtonInput<MouseButton>>, Single<&Window>),
    camera: Single<(&Camera, &GlobalTransform)>,
    (mut map, frame): (ResMut<NavMap>, MapFrame),
    knight: Single<(Entity, &Position, &Journey)>,
    mut tiles: Query<(&TilePos, &TileGround, &mut TileColor)>,
) {
    let Ok(map) = map.single_mut() else { return };
    let (knight, position, journey) = *knight;
    let range =
        if journey.state() == AgentState::Moving { Vec::new() } else { map.cells_within(position.cell(), MOVES) };
    let is_in_range = |cell: &Cell| range.iter().any(|(other, _)| other == cell);
    for (&place, ground, mut colour) in &mut tiles {
        let lightness = ground.0.cost().map_or(0.05, |cost| 0.4 + 0.35 / cost as f32);
        let hue = if frame.cell_of(place).as_ref().is_some_and(is_in_range) { 210.0 } else { 90.0 };
        colour.0 = Color::hsl(hue, 0.5, lightness);
    }

    let cursor = window.cursor_position().filter(|_| buttons.just_pressed(MouseButton::Left));
    let point = cursor.and_then(|pixel| camera.0.viewport_to_world_2d(camera.1, pixel).ok());
    if let Some(cell) = point.and_then(|point| frame.cell_at(point)).filter(is_in_range) {
        commands.entity(knight).insert(Destination::new(cell));
    }
}
