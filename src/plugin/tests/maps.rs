//! Many maps, layers, shapes, and every way that a tilemap can change.

use bevy::ecs::{entity_disabling::Disabled, system::RunSystemOnce};

use super::*;
use crate::nav::{Ground, Portal};

#[test]
fn each_agent_walks_on_its_own_map_and_maps_come_and_go() {
    let mut game = TestGame::drawn(".../...");
    let cellar = spawn_map(game.world(), &Drawing::drawn(".#./..."));
    game.world().entity_mut(cellar).insert(Transform::from_xyz(1000.0, 0.0, 0.0));
    let [above, below] = [(); 2].map(|()| game.send((0, 0), (2, 0), 9.0));
    game.world().entity_mut(below).insert(OnMap(cellar));
    game.frames(1);
    let cost = |game: &TestGame, agent| game.get::<Journey>(agent).route().unwrap().cost();
    assert_eq!([above, below].map(|agent| cost(&game, agent)), [2.0, 4.0]);
    game.frames(200);
    assert_eq!(
        [above, below].map(|agent| game.drawn_at(agent).round()),
        [Vec2::new(32.0, 16.0), Vec2::new(1032.0, 16.0)]
    );

    game.world().despawn(cellar);
    game.order(below, Destination::new(Cell::new(0, 0)));
    game.frames(1);
    assert_eq!([above, below].map(|agent| game.state(agent)), [AgentState::Arrived, AgentState::NoMap]);
    game.world().entity_mut(below).remove::<OnMap>();
    game.frames(1);
    assert_eq!(cost(&game, below), 2.0);

    let first = game.tilemap;
    game.world().despawn(first);
    game.frames(1);
    assert!(game.state(below) == AgentState::NoMap && !game.map().is_ready());
}

#[test]
fn an_edit_reaches_only_its_own_map() {
    let mut game = TestGame::drawn("..");
    let other = spawn_map(game.world(), &Drawing::drawn(".."));
    game.tick();
    game.set((1, 0), '#');
    game.tick();
    assert_eq!(game.picture(), ".#");
    assert!(game.map().get_mut(other, &Kind::default()).unwrap().can_reach(Cell::new(0, 0), Cell::new(1, 0)));
}

#[test]
fn the_topmost_tile_that_has_a_ground_counts_and_an_empty_place_is_as_the_game_says() {
    let mut game = TestGame::drawn("##.. ");
    let tilemap = game.tilemap;
    let [bridges, decoration] = [". ~  ", "..   "].map(|picture| {
        let layer = spawn_layer(game.world(), &Drawing::drawn(picture));
        game.world().entity_mut(layer).insert(LayerOf(tilemap)).id()
    });
    for tile in game.get::<TileStorage>(decoration).iter().flatten().copied().collect::<Vec<_>>() {
        game.world().entity_mut(tile).remove::<(TileGround, Terrain)>();
    }
    let mut pictures = Vec::new();
    let changes: [&dyn Fn(&mut World); 4] = [
        &|_| {},
        &|world| _ = world.entity_mut(tilemap).insert(NavTilemap::default().with_empty(Ground::GRASS)),
        &|world| _ = world.despawn(bridges),
        &|world| _ = world.entity_mut(decoration).insert(TileGround(ground('~'))),
    ];
    for change in changes {
        change(game.world());
        game.frames(1);
        pictures.push(game.picture());
    }
    assert_eq!(pictures, [".#~.#", ".#~..", "##...", "~~..."]);
}

#[test]
fn the_grid_follows_the_storage_and_tiles_that_move() {
    let mut game = TestGame::drawn("~.. ");
    let (tilemap, marsh, at) = (game.tilemap, game.tile(Cell::new(0, 0)), |x| TilePos::new(x, 0));
    game.tick();
    let changes: [(&dyn Fn(&mut World), &str); 6] = [
        (&|world| _ = world.get_mut::<TileStorage>(tilemap).unwrap().remove(&at(0)), "#..#"),
        (&|world| world.get_mut::<TileStorage>(tilemap).unwrap().set(&at(0), marsh), "~..#"),
        (&|world| world.get_mut::<TilePos>(marsh).unwrap().x = 3, "#..~"),
        (&|world| _ = world.entity_mut(marsh).insert(at(1)), "#~.#"),
        (&|world| _ = world.entity_mut(marsh).insert(TilePos::new(u32::MAX, 1 << 31)), "#..#"),
        (&|world| _ = world.entity_mut(marsh).insert(at(0)), "~..#"),
    ];
    for (change, picture) in changes {
        change(game.world());
        game.tick();
        assert_eq!(game.picture(), picture);
    }
}

