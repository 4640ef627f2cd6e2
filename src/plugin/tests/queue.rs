use rand::SeedableRng;
use rand_pcg::Pcg32;

use super::*;
use crate::nav::{Algorithm, Source};

/// A map on which A* needs about two thousand expansions to get from S to G.
fn detour() -> Stage {
    let mut sketch = Sketch::open(60, 60);
    (0..59).for_each(|y| sketch.set(Cell::new(30, y), '#'));
    sketch.set(Cell::new(0, 0), 'S');
    sketch.set(Cell::new(59, 0), 'G');
    let mut stage = Stage::new(sketch);
    *stage.settings() = NavSettings { algorithm: Algorithm::AStar, expansions_per_tick: 100, ..default() };
    stage
}

fn has_route(stage: &Stage, agent: Entity) -> bool {
    stage.get::<Journey>(agent).route().is_some()
}

#[test]
fn a_long_search_is_spread_over_ticks() {
    let mut stage = detour();
    let agent = stage.walker(1.0);
    let ticks = (1..100).find(|_| {
        stage.tick();
        has_route(&stage, agent)
    });
    assert_eq!(ticks, Some(stage.stats().expanded / 100 + 1));
    assert!(ticks > Some(10));
}

#[test]
fn edits_between_slices_neither_spoil_nor_starve_a_search() {
    for seed in 0..10 {
        let (mut stage, mut rng) = (detour(), Pcg32::seed_from_u64(seed));
        let agent = stage.walker(0.0);
        for tick in 0.. {
            assert!(tick < 25, "starved");
            stage.set((30, stage.sketch.any_cell(&mut rng).y / 2 + 29), '.');
            stage.set((5 + tick, 10), '#');
            stage.tick();
            if has_route(&stage, agent) {
                break;
            }
        }
        let excess_and_bound = |stage: &Stage| {
            let (journey, sketch) = (stage.get::<Journey>(agent), &stage.sketch);
            let route = journey.route().unwrap();
            (
                sketch.walk(route) - sketch.cheapest(route.start(), route.goal()).unwrap(),
                journey.excess_bound().unwrap(),
            )
        };
        let (excess, bound) = excess_and_bound(&stage);
        assert!(excess <= bound + 1e-4);
        stage.ticks(80);
        assert!(matches!(excess_and_bound(&stage), (..1e-4, 0.0)));
    }
}

#[test]
fn an_agent_that_walks_off_a_long_search_still_gets_its_shortcut() {
    let mut stage = detour();
    let agent = stage.walker(20.0);
    stage.ticks(40);
    stage.set((30, 2), '.');
    assert!(stage.until_arrived(agent) < 300);
}

#[test]
fn a_new_goal_or_a_despawn_drops_the_old_answer() {
    let mut stage = detour();
    let [redirected, despawned, cancelled] = [(59, 0), (59, 1), (59, 2)].map(|goal| stage.send((0, 0), goal, 30.0));
    stage.ticks(3);
    stage.order(redirected, Destination::new(Cell::new(0, 5)));
    stage.world().despawn(despawned);
    stage.world().entity_mut(cancelled).remove::<Destination>();
    stage.ticks(200);
    assert_eq!(stage.get::<Position>(redirected).cell(), Cell::new(0, 5));
    assert_eq!((stage.state(cancelled), stage.get::<Position>(cancelled).cell()), (AgentState::Idle, Cell::new(0, 0)));
    assert_eq!((stage.stats().requests, stage.stats().waiting), (1, 0));
}

#[test]
fn high_priority_goes_first_but_cannot_starve_low() {
    let mut stage = Stage::new(Sketch::open(9, 9));
    stage.settings().requests_per_tick = 1;
    let [low, high] = [(); 2].map(|()| stage.send((0, 0), (8, 8), 0.0));
    let order = |priority| Destination { priority, ..Destination::new(Cell::new(8, 8)) };
    stage.order(low, order(Priority::Low));
    let served_after = (0..100).find(|_| {
        stage.order(high, order(Priority::High));
        stage.tick();
        assert!(has_route(&stage, high));
        has_route(&stage, low)
    });
    assert_eq!(served_after, Some(60));
}

#[test]
fn equal_requests_share_one_search_even_past_the_cache() {
    let mut stage = Stage::drawn("S.#../....G");
    for _ in 0..20 {
        let agent = stage.walker(1.0);
        stage.order(agent, Destination { bypass_cache: true, ..Destination::new(Cell::new(4, 1)) });
    }
    stage.tick();
    assert_eq!((stage.stats().searches, stage.stats().merged), (1, 19));
    assert_eq!(stage.app.world().resource::<NavMap>().navigator().cached_routes().count(), 0);
}

