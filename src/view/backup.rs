//! A player's stars, best plans and drafts as one file, to keep or to take to another browser or machine.

use std::{
    collections::{BTreeMap, HashSet},
    io,
};

use bevy::prelude::*;
use serde::Deserialize;

use super::{
    Action, Notice,
    play::{MOST_STARS, Progress, PuzzleId, Record, Records},
};
use crate::{
    level::{Document, Report, printable, write::RonWriter},
    platform::{DraftRecord, Store, TRANSFERS},
};

const VERSION: u32 = 2;
/// How many of the things that an import leaves out are named in its notice.
const MOST_NAMED: usize = 4;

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
    /// Since version 2.
    #[serde(default)]
    records: Vec<Record>,
}

pub(super) fn is_backup(document: &Document) -> bool {
    document.first_field_of(&["saved_stars", "map"]) == Some("saved_stars")
}

fn stored_drafts(store: &io::Result<Store>) -> Vec<String> {
    let Ok(store) = store else { return Vec::new() };
    store.all_drafts().unwrap_or_default().iter().rev().filter_map(|name| store.text(name)).collect()
}

fn export((progress, records): (&mut Progress, &mut Records), store: &io::Result<Store>) -> String {
    RonWriter::new(VERSION)
        .field("saved_stars", progress.all())
        .list("drafts", stored_drafts(store))
        .list("records", records.all())
        .finish()
}

/// Adds a backup to what is already stored, and replaces only what it betters. Stars that no daily puzzle and none of
/// `levels` could have earned are left out with their plans, and so are drafts that do not open.
pub(super) fn import(
    document: &Document,
    levels: &[String],
    (progress, records): (&mut Progress, &mut Records),
    store: &io::Result<Store>,
) -> Result<Notice, Report> {
    let backup = document.versioned_ron(VERSION, |backup: &Backup| backup.version);
    let Backup { saved_stars, drafts, records: mut plans, .. } =
        backup.map_err(|message| message.in_file(&document.name))?;
    let (mut stars, mut new_drafts, mut faults) = (Vec::new(), Vec::new(), Vec::new());
    for (level, count) in saved_stars {
        match count {
            _ if !levels.contains(&level) && !PuzzleId::is_key(&level) => {
                faults.push(format!("\"{:.40}\" is no level", printable(&level)));
            }
            0..=MOST_STARS => stars.push((level, count)),
            _ => faults.push(format!("{level} cannot have {count} stars")),
        }
    }
    plans.retain(|record| stars.iter().any(|(level, count)| *level == record.level && record.stars <= *count));
    let mut seen: HashSet<_> = stored_drafts(store).into_iter().collect();
    for (number, draft) in (1..).zip(drafts).filter(|(_, draft)| seen.insert(draft.clone())) {
        match DraftRecord::parse("", draft.as_bytes()).and_then(|record| record.source()?.read_draft()) {
            Ok(_) => new_drafts.push(draft),
            Err(_) => faults.push(format!("draft {number} cannot be read")),
        }
    }
    let words = format!("Imported. Levels with stars: {}. New drafts: {}.", stars.len(), new_drafts.len());
    let notice = if faults.is_empty() {
        Notice::plain(words)
    } else {
        let more =
            if faults.len() > MOST_NAMED { format!("; and {} more", faults.len() - MOST_NAMED) } else { String::new() };
        faults.truncate(MOST_NAMED);
        Notice::bad(format!("{words}\nLeft out: {}{more}.", faults.join("; ")))
    };
    let add = |draft: &String| {
        store
            .as_ref()
            .map_err(ToString::to_string)?
            .add_oldest_draft(draft)
            .map(drop)
            .map_err(|error| error.to_string())
    };
    let drafts_saved =
        new_drafts.iter().rev().try_for_each(add).map_err(|cause| format!("The drafts could not be saved: {cause}"));
    Ok(progress.add(stars).and(records.add(plans)).and(drafts_saved).map_or_else(Notice::bad, |()| notice))
}

fn download(action: On<Action>, mut progress: ResMut<Progress>, mut records: ResMut<Records>) {
    if let (Action::ExportSaves, Some(transfers)) = (*action, TRANSFERS) {
        (transfers.download)("escort-saves.ron", export((&mut progress, &mut records), &Store::open()).as_bytes());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn levels() -> Vec<String> {
        crate::level::builtin::campaign().map(str::to_owned).collect()
    }

    #[test]
    fn an_import_stores_only_stars_that_can_be_earned_and_drafts_that_open_and_names_the_rest() {
        let folder = tempfile::tempdir().unwrap();
        let store = || Ok(Store(folder.path().to_owned()));
        let good = include_str!("../../tests/v1/draft.ron");
        let text = RonWriter::new(VERSION)
            .table("saved_stars", [("ford", 9), ("nowhere", 1), ("pass", 2)])
            .list("drafts", ["junk", good, r#"(version: 2, name: "a.ron", level: "junk")"#, good])
            .finish();
        let file = Document { name: String::new(), text };
        let notice =
            import(&file, &levels(), (&mut Progress::new(store()), &mut Records::new(store())), &store()).unwrap();
        assert_eq!(*Progress::new(store()).all(), BTreeMap::from([("pass".to_owned(), 2)]));
        assert_eq!(stored_drafts(&store()), [good]);
        assert_eq!(
            notice.words,
            "Imported. Levels with stars: 1. New drafts: 1.\nLeft out: ford cannot have 9 stars; \
             \"nowhere\" is no level; draft 1 cannot be read; draft 3 cannot be read."
        );
    }

    #[test]
    fn an_export_has_the_stars_that_the_menus_show_and_the_drafts_that_were_set_aside() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store(folder.path().to_owned());
        store.write("progress.ron", r#"(version: 1, stars: {"ford": 9})"#).unwrap();
        store.write("draft-1.ron.damaged", "mine").unwrap();
        let text = export((&mut Progress::new(Ok(store.clone())), &mut Records::new(Ok(store.clone()))), &Ok(store));
        let backup =
            Document { name: String::new(), text }.versioned_ron(VERSION, |backup: &Backup| backup.version).unwrap();
        assert_eq!((backup.saved_stars["ford"], backup.drafts), (3, vec!["mine".to_owned()]));
    }

    #[test]
    fn best_plans_and_a_daily_puzzles_stars_go_from_one_store_to_another() {
        let folders = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let [from, to] = folders.each_ref().map(|folder| move || Ok(Store(folder.path().to_owned())));
        from().unwrap().write("records.ron", include_str!("../../tests/v1/records.ron")).unwrap();
        from().unwrap().write("progress.ron", r#"(version: 1, stars: {"ford": 3, "daily 12": 2})"#).unwrap();
        let text = export((&mut Progress::new(from()), &mut Records::new(from())), &from());
        let file = Document { name: String::new(), text };
        import(&file, &levels(), (&mut Progress::new(to()), &mut Records::new(to())), &to()).unwrap();
        assert_eq!(Progress::new(to()).all().get("daily 12"), Some(&2));
        assert_eq!(Records::new(to()).all().map(|record| record.ticks).collect::<Vec<_>>(), [2400, 2100]);
    }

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
            import(&file, &levels(), (&mut progress, &mut Records::new(store())), &store()).unwrap();
            file.text = export((&mut Progress::new(store()), &mut Records::new(store())), &store());
        }
        let backup = file.versioned_ron(VERSION, |backup: &Backup| backup.version).unwrap();
        assert_eq!(backup.saved_stars.into_values().collect::<Vec<_>>(), [3, 3]);
        assert_eq!((backup.drafts.len(), backup.drafts[1].as_str()), (2, "mine"));
    }
}
