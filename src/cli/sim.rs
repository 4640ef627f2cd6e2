use std::{
    collections::BTreeMap,
    io::Write,
    path::{Path, PathBuf},
};

use bevy::tasks::{ComputeTaskPool, TaskPoolBuilder, available_parallelism};
use serde::Serialize;

use super::{
    Failure, Verdict,
    failure::say,
    level_arg::{LevelArg, read_playable, unwritable},
};
use crate::{
    level::{Document, Level, Report, Source, limits, write},
    plugin::NavStats,
    rules::{Command, Outcome, Replay, Simulation, Stamped, seconds, state_hash},
};

#[derive(clap::Args)]
pub(super) struct Sim {
    #[command(flatten)]
    level: LevelArg,
    /// Give the commands in this replay
    #[arg(long, value_name = "FILE")]
    replay: Option<PathBuf>,
    /// Threads for path requests; the result is the same on any number [default: one a core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..))]
    threads: Option<u8>,
    /// Stop after this many ticks, at 60 a second; a level with no goal needs it
    #[arg(long, value_name = "N")]
    ticks: Option<u32>,
    /// Save the run as a replay, with its hash
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    #[command(flatten)]
    crowd: CrowdArg,
    /// Also time the ticks, leaving out a crowd's warm-up
    #[arg(long)]
    timings: bool,
    /// First list what happened, with the time and the place
    #[arg(long, conflicts_with = "json")]
    events: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub(super) struct CrowdArg {
    /// The size of the crowd, on a level that has one
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=i64::from(*limits::AGENTS.end())))]
    agents: Option<u32>,
}

impl CrowdArg {
    pub fn command(&self, level: &Level) -> Result<Option<Stamped>, Failure> {
        if self.agents.is_some() && level.crowd.is_none() {
            return Err(Failure::Other("--agents is for a level with a crowd, such as `crowd`".to_owned()));
        }
        Ok(self.agents.map(|agents| Stamped(0, Command::Crowd { agents })))
    }
}

impl LevelArg {
    /// The level, and the replay in `file` or, with none, the one that came in a link.
    pub(super) fn with_replay(&self, file: Option<&Path>) -> Result<(Source, Level, Option<Replay>), Report> {
        let (mut source, linked) = self.source_and_plan()?;
        let replay = file.map(Document::read).transpose()?.or(linked).as_ref().map(Replay::parse).transpose()?;
        if let Some(replay) = &replay {
            source = replay.source_for(source);
        }
        read_playable(&source).map(|level| (source, level, replay))
    }
}

pub(super) fn may_record(path: Option<&Path>) -> Result<(), Report> {
    let occupied = path.filter(|path| path.metadata().is_ok_and(|existing| existing.is_file() && existing.len() > 0));
    match occupied {
        Some(path) if !Document::read(path).is_ok_and(|existing| Replay::parse(&existing).is_ok()) => {
            let message = crate::level::Message::error("the file exists and is not a replay, so it was left as it is");
            Err(message.hint("choose another name").in_file(path.display().to_string()))
        }
        _ => Ok(()),
    }
}

#[derive(Serialize)]
struct Summary {
    outcome: &'static str,
    ticks: u32,
    delivered: u32,
    robbed: usize,
    stars: u8,
    requests: u64,
    cache_hits: u64,
    reroutes: u64,
    map_edits: u64,
    hash: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    timings: Option<BTreeMap<String, f64>>,
}

impl Sim {
    pub fn run(&self, out: &mut impl Write) -> Result<Verdict, Failure> {
        let (_, level, replay) = self.level.with_replay(self.replay.as_deref())?;
        may_record(self.record.as_deref())?;
        if level.goal.is_none() && self.ticks.is_none() {
            return Err(Failure::Other("this level has no goal, so it never ends: pass --ticks N".to_owned()));
        }
        // This thread takes a share of the work too.
        let helpers = self.threads.map_or_else(available_parallelism, usize::from) - 1;
        ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(helpers).build());

        let script = self
            .crowd
            .command(&level)?
            .into_iter()
            .chain(replay.iter().flat_map(|replay| replay.commands.clone()))
            .collect();
        let mut simulation = Simulation::new(level, script);
        let limit = self.ticks.unwrap_or(u32::MAX);
        let timings = self.timings.then(|| super::sim_timings::measure(&mut simulation, limit));
        if let Some(replay) = replay {
            let path = self.replay.as_deref().unwrap_or(Path::new("the shared plan"));
            for discrepancy in replay.play_and_compare(&mut simulation, limit) {
                say(format_args!("warning: {}: {discrepancy}", path.display()));
            }
        }
        simulation.play_until(limit);
        if timings.as_ref().is_some_and(BTreeMap::is_empty) {
            say("warning: the run ended during the warm-up, so nothing was timed: pass more --ticks");
        }
        if let Some(path) = &self.record {
            let both = self.replay.as_ref().and_then(|read| read.canonicalize().ok()).zip(path.canonicalize().ok());
            let is_its_own_input = both.is_some_and(|(read, written)| read == written);
            if is_its_own_input && simulation.run().log.len() < simulation.run().plan.len() {
                let message = crate::level::Message::error(
                    "the run did not take all of this replay's commands, so it was left as it is",
                );
                return Err(message.hint("record to another name").in_file(path.display().to_string()).into());
            }
            write::replace(path, Replay::record(simulation.world()).to_ron())
                .map_err(|error| unwritable(path, &error))?;
        }

        let summary = Summary { timings, ..Summary::of(&mut simulation) };
        if self.json {
            writeln!(out, "{}", serde_json::to_string(&summary)?)?;
        } else {
            for entry in simulation.run().history.iter().filter(|_| self.events) {
                writeln!(out, "{entry} at {}", entry.cell)?;
            }
            summary.print(out)?;
        }
        Ok(Verdict::yes_if(!matches!(simulation.run().outcome, Some(Outcome::Lost(_)))))
    }
}

impl Summary {
    fn of(simulation: &mut Simulation) -> Self {
        let (hash, stats) = (state_hash(simulation.world()), *simulation.world().resource::<NavStats>());
        let run = simulation.run();
        let (outcome, stars) = match run.outcome {
            Some(Outcome::Won(earned)) => ("won", earned.count()),
            Some(Outcome::Lost(_)) => ("lost", 0),
            None => ("running", 0),
        };
        let NavStats { requests, cache_hits, reroutes, map_edits, .. } = stats;
        let (ticks, delivered, robbed) = (run.tick, run.delivered, run.robberies().count());
        Self {
            outcome,
            ticks,
            delivered,
            robbed,
            stars,
            requests,
            cache_hits,
            reroutes,
            map_edits,
            hash,
            timings: None,
        }
    }

    fn print(&self, out: &mut impl Write) -> std::io::Result<()> {
        let Self { outcome, ticks, delivered, robbed, stars, requests, cache_hits, reroutes, map_edits, hash, timings } =
            self;
        writeln!(out, "{outcome} after {ticks} ticks ({:.1} s), with {stars} of 3 stars", seconds(*ticks))?;
        writeln!(out, "crates: {delivered} delivered, {robbed} robbed")?;
        writeln!(
            out,
            "routes: {requests} requests, {cache_hits} cache hits, {reroutes} reroutes, {map_edits} map edits"
        )?;
        writeln!(out, "hash: {hash}")?;
        timings.iter().flatten().try_for_each(|(name, value)| writeln!(out, "{name}: {value:.3}"))
    }
}
