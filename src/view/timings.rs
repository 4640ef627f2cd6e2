//! The time of each phase of the latest ticks, while something shows it.

use std::collections::VecDeque;

use bevy::prelude::*;

use crate::{
    nav::Phase,
    plugin::Profile,
    rules::{CrowdState, Started},
};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Timings>()
        .add_observer(|_: On<Started>, mut timings: ResMut<Timings>| timings.ticks.clear())
        .add_systems(Update, switch)
        .add_systems(FixedPostUpdate, record);
}

#[derive(Resource, Default)]
pub(crate) struct Timings {
    /// Set this to take timings on a level with no crowd.
    pub is_wanted: bool,
    /// Each recent tick's time in each phase, in microseconds, oldest first.
    ticks: VecDeque<[f32; Phase::ALL.len()]>,
}

impl Timings {
    /// How many ticks are kept: four seconds' worth.
    pub const TICKS: usize = 240;

    pub fn samples(&self, phase: Phase) -> impl ExactSizeIterator<Item = f32> {
        self.ticks.iter().map(move |tick| tick[phase as usize])
    }

    /// A phase's mean time in microseconds, or `None` until the clock has run.
    pub fn mean(&self, phase: Phase) -> Option<f32> {
        (!self.ticks.is_empty()).then(|| self.samples(phase).sum::<f32>() / self.ticks.len() as f32)
    }
}

fn switch(
    mut commands: Commands,
    timings: Res<Timings>,
    (crowd, profile): (Option<Res<CrowdState>>, Option<Res<Profile>>),
) {
    match (timings.is_wanted || crowd.is_some(), profile.is_some()) {
        (true, false) => commands.init_resource::<Profile>(),
        (false, true) => commands.remove_resource::<Profile>(),
        _ => {}
    }
}

fn record(mut profile: If<ResMut<Profile>>, mut timings: ResMut<Timings>) {
    timings.ticks.push_back(std::mem::take(&mut **profile).spent.map(|spent| spent.as_secs_f32() * 1e6));
    if timings.ticks.len() > Timings::TICKS {
        timings.ticks.pop_front();
    }
}
