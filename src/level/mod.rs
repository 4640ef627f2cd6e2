//! Level files: reading, checking, writing and generating them. No Bevy.
//!
//! ```no_run
//! let grid = escort::level::read_grid("levels/ford.ron")?;
//! let navigator = escort::nav::Navigator::new(grid);
//! # Ok::<(), escort::level::Report>(())
//! ```

mod bounded;
pub(crate) mod builtin;
mod campaign;
mod challenge;
mod check;
mod format;
mod game_fields;
pub(crate) mod generate;
pub(crate) mod import;
mod kinds;
pub(crate) mod limits;
mod link;
mod map;
mod patch;
mod read;
mod report;
mod source;
mod syntax;
#[cfg(test)]
mod tests;
mod tiles;
pub(crate) mod write;

pub use read::read_grid;
pub use report::Report;

pub(crate) use {
    campaign::Campaign,
    challenge::{Challenge, Means},
    check::{Problem, Step},
    format::Level,
    game_fields::{
        Convoy, Crowd, Cycle, Event, Gate, Goal, Occurrence, Part, Patrol, Stock, Townsfolk, Trigger, Tuning, legs,
    },
    kinds::{KindEntry, Tiles, Vehicle},
    link::Link,
    map::Map,
    patch::{patched, reframed},
    read::{Document, Form, TextStyle, moving_ai_block},
    report::{Message, Severity, printable},
    source::{MAX_PLAYED_SIDE, Source},
    tiles::{Legend, Look, Terrain, Tile},
};
