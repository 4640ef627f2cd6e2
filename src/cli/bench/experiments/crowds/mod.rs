//! Crowds on 512 x 512 countryside, with default settings and two threads.

mod stage;

use std::{collections::VecDeque, time::Instant};

use super::Table;
use crate::{
    level::{
        Map,
        dice::Dice,
        generate::{Kind, Recipe},
    },
    nav::{AgentState, Cell, Grid, Ground, Phase, Trip, study::reference},
};
use stage::Stage;

const SPEED: f32 = 2.0;
/// How many rocks lie on the map before the oldest is cleared.
const ROCKS: usize = 64;
/// Routes are sampled this often, just before an edit.
const HALF_A_SECOND: u32 = 30;
const SAMPLES: usize = 25;

/// 10,000 agents, half of them on 8 shared goals, and an edit every tick.
pub(super) fn storm(seed: u64) -> Table {
    let mut crowd = Crowd::new(seed, 10_000, 8, 2);
    crowd.run(600, 1, false);
    crowd.run(1800, 1, true);
    crowd.report("Storm: 10,000 agents, half on 8 goals, an edit every tick")
}

/// 50,000 agents on 16 goals, and two edits a second.
pub(super) fn town(seed: u64) -> Table {
    let mut crowd = Crowd::new(seed, 50_000, 16, 1);
    // So that rocks are cleared as well as dropped while it is timed.
    crowd.run(ROCKS as u32, 1, false);
    crowd.settle();
    crowd.run(1800, HALF_A_SECOND, true);
    crowd.report("Town: 50,000 agents on 16 goals, two edits a second")
}

/// 10,000 walking agents, ordered to one new goal at once, five times over.
pub(super) fn rally(seed: u64) -> Table {
    let (mut crowd, mut slowest) = (Crowd::new(seed, 10_000, 8, 1), 0);
    for _ in 0..5 {
        crowd.goals = vec![crowd.any_cell()];
        (0..crowd.size).for_each(|agent| crowd.send(agent));
        let ticks = (1..1000).find(|_| {
            crowd.tick(true);
            crowd.stage.planner().is_settled()
        });
        slowest = slowest.max(ticks.unwrap_or(1000));
        (0..4).for_each(|_| crowd.sample());
    }
    let mut table = crowd.report("Rally: 10,000 agents ordered to one new goal at once");
    table.row("ticks until all are exact", &[slowest.into()]);
    table
}

struct Crowd {
    stage: Stage,
    dice: Dice,
    map: Map,
    /// As it was generated.
    grid: Grid,
    mainland: Option<Cell>,
    /// As in the crowd level, no rock falls on one.
    portal_ends: Vec<Cell>,
    size: usize,
    goals: Vec<Cell>,
    /// One agent in this many is bound for those.
    sharing: usize,
    rocks: VecDeque<Cell>,
    measured: Measured,
}

#[derive(Default)]
struct Measured {
    milliseconds: Vec<f64>,
    phases: [f64; Phase::ALL.len()],
    /// In percent.
    standing: Vec<f64>,
    line_excess: Vec<f64>,
    route_excess: Vec<f64>,
}

impl Crowd {
    fn new(seed: u64, size: usize, goals: usize, sharing: usize) -> Self {
        let level = Recipe::new(Kind::Countryside, 512, 512, seed).level();
        let grid = level.grid();
        let (stage, mainland) = (Stage::new(&grid), grid.cell_of_largest_region());
        let (dice, rocks, measured) = (Dice::new(seed), VecDeque::new(), Measured::default());
        let portal_ends = level.portals.iter().flat_map(|portal| [portal.from, portal.to]).collect();
        let mut crowd = Self {
            stage,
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
            crowd.stage.add(start, SPEED);
            crowd.send(agent);
        }
        crowd.settle();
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
        self.stage.order(agent, goal);
    }

    fn trip(&self, agent: usize) -> Option<Trip<'_>> {
        Some(self.stage.planner().trip(self.stage.id(agent)?))
    }

    fn any_agent(&mut self) -> usize {
        self.dice.below(self.size as u32) as usize
    }

    fn settle(&mut self) {
        self.tick(false);
        while !(self.stage.planner().is_settled() && self.stage.planner().grid().has_landmarks()) {
            self.tick(false);
        }
    }

    /// Whoever has arrived, or has been shut out, is sent somewhere else.
    fn run(&mut self, ticks: u32, between_edits: u32, is_measured: bool) {
        for tick in 0..ticks {
            if tick % between_edits == 0 {
                self.edit();
            }
            self.tick(is_measured);
            let mut standing = 0;
            for agent in 0..self.size {
                match self.trip(agent).map(Trip::state) {
                    Some(AgentState::Waiting) => standing += 1,
                    Some(AgentState::Arrived | AgentState::NoRoute(_)) => self.send(agent),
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
            return self.stage.set(oldest, self.grid.ground(oldest));
        }
        let on_route = (0..100).find_map(|_| {
            let agent = self.any_agent();
            let cells: Vec<_> = self.trip(agent)?.rest_of_route()?.cells().collect();
            self.dice.pick(&cells).filter(|cell| !self.goals.contains(cell) && !self.portal_ends.contains(cell))
        });
        if let Some(cell) = on_route {
            self.stage.set(cell, Ground::WALL);
            self.rocks.push_back(cell);
        }
    }

    fn tick(&mut self, is_measured: bool) {
        let began = Instant::now();
        self.stage.tick();
        let (spent, phases) = (began.elapsed(), self.stage.take_phases());
        if is_measured {
            self.measured.milliseconds.push(spent.as_secs_f64() * 1e3);
            self.measured.phases.iter_mut().zip(phases).for_each(|(sum, spent)| *sum += spent.as_secs_f64() * 1e3);
        }
    }

    /// Holds some agents to the `pathfinding` crate's A*. Smoothing could hide a dear route, so the
    /// route of cells is judged as well as the line.
    fn sample(&mut self) {
        for _ in 0..SAMPLES {
            let (agent, grid) = (self.any_agent(), self.stage.planner().grid());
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

    fn report(self, title: &str) -> Table {
        let Measured { milliseconds, phases, standing, line_excess, route_excess } = self.measured;
        let (ticks, exact) =
            (milliseconds.len() as f64, route_excess.iter().filter(|&&percent| percent <= 0.001).count());
        let mut table = Table::new(title, &[("mean", 2), ("p99", 2), ("max", 2)]);
        let exact = 100.0 * exact as f64 / route_excess.len() as f64;
        for (name, mut values) in [
            ("tick, ms", milliseconds),
            ("standing, %", standing),
            ("excess of lines, %", line_excess),
            ("excess of routes, %", route_excess),
        ] {
            values.sort_by(f64::total_cmp);
            if let Some(&max) = values.last() {
                let mean = values.iter().sum::<f64>() / values.len() as f64;
                table.row(name, &[mean, values[(values.len() * 99).div_ceil(100) - 1], max]);
            }
        }
        table.row("exact routes, %", &[exact]);
        table.row("distance fields, MB", &[self.stage.planner().stats().field_memory as f64 / 1e6]);
        Phase::ALL
            .iter()
            .zip(phases)
            .for_each(|(phase, spent)| table.row(format!("  {phase:?}, ms"), &[spent / ticks]));
        table
    }
}
