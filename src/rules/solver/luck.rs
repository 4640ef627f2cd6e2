//! How often a level is won by a player who knows which commands to give, and guesses where and when.

use std::collections::BTreeSet;

use bevy::math::Vec2;

use super::trial::PlanRunner;
use crate::{
    dice::Dice,
    nav::{Arrow, Cell, Kind},
    rules::{Command, Forecast, Outcome, Piece, Stamped, Tracked, judge},
};

/// The cells that somebody walks on in any of these forecasts.
fn walked_cells(forecasts: &[&Forecast]) -> BTreeSet<Cell> {
    let tracks = forecasts.iter().flat_map(|forecast| forecast.tracks.iter());
    let covered = |(&walker, track): (&Tracked, &Vec<(u32, Vec2)>)| {
        let level = &forecasts[0].level;
        let kind = if let Tracked::Convoy(convoy) = walker {
            level.kind(level.convoys[convoy].kind.as_ref())
        } else {
            Kind::default()
        };
        track
            .iter()
            .flat_map(|point| kind.cells_under(Cell::containing(point.1 - kind.to_middle())))
            .collect::<Vec<_>>()
    };
    tracks.flat_map(covered).collect()
}

/// How many of this many random plans win. Each has the solution's kinds of command on likely tiles: those that somebody
/// walks on, with no plan or with the solution. A road goes on slow ground if the solution's does, and a post may stand beside
/// the way. A command comes at the start if the solution's does, and otherwise at any moment.
pub(in crate::rules) fn random_wins(runner: &mut PlanRunner, solution: &[Stamped], plans: u32) -> u32 {
    let (idle, solved) = (runner.forecast(Vec::new()), runner.forecast(solution.to_vec()));
    let (level, walked) = (&idle.level, walked_cells(&[&idle, &solved]));
    let (legend, beside) = (level.legend(), walked.iter().flat_map(|cell| cell.with_neighbours()).collect());
    let mut slow = walked.clone();
    slow.retain(|&cell| legend.ground(level.map.get(cell)).cost() > Some(1.0));
    runner.restart(&[]);
    let choices: Vec<Vec<Command>> = solution
        .iter()
        .map(|&Stamped(_, command)| {
            let likely = match command {
                Command::Place { piece: Piece::Road, at } if slow.contains(&at) => &slow,
                Command::Post { .. } | Command::Captain { .. } => &beside,
                _ => &walked,
            };
            let mut all = variants(command, likely, level.convoys.len());
            all.retain(|&variant| variant.cell().is_none() || judge(runner.simulation.world(), variant).is_ok());
            all
        })
        .collect();

    let mut dice = Dice::new(0);
    let mut wins = |_: &u32| {
        let mut plan = Vec::new();
        for (&Stamped(tick, command), choices) in solution.iter().zip(&choices) {
            let tick = if tick == 0 { 0 } else { dice.below(solved.end) };
            plan.push(Stamped(tick, undoing(command, &plan, &mut dice).or(dice.pick(choices)).unwrap_or(command)));
        }
        plan.sort_by_key(|stamped| stamped.0);
        runner.restart(&plan);
        while runner.simulation.run().outcome.is_none() && runner.simulation.run().lost.is_none() {
            runner.simulation.leap(u32::MAX);
        }
        matches!(runner.simulation.run().outcome, Some(Outcome::Won(_)))
    };
    (0..plans).filter(&mut wins).count() as u32
}

/// The same kind of command for each of these cells, or for each convoy.
fn variants(command: Command, cells: &BTreeSet<Cell>, convoys: usize) -> Vec<Command> {
    let at_each = |make: &dyn Fn(Cell) -> Command| cells.iter().copied().map(make).collect::<Vec<_>>();
    match command {
        Command::Place { piece: Piece::Sign(_), .. } => Arrow::ALL
            .iter()
            .flat_map(|&arrow| at_each(&|at| Command::Place { at, piece: Piece::Sign(arrow) }))
            .collect(),
        Command::Place { piece, .. } => at_each(&|at| Command::Place { at, piece }),
        Command::Post { guard, .. } => at_each(&|at| Command::Post { guard, at }),
        Command::WorkGate { .. } => at_each(&|at| Command::WorkGate { at }),
        Command::Captain { .. } => at_each(&|to| Command::Captain { to }),
        Command::Hold { .. } => (0..convoys).map(|convoy| Command::Hold { convoy }).collect(),
        Command::HandOver { guard, .. } => (0..convoys).map(|convoy| Command::HandOver { guard, convoy }).collect(),
        _ => Vec::new(),
    }
}

/// For a command that takes back a piece or ends a hold: the same for one of the plan's own pieces or holds.
fn undoing(command: Command, plan: &[Stamped], dice: &mut Dice) -> Option<Command> {
    let undone = plan.iter().filter_map(|stamped| match (command, stamped.1) {
        (Command::Remove { .. }, Command::Place { at, .. }) => Some(Command::Remove { at }),
        (Command::Go { .. }, Command::Hold { convoy }) => Some(Command::Go { convoy }),
        _ => None,
    });
    dice.pick(&undone.collect::<Vec<_>>())
}
