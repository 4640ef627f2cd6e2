//! Walking freely: along the planner's line, along a guide, or straight to a point.

use glam::Vec2;

use super::{BodyId, Maps, Mover, Place, body::Motion, edits::places_round, veer::Swerve};
use crate::nav::{AgentState, Cell, Waypoint};

/// The furthest that a body moves before it checks for others again, in tiles.
pub(super) const LONGEST_MOVE: f32 = 0.25;
/// The most moves that a body makes in one tick, whatever its speed.
pub(super) const MOST_MOVES: usize = 256;
/// A body keeps clear of those that own a cell within this many of its own.
const SIGHT: i32 = 3;
/// A walking body that has got no nearer for this many steps' time begins to step.
pub(super) const PATIENCE: f64 = 2.0;
/// The longest that a walking body stands and waits for another, in tiles of grass.
const LONGEST_PAUSE: f64 = 0.5;
/// How many places along its guide a body looks for a straight way.
const SHORTCUT: usize = 4;

/// What a walking body makes for.
#[derive(Clone, Copy)]
pub(super) struct Aim {
    pub point: Vec2,
    pub source: Source,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Source {
    /// The next waypoint of the body's line.
    Line,
    /// A place some way along the body's guide.
    Guide,
    /// The point where the body's order ends, for now.
    End,
}

impl Mover {
    pub(super) fn walk(&mut self, maps: &mut Maps, id: BodyId) {
        let body = &self.bodies[id];
        if !body.has_goal
            || (body.conduct.steering.is_none()
                && body.guide.is_none()
                && body.spot.is_none()
                && maps.trip(body).state() == AgentState::Waiting)
        {
            let since = body.since;
            self.rest(id);
            return self.bodies[id].since = since;
        }
        self.keep_pace(id);
        let body = &self.bodies[id];
        let is_stalled = body.progress.stalled > PATIENCE && !body.is_in_pursuit() && body.guide.is_none();
        if is_stalled || (body.conduct.steering.is_none() && self.must_gather(id)) {
            self.bodies[id].calm = 0;
        }
        if self.bodies[id].calm == 0 || !self.walk_on(maps, id) {
            self.bodies[id].calm = 0;
            self.start_stepping(id);
            self.advance(maps, id);
        }
    }

    /// A follower's steering is a tick old, so one whose leader has just set out takes the leader's own velocity.
    fn keep_pace(&mut self, id: BodyId) {
        let conduct = &self.bodies[id].conduct;
        let leader = conduct.defers_to.filter(|_| conduct.is_follower).and_then(|leader| self.bodies.get(leader));
        let pace =
            leader.filter(|leader| leader.motion == Motion::Walking).map_or(Vec2::ZERO, |leader| leader.velocity);
        if let Some(steering) = self.bodies[id].conduct.steering.as_mut().filter(|own| own.velocity == Vec2::ZERO) {
            steering.velocity = pace;
        }
    }

    /// Walks a body for what is left of the tick. Returns false if it cannot go on without stepping.
    pub(super) fn walk_on(&mut self, maps: &mut Maps, id: BodyId) -> bool {
        let mut swerve = None;
        for _ in 0..MOST_MOVES {
            let Some(aim) = self.aim(maps, id) else { return false };
            let body = &self.bodies[id];
            if aim.source == Source::End && aim.point == body.point && !body.is_in_pursuit() {
                let is_lost = body.conduct.steering.is_none() && body.spot.is_none() && self.is_taken(id, body.place);
                if !is_lost {
                    self.reach_end(maps, id);
                }
                return !is_lost;
            }
            if body.time_left <= 0.0 && aim.point != body.point {
                break;
            }
            let others = self.near(id, body.place, SIGHT);
            let Some(Swerve { veer, velocity }) = swerve.or_else(|| self.swerve(maps, id, aim, &others)) else {
                return false;
            };
            swerve = Some(Swerve { veer, velocity });
            let (grid, budget) = (maps.grid(body), body.time_left * body.conduct.stride);
            let target = veer.map_or(aim.point, |veer| body.point + veer * body.time_left as f32);
            let (to, spent) = grid.walk_towards(body.point, body.point.move_towards(target, LONGEST_MOVE), budget);
            let to = if to.distance(target) < 1e-5 { target } else { to };
            if let Some(other) = self.obstacle(body, to, &others) {
                return self.pause_for(id, other);
            }
            if !self.keep_place(maps, id, to, target) {
                return false;
            }
            let body = &mut self.bodies[id];
            body.moved_at = if to == body.point { body.moved_at } else { self.now };
            (body.point, body.velocity, body.waits_for, body.stuck) = (to, velocity, None, 0.0);
            body.time_left = if spent < budget { body.time_left - spent / body.conduct.stride } else { 0.0 };
            if aim.source == Source::Line && veer.is_none() {
                maps.planner_mut(body).take_step(body.agent, Waypoint::walked(to, spent));
            } else if to == target && (veer.is_some() || body.is_in_pursuit()) {
                break;
            }
        }
        self.note_walk(maps, id);
        true
    }

