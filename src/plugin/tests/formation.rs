use super::*;
use crate::nav::Portal;

fn escort(stage: &mut Stage, leader: Entity, from: impl Into<Cell>) -> [Entity; 2] {
    let from = from.into();
    [1.0, -1.0].map(|side| {
        let follows = Follows::new(leader, Vec2::new(0.0, side));
        stage.world().spawn((Agent::with_speed(5.0), Position::at(from), follows)).id()
    })
}

fn until_x(stage: &mut Stage, leader: Entity, x: f32) {
    while stage.point(leader).x < x {
        stage.tick();
    }
}

#[test]
fn followers_walk_abreast_then_in_file_then_abreast_again() {
    let wall = ".......#########..........";
    let mut stage = Stage::drawn(&format!("{wall}/{wall}/S.......................G./{wall}/{wall}"));
    let leader = stage.walker(2.0);
    let followers = escort(&mut stage, leader, (0, 2));
    for (x, places) in
        [(4.0, [(0.0, 1.0), (0.0, -1.0)]), (13.0, [(-1.2, 0.0), (-1.9, 0.0)]), (22.0, [(0.0, 1.0), (0.0, -1.0)])]
    {
        until_x(&mut stage, leader, x);
        for (follower, place) in followers.into_iter().zip(places) {
            let offset = stage.point(follower) - stage.point(leader);
            assert!(offset.distance(place.into()) < 0.2, "at x = {x}, {offset} should be {place:?}");
        }
    }
}

#[test]
fn followers_come_through_a_portal() {
    let portals = vec![Portal::new(Cell::new(4, 1), Cell::new(12, 1))];
    let mut stage = Stage::new(Sketch {
        portals,
        ..Sketch::drawn(".......#............/S......#..........G./.......#............")
    });
    let leader = stage.walker(2.0);
    let followers = escort(&mut stage, leader, (0, 1));
    stage.until_arrived(leader);
    for follower in followers {
        assert!(stage.point(follower).distance(stage.point(leader)) < 1.5);
    }
}

#[test]
fn a_follower_with_no_clear_line_asks_for_its_own_route() {
    let mut stage = Stage::drawn("...#.../...#.../...#.../...#.../.......");
    let leader = stage.send((5, 1), (5, 1), 2.0);
    let [follower, _] = escort(&mut stage, leader, (2, 1));
    stage.ticks(3);
    assert_eq!(stage.get::<Journey>(follower).last_answer().unwrap().reason, Reason::CutOff);
    stage.ticks(120);
    assert_eq!(stage.state(follower), AgentState::InFormation);
    assert!(stage.point(follower).distance(Vec2::new(5.0, 2.0)) < 0.1);
    assert_eq!(stage.heard().arrivals, [leader]);
}

#[test]
fn followers_keep_up_along_a_one_way_lane() {
    let mut stage = Stage::drawn("...#######...../S..>>>>>>>...G./...#######.....");
    let leader = stage.walker(2.0);
    let followers = escort(&mut stage, leader, (3, 1));
    stage.until_arrived(leader);
    assert!(followers.iter().all(|&follower| stage.point(follower).distance(stage.point(leader)) < 2.0));
}

#[test]
fn a_follower_sent_away_comes_back_and_one_left_leaderless_stops() {
    let mut stage = Stage::new(Sketch::open(14, 5));
    let leader = stage.send((1, 2), (1, 2), 2.0);
    let [follower, _] = escort(&mut stage, leader, (1, 2));
    stage.order(follower, Destination::new(Cell::new(13, 0)));
    stage.until_arrived(follower);
    stage.world().entity_mut(follower).remove::<Destination>();
    stage.ticks(200);
    assert_eq!(stage.state(follower), AgentState::InFormation);
    stage.world().despawn(leader);
    stage.tick();
    assert_eq!(stage.state(follower), AgentState::Idle);
}
