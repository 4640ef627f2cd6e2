//! Keeps unsaved work as it changes, so that it outlasts a reload, a kill or a crash. Each level has a draft of its
//! own.

use std::{io, path::PathBuf, time::Duration};

use bevy::{prelude::*, time::common_conditions::on_real_timer};
use serde::Deserialize;

use super::{Draft, file::DraftFile, questions::Asking};
use crate::{
    level::{Document, Report, Source, write::RonWriter},
    platform::{self, Incoming, Slot, Store, Unsaved},
    view::{Action, FrameSystems, Menu, Notice, Pointer, Screen},
};

const VERSION: u32 = 2;
/// How often the store is checked for the open draft.
const LOOK_EVERY: Duration = Duration::from_secs(2);

pub(super) fn plugin(app: &mut App) {
    let editing = in_state(Screen::Editor).and_then(resource_exists::<Draft>);
    let is_free = |asking: Res<Asking>| asking.is_idle();
    app.insert_resource(Autosave::new(Store::open()))
        .add_observer(take_back)
        .add_systems(
            Last,
            (|mut autosave: ResMut<Autosave>| autosave.store_again_if_gone()).run_if(on_real_timer(LOOK_EVERY)),
        )
        .add_systems(Update, (recover, keep).chain().after(FrameSystems::Act).run_if(editing).run_if(is_free));
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved {
    version: u32,
    name: PathBuf,
    #[serde(default)]
    home: Option<DraftFile>,
    /// The digest of the level as it was opened or last saved.
    #[serde(default)]
    origin: Option<u64>,
    /// A level file's text, with a version of its own.
    level: String,
}

impl Saved {
    fn open(mut self, name: &str) -> Result<Draft, Report> {
        self.home.iter_mut().filter(|_| self.version == 1).for_each(DraftFile::upgrade_from_version_1);
        let document = Document::from_reader(name.to_owned(), self.level.as_bytes())?;
        let mut draft = Draft::open(Some(&Source::holding(document)))?;
        (draft.home, draft.suggested, draft.saved) = (self.home, self.name, self.origin);
        Ok(draft)
    }
}

/// A file in the store, with its text as this editor last read or wrote it.
#[derive(Clone)]
pub(super) struct StoredFile {
    name: String,
    text: String,
}

pub(super) struct StoredDraft {
    pub file: StoredFile,
    pub draft: Draft,
}

#[derive(Resource)]
pub(super) struct Autosave {
    store: Result<Store, String>,
    /// Where the open draft is stored.
    file: Option<StoredFile>,
    /// The revision that was last offered to the store, and whether the store took it.
    last: Option<(u64, bool)>,
    /// Whether the store has been searched for earlier work on the open level.
    pub has_looked: bool,
}

impl Autosave {
    pub fn new(store: io::Result<Store>) -> Self {
        Self { store: store.map_err(|error| error.to_string()), file: None, last: None, has_looked: false }
    }

    pub fn holds(&self, draft: &Draft) -> bool {
        self.last == Some((draft.revision(), true))
    }

    /// Every stored draft but the open one, newest first. A draft that cannot be read gives an error message.
    pub fn others(&self) -> impl Iterator<Item = Result<StoredDraft, String>> {
        let names = self
            .store
            .iter()
            .flat_map(|store| store.drafts().unwrap_or_default().into_iter().map(move |name| (store, name)));
        let others = names.filter(|(_, name)| self.file.as_ref().is_none_or(|open| open.name != *name));
        others.filter_map(|(store, name)| load(store, name).transpose())
    }

    /// The newest stored draft of the same level as `opened`, or of any level if that is blank.
    pub fn earlier_work(&self, opened: &Draft, mut tell: impl FnMut(String)) -> Option<StoredDraft> {
        let file = |draft: &Draft| std::path::absolute(&draft.home.as_ref()?.path).ok();
        let is_same_level = |draft: &Draft| {
            file(draft) == file(opened)
                && (opened.home.is_some() || (opened.saved.is_some() && draft.saved == opened.saved))
        };
        let mut readable = self.others().filter_map(|stored| stored.map_err(&mut tell).ok());
        readable.find(|stored| opened.is_blank() || is_same_level(&stored.draft))
    }

    /// Makes a stored draft the open one.
    pub fn take_up(&mut self, file: StoredFile, draft: &Draft) {
        (self.file, self.last, self.has_looked) = (Some(file), Some((draft.revision(), true)), true);
    }

    /// Stores the draft if it has changed. Only the first of consecutive failures is returned as an error.
    pub fn keep(&mut self, draft: &Draft) -> Result<(), String> {
        if !draft.has_unsaved_changes() {
            self.discard();
        }
        if !draft.has_unsaved_changes() || self.last.is_some_and(|last| last.0 == draft.revision()) {
            return Ok(());
        }
        // The path is made absolute, since the editor may next be started in another folder.
        let home = draft.home.clone().and_then(|mut home| {
            home.path = std::path::absolute(&home.path).ok().filter(|path| path.to_str().is_some())?;
            Some(home)
        });
        let text = RonWriter::new(VERSION)
            .field("name", &draft.suggested.to_string_lossy())
            .optional("home", home)
            .optional("origin", draft.saved)
            .field("level", &draft.text());
        let text = text.finish();
        platform::hold_for_restart(Unsaved::Draft, || Some(text.clone()));
        let saved = self
            .write(text)
            .map_err(|cause| format!("Escort cannot keep your draft, which will last only until you quit: {cause}"));
        let was_told = matches!(self.last.replace((draft.revision(), saved.is_ok())), Some((_, false)));
        if was_told { Ok(()) } else { saved }
    }

    /// Stores the open draft. Its file is reused only if that is the newest and no other editor has changed it.
    fn write(&mut self, text: String) -> Result<(), Box<dyn std::error::Error>> {
        let store = self.store.clone()?;
        let newest = store.drafts()?.into_iter().next();
        let name = match self.file.as_ref().filter(|file| self.is_intact(file) && Some(&file.name) == newest.as_ref()) {
            Some(file) => store.write(&file.name, &text).map(|()| file.name.clone())?,
            None => store.add_draft(&text)?,
        };
        if let Some(old) = self.file.replace(StoredFile { name: name.clone(), text }).filter(|old| old.name != name) {
            self.remove(&old);
        }
        Ok(())
    }

    /// Another editor may have taken up the open draft, and then changed or discarded it.
    pub fn store_again_if_gone(&mut self) {
        if let Some(StoredFile { text, .. }) = self.file.clone().filter(|file| !self.is_intact(file))
            && let Ok(store) = &self.store
        {
            self.file = store.add_oldest_draft(&text).ok().map(|name| StoredFile { name, text });
            self.last = self.last.filter(|_| self.file.is_some());
        }
    }

    /// Makes a draft that was held over a restart the open one. A stored draft may be older, and must not replace it.
    pub fn take_back(&mut self, text: &str, draft: &Draft) {
        self.has_looked = true;
        let same = self.others().flatten().find(|stored| stored.file.text == text);
        if let Some(stored) = same {
            self.take_up(stored.file, draft);
        }
    }

    fn is_intact(&self, file: &StoredFile) -> bool {
        self.store.as_ref().is_ok_and(|store| store.text(&file.name).is_some_and(|text| text == file.text))
    }

    /// Removes a stored draft, unless another editor has changed it since it was read.
    pub fn remove(&self, file: &StoredFile) {
        if let Some(store) = self.store.as_ref().ok().filter(|_| self.is_intact(file)) {
            // If the removal fails, the draft is merely offered once more.
            let _ = store.remove(&file.name);
        }
    }

    /// Deletes the open draft from the store.
    pub fn discard(&mut self) {
        self.file.iter().for_each(|file| self.remove(file));
        self.shelve();
    }

    /// Lets go of the open draft, and leaves it in the store.
    pub fn shelve(&mut self) {
        self.file = None;
        if self.last.take().is_some() {
            platform::hold_for_restart(Unsaved::Draft, || None);
        }
    }
}

fn load(store: &Store, name: String) -> Result<Option<StoredDraft>, String> {
    let (text, mut slot) = (store.text(&name).unwrap_or_default(), Slot::new(Ok(store.clone()), &name, "a draft"));
    let Some(saved) = slot.load(VERSION, |saved: &Saved| saved.version)? else { return Ok(None) };
    let draft = saved.open(&name).map_err(|_| slot.set_aside())?;
    Ok(Some(StoredDraft { file: StoredFile { name, text }, draft }))
}

/// Reopens the draft that was being edited when the game stopped, which the store may have failed to save.
fn take_back(incoming: On<Incoming>, mut commands: Commands, mut autosave: ResMut<Autosave>) {
    let Incoming::Held(Unsaved::Draft, text) = &*incoming else { return };
    let document = Document { name: "draft.ron".to_owned(), text: text.clone() };
    let saved =
        document.versioned_ron(VERSION, |saved: &Saved| saved.version).map_err(|why| why.in_file(&document.name));
    match saved.and_then(|saved| saved.open(&document.name)) {
        Ok(draft) => {
            autosave.take_back(text, &draft);
            commands.insert_resource(draft);
            commands.trigger(Action::Go(Screen::Editor, Menu::None));
        }
        Err(report) => commands.trigger(Notice::of(&report)),
    }
}

fn recover(mut commands: Commands, mut autosave: ResMut<Autosave>, mut draft: ResMut<Draft>) {
    if std::mem::replace(&mut autosave.has_looked, true) {
        return;
    }
    let Some(earlier) = autosave.earlier_work(&draft, |trouble| commands.trigger(Notice::bad(trouble))) else { return };
    autosave.take_up(earlier.file, &earlier.draft);
    // Not as a step of undo: one key would then take back all of the work, and with it the stored draft.
    *draft = earlier.draft;
    commands.trigger(Notice::plain("Your unsaved work is as you left it"));
}

fn keep(mut commands: Commands, mut autosave: ResMut<Autosave>, draft: Res<Draft>, pointer: Res<Pointer>) {
    if !pointer.is_down
        && let Err(trouble) = autosave.keep(&draft)
    {
        commands.trigger(Notice::bad(trouble));
    }
}
