//! Keeps the player's plan for each level as it changes, so that it outlasts a reload.

use std::{io, sync::Arc};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    level::{Level, write::RonWriter},
    platform::{Slot, Store},
    rules::{Replay, Run, Stamped},
    session::{Mode, Session, begin, rewind},
    view::{Notice, Pointer, Screen},
};

const VERSION: u32 = 1;
/// How many plans are kept: those that were changed last.
const MOST_KEPT: usize = 100;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Plans>().add_systems(Last, keep.run_if(in_state(Screen::Play)));
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved {
    version: u32,
    /// Newest first.
    #[serde(default)]
    plans: Vec<Kept>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Kept {
    level_digest: String,
    /// The plan that the level came with, as from a link. Changes to that never replace the player's own plan.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    given: Vec<Stamped>,
    commands: Vec<Stamped>,
}

#[derive(Resource)]
pub(super) struct Plans {
    slot: Slot,
    /// The plan that the open level came with.
    given: Vec<Stamped>,
    /// The plan as it was opened or last offered to the store.
    last: Vec<Stamped>,
    has_failed: bool,
}

impl Default for Plans {
    fn default() -> Self {
        Self::new(Store::open())
    }
}

impl Plans {
    pub fn new(store: io::Result<Store>) -> Self {
        Self {
            slot: Slot::new(store, "plans.ron", "your plans"),
            given: Vec::new(),
            last: Vec::new(),
            has_failed: false,
        }
    }

    /// Takes note of the level that has just been opened, and of the plan that it came with.
    pub fn open(world: &mut World) {
        let plan = world.resource::<Run>().plan.clone();
        let mut plans = world.resource_mut::<Self>();
        (plans.given, plans.last) = (plan.clone(), plan);
    }

    /// Puts back the plan that the player last had on the open level.
    pub fn resume(world: &mut World) {
        let level = Arc::clone(&world.resource::<Run>().level);
        let mut plans = world.resource_mut::<Self>();
        let mut plan = match plans.load(&Replay::digest_of(&level)) {
            Ok((Some(kept), _)) => kept.commands,
            Ok(_) => return,
            Err(trouble) => return plans.news(Err(trouble)).into_iter().for_each(|notice| world.trigger(notice)),
        };
        plan.sort_by_key(|stamped| stamped.0);
        plans.last.clone_from(&plan);
        if plans.given.is_empty() {
            // Not as a step of undo: one key would then take back the whole plan, and the stored one with it.
            begin(world, level, plan);
            world.trigger(Notice::plain("Your plan is as you left it"));
        } else {
            rewind::revise(world, plan);
            world.trigger(Notice::plain("Your plan is as you left it. Undo brings back the shared one."));
        }
    }

    /// The stored plan for the open level, and all the others. They are read each time, since another window may
    /// have saved.
    fn load(&mut self, level_digest: &str) -> Result<(Option<Kept>, Vec<Kept>), String> {
        let saved = self.slot.load(VERSION, |saved: &Saved| saved.version)?;
        let mut all = saved.map(|saved| saved.plans).unwrap_or_default();
        let place = all.iter().position(|kept| kept.level_digest == level_digest && kept.given == self.given);
        Ok((place.map(|place| all.remove(place)), all))
    }

    fn store(&mut self, level: &Level, plan: &[Stamped]) -> Result<(), String> {
        let level_digest = Replay::digest_of(level);
        let loaded = self.load(&level_digest);
        let own =
            (plan != self.given).then(|| Kept { level_digest, given: self.given.clone(), commands: plan.to_vec() });
        let all = own.iter().chain(loaded.iter().flat_map(|loaded| &loaded.1)).take(MOST_KEPT);
        self.slot.save(&RonWriter::new(VERSION).list("plans", all).finish()).and(loaded.map(drop))
    }

    /// A notice for the first of consecutive failures.
    fn news(&mut self, result: Result<(), String>) -> Option<Notice> {
        let was_told = std::mem::replace(&mut self.has_failed, result.is_err());
        result.err().filter(|_| !was_told).map(Notice::bad)
    }
}

fn keep(mut commands: Commands, mut plans: ResMut<Plans>, run: Res<Run>, session: Res<Session>, pointer: Res<Pointer>) {
    // A crowd with no goal is a show, and has no timeline on which to see commands from an earlier sitting.
    let is_a_show = run.level.crowd.is_some() && run.level.goal.is_none();
    if session.mode == Mode::Playing && plans.last != run.plan && !is_a_show && !pointer.is_down {
        plans.last.clone_from(&run.plan);
        let stored = plans.store(&run.level, &run.plan);
        if let Some(notice) = plans.news(stored) {
            commands.trigger(notice);
        }
    }
}
