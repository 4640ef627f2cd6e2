//! Keeps unsaved work as it changes, so that it outlasts a reload, a kill or a crash. Each level has a draft of its
//! own.

use std::{io, path::PathBuf, time::Duration};

use bevy::{prelude::*, time::common_conditions::on_real_timer};

use super::{Draft, questions::Asking};
use crate::{
    level::Report,
    platform::{self, DraftFile, DraftRecord, Incoming, Store, Unsaved},
    view::{Action, FrameSystems, Menu, Notice, Pointer, Screen},
};

/// How often the store is checked for the open draft.
const LOOK_EVERY: Duration = Duration::from_secs(2);

pub(super) fn plugin(app: &mut App) {
    let editing = in_state(Screen::Editor).and_then(resource_exists::<Draft>);
    let is_free = |asking: Res<Asking>| asking.is_idle();
    app.init_resource::<Autosave>()
        .add_observer(take_back)
        .add_systems(
            Last,
            (|mut autosave: ResMut<Autosave>| autosave.store_again_if_gone()).run_if(on_real_timer(LOOK_EVERY)),
        )
        .add_systems(Update, (recover, keep).chain().after(FrameSystems::Act).run_if(editing).run_if(is_free));
}

impl Draft {
    fn of_record(mut record: DraftRecord) -> Result<Self, Report> {
        record.home.iter_mut().filter(|_| record.version == 1).for_each(DraftFile::upgrade_from_version_1);
        let mut draft = Self::open(Some(&record.source()?))?;
        (draft.home, draft.suggested, draft.saved) = (record.home, record.name, record.origin);
        Ok(draft)
    }

    fn record(&self) -> DraftRecord {
        // The path is made absolute, since the editor may next be started in another folder.
        let home = self.home.clone().and_then(|mut home| {
            home.path = std::path::absolute(&home.path).ok().filter(|path| path.to_str().is_some())?;
            Some(home)
        });
        DraftRecord {
            home,
            origin: self.saved,
            style: self.style,
            changed: Some(platform::now()),
            ..DraftRecord::new(self.suggested.clone(), self.text())
        }
    }
}

/// A file in the store, with what it held when this editor last read or wrote it.
#[derive(Clone)]
pub(super) struct StoredFile {
    name: String,
    bytes: Vec<u8>,
}

pub(super) struct StoredDraft {
    pub file: StoredFile,
    pub draft: Draft,
    /// How long ago it was changed, in words.
    pub age: String,
}

/// A stored draft that does not open. It stays in the store until its owner discards it.
pub(super) struct Unreadable {
    pub file: StoredFile,
    pub cause: Report,
    /// Where the draft is stored, in words for the player.
    pub place: String,
    /// The level's text and the name of its file or, if those cannot be got at, all that is stored.
    pub text: String,
    pub suggested: PathBuf,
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

impl Default for Autosave {
    fn default() -> Self {
        Self::new(Store::open())
    }
}

impl Autosave {
    pub fn new(store: io::Result<Store>) -> Self {
        Self { store: store.map_err(|error| error.to_string()), file: None, last: None, has_looked: false }
    }

    pub fn holds(&self, draft: &Draft) -> bool {
        self.last == Some((draft.revision(), true))
    }

    /// Every stored draft but the open one, newest first.
    pub fn others(&self) -> impl Iterator<Item = Result<StoredDraft, Box<Unreadable>>> {
        let names = self
            .store
            .iter()
            .flat_map(|store| store.all_drafts().unwrap_or_default().into_iter().map(move |name| (store, name)));
        let others = names.filter(|(_, name)| self.file.as_ref().is_none_or(|open| open.name != *name));
        others.filter_map(|(store, name)| load(store, name))
    }

    /// The stored draft with this number, unless it is the open one.
    pub fn numbered(&self, number: i64) -> Option<StoredDraft> {
        let store = self.store.as_ref().ok()?;
        let name = store.draft_name(number).filter(|name| self.file.as_ref().is_none_or(|open| open.name != *name))?;
        load(store, name)?.ok()
    }

