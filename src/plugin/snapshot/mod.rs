//! A copy of the simulation between two ticks. A restored copy goes on exactly as the original would have.

mod digest;
mod file;
mod place;
mod registry;
mod restore;
pub(super) mod saved_maps;
mod scenery;

use std::{any::Any, sync::Arc};

use bevy::{
    ecs::{
        component::ComponentId,
        entity::EntityHashMap,
        entity_disabling::Disabled,
        schedule::{ScheduleLabel, SingleThreadedExecutor},
    },
    prelude::*,
};

pub use registry::SnapshotApp;
pub(crate) use registry::{Registration, Registry};
pub(super) use {
    place::is_placed_by_transform,
    registry::{KnownType, own_component},
};

use super::{TargetSet, maps::frame::tilemaps_by_age};
use digest::digest_of;
use registry::Registered;
use restore::{Origin, Revived};
use scenery::Scenery;

pub(super) fn plugin(app: &mut App) {
    // A snapshot may be taken from inside a system, which would wait for ever on a thread pool that it has filled itself.
    for mut schedule in [Schedule::new(BeforeSave), Schedule::new(AfterRestore)] {
        schedule.set_executor(SingleThreadedExecutor::new());
        app.add_schedule(schedule);
    }
    app.init_resource::<Spawned>().add_observer(number);
    app.mark_derived::<InSnapshot>()
        .mark_derived::<Revived>()
        .mark_derived::<Disabled>()
        .add_plugins(place::plugin)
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

/// Marks an entity that a [`Snapshot`] holds, with its `Transform`, its parent and its registered components. A rollback
/// despawns a marked entity that was spawned since. Every [`Agent`](super::Agent) has the mark, but its place is saved
/// as its `Position`: its `z`, rotation and scale are yours to set again, as its sprite is.
#[derive(Component, Default)]
pub struct InSnapshot {
    /// The order of spawning. It settles ties, since entity ids and query order depend on all else in the world.
    pub(super) serial: u64,
    /// Where an older entity stood when it was marked, for a rollback to before then.
    first_transform: Option<Box<Transform>>,
}

#[derive(Resource, Default)]
struct Spawned(u64);

fn number(
    added: On<Add, InSnapshot>,
    mut spawned: ResMut<Spawned>,
    mut marks: Query<(&mut InSnapshot, Option<Ref<Transform>>), Allow<Disabled>>,
) {
    spawned.0 += 1;
    if let Ok((mut mark, transform)) = marks.get_mut(added.entity) {
        let first_transform = transform.filter(|own| own.added() != mark.added()).map(|own| Box::new(*own));
        *mark = InSnapshot { serial: spawned.0, first_transform };
    }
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

/// All that navigation depends on: agents, orders, routes, queues and caches; penalties, map portals, sets and targets,
/// with their places; and whatever else has been registered with [`SnapshotApp`]. The maps and their ground are not
/// saved: put those back yourself, before you restore.
///
/// Take and restore a snapshot between two ticks. It can be written with serde, in any format.
#[derive(Clone)]
pub struct Snapshot {
    /// The marked entities, oldest first, and then the others that navigation reads.
    entities: Vec<Entity>,
    /// Oldest first.
    tilemaps: Vec<Entity>,
    /// `None` in a file of version 1, which has only marked entities.
    scenery: Option<Scenery>,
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

impl Part {
    fn name(&self) -> &str {
        match self {
            Self::Taken(registered, _) => registered.name(),
            Self::Text { name, .. } => name,
        }
    }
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
        let (mut entities, tilemaps) = (marked(world), tilemaps_by_age(world));
        let identities = scenery::identify(world, &entities, &tilemaps);
        let scenery = Scenery { taken_at: world.increment_change_tick().get(), marked: entities.len(), identities };
        entities
            .extend(scenery.identities.iter().map(|own| own.0).filter(|&own| world.get::<InSnapshot>(own).is_none()));
        let take =
            |registered: &Arc<dyn Registered>| Part::Taken(Arc::clone(registered), registered.take(world, &entities));
        let parts = world.resource::<Registry>().saved.iter().map(take).collect();
        Self { entities, tilemaps, scenery: Some(scenery), parts }
    }

    /// Rolls back the world that the snapshot was taken in. Returns a map from saved entities to present ones.
    ///
    /// Marked entities that were spawned since are despawned, and an older one that has become an agent stops being
    /// one. An unmarked entity loses any penalty, portal or set that it has gained. Entities that were despawned since
    /// come back with only their places and registered components.
    ///
    /// # Errors
    ///
    /// See [`SnapshotError`].
    pub fn restore(&self, world: &mut World) -> Result<EntityHashMap<Entity>, SnapshotError> {
        let survivors = self.entities.iter().chain(&self.tilemaps).map(|&entity| (entity, entity));
        self.put(world, survivors.collect(), Origin::ThisWorld)
    }

    /// Loads into any world. `entities` gives the new entity for each saved one that you have spawned again, such as a
    /// target. Tilemaps are paired in the order that they were marked, and tiles by their places. A penalty, portal or
    /// set that you have spawned again just as it was is recognised. Whatever is still missing is spawned here, and
    /// marked entities that the snapshot lacks are despawned. Returns the completed table.
    ///
    /// # Errors
    ///
    /// See [`SnapshotError`].
    pub fn load(
        &self,
        world: &mut World,
        entities: EntityHashMap<Entity>,
    ) -> Result<EntityHashMap<Entity>, SnapshotError> {
        self.put(world, entities, Origin::AnyWorld)
    }

    /// A digest of a world's saved state, the same on any machine, to tell when two simulations have drifted apart. It
    /// leaves out entity ids, state that is only drawn, and the planners' memory, whose drift soon shows in positions.
    pub fn checksum(world: &mut World) -> u64 {
        let Self { entities, tilemaps, scenery, parts } = Self::take(world);
        let numbered = (0..).map_while(Entity::from_raw_u32).zip(entities.into_iter().chain(tilemaps));
        let numbers = numbered.map(|(number, entity)| (entity, number)).collect();
        let digest = |part: &Part| match part {
            Part::Taken(registered, value) => {
                registered.digest(&**value, &mut Mapper(&numbers, |_| Entity::PLACEHOLDER))
            }
            Part::Text { .. } => 0,
        };
        // The parts are summed, since two peers may have registered their types in different orders.
        let identities: Vec<_> = scenery.iter().flat_map(|own| &own.identities).map(|own| own.1).collect();
        parts.iter().map(|part| digest_of(&(part.name(), digest(part)))).fold(digest_of(&identities), u64::wrapping_add)
    }

    /// The components that are neither registered nor marked as derived, of those that are on marked entities or that a
    /// [`TargetSet`] finds its members by. A test can check that there are none, and so that nothing has been forgotten.
    pub fn unregistered(world: &mut World) -> Vec<ComponentId> {
        let markers: Vec<_> =
            world.query_filtered::<&TargetSet, Allow<Disabled>>().iter(world).filter_map(TargetSet::marker).collect();
        let on_marked =
            marked(world).into_iter().flat_map(|entity| world.entity(entity).archetype().components().to_vec());
        let mut all: Vec<_> =
            on_marked.chain(markers.into_iter().filter_map(|id| world.components().get_id(id))).collect();
        all.sort_unstable();
        all.dedup();
        let known: Vec<_> =
            world.resource::<Registry>().types().filter_map(|own| world.components().get_id(own.id)).collect();
        all.retain(|id| !known.contains(id));
        all
    }
}
