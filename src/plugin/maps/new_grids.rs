//! Builds the grid for a new kind within the tick's budget. On a large map, its first agents wait a few ticks.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{grid::NavGrid, map::NavMap, tiles::Tiles};
use crate::nav::{Cell, Grid, Kind, SavedGrid};

/// A grid that is all wall below the rows that have been read.
#[derive(Clone, Serialize, Deserialize)]
pub(in crate::plugin) struct UnfinishedGrid {
    pub tilemap: Entity,
    kind: Kind,
    #[serde(with = "SavedGrid")]
    grid: Grid,
    rows_read: u32,
}

impl UnfinishedGrid {
    pub fn is_for(&self, tilemap: Entity, kind: &Kind) -> bool {
        self.tilemap == tilemap && self.kind == *kind
    }

    /// Keeps the rows that have been read in step with these changed tiles.
    pub fn follow(&mut self, tiles: &Tiles, changed: &[Cell]) {
        let places = changed.iter().flat_map(|&cell| self.kind.places_over(cell));
        let places: Vec<_> = places.filter(|place| place.y < self.rows_read as i32).collect();
        self.read(tiles, places.into_iter());
    }

    fn read(&mut self, tiles: &Tiles, places: impl Iterator<Item = Cell>) {
        let grounds: Vec<_> = places.map(|place| (place, tiles.place(&self.kind, place))).collect();
        self.grid.set_all(grounds.iter().copied());
        for (place, ground) in grounds {
            self.grid.set_see_through(place, tiles.see_through(place, ground));
        }
    }
}

/// The work of building one row of a kind's grid, in nodes expanded.
fn row_work(tiles: &Tiles, kind: &Kind) -> u64 {
    (u64::from(tiles.size.x) * u64::from(8 + kind.size().pow(2))).div_ceil(24)
}

impl NavMap {
    /// The index of a map's grid for a kind. If there is none, this builds it or, if the budget is too small, begins to.
    pub(in crate::plugin) fn index_when_built(&mut self, tilemap: Entity, kind: &Kind) -> Option<usize> {
        if self.index_of(tilemap, kind).is_none() && !self.budget.is_for_each_grid {
            let map = &self.maps[self.number_of(tilemap)?];
            if self.unfinished.iter().any(|unfinished| unfinished.is_for(tilemap, kind)) {
                return None;
            }
            let (size, work) = (map.tiles.size, row_work(&map.tiles, kind) * u64::from(map.tiles.size.y));
            if work > self.budget.before_planning() {
                let movement = self.grids[map.plain].as_ref()?.grid().movement();
                let grid = Grid::walled(size.x, size.y, movement);
                self.unfinished.push(UnfinishedGrid { tilemap, kind: kind.clone(), grid, rows_read: 0 });
                return None;
            }
            self.budget.charge(work);
        }
        self.build(tilemap, kind)
    }

    /// The grid at [`Self::index_when_built`].
    pub(in crate::plugin) fn grid_when_built(&mut self, tilemap: Entity, kind: &Kind) -> Option<&mut NavGrid> {
        let index = self.index_when_built(tilemap, kind)?;
        self.grids[index].as_mut()
    }
}

pub(in crate::plugin) fn go_on_building(map: ResMut<NavMap>) {
    let map = map.into_inner();
    while let Some(unfinished) = map.unfinished.first_mut().filter(|_| map.budget.before_planning() > 0) {
        let Some(own) = map.maps.iter().find(|own| own.tilemap == unfinished.tilemap) else { return };
        let (size, work) = (own.tiles.size, row_work(&own.tiles, &unfinished.kind));
        let (first, affordable) = (unfinished.rows_read, map.budget.before_planning().div_ceil(work));
        unfinished.rows_read += u64::from(size.y - first).min(affordable) as u32;
        let last = Cell::new(size.x as i32 - 1, unfinished.rows_read as i32 - 1);
        unfinished.read(&own.tiles, Cell::rectangle(Cell::new(0, first as i32), last));
        map.budget.charge(work * u64::from(unfinished.rows_read - first));
        if unfinished.rows_read == size.y {
            let portals = map.grids[own.plain].iter().flat_map(|plain| plain.grid().portals()).copied().collect();
            let UnfinishedGrid { tilemap, kind, mut grid, .. } = map.unfinished.remove(0);
            grid.set_portals(portals).expect("the plain kind's grid has the same size and portals");
            let grid = map.with_penalties(tilemap, &kind, grid);
            map.add_kind(grid);
        }
    }
}
