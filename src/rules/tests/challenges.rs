use std::{fs, path::Path};

use super::{
    campaign::{skipped, with_solution},
    play::{LANE, place},
    *,
};
use crate::level::builtin;

#[test]
fn each_challenge_is_met_by_its_stored_replay_and_not_by_the_levels_solution() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("levels/challenges");
    let mut proved = 0;
    for name in builtin::campaign() {
        let (level, solution) = with_solution(name);
        if level.challenge.is_some() {
            let proof = Replay::parse(&document(&fs::read_to_string(folder.join(format!("{name}.ron"))).unwrap()));
            let (proof, met) = (proof.unwrap(), skipped(level.clone(), &solution.commands).run().meets_challenge());
            let mut simulation = played(level, proof.commands.clone());
            assert_eq!((met, simulation.run().meets_challenge()), (false, true), "{name}");
            assert_eq!(proof.discrepancies(simulation.world()), Vec::<String>::new(), "{name}");
            proved += 1;
        }
    }
    assert_eq!(proved, fs::read_dir(folder).unwrap().count());
}

#[test]
fn a_challenge_needs_every_crate_and_its_own_condition_but_not_par() {
    let meets = |challenge: &str, fields: &str, plan: &[Stamped]| {
        let trip = "king: (10, 1), goal: (crates: 1, seconds: 60), convoys: [(depot: (0, 1))]";
        played(level(LANE, &format!("{trip}, challenge: {challenge}, {fields}")), plan.to_vec()).run().meets_challenge()
    };
    let [early, late] = [0, 60].map(|tick| [Stamped(tick, place(5, 1, Piece::Road))]);
    assert_eq!([&[][..], &early].map(|plan| meets("HomeBy(9.8)", "", plan)), [false, true]);
    assert_eq!([early, late].map(|plan| meets("AtStart", "", &plan)), [true, false]);
    assert_eq!(["Without(Roads)", "Without(Barricades)"].map(|challenge| meets(challenge, "", &early)), [false, true]);

    let band = |bandits: u32| format!("patrols: [(stops: [(9, 3)], bandits: {bandits})]");
    assert_eq!([String::new(), band(1)].map(|fields| meets("Unseen", &fields, &[])), [true, false]);
    assert_eq!([String::new(), band(1)].map(|fields| meets("Rout", &fields, &[])), [false, true]);
    assert!(!meets("AtStart", &band(9), &[]), "a crate is robbed");
}
