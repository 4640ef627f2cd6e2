//! The back end for Linux, macOS and Windows.

use std::{
    fs, io,
    path::PathBuf,
    sync::{LazyLock, Mutex, PoisonError},
    time::Duration,
};

use arboard::Clipboard;
use bevy::{input::keyboard::KeyboardInput, prelude::*};

use super::{Incoming, Transfers};
use crate::level::{Source, write};

pub(crate) const CAN_QUIT: bool = true;
pub(crate) const TRANSFERS: Option<Transfers> = None;

/// How long a background task may run at a stretch. Here it has a thread of its own.
pub(crate) const TASK_SLICE: Duration = Duration::MAX;

#[cfg(feature = "game")]
pub(crate) use super::speaker::play;
#[cfg(not(feature = "game"))]
pub(crate) use std::mem::drop as play;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, (receive_drop, receive_paste));
}

pub(crate) fn window() -> Window {
    Window::default()
}

/// The address that a link begins with. The desktop knows of none, so it shares the bare code.
pub(crate) fn site() -> Option<String> {
    None
}

/// Whether to expect fingers before the first touch.
pub(crate) fn has_touch_screen() -> bool {
    false
}

/// The file of an installed font that has every one of these symbols, if there is one.
pub(crate) fn font_for(symbols: &[char]) -> Option<Vec<u8>> {
    use skrifa::MetadataProvider;
    static INSTALLED: LazyLock<fontdb::Database> = LazyLock::new(|| {
        let mut fonts = fontdb::Database::new();
        fonts.load_system_fonts();
        fonts
    });
    let mut faces: Vec<_> = INSTALLED.faces().filter(|face| face.index == 0).collect();
    faces.sort_by_key(|face| {
        (face.style != fontdb::Style::Normal, face.weight.0.abs_diff(400), face.monospaced, &face.post_script_name)
    });
    faces.into_iter().find_map(|face| {
        INSTALLED.with_face_data(face.id, |file, index| {
            let known = skrifa::FontRef::from_index(file, index).ok()?.charmap();
            symbols.iter().all(|&symbol| known.map(symbol).is_some()).then(|| file.to_vec())
        })?
    })
}

/// Repeats a message that is on the screen, for those who cannot read it there.
pub(crate) fn announce(words: &str) {
    info!("{words}");
}

fn with_clipboard<T>(act: impl FnOnce(&mut Clipboard) -> Result<T, arboard::Error>) -> io::Result<T> {
    // On X11, copied text lasts only as long as its owner.
    static OWNER: Mutex<Option<Clipboard>> = Mutex::new(None);
    let mut owner = OWNER.lock().unwrap_or_else(PoisonError::into_inner);
    let clipboard = owner.take().map_or_else(Clipboard::new, Ok).map_err(io::Error::other)?;
    act(owner.insert(clipboard)).map_err(io::Error::other)
}

pub(crate) fn copy(text: &str) -> io::Result<()> {
    with_clipboard(|clipboard| clipboard.set_text(text))
}

fn receive_paste(mut commands: Commands, keys: Res<ButtonInput<KeyCode>>, mut presses: MessageReader<KeyboardInput>) {
    let modifiers = [KeyCode::ControlLeft, KeyCode::ControlRight, KeyCode::SuperLeft, KeyCode::SuperRight];
    let is_v = presses.read().any(|press| press.state.is_pressed() && super::as_labelled(press) == KeyCode::KeyV);
    if is_v && modifiers.into_iter().any(|key| keys.pressed(key) || keys.just_released(key)) {
        commands.trigger(Incoming::Pasted(with_clipboard(Clipboard::get_text).unwrap_or_default()));
    }
}

fn receive_drop(mut commands: Commands, mut drops: MessageReader<FileDragAndDrop>) {
    for drop in drops.read() {
        if let FileDragAndDrop::DroppedFile { path_buf, .. } = drop {
            commands.trigger(Incoming::File(Ok(Source::new(path_buf))));
        }
    }
}

/// Named texts that outlast the program: files in the user's data folder.
#[derive(Clone)]
pub(crate) struct Store(pub PathBuf);

impl Store {
    pub fn open() -> io::Result<Self> {
        let folders = directories::ProjectDirs::from("", "", "Escort")
            .ok_or_else(|| io::Error::other("there is no home folder"))?;
        fs::create_dir_all(folders.data_dir())?;
        Ok(Self(folders.data_dir().to_owned()))
    }

    pub fn read(&self, name: &str) -> io::Result<Option<impl io::Read>> {
        match fs::File::open(self.0.join(name)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            opened => opened.map(Some),
        }
    }

    pub fn write(&self, name: &str, text: &str) -> io::Result<()> {
        write::replace(&self.0.join(name), text)
    }

    pub fn remove(&self, name: &str) -> io::Result<()> {
        fs::remove_file(self.0.join(name))
    }

    pub fn rename(&self, name: &str, new_name: &str) -> io::Result<()> {
        fs::rename(self.0.join(name), self.0.join(new_name))
    }

    /// Where a person would look for it.
    pub fn place(&self, name: &str) -> String {
        self.0.join(name).display().to_string()
    }
}
