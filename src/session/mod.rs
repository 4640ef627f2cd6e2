//! A player's time with one level: planning, running, rewinding, and changing or undoing commands. No window.

mod forecasts;
pub(crate) mod rewind;
#[cfg(test)]
mod tests;
mod trail;

use std::{sync::Arc, time::Duration};

use bevy::prelude::*;

pub(crate) use forecasts::{Forecasts, TaskSlice};

use trail::Trail;

use crate::{
    level::{Level, Source},
    rules::{self, Command, Incident, IncidentKind, Refusal, Run, Stamped},
};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Session>()
        .init_resource::<Forecasts>()
        .configure_sets(Update, (SessionSystems::Seek, SessionSystems::Forecast).chain().run_if(resource_exists::<Run>))
        .add_systems(Update, rewind::go_on_seeking.in_set(SessionSystems::Seek))
        .add_systems(Update, forecasts::update.in_set(SessionSystems::Forecast));
}

/// The session's system sets, which run in this order in `Update`.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum SessionSystems {
    Seek,
    Forecast,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Mode {
    #[default]
    Playing,
    /// Playing the editor's draft.
    Testing,
    /// A replay gives the commands.
    Watching,
}

impl Mode {
    /// The mode for a shared plan: to play if all its commands come before the start, and otherwise to watch.
    pub fn for_shared(plan: &[Stamped]) -> Self {
        if plan.iter().all(|stamped| stamped.0 == 0) { Self::Playing } else { Self::Watching }
    }
}

#[derive(Resource, Default)]
pub(crate) struct Session {
    /// `None` for a level that is only in the editor.
    pub source: Option<Source>,
    pub mode: Mode,
    pub running: bool,
    /// The plan that was put aside on opening the editor, to come back to.
    pub shelved: Vec<Stamped>,
    /// The undo stack, oldest plan first.
    earlier_plans: Vec<Vec<Stamped>>,
    /// The tick that the run is being rewound or fast-forwarded to.
    seeking: Option<u32>,
    trail: Trail,
}

/// Triggered when the player has gone back to an earlier moment or changed the plan, so a finished run is open again.
#[derive(Event)]
pub(crate) struct Rewound;

/// Why a player's command was not taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum NotTaken {
    #[error("This is a replay. Retry lets you play from its plan.")]
    Watching,
    #[error("The level is lost by now. Go back to change that.")]
    Lost,
    #[error(transparent)]
    Refused(#[from] Refusal),
}

impl Session {
    /// Opens a level to plan, or to watch a replay on.
    pub fn open(world: &mut World, source: Option<Source>, mode: Mode, level: Arc<Level>, plan: Vec<Stamped>) {
        // A crowd gathers only once the clock runs, and with no goal there is nothing to plan first.
        let running = mode == Mode::Watching || (level.crowd.is_some() && level.goal.is_none());
        begin(world, level, plan);
        world.insert_resource(Self { source, mode, running, ..default() });
    }

    /// Whether ticks are being played at full speed to reach a moment.
    pub fn is_seeking(&self) -> bool {
        self.seeking.is_some()
    }
}

/// Starts a run with the clock stopped.
pub(crate) fn begin(world: &mut World, level: Arc<Level>, plan: Vec<Stamped>) {
    rules::start(world, level);
    Forecasts::reset(world);
    rules::follow(world, plan);
    let mut session = world.resource_mut::<Session>();
    (session.running, session.seeking, session.trail) = (false, None, default());
    let mut time = world.resource_mut::<Time<Virtual>>();
    time.pause();
    // This frame's delta may already be set, and would run ticks despite the pause.
    time.advance_by(Duration::ZERO);
}

/// Gives a player's command, as a step that can be undone. A command of this tick that it overrules is removed.
pub(crate) fn give(world: &mut World, command: Command) -> Result<(), NotTaken> {
    if world.resource::<Session>().mode == Mode::Watching {
        return Err(NotTaken::Watching);
    }
    let run = world.resource::<Run>();
    if run.lost.is_some() {
        return Err(NotTaken::Lost);
    }
    let before = run.plan.clone();
    if run.overruled_by(command).is_some() && (run.is_planning() || world.resource::<Forecasts>().can_rewind()) {
        let plan = run.plan_with(command);
        let verdict = rules::judge(world, command);
        world.resource::<Run>().as_revision(command, verdict)?;
        rewind::revise(world, plan);
        command.cell().inspect(|&cell| world.trigger(Incident(IncidentKind::Removed, cell)));
    } else {
        if !world.resource::<Forecasts>().can_rewind() && rules::judge(world, command).is_ok() {
            Trail::extend(world);
        }
        rules::apply(world, command)?;
        world.resource_mut::<Session>().earlier_plans.push(before);
    }
    Ok(())
}
