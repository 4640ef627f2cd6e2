//! Orders to escorts, and what bandits make of a post.

use super::*;
use crate::nav::Cell;

fn post(guard: usize, x: i32, y: i32) -> Stamped {
    Stamped(0, Command::Post { guard, at: Cell::new(x, y) })
}

/// A band walks along the top row, from the far end, while a convoy waits at the near one.
fn patrolled(picture: &str, bandits: u32, more: &str) -> Level {
    let fields = format!(
        "goal: (crates: 3, seconds: 30, par: 1), stock: (orders: 2), convoys: [(depot: (0, 0), to: (1, 0), leaves: 40)],
        patrols: [(stops: [(15, 0), (3, 0)], bandits: {bandits}, leaves: 4, rest: 30)], tuning: (lie_low: 30), {more}"
    );
    level(picture, &fields)
}

/// For each meeting at a post, the guards' strength and whether they won.
fn meetings(simulation: &Simulation) -> Vec<(u32, bool)> {
    let odds = |entry: &TimedIncident| match entry.incident {
        IncidentKind::Met { convoy: None, odds } => Some((odds.guards, odds.guards_win)),
        _ => None,
    };
    simulation.run().history.iter().filter_map(odds).collect()
}

fn band_cell(simulation: &mut Simulation) -> Cell {
    let world = simulation.world();
    world.query_filtered::<&crate::plugin::Position, With<Band>>().single(world).unwrap().cell()
}

#[test]
fn a_band_goes_round_a_post_only_if_that_is_cheaper() {
    for (detour, met) in [("................", 0), ("....~~~~~~~~....", 1)] {
        let picture = format!("................/###..######..###/{detour}");
        let mut simulation = played(patrolled(&picture, 3, ""), vec![post(0, 8, 0)]);
        assert_eq!((meetings(&simulation).len(), band_cell(&mut simulation)), (met, Cell::new(3, 0)));
    }
}

#[test]
fn a_post_wins_a_tie_counts_double_in_a_gap_and_has_the_help_of_those_near_it() {
    let (gap, field) = ("................", "................/................");
    for (picture, bandits, plan, more, expected) in [
        (field, 1, vec![post(0, 8, 0)], "", vec![(1, true)]),
        (field, 2, vec![post(0, 8, 0)], "", vec![(1, false)]),
        (field, 3, vec![post(0, 8, 0)], "captain: (7, 1)", vec![(3, true)]),
        (gap, 4, vec![post(0, 8, 0), post(1, 7, 0)], "", vec![(4, true)]),
        (gap, 5, vec![post(0, 8, 0), post(1, 7, 0)], "", vec![(4, false), (3, false)]),
    ] {
        let mut simulation = played(patrolled(picture, bandits, more), plan);
        let end = if expected[0].1 { 15 } else { 3 };
        assert_eq!((meetings(&simulation), band_cell(&mut simulation).x), (expected, end));
    }
}

#[test]
fn a_posted_guard_stops_a_cart_and_keeps_a_gate_open_until_he_is_called_back() {
    let fields = r#"king: (9, 0), goal: (crates: 3, seconds: 30), stock: (orders: 1), convoys: [(depot: (0, 0), leaves: 3)],
        gates: [(name: "g", at: (5, 0), open: true, locked: true)], events: [(at: 4, what: ShutGate("g"))]"#;
    let mut simulation = Simulation::new(level("..........", fields), vec![post(0, 5, 0)]);
    let has_shut = |simulation: &Simulation| {
        simulation.run().history.iter().any(|entry| entry.incident == IncidentKind::GateSwung { open: false })
    };
    simulation.play_until(900);
    assert_eq!((has_shut(&simulation), simulation.times_to_go()), (false, vec![(0, None)]));
    apply(simulation.world(), Command::Recall { guard: 0 }).unwrap();
    simulation.play_until(960);
    assert!(has_shut(&simulation));
}

#[test]
fn a_flood_moves_a_guard_who_takes_his_post_again_when_it_clears() {
    let events =
        "events: [(at: 3, what: Flood(from: (4, 1), to: (4, 1))), (at: 5, what: Clear(from: (4, 1), to: (4, 1)))]";
    let mut simulation =
        Simulation::new(patrolled("................/................", 1, events), vec![post(0, 4, 1)]);
    let manned = [170, 240, 400].map(|tick| {
        simulation.play_until(tick);
        simulation.world().resource::<Board>().posts().any(|post| post.1.is_manned)
    });
    assert_eq!(manned, [true, false, true]);
}

