//! `sim --timings`: how long the ticks of a run take.

use std::{collections::BTreeMap, time::Instant};

use bevy::prelude::World;

use crate::{
    nav::{Line, Phase},
    plugin::{Journey, NavMap, NavStats, Position, Profile},
    rules::{CrowdState, Simulation},
};

/// Ticks that are left out after a crowd is complete, while its first requests are served.
const WARM_UP: u32 = 600;
/// The wait that still counts as a prompt reroute, in ticks.
const PROMPT: u64 = 6;

/// Plays to the end or to `limit`, and returns named figures. There are none if the run ends during the warm-up.
pub(super) fn measure(simulation: &mut Simulation, limit: u32) -> BTreeMap<String, f64> {
    let goes_on = |simulation: &Simulation| simulation.run().outcome.is_none() && simulation.run().tick < limit;
    let mut warm_at = 0;
    while goes_on(simulation) {
        if simulation.world().get_resource::<CrowdState>().is_some_and(|crowd| !crowd.is_complete()) {
            warm_at = simulation.run().tick + 1 + WARM_UP;
        } else if simulation.run().tick >= warm_at {
            break;
        }
        simulation.tick();
    }

    simulation.world().init_resource::<Profile>();
    let (before, mut ticks) = (*simulation.world().resource::<NavStats>(), Vec::new());
    while goes_on(simulation) {
        let began = Instant::now();
        simulation.tick();
        ticks.push(began.elapsed().as_secs_f64() * 1e3);
    }
    ticks.sort_by(f64::total_cmp);
    let Some(&longest) = ticks.last() else { return BTreeMap::new() };

    let world = simulation.world();
    let excess = excess_percent(world);
    let (profile, stats, count) = (world.resource::<Profile>(), world.resource::<NavStats>(), ticks.len() as f64);
    let spent = |phase: Phase| profile.spent[phase as usize].as_secs_f64();
    let in_queue: f64 = [Phase::Cache, Phase::Search, Phase::Smoothing].map(spent).iter().sum();
    let detours = profile.restarts.iter().filter(|restart| restart.has_gap).count();
    let mut waits: Vec<_> = profile.restarts.iter().map(|restart| restart.passes_waited).collect();
    waits.sort_unstable();
    let whole = [
        ("ticks", count),
        ("tick_mean_ms", ticks.iter().sum::<f64>() / count),
        ("tick_p99_ms", p99(&ticks)),
        ("tick_max_ms", longest),
        ("requests_a_tick", (stats.requests - before.requests) as f64 / count),
        ("requests_a_queue_second", (stats.requests - before.requests) as f64 / in_queue),
        ("phase_queue_ms", in_queue * 1e3 / count),
        ("waiting_at_the_end", stats.waiting as f64),
        ("blocked_given_a_detour", detours as f64 / waits.len().max(1) as f64),
        ("lines_dearer_mean_percent", excess.iter().sum::<f64>() / excess.len().max(1) as f64),
        ("lines_dearer_p99_percent", p99(&excess)),
        ("blocked_a_tick", waits.len() as f64 / count),
        ("blocked_wait_p99_ticks", p99(&waits) as f64),
        (
            "blocked_within_6_ticks",
            if waits.is_empty() {
                1.0
            } else {
                waits.partition_point(|&wait| wait <= PROMPT) as f64 / waits.len() as f64
            },
        ),
    ];
    let phases = Phase::ALL.map(|phase| (format!("phase_{phase:?}_ms").to_lowercase(), spent(phase) * 1e3 / count));
    whole.into_iter().map(|(name, value)| (name.to_owned(), value)).chain(phases).collect()
}

fn p99<T: Copy + Default>(sorted: &[T]) -> T {
    sorted.get((sorted.len() * 99).div_ceil(100).saturating_sub(1)).copied().unwrap_or_default()
}

/// How much dearer each agent's line is than one drawn afresh, in percent, sorted. Detours show here.
fn excess_percent(world: &mut World) -> Vec<f64> {
    let Ok(map) = world.resource::<NavMap>().single() else { return Vec::new() };
    let mut navigator = map.navigator().clone();
    let excess = |(position, journey): (&Position, &Journey)| {
        let route = navigator.route(position.cell(), journey.route()?.goal()).ok()?;
        let fresh = Line::from_point(navigator.grid(), position.on_line(), &route).cost();
        (fresh >= 1.0).then(|| 100.0 * (journey.remaining_cost() / fresh - 1.0).max(0.0))
    };
    let mut all: Vec<_> = world.query::<(&Position, &Journey)>().iter(world).filter_map(excess).collect();
    all.sort_by(f64::total_cmp);
    all
}
