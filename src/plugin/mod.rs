//! Navigation for any Bevy game with square or diamond isometric `bevy_ecs_tilemap` maps.
//!
//! Add [`NavPlugin`], put [`NavTilemap`] on the tilemap and [`TileGround`] on the tiles that are not
//! plain grass, and give an [`Agent`] a [`Destination`]. To change the map, insert another
//! `TileGround`: the agents that it affects find new routes by themselves.
//!
//! It is an adapter round a [`Planner`](crate::nav::Planner) for each map and kind. Each tick, data goes one way:
//!
//! ```text
//! tiles, agents, destinations -> planner -> journeys -> movement -> transforms
//! ```

mod agents;
#[cfg(feature = "debug_draw")]
mod debug_draw;
mod maps;
mod movement;
mod profile;
mod snapshot;
mod targets;
#[cfg(test)]
mod tests;

use bevy::{
    ecs::schedule::{InternedScheduleLabel, ScheduleLabel, SingleThreadedExecutor},
    prelude::*,
};

use crate::nav::{Kind, Phase, Terrain};
use profile::{Laps, lap};

pub use crate::nav::{AgentState, Destination, NavSettings, NavStats, Priority};
pub use agents::agent::{Agent, Arrived, DesiredVelocity, Displaced, OnMap, Position, RouteChanged, RouteFailed};
pub use agents::journey::Journey;
#[cfg(feature = "debug_draw")]
pub use debug_draw::{NavDebugPlugin, NavGizmos};
pub use maps::frame::{Frame, MapFrame};
pub use maps::grid::NavGrid;
pub use maps::map::{NavMap, NotOneMap};
pub use maps::penalty::Penalty;
pub use maps::tilemap::{BlocksSight, LayerOf, Layers, MapError, MapRefused, NavTilemap, SeeThrough, TileGround};
pub use movement::formation::{Followers, Follows, LeaderLost};
pub use movement::solid::{Blocked, NavTeam, Solid};
pub use snapshot::{InSnapshot, Snapshot, SnapshotApp, SnapshotError};
pub use targets::{ChangedMap, Itinerary, MapPortal, Target, TargetLost, TargetSet};

use {
    agents::{agent, budget, input, journey, plan},
    maps::{frame, grid_sync, map, new_grids, penalty},
    movement::{formation, separation, solid, transforms, walk},
    snapshot::saved_maps,
};
pub(crate) use {
    agents::{agent::SearchTrace, budget::BudgetForEachGrid},
    maps::{map::Membership, tilemap::tile_pos},
    movement::idle_ticks::{AfterWalking, IdleTicks},
    profile::Profile,
    snapshot::Registration,
};

/// Keeps a [`NavMap`] in step with the tilemaps, and routes and moves every [`Agent`].
pub struct NavPlugin {
    schedule: InternedScheduleLabel,
}

impl NavPlugin {
    /// Runs in a schedule of your choice. The default is `FixedUpdate`, where results are the same
    /// on every run and transforms are interpolated between ticks.
    pub fn in_schedule(schedule: impl ScheduleLabel) -> Self {
        Self { schedule: schedule.intern() }
    }
}

impl Default for NavPlugin {
    fn default() -> Self {
        Self::in_schedule(FixedUpdate)
    }
}

/// The plugin's systems, to order your own against.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum NavSystems {
    /// Reads changed tiles and destinations, and answers requests. Make your changes before this set.
    Plan,
    /// Moves agents, after `Plan`.
    Move,
    /// Writes agents' `Transform`s, in `PostUpdate`.
    Draw,
}

/// Marks a world that is never drawn, and is one of several that are played at once. Such a world skips separation and
/// keeps to one thread, neither of which changes the simulation.
#[derive(Resource)]
pub(crate) struct Background;

/// A schedule of its own, so that [`replan`] can run it between ticks.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Planning;

/// Does what [`NavSystems::Plan`] does, now. A paused game can call it to show new routes.
pub fn replan(world: &mut World) {
    world.run_schedule(Planning);
}

