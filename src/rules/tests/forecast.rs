//! The forecast, checkpoints and rewinding, held to plain runs.

use std::sync::Arc;

use super::{campaign::with_solution, *};
use crate::{
    level::{Source, builtin, dice::Dice},
    nav::Arrow,
};

/// Mostly on cells that someone crosses, so that it matters.
fn any_command(dice: &mut Dice, forecast: &Forecast) -> Stamped {
    let level = &forecast.level;
    let walked: Vec<_> =
        forecast.tracks.values().flatten().map(|point| crate::nav::Cell::containing(point.1)).collect();
    let (at, convoy) = (dice.pick(&walked).unwrap(), dice.below(level.convoys.len() as u32) as usize);
    let gate = dice.pick(&level.gates.iter().map(|gate| gate.at).collect::<Vec<_>>()).unwrap_or(at);
    let placed = dice.pick(&forecast.plan).and_then(|stamped| stamped.1.cell()).unwrap_or(at);
    let pieces = [Piece::Barricade, Piece::Road, Piece::Sign(dice.pick(&Arrow::ALL).unwrap()), Piece::Stone];
    let mut choices = vec![
        Command::WorkGate { at: gate },
        Command::Remove { at: placed },
        Command::Hold { convoy },
        Command::Go { convoy },
        Command::Captain { to: at },
    ];
    choices.extend(
        pieces
            .into_iter()
            .filter(|piece| piece.kind().given_in(level) != Some(0))
            .flat_map(|piece| [Command::Place { at, piece }; 3]),
    );
    Stamped(dice.below(forecast.end) * dice.below(4).min(1), dice.pick(&choices).unwrap())
}

fn foresee(earlier: &Forecast, plan: Vec<Stamped>, simulation: &mut Simulation) -> Forecast {
    let mut forecast = earlier.branch(plan, earlier.horizon, simulation);
    while !forecast.is_complete() {
        forecast.advance(simulation, 250, true);
    }
    forecast
}

#[test]
fn under_random_plans_on_every_level_the_forecast_and_a_rewound_run_are_the_run() {
    let mut taken = 0;
    for (seed, name) in (0..).zip(builtin::campaign().chain(["sandbox"])) {
        let (level, dice) = (Arc::new(Source::new(name).read().unwrap()), &mut Dice::new(seed));
        let (mut shown, mut unseen) =
            (Simulation::new(Arc::clone(&level), Vec::new()), Simulation::unseen(Arc::clone(&level)));
        let horizon = level.goal.map_or(3000, |goal| ticks(goal.seconds));
        let mut forecast = foresee(&Forecast::new(shown.world(), horizon), Vec::new(), &mut unseen);
        for _ in 0..2 {
            let mut plan = forecast.plan.clone();
            plan.extend([(); 4].map(|()| any_command(dice, &forecast)));
            plan.sort_by_key(|stamped| stamped.0);
            forecast = foresee(&forecast, plan.clone(), &mut unseen);

            let mut real = Simulation::new(Arc::clone(&level), plan.clone());
            while real.run().outcome.is_none() && real.run().tick < horizon {
                real.tick();
            }
            let run = real.run();
            assert_eq!(
                (&forecast.history, forecast.outcome, forecast.end),
                (&run.history, run.outcome, run.tick),
                "{name}"
            );
            assert_eq!(forecast.refused, run.refused, "{name}");
            taken += run.log.len();

            forecast.checkpoint(&plan, dice.below(forecast.end)).restore(shown.world(), &plan);
            (shown.run().tick..forecast.end).for_each(|_| shown.tick());
            assert_eq!(
                [shown.world(), unseen.world()].map(state_hash),
                [(); 2].map(|()| state_hash(real.world())),
                "{name}"
            );
        }
    }
    assert!(taken > 3 * builtin::campaign().count(), "only {taken} commands took effect");
}

#[test]
fn a_run_goes_on_the_same_from_a_checkpoint_at_any_tick() {
    let level = with_solution("harvest").0;
    let [mut plain, mut restored] = [(); 2].map(|()| Simulation::new(level.clone(), Vec::new()));
    for _ in 0..1500 {
        Checkpoint::take(restored.world()).restore(restored.world(), &[]);
        plain.tick();
        restored.tick();
    }
    assert!(plain.run().robberies().count() > 0);
    let requests = |simulation: &mut Simulation| simulation.world().resource::<crate::plugin::NavStats>().requests;
    assert_eq!(
        (state_hash(restored.world()), requests(&mut restored)),
        (state_hash(plain.world()), requests(&mut plain))
    );
}

#[test]
fn a_command_given_midway_keeps_those_to_come_and_one_that_undoes_another_removes_it() {
    let level = level(super::play::LANE, "king: (19, 1), convoys: [(depot: (0, 1))]");
    let (hold, go) = (Command::Hold { convoy: 0 }, Command::Go { convoy: 0 });
    let mut simulation = Simulation::new(level, vec![Stamped(90, go)]);
    simulation.play_until(30);
    let foreseen = simulation.run().plan_with(hold);
    apply(simulation.world(), hold).unwrap();
    assert_eq!([&foreseen, &simulation.run().plan], [&[Stamped(30, hold), Stamped(90, go)]; 2]);
    assert_eq!(simulation.run().plan_with(go), [Stamped(90, go)]);
}
