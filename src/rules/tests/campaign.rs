use std::{fs, path::Path};

use super::{forecast::foresee, *};
use crate::level::{Source, builtin};

pub(super) fn with_solution(name: &str) -> (Level, Replay) {
    (Source::new(name).read().unwrap(), Replay::parse(&builtin::solution(name).unwrap()).unwrap())
}

pub(super) fn stars(simulation: &Simulation) -> u8 {
    if let Some(Outcome::Won(stars)) = simulation.run().outcome { stars.count() } else { 0 }
}

/// Like [`played`], but quicker.
pub(super) fn skipped(level: Level, plan: &[Stamped]) -> Simulation {
    let mut simulation = Simulation::background(level.into());
    follow(simulation.world(), plan.to_vec());
    simulation.play_until(u32::MAX);
    simulation
}

#[test]
fn at_least_twelve_solutions_need_their_escorts_and_one_of_the_first_three_posts_a_guard() {
    let needs_escorts = |name: &&str| {
        let (mut level, replay) = with_solution(name);
        level.convoys.iter_mut().for_each(|convoy| convoy.escorts = 0);
        stars(&skipped(level, &replay.commands)) < 3
    };
    assert!(builtin::campaign().filter(needs_escorts).count() >= 12);
    let mut early = builtin::campaign().take(3).flat_map(|name| with_solution(name).1.commands);
    assert!(early.any(|stamped| matches!(stamped.1, Command::Post { .. })));
}

#[test]
fn each_solution_uses_all_of_its_par_and_wins_on_the_solvers_sketch_too() {
    for name in builtin::campaign() {
        let (level, replay) = with_solution(name);
        if level.has_townsfolk() {
            continue;
        }
        let (par, mut sketch) = (level.goal.unwrap().par, Simulation::sketch(level.into()));
        follow(sketch.world(), replay.commands);
        sketch.play_until(u32::MAX);
        assert_eq!((stars(&sketch), sketch.run().pieces_used), (3, par), "{name}");
    }
}

#[test]
fn a_replay_of_an_earlier_version_of_a_built_in_level_is_played_on_that_version() {
    for name in builtin::campaign() {
        for earlier in builtin::earlier_versions(name) {
            let level = earlier.level(Form::Ron).unwrap();
            let replay = Replay::record(Simulation::new(level.clone(), Vec::new()).world());
            assert_eq!(replay.source_for(Source::new(name)).read().unwrap(), level);
        }
        assert_eq!(with_solution(name).1.source_for(Source::new(name)), Source::new(name));
    }
}

#[test]
fn each_released_solution_of_a_level_that_has_changed_earns_its_stars_by_name_or_from_the_levels_file() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    for (name, earlier) in
        builtin::campaign().flat_map(|name| builtin::earlier_versions(name).map(move |old| (name, old)))
    {
        let text =
            fs::read_to_string(root.join("tests/v1").join(earlier.name.replace("earlier", "solutions"))).unwrap();
        let released = Replay::parse(&document(&text)).unwrap();
        let [by_name, by_file] = [Source::new(name), Source::new(root.join(format!("levels/{name}.ron")))]
            .map(|source| released.source_for(source).read().unwrap());
        assert_eq!(by_name, by_file);
        let mut simulation = played(by_name, released.commands.clone());
        assert_eq!((stars(&simulation), released.discrepancies(simulation.world())), (3, Vec::new()), "{name}");
    }
}

#[test]
fn a_plan_that_won_an_earlier_version_under_par_no_longer_earns_three_stars() {
    for (name, commands) in [
        ("flood", "(0, Place(at: (15, 9), piece: Barricade))"),
        ("greenwood", "(0, Hold(convoy: 0)), (0, Hold(convoy: 2)), (600, Go(convoy: 0)), (1860, Go(convoy: 2))"),
        (
            "harvest",
            "(0, Hold(convoy: 2)), (0, Captain(to: (23, 4))), (2400, Go(convoy: 2)),
            (2445, Captain(to: (21, 15))), (3037, Captain(to: (21, 4)))",
        ),
        ("market", "(0, Hold(convoy: 0)), (0, Hold(convoy: 3)), (660, Go(convoy: 0)), (2340, Go(convoy: 3))"),
        ("pass", "(0, Place(at: (17, 18), piece: Road)), (0, WorkGate(at: (35, 16)))"),
        (
            "stones",
            "(0, Hold(convoy: 0)), (0, Hold(convoy: 1)), (840, Go(convoy: 0)),
            (1039, Hold(convoy: 0)), (1620, Go(convoy: 1)), (1639, Go(convoy: 0))",
        ),
        ("sluice", "(0, Place(at: (17, 5), piece: Barricade)), (540, Place(at: (17, 3), piece: Barricade))"),
        ("woodsmen", "(360, Place(at: (15, 4), piece: Barricade)), (480, Remove(at: (15, 4)))"),
    ] {
        let plan = Replay::parse(&document(&format!("(version: 1, commands: [{commands}])"))).unwrap().commands;
        let earlier = builtin::earlier_versions(name).next().unwrap().level(Form::Ron).unwrap();
        assert_eq!(stars(&skipped(earlier, &plan)), 3, "{name}");
        assert!(stars(&skipped(with_solution(name).0, &plan)) < 3, "{name}");
    }
}