    /// Has a body stand for a moment while one that keeps a moving place gets clear. Returns false once it is time to step.
    fn pause_for(&mut self, id: BodyId, other: BodyId) -> bool {
        let is_brief = [id, other].iter().any(|&own| self.bodies[own].is_in_pursuit())
            && self.bodies[other].motion == Motion::Walking;
        let body = &mut self.bodies[id];
        body.stuck += body.conduct.stride;
        is_brief && body.stuck < LONGEST_PAUSE
    }

    fn reach_end(&mut self, maps: &Maps, id: BodyId) {
        if self.bodies[id].spot.is_some_and(|spot| spot.is_beside_end) {
            self.reach_spot(maps, id);
        } else {
            self.arrive(id, false);
        }
    }

    fn note_walk(&mut self, maps: &Maps, id: BodyId) {
        let (body, trip) = (&self.bodies[id], maps.trip(&self.bodies[id]));
        let remaining = match (&body.guide, body.conduct.steering) {
            (Some(guide), _) => guide.remaining(body.place).unwrap_or(f64::MAX),
            (_, Some(steering)) => steering.point.distance(body.point).into(),
            _ => trip.remaining_cost() + trip.onward_cost(),
        };
        self.note_progress(id, remaining);
    }

    /// What a body can walk straight towards, or `None` if it must step.
    fn aim(&mut self, maps: &mut Maps, id: BodyId) -> Option<Aim> {
        let body = &self.bodies[id];
        if maps.awaits_transfer(body) {
            return None;
        }
        if let Some(guide) = body.guide.as_ref().filter(|guide| guide.is_detour) {
            if !guide.is_end(body.place) {
                return self.aim_along_guide(maps, id);
            }
            self.set_guide(id, None);
        }
        let body = &self.bodies[id];
        let spot = body.spot.filter(|spot| spot.is_beside_end).map(|spot| spot.place.cell.centre());
        let (planner, own) = (maps.planner_mut(body), spot.or(body.conduct.steering.map(|steering| steering.point)));
        if own.is_none() && planner.trip(body.agent).next().is_some() {
            let is_on_line = planner.trip(body.agent).point() == body.point || planner.rejoin(body.agent, body.point);
            let next = planner.trip(body.agent).next().filter(|next| is_on_line && !next.hop)?;
            return Some(Aim { point: next.point, source: Source::Line });
        }
        let trip = planner.trip(body.agent);
        let point = own.or((trip.state() != AgentState::Waiting && !trip.is_bound_for_exit()).then(|| trip.point()))?;
        let is_here = body.spot.is_none_or(|spot| spot.place.map == body.place.map);
        let is_straight = point == body.point || planner.can_cut_across(body.agent, body.point, point);
        (is_here && is_straight).then_some(Aim { point, source: Source::End })
    }

