//! [`NavMap`] in a snapshot: the planners exactly as they were, and enough to plan afresh without them.

use std::{io::Read, sync::Arc};

use base64::{Engine, engine::general_purpose::STANDARD};
use bevy::prelude::*;
use flate2::{
    Compression,
    read::{ZlibDecoder, ZlibEncoder},
};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser::Error};

use super::{BeforeSave, Registration};
use crate::{
    nav::{Cell, Kind, Mover, Portal},
    plugin::{
        NavGrid, NavMap,
        agents::budget::Budget,
        maps::{
            frame::Placement,
            grid::SavedNavGrid,
            grid_sync::{Touched, read_tilemaps},
            map::{Map, adopt_pins},
            new_grids::UnfinishedGrid,
        },
        targets::ExitSearch,
    },
};

/// A digest of the source of every type inside [`Planners`], from the build script. A file with another number loads
/// without its planners.
#[allow(clippy::unreadable_literal, reason = "it is generated")]
const LAYOUT: u32 = include!(concat!(env!("OUT_DIR"), "/layout.rs"));

pub(in crate::plugin) fn plugin(app: &mut App) {
    let saved = Registration::custom("maps", |world, _| vec![Some(take(world))], put);
    app.add_plugins(Registration { map_entities, ..saved }.readable().unhashed(|saved| saved.planners = None))
        .add_systems(BeforeSave, adopt_pins);
}

#[derive(Clone, Serialize, Deserialize)]
struct SavedMaps {
    /// In the order of [`Planners::grids`].
    grids: Vec<Option<GridSettings>>,
    #[serde(serialize_with = "pack", deserialize_with = "unpack")]
    planners: Option<Arc<Planners>>,
}

/// A grid's state that cannot be rebuilt from its tiles.
#[derive(Clone, Serialize, Deserialize)]
struct GridSettings {
    tilemap: Entity,
    kind: Kind,
    portals: Vec<Portal>,
    pins: Vec<(Cell, Cell)>,
    agents: Vec<Entity>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Planners {
    maps: Vec<Map>,
    grids: Vec<Option<HeldGrid>>,
    touched: Touched,
    mover: Option<Mover>,
    unfinished: Vec<UnfinishedGrid>,
    exit_search: Option<ExitSearch>,
    budget: Budget,
}

#[derive(Clone, Serialize, Deserialize)]
struct HeldGrid(#[serde(with = "SavedNavGrid")] NavGrid);

fn map_entities(saved: &mut SavedMaps, mapper: &mut dyn EntityMapper) {
    let entities = saved.grids.iter_mut().flatten().flat_map(|grid| grid.agents.iter_mut().chain([&mut grid.tilemap]));
    entities.for_each(|entity| *entity = mapper.get_mapped(*entity));
}

fn take(world: &World) -> SavedMaps {
    let map = world.resource::<NavMap>();
    let settings = |grid: &NavGrid| GridSettings {
        tilemap: grid.tilemap,
        kind: grid.kind.clone(),
        portals: grid.grid().portals().to_vec(),
        pins: grid.cache.routes.pinned.iter().copied().collect(),
        agents: grid.entities.clone(),
    };
    let planners = Planners {
        maps: map.maps.clone(),
        grids: map.grids.iter().map(|grid| grid.clone().map(HeldGrid)).collect(),
        touched: world.resource::<Touched>().clone(),
        mover: map.mover.clone(),
        unfinished: map.unfinished.clone(),
        exit_search: map.exit_search.clone(),
        budget: map.budget,
    };
    SavedMaps {
        grids: map.grids.iter().map(|grid| grid.as_ref().map(settings)).collect(),
        planners: Some(Arc::new(planners)),
    }
}

fn put(world: &mut World, _: &[Entity], mut saved: Vec<Option<SavedMaps>>) {
    let Some(SavedMaps { grids: settings, planners }) = saved.pop().flatten() else { return };
    let mut live = std::mem::take(&mut *world.resource_mut::<NavMap>());
    let Some(Planners { mut maps, grids, mut touched, mover, mut unfinished, exit_search, budget }) =
        planners.map(Arc::unwrap_or_clone)
    else {
        world.resource_mut::<NavMap>().penalties = live.penalties;
        return plan_afresh(world, settings.into_iter().flatten());
    };
    let mut grids: Vec<_> = grids.into_iter().map(|grid| grid.map(|grid| grid.0)).collect();
    for (grid, settings) in grids.iter_mut().flatten().zip(settings.into_iter().flatten()) {
        (grid.tilemap, grid.entities, grid.has_penalties_laid) = (settings.tilemap, settings.agents, false);
    }
    touched.0.append(&mut world.resource_mut::<Touched>().0);
    let tilemap_of = |map: &Map| grids[map.plain].as_ref().map_or(map.tilemap, |grid| grid.tilemap);
    for grid in &mut unfinished {
        grid.tilemap = maps.iter().find(|map| map.tilemap == grid.tilemap).map_or(grid.tilemap, tilemap_of);
    }
    for map in &mut maps {
        map.tilemap = tilemap_of(map);
        if let Some(live) = live.maps.iter_mut().find(|live| live.tilemap == map.tilemap) {
            map.tiles.take_over_from(&mut live.tiles, &mut touched.0);
        }
        if let Some(mut placement) = world.get_mut::<Placement>(map.tilemap) {
            (map.serial, placement.is_read) = (placement.serial, true);
        }
    }
    (live.maps, live.grids, live.asked, live.has_checked_all) = (maps, grids, Vec::new(), false);
    (live.mover, live.unfinished, live.exit_search, live.budget) = (mover, unfinished, exit_search, budget);
    world.insert_resource(live);
    world.insert_resource(touched);
}

/// Rebuilds the grids when no planners were saved. Agents then ask for their routes again, from where they stand.
fn plan_afresh(world: &mut World, settings: impl Iterator<Item = GridSettings>) {
    read_tilemaps(world);
    let mut map = world.resource_mut::<NavMap>();
    for GridSettings { tilemap, kind, portals, pins, .. } in settings {
        if let Some(grid) = map.grid_for_agents(tilemap, &kind) {
            // A portal is refused only if the game has since made the map smaller.
            let _ = grid.planner.set_portals(portals);
            for (start, goal) in pins {
                grid.pin(start, goal);
            }
        }
    }
}

#[expect(clippy::ref_option, reason = "serde passes the field")]
fn pack<S: Serializer>(planners: &Option<Arc<Planners>>, serializer: S) -> Result<S::Ok, S::Error> {
    let (bytes, mut packed) = (postcard::to_allocvec(planners).map_err(S::Error::custom)?, Vec::new());
    if planners.is_some() {
        ZlibEncoder::new(&bytes[..], Compression::fast()).read_to_end(&mut packed).map_err(S::Error::custom)?;
    }
    (if planners.is_some() { LAYOUT } else { 0 }, STANDARD.encode(packed)).serialize(serializer)
}

fn unpack<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Arc<Planners>>, D::Error> {
    let ((layout, text), mut bytes) = (<(u32, String)>::deserialize(deserializer)?, Vec::new());
    let mut read = || {
        ZlibDecoder::new(&STANDARD.decode(&text).ok()?[..]).read_to_end(&mut bytes).ok()?;
        postcard::from_bytes(&bytes).ok()?
    };
    Ok(if layout == LAYOUT { read() } else { None })
}
