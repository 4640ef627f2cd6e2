//! The future of a plan, found by playing it with the real rules in a world of its own.

use std::{collections::BTreeMap, sync::Arc};

use bevy::prelude::*;

use super::{
    Band, Cart, Checkpoint, Entry, Incident, Outcome, Refusal, Run, Simulation, Stamped, middle, patrol_lines,
    play_script,
};
use crate::{
    level::Level,
    nav::{Kind, Line},
    plugin::Position,
};

/// The ticks between two points of a track.
const TRACK_STEP: u32 = 6;
/// Checkpoints are at least this many ticks apart, and hold about this many cells in all.
const SHORTEST_GAP: u32 = 60;
const SAVED_CELLS: u32 = 1 << 20;
const MOST_CHECKPOINTS: u32 = 64;

/// By its place in the level's list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Walker {
    Convoy(usize),
    Band(usize),
}

#[derive(Clone)]
pub(crate) struct Forecast {
    pub level: Arc<Level>,
    pub plan: Vec<Stamped>,
    /// The tick that it stops at, unless the run ends first.
    pub horizon: u32,
    /// The tick that it has got to.
    pub end: u32,
    pub outcome: Option<Outcome>,
    pub delivered: u32,
    pub pieces_used: u32,
    pub history: Vec<Entry>,
    pub refused: Vec<(Stamped, Refusal)>,
    /// Where each walker's middle is, by tick.
    pub tracks: BTreeMap<Walker, Vec<(u32, Vec2)>>,
    /// The convoys that are still out at the end, each with the seconds that it needs.
    pub unfinished: Vec<(usize, Option<f64>)>,
    /// Set it to have `patrols` drawn on the map as it is at that tick.
    pub patrols_at: Option<u32>,
    pub patrols: Vec<Vec<Line>>,
    /// In order, from tick 0.
    checkpoints: Vec<Arc<Checkpoint>>,
}

impl Forecast {
    /// One that has yet to be played, for the run that has just been started in `world` with no plan.
    pub fn new(world: &mut World, horizon: u32) -> Self {
        Self {
            level: Arc::clone(&world.resource::<Run>().level),
            plan: Vec::new(),
            horizon,
            end: 0,
            outcome: None,
            delivered: 0,
            pieces_used: 0,
            history: Vec::new(),
            refused: Vec::new(),
            tracks: BTreeMap::new(),
            unfinished: Vec::new(),
            patrols_at: None,
            patrols: Vec::new(),
            checkpoints: vec![Arc::new(Checkpoint::take(world))],
        }
    }

    /// Whether a level is small enough to play twice over.
    pub fn suits(level: &Level) -> bool {
        level.crowd.is_none() && level.map.width() * level.map.height() <= 1 << 16
    }

    /// The last checkpoint at or before `tick` that holds for `plan` too.
    pub fn checkpoint(&self, plan: &[Stamped], tick: u32) -> &Checkpoint {
        let shared = self.plan.iter().zip(plan).take_while(|(old, new)| old == new).count();
        let parting = [&self.plan[..], plan]
            .iter()
            .filter_map(|plan| plan.get(shared))
            .fold(tick, |least, next| least.min(next.0));
        &self.checkpoints[self.checkpoints.partition_point(|saved| saved.tick() <= parting) - 1]
    }

    /// Begins the forecast of another plan in `simulation`, with as much of this one as still holds.
    pub fn branch(&self, plan: Vec<Stamped>, horizon: u32, simulation: &mut Simulation) -> Self {
        let saved = self.checkpoint(&plan, horizon);
        saved.restore(simulation.world(), &plan);
        let end = saved.tick();
        let before = |track: &Vec<(u32, Vec2)>| track[..track.partition_point(|point| point.0 < end)].to_vec();
        Self {
            level: Arc::clone(&self.level),
            tracks: self.tracks.iter().map(|(&walker, track)| (walker, before(track))).collect(),
            checkpoints: self.checkpoints.iter().take_while(|saved| saved.tick() <= end).cloned().collect(),
            history: Vec::new(),
            refused: Vec::new(),
            unfinished: Vec::new(),
            patrols: Vec::new(),
            outcome: None,
            plan,
            horizon,
            end,
            ..*self
        }
    }

    pub fn is_complete(&self) -> bool {
        self.outcome.is_some() || self.end >= self.horizon
    }

    /// Plays up to this many more ticks, in the simulation that it was begun in.
    pub fn advance(&mut self, simulation: &mut Simulation, ticks: u32, saves: bool) {
        let room = (SAVED_CELLS / (self.level.map.width() * self.level.map.height())).clamp(1, MOST_CHECKPOINTS);
        let (gap, stop) = ((self.horizon / room).max(SHORTEST_GAP), self.end.saturating_add(ticks).min(self.horizon));
        let mut walkers = simulation.world().query::<(AnyOf<(&Cart, &Band)>, &Position, Option<&Kind>)>();
        while simulation.run().outcome.is_none() && self.end < stop {
            if saves && self.checkpoints.last().is_some_and(|last| self.end >= last.tick() + gap) {
                self.checkpoints.push(Arc::new(Checkpoint::take(simulation.world())));
            }
            if self.patrols_at == Some(self.end) {
                play_script(simulation.world());
                self.patrols = patrol_lines(&self.level, simulation.world().resource());
            }
            if self.end.is_multiple_of(TRACK_STEP) {
                for ((cart, band), position, kind) in walkers.iter(simulation.world()) {
                    let walker =
                        cart.map(|cart| Walker::Convoy(cart.index)).or(band.map(|band| Walker::Band(band.index)));
                    walker.inspect(|&walker| {
                        self.tracks.entry(walker).or_default().push((self.end, middle(position, kind)));
                    });
                }
            }
            simulation.tick();
            self.end += 1;
        }
        self.unfinished = simulation.times_to_go();
        let run = simulation.run();
        (self.outcome, self.delivered, self.pieces_used) = (run.outcome, run.delivered, run.pieces_used);
        self.history.clone_from(&run.history);
        self.refused.clone_from(&run.refused);
    }

    /// What happens to a convoy from this tick on, to the end of its trip.
    pub fn trip(&self, convoy: usize, from: u32) -> impl Iterator<Item = &Entry> {
        let mut is_over = false;
        self.history
            .iter()
            .filter(move |entry| entry.tick >= from && entry.incident.convoy() == Some(convoy))
            .take_while(move |entry| {
                !std::mem::replace(
                    &mut is_over,
                    matches!(entry.incident, Incident::Delivered { .. } | Incident::Overdue { .. }),
                )
            })
    }

    /// A walker's points from this tick on: for a convoy, to the end of its trip.
    pub fn track(&self, walker: Walker, from: u32) -> &[(u32, Vec2)] {
        let track = self.tracks.get(&walker).map_or(&[][..], Vec::as_slice);
        let last = match walker {
            Walker::Convoy(convoy) => self
                .trip(convoy, from)
                .find(|entry| matches!(entry.incident, Incident::Delivered { .. } | Incident::Overdue { .. })),
            Walker::Band(_) => None,
        };
        let track = &track[track.partition_point(|point| point.0 <= from)..];
        &track[..track.partition_point(|point| last.is_none_or(|last| point.0 <= last.tick))]
    }
}
