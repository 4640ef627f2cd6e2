//! Five hundred agents on mixed ground that changes every tick.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use super::*;
use crate::nav::testing::any_symbol;

const SYMBOLS: &str = "####==:~<>^v";

/// Resident memory in pages, where the system tells.
fn resident_pages() -> Option<u64> {
    std::fs::read_to_string("/proc/self/statm").ok()?.split(' ').nth(1)?.parse().ok()
}

/// Returns the memory in use a quarter of the way through the edits, and at their end.
fn soak(seed: u64, ticks: usize) -> [Option<u64>; 2] {
    let mut rng = Pcg32::seed_from_u64(seed);
    let mut drawing = Drawing::open(48, 48);
    drawing.scatter(&mut rng, SYMBOLS, 220, 3);
    drawing.add_portals(&mut rng, 4);
    let mut game = TestGame::new(drawing);
    let mut any_cell = |game: &TestGame| game.drawing.any_cell(&mut rng);
    let agents: Vec<_> =
        (0..500).map(|index| game.send(any_cell(&game), any_cell(&game), 2.0 + index as f32 / 100.0)).collect();

    let mut early = None;
    for tick in 0..ticks {
        for _ in 0..rng.random_range(1..4) {
            let symbol = if rng.random_ratio(2, 3) { '.' } else { any_symbol(&mut rng, SYMBOLS) };
            game.set(game.drawing.any_cell(&mut rng), symbol);
        }
        let redirected = agents[rng.random_range(0..agents.len())];
        for agent in std::mem::take(&mut *game.world().resource_mut::<Heard>()).arrivals.into_iter().chain([redirected])
        {
            game.order(agent, Destination::new(game.drawing.any_cell(&mut rng)));
        }
        game.tick();
        if tick == ticks / 4 {
            early = resident_pages();
        }
    }
    let late = resident_pages();

    let is_busy = |state| matches!(state, AgentState::Waiting | AgentState::Moving | AgentState::InPortal);
    for tick in 0.. {
        assert!(tick < 6000, "some are still on their way");
        if game.stats().waiting == 0 && !agents.iter().any(|&agent| is_busy(game.state(agent))) {
            break;
        }
        game.tick();
    }
    let mut arrived = 0;
    for &agent in &agents {
        let (here, goal) = (game.get::<Position>(agent).cell(), game.get::<Destination>(agent).cell);
        if game.state(agent) == AgentState::Arrived {
            assert_eq!(here, goal);
            arrived += 1;
        } else {
            assert!(game.drawing.cheapest(here, goal).is_err(), "{agent} could get from {here} to {goal}");
        }
    }
    assert!(arrived > 350, "only {arrived} arrived");
    [early, late]
}

#[test]
fn a_short_soak() {
    soak(1, 600);
}

#[test]
#[ignore = "takes a minute or more, and must run alone to measure memory"]
fn a_long_soak_does_not_grow() {
    if let [Some(early), Some(late)] = soak(2, 20_000) {
        assert!(late <= early + early / 20, "{early} pages grew to {late}");
    }
}
