//! How a crowd is doing: the time of a tick, and how far its lines are above the cheapest.

use std::{collections::VecDeque, time::Duration};

use bevy::prelude::*;

use crate::{
    nav::{Request, Search},
    platform::Instant,
    plugin::{Journey, NavMap, Position},
    rules::{CrowdState, Started, Traveller},
};

/// Each figure is the mean of this many samples.
const WINDOW: usize = 120;
/// A prime, so that every traveller gets a turn, and neighbours in the list do not follow each other.
const STRIDE: usize = 100_003;

pub(super) fn plugin(app: &mut App) {
    let has_crowd = resource_exists::<CrowdState>;
    app.init_resource::<CrowdGauge>()
        .add_observer(|_: On<Started>, mut gauge: ResMut<CrowdGauge>| *gauge = default())
        .add_systems(FixedPreUpdate, start_tick.run_if(has_crowd))
        .add_systems(FixedPostUpdate, end_tick.run_if(has_crowd))
        .add_systems(Update, sample_line.run_if(has_crowd.and_then(resource_changed::<CrowdGauge>)));
}

#[derive(Resource, Default)]
pub(super) struct CrowdGauge {
    tick_began: Option<Instant>,
    milliseconds: RunningMean,
    excess_percent: RunningMean,
}

impl CrowdGauge {
    pub fn summary(&self) -> Option<String> {
        let (excess, milliseconds) = (self.excess_percent.mean()?, self.milliseconds.mean()?);
        Some(format!("{excess:.1}% over cheapest, {milliseconds:.1} ms a tick"))
    }
}

#[derive(Default)]
struct RunningMean(VecDeque<f64>);

impl RunningMean {
    fn add(&mut self, sample: f64) {
        self.0.push_front(sample);
        self.0.truncate(WINDOW);
    }

    fn mean(&self) -> Option<f64> {
        (!self.0.is_empty()).then(|| self.0.iter().sum::<f64>() / self.0.len() as f64)
    }
}

fn start_tick(mut gauge: ResMut<CrowdGauge>) {
    gauge.tick_began = Some(Instant::now());
}

fn end_tick(mut gauge: ResMut<CrowdGauge>) {
    let spent = gauge.tick_began.take().map_or(Duration::ZERO, |began| began.elapsed());
    gauge.milliseconds.add(spent.as_secs_f64() * 1e3);
}

/// Holds one traveller's line to a search of its own, which leaves the run and its cache alone.
fn sample_line(
    mut gauge: ResMut<CrowdGauge>,
    map: Res<NavMap>,
    travellers: Query<(&Position, &Journey), With<Traveller>>,
    (mut search, mut turn): (Local<Search>, Local<usize>),
) {
    *turn = (*turn + STRIDE) % travellers.iter().len().max(1);
    let Some((position, journey)) = travellers.iter().nth(*turn) else { return };
    let Some(route) = journey.route().filter(|_| journey.remaining_cost() > 0.0) else { return };
    let answer = search.run(map.grid(), Request::new(position.cell(), route.goal()), &mut ());
    if let Some(cheapest) = answer.result.ok().map(|route| route.cost()).filter(|&cost| cost >= 1.0) {
        // Unmarked, so that sampling stops with the clock.
        gauge
            .bypass_change_detection()
            .excess_percent
            .add(100.0 * (journey.remaining_cost() / cheapest - 1.0).max(0.0));
    }
}
