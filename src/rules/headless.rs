//! A run with no window, ticked as fast as it will go.

use std::sync::Arc;

use bevy::prelude::*;

use super::{Cart, Run, Stamped, follow, start, step};
use crate::{
    level::Level,
    plugin::{Journey, Unseen},
};

pub(crate) struct Simulation(World);

impl Simulation {
    pub fn new(level: impl Into<Arc<Level>>, plan: Vec<Stamped>) -> Self {
        let mut app = App::new();
        app.add_plugins(super::plugin).init_resource::<Time>();
        let mut world = std::mem::take(app.world_mut());
        start(&mut world, level.into());
        follow(&mut world, plan);
        Self(world)
    }

    /// One that only its outcome is wanted of, with no plan yet.
    pub fn unseen(level: Arc<Level>) -> Self {
        let mut simulation = Self::new(level, Vec::new());
        simulation.0.insert_resource(Unseen);
        simulation
    }

    pub fn world(&mut self) -> &mut World {
        &mut self.0
    }

    pub fn run(&self) -> &Run {
        self.0.resource()
    }

    pub fn tick(&mut self) {
        step(&mut self.0);
    }

    /// For each convoy that is still out with crates, its index and the seconds that it needs, if it has a way and is not held.
    pub fn times_to_go(&mut self) -> Vec<(usize, Option<f64>)> {
        let mut carts = self.0.query::<(&Cart, &Journey)>();
        let laden = carts.iter(&self.0).filter(|(cart, _)| cart.crates > 0);
        laden.map(|(cart, journey)| (cart.index, cart.time_to_go(self.run(), journey).filter(|_| !cart.held))).collect()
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
