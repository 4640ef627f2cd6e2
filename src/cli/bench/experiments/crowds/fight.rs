//! Two armies of solid agents that each go after the nearest enemy, as a rollback game would play them.

use std::time::Instant;

use bevy::prelude::*;

use super::{Table, summary, world::CrowdWorld};
use crate::{
    level::generate::{Kind, Recipe},
    nav::{AgentState, Cell},
    plugin::{Agent, Journey, Position, Snapshot, Solid, Target, TargetSet},
};

const SIDE: u32 = 128;
const SPEED: f32 = 4.0;
const RANGE: f32 = 1.5;
const TICKS: u32 = 1800;
/// One soldier who is in range of an enemy falls this often, in ticks.
const BETWEEN_LOSSES: u32 = 10;
/// Every so often, this many ticks are rolled back and played again.
const ROLLED_BACK: u32 = 8;
const BETWEEN_ROLLBACKS: u32 = 30;

pub(in crate::cli::bench) fn fight(seed: u64, agents: Option<u32>) -> Table {
    let size = agents.unwrap_or(200) as usize / 2;
    let grid = Recipe { density: 0.05, ..Recipe::new(Kind::Scatter, SIDE, SIDE, seed) }.level().grid();
    let mut world = CrowdWorld::new(&grid);
    world.settle();
    let armies = [24, SIDE as i32 - 24].map(|x| {
        let cells = grid.nearest_open(Cell::new(x, SIDE as i32 / 2)).into_iter().flat_map(|cell| grid.spread(cell));
        let soldier = |cell| world.spawn((Agent::with_speed(SPEED), Position::at(cell), Solid::default()));
        cells.map(|found| found.0).step_by(2).take(size).map(soldier).collect::<Vec<_>>()
    });
    for (army, enemies) in armies.iter().zip(armies.iter().rev()) {
        let target = Target::entity(world.spawn(TargetSet::entities(enemies.clone()))).within(RANGE);
        for &soldier in army {
            world.ecs().entity_mut(soldier).insert(target);
        }
    }

    let (mut ticks, mut rollbacks, mut losses) = (Vec::new(), Vec::new(), 0);
    for tick in 1..=TICKS {
        ticks.push(world.timed_tick());
        let is_in_range = |&&soldier: &&Entity| {
            world.ecs().get::<Journey>(soldier).is_some_and(|journey| journey.state() == AgentState::Arrived)
        };
        if let Some(&fallen) = armies[losses % 2].iter().filter(|_| tick % BETWEEN_LOSSES == 0).find(is_in_range) {
            world.ecs().despawn(fallen);
            losses += 1;
        }
        if tick % BETWEEN_ROLLBACKS == 0 {
            rollbacks.push(roll_back(&mut world));
        }
    }
    let mut table = Table::new(format!("Fight: {size} against {size}"), &[("mean", 2), ("p99", 2), ("max", 2)]);
    table.row("tick, ms", &summary(ticks));
    table.row(format!("roll back and play {ROLLED_BACK} ticks, ms"), &summary(rollbacks));
    table.row("losses", &[losses as f64]);
    table
}

/// Returns the milliseconds that restoring and playing again take, and leaves the world as it was.
fn roll_back(world: &mut CrowdWorld) -> f64 {
    let snapshot = Snapshot::take(world.ecs());
    let restore = |world: &mut CrowdWorld| _ = snapshot.restore(world.ecs());
    (0..ROLLED_BACK).for_each(|_| world.tick());
    let began = Instant::now();
    restore(world);
    (0..ROLLED_BACK).for_each(|_| world.tick());
    let spent = began.elapsed();
    restore(world);
    spent.as_secs_f64() * 1e3
}
