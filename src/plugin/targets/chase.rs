//! Near a quarry that moves, an agent needs no route: it is steered to a point at its range, and so keeps pace.

use bevy::{ecs::entity::MapEntities, prelude::*};
use serde::{Deserialize, Serialize};

use super::Target;
use crate::nav::{Cell, Grid, Kind, Steering};

/// How much further than its range an agent may be from its quarry, and still be steered.
pub(super) const STEERING_RANGE: f32 = 8.0;
/// A quarry that has stood still for this many ticks is gone to by an ordinary route.
const STILL: u32 = 12;
/// The range of an order that names none: on a quarry that moves, and beside a solid one.
const ON_TOP: f32 = 0.5;
const BESIDE: f32 = 1.45;

/// The entity that an agent is after, as it was in the last pass.
#[derive(Clone, Copy, MapEntities, Serialize, Deserialize)]
pub(super) struct Quarry {
    #[entities]
    pub entity: Entity,
    middle: Vec2,
    velocity: Vec2,
    still_for: u32,
}

impl Quarry {
    pub fn seen(last: Option<Self>, entity: Entity, middle: Vec2) -> Self {
        // A longer move is a teleport.
        match last.filter(|last| last.entity == entity && last.middle.distance(middle) < 1.0) {
            Some(last) if last.middle != middle => {
                Self { entity, middle, velocity: middle - last.middle, still_for: 0 }
            }
            Some(last) => Self { velocity: Vec2::ZERO, still_for: STILL.min(last.still_for + 1), ..last },
            None => Self { entity, middle, velocity: Vec2::ZERO, still_for: STILL },
        }
    }
}

/// An agent and its quarry, on one map.
pub(super) struct Chase<'a> {
    pub grid: &'a Grid,
    pub target: Target,
    pub kind: &'a Kind,
    pub point: Vec2,
    pub quarry: Quarry,
    /// The tiles from the quarry's middle to the centres of its outer cells.
    pub quarry_extent: f32,
    pub are_solid: bool,
    pub is_steered: bool,
}

impl Chase<'_> {
    /// Where to steer to, at what cost, and whether the quarry is in reach. `None` if the agent needs a route.
    pub fn steering(&self) -> Option<(Steering, f64, bool)> {
        let (Self { grid, target, point, quarry, .. }, middle) = (self, self.point + self.kind.to_middle());
        let extent =
            self.kind.to_middle() + if self.are_solid || !target.is_exact() { self.quarry_extent } else { 0.0 };
        let way = quarry.middle - middle;
        let way = way - way.clamp(Vec2::splat(-extent), Vec2::splat(extent));
        let range = target.radius.or(target.needs_sight.then_some(f32::INFINITY));
        // The agent aims inside its range, since the quarry will have moved on by the end of the tick.
        let margin = (2.0 * quarry.velocity.length()).max(0.15);
        let (reach, kept) = match (range, self.are_solid) {
            (Some(range), true) if range > 1.0 => (range, (range - margin).max(0.9)),
            (_, true) => (BESIDE, 1.0),
            (Some(range), false) => (range, (range - margin).max(0.0)),
            (None, false) => (ON_TOP, 0.0),
        };
        let (distance, is_moving) = (way.length(), quarry.still_for < STILL);
        let keeps_range = self.is_steered && distance <= reach && (range.is_some() || self.are_solid);
        let is_seen =
            || !target.needs_sight || grid.has_line_of_sight(Cell::containing(middle), Cell::containing(quarry.middle));
        if !((is_moving || keeps_range) && distance <= reach + STEERING_RANGE && is_seen()) {
            return None;
        }
        if distance <= kept || (distance <= reach && quarry.velocity == Vec2::ZERO) {
            return Some((Steering { point: *point, velocity: Vec2::ZERO }, 0.0, true));
        }
        let wanted = *point + way * (1.0 - kept / distance);
        let cost = grid.walk_cost(*point, wanted).filter(|_| grid.is_even_between(*point, wanted))?;
        Some((Steering { point: wanted, velocity: quarry.velocity }, cost, distance <= reach))
    }
}
