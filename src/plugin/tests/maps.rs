//! Many maps, layers, shapes, and every way that a tilemap can change.

use bevy::ecs::{entity_disabling::Disabled, system::RunSystemOnce};

use super::*;
use crate::nav::{Ground, Portal};

#[test]
fn each_agent_walks_on_its_own_map_and_maps_come_and_go() {
    let mut stage = Stage::drawn(".../...");
    let cellar = spawn_map(stage.world(), &Sketch::drawn(".#./..."));
    stage.world().entity_mut(cellar).insert(Transform::from_xyz(1000.0, 0.0, 0.0));
    let [above, below] = [(); 2].map(|()| stage.send((0, 0), (2, 0), 9.0));
    stage.world().entity_mut(below).insert(OnMap(cellar));
    stage.frames(1);
    let cost = |stage: &Stage, agent| stage.get::<Journey>(agent).route().unwrap().cost();
    assert_eq!([above, below].map(|agent| cost(&stage, agent)), [2.0, 4.0]);
    stage.frames(200);
    assert_eq!(
        [above, below].map(|agent| stage.drawn_at(agent).round()),
        [Vec2::new(32.0, 16.0), Vec2::new(1032.0, 16.0)]
    );

    stage.world().despawn(cellar);
    stage.order(below, Destination::new(Cell::new(0, 0)));
    stage.frames(1);
    assert_eq!([above, below].map(|agent| stage.state(agent)), [AgentState::Arrived, AgentState::NoMap]);
    stage.world().entity_mut(below).remove::<OnMap>();
    stage.frames(1);
    assert_eq!(cost(&stage, below), 2.0);

    let first = stage.tilemap;
    stage.world().despawn(first);
    stage.frames(1);
    assert!(stage.state(below) == AgentState::NoMap && !stage.world().contains_resource::<NavMap>());
}

#[test]
fn an_edit_reaches_only_its_own_map() {
    let mut stage = Stage::drawn("..");
    let other = spawn_map(stage.world(), &Sketch::drawn(".."));
    stage.tick();
    stage.set((1, 0), '#');
    stage.tick();
    assert_eq!(stage.picture(), ".#");
    assert!(stage.map().get_mut(other, &Kind::default()).unwrap().can_reach(Cell::new(0, 0), Cell::new(1, 0)));
}

#[test]
fn the_topmost_tile_that_has_a_ground_counts_and_an_empty_place_is_as_the_game_says() {
    let mut stage = Stage::drawn("##.. ");
    let tilemap = stage.tilemap;
    let [bridges, decoration] = [". ~  ", "..   "].map(|picture| {
        let layer = spawn_layer(stage.world(), &Sketch::drawn(picture));
        stage.world().entity_mut(layer).insert(LayerOf(tilemap)).id()
    });
    for tile in stage.get::<TileStorage>(decoration).iter().flatten().copied().collect::<Vec<_>>() {
        stage.world().entity_mut(tile).remove::<(TileGround, Terrain)>();
    }
    let mut pictures = Vec::new();
    let changes: [&dyn Fn(&mut World); 4] = [
        &|_| {},
        &|world| _ = world.entity_mut(tilemap).insert(NavTilemap::default().with_empty(Ground::GRASS)),
        &|world| _ = world.despawn(bridges),
        &|world| _ = world.entity_mut(decoration).insert(TileGround(ground('~'))),
    ];
    for change in changes {
        change(stage.world());
        stage.frames(1);
        pictures.push(stage.picture());
    }
    assert_eq!(pictures, [".#~.#", ".#~..", "##...", "~~..."]);
}

#[test]
fn the_grid_follows_the_storage_and_tiles_that_move() {
    let mut stage = Stage::drawn("~.. ");
    let (tilemap, marsh, at) = (stage.tilemap, stage.tile(Cell::new(0, 0)), |x| TilePos::new(x, 0));
    stage.tick();
    let changes: [(&dyn Fn(&mut World), &str); 6] = [
        (&|world| _ = world.get_mut::<TileStorage>(tilemap).unwrap().remove(&at(0)), "#..#"),
        (&|world| world.get_mut::<TileStorage>(tilemap).unwrap().set(&at(0), marsh), "~..#"),
        (&|world| world.get_mut::<TilePos>(marsh).unwrap().x = 3, "#..~"),
        (&|world| _ = world.entity_mut(marsh).insert(at(1)), "#~.#"),
        (&|world| _ = world.entity_mut(marsh).insert(TilePos::new(u32::MAX, 1 << 31)), "#..#"),
        (&|world| _ = world.entity_mut(marsh).insert(at(0)), "~..#"),
    ];
    for (change, picture) in changes {
        change(stage.world());
        stage.tick();
        assert_eq!(stage.picture(), picture);
    }
}

