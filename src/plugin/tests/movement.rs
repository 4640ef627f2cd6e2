use super::*;
use crate::nav::Portal;

#[test]
fn a_trip_takes_its_cost_over_the_speed() {
    for (picture, cost) in [("S.....G", 6), ("S====.G", 4), ("S.~~..G", 12)] {
        let mut stage = Stage::drawn(picture);
        let agent = stage.walker(2.0);
        assert!(stage.until_arrived(agent).abs_diff(cost * 30) <= 1, "{picture}");
    }
}

#[test]
fn a_portal_takes_its_cost_and_is_never_drawn_across() {
    let portals = vec![Portal::new(Cell::new(1, 0), Cell::new(3, 0)).costing(2.0)];
    let mut stage = Stage::new(Sketch { portals, ..Sketch::drawn("S.#.G") });
    let agent = stage.walker(1.0);
    stage.ticks(90);
    assert_eq!(stage.state(agent), AgentState::InPortal);
    for _ in 0..100 {
        stage.tick();
        assert!(stage.get::<Position>(agent).previous.distance(stage.point(agent)) < 0.1);
    }
    assert!(stage.until_arrived(agent).abs_diff(50) <= 1);
}

#[test]
fn an_order_to_stay_put_arrives_once_and_the_next_order_works() {
    let mut stage = Stage::drawn("....");
    let agent = stage.send((1, 0), (1, 0), 5.0);
    stage.ticks(10);
    assert_eq!((stage.heard().arrivals.len(), stage.point(agent)), (1, Vec2::X));
    stage.order(agent, Destination::new(Cell::new(3, 0)));
    stage.until_arrived(agent);
    assert_eq!((stage.heard().arrivals.len(), stage.point(agent)), (2, Vec2::new(3.0, 0.0)));
}

#[test]
fn a_wall_ahead_is_never_entered_even_while_the_route_is_pending() {
    let mut stage = Stage::drawn("S.......G/.........");
    let agent = stage.walker(6.0);
    stage.ticks(10);
    (stage.settings().requests_per_tick, stage.settings().detours_per_tick) = (0, 0);
    stage.set((4, 0), '#');
    stage.ticks(120);
    assert_eq!(stage.state(agent), AgentState::Waiting);
    *stage.settings() = NavSettings::default();
    stage.until_arrived(agent);
    assert_eq!(stage.stats().reroutes, 1);
}

#[test]
fn a_wall_on_the_line_but_far_from_the_route_redraws_the_line() {
    let mut stage = Stage::new(Sketch::open(41, 21));
    let agent = stage.send((0, 0), (40, 20), 10.0);
    stage.tick();
    assert!(
        stage
            .get::<Journey>(agent)
            .route()
            .unwrap()
            .cells()
            .all(|cell| cell.centre().distance(Vec2::new(20.0, 10.0)) > 3.0)
    );
    stage.set((20, 10), '#');
    stage.until_arrived(agent);
}

#[test]
fn a_walled_in_agent_is_on_the_nearest_open_cell_in_the_same_tick() {
    let mut stage = Stage::drawn("##.#/..../####");
    let agent = stage.world().spawn((Agent::with_speed(1.0), Position::at(Cell::new(0, 1)))).id();
    stage.tick();
    stage.set((0, 1), '#');
    stage.set((1, 1), '#');
    stage.tick();
    assert_eq!(stage.point(agent), Vec2::new(2.0, 1.0));
}

#[test]
fn two_who_meet_head_on_both_arrive() {
    for picture in ["S.......G", "S.......G/........."] {
        let mut stage = Stage::drawn(picture);
        let agents = [stage.walker(2.0), stage.send((8, 0), (0, 0), 2.0)];
        stage.ticks(242);
        assert_eq!(agents.map(|agent| stage.state(agent)), [AgentState::Arrived; 2]);
    }
}

#[test]
fn agents_on_one_spot_spread_out() {
    let mut stage = Stage::new(Sketch::open(5, 5));
    let [a, b] = [(); 2].map(|()| stage.send((2, 2), (2, 2), 1.0));
    stage.ticks(60);
    assert!(stage.point(a).distance(stage.point(b)) > 0.4);
}

#[test]
fn three_tiles_a_tick_never_overshoots() {
    let mut stage = Stage::drawn("S........#......./#######.##.#####./...........#G....");
    let agent = stage.walker(180.0);
    let mut remaining = f64::INFINITY;
    while stage.state(agent) != AgentState::Arrived {
        stage.tick();
        let now = stage.get::<Journey>(agent).remaining_cost();
        assert!(now < remaining);
        remaining = now;
    }
    assert_eq!(stage.point(agent), stage.sketch.find('G').centre());
}

#[test]
fn rerouting_every_tick_between_equal_ways_never_turns_back() {
    let mut stage = Stage::drawn("........./...###.../S..###..G/...###.../.........");
    let agent = stage.walker(2.0);
    let mut x = 0.0;
    for _ in 0..310 {
        stage.order(agent, Destination::new(stage.sketch.find('G')));
        stage.tick();
        assert!(stage.point(agent).x >= x);
        x = stage.point(agent).x;
    }
    assert_eq!(stage.point(agent), Vec2::new(8.0, 2.0));
}

