//! The future of a plan, found by playing it with the real rules in a world of its own.

use std::{collections::BTreeMap, sync::Arc};

use bevy::prelude::*;

use crate::{
    level::Level,
    nav::{Kind, Line},
    plugin::{Destination, Journey, Position},
    rules::{
        Band, Cart, Checkpoint, Escort, Outcome, Refusal, Run, Simulation, Stamped, TimedIncident, errand_lines,
        middle, patrol_lines, play_script,
    },
};

/// The ticks between two points of a track.
pub(crate) const TRACK_STEP: u32 = 6;
/// Checkpoints are at least this many ticks apart, and hold about this many cells in all.
const SHORTEST_GAP: u32 = 60;
const SAVED_CELLS: u32 = 1 << 20;
const MOST_CHECKPOINTS: u32 = 64;

/// A walker that a forecast tracks, by its index in the level's list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Tracked {
    Convoy(usize),
    Band(usize),
    /// A guard's track has points only while he is away from his place in formation, on a level with orders.
    Guard(usize),
}

#[derive(Clone)]
pub(crate) struct Forecast {
    pub level: Arc<Level>,
    pub plan: Vec<Stamped>,
    /// The tick that the forecast stops at, unless the run ends first.
    pub horizon: u32,
    /// The tick that the forecast has been played to. Play goes on after a loss, to show every convoy's fate.
    pub reached: u32,
    /// The tick at which the run would end, or else `reached`.
    pub end: u32,
    pub outcome: Option<Outcome>,
    pub meets_challenge: bool,
    pub delivered: u32,
    pub pieces_used: u32,
    pub history: Vec<TimedIncident>,
    pub refused: Vec<(Stamped, Refusal)>,
    /// Where each walker's middle is, by tick.
    pub tracks: BTreeMap<Tracked, Vec<(u32, Vec2)>>,
    /// The convoys that are still out at the end, each with the seconds that it needs.
    pub unfinished: Vec<(usize, Option<f64>)>,
    /// If set, `patrols` and `errands` are filled with the lines on the map as it is at this tick.
    pub patrols_at: Option<u32>,
    pub patrols: Vec<Vec<Line>>,
    pub errands: Vec<Vec<Line>>,
    /// In order, from tick 0.
    checkpoints: Vec<Arc<Checkpoint>>,
}

impl Forecast {
    /// An unplayed forecast, for the run that has just been started in `world` with no plan.
    pub fn new(world: &mut World, horizon: u32) -> Self {
        Self {
            level: Arc::clone(&world.resource::<Run>().level),
            plan: Vec::new(),
            horizon,
            reached: 0,
            end: 0,
            outcome: None,
            meets_challenge: false,
            delivered: 0,
            pieces_used: 0,
            history: Vec::new(),
            refused: Vec::new(),
            tracks: BTreeMap::new(),
            unfinished: Vec::new(),
            patrols_at: None,
            patrols: Vec::new(),
            errands: Vec::new(),
            checkpoints: vec![Arc::new(Checkpoint::take(world))],
        }
    }

