use super::*;
use crate::nav::Portal;

fn escort(game: &mut TestGame, leader: Entity, from: impl Into<Cell>) -> [Entity; 2] {
    let from = from.into();
    [1.0, -1.0].map(|side| {
        let follows = Follows::new(leader, Vec2::new(0.0, side));
        game.world().spawn((Agent::with_speed(5.0), Position::at(from), follows)).id()
    })
}

fn until_x(game: &mut TestGame, leader: Entity, x: f32) {
    while game.point(leader).x < x {
        game.tick();
    }
}

#[test]
fn followers_walk_abreast_then_in_file_then_abreast_again() {
    let wall = ".......#########..........";
    let mut game = TestGame::drawn(&format!("{wall}/{wall}/S.......................G./{wall}/{wall}"));
    let leader = game.walker(2.0);
    let followers = escort(&mut game, leader, (0, 2));
    for (x, places) in
        [(4.0, [(0.0, 1.0), (0.0, -1.0)]), (13.0, [(-1.2, 0.0), (-1.9, 0.0)]), (22.0, [(0.0, 1.0), (0.0, -1.0)])]
    {
        until_x(&mut game, leader, x);
        for (follower, place) in followers.into_iter().zip(places) {
            let offset = game.point(follower) - game.point(leader);
            assert!(offset.distance(place.into()) < 0.2, "at x = {x}, {offset} should be {place:?}");
        }
    }
}

#[test]
fn followers_come_through_a_portal() {
    let portals = vec![Portal::new(Cell::new(4, 1), Cell::new(12, 1))];
    let mut game = TestGame::new(Drawing {
        portals,
        ..Drawing::drawn(".......#............/S......#..........G./.......#............")
    });
    let leader = game.walker(2.0);
    let followers = escort(&mut game, leader, (0, 1));
    game.until_arrived(leader);
    for follower in followers {
        assert!(game.point(follower).distance(game.point(leader)) < 1.5);
    }
}

#[test]
fn a_follower_with_no_clear_line_asks_for_its_own_route() {
    let mut game = TestGame::drawn("...#.../...#.../...#.../...#.../.......");
    let leader = game.send((5, 1), (5, 1), 2.0);
    let [follower, _] = escort(&mut game, leader, (2, 1));
    game.ticks(3);
    assert_eq!(game.get::<Journey>(follower).last_answer().unwrap().reason, Reason::CutOff);
    game.ticks(120);
    assert_eq!(game.state(follower), AgentState::InFormation);
    assert!(game.point(follower).distance(Vec2::new(5.0, 2.0)) < 0.1);
    assert_eq!(game.heard().arrivals, [leader]);
}

#[test]
fn followers_keep_up_along_a_one_way_lane() {
    let mut game = TestGame::drawn("...#######...../S..>>>>>>>...G./...#######.....");
    let leader = game.walker(2.0);
    let followers = escort(&mut game, leader, (3, 1));
    game.until_arrived(leader);
    assert!(followers.iter().all(|&follower| game.point(follower).distance(game.point(leader)) < 2.0));
}

#[test]
fn a_follower_sent_away_comes_back_and_one_left_leaderless_stops() {
    let mut game = TestGame::new(Drawing::open(14, 5));
    let leader = game.send((1, 2), (1, 2), 2.0);
    let [follower, _] = escort(&mut game, leader, (1, 2));
    game.order(follower, Destination::new(Cell::new(13, 0)));
    game.until_arrived(follower);
    game.world().entity_mut(follower).remove::<Destination>();
    game.ticks(200);
    assert_eq!(game.state(follower), AgentState::InFormation);
    game.world().despawn(leader);
    game.tick();
    assert_eq!((game.state(follower), &game.heard().lost[..]), (AgentState::Idle, &[leader; 2][..]));
}

#[test]
fn a_wide_formation_forms_again_after_a_door_and_is_never_reported_out_of_place() {
    let places =
        [(2.0, 1.0), (2.0, -1.0), (0.0, 2.0), (0.0, -2.0), (-2.0, 1.0), (-2.0, -1.0), (6.0, 0.0)].map(Vec2::from);
    for stop in [14, 30] {
        let mut game = TestGame::new(Drawing::open(40, 9));
        (0..9).filter(|&y| y != 4).for_each(|y| game.set((14, y), '#'));
        let leader = game.send((3, 4), (stop, 4), 2.0);
        let guards = places.map(|place| {
            let start = Position::at_point(Vec2::new(3.0, 4.0) + place);
            game.world().spawn((Agent::with_speed(3.0), start, Follows::new(leader, place))).id()
        });
        let mut in_place = 0;
        for _ in 0..1200 {
            game.tick();
            let lead = game.get::<Position>(leader).on_line();
            let reported = guards.iter().zip(places).filter(|guard| game.state(*guard.0) == AgentState::InFormation);
            in_place = reported
                .map(|(&guard, place)| assert!(game.get::<Position>(guard).on_line().distance(lead + place) < 0.3))
                .count();
        }
        assert_eq!(in_place == places.len(), stop == 30);
    }
}

#[test]
fn a_follower_as_fast_as_its_leader_keeps_its_own_place() {
    let mut game = TestGame::new(Drawing::open(34, 18));
    let leader = game.send((3, 3), (30, 14), 3.0);
    let follows = Follows::new(leader, Vec2::new(0.0, 1.0));
    let follower = game.world().spawn((Agent::with_speed(3.0), Position::at(Cell::new(3, 4)), follows)).id();
    game.ticks(60);
    for _ in 0..400 {
        game.tick();
        assert!(game.get::<Journey>(follower).record().is_own_slot);
    }
}
