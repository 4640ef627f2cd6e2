//! What the editor asks before it saves, opens or loses anything.

use bevy::prelude::*;
use bevy_egui::egui::Ui;

use super::{
    Draft,
    autosave::{StoredDraft, Unreadable},
    file_bar::FileBar,
    import::Import,
};
use crate::{
    level::{Report, Source},
    platform::{DraftFile, FileDialog, TRANSFERS},
};

#[derive(Resource, Default)]
pub(super) struct Asking(pub Option<Question>);

impl Asking {
    pub fn is_idle(&self) -> bool {
        self.0.is_none()
    }
}

pub(super) enum Question {
    File {
        dialog: FileDialog,
        is_saving: bool,
    },
    Import(Box<Import>),
    Drafts(Vec<Result<StoredDraft, Box<Unreadable>>>),
    Overwrite(DraftFile),
    /// The file on disk has changed to this, while the draft has unsaved changes.
    Conflict(Box<Draft>),
    Discard(Departure),
}

/// An action that closes the open draft.
pub(super) enum Departure {
    Open(Box<Draft>),
    Resume(Box<StoredDraft>),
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
            Question::Drafts(_) => return self.list_drafts(ui, draft, question),
            Question::File { .. } => return,
            Question::Import(_) => ("Every cell starts as grass.".to_owned(), "Import", "Cancel"),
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
        if let Question::Import(import) = &mut question {
            import.show(ui);
        }
        let buttons = |ui: &mut Ui| {
            let is_leaving = matches!(question, Question::Discard(_));
            let save_first =
                is_leaving && ui.button(if TRANSFERS.is_some() { "Download first" } else { "Save first" }).clicked();
            let shelved = is_leaving && self.autosave.holds(draft) && ui.button("Keep for later").clicked();
            (save_first, shelved, ui.button(yes).clicked(), ui.button(no).clicked())
        };
        let (save_first, shelved, agreed, declined) = ui.horizontal(buttons).inner;
        match question {
            Question::Discard(departure) if save_first => {
                self.save_or_ask_where(draft, draft.home.clone());
                if TRANSFERS.is_some() {
                    self.asking.0 = Some(Question::Discard(departure));
                } else if !draft.has_unsaved_changes() {
                    self.go(draft, departure);
                }
            }
            Question::Discard(departure) if shelved && self.autosave.put_by(draft) => self.go(draft, departure),
            Question::Import(import) if agreed => self.depart(draft, Departure::Open(Box::new(import.into_draft()))),
            Question::Overwrite(home) if agreed => self.save(draft, home),
            Question::Conflict(theirs) if agreed => draft.take_in(*theirs),
            Question::Conflict(theirs) if declined => draft.home = theirs.home,
            Question::Discard(departure) if agreed => self.go(draft, departure),
            _ => self.asking.0 = (!declined).then_some(question),
        }
    }
}
