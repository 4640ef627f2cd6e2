//! Adding rules, and skipping quiet ticks. Each rule's alarm says how long the rule will have nothing to do, and until the first alarm
//! rings, agents only walk. The result is the same as that of whole ticks.

use std::any::TypeId;

use bevy::{
    ecs::system::{BoxedSystem, ScheduleSystem, SystemState},
    prelude::*,
};

use crate::{
    plugin::{Agent, IdleTicks},
    rules::{Board, Run, TICKS_PER_SECOND},
};

/// While this resource exists, a tick may skip ahead through quiet ticks, up to the tick that it holds.
#[derive(Resource)]
pub(in crate::rules) struct SkipTo(pub u32);

/// Where in a tick a rule runs. No rule runs once the level is over.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::rules) enum When {
    BeforeMove,
    AfterMove,
}

/// A rule's place among those that run at the same point of a tick.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Turn(When, usize);

struct Alarm {
    id: TypeId,
    system: BoxedSystem<(), u32>,
    rings_at: u32,
}

#[derive(Resource, Default)]
struct Rules {
    times: Vec<When>,
    alarms: Vec<Alarm>,
}

pub(in crate::rules) trait RuleApp {
    /// Adds a rule after the earlier ones that run at that point of a tick. The alarm runs after a tick's walking, and returns the last tick
    /// that can be walked to without running the rule. The alarm is asked again at that tick.
    fn add_rule<M, N, A: IntoSystem<(), u32, N> + 'static>(
        &mut self,
        when: When,
        systems: impl IntoScheduleConfigs<ScheduleSystem, M>,
        alarm: A,
    ) -> &mut Self;
}

impl RuleApp for App {
    fn add_rule<M, N, A: IntoSystem<(), u32, N> + 'static>(
        &mut self,
        when: When,
        systems: impl IntoScheduleConfigs<ScheduleSystem, M>,
        alarm: A,
    ) -> &mut Self {
        let (id, mut system) = (TypeId::of::<A>(), Box::new(IntoSystem::into_system(alarm)));
        system.initialize(self.world_mut());
        let mut rules = self.world_mut().get_resource_or_init::<Rules>();
        if rules.alarms.iter().all(|alarm| alarm.id != id) {
            rules.alarms.push(Alarm { id, system, rings_at: 0 });
        }
        let turn = rules.times.iter().filter(|&&other| other == when).count();
        rules.times.push(when);
        self.add_systems(FixedUpdate, systems.chain().in_set(when).in_set(Turn(when, turn + 1)).after(Turn(when, turn)))
    }
}

/// The alarm for a rule that must run before the walking on each of these ticks.
pub(in crate::rules) fn before(ticks: impl IntoIterator<Item = u32>) -> u32 {
    ticks.into_iter().min().map_or(u32::MAX, |tick| tick.saturating_sub(1))
}

impl Board {
    /// The ticks, at least one, that these agents need to close a gap between them on foot.
    pub(in crate::rules) fn ticks_to_close<'a>(&self, gap: f32, agents: impl IntoIterator<Item = &'a Agent>) -> u32 {
        let speed: f32 = agents.into_iter().filter(|agent| !agent.held).map(|agent| agent.speed).sum();
        // The margin is for rounding.
        (((gap - 0.01) * self.cheapest_cost * TICKS_PER_SECOND as f32 * 0.99 / speed) as u32).max(1)
    }
}

pub(in crate::rules) fn skip_quiet_ticks(world: &mut World, idle_ticks: &mut SystemState<IdleTicks>) {
    let (limit, mut now) = (world.resource::<SkipTo>().0, world.resource::<Run>().tick);
    world.resource_scope(|world, mut rules: Mut<Rules>| {
        rules.alarms.iter_mut().for_each(|alarm| alarm.rings_at = 0);
        while now < limit {
            let idle = idle_ticks.get_mut(world).map_or(0, |mut idle_ticks| idle_ticks.count());
            let mut until = limit.min(now.saturating_add(idle));
            for Alarm { system, rings_at: tick, .. } in &mut rules.alarms {
                if *tick <= now && now < until {
                    *tick = system.run_without_applying_deferred((), world).unwrap_or(now);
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
