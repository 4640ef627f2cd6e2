//! A draft's file: saving to it, and taking in what another program has saved there.

use std::{
    fs,
    hash::{DefaultHasher, Hasher},
    io,
    path::PathBuf,
};

use bevy::prelude::*;

use super::{
    Draft,
    draft::digest,
    questions::{Asking, Question},
};
use crate::{
    level::{Document, Source, TextStyle, write},
    platform::{DraftFile, FileWatch},
    view::{FrameSystems, Notice, Screen},
};

pub(super) fn plugin(app: &mut App) {
    let is_due = in_state(Screen::Editor).and_then(resource_exists::<Draft>);
    app.add_systems(Update, watch.in_set(FrameSystems::Act).run_if(is_due));
}

impl DraftFile {
    pub fn new(path: PathBuf, known: Option<u64>) -> Self {
        Self { path, known }
    }

    /// Converts the digest of a version 1 draft. If that no longer matches the file, saving will ask first.
    pub fn upgrade_from_version_1(&mut self) {
        let Ok(file) = Document::read(&self.path) else { return };
        let old_digest = |text: String| {
            let mut hasher = DefaultHasher::new();
            hasher.write(text.as_bytes());
            Some(hasher.finish())
        };
        if ["\n", "\r\n"].iter().any(|end| old_digest(file.text.replace('\n', end)) == self.known) {
            self.known = Some(digest(&file.text));
        }
    }

    /// Whether the file exists and differs from what the editor last read or wrote.
    pub fn has_changed(&self) -> bool {
        self.path.exists()
            && (self.known.is_none() || Document::read(&self.path).ok().map(|file| digest(&file.text)) != self.known)
    }
}

impl Draft {
    /// Saves at `path`, whatever is there, in the encoding and line ends of any file that it replaces.
    pub(super) fn save(&mut self, path: PathBuf) -> io::Result<()> {
        let (text, old) = (self.text(), path.is_file().then(|| fs::read(&path)).transpose()?);
        let style = old.map_or(self.style, |old| TextStyle::decode(&old).1);
        write::replace(&path, style.encode(&text))?;
        self.style = style;
        self.suggested.clone_from(&path);
        self.home = Some(DraftFile::new(path, Some(digest(&text))));
        self.mark_saved();
        Ok(())
    }
}

fn watch(mut commands: Commands, mut draft: ResMut<Draft>, mut asking: ResMut<Asking>, mut file: Local<FileWatch>) {
    let Some(home) = draft.home.as_ref().filter(|_| asking.is_idle()) else { return };
    if !file.take_change(&home.path) || !home.has_changed() {
        return;
    }
    match Draft::open(Some(&Source::new(&home.path))) {
        Ok(theirs) if draft.has_unsaved_changes() => asking.0 = Some(Question::Conflict(Box::new(theirs))),
        Ok(theirs) => {
            draft.take_in(theirs);
            commands.trigger(Notice::plain("Took in the change on disk"));
        }
        Err(report) => commands.trigger(Notice::of(&report)),
    }
}