#[test]
fn a_shortcut_that_opens_is_taken_and_dear_ground_is_left() {
    for (picture, symbol) in [("S..#..G/...#.../...#.../...#.../.......", '.'), ("S.....G/.......", 'g')] {
        let mut stage = Stage::drawn(picture);
        let agent = stage.walker(1.0);
        stage.ticks(10);
        stage.set((3, 0), symbol);
        assert!(stage.until_arrived(agent) < 7 * 60, "{picture}");
    }
}

#[test]
fn a_new_order_past_the_centre_of_a_one_way_cell_goes_sideways_and_not_back() {
    let mut stage = Stage::drawn("S>G/#>#/#.#");
    let agent = stage.walker(1.0);
    stage.ticks(80);
    stage.order(agent, Destination::new(Cell::new(1, 2)));
    stage.until_arrived(agent);
}

#[test]
fn a_cut_off_agent_says_so_once_and_waits_for_the_map_to_change() {
    let mut stage = Stage::drawn("S.#.G/#.#.#");
    let agent = stage.walker(5.0);
    stage.ticks(30);
    assert_eq!((stage.state(agent), stage.stats().requests), (AgentState::NoRoute(NoRoute::Unreachable), 1));
    stage.set((0, 1), '.');
    stage.ticks(30);
    assert_eq!(stage.heard().failures, [NoRoute::Unreachable]);
    stage.set((2, 1), '.');
    stage.until_arrived(agent);
}

#[test]
fn a_partial_route_stops_short_and_goes_on_when_it_can() {
    let mut stage = Stage::drawn("S..#G");
    let agent = stage.walker(5.0);
    stage.order(agent, Destination { partial: true, ..Destination::new(Cell::new(4, 0)) });
    stage.ticks(60);
    assert_eq!((stage.state(agent), stage.point(agent).x), (AgentState::AsNearAsPossible, 2.0));
    assert!(stage.heard().arrivals.is_empty());
    stage.set((3, 0), '.');
    stage.until_arrived(agent);
}

#[test]
fn a_held_agent_stands_still_with_its_route_up_to_date() {
    let mut stage = Stage::drawn("S...G/.....");
    let agent = stage.walker(1.0);
    stage.world().get_mut::<Agent>(agent).unwrap().held = true;
    stage.tick();
    stage.set((2, 0), '#');
    stage.tick();
    assert_eq!((stage.state(agent), stage.point(agent)), (AgentState::Held, Vec2::ZERO));
    assert!(stage.get::<Journey>(agent).remaining_cost() > 4.1);
}

#[test]
fn a_new_goal_beyond_a_portal_keeps_what_was_paid_for_the_hop() {
    let portals = vec![crate::nav::Portal::new(Cell::new(0, 0), Cell::new(2, 0)).costing(1.0)];
    let mut stage = Stage::new(Sketch { portals, ..Sketch::drawn("S#..G") });
    let agent = stage.walker(1.0);
    for goal in [3, 4, 3, 4] {
        stage.order(agent, Destination::new(Cell::new(goal, 0)));
        stage.ticks(20);
    }
    assert!(stage.point(agent).x > 2.0);
}

#[test]
fn a_copied_position_is_a_teleport() {
    let mut stage = Stage::drawn("S...G/####./.....");
    let (agent, other) = (stage.walker(1.0), stage.send((0, 2), (0, 2), 1.0));
    stage.tick();
    let copy = *stage.get::<Position>(other);
    stage.world().entity_mut(agent).insert(copy);
    stage.tick();
    assert_eq!(stage.get::<Journey>(agent).route().unwrap().start(), Cell::new(0, 2));
}

#[test]
fn an_agent_takes_a_new_portal_and_is_left_at_the_entrance_of_one_that_goes() {
    let mut stage = Stage::drawn("S..................G");
    let agent = stage.walker(1.0);
    stage.tick();
    let portal = crate::nav::Portal::new(Cell::new(1, 0), Cell::new(18, 0)).costing(2.0);
    let tilemap = stage.tilemap;
    stage.world().resource_mut::<NavMap>().set_portals(tilemap, [portal]).unwrap();
    stage.ticks(90);
    assert_eq!(stage.state(agent), AgentState::InPortal);
    stage.world().resource_mut::<NavMap>().set_portals(tilemap, []).unwrap();
    assert!(stage.until_arrived(agent).abs_diff(18 * 60) <= 1);
}

#[test]
fn an_agent_that_is_not_smooth_keeps_to_the_cells() {
    let mut stage = Stage::new(Sketch { movement: crate::nav::Movement::Four, ..Sketch::open(5, 5) });
    let agent = stage.send((0, 0), (4, 4), 1.0);
    stage.world().get_mut::<Agent>(agent).unwrap().smooth = false;
    assert!(stage.until_arrived(agent).abs_diff(8 * 60) <= 1);
}
