//! Playing: opening levels, the clock, the player's tools, and what is kept afterwards.

mod actions;
mod campaigns;
mod hand;
mod help;
mod hints;
mod hover;
mod lifecycle;
mod plans;
mod progress;
mod puzzles;
mod records;
mod reload;
#[cfg(test)]
pub(crate) mod tests;
mod tools;

use bevy::prelude::*;

pub(crate) use {
    actions::Action,
    campaigns::open_campaign,
    lifecycle::{Recording, play},
};
pub(super) use {
    campaigns::{Campaigns, LevelId},
    help::Help,
    hints::Hints,
    hover::Hover,
    lifecycle::{Standing, play_afresh},
    progress::{MOST_STARS, Progress},
    puzzles::{PuzzleId, Puzzles},
    records::{Record, Records},
    reload::Watcher,
    tools::{Refused, Tool},
};

pub(super) fn plugin(app: &mut App) {
    app.add_plugins((actions::plugin, progress::plugin, reload::plugin, lifecycle::plugin, tools::plugin)).add_plugins(
        (campaigns::plugin, hints::plugin, hover::plugin, plans::plugin, puzzles::plugin, records::plugin),
    );
}
