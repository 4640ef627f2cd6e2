//! A copy of navigation between two ticks, from which it goes on exactly as it would have.

use bevy::{ecs::entity::EntityHashMap, prelude::*};

use super::{
    Agent, Follows, Journey, Link, NavGrid, NavMap, NavSettings, NavStats, Position, formation::Trail,
    grid_sync::Touched,
};
use crate::nav::{AgentId, Destination, Ground, Kind, Terrain};

/// For a world with one map, and agents with no [`Target`](super::Target).
pub(crate) struct Snapshot {
    grids: Vec<Option<NavGrid>>,
    tiles: Vec<(Ground, Terrain)>,
    touched: Touched,
    settings: NavSettings,
    dropped: NavStats,
    /// In the order that they were spawned.
    agents: Vec<SavedAgent>,
}

struct SavedAgent {
    entity: Entity,
    parts: (Agent, Journey),
    position: Position,
    kind: Option<Kind>,
    follows: Option<Follows>,
    trail: Option<Trail>,
    destination: Option<Destination>,
    place: (usize, Option<AgentId>),
    /// Whether the planner has an order for it, and if so whether that is `destination`.
    told: Option<bool>,
}

impl Snapshot {
    pub fn take(world: &mut World) -> Self {
        let mut agents = world.query::<(EntityRef, &Link, &Agent, &Journey, &Position)>();
        let mut agents: Vec<_> = agents.iter(world).collect();
        agents.sort_unstable_by_key(|agent| agent.1.serial);
        let save =
            |(entity, link, agent, journey, position): (EntityRef, &Link, &Agent, &Journey, &Position)| SavedAgent {
                entity: entity.id(),
                parts: (*agent, journey.clone()),
                position: *position,
                kind: entity.get().cloned(),
                follows: entity.get().copied(),
                trail: entity.get().cloned(),
                destination: entity.get().copied(),
                place: (link.grid, link.id),
                told: link
                    .order
                    .map(|told| entity.get_ref::<Destination>().is_some_and(|order| order.last_changed() == told)),
            };
        let map = world.resource::<NavMap>();
        Self {
            grids: map.grids.clone(),
            tiles: map.maps[0].tiles.flat.clone(),
            touched: world.resource::<Touched>().clone(),
            settings: *world.resource(),
            dropped: map.maps[0].dropped,
            agents: agents.into_iter().map(save).collect(),
        }
    }

    /// The world must have no agents, and a map whose tiles are as they were. Returns the agents' new entities.
    pub fn restore(&self, world: &mut World) -> EntityHashMap<Entity> {
        let new: EntityHashMap<_> = self.agents.iter().map(|saved| (saved.entity, world.spawn_empty().id())).collect();
        for saved in &self.agents {
            saved.restore(&mut world.entity_mut(new[&saved.entity]), &new);
        }
        let mut map = world.resource_mut::<NavMap>();
        let tilemap = map.tilemap();
        map.grids.clone_from(&self.grids);
        map.maps[0].tiles.flat.clone_from(&self.tiles);
        map.maps[0].dropped = self.dropped;
        for grid in map.grids_mut() {
            grid.tilemap = tilemap;
            grid.entities
                .iter_mut()
                .for_each(|entity| *entity = new.get(entity).copied().unwrap_or(Entity::PLACEHOLDER));
        }
        let stats = map.stats();
        world.insert_resource(stats);
        world.insert_resource(self.settings);
        world.insert_resource(self.touched.clone());
        new
    }
}

impl SavedAgent {
    fn restore(&self, entity: &mut EntityWorldMut, new: &EntityHashMap<Entity>) {
        entity.insert((self.parts.clone(), self.position));
        if let Some(kind) = &self.kind {
            entity.insert(kind.clone());
        }
        if let Some(trail) = &self.trail {
            entity.insert(trail.clone());
        }
        if let Some(follows) = self.follows {
            entity.insert(Follows { leader: new[&follows.leader], ..follows });
        }
        let earlier = entity.world_scope(World::increment_change_tick);
        if let Some(destination) = self.destination {
            entity.insert(destination);
        }
        let set_at = entity.get_ref::<Destination>().map_or(earlier, |order| order.last_changed());
        if let Ok((mut link, mut position)) = entity.get_components_mut::<(&mut Link, &mut Position)>() {
            (link.grid, link.id) = self.place;
            link.order = self.told.map(|is_current| if is_current { set_at } else { earlier });
            // Inserting it counted as a teleport.
            *position = self.position;
        }
    }
}
