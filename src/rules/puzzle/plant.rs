//! Grows a level and its plan together, a threat and a command at a time.

use std::{collections::BTreeSet, sync::Arc};

use bevy::tasks::futures_lite::future::yield_now;

use super::{Grade, Puzzle};
use crate::{
    dice::Dice,
    level::{Convoy, Gate, Goal, Level, Map, Patrol, Stock, generate::Valley},
    nav::Cell,
    rules::{
        Command, Fate, Forecast, Piece, Simulation, Stamped, TICKS_PER_SECOND as SECOND, Tracked, seconds,
        solver::{PlanRunner, hastened, shortened},
    },
};

/// How many threats in a row may find no answer before a map is given up.
const PATIENCE: u32 = 30;
/// How many commands of one sort are tried against a threat.
const TRIES: usize = 5;
/// Commands that are nearer than this in tiles and in ticks have much the same effect, so only one of them is tried.
const ALIKE: (i32, u32) = (4, 2 * SECOND);
/// A command is tried no earlier than this many ticks before the loss that it should prevent.
const LONGEST_LEAD: u32 = 14 * SECOND;
const MOST_CONVOYS: usize = 3;
const MOST_PATROLS: usize = 3;
/// The time limit while planting. The finished puzzle's is just enough for its solution.
const SECONDS: f64 = 42.0;
/// A command after the start must also win this many ticks early or late.
const LEEWAY: u32 = SECOND / 2;

/// A sort of command that may answer a threat.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Answer {
    Road,
    Barricade,
    Post,
    /// Shut a new gate at the right moment.
    Gate,
    /// At the right moment, take back a barricade, call a guard back, or open a gate again.
    Undo,
}

impl Answer {
    fn of(command: Command) -> Self {
        match command {
            Command::Place { piece: Piece::Road, .. } => Self::Road,
            Command::Place { .. } => Self::Barricade,
            Command::Post { .. } => Self::Post,
            Command::WorkGate { .. } => Self::Gate,
            _ => Self::Undo,
        }
    }
}

/// Plays plans on one level at a time, in a world that it keeps.
struct Player(Option<PlanRunner>);

impl Player {
    fn on(&mut self, level: &Level) -> &mut PlanRunner {
        let runner = self.0.take().expect("the runner is always put back");
        let is_ready = *runner.simulation.run().level == *level;
        self.0.insert(if is_ready { runner } else { runner.reused_for(Arc::new(level.clone())) })
    }
}

pub(super) struct Planter {
    dice: Dice,
    grade: Grade,
    sketch: Player,
    real: Player,
}

impl Planter {
    pub fn new(dice: Dice, grade: Grade) -> Self {
        let blank = Arc::new(Level::new("", Map::filled(1, 1, '.')));
        let player = |simulation| Player(Some(PlanRunner::new(simulation)));
        Self {
            dice,
            grade,
            sketch: player(Simulation::sketch(Arc::clone(&blank))),
            real: player(Simulation::background(blank)),
        }
    }

    /// A level on a new map, with a plan that wins it and needs each of its commands. `None` if the map bore none.
    /// `report` is told how many commands the plan has so far.
    pub async fn plant(&mut self, report: impl Fn(usize)) -> Option<Puzzle> {
        let valley = Valley::new(&mut self.dice);
        let mut level = valley.level.clone();
        level.goal = Some(Goal { crates: 1, seconds: SECONDS, par: 0 });
        level.stock = Some(Stock { barricades: 9, roads: 9, orders: 9, holds: Some(0), ..Stock::default() });
        (0..2).for_each(|_| self.add_convoy(&mut level, &valley));
        self.sketch.on(&level).wins(&[]).then_some(())?;

        let (mut puzzle, mut failures) = (Puzzle { level, solution: Vec::new() }, 0);
        while puzzle.solution.len() < *self.grade.commands().end() && failures < PATIENCE {
            report(puzzle.solution.len());
            let threatened = self.threatened(&puzzle, &valley);
            yield_now().await;
            if let Some(threatened) = threatened
                && let Some(answered) = self.answered(threatened).await
            {
                (puzzle, failures) = (answered, 0);
            } else {
                failures += 1;
            }
        }
        self.grade.commands().contains(&puzzle.solution.len()).then_some(puzzle)
    }

    fn add_convoy(&mut self, level: &mut Level, valley: &Valley) {
        let leaves = level.convoys.last().map_or(1.0, |last| last.leaves + 5.0) + f64::from(self.dice.below(5));
        level.convoys.push(Convoy { leaves, escorts: 1, ..Convoy::at(valley.depots[level.convoys.len()]) });
    }

