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
    Agent, Arrived, Blocked, BlocksSight, ChangedMap, DesiredVelocity, Displaced, Follows, InSnapshot, Itinerary,
    Journey, LayerOf, LeaderLost, MapFrame, MapPortal, NavMap, NavPlugin, NavSettings, NavSystems, NavTeam, NavTilemap,
    OnMap, Penalty, Position, RouteChanged, RouteFailed, SeeThrough, Snapshot, SnapshotApp, Solid, Target, TargetLost,
    TargetSet, TileGround,
};
