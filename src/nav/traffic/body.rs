//! One solid agent.

use std::{cmp::Reverse, collections::VecDeque, num::NonZeroU32};

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{Planners, corridor::Mouth, guide::Guide, holders::Detour, jams::Headway, moves::Move};
use crate::nav::{AgentId, AgentState, Cell, Grid, Planner, Trip, Waypoint, area::Area};

/// A body that has not moved or asked for this many ticks is no longer waited for.
pub(super) const LAPSE: u64 = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct BodyId(NonZeroU32);

impl BodyId {
    pub(super) fn new(index: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index as u32))
    }

    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// Whether a body may be made to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Stance {
    GivesWay,
    /// The body gives way only while it travels.
    HoldsGround,
    /// The body plans no move, and others go round it.
    Held,
    /// The body plans no move, and others wait for it.
    Busy,
}

/// Why a body that has somewhere to go has planned no move.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Wait {
    pub by: BodyId,
    pub cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Cause {
    /// The body in the way will soon move on.
    Crowd,
    /// The body is queuing for a corridor while oncoming traffic has its turn.
    Corridor(Mouth),
    /// The body in the way cannot make room, or stands on this body's goal.
    NoRoom,
    /// The body in the way holds its ground, and there is no way round.
    Holder,
}

/// A body may make those of a lower rank move.
pub(super) type Rank = (u8, Reverse<u64>, Reverse<AgentId>, usize);

#[derive(Clone, Serialize, Deserialize)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent")]
pub(crate) struct Body {
    pub planner: usize,
    pub agent: AgentId,
    pub point: Vec2,
    /// Whether the body came out of a portal in the last tick.
    pub has_hopped: bool,
    pub(super) has_moved: bool,
    pub(super) size: i32,
    pub(super) stride: f64,
    pub(super) stance: Stance,
    pub(super) head: Vec2,
    pub(super) moves: VecDeque<Move>,
    /// The body whose earlier move this body had to wait for in the last tick.
    pub(super) behind: Option<BodyId>,

    pub(super) order_number: u32,
    /// Whether the body's head has somewhere to go, and since when.
    pub(super) is_travelling: bool,
    pub(super) since: u64,
    /// When the body first came to rest at the end of its order.
    pub(super) arrived_at: Option<u64>,
    /// The place that the body has reserved to end its trip on.
    pub(super) spot: Option<Cell>,
    /// For a body that was diverted short of its goal: the map's version when the goal was last out of reach.
    pub(super) fell_short_at: Option<u64>,
    pub(super) guide: Option<Guide>,
    pub(super) wait: Option<Wait>,
    pub(super) moved_at: u64,
    /// How many more steps the body has priority for, because it is in a corridor or leaving one.
    pub(super) right_of_way: u8,
    /// The corridor that the body has been let into, until it is through.
    pub(super) admitted_at: Option<Mouth>,
    pub(super) is_holding: bool,
    /// Whether the body's head is at its exit from the map. If pushed off that, the body might never leave.
    pub(super) is_at_exit: bool,
    pub(super) detour: Detour,
    pub(super) headway: Headway,
}

impl Body {
    pub(super) fn new(planner: usize, agent: AgentId, size: i32, point: Vec2) -> Self {
        Self {
            planner,
            agent,
            point,
            has_hopped: false,
            has_moved: false,
            size,
            stride: 0.0,
            stance: Stance::GivesWay,
            head: point,
            moves: VecDeque::new(),
            behind: None,
            order_number: u32::MAX,
            is_travelling: false,
            since: 0,
            arrived_at: None,
            spot: None,
            fell_short_at: None,
            guide: None,
            wait: None,
            moved_at: 0,
            right_of_way: 0,
            admitted_at: None,
            is_holding: false,
            is_at_exit: false,
            detour: Detour::default(),
            headway: Headway::default(),
        }
    }

    /// What the body is doing, given its walker's trip.
    pub fn state(&self, trip: Trip) -> AgentState {
        match (self.moves.front(), self.wait) {
            (Some(next), _) if next.step.hop => AgentState::InPortal,
            (Some(_), _) if self.behind.is_none() => AgentState::Moving,
            (None, Some(Wait { cause: Cause::Holder, .. })) => AgentState::Blocked,
            (Some(_), _) | (_, Some(_)) => AgentState::Queuing,
            _ if self.cell() != trip.walker.cell() => AgentState::Moving,
            _ if self.fell_short_at.is_some() && trip.state() == AgentState::Arrived => AgentState::AsNearAsPossible,
            _ => trip.state(),
        }
    }

    /// Whether the body has nowhere to go, and did not move in the last tick.
    pub fn is_at_rest(&self) -> bool {
        !self.is_travelling && self.moves.is_empty() && !self.has_moved
    }

    /// Whether the body has arrived, and none of its state can have changed in this tick.
    pub(super) fn is_settled(&self, planners: &[Option<&mut Planner>]) -> bool {
        self.is_at_rest()
            && self.arrived_at.is_some()
            && self.fell_short_at.is_none()
            && !self.is_holding
            && self.stance == Stance::GivesWay
            && self.stride > 0.0
            && self.headway.is_fresh()
            && self.trip(planners).state() == AgentState::Arrived
    }

