//! Reloads the level when its file is saved.

use std::sync::Arc;

use bevy::prelude::*;

use super::Hints;
use crate::{
    level::Report,
    platform::FileWatch,
    rules::Run,
    session::{Mode, Session, begin},
    view::{FrameSystems, Menu, Notice, Screen},
};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Watcher>()
        .add_systems(Update, reload.in_set(FrameSystems::Act).run_if(in_state(Screen::Play)))
        .add_systems(OnExit(Screen::Play), |mut watcher: ResMut<Watcher>| *watcher = default());
}

#[derive(Resource, Default)]
pub(in crate::view) struct Watcher {
    file: FileWatch,
    /// What is wrong with the file as it stands.
    pub fault: Option<Report>,
}

fn reload(world: &mut World) {
    let session = world.resource::<Session>();
    let source = session.source.clone().filter(|source| session.mode != Mode::Watching && source.file().is_some());
    let mut watcher = world.resource_mut::<Watcher>();
    let Some(source) = source else { return *watcher = default() };
    if !watcher.file.take_change(&source.path) {
        return;
    }
    let read = source.read_playable();
    watcher.fault = read.as_ref().err().cloned();
    let Ok(level) = read else { return };
    let run = world.resource::<Run>();
    if level != *run.level {
        begin(world, Arc::new(level), run.plan.clone());
        Hints::reset(world);
        world.resource_mut::<NextState<Menu>>().set(Menu::None);
        world.trigger(Notice::plain("Reloaded"));
    }
}
