//! The level editor. It shows its draft as a run that never starts, so routes are the game's own.

mod autosave;
mod cast_form;
mod draft;
mod file;
mod file_bar;
mod forms;
mod kinds_form;
mod mirror;
mod paint;
mod panel;
mod solve;
#[cfg(test)]
mod tests;
mod things;
mod tools;

use bevy::prelude::*;

pub(crate) use draft::Draft;

pub(crate) fn plugin(app: &mut App) {
    app.add_plugins((autosave::plugin, mirror::plugin, tools::plugin, panel::plugin, file_bar::plugin));
}
