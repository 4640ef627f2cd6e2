//! Times contenders over a scenario.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressIterator};
use serde::Serialize;

use super::{
    runner::{Contender, Runner, stamp},
    scenario::{Scenario, Step},
    table::Table,
};
use crate::lab::Method;

/// How far a length may be from the scenario's and still be right. Some scenarios give only two decimals.
const TOLERANCE: f64 = 0.011;

/// One query, charged with the edits since the one before.
struct Sample {
    time: Duration,
    expanded: u64,
    is_reachable: bool,
    is_wrong: bool,
}

#[derive(Clone, Copy, Serialize)]
pub(super) struct Figures {
    queries: usize,
    pub wrong: usize,
    mean_us: f64,
    p99_us: f64,
    mean_expanded: f64,
}

impl Figures {
    /// `None` if there are no samples.
    fn of<'a>(samples: impl Iterator<Item = &'a Sample>) -> Option<Self> {
        let mut samples: Vec<_> = samples.collect();
        samples.sort_unstable_by_key(|sample| sample.time);
        let (queries, micros) = (samples.len(), |time: Duration| time.as_secs_f64() * 1e6);
        Some(Self {
            queries,
            wrong: samples.iter().filter(|sample| sample.is_wrong).count(),
            p99_us: micros(samples[(queries * 99).div_ceil(100).checked_sub(1)?].time),
            mean_us: micros(samples.iter().map(|sample| sample.time).sum()) / queries as f64,
            mean_expanded: samples.iter().map(|sample| sample.expanded).sum::<u64>() as f64 / queries as f64,
        })
    }
}

#[derive(Serialize)]
pub(super) struct Outcome {
    #[serde(flatten)]
    pub all: Option<Figures>,
    prepare_ms: f64,
    /// The memory of the map and its tables, which all searches share.
    bytes_per_cell: f64,
    reachable: Option<Figures>,
    unreachable: Option<Figures>,
}

pub(super) fn run(scenario: &Scenario, contender: Contender) -> Outcome {
    let (mut level, legend) = (scenario.level.clone(), scenario.level.legend());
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
    let (mut samples, mut editing) = (Vec::new(), Duration::ZERO);
    let progress = ProgressBar::new(steps.len() as u64).with_finish(indicatif::ProgressFinish::AndClear);
    for step in steps.iter().progress_with(progress) {
        match step {
            Step::Patch(patch, corner) => {
                let cells = stamp(patch, *corner).filter(|(cell, _)| cell.x < width && cell.y < height);
                let changes: Vec<_> = cells.map(|(cell, symbol)| (cell, legend.ground(Some(symbol)))).collect();
                let began = Instant::now();
                runner.edit(changes.iter().copied());
                editing += began.elapsed();
            }
            Step::Query(query) => {
                let began = Instant::now();
                let (length, expanded) = runner.query(query.start, query.goal);
                let time = began.elapsed() + std::mem::take(&mut editing);
                let agrees =
                    length.zip(query.length).map_or(length == query.length, |(a, b)| (a - b).abs() <= TOLERANCE);
                samples.push(Sample { time, expanded, is_reachable: query.length.is_some(), is_wrong: !agrees });
            }
        }
    }
    // The work left after the last query is charged equally to all the queries.
    let began = Instant::now();
    runner.finish();
    let share = (began.elapsed() + editing) / samples.len().max(1) as u32;
    for sample in &mut samples {
        sample.time += share;
    }
    Outcome {
        all: Figures::of(samples.iter()),
        prepare_ms,
        bytes_per_cell: bytes as f64 / f64::from(width * height),
        reachable: Figures::of(samples.iter().filter(|sample| sample.is_reachable)),
        unreachable: Figures::of(samples.iter().filter(|sample| !sample.is_reachable)),
    }
}

/// A table of each method beside the baseline. If only some goals can be reached, each sort also gets its own rows.
pub(super) fn compare(title: String, scenario: &Scenario, methods: &[Method]) -> Table {
    let columns = [
        ("mean_us", 1),
        ("p99_us", 1),
        ("expanded", 0),
        ("prepare_ms", 1),
        ("bytes_per_cell", 1),
        ("wrong", 0),
        ("speed_up", 1),
        ("pays_off_at", 0),
        ("queries", 0),
    ];
    let mut table = Table::new(format!("{title}: {} queries", scenario.queries()), &columns);
    let mut outcomes = vec![("pathfinding A*", run(scenario, Contender::Baseline))];
    outcomes.extend(methods.iter().map(|&method| (method.strategy.name(), run(scenario, Contender::Ours(method)))));

    let baseline = &outcomes[0].1;
    let parts: [(_, fn(&Outcome) -> _); 3] =
        [("", |of| of.all), (", reachable", |of| of.reachable), (", unreachable", |of| of.unreachable)];
    let is_mixed = baseline.reachable.is_some() && baseline.unreachable.is_some();
    for (goals, part) in parts.into_iter().take(if is_mixed { 3 } else { 1 }) {
        for (name, outcome @ Outcome { prepare_ms, bytes_per_cell, .. }) in &outcomes {
            let (Some(own), Some(theirs)) = (part(outcome), part(baseline)) else { continue };
            let Figures { queries, wrong, mean_us, p99_us, mean_expanded } = own;
            let pays_off_at = pay_off((prepare_ms - baseline.prepare_ms) * 1e3, theirs.mean_us - mean_us);
            let measured = [mean_us, p99_us, mean_expanded, *prepare_ms, *bytes_per_cell, wrong as f64];
            let compared = [theirs.mean_us / mean_us, pays_off_at, queries as f64];
            table.row(format!("{name}{goals}"), &[&measured[..], &compared].concat());
        }
    }
    table
}

/// The number of queries whose savings repay a longer preparation. Infinite if they never do.
fn pay_off(extra: f64, saving: f64) -> f64 {
    match (extra > 0.0, saving) {
        (false, 0.0..) => 0.0,
        (true, 0.0..) => (extra / saving).ceil(),
        _ => f64::INFINITY,
    }
}

#[test]
fn preparation_pays_off_when_the_savings_cover_it() {
    let cases = [(100.0, 30.0), (0.0, 0.0), (-5.0, 1.0), (100.0, 0.0), (100.0, -1.0)];
    assert_eq!(cases.map(|(extra, saving)| pay_off(extra, saving).to_string()), ["4", "0", "0", "inf", "inf"]);
}