    fn aim_along_guide(&self, maps: &Maps, id: BodyId) -> Option<Aim> {
        let (body, planner) = (&self.bodies[id], maps.planner(&self.bodies[id]));
        let guide = body.serving_guide().filter(|_| planner.is_smooth(body.agent))?;
        let mut way: Vec<_> = body.way_from(body.place).take(SHORTCUT).collect();
        let is_ending = guide.is_walled(body.place)
            && guide.way_from(body.place).nth(SHORTCUT + 2).is_none_or(|place| !guide.is_walled(place));
        let walked = way
            .iter()
            .zip(1..)
            .take_while(|(place, steps)| place.map == body.place.map && place.cell.steps_to(body.place.cell) <= *steps);
        way.truncate(walked.count());
        let is_straight = |point: &Vec2| !is_ending && planner.can_cut_across(body.agent, body.point, *point);
        let point = way.iter().rev().map(|place| place.cell.centre()).find(is_straight)?;
        Some(Aim { point, source: Source::Guide })
    }

    /// Makes a body the owner of a place near `to`, where the body is about to move on its way to `target`. Returns
    /// false if all such places are taken.
    fn keep_place(&mut self, maps: &Maps, id: BodyId, to: Vec2, target: Vec2) -> bool {
        let (body, cell) = (&self.bodies[id], Cell::containing(to));
        // A place ahead is preferred. If the body has to begin stepping, it first goes to the centre of its place, and
        // should not have to turn back for that.
        let ahead = Cell::containing(to.move_towards(target, 0.499));
        let can_reach = |&place: &Cell| self.can_reach_place(maps, id, to, place);
        if ahead == body.place.cell && can_reach(&ahead) {
            return true;
        }
        let is_trap =
            |place: Cell| place.steps_to(body.place.cell) == 1 && maps.is_trap(body, body.place, body.place.at(place));
        let must_wait = || self.meets_oncoming(maps, id, body.place, body.place.at(ahead));
        if can_reach(&ahead) && (must_wait() || is_trap(ahead) && !self.near(id, body.place, 8).is_empty()) {
            return false;
        }
        let may_lag = maps.planner(body).is_smooth(body.agent) && maps.grid(body).ground(cell).arrow().is_none();
        let places = [ahead].into_iter().chain(places_round(to)).filter(can_reach).take(if may_lag { 5 } else { 1 });
        let places: Vec<_> = places.map(|place| body.place.at(place)).collect();
        if let Some(&place) = places.iter().find(|&&place| self.is_vacant(id, place)) {
            self.move_to_place(id, place);
            return true;
        }
        may_lag && places.into_iter().any(|place| self.take_over(maps, id, place))
    }

    /// Takes a place from a walking body that could as well own another. In a tight formation that is often needed.
    fn take_over(&mut self, maps: &Maps, id: BodyId, place: Place) -> bool {
        let (body, claim) = (&self.bodies[id], self.claims[place]);
        let Some((other, owner)) = claim.owner.map(|other| (other, &self.bodies[other])) else { return false };
        if body.size + owner.size > 2 || owner.motion != Motion::Walking || claim.claimant.is_some() {
            return false;
        }
        let is_free = |&spare: &Place| {
            spare != place
                && (spare == body.place || self.is_vacant(other, spare))
                && self.can_reach_place(maps, other, owner.point, spare.cell)
        };
        let Some(spare) = places_round(owner.point).map(|cell| place.at(cell)).find(is_free) else { return false };
        self.move_to_place(id, place);
        self.move_to_place(other, spare);
        true
    }

    /// Lets a stepping body walk again, if its way is clear. Returns whether it does.
    pub(super) fn try_walking(&mut self, maps: &mut Maps, id: BodyId) -> bool {
        let body = &self.bodies[id];
        let Some(aim) = body.diagonal_from.is_none().then(|| self.aim(maps, id)).flatten() else { return false };
        let others = self.near(id, self.bodies[id].place, SIGHT);
        if aim.point != self.bodies[id].point && self.swerve(maps, id, aim, &others).is_none() {
            return false;
        }
        if self.bodies[id].guide.as_ref().is_some_and(|guide| !guide.is_detour) {
            self.set_guide(id, None);
        }
        let body = &mut self.bodies[id];
        (body.motion, body.calm, body.waits_for) = (Motion::Walking, body.calm.max(1), None);
        if !self.walk_on(maps, id) {
            self.start_stepping(id);
        }
        self.bodies[id].motion != Motion::Stepping
    }
}
