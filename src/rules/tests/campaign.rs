use super::*;
use crate::level::{Source, builtin};

pub(super) fn with_solution(name: &str) -> (Level, Replay) {
    (Source::new(name).read().unwrap(), Replay::parse(&builtin::solution(name).unwrap()).unwrap())
}

pub(super) fn stars(simulation: &Simulation) -> u8 {
    if let Some(Outcome::Won(stars)) = simulation.run().outcome { stars.count() } else { 0 }
}

#[test]
fn each_level_is_lost_by_doing_nothing() {
    for name in builtin::campaign() {
        assert!(matches!(played(with_solution(name).0, Vec::new()).run().outcome, Some(Outcome::Lost(_))), "{name}");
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
    for name in builtin::campaign().skip(8) {
        let (level, Replay { commands, .. }) = with_solution(name);
        for spared in 0..commands.len() {
            let rest = [&commands[..spared], &commands[spared + 1..]].concat();
            assert_eq!(stars(&played(level.clone(), rest)), 0, "{name} without command {spared}");
        }
        long += usize::from(commands.len() >= 3);
    }
    assert!(long >= 10 && builtin::campaign().count() >= 20);
}

#[test]
fn each_solution_still_wins_with_every_live_action_half_a_second_late() {
    for name in builtin::campaign() {
        let (level, replay) = with_solution(name);
        let late = replay
            .commands
            .iter()
            .map(|&Stamped(tick, command)| Stamped(if tick == 0 { 0 } else { tick + 30 }, command));
        assert!(stars(&played(level, late.collect())) > 0, "{name}");
    }
}

#[test]
fn commands_given_by_hand_replay_to_the_same_hash() {
    let (level, _) = with_solution("pass");
    let (mut live, dice) = (Simulation::new(level.clone(), Vec::new()), &mut crate::level::dice::Dice::new(3));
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
    for name in ["flood", "harvest", "harvest"] {
        let (level, replay) = with_solution(name);
        start(used.world(), level.into());
        follow(used.world(), replay.commands.clone());
        used.play_until(u32::MAX);
        assert_eq!(replay.discrepancies(used.world()), Vec::<String>::new());
    }
}

#[test]
fn a_version_1_level_and_replay_open_and_every_command_is_taken() {
    let level = document(include_str!("../../../tests/v1/level.ron")).level(Form::Ron).unwrap();
    let replay = Replay::parse(&document(include_str!("../../../tests/v1/replay.ron"))).unwrap();
    let simulation = played(level, replay.commands);
    assert_eq!((simulation.run().log.len(), simulation.run().refused.len()), (13, 0));
}

#[test]
fn a_replay_says_when_it_is_on_another_level() {
    let replay = with_solution("ford").1;
    let told = replay.discrepancies(played(with_solution("greenwood").0, replay.commands.clone()).world());
    assert!(told[0].contains("another level") && told[1].contains("refused"), "{told:?}");
}
