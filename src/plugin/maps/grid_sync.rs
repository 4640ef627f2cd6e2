//! Derives the grids from the tilemaps, and keeps them in step as those come, change and go.

use bevy::{
    ecs::{
        change_detection::Tick,
        component::Mutable,
        entity::{EntityHashMap, EntityHashSet},
        entity_disabling::Disabled,
        system::{SystemChangeTick, SystemParam},
    },
    prelude::*,
};
use bevy_ecs_tilemap::prelude::*;

use super::{
    frame::Placement,
    grid::NavGrid,
    map::{Map, Membership, NavMap},
    tilemap::{BlocksSight, Layers, MapError, MapRefused, NavTilemap, SeeThrough, TileGround, check_shape},
    tiles::{Scene, Tiles},
};
use crate::{
    nav::{Cell, Destination, Grid, GridError, Kind, Portal, Terrain},
    plugin::{Position, targets::Aim},
};

/// A `TilePos` changed in place triggers no observer, so each pass checks this many tiles for moves, in rotation.
const SWEPT_TILES: usize = 1 << 16;

pub(in crate::plugin) fn plugin(app: &mut App) {
    app.init_resource::<Touched>()
        .init_resource::<Sweep>()
        .init_resource::<NavMap>()
        .add_systems(PostStartup, read_tilemaps)
        .add_observer(forget_tilemap)
        .add_observer(read_again)
        .add_observer(note_move)
        .add_observer(note_tile::<Insert>)
        .add_observer(note_tile::<Remove>);
}

/// The places, on any map, where observers have seen a tile change since the last pass.
#[derive(Resource, Clone, Default, serde::Serialize, serde::Deserialize)]
pub(in crate::plugin) struct Touched(pub Vec<UVec2>);

fn note_tile<E: EntityEvent>(
    event: On<E, (TileGround, Terrain, TilePos, SeeThrough, BlocksSight)>,
    tiles: Query<&TilePos, Allow<Disabled>>,
    map: Res<NavMap>,
    mut touched: ResMut<Touched>,
) {
    if map.is_ready() {
        touched.0.extend(tiles.get(event.event_target()).ok().map(UVec2::from));
    }
}

/// Triggered when a map's grid has been built afresh, and so counts its edits from zero again.
#[derive(Event, Clone, Copy)]
pub(in crate::plugin) struct MapBuilt {
    pub tilemap: Entity,
    /// Cells count from the top and tiles from the bottom, so a change of height moves every tile's cell by this.
    pub rows_added: i32,
    /// When the tilemaps were read last time, and this time.
    reads: [Tick; 2],
}

impl MapBuilt {
    /// Whether a component was written since the map was last read. Its cells are then for the new size already.
    pub fn is_for_new_size(self, component: &impl DetectChanges) -> bool {
        component.last_changed().is_newer_than(self.reads[0], self.reads[1])
    }

    /// Makes restored components count as older than the last read, since their cells are for the restored size.
    pub fn age<C: Component<Mutability = Mutable>>(mut all: Query<&mut C, Allow<Disabled>>, ticks: SystemChangeTick) {
        let long_ago = Tick::new(ticks.this_run().get().wrapping_sub(Tick::MAX.get()));
        all.iter_mut().for_each(|mut component| component.set_last_changed(long_ago));
    }

    /// Keeps a cell of some map on its tile.
    pub fn shift(self, tilemap: Entity, cell: &mut Cell) {
        if tilemap == self.tilemap {
            cell.y = cell.y.saturating_add(self.rows_added);
        }
    }
}

/// The search for tiles whose `TilePos` has changed.
#[derive(Resource, Default)]
struct Sweep {
    /// The tiles that have had a new `TilePos` inserted.
    moved: EntityHashSet,
    /// How many tiles this round has looked at.
    done: usize,
    /// When the previous round of the sweep began, and when this round did.
    began: [Option<Tick>; 2],
}

fn note_move(replaced: On<Discard, TilePos>, map: Res<NavMap>, mut sweep: ResMut<Sweep>) {
    sweep.moved.extend(map.is_ready().then_some(replaced.entity));
}

fn forget_tilemap(remove: On<Remove, NavTilemap>, mut map: ResMut<NavMap>) {
    map.remove(remove.entity);
}

fn read_again(inserted: On<Insert, NavTilemap>, mut placements: Query<&mut Placement, Allow<Disabled>>) {
    placements.get_mut(inserted.entity).into_iter().for_each(|mut placement| placement.is_read = false);
}

