//! What most programs need: `use escort::prelude::*`.

#[doc(no_inline)]
pub use crate::nav::{
    AgentState, Arrow, Cell, Destination, Ground, Kind, Movement, Navigator, NoRoute, Portal, Question, Terrain,
};
#[cfg(feature = "debug_draw")]
#[doc(no_inline)]
pub use crate::plugin::NavDebugPlugin;
#[cfg(feature = "plugin")]
#[doc(no_inline)]
pub use crate::plugin::{
    Agent, Arrived, DesiredVelocity, Follows, Journey, LayerOf, MapFrame, NavMap, NavPlugin, NavSettings, NavSystems,
    NavTilemap, OnMap, Position, RouteChanged, RouteFailed, Target, TileGround,
};
