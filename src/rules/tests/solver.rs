use super::{
    campaign::{stars, with_solution},
    play::LANE,
    *,
};
use crate::{dice::Dice, level::builtin, rules::solver::PlanRunner};

fn solved(level: &Level, pieces: u32, runs: u32) -> Solver {
    let mut solver = Solver::new(level, pieces, 2).unwrap();
    while !solver.is_done() && solver.runs < runs {
        solver.step();
    }
    solver
}

#[test]
fn it_finds_the_fewest_pieces_of_each_sort_and_its_plan_wins() {
    let trip = "king: (9, 0), convoys: [(depot: (0, 0), escorts: 0)]";
    for (picture, fields, pieces) in [
        ("...~~~....", "goal: (crates: 3, seconds: 11.5, par: 2), stock: (roads: 4)", 2),
        ("...WWW....", "goal: (crates: 3, seconds: 9, par: 2), stock: (stones: 2)", 2),
        ("..........", "goal: (crates: 3, seconds: 10), stock: (), gates: [(at: (4, 0))]", 0),
        (
            "........../.########./..........",
            "goal: (crates: 3, seconds: 14, par: 1), stock: (barricades: 3, holds: 0), patrols: [(stops: [(5, 0)], sight: 1.5)]",
            1,
        ),
    ] {
        let level = level(picture, &format!("{trip}, {fields}"));
        let best = solved(&level, 4, 300).best;
        assert_eq!((best.loses_nothing(), best.pieces), (true, pieces), "{picture}");
        assert_eq!(stars(&played(level, best.plan)), 3, "{picture}");
    }
}

#[test]
fn it_says_that_no_plan_exists_only_when_a_bound_shows_it() {
    let has_proof = |picture, seconds: u32, stock: &str| {
        let fields = format!(
            "king: (3, 1), convoys: [(depot: (0, 1))], goal: (crates: 3, seconds: {seconds}), stock: ({stock})"
        );
        let solver = solved(&level(picture, &fields), 2, 5);
        assert!(solver.proof.is_none() || !solver.best.loses_nothing());
        solver.proof.is_some()
    };
    assert!(has_proof("..#./..#.", 60, "roads: 9") && !has_proof("..#./..#.", 60, "stones: 2"));
    assert!(has_proof(LANE, 2, "") && !has_proof(LANE, 2, "roads: 2"));
    assert!(!has_proof("####/.~~.", 4, ""), "it cannot be won, but the bound does not show that");
}

#[test]
fn it_posts_recalls_and_hands_over_guards_and_finds_the_same_plan_on_any_number_of_threads() {
    for name in ["between", "crossroads"] {
        let level = with_solution(name).0;
        let [one, other] = [1, 3].map(|threads| {
            let mut solver = Solver::new(&level, level.goal.unwrap().par, threads).unwrap();
            while !solver.best.loses_nothing() && solver.runs < 3000 {
                solver.step();
            }
            solver.best.plan
        });
        assert_eq!((stars(&played(level, one.clone())), one), (3, other), "{name}");
    }
}

#[test]
fn a_review_names_a_spare_command_an_idle_gate_and_a_duller_plan() {
    let fields = "king: (9, 0), convoys: [(depot: (0, 0))], goal: (crates: 3, seconds: 10, par: 1), stock: (roads: 1),
        gates: [(at: (4, 0)), (at: (6, 1))]";
    let (level, open) = (level("........../######.###", fields), Command::WorkGate { at: (4, 0).into() });
    let road = Stamped(0, super::play::place(7, 0, Piece::Road));
    let review = Review::of(&level, &[road, Stamped(0, open)], Some(&[Stamped(0, open)])).unwrap();
    assert_eq!([review.spare_commands, review.spare_parts], [["0.0 s: Road at (7, 0)"], ["the gate at (6, 1)"]]);
    assert_eq!(review.duller[0], "a plan with 0 of the 1 pieces of par");
    assert!(Review::of(&level, &[road], None).is_none());
}

#[test]
fn random_plans_win_as_often_as_a_likely_tile_is_a_right_one() {
    // A road is likely on any of the four slow tiles, and helps enough only on the marsh.
    let fields = "king: (9, 0), convoys: [(depot: (0, 0), escorts: 0)], goal: (crates: 3, seconds: 12, par: 1), stock: (roads: 1)";
    let road = Stamped(0, super::play::place(3, 0, Piece::Road));
    let share = Review::of(&level("...~:::...", fields), &[road], None).unwrap().random_wins;
    assert!((share - 0.25).abs() < 0.06, "{share}");
}

#[test]
fn a_step_ends_early_once_the_time_is_up() {
    use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
    static LOOKS: AtomicU32 = AtomicU32::new(0);
    let fields = "king: (9, 0), convoys: [(depot: (0, 0), escorts: 0)], goal: (crates: 3, seconds: 11.5, par: 2), stock: (roads: 4)";
    let mut solver = Solver::new(&level("...~~~....", fields), 4, 1).unwrap();
    solver.limit_time(|| LOOKS.fetch_add(1, Relaxed) >= 2);
    solver.step();
    assert!(solver.is_done() && solver.best.plan.is_empty() && LOOKS.load(Relaxed) < 6);
}

/// The solver tries plans on sketches, so it never sees a plan that wins the level and loses the sketch.
#[test]
fn nearly_every_plan_that_wins_a_level_wins_its_sketch() {
    let (mut wins, mut missed, mut dice) = (0, Vec::new(), Dice::new(0));
    for name in builtin::campaign() {
        let (level, replay) = with_solution(name);
        if level.has_townsfolk() || replay.commands.is_empty() {
            continue;
        }
        let level = std::sync::Arc::new(level);
        let [mut real, mut sketch] =
            [Simulation::background, Simulation::sketch].map(|start| PlanRunner::new(start(level.clone())));
        for _ in 0..16 {
            // One command of the solution, a little out of place and time, makes a plan that only just wins or loses.
            let (mut plan, index) = (replay.commands.clone(), dice.below(replay.commands.len() as u32) as usize);
            let Stamped(tick, command) = &mut plan[index];
            *tick = (*tick + dice.below(120)).saturating_sub(60);
            if let Command::Place { at, .. } | Command::Post { at, .. } | Command::Captain { to: at } = command {
                *at = dice.pick(&[&at.with_neighbours()[..], &[*at; 8]].concat()).unwrap();
            }
            plan.sort_by_key(|stamped| stamped.0);
            if real.wins(&plan) {
                wins += 1;
                missed.extend((!sketch.wins(&plan)).then_some(name));
            }
        }
    }
    println!("{} of {wins}: {missed:?}", missed.len());
    assert!(wins > 150 && missed.len() * 50 <= wins, "{missed:?} of {wins}");
}
