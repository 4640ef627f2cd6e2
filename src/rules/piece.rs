//! What the player can place.

use serde::{Deserialize, Serialize};

use crate::{level::Level, nav::Arrow};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Piece {
    Barricade,
    Road,
    Sign(Arrow),
    /// Two make a portal.
    Stone,
}

/// A piece as the stock counts it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PieceKind {
    Barricade,
    Road,
    Sign,
    Stone,
}

impl PieceKind {
    pub const ALL: [Self; 4] = [Self::Barricade, Self::Road, Self::Sign, Self::Stone];

    /// How many the level gives the player, or `None` if there is no limit.
    pub fn given_in(self, level: &Level) -> Option<u32> {
        level.stock.map(|stock| match self {
            Self::Barricade => stock.barricades,
            Self::Road => stock.roads,
            Self::Sign => stock.signs,
            Self::Stone => stock.stones,
        })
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
