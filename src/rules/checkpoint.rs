//! A run saved between two ticks, to go on from in this world or in another that has the same level.

use bevy::prelude::*;

use super::{Run, Stamped};
use crate::plugin::Snapshot;

pub(crate) struct Checkpoint {
    pub tick: u32,
    snapshot: Snapshot,
}

impl Checkpoint {
    /// Take it before any command of its tick, so that it serves every plan that agrees up to there.
    pub fn take(world: &mut World) -> Self {
        Self { tick: world.resource::<Run>().tick, snapshot: Snapshot::take(world) }
    }

    /// `plan` must agree with the one that was played on the ticks before this.
    pub fn restore(&self, world: &mut World, plan: &[Stamped]) {
        self.snapshot.load(world, default()).expect("a run's world has its tilemap, and the same registry");
        world.resource_mut::<Run>().plan = plan.to_vec();
    }
}
