//! Times one contender over one scenario: one thread, no route cache, no smoothing.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressIterator};
use serde::Serialize;

use super::{
    scenario::{Query, Scenario, Step},
    table::Table,
};
use crate::{
    level::{Level, Map},
    nav::{
        Cell, Grid, Ground, Movement, Navigator, Request,
        study::{Method, Searcher, reference},
    },
};

/// Some scenarios give lengths to two decimals.
const TOLERANCE: f64 = 0.011;

#[derive(Clone, Copy)]
pub(super) enum Contender {
    /// The `pathfinding` crate's A*.
    Baseline,
    Ours(Method),
}

#[derive(Serialize)]
pub(super) struct Outcome {
    pub queries: usize,
    pub wrong: usize,
    pub mean_us: f64,
    pub p99_us: f64,
    pub prepare_ms: f64,
    pub mean_expanded: f64,
    /// Shared by all searches.
    pub bytes_per_cell: f64,
}

enum Runner {
    Plain(reference::Baseline),
    AnyGround(Box<Grid>),
    Ours(Box<(Navigator, Searcher)>, Method),
}

fn stamp(patch: &Map, corner: Cell) -> impl Iterator<Item = (Cell, char)> {
    let rows = (corner.y..).zip(&patch.rows);
    rows.flat_map(move |(y, row)| (corner.x..).zip(row).map(move |(x, &symbol)| (Cell::new(x, y), symbol)))
}

impl Runner {
    fn prepare(level: &Level, contender: Contender) -> Self {
        let is_plain = level.portals.is_empty() && level.terrain.is_empty() && level.movement == Movement::Eight;
        match contender {
            Contender::Ours(method) => {
                let mut navigator = Navigator::new(level.grid());
                navigator.reserve();
                if method.uses_landmarks() {
                    navigator.prepare();
                }
                Self::Ours(Box::new((navigator, Searcher::default())), method)
            }
            Contender::Baseline
                if is_plain && level.map.rows.iter().flatten().all(|symbol| ['.', '#'].contains(symbol)) =>
            {
                let mut baseline = reference::Baseline::new(level.map.width(), level.map.height());
                stamp(&level.map, Cell::default()).for_each(|(cell, symbol)| baseline.set(cell, symbol == '.'));
                Self::Plain(baseline)
            }
            Contender::Baseline => Self::AnyGround(Box::new(level.grid())),
        }
    }

    fn patch(&mut self, cells: impl Iterator<Item = (Cell, char)>) {
        let changes = cells.map(|(cell, symbol)| (cell, if symbol == '.' { Ground::GRASS } else { Ground::WALL }));
        match self {
            Self::Plain(baseline) => changes.for_each(|(cell, ground)| baseline.set(cell, ground.is_open())),
            Self::AnyGround(grid) => grid.set_all(changes),
            Self::Ours(ours, _) => ours.0.set_all(changes),
        }
    }

    /// The length and the nodes expanded.
    fn query(&mut self, Query { start, goal, .. }: Query) -> (Option<f64>, u64) {
        match self {
            Self::Plain(baseline) => baseline.search(start, goal),
            Self::AnyGround(grid) => reference::a_star(grid, start, goal),
            Self::Ours(ours, method) => {
                let request = Request { bypass_cache: true, ..Request::new(start, goal) };
                let answer = ours.1.answer(&mut ours.0, *method, request, &mut ());
                (answer.result.ok().map(|route| route.cost()), answer.expanded)
            }
        }
    }

    fn memory(&self) -> usize {
        match self {
            Self::Plain(baseline) => baseline.memory(),
            Self::AnyGround(grid) => grid.memory(),
            Self::Ours(ours, _) => ours.0.grid().memory(),
        }
    }
}

pub(super) fn run(scenario: &Scenario, contender: Contender) -> Outcome {
    let mut level = scenario.level.clone();
    let (opening, steps) =
        scenario.steps.split_at(scenario.steps.iter().take_while(|step| matches!(step, Step::Patch(..))).count());
    let began = Instant::now();
    for step in opening {
        if let Step::Patch(patch, corner) = step {
            stamp(patch, *corner).for_each(|(cell, symbol)| level.map.set(cell, symbol));
        }
    }
    let mut runner = Runner::prepare(&level, contender);
    let (prepare_ms, bytes) = (began.elapsed().as_secs_f64() * 1e3, runner.memory());

    let (width, height) = (level.map.width() as i32, level.map.height() as i32);
    // Each query is charged with the edits since the one before.
    let (mut times, mut editing, mut wrong, mut expanded) = (Vec::new(), Duration::ZERO, 0, 0);
    let progress = ProgressBar::new(steps.len() as u64).with_finish(indicatif::ProgressFinish::AndClear);
    for step in steps.iter().progress_with(progress) {
        let began = Instant::now();
        match step {
            Step::Patch(patch, corner) => {
                runner.patch(stamp(patch, *corner).filter(|(cell, _)| cell.x < width && cell.y < height));
                editing += began.elapsed();
            }
            Step::Query(query) => {
                let (length, nodes) = runner.query(*query);
                times.push(began.elapsed() + std::mem::take(&mut editing));
                let agrees =
                    length.zip(query.length).map_or(length == query.length, |(a, b)| (a - b).abs() <= TOLERANCE);
                (wrong, expanded) = (wrong + usize::from(!agrees), expanded + nodes);
            }
        }
    }
    times.sort_unstable();
    let (queries, micros) = (times.len(), |time: Duration| time.as_secs_f64() * 1e6);
    Outcome {
        queries,
        wrong,
        mean_us: micros(times.iter().sum::<Duration>() + editing) / queries as f64,
        p99_us: micros(times[(queries * 99).div_ceil(100) - 1]),
        prepare_ms,
        mean_expanded: expanded as f64 / queries as f64,
        bytes_per_cell: bytes as f64 / f64::from(width * height),
    }
}

/// Each method beside the baseline, in one run.
pub(super) fn compare(title: String, scenario: &Scenario, methods: &[Method]) -> Table {
    let columns = [
        ("mean_us", 1),
        ("p99_us", 1),
        ("expanded", 0),
        ("prepare_ms", 1),
        ("bytes_per_cell", 1),
        ("wrong", 0),
        ("speed_up", 1),
    ];
    let mut table = Table::new(format!("{title}: {} queries", scenario.queries()), &columns);
    let mut yardstick = None;
    let ours = methods.iter().map(|&method| (method.strategy.name(), Contender::Ours(method)));
    for (name, contender) in [("pathfinding A*", Contender::Baseline)].into_iter().chain(ours) {
        let Outcome { wrong, mean_us, p99_us, prepare_ms, mean_expanded, bytes_per_cell, .. } =
            run(scenario, contender);
        let speed_up = *yardstick.get_or_insert(mean_us) / mean_us;
        table.row(name, &[mean_us, p99_us, mean_expanded, prepare_ms, bytes_per_cell, wrong as f64, speed_up]);
    }
    table
}
