use super::{rewind::*, *};
use crate::{
    level::{Document, Form},
    nav::Cell,
    rules::{Piece, Replay, Simulation, state_hash},
};

fn opened(name: &str, mode: Mode, plan: Vec<Stamped>) -> App {
    let mut app = App::new();
    app.add_plugins((TaskPoolPlugin::default(), rules::plugin, plugin))
        .init_resource::<Time>()
        .init_resource::<Time<Virtual>>();
    let source = Source::new(name);
    let level = Arc::new(source.read().unwrap());
    Session::open(app.world_mut(), Some(source), mode, level, plan);
    app
}

fn solution(name: &str) -> Vec<Stamped> {
    Replay::parse(&Source::new(name).solution().unwrap()).unwrap().commands
}

fn go_to(app: &mut App, tick: u32) {
    seek(app.world_mut(), tick);
    while app.world().resource::<Session>().is_seeking() {
        app.update();
    }
}

/// The tick and the plan, once the run is shown to be just what playing that plan from the start gives.
fn checked(app: &mut App) -> (u32, Vec<Stamped>) {
    while app.world().resource::<Session>().is_seeking() {
        app.update();
    }
    let Run { level, plan, tick, .. } = app.world().resource::<Run>().clone();
    let mut plain = Simulation::new(level, plan.clone());
    plain.play_until(tick);
    assert_eq!(state_hash(app.world_mut()), state_hash(plain.world()));
    (tick, plan)
}

const ROAD: Command = Command::Place { at: Cell::new(19, 15), piece: Piece::Road };
const HOLD: Command = Command::Hold { convoy: 0 };

#[test]
fn a_command_given_in_the_past_keeps_those_after_it_and_each_step_is_undone_in_turn() {
    let mut app = opened("ford", Mode::Playing, Vec::new());
    go_to(&mut app, 300);
    give(app.world_mut(), HOLD).unwrap();
    go_to(&mut app, 100);
    give(app.world_mut(), ROAD).unwrap();
    go_to(&mut app, 400);
    assert_eq!(checked(&mut app), (400, vec![Stamped(100, ROAD), Stamped(300, HOLD)]));
    revise(app.world_mut(), vec![Stamped(50, HOLD)]);
    assert_eq!(checked(&mut app), (400, vec![Stamped(50, HOLD)]));
    for length in [2, 1, 0] {
        assert!(undo(app.world_mut()));
        assert_eq!(checked(&mut app).1.len(), length);
    }
    assert!(!undo(app.world_mut()));
}

#[test]
fn taking_a_piece_straight_back_leaves_no_command_and_a_refusal_leaves_nothing_to_undo() {
    let mut app = opened("ford", Mode::Playing, Vec::new());
    let remove = Command::Remove { at: Cell::new(19, 15) };
    assert_eq!(give(app.world_mut(), remove), Err(Refusal::NoPiece.into()));
    assert!(!undo(app.world_mut()));
    [ROAD, remove].into_iter().try_for_each(|command| give(app.world_mut(), command)).unwrap();
    assert_eq!(checked(&mut app), (0, Vec::new()));
}

#[test]
fn a_replay_takes_no_command_until_it_is_retried_and_seeking_stops_short_of_its_end() {
    let mut app = opened("ford", Mode::Watching, solution("ford"));
    assert!(app.world().resource::<Session>().running);
    assert_eq!(give(app.world_mut(), HOLD), Err(NotTaken::Watching));
    go_to(&mut app, u32::MAX);
    assert_eq!(app.world().resource::<Run>().outcome, None);
    rules::step(app.world_mut());
    assert_eq!(app.world().resource::<Run>().outcome.map(rules::Outcome::stars), Some(3));

    retry(app.world_mut());
    assert_eq!(checked(&mut app), (0, solution("ford")));
    let session = app.world().resource::<Session>();
    assert_eq!((session.mode, session.running), (Mode::Playing, false));
}

#[test]
fn the_forecast_follows_the_plan_and_the_preview_follows_the_command_that_is_tried() {
    let mut plan = solution("ford");
    let last = plan.pop().unwrap().1;
    let mut app = opened("ford", Mode::Playing, plan);
    app.world_mut().resource_mut::<Forecasts>().tried = Some(last);
    while app.world().resource::<Forecasts>().preview().is_none() {
        app.update();
    }
    let forecasts = app.world().resource::<Forecasts>();
    let stars =
        [forecasts.of_plan().unwrap(), forecasts.preview().unwrap()].map(|forecast| forecast.outcome.unwrap().stars());
    assert_eq!(stars, [0, 3]);
}

