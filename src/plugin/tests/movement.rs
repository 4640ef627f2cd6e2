use super::*;
use crate::nav::Portal;

#[test]
fn a_trip_takes_its_cost_over_the_speed() {
    for (picture, cost) in [("S.....G", 6), ("S====.G", 4), ("S.~~..G", 12)] {
        let mut game = TestGame::drawn(picture);
        let agent = game.walker(2.0);
        assert!(game.until_arrived(agent).abs_diff(cost * 30) <= 1, "{picture}");
    }
}

#[test]
fn a_portal_takes_its_cost_and_is_never_drawn_across() {
    let portals = vec![Portal::new(Cell::new(1, 0), Cell::new(3, 0)).costing(2.0)];
    let mut game = TestGame::new(Drawing { portals, ..Drawing::drawn("S.#.G") });
    let agent = game.walker(1.0);
    game.ticks(90);
    assert_eq!(game.state(agent), AgentState::InPortal);
    for _ in 0..100 {
        game.tick();
        assert!(game.get::<Position>(agent).previous.distance(game.point(agent)) < 0.1);
    }
    assert!(game.until_arrived(agent).abs_diff(50) <= 1);
}

#[test]
fn an_order_to_stay_put_arrives_once_and_the_next_order_works() {
    let mut game = TestGame::drawn("....");
    let agent = game.send((1, 0), (1, 0), 5.0);
    game.ticks(10);
    assert_eq!((game.heard().arrivals.len(), game.point(agent)), (1, Vec2::X));
    game.order(agent, Destination::new(Cell::new(3, 0)));
    game.until_arrived(agent);
    assert_eq!((game.heard().arrivals.len(), game.point(agent)), (2, Vec2::new(3.0, 0.0)));
}

#[test]
fn a_wall_ahead_is_never_entered_even_while_the_route_is_pending() {
    let mut game = TestGame::drawn("S.......G/.........");
    let agent = game.walker(6.0);
    game.ticks(10);
    (game.settings().requests_per_tick, game.settings().detours_per_tick) = (0, 0);
    game.set((4, 0), '#');
    game.ticks(120);
    assert_eq!(game.state(agent), AgentState::Waiting);
    *game.settings() = NavSettings::default();
    game.until_arrived(agent);
    assert_eq!(game.stats().reroutes, 1);
}

#[test]
fn a_wall_on_the_line_but_far_from_the_route_redraws_the_line() {
    let mut game = TestGame::new(Drawing::open(41, 21));
    let agent = game.send((0, 0), (40, 20), 10.0);
    game.tick();
    assert!(
        game.get::<Journey>(agent)
            .route()
            .unwrap()
            .cells()
            .all(|cell| cell.centre().distance(Vec2::new(20.0, 10.0)) > 3.0)
    );
    game.set((20, 10), '#');
    game.until_arrived(agent);
}

#[test]
fn a_walled_in_agent_is_on_the_nearest_open_cell_in_the_same_tick() {
    let mut game = TestGame::drawn("##.#/..../####");
    let agent = game.world().spawn((Agent::with_speed(1.0), Position::at(Cell::new(0, 1)))).id();
    game.tick();
    game.set((0, 1), '#');
    game.set((1, 1), '#');
    game.tick();
    assert_eq!(game.point(agent), Vec2::new(2.0, 1.0));
}

#[test]
fn two_who_meet_head_on_both_arrive() {
    for picture in ["S.......G", "S.......G/........."] {
        let mut game = TestGame::drawn(picture);
        let agents = [game.walker(2.0), game.send((8, 0), (0, 0), 2.0)];
        game.ticks(242);
        assert_eq!(agents.map(|agent| game.state(agent)), [AgentState::Arrived; 2]);
    }
}

#[test]
fn agents_on_one_spot_spread_out() {
    let mut game = TestGame::new(Drawing::open(5, 5));
    let [a, b] = [(); 2].map(|()| game.send((2, 2), (2, 2), 1.0));
    game.ticks(60);
    assert!(game.point(a).distance(game.point(b)) > 0.4);
}

