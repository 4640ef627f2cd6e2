//! Which level is open and why, from its first tick to its results.

use std::{path::PathBuf, sync::Arc, time::Duration};

use bevy::prelude::*;

use super::{Campaigns, Forecasts, Hints, LevelId, Progress};
use crate::{
    level::{Level, Source, write},
    platform::Store,
    rules::{self, Outcome, Replay, Run, Stamped},
    view::{Menu, Notice, Screen, Stage, Viewport},
};

/// The seconds between the last tick and the results, to see how it ended.
const CURTAIN: f32 = 1.2;
const LAST_RUN: &str = "last-run.ron";

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Session>()
        .add_systems(OnEnter(Screen::Title), play_backdrop)
        .add_systems(Update, (keep_time, conclude.run_if(in_state(Screen::Play))).after(Stage::Act))
        .add_systems(Update, name_window.run_if(resource_exists::<Run>))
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

impl Mode {
    /// A plan made before the start is laid out to be tried. One with later commands begins to play.
    pub fn for_shared(plan: &[Stamped]) -> Self {
        if plan.iter().all(|stamped| stamped.0 == 0) { Self::Playing } else { Self::Watching }
    }
}

#[derive(Resource, Default)]
pub(crate) struct Session {
    /// `None` for a level that is only in the editor.
    pub source: Option<Source>,
    pub mode: Mode,
    /// Where the player asked for runs to be recorded.
    pub record_to: Option<PathBuf>,
    /// The plan that was left for the editor, to come back to.
    pub shelved: Vec<Stamped>,
    /// Where this run has been recorded.
    pub(in crate::view) recorded: Option<String>,
    pub(in crate::view) running: bool,
    /// For undoing, oldest first.
    pub(super) earlier_plans: Vec<Vec<Stamped>>,
    /// The tick that the run is being taken to.
    pub(super) seeking: Option<u32>,
    /// When the run was seen to be over.
    pub(super) ended_at: Option<f32>,
}

impl Session {
    /// Opens a level to plan, or to watch a replay on.
    pub fn open(world: &mut World, source: Option<Source>, mode: Mode, level: Arc<Level>, script: Vec<Stamped>) {
        begin(world, level, script);
        let mut session = world.resource_mut::<Self>();
        (session.source, session.mode, session.running) = (source, mode, mode == Mode::Watching);
        session.shelved.clear();
        session.earlier_plans.clear();
        Hints::reset(world);
        Screen::Play.show(world, Menu::None);
    }

    /// Like [`Self::open`], with the camera and the speed as they first were.
    pub(in crate::view) fn open_afresh(
        world: &mut World,
        source: Source,
        mode: Mode,
        level: Arc<Level>,
        script: Vec<Stamped>,
    ) {
        Self::open(world, Some(source), mode, level, script);
        world.resource_mut::<Viewport>().fits = true;
        world.resource_mut::<Time<Virtual>>().set_relative_speed(1.0);
    }

    /// Whether ticks are being gone over to reach a moment, and not watched.
    pub(in crate::view) fn is_seeking(&self) -> bool {
        self.seeking.is_some()
    }

    /// Its place in a campaign, unless it is only being tested.
    pub(in crate::view) fn place(&self, campaigns: &Campaigns) -> Option<LevelId> {
        campaigns.find(self.source.as_ref().filter(|_| self.mode != Mode::Testing)?)
    }
}

/// Starts a run with the clock stopped, and leaves the screen and the camera as they are.
pub(crate) fn begin(world: &mut World, level: Arc<Level>, script: Vec<Stamped>) {
    rules::start(world, level);
    Forecasts::reset(world);
    rules::follow(world, script);
    let mut session = world.resource_mut::<Session>();
    (session.running, session.ended_at, session.recorded, session.seeking) = (false, None, None, None);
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
    world.resource_mut::<Viewport>().fits = true;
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
        Screen::Play => session.running && !session.is_seeking() && *menu == Menu::None,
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
    let campaigns = world.resource::<Campaigns>();
    let (mode, name) = (session.mode, session.place(campaigns).map(|level| campaigns.key(level)));
    // First, so that if nothing can be saved the message that stays is about the stars.
    record(world);
    if let (Outcome::Won(stars), Mode::Playing, Some(name)) = (outcome, mode, name)
        && let Err(trouble) = world.resource_mut::<Progress>().earn(&name, stars.count())
    {
        world.trigger(Notice::bad(trouble));
    }
    world.resource_mut::<Session>().ended_at = Some(now);
}

/// Saves the run so far where the player asked, or else as the last run in the store.
fn record(world: &mut World) {
    let session = world.resource::<Session>();
    if session.mode != Mode::Playing || session.source.is_none() || *world.resource::<State<Screen>>() != Screen::Play {
        return;
    }
    let (path, text) = (session.record_to.clone(), Replay::record(world).to_ron());
    let saved = match path {
        Some(path) => write::replace(&path, &text).map(|()| path.display().to_string()),
        None => Store::open().and_then(|store| store.write(LAST_RUN, &text).map(|()| store.place(LAST_RUN))),
    };
    match saved {
        Ok(place) => world.resource_mut::<Session>().recorded = Some(place),
        Err(error) => world.trigger(Notice::bad(format!("Escort cannot save the replay: {error}"))),
    }
}

fn name_window(mut window: Single<&mut Window>, run: Res<Run>, screen: Res<State<Screen>>) {
    let name: String = run.level.name.chars().filter(|symbol| !symbol.is_control()).take(80).collect();
    let title =
        if matches!(**screen, Screen::Play | Screen::Editor) { name + " - Escort" } else { "Escort".to_owned() };
    window.reborrow().map_unchanged(|window| &mut window.title).set_if_neq(title);
}
