//! What the editor asks before it saves, opens or loses anything.

use bevy::prelude::*;
use bevy_egui::egui::Ui;

use super::{Draft, file::Home, file_bar::FileBar, file_dialog::FileDialog, import::Import};
use crate::level::{Form, Report, Source};

#[derive(Resource, Default)]
pub(super) struct Asking(pub Option<Question>);

impl Asking {
    pub fn is_idle(&self) -> bool {
        self.0.is_none()
    }
}

pub(super) enum Question {
    SaveAs(FileDialog),
    Open(FileDialog),
    Import(Box<Import>),
    Overwrite(Home),
    /// The file has become this, and the draft has changed too.
    Conflict(Box<Draft>),
    Discard(Departure),
}

/// Something that puts an end to the draft.
pub(super) enum Departure {
    Open(Box<Draft>),
    Title,
    Quit,
}

/// What the editor starts with.
pub(crate) struct Opening(Draft, Option<Import>);

impl Opening {
    pub fn of(source: Option<&Source>) -> Result<Self, Report> {
        let import = source.and_then(Import::of).transpose()?;
        Ok(Self(Draft::open(source.filter(|_| import.is_none()))?, import))
    }

    pub fn begin(self, world: &mut World) {
        world.insert_resource(self.0);
        world.insert_resource(Asking(self.1.map(|import| Question::Import(Box::new(import)))));
    }
}

impl FileBar<'_, '_> {
    pub(super) fn ask(&mut self, ui: &mut Ui, draft: &mut Draft, mut question: Question) {
        let (words, yes, no) = match &question {
            Question::SaveAs(_) => ("Save the level as".to_owned(), "Save", "Cancel"),
            Question::Open(_) => ("Open a file, or type the name of a built-in level".to_owned(), "Open", "Cancel"),
            Question::Import(_) => (
                "Every cell starts as grass. Choose a ground for what is not: lower rows win.".to_owned(),
                "Import",
                "Cancel",
            ),
            Question::Overwrite(home) => {
                (format!("{} has changed on disk, or is another file.", home.path.display()), "Replace it", "Cancel")
            }
            Question::Conflict(_) => (
                "The file has changed on disk, and so has your draft.".to_owned(),
                "Take the file (Undo brings yours back)",
                "Keep mine",
            ),
            Question::Discard(_) => {
                (format!("{:.60} has unsaved changes.", draft.level().name), "Discard them", "Cancel")
            }
        };
        ui.label(words);
        let mut entered = false;
        match &mut question {
            Question::SaveAs(dialog) | Question::Open(dialog) => entered = dialog.show(ui),
            Question::Import(import) => import.show(ui),
            _ => {}
        }
        let buttons = |ui: &mut Ui| {
            let save_first = matches!(question, Question::Discard(_)) && ui.button("Save first").clicked();
            let is_leaving = matches!(question, Question::Discard(Departure::Title | Departure::Quit));
            let shelved = is_leaving && self.autosave.holds(draft) && ui.button("Keep for later").clicked();
            (save_first, shelved, ui.button(yes).clicked() || entered, ui.button(no).clicked())
        };
        let (save_first, shelved, agreed, declined) = ui.horizontal(buttons).inner;
        match question {
            Question::Discard(departure) if save_first => {
                self.save_or_ask_where(draft, draft.home.clone());
                if !draft.has_unsaved_changes() {
                    self.go(draft, departure);
                }
            }
            Question::Discard(departure) if shelved => {
                self.autosave.shelve();
                self.go(draft, departure);
            }
            Question::SaveAs(dialog) if agreed && !dialog.typed().is_empty() => {
                let is_ron = Form::of(&dialog.path()).is_ok_and(|form| form == Form::Ron);
                let path = if is_ron { dialog.path() } else { dialog.path().with_added_extension("ron") };
                let own =
                    draft.home.clone().filter(|home| std::path::absolute(&home.path).is_ok_and(|own| own == path));
                self.save_if_safe(draft, own.unwrap_or(Home::new(path, None)));
            }
            Question::Open(dialog) if agreed && !dialog.typed().is_empty() => {
                let named = Some(Source::new(dialog.typed())).filter(|source| source.built_in().is_some());
                self.open(draft, Some(&named.unwrap_or_else(|| Source::new(dialog.path()))));
            }
            Question::Import(import) if agreed => self.depart(draft, Departure::Open(Box::new(import.into_draft()))),
            Question::Overwrite(home) if agreed => self.save(draft, home),
            Question::Conflict(theirs) if agreed => draft.take_in(*theirs),
            Question::Conflict(theirs) if declined => draft.home = theirs.home,
            Question::Discard(departure) if agreed => self.go(draft, departure),
            _ => self.asking.0 = (!declined).then_some(question),
        }
    }
}
