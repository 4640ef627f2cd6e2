//! Where trips end. A body whose goal is taken for good reserves the nearest free place, its *spot*.

use std::collections::{HashSet, VecDeque};

use super::{BodyId, Planners, Stance, Traffic};
use crate::nav::{AgentState, Cell, Planner, Reason, area::Area};

/// A goal is taken for good once a body has rested on it for this many ticks. Until then, others queue for it.
const SETTLING: u64 = 30;
/// The most places that are searched for a free spot that is still in range of the goal.
const MOST_FOR_RANGE: usize = 2048;
/// The most places that are searched for the side of a holder that a body comes from.
const MOST_FOR_SIDE: usize = 1024;

impl Traffic {
    /// Updates whether a body is travelling, has arrived, or holds its ground.
    pub(super) fn note_rest(&mut self, planners: Planners, id: BodyId) {
        self.retry_goal(planners, id);
        let (body, now) = (&mut self.bodies[id], self.now);
        body.note_exit(planners);
        let trip = body.trip(planners);
        let is_travelling =
            trip.walker.is_under_way() || trip.walker.cell() != body.cell() || trip.state() == AgentState::Waiting;
        if is_travelling != std::mem::replace(&mut body.is_travelling, is_travelling) {
            (body.since, body.wait, body.right_of_way) = (now, None, 0);
        }
        let is_holding = body.moves.is_empty()
            && match body.stance {
                Stance::Held => true,
                Stance::Busy => false,
                Stance::HoldsGround | Stance::GivesWay if body.stride <= 0.0 => true,
                stance => stance == Stance::HoldsGround && !is_travelling,
            };
        // The place is reserved before the last step is over, or two bodies could push each other off it for ever.
        if !is_travelling && matches!(trip.state(), AgentState::Arrived | AgentState::AsNearAsPossible) {
            body.arrived_at.get_or_insert(now);
            let (place, is_leaving) = (body.cell(), trip.is_bound_for_exit());
            if body.spot != Some(place) {
                match self.spot_holder(place, id) {
                    None => self.reserve_spot(id, place),
                    // The body got in while the one who has reserved the place was pushed off it.
                    Some(_) if !is_leaving => return self.divert(planners, id),
                    Some(_) => {}
                }
            }
        }
        self.set_holding(id, is_holding);
    }

    /// Takes up a goal again that was out of reach when the body was diverted, if an edit has opened the way.
    fn retry_goal(&mut self, planners: Planners, id: BodyId) {
        let body = &mut self.bodies[id];
        let Some(then) = body.fell_short_at else { return };
        let (version, goal) = (body.planner(planners).version(), body.trip(planners).first_goal());
        body.fell_short_at = Some(version);
        if then != version && goal.is_some_and(|goal| body.planner_mut(planners).can_reach(body.cell(), goal)) {
            (body.fell_short_at, body.arrived_at) = (None, None);
            body.planner_mut(planners).ask_afresh(body.agent, Reason::Shortcut);
            self.release_spot(id);
            self.recall(planners, id);
        }
    }

    fn reserve_spot(&mut self, id: BodyId, place: Cell) {
        self.release_spot(id);
        self.bodies[id].spot = Some(place);
        Area::of_place(place, self.bodies[id].size).cells().for_each(|cell| self.cells[cell].spot_of = Some(id));
    }

    pub(super) fn release_spot(&mut self, id: BodyId) {
        if let Some(place) = self.bodies[id].spot.take() {
            Area::of_place(place, self.bodies[id].size).cells().for_each(|cell| self.cells[cell].spot_of = None);
        }
    }

    /// Another body that has reserved, or holds, a cell that `id` would need on `place`.
    pub(super) fn spot_holder(&self, place: Cell, id: BodyId) -> Option<BodyId> {
        let mut cells = Area::of_place(place, self.bodies[id].size).cells();
        self.holder_on(place, id)
            .or_else(|| cells.find_map(|cell| self.cells[cell].spot_of.filter(|&other| other != id)))
    }

    pub(super) fn is_there_for_good(&self, id: BodyId) -> bool {
        let body = &self.bodies[id];
        body.stance != Stance::Busy
            && (body.is_holding || body.arrived_at.is_none_or(|tick| tick + SETTLING <= self.now))
    }

    /// The places near a held goal that lie on the side which the body comes from. A holder in a door has two sides.
    fn own_side(&self, planners: &[Option<&mut Planner>], id: BodyId, goal: Cell) -> Option<HashSet<Cell>> {
        self.holder_on(goal, id)?;
        let (body, is_passable) = (&self.bodies[id], |place: &Cell| self.holder_on(*place, id).is_none());
        let (grid, approach) = (body.grid(planners), body.trip(planners).route()?.cells().filter(is_passable).last()?);
        let (mut side, mut open) = (HashSet::from([approach]), VecDeque::from([approach]));
        while let Some(place) = open.pop_front().filter(|_| side.len() < MOST_FOR_SIDE) {
            let straight = grid.steps_from(grid.layout().id(place)).iter().filter(|way| !way.is_diagonal());
            open.extend(straight.map(|way| place.step(way, 1)).filter(is_passable).filter(|&next| side.insert(next)));
        }
        Some(side)
    }

