//! The stars earned so far.

use std::{collections::BTreeMap, io};

use bevy::prelude::*;
use serde::Deserialize;

use crate::{
    level::write::RonWriter,
    platform::{Slot, Store},
    view::Notice,
};

const VERSION: u32 = 1;
pub(in crate::view) const MOST_STARS: u8 = 3;

pub(super) fn plugin(app: &mut App) {
    app.insert_resource(Progress::new(Store::open())).add_systems(Startup, load);
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved {
    version: u32,
    #[serde(default)]
    stars: BTreeMap<String, u8>,
}

#[derive(Resource)]
pub(in crate::view) struct Progress {
    stars: BTreeMap<String, u8>,
    slot: Slot,
}

impl Progress {
    pub fn new(store: io::Result<Store>) -> Self {
        Self { stars: BTreeMap::new(), slot: Slot::new(store, "progress.ron", "your stars") }
    }

    pub fn stars(&self, level: &str) -> u8 {
        self.stars.get(level).copied().unwrap_or_default()
    }

    /// Every level's stars, with any that another window has saved.
    pub fn all(&mut self) -> &BTreeMap<String, u8> {
        // The player was told at the start if the store cannot be read.
        let _ = self.load();
        &self.stars
    }

    fn keep_best(&mut self, results: impl IntoIterator<Item = (String, u8)>) {
        for (level, stars) in results {
            let best = self.stars.entry(level).or_default();
            *best = stars.clamp(*best, MOST_STARS);
        }
    }

    /// Merges in the stored stars. The error is a message for the player.
    fn load(&mut self) -> Result<(), String> {
        let saved = self.slot.load(VERSION, |saved: &Saved| saved.version)?;
        self.keep_best(saved.into_iter().flat_map(|saved| saved.stars));
        Ok(())
    }

    /// Saves the better of these results and the earlier ones.
    pub fn add(&mut self, results: impl IntoIterator<Item = (String, u8)>) -> Result<(), String> {
        // Another window may have saved since this one loaded.
        let reloaded = self.load();
        self.keep_best(results);
        self.slot.save(&RonWriter::new(VERSION).table("stars", &self.stars).finish()).and(reloaded)
    }

    pub(super) fn earn(&mut self, level: &str, stars: u8) -> Result<(), String> {
        self.add([(level.to_owned(), stars)])
    }
}

fn load(mut commands: Commands, mut progress: ResMut<Progress>) {
    if let Err(trouble) = progress.load() {
        commands.trigger(Notice::bad(trouble));
    }
}

#[cfg(test)]
mod tests {
    use std::{fs, path::Path};

    use super::*;
    use crate::level::Document;

    fn loaded(path: &Path) -> (Progress, Result<(), String>) {
        let mut progress = Progress::new(Ok(Store(path.parent().unwrap().to_owned())));
        let result = progress.load();
        (progress, result)
    }

    #[test]
    fn two_windows_both_keep_their_best_stars() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("progress.ron");
        let (mut first, mut second) = (loaded(&path).0, loaded(&path).0);
        first.earn("ford", 3).unwrap();
        second.earn("pass", 2).unwrap();
        second.earn("ford", 1).unwrap();
        assert_eq!(["ford", "pass", "flood"].map(|level| loaded(&path).0.stars(level)), [3, 2, 0]);
    }

    #[test]
    fn every_damaged_save_is_set_aside_whole() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("progress.ron");
        for (damage, aside) in
            [(&b"(version: 1, stars: {\"fo"[..], "damaged"), (b"\xff\0\0", "damaged2"), (b"", "damaged3")]
        {
            fs::write(&path, damage).unwrap();
            let (mut progress, result) = loaded(&path);
            assert!(result.unwrap_err().ends_with(aside));
            progress.earn("ford", 2).unwrap();
            assert_eq!(fs::read(path.with_added_extension(aside)).unwrap(), damage);
            assert_eq!(loaded(&path).0.stars("ford"), 2);
        }
    }

    #[test]
    fn a_newer_save_is_left_as_it_is() {
        let folder = tempfile::tempdir().unwrap();
        let (path, newer) = (folder.path().join("progress.ron"), "(version: 2, medals: [])");
        fs::write(&path, newer).unwrap();
        let (mut progress, result) = loaded(&path);
        assert!(result.unwrap_err().contains("newer release"));
        assert!(progress.earn("ford", 2).unwrap_err().contains("cannot save"));
        assert_eq!((fs::read_to_string(&path).unwrap().as_str(), progress.stars("ford")), (newer, 2));
    }

    #[test]
    fn a_folder_that_cannot_be_written_costs_a_message_and_no_stars() {
        let folder = tempfile::tempdir().unwrap();
        let mut progress = loaded(&folder.path().join("gone/progress.ron")).0;
        assert!(progress.earn("ford", 2).unwrap_err().contains("until you quit"));
        assert_eq!(progress.stars("ford"), 2);
    }

    #[test]
    fn a_version_1_save_opens() {
        let saved = Document { name: String::new(), text: include_str!("../../../tests/v1/progress.ron").to_owned() };
        let stars = saved.versioned_ron(VERSION, |saved: &Saved| saved.version).unwrap().stars;
        assert_eq!(Vec::from_iter(stars), [("ford".to_owned(), 3), ("greenwood".to_owned(), 1)]);
    }
}