#[test]
fn a_second_order_to_a_guard_at_one_moment_replaces_the_first_and_no_other_is_then_refused() {
    let post = |guard, x| Command::Post { guard, at: Cell::new(x, 1) };
    let (recall, hand_over) = (Command::Recall { guard: 0 }, |convoy| Command::HandOver { guard: 0, convoy });
    let level = r#"(version: 1, name: "", map: ["..........", "..........", ".........."], king: (9, 2),
        convoys: [(depot: (0, 0), leaves: 9), (depot: (0, 2), leaves: 9)])"#;
    let level = Arc::new(Document { name: String::new(), text: level.to_owned() }.level(Form::Ron).unwrap());
    for (is_posted, given, kept) in [
        (false, vec![post(0, 4), recall], vec![]),
        (false, vec![hand_over(1), hand_over(0)], vec![]),
        (true, vec![post(0, 4), recall], vec![recall]),
        (true, vec![recall, post(0, 3)], vec![]),
        (true, vec![hand_over(1), hand_over(0)], vec![recall]),
        (true, vec![recall, post(2, 3), post(0, 7)], vec![post(2, 3), post(0, 7)]),
        (true, vec![post(0, 4), post(1, 3), post(0, 5)], vec![post(1, 3), post(0, 5)]),
        (true, vec![recall, post(1, 4), post(1, 5), post(0, 4)], vec![post(1, 5), post(0, 4)]),
    ] {
        let first: Vec<_> =
            [post(0, 3), post(2, 7)].map(|post| Stamped(0, post)).into_iter().filter(|_| is_posted).collect();
        let mut app = opened("ford", Mode::Playing, Vec::new());
        Session::open(app.world_mut(), None, Mode::Testing, Arc::clone(&level), first.clone());
        go_to(&mut app, 200);
        for &command in &given {
            give(app.world_mut(), command).unwrap();
            checked(&mut app);
        }
        let plan = first.into_iter().chain(kept.into_iter().map(|command| Stamped(200, command))).collect();
        assert_eq!(checked(&mut app), (200, plan), "{given:?}");
        assert!(app.world().resource::<Run>().refused.is_empty());
    }
}

#[test]
fn two_quick_undos_stay_at_the_players_moment() {
    let mut app = opened("ford", Mode::Playing, Vec::new());
    [ROAD, HOLD].into_iter().try_for_each(|command| give(app.world_mut(), command)).unwrap();
    go_to(&mut app, 600);
    assert!(undo(app.world_mut()) && undo(app.world_mut()));
    assert_eq!(checked(&mut app), (600, Vec::new()));
}

#[test]
fn in_a_crowd_an_undo_takes_back_one_command_and_stays_at_the_players_moment() {
    let rows = format!("{:?}", vec![".".repeat(24); 20]);
    let text = format!(r#"(version: 1, name: "", map: {rows}, crowd: (agents: 40))"#);
    let level = Arc::new(Document { name: String::new(), text }.level(Form::Ron).unwrap());
    let mut app = opened("ford", Mode::Playing, Vec::new());
    Session::open(app.world_mut(), None, Mode::Testing, level, Vec::new());
    let play_to = |app: &mut App, tick| {
        while app.world().resource::<Run>().tick < tick {
            rules::step(app.world_mut());
        }
    };
    // More commands than there are checkpoints, with two at one tick and two that share a checkpoint.
    let given = [(0, 30), (130, 60), (260, 20), (390, 50), (390, 70), (420, 10), (560, 80)];
    let mut plan = given.map(|(tick, agents)| Stamped(tick, Command::Crowd { agents })).to_vec();
    for &Stamped(tick, command) in &plan {
        play_to(&mut app, tick);
        give(app.world_mut(), command).unwrap();
    }
    play_to(&mut app, 600);
    let mut played_again_from = Vec::new();
    while plan.pop().is_some() {
        played_again_from.push(app.world().resource::<Session>().trail.checkpoint(&plan, 600).map(|saved| saved.tick));
        assert!(undo(app.world_mut()));
        assert_eq!(checked(&mut app), (600, plan.clone()));
    }
    assert_eq!(played_again_from, [Some(560), Some(390), Some(390), Some(390), Some(260), None, None]);
}
