//! A skirmish at a fort with two floors: teams, sight, forgiving clicks, marching groups, waypoints and patrols.

use bevy::{color::palettes::tailwind, prelude::*};
use bevy_ecs_tilemap::prelude::*;
use escort::{plugin::Frame, prelude::*};

const TILE: f32 = 28.0;
/// `#` is a wall, `~` the moat, `=` a road, `"` a hedge and `S` the stairs. `?` is a postern that has been walled up,
/// which blue does not know. Capitals are blue's people and small letters red's: a `k`night, a `b`owman or a `p`atrol.
const FLOORS: [&str; 2] = [
    r#"..............................
       .........p....................
       ........p...~~~~~~~~~~~~~~~~~~
       ...""".......~~~~~~~~~~~~~~~~~
       ..""""......~~###..b..########
       ............~~#..............#
       ............~~..............S#
       ............~~.b....##.......#
       ............~~#.....##.......#
       .K..........~~#..............#
       B.K=============k............#
       B.K=============k......k.....#
       BK..........~~#..............#
       .K..........~~#..............#
       ............~~.b.....##......#
       ............~~.......##......#
       .....""".....~#..............#
       ....""""....~~#########?######
       ............~~~~~~~~~~~=~~~~~~
       .............~~~~~~~~~~=~~~~~~
       .......................=......
       .............................."#,
    r"############
      #....#.....#
      #.b..#....S#
      #..........#
      #....#.....#
      ###.##..k..#
      #....#######
      #..........#
      #..k.......#
      #..........#
      #..........#
      ############",
];
const PATROL: [Cell; 4] = [Cell::new(9, 1), Cell::new(10, 19), Cell::new(20, 20), Cell::new(10, 19)];
const BLUE: NavTeam = NavTeam(0);
const RED: NavTeam = NavTeam(1);
/// The terrain of a wall that blue has yet to see.
const UNSEEN: Terrain = Terrain(1);
const SIGHT: f32 = 7.0;
const HELP: &str = "Drag to select. Right-click to move or attack, with Shift to add a waypoint.\n";

#[derive(Resource)]
struct Floors([Entity; 2]);

#[derive(Component)]
struct Health {
    left: f32,
    full: f32,
}

#[derive(Component, Clone, Copy)]
struct Weapon {
    range: f32,
    damage_a_second: f32,
}

/// What a defender goes back to when there is nobody to fight.
#[derive(Component)]
struct Duty(Itinerary);

#[derive(Component)]
struct Selected;

#[derive(Component)]
struct Throne;

/// The nearest enemy in sight, and how far off that is.
#[derive(Component, Default)]
struct Foe(Option<(Entity, f32)>);

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, TilemapPlugin, NavPlugin::default()))
        .add_systems(Startup, (build_fort, spawn_people).chain())
        .add_systems(FixedUpdate, (look, discover_walls, defend, fight).chain().before(NavSystems::Plan))
        .add_systems(Update, (cursor.pipe(select), cursor.pipe(command), draw, report))
        .run();
}

fn cells_of(floor: usize) -> impl Iterator<Item = (Cell, char)> {
    let rows = (0..).zip(FLOORS[floor].split_whitespace());
    rows.flat_map(|(y, row)| (0..).zip(row.chars()).map(move |(x, symbol)| (Cell::new(x, y), symbol)))
}

