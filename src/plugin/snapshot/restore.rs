//! Makes a world's entities match a snapshot's, and puts the saved values on them.

use bevy::{
    ecs::{
        change_detection::Tick,
        entity::{EntityHashMap, EntityHashSet},
        entity_disabling::Disabled,
    },
    prelude::*,
};

use super::{
    AfterRestore, InSnapshot, Mapper, Registry, Restoring, Snapshot, SnapshotError, Spawned, marked,
    scenery::{self, Identity},
};
use crate::plugin::{MapPortal, Penalty, TargetSet, maps::frame::tilemaps_by_age};

/// Marks an unmarked entity that a snapshot spawned, and that a later restore may therefore despawn.
#[derive(Component)]
pub(super) struct Revived;

/// Whether a snapshot is put into the world that it was taken in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    ThisWorld,
    AnyWorld,
}

impl Snapshot {
    pub(super) fn put(
        &self,
        world: &mut World,
        mut table: EntityHashMap<Entity>,
        origin: Origin,
    ) -> Result<EntityHashMap<Entity>, SnapshotError> {
        let values = world.resource::<Registry>().values(&self.parts)?;
        table.retain(|_, entity| world.get_entity(*entity).is_ok());
        let tilemaps = self.pair_tilemaps(world, &mut table)?;
        self.scenery.iter().for_each(|scenery| scenery.pair(world, &tilemaps, &mut table));

        world.insert_resource(Restoring);
        let kept: EntityHashSet = self.entities.iter().filter_map(|saved| table.get(saved).copied()).collect();
        let taken_at = self.scenery.as_ref().filter(|_| origin == Origin::ThisWorld).map(|own| Tick::new(own.taken_at));
        remove_newcomers(world, &kept, taken_at);
        let gone: Vec<_> = self.missing_map_parts(&table).collect();
        let entities = self.spawn_missing(world, &mut table);
        let unlisted = if origin == Origin::ThisWorld { |entity| entity } else { |_| Entity::PLACEHOLDER };
        for (registered, value) in values {
            registered.put(&*value, world, &entities, &mut Mapper(&table, unlisted));
        }
        for stand_in in gone.iter().filter_map(|saved| table.remove(saved)) {
            world.entity_mut(stand_in).detach_all_children();
            world.despawn(stand_in);
        }
        if self.scenery.is_some() {
            clear_other_scenery(world, &entities.into_iter().collect());
        }
        world.flush();
        world.remove_resource::<Restoring>();
        world.run_schedule(AfterRestore);
        Ok(table)
    }

    /// Pairs the tilemaps that `table` lacks by age. Returns the present tilemap for each saved one.
    fn pair_tilemaps(&self, world: &World, table: &mut EntityHashMap<Entity>) -> Result<Vec<Entity>, SnapshotError> {
        let claimed: EntityHashSet = table.values().copied().collect();
        let mut unclaimed = tilemaps_by_age(world).into_iter().filter(|tilemap| !claimed.contains(tilemap));
        let pair = |&saved: &Entity| {
            let present =
                table.get(&saved).copied().or_else(|| unclaimed.next()).ok_or(SnapshotError::MissingTilemap)?;
            table.insert(saved, present);
            Ok(present)
        };
        self.tilemaps.iter().map(pair).collect()
    }

    /// The saved tiles and layers that the game has not put back. What was saved for those is dropped.
    fn missing_map_parts(&self, table: &EntityHashMap<Entity>) -> impl Iterator<Item = Entity> {
        let identities = self.scenery.iter().flat_map(|scenery| &scenery.identities);
        identities.filter(|own| matches!(own.1, Identity::OfMap(..)) && !table.contains_key(&own.0)).map(|own| own.0)
    }

    /// Returns the present entity for each saved one, marked and numbered as it was.
    fn spawn_missing(&self, world: &mut World, table: &mut EntityHashMap<Entity>) -> Vec<Entity> {
        let marked = self.scenery.as_ref().map_or(self.entities.len(), |scenery| scenery.marked);
        let present = |(index, &saved): (usize, &Entity)| {
            let spawn = || if index < marked { world.spawn_empty().id() } else { world.spawn(Revived).id() };
            let entity = *table.entry(saved).or_insert_with(spawn);
            let mut own = world.entity_mut(entity);
            if index >= marked {
                own.remove::<InSnapshot>();
            } else if let Some(mut mark) = own.insert_if_new(InSnapshot::default()).get_mut::<InSnapshot>() {
                mark.serial = index as u64 + 1;
            }
            entity
        };
        let entities = self.entities.iter().enumerate().map(present).collect();
        world.insert_resource(Spawned(marked as u64));
        entities
    }
}

/// Despawns the marked entities that the snapshot lacks. One that is older than the snapshot is only changed back.
fn remove_newcomers(world: &mut World, kept: &EntityHashSet, taken_at: Option<Tick>) {
    let now = world.change_tick();
    let is_old = |tick: Tick| taken_at.is_some_and(|taken_at| !tick.is_newer_than(taken_at, now));
    let mut newcomers = marked(world);
    newcomers.extend(world.query_filtered::<Entity, (With<Revived>, Allow<Disabled>)>().iter(world));
    for entity in newcomers.into_iter().filter(|entity| !kept.contains(entity)) {
        // The entity may have gone with its parent.
        let Ok(own) = world.get_entity(entity) else { continue };
        if is_old(own.spawn_tick()) {
            unmark(world.entity_mut(entity), is_old);
            continue;
        }
        let mut family = vec![entity];
        while let Some(member) = family.pop() {
            if member != entity && (kept.contains(&member) || is_old(world.entity(member).spawn_tick())) {
                world.entity_mut(member).remove::<ChildOf>();
            } else {
                family.extend(world.get::<Children>(member).into_iter().flatten());
            }
        }
        world.despawn(entity);
    }
}

/// Takes off the saved components that an entity has gained since the snapshot, and puts it where it was.
fn unmark(mut entity: EntityWorldMut, is_old: impl Fn(Tick) -> bool) {
    let world = entity.world();
    let saved = world.resource::<Registry>().saved_types().filter_map(|own| world.components().get_id(own.id));
    let mut gained: Vec<_> = saved.chain(world.component_id::<Transform>()).collect();
    gained.retain(|&id| entity.get_change_ticks_by_id(id).is_some_and(|ticks| !is_old(ticks.added)));
    if let Some(transform) = entity.take::<InSnapshot>().and_then(|mark| mark.first_transform) {
        entity.insert(*transform);
    }
    entity.remove_by_ids(&gained);
}

/// Stops the unmarked entities that the snapshot lacks from affecting navigation. They are the game's to despawn.
fn clear_other_scenery(world: &mut World, saved: &EntityHashSet) {
    for entity in scenery::sources(world).into_iter().filter(|entity| !saved.contains(entity)) {
        world.entity_mut(entity).remove::<(Penalty, MapPortal, TargetSet)>();
    }
    let sets: Vec<_> = world.query_filtered::<&TargetSet, Allow<Disabled>>().iter(world).cloned().collect();
    for set in sets {
        let is_saved = |id| world.resource::<Registry>().saved_types().any(|own| own.id == id);
        let Some(marker) = set.marker().filter(|&id| is_saved(id)).and_then(|id| world.components().get_id(id)) else {
            continue;
        };
        for member in set.members(world).into_iter().filter(|member| !saved.contains(member)) {
            world.entity_mut(member).remove_by_id(marker);
        }
    }
}
