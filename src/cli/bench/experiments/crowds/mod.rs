//! Crowds on 512 x 512 countryside, with default settings and two threads.

mod fight;
mod orders;
mod scaling;
mod solid;
mod world;

use std::collections::VecDeque;

use super::Table;
use crate::{
    dice::Dice,
    lab::reference,
    level::{
        Map,
        generate::{Kind, Recipe},
    },
    nav::{AgentState, Cell, Grid, Ground, Phase, Trip},
    plugin::Penalty,
};
use world::CrowdWorld;
pub(super) use {fight::fight, orders::orders, scaling::scaling, solid::solid};

const SPEED: f32 = 2.0;
/// How many rocks lie on the map before the oldest is cleared.
const ROCKS: usize = 64;
/// Routes are sampled this often, just before an edit.
const HALF_A_SECOND: u32 = 30;
const SAMPLES: usize = 25;

/// 10,000 agents, half of them on 8 shared goals, and an edit every tick.
pub(super) fn storm(seed: u64, agents: Option<u32>) -> Table {
    let mut crowd = Crowd::new(seed, agents.unwrap_or(10_000) as usize, 8, 2);
    crowd.run(600, Some(1), false);
    crowd.run(1800, Some(1), true);
    crowd.report("Storm", "half on 8 goals, an edit every tick")
}

/// 1,000 agents on 256 x 256 countryside, 20 of whom carry a penalty with a radius of 4.
pub(super) fn zones(seed: u64, agents: Option<u32>) -> Table {
    let mut crowd = Crowd::on(256, seed, agents.unwrap_or(1000) as usize, 0, 1);
    (0..crowd.size.min(20)).for_each(|zone| crowd.world.insert(zone, Penalty::circle(4.0, 5.0)));
    crowd.run(120, None, false);
    crowd.run(900, None, true);
    crowd.report("Zones", "20 of them in moving zones")
}

/// 50,000 agents on 16 goals, and two edits a second.
pub(super) fn town(seed: u64, agents: Option<u32>) -> Table {
    let mut crowd = Crowd::new(seed, agents.unwrap_or(50_000) as usize, 16, 1);
    // Drop the rocks first, so that the timed ticks clear rocks as well as drop them.
    crowd.run(ROCKS as u32, Some(1), false);
    crowd.world.settle();
    crowd.run(1800, Some(HALF_A_SECOND), true);
    crowd.report("Town", "on 16 goals, two edits a second")
}

/// 10,000 walking agents, ordered to one new goal at once, five times over.
pub(super) fn rally(seed: u64, agents: Option<u32>) -> Table {
    let (mut crowd, mut slowest) = (Crowd::new(seed, agents.unwrap_or(10_000) as usize, 8, 1), 0);
    for _ in 0..5 {
        crowd.goals = vec![crowd.any_cell()];
        (0..crowd.size).for_each(|agent| crowd.send(agent));
        let ticks = (1..1000).find(|_| {
            crowd.tick(true);
            crowd.world.planner().is_settled()
        });
        slowest = slowest.max(ticks.unwrap_or(1000));
        (0..4).for_each(|_| crowd.sample());
    }
    let mut table = crowd.report("Rally", "ordered to one new goal at once");
    table.row("ticks until all are exact", &[slowest.into()]);
    table
}

/// 10,000 agents in the town, and a square of 24 cells a side that floods or drains twice a second.
pub(super) fn flood(seed: u64, agents: Option<u32>) -> Table {
    let mut crowd = Crowd::new(seed, agents.unwrap_or(10_000) as usize, 16, 1);
    for _ in 0..30 {
        let corner = crowd.any_cell();
        let square = Cell::rectangle(corner, Cell::new(corner.x + 23, corner.y + 23));
        let cells: Vec<_> = square.filter(|cell| crowd.grid.contains(*cell) && !crowd.goals.contains(cell)).collect();
        for is_flooded in [true, false] {
            for &cell in &cells {
                crowd.world.set(cell, if is_flooded { Ground::WALL } else { crowd.grid.ground(cell) });
            }
            crowd.run(HALF_A_SECOND, None, true);
        }
    }
    crowd.report("Flood", "on 16 goals, 576 cells changed twice a second")
}