    /// The body that this one is waiting for.
    pub fn waits_for(&self) -> Option<BodyId> {
        if self.moves.is_empty() { self.wait.map(|wait| wait.by) } else { self.behind }
    }

    /// The waypoints from the body to its walker.
    pub fn ahead<'a>(&'a self, planner: &'a Planner) -> impl Iterator<Item = Waypoint> {
        let (lead, mut from) = (planner.trip(self.agent).point(), self.head);
        let way = self.way().iter().map(|cell| cell.centre());
        let is_apart = self.cell() != Cell::containing(lead);
        let steps = way.chain([lead]).filter(move |_| is_apart).filter_map(move |point| {
            let from = std::mem::replace(&mut from, point);
            let pace = |end: Vec2| planner.grid().ground(Cell::containing(end)).cost().unwrap_or_default();
            (from != point)
                .then(|| Waypoint::walked(point, f64::from(from.distance(point)) * pace(from).midpoint(pace(point))))
        });
        self.moves.iter().map(|planned| planned.step).chain(steps)
    }

    /// The place of the body's head, where its planned moves end.
    pub(super) fn cell(&self) -> Cell {
        Cell::containing(self.head)
    }

    /// The next places on the body's guide, if it has one.
    pub(super) fn way(&self) -> &[Cell] {
        self.guide.as_ref().map_or(&[], |guide| guide.way_from(self.cell()))
    }

    /// The cells that the body owns.
    pub(super) fn area(&self) -> Area {
        Area::round(self.head, self.size)
    }

    pub(super) fn planner<'a>(&self, planners: &'a [Option<&mut Planner>]) -> &'a Planner {
        planners[self.planner].as_deref().expect("a planner outlasts its bodies")
    }

    pub(super) fn planner_mut<'a>(&self, planners: Planners<'a, '_>) -> &'a mut Planner {
        planners[self.planner].as_deref_mut().expect("a planner outlasts its bodies")
    }

    pub(super) fn grid<'a>(&self, planners: &'a [Option<&mut Planner>]) -> &'a Grid {
        self.planner(planners).grid()
    }

    pub(super) fn trip<'a>(&self, planners: &'a [Option<&mut Planner>]) -> Trip<'a> {
        self.planner(planners).trip(self.agent)
    }

    pub(super) fn is_on_line(&self, planners: &[Option<&mut Planner>]) -> bool {
        self.trip(planners).point() == self.head
    }

    /// Whether an arrow stops the body from going back to its cell's centre, where steps begin.
    pub(super) fn must_keep_to_line(&self, planners: &[Option<&mut Planner>]) -> bool {
        let (arrow, back) = (self.grid(planners).ground(self.cell()).arrow(), self.cell().centre() - self.head);
        arrow.is_some_and(|arrow| arrow.vector().dot(back) < 0.0) && self.is_on_line(planners)
    }

    /// The direction that the body wants to go in from its head, as a unit vector or zero.
    pub(super) fn heading(&self, planners: &[Option<&mut Planner>]) -> Vec2 {
        let (trip, guided) = (self.trip(planners), self.way().first());
        let mut points = guided
            .map(|cell| cell.centre())
            .into_iter()
            .chain([trip.point()])
            .chain(trip.ahead().map(|next| next.point));
        points.find_map(|point| (point - self.head).try_normalize()).unwrap_or_default()
    }

    pub(super) fn can_move(&self) -> bool {
        !self.is_holding && self.stride > 0.0 && matches!(self.stance, Stance::GivesWay | Stance::HoldsGround)
    }

    pub(super) fn can_be_moved(&self) -> bool {
        self.can_move() && !self.is_at_exit
    }

    pub(super) fn note_exit(&mut self, planners: &[Option<&mut Planner>]) {
        let trip = self.trip(planners);
        self.is_at_exit = trip.is_bound_for_exit() && trip.goal() == Some(self.cell());
    }

    /// Whether the body's planned moves will run out in this tick.
    pub(super) fn needs_move(&self) -> bool {
        self.moves.len() < 32 && self.moves.iter().map(|planned| planned.step.cost).sum::<f64>() < self.stride
    }

    pub(super) fn is_due(&self) -> bool {
        self.is_travelling && self.can_move() && self.needs_move()
    }

    /// Whether the body expects to stand still for some time.
    pub(super) fn is_parked(&self) -> bool {
        !self.is_travelling || self.wait.is_some_and(|wait| wait.cause != Cause::Crowd)
    }

    pub(super) fn is_under_way(&self, now: u64) -> bool {
        !self.is_parked() && self.moved_at + LAPSE > now
    }

    /// The body's rank. A parked body ranks below all others, except while it chooses its own move.
    pub(super) fn rank(&self, is_choosing: bool) -> Rank {
        let class = match () {
            () if self.is_parked() && !is_choosing => 0,
            () if self.headway.is_shuffling() => 3,
            () => 1 + u8::from(self.right_of_way > 0),
        };
        (class, Reverse(self.since), Reverse(self.agent), self.planner)
    }
}
