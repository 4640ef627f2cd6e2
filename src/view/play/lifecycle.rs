//! A session on the screen: opening it, running its clock, and recording how it ended.

use std::{path::PathBuf, sync::Arc};

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{Campaigns, Hints, LevelId, Progress, PuzzleId, Puzzles, Record, Records, plans::Plans};
use crate::{
    level::{Level, Source, write},
    platform::{Store, TASK_SLICE},
    rules::{Replay, Run, Stamped, Started},
    session::{Mode, Rewound, Session, SessionSystems, TaskSlice},
    view::{FrameSystems, Menu, Notice, Screen, Viewport},
};

/// The seconds between the last tick and the results, so that the player can see how the run ended.
const RESULTS_DELAY: f32 = 1.2;
const LAST_RUN: &str = "last-run.ron";

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Recording>()
        .insert_resource(TaskSlice(TASK_SLICE))
        .configure_sets(
            Update,
            (SessionSystems::Seek, SessionSystems::Forecast).after(FrameSystems::Act).run_if(in_state(Screen::Play)),
        )
        .add_observer(|_: On<Started>, mut recording: ResMut<Recording>| {
            (recording.place, recording.ended_at) = (None, None);
        })
        .add_observer(reopen)
        .add_systems(OnEnter(Screen::Title), play_backdrop)
        .add_systems(Update, (keep_time, conclude.run_if(in_state(Screen::Play))).after(FrameSystems::Act))
        .add_systems(Update, name_window.run_if(resource_exists::<Run>))
        .add_systems(Last, record.run_if(on_message::<AppExit>).after(bevy::window::ExitSystems));
}

#[derive(Resource, Default)]
pub(crate) struct Recording {
    /// Where the player asked for runs to be recorded.
    pub path: Option<PathBuf>,
    /// Where this run has been recorded.
    pub(in crate::view) place: Option<String>,
    /// When the run was seen to be over.
    ended_at: Option<f32>,
}

/// Opens a session and shows it. A level that is opened to be played gets back the plan that the player left on it.
pub(crate) fn play(world: &mut World, source: Option<Source>, mode: Mode, level: Arc<Level>, plan: Vec<Stamped>) {
    Session::open(world, source, mode, level, plan);
    Plans::open(world);
    if mode == Mode::Playing {
        Plans::resume(world);
    }
    Hints::reset(world);
    Screen::Play.show(world, Menu::None);
}

/// Like [`play`], and resets the camera and the speed.
pub(in crate::view) fn play_afresh(
    world: &mut World,
    source: Source,
    mode: Mode,
    level: Arc<Level>,
    plan: Vec<Stamped>,
) {
    play(world, Some(source), mode, level, plan);
    // A shared plan that the player has changed is no longer one to watch.
    if mode == Mode::Watching {
        Plans::resume(world);
    }
    world.resource_mut::<Viewport>().fits = true;
    world.resource_mut::<Time<Virtual>>().set_relative_speed(1.0);
}

/// Where the open level stands in the menus, and how the player has done on it.
#[derive(SystemParam)]
pub(in crate::view) struct Standing<'w> {
    session: Res<'w, Session>,
    campaigns: Res<'w, Campaigns>,
    puzzles: Res<'w, Puzzles>,
    progress: Res<'w, Progress>,
    records: Res<'w, Records>,
}

impl Standing<'_> {
    /// The level's place in a campaign, unless it is only being tested.
    pub fn place(&self) -> Option<LevelId> {
        self.campaigns.find(self.session.source.as_ref().filter(|_| self.session.mode != Mode::Testing)?)
    }

    pub fn next(&self) -> Option<LevelId> {
        self.campaigns.after(self.place()?)
    }

    pub fn puzzle(&self) -> Option<PuzzleId> {
        self.puzzles.id_of(&self.session)
    }

    /// The key that the level's stars are saved under, if they are.
    fn key(&self) -> Option<String> {
        self.place().map(|level| self.campaigns.key(level)).or_else(|| self.puzzle()?.key())
    }

    pub fn record(&self, challenge: bool) -> Option<&Record> {
        self.records.get(&self.key()?, challenge)
    }

    /// Whether the level is one that keeps stars, and has none yet.
    pub fn is_unbeaten(&self) -> bool {
        self.key().is_some_and(|key| self.progress.stars(&key) == 0)
    }
}

fn reopen(_: On<Rewound>, mut recording: ResMut<Recording>, mut menu: ResMut<NextState<Menu>>) {
    recording.ended_at = None;
    (*menu).set_if_neq(Menu::None);
}

fn play_backdrop(world: &mut World) {
    if let Ok(sandbox) = Source::new("sandbox").read() {
        Session::open(world, None, Mode::Playing, Arc::new(sandbox), Vec::new());
    }
    world.resource_mut::<Session>().running = true;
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
    if let Some(ended_at) = world.resource::<Recording>().ended_at {
        if now - ended_at > RESULTS_DELAY && *world.resource::<State<Menu>>() == Menu::None {
            world.resource_mut::<NextState<Menu>>().set(Menu::Results);
        }
        return;
    }
    let counts = session.mode == Mode::Playing && outcome.stars() > 0;
    let key = world.run_system_cached(|standing: Standing| standing.key()).ok().flatten();
    // Record first, so that if nothing can be saved, the message left on screen is the one about the stars.
    record(world);
    if let Some(key) = key.filter(|_| counts) {
        let records = Record::of(&key, world.resource());
        let kept = world.resource_mut::<Records>().add(records);
        if let Err(trouble) = world.resource_mut::<Progress>().earn(&key, outcome.stars()).and(kept) {
            world.trigger(Notice::bad(trouble));
        }
    }
    world.resource_mut::<Recording>().ended_at = Some(now);
}

/// Saves the run so far where the player asked, or else as the last run in the store.
fn record(world: &mut World) {
    let session = world.resource::<Session>();
    if session.mode != Mode::Playing || session.source.is_none() || *world.resource::<State<Screen>>() != Screen::Play {
        return;
    }
    // A replay stops at its loss, so it would not reach a later moment that the player is looking at.
    if world.resource::<Run>().lost.is_some() {
        return;
    }
    let (path, text) = (world.resource::<Recording>().path.clone(), Replay::record(world).to_ron());
    let saved = match path {
        Some(path) => write::replace(&path, &text).map(|()| path.display().to_string()),
        None => Store::open().and_then(|store| store.write(LAST_RUN, &text).map(|()| store.place(LAST_RUN))),
    };
    match saved {
        Ok(place) => world.resource_mut::<Recording>().place = Some(place),
        Err(error) => world.trigger(Notice::bad(format!("Escort cannot save the replay: {error}"))),
    }
}

fn name_window(mut window: Single<&mut Window>, run: Res<Run>, screen: Res<State<Screen>>) {
    let name: String = run.level.name.chars().filter(|symbol| !symbol.is_control()).take(80).collect();
    let title =
        if matches!(**screen, Screen::Play | Screen::Editor) { name + " - Escort" } else { "Escort".to_owned() };
    window.reborrow().map_unchanged(|window| &mut window.title).set_if_neq(title);
}
