//! Puzzles that are made from a seed.

use std::collections::BTreeSet;

use super::{
    campaign::{skipped, stars},
    *,
};

#[test]
fn a_puzzle_is_lost_by_doing_nothing_and_needs_each_command_of_its_solution() {
    let mut sorts = BTreeSet::new();
    for (seed, grade) in (0..).zip([Grade::Easy, Grade::Easy, Grade::Easy, Grade::Medium, Grade::Medium, Grade::Hard]) {
        let Puzzle { level, solution } = PuzzleMaker::new(seed, grade, 2).finish();
        let level = document(&level.to_ron()).level(Form::Ron).unwrap();
        assert!(grade.commands().contains(&solution.len()), "seed {seed}");
        assert!(grade != Grade::Hard || solution.iter().any(|stamped| stamped.0 > 0), "seed {seed}");
        let stars_of = |plan: &[Stamped]| stars(&skipped(level.clone(), plan));
        assert_eq!((stars_of(&[]), stars(&played(level.clone(), solution.clone()))), (0, 3), "seed {seed}");
        for spared in 0..solution.len() {
            assert!(stars_of(&[&solution[..spared], &solution[spared + 1..]].concat()) < 3, "seed {seed}");
        }
        sorts.extend(solution.iter().filter_map(|stamped| match stamped.1 {
            Command::Place { piece: Piece::Road, .. } => Some("road"),
            Command::Place { piece: Piece::Barricade, .. } => Some("barricade"),
            Command::WorkGate { .. } => Some("gate"),
            Command::Post { .. } => Some("guard"),
            _ => None,
        }));
    }
    assert_eq!(Vec::from_iter(sorts), ["barricade", "gate", "guard", "road"]);
}

/// The digest holds every system to one puzzle for a seed. It may change between releases.
#[test]
fn a_seed_makes_one_puzzle_on_any_number_of_threads() {
    let [one, other] = [1, 3].map(|threads| PuzzleMaker::new(1, Grade::Medium, threads).finish());
    assert_eq!((Replay::digest_of(&one.level).as_str(), one), ("20394d604002399d", other));
}
