use super::*;
use crate::nav::Kind;

#[test]
fn a_penalty_steers_those_who_fear_it_and_slows_nobody() {
    let mut game = TestGame::new(Drawing::open(13, 9));
    let turret = (Penalty::circle(2.0, 9.0).of('t'), Transform::from_xyz(6.0 * 16.0, 4.0 * 16.0, 0.0));
    let (turret, [bold, timid]) = (game.world().spawn(turret).id(), [(); 2].map(|()| game.send((0, 4), (12, 4), 6.0)));
    game.world().entity_mut(timid).insert(Kind::default().fearing('t'));
    game.tick();
    let left = |game: &TestGame| [bold, timid].map(|agent| game.get::<Journey>(agent).remaining_cost());
    assert!(left(&game)[0] < 12.0 && (13.0..14.5).contains(&left(&game)[1]), "{:?}", left(&game));

    game.world().entity_mut(turret).insert(Penalty::rectangle(Vec2::new(1.0, 9.0), 9.0));
    assert!((118..=121).contains(&game.until_arrived(timid)));
}

#[test]
fn penalties_sum_follow_their_entities_and_go_with_them() {
    let mut game = TestGame::drawn("......");
    let (tile, carrier) = (game.tile(Cell::new(4, 0)), game.send((0, 0), (5, 0), 9.0));
    game.world().entity_mut(tile).insert(Penalty::cell(0.5));
    game.world().entity_mut(carrier).insert(Penalty::circle(1.0, 2.0));
    let row = |game: &mut TestGame| {
        game.tick();
        [0, 1, 2, 3, 4, 5].map(|x| game.plain().grid().penalty(Cell::new(x, 0)))
    };
    assert_eq!(row(&mut game), [2.0, 2.0, 0.0, 0.0, 0.5, 0.0]);
    game.until_arrived(carrier);
    assert_eq!(row(&mut game), [0.0, 0.0, 0.0, 0.0, 2.5, 2.0]);
    game.world().despawn(carrier);
    assert_eq!(row(&mut game), [0.0, 0.0, 0.0, 0.0, 0.5, 0.0]);
    game.world().entity_mut(tile).remove::<Penalty>();
    assert_eq!(row(&mut game), [0.0; 6]);
}

#[test]
fn a_penalty_that_hangs_from_an_agent_follows_it_whether_or_not_frames_are_drawn() {
    for advance in [TestGame::ticks, TestGame::frames] {
        let mut game = TestGame::drawn("......");
        let carrier = game.send((0, 0), (3, 0), 9.0);
        game.world().spawn((Penalty::cell(2.0), Transform::from_xyz(32.0, 0.0, 0.0), ChildOf(carrier)));
        advance(&mut game, 30);
        assert_eq!(game.plain().grid().penalised_cells().collect::<Vec<_>>(), [Cell::new(5, 0)]);
    }
}

#[test]
fn a_penalty_on_a_tile_goes_with_its_layer_to_another_map() {
    let mut game = TestGame::drawn("..");
    let (first, second) = (game.tilemap, spawn_map(game.world(), &Drawing::drawn("..")));
    let layer = spawn_layer(game.world(), &Drawing::drawn("  "));
    game.world().spawn((Penalty::cell(2.0), TilePos::new(1, 0), TilemapId(layer)));
    for (tilemap, on_first) in [(first, 2.0), (second, 0.0)] {
        game.world().entity_mut(layer).insert(LayerOf(tilemap));
        game.frames(1);
        assert_eq!(game.plain().grid().penalty(Cell::new(1, 0)), on_first);
    }
}
