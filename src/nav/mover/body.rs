//! One solid agent.

use std::{
    collections::{BTreeSet, VecDeque},
    num::NonZeroU32,
    ops::{Index, IndexMut},
    sync::Arc,
};

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{
    Place,
    guide::Guide,
    hold::Hold,
    maps::{Shape, Step},
    spot::Spot,
};
use crate::nav::{AgentId, AgentState, Cell, Goals, Grid, Trip, Waypoint, cost};

/// The least distance between two bodies' points, in tiles. A wide body has a point for each cell that it covers.
pub(super) const GAP: f32 = 0.605;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct BodyId(NonZeroU32);

impl BodyId {
    fn new(index: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index as u32))
    }

    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// The settings that the game and the agent's order give a body for a tick.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Conduct {
    /// The cost that the body covers in a tick. A body whose stride is zero holds its ground.
    pub stride: f64,
    /// Whether the body steps aside for nobody once it has stopped.
    pub holds_ground: bool,
    /// Bodies of different teams never make way for each other.
    pub team: Option<u8>,
    /// A moving point for the body to make for, if it is steered and has no route.
    pub steering: Option<Steering>,
    /// A body that this one never pushes: its leader or its quarry.
    pub defers_to: Option<BodyId>,
    /// Whether `defers_to` is a leader, who counts on this body to keep out of the way.
    pub is_follower: bool,
    /// Whether the body's goal follows another body, as a follower's or a chaser's does.
    pub is_dependent: bool,
    /// The order's goals on each map, if the order may take the body from one map to another.
    pub goals: Option<Arc<[Goals]>>,
}

/// A point that may be moving, such as a place in a formation.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Steering {
    pub point: Vec2,
    /// In tiles a tick.
    pub velocity: Vec2,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Motion {
    Resting,
    Walking,
    Stepping,
}

/// How a body is getting on with its order. Times are in steps: the time that the body takes to cross a tile.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Progress {
    /// The lowest that the cost to the body's goal has been, and the most that this cost has since risen above that.
    pub best: f64,
    pub deficit: f64,
    /// The time since `best` last fell.
    pub stalled: f64,
    /// The searches and fresh starts since `best` last fell.
    pub setbacks: u32,
    /// The time that the body has spent returning to its goal after being pushed off. It is reset when the body makes
    /// way for one that is making progress.
    pub returning: f64,
}

impl Default for Progress {
    fn default() -> Self {
        Self { best: f64::MAX, deficit: 0.0, stalled: 0.0, setbacks: 0, returning: 0.0 }
    }
}

impl Progress {
    /// Notes an arrival. Setbacks are still counted afterwards, or two bodies could push each other off their goals for
    /// ever.
    pub fn note_arrival(&mut self) {
        self.note(0.0);
        *self = Self { best: 0.0, deficit: 0.0, stalled: 0.0, returning: self.returning + self.stalled, ..*self };
    }

    pub fn note(&mut self, remaining: f64) {
        if remaining < self.best - 0.05 {
            *self = Self { best: remaining, ..Self::default() };
        }
        self.deficit = self.deficit.max(remaining - self.best);
    }
}

/// Why a body has stopped short of its goal.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Blockage {
    pub by: BodyId,
    /// Whether a search found no way past other bodies. If not, `by` holds its ground.
    pub is_jam: bool,
    /// Whether the body is looking for a way again. The body is still reported as blocked until it moves.
    pub is_retrying: bool,
}

#[derive(Clone, Serialize, Deserialize)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent")]
pub(crate) struct Body {
    pub point: Vec2,
    /// The velocity that the body expects to keep for the next few ticks, in tiles a tick. Other bodies steer clear by
    /// it.
    pub(super) velocity: Vec2,
    pub(super) size: i32,
    pub(super) motion: Motion,
    /// The place that the body owns: the one that it stands on, or is about to.
    pub place: Place,
    pub planner: usize,
    pub agent: AgentId,
    pub(super) conduct: Conduct,
    /// Whether the body came out of a portal in the last tick.
    pub has_hopped: bool,
    pub(super) moved_at: u64,
    /// The share of this tick that the body has yet to use.
    pub(super) time_left: f64,
    pub(super) hold: Option<Hold>,