    /// The puzzle with a new convoy, deadline or patrol, if its plan then loses something.
    fn threatened(&mut self, puzzle: &Puzzle, valley: &Valley) -> Option<Puzzle> {
        let mut level = puzzle.level.clone();
        match self.dice.below(8) {
            0..=1 if level.convoys.len() < MOST_CONVOYS && !level.patrols.is_empty() => {
                self.add_convoy(&mut level, valley);
            }
            roll if (roll == 2 && !level.patrols.is_empty()) || level.patrols.len() == MOST_PATROLS => {
                let convoy = self.dice.below(level.convoys.len() as u32) as usize;
                let forecast = self.sketch.on(&level).forecast(puzzle.solution.clone());
                let Some(Fate::Arrives { tick }) = forecast.fate(convoy, 0) else { return None };
                level.convoys[convoy].by = Some((seconds(tick) - 1.5).floor());
            }
            _ => {
                let is_free = |cell: &&Cell| level.patrols.iter().all(|patrol| patrol.stops[0] != **cell);
                let camp = self.dice.pick(&valley.clearings.iter().filter(is_free).copied().collect::<Vec<_>>())?;
                let is_far = |cell: &&Cell| (cell.x - camp.x).abs() + (cell.y - camp.y).abs() >= 8;
                let far = self.dice.pick(&valley.clearings.iter().filter(is_far).copied().collect::<Vec<_>>())?;
                let (speed, leaves) = (self.dice.pick(&[1.0, 1.2, 1.4])?, f64::from(self.dice.below(8)));
                level.patrols.push(Patrol { stops: vec![camp, far], sight: 3.0, speed, leaves, ..Patrol::at(camp) });
            }
        }
        (!self.sketch.on(&level).wins(&puzzle.solution)).then(|| Puzzle { level, solution: puzzle.solution.clone() })
    }

    /// The puzzle with one more command, which makes its plan win again.
    async fn answered(&mut self, puzzle: Puzzle) -> Option<Puzzle> {
        let forecast = self.sketch.on(&puzzle.level).forecast(puzzle.solution.clone());
        let fates = (0..puzzle.level.convoys.len()).filter_map(|convoy| forecast.fate(convoy, 0));
        let mut losses = fates.filter(|fate| !matches!(fate, Fate::Arrives { .. }));
        let mut answers = match (losses.next()?, losses.next()) {
            (Fate::Late(_), None) => vec![Answer::Road, Answer::Undo],
            (Fate::Robbed { .. }, None) => {
                vec![Answer::Road, Answer::Barricade, Answer::Post, Answer::Gate, Answer::Undo]
            }
            (_, Some(_)) if puzzle.solution.len() < 2 => vec![Answer::Barricade, Answer::Post, Answer::Gate],
            // One command seldom saves two convoys without upsetting the rest of a plan.
            _ => return None,
        };
        let must_be_late = self.grade == Grade::Hard
            && puzzle.solution.len() + 1 == *self.grade.commands().start()
            && puzzle.solution.iter().all(|stamped| stamped.0 == 0);
        let uses = |answer: &Answer| puzzle.solution.iter().filter(|stamped| Answer::of(stamped.1) == *answer).count();
        answers.retain(|answer| uses(answer) < 2 && (!must_be_late || matches!(answer, Answer::Gate | Answer::Undo)));
        // Sorts that the plan has not used come first.
        self.dice.shuffle(&mut answers);
        answers.sort_by_key(uses);
        for answer in answers.into_iter().take(3) {
            let mut level = puzzle.level.clone();
            let mut commands = self.candidates(answer, &mut level, &forecast);
            self.dice.shuffle(&mut commands);
            for command in unlike(commands).into_iter().take(TRIES) {
                let mut solution = [&puzzle.solution[..], &[command]].concat();
                solution.sort_by_key(|stamped| stamped.0);
                let wins = self.sketch.on(&level).wins(&solution);
                yield_now().await;
                if wins && is_tight(self.sketch.on(&level), &solution).await && self.real.on(&level).wins(&solution) {
                    return Some(Puzzle { level, solution });
                }
            }
        }
        None
    }

