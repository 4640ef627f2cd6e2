//! A fort on two floors. Haulers queue at the gate, shun a watchdog, and climb to the cheapest store with room.
//! Archers follow the dog at a distance, hens flee it, and a click sends the squad anywhere on either floor.

use bevy::{color::palettes::tailwind, prelude::*};
use bevy_ecs_tilemap::prelude::*;
use escort::prelude::*;

const TILE: f32 = 30.0;
/// `#` is a wall, `=` a road, `S` the stairs, `$` a store and `w` the woodpile.
const FLOORS: [&str; 2] = [
    "....................
     .ww.................
     ..=.................
     ..=......###########
     ..=......#.........#
     ..=......#.......S.#
     ..=......#..##.....#
     ..=......#..##.....#
     ..=========........#
     .........#.........#
     .........#.....##..#
     .........#.....##..#
     .........#.S.......#
     .........#.........#
     ...##....######.####
     ...##...............
     ....................",
    "####################
     #$.....#...........#
     #......#...........#
     #..................#
     #......#...........#
     ########.........S.#
     #......#...........#
     #......#####.#######
     #..................#
     #......#...........#
     #$.....#...##......#
     ########...##......#
     #......#...S.......#
     #......#...........#
     #..................#
     #$.....#...........#
     ####################",
];
const DOG: Hazard = Hazard(0);
const DOGS_ROUND: [Cell; 4] = [Cell::new(6, 4), Cell::new(6, 13), Cell::new(1, 12), Cell::new(4, 6)];

#[derive(Resource)]
struct Fort {
    floors: [Entity; 2],
    woodpile: Target,
    stores: Target,
}

#[derive(Component)]
struct Store(u32);

#[derive(Component)]
struct HasRoom;

#[derive(Component)]
struct Soldier;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, TilemapPlugin, NavPlugin::default(), NavDebugPlugin::default()))
        .add_systems(Startup, (build_fort, spawn_people).chain())
        .add_systems(Update, send_squad)
        .run();
}

fn cells_of(floor: usize, symbols: &str) -> impl Iterator<Item = (Cell, char)> {
    let rows = (0..).zip(FLOORS[floor].split_whitespace());
    let cells = rows.flat_map(|(y, row)| (0..).zip(row.chars()).map(move |(x, symbol)| (Cell::new(x, y), symbol)));
    cells.filter(move |cell| symbols.contains(cell.1))
}

fn build_fort(mut commands: Commands, mut images: ResMut<Assets<Image>>, mut fonts: ResMut<Assets<Font>>) {
    commands.spawn(Camera2d);
    let font = TextFont::from(fonts.add(Font::from_bytes(include_bytes!("../assets/font.ttf").to_vec())));
    commands.spawn((
        Text::new(
            "The yard and the upper floor. Click either to send the blue squad.\n\
         Orange: haulers. Red: the dog. Green: archers. Yellow: hens. Black: a guard.",
        ),
        font,
    ));
    let (size, image) = (TilemapSize::new(20, 17), images.add(Image::default()));
    let floors = [0, 1].map(|floor| {
        let (tilemap, mut storage) = (commands.spawn_empty().id(), TileStorage::empty(size));
        for (cell, symbol) in cells_of(floor, ".#=S$w") {
            let (ground, colour) = match symbol {
                '#' => (Ground::WALL, tailwind::STONE_700),
                '=' => (Ground::with_cost(0.5).unwrap(), tailwind::AMBER_100),
                'S' => (Ground::GRASS, tailwind::VIOLET_400),
                '$' | 'w' => (Ground::GRASS, tailwind::AMBER_700),
                _ => (Ground::GRASS, [tailwind::LIME_200, tailwind::STONE_300][floor]),
            };
            let position = TilePos::new(cell.x as u32, size.y - 1 - cell.y as u32);
            let tile =
                TileBundle { position, tilemap_id: TilemapId(tilemap), color: TileColor(colour.into()), ..default() };
            let mut tile = commands.spawn((tile, TileGround(ground)));
            storage.set(&position, tile.insert_if((Store(0), HasRoom), || symbol == '$').id());
        }
        let place = Transform::from_xyz((floor as f32 - 0.5) * 21.0 * TILE, -20.0, 0.0);
        let bundle = TilemapBundle {
            size,
            storage,
            texture: TilemapTexture::Single(image.clone()),
            tile_size: TilemapTileSize::new(1.0, 1.0),
            grid_size: TilemapGridSize::new(1.0, 1.0),
            anchor: TilemapAnchor::Center,
            transform: place.with_scale(Vec3::new(TILE, TILE, 1.0)),
            ..default()
        };
        commands.entity(tilemap).insert((NavTilemap::default(), bundle)).id()
    });
    for (stairs, _) in cells_of(0, "S") {
        commands.spawn(MapPortal::new((floors[0], stairs), (floors[1], stairs)).two_way());
    }
    let woodpile = commands.spawn(TargetSet::cells(floors[0], cells_of(0, "w").map(|cell| cell.0))).id();
    let stores = commands.spawn(TargetSet::with::<HasRoom>()).id();
    let [woodpile, stores] = [woodpile, stores].map(|set| Target::entity(set).within(1.5));
    commands.insert_resource(Fort { floors, woodpile, stores });
}

