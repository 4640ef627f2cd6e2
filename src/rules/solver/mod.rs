//! Looks for a plan that loses nothing, with the fewest pieces.
//!
//! It is a best-first search over plans. Each is played with the real rules, and what went wrong in
//! it suggests the next ones to try. It knows nothing of any level, and gives the same plans in the
//! same order on every machine.

mod moves;
mod placer;
mod proof;
mod routes;
mod stage;

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, HashSet},
};

use super::{Command, Forecast, Incident, Stamped};
use crate::level::Level;
use stage::{Stage, sketch};

/// Once it has a plan, it gives up on a smaller one after this many more runs.
const PATIENCE: u32 = 1000;

/// How unpromising a plan is, in thousandths of a lost convoy.
type Penalty = u32;
const LOSS: Penalty = 1000;
const PER_COMMAND: Penalty = 70;
/// For a plan that plays out just as another has.
const NOTHING_NEW: Penalty = 800;

#[derive(Clone, Debug, Default)]
pub(crate) struct Solution {
    pub plan: Vec<Stamped>,
    pub pieces: u32,
    /// Zero if every crate arrives in time.
    penalty: Penalty,
}

impl Solution {
    pub fn loses_nothing(&self) -> bool {
        self.penalty == 0
    }
}

enum Job {
    /// With how the plan that it was made from fared: its penalty, and the tick of its first robbery.
    Play(Vec<Stamped>, Penalty, Option<u32>),
    /// Suggest changes to a plan that has been played.
    Extend(Vec<Stamped>, Penalty),
}

pub(crate) struct Solver {
    /// Why no plan exists, if that has been shown.
    pub proof: Option<String>,
    pub best: Solution,
    pub runs: u32,
    most_pieces: u32,
    gives_up_at: u32,
    /// Plans are tried on a sketch of the level, and winners are confirmed on the level itself.
    sketch: Stage,
    real: Stage,
    queue: BinaryHeap<Reverse<(Penalty, usize)>>,
    jobs: Vec<Option<Job>>,
    seen_plans: HashSet<Vec<Stamped>>,
    seen_histories: HashSet<Vec<(u32, Option<usize>)>>,
}

fn pieces_in(plan: &[Stamped]) -> u32 {
    plan.iter().filter(|stamped| matches!(stamped.1, Command::Place { .. })).count() as u32
}

