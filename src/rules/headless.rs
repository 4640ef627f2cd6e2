//! A run with no window, ticked as fast as it will go.

use std::sync::Arc;

use bevy::prelude::*;

use super::{Run, Stamped, start};
use crate::level::Level;

pub(crate) struct Simulation(App);

impl Simulation {
    pub fn new(level: Level, script: Vec<Stamped>) -> Self {
        let mut app = App::new();
        app.add_plugins(super::plugin).init_resource::<Time>();
        start(app.world_mut(), Arc::new(level), script);
        Self(app)
    }

    pub fn world(&mut self) -> &mut World {
        self.0.world_mut()
    }

    pub fn run(&self) -> &Run {
        self.0.world().resource()
    }

    pub fn tick(&mut self) {
        let world = self.world();
        let timestep = world.resource::<Time<Fixed>>().timestep();
        world.resource_mut::<Time>().advance_by(timestep);
        world.run_schedule(FixedUpdate);
    }

    /// Plays until the run is over or has lasted `limit` ticks.
    pub fn play_until(&mut self, limit: u32) {
        while self.run().outcome.is_none() && self.run().tick < limit {
            self.tick();
        }
        // A recording that was saved while paused ends with the commands given since.
        super::command::play_script(self.world());
    }
}