fn spawn_people(mut commands: Commands, fort: Res<Fort>) {
    let person = |x, y, speed, colour: Srgba| {
        let body = (Sprite::from_color(colour, Vec2::splat(TILE * 0.6)), Transform::from_xyz(0.0, 0.0, 1.0));
        (Agent::with_speed(speed), Position::at(Cell::new(x, y)), OnMap(fort.floors[0]), body)
    };
    let dog =
        (person(4, 6, 1.2, tailwind::RED_600), Destination::new(DOGS_ROUND[0]), Penalty::circle(2.0, 6.0).of(DOG));
    let dog = commands.spawn(dog).observe(keep_walking).id();
    let wary = (Solid::default(), Kind::default().fearing(DOG));

    commands.spawn((person(15, 14, 1.0, tailwind::STONE_950), Solid::holding_ground()));
    for n in 0..8 {
        commands.spawn((person(4 + n, 0, 2.5, tailwind::ORANGE_500), wary.clone(), fort.stores)).observe(haul);
    }
    for n in 0..2 {
        let archer = Target::entity(dog).within(5.0).in_sight();
        commands.spawn((person(17, 8 + n, 2.0, tailwind::GREEN_700), wary.clone(), archer));
        commands.spawn((person(2 + n, 10, 3.0, tailwind::YELLOW_400), wary.clone(), Target::entity(dog).flee(5.0)));
    }
    for n in 0..7 {
        commands.spawn((person(12 + n, 16, 3.0, tailwind::BLUE_600), Solid::default(), Soldier));
    }
}

fn keep_walking(arrived: On<Arrived>, mut commands: Commands, mut stop: Local<usize>) {
    *stop = (*stop + 1) % DOGS_ROUND.len();
    commands.entity(arrived.entity).insert(Destination::new(DOGS_ROUND[*stop]));
}

/// Every fifth load fills a store, and empties the others.
fn haul(arrived: On<Arrived>, mut commands: Commands, fort: Res<Fort>, mut stores: Query<(Entity, &mut Store)>) {
    let Some((store, mut loads)) = arrived.target.and_then(|store| stores.get_mut(store).ok()) else {
        commands.entity(arrived.entity).insert(fort.stores);
        return;
    };
    loads.0 += 1;
    if loads.0.is_multiple_of(5) {
        for (other, _) in &stores {
            commands.entity(other).insert(HasRoom).remove_if::<HasRoom>(|| other == store);
        }
    }
    commands.entity(arrived.entity).insert(fort.woodpile);
}

fn send_squad(
    mut commands: Commands,
    (buttons, window): (Res<ButtonInput<MouseButton>>, Single<&Window>),
    camera: Single<(&Camera, &GlobalTransform)>,
    (fort, frames): (Res<Fort>, MapFrame),
    squad: Query<Entity, With<Soldier>>,
) {
    let cursor = window.cursor_position().filter(|_| buttons.just_pressed(MouseButton::Left));
    let Some(point) = cursor.and_then(|pixel| camera.0.viewport_to_world_2d(camera.1, pixel).ok()) else { return };
    let clicked =
        fort.floors.into_iter().find_map(|floor| Some(Target::cell(floor, frames.of(floor)?.cell_at(point)?)));
    let Some(target) = clicked else { return };
    for soldier in &squad {
        commands.entity(soldier).insert(target.spread_out());
    }
}