#[test]
fn three_tiles_a_tick_never_overshoots() {
    let mut game = TestGame::drawn("S........#......./#######.##.#####./...........#G....");
    let agent = game.walker(180.0);
    let mut remaining = f64::INFINITY;
    while game.state(agent) != AgentState::Arrived {
        game.tick();
        let now = game.get::<Journey>(agent).remaining_cost();
        assert!(now < remaining);
        remaining = now;
    }
    assert_eq!(game.point(agent), game.drawing.find('G').centre());
}

#[test]
fn rerouting_every_tick_between_equal_ways_never_turns_back() {
    let mut game = TestGame::drawn("........./...###.../S..###..G/...###.../.........");
    let agent = game.walker(2.0);
    let mut x = 0.0;
    for _ in 0..310 {
        game.order(agent, Destination::new(game.drawing.find('G')));
        game.tick();
        assert!(game.point(agent).x >= x);
        x = game.point(agent).x;
    }
    assert_eq!(game.point(agent), Vec2::new(8.0, 2.0));
}

#[test]
fn a_shortcut_that_opens_is_taken_and_dear_ground_is_left() {
    for (picture, symbol) in [("S..#..G/...#.../...#.../...#.../.......", '.'), ("S.....G/.......", 'g')] {
        let mut game = TestGame::drawn(picture);
        let agent = game.walker(1.0);
        game.ticks(10);
        game.set((3, 0), symbol);
        assert!(game.until_arrived(agent) < 7 * 60, "{picture}");
    }
}

#[test]
fn a_new_order_past_the_centre_of_a_one_way_cell_goes_sideways_and_not_back() {
    let mut game = TestGame::drawn("S>G/#>#/#.#");
    let agent = game.walker(1.0);
    game.ticks(80);
    game.order(agent, Destination::new(Cell::new(1, 2)));
    game.until_arrived(agent);
}

#[test]
fn a_cut_off_agent_says_so_once_and_waits_for_the_map_to_change() {
    let mut game = TestGame::drawn("S.#.G/#.#.#");
    let agent = game.walker(5.0);
    game.ticks(30);
    assert_eq!((game.state(agent), game.stats().requests), (AgentState::NoRoute(NoRoute::Unreachable), 1));
    game.set((0, 1), '.');
    game.ticks(30);
    assert_eq!(game.heard().failures, [NoRoute::Unreachable]);
    game.set((2, 1), '.');
    game.until_arrived(agent);
}

#[test]
fn a_partial_route_stops_short_and_goes_on_when_it_can() {
    let mut game = TestGame::drawn("S..#G");
    let agent = game.walker(5.0);
    game.order(agent, Destination { partial: true, ..Destination::new(Cell::new(4, 0)) });
    game.ticks(60);
    assert_eq!((game.state(agent), game.point(agent).x), (AgentState::AsNearAsPossible, 2.0));
    assert!(game.heard().arrivals.is_empty());
    game.set((3, 0), '.');
    game.until_arrived(agent);
}

#[test]
fn a_held_agent_stands_still_with_its_route_up_to_date() {
    let mut game = TestGame::drawn("S...G/.....");
    let agent = game.walker(1.0);
    game.world().get_mut::<Agent>(agent).unwrap().held = true;
    game.tick();
    game.set((2, 0), '#');
    game.tick();
    assert_eq!((game.state(agent), game.point(agent)), (AgentState::Held, Vec2::ZERO));
    assert!(game.get::<Journey>(agent).remaining_cost() > 4.1);
}

#[test]
fn a_new_goal_beyond_a_portal_keeps_what_was_paid_for_the_hop() {
    let portals = vec![crate::nav::Portal::new(Cell::new(0, 0), Cell::new(2, 0)).costing(1.0)];
    let mut game = TestGame::new(Drawing { portals, ..Drawing::drawn("S#..G") });
    let agent = game.walker(1.0);
    for goal in [3, 4, 3, 4] {
        game.order(agent, Destination::new(Cell::new(goal, 0)));
        game.ticks(20);
    }
    assert!(game.point(agent).x > 2.0);
}

