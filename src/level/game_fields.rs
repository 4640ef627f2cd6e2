//! The game's part of a level: who is on the map, what they must do, and what happens to them.
//!
//! Times are in seconds, distances in tiles, and speeds in tiles of grass a second. Saved files
//! leave defaults out, so a default is part of the format and never changes.

use serde::{Deserialize, Serialize};

use super::{bounded::at_most, limits::MOST_STOPS};
use crate::nav::Cell;

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Goal {
    pub crates: u32,
    pub seconds: f64,
    /// The most pieces that still earn the third star.
    #[serde(default)]
    pub par: u32,
}

/// One step of a long level's solution.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Part {
    /// The convoy that the part brings home, counted from 0.
    pub convoy: usize,
    /// How many of the solution's commands the part takes, after those of the earlier parts.
    pub commands: usize,
    pub idea: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Stock {
    #[serde(skip_serializing_if = "is_default")]
    pub barricades: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub roads: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub signs: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub stones: u32,
    /// How many times an escort may be posted or handed over. Each counts as a piece.
    #[serde(skip_serializing_if = "is_default")]
    pub orders: u32,
    /// How many times a convoy may be held. `None` is no limit.
    #[serde(skip_serializing_if = "is_default")]
    pub holds: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Convoy {
    pub depot: Cell,
    /// The convoy's destination, if that is not the King.
    #[serde(default, skip_serializing_if = "is_default")]
    pub to: Option<Cell>,
    /// The convoy's deadline: its crates are forfeit if it arrives later.
    #[serde(default, skip_serializing_if = "is_default")]
    pub by: Option<f64>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub kind: Option<String>,
    #[serde(default)]
    pub leaves: f64,
    #[serde(default = "number::<3, _>")]
    pub crates: u32,
    #[serde(default = "number::<2, _>")]
    pub escorts: u32,
    #[serde(default = "number::<1, _>")]
    pub speed: f64,
}

fn number<const N: u8, T: From<u8>>() -> T {
    N.into()
}

impl Convoy {
    pub fn at(depot: Cell) -> Self {
        Self { depot, to: None, by: None, kind: None, leaves: 0.0, crates: 3, escorts: 2, speed: 1.0 }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Patrol {
    /// The patrol's stops, walked in a loop. The first is the camp.
    #[serde(deserialize_with = "at_most::<MOST_STOPS, _, _>")]
    pub stops: Vec<Cell>,
    #[serde(default = "number::<3, _>")]
    pub bandits: u32,
    #[serde(default = "number::<4, _>")]
    pub sight: f64,
    #[serde(default = "number::<1, _>")]
    pub speed: f64,
    /// How long the band lingers at each stop.
    #[serde(default = "number::<1, _>")]
    pub rest: f64,
    /// The time until which the band sleeps in camp.
    #[serde(default, skip_serializing_if = "is_default")]
    pub leaves: f64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub kind: Option<String>,
}

impl Patrol {
    pub fn at(camp: Cell) -> Self {
        Self { stops: vec![camp], bandits: 3, sight: 4.0, speed: 1.0, rest: 1.0, leaves: 0.0, kind: None }
    }
}

/// Solid people who walk from stop to stop for ever, and whom carts stop for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Townsfolk {
    #[serde(deserialize_with = "at_most::<MOST_STOPS, _, _>")]
    pub stops: Vec<Cell>,
    #[serde(default = "number::<20, _>")]
    pub people: u32,
    #[serde(default = "number::<1, _>")]
    pub speed: f64,
}

impl Townsfolk {
    pub fn at(stop: Cell) -> Self {
        Self { stops: vec![stop], people: 20, speed: 1.0 }
    }
}

/// The trips from each stop to the next, round the loop.
pub(crate) fn legs(stops: &[Cell]) -> impl Iterator<Item = (Cell, Cell)> {
    stops.iter().copied().zip(stops.iter().copied().cycle().skip(1))
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Gate {
    /// The name by which events refer to the gate.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: String,
    pub at: Cell,
    #[serde(default)]
    pub open: bool,
    /// The wait between one use by the player and the next.
    #[serde(default = "number::<3, _>")]
    pub cooldown: f64,
    /// Whether only events can open and shut the gate.
    #[serde(default, skip_serializing_if = "is_default")]
    pub locked: bool,
    /// A timetable on which the gate opens and shuts itself. The player cannot then work the gate.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cycle: Option<Cycle>,
}

impl Gate {
    pub fn at(at: Cell) -> Self {
        Self { name: String::new(), at, open: false, cooldown: 3.0, locked: false, cycle: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Cycle {
    pub open: f64,
    pub shut: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Event {
    /// What triggers the event. Without a trigger, only the clock does.
    #[serde(default, skip_serializing_if = "is_default")]
    pub when: Option<Trigger>,
    /// The event's delay, from the start of the level or from each time that it is triggered.
    #[serde(default)]
    pub at: f64,
    pub what: Occurrence,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) enum Trigger {
    /// A cart, a band or the captain steps on a cell that none of them was on.
    Plate { at: Cell },
    /// This convoy arrives. Convoys count from 0.
    Delivery { convoy: usize },
}

impl Event {
    pub fn plate(&self) -> Option<Cell> {
        if let Some(Trigger::Plate { at }) = self.when { Some(at) } else { None }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) enum Occurrence {
    /// Buries open ground under boulders.
    Landslide {
        from: Cell,
        to: Cell,
    },
    /// Drowns open ground.
    Flood {
        from: Cell,
        to: Cell,
    },
    /// Puts buried or drowned ground back as the map has it.
    Clear {
        from: Cell,
        to: Cell,
    },
    OpenGate(String),
    ShutGate(String),
}

impl Occurrence {
    /// Two opposite corners of the area that changes, or `None` for a gate's event.
    pub fn area(&self) -> Option<[Cell; 2]> {
        match *self {
            Self::Landslide { from, to } | Self::Flood { from, to } | Self::Clear { from, to } => Some([from, to]),
            Self::OpenGate(_) | Self::ShutGate(_) => None,
        }
    }

    pub fn gate(&self) -> Option<&str> {
        match self {
            Self::OpenGate(name) | Self::ShutGate(name) => Some(name),
            Self::Landslide { .. } | Self::Flood { .. } | Self::Clear { .. } => None,
        }
    }
}

/// Travellers who wander the map for ever, to show the pathfinder under load.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Crowd {
    pub agents: u32,
    /// Half of the travellers are always bound for one of this many cells.
    pub shared_goals: u32,
    pub speed: f64,
    /// Whether rocks keep falling on the travellers' ways, and being cleared.
    pub rocks: bool,
    pub seed: u64,
}

impl Default for Crowd {
    fn default() -> Self {
        Self { agents: 1000, shared_goals: 8, speed: 2.0, rocks: true, seed: 1 }
    }
}

/// The numbers behind the rules.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Tuning {
    /// An escort's speed, as a multiple of its cart's.
    pub escort_pace: f64,
    /// A chasing band's speed, as a multiple of its patrol's.
    pub chase_pace: f64,
    pub captain_speed: f64,
    /// How many escorts the captain is worth.
    pub captain_strength: u32,
    /// How near to a band a guard must be to count against it.
    pub guard_reach: f64,
    /// How long a robbery takes.
    pub robbery: f64,
    /// How long a band follows a cart that it no longer sees.
    pub patience: f64,
    /// How long a band stays in camp after a robbery or a fright.
    pub lie_low: f64,
    /// How long a band takes to break a piece that shuts it in.
    pub breaking: f64,
    /// How far apart the player's two stones may stand.
    #[serde(skip_serializing_if = "is::<8>")]
    pub stone_reach: f64,
    /// What bandits add to the cost of a tile for each posted guard who watches it.
    #[serde(skip_serializing_if = "is::<4>")]
    pub fear: f64,
    /// How long a band takes to drive a weaker guard from a post.
    #[serde(skip_serializing_if = "is::<3>")]
    pub forcing: f64,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            escort_pace: 2.5,
            chase_pace: 2.5,
            captain_speed: 2.5,
            captain_strength: 2,
            guard_reach: 2.5,
            robbery: 1.5,
            patience: 2.0,
            lie_low: 5.0,
            breaking: 4.0,
            stone_reach: 8.0,
            fear: 4.0,
            forcing: 3.0,
        }
    }
}

/// Whether a field is at its default, and so is not written: that would change the digests of levels older than it.
#[allow(clippy::trivially_copy_pass_by_ref, reason = "serde passes a reference")]
fn is<const DEFAULT: u8>(value: &f64) -> bool {
    value.to_bits() == f64::from(DEFAULT).to_bits()
}