    /// Whether a level is small enough to simulate a second time for a forecast.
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
        &self.checkpoints[self.checkpoints.partition_point(|saved| saved.tick <= parting) - 1]
    }

    /// Begins the forecast of another plan in `simulation`, reusing this forecast up to the last shared checkpoint.
    pub fn branch(&self, plan: Vec<Stamped>, horizon: u32, simulation: &mut Simulation) -> Self {
        let saved = self.checkpoint(&plan, horizon);
        saved.restore(simulation.world(), &plan);
        let end = saved.tick;
        let before = |track: &Vec<(u32, Vec2)>| track[..track.partition_point(|point| point.0 < end)].to_vec();
        Self {
            level: Arc::clone(&self.level),
            tracks: self.tracks.iter().map(|(&walker, track)| (walker, before(track))).collect(),
            checkpoints: self.checkpoints.iter().take_while(|saved| saved.tick <= end).cloned().collect(),
            history: Vec::new(),
            refused: Vec::new(),
            unfinished: Vec::new(),
            patrols: Vec::new(),
            errands: Vec::new(),
            outcome: None,
            plan,
            horizon,
            reached: end,
            end,
            ..*self
        }
    }

    pub fn is_complete(&self) -> bool {
        self.outcome.is_some() || self.reached >= self.horizon
    }

    /// Plays up to this many more ticks, in the simulation that the forecast was begun in.
    pub fn advance(&mut self, simulation: &mut Simulation, ticks: u32, saves: bool) {
        let room = (SAVED_CELLS / (self.level.map.width() * self.level.map.height())).clamp(1, MOST_CHECKPOINTS);
        let (gap, stop) =
            ((self.horizon / room).max(SHORTEST_GAP), self.reached.saturating_add(ticks).min(self.horizon));
        let mut walkers =
            simulation
                .world()
                .query::<(AnyOf<(&Cart, &Band, &Escort)>, &Position, &Journey, Option<&Kind>, Has<Destination>)>();
        let takes_orders = self.level.orders() != Some(0);
        while simulation.run().outcome.is_none() && self.reached < stop {
            let (now, is_live) = (self.reached, simulation.run().lost.is_none());
            if saves && is_live && self.checkpoints.last().is_some_and(|last| now >= last.tick + gap) {
                self.checkpoints.push(Arc::new(Checkpoint::take(simulation.world())));
            }
            if self.patrols_at == Some(now) {
                let world = simulation.world();
                play_script(world);
                self.patrols = patrol_lines(world.resource(), world.resource());
                self.errands = errand_lines(&self.level, world.resource());
            }
            for (who, position, journey, kind, has_order) in
                walkers.iter(simulation.world()).filter(|_| now.is_multiple_of(TRACK_STEP))
            {
                let is_on_a_route = journey.ahead().next().and(journey.goal()).is_some();
                let walker = match who {
                    (Some(cart), ..) => Tracked::Convoy(cart.index),
                    (_, Some(band), _) => Tracked::Band(band.index),
                    // An escort who heads off a band has an order too, but not the player's.
                    (.., Some(escort)) if takes_orders && is_on_a_route && has_order == escort.job.post().is_some() => {
                        Tracked::Guard(escort.number)
                    }
                    _ => continue,
                };
                self.tracks.entry(walker).or_default().push((now, middle(position, kind)));
            }
            let next = [(now + 1).next_multiple_of(TRACK_STEP), stop]
                .into_iter()
                .chain(self.patrols_at.filter(|&at| at > now));
            simulation.leap(next.min().unwrap_or(stop));
            self.reached = simulation.run().tick;
        }
        self.unfinished = simulation.times_to_go();
        let run = simulation.run();
        (self.outcome, self.delivered, self.pieces_used) = (run.outcome, run.delivered, run.pieces_used);
        self.meets_challenge = run.meets_challenge();
        self.end = run.lost.map_or(run.tick, |lost| lost.0);
        self.history.clone_from(&run.history);
        self.refused.clone_from(&run.refused);
    }

    /// The tick of the first robbery or missed deadline, or else the last that was played.
    pub(in crate::rules) fn first_loss(&self) -> u32 {
        self.history.iter().find(|entry| entry.incident.is_a_loss()).map_or(self.reached, |entry| entry.tick)
    }

    /// What happens to a convoy from this tick on, to the end of its trip.
    pub fn trip(&self, convoy: usize, from: u32) -> impl Iterator<Item = &TimedIncident> {
        let mut is_over = false;
        self.history
            .iter()
            .filter(move |entry| entry.tick >= from && entry.incident.convoy() == Some(convoy))
            .take_while(move |entry| !std::mem::replace(&mut is_over, entry.incident.ends_trip_of(convoy)))
    }

    /// A walker's points from this tick on: for a convoy, to the end of its trip.
    pub fn track(&self, walker: Tracked, from: u32) -> &[(u32, Vec2)] {
        let track = self.tracks.get(&walker).map_or(&[][..], Vec::as_slice);
        let last = match walker {
            Tracked::Convoy(convoy) => self.trip(convoy, from).find(|entry| entry.incident.ends_trip_of(convoy)),
            Tracked::Band(_) | Tracked::Guard(_) => None,
        };
        let track = &track[track.partition_point(|point| point.0 <= from)..];
        &track[..track.partition_point(|point| last.is_none_or(|last| point.0 <= last.tick))]
    }
}
