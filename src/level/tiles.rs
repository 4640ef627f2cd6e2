//! What the map's symbols mean.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::nav::{Arrow, Ground};

/// How a tile is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Look {
    Grass,
    Road,
    Sand,
    Marsh,
    Wheat,
    Scrub,
    Bridge,
    // A level's `terrain` may not use the looks below, so serde skips them.
    #[serde(skip)]
    OneWay,
    #[serde(skip)]
    Wall,
    #[serde(skip)]
    Forest,
    #[serde(skip)]
    Water,
    #[serde(skip)]
    Mountain,
    #[serde(skip)]
    House,
    #[serde(skip)]
    Boulders,
}

impl Look {
    pub fn name(self) -> &'static str {
        match self {
            Self::Grass => "grass",
            Self::Road => "road",
            Self::Sand => "sand",
            Self::Marsh => "marsh",
            Self::Wheat => "wheat",
            Self::Scrub => "scrub",
            Self::Bridge => "bridge",
            Self::OneWay => "one-way",
            Self::Wall => "wall",
            Self::Forest => "forest",
            Self::Water => "water",
            Self::Mountain => "mountain",
            Self::House => "house",
            Self::Boulders => "boulders",
        }
    }

    pub fn blocks_sight(self) -> bool {
        matches!(self, Self::Wall | Self::Forest | Self::Mountain | Self::House | Self::Boulders)
    }
}

/// An entry of the level's `terrain` table.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Terrain {
    pub cost: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub look: Option<Look>,
    /// Whether the player is kept from building on this terrain.
    #[serde(default, skip_serializing_if = "super::game_fields::is_default")]
    pub stony: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Tile {
    pub ground: Ground,
    pub look: Look,
}

impl Tile {
    pub const fn solid(look: Look) -> Self {
        Self { ground: Ground::WALL, look }
    }
}

/// The one-way symbols, in the order of [`Arrow::ALL`].
const ARROWS: [char; 4] = ['^', '>', 'v', '<'];

const OPEN: [(char, f64, Look); 5] = [
    ('.', 1.0, Look::Grass),
    ('=', 0.5, Look::Road),
    (':', 2.0, Look::Sand),
    ('~', 4.0, Look::Marsh),
    ('+', 0.5, Look::Bridge),
];

const SOLID: [(char, Look); 6] = [
    ('#', Look::Wall),
    ('T', Look::Forest),
    ('W', Look::Water),
    ('M', Look::Mountain),
    ('H', Look::House),
    ('R', Look::Boulders),
];

/// Every symbol that one level knows.
#[derive(Clone)]
pub(crate) struct Legend {
    tiles: BTreeMap<char, Tile>,
    /// The tiles of the ASCII symbols, by code, so that a large map is read quickly.
    ascii: Box<[Option<Tile>; 128]>,
}

impl Legend {
    pub(super) fn new(terrain: &BTreeMap<char, Terrain>) -> Self {
        // A cost out of range is reported by the checks, which use this legend to find more.
        let open = |cost| Ground::with_cost(cost).unwrap_or(Ground::GRASS);
        let mut tiles = BTreeMap::new();
        tiles.extend(OPEN.map(|(symbol, cost, look)| (symbol, Tile { ground: open(cost), look })));
        tiles.extend(SOLID.map(|(symbol, look)| (symbol, Tile::solid(look))));
        for (symbol, arrow) in ARROWS.into_iter().zip(Arrow::ALL) {
            tiles.insert(symbol, Tile { ground: Ground::GRASS.one_way(arrow), look: Look::OneWay });
        }
        for (&symbol, entry) in terrain {
            let ground = open(entry.cost);
            let built_in = tiles.get(&symbol).copied().filter(|tile| tile.ground.is_open());
            let by_cost = if entry.cost < 1.0 { Look::Road } else { Look::Scrub };
            let tile = match built_in.and_then(|tile| tile.ground.arrow()) {
                Some(arrow) => Tile { ground: ground.one_way(arrow), look: Look::OneWay },
                None => Tile { ground, look: entry.look.or(built_in.map(|tile| tile.look)).unwrap_or(by_cost) },
            };
            tiles.insert(symbol, tile);
        }
        let ascii = Box::new(std::array::from_fn(|code| tiles.get(&char::from(code as u8)).copied()));
        Self { tiles, ascii }
    }

    #[inline]
    pub fn get(&self, symbol: char) -> Option<Tile> {
        self.ascii.get(symbol as usize).copied().unwrap_or_else(|| self.tiles.get(&symbol).copied())
    }

    /// The tile for a symbol. A symbol that is missing or unknown is a wall.
    pub fn tile(&self, symbol: Option<char>) -> Tile {
        symbol.and_then(|symbol| self.get(symbol)).unwrap_or(Tile::solid(Look::Wall))
    }

    pub fn ground(&self, symbol: Option<char>) -> Ground {
        self.tile(symbol).ground
    }

    pub fn road(&self) -> Tile {
        self.tile(Some('='))
    }

    pub fn iter(&self) -> impl Iterator<Item = (char, Tile)> {
        self.tiles.iter().map(|(&symbol, &tile)| (symbol, tile))
    }

    /// The symbols, for a message.
    pub fn listing(&self) -> String {
        self.tiles.keys().map(char::to_string).collect::<Vec<_>>().join(" ")
    }
}
