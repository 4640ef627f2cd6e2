//! A run on disk: its commands, and enough to tell whether it still plays out the same.

use bevy::prelude::*;
use serde::Deserialize;

use super::digest::level_digest;
use crate::{
    level::{Document, Level, Report, Source, builtin, write::RonWriter},
    rules::{Run, Simulation, Stamped, state_hash},
};

const VERSION: u32 = 1;
/// Raise this with any change to the saved state. Hashes are compared only under the same number.
const SIMULATION: u32 = 7;

/// A replay file. Only `version` and `commands` are needed, so a replay can be typed by hand.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Replay {
    version: u32,
    #[serde(default)]
    simulation: Option<u32>,
    #[serde(default)]
    level_digest: Option<String>,
    /// How many ticks the recorded run lasted, and its state hash at that tick.
    #[serde(default)]
    pub ticks: Option<u32>,
    #[serde(default)]
    hash: Option<String>,
    #[serde(default)]
    pub commands: Vec<Stamped>,
}

impl Replay {
    /// A replay of just these commands, with no digest or hash to compare a run against.
    pub fn of_commands(commands: Vec<Stamped>) -> Self {
        Self { version: VERSION, simulation: None, level_digest: None, ticks: None, hash: None, commands }
    }

    /// The replay, marked as made on the level with this digest.
    pub fn made_on(self, level_digest: String) -> Self {
        Self { level_digest: Some(level_digest), ..self }
    }

    /// What a recording on this level has as its `level_digest`.
    pub fn digest_of(level: &Level) -> String {
        level_digest(level)
    }

    /// The run so far.
    pub fn record(world: &mut World) -> Self {
        let hash = Some(state_hash(world));
        let run = world.resource::<Run>();
        let level_digest = Some(level_digest(&run.level));
        Self {
            version: VERSION,
            simulation: Some(SIMULATION),
            level_digest,
            ticks: Some(run.tick),
            hash,
            commands: run.log.clone(),
        }
    }

    /// The run so far, with the commands that are still to come.
    pub fn of_plan(world: &mut World) -> Self {
        let mut replay = Self::record(world);
        let run = world.resource::<Run>();
        replay.commands.extend(&run.plan[run.played()..]);
        replay
    }

    pub fn parse(document: &Document) -> Result<Self, Report> {
        let mut replay =
            document.versioned_ron(VERSION, |replay: &Self| replay.version).map_err(|m| m.in_file(&document.name))?;
        replay.commands.sort_by_key(|stamped| stamped.0);
        Ok(replay)
    }

    /// The level to play the replay on: `source`, or the earlier version of that built-in level that it was made for.
    pub fn source_for(&self, source: Source) -> Source {
        let is_its_own = |old: &Source| old.read().is_ok_and(|level| Some(level_digest(&level)) == self.level_digest);
        let earlier = |name| {
            let old = builtin::earlier_versions(name).map(Source::holding).find(is_its_own)?;
            // By what the source holds and not by its name, so that the level's file will do too.
            (source.read().ok()? == Source::new(name).read().ok()?).then_some(old)
        };
        builtin::campaign().find_map(earlier).unwrap_or(source)
    }

    pub fn to_ron(&self) -> String {
        RonWriter::new(self.version)
            .optional("simulation", self.simulation)
            .optional("level_digest", self.level_digest.as_ref())
            .optional("ticks", self.ticks)
            .optional("hash", self.hash.as_ref())
            .list("commands", &self.commands)
            .finish()
    }

    /// Plays a run of this replay up to tick `limit`, and returns its [`Self::discrepancies`].
    pub fn play_and_compare(&self, simulation: &mut Simulation, limit: u32) -> Vec<String> {
        // The hash is of the recording's last tick, and this run may go on from there.
        let mut found = Vec::new();
        for stop in [self.ticks.unwrap_or(limit).min(limit), limit] {
            simulation.play_until(stop);
            let news: Vec<_> =
                self.discrepancies(simulation.world()).into_iter().filter(|one| !found.contains(one)).collect();
            found.extend(news);
        }
        found
    }

    /// Each way in which a run that played this replay has differed from the recording.
    pub fn discrepancies(&self, world: &mut World) -> Vec<String> {
        let played = Self::record(world);
        let run = world.resource::<Run>();
        let mut found = Vec::new();
        if self.level_digest.is_some() && self.level_digest != played.level_digest {
            found.push("it was recorded on another level, or another version of this one".to_owned());
        }
        for (Stamped(tick, command), refusal) in &run.refused {
            found.push(format!("at tick {tick}, {command:?} was refused: {refusal}"));
        }
        // Hashes are comparable only if both runs stopped at the same tick, or this run ended before the recording did.
        let comparable = self.ticks == played.ticks || (run.outcome.is_some() && played.ticks < self.ticks);
        if comparable && self.hash.is_some() && self.simulation == played.simulation && self.hash != played.hash {
            found.push("it played out differently from the recording".to_owned());
        }
        found
    }
}
