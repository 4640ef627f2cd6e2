//! Help on request, in steps: the idea, then a place, then the plan.

use bevy::prelude::*;

use super::Action;
use crate::{
    rules::{Command, Replay, Run, Stamped},
    session::{Session, rewind},
    view::{Canvas, FrameSystems, Menu, Notice, Screen, palette},
};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Hints>().add_observer(take_step).add_systems(
        PostUpdate,
        mark_place.in_set(FrameSystems::Paint).run_if(in_state(Screen::Play).and_then(in_state(Menu::None))),
    );
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Step {
    Idea,
    Place,
    Plan,
}

#[derive(Resource, Default)]
pub(in crate::view) struct Hints {
    solution: Vec<Stamped>,
    has_idea: bool,
    given: Option<Step>,
}

impl Hints {
    /// Loads the hints of the level that has just been opened.
    pub(super) fn reset(world: &mut World) {
        let document = world.resource::<Session>().source.as_ref().and_then(crate::level::Source::solution);
        let solution = document.and_then(|document| Replay::parse(&document).ok()).map(|replay| replay.commands);
        let has_idea = !world.resource::<Run>().level.idea.is_empty();
        world.insert_resource(Self { solution: solution.unwrap_or_default(), has_idea, given: None });
    }

    fn next(&self) -> Option<Step> {
        let exists = |step| if step == Step::Idea { self.has_idea } else { !self.solution.is_empty() };
        let mut steps = [Step::Idea, Step::Place, Step::Plan].into_iter().filter(|&step| exists(step));
        steps.clone().find(|&step| Some(step) > self.given).or(steps.next_back())
    }

    /// What the button says, if the level has any help.
    pub fn offer(&self) -> Option<&'static str> {
        Some(match self.next()? {
            Step::Idea => "Hint",
            Step::Place => "Where?",
            Step::Plan => "Show the plan",
        })
    }

    pub fn shows_idea(&self) -> bool {
        self.has_idea && self.given.is_some()
    }
}

fn take_step(action: On<Action>, mut commands: Commands, mut hints: ResMut<Hints>) {
    if *action == Action::Hint {
        hints.given = hints.next();
        if hints.given == Some(Step::Plan) {
            let plan = hints.solution.clone();
            commands.queue(|world: &mut World| {
                rewind::revise(world, plan);
                rewind::retry(world);
            });
            commands.trigger(Notice::plain("This plan is on the timeline. Undo brings yours back."));
        }
    }
}

/// Marks the cell of the solution's first command.
fn mark_place(mut canvas: ResMut<Canvas>, hints: Res<Hints>, run: Res<Run>) {
    let place = |command: Command| match command {
        Command::Hold { convoy } | Command::Go { convoy } | Command::HandOver { convoy, .. } => {
            run.level.convoys.get(convoy).map(|convoy| convoy.depot)
        }
        _ => command.cell(),
    };
    if let Some(cell) =
        hints.solution.first().and_then(|first| place(first.1)).filter(|_| hints.given == Some(Step::Place))
    {
        canvas.bold_brackets(cell, palette::GREEN);
        canvas.label(cell.centre() + Vec2::Y * 1.7, "Start here", palette::GREEN);
    }
}
