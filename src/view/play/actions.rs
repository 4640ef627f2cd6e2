//! Everything that a button or a key can ask for.

use std::sync::Arc;

use bevy::prelude::*;

use super::{Campaigns, LevelId, PuzzleId, Tool, lifecycle::play_afresh, tools::give};
use crate::{
    level::{Source, limits},
    nav::Algorithm,
    platform,
    plugin::NavSettings,
    rules::{Command, CrowdState, PieceKind, Run},
    session::{Mode, Session, rewind},
    view::{FrameSystems, Menu, Notice, Pointer, Screen, Shortcuts, Viewport},
};

pub(super) fn plugin(app: &mut App) {
    app.add_observer(|action: On<Action>, mut commands: Commands| commands.queue(*action))
        .add_systems(Update, press_keys.in_set(FrameSystems::Act).run_if(in_state(Screen::Play)));
}

#[derive(Event, Clone, Copy, Debug, PartialEq)]
pub(crate) enum Action {
    /// Opens a built-in level that is in no campaign.
    Open(&'static str),
    Play(LevelId),
    /// Picks a level on the map of the road. A click plays it, and so does a second tap.
    Pick(LevelId),
    /// Opens a level with the player's best plan for its stars, or for its challenge.
    Reopen {
        level: LevelId,
        challenge: bool,
    },
    Puzzle(PuzzleId),
    Show(Menu),
    /// Leaves for another screen, with this menu over it.
    Go(Screen, Menu),
    Quit,
    GoOrPause,
    Speed,
    /// Shows the whole map.
    Fit,
    /// Starts again with the same plan.
    Retry,
    /// Starts again with no plan.
    Clear,
    Undo,
    Watch,
    Take(PieceKind),
    /// Does what a second tap on the marked cell would.
    Confirm,
    /// Sends the captain to the marked cell.
    SendCaptain,
    /// Does what a click on this convoy's cart would.
    Convoy(usize),
    NextAlgorithm,
    ListOverlays,
    Volume {
        is_music: bool,
    },
    Hint,
    /// Removes the command that is selected on the timeline.
    Delete,
    /// Goes this many ticks on, or back.
    Step(i32),
    /// Shows a campaign's page of levels.
    Page {
        campaign: usize,
        page: usize,
    },
    /// Opens the stored draft with this number in the editor.
    Draft(i64),
    PickFile,
    ExportSaves,
    FullScreen,
    Share {
        with_plan: bool,
    },
    /// Shares the level with the run's result, and without its plan.
    ShareResult,
    /// Doubles the crowd, or halves it.
    Crowd {
        larger: bool,
    },
}

const KEYS: [(KeyCode, Action); 21] = [
    (KeyCode::Space, Action::GoOrPause),
    (KeyCode::KeyP, Action::GoOrPause),
    (KeyCode::KeyF, Action::Speed),
    (KeyCode::KeyR, Action::Retry),
    (KeyCode::KeyC, Action::Clear),
    (KeyCode::Digit1, Action::Take(PieceKind::Barricade)),
    (KeyCode::Digit2, Action::Take(PieceKind::Road)),
    (KeyCode::Digit3, Action::Take(PieceKind::Sign)),
    (KeyCode::Digit4, Action::Take(PieceKind::Stone)),
    (KeyCode::Digit5, Action::Take(PieceKind::Order)),
    (KeyCode::KeyH, Action::Hint),
    (KeyCode::Delete, Action::Delete),
    (KeyCode::Backspace, Action::Delete),
    (KeyCode::Comma, Action::Step(-30)),
    (KeyCode::Period, Action::Step(30)),
    (KeyCode::KeyJ, Action::NextAlgorithm),
    (KeyCode::Tab, Action::ListOverlays),
    (KeyCode::KeyE, Action::Go(Screen::Editor, Menu::None)),
    (KeyCode::Escape, Action::Show(Menu::Pause)),
    (KeyCode::BracketLeft, Action::Crowd { larger: false }),
    (KeyCode::BracketRight, Action::Crowd { larger: true }),
];

fn press_keys(mut commands: Commands, keys: Res<Shortcuts>, pointer: Res<Pointer>, menu: Res<State<Menu>>) {
    for (key, action) in KEYS {
        let is_heard = *menu == Menu::None || (*menu == Menu::Results && action == Action::Retry);
        if is_heard && pointer.keys_are_free && keys.has(key) {
            commands.trigger(action);
        }
    }
    // Z undoes with or without Ctrl.
    if *menu == Menu::None && keys.has(KeyCode::KeyZ) {
        commands.trigger(Action::Undo);
    }
}

impl bevy::prelude::Command for Action {
    type Out = ();

