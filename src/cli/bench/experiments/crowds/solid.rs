//! Solid agents, one to ten open cells, each with a goal of its own.

use bevy::prelude::*;

use super::{Table, world::CrowdWorld};
use crate::{
    dice::Dice,
    level::generate::{Kind, Recipe},
    nav::{AgentState, Cell},
    plugin::{Journey, Solid},
};

const SPEED: f32 = 6.0;
const CELLS_PER_AGENT: usize = 10;
/// A run ends when all have arrived, or after this many times the longest trip that an agent would take alone.
const LONGEST: f64 = 10.0;

pub(in crate::cli::bench) fn solid(seed: u64) -> Table {
    let columns =
        [("agents", 0), ("arrived, %", 2), ("time over alone", 2), ("tick, ms", 2), ("p99", 2), ("longest", 1)];
    let mut table = Table::new("Solid agents, one to ten open cells", &columns);
    let maps = [(Kind::Scatter, 34), (Kind::Scatter, 106), (Kind::Scatter, 334), (Kind::Rooms, 106), (Kind::Town, 128)];
    for (kind, side) in maps {
        let recipe = Recipe { density: 0.1, ..Recipe::new(kind, side, side, seed) };
        table.row(format!("{kind:?}, {side} a side"), &run(recipe));
    }
    table
}

fn run(recipe: Recipe) -> [f64; 6] {
    let (grid, mut dice) = (recipe.level().grid(), Dice::new(recipe.seed));
    let mainland = grid.cell_of_largest_region().into_iter().flat_map(|cell| grid.spread(cell));
    let cells: Vec<Cell> = mainland.map(|found| found.0).collect();
    let [starts, goals] = [(); 2].map(|()| {
        let mut cells = cells.clone();
        let count = cells.len() / CELLS_PER_AGENT;
        (0..count).map(|_| cells.swap_remove(dice.below(cells.len() as u32) as usize)).collect::<Vec<_>>()
    });

    let mut world = CrowdWorld::new(&grid);
    for (agent, (&start, &goal)) in starts.iter().zip(&goals).enumerate() {
        world.add(start, 0.0);
        world.order(agent, goal);
    }
    world.settle();
    let ticks_alone =
        |agent| world.agent(agent).get::<Journey>().map_or(0.0, Journey::remaining_cost) * 60.0 / f64::from(SPEED);
    let alone: Vec<_> = (0..starts.len()).map(ticks_alone).collect();
    (0..starts.len())
        .for_each(|agent| world.insert(agent, (crate::plugin::Agent::with_speed(SPEED), Solid::default())));

    // An agent that is pushed off its goal counts as arriving when it last gets back.
    let (mut last_away, mut milliseconds, mut away) = (vec![0; starts.len()], Vec::new(), 0);
    for tick in 1..(LONGEST * alone.iter().copied().fold(0.0, f64::max)) as u32 {
        milliseconds.push(world.timed_tick());
        away = 0;
        for (agent, last) in last_away.iter_mut().enumerate() {
            if world.agent(agent).get::<Journey>().map(Journey::state) != Some(AgentState::Arrived) {
                (*last, away) = (tick, away + 1);
            }
        }
        if away == 0 {
            break;
        }
    }
    let count = starts.len() as f64;
    let slowdown = last_away.into_iter().map(f64::from).sum::<f64>() / alone.iter().sum::<f64>();
    // Later ticks have few agents on the move, and would flatter the mean.
    milliseconds.truncate((alone.iter().sum::<f64>() / count) as usize);
    let [mean, p99, longest] = super::summary(milliseconds);
    [count, 100.0 * (1.0 - f64::from(away) / count), slowdown, mean, p99, longest]
}
