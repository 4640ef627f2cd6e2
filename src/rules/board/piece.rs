//! What the player can place.

use serde::{Deserialize, Serialize};

use crate::{level::Level, nav::Arrow};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Piece {
    Barricade,
    Road,
    Sign(Arrow),
    /// Two stones make a portal.
    Stone,
}

/// A piece as the stock counts it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub(crate) enum PieceKind {
    Barricade,
    Road,
    Sign,
    Stone,
    /// An order to an escort, which is spent and never lies on the map.
    Order,
}

impl PieceKind {
    pub const ALL: [Self; 5] = [Self::Barricade, Self::Road, Self::Sign, Self::Stone, Self::Order];

    /// How many pieces of this kind the level gives the player, or `None` if there is no limit.
    pub fn given_in(self, level: &Level) -> Option<u32> {
        match self {
            Self::Barricade => level.stock.map(|stock| stock.barricades),
            Self::Road => level.stock.map(|stock| stock.roads),
            Self::Sign => level.stock.map(|stock| stock.signs),
            Self::Stone => level.stock.map(|stock| stock.stones),
            Self::Order => level.orders(),
        }
    }
}

impl Piece {
    pub fn kind(self) -> PieceKind {
        match self {
            Self::Barricade => PieceKind::Barricade,
            Self::Road => PieceKind::Road,
            Self::Sign(_) => PieceKind::Sign,
            Self::Stone => PieceKind::Stone,
        }
    }
}
