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
    /// `own` is the plan of the maker's last play-test. Returns a plan if the maker has asked to try it.
    pub fn show(&mut self, ui: &mut Ui, draft: &mut Draft, own: &[Stamped]) -> Option<Vec<Stamped>> {
        if self.revision != draft.revision() {
            *self = Self { revision: draft.revision(), ..default() };
        }
        self.poll(draft.level(), own);
        if let Some(findings) = self.reviewing.as_mut().and_then(check_ready) {
            (self.findings, self.reviewing) = (findings, None);
        }
        ui.heading("Solver");
        if let Some((_, began)) = &self.task {
            ui.add(egui::ProgressBar::new(began.elapsed().div_duration_f32(LONGEST)));
            if ui.button("Stop").clicked() {
                self.task = None;
            }
        } else if ui
            .button("Solve")
            .on_hover_text("Look for a plan that loses nothing, with the fewest pieces")
            .clicked()
        {
            self.start(draft.level());
        }
        ui.label(&self.words);
        let best = self.best.as_ref()?;
        for Stamped(tick, command) in &best.plan {
            ui.weak(format!("{:.1} s: {command}", seconds(*tick)));
        }
        for finding in &self.findings {
            ui.label(finding);
        }
        if let Some(goal) = draft.level().goal.filter(|goal| goal.par != best.pieces)
            && ui.button(format!("Set par to {}", best.pieces)).clicked()
        {
            draft.edit().goal = Some(Goal { par: best.pieces, ..goal });
            self.revision = draft.revision();
        }
        ui.button("Play-test this plan").clicked().then(|| best.plan.clone())
    }

    fn start(&mut self, level: &Level) {
        (self.best, self.reviewing, self.findings) = default();
        match level.errors().is_empty().then(|| Solver::new(level, MOST_PIECES, available_parallelism() - 1)) {
            Some(Ok(solver)) => self.task = Some((work(solver), Instant::now())),
            Some(Err(why)) => self.words = format!("Cannot solve: {why}."),
            None => "Fix the errors first.".clone_into(&mut self.words),
        }
    }

    fn poll(&mut self, level: &Level, own: &[Stamped]) {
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
            (_, Some(best)) => {
                let (level, own, found) = (level.clone(), own.to_vec(), best.plan.clone());
                let review = async move {
                    let of = |plan| Review::of(&level, plan, Some(&found)).map(|review| review.lines());
                    let of_own =
                        of(&own).map(|lines| [vec!["Your last play-test wins too.".to_owned()], lines].concat());
                    of_own.or_else(|| of(&found)).unwrap_or_default()
                };
                self.reviewing = Some(AsyncComputeTaskPool::get().spawn(review));
            }
            (Some(proof), None) => self.words = format!("No plan exists: {proof}."),
            (None, None) => self.words = format!("None found in {}.", self.words),
        }
    }
}
