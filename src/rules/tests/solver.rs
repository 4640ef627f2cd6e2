use super::{campaign::stars, play::LANE, *};

fn solved(level: &Level, pieces: u32, runs: u32) -> Solver {
    let mut solver = Solver::new(level, pieces).unwrap();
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
        let best = solved(&level, 4, 60).best;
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
