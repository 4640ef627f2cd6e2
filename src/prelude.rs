//! What most programs need: `use escort::prelude::*`.

#[doc(no_inline)]
pub use crate::nav::{
    AgentState, Arrow, Cell, Destination, Goals, Ground, Hazard, Kind, Movement, Navigator, NoRoute, Portal, Question,
    Terrain,
};
#[cfg(feature = "debug_draw")]
#[doc(no_inline)]
pub use crate::plugin::NavDebugPlugin;
#[cfg(feature = "plugin")]
#[doc(no_inline)]
pub use crate::plugin::{
    Agent, Arrived, Blocked, ChangedMap, DesiredVelocity, Displaced, Follows, InSnapshot, Journey, LayerOf, LeaderLost,
    MapFrame, MapPortal, NavMap, NavPlugin, NavSettings, NavSystems, NavTilemap, OnMap, Penalty, Position,
    RouteChanged, RouteFailed, Snapshot, SnapshotApp, Solid, Target, TargetLost, TargetSet, TileGround,
};
