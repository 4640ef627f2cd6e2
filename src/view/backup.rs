//! A player's stars and drafts as one file, to keep or to take to another browser or machine.

use std::{collections::BTreeMap, io};

use bevy::prelude::*;
use serde::Deserialize;

use super::{Action, Notice, play::Progress};
use crate::{
    level::{Document, Report, write::RonWriter},
    platform::{Store, TRANSFERS},
};

const VERSION: u32 = 1;

pub(super) fn plugin(app: &mut App) {
    app.add_observer(download);
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Backup {
    version: u32,
    saved_stars: BTreeMap<String, u8>,
    /// The texts of the stored drafts, oldest first. Each has its own version number.
    #[serde(default)]
    drafts: Vec<String>,
}

pub(super) fn is_backup(document: &Document) -> bool {
    document.first_field_of(&["saved_stars", "map"]) == Some("saved_stars")
}

fn stored_drafts(store: &io::Result<Store>) -> Vec<String> {
    let Ok(store) = store else { return Vec::new() };
    store.all_drafts().unwrap_or_default().iter().rev().filter_map(|name| store.text(name)).collect()
}

fn export(progress: &mut Progress, store: &io::Result<Store>) -> String {
    RonWriter::new(VERSION).field("saved_stars", progress.all()).list("drafts", stored_drafts(store)).finish()
}

/// Adds a backup's stars and drafts to those already stored, and replaces nothing.
pub(super) fn import(
    document: &Document,
    progress: &mut Progress,
    store: &io::Result<Store>,
) -> Result<Notice, Report> {
    let backup = document.versioned_ron(VERSION, |backup: &Backup| backup.version);
    let Backup { saved_stars, mut drafts, .. } = backup.map_err(|message| message.in_file(&document.name))?;
    let here = stored_drafts(store);
    drafts.retain(|draft| !here.contains(draft));
    let words = format!("Imported. Levels with stars: {}. New drafts: {}.", saved_stars.len(), drafts.len());
    let add = |draft: &String| {
        store
            .as_ref()
            .map_err(ToString::to_string)?
            .add_oldest_draft(draft)
            .map(drop)
            .map_err(|error| error.to_string())
    };
    let drafts_saved =
        drafts.iter().rev().try_for_each(add).map_err(|cause| format!("The drafts could not be saved: {cause}"));
    Ok(progress.add(saved_stars).and(drafts_saved).map_or_else(Notice::bad, |()| Notice::plain(words)))
}

fn download(action: On<Action>, mut progress: ResMut<Progress>) {
    if let (Action::ExportSaves, Some(transfers)) = (*action, TRANSFERS) {
        (transfers.download)("escort-saves.ron", export(&mut progress, &Store::open()).as_bytes());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_1_backup_adds_to_what_is_there_however_often_it_is_imported_and_is_exported_again() {
        let folder = tempfile::tempdir().unwrap();
        let store = || Ok(Store(folder.path().to_owned()));
        let mut progress = Progress::new(store());
        progress.add([("ford".to_owned(), 1), ("pass".to_owned(), 3)]).unwrap();
        store().unwrap().add_draft("mine").unwrap();

        let mut file = Document { name: String::new(), text: include_str!("../../tests/v1/backup.ron").to_owned() };
        for _ in 0..2 {
            assert!(is_backup(&file));
            import(&file, &mut progress, &store()).unwrap();
            file.text = export(&mut Progress::new(store()), &store());
        }
        let backup = file.versioned_ron(VERSION, |backup: &Backup| backup.version).unwrap();
        assert_eq!(backup.saved_stars.into_values().collect::<Vec<_>>(), [3, 3]);
        assert_eq!((backup.drafts.len(), backup.drafts[1].as_str()), (2, "mine"));
    }
}