    /// The commands of one sort that could change a forecast. For a gate, this builds the gate.
    fn candidates(&mut self, answer: Answer, level: &mut Level, forecast: &Forecast) -> Vec<Stamped> {
        let loss = forecast.first_loss();
        let walked = |by_bands: bool| {
            let tracks = forecast.tracks.iter().filter(|track| matches!(track.0, Tracked::Band(_)) == by_bands);
            let points = tracks.flat_map(|track| track.1).filter(|point| point.0 <= loss);
            let mut cells: Vec<_> = points.map(|point| Cell::containing(point.1)).collect();
            cells.sort_unstable();
            cells.dedup();
            cells
        };
        let later = |command| {
            (loss.saturating_sub(LONGEST_LEAD).max(2 * SECOND).next_multiple_of(SECOND)..loss)
                .step_by(SECOND as usize)
                .map(move |tick| Stamped(tick, command))
        };
        let place = |piece| move |at| Stamped(0, Command::Place { at, piece });
        match answer {
            Answer::Road => {
                level.map.cells().filter(|&cell| level.map.get(cell) == Some('~')).map(place(Piece::Road)).collect()
            }
            Answer::Barricade => walked(self.dice.below(4) > 0).into_iter().map(place(Piece::Barricade)).collect(),
            Answer::Post => {
                // Each post takes a guard from another convoy.
                let guard = forecast.plan.iter().filter(|stamped| Answer::of(stamped.1) == Answer::Post).count();
                let (prowled, driven) = (walked(true), walked(false));
                let beside: BTreeSet<_> = prowled.iter().flat_map(|cell| cell.with_neighbours()).collect();
                let legend = level.legend();
                let is_site = |cell: &Cell| !driven.contains(cell) && legend.ground(level.map.get(*cell)).is_open();
                beside.into_iter().filter(is_site).map(|at| Stamped(0, Command::Post { guard, at })).collect()
            }
            Answer::Gate => {
                let (mut sites, taken) = (walked(true), forecast.plan.iter().filter_map(|stamped| stamped.1.cell()));
                let taken: Vec<_> = taken.chain(level.patrols.iter().flat_map(|patrol| patrol.stops.clone())).collect();
                sites.retain(|site| site.with_neighbours().iter().all(|near| !taken.contains(near)));
                self.dice.shuffle(&mut sites);
                let at = sites.into_iter().find(|&at| Valley::build_gateway(&mut level.map, at));
                level.gates.extend(at.map(|at| Gate { open: true, cooldown: 1.0, ..Gate::at(at) }));
                at.into_iter().flat_map(|at| later(Command::WorkGate { at })).collect()
            }
            Answer::Undo => {
                let undoing = |stamped: &Stamped| match stamped.1 {
                    Command::Place { at, piece: Piece::Barricade } => Some((stamped.0, Command::Remove { at })),
                    Command::Post { guard, .. } => Some((stamped.0, Command::Recall { guard })),
                    Command::WorkGate { .. } => Some((stamped.0, stamped.1)),
                    _ => None,
                };
                let undoings = forecast.plan.iter().filter_map(undoing);
                undoings.flat_map(|(given, command)| later(command).filter(move |own| own.0 > given + SECOND)).collect()
            }
        }
    }
}

/// The commands, less each that is much like an earlier one.
fn unlike(commands: Vec<Stamped>) -> Vec<Stamped> {
    let are_alike = |one: &Stamped, other: &Stamped| {
        let gap = one.1.cell().zip(other.1.cell()).map_or(0, |(a, b)| (a.x - b.x).abs() + (a.y - b.y).abs());
        gap < ALIKE.0 && one.0.abs_diff(other.0) < ALIKE.1
    };
    commands.into_iter().fold(Vec::new(), |mut kept, command| {
        kept.extend(Some(command).filter(|new| !kept.iter().any(|old| are_alike(old, new))));
        kept
    })
}

/// Whether a plan wins, needs each command, needs the timing of each late one, and leaves some leeway in that.
pub(super) async fn is_tight(runner: &mut PlanRunner, plan: &[Stamped]) -> bool {
    let mut trials = vec![(plan.to_vec(), true)];
    trials.extend(shortened(plan).map(|shorter| (shorter, false)));
    trials.extend(hastened(plan).into_iter().map(|hastened| (hastened, false)));
    for index in (0..plan.len()).filter(|&index| plan[index].0 > 0) {
        for tick in [plan[index].0 - LEEWAY, plan[index].0 + LEEWAY] {
            let mut shifted = plan.to_vec();
            shifted[index].0 = tick;
            shifted.sort_by_key(|stamped| stamped.0);
            trials.push((shifted, true));
        }
    }
    for (plan, should_win) in trials {
        if runner.wins(&plan) != should_win {
            return false;
        }
        yield_now().await;
    }
    true
}
