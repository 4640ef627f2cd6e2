//! Which map an entity is on, and where on it.

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_ecs_tilemap::prelude::*;

use super::{
    frame::{MapFrame, Poses},
    tilemap::{LayerOf, NavTilemap},
};
use crate::{
    nav::{Cell, Kind},
    plugin::{Agent, OnMap, Position, Solid},
};

#[derive(SystemParam)]
pub(in crate::plugin) struct Locator<'w, 's> {
    pub frames: MapFrame<'w, 's>,
    poses: Poses<'w, 's>,
    places: Query<'w, 's, (Option<&'static Position>, Option<&'static Kind>, Option<&'static TilePos>)>,
    members: Query<'w, 's, AnyOf<(&'static OnMap, &'static TilemapId, &'static Agent)>>,
    tilemaps: Query<'w, 's, AnyOf<(&'static LayerOf, &'static NavTilemap)>>,
    solids: Query<'w, 's, &'static Agent, With<Solid>>,
    parents: Query<'w, 's, &'static ChildOf>,
}

impl Locator<'_, '_> {
    /// The map that an entity is on, or else the map of its nearest ancestor that is on one.
    pub fn map_of(&self, entity: Entity, oldest: Entity) -> Option<Entity> {
        let base = |layer| self.tilemaps.get(layer).ok().map(|(base, _)| base.map_or(layer, |base| base.0));
        let own = |entity| match self.members.get(entity) {
            Ok((Some(on), ..)) => Some(on.0),
            Ok((_, Some(layer), _)) => base(layer.0),
            Ok(_) => Some(oldest),
            Err(_) => base(entity),
        };
        [entity].into_iter().chain(self.parents.iter_ancestors(entity)).find_map(own)
    }

    /// Where an entity's middle is on a map, in tiles.
    pub fn middle_of(&self, entity: Entity, tilemap: Entity) -> Option<Vec2> {
        self.exact_middle_of(entity, tilemap).map(Cell::tamed)
    }

    pub fn is_solid(&self, entity: Entity) -> bool {
        self.solids.get(entity).is_ok_and(|agent| !agent.manual)
    }

    /// The tiles from an entity's middle to the centres of its outer cells.
    pub fn to_middle(&self, entity: Entity) -> f32 {
        self.places.get(entity).ok().and_then(|(_, kind, _)| kind).map_or(0.0, Kind::to_middle)
    }

    /// The cells that an entity covers, if its middle is at this point. With no entity, that is the point's own.
    pub fn cells_of(&self, entity: Option<Entity>, middle: Vec2) -> impl Iterator<Item = Cell> + use<> {
        let extent = entity.map_or(0.0, |entity| self.to_middle(entity));
        Cell::rectangle(Cell::containing(middle - extent), Cell::containing(middle + extent))
    }

    fn exact_middle_of(&self, entity: Entity, tilemap: Entity) -> Option<Vec2> {
        if let Some(middle) = self.middle_of_agent(entity) {
            return Some(middle);
        }
        if let (.., Some(&tile)) = self.places.get(entity).ok()? {
            return Some(self.frames.cell_on(tilemap, tile)?.centre());
        }
        let frame = self.frames.of(tilemap)?;
        let carrier = self.parents.iter_ancestors(entity).find_map(|agent| Some((agent, self.middle_of_agent(agent)?)));
        Some(match carrier {
            Some((agent, middle)) => {
                middle + frame.to_world().inverse().transform_vector2(self.poses.offset_from(agent, entity)?)
            }
            None => frame.point_at(self.poses.point_of(entity)?),
        })
    }

    /// An agent's translation is written once a frame, so a tick must not depend on it.
    fn middle_of_agent(&self, entity: Entity) -> Option<Vec2> {
        let (position, kind, _) = self.places.get(entity).ok()?;
        Some(position?.on_line + kind.map_or(0.0, Kind::to_middle))
    }
}