#[test]
fn each_convoy_arrives_when_the_forecast_says() {
    for name in ["ford", "greenwood", "crossroads"] {
        let (level, Replay { commands, .. }) = with_solution(name);
        let mut background = Simulation::background(level.clone().into());
        let forecast = foresee(&Forecast::new(background.world(), ticks(200.0)), commands.clone(), &mut background);
        let (convoys, real) = (level.convoys.len(), played(level, commands));
        let arrival = |convoy| {
            let last = real.run().history.iter().rfind(|entry| entry.incident.convoy() == Some(convoy))?;
            Some(Fate::Arrives { tick: last.tick })
        };
        assert!((0..convoys).all(|convoy| forecast.fate(convoy, 0) == arrival(convoy)), "{name}");
        assert!((0..convoys).any(|convoy| arrival(convoy) == Some(Fate::Arrives { tick: real.run().tick - 1 })));
    }
}

#[test]
fn each_level_is_lost_by_doing_nothing() {
    for name in builtin::campaign() {
        assert!(matches!(skipped(with_solution(name).0, &[]).run().outcome, Some(Outcome::Lost(_))), "{name}");
    }
}

#[test]
fn each_solution_earns_three_stars_just_as_it_was_recorded() {
    for name in builtin::campaign() {
        let (level, replay) = with_solution(name);
        let mut simulation = played(level, replay.commands.clone());
        assert_eq!((stars(&simulation), replay.discrepancies(simulation.world())), (3, Vec::new()), "{name}");
    }
}

#[test]
fn no_solution_has_a_command_to_spare_and_at_least_ten_have_three() {
    let mut long = 0;
    for name in builtin::campaign() {
        let (level, Replay { commands, .. }) = with_solution(name);
        for spared in 0..commands.len() {
            let rest = [&commands[..spared], &commands[spared + 1..]].concat();
            assert!(stars(&skipped(level.clone(), &rest)) < 3, "{name} without command {spared}");
        }
        long += usize::from(commands.len() >= 3);
    }
    assert!(long >= 10);
}

#[test]
fn each_solution_still_wins_with_every_live_action_half_a_second_late() {
    for name in builtin::campaign() {
        let (level, replay) = with_solution(name);
        let late = replay
            .commands
            .iter()
            .map(|&Stamped(tick, command)| Stamped(if tick == 0 { 0 } else { tick + 30 }, command));
        assert!(stars(&skipped(level, &late.collect::<Vec<_>>())) > 0, "{name}");
    }
}

#[test]
fn commands_given_by_hand_replay_to_the_same_hash() {
    let (level, _) = with_solution("pass");
    let (mut live, dice) = (Simulation::new(level.clone(), Vec::new()), &mut crate::dice::Dice::new(3));
    while live.run().outcome.is_none() {
        let at = dice.cell(&level.map);
        let choices = [
            Command::Place { at, piece: Piece::Barricade },
            Command::Place { at, piece: Piece::Road },
            Command::Captain { to: at },
        ];
        let command = dice.pick(&choices).unwrap();
        let _ = apply(live.world(), command);
        (0..dice.below(3) * 50).for_each(|_| live.tick());
    }
    let replay = Replay::parse(&document(&Replay::record(live.world()).to_ron())).unwrap();
    assert!(replay.commands.len() > 10);
    assert_eq!(state_hash(played(level, replay.commands).world()), state_hash(live.world()));
}

#[test]
fn a_retry_in_a_used_world_plays_like_a_fresh_one() {
    let mut used = played(with_solution("pass").0, Vec::new());
    for name in ["flood", "crown", "sentry", "ford", "harvest", "harvest"] {
        let (level, replay) = with_solution(name);
        start(used.world(), level.into());
        follow(used.world(), replay.commands.clone());
        used.play_until(u32::MAX);
        assert_eq!(replay.discrepancies(used.world()), Vec::<String>::new());
    }
}

#[test]
fn a_version_1_level_and_replay_open_and_the_run_ends_as_it_did() {
    let level = document(include_str!("../../../tests/v1/level.ron")).level(Form::Ron).unwrap();
    let replay = Replay::parse(&document(include_str!("../../../tests/v1/replay.ron"))).unwrap();
    let mut simulation = played(level, replay.commands.clone());
    assert_eq!(replay.discrepancies(simulation.world()), Vec::<String>::new());
    assert_eq!((simulation.run().tick, simulation.run().delivered, stars(&simulation)), (1514, 7, 2));
    assert_eq!((simulation.run().log.len(), simulation.run().refused.len()), (13, 0));
}

#[test]
fn a_replay_says_when_it_is_on_another_level() {
    let replay = with_solution("ford").1;
    let told = replay.discrepancies(played(with_solution("greenwood").0, replay.commands.clone()).world());
    assert!(told[0].contains("another level") && told[1].contains("refused"), "{told:?}");
}