    fn apply(self, world: &mut World) {
        match self {
            Self::Open(name) => open(world, Source::new(name)),
            Self::Play(level) => open(world, world.resource::<Campaigns>().source(level).clone()),
            Self::Show(menu) => world.resource_mut::<NextState<Menu>>().set(menu),
            Self::Go(screen, menu) => {
                if screen == Screen::Editor && *world.resource::<State<Screen>>() == Screen::Play {
                    let plan = world.resource::<Run>().plan.clone();
                    world.resource_mut::<Session>().shelved = plan;
                }
                screen.show(world, menu);
            }
            Self::Quit => _ = world.write_message(AppExit::Success),
            Self::GoOrPause => rewind::go_or_pause(world),
            Self::Fit => world.resource_mut::<Viewport>().fits = true,
            Self::Speed => {
                let mut time = world.resource_mut::<Time<Virtual>>();
                let speed = time.relative_speed();
                time.set_relative_speed(if speed < 4.0 { speed * 2.0 } else { 1.0 });
            }
            Self::Retry => rewind::retry(world),
            Self::Clear => {
                rewind::revise(world, Vec::new());
                rewind::retry(world);
            }
            Self::Undo if rewind::undo(world) => {}
            Self::Undo => world.trigger(Notice::plain("Nothing to undo")),
            Self::Step(ticks) => rewind::seek(world, rewind::playhead(world).saturating_add_signed(ticks)),
            Self::Watch => {
                let run = world.resource::<Run>();
                let (level, log) = (Arc::clone(&run.level), run.log.clone());
                Session::open(world, world.resource::<Session>().source.clone(), Mode::Watching, level, log);
                Screen::Play.show(world, Menu::None);
            }
            Self::Take(kind) if kind.given_in(&world.resource::<Run>().level) == Some(0) => {}
            Self::Take(kind) => world.resource_mut::<Tool>().take(kind),
            Self::FullScreen => platform::switch_full_screen(world),
            // These actions are handled by observers in the modules whose state they change, or by the browser's page.
            Self::Confirm
            | Self::SendCaptain
            | Self::Convoy(_)
            | Self::ListOverlays
            | Self::Volume { .. }
            | Self::Share { .. }
            | Self::ShareResult
            | Self::Pick(_)
            | Self::Reopen { .. }
            | Self::Puzzle(_)
            | Self::Hint
            | Self::Draft(_)
            | Self::PickFile
            | Self::ExportSaves
            | Self::Delete
            | Self::Page { .. } => {}
            Self::NextAlgorithm => {
                let present = world.resource::<NavSettings>().algorithm;
                let with = Algorithm::ALL.into_iter().skip_while(|&other| other != present).nth(1).unwrap_or_default();
                if give(world, Command::Search { with }) {
                    world.trigger(Notice::plain(format!("Searching by {}", with.name())));
                }
            }
            Self::Crowd { larger } => {
                if let Some(size) = world.get_resource::<CrowdState>().map(CrowdState::size) {
                    give(
                        world,
                        Command::Crowd {
                            agents: if larger { (size * 2).clamp(1, *limits::AGENTS.end()) } else { size / 2 },
                        },
                    );
                }
            }
        }
    }
}

fn open(world: &mut World, source: Source) {
    match source.read_playable() {
        Ok(level) => play_afresh(world, source, Mode::Playing, Arc::new(level), Vec::new()),
        Err(report) => world.trigger(Notice::of(&report)),
    }
}
