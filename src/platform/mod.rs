//! All that differs between the desktop and a browser: stored data, files, the clipboard, sound and
//! the clock. Each back end has the same names, and nothing above this layer asks which it is on.

#[cfg_attr(target_family = "wasm", path = "browser.rs")]
#[cfg_attr(not(target_family = "wasm"), path = "desktop.rs")]
mod backend;
mod drafts;
#[cfg(not(target_family = "wasm"))]
mod file_dialog;
mod keyboard;
mod slot;
#[cfg(all(feature = "game", not(any(target_family = "wasm", all(windows, target_env = "gnu")))))]
mod speaker;
#[cfg(test)]
mod tests;
mod watch;

use bevy::prelude::*;

pub(crate) use {
    backend::{
        CAN_QUIT, FileDialog, Store, TASK_SLICE, TRANSFERS, announce, check_graphics, copy, has_touch_screen,
        hold_for_restart, now, play, site, switch_full_screen, want_keyboard, window,
    },
    bevy::platform::time::Instant,
    drafts::{DraftFile, DraftRecord},
    keyboard::{as_labelled, is_control_down},
    slot::Slot,
    watch::FileWatch,
};

use crate::level::{Report, Source};

pub(crate) fn plugin(app: &mut App) {
    app.add_plugins(backend::plugin);
}

/// Triggered when something is handed to the game from outside.
#[derive(Event)]
#[allow(dead_code, reason = "no back end has every way in")]
pub(crate) enum Incoming {
    /// A file that was dropped or picked.
    File(Result<Source, Report>),
    Pasted(String),
    /// From an on-screen keyboard, with `\u{8}` for Backspace.
    Typed(String),
    /// The fragment of the page's address.
    Link(String),
    /// The built-in level that the page's address names.
    Name(String),
    /// What was [held](hold_for_restart) when the game stopped.
    Held(Unsaved, String),
}

/// What a player would lose if the game stopped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unsaved {
    Plan,
    Draft,
}

/// How files are picked and downloaded in a browser, where they have no paths.
#[derive(Clone, Copy)]
pub(crate) struct Transfers {
    pub download: fn(name: &str, bytes: &[u8]),
    /// Lets a button, given in physical pixels, and keys such as `Control+o` open a file picker until the next frame.
    /// The page opens the picker, since Safari allows that only in an input event. The choice comes as [`Incoming::File`].
    pub offer_picker: fn(button: Rect, keys: &[&str]),
}

/// A WAV file, and a volume from 0 to 1.
#[derive(Clone, Copy)]
#[allow(dead_code, reason = "some builds have no sound")]
pub(crate) enum Audio {
    Effect(&'static [u8], f32),
    /// Music that loops. Sending it again changes only the volume.
    Music(&'static [u8], f32),
}
