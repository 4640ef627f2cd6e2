//! Playing plans for the solver, as cheaply as will do.

use std::sync::Arc;

use crate::{
    level::{Goal, Level},
    rules::{Forecast, Simulation, Stamped, TICKS_PER_SECOND, ticks},
};

/// The level with no quota, so that a run goes on after a loss and shows the others too. Where no
/// guard can outnumber a band it has no followers either, who are half the cost of a run.
pub(super) fn sketch(level: &Level, goal: Goal) -> Level {
    let mut sketch = Level { goal: Some(Goal { crates: 0, ..goal }), ..level.clone() };
    let most_guards = level.convoys.iter().map(|convoy| convoy.escorts).max().unwrap_or(0)
        + level.captain.map_or(0, |_| level.tuning.captain_strength);
    if level.patrols.iter().all(|patrol| patrol.bandits >= most_guards) {
        sketch.convoys.iter_mut().for_each(|convoy| convoy.escorts = 0);
        sketch.patrols.iter_mut().for_each(|patrol| patrol.bandits = 1);
        sketch.tuning.captain_strength = 0;
    }
    sketch
}

pub(super) struct Stage {
    pub simulation: Simulation,
    /// The plan whose checkpoints the next ones start from.
    kept: Forecast,
}

impl Stage {
    pub fn new(level: Level, goal: Goal) -> Self {
        let mut simulation = Simulation::unseen(Arc::new(level));
        Self { kept: Forecast::new(simulation.world(), ticks(goal.seconds)), simulation }
    }

    /// Plays to the end, or until it `is_hopeless`.
    pub fn play(&mut self, plan: Vec<Stamped>, is_hopeless: impl Fn(&Forecast) -> bool) -> Forecast {
        let mut forecast = self.kept.branch(plan, self.kept.horizon, &mut self.simulation);
        while !forecast.is_complete() && !is_hopeless(&forecast) {
            forecast.advance(&mut self.simulation, TICKS_PER_SECOND, false);
        }
        forecast
    }

    pub fn play_and_keep(&mut self, plan: Vec<Stamped>) -> Forecast {
        self.kept = self.kept.branch(plan, self.kept.horizon, &mut self.simulation);
        self.kept.advance(&mut self.simulation, u32::MAX, true);
        self.kept.clone()
    }
}
