//! Writes where agents are, and how they want to move, in the world's units.

use bevy::{ecs::entity::EntityHashMap, prelude::*};

use super::{
    agent::{Agent, DesiredVelocity, OnMap, Position},
    frame::{MapFrame, Poses},
    journey::Journey,
    map::{Link, NavMap},
};
use crate::nav::Kind;

type Drawn<'a> = (&'a Agent, &'a Position, Option<&'a Kind>, Option<&'a OnMap>, Option<&'a ChildOf>, &'a mut Transform);

pub(super) fn write_transforms(
    interpolate: bool,
) -> impl Fn(MapFrame, Res<Time<Fixed>>, Query<&ChildOf, With<Agent>>, ParamSet<(Poses, Query<Drawn>)>) {
    move |frames, time, children, mut world| {
        let (poses, mut from_world) = (world.p0(), EntityHashMap::new());
        for child in &children {
            from_world.entry(child.parent()).or_insert_with(|| poses.of(child.parent()).unwrap_or_default().inverse());
        }
        let (oldest, progress) = (frames.chosen(None), if interpolate { time.overstep_fraction() } else { 1.0 });
        for (_, position, kind, on, child, mut transform) in world.p1().iter_mut().filter(|agent| !agent.0.manual) {
            let Some(frame) = on.map_or(oldest, |on| frames.of(on.0)) else { continue };
            let middle = position.previous.lerp(position.point(), progress) + kind.map_or(0.0, Kind::to_middle);
            let point = frame.to_world().transform_point2(middle);
            let local =
                child.map_or(point, |child| from_world[&child.parent()].transform_point3(point.extend(0.0)).xy());
            transform.translation = local.extend(transform.translation.z);
        }
    }
}

pub(super) fn write_velocities(
    (map, frames, time): (Res<NavMap>, MapFrame, Res<Time>),
    mut agents: Query<(Entity, &Link, &Agent, &Position, &Journey, &mut DesiredVelocity)>,
) {
    for (entity, link, agent, position, journey, mut velocity) in &mut agents {
        let wanted = || {
            let (grid, _) = map.find(entity, link)?;
            let way = journey.ahead().next().filter(|next| !next.hop && !agent.held)?.point - position.on_line;
            // One that has been pushed into a wall walks out as on grass.
            let pace = agent.speed.max(0.0) / grid.grid().ground(position.cell()).cost().unwrap_or(1.0) as f32;
            let in_tiles = way.normalize_or_zero() * pace.min(way.length() / time.delta_secs());
            Some(frames.of(grid.tilemap)?.to_world().transform_vector2(in_tiles))
        };
        velocity.0 = wanted().unwrap_or_default();
    }
}
