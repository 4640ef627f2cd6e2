//! A seeded monkey at the editor's own panels. Whatever it does, what is stored opens again and nothing is lost.

use std::collections::BTreeSet;

use bevy_egui::egui::accesskit::Role;

use super::{
    driver::{Driver, Widget},
    *,
};
use crate::{
    editor::{autosave::Autosave, questions::Asking},
    platform::Store,
    view::{Action, Menu, Screen},
};

const SEEDS: u64 = 8;
const STEPS: u32 = 200;
/// These need a file dialog, the system's clipboard or a long time, and change nothing in the draft.
const LEFT_ALONE: [&str; 5] = ["Save", "Save as", "Save first", "Share", "Solve"];
/// Clicks that lead to something new, which a fair choice among all the widgets would seldom make.
const HABITS: [&[&str]; 9] = [
    &["Undo"],
    &["Undo", "Undo", "Redo"],
    &["New", "Keep for later"],
    &["Drafts"],
    &["Play-test (E)"],
    &["wheat"],
    &["Ground of your own", "Add or reprice a symbol", "a  new", "wheat"],
    &["Kinds of walker", "+ barge"],
    &["Everything on the map"],
];
const AREA_BUTTONS: [&str; 6] = ["Cut", "Copy", "Paste", "Mirror", "Flip", "Crop to it"];
const LEVELS: [&str; 6] = ["ford", "harvest", "sluice", "curfew", "crown", "wagon"];
const TEXTS: [&str; 12] = ["", "0", "1", "2", "-1", "0.05", "7", "nan", "1e99", "a", "\"\\é", "// §"];

fn tools() -> Vec<String> {
    let keyed = Tool::KEYED.map(|tool| tool.2.to_owned());
    keyed.into_iter().chain(Kind::ALL.map(|kind| format!("+ {kind:?}"))).collect()
}

struct Monkey {
    dice: Dice,
    store: Store,
    driver: Driver,
    /// The widgets that the last click brought up, such as those of a dialog or a menu.
    fresh: Vec<Widget>,
    clicked: BTreeSet<String>,
}

impl Monkey {
    fn pick<'a>(&mut self, widgets: impl IntoIterator<Item = &'a Widget>) -> Option<Widget> {
        let widgets: Vec<_> = widgets.into_iter().collect();
        self.dice.pick(&widgets).cloned()
    }

    fn click(&mut self, widget: &Widget) {
        // The bar's Open is a file dialog. The list of drafts has an Open too.
        let is_file_dialog = self.driver.display().widgets.iter().find(|other| other.label == "Open") == Some(widget);
        if is_file_dialog || LEFT_ALONE.contains(&widget.label.as_str()) {
            return;
        }
        let before = self.driver.display().widgets.clone();
        self.driver.press(widget);
        if matches!(widget.role, Role::TextInput | Role::MultilineTextInput | Role::SpinButton) {
            self.driver.retype(self.dice.pick(&TEXTS).unwrap());
        }
        self.fresh = self.driver.display().widgets.iter().filter(|now| !before.contains(now)).cloned().collect();
        self.clicked.insert(widget.label.clone());
        if !self.driver.is_editing() {
            self.driver.edit();
        }
    }

    fn click_if_shown(&mut self, label: &str) {
        if let Some(widget) = self.driver.display().widgets.iter().find(|widget| widget.label == label).cloned() {
            self.click(&widget);
        }
    }

    fn step(&mut self) {
        let (all, fresh) = (self.driver.display().widgets.clone(), std::mem::take(&mut self.fresh));
        let [from, to] = [(); 2].map(|()| self.dice.cell(&self.driver.draft().level().map));
        let is_asked = !self.driver.0.world().resource::<Asking>().is_idle();
        let level = self.dice.pick(&LEVELS).unwrap();
        let widget = match self.dice.below(100) {
            chance if !fresh.is_empty() && (is_asked || chance % 2 == 0) => self.pick(&fresh),
            0..25 => self.pick(&all),
            25..45 => {
                let habit = self.dice.pick(&HABITS).unwrap();
                return habit.iter().for_each(|label| self.click_if_shown(label));
            }
            45..55 => {
                let button = self.dice.pick(&AREA_BUTTONS).unwrap();
                self.click_if_shown("Area (M)");
                self.driver.drag(from, to);
                return self.click_if_shown(button);
            }
            55..80 => {
                let tool = &tools()[self.dice.below(tools().len() as u32) as usize];
                self.click_if_shown(tool);
                return self.driver.drag(from, to);
            }
            80..88 => return self.driver.drag(from, to),
            88..91 => return self.driver.right_click(from),
            91..94 => {
                let copied = Document::pasted(&self.driver.display().clipboard);
                return copied.into_iter().for_each(|copied| self.driver.offer(Source::holding(copied)));
            }
            94..96 => {
                self.driver.offer(Source::new(level));
                self.fresh = self.driver.display().widgets.iter().filter(|now| !all.contains(now)).cloned().collect();
                return;
            }
            96..98 => return self.play_and_edit(level),
            _ => return self.reload(),
        };
        if let Some(widget) = widget {
            self.click(&widget);
        }
    }

    fn stored_texts(&self) -> BTreeSet<String> {
        let autosave = Autosave::new(Ok(self.store.clone()));
        let stored = autosave.others().map(|stored| stored.unwrap_or_else(|bad| panic!("{}\n{}", bad.cause, bad.text)));
        stored.map(|stored| stored.draft.text()).collect()
    }

    fn play_and_edit(&mut self, level: &'static str) {
        let before = self.stored_texts();
        self.driver.ask(Action::Go(Screen::Title, Menu::Main));
        self.driver.ask(Action::Open(level));
        self.driver.edit();
        assert_eq!(self.stored_texts(), before);
    }

    fn reload(&mut self) {
        let draft = self.driver.draft();
        let (unsaved, before) = (draft.has_unsaved_changes().then(|| draft.text()), self.stored_texts());
        assert!(unsaved.is_none_or(|text| before.contains(&text)));
        self.driver = Driver::start(Some(&self.store));
        self.driver.edit();
        assert_eq!(self.stored_texts(), before);
        assert!(before.is_empty() || before.contains(&self.driver.draft().text()));
    }

    fn check(&self) {
        let (draft, errors) = (self.driver.draft(), self.driver.draft().level().errors());
        assert!(errors.iter().all(crate::level::Problem::is_of_a_draft), "{errors:?}");
        assert_eq!(opened(&draft.text()).level(), draft.level());
    }
}

#[test]
fn whatever_a_monkey_does_in_the_editor_opens_again() {
    let mut clicked = BTreeSet::new();
    for seed in 0..SEEDS {
        println!("seed {seed}");
        let folder = tempfile::tempdir().unwrap();
        let store = Store(folder.path().to_owned());
        let mut monkey =
            Monkey { dice: Dice::new(seed), driver: Driver::start(Some(&store)), store, fresh: Vec::new(), clicked };
        monkey.play_and_edit(LEVELS[seed as usize % LEVELS.len()]);
        for _ in 0..STEPS {
            monkey.step();
            monkey.check();
        }
        monkey.reload();
        clicked = monkey.clicked;
    }
    let missed: Vec<_> = tools()
        .into_iter()
        .chain(HABITS.concat().into_iter().chain(AREA_BUTTONS).map(str::to_owned))
        .filter(|label| !clicked.contains(label))
        .collect();
    assert_eq!(missed, [""; 0]);
}
