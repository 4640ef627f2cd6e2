//! Keeps unsaved work as it changes, so that it outlasts a reload, a kill or a crash.

use std::{io, path::PathBuf};

use bevy::prelude::*;
use serde::Deserialize;

use super::{
    Draft,
    file::Home,
    questions::{Asking, Departure, Question},
};
use crate::{
    level::{Document, Source, write::Tidy},
    platform::{Slot, Store},
    view::{Notice, Pointer, Screen, Stage},
};

const VERSION: u32 = 1;

pub(super) fn plugin(app: &mut App) {
    let editing = in_state(Screen::Editor).and_then(resource_exists::<Draft>);
    let is_free = |asking: Res<Asking>| asking.is_idle();
    app.insert_resource(Autosave::new(Store::open()))
        .add_systems(Update, (recover, keep).chain().after(Stage::Act).run_if(editing).run_if(is_free));
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved {
    version: u32,
    name: PathBuf,
    #[serde(default)]
    home: Option<Home>,
    /// A level file's text, with a version of its own.
    level: String,
}

#[derive(Resource)]
pub(super) struct Autosave {
    slot: Slot,
    /// The revision that was last offered to the store, and whether the store took it.
    last: Option<(u64, bool)>,
    /// Whether the store has been asked for a draft from before.
    has_looked: bool,
}

impl Autosave {
    pub fn new(store: io::Result<Store>) -> Self {
        Self { slot: Slot::new(store, "draft.ron", "your draft"), last: None, has_looked: false }
    }

    pub fn holds(&self, draft: &Draft) -> bool {
        self.last == Some((draft.revision(), true))
    }

    /// A draft that is stored and is not the open one.
    pub fn recover(&mut self) -> Result<Option<Draft>, String> {
        if std::mem::replace(&mut self.has_looked, true) {
            return Ok(None);
        }
        let Some(saved) = self.slot.load(VERSION, |saved: &Saved| saved.version)? else { return Ok(None) };
        let document = Document { name: "draft.ron".to_owned(), text: saved.level };
        let mut draft = Draft::open(Some(&Source::holding(document))).map_err(|_| self.slot.set_aside())?.unsaved();
        (draft.home, draft.suggested) = (saved.home, saved.name);
        self.last = Some((draft.revision(), true));
        Ok(Some(draft))
    }

    /// Stores the draft if it has changed. Of a run of failures, only the first is told.
    pub fn keep(&mut self, draft: &Draft) -> Result<(), String> {
        if !draft.has_unsaved_changes() {
            self.discard();
        }
        if !draft.has_unsaved_changes() || self.last.is_some_and(|last| last.0 == draft.revision()) {
            return Ok(());
        }
        // The editor may next be started in another folder.
        let home = draft.home.clone().and_then(|mut home| {
            home.path = std::path::absolute(&home.path).ok().filter(|path| path.to_str().is_some())?;
            Some(home)
        });
        let text = Tidy::new(VERSION)
            .field("name", &draft.suggested.to_string_lossy())
            .optional("home", home)
            .field("level", &draft.text());
        let saved = self.slot.save(&text.finish());
        let was_told = matches!(self.last.replace((draft.revision(), saved.is_ok())), Some((_, false)));
        if was_told { Ok(()) } else { saved }
    }

    /// Forgets the open draft. One that was stored earlier and never opened stays.
    pub fn discard(&mut self) {
        if self.last.take().is_some() {
            self.slot.clear();
        }
    }

    /// Lets go of the open draft, and leaves it in the store.
    pub fn shelve(&mut self) {
        (self.last, self.has_looked) = (None, false);
    }
}

/// There is room for one draft, so an earlier one is dealt with before another can take its place.
fn recover(
    mut commands: Commands,
    mut autosave: ResMut<Autosave>,
    mut draft: ResMut<Draft>,
    mut asking: ResMut<Asking>,
) {
    match autosave.recover() {
        Ok(None) => {}
        Ok(Some(recovered)) => {
            let file = |draft: &Draft| std::path::absolute(&draft.home.as_ref()?.path).ok();
            let wanted = std::mem::replace(&mut *draft, recovered);
            if file(&wanted).is_some() && file(&wanted) == file(&draft) {
                // Undo then goes back to the file as it is.
                let recovered = std::mem::replace(&mut *draft, wanted);
                draft.take_in(recovered);
            } else if !wanted.is_blank() {
                asking.0 = Some(Question::Discard(Departure::Open(Box::new(wanted))));
            }
            commands.trigger(Notice::plain("Your unsaved work is as you left it"));
        }
        Err(trouble) => commands.trigger(Notice::bad(trouble)),
    }
}

fn keep(mut commands: Commands, mut autosave: ResMut<Autosave>, draft: Res<Draft>, pointer: Res<Pointer>) {
    if !pointer.is_down
        && let Err(trouble) = autosave.keep(&draft)
    {
        commands.trigger(Notice::bad(trouble));
    }
}
