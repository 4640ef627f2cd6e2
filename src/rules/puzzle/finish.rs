//! Gives a planted level its goal, stock and words, and has the solver look for an easier way.

use std::sync::Arc;

use bevy::tasks::futures_lite::future::yield_now;

use super::{Puzzle, plant::is_tight};
use crate::{
    level::{Goal, Level, Stock},
    rules::{
        Command, Piece, Simulation, Solver, Stamped, seconds,
        solver::{PlanRunner, pieces_in, random_wins},
    },
};

/// How many plans the solver plays in search of one with fewer pieces.
const SOLVER_RUNS: u32 = 600;
/// A puzzle is dropped if more than one of this many random plans wins it.
const RANDOM_PLANS: u32 = 40;

fn runner(level: &Level) -> PlanRunner {
    PlanRunner::new(Simulation::background(Arc::new(level.clone())))
}

/// The finished puzzle, or `None` if there is an easier way to win it.
pub(super) async fn vouched(Puzzle { mut level, solution }: Puzzle, threads: usize) -> Option<Puzzle> {
    let par = pieces_in(&solution);
    (par > 0).then_some(())?;

    level.stock = Some(stock_for(&solution));
    let mut planted = runner(&level);
    let (idle, solved) = (planted.forecast(Vec::new()), planted.forecast(solution.clone()));
    let crates = (idle.delivered + 1).max(level.crates() - 1).min(level.crates());
    level.goal = Some(Goal { crates, seconds: (seconds(solved.end) + 1.0).ceil(), par });
    let mut real = planted.reused_for(Arc::new(level.clone()));
    (is_tight(&mut real, &solution).await && real.forecast(Vec::new()).outcome?.stars() == 0).then_some(())?;

    let mut solver = Solver::new(&level, par - 1, threads).ok()?;
    while !solver.is_done() && solver.runs < SOLVER_RUNS {
        solver.step();
        (!solver.best.loses_nothing()).then_some(())?;
        yield_now().await;
    }
    (random_wins(&mut real, &solution, RANDOM_PLANS) <= 1).then_some(())?;

    level.hint = format!("Every crate can get through. It takes {} commands.", solution.len());
    level.idea = idea(&solution);
    Some(Puzzle { level, solution })
}

fn count(plan: &[Stamped], is_counted: fn(Command) -> bool) -> u32 {
    plan.iter().filter(|stamped| is_counted(stamped.1)).count() as u32
}

/// One more of each piece than the solution uses, so that a looser plan can earn two stars.
fn stock_for(solution: &[Stamped]) -> Stock {
    let given = |is_counted| Some(count(solution, is_counted)).filter(|&used| used > 0).map_or(0, |used| used + 1);
    Stock {
        barricades: given(|command| matches!(command, Command::Place { piece: Piece::Barricade, .. })),
        roads: given(|command| matches!(command, Command::Place { piece: Piece::Road, .. })),
        orders: given(|command| matches!(command, Command::Post { .. })),
        holds: Some(0),
        ..Stock::default()
    }
}

/// The solution's commands, without their places and times.
fn idea(solution: &[Stamped]) -> String {
    let words = |stamped: &Stamped| match stamped.1 {
        Command::Place { piece: Piece::Road, .. } => "mend a marsh",
        Command::Place { .. } => "bar a lane",
        Command::Post { .. } => "post a guard",
        Command::Remove { .. } => "take a barricade back",
        Command::Recall { .. } => "call a guard back",
        _ => "work a gate",
    };
    let (first, later): (Vec<_>, Vec<_>) = solution.iter().partition(|stamped| stamped.0 == 0);
    let sentence = |(lead, commands): (&str, Vec<_>)| {
        let words: Vec<_> = commands.into_iter().map(words).collect();
        (!words.is_empty()).then(|| format!("{lead}: {}.", words.join(", ")))
    };
    [("At the start", first), ("Later", later)].into_iter().filter_map(sentence).collect::<Vec<_>>().join(" ")
}
