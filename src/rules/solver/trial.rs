//! Playing a plan for the solver, and scoring how it went.

use std::{
    collections::HashMap,
    hash::{DefaultHasher, Hash, Hasher},
    sync::Arc,
};

use super::routes::Pieces;

use crate::{
    level::{Challenge, Level},
    rules::{Forecast, IncidentKind, Run, Simulation, Stamped, start, ticks},
};

/// How badly a plan does, in thousandths of a lost convoy.
pub(super) type Score = u32;
pub(super) const LOSS: Score = 1000;

/// A forecast looks at the time limit this often.
const TICKS_BETWEEN_CHECKS: u32 = 1200;

/// Whether the time for solving is up.
pub(crate) type TimeLimit = Arc<dyn Fn() -> bool + Send + Sync>;

pub(super) struct Trial {
    /// The commands that took effect.
    pub log: Vec<Stamped>,
    /// Zero if every crate arrives in time.
    pub score: Score,
    pub first_robbery: Option<u32>,
    /// Equal for plans that play out about the same.
    pub digest: u64,
    /// A bit for each convoy that loses something, and one for whether any plate is pressed.
    pub pattern: u64,
}

pub(in crate::rules) struct PlanRunner {
    pub simulation: Simulation,
    /// A condition that a plan must also meet to win.
    pub challenge: Option<Challenge>,
    /// Asked between short pieces of work. Once it says yes, whatever the runner returns is incomplete.
    pub(super) is_out_of_time: TimeLimit,
    /// An unplayed forecast with no plan, whose checkpoint each trial starts from.
    start: Forecast,
    /// By the commands that change the map and the pieces to spare: the placings worth trying.
    pub(super) placings: HashMap<(Vec<Stamped>, u32), Arc<Vec<Vec<Pieces>>>>,
}

impl PlanRunner {
    pub fn new(mut simulation: Simulation) -> Self {
        let horizon = simulation.run().level.goal.map_or(0, |goal| ticks(goal.seconds));
        Self {
            start: Forecast::new(simulation.world(), horizon),
            simulation,
            challenge: None,
            is_out_of_time: Arc::new(|| false),
            placings: HashMap::new(),
        }
    }

    /// A runner for another level, which is quicker to make than a new one.
    pub fn reused_for(mut self, level: Arc<Level>) -> Self {
        start(self.simulation.world(), level);
        Self::new(self.simulation)
    }

    pub fn restart(&mut self, plan: &[Stamped]) {
        self.start.checkpoint(plan, 0).restore(self.simulation.world(), plan);
    }

    /// Plays and scores a plan. Stops and returns `None` if a cart is robbed by the tick `too_soon`, or time is up.
    pub(super) fn play(&mut self, plan: &[Stamped], too_soon: u32) -> Option<Trial> {
        self.restart(plan);
        while self.simulation.run().outcome.is_none() {
            self.simulation.leap(u32::MAX);
            if first_robbery(self.simulation.run()).is_some_and(|tick| tick <= too_soon) || (self.is_out_of_time)() {
                return None;
            }
        }
        let (unfinished, run, horizon) = (self.simulation.times_to_go(), self.simulation.run(), self.start.horizon);
        // A convoy that is nearly in time is less of a loss, so that each road that helps improves the score.
        let lateness =
            |by: Option<f64>| by.map_or(LOSS * 5 / 4, |by| LOSS / 2 + (f64::from(LOSS) * 0.7 * by / (by + 5.0)) as u32);
        let losses = run.history.iter().map(|entry| match entry.incident {
            IncidentKind::Robbed { .. } => LOSS + LOSS / 4 * horizon.saturating_sub(entry.tick) / horizon,
            IncidentKind::Overdue { by, .. } => lateness(by),
            _ => 0,
        });
        let breach = self.challenge.filter(|challenge| !challenge.is_kept_by(run)).map(|_| LOSS / 2);
        let score: Score = losses.chain(unfinished.iter().map(|cart| lateness(cart.1))).chain(breach).sum();

        let mut digest = DefaultHasher::new();
        let is_telling = |incident: IncidentKind| {
            incident.convoy().is_some() || matches!(incident, IncidentKind::Met { .. } | IncidentKind::PlatePressed)
        };
        for entry in run.history.iter().filter(|entry| is_telling(entry.incident)) {
            (entry.tick / 20, std::mem::discriminant(&entry.incident), entry.incident.convoy()).hash(&mut digest);
        }
        (score / 10).hash(&mut digest);
        let lost =
            run.history.iter().filter(|entry| entry.incident.is_a_loss()).filter_map(|entry| entry.incident.convoy());
        let is_pressed = run.history.iter().any(|entry| entry.incident == IncidentKind::PlatePressed);
        let pattern = lost
            .chain(unfinished.iter().map(|cart| cart.0))
            .fold(u64::from(is_pressed), |bits, convoy| bits | (2 << (convoy % 63)));
        Some(Trial { pattern, log: run.log.clone(), score, first_robbery: first_robbery(run), digest: digest.finish() })
    }

    /// Whether every command is taken, and every crate arrives in time.
    pub fn wins(&mut self, plan: &[Stamped]) -> bool {
        self.restart(plan);
        let has_failed =
            |run: &Run| !run.refused.is_empty() || run.history.iter().any(|entry| entry.incident.is_a_loss());
        while self.simulation.run().outcome.is_none() && !has_failed(self.simulation.run()) {
            self.simulation.leap(u32::MAX);
        }
        let run = self.simulation.run();
        run.delivered == run.level.crates() && run.log == plan && self.challenge.is_none_or(|own| own.is_kept_by(run))
    }

    pub fn forecast(&mut self, plan: Vec<Stamped>) -> Forecast {
        let mut forecast = self.start.branch(plan, self.start.horizon, &mut self.simulation);
        loop {
            let before = forecast.reached;
            forecast.advance(&mut self.simulation, TICKS_BETWEEN_CHECKS, false);
            if forecast.reached < before + TICKS_BETWEEN_CHECKS || (self.is_out_of_time)() {
                break;
            }
        }
        forecast
    }
}

fn first_robbery(run: &Run) -> Option<u32> {
    run.robberies().next().map(|entry| entry.tick)
}
