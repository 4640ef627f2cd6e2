//! A map's stack of tilemaps, flattened to one ground and terrain for each cell.

use std::collections::{BTreeMap, BTreeSet};

use bevy::{
    ecs::{entity::EntityHashSet, entity_disabling::Disabled, system::SystemParam},
    prelude::*,
};
use bevy_ecs_tilemap::prelude::*;
use serde::{Deserialize, Serialize};

use super::tilemap::{BlocksSight, SeeThrough, TileGround, cell, tile_pos};
use crate::nav::{Cell, Grid, GridError, Ground, Kind, Movement, Portal, Terrain};

type Meaning = (Option<&'static TileGround>, Option<&'static Terrain>, Has<SeeThrough>, Has<BlocksSight>);

#[derive(SystemParam)]
pub(in crate::plugin) struct Scene<'w, 's> {
    layers: Query<'w, 's, (Ref<'static, TileStorage>, Meaning)>,
    tiles: Query<'w, 's, (&'static TilePos, Meaning), Allow<Disabled>>,
}

#[derive(Serialize, Deserialize)]
pub(in crate::plugin) struct Tiles {
    #[serde(with = "Size")]
    pub size: TilemapSize,
    empty: Ground,
    /// From the bottom up.
    #[serde(skip)]
    layers: Vec<Layer>,
    /// In reading order.
    pub flat: Vec<(Ground, Terrain)>,
    /// By index in `flat`: the terrains of the tiles above that have no ground, from the bottom up.
    pub overlays: BTreeMap<usize, Vec<Terrain>>,
    /// By index in `flat`: whether sight crosses the cell, where a tile says so.
    pub see_through: BTreeMap<usize, bool>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "TilemapSize")]
struct Size {
    x: u32,
    y: u32,
}

/// A copy leaves out the layers, which name this world's tile entities. With none, the next refresh reads every tile.
impl Clone for Tiles {
    fn clone(&self) -> Self {
        let (flat, overlays, see_through) = (self.flat.clone(), self.overlays.clone(), self.see_through.clone());
        Self { layers: Vec::new(), flat, overlays, see_through, ..*self }
    }
}

/// A tile belongs to the layer whose storage holds it, and lies where its `TilePos` says.
#[derive(Default)]
struct Layer {
    key: Option<LayerKey>,
    /// The layer's `TileStorage` as it was last seen.
    slots: Vec<Option<Entity>>,
    /// Each tile whose `TilePos` differs from its slot in the storage: the cell where it lies, and that slot.
    strays: BTreeSet<(Cell, usize)>,
}

/// A layer's own settings. If any changes, the whole map is read again.
#[derive(Clone, Copy, PartialEq)]
struct LayerKey {
    entity: Entity,
    size: TilemapSize,
    ground: Option<TileGround>,
    terrain: Option<Terrain>,
    is_see_through: bool,
    blocks_sight: bool,
}

impl Tiles {
    pub fn new(size: TilemapSize, empty: Ground) -> Self {
        Self {
            size,
            empty,
            layers: Vec::new(),
            flat: vec![(empty, Terrain::default()); size.count()],
            overlays: BTreeMap::new(),
            see_through: BTreeMap::new(),
        }
    }

    /// Spares a restored copy from reading every tile: takes the layers of `live`, and touches only tiles that differ.
    pub fn take_over_from(&mut self, live: &mut Self, touched: &mut Vec<UVec2>) {
        if self.size == live.size && self.overlays == live.overlays && self.see_through == live.see_through {
            self.layers = std::mem::take(&mut live.layers);
            let differing = (0..).zip(self.flat.iter().zip(&live.flat)).filter(|(_, (own, live))| own != live);
            touched.extend(
                differing.map(|(index, _)| UVec2::new(index % self.size.x, self.size.y - 1 - index / self.size.x)),
            );
        }
    }

    fn index(&self, cell: Cell) -> Option<usize> {
        tile_pos(cell, self.size).within_map_bounds(&self.size).then(|| (cell.y * self.size.x as i32 + cell.x) as usize)
    }

    pub fn place(&self, kind: &Kind, place: Cell) -> Ground {
        kind.place(place, |cell| {
            let index = self.index(cell)?;
            let overlays = self.overlays.get(&index).into_iter().flatten();
            Some(overlays.fold(self.flat[index], |tile, &overlay| kind.overlaid(tile, overlay)))
        })
    }

    /// Whether sight crosses a cell, if that is not what a kind's `ground` there implies.
    pub fn see_through(&self, cell: Cell, ground: Ground) -> Option<bool> {
        let index = self.index(cell)?;
        let is_clear = self.see_through.get(&index).copied().unwrap_or(self.flat[index].0.is_open());
        (is_clear != ground.is_open() || self.see_through.contains_key(&index)).then_some(is_clear)
    }

    pub fn grid_for(&self, kind: &Kind, movement: Movement, portals: &[Portal]) -> Result<Grid, GridError> {
        let builder = Grid::builder(self.size.x, self.size.y).movement(movement).portals(portals.iter().copied());
        let mut grid = builder.build(|place| self.place(kind, place))?;
        for cell in self.cells().take_while(|_| !(kind.is_plain() && self.see_through.is_empty())) {
            grid.set_see_through(cell, self.see_through(cell, grid.ground(cell)));
        }
        Ok(grid)
    }

