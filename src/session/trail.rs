//! Checkpoints for a run that has no forecast to take them, so that an undo need not play it again from the start.

use bevy::prelude::*;

use super::Session;
use crate::rules::{Checkpoint, Run, Stamped};

/// A crowd's checkpoint is large and takes a while. So few are kept, and commands within this many ticks share one.
const SHORTEST_GAP: u32 = 120;
const MOST_KEPT: usize = 3;

/// The run as it was before each of the player's last few commands, oldest first.
#[derive(Default)]
pub(super) struct Trail(Vec<Moment>);

struct Moment {
    /// The commands that had been carried out or refused.
    played: Vec<Stamped>,
    checkpoint: Checkpoint,
}

impl Moment {
    /// Whether `plan` passes through this moment on its way to `tick`.
    fn leads_to(&self, plan: &[Stamped], tick: u32) -> bool {
        let Some(rest) = plan.strip_prefix(&self.played[..]) else { return false };
        self.checkpoint.tick <= rest.first().map_or(tick, |next| next.0.min(tick))
    }
}

impl Trail {
    /// Takes a checkpoint, unless a recent one or the start of the run will do.
    pub fn extend(world: &mut World) {
        world.resource_scope(|world, mut session: Mut<Session>| {
            let (moments, run) = (&mut session.trail.0, world.resource::<Run>());
            moments.retain(|moment| moment.leads_to(&run.plan, run.tick));
            if run.tick >= moments.last().map_or(0, |last| last.checkpoint.tick) + SHORTEST_GAP {
                moments.drain(..moments.len().saturating_sub(MOST_KEPT - 1));
                moments.push(Moment { played: run.plan[..run.played()].to_vec(), checkpoint: Checkpoint::take(world) });
            }
        });
    }

    /// The last checkpoint at or before `tick` that holds for `plan`.
    pub fn checkpoint(&self, plan: &[Stamped], tick: u32) -> Option<&Checkpoint> {
        self.0.iter().rfind(|moment| moment.leads_to(plan, tick)).map(|moment| &moment.checkpoint)
    }
}
