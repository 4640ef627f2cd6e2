//! The levels that close each chapter, and how hard the campaign is to win by luck.

use super::{
    campaign::{skipped, stars, with_solution},
    *,
};
use crate::{
    level::{Campaign, builtin},
    rules::solver::{PlanRunner, random_wins},
};

fn exams() -> impl Iterator<Item = (Level, Vec<Stamped>)> {
    let solved = builtin::campaign().map(with_solution);
    solved.filter(|(level, _)| !level.parts.is_empty()).map(|(level, replay)| (level, replay.commands))
}

fn runner(level: &Level) -> PlanRunner {
    PlanRunner::new(Simulation::background(level.clone().into()))
}

#[test]
fn each_chapter_has_an_exam_of_six_to_ten_commands_with_three_after_the_start() {
    for chapter in Campaign::built_in().chapters {
        assert!(chapter.levels.iter().any(|source| !source.read().unwrap().parts.is_empty()), "{}", chapter.title);
    }
    assert!(exams().count() >= 8);
    for (level, plan) in exams() {
        let later = plan.iter().filter(|stamped| stamped.0 > 0).count();
        assert!((6..=10).contains(&plan.len()) && later >= 3, "{}", level.name);
        assert!(level.goal.unwrap().crates < level.crates(), "{} has no star between none and two", level.name);
    }
}

#[test]
fn no_exam_is_won_with_any_two_of_its_commands_left_out() {
    for (level, plan) in exams() {
        for (one, other) in (0..plan.len()).flat_map(|one| (0..one).map(move |other| (one, other))) {
            let mut rest = plan.clone();
            rest.remove(one);
            rest.remove(other);
            assert!(stars(&skipped(level.clone(), &rest)) < 3, "{} without {other} and {one}", level.name);
        }
    }
}

#[test]
fn each_part_of_an_exam_brings_its_convoy_home_and_keeps_the_earlier_ones_there() {
    for (level, plan) in exams() {
        let (mut runner, mut given) = (runner(&level), 0);
        for done in 0..=level.parts.len() {
            let forecast = runner.forecast(plan[..given].to_vec());
            let fails = |convoy| !matches!(forecast.fate(convoy, 0), Some(Fate::Arrives { .. }));
            let next = level.parts.iter().position(|part| fails(part.convoy));
            assert_eq!(next.unwrap_or(level.parts.len()), done, "{} after {given} commands", level.name);
            given += level.parts.get(done).map_or(0, |part| part.commands);
        }
        assert_eq!(given, plan.len(), "{}", level.name);
    }
}

#[test]
fn after_the_first_chapter_random_plans_win_under_one_time_in_twenty() {
    const PLANS: u32 = 400;
    let later = builtin::campaign().skip(Campaign::built_in().chapters[0].levels.len());
    // A run among townsfolk takes too long to be played so often.
    let levels = later.map(with_solution).filter(|(level, _)| !level.has_townsfolk());
    let wins = levels.map(|(level, replay)| (random_wins(&mut runner(&level), &replay.commands, PLANS), level.name));
    assert_eq!(wins.filter(|(wins, _)| 20 * wins >= PLANS).collect::<Vec<_>>(), []);
}
