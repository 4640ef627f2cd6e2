//! Drafts in files and in the store.

use std::fs;

use super::*;
use crate::{editor::autosave::Autosave, platform::Store};

const ENCODINGS: [fn(&str) -> Vec<u8>; 6] = [
    |text| text.into(),
    |text| text.replace('\n', "\r\n").into(),
    |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
    |text| text.replace('\n', "\r").into(),
    |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect(),
];

#[test]
fn a_download_and_a_new_file_keep_the_encoding_and_line_ends_even_after_a_reload() {
    for encode in ENCODINGS {
        let folder = tempfile::tempdir().unwrap();
        let restart = || Autosave::new(Ok(Store(folder.path().to_owned())));
        let mut draft = Draft::open(Some(&Source::of_bytes("a.ron".to_owned(), &encode(BY_HAND)).unwrap())).unwrap();
        draft.edit().name.push('!');
        restart().keep(&draft).unwrap();
        let mut recovered = recover(&mut restart(), &Draft::open(None).unwrap()).unwrap();
        let path = folder.path().join("new.ron");
        recovered.save(path.clone()).unwrap();
        let reopened = Draft::open(Some(&Source::new(&path))).unwrap();
        for bytes in [draft.bytes(), recovered.bytes(), fs::read(path).unwrap(), reopened.bytes()] {
            assert_eq!(bytes, encode(&BY_HAND.replace("Gué", "Gué!")));
        }
    }
}

#[test]
fn saving_keeps_a_files_encoding_and_line_ends_and_notices_other_writers() {
    for encode in ENCODINGS {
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
    let names = || restart().others().map(|stored| stored.ok().unwrap().draft.level().name.clone()).collect::<Vec<_>>();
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

/// A draft as release 0.2 stored it, with a symbol that its level does not know.
const STRAY_WHEAT: &str = r#"(
    version: 2,
    name: "my-level.ron",
    origin: 1234567890123456789,
    level: "(\n    version: 1,\n    name: \"Wheat\",\n    map: [\n        \".w.\",\n    ],\n)\n",
)
"#;

#[test]
fn a_version_2_draft_opens_even_if_it_was_set_aside_and_is_stored_once_when_changed() {
    for name in ["draft-1.ron", "draft-1.ron.damaged", "draft--3.ron.damaged2"] {
        let folder = tempfile::tempdir().unwrap();
        let store = Store(folder.path().to_owned());
        store.write(name, STRAY_WHEAT).unwrap();
        let mut autosave = Autosave::new(Ok(store.clone()));
        let mut draft = recover(&mut autosave, &Draft::open(None).unwrap()).unwrap();
        assert_eq!((picture(&draft).as_str(), draft.saved), (".w.", Some(1_234_567_890_123_456_789)));
        draft.edit().name.push('!');
        autosave.keep(&draft).unwrap();
        assert_eq!(store.names().unwrap(), ["draft-1.ron"]);
    }
}

#[test]
fn a_draft_that_cannot_be_read_is_left_as_it_is_and_listed_with_its_text() {
    let ragged = r#"(version: 1, name: "", map: ["..", "."])"#;
    let wrapped = format!("(version: 2, name: \"mine.ron\", level: {ragged:?})");
    for (name, stored, text, cause) in [
        ("draft-1.ron", wrapped.as_bytes(), ragged, "row 1 has 1 cells"),
        ("draft-1.ron.damaged", wrapped.as_bytes(), ragged, "row 1 has 1 cells"),
        ("draft.ron", b"(version: 99, layers: [])", "(version: 99, layers: [])", "newer"),
        ("draft-2.ron", b"(version: 2, \xff", "(version: 2, \u{fffd}", "not UTF-8"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join(name), stored).unwrap();
        let (mut autosave, mut told) = (Autosave::new(Ok(Store(folder.path().to_owned()))), 0);
        assert!(autosave.earlier_work(&Draft::open(None).unwrap(), |_| told += 1).is_none() && told == 1);
        autosave.keep(&blank().unsaved()).unwrap();
        assert_eq!(fs::read(folder.path().join(name)).unwrap(), stored);

        let listed = autosave.others().next().unwrap().err().unwrap();
        assert!(listed.text == text && listed.cause.to_string().contains(cause), "{}", listed.cause);
        autosave.remove(&listed.file);
        assert_eq!(autosave.others().count(), 0);
    }
}
