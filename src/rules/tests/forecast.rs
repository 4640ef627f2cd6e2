//! The forecast, checkpoints and rewinding, held to plain runs.

use std::sync::Arc;

use super::{campaign::with_solution, *};
use crate::{
    dice::Dice,
    level::{Source, builtin},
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
    if level.orders() != Some(0) {
        let guard = dice.below(level.escorts_of(level.convoys.len() - 1).end as u32) as usize;
        let beside = at.with_neighbours()[dice.below(9) as usize];
        choices.extend([Command::Post { guard, at: beside }; 5]);
        choices.extend([Command::Recall { guard }, Command::HandOver { guard, convoy }]);
    }
    choices.extend(
        pieces
            .into_iter()
            .filter(|piece| piece.kind().given_in(level) != Some(0))
            .flat_map(|piece| [Command::Place { at, piece }; 3]),
    );
    Stamped(dice.below(forecast.end) * dice.below(4).min(1), dice.pick(&choices).unwrap())
}

pub(super) fn foresee(earlier: &Forecast, plan: Vec<Stamped>, simulation: &mut Simulation) -> Forecast {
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
        let (mut shown, mut background) =
            (Simulation::new(Arc::clone(&level), Vec::new()), Simulation::background(Arc::clone(&level)));
        let horizon = level.goal.map_or(3000, |goal| ticks(goal.seconds));
        let mut forecast = foresee(&Forecast::new(shown.world(), horizon), Vec::new(), &mut background);
        for _ in 0..2 {
            let mut plan = forecast.plan.clone();
            plan.extend([(); 4].map(|()| any_command(dice, &forecast)));
            plan.sort_by_key(|stamped| stamped.0);
            forecast = foresee(&forecast, plan.clone(), &mut background);

            let mut real = Simulation::new(Arc::clone(&level), plan.clone());
            while real.run().outcome.is_none() && real.run().tick < horizon {
                real.tick();
            }
            let run = real.run();
            assert_eq!(
                (
                    &forecast.history[..forecast.history.partition_point(|entry| entry.tick < run.tick)],
                    forecast.outcome,
                    forecast.end
                ),
                (&run.history[..], run.outcome, run.tick),
                "{name}"
            );
            assert!(forecast.refused.starts_with(&run.refused), "{name}");
            taken += run.log.len();

            forecast.checkpoint(&plan, dice.below(forecast.end)).restore(shown.world(), &plan);
            (shown.run().tick..forecast.end).for_each(|_| shown.tick());
            forecast.checkpoint(&plan, 0).restore(background.world(), &plan);
            background.play_until(forecast.end);
            background.world().resource_mut::<Run>().outcome = forecast.outcome;
            assert_eq!(
                [shown.world(), background.world()].map(state_hash),
                [(); 2].map(|()| state_hash(real.world())),
                "{name}"
            );
        }
    }
    assert!(taken > 3 * builtin::campaign().count(), "only {taken} commands took effect");
}

#[test]
fn on_every_level_going_back_a_few_ticks_and_playing_them_again_gives_the_same_state() {
    for (seed, name) in (0..).zip(builtin::names()) {
        let (mut level, dice) = (Source::new(name).read().unwrap(), &mut Dice::new(seed));
        level.crowd.iter_mut().for_each(|crowd| crowd.agents = 100);
        let (mut simulation, mut plan) = (Simulation::new(level.clone(), Vec::new()), Vec::new());
        if !level.convoys.is_empty() {
            let forecast = foresee(&Forecast::new(simulation.world(), 1500), Vec::new(), &mut simulation);
            plan.extend([(); 8].map(|()| any_command(dice, &forecast)));
            plan.sort_by_key(|stamped| stamped.0);
            forecast.checkpoint(&plan, 0).restore(simulation.world(), &plan);
        }
        let end = if level.crowd.is_some() { 150 } else { 1500 };
        while simulation.run().outcome.is_none() && simulation.run().tick < end {
            let (saved, ticks) = (Checkpoint::take(simulation.world()), 1 + dice.below(40));
            let [first, again] = [(); 2].map(|()| {
                (0..ticks).for_each(|_| simulation.tick());
                let stats = format!("{:?}", simulation.world().resource::<crate::plugin::NavStats>());
                let state = (state_hash(simulation.world()), stats);
                saved.restore(simulation.world(), &plan);
                state
            });
            assert_eq!(first, again, "{name} from tick {}", saved.tick);
            (0..ticks).for_each(|_| simulation.tick());
            assert_eq!(crate::plugin::Snapshot::unregistered(simulation.world()), [], "{name}");
        }
    }
}

#[test]
fn skipping_quiet_ticks_passes_through_the_same_states_as_playing_them() {
    let (mut leaps, mut ticks) = (0, 0);
    for (seed, name) in (100..).zip(builtin::campaign()) {
        let ((level, replay), dice) = (with_solution(name), &mut Dice::new(seed));
        let [mut skipping, mut ticking] = [(); 2].map(|()| Simulation::background(Arc::new(level.clone())));
        let mut plan = replay.commands;
        if seed % 2 == 0 {
            let forecast =
                foresee(&Forecast::new(ticking.world(), 900), plan.clone(), &mut Simulation::background(level.into()));
            plan.extend([(); 3].map(|()| any_command(dice, &forecast)));
            plan.sort_by_key(|stamped| stamped.0);
        }
        for simulation in [&mut skipping, &mut ticking] {
            follow(simulation.world(), plan.clone());
        }
        while skipping.run().outcome.is_none() {
            skipping.leap(u32::MAX);
            (ticking.run().tick..skipping.run().tick).for_each(|_| ticking.tick());
            leaps += 1;
            if leaps % 16 == 0 || skipping.run().outcome.is_some() {
                assert_eq!(
                    state_hash(skipping.world()),
                    state_hash(ticking.world()),
                    "{name} at {}",
                    ticking.run().tick
                );
            }
        }
        ticks += ticking.run().tick;
    }
    assert!(leaps * 5 < ticks, "{leaps} for {ticks}");
}

#[test]
fn the_forecast_plays_on_after_a_loss_and_gives_every_convoy_a_fate() {
    let mut simulation = Simulation::background(with_solution("greenwood").0.into());
    let forecast = foresee(&Forecast::new(simulation.world(), ticks(62.0)), Vec::new(), &mut simulation);
    assert!(forecast.end < forecast.reached && matches!(forecast.outcome, Some(Outcome::Lost(_))));
    assert!((0..3).all(|convoy| forecast.fate(convoy, 0).is_some()));
    let cause = forecast.fate(0, 0).and_then(Fate::cause).unwrap();
    assert!(cause.contains("A band of 3") && cause.contains("count as 2"), "{cause}");
}

#[test]
fn the_hash_notices_a_mood_a_hold_and_a_timer() {
    let changes: [fn(&mut World); 4] = [
        |_| {},
        |world| world.query::<&mut Band>().iter_mut(world).for_each(|mut band| band.mood = Mood::Retreating),
        |world| world.query::<&mut Cart>().iter_mut(world).for_each(|mut cart| cart.held = true),
        |world| world.resource_mut::<Run>().due.push((9, 0)),
    ];
    let hashes = changes.map(|change| {
        let mut simulation = Simulation::new(with_solution("harvest").0, Vec::new());
        change(simulation.world());
        state_hash(simulation.world())
    });
    assert_eq!(std::collections::BTreeSet::from(hashes).len(), 4);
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