fn build_fort(mut commands: Commands, mut images: ResMut<Assets<Image>>, mut fonts: ResMut<Assets<Font>>) {
    let font = fonts.add(Font::from_bytes(include_bytes!("../assets/font.ttf").to_vec()));
    commands.spawn(Camera2d);
    commands.spawn((Text::default(), TextFont::from(font), Node { margin: UiRect::all(px(8)), ..default() }));
    let image = images.add(Image::default());
    let floors = [(0, -190.0), (1, 440.0)].map(|(floor, x)| {
        let last = cells_of(floor).last().map_or(Cell::default(), |last| last.0);
        let size = TilemapSize::new(last.x as u32 + 1, last.y as u32 + 1);
        let (tilemap, mut storage) = (commands.spawn_empty().id(), TileStorage::empty(size));
        for (cell, symbol) in cells_of(floor) {
            let (ground, colour) = match symbol {
                '#' => (Ground::WALL, tailwind::STONE_700),
                '?' => (Ground::WALL, tailwind::AMBER_100),
                '~' => (Ground::WALL, tailwind::SKY_400),
                '=' => (Ground::with_cost(0.8).unwrap(), tailwind::AMBER_100),
                '"' => (Ground::with_cost(1.5).unwrap(), tailwind::GREEN_600),
                'S' => (Ground::GRASS, tailwind::VIOLET_400),
                _ => (Ground::GRASS, [tailwind::LIME_200, tailwind::STONE_300][floor]),
            };
            let position = TilePos::new(cell.x as u32, (last.y - cell.y) as u32);
            let tile =
                TileBundle { position, tilemap_id: TilemapId(tilemap), color: TileColor(colour.into()), ..default() };
            let mut tile = commands.spawn((tile, TileGround(ground)));
            tile.insert_if(SeeThrough, || symbol == '~').insert_if(BlocksSight, || symbol == '"');
            storage.set(&position, tile.insert_if(UNSEEN, || symbol == '?').id());
        }
        let bundle = TilemapBundle {
            size,
            storage,
            texture: TilemapTexture::Single(image.clone()),
            tile_size: TilemapTileSize::new(1.0, 1.0),
            grid_size: TilemapGridSize::new(1.0, 1.0),
            anchor: TilemapAnchor::Center,
            transform: Transform::from_xyz(x, -36.0, 0.0).with_scale(Vec3::new(TILE, TILE, 1.0)),
            ..default()
        };
        commands.entity(tilemap).insert((NavTilemap::default(), bundle)).id()
    });
    let [below, above] = [0, 1].map(|floor| (floors[floor], cells_of(floor).find(|cell| cell.1 == 'S').unwrap().0));
    commands.spawn(MapPortal::new(below, above).two_way());
    commands.insert_resource(Floors(floors));
}

fn spawn_people(mut commands: Commands, floors: Res<Floors>) {
    let figure =
        |colour, side: f32| (Sprite::from_color(colour, Vec2::splat(TILE * side)), Transform::from_xyz(0., 0., 1.));
    let health = |full| Health { left: full, full };
    for (floor, &tilemap) in floors.0.iter().enumerate() {
        for (cell, symbol) in cells_of(floor).filter(|cell| "KBkbp".contains(cell.1)) {
            let (is_blue, is_bowman) = (symbol.is_uppercase(), "Bb".contains(symbol));
            let (speed, weapon, full, side) = if is_bowman {
                (2.4, Weapon { range: if is_blue { 6.0 } else { 5.0 }, damage_a_second: 1.0 }, 8.0, 0.45)
            } else {
                (3.2, Weapon { range: 1.5, damage_a_second: 2.0 }, if is_blue { 16.0 } else { 14.0 }, 0.65)
            };
            let body = (Agent::with_speed(speed), Solid::default(), Position::at(cell), OnMap(tilemap));
            let mut person = commands.spawn((body, weapon, health(full), Foe::default()));
            if is_blue {
                person.insert((BLUE, Kind::default().with(UNSEEN, Ground::GRASS), figure(tailwind::BLUE_600, side)));
            } else {
                let round = PATROL.map(|stop| Target::cell(tilemap, stop).together());
                let duty =
                    if symbol == 'p' { Itinerary::new(round) } else { Itinerary::new([Target::cell(tilemap, cell)]) };
                person.insert((RED, Duty(duty.looped()), figure(tailwind::RED_600, side)));
            }
        }
    }
    // With no speed, the throne holds its ground. Ranges to it are measured from the edge of its two by two tiles.
    let throne = (Agent::with_speed(0.0), Solid::default(), Kind::sized(2).unwrap(), Position::at(Cell::new(7, 8)));
    commands.spawn((throne, OnMap(floors.0[1]), RED, Throne, health(60.0), figure(tailwind::AMBER_500, 1.8)));
}

