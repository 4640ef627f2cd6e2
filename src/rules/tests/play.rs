use super::*;
use crate::nav::{Arrow, Cell};

pub(super) const LANE: &str = "####################/..................../#########.##########/#########.##########";
const DELIVERY: &str = "king: (19, 1), goal: (crates: 2, seconds: 60),";

fn ambush(escorts: u32, more: &str) -> Level {
    level(
        LANE,
        &format!(
            "{DELIVERY} convoys: [(depot: (0, 1), escorts: {escorts})], patrols: [(stops: [(9, 3)])], tuning: (lie_low: 60), {more}"
        ),
    )
}

pub(super) fn place(x: i32, y: i32, piece: Piece) -> Command {
    Command::Place { at: Cell::new(x, y), piece }
}

#[test]
fn bandits_take_a_crate_unless_they_are_outnumbered() {
    let delivered = |level| played(level, Vec::new()).run().delivered;
    assert_eq!([ambush(2, ""), ambush(5, ""), ambush(2, "captain: (9, 1)")].map(delivered), [2, 3, 3]);
}

#[test]
fn bandits_who_are_shut_in_break_the_piece_and_it_is_not_returned() {
    for piece in [Piece::Barricade, Piece::Sign(Arrow::Left)] {
        let level = level(LANE, "patrols: [(stops: [(1, 1), (18, 1)])], stock: (barricades: 1, signs: 1)");
        let mut simulation = Simulation::new(level, vec![Stamped(0, place(6, 1, piece))]);
        let left = |simulation: &mut Simulation, tick| {
            simulation.play_until(tick);
            let board = simulation.world().resource::<Board>();
            (board.pieces().count(), board.in_stock(piece.kind()))
        };
        assert_eq!([left(&mut simulation, 300), left(&mut simulation, 700)], [(1, Some(0)), (0, Some(0))]);
    }
}

#[test]
fn a_gate_waits_for_its_tile_to_clear() {
    let level =
        level(LANE, &format!("{DELIVERY} convoys: [(depot: (0, 1), escorts: 0)], gates: [(at: (5, 1), open: true)]"));
    let gate = Cell::new(5, 1);
    let mut simulation = Simulation::new(level, vec![Stamped(300, Command::WorkGate { at: gate })]);
    let is_open = [330, 360].map(|tick| {
        simulation.play_until(tick);
        simulation.world().resource::<Board>().tile(gate).ground.is_open()
    });
    assert_eq!(is_open, [true, false]);
}

#[test]
fn a_refusal_says_why() {
    let mut simulation = Simulation::new(ambush(0, "stock: (barricades: 1), captain: (3, 1)"), Vec::new());
    for (command, verdict) in [
        (place(4, 0, Piece::Barricade), Err(Refusal::Solid("wall"))),
        (place(19, 1, Piece::Barricade), Err(Refusal::Taken("The King"))),
        (place(3, 1, Piece::Barricade), Err(Refusal::Occupied)),
        (place(i32::MAX, i32::MIN, Piece::Barricade), Err(Refusal::OffMap)),
        (place(5, 1, Piece::Barricade), Ok(())),
        (place(6, 1, Piece::Barricade), Err(Refusal::OutOfStock)),
        (Command::Hold { convoy: 7 }, Err(Refusal::NoConvoy)),
    ] {
        assert_eq!(apply(simulation.world(), command), verdict);
    }
}

#[test]
fn a_loss_names_its_cause() {
    let loss = |seconds: u32, script: &[Command]| {
        let level =
            level(LANE, &format!("king: (19, 1), goal: (crates: 3, seconds: {seconds}), convoys: [(depot: (0, 1))]"));
        played(level, script.iter().map(|&command| Stamped(0, command)).collect()).run().outcome
    };
    assert!(matches!(loss(15, &[]), Some(Outcome::Lost(Loss::Late { by })) if (by - 4.0).abs() < 0.05));
    assert_eq!(loss(25, &[Command::Hold { convoy: 0 }]), Some(Outcome::Lost(Loss::Held { convoy: 0 })));
    assert_eq!(loss(25, &[place(5, 1, Piece::Barricade)]), Some(Outcome::Lost(Loss::CutOff { convoy: 0 })));
}

#[test]
fn a_crowd_keeps_travelling_and_takes_the_size_that_it_is_given() {
    let level = Level {
        crowd: Some(crate::level::Crowd { agents: 40, speed: 20.0, ..default() }),
        ..level(&vec![".".repeat(30); 30].join("/"), "")
    };
    let mut simulation = Simulation::new(level, vec![Stamped(200, Command::Crowd { agents: 10 })]);
    let sizes = [100, 300].map(|tick| {
        simulation.play_until(tick);
        simulation.world().query::<&Traveller>().iter(simulation.world()).count()
    });
    let stats = simulation.world().resource::<crate::plugin::NavStats>();
    assert_eq!((sizes, stats.map_edits), ([40, 10], 299), "an edit on every tick that has routes");
    assert!(stats.requests - stats.reroutes > 120, "{stats:?}");
}
