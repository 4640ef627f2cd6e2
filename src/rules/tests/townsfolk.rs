use super::{campaign::with_solution, forecast::foresee, *};
use crate::{plugin::Position, rules::Person};

#[test]
fn a_cart_waits_for_townsfolk_who_cross_its_way_and_for_no_others() {
    let arrival = |stops: &str| {
        let fields = format!(
            "king: (15, 4), goal: (crates: 3, seconds: 90), convoys: [(depot: (0, 4), escorts: 0)],
            townsfolk: [(stops: {stops}, people: 2)]"
        );
        let simulation = played(level(&["................"; 14].join("/"), &fields), Vec::new());
        let waits =
            simulation.run().history.iter().filter(|entry| matches!(entry.incident, IncidentKind::HeldUp { .. }));
        (waits.count() > 0, simulation.run().delivered, simulation.run().home_at() > ticks(16.0))
    };
    assert_eq!(arrival("[(8, 0), (8, 9)]"), (true, 3, true));
    assert_eq!(arrival("[(2, 12), (13, 12)]"), (false, 3, false));
}

#[test]
fn the_procession_is_among_hundreds_who_never_overlap_and_ends_as_its_forecast_says() {
    let (level, Replay { commands, .. }) = with_solution("procession");
    let mut background = Simulation::background(level.clone().into());
    let horizon = ticks(level.goal.unwrap().seconds);
    let start = Forecast::new(background.world(), horizon);
    // By way of another plan, so that the forecast goes on from a checkpoint in the middle of the crowd.
    let forecast = foresee(
        &foresee(&start, commands[..commands.len() - 1].to_vec(), &mut background),
        commands.clone(),
        &mut background,
    );

    let mut real = Simulation::new(level, commands);
    while real.run().outcome.is_none() {
        (0..30).for_each(|_| real.tick());
        let mut people = real.world().query_filtered::<&Position, With<Person>>();
        let points: Vec<_> = people.iter(real.world()).map(Position::point).collect();
        assert!(points.len() >= 200);
        let gaps =
            points.iter().enumerate().flat_map(|(index, one)| points[..index].iter().map(|other| one.distance(*other)));
        assert!(gaps.fold(f32::MAX, f32::min) > 0.6, "at tick {}", real.run().tick);
    }
    assert_eq!(
        (forecast.outcome, forecast.fate(0, 0)),
        (real.run().outcome, Some(Fate::Arrives { tick: real.run().home_at() }))
    );
}