    fn cells(&self) -> impl Iterator<Item = Cell> + use<> {
        Cell::rectangle(Cell::default(), Cell::new(self.size.x as i32 - 1, self.size.y as i32 - 1))
    }

    /// Reads the places that were `touched`, and whatever else has changed. Returns the cells that now differ.
    pub fn refresh(
        &mut self,
        scene: &Scene,
        stack: impl Iterator<Item = Entity> + Clone,
        touched: &[UVec2],
        moved: &EntityHashSet,
    ) -> Vec<Cell> {
        let size = self.size;
        let stack = stack.filter_map(|entity| {
            let (storage, (ground, terrain, is_see_through, blocks_sight)) = scene.layers.get(entity).ok()?;
            let (ground, terrain) = (ground.copied(), terrain.copied());
            Some((LayerKey { entity, size: storage.size, ground, terrain, is_see_through, blocks_sight }, storage))
        });
        let is_restacked = !stack.clone().map(|layer| Some(layer.0)).eq(self.layers.iter().map(|layer| layer.key));
        if is_restacked {
            let layer = |key: LayerKey| Layer { key: Some(key), slots: vec![None; key.size.count()], ..default() };
            self.layers = stack.clone().map(|(key, _)| layer(key)).collect();
        }
        let mut suspects: Vec<_> = touched.iter().map(|&place| cell(place.into(), size)).collect();
        for (layer, (_, storage)) in self.layers.iter_mut().zip(stack) {
            if is_restacked || storage.is_changed() || !moved.is_empty() {
                layer.follow(scene, &storage, moved, size, &mut suspects);
            }
        }
        if is_restacked {
            suspects.truncate(touched.len());
            suspects.extend(self.cells());
        }
        suspects.retain(|&cell| {
            let Some(index) = self.index(cell) else { return false };
            let (tile, overlays, view) = self.read(scene, cell);
            let old_view = match view {
                Some(is_clear) => self.see_through.insert(index, is_clear),
                None => self.see_through.remove(&index),
            };
            let had = if overlays.is_empty() {
                self.overlays.remove(&index)
            } else {
                self.overlays.insert(index, overlays.clone())
            };
            std::mem::replace(&mut self.flat[index], tile) != tile
                || had.unwrap_or_default() != overlays
                || old_view != view
        });
        suspects
    }

    /// The topmost tile with a ground, the terrains above that, and what those tiles say of sight.
    fn read(&self, scene: &Scene, cell: Cell) -> ((Ground, Terrain), Vec<Terrain>, Option<bool>) {
        let mut view = None;
        let (place, mut plain, mut overlays) = (tile_pos(cell, self.size), self.empty, Vec::new());
        for (layer, key) in self.layers.iter().rev().filter_map(|layer| Some((layer, layer.key?))) {
            let strays = layer.strays.range((cell, 0)..=(cell, usize::MAX)).map(|stray| stray.1);
            let slots = strays.chain(place.within_map_bounds(&key.size).then(|| place.to_index(&key.size)));
            let mut tiles = slots.filter_map(|slot| scene.tiles.get(layer.slots[slot]?).ok());
            let Some((_, (ground, terrain, is_see_through, blocks_sight))) = tiles.find(|tile| *tile.0 == place) else {
                continue;
            };
            if blocks_sight || key.blocks_sight {
                view = Some(false);
            } else if is_see_through || key.is_see_through {
                view.get_or_insert(true);
            }
            let terrain = terrain.copied().or(key.terrain);
            if let Some(TileGround(ground)) = ground.copied().or(key.ground) {
                return ((ground, terrain.unwrap_or_default()), overlays, view);
            }
            plain = Ground::GRASS;
            overlays.splice(..0, terrain);
        }
        let lowest = if overlays.is_empty() { Terrain::default() } else { overlays.remove(0) };
        ((plain, lowest), overlays, view)
    }
}

impl Layer {
    fn follow(
        &mut self,
        scene: &Scene,
        storage: &TileStorage,
        moved: &EntityHashSet,
        map_size: TilemapSize,
        suspects: &mut Vec<Cell>,
    ) {
        let strays = std::mem::take(&mut self.strays);
        suspects.extend(strays.iter().map(|stray| stray.0));
        let mut slots: Vec<_> = strays.iter().map(|stray| stray.1).collect();
        for (slot, (seen, &tile)) in self.slots.iter_mut().zip(storage.iter()).enumerate() {
            if std::mem::replace(seen, tile) != tile || tile.is_some_and(|tile| moved.contains(&tile)) {
                slots.push(slot);
            }
        }
        for slot in slots {
            let home = TilePos::new(slot as u32 % storage.size.x, slot as u32 / storage.size.x);
            suspects.push(cell(home, map_size));
            if let Some((&place, _)) = self.slots[slot].and_then(|tile| scene.tiles.get(tile).ok())
                && place != home
            {
                self.strays.insert((cell(place, map_size), slot));
                suspects.push(cell(place, map_size));
            }
        }
    }
}
