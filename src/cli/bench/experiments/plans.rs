//! How quickly the campaign's levels are forecast, and how many plans the solver tries.

use std::{sync::Arc, time::Instant};

use bevy::tasks::available_parallelism;

use super::Table;
use crate::{
    level::{Source, builtin},
    rules::{Forecast, Replay, Simulation, Solver, ticks},
};

const SECONDS_OF_SOLVING: f64 = 1.0;

pub(super) fn plans() -> Table {
    let mut table = Table::new("The campaign", &[("forecast, ms", 1), ("plans a second", 0)]);
    for name in builtin::campaign() {
        table.row(name, &measure(name).unwrap_or_default());
    }
    table
}

/// Times a level's forecast and solver. The forecast is the longest that a click can ask for: a whole winning plan.
fn measure(name: &str) -> Option<[f64; 2]> {
    let (level, plan) = (Source::new(name).read().ok()?, Replay::parse(&builtin::solution(name)?).ok()?.commands);
    let (goal, mut simulation) = (level.goal?, Simulation::background(Arc::new(level.clone())));
    let start = Forecast::new(simulation.world(), ticks(goal.seconds));
    let began = Instant::now();
    start.branch(plan, start.horizon, &mut simulation).advance(&mut simulation, u32::MAX, true);
    let forecast = began.elapsed().as_secs_f64() * 1e3;

    let Ok(mut solver) = Solver::new(&level, goal.par, available_parallelism()) else { return Some([forecast, 0.0]) };
    let began = Instant::now();
    while !solver.is_done() && began.elapsed().as_secs_f64() < SECONDS_OF_SOLVING {
        solver.step();
    }
    Some([forecast, f64::from(solver.runs) / began.elapsed().as_secs_f64()])
}
