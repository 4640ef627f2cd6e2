//! A copy of the simulation between two ticks. A restored copy goes on exactly as the original would have.

mod file;
mod registry;

use std::{any::Any, sync::Arc};

use bevy::{
    ecs::{
        component::ComponentId,
        entity::{EntityHashMap, EntityHashSet},
        entity_disabling::Disabled,
        schedule::ScheduleLabel,
    },
    prelude::*,
};

pub use registry::SnapshotApp;
pub(crate) use registry::{Registration, Registry};

use super::frame::tilemaps_by_age;
use crate::level::digest;
use registry::Registered;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Spawned>().init_schedule(BeforeSave).init_schedule(AfterRestore).add_observer(number);
    app.mark_derived::<InSnapshot>()
        .mark_derived::<Disabled>()
        .add_plugins(Registration::custom("disabled", take_disabled, put_disabled).readable());
}

/// `Disabled` has no serde form, so a snapshot holds only whether each entity has it.
fn take_disabled(world: &World, entities: &[Entity]) -> Vec<Option<()>> {
    entities.iter().map(|&entity| world.get::<Disabled>(entity).map(|_| ())).collect()
}

fn put_disabled(world: &mut World, entities: &[Entity], saved: Vec<Option<()>>) {
    for (&entity, saved) in entities.iter().zip(saved) {
        match saved {
            Some(()) => _ = world.entity_mut(entity).insert_if_new(Disabled),
            None => _ = world.entity_mut(entity).remove::<Disabled>(),
        }
    }
}

/// Marks an entity whose registered components a [`Snapshot`] holds. Every [`Agent`](super::Agent) has it.
#[derive(Component, Default)]
pub struct InSnapshot {
    /// The order of spawning. It settles ties, since entity ids and query order depend on all else in the world.
    pub(super) serial: u64,
}

#[derive(Resource, Default)]
struct Spawned(u64);

fn number(
    added: On<Add, InSnapshot>,
    mut spawned: ResMut<Spawned>,
    mut marks: Query<&mut InSnapshot, Allow<Disabled>>,
) {
    spawned.0 += 1;
    marks.get_mut(added.entity).into_iter().for_each(|mut mark| mark.serial = spawned.0);
}

/// Systems here turn state that cannot be saved, such as change ticks, into saved fields. Later ticks must not differ.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct BeforeSave;

#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct AfterRestore;

/// Present during a restore, when hooks and observers must not take an insert for an order or a teleport.
#[derive(Resource)]
pub(super) struct Restoring;

pub(super) fn is_live(restoring: Option<Res<Restoring>>) -> bool {
    restoring.is_none()
}

/// All that navigation depends on: agents, orders, routes, queues and caches, and whatever else has been registered
/// with [`SnapshotApp`]. Tiles are not saved: put those back yourself, before you restore.
///
/// Take and restore a snapshot between two ticks. It can be written with serde, in any format.
#[derive(Clone)]
pub struct Snapshot {
    /// `entities` and `tilemaps` are both listed oldest first.
    entities: Vec<Entity>,
    tilemaps: Vec<Entity>,
    parts: Vec<Part>,
}

/// The saved value of one registered type.
#[derive(Clone)]
enum Part {
    Taken(Arc<dyn Registered>, Arc<dyn Any + Send + Sync>),
    /// A value read from a file, kept as text until a world's registry gives its type.
    Text {
        name: String,
        ron: String,
    },
}

/// Why a [`Snapshot`] could not be restored. The world is left as it was.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SnapshotError {
    /// The snapshot holds a type that is not registered in this app.
    #[error("the snapshot has `{0}`, which is not registered")]
    Unregistered(String),
    /// A saved value, by name, no longer fits its type.
    #[error("the snapshot's `{0}` cannot be read: {1}")]
    Unreadable(String, String),
    /// A tilemap that the snapshot was taken with has not been spawned.
    #[error("the snapshot has more tilemaps than the world: spawn them first")]
    MissingTilemap,
}

/// Maps entities by a table, and those that the table lacks by a function.
struct Mapper<'a>(&'a EntityHashMap<Entity>, fn(Entity) -> Entity);

impl EntityMapper for Mapper<'_> {
    fn get_mapped(&mut self, source: Entity) -> Entity {
        self.0.get(&source).copied().unwrap_or_else(|| self.1(source))
    }

    fn set_mapped(&mut self, _: Entity, _: Entity) {}
}

fn marked(world: &mut World) -> Vec<Entity> {
    let mut marks = world.query_filtered::<(Entity, &InSnapshot), Allow<Disabled>>();
    marks.iter(world).sort_unstable_by_key::<&InSnapshot, _>(|mark| mark.serial).map(|found| found.0).collect()
}