/// Runs one cached system at startup and on every tick, so that change detection does not report a change twice.
pub(in crate::plugin) fn read_tilemaps(world: &mut World) {
    world.run_system_cached(sync_grids).expect("the plugin adds its resources");
}

#[derive(SystemParam)]
struct Tilemaps<'w, 's> {
    marked: Query<'w, 's, (Entity, &'static NavTilemap, &'static TileStorage, &'static mut Placement)>,
    shapes: Query<'w, 's, &'static TilemapType>,
    layers: Query<'w, 's, &'static Layers>,
    scene: Scene<'w, 's>,
    ticks: SystemChangeTick,
    places: Query<'w, 's, (Entity, Ref<'static, TilePos>), Or<(With<Disabled>, Without<Disabled>)>>,
    agents: Query<
        'w,
        's,
        (
            Entity,
            &'static Membership,
            &'static mut Position,
            Option<&'static mut Destination>,
            Option<&'static mut Aim>,
        ),
        Allow<Disabled>,
    >,
}

fn sync_grids(
    mut commands: Commands,
    (mut touched, map, mut sweep): (ResMut<Touched>, ResMut<NavMap>, ResMut<Sweep>),
    mut tilemaps: Tilemaps,
    mut refused: Local<EntityHashMap<MapError>>,
) {
    let map = map.into_inner();
    let touched = std::mem::take(&mut touched.0);
    let moved = tilemaps.moved(&mut sweep);

    while let Some(gone) = map.maps.iter().map(|map| map.tilemap).find(|&tilemap| !tilemaps.marked.contains(tilemap)) {
        map.remove(gone);
    }
    refused.retain(|&tilemap, _| tilemaps.marked.contains(tilemap));
    let mut marked: Vec<_> = tilemaps.marked.iter().map(|tilemap| (tilemap.3.serial, tilemap.0)).collect();
    marked.sort_unstable();
    for (_, entity) in marked {
        match tilemaps.sync(map, entity, &touched, &moved) {
            Ok(built) => {
                refused.remove(&entity);
                if let Some(built) = built {
                    commands.trigger(built);
                }
            }
            Err(reason) => {
                map.remove(entity);
                if refused.insert(entity, reason.clone()).as_ref() != Some(&reason) {
                    error!("agents cannot walk on the tilemap {entity}: {reason}");
                    commands.trigger(MapRefused { entity, reason });
                }
            }
        }
    }
}

impl Tilemaps<'_, '_> {
    /// The tiles that are known to have moved, after one more step of the sweep.
    fn moved(&self, sweep: &mut Sweep) -> EntityHashSet {
        let (mut moved, swept, mut passed) =
            (std::mem::take(&mut sweep.moved), sweep.done..sweep.done + SWEPT_TILES, 0);
        moved.retain(|&tile| self.places.contains(tile));
        if sweep.done == 0 {
            sweep.began = [sweep.began[1], Some(self.ticks.this_run())];
        }
        let since = sweep.began[0].unwrap_or(self.ticks.last_run());
        let has_moved =
            |(changed, added): (&Tick, &Tick)| changed != added && changed.is_newer_than(since, self.ticks.this_run());
        // A game that disables entities by a sparse component has no whole tables to lend.
        let Ok(tables) = self.places.contiguous_iter() else {
            let tiles = self.places.iter().filter(|(_, place)| has_moved((&place.last_changed(), &place.added())));
            moved.extend(tiles.map(|tile| tile.0));
            return moved;
        };
        for (tiles, places) in tables {
            let [first, end] = [swept.start, swept.end].map(|at| at.saturating_sub(passed).min(tiles.len()));
            passed += tiles.len();
            let ticks = places.changed_ticks_slice()[first..end].iter().zip(&places.added_ticks_slice()[first..end]);
            // Most tiles never move, so a branchless loop first checks whether any has.
            if ticks.clone().fold(0, |bits, (changed, added)| bits | (changed.get() ^ added.get())) != 0 {
                moved.extend(tiles[first..end].iter().zip(ticks).filter(|tile| has_moved(tile.1)).map(|tile| *tile.0));
            }
        }
        sweep.done = if swept.end < passed { swept.end } else { 0 };
        moved
    }

    fn sync(
        &mut self,
        all: &mut NavMap,
        tilemap: Entity,
        touched: &[UVec2],
        moved: &EntityHashSet,
    ) -> Result<Option<MapBuilt>, MapError> {
        check_shape(self.shapes.get(tilemap).ok())?;
        let Ok((_, settings, storage, mut placement)) = self.marked.get_mut(tilemap) else { return Ok(None) };
        let stacked = self.layers.get(tilemap).map_or(&[][..], |layers| layers.collection());
        let (size, stack) = (storage.size, [tilemap].into_iter().chain(stacked.iter().copied()));
        let is_read = std::mem::replace(&mut placement.is_read, true);
        let old = all.maps.iter_mut().find(|map| map.tilemap == tilemap).filter(|_| is_read);

        let (rows_added, portals) = match old {
            Some(map) if map.tiles.size == size => {
                let changed = map.tiles.refresh(&self.scene, stack, touched, moved);
                for grid in all.grids.iter_mut().flatten().chain(&mut all.asked).filter(|grid| grid.tilemap == tilemap)
                {
                    let places = changed.iter().flat_map(|&cell| grid.kind.places_over(cell));
                    let grounds: Vec<_> = places.map(|place| (place, map.tiles.place(&grid.kind, place))).collect();
                    grid.planner.set_all(grounds.iter().copied());
                    let views = grounds.into_iter().map(|(cell, ground)| (cell, map.tiles.see_through(cell, ground)));
                    grid.planner.set_see_through(views);
                }
                for unfinished in all.unfinished.iter_mut().filter(|grid| grid.tilemap == tilemap) {
                    unfinished.follow(&map.tiles, &changed);
                }
                return Ok(None);
            }
            Some(map) => {
                let rows = size.y as i32 - map.tiles.size.y as i32;
                let plain = all.get(tilemap, &Kind::default());
                (rows, plain.map(|grid| shifted(grid.grid().portals(), rows, size)).unwrap_or_default())
            }
            None => (0, settings.portals.clone()),
        };
        if size.x.max(size.y) > Grid::MAX_SIDE {
            return Err(GridError::Size(size.x, size.y).into());
        }
        // A storage often starts with no size, and is given one later.
        if size.count() == 0 {
            all.remove(tilemap);
            return Ok(None);
        }
        let mut tiles = Tiles::new(size, settings.empty);
        tiles.refresh(&self.scene, stack, &[], moved);
        let grid = tiles.grid_for(&Kind::default(), settings.movement, &portals)?;
        let (serial, built) =
            (placement.serial, MapBuilt { tilemap, rows_added, reads: [self.ticks.last_run(), self.ticks.this_run()] });
        self.keep_agents_on_their_tiles(all, built);
        all.remove(tilemap);
        let plain = all.add_grid(NavGrid::new(tilemap, Kind::default(), grid));
        all.maps.push(Map { tilemap, serial, tiles, plain, dropped: default() });
        (all.mover, all.exit_search) = (None, None);
        all.maps.sort_by_key(|map| map.serial);
        Ok(Some(built))
    }

    /// This is neither a teleport nor a new order, so nobody arrives a second time.
    fn keep_agents_on_their_tiles(&mut self, all: &NavMap, built: MapBuilt) {
        for (entity, membership, mut position, mut destination, aim) in &mut self.agents {
            let Some((grid, _)) = all.find(entity, membership) else { continue };
            if grid.tilemap != built.tilemap || built.rows_added == 0 {
                continue;
            }
            let point = position.on_line + Vec2::Y * built.rows_added as f32;
            *position = Position { teleported: position.teleported, ..Position::at_point(point) };
            let Some(order) = destination.as_mut().map(Mut::bypass_change_detection) else { continue };
            let mut cell = order.cell;
            built.shift(grid.tilemap, &mut cell);
            if let Some(mut aim) = aim {
                aim.show_end(order, cell);
            }
            order.cell = cell;
        }
    }
}

/// The portals that are still on the map, once it has gained this many rows at the top.
fn shifted(portals: &[Portal], rows: i32, size: TilemapSize) -> Vec<Portal> {
    let shift = |end: Cell| Some(Cell::new(end.x, end.y + rows)).filter(|end| end.y >= 0 && end.x < size.x as i32);
    portals
        .iter()
        .filter_map(|portal| Some(Portal { from: shift(portal.from)?, to: shift(portal.to)?, ..*portal }))
        .collect()
}
