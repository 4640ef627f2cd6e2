//! What a maker does at the editor's panels, and between the editor and the game.

use bevy::{prelude::Entity, window::WindowCloseRequested};

use super::{driver::Driver, *};
use crate::{
    platform::Store,
    view::{Action, Menu, Screen},
};

const CORNER: Cell = Cell::new(10, 1);

fn store() -> (tempfile::TempDir, Store) {
    let folder = tempfile::tempdir().unwrap();
    let store = Store(folder.path().to_owned());
    (folder, store)
}

fn editing(store: Option<&Store>, level: Option<&'static str>) -> Driver {
    let mut driver = Driver::start(store);
    if let Some(level) = level {
        driver.ask(Action::Open(level));
    }
    driver.edit();
    driver
}

#[test]
fn a_ground_that_the_level_no_longer_has_is_not_painted() {
    let ways: [(Option<&'static str>, &[&str]); 2] = [
        (Some("ford"), &["wheat", "New"]),
        (None, &["Ground of your own", "Add or reprice a symbol", "a  new", "wheat", "Undo"]),
    ];
    for (level, clicks) in ways {
        let (_folder, store) = store();
        let mut driver = editing(Some(&store), level);
        for label in clicks {
            driver.click(label);
        }
        driver.drag(CORNER, CORNER);

        let reloaded = editing(Some(&store), None);
        assert_eq!(reloaded.draft().level().map.get(CORNER), Some('#'));
        assert_eq!(reloaded.display().notice, "Your unsaved work is as you left it");
    }
}

#[test]
fn a_draft_that_cannot_be_read_is_not_said_to_be_back_and_its_text_can_be_copied() {
    let (_folder, store) = store();
    editing(Some(&store), None).drag(CORNER, CORNER);
    store.add_draft(r#"(version: 2, name: "mine.ron", level: "(version: 1, na")"#).unwrap();
    let mut driver = editing(Some(&store), None);
    assert_eq!(driver.display().notice, "A draft could not be read. Its text is under Drafts.");
    driver.click("Drafts");
    driver.click("Copy its text");
    assert_eq!(driver.display().clipboard, "(version: 1, na");
    driver.click("Discard");
    driver.click("Discard for good");
    assert_eq!(store.all_drafts().unwrap(), ["draft-1.ron"]);
}

/// Paints a new level, play-tests it, and leaves by the title for The Ford.
fn from_a_test_to_the_ford(store: Option<&Store>) -> Driver {
    let mut driver = editing(store, None);
    driver.drag(CORNER, CORNER);
    driver.click("Play-test (E)");
    assert!(!driver.is_editing());
    driver.ask(Action::Go(Screen::Title, Menu::Main));
    driver.ask(Action::Open("ford"));
    driver
}

#[test]
fn after_a_test_is_left_by_the_title_the_level_being_played_is_edited_and_the_draft_is_kept() {
    let (_folder, store) = store();
    let mut driver = from_a_test_to_the_ford(Some(&store));
    driver.edit();
    assert_eq!(*driver.draft().level(), Source::new("ford").read().unwrap());
    driver.click("Leave");
    driver.edit();
    assert_eq!((driver.draft().level().name.as_str(), driver.draft().level().map.get(CORNER)), ("My level", Some('#')));
}

#[test]
fn a_draft_that_no_store_holds_gives_way_to_another_level_only_when_its_maker_says() {
    for (answer, name) in [("Cancel", "My level"), ("Discard them", "The Ford")] {
        let mut driver = from_a_test_to_the_ford(None);
        driver.edit();
        driver.click(answer);
        assert_eq!(driver.draft().level().name, name);
    }
}

#[test]
fn closing_the_window_on_another_level_asks_about_the_draft() {
    let (_folder, store) = store();
    let mut driver = from_a_test_to_the_ford(Some(&store));
    driver.0.world_mut().write_message(WindowCloseRequested { window: Entity::PLACEHOLDER });
    (0..2).for_each(|_| driver.settle());
    driver.click("Cancel");
    assert_eq!(driver.draft().level().name, "My level");
}

#[test]
fn a_gates_events_follow_its_name_and_go_with_it() {
    let text = r#"(version: 1, name: "", map: ["..."], gates: [(name: "a", at: (0, 0)), (name: "b", at: (2, 0))],
        events: [(what: OpenGate("a")), (what: OpenGate("b")), (what: ShutGate("a")), (what: OpenGate("c"))])"#;
    let mut driver = editing(None, None);
    driver.offer(Source::holding(Document::pasted(text).unwrap()));
    driver.click("Select (V)");
    driver.drag(Cell::default(), Cell::default());
    let names = |driver: &Driver| {
        let level = driver.draft().level();
        let events = level.events.iter().filter_map(|event| event.what.gate());
        level.gates.iter().map(|gate| gate.name.as_str()).chain(["|"]).chain(events).collect::<Vec<_>>().join(" ")
    };
    // The first two pass through a name that another gate has, and one that an event wants. The rest are not taken.
    for (typed, name) in [("bridge", "bridge"), ("cut", "cut"), ("b", "cut"), ("", "cut")] {
        driver.click("A name, for events");
        driver.retype(typed);
        assert_eq!(names(&driver), format!("{name} b | {name} b {name} c"));
    }
    driver.click("Undo");
    assert_eq!(names(&driver), "bridge b | bridge b bridge c");
    driver.click("Remove (Delete)");
    assert_eq!(names(&driver), "b | b c");
}

#[test]
fn a_half_made_level_that_is_dropped_on_the_game_opens_in_the_editor() {
    let (_folder, store) = store();
    let mut driver = Driver::start(Some(&store));
    driver.ask(Action::Open("ford"));
    let text = r#"(version: 1, name: "The King's Rest: 2/3", map: ["..."], convoys: [(depot: (0, 0))])"#.to_owned();
    driver.offer(Source::holding(Document { name: "a.ron".to_owned(), text }));
    assert!(driver.is_editing());
    assert_eq!(driver.draft().file_name(), "the-kings-rest-2-3.ron");
}

#[test]
fn a_draft_that_is_chosen_on_the_title_opens_and_knows_its_age() {
    let (_folder, store) = store();
    for level in ["ford", "sentry"] {
        editing(Some(&store), Some(level)).drag(CORNER, CORNER);
    }
    let (number, oldest) = store.draft_records().last().unwrap();
    let mut driver = Driver::start(Some(&store));
    driver.ask(Action::Draft(number));
    assert_eq!((driver.is_editing(), driver.draft().level().name.as_str()), (true, "The Ford"));
    assert_eq!((oldest.age().as_str(), store.drafts().unwrap().len()), ("Just now", 2));
}
