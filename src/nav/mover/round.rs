//! Rounds: when a stepping body needs its next step, it and the bodies round it plan a joint step.

use std::cmp::Reverse;

use super::{
    BodyId, Maps, Mover, Place,
    body::Motion,
    guide::{Reach, Set, Table},
    jam::Jam,
    joint_step::{Choice, JointStep, Member},
    maps::Shape,
    step::MOST_SETBACKS,
    walk::PATIENCE,
};
use crate::nav::{AgentState, Reason};

/// A body walks again after this many joint steps in which nobody was in its way.
pub(super) const CALM: u32 = 2;
/// A body for which no guide can be found gives up after this many steps' time.
const LOST: f64 = 20.0;
/// A body chooses its next step once it is within this share of a step from its centre.
const DUE: f64 = 0.8;
/// A body that has missed its best step this often under one guide looks further afield.
const DELAYS: u32 = 3;
/// Within this cost of stairs, a body's guide goes on to the next map.
const NEAR_EXIT: f64 = 12.0;

impl Mover {
    /// Plans a round for each of these bodies that needs a step. Returns the bodies that have a step to begin.
    pub(super) fn plan_rounds(&mut self, maps: &mut Maps, at_places: &[BodyId]) -> Vec<BodyId> {
        let (mut seen, mut planned) = (Set::default(), at_places.to_vec());
        for &id in at_places {
            let body = &self.bodies[id];
            if body.next.is_none()
                && body.waits_until <= self.now
                && body.motion == Motion::Stepping
                && !seen.contains(&id)
            {
                let members = self.call_round(maps, id, &mut seen);
                self.plan_round(maps, id, &members);
                planned.extend(members);
            }
        }
        planned.sort_unstable();
        planned.dedup();
        planned.retain(|&id| self.bodies[id].next.is_some());
        planned
    }

    /// Finds the bodies that can take part in a round with `caller`, and has each decide whether it still needs to
    /// step.
    fn call_round(&mut self, maps: &mut Maps, caller: BodyId, seen: &mut Set<BodyId>) -> Vec<BodyId> {
        let (mut open, mut members) = (vec![caller], Vec::new());
        seen.insert(caller);
        while let Some(id) = open.pop() {
            if self.bodies[id].motion == Motion::Stepping && !self.bodies[id].is_in_jam {
                self.think(maps, id);
            }
            let body = &self.bodies[id];
            if body.motion == Motion::Walking || self.is_frozen(id) {
                continue;
            }
            members.push(id);
            let reach = if body.is_resting() {
                1
            } else if body.size > 1 {
                4
            } else {
                2
            };
            let mut others = self.near(id, body.place, reach);
            maps.steps_from(body, body.place, |step| {
                let landing = step.to.covered(body.size).filter(|_| step.shape == Shape::Hop);
                others.extend(landing.filter_map(|cell| self.claims[cell].owner));
            });
            others.extend(self.jam_of(id).into_iter().flat_map(Jam::members));
            for other in others {
                if self.is_drawn_in(id, other) {
                    self.start_stepping(other);
                    self.bodies[other].calm = 1;
                }
                let other_body = &self.bodies[other];
                let is_free =
                    other_body.next.is_none() && other_body.can_move() && other_body.motion != Motion::Walking;
                let is_willing =
                    (!other_body.is_firm() || other_body.is_travelling()) && !other_body.is_enemy_of(&self.bodies[id]);
                if is_free && is_willing && seen.insert(other) {
                    open.push(other);
                }
            }
        }
        members
    }

    /// Whether a walking body must join in the steps of one that is held up, which would otherwise never get its turn.
    fn is_drawn_in(&self, id: BodyId, other: BodyId) -> bool {
        let (body, walker) = (&self.bodies[id], &self.bodies[other]);
        let is_concerned = body.waits_for == Some(other) || !(body.is_in_pursuit() || walker.is_in_pursuit());
        walker.motion == Motion::Walking
            && body.is_travelling()
            && body.calm == 0
            && is_concerned
            && self.may_push(id, other)
    }

    /// Decides whether a stepping body rests, walks again or steps on, and if it steps on, sees to its guide.
    fn think(&mut self, maps: &mut Maps, id: BodyId) {
        let body = &self.bodies[id];
        if !body.is_travelling() {
            if body.is_at_place {
                self.rest(id);
            }
            return;
        }
        // Others may have settled between the body and the spot that it chose.
        if self.must_gather(id) || body.spot.is_some_and(|spot| spot.is_beside_end || body.progress.best > 0.0) {
            self.gather(maps, id);
        }
        let body = &self.bodies[id];
        if body.is_at_place && body.spot.is_some_and(|spot| spot.is_beside_end && spot.place == body.place) {
            self.reach_spot(maps, id);
        }
        let body = &self.bodies[id];
        if body.is_resting() {
            return;
        }
        if !body.has_left_line() && !maps.awaits_transfer(body) {
            maps.planner_mut(body).rejoin(body.agent, body.place.cell.centre());
        }
        if self.near_budget == 0 && self.bodies[id].guide.is_none() {
            return;
        }
        self.refresh_guide(maps, id);
        let body = &self.bodies[id];
        let Some(guide) = body.guide.clone() else {
            if body.progress.stalled > LOST && maps.trip(body).state() != AgentState::Waiting && self.guide_budget > 0 {
                self.give_up(id, id, true);
            }
            return;
        };
        self.note_progress(id, guide.remaining(body.place).unwrap_or(f64::MAX));
        let body = &self.bodies[id];
        if guide.is_end(body.place) {
            self.finish(maps, id);
        } else if let Some(wall) = self.wall_ahead(id).filter(|_| body.is_at_place) {
            self.give_up(id, wall, false);
        } else if self.may_walk(id) {
            self.try_walking(maps, id);
        }
    }

