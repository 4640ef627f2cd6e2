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
use skip::{
    RuleApp,
    When::{AfterMove, BeforeMove},
};

pub(crate) fn plugin(app: &mut App) {
    let running = |run: Option<Res<Run>>| run.is_some_and(|run| run.outcome.is_none());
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
            crowd::plugin,
            townsfolk::plugin,
        ))
        .add_observer(history::record)
        .insert_resource(BudgetForEachGrid)
        .insert_resource(Time::<Fixed>::from_hz(TICKS_PER_SECOND.into()))
        .configure_sets(
            FixedUpdate,
            (BeforeMove, NavSystems::Plan, NavSystems::Move, AfterMove).chain().run_if(running),
        )
        .add_systems(FixedUpdate, skip::skip_quiet_ticks.in_set(AfterWalking).run_if(resource_exists::<skip::SkipTo>))
        .add_systems(FixedUpdate, score::close_tick.after(AfterMove).run_if(running));
    // Rules run in the order of this list, which stored replays depend on.
    app.add_rule(BeforeMove, command::play_script, run::alarm)
        .add_rule(BeforeMove, events::fire_events, events::alarm)
        .add_rule(BeforeMove, (gates::cycle, gates::swing), gates::alarm)
        .add_rule(BeforeMove, convoys::release, convoys::alarm)
        .add_rule(
            BeforeMove,
            (crowd::spawn_travellers, crowd::drop_rocks).run_if(resource_exists::<CrowdState>),
            crowd::alarm,
        )
        .add_rule(AfterMove, convoys::deliver, convoys::alarm)
        .add_rule(AfterMove, events::press_plates, events::alarm)
        .add_rule(AfterMove, moods::update_bands, moods::alarm)
        .add_rule(AfterMove, posts::take_posts, posts::alarm)
        .add_rule(AfterMove, guards::head_off, guards::alarm)
        .add_rule(AfterMove, guards::board_carts.run_if(resource_exists::<guards::Sketch>), guards::boarding_alarm)
        .add_rule(AfterMove, crowd::send_on, crowd::alarm)
        .add_rule(
            AfterMove,
            (townsfolk::send_on, townsfolk::give_way).run_if(any_with_component::<Person>),
            townsfolk::alarm,
        );
}
