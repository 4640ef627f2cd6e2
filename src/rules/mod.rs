//! The game itself, at a fixed 60 ticks a second and with no window.
//!
//! A run is a level and a list of [`Command`]s. It has no other input, so it plays out the same under a mouse, a replay
//! or a test.

mod board;
mod puzzle;
mod run;
mod simulation;
mod solver;
#[cfg(test)]
mod tests;
mod units;

use bevy::{ecs::schedule::SingleThreadedExecutor, prelude::*};

pub(crate) use {
    board::{
        Board, Retiled,
        gates::GateState,
        piece::{Piece, PieceKind},
        tilemap::repaint,
    },
    puzzle::{Grade, Puzzle, PuzzleMaker, Stage},
    run::{
        Run, Started, TICKS_PER_SECOND,
        command::{Command, Stamped, apply, play_script},
        fate::Fate,
        follow,
        history::{Incident, IncidentKind, Odds, TimedIncident},
        middle,
        refusal::{CommandCheck, Refusal, judge},
        score::{Loss, Outcome, PlayOn, Stars},
        seconds, start, step, ticks,
    },
    simulation::{
        checkpoint::Checkpoint,
        digest::state_hash,
        forecast::{Forecast, TRACK_STEP, Tracked},
        headless::Simulation,
        replay::Replay,
    },
    solver::{Review, Solution, Solver},
    units::{
        bandits::{Band, Bandit, Mood, patrol_lines},
        convoys::Cart,
        crowd::{CrowdState, Traveller},
        guards::{Captain, Escort, Job},
        townsfolk::{GivesWay, Person, errand_lines},
    },
};

use crate::plugin::{AfterWalking, BudgetForEachGrid, NavPlugin, NavSystems};
use simulation::skip::{
    RuleApp,
    When::{AfterMove, BeforeMove},
};
use {
    board::{events, gates},
    run::{command, history, score},
    simulation::skip,
    units::{bandits, convoys, crowd, guards, moods, posts, townsfolk},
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
        .add_rule(AfterMove, guards::intercept, guards::alarm)
        .add_rule(AfterMove, guards::board_carts.run_if(resource_exists::<guards::Sketch>), guards::boarding_alarm)
        .add_rule(AfterMove, crowd::send_on, crowd::alarm)
        .add_rule(
            AfterMove,
            (townsfolk::send_on, townsfolk::give_way).run_if(any_with_component::<Person>),
            townsfolk::alarm,
        );
}