/// A tick with no agent and no change, on maps of three sizes.
pub(super) fn idle(seed: u64) -> Table {
    let mut table = Table::new("Idle: no agent and no change", &[("tick, µs", 1)]);
    for side in [256, 512, 1024] {
        let mut crowd = Crowd::on(side, seed, 0, 0, 1);
        (0..600).for_each(|_| crowd.tick(true));
        table.row(format!("{side} x {side}"), &[1e3 * summary(crowd.measured.milliseconds)[0]]);
    }
    table
}

struct Crowd {
    world: CrowdWorld,
    dice: Dice,
    map: Map,
    /// The map as it was generated, with no rocks.
    grid: Grid,
    mainland: Option<Cell>,
    /// The ends of the portals. As in the crowd level, no rock falls on them.
    portal_ends: Vec<Cell>,
    size: usize,
    goals: Vec<Cell>,
    /// One agent in this many is bound for one of `goals`.
    sharing: usize,
    rocks: VecDeque<Cell>,
    measured: Measured,
}

#[derive(Default)]
struct Measured {
    milliseconds: Vec<f64>,
    phases: [f64; Phase::ALL.len()],
    /// The work of each measured tick, as a percentage of its budget.
    work: Vec<f64>,
    /// For each sampled agent: 100 if it walks on while its route awaits a repair, and otherwise 0.
    unrepaired: Vec<f64>,
    /// The percentage of agents waiting for a route, on each measured tick.
    standing: Vec<f64>,
    line_excess: Vec<f64>,
    route_excess: Vec<f64>,
}

impl Crowd {
    fn new(seed: u64, size: usize, goals: usize, sharing: usize) -> Self {
        Self::on(512, seed, size, goals, sharing)
    }

    fn on(side: u32, seed: u64, size: usize, goals: usize, sharing: usize) -> Self {
        let level = Recipe::new(Kind::Countryside, side, side, seed).level();
        let grid = level.grid();
        let (world, mainland) = (CrowdWorld::new(&grid), grid.cell_of_largest_region());
        let (dice, rocks, measured) = (Dice::new(seed), VecDeque::new(), Measured::default());
        let portal_ends = level.portals.iter().flat_map(|portal| [portal.from, portal.to]).collect();
        let mut crowd = Self {
            world,
            dice,
            map: level.map,
            grid,
            mainland,
            portal_ends,
            size,
            goals: Vec::new(),
            sharing,
            rocks,
            measured,
        };
        crowd.goals = (0..goals).map(|_| crowd.any_cell()).collect();
        for agent in 0..size {
            let start = crowd.any_cell();
            crowd.world.add(start, SPEED);
            crowd.send(agent);
        }
        crowd.world.settle();
        crowd
    }

    fn any_cell(&mut self) -> Cell {
        let region = self.mainland.and_then(|cell| self.grid.region(cell));
        let is_free = |cell: &Cell| self.grid.region(*cell) == region && !self.rocks.contains(cell);
        (0..1000).map(|_| self.dice.cell(&self.map)).find(is_free).unwrap_or_default()
    }

    fn send(&mut self, agent: usize) {
        let goal = self
            .dice
            .pick(&self.goals)
            .filter(|_| agent.is_multiple_of(self.sharing))
            .unwrap_or_else(|| self.any_cell());
        self.world.order(agent, goal);
    }

