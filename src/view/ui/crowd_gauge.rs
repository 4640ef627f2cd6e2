//! How a crowd is doing: where the time of a tick goes, and how far its lines are above the cheapest.

use std::{collections::VecDeque, time::Duration};

use bevy::prelude::*;

use super::widgets::{row, text};
use crate::{
    nav::{Phase, Request, Search},
    platform::Instant,
    plugin::{Journey, NavMap, Position},
    rules::{CrowdState, Started, Traveller},
    view::{Timings, palette},
};

pub(super) const HEIGHT: f32 = 24.0;
/// The phases, as a player might group them. The rest of a tick is the game's rules.
const SHARES: [(&str, Color, &[Phase]); 5] = [
    ("walking", palette::GREEN, &[Phase::Movement, Phase::Transforms]),
    ("spacing", palette::SKY, &[Phase::Separation]),
    ("repairs", palette::CORAL, &[Phase::GridSync, Phase::Invalidation, Phase::Detours, Phase::Landmarks]),
    ("searches", palette::GOLD, &[Phase::Cache, Phase::Search]),
    ("lines", palette::VIOLET, &[Phase::Smoothing]),
];
/// The time at which the gauge's bar is full: one frame at 60 a second.
const BAR_MILLISECONDS: f32 = 1e3 / 60.0;
/// Each figure is the mean of this many samples.
const WINDOW: usize = Timings::TICKS;
/// The step between sampled travellers. A large prime, so that all get a turn and list neighbours are not consecutive.
const STRIDE: usize = 100_003;

pub(super) fn plugin(app: &mut App) {
    let has_crowd = resource_exists::<CrowdState>;
    app.init_resource::<CrowdGauge>()
        .add_observer(|_: On<Started>, mut gauge: ResMut<CrowdGauge>| *gauge = default())
        .add_systems(Update, fill_in)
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
        Some(format!("{:.1}% over cheapest", self.excess_percent.mean()?))
    }
}

#[derive(Component)]
struct Strip;

/// A part of the gauge: an index into [`SHARES`], the index after those for the rules, or `None` for the whole tick.
#[derive(Component, Clone, Copy)]
struct Share(Option<usize>);

pub(super) fn strip() -> impl Bundle {
    let colours = SHARES.map(|part| part.1).into_iter().chain([palette::MUTED]).enumerate();
    let segments =
        colours.clone().map(|(index, colour)| (Share(Some(index)), Node::default(), BackgroundColor(colour)));
    let bar = Node { width: px(200), min_width: px(40), height: px(12), overflow: Overflow::clip(), ..default() };
    let words = |part, colour| (Share(part), text("", colour), TextLayout::no_wrap());
    (
        Strip,
        Node { display: Display::None, width: percent(100), height: px(HEIGHT), overflow: Overflow::clip(), ..row(14) },
        Children::spawn((
            Spawn(words(None, palette::CREAM)),
            Spawn((bar, BackgroundColor(palette::INK), Children::spawn(SpawnIter(segments)))),
            SpawnIter(colours.map(move |(index, colour)| words(Some(index), colour))),
        )),
    )
}

fn fill_in(
    (gauge, timings, crowd): (Res<CrowdGauge>, Res<Timings>, Option<Res<CrowdState>>),
    strip: Single<&mut Node, (With<Strip>, Without<Share>)>,
    mut parts: Query<(&Share, &mut Node, Option<&mut Text>)>,
) {
    super::hud::show_if(strip.into_inner(), crowd.is_some());
    if crowd.is_none() {
        return;
    }
    let time = |phases: &[Phase]| {
        phases.iter().filter_map(|&phase| timings.mean(phase)).fold(0.0, |sum, time| sum + time / 1e3)
    };
    let whole = gauge.milliseconds.mean().unwrap_or(0.0) as f32 + time(&[Phase::Transforms]);
    for (&Share(index), mut node, text) in &mut parts {
        let part = |index| {
            SHARES
                .get(index)
                .map_or(("rules", (whole - time(&Phase::ALL)).max(0.0)), |part: &(&str, _, _)| (part.0, time(part.2)))
        };
        match (index.map(part), text) {
            (Some((name, time)), Some(mut text)) => text.0 = format!("{name} {time:.1}"),
            (Some((_, time)), None) => node.width = percent(100.0 * time / BAR_MILLISECONDS),
            (None, text) => text.into_iter().for_each(|mut text| text.0 = format!("{whole:.1} ms a tick")),
        }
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

/// Compares one traveller's line with a fresh search, without touching the run or its cache.
fn sample_line(
    mut gauge: ResMut<CrowdGauge>,
    map: Res<NavMap>,
    travellers: Query<(&Position, &Journey), With<Traveller>>,
    (mut search, mut turn): (Local<Search>, Local<usize>),
) {
    *turn = (*turn + STRIDE) % travellers.iter().len().max(1);
    let Some(((position, journey), map)) = travellers.iter().nth(*turn).zip(map.single().ok()) else { return };
    let Some(route) = journey.route().filter(|_| journey.remaining_cost() > 0.0) else { return };
    let answer = search.run(map.grid(), Request::new(position.cell(), route.goal()), &mut ());
    if let Some(cheapest) = answer.result.ok().map(|route| route.cost()).filter(|&cost| cost >= 1.0) {
        // Marking the gauge as changed would run this system again, even with the clock stopped.
        gauge
            .bypass_change_detection()
            .excess_percent
            .add(100.0 * (journey.remaining_cost() / cheapest - 1.0).max(0.0));
    }
}
