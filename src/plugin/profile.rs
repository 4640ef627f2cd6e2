//! Where a tick's time goes. Nothing reads the clock unless a [`Profile`] exists.

use std::time::Duration;

use bevy::{
    ecs::{schedule::ScheduleConfigs, system::ScheduleSystem},
    platform::time::Instant,
    prelude::*,
};

use crate::nav::{Phase, Restart};

#[derive(Resource)]
pub(crate) struct Profile {
    pub spent: [Duration; Phase::ALL.len()],
    pub restarts: Vec<Restart>,
    last: Instant,
}

impl Default for Profile {
    fn default() -> Self {
        Self { spent: default(), restarts: Vec::new(), last: Instant::now() }
    }
}

impl Profile {
    /// Charges the time since the last lap to `phase`, or to nothing.
    pub(super) fn lap(&mut self, phase: Option<Phase>) {
        let since = std::mem::replace(&mut self.last, Instant::now());
        if let Some(phase) = phase {
            self.spent[phase as usize] += self.last - since;
        }
    }
}

/// The systems that read the clock, so that one condition skips them all.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Laps;

pub(super) fn lap(phase: Option<Phase>) -> ScheduleConfigs<ScheduleSystem> {
    (move |mut profile: ResMut<Profile>| profile.lap(phase)).in_set(Laps)
}