#[test]
fn a_copied_position_is_a_teleport() {
    let mut game = TestGame::drawn("S...G/####./.....");
    let (agent, other) = (game.walker(1.0), game.send((0, 2), (0, 2), 1.0));
    game.tick();
    let copy = *game.get::<Position>(other);
    game.world().entity_mut(agent).insert(copy);
    game.tick();
    assert_eq!(game.get::<Journey>(agent).route().unwrap().start(), Cell::new(0, 2));
}

#[test]
fn an_agent_takes_a_new_portal_and_is_left_at_the_entrance_of_one_that_goes() {
    let mut game = TestGame::drawn("S..................G");
    let agent = game.walker(1.0);
    game.tick();
    let portal = crate::nav::Portal::new(Cell::new(1, 0), Cell::new(18, 0)).costing(2.0);
    let tilemap = game.tilemap;
    game.world().resource_mut::<NavMap>().set_portals(tilemap, [portal]).unwrap();
    game.ticks(90);
    assert_eq!(game.state(agent), AgentState::InPortal);
    game.world().resource_mut::<NavMap>().set_portals(tilemap, []).unwrap();
    assert!(game.until_arrived(agent).abs_diff(18 * 60) <= 1);
}

#[test]
fn an_agent_that_is_not_smooth_keeps_to_the_cells() {
    let mut game = TestGame::new(Drawing { movement: crate::nav::Movement::Four, ..Drawing::open(5, 5) });
    let agent = game.send((0, 0), (4, 4), 1.0);
    game.world().get_mut::<Agent>(agent).unwrap().smooth = false;
    assert!(game.until_arrived(agent).abs_diff(8 * 60) <= 1);
}

#[test]
fn agents_walk_and_are_drawn_in_a_game_that_disables_entities_by_a_sparse_component() {
    #[derive(Component)]
    #[component(storage = "SparseSet")]
    struct Asleep;

    let mut game = TestGame::drawn("S....G");
    game.world().register_disabling_component::<Asleep>();
    let [awake, asleep] = [(); 2].map(|()| game.walker(5.0));
    game.world().entity_mut(asleep).insert(Asleep);
    game.frames(70);
    assert_eq!([awake, asleep].map(|agent| game.get::<Position>(agent).cell().x), [5, 0]);
    assert_eq!(game.drawn_at(awake), Vec2::new(80.0, 0.0));

    let tile = game.tile(Cell::new(2, 0));
    game.world().get_mut::<TilePos>(tile).unwrap().x = 3;
    game.frames(1);
    assert_eq!(game.picture(), "..#...");
}

#[test]
fn a_crowd_that_is_nudged_in_turns_spreads_out_with_no_jump_and_keeps_out_of_walls() {
    let mut game = TestGame::drawn(&["#".repeat(40), ".".repeat(40), "#".repeat(40)].join("\n"));
    let agents: Vec<_> = (0..7000).map(|index| game.send((index % 20, 1), (39, 1), 3.0)).collect();
    let nudges = |game: &TestGame| agents.iter().map(|&agent| game.get::<Position>(agent).nudge).collect::<Vec<_>>();
    for _ in 0..30 {
        let before = nudges(&game);
        game.tick();
        assert!(before.iter().zip(nudges(&game)).all(|(before, now)| before.distance(now) < 0.15));
    }
    assert!(nudges(&game).iter().filter(|nudge| nudge.length() > 0.1).count() > 3000);
}

#[test]
fn agents_at_rest_lose_their_nudges_as_soon_as_an_arrow_is_laid_under_them() {
    let mut game = TestGame::drawn("...../...../...../...../.....");
    let agents = [(); 2].map(|()| game.send((2, 2), (2, 2), 1.0));
    let nudged = |game: &TestGame| agents.map(|agent| game.point(agent) != Vec2::splat(2.0));
    game.ticks(600);
    assert_eq!(nudged(&game), [true; 2]);
    game.set((2, 2), '<');
    game.tick();
    assert_eq!(nudged(&game), [false; 2]);
}
