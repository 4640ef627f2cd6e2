//! The level editor. It shows its draft as a run that never starts, so routes are the game's own.

mod advice;
mod area;
mod autosave;
mod clipboard;
mod draft;
mod draft_list;
mod file;
mod file_bar;
mod forms;
mod import;
mod kinds_form;
mod miniature;
mod mirror;
mod paint;
mod panel;
mod questions;
mod solve;
#[cfg(test)]
mod tests;
mod thing_form;
mod things;
mod tile_pictures;
mod tools;

use bevy::prelude::*;

use draft::Draft;
pub(crate) use questions::Opening;

pub(crate) fn plugin(app: &mut App) {
    app.add_plugins((autosave::plugin, file::plugin, mirror::plugin, tools::plugin, panel::plugin, file_bar::plugin));
}
