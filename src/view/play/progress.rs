//! The stars earned so far, kept in the platform's data folder.

use std::{
    collections::BTreeMap,
    fs, io,
    path::{Path, PathBuf},
};

use bevy::prelude::*;
use serde::Deserialize;

use crate::{
    level::{
        Document,
        write::{self, Tidy},
    },
    view::Notice,
};

const VERSION: u32 = 1;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Progress>().add_systems(Startup, |mut commands: Commands, mut progress: ResMut<Progress>| {
        let loaded = data_folder()
            .map_err(|error| unsaved(&error))
            .and_then(|folder| progress.load(folder.join("progress.ron")));
        if let Err(trouble) = loaded {
            commands.trigger(Notice::bad(trouble));
        }
    });
}

/// The folder for progress and replays, made if need be.
pub(super) fn data_folder() -> io::Result<PathBuf> {
    let folders =
        directories::ProjectDirs::from("", "", "Escort").ok_or_else(|| io::Error::other("there is no home folder"))?;
    fs::create_dir_all(folders.data_dir())?;
    Ok(folders.data_dir().to_owned())
}

fn unsaved(cause: &impl std::fmt::Display) -> String {
    format!("Progress will last only until you quit: {cause}")
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved {
    version: u32,
    #[serde(default)]
    stars: BTreeMap<String, u8>,
}

#[derive(Resource, Default)]
pub(in crate::view) struct Progress {
    stars: BTreeMap<String, u8>,
    /// `None` if saving would destroy a file that could not be read.
    path: Option<PathBuf>,
}

impl Progress {
    pub fn stars(&self, level: &str) -> u8 {
        self.stars.get(level).map_or(0, |&stars| stars.min(3))
    }

    /// Adds what the file holds. The error is a message for the player.
    fn load(&mut self, path: PathBuf) -> Result<(), String> {
        self.path = None;
        let stars = if path.exists() { Self::read(&path) } else { Ok(BTreeMap::new()) };
        if stars.is_ok() || !path.exists() {
            self.path = Some(path);
        }
        for (level, stars) in stars? {
            let best = self.stars.entry(level).or_default();
            *best = stars.max(*best);
        }
        Ok(())
    }

    /// A damaged file is moved aside. One from a newer release is left for that release.
    fn read(path: &Path) -> Result<BTreeMap<String, u8>, String> {
        let document = Document::read(path);
        if let Ok(document) = &document {
            match document.versioned_ron(VERSION, |saved: &Saved| saved.version) {
                Ok(saved) => return Ok(saved.stars),
                Err(_) if document.stated_version() > Some(VERSION) => {
                    return Err(unsaved(&"the save is from a newer release"));
                }
                Err(_) => {}
            }
        }
        let aside = write::unused_name(path, "damaged");
        fs::rename(path, &aside).map_err(|error| unsaved(&error))?;
        Err(format!("Your save could not be read, so it was set aside as {}", aside.display()))
    }

    /// Keeps the better of this result and the earlier ones.
    pub(super) fn earn(&mut self, level: &str, stars: u8) -> Result<(), String> {
        // Another window may have saved since this one loaded.
        let reloaded = self.path.clone().map_or(Ok(()), |path| self.load(path));
        self.stars.insert(level.to_owned(), stars.max(self.stars(level)));
        let Some(path) = &self.path else { return reloaded };
        write::replace(path, &Tidy::new(VERSION).table("stars", &self.stars).finish())
            .map_err(|error| unsaved(&error))?;
        reloaded
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn loaded(path: &Path) -> (Progress, Result<(), String>) {
        let mut progress = Progress::default();
        let result = progress.load(path.to_owned());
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
        progress.earn("ford", 2).unwrap();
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