impl Solver {
    /// The error says why this level is not one to solve.
    pub fn new(level: &Level, most_pieces: u32) -> Result<Self, &'static str> {
        let goal = level.goal.ok_or("this level has no goal, so there is nothing to solve")?;
        if !Forecast::suits(level) {
            return Err("the solver takes no crowd, and no map of more than 65,536 cells");
        }
        let mut solver = Self {
            proof: proof::why_none(level, most_pieces),
            best: Solution { penalty: Penalty::MAX, ..Solution::default() },
            runs: 0,
            most_pieces,
            gives_up_at: u32::MAX,
            sketch: Stage::new(sketch(level, goal), goal),
            real: Stage::new(level.clone(), goal),
            queue: BinaryHeap::new(),
            jobs: Vec::new(),
            seen_plans: HashSet::new(),
            seen_histories: HashSet::new(),
        };
        solver.push(0, Job::Play(Vec::new(), 0, None));
        Ok(solver)
    }

    pub fn is_done(&self) -> bool {
        self.queue.is_empty() || self.runs >= self.gives_up_at
    }

    /// A few words on how it is going.
    pub fn progress(&self) -> String {
        let found = self.best.loses_nothing().then(|| format!("; found one, pieces: {}", self.best.pieces));
        format!("{} plans played{}", self.runs, found.unwrap_or_default())
    }

    /// Does about one run's work.
    pub fn step(&mut self) {
        match self.queue.pop().and_then(|Reverse((_, job))| self.jobs[job].take()) {
            Some(Job::Play(plan, before, robbed_at)) if pieces_in(&plan) <= self.most_pieces => {
                self.judge(plan, before, robbed_at);
            }
            Some(Job::Extend(plan, penalty)) if pieces_in(&plan) <= self.most_pieces => {
                let forecast = self.sketch.play_and_keep(plan);
                self.runs += 1;
                for (extra, plan) in moves::suggest(&forecast, &mut self.sketch.simulation, self.most_pieces) {
                    if self.seen_plans.insert(plan.clone()) {
                        self.push(
                            penalty + extra + PER_COMMAND * plan.len() as u32,
                            Job::Play(plan, penalty, first_robbery(&forecast)),
                        );
                    }
                }
            }
            _ => {}
        }
    }

    fn push(&mut self, penalty: Penalty, job: Job) {
        self.queue.push(Reverse((penalty, self.jobs.len())));
        self.jobs.push(Some(job));
    }

    fn judge(&mut self, plan: Vec<Stamped>, before: Penalty, robbed_at: Option<u32>) {
        self.runs += 1;
        // Robberies are put right in order, so a plan that does not put off the first is left there.
        let is_no_better =
            |forecast: &Forecast| first_robbery(forecast).zip(robbed_at).is_some_and(|(now, was)| now <= was + 10);
        let forecast = self.sketch.play(plan, is_no_better);
        if !forecast.is_complete() {
            let penalty = before + NOTHING_NEW;
            return self
                .push(penalty + PER_COMMAND * (forecast.plan.len() as u32 + 4), Job::Extend(forecast.plan, penalty));
        }
        let (mut penalty, plan) = (penalty(&forecast), self.sketch.simulation.run().log.clone());
        if penalty == 0 {
            if self.wins(&plan) {
                return self.accept(plan);
            }
            penalty = LOSS / 2;
        }
        if penalty < self.best.penalty {
            self.best = Solution { pieces: pieces_in(&plan), plan: plan.clone(), penalty };
        }
        let of_convoys = forecast.history.iter().filter(|entry| entry.incident.convoy().is_some());
        let history =
            of_convoys.map(|entry| (entry.tick / 10, entry.incident.convoy())).chain([(penalty, None)]).collect();
        let penalty = penalty + if self.seen_histories.insert(history) { 0 } else { NOTHING_NEW };
        if self.proof.is_none() {
            // It is worth extending only after the most promising of its siblings have had their turn.
            self.push(penalty + PER_COMMAND * (plan.len() as u32 + 4), Job::Extend(plan, penalty));
        }
    }

    fn wins(&mut self, plan: &[Stamped]) -> bool {
        self.runs += 1;
        let forecast = self.real.play(plan.to_vec(), |forecast| first_robbery(forecast).is_some());
        forecast.refused.is_empty() && forecast.outcome.is_some() && penalty(&forecast) == 0
    }

    /// Keeps a winning plan, less any command that it can do without, and looks on for a smaller one.
    fn accept(&mut self, mut plan: Vec<Stamped>) {
        while let Some(shorter) = moves::shortened(&plan).find(|shorter| self.wins(shorter)) {
            plan = shorter;
        }
        self.best = Solution { pieces: pieces_in(&plan), plan, penalty: 0 };
        self.most_pieces = self.best.pieces.saturating_sub(1);
        self.gives_up_at = if self.best.pieces == 0 { 0 } else { self.runs + PATIENCE };
    }
}

fn penalty(forecast: &Forecast) -> Penalty {
    // A convoy that is nearly in time is less of a loss, which gives roads a slope to follow.
    let lateness =
        |by: Option<f64>| by.map_or(LOSS * 5 / 4, |by| LOSS / 2 + (f64::from(LOSS) * 0.7 * by / (by + 5.0)) as u32);
    let losses = forecast.history.iter().map(|entry| match entry.incident {
        Incident::Robbed { .. } => LOSS + LOSS / 4 * (forecast.horizon - entry.tick) / forecast.horizon,
        Incident::Overdue { by, .. } => lateness(by),
        _ => 0,
    });
    losses.chain(forecast.unfinished.iter().map(|cart| lateness(cart.1))).sum()
}

fn first_robbery(forecast: &Forecast) -> Option<u32> {
    forecast.history.iter().find(|entry| matches!(entry.incident, Incident::Robbed { .. })).map(|entry| entry.tick)
}