#[test]
fn a_resized_storage_keeps_agents_and_portals_on_their_tiles_and_an_empty_one_is_no_map() {
    let mut game = TestGame::drawn("S#G");
    let (tilemap, agent) = (game.tilemap, game.walker(1.0));
    game.frames(1);
    game.map().set_portals(tilemap, [Portal::new(Cell::new(0, 0), Cell::new(2, 0))]).unwrap();
    game.set_height(tilemap, 3);
    game.frames(70);
    assert_eq!((game.picture().as_str(), game.drawn_at(agent)), ("###/###/.#.", Vec2::new(32.0, 0.0)));

    game.set_height(tilemap, 4);
    game.frames(2);
    let taller = game.get::<TileStorage>(tilemap).clone();
    for (storage, has_map) in [(TileStorage::default(), false), (taller, true)] {
        game.world().entity_mut(tilemap).insert(storage);
        game.frames(2);
        assert_eq!(game.map().is_ready(), has_map);
    }
    assert_eq!((game.point(agent), game.state(agent)), (Vec2::new(2.0, 3.0), AgentState::Arrived));
    let heard = game.heard();
    assert!(heard.arrivals == [agent] && heard.refusals.is_empty() && heard.displacements.is_empty());
}

#[test]
fn an_agent_says_that_its_route_went_with_its_map_and_arrives_by_an_order_given_meanwhile() {
    let mut game = TestGame::drawn("SG..");
    let (tilemap, agent) = (game.tilemap, game.walker(9.0));
    game.until_arrived(agent);
    let changes = game.heard().changes;
    game.world().entity_mut(tilemap).remove::<NavTilemap>();
    game.order(agent, Destination::new(Cell::new(3, 0)));
    game.frames(2);
    assert_eq!(game.heard().changes, changes + 1);
    game.world().entity_mut(tilemap).insert(NavTilemap::default());
    game.frames(30);
    assert_eq!(game.heard().arrivals, [agent; 2]);
}

#[test]
fn an_agent_with_no_map_of_its_own_moves_to_an_older_one_that_loads_late() {
    let mut game = TestGame::drawn(".#.");
    let (late, storage) = (game.tilemap, game.get::<TileStorage>(game.tilemap).clone());
    game.world().entity_mut(late).insert(TileStorage::default());
    spawn_map(game.world(), &Drawing::drawn("..."));
    let agent = game.send((0, 0), (2, 0), 1.0);
    game.frames(2);
    assert_eq!(game.state(agent), AgentState::Moving);
    game.world().entity_mut(late).insert(storage);
    game.frames(1);
    assert_eq!(game.state(agent), AgentState::NoRoute(NoRoute::Unreachable));
}

#[test]
fn on_a_diamond_isometric_map_agents_and_picks_are_on_their_tiles() {
    let mut game = TestGame::drawn(".../...");
    let (shape, grid) = (TilemapType::Isometric(IsoCoordSystem::Diamond), TilemapGridSize::new(32.0, 16.0));
    let (tilemap, size) = (game.tilemap, TilemapSize::new(3, 2));
    game.world().entity_mut(tilemap).insert((shape, grid, TilemapAnchor::Center));
    for cell in Cell::rectangle(Cell::default(), Cell::new(2, 1)) {
        let tile = TilemapTileSize::new(16.0, 16.0);
        let centre = tile_pos(cell, size).center_in_world(&size, &grid, &tile, &shape, &TilemapAnchor::Center);
        let agent = game.send(cell, cell, 1.0);
        game.frames(2);
        assert_eq!(game.drawn_at(agent), centre);
        let picked = game.world().run_system_once(move |frame: MapFrame| frame.cell_at(centre + Vec2::X * 15.0));
        assert_eq!(picked.unwrap(), Some(cell));
    }
}

#[test]
fn hexagonal_and_staggered_maps_are_refused_once_by_name() {
    for (shape, name) in [
        (TilemapType::Hexagon(HexCoordSystem::Row), "hexagonal"),
        (TilemapType::Isometric(IsoCoordSystem::Staggered), "staggered"),
    ] {
        let mut game = TestGame::drawn("SG");
        let (tilemap, agent) = (game.tilemap, game.walker(1.0));
        game.world().entity_mut(tilemap).insert(shape);
        game.frames(3);
        assert!(matches!(&game.heard().refusals[..], [only] if only.contains(name)));
        assert_eq!(game.state(agent), AgentState::NoMap);
    }
}

