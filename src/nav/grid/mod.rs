//! The map as searches see it, and the tables that are derived from it.

mod builder;
mod change;
pub(crate) mod cost;
pub(super) mod edit;
pub(super) mod ground;
mod ideal;
mod jumps;
pub(super) mod kind;
mod landmarks;
mod layout;
mod patch;
mod penalties;
mod portals;
mod reach;
mod regions;
mod view;

use std::{collections::BTreeMap, sync::OnceLock};

use serde::{Deserialize, Serialize};

pub use builder::{GridBuilder, GridError};
pub(super) use change::Change;
pub(super) use jumps::{Jumps, Rules};
pub(super) use landmarks::{LandmarkBound, LandmarkTable};
pub(super) use layout::Tiling;
pub(crate) use layout::{CellId, Layout};
pub(super) use portals::Hop;
pub use portals::Portal;
pub(super) use reach::Spread;
pub(crate) use view::is_view_clear;

use super::{
    Cell, Ground,
    geometry::direction::{Direction, Directions},
    route::stretch::Stretches,
};
use cost::Cost;
use ideal::Ideal;
use landmarks::Landmarks;
use patch::Patch;
use penalties::Penalties;
use regions::Regions;

/// Whether walkers may step diagonally.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[cfg_attr(feature = "plugin", derive(bevy::prelude::Reflect))]
pub enum Movement {
    /// Straight steps, and diagonal ones where both cells beside the step are open.
    #[default]
    Eight,
    /// Straight steps only.
    Four,
}

/// A rectangle of [`Ground`], with its portals. Everything outside it is wall.
#[derive(Clone)]
pub struct Grid {
    layout: Layout,
    movement: Movement,
    /// Each cell's ground, with its penalty added.
    ground: Vec<Ground>,
    penalties: Penalties,
    /// The legal steps out of each cell.
    steps: Vec<Directions>,
    /// The walls around each cell.
    walls: Vec<Directions>,
    /// See [`Self::set_see_through`]. Empty until that is first used.
    see_through: Vec<Option<bool>>,
    portals: Vec<Portal>,
    /// Sorted by entry.
    hops: Vec<Hop>,
    /// The portal hops together with their reverses.
    links: Vec<Hop>,
    /// How many cells have each cost, so that the cheapest ground is still known after an edit.
    cost_counts: BTreeMap<Cost, u32>,
    /// How many cells are one-way.
    arrows: u32,
    /// The jump tables and the regions are made when they are first needed.
    jumps: OnceLock<Jumps>,
    regions: OnceLock<Regions>,
    ideal: Ideal,
    pub(super) landmarks: Landmarks,
    pub(super) stretches: Stretches,
}

/// How a snapshot holds a [`Grid`]. The form changes from release to release, so the type has no serde of its own.
#[derive(serde::Serialize, serde::Deserialize)]
#[serde(remote = "Grid")]
pub(crate) struct SavedGrid {
    layout: Layout,
    movement: Movement,
    ground: Vec<Ground>,
    penalties: Penalties,
    steps: Vec<Directions>,
    walls: Vec<Directions>,
    see_through: Vec<Option<bool>>,
    portals: Vec<Portal>,
    hops: Vec<Hop>,
    links: Vec<Hop>,
    cost_counts: BTreeMap<Cost, u32>,
    arrows: u32,
    #[serde(with = "once")]
    jumps: OnceLock<Jumps>,
    #[serde(with = "once")]
    regions: OnceLock<Regions>,
    ideal: Ideal,
    landmarks: Landmarks,
    #[serde(skip)]
    stretches: Stretches,
}

impl Grid {
    /// The most cells that a side may have.
    pub const MAX_SIDE: u32 = 4096;

    /// Starts a grid of this size, with eight directions and no portals.
    pub fn builder(width: u32, height: u32) -> GridBuilder {
        GridBuilder::new(width, height)
    }

    /// The number of columns.
    pub fn width(&self) -> u32 {
        self.layout.width
    }

    /// The number of rows.
    pub fn height(&self) -> u32 {
        self.layout.height
    }

    /// Whether walkers may step diagonally.
    pub fn movement(&self) -> Movement {
        self.movement
    }

    /// Whether `cell` is on the map.
    pub fn contains(&self, cell: Cell) -> bool {
        self.layout.contains(cell)
    }

    /// The ground at `cell`, without its [penalty](Self::penalty).
    #[inline]
    pub fn ground(&self, cell: Cell) -> Ground {
        let weighted = self.weighted(cell);
        if weighted.is_open() { self.penalties.bare(self.layout.id(cell)).unwrap_or(weighted) } else { weighted }
    }

