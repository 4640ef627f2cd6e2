//! A run saved between two ticks, to resume in this world or in another that has the same level.

use bevy::prelude::*;

use crate::{
    plugin::Snapshot,
    rules::{Run, Stamped},
};

pub(crate) struct Checkpoint {
    pub tick: u32,
    snapshot: Snapshot,
}

impl Checkpoint {
    /// Call this before any command of the tick, so that the checkpoint serves every plan that agrees until then.
    pub fn take(world: &mut World) -> Self {
        Self { tick: world.resource::<Run>().tick, snapshot: Snapshot::take(world) }
    }

    /// Resumes the run with `plan`, which must match the original plan on every tick before the checkpoint.
    pub fn restore(&self, world: &mut World, plan: &[Stamped]) {
        self.snapshot.load(world, default()).expect("a run's world has its tilemap, and the same registry");
        world.resource_mut::<Run>().plan = plan.to_vec();
    }
}
