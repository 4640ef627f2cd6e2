//! Which level is open and why, from its first tick to its results.

use std::{path::PathBuf, sync::Arc, time::Duration};

use bevy::prelude::*;

use super::{Progress, progress::data_folder};
use crate::{
    level::{Level, Source, write},
    rules::{self, Outcome, Replay, Run, Stamped},
    view::{Lens, Menu, Notice, Screen, Stage},
};

/// The seconds between the last tick and the results, to see how it ended.
const CURTAIN: f32 = 1.2;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Session>()
        .add_systems(OnEnter(Screen::Title), play_backdrop)
        .add_systems(Update, (keep_time, conclude.run_if(in_state(Screen::Play))).after(Stage::Act))
        .add_systems(Last, record.run_if(on_message::<AppExit>).after(bevy::window::ExitSystems));
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Mode {
    #[default]
    Playing,
    /// Playing the editor's draft.
    Testing,
    /// A replay gives the commands.
    Watching,
}

#[derive(Resource, Default)]
pub(crate) struct Session {
    /// `None` for a level that is only in the editor.
    pub source: Option<Source>,
    pub mode: Mode,
    /// Where the player asked for runs to be recorded.
    pub record_to: Option<PathBuf>,
    /// The plan that was last cleared, or left for the editor, to come back to.
    pub shelved: Vec<Stamped>,
    /// Where this run has been recorded.
    pub(in crate::view) recorded: Option<PathBuf>,
    pub(in crate::view) running: bool,
    /// When the run was seen to be over.
    ended_at: Option<f32>,
}

impl Session {
    /// Opens a level to plan, or to watch a replay on.
    pub fn open(world: &mut World, source: Option<Source>, mode: Mode, level: Arc<Level>, script: Vec<Stamped>) {
        begin(world, level, script);
        let mut session = world.resource_mut::<Self>();
        (session.source, session.mode, session.running) = (source, mode, mode == Mode::Watching);
        session.shelved.clear();
        Screen::Play.show(world, Menu::None);
    }

    pub(in crate::view) fn built_in(&self) -> Option<&'static str> {
        self.source.as_ref()?.built_in().filter(|_| self.mode != Mode::Testing)
    }
}

/// Starts a run with the clock stopped, and leaves the screen and the camera as they are.
pub(crate) fn begin(world: &mut World, level: Arc<Level>, script: Vec<Stamped>) {
    rules::start(world, level, script);
    let mut session = world.resource_mut::<Session>();
    (session.running, session.ended_at, session.recorded) = (false, None, None);
    let mut time = world.resource_mut::<Time<Virtual>>();
    time.pause();
    // This frame's time may have been counted already.
    time.advance_by(Duration::ZERO);
}

fn play_backdrop(world: &mut World) {
    if let Ok(sandbox) = Source::new("sandbox").read() {
        begin(world, Arc::new(sandbox), Vec::new());
    }
    let mut session = world.resource_mut::<Session>();
    (session.source, session.running, session.shelved) = (None, true, Vec::new());
    world.resource_mut::<Lens>().fits = true;
    world.resource_mut::<Time<Virtual>>().set_relative_speed(1.0);
    if matches!(world.resource::<NextState<Menu>>(), NextState::Unchanged)
        && *world.resource::<State<Menu>>() == Menu::None
    {
        world.resource_mut::<NextState<Menu>>().set(Menu::Main);
    }
}

fn keep_time(
    session: Res<Session>,
    (screen, menu): (Res<State<Screen>>, Res<State<Menu>>),
    mut time: ResMut<Time<Virtual>>,
) {
    let runs = match screen.get() {
        Screen::Title => session.running,
        Screen::Play => session.running && *menu == Menu::None,
        Screen::Editor | Screen::Lab => false,
    };
    if runs { time.unpause() } else { time.pause() }
}

fn conclude(world: &mut World) {
    let Some(outcome) = world.resource::<Run>().outcome else { return };
    let now = world.resource::<Time<Real>>().elapsed_secs();
    let session = world.resource::<Session>();
    if let Some(ended_at) = session.ended_at {
        if now - ended_at > CURTAIN && *world.resource::<State<Menu>>() == Menu::None {
            world.resource_mut::<NextState<Menu>>().set(Menu::Results);
        }
        return;
    }
    if let (Outcome::Won(stars), Mode::Playing, Some(name)) = (outcome, session.mode, session.built_in())
        && let Err(trouble) = world.resource_mut::<Progress>().earn(name, stars.count())
    {
        world.trigger(Notice::bad(trouble));
    }
    world.resource_mut::<Session>().ended_at = Some(now);
    record(world);
}

/// Saves the run so far where the player asked, or else as the last run in the data folder.
fn record(world: &mut World) {
    let session = world.resource::<Session>();
    if session.mode != Mode::Playing || session.source.is_none() || *world.resource::<State<Screen>>() != Screen::Play {
        return;
    }
    let Some(path) = session.record_to.clone().or_else(|| Some(data_folder().ok()?.join("last-run.ron"))) else {
        return;
    };
    match write::replace(&path, &Replay::record(world).to_ron()) {
        Ok(()) => world.resource_mut::<Session>().recorded = Some(path),
        Err(error) => {
            world.trigger(Notice::bad(format!("The replay could not be saved as {}: {error}", path.display())));
        }
    }
}
