//! Where a tick's time goes. Nothing reads the clock unless a [`Profile`] exists.

use std::time::Duration;

use bevy::{platform::time::Instant, prelude::*};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    /// With the eviction of cached routes.
    GridSync,
    /// Finding the agents that edits affect, and new orders.
    Invalidation,
    /// The whole of serving the queue, as the tick feels it.
    Queue,
    /// The next three are parts of the queue, summed over its threads.
    Cache,
    Search,
    Smoothing,
    Detours,
    Landmarks,
    Movement,
}

impl Phase {
    pub const ALL: [Self; 9] = [
        Self::GridSync,
        Self::Invalidation,
        Self::Queue,
        Self::Cache,
        Self::Search,
        Self::Smoothing,
        Self::Detours,
        Self::Landmarks,
        Self::Movement,
    ];
}

/// Adds up the time between one lap and the next.
#[derive(Clone, Copy, Default)]
pub(crate) struct Stopwatch {
    pub spent: [Duration; Phase::ALL.len()],
    /// `None` while it is switched off.
    last: Option<Instant>,
}

impl Stopwatch {
    pub fn running() -> Self {
        Self { last: Some(Instant::now()), ..default() }
    }

    /// Charges the time since the last lap to `phase`, or to nothing.
    pub fn lap(&mut self, phase: Option<Phase>) {
        let Some(last) = &mut self.last else { return };
        let since = std::mem::replace(last, Instant::now());
        if let Some(phase) = phase {
            self.spent[phase as usize] += *last - since;
        }
    }

    pub fn absorb(&mut self, other: &Self) {
        self.spent.iter_mut().zip(other.spent).for_each(|(sum, more)| *sum += more);
    }
}

#[derive(Resource)]
pub(crate) struct Profile {
    pub stopwatch: Stopwatch,
    /// How many ticks each blocked agent stood before it got the cheapest route, or else a detour.
    pub blocked_waits: Vec<u64>,
    pub detour_waits: Vec<u64>,
}

impl Default for Profile {
    fn default() -> Self {
        Self { stopwatch: Stopwatch::running(), blocked_waits: Vec::new(), detour_waits: Vec::new() }
    }
}

pub(super) fn lap(phase: Option<Phase>) -> impl Fn(If<ResMut<Profile>>) {
    move |mut profile| profile.stopwatch.lap(phase)
}
