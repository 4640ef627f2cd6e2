use super::*;
use crate::nav::Kind;

#[test]
fn a_penalty_steers_those_who_fear_it_and_slows_nobody() {
    let mut game = TestGame::new(Sketch::open(13, 9));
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
        [0, 1, 2, 3, 4, 5].map(|x| game.map().grid().penalty(Cell::new(x, 0)))
    };
    assert_eq!(row(&mut game), [2.0, 2.0, 0.0, 0.0, 0.5, 0.0]);
    game.until_arrived(carrier);
    assert_eq!(row(&mut game), [0.0, 0.0, 0.0, 0.0, 2.5, 2.0]);
    game.world().despawn(carrier);
    assert_eq!(row(&mut game), [0.0, 0.0, 0.0, 0.0, 0.5, 0.0]);
    game.world().entity_mut(tile).remove::<Penalty>();
    assert_eq!(row(&mut game), [0.0; 6]);
}