/// Finds each fighter's nearest foe, and hides the defenders that blue cannot see.
fn look(
    mut commands: Commands,
    map: Res<NavMap>,
    mut fighters: Query<(&mut Foe, &NavTeam, &OnMap, &Position)>,
    everyone: Query<(Entity, &NavTeam, &OnMap, &Position, Has<Throne>)>,
) {
    for (entity, &team, .., is_throne) in &everyone {
        commands.entity(entity).insert(if team == BLUE || is_throne {
            Visibility::Visible
        } else {
            Visibility::Hidden
        });
    }
    for (mut foe, &team, on, position) in &mut fighters {
        let Some(grid) = map.get(on.0, &Kind::default()) else { continue };
        let (eye, enemies) = (position.point(), everyone.iter().filter(|other| *other.1 != team && other.2 == on));
        foe.0 = None;
        for (enemy, _, _, at, is_throne) in enemies {
            let edge = eye.clamp(at.point(), at.point() + f32::from(is_throne));
            if eye.distance(edge) <= SIGHT && grid.grid().has_line_of_sight(position.cell(), Cell::containing(edge)) {
                commands.entity(enemy).insert(Visibility::Visible);
                foe.0 = foe.0.filter(|nearest| nearest.1 <= eye.distance(edge)).or(Some((enemy, eye.distance(edge))));
            }
        }
    }
}

/// Blue's kind walks on unseen walls, so taking the terrain off a wall is how blue learns of it.
fn discover_walls(
    mut commands: Commands,
    (map, frames, floors): (Res<NavMap>, MapFrame, Res<Floors>),
    walls: Query<(Entity, &TilePos), With<Terrain>>,
    scouts: Query<(&Position, &OnMap), Without<Duty>>,
) {
    let Some(map) = map.get(floors.0[0], &Kind::default()) else { return };
    for (wall, &tile) in &walls {
        let Some(cell) = frames.cell_of(tile) else { continue };
        let sees =
            |at: &Position| at.point().distance(cell.centre()) < 4.0 && map.grid().has_line_of_sight(at.cell(), cell);
        if scouts.iter().any(|(at, on)| on.0 == floors.0[0] && sees(at)) {
            commands.entity(wall).remove::<Terrain>().insert(TileColor(tailwind::STONE_500.into()));
        }
    }
}

/// Defenders go for a foe who is near, and otherwise keep to their duty. The same order again changes nothing.
fn defend(mut commands: Commands, defenders: Query<(Entity, &Foe, &Weapon, &Duty, Has<Itinerary>)>) {
    for (entity, foe, weapon, duty, is_on_duty) in &defenders {
        match foe.0.filter(|foe| foe.1 <= weapon.range + 2.0) {
            Some((foe, _)) => _ = commands.entity(entity).insert(attack(foe, *weapon)),
            None if !is_on_duty => _ = commands.entity(entity).insert(duty.0.clone()),
            None => {}
        }
    }
}

fn attack(foe: Entity, weapon: Weapon) -> Target {
    Target::entity(foe).within(weapon.range).in_sight().or_nearest()
}

impl Foe {
    /// Orders measure range between cells' centres, and nobody stands quite on one.
    fn in_reach(&self, weapon: Weapon) -> Option<Entity> {
        self.0.filter(|foe| foe.1 <= weapon.range + 0.5).map(|foe| foe.0)
    }
}

fn fight(
    mut commands: Commands,
    time: Res<Time>,
    fighters: Query<(&Foe, &Weapon)>,
    mut victims: Query<(Entity, &mut Health)>,
) {
    for (foe, &weapon) in &fighters {
        if let Some((_, mut health)) = foe.in_reach(weapon).and_then(|foe| victims.get_mut(foe).ok()) {
            health.left -= weapon.damage_a_second * time.delta_secs();
        }
    }
    victims.iter().filter(|victim| victim.1.left <= 0.0).for_each(|victim| commands.entity(victim.0).despawn());
}

fn cursor(window: Single<&Window>, camera: Single<(&Camera, &GlobalTransform)>) -> Option<Vec2> {
    camera.0.viewport_to_world_2d(camera.1, window.cursor_position()?).ok()
}

