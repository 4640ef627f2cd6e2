//! Many goals or threats under one name, found once a pass for all the agents that use them.

use std::any::TypeId;

use bevy::{
    ecs::{
        archetype::ArchetypeEntity,
        entity::MapEntities,
        entity_disabling::{DefaultQueryFilters, Disabled},
    },
    prelude::*,
};
use serde::{Deserialize, Serialize};

use crate::{
    nav::{Cell, Goals},
    plugin::{
        InSnapshot, NavMap, Registration, SnapshotApp,
        maps::{grid_sync::MapBuilt, locator::Locator, map::Map},
        snapshot::{AfterRestore, KnownType, Registry, own_component},
    },
};

pub(super) fn plugin(app: &mut App) {
    let sets = Registration { put: put_sets, ..own_component::<TargetSet>("target_set") };
    app.add_plugins(sets.unhashed(|set| set.marker.take().into_iter().for_each(|_| set.entities.clear())))
        .mark_derived::<Members>()
        .add_systems(AfterRestore, MapBuilt::age::<TargetSet>)
        .add_observer(forget_members)
        .add_observer(keep_on_tiles);
}

/// A set of goals or threats. Spawn it on an entity of its own, and give that to
/// [`Target::entity`](super::Target::entity). Agents then go to the cheapest member, and
/// [`Arrived`](crate::plugin::Arrived) says which. An empty set fails as `NoGoal` until it has a member.
///
/// A member is on the map given by its [`OnMap`](crate::plugin::OnMap) or its ancestors, or else on the oldest map.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[component(map_entities)]
#[require(Members)]
pub struct TargetSet {
    marker: Option<Marker>,
    /// With a marker, the members that the last pass found.
    entities: Vec<Entity>,
    cells: Vec<(Entity, Cell)>,
}

/// The component that a set's members have.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Marker {
    type_name: String,
    /// `None` in a set that has been read from a file, until it is loaded into a world.
    #[serde(skip)]
    type_id: Option<TypeId>,
}

impl MapEntities for TargetSet {
    fn map_entities<E: EntityMapper>(&mut self, mapper: &mut E) {
        let entities = self.entities.iter_mut().chain(self.cells.iter_mut().map(|cell| &mut cell.0));
        entities.for_each(|entity| *entity = mapper.get_mapped(*entity));
    }
}

impl TargetSet {
    /// Every entity that has this component, as they come and go.
    ///
    /// For a snapshot to hold who is a member, register the component with
    /// [`save_component`](crate::plugin::SnapshotApp::save_component). A set that is loaded by an app which has neither
    /// registered the component nor spawned such a set has the members that it was saved with.
    pub fn with<C: Component>() -> Self {
        let KnownType { id, name } = KnownType::of::<C>();
        Self { marker: Some(Marker { type_name: name.to_owned(), type_id: Some(id) }), ..Self::entities([]) }
    }

    /// These entities, for as long as each exists.
    pub fn entities(entities: impl IntoIterator<Item = Entity>) -> Self {
        Self { marker: None, entities: entities.into_iter().collect(), cells: Vec::new() }
    }

    /// These cells of a map.
    pub fn cells(tilemap: Entity, cells: impl IntoIterator<Item = Cell>) -> Self {
        Self { cells: cells.into_iter().map(|cell| (tilemap, cell)).collect(), ..Self::entities([]) }
    }

    pub(in crate::plugin) fn marker(&self) -> Option<TypeId> {
        self.marker.as_ref()?.type_id
    }

    pub(in crate::plugin) fn listed_cells(&self) -> impl Iterator<Item = Cell> {
        self.cells.iter().map(|cell| cell.1)
    }

    /// The entities that are members now, in no order.
    pub(in crate::plugin) fn members(&self, world: &World) -> Vec<Entity> {
        let Some(marker) = self.marker() else { return self.entities.clone() };
        let (marker, filters) = (world.components().get_id(marker), world.resource::<DefaultQueryFilters>());
        let archetypes = world.archetypes().iter().filter(|archetype| {
            marker.is_some_and(|id| archetype.contains(id)) && !filters.disabling_ids().any(|id| archetype.contains(id))
        });
        archetypes.flat_map(|archetype| archetype.entities().iter().map(ArchetypeEntity::id)).collect()
    }
}

