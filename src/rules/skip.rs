//! Skipping quiet ticks. Each rule's alarm says how long the rule will have nothing to do, and until the first alarm
//! rings, agents only walk. The result is the same as that of whole ticks.

use bevy::{
    ecs::system::{BoxedSystem, SystemState},
    prelude::*,
};

use super::{Board, Run, TICKS_PER_SECOND};
use crate::plugin::{Agent, IdleTicks};

/// While this resource exists, a tick may skip ahead through quiet ticks, up to the tick that it holds.
#[derive(Resource)]
pub(super) struct SkipTo(pub u32);

/// Each rule's alarm, with its last result. An alarm runs after a tick's walking, and returns the last tick that can be
/// walked to without running the rule's systems. It is asked again at that tick.
#[derive(Resource, Default)]
struct Alarms(Vec<(BoxedSystem<(), u32>, u32)>);

pub(super) trait AlarmApp {
    fn add_alarm<M>(&mut self, alarm: impl IntoSystem<(), u32, M>) -> &mut Self;
}

impl AlarmApp for App {
    fn add_alarm<M>(&mut self, alarm: impl IntoSystem<(), u32, M>) -> &mut Self {
        let mut alarm = Box::new(IntoSystem::into_system(alarm));
        alarm.initialize(self.world_mut());
        self.world_mut().get_resource_or_init::<Alarms>().0.push((alarm, 0));
        self
    }
}

/// The alarm for a rule that must run before the walking on each of these ticks.
pub(super) fn before(ticks: impl IntoIterator<Item = u32>) -> u32 {
    ticks.into_iter().min().map_or(u32::MAX, |tick| tick.saturating_sub(1))
}

impl Board {
    /// The ticks, at least one, that these agents need to close a gap between them on foot.
    pub(super) fn ticks_to_close<'a>(&self, gap: f32, agents: impl IntoIterator<Item = &'a Agent>) -> u32 {
        let speed: f32 = agents.into_iter().filter(|agent| !agent.held).map(|agent| agent.speed).sum();
        // The margin is for rounding.
        (((gap - 0.01) * self.cheapest_cost * TICKS_PER_SECOND as f32 * 0.99 / speed) as u32).max(1)
    }
}

pub(super) fn skip_quiet_ticks(world: &mut World, idle_ticks: &mut SystemState<IdleTicks>) {
    let (limit, mut now) = (world.resource::<SkipTo>().0, world.resource::<Run>().tick);
    world.resource_scope(|world, mut alarms: Mut<Alarms>| {
        alarms.0.iter_mut().for_each(|alarm| alarm.1 = 0);
        while now < limit {
            let idle = idle_ticks.get_mut(world).map_or(0, |mut idle_ticks| idle_ticks.count());
            let mut until = limit.min(now.saturating_add(idle));
            for (alarm, tick) in &mut alarms.0 {
                if *tick <= now && now < until {
                    *tick = alarm.run_without_applying_deferred((), world).unwrap_or(now);
                }
                until = until.min(*tick);
            }
            if until <= now {
                return;
            }
            now += idle_ticks.get_mut(world).map_or(until - now, |mut idle_ticks| idle_ticks.walk(until - now));
            world.resource_mut::<Run>().tick = now;
        }
    });
}
