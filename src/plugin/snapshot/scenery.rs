//! The entities that navigation reads and a game need not mark: penalties, portals, sets, targets and their ancestors.
//! They have no serial number, so each is recognised in another world, or after a respawn, by an [`Identity`].

use std::collections::{HashMap, VecDeque};

use bevy::{
    ecs::{
        entity::{EntityHashMap, EntityHashSet},
        entity_disabling::Disabled,
    },
    prelude::*,
};
use bevy_ecs_tilemap::prelude::*;
use serde::{Deserialize, Serialize};

use super::{InSnapshot, digest::digest_of, place::is_placed_by_transform};
use crate::plugin::{Agent, Follows, Itinerary, Layers, MapPortal, Penalty, Target, TargetSet};

/// What a snapshot knows of its entities besides their components.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Scenery {
    /// The world's change tick when the snapshot was taken.
    pub taken_at: u32,
    /// How many of the snapshot's entities are marked. The rest come after those.
    pub marked: usize,
    /// Each entity that navigation reads, apart from agents.
    pub identities: Vec<(Entity, Identity)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) enum Identity {
    /// A part of the map with this number, counting from the oldest. The game puts those back itself.
    OfMap(usize, MapPart),
    /// A digest of the entity's transform, penalty and portal.
    Likeness(u64),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) enum MapPart {
    /// The tilemap itself is layer 0.
    Layer(usize),
    Tile {
        layer: usize,
        x: u32,
        y: u32,
    },
    /// The tilemap's parent is ancestor 0.
    Ancestor(usize),
}

/// The tilemaps, with their layers and ancestors.
pub(super) struct Maps<'a> {
    world: &'a World,
    parts: Vec<(Entity, usize, MapPart)>,
}

fn ancestors(world: &World, entity: Entity) -> impl Iterator<Item = Entity> {
    let parent = |&entity: &Entity| world.get::<ChildOf>(entity).map(ChildOf::parent);
    std::iter::successors(parent(&entity), parent)
}

impl<'a> Maps<'a> {
    pub fn new(world: &'a World, tilemaps: &[Entity]) -> Self {
        let mut parts = Vec::new();
        for (number, &tilemap) in tilemaps.iter().enumerate() {
            let stacked = world.get::<Layers>(tilemap).into_iter().flat_map(RelationshipTarget::iter);
            let layers = [tilemap].into_iter().chain(stacked).zip((0..).map(MapPart::Layer));
            let above = ancestors(world, tilemap).zip((0..).map(MapPart::Ancestor));
            parts.extend(layers.chain(above).map(|(entity, part)| (entity, number, part)));
        }
        Self { world, parts }
    }

    fn tile_on(&self, layer: Entity, place: TilePos) -> Option<Entity> {
        self.world.get::<TileStorage>(layer)?.checked_get(&place)
    }

    /// The entity's identity, if it is a part of a map.
    pub fn part(&self, entity: Entity) -> Option<Identity> {
        let place = self.world.get::<TilePos>(entity).copied();
        self.parts.iter().find_map(|&(own, number, part)| match (part, place) {
            _ if own == entity => Some(Identity::OfMap(number, part)),
            (MapPart::Layer(layer), Some(place @ TilePos { x, y })) if self.tile_on(own, place) == Some(entity) => {
                Some(Identity::OfMap(number, MapPart::Tile { layer, x, y }))
            }
            _ => None,
        })
    }

    fn find(&self, number: usize, part: MapPart) -> Option<Entity> {
        match part {
            MapPart::Tile { layer, x, y } => self.tile_on(self.find(number, MapPart::Layer(layer))?, TilePos { x, y }),
            _ => self.parts.iter().find(|own| (own.1, own.2) == (number, part)).map(|own| own.0),
        }
    }

