use bevy::ecs::system::RunSystemOnce;

use super::*;
use crate::nav::Ground;

fn ground_at(game: &TestGame, cell: (i32, i32)) -> Ground {
    game.app.world().resource::<NavMap>().single().unwrap().grid().ground(cell.into())
}

#[test]
fn the_grid_follows_tiles_that_change_lose_their_ground_or_go() {
    let mut game = TestGame::drawn("#~./...");
    game.tick();
    assert_eq!([(0, 0), (0, 1)].map(|cell| ground_at(&game, cell)), [Ground::WALL, Ground::GRASS]);
    let [marsh, corner] = [(1, 0), (2, 1)].map(|cell| game.tile(cell.into()));
    game.set((0, 0), '=');
    game.world().entity_mut(marsh).remove::<TileGround>();
    game.world().despawn(corner);
    game.tick();
    assert_eq!([(0, 0), (1, 0), (2, 1)].map(|cell| ground_at(&game, cell)), [ground('='), Ground::GRASS, Ground::WALL]);
    assert_eq!(game.stats().map_edits, 3);
}

#[test]
fn a_lopsided_map_lies_as_it_reads_under_any_anchor_and_transform() {
    let mut game = TestGame::drawn("#../...");
    let (tilemap, transform) = (game.tilemap, Transform::from_xyz(100.0, 50.0, 0.0).with_scale(Vec3::splat(2.0)));
    game.world().entity_mut(tilemap).insert((TilemapAnchor::TopLeft, transform));
    let picks =
        |frame: MapFrame| [(101.0, 49.0), (195.0, -13.0), (197.0, 0.0)].map(|point| frame.cell_at(point.into()));
    assert_eq!(game.world().run_system_once(picks).unwrap(), [Some(Cell::new(0, 0)), Some(Cell::new(2, 1)), None]);

    let start = Transform::from_xyz(180.0, 2.0, 7.0);
    let agent = game.world().spawn((Agent::with_speed(9.0), start, Destination::new(Cell::new(2, 0)))).id();
    game.ticks(10);
    game.world().run_schedule(PostUpdate);
    assert_eq!(game.get::<Transform>(agent).translation, Vec3::new(180.0, 34.0, 7.0));
}

#[test]
fn a_manual_agent_gets_waypoints_and_is_never_moved() {
    let mut game = TestGame::drawn("S#G/...");
    let agent = Agent { manual: true, ..Agent::with_speed(1.0) };
    let agent =
        game.world().spawn((agent, Transform::from_xyz(0.0, 16.0, 0.0), Destination::new(Cell::new(2, 0)))).id();
    game.ticks(30);
    assert_eq!(game.point(agent), Vec2::ZERO);
    let next_point = |game: &TestGame| game.get::<Journey>(agent).ahead().next().map(|next| next.point);
    while let Some(next) = next_point(&game) {
        game.world().entity_mut(agent).insert(Transform::from_xyz(next.x * 16.0, 16.0 - next.y * 16.0, 0.0));
        game.tick();
    }
    assert_eq!(game.heard().arrivals, [agent]);
}

#[test]
fn a_manual_agent_with_no_route_asks_again_when_it_is_moved() {
    let mut game = TestGame::drawn(".#..");
    let agent = Agent { manual: true, ..Agent::with_speed(1.0) };
    let agent = game.world().spawn((agent, Destination::new(Cell::new(3, 0)))).id();
    game.ticks(3);
    assert_eq!(game.state(agent), AgentState::NoRoute(NoRoute::Unreachable));
    game.world().entity_mut(agent).insert(Transform::from_xyz(32.0, 0.0, 0.0));
    game.tick();
    assert_eq!(game.state(agent), AgentState::Moving);
}

#[test]
fn an_agent_that_is_knocked_behind_a_wall_finds_a_new_way_and_is_an_ordinary_one_afterwards() {
    let mut game = TestGame::drawn("S...G/.###./.....");
    let agent = game.walker(9.0);
    game.frames(1);
    game.world().get_mut::<Agent>(agent).unwrap().manual = true;
    game.world().entity_mut(agent).insert(Transform::from_xyz(32.0, 0.0, 0.0));
    game.frames(1);
    assert_eq!(game.get::<Journey>(agent).route().unwrap().start(), Cell::new(2, 2));

    game.world().get_mut::<Agent>(agent).unwrap().manual = false;
    game.until_arrived(agent);
    game.set((4, 0), '#');
    game.tick();
    assert_eq!(game.heard().displacements.len(), 1);
}

#[test]
fn no_two_systems_of_a_tick_are_ambiguous() {
    use bevy::ecs::schedule::{LogLevel, ScheduleBuildSettings};
    let mut game = TestGame::drawn("..");
    game.app.configure_schedules(ScheduleBuildSettings { ambiguity_detection: LogLevel::Error, ..default() });
    game.tick();
    assert!(game.map().is_ready());
}
