//! Navigation for any Bevy game with a square `bevy_ecs_tilemap` map.
//!
//! Add [`NavPlugin`], put [`NavTilemap`] on the tilemap and [`TileGround`] on the tiles that are not
//! plain grass, and give an [`Agent`] a [`Destination`]. To change the map, insert another
//! `TileGround`: the agents that it affects find new routes by themselves.
//!
//! Each tick, data goes one way:
//!
//! ```text
//! tiles -> grid -> stale routes -> queue -> cache, else search -> smoothing -> movement
//! ```

mod agent;
mod course;
mod formation;
mod frame;
mod journey;
mod map;
mod mend;
mod orders;
mod parallel;
mod profile;
mod queue;
mod review;
mod separation;
#[cfg(test)]
mod tests;
mod walk;

use bevy::{
    ecs::schedule::{InternedScheduleLabel, ScheduleLabel, SingleThreadedExecutor},
    prelude::*,
};

use profile::lap;

pub use agent::{Agent, AgentState, Arrived, Position, RouteFailed};
pub use formation::{Followers, Follows};
pub use frame::MapFrame;
pub use journey::{Journey, LastAnswer, Reason};
pub use map::{NavMap, NavTilemap, TileGround};
pub use orders::{Destination, Priority};
pub use queue::{NavSettings, NavStats};

#[cfg(feature = "window")]
pub(crate) use {
    frame::tile_pos,
    profile::{Phase, Profile},
    queue::SearchTrace,
    review::foresee,
};

/// Keeps a [`NavMap`] in step with the tilemap, and routes and moves every [`Agent`].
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
    /// Reads changed tiles and destinations, and answers requests. Change those before it.
    Plan,
    /// Moves agents, after `Plan`.
    Move,
    /// Writes agents' `Transform`s, in `PostUpdate`.
    Draw,
}

/// A schedule of its own, so that [`replan`] can run it between ticks.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Planning;

/// Does what [`NavSystems::Plan`] does, now. A paused game can call it to show new routes.
pub fn replan(world: &mut World) {
    world.run_schedule(Planning);
}

impl Plugin for NavPlugin {
    fn build(&self, app: &mut App) {
        let has_map = resource_exists::<NavMap>;
        let mut planning = Schedule::new(Planning);
        // The stages are a chain; the parallel work is inside `serve`.
        planning.set_executor(SingleThreadedExecutor::new()).add_systems(
            (
                lap(None),
                map::sync_grid,
                lap(Some(profile::Phase::GridSync)),
                (
                    agent::place_newcomers,
                    review::review_journeys,
                    orders::take_orders,
                    lap(Some(profile::Phase::Invalidation)),
                    queue::serve,
                    lap(Some(profile::Phase::Queue)),
                    mend::mend_lines,
                    lap(Some(profile::Phase::Detours)),
                    map::survey,
                    lap(Some(profile::Phase::Landmarks)),
                )
                    .chain()
                    .run_if(has_map),
            )
                .chain(),
        );
        let movement = (
            lap(None),
            formation::keep_formation,
            walk::walk,
            formation::lay_trails,
            separation::keep_apart,
            lap(Some(profile::Phase::Movement)),
        );
        let interpolate = self.schedule == FixedUpdate.intern();

        app.add_plugins((map::plugin, queue::plugin))
            .init_resource::<agent::Serials>()
            .add_schedule(planning)
            .configure_sets(self.schedule, (NavSystems::Plan, NavSystems::Move.run_if(has_map)).chain())
            .configure_sets(PostUpdate, NavSystems::Draw.after(NavSystems::Move).before(TransformSystems::Propagate))
            .add_systems(self.schedule, (replan.in_set(NavSystems::Plan), movement.chain().in_set(NavSystems::Move)))
            .add_systems(PostUpdate, frame::write_transforms(interpolate).in_set(NavSystems::Draw));
    }
}
