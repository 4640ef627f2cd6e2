//! The game itself, at a fixed 60 ticks a second and with no window.
//!
//! A run is a level and a list of [`Command`]s. Nothing else reaches it, so it plays out the same
//! under a mouse, a replay or a test.

mod bandits;
mod board;
mod checkpoint;
mod command;
mod convoys;
mod crowd;
mod digest;
mod events;
mod forecast;
mod gates;
mod guards;
mod headless;
mod history;
mod piece;
mod replay;
mod run;
mod score;
mod siege;
mod solver;
#[cfg(test)]
mod tests;
mod tilemap;

use bevy::{ecs::schedule::SingleThreadedExecutor, prelude::*};

pub(crate) use {
    bandits::{Band, Bandit, Mood, patrol_lines},
    board::{Board, Retiled},
    checkpoint::Checkpoint,
    command::{Command, Referee, Refusal, Stamped, apply, play_script},
    convoys::Cart,
    crowd::{CrowdState, Traveller},
    digest::state_hash,
    forecast::{Forecast, Walker},
    gates::Gateway,
    guards::{Captain, Escort},
    headless::Simulation,
    history::{Entry, Happening, Incident},
    piece::{Piece, PieceKind},
    replay::Replay,
    run::{Run, Started, TICKS_PER_SECOND, Transient, follow, middle, seconds, start, step, ticks},
    score::{Loss, Outcome, Stars},
    solver::{Solution, Solver},
    tilemap::repaint,
};

use crate::plugin::{NavPlugin, NavSystems};

pub(crate) fn plugin(app: &mut App) {
    let running = |run: Option<Res<Run>>| run.is_some_and(|run| run.outcome.is_none());
    let before_moving = (
        command::play_script,
        events::fire_events,
        gates::cycle,
        gates::swing,
        convoys::release,
        (crowd::spawn_travellers, crowd::drop_rocks).chain().run_if(resource_exists::<CrowdState>),
    );
    let after_moving = (
        convoys::deliver,
        events::press_plates,
        bandits::update_bands,
        guards::head_off,
        crowd::send_on,
        score::close_tick,
    );
    // A tick is one chain of systems, so handing each to another thread would only add waiting.
    app.edit_schedule(FixedUpdate, |schedule| _ = schedule.set_executor(SingleThreadedExecutor::new()));
    app.add_plugins(NavPlugin::default())
        .add_observer(history::record)
        .insert_resource(Time::<Fixed>::from_hz(TICKS_PER_SECOND.into()))
        .configure_sets(FixedUpdate, (NavSystems::Plan, NavSystems::Move).run_if(running))
        .add_systems(
            FixedUpdate,
            (before_moving.chain().before(NavSystems::Plan), after_moving.chain().after(NavSystems::Move))
                .run_if(running),
        );
}
