//! Many goals or threats under one name, found once a pass for all the agents that use them.

use bevy::{ecs::entity_disabling::Disabled, prelude::*};

use crate::{
    nav::{Cell, Goals},
    plugin::{grid_sync::MapBuilt, locator::Locator, map::NavMap, snapshot::SnapshotApp},
};

pub(super) fn plugin(app: &mut App) {
    app.mark_derived::<Members>().add_observer(forget_members).add_observer(keep_on_tiles);
}

/// A set of goals or threats. Spawn it on an entity of its own, and give that to
/// [`Target::entity`](super::Target::entity). Agents then go to the cheapest member, and
/// [`Arrived`](crate::plugin::Arrived) says which. An empty set fails as `OutOfBounds` until it has a member.
///
/// A member is on the map given by its [`OnMap`](crate::plugin::OnMap) or its ancestors, or else on the oldest map. A
/// snapshot leaves sets out, as it does other targets.
#[derive(Component, Clone, Debug)]
#[require(Members)]
pub struct TargetSet {
    find: Option<fn(&mut World) -> Vec<Entity>>,
    entities: Vec<Entity>,
    cells: Vec<(Entity, Cell)>,
}

impl TargetSet {
    /// Every entity that has this component, as they come and go.
    pub fn with<C: Component>() -> Self {
        let find = |world: &mut World| world.query_filtered::<Entity, With<C>>().iter(world).collect();
        Self { find: Some(find), ..Self::entities([]) }
    }

    /// These entities, for as long as each exists.
    pub fn entities(entities: impl IntoIterator<Item = Entity>) -> Self {
        Self { find: None, entities: entities.into_iter().collect(), cells: Vec::new() }
    }

    /// These cells of a map.
    pub fn cells(tilemap: Entity, cells: impl IntoIterator<Item = Cell>) -> Self {
        Self { cells: cells.into_iter().map(|cell| (tilemap, cell)).collect(), ..Self::entities([]) }
    }
}

/// Where a set's members are in this pass.
#[derive(Component, Default)]
pub(in crate::plugin) struct Members {
    /// Each member's tilemap, cell and entity, sorted by tilemap and cell.
    located: Vec<(Entity, Cell, Option<Entity>)>,
    /// The members' cells on each map, oldest map first.
    pub(super) cells: Vec<Goals>,
}

impl Members {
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
    let finders: Vec<_> = sets.iter(world).filter_map(|(entity, set)| Some((entity, set.find?))).collect();
    for (entity, find) in finders {
        // A rollback keeps entities' ids, but not the order of a query.
        let mut found = find(world);
        found.sort_unstable();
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
            Some((tilemap, Cell::containing(locator.middle_of(entity, tilemap)?), Some(entity)))
        });
        let mut located: Vec<_> = entities.chain(set.cells.iter().map(|&(map, cell)| (map, cell, None))).collect();
        located.sort_by_key(|member| (member.0, member.1));
        let cells_on = |tilemap| Goals::any(located.iter().filter(|member| member.0 == tilemap).map(|member| member.1));
        *members = Members { cells: map.maps.iter().map(|map| cells_on(map.tilemap)).collect(), located };
    }
}
