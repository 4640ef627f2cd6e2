use rand::SeedableRng;
use rand_pcg::Pcg32;

use super::*;
use crate::nav::{Algorithm, Source};

/// A map on which A* needs about two thousand expansions to get from S to G.
fn detour() -> TestGame {
    let mut drawing = Drawing::open(60, 60);
    (0..59).for_each(|y| drawing.set(Cell::new(30, y), '#'));
    drawing.set(Cell::new(0, 0), 'S');
    drawing.set(Cell::new(59, 0), 'G');
    let mut game = TestGame::new(drawing);
    *game.settings() = NavSettings { algorithm: Algorithm::AStar, expansions_per_tick: 100, ..default() };
    game
}

fn has_route(game: &TestGame, agent: Entity) -> bool {
    game.get::<Journey>(agent).route().is_some()
}

#[test]
fn a_long_search_is_spread_over_ticks() {
    let mut game = detour();
    let agent = game.walker(1.0);
    let ticks = (1..100).find(|_| {
        game.tick();
        has_route(&game, agent)
    });
    assert_eq!(ticks, Some(game.stats().expanded / 100 + 1));
    assert!(ticks > Some(10));
}

#[test]
fn edits_between_slices_neither_spoil_nor_starve_a_search() {
    for seed in 0..10 {
        let (mut game, mut rng) = (detour(), Pcg32::seed_from_u64(seed));
        let agent = game.walker(0.0);
        for tick in 0.. {
            assert!(tick < 25, "starved");
            game.set((30, game.drawing.any_cell(&mut rng).y / 2 + 29), '.');
            game.set((5 + tick, 10), '#');
            game.tick();
            if has_route(&game, agent) {
                break;
            }
        }
        let excess_and_bound = |game: &TestGame| {
            let (journey, drawing) = (game.get::<Journey>(agent), &game.drawing);
            let route = journey.route().unwrap();
            (
                drawing.walk(route) - drawing.cheapest(route.start(), route.goal()).unwrap(),
                journey.excess_bound().unwrap(),
            )
        };
        let (excess, bound) = excess_and_bound(&game);
        assert!(excess <= bound + 1e-4);
        game.ticks(300);
        assert!(matches!(excess_and_bound(&game), (..1e-4, 0.0)));
    }
}

#[test]
fn an_agent_that_walks_off_a_long_search_still_gets_its_shortcut() {
    let mut game = detour();
    let agent = game.walker(20.0);
    game.ticks(40);
    game.set((30, 2), '.');
    assert!(game.until_arrived(agent) < 300);
}

#[test]
fn a_new_goal_or_a_despawn_drops_the_old_answer() {
    let mut game = detour();
    let [redirected, despawned, cancelled] = [(59, 0), (59, 1), (59, 2)].map(|goal| game.send((0, 0), goal, 30.0));
    game.ticks(3);
    game.order(redirected, Destination::new(Cell::new(0, 5)));
    game.world().despawn(despawned);
    game.world().entity_mut(cancelled).remove::<Destination>();
    game.ticks(200);
    assert_eq!(game.get::<Position>(redirected).cell(), Cell::new(0, 5));
    assert_eq!((game.state(cancelled), game.get::<Position>(cancelled).cell()), (AgentState::Idle, Cell::new(0, 0)));
    assert_eq!((game.stats().requests, game.stats().waiting), (1, 0));
}

#[test]
fn high_priority_goes_first_but_cannot_starve_low() {
    let mut game = TestGame::new(Drawing::open(9, 9));
    game.settings().requests_per_tick = 1;
    let [low, high] = [(); 2].map(|()| game.send((0, 0), (8, 8), 0.0));
    let order = |priority| Destination { priority, ..Destination::new(Cell::new(8, 8)) };
    game.order(low, order(Priority::Low));
    let served_after = (0..100).find(|tick| {
        game.order(high, Destination { limit: Some(1000 + tick), ..order(Priority::High) });
        game.tick();
        assert!(has_route(&game, high));
        has_route(&game, low)
    });
    assert_eq!(served_after, Some(60));
}

#[test]
fn equal_requests_share_one_search_even_past_the_cache() {
    let mut game = TestGame::drawn("S.#../....G");
    for _ in 0..20 {
        let agent = game.walker(1.0);
        game.order(agent, Destination { bypass_cache: true, ..Destination::new(Cell::new(4, 1)) });
    }
    game.tick();
    assert_eq!((game.stats().searches, game.stats().merged), (1, 19));
    assert_eq!(game.app.world().resource::<NavMap>().single().unwrap().navigator().cached_routes().count(), 0);
}

