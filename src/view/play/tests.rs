use std::{fs, io, sync::Arc};

use bevy::{ecs::system::RunSystemOnce, prelude::*, state::app::StatesPlugin};

use super::{Action, Help, Hints, Tool, actions, hints, lifecycle, plans, play_afresh};
use crate::{
    level::{Source, builtin},
    nav::Cell,
    platform::Store,
    rules::{self, Command, Fate, Loss, Outcome, Piece, Replay, Run, Stamped},
    session::{self, Forecasts, Mode, NotTaken, Session},
    view::{FrameSystems, Menu, Notice, Pointer, Screen, Shortcuts, Viewport},
};

/// The game's screens and sessions, with no window and a clock that stands still.
pub(crate) fn windowless(store: io::Result<Store>) -> App {
    let mut app = App::new();
    app.add_plugins((TaskPoolPlugin::default(), StatesPlugin))
        .init_state::<Screen>()
        .init_state::<Menu>()
        .init_resource::<Time>()
        .init_resource::<Time<Real>>()
        .init_resource::<Time<Virtual>>()
        .init_resource::<Pointer>()
        .init_resource::<Shortcuts>()
        .init_resource::<Viewport>()
        .init_resource::<Tool>()
        .insert_resource(plans::Plans::new(store))
        .configure_sets(PostUpdate, FrameSystems::Paint.run_if(|| false))
        .add_plugins((
            rules::plugin,
            session::plugin,
            actions::plugin,
            hints::plugin,
            lifecycle::plugin,
            plans::plugin,
        ));
    app
}

#[derive(Resource, Default)]
struct Heard(Vec<String>);

struct Player(App);

impl Player {
    fn start(folder: &tempfile::TempDir) -> Self {
        let mut app = windowless(Ok(Store(folder.path().to_owned())));
        app.init_resource::<Heard>()
            .add_observer(|notice: On<Notice>, mut heard: ResMut<Heard>| heard.0.push(notice.words.clone()));
        app.update();
        Self(app)
    }

    /// Opens a level that comes with `plan`, and returns the plan that the player then has.
    fn open(&mut self, name: &str, plan: &[Stamped]) -> Vec<Stamped> {
        let (source, mode) = (Source::new(name), Mode::for_shared(plan));
        let level = Arc::new(source.read().unwrap());
        play_afresh(self.0.world_mut(), source, mode, level, plan.to_vec());
        self.plan()
    }

    fn give(&mut self, command: Command) -> Vec<Stamped> {
        session::give(self.0.world_mut(), command).unwrap();
        self.plan()
    }

    fn ask(&mut self, action: Action) -> Vec<Stamped> {
        self.0.world_mut().commands().trigger(action);
        self.0.world_mut().flush();
        self.plan()
    }

    fn run(&self) -> &Run {
        self.0.world().resource()
    }

    /// Waits for any seek, and for the forecast of the plan.
    fn settle(&mut self) -> Arc<rules::Forecast> {
        loop {
            self.0.update();
            let (world, plan) = (self.0.world(), &self.run().plan);
            let forecast = world.resource::<Forecasts>().of_plan().filter(|forecast| forecast.plan == *plan);
            if let Some(forecast) = forecast.filter(|_| !world.resource::<Session>().is_seeking()) {
                return Arc::clone(forecast);
            }
        }
    }

    fn help(&mut self) -> String {
        self.0.world_mut().run_system_once(|help: Help| help.line()).unwrap()
    }

    fn plan(&mut self) -> Vec<Stamped> {
        self.0.update();
        self.0.world().resource::<Run>().plan.clone()
    }
}

fn road(x: i32) -> Command {
    Command::Place { at: Cell::new(x, 15), piece: Piece::Road }
}

#[test]
fn each_levels_plan_outlasts_a_reload_and_another_window_until_it_is_cleared() {
    let folder = tempfile::tempdir().unwrap();
    let (mut first, mut second) = (Player::start(&folder), Player::start(&folder));
    first.open("ford", &[]);
    second.open("sentry", &[]);
    first.give(road(19));
    let posted = second.give(Command::Post { guard: 0, at: Cell::new(12, 7) });
    first.ask(Action::Step(90));
    first.give(road(20));

    let mut later = Player::start(&folder);
    assert_eq!(later.open("sentry", &[]), posted);
    assert_eq!(later.open("ford", &[]), [Stamped(0, road(19)), Stamped(90, road(20))]);
    assert_eq!((later.ask(Action::Undo).len(), later.0.world().resource::<Run>().tick), (2, 0));
    assert_eq!(later.ask(Action::Clear), []);
    assert_eq!(Player::start(&folder).open("ford", &[]), []);
    assert_eq!(Player::start(&folder).open("sentry", &[]), posted);
}

#[test]
fn changes_to_a_shared_plan_are_kept_apart_from_the_players_own() {
    for shared in [[Stamped(0, road(20))], [Stamped(60, road(20))]] {
        let folder = tempfile::tempdir().unwrap();
        let mut player = Player::start(&folder);
        player.open("ford", &[]);
        let own = player.give(road(19));
        assert_eq!(player.open("ford", &shared), shared);
        player.ask(Action::Retry);
        let changed = player.give(road(21));

        let mut later = Player::start(&folder);
        assert_eq!(later.open("ford", &[]), own);
        assert_eq!(later.open("ford", &shared), changed);
        assert_eq!(later.0.world().resource::<Session>().mode, Mode::Playing);
        assert_eq!(later.ask(Action::Undo), shared);
    }
}

