//! The cache: its routes by how often they were hit, and a flash on those that an edit evicted.

use std::collections::BTreeSet;

use bevy::prelude::*;

use super::{
    Overlay,
    legend::{Legend, Mark},
    overlay::{Notes, is_on},
    pen::{Pen, ramp},
};
use crate::{
    nav::{Cell, Route},
    plugin::{NavMap, NavStats},
    rules::Board,
    view::FrameSystems,
};

const COLD: Color = Color::srgba(0.15, 0.3, 0.9, 0.7);
const HOT: Color = Color::srgba(1.0, 0.5, 0.0, 0.95);
const EVICTED: Color = Color::srgb(1.0, 0.1, 0.8);
/// The seconds that an evicted route's flash lasts, and the most flashes that show at once.
const FLASH: f32 = 1.5;
const MOST_FLASHES: usize = 20;

pub(super) const LEGEND: Legend = &[
    (Mark::Fill, COLD, "Cached, never hit"),
    (Mark::Fill, HOT, "Hit most"),
    (Mark::Line, EVICTED, "Just evicted by an edit"),
];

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

/// The routes in every kind's cache, each with its hits. The queue's figures cover every kind too.
pub(super) fn cached_routes(map: &NavMap) -> impl Iterator<Item = (&Route, u32)> {
    map.grids().flat_map(|grid| grid.navigator().cached_routes())
}

fn draw(
    (mut pen, mut notes, mut seen): (Pen, ResMut<Notes>, Local<Seen>),
    (map, board, stats, time): (Res<NavMap>, Res<Board>, Res<NavStats>, Res<Time<Real>>),
) {
    let (now, cached) = (time.elapsed_secs(), || cached_routes(&map));
    let shown: u64 = cached().map(|entry| u64::from(entry.1)).sum();
    let (all, others) = (stats.cache_hits, stats.cache_hits.saturating_sub(shown));
    let note = format!(
        "{all} hits, of which {others} were on routes that have since been evicted, or on trips with no route."
    );
    notes.insert(Overlay::Cache, if others > 0 { note } else { format!("{all} hits") });
    if board.is_changed() || seen.at.0 != stats.passes {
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
        let Ok(map) = map.single() else { return };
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
