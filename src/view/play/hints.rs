//! Help on request, in steps: the idea, then where and when each command goes, and last the whole plan. On a level
//! with parts, each step is about the first part whose convoy does not get home.

use std::mem::discriminant;

use bevy::prelude::*;

use super::{Action, Tool};
use crate::{
    rules::{Cart, Command, Escort, Fate, Piece, PieceKind, Replay, Run, Stamped, seconds},
    session::{Forecasts, Session, SessionSystems, rewind},
    view::{Canvas, FrameSystems, Gait, Menu, Notice, Screen, palette},
};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Hints>()
        .add_observer(take_step)
        .add_systems(Update, find_part.after(SessionSystems::Forecast))
        .add_systems(
            PostUpdate,
            mark_place.in_set(FrameSystems::Paint).run_if(in_state(Screen::Play).and_then(in_state(Menu::None))),
        );
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Step {
    Idea,
    /// One command of the solution.
    Place(Stamped),
    Plan,
}

#[derive(Resource, Default)]
pub(in crate::view) struct Hints {
    solution: Vec<Stamped>,
    given: Option<Step>,
    /// The index of the part that the player is at, if the level has parts and the plan fails one.
    part: Option<usize>,
}

/// Whether two commands do the same at the same moment, whichever guard they send.
fn is_alike(Stamped(tick, command): Stamped, Stamped(other_tick, other): Stamped) -> bool {
    tick == other_tick
        && match (command, other) {
            (Command::Post { at, .. }, Command::Post { at: other, .. }) => at == other,
            (Command::HandOver { convoy, .. }, Command::HandOver { convoy: other, .. }) => convoy == other,
            _ => command == other || (command.guard().is_some() && discriminant(&command) == discriminant(&other)),
        }
}

/// The commands of `plan` that `other` has no counterpart for.
fn lacking(plan: &[Stamped], other: &[Stamped]) -> Vec<Stamped> {
    let mut left = plan.to_vec();
    for &own in other {
        left.iter().position(|&stamped| is_alike(stamped, own)).inspect(|&index| _ = left.remove(index));
    }
    left
}

impl Hints {
    /// Loads the hints of the level that has just been opened.
    pub(super) fn reset(world: &mut World) {
        let document = world.resource::<Session>().source.as_ref().and_then(crate::level::Source::solution);
        let solution = document.and_then(|document| Replay::parse(&document).ok()).map(|replay| replay.commands);
        world.insert_resource(Self { solution: solution.unwrap_or_default(), ..default() });
    }

    /// The solution's commands for the parts before the player's, and for that part.
    fn so_far(&self, run: &Run) -> (&[Stamped], &[Stamped]) {
        let Some(part) = self.part else { return (&[], &self.solution) };
        let end = |parts: usize| {
            let counts = run.level.parts.iter().take(parts).map(|part| part.commands);
            counts.fold(0, usize::saturating_add).min(self.solution.len())
        };
        self.solution[..end(part + 1)].split_at(end(part))
    }

    /// The first of those commands that the plan lacks. In a part that works already, the player's own timing stands.
    fn wanted(&self, run: &Run) -> Option<Stamped> {
        let ((earlier, own), mut plan) = (self.so_far(run), run.plan.clone());
        for &wanted in earlier {
            let Some(index) = plan.iter().position(|given| is_alike(Stamped(wanted.0, given.1), wanted)) else {
                return Some(wanted);
            };
            plan.remove(index);
        }
        lacking(own, &plan).first().copied()
    }