impl Plugin for NavPlugin {
    fn build(&self, app: &mut App) {
        let has_map = |map: Res<NavMap>| map.is_ready();
        let mut planning = Schedule::new(Planning);
        planning.configure_sets(Laps.run_if(resource_exists::<Profile>));
        // The stages are a chain; the parallel work is inside them.
        planning.set_executor(SingleThreadedExecutor::new()).add_systems(
            (
                lap(None),
                budget::renew,
                map::adopt_pins,
                frame::place_maps,
                grid_sync::read_tilemaps,
                input::place_newcomers,
                penalty::lay_penalties,
                new_grids::go_on_building,
                lap(Some(Phase::GridSync)),
                formation::follow_to_other_maps.run_if(|map: Res<NavMap>| map.maps.len() > 1),
                targets::systems(),
                input::read_agents,
                solid::add_bodies.run_if(any_with_component::<Solid>),
                (plan::plan, plan::write_journeys).chain_ignore_deferred().run_if(has_map),
                lap(Some(Phase::Smoothing)),
            )
                .chain(),
        );
        let movement = (
            lap(None),
            formation::keep_formation,
            targets::set_paces.run_if(any_with_component::<Target>),
            (
                walk::walk,
                solid::walk.run_if(any_with_component::<Solid>),
                walk::report_arrivals,
                plan::write_journeys,
                targets::wait_at_exits.run_if(any_with_component::<Target>),
            )
                .chain_ignore_deferred(),
            targets::go_on_to_next_stops.run_if(any_with_component::<Itinerary>),
            formation::lay_trails,
            transforms::write_velocities.run_if(any_with_component::<DesiredVelocity>),
            lap(Some(Phase::Movement)),
            separation::keep_apart.run_if(not(resource_exists::<Background>)),
            lap(Some(Phase::Separation)),
        );
        let interpolate = self.schedule == FixedUpdate.intern();

        app.add_plugins((snapshot::plugin, frame::plugin, grid_sync::plugin, saved_maps::plugin, agent::plugin))
            .add_plugins((input::plugin, journey::plugin, formation::plugin, targets::plugin, transforms::plugin))
            .add_plugins((solid::plugin, penalty::plugin))
            .init_resource::<walk::Arrivals>()
            .add_plugins(Registration::resource::<NavSettings>("settings").readable())
            .add_plugins(Registration::resource::<NavStats>("stats").readable().unhashed(|stats| *stats = default()))
            .init_resource::<NavSettings>()
            .init_resource::<NavStats>()
            .add_schedule(planning)
            .configure_sets(
                self.schedule,
                AfterWalking.after(solid::walk).before(walk::report_arrivals).in_set(NavSystems::Move),
            )
            .configure_sets(self.schedule, Laps.run_if(resource_exists::<Profile>))
            .configure_sets(PostUpdate, Laps.run_if(resource_exists::<Profile>))
            .configure_sets(self.schedule, (NavSystems::Plan, NavSystems::Move.run_if(has_map)).chain())
            .configure_sets(PostUpdate, NavSystems::Draw.after(NavSystems::Move).before(TransformSystems::Propagate))
            .add_systems(self.schedule, (replan.in_set(NavSystems::Plan), movement.chain().in_set(NavSystems::Move)))
            .add_systems(
                PostUpdate,
                (lap(None), frame::place_maps, transforms::write_transforms(interpolate), lap(Some(Phase::Transforms)))
                    .chain()
                    .in_set(NavSystems::Draw),
            );
        // Nothing in the browser build uses reflection, and the registrations would add to its download.
        if !cfg!(feature = "web") {
            register_types(app);
        }
    }
}

fn register_types(app: &mut App) {
    app.register_type::<(Agent, Position, Journey, Destination, Target, DesiredVelocity, Kind, OnMap, Follows, Followers)>()
        .register_type::<(NavTilemap, LayerOf, Layers, TileGround, Terrain, NavSettings, NavStats)>()
        .register_type::<(Solid, NavTeam, Penalty, MapPortal, Itinerary, SeeThrough, BlocksSight)>();
}
