//! Keeps a draft that has no file, so that it outlasts a reload or a crash.

use std::{io, path::PathBuf};

use bevy::prelude::*;
use serde::Deserialize;

use super::{Draft, file_bar::Asking};
use crate::{
    level::{Document, Level, Source, write::Tidy},
    platform::{Slot, Store},
    view::{Notice, Pointer, Screen, Stage},
};

const VERSION: u32 = 1;

pub(super) fn plugin(app: &mut App) {
    let editing = in_state(Screen::Editor).and_then(resource_exists::<Draft>);
    app.insert_resource(Autosave::new(Store::open()))
        .add_systems(Update, (recover, keep).chain().after(Stage::Act).run_if(editing));
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved {
    version: u32,
    name: PathBuf,
    /// A level file's text, with a version of its own.
    level: String,
}

#[derive(Resource)]
pub(super) struct Autosave {
    slot: Slot,
    /// The open draft as it was last offered to the store, and whether the store took it.
    last: Option<(Level, bool)>,
    /// Whether the store has been asked for a draft from before.
    has_looked: bool,
}

impl Autosave {
    pub fn new(store: io::Result<Store>) -> Self {
        Self { slot: Slot::new(store, "draft.ron", "your draft"), last: None, has_looked: false }
    }

    pub fn holds(&self, draft: &Draft) -> bool {
        self.last.as_ref().is_some_and(|(level, is_stored)| *is_stored && *level == draft.level)
    }

    /// A draft that is stored and is not the open one.
    pub fn recover(&mut self) -> Result<Option<Draft>, String> {
        if std::mem::replace(&mut self.has_looked, true) {
            return Ok(None);
        }
        let Some(saved) = self.slot.load(VERSION, |saved: &Saved| saved.version)? else { return Ok(None) };
        let document = Document { name: "draft.ron".to_owned(), text: saved.level };
        let level = Source::holding(document).read_draft().map_err(|_| self.slot.set_aside())?;
        self.last = Some((level.clone(), true));
        Ok(Some(Draft::recovered(level, saved.name)))
    }

    /// Stores the draft if it has changed. Of a run of failures, only the first is told.
    pub fn keep(&mut self, draft: &Draft) -> Result<(), String> {
        if draft.home.is_some() {
            self.discard();
            return Ok(());
        }
        if self.last.as_ref().map_or(!draft.has_unsaved_changes(), |last| last.0 == draft.level) {
            return Ok(());
        }
        let text =
            Tidy::new(VERSION).field("name", &draft.suggested.to_string_lossy()).field("level", &draft.level.to_ron());
        let saved = self.slot.save(&text.finish());
        let was_told = matches!(self.last.replace((draft.level.clone(), saved.is_ok())), Some((_, false)));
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
    match if draft.home.is_none() { autosave.recover() } else { Ok(None) } {
        Ok(None) => {}
        Ok(Some(recovered)) => {
            let wanted = std::mem::replace(&mut *draft, recovered);
            if !wanted.is_blank() {
                asking.whether_to_open(wanted);
            }
            commands.trigger(Notice::plain("Your draft is as you left it"));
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