#[test]
fn a_plan_that_is_changed_after_watching_it_is_still_the_players_own() {
    let folder = tempfile::tempdir().unwrap();
    let mut player = Player::start(&folder);
    player.open("ford", &[]);
    player.give(road(19));
    player.ask(Action::Watch);
    player.ask(Action::Retry);
    let changed = player.give(road(20));
    assert_eq!(Player::start(&folder).open("ford", &[]), changed);
}

#[test]
fn version_1_plans_open() {
    let folder = tempfile::tempdir().unwrap();
    let stored = r#"(version: 1, plans: [
        (level_digest: "f82a2618aec0fdd4", commands: [(0, Place(at: (19, 15), piece: Road))]),
    ])"#;
    fs::write(folder.path().join("plans.ron"), stored).unwrap();
    assert_eq!(Player::start(&folder).open("ford", &[]), [Stamped(0, road(19))]);
}

#[test]
fn plans_from_a_newer_release_are_left_alone_and_the_player_is_told_once() {
    let folder = tempfile::tempdir().unwrap();
    let (path, newer) = (folder.path().join("plans.ron"), "(version: 2, sittings: [])");
    fs::write(&path, newer).unwrap();
    let mut player = Player::start(&folder);
    player.open("ford", &[]);
    player.give(road(19));
    player.give(road(20));
    let heard = &player.0.world().resource::<Heard>().0;
    assert!(heard.len() == 1 && heard[0].contains("newer release"), "{heard:?}");
    assert_eq!(fs::read_to_string(path).unwrap(), newer);
}

#[test]
fn the_help_offers_a_hold_only_where_one_would_be_taken() {
    let folder = tempfile::tempdir().unwrap();
    let (mut player, mut offered) = (Player::start(&folder), 0);
    for name in builtin::campaign() {
        player.open(name, &[]);
        player.ask(Action::Step(6));
        let is_offered = player.help().contains("hold it");
        assert!(!is_offered || session::give(player.0.world_mut(), Command::Hold { convoy: 0 }).is_ok(), "{name}");
        offered += usize::from(is_offered);
    }
    assert!(offered > 0);
}

#[test]
fn doing_what_each_hint_says_when_it_says_gives_the_solution() {
    let folder = tempfile::tempdir().unwrap();
    let mut player = Player::start(&folder);
    for name in ["crossroads", "fold", "between"] {
        let solution = Replay::parse(&builtin::solution(name).unwrap()).unwrap().commands;
        player.open(name, &[]);
        player.ask(Action::Hint);
        assert_eq!(player.help(), player.run().level.hint);
        for _ in &solution {
            player.ask(Action::Hint);
            player.settle();
            let Stamped(_, command) = player.0.world().resource::<Hints>().pointed_out(player.run()).unwrap();
            assert_eq!(player.0.world().resource::<Tool>().guard, command.guard());
            player.give(command);
            player.0.world_mut().resource_mut::<Tool>().guard = None;
        }
        assert_eq!(player.plan(), solution, "{name}");
    }
}

#[test]
fn an_exams_hints_take_it_a_part_at_a_time() {
    let folder = tempfile::tempdir().unwrap();
    let mut player = Player::start(&folder);
    let (solution, mut given) = (Replay::parse(&builtin::solution("northsouth").unwrap()).unwrap().commands, 0);
    player.open("northsouth", &[]);
    for part in &player.settle().level.parts {
        player.ask(Action::Hint);
        assert_eq!(player.0.world().resource::<Hints>().words(player.run()).as_ref(), Some(&part.idea));
        player.ask(Action::Hint);
        player.settle();
        given += part.commands;
        assert_eq!(player.ask(Action::Hint), solution[..given]);
        player.settle();
    }
    assert_eq!(player.plan(), solution);
}

#[test]
fn a_moment_after_the_loss_can_be_seen_but_not_played_from() {
    let folder = tempfile::tempdir().unwrap();
    let mut player = Player::start(&folder);
    player.open("sentry", &[]);
    let forecast = player.settle();
    let later = forecast.end + 120;
    player.ask(Action::Step(later as i32));
    player.settle();
    assert_eq!((player.run().tick, player.run().lost), (later, Some((forecast.end, Loss::Robbed))));
    assert_eq!(session::give(player.0.world_mut(), Command::Recall { guard: 0 }), Err(NotTaken::Lost));
    let robbed = player.run().robberies().next().unwrap().incident.convoy().unwrap();
    assert!(matches!(forecast.fate(robbed, later), Some(Fate::Robbed { .. })));

    player.ask(Action::GoOrPause);
    player.settle();
    assert!(player.run().tick < forecast.end && player.run().lost.is_none());
    (0..200).for_each(|_| rules::step(player.0.world_mut()));
    assert_eq!((player.run().tick, player.run().outcome), (forecast.end, forecast.outcome));
}

#[test]
fn the_score_and_the_cards_name_the_same_cause() {
    let folder = tempfile::tempdir().unwrap();
    let mut player = Player::start(&folder);
    for name in builtin::campaign() {
        player.open(name, &[]);
        let forecast = player.settle();
        let Some(Outcome::Lost(loss)) = forecast.outcome else { panic!("{name} is not lost") };
        let agrees = |convoy| {
            matches!(
                (loss.root_cause(&forecast.history), forecast.fate(convoy, 0)),
                (Loss::Robbed, Some(Fate::Robbed { .. }))
                    | (Loss::CutOff { .. }, Some(Fate::CutOff))
                    | (Loss::Late { .. } | Loss::Overdue { .. }, Some(Fate::Late(_)))
            )
        };
        assert!((0..forecast.level.convoys.len()).any(agrees), "{name}");
    }
}
