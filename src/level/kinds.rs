//! A level's kinds of walker, and the map as each sees it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Convoy, Legend, Level, bounded::distinct_keys};
use crate::nav::{Cell, Grid, Ground, Kind, Terrain};

/// An entry of the level's `kinds` table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct KindEntry {
    pub size: u32,
    #[serde(deserialize_with = "distinct_keys", skip_serializing_if = "BTreeMap::is_empty")]
    pub costs: BTreeMap<char, f64>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub avoids: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub look: Option<Vehicle>,
}

/// How a convoy is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Vehicle {
    Cart,
    Wagon,
    Mule,
    Barge,
    /// The King himself, on foot.
    King,
}

impl Default for KindEntry {
    fn default() -> Self {
        Self { size: 1, costs: BTreeMap::new(), avoids: String::new(), look: None }
    }
}

impl KindEntry {
    /// The entry as a `Kind`. Values that are out of range are left out, and the checks report them.
    pub fn kind(&self) -> Kind {
        let costs = self.costs.iter().filter_map(|(&symbol, &cost)| Some((symbol, Ground::with_cost(cost)?)));
        let grounds = costs.chain(self.avoids.chars().map(|symbol| (symbol, Ground::WALL)));
        grounds.fold(Kind::sized(self.size).unwrap_or_default(), |kind, (symbol, ground)| kind.with(symbol, ground))
    }
}

/// The map's tiles as the level starts, from which any kind's places follow.
pub(crate) struct Tiles {
    rows: Vec<Vec<(Ground, Terrain)>>,
}

impl Tiles {
    pub fn of(level: &Level) -> Self {
        let legend = level.legend();
        let row = |row: &Vec<char>| row.iter().map(|&symbol| (legend.ground(Some(symbol)), symbol.into())).collect();
        let mut tiles = Self { rows: level.map.rows.iter().map(row).collect() };
        level.gates.iter().filter(|gate| !gate.open).for_each(|gate| tiles.set(gate.at, '#', Ground::WALL));
        tiles
    }

    pub fn set(&mut self, cell: Cell, symbol: char, ground: Ground) {
        if let Some(tile) = self.rows.get_mut(cell.y as usize).and_then(|row| row.get_mut(cell.x as usize)) {
            *tile = (ground, symbol.into());
        }
    }

    pub fn place(&self, kind: &Kind, place: Cell) -> Ground {
        kind.place(place, |cell| self.rows.get(cell.y as usize)?.get(cell.x as usize).copied())
    }
}

impl Level {
    /// The kind with this name, or the plain kind if the name is `None` or unknown.
    pub fn kind(&self, name: Option<&String>) -> Kind {
        name.and_then(|name| self.kinds.get(name)).map(KindEntry::kind).unwrap_or_default()
    }

    pub fn vehicle(&self, convoy: &Convoy) -> Vehicle {
        let entry = convoy.kind.as_ref().and_then(|name| self.kinds.get(name));
        entry.map_or(Vehicle::Cart, |kind| {
            kind.look.unwrap_or(if kind.size > 1 { Vehicle::Wagon } else { Vehicle::Cart })
        })
    }

    /// The ground of one of a kind's places as the map is drawn, with every gate open.
    pub fn drawn_place(&self, legend: &Legend, kind: &Kind, place: Cell) -> Ground {
        kind.place(place, |cell| self.map.get(cell).map(|symbol| (legend.ground(Some(symbol)), symbol.into())))
    }

    /// Like [`Self::grid`], with a cell for each of a kind's places.
    pub fn grid_for(&self, kind: &Kind) -> Grid {
        let tiles = Tiles::of(self);
        self.grid_of(|place| tiles.place(kind, place))
    }
}