fn select(
    In(cursor): In<Option<Vec2>>,
    (mut commands, mut gizmos): (Commands, Gizmos),
    (buttons, mut corner): (Res<ButtonInput<MouseButton>>, Local<Option<Vec2>>),
    people: Query<(Entity, &Transform), (With<Weapon>, Without<Duty>)>,
) {
    if buttons.just_pressed(MouseButton::Left) {
        *corner = cursor;
    }
    let Some(area) = corner.zip(cursor).map(|(one, other)| Rect::from_corners(one, other)) else { return };
    gizmos.rect_2d(area.center(), area.size(), tailwind::BLUE_800);
    if !buttons.pressed(MouseButton::Left) {
        *corner = None;
        for (person, at) in &people {
            let is_inside = area.inflate(TILE / 2.0).contains(at.translation.xy());
            commands.entity(person).remove::<Selected>().insert_if(Selected, || is_inside);
        }
    }
}

fn command(
    In(cursor): In<Option<Vec2>>,
    mut commands: Commands,
    (buttons, keys): (Res<ButtonInput<MouseButton>>, Res<ButtonInput<KeyCode>>),
    (floors, frames): (Res<Floors>, MapFrame),
    mut selected: Query<(Entity, &Weapon, Option<&mut Itinerary>), With<Selected>>,
    everyone: Query<(Entity, &NavTeam, &Transform, &Visibility, Has<Throne>)>,
) {
    let Some(point) = cursor.filter(|_| buttons.just_pressed(MouseButton::Right)) else { return };
    let enemy = everyone.iter().find(|&(_, &team, at, &visibility, is_throne)| {
        let reach = TILE * if is_throne { 1.2 } else { 0.7 };
        team == RED && visibility == Visibility::Visible && at.translation.xy().distance(point) < reach
    });
    let place = floors.0.into_iter().find_map(|floor| Some(Target::cell(floor, frames.of(floor)?.cell_at(point)?)));
    for (person, &weapon, itinerary) in &mut selected {
        let march = place.map(|place| place.together().or_nearest());
        let Some(order) = enemy.map(|enemy| attack(enemy.0, weapon)).or(march) else { return };
        match itinerary.filter(|_| keys.any_pressed([KeyCode::ShiftLeft, KeyCode::ShiftRight])) {
            Some(mut itinerary) => itinerary.push(order),
            None => _ = commands.entity(person).insert(Itinerary::new([order])),
        }
    }
}

fn draw(
    (mut gizmos, frames): (Gizmos, MapFrame),
    everyone: Query<(&Transform, &Health, &Visibility)>,
    fighters: Query<(&Transform, &Foe, &Weapon, &NavTeam)>,
    selected: Query<(&Transform, &Journey, &OnMap), With<Selected>>,
) {
    for (at, health, _) in everyone.iter().filter(|own| own.2 == Visibility::Visible && own.1.left < own.1.full) {
        let left = at.translation.xy() + Vec2::new(-0.4, 0.45) * TILE;
        gizmos.line_2d(left, left + Vec2::X * 0.8 * TILE, tailwind::STONE_900);
        gizmos.line_2d(left, left + Vec2::X * 0.8 * TILE * health.left / health.full, tailwind::GREEN_500);
    }
    for (at, foe, &weapon, &team) in &fighters {
        if let Some((victim, ..)) = foe.in_reach(weapon).and_then(|foe| everyone.get(foe).ok()) {
            let colour = if team == BLUE { tailwind::BLUE_400 } else { tailwind::RED_400 };
            gizmos.line_2d(at.translation.xy(), victim.translation.xy(), colour);
        }
    }
    for (at, journey, on) in &selected {
        let Some(to_world) = frames.of(on.0).map(Frame::to_world) else { continue };
        gizmos.circle_2d(at.translation.xy(), TILE * 0.5, tailwind::BLUE_800);
        let ahead = journey.ahead().map(|next| to_world.transform_point2(next.point));
        gizmos.linestrip_2d([at.translation.xy()].into_iter().chain(ahead), tailwind::BLUE_800.with_alpha(0.3));
    }
}

fn report(mut text: Single<&mut Text>, teams: Query<&NavTeam>, throne: Query<(), With<Throne>>) {
    let news = if throne.is_empty() {
        "The throne is broken. The fort is yours!"
    } else if teams.iter().any(|&team| team == BLUE) {
        "Take the violet stairs, and break the throne. Small squares are bowmen, who shoot over the moat."
    } else {
        "Blue has fallen."
    };
    text.set_if_neq(Text(format!("{HELP}{news}")));
}
