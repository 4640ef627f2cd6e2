//! Playing: opening levels, the clock, the player's tools, and what is kept afterwards.

mod actions;
mod forecasts;
mod hints;
mod progress;
mod reload;
pub(super) mod rewind;
mod session;
mod tools;

use bevy::prelude::*;

pub(crate) use {
    actions::Action,
    session::{Mode, Session, begin},
};
pub(super) use {
    forecasts::Forecasts,
    hints::Hints,
    progress::Progress,
    reload::Watcher,
    tools::{Hover, Refused, Tool},
};

pub(super) fn plugin(app: &mut App) {
    app.add_plugins((actions::plugin, progress::plugin, reload::plugin, session::plugin, tools::plugin)).add_plugins((
        forecasts::plugin,
        hints::plugin,
        rewind::plugin,
    ));
}