#[test]
fn orders_are_limited_count_as_pieces_and_are_refused_with_a_reason() {
    let mut simulation = Simulation::new(patrolled("................/#...............", 1, ""), Vec::new());
    for (command, verdict) in [
        (post(2, 5, 0).1, Err(Refusal::NoGuard)),
        (post(0, 0, 1).1, Err(Refusal::NoFooting("wall"))),
        (Command::Recall { guard: 0 }, Err(Refusal::AlreadyBeside)),
        (Command::HandOver { guard: 0, convoy: 1 }, Err(Refusal::NoConvoy)),
        (post(0, 5, 0).1, Ok(())),
        (post(1, 5, 0).1, Err(Refusal::Taken("A post"))),
        (Command::Recall { guard: 0 }, Ok(())),
        (post(0, 6, 0).1, Ok(())),
        (post(1, 5, 0).1, Err(Refusal::NoOrders)),
    ] {
        assert_eq!(apply(simulation.world(), command), verdict, "{command}");
        simulation.tick();
    }
    assert_eq!(simulation.run().pieces_used, 2);
}

#[test]
fn a_sandbox_has_unlimited_orders_and_never_two_guards_of_one_number() {
    let level = level("....../......", "king: (3, 0), convoys: [(depot: (0, 0))]");
    assert_eq!(
        (level.orders(), Level { goal: patrolled(&".".repeat(16), 1, "").goal, ..level.clone() }.orders()),
        (None, Some(0))
    );
    let mut simulation = Simulation::new(level, vec![post(1, 5, 1)]);
    simulation.play_until(700);
    let world = simulation.world();
    let mut guards: Vec<_> = world.query::<&Escort>().iter(world).map(|escort| (escort.number, escort.job)).collect();
    guards.sort_by_key(|guard| guard.0);
    assert_eq!(guards, [(0, Job::Beside), (1, Job::Posted(Cell::new(5, 1)))]);
}

#[test]
fn two_orders_to_one_guard_in_a_tick_of_a_replay_both_come_out_of_the_stock() {
    let plan = vec![post(1, 4, 0), post(0, 5, 0), post(0, 6, 0)];
    let simulation = Simulation::new(patrolled("................", 1, ""), plan);
    assert_eq!(simulation.run().refused, [(post(0, 6, 0), Refusal::NoOrders)]);
}

#[test]
fn a_guard_whose_convoy_has_gone_can_still_be_called_off_his_post() {
    let fields = "king: (7, 0), goal: (crates: 6, seconds: 30), stock: (orders: 1),
        convoys: [(depot: (5, 0)), (depot: (0, 0), leaves: 9)]";
    let plan = vec![post(0, 3, 0), Stamped(900, Command::Recall { guard: 0 })];
    let simulation = played(level("........", fields), plan);
    assert_eq!((simulation.run().delivered, simulation.run().refused.len()), (6, 0));
}

#[test]
fn an_order_that_a_guard_could_never_carry_out_is_refused() {
    let fields = r#"kinds: {"barge": (costs: {'W': 1}, avoids: ".")}, gates: [(at: (4, 1))],
        convoys: [(depot: (0, 0), to: (7, 0), kind: "barge"), (depot: (0, 1), to: (7, 1))]"#;
    let mut simulation = Simulation::new(level("WWWWWWWW/........", fields), Vec::new());
    for (command, refusal) in [
        (post(0, 3, 1).1, Refusal::WrongGround),
        (Command::HandOver { guard: 0, convoy: 1 }, Refusal::WrongGround),
        (post(2, 4, 1).1, Refusal::Taken("A shut gate")),
    ] {
        assert_eq!(apply(simulation.world(), command), Err(refusal), "{command}");
    }
}

#[test]
fn two_guards_change_posts_in_one_tick_and_one_whose_own_order_is_refused_goes_back_to_his_cart() {
    for (orders, second) in [(4, Job::Posted(Cell::new(4, 1))), (3, Job::Beside)] {
        let fields = format!(
            "king: (9, 0), goal: (crates: 3, seconds: 60), stock: (orders: {orders}), convoys: [(depot: (0, 0), leaves: 40)]"
        );
        let swap = [post(0, 6, 1), post(1, 4, 1)].map(|order| Stamped(400, order.1));
        let mut simulation =
            Simulation::new(level("........../..........", &fields), [[post(0, 4, 1), post(1, 6, 1)], swap].concat());
        simulation.play_until(900);
        let world = simulation.world();
        let mut jobs: Vec<_> = world.query::<&Escort>().iter(world).map(|escort| (escort.number, escort.job)).collect();
        jobs.sort_by_key(|job| job.0);
        assert_eq!(jobs, [(0, Job::Posted(Cell::new(6, 1))), (1, second)]);
    }
}