#[test]
fn a_hundred_agents_and_a_sealed_goal_cost_at_most_one_search() {
    for (door, searches) in [('#', 0), ('<', 1)] {
        let mut sketch = Sketch::open(20, 100);
        for (cell, symbol) in [((18, 0), door), ((18, 1), '#'), ((19, 1), '#')] {
            sketch.set(cell.into(), symbol);
        }
        let mut stage = Stage::new(sketch);
        (0..100).for_each(|y| _ = stage.send((0, y), (19, 0), 1.0));
        stage.ticks(20);
        assert_eq!(
            (stage.stats().requests, stage.stats().searches, stage.heard().failures.len()),
            (100, searches, 100)
        );
    }
}

#[test]
fn a_limit_ends_in_a_named_failure() {
    let mut stage = detour();
    let agent = stage.walker(1.0);
    stage.order(agent, Destination { limit: Some(250), ..Destination::new(Cell::new(59, 0)) });
    stage.ticks(5);
    assert_eq!((stage.state(agent), stage.stats().expanded), (AgentState::NoRoute(NoRoute::LimitReached), 250));
}

#[test]
fn a_pinned_route_is_refreshed_after_an_edit_with_nobody_asking() {
    let mut stage = Stage::drawn("S.....G/.......");
    stage.tick();
    stage.world().resource_mut::<NavMap>().pin(Cell::new(0, 0), Cell::new(6, 0));
    stage.set((3, 0), '#');
    stage.tick();
    let agent = stage.walker(1.0);
    stage.tick();
    assert_eq!(stage.get::<Journey>(agent).last_answer().unwrap().source, Source::Cache);
}

#[test]
fn a_trace_is_of_the_search_that_ran() {
    let mut stage = detour();
    let agent = stage.walker(1.0);
    stage.world().entity_mut(agent).insert(SearchTrace::default());
    stage.ticks(40);
    assert_eq!(stage.get::<SearchTrace>(agent).trace.closed().count() as u64, stage.stats().expanded);
}

#[test]
fn under_overload_the_blocked_walk_a_detour_and_then_the_cheapest_route() {
    let mut stage = Stage::new(Sketch::open(40, 30));
    let agents: Vec<_> = (0..30).map(|y| stage.send((0, y), (39, y), 1.0)).collect();
    stage.ticks(2);
    stage.settings().requests_per_tick = 1;
    (1..29).step_by(3).for_each(|y| stage.set((20, y), '#'));
    stage.tick();
    assert!(agents.iter().all(|&agent| stage.state(agent) == AgentState::Moving));
    assert_eq!(stage.stats().waiting, 9);

    stage.ticks(9);
    let answered = |agent: &&Entity| stage.get::<Journey>(**agent).last_answer().unwrap().reason == Reason::Detoured;
    assert_eq!((stage.stats().waiting, agents.iter().filter(answered).count()), (0, 9));
}

#[test]
fn a_detour_is_undone_when_its_obstacle_goes() {
    let mut stage = Stage::drawn("S#................../.#................../...................G/....................");
    let agent = stage.walker(0.0);
    stage.tick();
    stage.settings().requests_per_tick = 0;
    let cost = |stage: &Stage| stage.get::<Journey>(agent).route().unwrap().cost();
    let before = cost(&stage);
    // The second detour replaces part of the first, whose obstacle goes first.
    for symbol in ['#', '.'] {
        for cell in [(9, 2), (14, 2)] {
            stage.set(cell, symbol);
            stage.tick();
            assert_eq!(stage.state(agent), AgentState::Moving);
            assert!(symbol == '.' || cost(&stage) > before + 0.1);
        }
    }
    assert!((cost(&stage) - before).abs() < 1e-4);
}

#[test]
fn with_detours_off_the_blocked_stand_and_wait() {
    let mut stage = Stage::new(Sketch::open(40, 9));
    let agents = [1, 7].map(|y| stage.send((0, y), (39, y), 1.0));
    stage.tick();
    (stage.settings().requests_per_tick, stage.settings().detours_per_tick) = (1, 0);
    for y in [1, 7] {
        stage.set((20, y), '#');
    }
    stage.tick();
    assert_eq!(agents.map(|agent| stage.state(agent)), [AgentState::Moving, AgentState::Waiting]);
}
