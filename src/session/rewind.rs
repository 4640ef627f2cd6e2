//! Moving through a run's time, changing its plan at any moment, and undoing that.

use std::sync::Arc;

use bevy::prelude::*;

use super::{Forecasts, Mode, Rewound, Session, begin};
use crate::rules::{self, Run, Stamped};

/// The most ticks that a seek plays in one frame, so that a seek far beyond a checkpoint does not stall the game.
const TICKS_PER_FRAME: u32 = 240;

/// Pauses, and takes the run to this tick, or to its last tick if the run ends sooner.
pub(crate) fn seek(world: &mut World, tick: u32) {
    if world.resource::<Forecasts>().can_rewind() {
        let mut session = world.resource_mut::<Session>();
        (session.seeking, session.running) = (Some(tick), false);
        world.trigger(Rewound);
    }
}

/// The tick that the player has chosen, which a seek may not have reached yet.
pub(crate) fn playhead(world: &World) -> u32 {
    world.resource::<Session>().seeking.unwrap_or(world.resource::<Run>().tick)
}

pub(super) fn go_on_seeking(world: &mut World) {
    let (Some(tick), Some(base)) = (world.resource::<Session>().seeking, world.resource::<Forecasts>().base.clone())
    else {
        return;
    };
    let run = world.resource::<Run>();
    let (plan, saved) = (run.plan.clone(), base.checkpoint(&run.plan, tick));
    if !(saved.tick..=tick).contains(&run.tick) {
        saved.restore(world, &plan);
    }
    let stop = tick.min(world.resource::<Run>().tick + TICKS_PER_FRAME);
    while world.resource::<Run>().tick < stop && world.resource::<Run>().outcome.is_none() {
        rules::step(world);
    }
    let run = world.resource::<Run>();
    if run.outcome.is_some() {
        world.resource_mut::<Session>().seeking = Some(run.tick - 1);
        go_on_seeking(world);
    } else if run.tick == tick {
        rules::play_script(world);
        world.resource_mut::<Session>().seeking = None;
    }
}

/// Swaps the plan for another, as a step that can be undone, and stays at this moment.
pub(crate) fn revise(world: &mut World, plan: Vec<Stamped>) {
    let old = world.resource::<Run>().plan.clone();
    if old != plan {
        world.resource_mut::<Session>().earlier_plans.push(old);
        replace_plan(world, plan);
    }
}

fn replace_plan(world: &mut World, plan: Vec<Stamped>) {
    let (level, tick) = (Arc::clone(&world.resource::<Run>().level), playhead(world));
    take_over(world);
    match world.resource::<Forecasts>().base.clone() {
        Some(base) => {
            base.checkpoint(&plan, tick).restore(world, &plan);
            seek(world, tick);
            go_on_seeking(world);
        }
        None => begin(world, level, plan),
    }
}

/// Goes back to the start, with the same plan.
pub(crate) fn retry(world: &mut World) {
    let run = world.resource::<Run>();
    begin(world, Arc::clone(&run.level), run.plan.clone());
    take_over(world);
}

/// A replay that is changed becomes the player's own.
fn take_over(world: &mut World) {
    let mut session = world.resource_mut::<Session>();
    if session.mode == Mode::Watching {
        session.mode = if session.source.is_some() { Mode::Playing } else { Mode::Testing };
    }
    world.trigger(Rewound);
}

/// Returns whether there was a step to undo.
pub(crate) fn undo(world: &mut World) -> bool {
    let earlier = world.resource_mut::<Session>().earlier_plans.pop();
    earlier.map(|plan| replace_plan(world, plan)).is_some()
}