/// Restores sets. A marker from a file is looked up by name, or else taken from the set that the entity already has.
fn put_sets(world: &mut World, entities: &[Entity], sets: Vec<Option<TargetSet>>) {
    let mut present = world.query_filtered::<&TargetSet, Allow<Disabled>>();
    let present: Vec<_> = present.iter(world).filter_map(|set| set.marker.clone()).collect();
    for (&entity, set) in entities.iter().zip(sets) {
        let Some(mut set) = set else {
            world.entity_mut(entity).remove::<TargetSet>();
            continue;
        };
        if let Some(Marker { type_name, type_id: type_id @ None }) = &mut set.marker {
            let registered = world.resource::<Registry>().types().find(|known| known.name == type_name);
            *type_id = (registered.map(|known| known.id))
                .or_else(|| present.iter().find(|known| known.type_name == *type_name)?.type_id)
                .or_else(|| world.get::<TargetSet>(entity)?.marker());
        }
        world.entity_mut(entity).insert(set);
    }
}

/// Where a set's members are in this pass.
#[derive(Component, Default)]
pub(in crate::plugin) struct Members {
    /// Each member's tilemap, cell and entity, sorted by tilemap and cell.
    located: Vec<(Entity, Cell, Option<Entity>)>,
    /// The members' cells on each map, oldest map first.
    pub(super) cells: Vec<Goals>,
    pub(super) has_solid: bool,
}

impl Members {
    /// The entity nearest to a cell, within `reach` along each axis. `favourite` counts as a tile nearer than it is.
    pub(super) fn nearest(&self, tilemap: Entity, cell: Cell, reach: i32, favourite: Option<Entity>) -> Option<Entity> {
        let first =
            self.located.partition_point(|member| (member.0, member.1.x) < (tilemap, cell.x.saturating_sub(reach)));
        let near = self.located[first..]
            .iter()
            .take_while(|member| member.0 == tilemap && member.1.x <= cell.x.saturating_add(reach));
        let distance = |member: &&(Entity, Cell, Option<Entity>)| {
            (member.1.centre().distance(cell.centre()) + f32::from(member.2 != favourite)).to_bits()
        };
        near.filter(|member| member.1.y.abs_diff(cell.y) <= reach as u32).min_by_key(distance)?.2
    }

    pub(super) fn entities_at(&self, tilemap: Entity, cell: Cell) -> impl Iterator<Item = Entity> {
        let from = &self.located[self.located.partition_point(|member| (member.0, member.1) < (tilemap, cell))..];
        from.iter().take_while(move |member| (member.0, member.1) == (tilemap, cell)).filter_map(|member| member.2)
    }
}

fn forget_members(removed: On<Remove, TargetSet>, mut commands: Commands) {
    commands.entity(removed.entity).try_remove::<Members>();
}

fn keep_on_tiles(built: On<MapBuilt>, mut sets: Query<&mut TargetSet, Allow<Disabled>>) {
    for mut set in sets.iter_mut().filter(|set| !built.is_for_new_size(set)) {
        set.bypass_change_detection().cells.iter_mut().for_each(|(tilemap, cell)| built.shift(*tilemap, cell));
    }
}

pub(super) fn find_members(world: &mut World, sets: &mut QueryState<(Entity, &TargetSet)>) {
    let marked = sets.iter(world).filter(|set| set.1.marker().is_some());
    for (entity, mut found) in marked.map(|(entity, set)| (entity, set.members(world))).collect::<Vec<_>>() {
        // A snapshot keeps the order of serial numbers, but neither the order of a query nor every id.
        found.sort_by_cached_key(|&member| (world.get::<InSnapshot>(member).map(|mark| mark.serial), member));
        if let Some(mut set) = world.get_mut::<TargetSet>(entity) {
            set.entities = found;
        }
    }
}

pub(super) fn locate_members(map: Res<NavMap>, locator: Locator, mut sets: Query<(&TargetSet, &mut Members)>) {
    let oldest = map.tilemap();
    for (set, mut members) in &mut sets {
        let entities = set.entities.iter().filter_map(|&entity| {
            let tilemap = locator.map_of(entity, oldest).unwrap_or(oldest);
            let cells = locator.cells_of(Some(entity), locator.middle_of(entity, tilemap)?);
            Some(cells.map(move |cell| (tilemap, cell, Some(entity))))
        });
        let mut located: Vec<_> =
            entities.flatten().chain(set.cells.iter().map(|&(map, cell)| (map, cell, None))).collect();
        located.sort_by_key(|member| (member.0, member.1));
        // An unchanged list is kept, since goals that share a list compare at once.
        let cells_on = |(number, map): (usize, &Map)| {
            let cells = Goals::any(located.iter().filter(|member| member.0 == map.tilemap).map(|member| member.1));
            members.cells.get(number).filter(|&old| *old == cells).cloned().unwrap_or(cells)
        };
        let cells = map.maps.iter().enumerate().map(cells_on).collect();
        let has_solid = set.entities.iter().any(|&entity| locator.is_solid(entity));
        *members = Members { located, cells, has_solid };
    }
}
