//! Kinds, triggers, deadlines, stones and the other devices that levels are built from.

use super::{
    play::{LANE, place},
    *,
};
use crate::nav::Cell;

/// When each incident that `is_wanted` happened, to the nearest second.
fn times(level: Level, commands: &[Command], is_wanted: fn(&IncidentKind) -> bool) -> Vec<u32> {
    let simulation = played(level, commands.iter().map(|&command| Stamped(0, command)).collect());
    assert_eq!(simulation.run().refused, []);
    simulation
        .run()
        .history
        .iter()
        .filter(|entry| is_wanted(&entry.incident))
        .map(|entry| (entry.tick + 30) / 60)
        .collect()
}

fn is_delivery(incident: &IncidentKind) -> bool {
    matches!(incident, IncidentKind::Delivered { .. })
}

#[test]
fn a_plate_and_a_delivery_set_events_off() {
    let level = level(
        LANE,
        r#"king: (19, 1), goal: (crates: 6, seconds: 60), gates: [(name: "a", at: (9, 2), locked: true)],
        convoys: [(depot: (0, 1)), (depot: (9, 3), to: (12, 1))],
        events: [(when: Plate(at: (4, 1)), at: 1.5, what: OpenGate("a")), (when: Delivery(convoy: 1), at: 2, what: ShutGate("a"))]"#,
    );
    assert_eq!(
        times(level, &[], |incident| is_delivery(incident) || matches!(incident, IncidentKind::GateSwung { .. })),
        [5, 10, 12, 19]
    );
}

#[test]
fn a_convoy_that_misses_its_deadline_is_forfeit() {
    let outcome = |by: f64| {
        let fields = format!("goal: (crates: 3, seconds: 60), convoys: [(depot: (0, 1), to: (10, 1), by: {by})]");
        played(level(LANE, &fields), Vec::new()).run().outcome.unwrap()
    };
    assert_eq!((outcome(10.1).stars(), outcome(9.9)), (3, Outcome::Lost(Loss::Overdue { convoy: 0 })));
}

#[test]
fn a_band_that_sets_out_late_sees_nothing_until_then() {
    let robberies = |leaves: u32| {
        let fields = format!(
            "king: (19, 1), goal: (crates: 1, seconds: 60), convoys: [(depot: (0, 1))], patrols: [(stops: [(9, 3)], leaves: {leaves})]"
        );
        played(level(LANE, &fields), Vec::new()).run().robberies().count()
    };
    assert_eq!([8, 13].map(robberies), [1, 0]);
}

#[test]
fn stony_ground_a_spent_hold_and_a_far_stone_are_refused() {
    let fields = "terrain: { ',': (cost: 1, stony: true) }, stock: (roads: 1, stones: 2, holds: 1), king: (11, 0), convoys: [(depot: (0, 0))]";
    let mut simulation = Simulation::new(level(".,..........", fields), Vec::new());
    for (command, verdict) in [
        (place(1, 0, Piece::Road), Err(Refusal::Stony)),
        (Command::Hold { convoy: 0 }, Ok(())),
        (Command::Go { convoy: 0 }, Ok(())),
        (Command::Hold { convoy: 0 }, Err(Refusal::NoHolds)),
    ] {
        assert_eq!(apply(simulation.world(), command), verdict);
    }
    let mut simulation = Simulation::new(level(LANE, ""), vec![Stamped(0, place(1, 1, Piece::Stone))]);
    assert_eq!(
        [10, 9].map(|x| apply(simulation.world(), place(x, 1, Piece::Stone))),
        [Err(Refusal::OutOfReach), Ok(())]
    );
}

#[test]
fn two_stones_are_a_portal_until_one_is_taken_back() {
    let level = || level(LANE, "king: (19, 1), goal: (crates: 3, seconds: 60), convoys: [(depot: (0, 1))]");
    let plan = [
        place(10, 1, Piece::Stone),
        place(2, 1, Piece::Stone),
        Command::Remove { at: Cell::new(10, 1) },
        place(6, 1, Piece::Stone),
    ];
    assert_eq!([1, 2, 3, 4].map(|length| times(level(), &plan[..length], is_delivery)), [[19], [12], [19], [16]]);
}

#[test]
fn a_flood_lets_a_barge_through_and_a_shut_gate_does_not() {
    let level = |gates: &str| {
        let barge = r#"kinds: { "barge": (costs: { 'W': 1, '+': 1 }, avoids: ".") }, convoys: [(depot: (0, 0), to: (4, 0), kind: "barge")]"#;
        level(
            "W.+WW",
            &format!(
                "{barge}, goal: (crates: 3, seconds: 9), events: [(at: 3, what: Flood(from: (1, 0), to: (1, 0)))], {gates}"
            ),
        )
    };
    assert_eq!(["", "gates: [(at: (2, 0))]"].map(|gates| times(level(gates), &[], is_delivery)), [vec![7], vec![]]);
}

#[test]
fn no_barricade_goes_up_under_any_part_of_a_wagon() {
    let fields = r#"kinds: { "wagon": (size: 2) }, convoys: [(depot: (0, 0), to: (3, 0), kind: "wagon", escorts: 0)]"#;
    let mut simulation = Simulation::new(level("...../.....", fields), Vec::new());
    assert_eq!(
        [1, 2].map(|x| apply(simulation.world(), place(x, 1, Piece::Barricade))),
        [Err(Refusal::Occupied), Ok(())]
    );
}
