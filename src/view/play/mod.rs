//! Playing: opening levels, the clock, the player's tools, and what is kept afterwards.

mod actions;
mod campaigns;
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
    campaigns::open_campaign,
    session::{Mode, Session, begin},
};
pub(super) use {
    campaigns::{Campaigns, LevelId},
    forecasts::Forecasts,
    hints::Hints,
    progress::Progress,
    reload::Watcher,
    tools::{Hover, Refused, Tool},
};

pub(super) fn plugin(app: &mut App) {
    app.add_plugins((actions::plugin, progress::plugin, reload::plugin, session::plugin, tools::plugin)).add_plugins((
        campaigns::plugin,
        forecasts::plugin,
        hints::plugin,
        rewind::plugin,
    ));
}