    fn refresh_guide(&mut self, maps: &mut Maps, id: BodyId) {
        let body = &self.bodies[id];
        let serves = body.serving_guide().is_some();
        let is_delayed = body.delays >= DELAYS && body.spot.is_none();
        if (is_delayed && self.make_guide(maps, id, Reach::Far)) || serves {
            return;
        }
        let (body, trip) = (&self.bodies[id], maps.trip(&self.bodies[id]));
        let detour = body.guide.as_ref().filter(|guide| guide.is_detour);
        let is_whole = detour.is_some_and(|guide| !guide.is_partial) && body.spot.is_none();
        let is_near_exit = trip.is_bound_for_exit() && trip.remaining_cost() < NEAR_EXIT;
        // A body that has left its line needs a new one before it can have a near guide.
        let has_run_out = detour.is_some_and(|guide| guide.is_partial);
        if has_run_out || !self.make_guide(maps, id, if is_whole || is_near_exit { Reach::Whole } else { Reach::Near })
        {
            let body = &self.bodies[id];
            if has_run_out || body.guide.as_ref().is_some_and(|guide| guide.get(body.place).is_none()) {
                self.set_guide(id, None);
                self.recall(maps, id);
            }
        }
    }

    pub(super) fn note_progress(&mut self, id: BodyId, remaining: f64) {
        let body = &mut self.bodies[id];
        body.progress.note(remaining);
        let passed = body.flow.iter().take(4).position(|&place| place == body.place);
        self.drop_flow(id, passed.unwrap_or(0));
    }

    /// Takes a body that owns the last place of its way to the very point where its order ends.
    fn finish(&mut self, maps: &mut Maps, id: BodyId) {
        let body = &self.bodies[id];
        if !body.is_at_place || body.spot.is_some_and(|spot| spot.is_beside_end) {
            return;
        }
        let (trip, is_late) = (maps.trip(body), body.progress.stalled > 3.0 * PATIENCE && !body.is_in_pursuit());
        if body.conduct.steering.is_none() && trip.route_end() != Some(body.place.cell) {
            // The order has several goals, and the body has reached one that its planner did not choose.
            if trip.state() != AgentState::Waiting && !maps.awaits_transfer(body) {
                maps.planner_mut(body).place_because(body.agent, body.point, Reason::Crowded);
                self.set_guide(id, None);
            }
            return;
        }
        if body.conduct.steering.is_none() && !maps.awaits_transfer(body) {
            maps.planner_mut(body).skip_to_end(body.agent);
        }
        let guide = self.bodies[id].guide.clone();
        self.bodies[id].progress.setbacks += u32::from(is_late);
        if self.bodies[id].progress.setbacks > MOST_SETBACKS + 2 || !self.try_walking(maps, id) {
            self.set_guide(id, guide);
            let body = &self.bodies[id];
            let is_past_it = maps.grid(body).ground(body.place.cell).arrow().is_some();
            if (is_past_it || body.progress.stalled > PATIENCE) && !body.is_in_pursuit() {
                self.arrive(id, true);
            }
        }
    }

    /// The body that holds its ground across all of this one's ways, once this one can get no nearer to it.
    fn wall_ahead(&self, id: BodyId) -> Option<BodyId> {
        let body = &self.bodies[id];
        let guide = body.guide.as_ref().filter(|guide| guide.is_walled(body.place))?;
        let is_blocked = |place: Place| {
            self.claims
                .other(place, body.size, id, |claim| claim.owner)
                .is_some_and(|other| self.bodies[other].blockage.is_some())
        };
        let next = guide.way_from(body.place).next()?;
        let is_stopped = self.is_walled(id, next)
            || !guide.is_walled(next)
            || is_blocked(next)
            || body.progress.stalled > 2.0 * (PATIENCE + body.progress.deficit);
        let wall = guide.way_from(body.place).find(|&place| self.is_walled(id, place) || !guide.is_walled(place))?;
        self.wall_at(id, wall).filter(|_| is_stopped)
    }