    fn trip(&self, agent: usize) -> Option<Trip<'_>> {
        Some(self.world.planner().trip(self.world.id(agent)?))
    }

    fn any_agent(&mut self) -> usize {
        self.dice.below(self.size as u32) as usize
    }

    /// Plays this many ticks, and gives a new goal to each agent that has arrived or has no route.
    fn run(&mut self, ticks: u32, between_edits: Option<u32>, is_measured: bool) {
        for tick in 0..ticks {
            if between_edits.is_some_and(|between| tick % between == 0) {
                self.edit();
            }
            self.tick(is_measured);
            let mut standing = 0;
            for (agent, state) in self.world.those_not_walking() {
                match state {
                    AgentState::Waiting => standing += 1,
                    AgentState::Arrived | AgentState::NoRoute(_) => self.send(agent),
                    _ => {}
                }
            }
            if is_measured {
                self.measured.standing.push(100.0 * f64::from(standing) / self.size as f64);
                if (tick + 1) % HALF_A_SECOND == 0 {
                    self.sample();
                }
            }
        }
    }

    /// Clears the oldest rock, or drops one on someone's route.
    fn edit(&mut self) {
        if self.rocks.len() >= ROCKS
            && let Some(oldest) = self.rocks.pop_front()
        {
            return self.world.set(oldest, self.grid.ground(oldest));
        }
        let on_route = (0..100).find_map(|_| {
            let agent = self.any_agent();
            let cells: Vec<_> = self.trip(agent)?.rest_of_route()?.cells().collect();
            self.dice.pick(&cells).filter(|cell| !self.goals.contains(cell) && !self.portal_ends.contains(cell))
        });
        if let Some(cell) = on_route {
            self.world.set(cell, Ground::WALL);
            self.rocks.push_back(cell);
        }
    }

    fn tick(&mut self, is_measured: bool) {
        let before = self.world.planner().stats().work;
        let (spent, phases) = (self.world.timed_tick(), self.world.take_phases());
        if is_measured {
            let planner = self.world.planner();
            let work = (planner.stats().work - before) as f64 / planner.settings.expansions_per_tick as f64;
            self.measured.work.push(100.0 * work);
            self.measured.milliseconds.push(spent);
            self.measured.phases.iter_mut().zip(phases).for_each(|(sum, spent)| *sum += spent.as_secs_f64() * 1e3);
        }
    }

    /// Compares some agents' routes with the `pathfinding` crate's A*. Smoothing could hide a dear route, so the route
    /// of cells is judged as well as the line.
    fn sample(&mut self) {
        for _ in 0..SAMPLES {
            let (agent, grid) = (self.any_agent(), self.world.planner().grid());
            let is_unrepaired = |trip: Trip| trip.state() == AgentState::Moving && trip.excess_bound().is_none();
            self.measured.unrepaired.push(if self.trip(agent).is_some_and(is_unrepaired) { 100.0 } else { 0.0 });
            let Some((trip, route)) = self.trip(agent).and_then(|trip| Some((trip, trip.rest_of_route()?))) else {
                continue;
            };
            let excess = |from: Cell, cost: f64| {
                let cheapest = reference::a_star(grid, from, route.goal()).0.filter(|&cheapest| cheapest > 0.0)?;
                Some(100.0 * (cost / cheapest - 1.0).max(0.0))
            };
            let (line, route) =
                (excess(Cell::containing(trip.point()), trip.remaining_cost()), excess(route.start(), route.cost()));
            self.measured.line_excess.extend(line);
            self.measured.route_excess.extend(route);
        }
    }

    fn report(self, name: &str, setting: &str) -> Table {
        let Measured { milliseconds, phases, work, unrepaired, standing, line_excess, route_excess } = self.measured;
        let (ticks, exact) =
            (milliseconds.len() as f64, route_excess.iter().filter(|&&percent| percent <= 0.001).count());
        let mut table =
            Table::new(format!("{name}: {} agents, {setting}", self.size), &[("mean", 2), ("p99", 2), ("max", 2)]);
        let exact = 100.0 * exact as f64 / route_excess.len() as f64;
        for (name, values) in [
            ("tick, ms", milliseconds),
            ("work, % of the budget", work),
            ("standing, %", standing),
            ("excess of lines, %", line_excess),
            ("excess of routes, %", route_excess),
        ] {
            if !values.is_empty() {
                table.row(name, &summary(values));
            }
        }
        table.row("exact routes, %", &[exact]);
        if !unrepaired.is_empty() {
            table.row("awaiting a repair, %", &summary(unrepaired)[..1]);
        }
        table.row("distance fields, MB", &[self.world.planner().stats().field_memory as f64 / 1e6]);
        Phase::ALL
            .iter()
            .zip(phases)
            .for_each(|(phase, spent)| table.row(format!("  {phase:?}, ms"), &[spent / ticks]));
        table
    }
}

/// The mean, the 99th percentile and the greatest, of at least one value.
fn summary(mut values: Vec<f64>) -> [f64; 3] {
    values.sort_by(f64::total_cmp);
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    [mean, values[(values.len() * 99).div_ceil(100) - 1], values[values.len() - 1]]
}
