//! Where the entities of a snapshot are in the world. Walking agents are left out: they are where their positions say.

use bevy::{
    ecs::entity::{EntityHashSet, MapEntities},
    prelude::*,
};
use bevy_ecs_tilemap::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Registration, SnapshotApp, scenery::Maps};
use crate::plugin::{Agent, Position, maps::frame::tilemaps_by_age};

pub(super) fn plugin(app: &mut App) {
    let places = Registration {
        map_entities: |place: &mut Place, mut mapper| place.map_entities(&mut mapper),
        ..Registration::custom("place", take, put)
    };
    // A checksum covers the places that navigation reads, through their identities. The rest are only drawn.
    app.add_plugins(places.readable().unhashed(|place| *place = Place::default()))
        .mark_derived::<Transform>()
        .mark_derived::<GlobalTransform>()
        .mark_derived::<TransformTreeChanged>()
        .mark_derived::<ChildOf>()
        .mark_derived::<Children>()
        .mark_derived::<TilePos>()
        .mark_derived::<TilemapId>();
}

#[derive(Clone, Default, MapEntities, Serialize, Deserialize)]
struct Place {
    transform: Option<(Vec3, Quat, Vec3)>,
    #[entities]
    parent: Option<Entity>,
    tile: Option<UVec2>,
    #[entities]
    layer: Option<Entity>,
}

/// Whether navigation reads the entity's `Transform`, and does not write it.
pub(in crate::plugin) fn is_placed_by_transform(entity: EntityRef) -> bool {
    entity.get::<Agent>().is_none_or(|agent| agent.manual || !entity.contains::<Position>())
}

fn take(world: &World, entities: &[Entity]) -> Vec<Option<Place>> {
    let all = || entities.iter().map(|&entity| world.entity(entity));
    // The way that an agent faces moves whatever it carries.
    let carriers: EntityHashSet = all().filter_map(|own| own.get::<ChildOf>().map(ChildOf::parent)).collect();
    let maps = Maps::new(world, &tilemaps_by_age(world));
    let place = |own: EntityRef| {
        let is_needed = (is_placed_by_transform(own) || carriers.contains(&own.id())) && maps.part(own.id()).is_none();
        is_needed.then(|| Place {
            transform: own.get::<Transform>().map(|pose| (pose.translation, pose.rotation, pose.scale)),
            parent: own.get::<ChildOf>().map(ChildOf::parent),
            tile: own.get::<TilePos>().map(UVec2::from),
            layer: own.get::<TilemapId>().map(|layer| layer.0),
        })
    };
    all().map(place).collect()
}

fn put(world: &mut World, entities: &[Entity], places: Vec<Option<Place>>) {
    for (&entity, place) in entities.iter().zip(places).filter_map(|(entity, place)| Some((entity, place?))) {
        // A parent that the snapshot lacks is no concern of navigation, so the entity stays with the one that it has.
        let keeps_parent = place.parent.is_some_and(|parent| world.get_entity(parent).is_err());
        let mut own = world.entity_mut(entity);
        set(&mut own, place.transform.map(|(translation, rotation, scale)| Transform { translation, rotation, scale }));
        set(&mut own, place.tile.map(TilePos::from));
        set(&mut own, place.layer.map(TilemapId));
        if !keeps_parent {
            set(&mut own, place.parent.map(ChildOf));
        }
    }
}

/// Leaves an equal component alone, since inserting `ChildOf` again would move the entity to the end of its siblings.
fn set<C: Component + PartialEq>(entity: &mut EntityWorldMut, value: Option<C>) {
    match value {
        _ if value.as_ref() == entity.get() => {}
        Some(value) => _ = entity.insert(value),
        None => _ = entity.remove::<C>(),
    }
}
