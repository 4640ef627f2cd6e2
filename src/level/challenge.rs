//! A second way to win a level, for a player who has found the first.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A condition to meet while delivering every crate. Par does not apply.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) enum Challenge {
    /// The last convoy arrives within this many seconds.
    HomeBy(f64),
    Without(Means),
    /// Every command is given before the start.
    AtStart,
    /// No band sees a cart.
    Unseen,
    /// Guards drive a band off.
    Rout,
}

/// A sort of command.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "window", derive(strum::VariantArray))]
pub(crate) enum Means {
    Barricades,
    Roads,
    Signs,
    Stones,
    Orders,
    Holds,
    Gates,
    Captain,
}

impl fmt::Display for Challenge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::HomeBy(seconds) => return write!(f, "All home by {seconds} s"),
            Self::Without(Means::Barricades) => "Place no barricade",
            Self::Without(Means::Roads) => "Lay no road",
            Self::Without(Means::Signs) => "Put up no sign",
            Self::Without(Means::Stones) => "Set no stone",
            Self::Without(Means::Orders) => "Give no guard an order",
            Self::Without(Means::Holds) => "Hold no cart",
            Self::Without(Means::Gates) => "Touch no gate",
            Self::Without(Means::Captain) => "Leave the captain be",
            Self::AtStart => "Do nothing after the start",
            Self::Unseen => "Let no cart be seen",
            Self::Rout => "Drive a band off",
        })
    }
}
