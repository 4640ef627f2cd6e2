//! Exact pathfinding on a grid that changes. No Bevy, no files, no clock.
//!
//! Build a [`Grid`], hand it to a [`Navigator`], and ask for routes:
//!
//! ```
//! use escort::nav::{Cell, Grid, Ground, Navigator, NoRoute};
//!
//! let grid = Grid::builder(5, 1).build(|_| Ground::GRASS)?;
//! let mut navigator = Navigator::new(grid);
//! let (start, goal) = (Cell::new(0, 0), Cell::new(4, 0));
//! assert_eq!(navigator.route(start, goal)?.cost(), 4.0);
//!
//! navigator.set(Cell::new(2, 0), Ground::WALL);
//! assert_eq!(navigator.route(start, goal).err(), Some(NoRoute::Unreachable));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! To keep many agents on their way while the map changes, use a [`Planner`].

pub(crate) mod area;
mod cache;
mod cell;
mod chain;
pub(crate) mod cost;
pub(crate) mod direction;
mod edit;
pub(crate) mod estimate;
mod field;
mod goals;
pub(crate) mod grid;
mod ground;
mod kind;
mod line;
mod mover;
mod navigator;
mod pathfinder;
mod planner;
mod pool;
mod question;
mod request;
pub(crate) mod route;
mod router;
pub(crate) mod search;
mod stretch;
mod tail;
#[cfg(test)]
pub(crate) mod testing;
#[cfg(test)]
mod tests;

pub use cell::Cell;
/// A position in tiles: the same type as Bevy's.
#[doc(no_inline)]
pub use glam::Vec2;
pub use goals::Goals;
pub use grid::{Grid, GridBuilder, GridError, Movement, Portal};
pub use ground::{Arrow, Ground};
pub use kind::{Hazard, Kind, Terrain};
pub use line::{CLEARANCE, Line, Waypoint};
pub use navigator::Navigator;
pub use pathfinder::Pathfinder;
pub use planner::{AgentId, AgentState, Destination, NavSettings, NavStats, Planner, Priority, Stride, Task, Trip};
pub use question::Question;
pub use request::{Algorithm, Answer, NoRoute, Request, Source};
pub use route::Route;

pub(crate) use {
    edit::Edit,
    field::FieldsAcrossMaps,
    grid::{SavedGrid, is_view_clear},
    line::pieces,
    mover::{Body, BodyId, Conduct, Crossing, MapPlanner, Maps, Mover, Piles, Place, Steering},
    planner::{Host, LastAnswer, Phase, Plan, Reason, Restart, SavedPlanner, Unchecked, Walker},
    router::Router,
    search::{Observer, Search, SearchEvent, Trace},
};
