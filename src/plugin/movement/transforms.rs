//! Writes where agents are, and how they want to move, in the world's units.

use std::slice;

use bevy::{
    ecs::{change_detection::ContiguousMut, entity::EntityHashMap, query::QueryItem},
    prelude::*,
};

use super::parallel::{ROWS, Threads};
use crate::{
    nav::Kind,
    plugin::{
        Agent, DesiredVelocity, Frame, Journey, MapFrame, Membership, NavMap, OnMap, Position, Registration,
        maps::frame::Poses, snapshot::is_placed_by_transform,
    },
};

pub(in crate::plugin) fn plugin(app: &mut App) {
    let places = Registration::custom("translation", take_translations, put_translations);
    app.add_plugins(places.readable());
}

/// Saves the translations of agents that are manual or have no `Position` yet. The rest follow from their positions.
fn take_translations(world: &World, entities: &[Entity]) -> Vec<Option<Vec3>> {
    let is_its_place = |entity: &EntityRef| entity.contains::<Agent>() && is_placed_by_transform(*entity);
    entities
        .iter()
        .map(|&entity| Some(Some(world.entity(entity)).filter(is_its_place)?.get::<Transform>()?.translation))
        .collect()
}

fn put_translations(world: &mut World, entities: &[Entity], translations: Vec<Option<Vec3>>) {
    for (&entity, translation) in entities.iter().zip(translations) {
        if let Some((translation, mut transform)) = translation.zip(world.get_mut::<Transform>(entity)) {
            transform.translation = translation;
        }
    }
}

type Drawn<'a> = (&'a Agent, &'a Position, Option<&'a Kind>, Option<&'a OnMap>, Option<&'a ChildOf>, &'a mut Transform);

/// A chunk of agents from one table. Each optional component's slice is empty if the table lacks that component.
struct DrawnRows<'a> {
    agents: &'a [Agent],
    positions: &'a [Position],
    kinds: &'a [Kind],
    maps: &'a [OnMap],
    parents: &'a [ChildOf],
    transforms: &'a mut [Transform],
}

impl<'a> DrawnRows<'a> {
    /// Marks the transforms of all but manual agents as changed.
    fn of(agents: &'a mut Query<Drawn>) -> Vec<Self> {
        // If a game disables entities with a sparse component, tables cannot be borrowed whole, so go agent by agent.
        if agents.contiguous_iter().is_err() {
            let one = |(agent, position, kind, on, child, transform): QueryItem<'a, '_, Drawn>| Self {
                agents: slice::from_ref(agent),
                positions: slice::from_ref(position),
                kinds: kind.map_or(&[], slice::from_ref),
                maps: on.map_or(&[], slice::from_ref),
                parents: child.map_or(&[], slice::from_ref),
                transforms: slice::from_mut(transform.into_inner()),
            };
            return agents.iter_mut().filter(|agent| !agent.0.manual).map(one).collect();
        }
        let mut all = Vec::new();
        for (agents, positions, kinds, maps, parents, mut transforms) in
            agents.contiguous_iter_mut().into_iter().flatten()
        {
            let now = transforms.this_run_tick();
            for (tick, agent) in transforms.changed_ticks_slice_mut().iter_mut().zip(agents) {
                *tick = if agent.manual { *tick } else { now };
            }
            let chunks = ContiguousMut::bypass_change_detection_split(transforms).0.chunks_mut(ROWS);
            all.extend((0..).step_by(ROWS).zip(chunks).map(|(first, transforms)| Self {
                agents: &agents[first..],
                positions: &positions[first..],
                kinds: kinds.map_or(&[], |all| &all[first..]),
                maps: maps.map_or(&[], |all| &all[first..]),
                parents: parents.map_or(&[], |all| &all[first..]),
                transforms,
            }));
        }
        all
    }
}

pub(in crate::plugin) fn write_transforms(
    interpolate: bool,
) -> impl Fn(MapFrame, (Res<Time<Fixed>>, Threads), Query<&ChildOf, With<Agent>>, ParamSet<(Poses, Query<Drawn>)>) {
    move |frames, (time, threads), children, mut world| {
        let (poses, mut from_world) = (world.p0(), EntityHashMap::new());
        for child in &children {
            from_world.entry(child.parent()).or_insert_with(|| poses.of(child.parent()).unwrap_or_default().inverse());
        }
        let (oldest, mut agents) = (frames.chosen(None).map(Frame::to_world), world.p1());
        let progress = if interpolate { time.overstep_fraction() } else { 1.0 };
        threads.each_of_many(agents.iter().len(), &mut DrawnRows::of(&mut agents), |rows| {
            let DrawnRows { agents, positions, kinds, maps, parents, .. } = *rows;
            for (row, (transform, (agent, position))) in
                rows.transforms.iter_mut().zip(agents.iter().zip(positions)).enumerate()
            {
                let to_world = maps.get(row).map_or(oldest, |on| frames.of(on.0).map(Frame::to_world));
                let Some(to_world) = to_world.filter(|_| !agent.manual) else { continue };
                let middle =
                    position.previous.lerp(position.point(), progress) + kinds.get(row).map_or(0.0, Kind::to_middle);
                let point = to_world.transform_point2(middle);
                let local = parents
                    .get(row)
                    .map_or(point, |child| from_world[&child.parent()].transform_point3(point.extend(0.0)).xy());
                (transform.translation.x, transform.translation.y) = local.into();
            }
        });
    }
}

pub(in crate::plugin) fn write_velocities(
    (map, frames, time): (Res<NavMap>, MapFrame, Res<Time>),
    mut agents: Query<(Entity, &Membership, &Agent, &Position, &Journey, &mut DesiredVelocity)>,
) {
    for (entity, membership, agent, position, journey, mut velocity) in &mut agents {
        let wanted = || {
            let (grid, _) = map.find(entity, membership)?;
            let way = journey.ahead().next().filter(|next| !next.hop && !agent.held)?.point - position.on_line;
            // An agent that has been pushed into a wall walks out at its speed on grass.
            let pace = membership.speed(agent) / grid.grid().ground(position.cell()).cost().unwrap_or(1.0) as f32;
            let in_tiles = way.normalize_or_zero() * pace.min(way.length() / time.delta_secs());
            Some(frames.of(grid.tilemap)?.to_world().transform_vector2(in_tiles))
        };
        velocity.0 = wanted().unwrap_or_default();
    }
}