    fn identity(&self, entity: Entity) -> Identity {
        self.part(entity).unwrap_or_else(|| {
            let own = self.world.entity(entity);
            let ends = |portal: &MapPortal| [portal.from, portal.to].map(|end| (self.part(end.0), end.1));
            let portal = own.get::<MapPortal>().map(|portal| (ends(portal), portal.cost, portal.two_way));
            let place =
                (own.get::<Transform>().map(|pose| pose.translation.xy()), own.get::<TilePos>().map(UVec2::from));
            let set = own.get::<TargetSet>().map(|set| set.listed_cells().collect::<Vec<_>>());
            Identity::Likeness(digest_of(&(place, own.get::<Penalty>(), portal, set)))
        })
    }
}

/// The entities that affect navigation whether or not any order names them.
pub(super) fn sources(world: &mut World) -> Vec<Entity> {
    type Source = (Or<(With<Penalty>, With<MapPortal>, With<TargetSet>)>, Allow<Disabled>);
    world.query_filtered::<Entity, Source>().iter(world).collect()
}

/// Each entity that navigation reads, apart from agents, in an order that equal worlds agree on.
pub(super) fn identify(world: &mut World, marked: &[Entity], tilemaps: &[Entity]) -> Vec<(Entity, Identity)> {
    let unnamed = sources(world);
    let (world, maps) = (&*world, Maps::new(world, tilemaps));
    let in_order = |mut entities: Vec<Entity>| {
        entities.retain(|&entity| world.get_entity(entity).is_ok());
        entities.sort_by_cached_key(|&entity| {
            (world.get::<InSnapshot>(entity).map(|mark| mark.serial), maps.identity(entity))
        });
        entities
    };
    let named = marked.iter().map(|&entity| world.entity(entity)).flat_map(|own| {
        let parent = own.get::<ChildOf>().filter(|_| is_placed_by_transform(own)).map(ChildOf::parent);
        let targets = own.get::<Target>().copied().into_iter().chain(own.get().into_iter().flat_map(Itinerary::stops));
        targets.map(Target::entity_or_map).chain([own.get::<Follows>().map(|to| to.leader), parent])
    });
    let (mut open, mut seen): (VecDeque<_>, _) =
        (named.flatten().chain(in_order(unnamed)).collect(), EntityHashSet::new());
    let mut identities = Vec::new();
    while let Some(entity) = open.pop_front() {
        let Some(own) = world.get_entity(entity).ok().filter(|own| !own.contains::<Agent>() && seen.insert(entity))
        else {
            continue;
        };
        let identity = maps.identity(entity);
        identities.push((entity, identity));
        open.extend(own.get::<TargetSet>().into_iter().flat_map(|set| in_order(set.members(world))));
        if let Identity::Likeness(_) = identity {
            open.extend(own.get::<ChildOf>().map(ChildOf::parent));
            open.extend(own.get::<TilemapId>().map(|layer| layer.0));
        }
    }
    identities
}

impl Scenery {
    /// Adds to `table` the present entity for each saved one that the game has spawned again and not listed. Without
    /// this, a game that rebuilds its own towers and stairs before a load would end up with two of each.
    pub fn pair(&self, world: &mut World, tilemaps: &[Entity], table: &mut EntityHashMap<Entity>) {
        let unlisted: Vec<_> = self.identities.iter().filter(|saved| !table.contains_key(&saved.0)).collect();
        let mut spare = HashMap::<_, VecDeque<_>>::new();
        if unlisted.iter().any(|saved| matches!(saved.1, Identity::Likeness(_))) {
            let (claimed, marked): (EntityHashSet, _) = (table.values().copied().collect(), super::marked(world));
            for (entity, identity) in identify(world, &marked, tilemaps) {
                spare.entry(identity).or_default().extend((!claimed.contains(&entity)).then_some(entity));
            }
        }
        let maps = Maps::new(world, tilemaps);
        for &(saved, identity) in unlisted {
            let present = match identity {
                Identity::OfMap(number, part) => maps.find(number, part),
                Identity::Likeness(_) => spare.get_mut(&identity).and_then(VecDeque::pop_front),
            };
            table.extend(present.map(|present| (saved, present)));
        }
    }
}
