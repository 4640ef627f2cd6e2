//! The queue's and the cache's figures, and who is waiting.

use std::fmt::Write;

use bevy::prelude::*;

use super::{
    Overlay,
    cache::cached_routes,
    inspector::reason_in_words,
    overlay::{Notes, is_on},
};
use crate::{
    nav::Reason,
    plugin::{Journey, NavMap, NavStats},
    view::{Canvas, FrameSystems, Gait, palette},
};

/// How many of the longest-waiting agents the panel lists.
const NAMED: usize = 5;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(PostUpdate, report.in_set(FrameSystems::Paint).run_if(is_on(Overlay::Queue)));
}

fn report(
    mut canvas: ResMut<Canvas>,
    mut notes: ResMut<Notes>,
    (stats, map): (Res<NavStats>, Res<NavMap>),
    agents: Query<(&Gait, &Journey)>,
) {
    let NavStats { requests, cache_hits, searches, merged, reroutes, expanded, map_edits, waiting, .. } = *stats;
    let (cached, share) = (cached_routes(&map).count(), 100 * cache_hits / requests.max(1));
    let mut note = format!(
        "{requests} requests answered\n{cache_hits} by the cache ({share}%), {merged} merged\n{searches} searches, {expanded} nodes expanded\n\
         {reroutes} reroutes after {map_edits} edits\n{cached} routes in the cache\n{waiting} requests waiting"
    );
    let mut queue: Vec<_> = agents.iter().filter_map(|(gait, journey)| Some((gait.at, journey.waiting()?))).collect();
    // Agents that have no line to walk are listed before those that only await a cheaper one.
    queue.sort_by_key(|(_, (reason, since))| (matches!(reason, Reason::Shortcut | Reason::Detoured), *since));
    for (index, &(at, (reason, since))) in queue.iter().enumerate() {
        let ticks = stats.passes.saturating_sub(since);
        if index < NAMED {
            let _ = write!(note, "\n  {ticks} ticks: {}", reason_in_words(reason));
            canvas.label(at - Vec2::Y, format!("{ticks} ticks"), palette::SKY);
        }
    }
    notes.insert(Overlay::Queue, note);
}
