//! Where a tick's time goes. Nothing reads the clock unless a [`Profile`] exists.

use std::time::Duration;

use bevy::{platform::time::Instant, prelude::*};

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

pub(super) fn lap(phase: Option<Phase>) -> impl Fn(If<ResMut<Profile>>) {
    move |mut profile| profile.lap(phase)
}