    /// Whether a stepping body has reached the centre of its place.
    pub(super) is_at_place: bool,
    /// The step that the body will take from its place and, for a step through a portal, how much of the cost the body
    /// has paid.
    pub(super) next: Option<Step>,
    pub(super) paid: f64,
    /// The place that a diagonal step began on, which stays claimed until the step ends.
    pub(super) diagonal_from: Option<Place>,
    /// How long another body has kept this one from the centre of its place, as the tiles of grass that this one could
    /// have walked meanwhile.
    pub(super) stuck: f64,
    pub(super) waits_for: Option<BodyId>,
    /// The tick from which a waiting body asks for another joint step.
    pub(super) waits_until: u64,
    /// How many joint steps in a row have given the body its best step, and how many have not since the body got its
    /// guide.
    pub(super) calm: u32,
    pub(super) delays: u32,
    pub(super) is_in_jam: bool,
    /// Whether a jam's search has already decided on the body's entering the trap ahead: a small area with no way back
    /// out.
    pub(super) may_enter_trap: bool,

    /// The order's number when `end` was last read from the body's trip.
    pub(super) seen: Option<u32>,
    pub(super) has_goal: bool,
    /// The place where the body's order ends. `None` while that is on another map.
    pub(super) end: Option<Place>,
    pub(super) spot: Option<Spot>,
    pub(super) guide: Option<Arc<Guide>>,
    /// The places that the body expects to pass next. Other bodies' guides pay a toll to cross them.
    pub(super) flow: VecDeque<Place>,
    /// The tick on which the body set out. The longer a body has travelled, the higher it ranks.
    pub(super) since: u64,
    pub(super) progress: Progress,
    pub(super) blockage: Option<Blockage>,
    /// When the body last checked its surroundings: the tick, and the mover's `wall_changes` and `spot_changes` at that
    /// time.
    pub(super) looked: (u64, u64, u64),
    /// The revision of the last path whose line was checked for bodies that hold their ground.
    pub(super) line_checked: Option<u32>,
}

impl Body {
    pub(super) fn new(planner: usize, agent: AgentId, size: i32, map: usize, point: Vec2) -> Self {
        Self {
            point,
            velocity: Vec2::ZERO,
            size,
            motion: Motion::Resting,
            place: Place { map, cell: Cell::containing(point) },
            planner,
            agent,
            conduct: Conduct::default(),
            has_hopped: false,
            moved_at: 0,
            time_left: 0.0,
            hold: None,
            is_at_place: false,
            next: None,
            paid: 0.0,
            diagonal_from: None,
            stuck: 0.0,
            waits_for: None,
            waits_until: 0,
            calm: 0,
            delays: 0,
            is_in_jam: false,
            may_enter_trap: false,
            seen: None,
            has_goal: false,
            end: None,
            spot: None,
            guide: None,
            flow: VecDeque::new(),
            since: 0,
            progress: Progress::default(),
            blockage: None,
            looked: (0, 0, 0),
            line_checked: None,
        }
    }

    /// What the body is doing, given its trip.
    pub fn state(&self, trip: Trip) -> AgentState {
        let is_hopping = self.is_at_place && self.next.is_some_and(|next| next.shape == Shape::Hop);
        match (self.motion, trip.state()) {
            _ if self.blockage.is_some() => AgentState::Blocked,
            (Motion::Resting, AgentState::Waiting) if self.spot.is_some_and(|spot| spot.is_beside_end) => {
                AgentState::Queuing
            }
            (Motion::Resting, planned @ (AgentState::Waiting | AgentState::NoRoute(_) | AgentState::Idle)) => planned,
            (Motion::Resting, _) => match self.spot {
                Some(spot) if !spot.is_final => AgentState::Queuing,
                Some(_) if trip.falls_short() => AgentState::AsNearAsPossible,
                Some(_) => AgentState::Arrived,
                None => AgentState::Waiting,
            },
            _ if self.waits_for.is_some() => AgentState::Queuing,
            _ if is_hopping => AgentState::InPortal,
            _ => AgentState::Moving,
        }
    }

    pub(super) fn is_resting(&self) -> bool {
        self.motion == Motion::Resting
    }

    /// The body that this one is waiting for, or blocked by.
    pub fn waits_for(&self) -> Option<BodyId> {
        self.blockage.map(|blockage| blockage.by).or(self.waits_for)
    }

    /// Whether the body follows its guide or has stopped short, so that its planner's line no longer shows where the
    /// body will go.
    pub(super) fn has_left_line(&self) -> bool {
        self.spot.is_some() || self.conduct.steering.is_some() || self.guide.as_ref().is_some_and(|own| own.is_detour)
    }

