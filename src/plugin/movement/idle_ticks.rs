//! Plays in one go the ticks in which agents only walk on. A planning pass would do nothing in those ticks, so the
//! result is the same as that of whole ticks.
//!
//! Only for worlds with no target, no solid or manual agent, no moving penalty, and no separation.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{formation, walk};
use crate::plugin::NavMap;

/// Between a tick's walking and its reports. A system here may call [`IdleTicks::walk`].
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct AfterWalking;

#[derive(SystemParam)]
pub(crate) struct IdleTicks<'w, 's> {
    systems: ParamSet<
        'w,
        's,
        (
            walk::Walkers<'w, 's>,
            (ResMut<'w, NavMap>, formation::Leaders<'w, 's>, formation::Unordered<'w, 's>),
            formation::TrailLayers<'w, 's>,
        ),
    >,
}

impl IdleTicks<'_, '_> {
    /// How many ticks may pass before a planning pass has anything to do, if nobody arrives or hops.
    pub fn count(&mut self) -> u32 {
        let walk::Walkers { map, arrivals, .. } = self.systems.p0();
        if arrivals.is_eventful() { 0 } else { map.idle_passes() }
    }

    /// Plays up to this many of the [idle ticks](Self::count), and returns how many were played.
    pub fn walk(&mut self, most: u32) -> u32 {
        let has_formations = !self.systems.p2().is_empty();
        let mut played = 0;
        while played < most {
            if has_formations {
                formation::lay_trails(self.systems.p2());
                let (map, leaders, followers) = self.systems.p1();
                formation::keep_formation(map, leaders, followers);
            }
            let mut walkers = self.systems.p0();
            // Without formations no agent reads another's position, so each can walk many ticks in one go.
            let ticks = if has_formations { 1 } else { walkers.ticks_to_waypoint().clamp(1, most - played) };
            walkers.walk(ticks);
            played += ticks;
            if walkers.arrivals.is_eventful() || walkers.map.idle_passes() == 0 {
                break;
            }
        }
        self.systems.p0().map.count_idle_passes(played);
        played
    }
}
