//! Overlays on the live game, and the search lab. They only read the run, so they never change it.

mod cache;
mod explored;
mod ground;
mod inspector;
mod lab;
mod legend;
mod overlay;
mod panel;
mod pen;
mod profiler;
mod queue;
mod routes;
mod search;
mod subject;
mod verifier;

use bevy::prelude::*;

pub(crate) use lab::Lab;
pub(crate) use overlay::{Overlay, Overlays};

pub(crate) fn plugin(app: &mut App) {
    app.add_plugins((overlay::plugin, panel::plugin, lab::plugin, pen::plugin))
        .add_plugins((cache::plugin, ground::plugin, inspector::plugin, profiler::plugin))
        .add_plugins((queue::plugin, routes::plugin, search::plugin, verifier::plugin));
}
