//! A draft's file: saving to it, and taking in what another program has saved there.

use std::{fs, io, path::PathBuf, time::Duration};

use bevy::{prelude::*, time::common_conditions::on_real_timer};
use encoding_rs::{Encoding, UTF_8, UTF_16LE};

use super::{
    Draft,
    draft::digest,
    questions::{Asking, Question},
};
use crate::{
    level::{Document, Source, write},
    platform::Stamp,
    view::{Notice, Screen, Stage},
};

pub(super) fn plugin(app: &mut App) {
    let is_due =
        in_state(Screen::Editor).and_then(resource_exists::<Draft>).and_then(on_real_timer(Duration::from_millis(300)));
    app.add_systems(Update, watch.in_set(Stage::Act).run_if(is_due));
}

#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(super) struct Home {
    pub path: PathBuf,
    /// The digest of its text when the editor last read or wrote it, if it existed.
    known: Option<u64>,
}

impl Home {
    pub fn new(path: PathBuf, known: Option<u64>) -> Self {
        Self { path, known }
    }

    /// Whether there is now a file that is not the one that the editor knows.
    pub fn has_changed(&self) -> bool {
        self.path.exists()
            && (self.known.is_none() || Document::read(&self.path).ok().map(|file| digest(&file.text)) != self.known)
    }
}

/// `text` with the byte-order mark, the encoding and any lone CRs of the file that it replaces.
fn encoded_like(old: &[u8], text: &str) -> Vec<u8> {
    let text = if old.contains(&b'\r') && !old.contains(&b'\n') { text.replace('\n', "\r") } else { text.to_owned() };
    let Some((encoding, _)) = Encoding::for_bom(old) else { return text.into_bytes() };
    let text = format!("\u{feff}{text}");
    let unit = if encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
    if encoding == UTF_8 { text.into_bytes() } else { text.encode_utf16().flat_map(unit).collect() }
}

impl Draft {
    /// Saves at `path`, whatever is there.
    pub(super) fn save(&mut self, path: PathBuf) -> io::Result<()> {
        let (text, old) = (self.text(), path.is_file().then(|| fs::read(&path)).transpose()?);
        write::replace(&path, encoded_like(&old.unwrap_or_default(), &text))?;
        self.suggested.clone_from(&path);
        self.home = Some(Home::new(path, Some(digest(&text))));
        self.mark_saved();
        Ok(())
    }
}

fn watch(
    mut commands: Commands,
    mut draft: ResMut<Draft>,
    mut asking: ResMut<Asking>,
    mut seen: Local<(Option<Stamp>, bool)>,
) {
    let Some(home) = draft.home.as_ref().filter(|_| asking.is_idle()) else { return };
    // It is read once it has been left alone for a look, and so is not half written.
    let stamp = Stamp::of(&home.path);
    let was_steady = std::mem::replace(&mut *seen, (stamp, false));
    seen.1 = stamp == was_steady.0;
    if !seen.1 || was_steady.1 || !home.has_changed() {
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