#[test]
fn a_hundred_agents_and_a_sealed_goal_cost_at_most_one_search() {
    for (door, searches) in [('#', 0), ('<', 1)] {
        let mut drawing = Drawing::open(20, 100);
        for (cell, symbol) in [((18, 0), door), ((18, 1), '#'), ((19, 1), '#')] {
            drawing.set(cell.into(), symbol);
        }
        let mut game = TestGame::new(drawing);
        (0..100).for_each(|y| _ = game.send((0, y), (19, 0), 1.0));
        game.ticks(20);
        assert_eq!((game.stats().requests, game.stats().searches, game.heard().failures.len()), (100, searches, 100));
    }
}

#[test]
fn a_limit_ends_in_a_named_failure() {
    let mut game = detour();
    let agent = game.walker(1.0);
    game.order(agent, Destination { limit: Some(250), ..Destination::new(Cell::new(59, 0)) });
    game.ticks(5);
    assert_eq!((game.state(agent), game.stats().expanded), (AgentState::NoRoute(NoRoute::LimitReached), 250));
}

#[test]
fn a_pinned_route_is_refreshed_after_an_edit_with_nobody_asking() {
    let mut game = TestGame::drawn("S.....G/.......");
    game.tick();
    game.plain().pin(Cell::new(0, 0), Cell::new(6, 0));
    game.set((3, 0), '#');
    game.tick();
    let agent = game.walker(1.0);
    game.tick();
    assert_eq!(game.get::<Journey>(agent).last_answer().unwrap().source, Source::Cache);
}

#[test]
fn a_trace_is_of_the_search_that_ran() {
    let mut game = detour();
    let agent = game.walker(1.0);
    game.world().entity_mut(agent).insert(SearchTrace::default());
    game.ticks(40);
    assert_eq!(game.get::<SearchTrace>(agent).trace.closed().count() as u64, game.stats().expanded);
}

#[test]
fn under_overload_the_blocked_walk_a_detour_and_then_the_cheapest_route() {
    let mut game = TestGame::new(Drawing::open(40, 30));
    let agents: Vec<_> = (0..30).map(|y| game.send((0, y), (39, y), 1.0)).collect();
    game.ticks(2);
    game.settings().requests_per_tick = 1;
    (1..29).step_by(3).for_each(|y| game.set((20, y), '#'));
    game.tick();
    assert!(agents.iter().all(|&agent| game.state(agent) == AgentState::Moving));
    assert_eq!(game.stats().waiting, 9);

    game.ticks(9);
    let answered = |agent: &&Entity| game.get::<Journey>(**agent).last_answer().unwrap().reason == Reason::Detoured;
    assert_eq!((game.stats().waiting, agents.iter().filter(answered).count()), (0, 9));
}

#[test]
fn a_detour_is_undone_when_its_obstacle_goes() {
    let mut game =
        TestGame::drawn("S#................../.#................../...................G/....................");
    let agent = game.walker(0.0);
    game.tick();
    game.settings().requests_per_tick = 0;
    let cost = |game: &TestGame| game.get::<Journey>(agent).route().unwrap().cost();
    let before = cost(&game);
    // The second detour replaces part of the first, whose obstacle goes first.
    for symbol in ['#', '.'] {
        for cell in [(9, 2), (14, 2)] {
            game.set(cell, symbol);
            game.tick();
            assert_eq!(game.state(agent), AgentState::Moving);
            assert!(symbol == '.' || cost(&game) > before + 0.1);
        }
    }
    assert!((cost(&game) - before).abs() < 1e-4);
}

#[test]
fn with_detours_off_the_blocked_stand_and_wait() {
    let mut game = TestGame::new(Drawing::open(40, 9));
    let agents = [1, 7].map(|y| game.send((0, y), (39, y), 1.0));
    game.tick();
    (game.settings().requests_per_tick, game.settings().detours_per_tick) = (1, 0);
    for y in [1, 7] {
        game.set((20, y), '#');
    }
    game.tick();
    assert_eq!(agents.map(|agent| game.state(agent)), [AgentState::Moving, AgentState::Waiting]);
}
