//! One attempt at a level.

use std::{collections::VecDeque, sync::Arc};

use bevy::prelude::*;

use super::{Outcome, Refusal, Stamped, bandits, board, command, convoys, crowd, gates, guards};
use crate::{
    level::Level,
    nav::{Algorithm, Cell},
    plugin::{NavSettings, replan},
};

pub(crate) const TICKS_PER_SECOND: u32 = 60;

pub(super) fn ticks(seconds: f64) -> u32 {
    (seconds * f64::from(TICKS_PER_SECOND)).round() as u32
}

pub(crate) fn seconds(ticks: u32) -> f64 {
    f64::from(ticks) / f64::from(TICKS_PER_SECOND)
}

#[derive(Resource)]
pub(crate) struct Run {
    pub level: Arc<Level>,
    /// The ticks completed. At zero the player is still planning.
    pub tick: u32,
    pub outcome: Option<Outcome>,
    pub delivered: u32,
    /// When and where each crate was taken.
    pub robberies: Vec<(u32, Cell)>,
    /// Pieces placed, less those taken back while planning.
    pub pieces_used: u32,
    /// Every command that took effect.
    pub log: Vec<Stamped>,
    /// Scripted commands still to come.
    pub(super) script: VecDeque<Stamped>,
    /// Scripted commands that were refused.
    pub refused: Vec<(Stamped, Refusal)>,
}

impl Run {
    pub fn is_planning(&self) -> bool {
        self.tick == 0
    }

    /// What the player did before starting the clock.
    pub fn plan(&self) -> Vec<Stamped> {
        self.log.iter().take_while(|stamped| stamped.0 == 0).copied().collect()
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

/// Despawned when the next run starts.
#[derive(Component, Default)]
pub(crate) struct Transient;

/// Triggered when a run is set up.
#[derive(Event)]
pub(crate) struct Started;

/// Something worth showing. The rules do not depend on anyone listening.
#[derive(Event, Clone, Copy)]
pub(crate) struct Happening(pub Incident, pub Cell);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Incident {
    Placed,
    Removed,
    Smashed,
    GateSwung,
    RocksFell,
    Flooded,
    Delivered(u32),
    Robbed,
    /// Someone came out of a portal.
    Hopped,
}

/// Replaces the present run, if any, with a new one that plays `script` as it goes.
pub(crate) fn start(world: &mut World, level: Arc<Level>, script: Vec<Stamped>) {
    for entity in world.query_filtered::<Entity, With<Transient>>().iter(world).collect::<Vec<_>>() {
        // It may have gone with its parent.
        let _ = world.try_despawn(entity);
    }
    world.resource_mut::<NavSettings>().algorithm = Algorithm::default();
    board::lay(world, &level);
    replan(world);

    gates::spawn(world, &level);
    convoys::spawn(world, &level);
    guards::spawn_captain(world, &level);
    bandits::spawn(world, &level);
    crowd::spawn(world, &level);
    world.insert_resource(Run {
        level,
        tick: 0,
        outcome: None,
        delivered: 0,
        robberies: Vec::new(),
        pieces_used: 0,
        log: Vec::new(),
        script: script.into(),
        refused: Vec::new(),
    });
    replan(world);
    command::play_script(world);
    world.trigger(Started);
    world.flush();
}
