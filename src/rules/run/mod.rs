//! One attempt at a level.

pub(super) mod challenge;
pub(super) mod command;
pub(super) mod fate;
pub(super) mod history;
pub(super) mod refusal;
pub(super) mod revision;
pub(super) mod score;

use std::sync::Arc;

use bevy::prelude::*;

use super::{
    Command, Escort, Loss, Outcome, Refusal, Stamped, TimedIncident,
    board::{events, gates, tilemap},
    simulation::skip::before,
    units::{bandits, convoys, crowd, guards, townsfolk},
};
use crate::{
    level::Level,
    nav::{Algorithm, Cell, Kind},
    plugin::{InSnapshot, NavSettings, Position, Registration, replan},
};

pub(crate) const TICKS_PER_SECOND: u32 = 60;
pub(super) const NEEDS_RUN: &str = "commands are only given to a run";

pub(super) fn plugin(app: &mut App) {
    app.add_plugins(Registration::resource::<Run>("run"));
}

pub(super) fn alarm(run: Res<Run>) -> u32 {
    let (command, end) =
        (run.plan.get(run.played()).map(|next| next.0), run.level.goal.map(|goal| ticks(goal.seconds)));
    // The first tick may end a level that has nothing to play.
    before([command, end, run.is_planning().then_some(0)].into_iter().flatten())
}

pub(crate) fn ticks(seconds: f64) -> u32 {
    (seconds * f64::from(TICKS_PER_SECOND)).round() as u32
}

pub(crate) fn seconds(ticks: u32) -> f64 {
    f64::from(ticks) / f64::from(TICKS_PER_SECOND)
}

/// Fields that serde skips are left out of the hash: a recording has neither future nor refused commands.
#[derive(Resource, Clone, serde::Serialize)]
pub(crate) struct Run {
    #[serde(skip)]
    pub level: Arc<Level>,
    /// The ticks completed. At zero the player is still planning.
    pub tick: u32,
    pub outcome: Option<Outcome>,
    /// In a run that plays on after it is lost: the tick at which it would have ended, and why.
    #[serde(skip)]
    pub lost: Option<(u32, Loss)>,
    pub delivered: u32,
    pub history: Vec<TimedIncident>,
    /// Pieces placed, less those taken back while planning.
    pub pieces_used: u32,
    /// Every command that took effect.
    pub log: Vec<Stamped>,
    /// Every command in order, with those still to come and those that were refused.
    #[serde(skip)]
    pub plan: Vec<Stamped>,
    /// The events that are scheduled: the tick of each, and its index in the level's list.
    pub due: Vec<(u32, usize)>,
    /// The plates that someone is on.
    pub pressed: Vec<Cell>,
    /// The commands of the plan that were refused.
    #[serde(skip)]
    pub refused: Vec<(Stamped, Refusal)>,
    /// Each guard as he was before his last order, to tell when another order only puts him back.
    #[serde(skip)]
    pub(super) before_orders: Vec<Escort>,
}

impl Run {
    pub fn is_planning(&self) -> bool {
        self.tick == 0
    }

    /// How many commands of the plan have been carried out or refused.
    pub fn played(&self) -> usize {
        self.log.len() + self.refused.len()
    }

    /// The commands of the plan that are due, and have yet to be played.
    pub(super) fn due_commands(&self) -> impl Iterator<Item = Stamped> {
        self.plan.iter().skip(self.played()).copied().take_while(|next| next.0 <= self.tick)
    }

    /// How many more times a convoy may be held, or `None` if there is no limit.
    pub fn holds_left(&self) -> Option<u32> {
        let used = self.log.iter().filter(|stamped| matches!(stamped.1, Command::Hold { .. })).count();
        Some(self.level.stock?.holds?.saturating_sub(used as u32))
    }

    /// The tick that is this many seconds away.
    pub(super) fn after(&self, seconds: f64) -> u32 {
        self.tick.saturating_add(ticks(seconds))
    }

    /// The seconds until a tick, or zero if it has passed.
    pub fn until(&self, tick: u32) -> f64 {
        seconds(tick.saturating_sub(self.tick))
    }
}

/// Triggered when a run is set up.
#[derive(Event)]
pub(crate) struct Started;

/// Where a walker's middle is, in tiles.
pub(crate) fn middle(position: &Position, kind: Option<&Kind>) -> Vec2 {
    position.on_line() + kind.map_or(0.0, Kind::to_middle)
}

fn clear(world: &mut World) {
    for entity in world.query_filtered::<Entity, With<InSnapshot>>().iter(world).collect::<Vec<_>>() {
        // The entity may have gone with its parent.
        let _ = world.try_despawn(entity);
    }
}

/// Replaces the present run, if any, with a new one that has no plan yet.
pub(crate) fn start(world: &mut World, level: Arc<Level>) {
    clear(world);
    world.resource_mut::<NavSettings>().algorithm = Algorithm::default();
    tilemap::lay(world, &level);
    replan(world);

    gates::spawn(world, &level);
    convoys::spawn(world, &level);
    guards::spawn_captain(world, &level);
    bandits::spawn(world, &level);
    crowd::spawn(world, &level);
    townsfolk::spawn(world, &level);
    world.insert_resource(Run {
        due: events::by_the_clock(&level),
        pressed: Vec::new(),
        level,
        tick: 0,
        outcome: None,
        lost: None,
        delivered: 0,
        history: Vec::new(),
        pieces_used: 0,
        log: Vec::new(),
        plan: Vec::new(),
        refused: Vec::new(),
        before_orders: Vec::new(),
    });
    replan(world);
    world.trigger(Started);
    world.flush();
}

/// Gives a run that has just been started its plan, and carries out the commands for tick 0.
pub(crate) fn follow(world: &mut World, plan: Vec<Stamped>) {
    world.resource_mut::<Run>().plan = plan;
    command::play_script(world);
}

/// Plays one tick now, whatever the clock says.
pub(crate) fn step(world: &mut World) {
    let mut time = Time::<()>::default();
    time.advance_by(world.resource::<Time<Fixed>>().timestep());
    let clock = std::mem::replace(&mut *world.resource_mut::<Time>(), time);
    world.run_schedule(FixedUpdate);
    *world.resource_mut::<Time>() = clock;
}