    /// The newest stored draft of the same level as `opened`, or of any level if that is blank. `tell` is given the
    /// fault of each newer draft that cannot be read.
    pub fn earlier_work(&self, opened: &Draft, mut tell: impl FnMut(Report)) -> Option<StoredDraft> {
        let file = |draft: &Draft| std::path::absolute(&draft.home.as_ref()?.path).ok();
        let is_same_level = |draft: &Draft| {
            file(draft) == file(opened)
                && (opened.home.is_some() || (opened.saved.is_some() && draft.saved == opened.saved))
        };
        let mut readable = self.others().filter_map(|stored| stored.map_err(|unreadable| tell(unreadable.cause)).ok());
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
        let text = draft.record().to_ron();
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
        if let Some(old) =
            self.file.replace(StoredFile { name: name.clone(), bytes: text.into() }).filter(|old| old.name != name)
        {
            self.remove(&old);
        }
        Ok(())
    }

    /// Another editor may have taken up the open draft, and then changed or discarded it.
    pub fn store_again_if_gone(&mut self) {
        if let Some(StoredFile { bytes, .. }) = self.file.clone().filter(|file| !self.is_intact(file))
            && let Ok(store) = &self.store
        {
            self.file =
                store.add_oldest_draft(&String::from_utf8_lossy(&bytes)).ok().map(|name| StoredFile { name, bytes });
            self.last = self.last.filter(|_| self.file.is_some());
        }
    }

    /// Makes a draft that was held over a restart the open one. A stored draft may be older, and must not replace it.
    pub fn take_back(&mut self, text: &str, draft: &Draft) {
        self.has_looked = true;
        let same = self.others().flatten().find(|stored| stored.file.bytes == text.as_bytes());
        if let Some(stored) = same {
            self.take_up(stored.file, draft);
        }
    }

    fn is_intact(&self, file: &StoredFile) -> bool {
        self.store.as_ref().is_ok_and(|store| store.bytes(&file.name).as_ref() == Some(&file.bytes))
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

    /// Lets go of the open draft if the store holds all of its unsaved work, and returns whether it does.
    pub fn put_by(&mut self, draft: &Draft) -> bool {
        self.store_again_if_gone();
        let is_safe = self.keep(draft).is_ok() && (!draft.has_unsaved_changes() || self.holds(draft));
        if is_safe {
            self.shelve();
        }
        is_safe
    }

    /// Lets go of the open draft, and leaves it in the store.
    fn shelve(&mut self) {
        self.file = None;
        if self.last.take().is_some() {
            platform::hold_for_restart(Unsaved::Draft, || None);
        }
    }
}

/// `None` if the draft has gone since the store was listed.
fn load(store: &Store, name: String) -> Option<Result<StoredDraft, Box<Unreadable>>> {
    let file = StoredFile { bytes: store.bytes(&name)?, name };
    let record = || DraftRecord::parse(&file.name, &file.bytes);
    Some(match record().and_then(|record| Ok((record.age(), Draft::of_record(record)?))) {
        Ok((age, draft)) => Ok(StoredDraft { file, draft, age }),
        Err(cause) => {
            let whole = |_| (String::from_utf8_lossy(&file.bytes).into_owned(), PathBuf::from(&file.name));
            let (text, suggested) = record().map_or_else(whole, |record| (record.level, record.name));
            Err(Box::new(Unreadable { place: store.place(&file.name), file, cause, text, suggested }))
        }
    })
}

/// Reopens the draft that was being edited when the game stopped, which the store may have failed to save.
fn take_back(incoming: On<Incoming>, mut commands: Commands, mut autosave: ResMut<Autosave>) {
    let Incoming::Held(Unsaved::Draft, text) = &*incoming else { return };
    match DraftRecord::parse("draft.ron", text.as_bytes()).and_then(Draft::of_record) {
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
    let mut notice = None;
    let is_unreadable = |_| notice = Some(Notice::bad("A draft could not be read. Its text is under Drafts."));
    if let Some(earlier) = autosave.earlier_work(&draft, is_unreadable) {
        autosave.take_up(earlier.file, &earlier.draft);
        // Not as a step of undo: one key would then take back all of the work, and with it the stored draft.
        *draft = earlier.draft;
        // A newer draft that cannot be read may be the work that was left.
        notice.get_or_insert_with(|| Notice::plain("Your unsaved work is as you left it"));
    }
    if let Some(notice) = notice {
        commands.trigger(notice);
    }
}

fn keep(mut commands: Commands, mut autosave: ResMut<Autosave>, draft: Res<Draft>, pointer: Res<Pointer>) {
    if !pointer.is_down
        && let Err(trouble) = autosave.keep(&draft)
    {
        commands.trigger(Notice::bad(trouble));
    }
}
