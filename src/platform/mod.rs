//! All that differs between the desktop and a browser: stored data, files, the clipboard, sound and
//! the clock. Each back end has the same names, and nothing above this layer asks which it is on.

#[cfg_attr(target_family = "wasm", path = "browser.rs")]
#[cfg_attr(not(target_family = "wasm"), path = "desktop.rs")]
mod backend;
mod keyboard;
mod slot;
#[cfg(all(feature = "game", not(target_family = "wasm")))]
mod speaker;
mod stamp;

use bevy::prelude::*;

pub(crate) use {
    backend::{CAN_QUIT, Store, TASK_SLICE, TRANSFERS, announce, copy, font_for, has_touch_screen, play, site, window},
    bevy::platform::time::Instant,
    keyboard::as_labelled,
    slot::Slot,
    stamp::Stamp,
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
    /// The fragment of the page's address.
    Link(String),
    /// The built-in level that the page's address names.
    Name(String),
}

/// How files come and go where they have no paths.
#[derive(Clone, Copy)]
pub(crate) struct Transfers {
    /// Opens a picker, whose choice comes as [`Incoming::File`].
    pub pick: fn(),
    pub download: fn(name: &str, text: &str),
}

/// A WAV file, and a volume from 0 to 1.
#[derive(Clone, Copy)]
pub(crate) enum Audio {
    Effect(&'static [u8], f32),
    /// It loops. Sent again, it changes only the volume.
    Music(&'static [u8], f32),
}