    /// The open cell nearest to `cell` in a straight line, if the map has one.
    pub fn nearest_open(&self, cell: Cell) -> Option<Cell> {
        self.nearest(cell, |cell| self.ground(cell).is_open())
    }

    pub(crate) fn layout(&self) -> &Layout {
        &self.layout
    }

    pub(super) fn jumps(&self) -> &Jumps {
        self.jumps.get_or_init(|| Jumps::new(self))
    }

    pub(super) fn has_arrows(&self) -> bool {
        self.arrows > 0
    }

    pub(super) fn has_jumps(&self) -> bool {
        self.jumps.get().is_some()
    }

    fn regions(&self) -> &Regions {
        self.regions.get_or_init(|| Regions::new(&self.layout, &self.ground))
    }

    /// Builds the jump tables and regions now, so that the first search need not wait for them.
    pub(super) fn prepare_tables(&self) {
        self.jumps();
        self.regions();
    }

    /// The bytes that the grid and its tables hold.
    pub(crate) fn memory(&self) -> usize {
        let own =
            size_of_val(&*self.ground) + size_of_val(&*self.steps) + size_of_val(&*self.walls) + self.see_through.len();
        let tables = self.jumps.get().map_or(0, Jumps::memory) + self.regions.get().map_or(0, Regions::memory);
        own + tables + self.penalties.memory() + self.ideal.memory() + self.landmarks.memory()
    }

    /// The 3 x 3 block round a cell of the map.
    #[inline]
    fn patch(&self, id: CellId) -> Patch {
        let row = |way| self.row_of_three(self.layout.step(id, way));
        let (above, level, below) = (row(Direction::NorthWest), row(Direction::West), row(Direction::SouthWest));
        let around = [above[1], above[2], level[2], below[2], below[1], below[0], level[0], above[0]];
        Patch { centre: level[1], around }
    }

    pub(super) fn ground_at(&self, id: CellId) -> Ground {
        self.ground[id as usize]
    }

    pub(super) fn row_of_three(&self, leftmost: CellId) -> &[Ground] {
        &self.ground[leftmost as usize..][..3]
    }

    pub(crate) fn steps_from(&self, id: CellId) -> Directions {
        self.steps[id as usize]
    }

    pub(crate) fn walls_around(&self, id: CellId) -> Directions {
        self.walls[id as usize]
    }

    /// The cost of half a tile of the cheapest ground on the map.
    pub(crate) fn cheapest_half_tile(&self) -> Cost {
        self.cost_counts.first_key_value().map_or(0, |(&cost, _)| cost)
    }

    /// The cost of `count` steps from `from` to `to`, where every cell after the first has the ground of `to`.
    pub(crate) fn span_cost(&self, from: CellId, to: CellId, way: Direction, count: u32) -> Cost {
        self.ground_at(from).half_step(way) + self.ground_at(to).half_step(way) * Cost::from(2 * count - 1)
    }

    /// The cell nearest to `centre` that `accept` takes. Ties go to the first in reading order.
    pub(crate) fn nearest(&self, centre: Cell, accept: impl Fn(Cell) -> bool) -> Option<Cell> {
        let last = Cell::new(self.width() as i32 - 1, self.height() as i32 - 1);
        let centre = Cell::new(centre.x.clamp(0, last.x), centre.y.clamp(0, last.y));
        let mut reach = 1;
        loop {
            let low = Cell::new((centre.x - reach).max(0), (centre.y - reach).max(0));
            let high = Cell::new((centre.x + reach).min(last.x), (centre.y + reach).min(last.y));
            let best = Cell::rectangle(low, high)
                .filter(|&cell| accept(cell))
                .min_by_key(|cell| cell.distance_squared(centre));
            let nothing_nearer_outside = best.is_some_and(|b| b.distance_squared(centre) <= i64::from(reach).pow(2));
            if nothing_nearer_outside || reach > last.x.max(last.y) {
                return best;
            }
            reach *= 2;
        }
    }
}

/// Serde for a table that may not have been built yet.
mod once {
    use super::{Deserialize, OnceLock, Serialize};

    pub fn serialize<T: Serialize, S: serde::Serializer>(table: &OnceLock<T>, to: S) -> Result<S::Ok, S::Error> {
        table.get().serialize(to)
    }

    pub fn deserialize<'de, T: Deserialize<'de>, D: serde::Deserializer<'de>>(
        from: D,
    ) -> Result<OnceLock<T>, D::Error> {
        Ok(Option::<T>::deserialize(from)?.map(OnceLock::from).unwrap_or_default())
    }
}
