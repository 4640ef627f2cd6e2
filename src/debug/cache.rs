//! The cache: its routes by how often they were hit, and a flash on those that an edit evicted.

use std::collections::BTreeSet;

use bevy::prelude::*;

use super::{
    Overlay,
    overlay::is_on,
    panel::Legend,
    pen::{Pen, ramp},
    subject::Subject,
};
use crate::{
    nav::{Cell, Route},
    plugin::NavStats,
    view::FrameSystems,
};

const COLD: Color = Color::srgba(0.15, 0.3, 0.9, 0.7);
const HOT: Color = Color::srgba(1.0, 0.5, 0.0, 0.95);
const EVICTED: Color = Color::srgb(1.0, 0.1, 0.8);
/// The seconds that an evicted route's flash lasts, and the most flashes that show at once.
const FLASH: f32 = 1.5;
const MOST_FLASHES: usize = 20;

pub(super) const LEGEND: Legend =
    &[(COLD, "Cached, never hit"), (HOT, "Hit most"), (EVICTED, "Line: just evicted by an edit")];

pub(super) fn plugin(app: &mut App) {
    app.add_systems(PostUpdate, draw.in_set(FrameSystems::Paint).run_if(is_on(Overlay::Cache)));
}

#[derive(Default)]
struct Seen {
    /// The counts of planning passes and map edits when the cache was last read.
    at: (u64, u64),
    routes: Vec<Route>,
    evicted: Vec<(f32, Route)>,
}

fn draw(mut pen: Pen, mut seen: Local<Seen>, (mut subject, stats, time): (Subject, Res<NavStats>, Res<Time<Real>>)) {
    let (has_changed, map) = (subject.has_changed(), subject.map());
    let (now, cached) = (time.elapsed_secs(), || map.navigator().cached_routes());
    if has_changed || seen.at.0 != stats.passes {
        let identity = |route: &Route| (route.start(), route.goal(), route.cost().to_bits());
        let kept: BTreeSet<_> = cached().map(|entry| identity(entry.0)).collect();
        let before = std::mem::replace(&mut seen.routes, cached().map(|entry| entry.0.clone()).collect());
        if stats.map_edits > seen.at.1 {
            seen.evicted
                .extend(before.into_iter().filter(|route| !kept.contains(&identity(route))).map(|route| (now, route)));
        }
        seen.at = (stats.passes, stats.map_edits);

        let mut by_heat: Vec<_> = cached().collect();
        by_heat.sort_by_key(|entry| entry.1);
        let (hottest, heat) = (by_heat.last().map_or(1, |entry| entry.1.max(1)) as f32, ramp(COLD, HOT));
        let coloured = by_heat.into_iter().map(|(route, hits)| (route, heat((hits as f32 / hottest).sqrt())));
        pen.mix_wash(map.grid(), coloured.flat_map(|(route, colour)| route.cells().map(move |cell| (cell, colour))));
    }
    pen.show_wash(Overlay::Cache);

    let over = seen
        .evicted
        .partition_point(|flash| now - flash.0 > FLASH)
        .max(seen.evicted.len().saturating_sub(MOST_FLASHES));
    seen.evicted.drain(..over);
    for (born, route) in &seen.evicted {
        pen.path(route.cells().map(Cell::centre), EVICTED.with_alpha(1.0 - (now - born) / FLASH));
    }
}
