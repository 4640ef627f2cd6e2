use std::fs;

use super::{
    Draft,
    autosave::Autosave,
    things::{self, Kind},
    tools::{Tool, Toolbox},
};
use crate::{
    level::{Level, Map, Source},
    nav::{Cell, Portal},
    platform::Store,
};

fn blank() -> Draft {
    Draft::of(Level::new("Blank", Map::filled(5, 3, '.')), None, "blank.ron".into())
}

fn stroke(draft: &mut Draft, toolbox: &mut Toolbox, tool: Tool, from: (i32, i32), to: (i32, i32)) -> String {
    toolbox.tool = tool;
    toolbox.press(&mut draft.level, from.into());
    toolbox.drag_to(&mut draft.level, to.into());
    toolbox.release(&mut draft.level);
    draft.settle();
    picture(draft)
}

fn picture(draft: &Draft) -> String {
    draft.level.map.rows.iter().map(String::from_iter).collect::<Vec<_>>().join("/")
}

#[test]
fn each_stroke_is_one_step_of_undo_and_redo() {
    let (draft, toolbox) = (&mut blank(), &mut Toolbox::default());
    assert_eq!(stroke(draft, toolbox, Tool::Brush, (2, 0), (2, 2)), "..#../..#../..#..");
    toolbox.symbol = '~';
    assert_eq!(stroke(draft, toolbox, Tool::Fill, (4, 1), (4, 1)), "..#~~/..#~~/..#~~");
    assert_eq!(stroke(draft, toolbox, Tool::Rectangle, (1, 1), (0, 0)), "~~#~~/~~#~~/..#~~");
    (0..2).for_each(|_| draft.undo());
    assert_eq!(picture(draft), "..#../..#../..#..");
    draft.redo();
    assert_eq!(picture(draft), "..#~~/..#~~/..#~~");
    (0..9).for_each(|_| draft.undo());
    assert!(!draft.has_unsaved_changes());
}

#[test]
fn a_gate_makes_its_own_gap_in_a_wall() {
    let (draft, toolbox) = (&mut blank(), &mut Toolbox::default());
    stroke(draft, toolbox, Tool::Brush, (2, 0), (2, 2));
    assert_eq!(stroke(draft, toolbox, Tool::Place(Kind::Gate), (2, 1), (2, 1)), "..#../...../..#..");
    assert!(draft.level.errors().is_empty());
}

#[test]
fn things_are_placed_moved_and_removed() {
    let (draft, toolbox) = (&mut blank(), &mut Toolbox::default());
    stroke(draft, toolbox, Tool::Place(Kind::Portal), (0, 0), (4, 0));
    stroke(draft, toolbox, Tool::Select, (4, 0), (4, 2));
    assert_eq!(draft.level.portals, [Portal::new(Cell::new(0, 0), Cell::new(4, 2))]);
    for x in 1..4 {
        stroke(draft, toolbox, Tool::Place(Kind::Patrol), (x, 1), (x, 1));
    }
    stroke(draft, toolbox, Tool::Select, (2, 1), (2, 1));
    things::remove(&mut draft.level, toolbox.selected.unwrap());
    assert_eq!(draft.level.patrols[0].stops, [Cell::new(1, 1), Cell::new(3, 1)]);
}

#[test]
fn saving_keeps_a_hand_written_file_beside_the_new_one_and_notices_other_writers() {
    let folder = tempfile::tempdir().unwrap();
    let (path, by_hand) = (folder.path().join("a.ron"), "// Mine\n(version: 1, name: \"A\", map: [\"..\"])");
    fs::write(&path, by_hand).unwrap();
    let mut draft = Draft::open(Some(&Source::new(&path))).unwrap();
    let save = |draft: &mut Draft| draft.save(draft.home.clone().unwrap()).unwrap();

    assert!(save(&mut draft).ends_with("a.ron.orig"));
    assert_eq!(fs::read_to_string(path.with_added_extension("orig")).unwrap(), by_hand);
    draft.level.name = "B".to_owned();
    assert!(save(&mut draft).ends_with("a.ron"));
    assert_eq!(Source::new(&path).read().unwrap(), draft.level);

    assert!(!draft.home.as_ref().unwrap().has_changed());
    fs::write(&path, blank().level.to_ron()).unwrap();
    assert!(draft.home.as_ref().unwrap().has_changed());
    assert!(save(&mut draft).ends_with("a.ron.orig2"));
}

#[test]
fn a_draft_saved_with_things_out_of_place_opens_again() {
    let folder = tempfile::tempdir().unwrap();
    let source = Source::new(folder.path().join("new.ron"));
    let mut draft = Draft::open(Some(&source)).unwrap();
    super::paint::resize(&mut draft.level.map, 3, 3);
    draft.save(draft.home.clone().unwrap()).unwrap();
    assert!(source.read().is_err());
    assert_eq!(Draft::open(Some(&source)).unwrap().level, draft.level);
}

#[test]
fn a_draft_with_no_file_comes_back_until_it_is_discarded() {
    let folder = tempfile::tempdir().unwrap();
    let restart = || Autosave::new(Ok(Store(folder.path().to_owned())));
    let (mut autosave, mut draft) = (restart(), blank());
    autosave.keep(&draft).unwrap();
    assert!(restart().recover().unwrap().is_none(), "an untouched level is not worth keeping");

    (draft.level.name, draft.level.king) = ("\"Half\" made\n".to_owned(), Some(Cell::new(99, 99)));
    autosave.keep(&draft).unwrap();
    restart().discard();
    let mut later = restart();
    let recovered = later.recover().unwrap().unwrap();
    assert_eq!((&recovered.level, recovered.has_unsaved_changes()), (&draft.level, true));
    later.discard();
    assert!(restart().recover().unwrap().is_none());
}

#[test]
fn a_version_1_draft_opens() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("draft.ron"), include_str!("../../tests/v1/draft.ron")).unwrap();
    let draft = Autosave::new(Ok(Store(folder.path().to_owned()))).recover().unwrap().unwrap();
    assert_eq!((picture(&draft).as_str(), draft.suggested.to_str()), (".#./...", Some("mine.ron")));
}