impl Snapshot {
    /// Copies the state of a world that has [`NavPlugin`](super::NavPlugin).
    pub fn take(world: &mut World) -> Self {
        world.run_schedule(BeforeSave);
        let (entities, tilemaps) = (marked(world), tilemaps_by_age(world));
        let take =
            |registered: &Arc<dyn Registered>| Part::Taken(Arc::clone(registered), registered.take(world, &entities));
        Self { parts: world.resource::<Registry>().saved.iter().map(take).collect(), entities, tilemaps }
    }

    /// Rolls back the world that the snapshot was taken in. Entities spawned since are despawned, and those despawned
    /// since come back with only their registered components. Returns a map from saved entities to present ones.
    ///
    /// # Errors
    ///
    /// See [`SnapshotError`].
    pub fn restore(&self, world: &mut World) -> Result<EntityHashMap<Entity>, SnapshotError> {
        let survivors = self.entities.iter().chain(&self.tilemaps).map(|&entity| (entity, entity));
        self.put(world, survivors.collect(), |entity| entity)
    }

    /// Loads into any world. `entities` gives the new entity for each saved one that you have spawned again, such as a
    /// target. Other agents are spawned here, and tilemaps are paired in the order that they were marked. Agents that
    /// the snapshot lacks are despawned. Returns the completed table.
    ///
    /// # Errors
    ///
    /// See [`SnapshotError`].
    pub fn load(
        &self,
        world: &mut World,
        entities: EntityHashMap<Entity>,
    ) -> Result<EntityHashMap<Entity>, SnapshotError> {
        self.put(world, entities, |_| Entity::PLACEHOLDER)
    }

    fn put(
        &self,
        world: &mut World,
        mut new: EntityHashMap<Entity>,
        unlisted: fn(Entity) -> Entity,
    ) -> Result<EntityHashMap<Entity>, SnapshotError> {
        let values = world.resource::<Registry>().values(&self.parts)?;
        new.retain(|_, entity| world.get_entity(*entity).is_ok());
        let claimed: EntityHashSet = new.values().copied().collect();
        let mut unclaimed = tilemaps_by_age(world).into_iter().filter(|tilemap| !claimed.contains(tilemap));
        for &tilemap in &self.tilemaps {
            let paired = new.get(&tilemap).copied().or_else(|| unclaimed.next());
            new.insert(tilemap, paired.ok_or(SnapshotError::MissingTilemap)?);
        }

        world.insert_resource(Restoring);
        let kept: EntityHashSet = self.entities.iter().filter_map(|saved| new.get(saved).copied()).collect();
        for entity in marked(world).into_iter().filter(|entity| !kept.contains(entity)) {
            // The entity may have gone with its parent.
            let _ = world.try_despawn(entity);
        }
        let present = |&saved: &Entity| {
            let survivor = new.get(&saved).copied().filter(|&entity| world.get_entity(entity).is_ok());
            let entity = survivor.unwrap_or_else(|| world.spawn_empty().id());
            new.insert(saved, entity);
            // Inserting the marker again renumbers the entities in their saved order.
            world.entity_mut(entity).remove::<InSnapshot>().insert(InSnapshot::default()).id()
        };
        let entities: Vec<_> = self.entities.iter().map(present).collect();
        for (registered, value) in values {
            registered.put(&*value, world, &entities, &mut Mapper(&new, unlisted));
        }
        world.flush();
        world.remove_resource::<Restoring>();
        world.run_schedule(AfterRestore);
        Ok(new)
    }

    /// A digest of a world's saved state, the same on any machine, to tell when two simulations have drifted apart. It
    /// leaves out entity ids, state that is only drawn, and the planners' memory, whose drift soon shows in positions.
    pub fn checksum(world: &mut World) -> u64 {
        let Self { entities, tilemaps, parts } = Self::take(world);
        let numbered = (0..).map_while(Entity::from_raw_u32).zip(entities.into_iter().chain(tilemaps));
        let numbers = numbered.map(|(number, entity)| (entity, number)).collect();
        digest(parts.iter().flat_map(|part| match part {
            Part::Taken(registered, value) => {
                registered.hashed_bytes(&**value, &mut Mapper(&numbers, |_| Entity::PLACEHOLDER))
            }
            Part::Text { .. } => Vec::new(),
        }))
    }

    /// The components on marked entities that are neither registered nor marked as derived. A test can check that
    /// there are none, and so that nothing has been forgotten.
    pub fn unregistered(world: &mut World) -> Vec<ComponentId> {
        let (entities, known) = (marked(world), &world.resource::<Registry>().components);
        let mut all: Vec<_> =
            entities.into_iter().flat_map(|entity| world.entity(entity).archetype().components().to_vec()).collect();
        all.sort_unstable();
        all.dedup();
        all.retain(|&id| {
            world
                .components()
                .get_info(id)
                .and_then(bevy::ecs::component::ComponentInfo::type_id)
                .is_none_or(|own| !known.contains(&own))
        });
        all
    }
}
