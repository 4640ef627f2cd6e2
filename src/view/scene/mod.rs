//! Draws the run: the ground, what stands on it, where everyone is going, and what is coming.

mod crowd;
mod danger;
mod effects;
mod events;
mod ground;
mod posts;
mod props;
mod trails;
mod units;

use bevy::prelude::*;

pub(crate) use {ground::sheet_rect, units::Gait};
pub(super) use {
    ground::{map_picture, thumbnail},
    posts::draw_watch,
};

use super::Screen;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Overlaid>().add_plugins((
        ground::plugin,
        crowd::plugin,
        props::plugin,
        posts::plugin,
        units::plugin,
        trails::plugin,
        danger::plugin,
        events::plugin,
        effects::plugin,
    ));
}

/// Whether labels and warnings are drawn. They are left out behind the title menu.
fn is_annotated(screen: Res<State<Screen>>) -> bool {
    *screen != Screen::Title
}

/// Whether debug overlays are drawn on the map.
#[derive(Resource, Default, PartialEq)]
pub(crate) struct Overlaid(pub bool);

/// Whether the forecast's dots, tints and labels are drawn. They would be taken for an overlay's own marks.
fn shows_forecast(overlaid: Res<Overlaid>, screen: Res<State<Screen>>) -> bool {
    !(overlaid.0 && *screen == Screen::Play)
}

/// Counts through `frames` frames, this many a second, even while the game is paused.
fn flicker(time: &Time<Real>, rate: f32, frames: usize) -> usize {
    (time.elapsed_secs_wrapped() * rate) as usize % frames
}