    fn idea<'a>(&self, run: &'a Run) -> &'a str {
        self.part.and_then(|part| run.level.parts.get(part)).map_or(&run.level.idea, |part| &part.idea)
    }

    /// The command that has been pointed out, until the player gives it.
    pub(super) fn pointed_out(&self, run: &Run) -> Option<Stamped> {
        self.wanted(run).filter(|&next| self.given == Some(Step::Place(next)))
    }

    fn next(&self, run: &Run) -> Option<Step> {
        let idea = (!self.idea(run).is_empty()).then_some(Step::Idea);
        match self.pointed_out(run) {
            Some(Stamped(tick, _)) if tick == run.tick => Some(Step::Plan),
            _ if self.given.is_none() && idea.is_some() => idea,
            _ => self.wanted(run).map(Step::Place).or(idea),
        }
    }

    /// What the button says, if the level has any help.
    pub fn offer(&self, run: &Run) -> Option<&'static str> {
        Some(match self.next(run)? {
            Step::Idea => "Hint",
            Step::Place(_) => "Where?",
            Step::Plan if self.part.is_some() => "Show this part",
            Step::Plan => "Show the plan",
        })
    }

    /// What the last hint says, to stand beside the level's own instructions.
    pub fn words(&self, run: &Run) -> Option<String> {
        if self.given == Some(Step::Idea) {
            return Some(self.idea(run).chars().take(300).collect());
        }
        let Stamped(tick, command) = self.pointed_out(run)?;
        let (earlier, _) = self.so_far(run);
        let is_foreign = |own: &Stamped| earlier.iter().all(|&other| !is_alike(Stamped(other.0, own.1), other));
        let has_others = lacking(&run.plan, &self.solution).iter().any(is_foreign);
        let caveat = if has_others { " That is for a plan without some of your commands." } else { "" };
        Some(format!("At {:.1} s: {command}.{caveat}", seconds(tick)))
    }
}

fn find_part(mut hints: ResMut<Hints>, forecasts: Res<Forecasts>) {
    let Some(forecast) = forecasts.of_plan() else { return };
    let fails = |convoy| !matches!(forecast.fate(convoy, 0), Some(Fate::Arrives { .. }));
    let part = forecast.level.parts.iter().position(|part| fails(part.convoy));
    if hints.part != part {
        (hints.part, hints.given) = (part, None);
    }
}

fn take_step(action: On<Action>, mut commands: Commands, mut hints: ResMut<Hints>, run: If<Res<Run>>) {
    if *action != Action::Hint {
        return;
    }
    hints.given = hints.next(&run);
    match hints.given {
        Some(Step::Place(stamped)) => commands.queue(move |world: &mut World| get_ready_for(world, stamped)),
        Some(Step::Plan) => {
            let plan = <[_; 2]>::from(hints.so_far(&run)).concat();
            commands.queue(|world: &mut World| {
                rewind::revise(world, plan);
                rewind::retry(world);
                // With a piece in hand, the cards would show a preview of one more command.
                world.insert_resource(Tool::default());
            });
            commands.trigger(Notice::plain("This plan is on the timeline. Undo brings yours back."));
        }
        _ => {}
    }
}

/// Goes to a command's moment and takes up its piece or its guard, so that a click on the mark gives that very command.
fn get_ready_for(world: &mut World, Stamped(tick, command): Stamped) {
    rewind::seek(world, tick);
    let mut tool = world.resource_mut::<Tool>();
    tool.guard = command.guard();
    match command {
        Command::Place { piece, .. } => {
            tool.kind = Some(piece.kind());
            tool.arrow = if let Piece::Sign(arrow) = piece { arrow } else { tool.arrow };
        }
        _ if command.guard().is_some() => tool.kind = Some(PieceKind::Order),
        _ => {}
    }
}

fn mark_place(
    mut canvas: ResMut<Canvas>,
    (hints, run): (Res<Hints>, Res<Run>),
    (carts, escorts): (Query<(&Cart, &Gait)>, Query<(&Escort, &Gait)>),
) {
    let Some(Stamped(tick, command)) = hints.pointed_out(&run) else { return };
    let place = match command {
        Command::Hold { convoy } | Command::Go { convoy } | Command::HandOver { convoy, .. } => {
            carts.iter().find(|cart| cart.0.index == convoy).map(|cart| cart.1.at)
        }
        Command::Recall { guard } => escorts.iter().find(|escort| escort.0.number == guard).map(|escort| escort.1.at),
        _ => command.cell().map(crate::nav::Cell::centre),
    };
    if let Some(place) = place {
        let (when, colour) = if tick == run.tick {
            ("now".to_owned(), palette::GREEN)
        } else {
            (format!("but at {:.1} s", seconds(tick)), palette::MUTED)
        };
        canvas.bold_brackets_at(place, colour);
        canvas.label(place + Vec2::Y * 1.7, format!("Here, {when}"), colour);
    }
}
