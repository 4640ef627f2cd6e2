//! The player's best run on each level, and their best that met its challenge, with the plans to open again.

use std::{cmp::Reverse, collections::BTreeMap, io, sync::Arc};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Action, Campaigns, lifecycle::play_afresh};
use crate::{
    level::write::RonWriter,
    platform::{Slot, Store},
    rules::{Outcome, Replay, Run, Stamped},
    session::{Mode, rewind},
    view::Notice,
};

const VERSION: u32 = 1;

pub(super) fn plugin(app: &mut App) {
    app.insert_resource(Records::new(Store::open())).add_systems(Startup, load).add_observer(reopen);
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved {
    version: u32,
    #[serde(default)]
    records: Vec<Record>,
}

/// A run that won.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::view) struct Record {
    /// The key that the level's stars are saved under.
    pub level: String,
    /// Whether this is the record for the level's challenge.
    #[serde(default)]
    pub challenge: bool,
    level_digest: String,
    pub stars: u8,
    /// The tick of the last delivery.
    pub ticks: u32,
    commands: Vec<Stamped>,
}

impl Record {
    /// The records that a finished run could set.
    pub fn of(level: &str, run: &Run) -> Vec<Self> {
        let record = |challenge| Self {
            level: level.to_owned(),
            challenge,
            level_digest: Replay::digest_of(&run.level),
            stars: run.outcome.map_or(0, Outcome::stars),
            ticks: run.home_at(),
            commands: run.log.clone(),
        };
        [false].into_iter().chain(run.meets_challenge().then_some(true)).map(record).collect()
    }

    /// More stars come before a better time.
    fn merit(&self) -> impl Ord {
        (self.stars, Reverse(self.ticks))
    }
}

#[derive(Resource)]
pub(in crate::view) struct Records {
    best: BTreeMap<(String, bool), Record>,
    slot: Slot,
}

impl Records {
    pub fn new(store: io::Result<Store>) -> Self {
        Self { best: BTreeMap::new(), slot: Slot::new(store, "records.ron", "your best plans") }
    }

    pub fn get(&self, level: &str, challenge: bool) -> Option<&Record> {
        self.best.get(&(level.to_owned(), challenge))
    }

    /// Every record, with any that another window has saved.
    pub fn all(&mut self) -> impl Iterator<Item = &Record> {
        // The player was told at the start if the store cannot be read.
        let _ = self.load();
        self.best.values()
    }

    /// Of two records that are as good, the one that was there stays.
    fn keep_best(&mut self, records: impl IntoIterator<Item = Record>) {
        for record in records {
            if self.get(&record.level, record.challenge).is_none_or(|old| old.merit() < record.merit()) {
                self.best.insert((record.level.clone(), record.challenge), record);
            }
        }
    }

    /// Merges in the stored records. The error is a message for the player.
    fn load(&mut self) -> Result<(), String> {
        let saved = self.slot.load(VERSION, |saved: &Saved| saved.version)?;
        self.keep_best(saved.into_iter().flat_map(|saved| saved.records));
        Ok(())
    }

    /// Saves the better of these records and the earlier ones.
    pub fn add(&mut self, records: impl IntoIterator<Item = Record>) -> Result<(), String> {
        // Another window may have saved since this one loaded.
        let reloaded = self.load();
        self.keep_best(records);
        self.slot.save(&RonWriter::new(VERSION).list("records", self.best.values()).finish()).and(reloaded)
    }
}

fn load(mut commands: Commands, mut records: ResMut<Records>) {
    if let Err(trouble) = records.load() {
        commands.trigger(Notice::bad(trouble));
    }
}

/// Opens a level with a record's plan, on the version of the level that the record was set on if that is to be had.
fn reopen(action: On<Action>, mut commands: Commands, records: Res<Records>, campaigns: Res<Campaigns>) {
    let Action::Reopen { level, challenge } = *action else { return };
    let Some(record) = records.get(&campaigns.key(level), challenge).cloned() else { return };
    let replay = Replay::of_commands(record.commands).made_on(record.level_digest.clone());
    let source = replay.source_for(campaigns.source(level).clone());
    commands.queue(move |world: &mut World| match source.read_playable() {
        Ok(level) => {
            let is_same = Replay::digest_of(&level) == record.level_digest;
            play_afresh(world, source, Mode::Playing, Arc::new(level), Vec::new());
            rewind::revise(world, replay.commands);
            world.trigger(if is_same {
                Notice::plain("Your best plan is on the timeline")
            } else {
                Notice::bad("The level has changed since you made this plan")
            });
        }
        Err(report) => world.trigger(Notice::of(&report)),
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    fn record(challenge: bool, stars: u8, ticks: u32) -> Record {
        Record { level: "ford".to_owned(), challenge, level_digest: String::new(), stars, ticks, commands: Vec::new() }
    }

    #[test]
    fn the_best_run_has_the_most_stars_and_then_the_least_time_whichever_window_made_it() {
        let folder = tempfile::tempdir().unwrap();
        let [mut first, mut second, mut later] = [(); 3].map(|()| Records::new(Ok(Store(folder.path().to_owned()))));
        first.add([record(false, 3, 900), record(true, 2, 700)]).unwrap();
        second.add([record(false, 2, 500), record(false, 3, 800)]).unwrap();
        first.add([record(false, 3, 850)]).unwrap();
        assert!(later.all().eq(&[record(false, 3, 800), record(true, 2, 700)]));
    }

    #[test]
    fn version_1_records_open() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store(folder.path().to_owned());
        store.write("records.ron", include_str!("../../../tests/v1/records.ron")).unwrap();
        let summary = |record: &Record| (record.challenge, record.stars, record.ticks, record.commands.len());
        assert_eq!(
            Records::new(Ok(store)).all().map(summary).collect::<Vec<_>>(),
            [(false, 3, 2400, 1), (true, 2, 2100, 2)]
        );
    }
}
