//! Kinds of walker. Each has a grid of its own, so every search, cache and line serves it unchanged.

use std::ops::RangeInclusive;

#[cfg(feature = "plugin")]
use bevy::prelude::*;

use crate::nav::{Cell, Ground};

/// What a tile is made of, such as water or forest, by numbers or symbols of your choice. In Bevy, put it on the tile.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
#[cfg_attr(
    feature = "plugin",
    derive(Component, Reflect),
    component(immutable),
    reflect(Component, Default, Hash, PartialEq)
)]
pub struct Terrain(pub u32);

impl From<char> for Terrain {
    fn from(symbol: char) -> Self {
        Self(symbol.into())
    }
}

/// What a penalty stands for, such as fire or the enemy's archers, by numbers or symbols of your choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "plugin", derive(Reflect))]
pub struct Hazard(pub u32);

impl From<char> for Hazard {
    fn from(symbol: char) -> Self {
        Self(symbol.into())
    }
}

/// A size of walker, with its own costs and fears. It stands on a *place*: the square of cells whose top left
/// is the place's cell. On its grid, cells are places. In Bevy, put it on the agent.
///
/// ```
/// use escort::nav::{Cell, Grid, Ground, Kind, Navigator, Terrain};
///
/// let rows = ["..WWWW..", "..WWWW.."];
/// let tile = |cell: Cell| {
///     let symbol = char::from(*rows.get(cell.y as usize)?.as_bytes().get(cell.x as usize)?);
///     Some((if symbol == '.' { Ground::GRASS } else { Ground::WALL }, Terrain::from(symbol)))
/// };
/// let hippo = Kind::sized(2).unwrap().with('W', Ground::GRASS);
/// let grid = Grid::builder(8, 2).build(|place| hippo.place(place, tile))?;
/// assert_eq!(Navigator::new(grid).route(Cell::new(0, 0), Cell::new(6, 0)).unwrap().cost(), 6.0);
/// # Ok::<(), escort::nav::GridError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "plugin", derive(Component, Reflect), component(immutable), reflect(Component, Default))]
pub struct Kind {
    size: u32,
    /// Sorted by terrain. Not a map, since reflection cannot copy one with such keys.
    grounds: Vec<(Terrain, Ground)>,
    /// Sorted.
    #[serde(default)]
    pub(crate) fears: Vec<Hazard>,
}

impl Default for Kind {
    /// One tile wide, and at the map's own costs.
    fn default() -> Self {
        Self { size: 1, grounds: Vec::new(), fears: Vec::new() }
    }
}

impl Kind {
    /// The sizes that a kind may have, in tiles a side.
    pub const SIZES: RangeInclusive<u32> = 1..=8;

    /// A kind of this size at the map's own costs, or `None` if that is outside [`Self::SIZES`].
    pub fn sized(size: u32) -> Option<Self> {
        Self::SIZES.contains(&size).then(|| Self { size, ..Self::default() })
    }

    /// The same kind, treating `terrain` as `ground`; [`Ground::WALL`] forbids the terrain. A tile's arrow still holds.
    #[must_use]
    pub fn with(mut self, terrain: impl Into<Terrain>, ground: Ground) -> Self {
        let terrain = terrain.into();
        self.grounds.retain(|listed| listed.0 != terrain);
        self.grounds.insert(self.grounds.partition_point(|listed| listed.0 < terrain), (terrain, ground));
        self
    }

    /// The same kind, whose routes also pay the plugin's penalties for this hazard.
    #[must_use]
    pub fn fearing(mut self, hazard: impl Into<Hazard>) -> Self {
        self.fears.push(hazard.into());
        self.fears.sort_unstable();
        self.fears.dedup();
        self
    }

    fn listed(&self, terrain: Terrain) -> Option<Ground> {
        self.grounds.binary_search_by_key(&terrain, |listed| listed.0).ok().map(|index| self.grounds[index].1)
    }

    /// The same costs, one tile wide.
    pub(crate) fn shrunk(&self) -> Self {
        Self { size: 1, ..self.clone() }
    }

    /// The side of the square that a walker of this kind covers, in tiles.
    pub fn size(&self) -> u32 {
        self.size
    }

    /// How far right, and how far down, a walker's middle is from its place.
    pub fn to_middle(&self) -> f32 {
        (self.size as f32 - 1.0) / 2.0
    }

    pub(crate) fn is_plain(&self) -> bool {
        *self == Self::default()
    }

    /// The ground of a place: the dearest of its tiles, with their arrow. It is a wall if one of them is
    /// closed to this kind or missing, or if their arrows differ.
    pub fn place(&self, place: Cell, tile_at: impl Fn(Cell) -> Option<(Ground, Terrain)>) -> Ground {
        let covered = self.square(place, 1).map(|cell| tile_at(cell).map_or(Ground::WALL, |tile| self.ground_of(tile)));
        covered.reduce(Ground::hardest_with).unwrap_or(Ground::WALL)
    }

    fn ground_of(&self, (ground, terrain): (Ground, Terrain)) -> Ground {
        let own = self.listed(terrain).unwrap_or(ground);
        ground.arrow().map_or(own, |arrow| own.one_way(arrow))
    }

    /// A tile with `overlay` laid on it. An overlay counts only if this kind lists it, and never opens the tile.
    #[cfg(feature = "plugin")]
    pub(crate) fn overlaid(&self, tile: (Ground, Terrain), overlay: Terrain) -> (Ground, Terrain) {
        if self.listed(overlay).is_some() && self.ground_of(tile).is_open() { (tile.0, overlay) } else { tile }
    }

    /// The places that cover a cell, and so may change with it. Some may be off the map.
    pub fn places_over(&self, cell: Cell) -> impl Iterator<Item = Cell> + use<> {
        self.square(cell, -1)
    }

    /// The cells that a walker of this kind covers from a place.
    pub(crate) fn cells_under(&self, place: Cell) -> impl Iterator<Item = Cell> + use<> {
        self.square(place, 1)
    }

    fn square(&self, corner: Cell, sign: i32) -> impl Iterator<Item = Cell> + use<> {
        let far = |near: i32| near.saturating_add(sign * (self.size as i32 - 1));
        Cell::rectangle(corner, Cell::new(far(corner.x), far(corner.y)))
    }
}
