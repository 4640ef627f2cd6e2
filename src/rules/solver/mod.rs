//! Looks for a plan that loses nothing, with the fewest pieces.
//!
//! A best-first search over plans. Each plan is played with the real rules, and its losses suggest the next plans to
//! try. The solver knows nothing of any level, and gives the same plans in the same order on any number of threads.

mod luck;
mod moves;
mod orders;
mod placer;
mod proof;
mod review;
mod routes;
mod trial;

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, HashMap, HashSet},
    mem::{Discriminant, discriminant},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

pub(crate) use review::Review;
pub(super) use {
    luck::random_wins,
    moves::{hastened, shortened},
    trial::PlanRunner,
};

use super::{Command, Forecast, Simulation, Stamped};
use crate::level::{Challenge, Goal, Level};
use trial::{LOSS, Score, Trial};

/// Once the solver has a winning plan, it gives up looking for a smaller one after this many more runs.
const PATIENCE: u32 = 4000;
/// The runs in one step, which threads share. Fixed, so that the result does not depend on the number of threads.
const BATCH: usize = 24;
/// Suggesting changes to a plan takes about as long as this many runs.
const RUNS_PER_EXTENSION: usize = 8;

const PER_COMMAND: Score = 70;
/// The penalty for a plan that plays out just as another has.
const NOTHING_NEW: Score = 600;

/// The penalty on a plan, times the square root of how many plans of its family are already to be extended. One
/// promising family could otherwise take the whole search.
const PER_RELATIVE: Score = 150;

type Plan = Vec<Stamped>;

#[derive(Clone, Debug, Default)]
pub(crate) struct Solution {
    pub plan: Plan,
    pub pieces: u32,
    score: Score,
}

impl Solution {
    pub fn loses_nothing(&self) -> bool {
        self.score == 0
    }
}

enum Task {
    Play,
    /// Suggest changes to a plan that has been played.
    Extend,
}

struct Candidate {
    task: Task,
    plan: Plan,
    /// The plan's score or, if it is yet to be played, the score of the plan that it was made from.
    score: Score,
    first_robbery: Option<u32>,
    /// A penalty added to the score, for a plan that is less promising than its score says.
    handicap: Score,
}

enum Finding {
    Played(Option<Trial>),
    /// New plans to try, each with a penalty for how much less promising it is than the best.
    Suggested(Vec<(Score, Plan)>),
}

pub(crate) struct Solver {
    /// Why no plan exists, if that has been shown.
    pub proof: Option<String>,
    pub best: Solution,
    pub runs: u32,
    most_pieces: u32,
    gives_up_at: u32,
    /// Plans are tried on sketches, one for each thread, and winners are confirmed on the level itself.
    sketches: Vec<PlanRunner>,
    real: PlanRunner,
    /// Two queues that take turns, each holding every job. One prefers good scores, and the other short plans.
    queues: [BinaryHeap<Reverse<(Score, usize)>>; 2],
    turn: usize,
    jobs: Vec<Option<Candidate>>,
    seen_plans: HashSet<Plan>,
    seen_trials: HashSet<u64>,
    /// How many plans have been extended, by the sorts of their commands and by their [`Trial::pattern`].
    families: HashMap<(Vec<Discriminant<Command>>, Option<u64>), Score>,
}

pub(super) fn pieces_in(plan: &[Stamped]) -> u32 {
    plan.iter().filter(|stamped| stamped.1.uses_a_piece()).count() as u32
}

impl Candidate {
    fn run(&self, runner: &mut PlanRunner, most_pieces: u32) -> Finding {
        match self.task {
            _ if (runner.is_out_of_time)() => Finding::Played(None),
            // Robberies are fixed earliest first, so a plan that does not delay the first robbery is cut short there.
            Task::Play => Finding::Played(runner.play(&self.plan, self.first_robbery.map_or(0, |tick| tick + 10))),
            Task::Extend => {
                Finding::Suggested(moves::suggest(&runner.forecast(self.plan.clone()), runner, most_pieces))
            }
        }
    }
}