#[test]
fn a_resized_storage_keeps_agents_and_portals_on_their_tiles_and_an_empty_one_is_no_map() {
    let mut stage = Stage::drawn("S#G");
    let (tilemap, agent) = (stage.tilemap, stage.walker(1.0));
    stage.frames(1);
    stage.map().set_portals(tilemap, [Portal::new(Cell::new(0, 0), Cell::new(2, 0))]).unwrap();
    let mut taller = TileStorage::empty(TilemapSize::new(3, 3));
    (0..3).for_each(|x| taller.set(&TilePos::new(x, 0), stage.tile(Cell::new(x as i32, 0))));
    stage.world().entity_mut(tilemap).insert(taller.clone());
    stage.frames(70);
    assert_eq!((stage.picture().as_str(), stage.drawn_at(agent)), ("###/###/.#.", Vec2::new(32.0, 0.0)));

    for (storage, has_map) in [(TileStorage::default(), false), (taller, true)] {
        stage.world().entity_mut(tilemap).insert(storage);
        stage.frames(2);
        assert_eq!(stage.world().contains_resource::<NavMap>(), has_map);
    }
    assert!(stage.heard().refusals.is_empty());
}

#[test]
fn on_a_diamond_isometric_map_agents_and_picks_are_on_their_tiles() {
    let mut stage = Stage::drawn(".../...");
    let (shape, grid) = (TilemapType::Isometric(IsoCoordSystem::Diamond), TilemapGridSize::new(32.0, 16.0));
    let (tilemap, size) = (stage.tilemap, TilemapSize::new(3, 2));
    stage.world().entity_mut(tilemap).insert((shape, grid, TilemapAnchor::Center));
    for cell in Cell::rectangle(Cell::default(), Cell::new(2, 1)) {
        let tile = TilemapTileSize::new(16.0, 16.0);
        let centre = tile_pos(cell, size).center_in_world(&size, &grid, &tile, &shape, &TilemapAnchor::Center);
        let agent = stage.send(cell, cell, 1.0);
        stage.frames(2);
        assert_eq!(stage.drawn_at(agent), centre);
        let picked = stage.world().run_system_once(move |frame: MapFrame| frame.cell_at(centre + Vec2::X * 15.0));
        assert_eq!(picked.unwrap(), Some(cell));
    }
}

#[test]
fn hexagonal_and_staggered_maps_are_refused_once_by_name() {
    for (shape, name) in [
        (TilemapType::Hexagon(HexCoordSystem::Row), "hexagonal"),
        (TilemapType::Isometric(IsoCoordSystem::Staggered), "staggered"),
    ] {
        let mut stage = Stage::drawn("SG");
        let (tilemap, agent) = (stage.tilemap, stage.walker(1.0));
        stage.world().entity_mut(tilemap).insert(shape);
        stage.frames(3);
        assert!(matches!(&stage.heard().refusals[..], [only] if only.contains(name)));
        assert_eq!(stage.state(agent), AgentState::NoMap);
    }
}

#[test]
fn under_moved_parents_agents_start_and_are_drawn_on_their_tiles_from_the_first_frame() {
    let mut stage = Stage::drawn("...");
    let grandparent = stage.world().spawn(Transform::from_xyz(100.0, 0.0, 0.0)).id();
    let parent = stage.world().spawn((Transform::from_xyz(0.0, 50.0, 0.0), ChildOf(grandparent))).id();
    let tilemap = stage.tilemap;
    stage.world().entity_mut(tilemap).insert(ChildOf(parent));
    let loose = stage.world().spawn((Agent::with_speed(1.0), Transform::from_xyz(116.0, 50.0, 0.0))).id();
    let child =
        stage.world().spawn((Agent::with_speed(1.0), Transform::from_xyz(32.0, 0.0, 0.0), ChildOf(parent))).id();
    stage.frames(1);
    assert_eq!([loose, child].map(|agent| stage.point(agent)), [Vec2::X, Vec2::X * 2.0]);
    assert_eq!([loose, child].map(|agent| stage.drawn_at(agent)), [Vec2::new(116.0, 50.0), Vec2::new(32.0, 0.0)]);
}

#[test]
fn an_agent_walks_on_after_being_disabled_whatever_changed_meanwhile_and_so_does_its_clone() {
    let mut stage = Stage::drawn("S...G/.....");
    let agent = stage.walker(3.0);
    stage.frames(10);
    let before = stage.point(agent);
    stage.world().entity_mut(agent).insert((Disabled, Destination::new(Cell::new(4, 1))));
    stage.set((2, 0), '#');
    stage.frames(10);
    assert_eq!(stage.point(agent), before);
    stage.world().entity_mut(agent).remove::<Disabled>();
    stage.ticks(10);
    let clone = stage.world().entity_mut(agent).clone_and_spawn();
    stage.ticks(120);
    assert_eq!(stage.heard().arrivals, [agent, clone]);
    assert_eq!([agent, clone].map(|agent| stage.get::<Position>(agent).cell()), [Cell::new(4, 1); 2]);
}