    /// Whether the body is kept from its goal by its own leader or quarry.
    pub fn waits_for_superior(&self) -> bool {
        self.conduct.defers_to.is_some() && self.conduct.defers_to == self.waits_for()
    }

    /// Lists the waypoints that take a body that was pushed aside back to its planner's line. If the body has left that
    /// line for good, the waypoints are its own way, and this returns the cost that remains after them.
    pub fn ahead(&self, grid: &Grid, waypoints: &mut Vec<Waypoint>) -> Option<f64> {
        const MOST: usize = 6;
        let is_off_line = self.has_left_line() || self.blockage.is_some();
        if self.motion == Motion::Resting {
            return is_off_line.then_some(0.0);
        }
        let own = (self.motion == Motion::Stepping && !self.is_at_place).then_some(self.place);
        let guide = self.guide.as_ref().filter(|_| is_off_line);
        let onward = guide.into_iter().flat_map(|_| self.way_from(self.next_place()).take(MOST));
        let places = own.into_iter().chain(self.next.map(|next| next.to)).chain(onward);
        let (mut from, mut last) = (self.point, self.place);
        let mut add = |point: Vec2| {
            let [entry, exit] = [from, point].map(|end| grid.layout().id(Cell::containing(end)));
            let hop = grid.hops_from(entry).find(|hop| hop.exit == exit).map(|hop| cost::to_tiles(hop.cost));
            let cost = hop.unwrap_or_else(|| grid.travel_time(from, point));
            waypoints.push(Waypoint { point, hop: hop.is_some(), cost });
            from = point;
        };
        for place in places.take_while(|place| place.map == self.place.map) {
            add(place.cell.centre());
            last = place;
        }
        self.conduct.steering.iter().filter(|_| guide.is_none()).for_each(|steering| add(steering.point));
        is_off_line.then(|| guide.and_then(|guide| guide.remaining(last)).unwrap_or(0.0))
    }

    /// The place that the body will own once it has begun its next step.
    pub(super) fn next_place(&self) -> Place {
        self.next.map_or(self.place, |next| next.to)
    }

    pub(super) fn can_move(&self) -> bool {
        self.conduct.stride > 0.0
    }

    /// Whether the body is trying to get somewhere.
    pub(super) fn is_travelling(&self) -> bool {
        self.has_goal && self.motion != Motion::Resting && self.blockage.is_none_or(|blockage| blockage.is_retrying)
    }

    /// Whether the body is steered to a point that moves with a leader or a quarry.
    pub(super) fn is_in_pursuit(&self) -> bool {
        self.conduct.steering.is_some_and(|steering| steering.velocity != Vec2::ZERO)
    }

    /// The distance between the nearest points of two bodies that stand at these points.
    pub(super) fn gap(&self, point: Vec2, other: &Self, other_point: Vec2) -> f32 {
        let apart = other_point - point;
        (apart - (self.size - 1) as f32).max(-apart - (other.size - 1) as f32).max(Vec2::ZERO).length()
    }

    /// The ticks that the body takes to cross a tile of the ground that it is on.
    pub(super) fn ticks_per_step(&self, grid: &Grid) -> f64 {
        grid.ground(self.place.cell).cost().unwrap_or(1.0) / self.conduct.stride
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Bodies {
    slots: Vec<Option<Body>>,
    /// The lowest free id is reused first, so that a loaded game gives out the same ids as the one that was saved.
    free: BTreeSet<BodyId>,
}

impl Bodies {
    pub fn get(&self, id: BodyId) -> Option<&Body> {
        self.slots.get(id.index())?.as_ref()
    }

    pub fn ids(&self) -> Vec<BodyId> {
        (0..self.slots.len()).filter(|&index| self.slots[index].is_some()).map(BodyId::new).collect()
    }

    pub fn insert(&mut self, body: Body) -> BodyId {
        let id = self.free.pop_first().unwrap_or(BodyId::new(self.slots.len()));
        self.slots.resize(self.slots.len().max(id.index() + 1), None);
        self.slots[id.index()] = Some(body);
        id
    }

    pub fn remove(&mut self, id: BodyId) {
        self.slots[id.index()] = None;
        self.free.insert(id);
    }
}

impl Index<BodyId> for Bodies {
    type Output = Body;

    fn index(&self, id: BodyId) -> &Body {
        self.get(id).expect("a body's claims are removed with it")
    }
}

impl IndexMut<BodyId> for Bodies {
    fn index_mut(&mut self, id: BodyId) -> &mut Body {
        self.slots[id.index()].as_mut().expect("a body's claims are removed with it")
    }
}
