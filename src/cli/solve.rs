use std::{
    io::Write,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use bevy::tasks::{ComputeTaskPool, TaskPoolBuilder, available_parallelism};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use super::{
    Failure, Verdict,
    failure::say,
    level_arg::{LevelArg, read_playable, unwritable},
    sim::may_record,
};
use crate::{
    level::{Document, Level, Source, write},
    rules::{Outcome, Replay, Review, Simulation, Solver, Stamped, seconds},
};

#[derive(clap::Args)]
pub(super) struct Solve {
    #[command(flatten)]
    level: LevelArg,
    /// The most pieces that the plan may use [default: the level's par, or 8 for a challenge]
    #[arg(long, value_name = "N")]
    pieces: Option<u32>,
    /// Look for a plan that meets the level's challenge, in place of three stars
    #[arg(long)]
    challenge: bool,
    /// Give up after this long
    #[arg(long, value_name = "S", default_value = "60", value_parser = duration)]
    seconds: Duration,
    /// Save the best plan as a replay
    #[arg(short, long, value_name = "REPLAY")]
    output: Option<PathBuf>,
    /// The plan is the same on any number, given the time [default: one a core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..))]
    threads: Option<u8>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    text.parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("give a number of seconds, such as 60")
}

#[derive(Serialize)]
struct Summary {
    /// `solved`, `none_found` or `no_plan_exists`.
    status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    stars: u8,
    pieces: u32,
    commands: usize,
    runs: u32,
    seconds: f64,
    /// The seconds after which the best plan was found.
    found_after: f64,
    /// The review of the level's own solution or, if that does not win, of the best plan found.
    #[serde(skip_serializing_if = "Option::is_none")]
    review: Option<Review>,
}

/// The finished run, and its stars.
fn played(level: &Level, plan: &[Stamped]) -> (Simulation, u8) {
    let mut simulation = Simulation::new(level.clone(), plan.to_vec());
    simulation.play_until(u32::MAX);
    let stars = simulation.run().outcome.map_or(0, Outcome::stars);
    (simulation, stars)
}

/// The review of the level's own solution or, if that does not win, of the plan found. The flag is set for the first.
fn review(source: &Source, level: &Level, found: Option<&[Stamped]>) -> (bool, Option<Review>) {
    let own = source.solution().and_then(|file| Review::of(level, &Replay::parse(&file).ok()?.commands, found));
    (own.is_some(), own.or_else(|| Review::of(level, found?, found)))
}

impl Solve {
    /// Leaves a replay that does better on this level as it is, and any replay if there is nothing to put in its place.
    fn save(&self, path: &Path, level: &Level, replay: &Replay) -> Result<(), Failure> {
        let merit = |replay: &Replay| {
            let (simulation, stars) = played(level, &replay.commands);
            (self.challenge && simulation.run().meets_challenge(), stars)
        };
        let (old, own) = (path.is_file().then(|| Replay::parse(&Document::read(path).ok()?).ok()), merit(replay));
        let is_empty_handed = own.1 == 0 && replay.commands.is_empty();
        if old.flatten().is_some_and(|old| (is_empty_handed && !old.commands.is_empty()) || merit(&old) > own) {
            say(format!("note: {} holds a better plan, and was left as it is", path.display()));
            return Ok(());
        }
        Ok(write::replace(path, replay.to_ron()).map_err(|error| unwritable(path, &error))?)
    }

    pub fn run(&self, out: &mut impl Write) -> Result<Verdict, Failure> {
        let source = self.level.source_and_plan()?.0;
        let level = read_playable(&source)?;
        may_record(self.output.as_deref())?;
        // No pool threads: one run is too short to split, and the solver plays whole runs on threads of its own.
        ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(0).build());
        let (began, par) = (Instant::now(), level.goal.map_or(0, |goal| goal.par));
        let threads = self.threads.map_or_else(available_parallelism, usize::from);
        let solver = if self.challenge {
            Solver::for_challenge(&level, self.pieces.unwrap_or(8), threads)
        } else {
            Solver::new(&level, self.pieces.unwrap_or(par), threads)
        };
        let mut solver = solver.map_err(|why| Failure::Other(why.to_owned()))?;
        let found_after = self.search(&mut solver, began);

        let (best, spent) = (&solver.best, began.elapsed().as_secs_f64());
        let found = best.loses_nothing().then_some(&best.plan[..]);
        let (is_own, review) = if self.challenge { (false, None) } else { review(&source, &level, found) };
        let heading = is_own.then(|| "About the level's own solution:".to_owned());
        let (mut simulation, stars) = played(&level, &best.plan);
        if let Some(path) = &self.output {
            self.save(path, &level, &Replay::record(simulation.world()))?;
        }
        let is_solved = if self.challenge { simulation.run().meets_challenge() } else { stars == 3 };
        let (status, verdict) = match &solver.proof {
            _ if is_solved => ("solved", "solved".to_owned()),
            Some(proof) => ("no_plan_exists", format!("no plan exists: {proof}")),
            None if best.loses_nothing() => ("none_found", format!("none found within the par of {par}")),
            None => ("none_found", "none found".to_owned()),
        };
        let (pieces, commands, runs) = (best.pieces, best.plan.len(), solver.runs);
        if self.json {
            let summary = Summary {
                status,
                reason: solver.proof.clone(),
                stars,
                pieces,
                commands,
                runs,
                seconds: spent,
                found_after,
                review,
            };
            writeln!(out, "{}", serde_json::to_string(&summary)?)?;
        } else {
            writeln!(out, "{verdict}\nbest of {runs} runs in {spent:.1} s: {stars} of 3 stars, pieces: {pieces}")?;
            best.plan.iter().try_for_each(|stamped| writeln!(out, "{:6.1} s  {}", seconds(stamped.0), stamped.1))?;
            heading
                .into_iter()
                .chain(review.iter().flat_map(Review::lines))
                .try_for_each(|line| writeln!(out, "{line}"))?;
        }
        Ok(Verdict::yes_if(is_solved))
    }

    /// Returns the seconds after which the best plan was found.
    fn search(&self, solver: &mut Solver, began: Instant) -> f64 {
        let style = ProgressStyle::with_template("{bar:30} {msg}").unwrap_or_else(|_| ProgressStyle::default_bar());
        let (progress, mut found_after) = (ProgressBar::new(self.seconds.as_millis() as u64).with_style(style), 0.0);
        let limit = self.seconds;
        solver.limit_time(move || began.elapsed() >= limit);
        while !solver.is_done() {
            let before = solver.best.plan.clone();
            solver.step();
            if solver.best.plan != before {
                found_after = began.elapsed().as_secs_f64();
            }
            progress.set_position(began.elapsed().as_millis() as u64);
            progress.set_message(solver.progress());
        }
        progress.finish_and_clear();
        found_after
    }
}
