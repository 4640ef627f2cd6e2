//! A run with no window, ticked as fast as it will go.

use std::sync::Arc;

use bevy::prelude::*;

use super::skip::SkipTo;
use crate::{
    level::Level,
    plugin::{Background, Journey},
    rules::{Cart, PlayOn, Run, Stamped, follow, start, step, units::guards::Sketch},
};

pub(crate) struct Simulation(World);

impl Simulation {
    pub fn new(level: impl Into<Arc<Level>>, plan: Vec<Stamped>) -> Self {
        let mut simulation = Self::set_up(level.into(), |_| {});
        follow(&mut simulation.0, plan);
        simulation
    }

    /// A simulation for forecasts, with no plan yet. It skips quiet ticks, and plays on after a loss.
    pub fn background(level: Arc<Level>) -> Self {
        Self::set_up(level, |app| _ = app.insert_resource(Background).insert_resource(PlayOn))
    }

    /// Like [`Self::background`], far quicker, and only about right. See [`Sketch`].
    pub(in crate::rules) fn sketch(level: Arc<Level>) -> Self {
        Self::set_up(level, |app| _ = app.insert_resource(Background).insert_resource(PlayOn).insert_resource(Sketch))
    }

    fn set_up(level: Arc<Level>, mark: fn(&mut App)) -> Self {
        let mut app = App::new();
        mark(app.add_plugins(crate::rules::plugin).init_resource::<Time>());
        let mut world = std::mem::take(app.world_mut());
        start(&mut world, level);
        Self(world)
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

    /// Plays one tick and, in the background, the quiet ones that follow it, until the run has lasted `limit`.
    pub fn leap(&mut self, limit: u32) {
        if self.0.contains_resource::<Background>() {
            self.0.insert_resource(SkipTo(limit.saturating_sub(1)));
        }
        self.tick();
    }

    /// For each convoy that is still out with crates: its index, and the seconds that it needs to arrive. The seconds
    /// are `None` if the convoy is held or has no route.
    pub fn times_to_go(&mut self) -> Vec<(usize, Option<f64>)> {
        let mut carts = self.0.query::<(&Cart, &Journey)>();
        let laden = carts.iter(&self.0).filter(|(cart, _)| cart.crates > 0);
        laden.map(|(cart, journey)| (cart.index, cart.time_to_go(self.run(), journey).filter(|_| !cart.held))).collect()
    }

    /// Plays until the run is over or has lasted `limit` ticks.
    pub fn play_until(&mut self, limit: u32) {
        while self.run().outcome.is_none() && self.run().tick < limit {
            self.leap(limit);
        }
        // A recording that was saved while paused ends with the commands given since.
        crate::rules::run::command::play_script(self.world());
    }
}
