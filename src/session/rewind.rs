//! Moving through a run's time, changing its plan at any moment, and undoing that.

use std::{mem::take, sync::Arc, time::Duration};

use bevy::{platform::time::Instant, prelude::*};

use super::{Forecasts, Mode, Rewound, Session, begin};
use crate::rules::{self, PlayOn, Run, Stamped};

/// The most ticks that a seek plays in one frame, so that a seek far beyond a checkpoint does not stall the game.
const TICKS_PER_FRAME: u32 = 240;
/// The same limit as a time, for a run with no forecast, whose ticks may each take as long as a frame.
const TIME_PER_FRAME: Duration = Duration::from_millis(200);
const RUN_UP: u32 = 3 * rules::TICKS_PER_SECOND;

/// Pauses, and takes the run to this tick. Like its forecast, the run plays on after a loss, until every fate is known.
pub(crate) fn seek(world: &mut World, tick: u32) {
    if world.resource::<Forecasts>().can_rewind() {
        head_for(world, tick);
    }
}

fn head_for(world: &mut World, tick: u32) {
    let mut session = world.resource_mut::<Session>();
    (session.seeking, session.running) = (Some(tick), false);
    world.trigger(Rewound);
}

/// The tick that the player has chosen, which a seek may not have reached yet.
pub(crate) fn playhead(world: &World) -> u32 {
    world.resource::<Session>().seeking.unwrap_or(world.resource::<Run>().tick)
}

/// Gives the run this plan, and puts it at the last checkpoint on the way to `tick`, or else at its start.
fn go_back(world: &mut World, plan: Vec<Stamped>, tick: u32) {
    let (base, trail) = (world.resource::<Forecasts>().base.clone(), take(&mut world.resource_mut::<Session>().trail));
    match base.as_ref().map(|base| base.checkpoint(&plan, tick)).or_else(|| trail.checkpoint(&plan, tick)) {
        Some(saved) => saved.restore(world, &plan),
        None => begin(world, Arc::clone(&world.resource::<Run>().level), plan),
    }
    world.resource_mut::<Session>().trail = trail;
    head_for(world, tick);
}

pub(super) fn go_on_seeking(world: &mut World) {
    let Some(tick) = world.resource::<Session>().seeking else { return };
    let (run, base) = (world.resource::<Run>(), world.resource::<Forecasts>().base.as_ref());
    let saved_at = base.map_or(0, |base| base.checkpoint(&run.plan, tick).tick);
    let (has_forecast, longest) = (base.is_some(), if base.is_some() { Duration::MAX } else { TIME_PER_FRAME });
    if !(saved_at..=tick).contains(&run.tick) {
        go_back(world, run.plan.clone(), tick);
    }
    if has_forecast {
        world.insert_resource(PlayOn);
    }
    let (began, stop) = (Instant::now(), tick.min(world.resource::<Run>().tick + TICKS_PER_FRAME));
    while world.resource::<Run>().tick < stop && world.resource::<Run>().outcome.is_none() && began.elapsed() < longest
    {
        rules::step(world);
    }
    world.remove_resource::<PlayOn>();
    let run = world.resource::<Run>();
    if run.outcome.is_some() {
        world.resource_mut::<Session>().seeking = Some(run.tick - 1);
        go_on_seeking(world);
    } else if run.tick == tick {
        rules::play_script(world);
        world.resource_mut::<Session>().seeking = None;
    }
}

/// Starts or stops the clock. After a loss there is no run to go on with, so this goes back to shortly before it.
pub(crate) fn go_or_pause(world: &mut World) {
    match world.resource::<Run>().lost {
        Some((lost_at, _)) => seek(world, lost_at.saturating_sub(RUN_UP)),
        None => world.resource_mut::<Session>().running ^= true,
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
    let tick = playhead(world);
    take_over(world);
    go_back(world, plan, tick);
    go_on_seeking(world);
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
