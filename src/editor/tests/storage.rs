//! Drafts in files and in the store.

use std::fs;

use super::*;
use crate::{editor::autosave::Autosave, platform::Store};

#[test]
fn saving_keeps_a_files_encoding_and_line_ends_and_notices_other_writers() {
    let encodings: [fn(&str) -> Vec<u8>; 4] = [
        |text| text.into(),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| text.replace('\n', "\r").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for encode in encodings {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.ron");
        fs::write(&path, encode(BY_HAND)).unwrap();
        let mut draft = Draft::open(Some(&Source::new(&path))).unwrap();
        draft.edit().captain = Some(Cell::new(1, 0));
        draft.save(path.clone()).unwrap();
        assert_eq!(fs::read(&path).unwrap(), encode(&BY_HAND.replace("here", "here\n  captain: (1, 0),")));
        assert!(!draft.home.as_ref().unwrap().has_changed() && folder.path().read_dir().unwrap().count() == 1);

        fs::write(&path, BY_HAND).unwrap();
        assert!(draft.home.as_ref().unwrap().has_changed());
        draft.take_in(Draft::open(Some(&Source::new(&path))).unwrap());
        assert_eq!((draft.level().captain, draft.has_unsaved_changes()), (None, false));
        draft.undo();
        assert!(draft.level().captain.is_some() && draft.has_unsaved_changes());
    }
}

/// What an editor that opens this level takes up.
fn recover(autosave: &mut Autosave, opened: &Draft) -> Option<Draft> {
    let stored = autosave.earlier_work(opened, |trouble| panic!("{trouble}"))?;
    autosave.take_up(stored.file, &stored.draft);
    Some(stored.draft)
}

#[test]
fn no_level_and_no_second_editor_writes_over_anothers_draft() {
    let folder = tempfile::tempdir().unwrap();
    let restart = || Autosave::new(Ok(Store(folder.path().to_owned())));
    let open = |name: &str| Draft::open(Some(&Source::new(name))).unwrap();
    let rename = |autosave: &mut Autosave, draft: &mut Draft, name: &str| {
        name.clone_into(&mut draft.edit().name);
        autosave.keep(draft).unwrap();
    };
    let names = || restart().others().map(|stored| stored.unwrap().draft.level().name.clone()).collect::<Vec<_>>();
    let (mut first, mut second, mut ford) = (restart(), restart(), open("ford"));
    rename(&mut first, &mut ford, "a");
    rename(&mut restart(), &mut open("pass"), "b");
    rename(&mut first, &mut ford, "c");
    assert!(names() == ["c", "b"] && recover(&mut restart(), &open("market")).is_none());
    assert_eq!(recover(&mut restart(), &open("pass")).unwrap().level().name, "b");

    let mut same = recover(&mut second, &open("ford")).unwrap();
    rename(&mut second, &mut same, "d");
    rename(&mut first, &mut ford, "e");
    assert_eq!(names(), ["e", "d", "b"]);
    second.discard();
    assert_eq!(names(), ["e", "b"]);

    recover(&mut second, &open("ford")).unwrap();
    second.discard();
    first.store_again_if_gone();
    assert_eq!(names(), ["b", "e"]);
}

#[test]
fn unsaved_work_on_a_file_comes_back_with_its_notes_and_its_file() {
    let folder = tempfile::tempdir().unwrap();
    let (path, restart) = (folder.path().join("a.ron"), || Autosave::new(Ok(Store(folder.path().to_owned()))));
    fs::write(&path, BY_HAND).unwrap();
    let (mut draft, mut autosave) = (Draft::open(Some(&Source::new(&path))).unwrap(), restart());
    draft.edit().name.push('!');
    autosave.keep(&draft).unwrap();
    let recovered = recover(&mut restart(), &Draft::open(None).unwrap()).unwrap();
    assert_eq!((recovered.text(), recovered.home.unwrap().path), (BY_HAND.replace("Gué", "Gué!"), path.clone()));
    draft.save(path).unwrap();
    autosave.keep(&draft).unwrap();
    assert!(recover(&mut restart(), &Draft::open(None).unwrap()).is_none());
}

#[test]
fn a_draft_saved_with_things_out_of_place_opens_again() {
    let folder = tempfile::tempdir().unwrap();
    let source = Source::new(folder.path().join("new.ron"));
    let mut draft = Draft::open(Some(&source)).unwrap();
    area::reframe(draft.edit(), Area::between(Cell::default(), Cell::new(2, 2)));
    draft.save(source.path.clone()).unwrap();
    assert!(source.read().is_err());
    assert_eq!(Draft::open(Some(&source)).unwrap().level(), draft.level());
}

#[test]
fn a_draft_with_no_file_comes_back_until_it_is_discarded() {
    let folder = tempfile::tempdir().unwrap();
    let restart = || Autosave::new(Ok(Store(folder.path().to_owned())));
    let (mut autosave, mut draft) = (restart(), blank());
    autosave.keep(&draft).unwrap();
    assert!(recover(&mut restart(), &Draft::open(None).unwrap()).is_none(), "an untouched level is not worth keeping");

    (draft.edit().name, draft.edit().king) = ("\"Half\" made\n".to_owned(), Some(Cell::new(99, 99)));
    autosave.keep(&draft).unwrap();
    restart().discard();
    let mut later = restart();
    let recovered = recover(&mut later, &Draft::open(None).unwrap()).unwrap();
    assert_eq!((recovered.level(), recovered.has_unsaved_changes()), (draft.level(), true));
    later.discard();
    assert!(recover(&mut restart(), &Draft::open(None).unwrap()).is_none());
}

#[test]
fn a_version_1_draft_opens() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("draft.ron"), include_str!("../../../tests/v1/draft.ron")).unwrap();
    let draft = recover(&mut Autosave::new(Ok(Store(folder.path().to_owned()))), &Draft::open(None).unwrap()).unwrap();
    assert_eq!((picture(&draft).as_str(), draft.suggested.to_str()), (".#./...", Some("mine.ron")));
}

#[test]
fn stored_digests_do_not_depend_on_the_rust_release() {
    assert_eq!(crate::editor::draft::digest("foobar"), 0x8594_4171_f739_67e8);
}
