//! The game itself, at a fixed 60 ticks a second and with no window.
//!
//! A run is a level and a list of [`Command`]s. It has no other input, so it plays out the same under a mouse, a replay
//! or a test.

mod bandits;
mod board;
mod challenge;
mod checkpoint;
mod command;
mod convoys;
mod crowd;
mod digest;
mod events;
mod fate;
mod forecast;
mod gates;
mod guards;
mod headless;
mod history;
mod moods;
mod piece;
mod posts;
mod puzzle;
mod refusal;
mod replay;
mod revision;
mod run;
mod score;
mod siege;
mod skip;
mod solver;
#[cfg(test)]
mod tests;
mod tilemap;
mod townsfolk;

use bevy::{ecs::schedule::SingleThreadedExecutor, prelude::*};

pub(crate) use {
    bandits::{Band, Bandit, Mood, patrol_lines},
    board::{Board, Retiled},
    checkpoint::Checkpoint,
    command::{Command, Stamped, apply, play_script},
    convoys::Cart,
    crowd::{CrowdState, Traveller},
    digest::state_hash,
    fate::Fate,
    forecast::{Forecast, TRACK_STEP, Tracked},
    gates::GateState,
    guards::{Captain, Escort, Job},
    headless::Simulation,
    history::{Incident, IncidentKind, Odds, TimedIncident},
    piece::{Piece, PieceKind},
    puzzle::{Grade, Puzzle, PuzzleMaker, Stage},
    refusal::{CommandCheck, Refusal, judge},
    replay::Replay,
    run::{Run, Started, TICKS_PER_SECOND, follow, middle, seconds, start, step, ticks},
    score::{Loss, Outcome, PlayOn, Stars},
    solver::{Review, Solution, Solver},
    tilemap::repaint,
    townsfolk::{GivesWay, Person, errand_lines},
};

use crate::plugin::{AfterWalking, BudgetForEachGrid, NavPlugin, NavSystems};

/// Where in a tick a rule's systems run. Neither runs once the level is over.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum RuleSystems {
    BeforeMove,
    AfterMove,
}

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
        moods::update_bands,
        posts::take_posts,
        guards::head_off,
        guards::board_carts.run_if(resource_exists::<guards::Sketch>),
        crowd::send_on,
        (townsfolk::send_on, townsfolk::give_way).chain().run_if(any_with_component::<Person>),
    );
    // A tick is one chain of systems, so handing each to another thread would only add waiting.
    app.edit_schedule(FixedUpdate, |schedule| _ = schedule.set_executor(SingleThreadedExecutor::new()));
    app.add_plugins(NavPlugin::default())
        .add_plugins((
            run::plugin,
            board::plugin,
            gates::plugin,
            convoys::plugin,
            guards::plugin,
            bandits::plugin,
            moods::plugin,
            posts::plugin,
            events::plugin,
            crowd::plugin,
            townsfolk::plugin,
        ))
        .add_observer(history::record)
        .insert_resource(BudgetForEachGrid)
        .insert_resource(Time::<Fixed>::from_hz(TICKS_PER_SECOND.into()))
        .configure_sets(
            FixedUpdate,
            (RuleSystems::BeforeMove, NavSystems::Plan, NavSystems::Move, RuleSystems::AfterMove)
                .chain()
                .run_if(running),
        )
        .add_systems(
            FixedUpdate,
            (
                before_moving.chain().in_set(RuleSystems::BeforeMove),
                after_moving.chain().in_set(RuleSystems::AfterMove),
                skip::skip_quiet_ticks.in_set(AfterWalking).run_if(resource_exists::<skip::SkipTo>),
                score::close_tick.after(RuleSystems::AfterMove).run_if(running),
            ),
        );
}
