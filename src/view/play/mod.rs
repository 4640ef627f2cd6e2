//! Playing: opening levels, the clock, the player's tools, and what is kept afterwards.

mod actions;
mod progress;
mod reload;
mod session;
mod tools;

use bevy::prelude::*;

pub(crate) use {
    actions::Action,
    session::{Mode, Session, begin},
};
pub(super) use {
    progress::Progress,
    reload::Watcher,
    tools::{Hover, Refused, Tool},
};

pub(super) fn plugin(app: &mut App) {
    app.add_plugins((actions::plugin, progress::plugin, reload::plugin, session::plugin, tools::plugin));
}
