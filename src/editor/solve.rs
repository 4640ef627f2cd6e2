//! The solver, as a button.

use std::time::Duration;

use bevy::{
    prelude::*,
    tasks::{AsyncComputeTaskPool, Task, available_parallelism, futures::check_ready},
};
use bevy_egui::egui::{self, Ui};

use super::Draft;
use crate::{
    level::{Goal, Level},
    platform::{self, Instant},
    rules::{Review, Solution, Solver, Stamped, seconds},
    view::palette::{GOLD, SKY, for_egui},
};

const LONGEST: Duration = Duration::from_mins(1);
/// The most pieces that are tried, whatever the stock.
const MOST_PIECES: u32 = 8;
/// How long the solver runs between updates of the progress text.
const SLICE: Duration = Duration::from_millis(100);

#[derive(Resource, Default)]
pub(super) struct Solving {
    /// The revision of the draft that is being solved.
    revision: u64,
    task: Option<(Task<Solver>, Instant)>,
    words: String,
    best: Option<Solution>,
    /// The par and the play-test's plan that the findings are for.
    reviewed: Option<(Option<u32>, Vec<Stamped>)>,
    reviewing: Option<Task<Vec<String>>>,
    findings: Vec<String>,
}

fn work(mut solver: Solver) -> Task<Solver> {
    AsyncComputeTaskPool::get().spawn(async move {
        let began = Instant::now();
        while !solver.is_done() && began.elapsed() < SLICE.min(platform::TASK_SLICE) {
            solver.step();
        }
        solver
    })
}

impl Solving {
    pub fn has_findings(&self) -> bool {
        self.best.is_some()
    }

    /// `own` is the plan of the maker's last play-test. Returns a plan if the maker has asked to try it.
    pub fn show(&mut self, ui: &mut Ui, draft: &mut Draft, own: &[Stamped]) -> Option<Vec<Stamped>> {
        if self.revision != draft.revision() {
            *self = Self { revision: draft.revision(), ..default() };
        }
        self.poll();
        self.review(draft.level(), own);
        let is_chosen = ui.horizontal_wrapped(|ui| self.buttons(ui, draft)).inner;
        let best = self.best.as_ref()?;
        for finding in &self.findings {
            ui.colored_label(for_egui(GOLD), finding);
        }
        let commands = best.plan.iter().map(|Stamped(tick, command)| format!("{:.1} s: {command}.", seconds(*tick)));
        ui.colored_label(for_egui(SKY), commands.collect::<Vec<_>>().join("  "));
        is_chosen.then(|| best.plan.clone())
    }

    /// Returns whether the maker has asked to try the best plan.
    fn buttons(&mut self, ui: &mut Ui, draft: &mut Draft) -> bool {
        if let Some((_, began)) = &self.task {
            ui.add(egui::ProgressBar::new(began.elapsed().div_duration_f32(LONGEST)).desired_width(100.0));
            if ui.button("Stop").clicked() {
                (self.task, self.words) = (None, format!("Stopped after {}.", self.words));
            }
        } else if ui
            .button("Solve")
            .on_hover_text("Look for a plan that loses nothing, with the fewest pieces")
            .clicked()
        {
            self.start(draft.level());
        }
        if let Some((best, goal)) =
            self.best.as_ref().zip(draft.level().goal).filter(|(best, goal)| goal.par != best.pieces)
            && ui.button(format!("Set par to {}", best.pieces)).clicked()
        {
            draft.edit().goal = Some(Goal { par: best.pieces, ..goal });
            self.revision = draft.revision();
        }
        let is_chosen = self.best.is_some() && ui.button("Play-test this plan").clicked();
        ui.label(&self.words);
        is_chosen
    }

    fn start(&mut self, level: &Level) {
        *self = Self { revision: self.revision, ..default() };
        match level.errors().is_empty().then(|| Solver::new(level, MOST_PIECES, available_parallelism() - 1)) {
            Some(Ok(solver)) => self.task = Some((work(solver), Instant::now())),
            Some(Err(why)) => self.words = format!("Cannot solve: {why}."),
            None => "Fix the errors first.".clone_into(&mut self.words),
        }
    }

    fn poll(&mut self) {
        let Some((task, began)) = &mut self.task else { return };
        let Some(solver) = check_ready(task) else { return };
        self.best = Some(solver.best.clone()).filter(Solution::loses_nothing);
        self.words = solver.progress();
        if !solver.is_done() && began.elapsed() < LONGEST {
            *task = work(solver);
            return;
        }
        self.task = None;
        match (&solver.proof, &self.best) {
            (_, Some(best)) if best.plan.is_empty() => "It is won by doing nothing.".clone_into(&mut self.words),
            (_, Some(_)) => {}
            (Some(proof), None) => self.words = format!("No plan exists: {proof}."),
            (None, None) => self.words = format!("None found in {}.", self.words),
        }
    }

    /// Reviews the level once the search has ended, and again whenever par or the maker's own plan changes.
    fn review(&mut self, level: &Level, own: &[Stamped]) {
        if let Some(findings) = self.reviewing.as_mut().and_then(check_ready) {
            (self.findings, self.reviewing) = (findings, None);
        }
        let Some(best) = self.best.as_ref().filter(|best| self.task.is_none() && !best.plan.is_empty()) else { return };
        let subject = Some((level.goal.map(|goal| goal.par), own.to_vec()));
        if self.reviewed != subject {
            let (level, own, found) = (level.clone(), own.to_vec(), best.plan.clone());
            let review = async move {
                let of = |plan| Review::of(&level, plan, Some(&found)).map(|review| review.lines());
                let of_own = of(&own).map(|lines| [vec!["Your last play-test wins too.".to_owned()], lines].concat());
                of_own.or_else(|| of(&found)).unwrap_or_default()
            };
            self.reviewing = Some(AsyncComputeTaskPool::get().spawn(review));
            (self.reviewed, self.findings) = (subject, vec!["Looking for what the level does not need…".to_owned()]);
        }
    }
}
