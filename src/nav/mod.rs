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

mod cache;
mod field;
mod geometry;
pub(crate) mod grid;
mod line;
mod mover;
mod pathfinder;
mod planner;
pub(crate) mod route;
pub(crate) mod search;
#[cfg(test)]
pub(crate) mod testing;
#[cfg(test)]
mod tests;

/// A position in tiles: the same type as Bevy's.
#[doc(no_inline)]
pub use glam::Vec2;
pub use {
    geometry::cell::Cell,
    grid::{
        Grid, GridBuilder, GridError, Movement, Portal,
        ground::{Arrow, Ground},
        kind::{Hazard, Kind, Terrain},
    },
    line::{CLEARANCE, Line, Waypoint},
    pathfinder::{
        Pathfinder,
        navigator::Navigator,
        question::Question,
        request::{Algorithm, Answer, NoRoute, Request, Source},
    },
    planner::{AgentId, AgentState, Destination, NavSettings, NavStats, Planner, Priority, Stride, Task, Trip},
    route::Route,
    search::goals::Goals,
};

use route::{chain::Chain, pool::Pool, stretch::Stretch, tail::Tail};
pub(crate) use {
    field::FieldsAcrossMaps,
    geometry::{
        area::Area,
        direction::{Direction, Directions},
    },
    grid::{
        SavedGrid,
        cost::{self, Cost},
        edit::Edit,
        is_view_clear,
    },
    line::pieces,
    mover::{Body, BodyId, Conduct, Crossing, MapPlanner, Maps, Mover, Piles, Place, Steering},
    pathfinder::router::Router,
    planner::{Course, Host, LastAnswer, Phase, Reason, Restart, SavedPlanner, Unchecked, Walker},
    search::{Observer, Search, SearchEvent, Trace, estimate::Estimate},
};