    /// Sends a body to the free place nearest to its goal. Near ties go to the place nearest to the body.
    pub(super) fn divert(&mut self, planners: Planners, id: BodyId) {
        let body = &self.bodies[id];
        let (grid, trip) = (body.grid(planners), body.trip(planners));
        let falls_short = body.fell_short_at.is_some() || trip.route_end().is_some_and(|end| Some(end) != trip.goal());
        let goal = if falls_short { trip.route_end() } else { trip.first_goal() };
        let Some(goal) = goal.and_then(|goal| grid.nearest_open(goal)) else { return };
        let is_free = |place: Cell| {
            let mut owners = self.cells.others_in(Area::of_place(place, body.size), id);
            Some(place) != trip.goal()
                && self.spot_holder(place, id).is_none()
                && owners.all(|owner| self.bodies[owner].is_travelling)
        };
        let choose = |most: usize, accept: &dyn Fn(Cell) -> bool| {
            let (mut best, mut furthest) = (None, u32::MAX);
            for (place, distance) in grid.spread(goal).take(most) {
                if distance > furthest {
                    break;
                }
                if is_free(place) && accept(place) {
                    furthest = furthest.min(distance + distance / 4);
                    best = best.into_iter().chain([(place.distance_squared(body.cell()), place)]).min();
                }
            }
            best.map(|best| best.1)
        };
        let side = self.own_side(planners, id, goal);
        let is_on_side = |place| side.as_ref().is_none_or(|side| side.contains(&place));
        let in_range = trip.goals().filter(|goals| goals.has_range());
        let in_range = in_range.and_then(|goals| choose(MOST_FOR_RANGE, &|place| goals.is_reached_at(grid, place)));
        let nearest = || choose(2 * MOST_FOR_SIDE, &is_on_side).or_else(|| choose(usize::MAX, &|_| true));
        // No step leads back out of a full place that is entered by an arrow or a portal, so the body stops on its way.
        let on_the_way = || trip.route()?.cells().filter(|&place| is_free(place)).last();
        let spot = in_range.or_else(nearest).or_else(on_the_way).unwrap_or(body.cell());
        self.bodies[id].fell_short_at = falls_short.then(|| body.planner(planners).version());
        self.send_to_spot(planners, id, spot);
    }

    fn send_to_spot(&mut self, planners: Planners, id: BodyId, spot: Cell) {
        self.reserve_spot(id, spot);
        let body = &mut self.bodies[id];
        body.planner_mut(planners).divert(body.agent, spot);
        (body.is_travelling, body.wait) = (true, None);
        body.detour.forget_failure();
        self.recall(planners, id);
    }

    /// Trades spots with a blocker that the body would otherwise have to pass, unless the blocker has the goal itself.
    /// Returns whether the two traded.
    pub(super) fn trade_with_blocker(&mut self, planners: Planners, id: BodyId, blocker: BodyId) -> bool {
        let (body, other) = (&self.bodies[id], &self.bodies[blocker]);
        let Some((own, theirs)) = body.spot.zip(other.spot) else { return false };
        let is_on_the_way = body.way().contains(&theirs)
            || (theirs == other.cell() && theirs.distance_squared(own) < body.cell().distance_squared(own));
        let is_head_on = body.way().contains(&other.cell()) && other.way().contains(&body.cell());
        let has_goal = Some(theirs) == other.trip(planners).first_goal();
        (is_on_the_way || is_head_on) && !has_goal && self.trade_spots(planners, id, blocker)
    }

    /// Makes the place that a jammed body stands on its spot, if the body is only gathering round a goal. This ends a
    /// ring of bodies that each want the next one's place. Returns whether the spot changed.
    pub(super) fn take_own_place(&mut self, planners: Planners, id: BodyId) -> bool {
        let (body, place) = (&self.bodies[id], self.bodies[id].cell());
        if let Some(other) = self.spot_holder(place, id) {
            return self.bodies[other].spot == Some(place) && self.trade_spots(planners, id, other);
        }
        let is_diverted = body.spot.is_some_and(|spot| Some(spot) != body.trip(planners).first_goal());
        let gives_up = is_diverted && body.headway.is_shuffling();
        if gives_up {
            self.send_to_spot(planners, id, place);
        }
        gives_up
    }

    /// Exchanges two bodies' spots if they gather round the same goal, where it does not matter who stands on which
    /// (Okumura and Défago, 2022).
    fn trade_spots(&mut self, planners: Planners, id: BodyId, other: BodyId) -> bool {
        let (body, peer) = (&self.bodies[id], &self.bodies[other]);
        let Some((own, theirs)) = body.spot.zip(peer.spot) else { return false };
        let is_alike =
            body.planner == peer.planner && body.trip(planners).first_goal() == peer.trip(planners).first_goal();
        if !is_alike || !peer.can_move() || body.headway.has_traded {
            return false;
        }
        self.release_spot(id);
        self.send_to_spot(planners, other, own);
        self.send_to_spot(planners, id, theirs);
        self.bodies[other].since = self.bodies[id].since;
        self.bodies[id].headway.has_traded = true;
        true
    }
}