    fn may_walk(&self, id: BodyId) -> bool {
        let body = &self.bodies[id];
        let is_held_up = |other: BodyId| {
            self.bodies[other].is_travelling() && self.bodies[other].calm == 0 && !self.bodies[other].is_in_pursuit()
        };
        let is_calm = || {
            body.calm >= CALM
                && body.progress.stalled < PATIENCE + body.progress.deficit
                && !self.near(id, body.place, 2).into_iter().any(is_held_up)
        };
        let is_escort = |other: &BodyId| {
            self.bodies[*other].conduct.defers_to == Some(id) && self.bodies[*other].conduct.is_follower
        };
        let is_among_escorts = || {
            body.progress.stalled < PATIENCE
                && self.near(id, body.place, 2).iter().map(is_escort).reduce(|a, b| a & b) == Some(true)
        };
        body.blockage.is_none() && (body.is_in_pursuit() || is_calm() || is_among_escorts())
    }

    fn plan_round(&mut self, maps: &mut Maps, caller: BodyId, ids: &[BodyId]) {
        self.look_for_jam(maps, ids);
        let (ticks, time_left) =
            (self.bodies[caller].ticks_per_step(maps.grid(&self.bodies[caller])), self.bodies[caller].time_left);
        let mut ids: Vec<_> = ids
            .iter()
            .copied()
            .filter(|&id| !self.is_frozen(id) && self.bodies[id].motion != Motion::Walking)
            .collect();
        ids.sort_by_cached_key(|&id| self.rank(maps, id));
        // A body that is still far from its centre can be pushed, and otherwise chooses in a later round.
        let is_due = |id: BodyId| {
            let body = &self.bodies[id];
            let left = f64::from(body.point.distance(body.place.cell.centre())) * body.ticks_per_step(maps.grid(body));
            body.is_travelling() && body.guide.is_some() && left < ticks * DUE
        };
        let due: Vec<_> = ids.iter().map(|&id| is_due(id)).collect();
        let chooses: Vec<_> = ids.iter().zip(&due).map(|(&id, &is_due)| is_due && !self.gives_way(maps, id)).collect();
        let members = self.joint_step(maps, &ids, &chooses);

        for (member, is_due) in members.into_iter().zip(due) {
            let body = &mut self.bodies[member.id];
            if body.is_at_place {
                body.time_left = body.time_left.min(time_left);
            }
            if is_due {
                (body.calm, body.delays) =
                    if member.is_content { (body.calm.saturating_add(1), body.delays) } else { (0, body.delays + 1) };
            }
            match member.choice {
                Some(Choice::Step(step)) => {
                    body.waits_until = 0;
                    self.plan_step(member.id, step);
                }
                _ if is_due && (member.wanted.is_some() || member.choice.is_none()) => {
                    let way = member.guide.iter().flat_map(|guide| guide.way_from(member.at));
                    let other =
                        |place| self.claims.other(place, body.size, member.id, |claim| claim.owner.or(claim.claimant));
                    body.waits_for = member.wanted.into_iter().chain(way).find_map(other).or(body.waits_for);
                    let other = body.waits_for;
                    // A body that is walking freely will have left, or begun to step too, in less than a step's time,
                    // so the wait for it is short.
                    let is_brief = other
                        .and_then(|other| self.bodies.get(other))
                        .is_some_and(|other| other.motion == Motion::Walking && other.is_in_pursuit());
                    self.bodies[member.id].waits_until = self.now + 1 + if is_brief { 0 } else { ticks.ceil() as u64 };
                }
                _ => {}
            }
        }
    }

    /// A body's rank in a joint step: the lowest value chooses first. Between bodies that are otherwise alike, the one
    /// that has travelled longest wins.
    fn rank(&self, maps: &Maps, id: BodyId) -> impl Ord + use<> {
        let body = &self.bodies[id];
        let file = if body.is_travelling() { self.file_length(maps, id) } else { 0 };
        let file = if file > 1 { file } else { 0 };
        (!body.is_travelling(), body.conduct.is_follower, Reverse(body.size), Reverse(file), body.since, id)
    }

    /// The joint step of some bodies where they are, with the next steps of any jams' escapes among them.
    fn joint_step(&mut self, maps: &Maps, ids: &[BodyId], due: &[bool]) -> Vec<Member> {
        loop {
            let in_round: Table<_, _> = ids.iter().copied().zip(0..).collect();
            let is_barred = |id: BodyId, place: Place| {
                let is_fixed = |owner: BodyId| !in_round.contains_key(&owner) && self.bodies[owner].next.is_none();
                let mut claims = place.covered(self.bodies[id].size).map(|cell| &self.claims[cell]);
                claims.any(|claim| claim.claimant.is_some() || claim.owner.is_some_and(is_fixed))
            };
            let member = |&id: &BodyId| {
                let body = &self.bodies[id];
                let guide = body.guide.clone().filter(|_| body.is_travelling()).or_else(|| self.home_guide(maps, id));
                Member::new(id, body.place, guide, body.point == body.place.cell.centre())
            };
            let mut joint = JointStep::new(self, maps, ids.iter().map(member).collect(), &is_barred, self.now);
            let outcome = self.follow_escapes(&mut joint, &in_round);
            let is_sound = outcome.is_ok() && joint.decide_all(|index| due[index]);
            let members = joint.members;
            if self.advance_escapes(outcome, is_sound) {
                return members;
            }
        }
    }
}