impl Solver {
    /// A solver for a level, or the reason why the level cannot be given to the solver.
    pub fn new(level: &Level, most_pieces: u32, threads: usize) -> Result<Self, &'static str> {
        level.goal.ok_or("this level has no goal, so there is nothing to solve")?;
        if !Forecast::suits(level) || level.has_townsfolk() {
            return Err("the solver takes no crowd, no townsfolk, and no map of more than 65,536 cells");
        }
        let shared = Arc::new(level.clone());
        let mut solver = Self {
            proof: proof::why_none(level, most_pieces),
            best: Solution { score: Score::MAX, ..Solution::default() },
            runs: 0,
            most_pieces,
            gives_up_at: u32::MAX,
            sketches: (0..threads.clamp(1, BATCH))
                .map(|_| PlanRunner::new(Simulation::sketch(Arc::clone(&shared))))
                .collect(),
            real: PlanRunner::new(Simulation::background(shared)),
            queues: Default::default(),
            turn: 0,
            jobs: Vec::new(),
            seen_plans: HashSet::new(),
            seen_trials: HashSet::new(),
            families: HashMap::new(),
        };
        solver.push(0, Candidate { task: Task::Play, plan: Vec::new(), score: 0, first_robbery: None, handicap: 0 });
        Ok(solver)
    }

    /// Like [`Self::new`], for a plan that meets the level's challenge. The first such plan ends the search.
    pub fn for_challenge(level: &Level, most_pieces: u32, threads: usize) -> Result<Self, &'static str> {
        let challenge = level.challenge.ok_or("this level has no challenge")?;
        // With the time as the level's limit, a plan that is nearly in time scores better than one that is not.
        let limit = |goal: Goal| match challenge {
            Challenge::HomeBy(seconds) => Goal { seconds: seconds.min(goal.seconds), ..goal },
            _ => goal,
        };
        let mut solver = Self::new(&Level { goal: level.goal.map(limit), ..level.clone() }, most_pieces, threads)?;
        solver.sketches.iter_mut().chain([&mut solver.real]).for_each(|runner| runner.challenge = Some(challenge));
        Ok(solver)
    }

    /// Has even a long step end soon after `is_out_of_time` first says yes, which it must go on saying.
    pub fn limit_time(&mut self, is_out_of_time: impl Fn() -> bool + Send + Sync + 'static) {
        self.real.is_out_of_time = Arc::new(is_out_of_time);
        for runner in &mut self.sketches {
            runner.is_out_of_time = Arc::clone(&self.real.is_out_of_time);
        }
    }

    pub fn is_done(&self) -> bool {
        self.queues.iter().any(BinaryHeap::is_empty) || self.runs >= self.gives_up_at || (self.real.is_out_of_time)()
    }

    /// A few words on the search's progress, to show to the user.
    pub fn progress(&self) -> String {
        let found = self.best.loses_nothing().then(|| format!("; found one, pieces: {}", self.best.pieces));
        format!("{} plans played{}", self.runs, found.unwrap_or_default())
    }

    /// Does a few dozen runs' work.
    pub fn step(&mut self) {
        let (mut batch, mut work) = (Vec::new(), 0);
        while work < BATCH
            && let Some(Reverse((_, index))) = self.queues[self.turn].pop()
        {
            if let Some(job) = self.jobs[index].take().filter(|job| pieces_in(&job.plan) <= self.most_pieces) {
                work += if matches!(job.task, Task::Play) { 1 } else { RUNS_PER_EXTENSION };
                batch.push(job);
            }
        }
        self.runs += batch.len() as u32;
        self.turn = 1 - self.turn;
        let outcomes = self.run_all(&batch);
        for (job, outcome) in batch.into_iter().zip(outcomes) {
            match outcome {
                Finding::Played(Some(trial)) => self.judge(trial),
                Finding::Played(None) => self.extend_later(Candidate { handicap: NOTHING_NEW, ..job }, None),
                Finding::Suggested(plans) => {
                    for (extra, plan) in plans {
                        let allows = |challenge: Challenge| plan.iter().all(|&stamped| challenge.allows(stamped));
                        if self.real.challenge.is_none_or(allows) && self.seen_plans.insert(plan.clone()) {
                            self.push(job.handicap + extra, Candidate { task: Task::Play, plan, ..job });
                        }
                    }
                }
            }
        }
    }

    fn run_all(&mut self, batch: &[Candidate]) -> Vec<Finding> {
        let (next, most_pieces) = (AtomicUsize::new(0), self.most_pieces);
        let work = |runner: &mut PlanRunner| {
            let indices = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
            indices.map_while(|index| Some((index, batch.get(index)?.run(runner, most_pieces)))).collect::<Vec<_>>()
        };
        let (own, others) = self.sketches.split_at_mut(1);
        let mut outcomes = std::thread::scope(|scope| {
            let threads: Vec<_> = others.iter_mut().map(|runner| scope.spawn(|| work(runner))).collect();
            let mut outcomes = work(&mut own[0]);
            outcomes.extend(threads.into_iter().flat_map(|thread| thread.join().expect("a run does not panic")));
            outcomes
        });
        outcomes.sort_by_key(|outcome| outcome.0);
        outcomes.into_iter().map(|outcome| outcome.1).collect()
    }

    /// `handicap` is how much less promising the job is than others with its score.
    fn push(&mut self, handicap: Score, job: Candidate) {
        let (length, index) = (job.plan.len() as u32, self.jobs.len());
        self.queues[0].push(Reverse((job.score + handicap + PER_COMMAND * length, index)));
        self.queues[1].push(Reverse((job.score / 8 + handicap + 5 * PER_COMMAND * length, index)));
        self.jobs.push(Some(job));
    }

    /// Queues a plan to be extended, but only after the most promising of its siblings have been played.
    fn extend_later(&mut self, job: Candidate, pattern: Option<u64>) {
        if self.proof.is_none() {
            let mut sorts: Vec<_> = job.plan.iter().map(|stamped| stamped.1).collect();
            sorts.sort_by_key(|command| (command.uses_a_piece(), command.guard(), command.cell().is_some()));
            let relatives = self.families.entry((sorts.iter().map(discriminant).collect(), pattern)).or_default();
            let handicap = job.handicap + PER_RELATIVE * std::mem::replace(relatives, *relatives + 1).isqrt();
            self.push(handicap + 4 * PER_COMMAND, Candidate { task: Task::Extend, handicap, ..job });
        }
    }

    fn judge(&mut self, Trial { log: plan, mut score, first_robbery, digest, pattern }: Trial) {
        if self.best.loses_nothing() && pieces_in(&plan) >= self.best.pieces {
            return;
        }
        if score == 0 {
            if self.real.wins(&plan) {
                return self.accept(plan);
            }
            score = LOSS / 2;
        }
        if score < self.best.score {
            self.best = Solution { pieces: pieces_in(&plan), plan: plan.clone(), score };
        }
        let handicap = if self.seen_trials.insert(digest) { 0 } else { NOTHING_NEW };
        self.extend_later(Candidate { task: Task::Extend, plan, score, first_robbery, handicap }, Some(pattern));
    }

    /// Keeps a winning plan, less any command or wait that it can do without, and goes on to look for a smaller one.
    fn accept(&mut self, mut plan: Plan) {
        while let Some(shorter) = moves::shortened(&plan)
            .chain(moves::hastened(&plan))
            .find(|shorter| !(self.real.is_out_of_time)() && self.real.wins(shorter))
        {
            plan = shorter;
        }
        self.best = Solution { pieces: pieces_in(&plan), plan, score: 0 };
        self.most_pieces = self.best.pieces.saturating_sub(1);
        self.gives_up_at =
            if self.best.pieces == 0 || self.real.challenge.is_some() { 0 } else { self.runs + PATIENCE };
    }
}