#[test]
fn under_moved_parents_agents_start_and_are_drawn_on_their_tiles_from_the_first_frame() {
    let mut game = TestGame::drawn("...");
    let grandparent = game.world().spawn(Transform::from_xyz(100.0, 0.0, 0.0)).id();
    let parent = game.world().spawn((Transform::from_xyz(0.0, 50.0, 0.0), ChildOf(grandparent))).id();
    let tilemap = game.tilemap;
    game.world().entity_mut(tilemap).insert(ChildOf(parent));
    let loose = game.world().spawn((Agent::with_speed(1.0), Transform::from_xyz(116.0, 50.0, 0.0))).id();
    let child = game.world().spawn((Agent::with_speed(1.0), Transform::from_xyz(32.0, 0.0, 0.0), ChildOf(parent))).id();
    game.frames(1);
    assert_eq!([loose, child].map(|agent| game.point(agent)), [Vec2::X, Vec2::X * 2.0]);
    assert_eq!([loose, child].map(|agent| game.drawn_at(agent)), [Vec2::new(116.0, 50.0), Vec2::new(32.0, 0.0)]);
}

#[test]
fn an_agent_walks_on_after_being_disabled_whatever_changed_meanwhile_and_so_does_its_clone() {
    let mut game = TestGame::drawn("S...G/.....");
    let agent = game.walker(3.0);
    game.frames(10);
    let before = game.point(agent);
    game.world().entity_mut(agent).insert((Disabled, Destination::new(Cell::new(4, 1))));
    game.set((2, 0), '#');
    game.frames(10);
    assert_eq!(game.point(agent), before);
    game.world().entity_mut(agent).remove::<Disabled>();
    game.ticks(10);
    let clone = game.world().entity_mut(agent).clone_and_spawn();
    game.ticks(120);
    assert_eq!(game.heard().arrivals, [agent, clone]);
    assert_eq!([agent, clone].map(|agent| game.get::<Position>(agent).cell()), [Cell::new(4, 1); 2]);
}

#[test]
fn a_tile_with_only_a_terrain_opens_nothing_beneath_it() {
    let mut game = TestGame::drawn("#~.>");
    let (tilemap, snow) = (game.tilemap, spawn_layer(game.world(), &Drawing::drawn("....")));
    for tile in game.get::<TileStorage>(snow).iter().flatten().copied().collect::<Vec<_>>() {
        game.world().entity_mut(tile).remove::<TileGround>().insert(Terrain(7));
    }
    game.world().entity_mut(snow).insert(LayerOf(tilemap));
    game.frames(1);
    let (plain, sled) = (Kind::default(), Kind::default().with(Terrain(7), ground('=')));
    let ghost = Kind::default().with('#', ground('.')).with('~', ground('#'));
    for (kind, costs) in [(plain, [0.0, 4.0, 1.0, 1.0]), (sled, [0.0, 0.5, 0.5, 0.5]), (ghost, [1.0, 0.0, 1.0, 1.0])] {
        let grid = game.map().get_mut(tilemap, &kind).unwrap().grid().clone();
        assert_eq!([0, 1, 2, 3].map(|x| grid.ground(Cell::new(x, 0)).cost().unwrap_or(0.0)), costs);
        assert!(grid.ground(Cell::new(3, 0)).arrow().is_some());
    }
}

#[test]
fn on_a_map_too_large_to_look_at_in_one_tick_a_tile_that_is_moved_is_still_found() {
    let mut game = TestGame::new(Drawing::open(400, 400));
    game.frames(2);
    let [written, inserted] = [399, 398].map(|x| game.tile(Cell::new(x, 399)));
    let is_open = |game: &mut TestGame, x| game.plain().grid().ground(Cell::new(x, 399)).is_open();
    game.world().get_mut::<TilePos>(written).unwrap().x = 0;
    game.world().entity_mut(inserted).insert(TilePos::new(1, 0));
    game.frames(1);
    assert!(!is_open(&mut game, 398));
    game.frames(2);
    assert!(!is_open(&mut game, 399));
}

#[test]
fn a_question_that_names_no_map_is_answered_only_while_there_is_just_one() {
    let mut game = TestGame::drawn("..");
    game.tick();
    let (first, width) = (game.map().tilemap(), |map: &NavMap| {
        map.single().map(|map| map.grid().width()).map_err(|error| error.to_string())
    });
    assert_eq!(width(&NavMap::default()), Err("expected one navigation map, and there are 0".to_owned()));
    assert_eq!(width(&game.map()), Ok(2));
    spawn_map(game.world(), &Drawing::drawn("..."));
    game.tick();
    assert_eq!(width(&game.map()), Err("expected one navigation map, and there are 2".to_owned()));
    game.world().despawn(first);
    game.tick();
    assert_eq!(width(&game.map()), Ok(3));
}
