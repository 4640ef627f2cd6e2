//! One body's choice of its next move.

use super::{
    BodyId, Planners, Traffic,
    body::{Cause, Wait},
    moves::areas,
    push::step_to,
};
use crate::nav::{AgentState, Cell, Route, Waypoint, area::Area, cost, direction::Direction, pieces};

/// A body goes back to a smoothed line once no other is within this many cells.
const CLEAR: i32 = 3;
/// The steps for which a body keeps its right of way after a corridor.
const LEAVING: u8 = 3;

impl Traffic {
    pub(super) fn decide(&mut self, planners: Planners, id: BodyId) {
        self.look_for_holders(planners, id);
        while self.bodies[id].needs_move() {
            match self.plan_move(planners, id) {
                Ok(has_moved) => {
                    self.bodies[id].wait = None;
                    if !has_moved {
                        return;
                    }
                }
                Err(wait) => return self.bodies[id].wait = Some(wait),
            }
        }
    }

    /// Returns whether a move was planned: the body may have none to make, or be waiting for a new route.
    fn plan_move(&mut self, planners: Planners, id: BodyId) -> Result<bool, Wait> {
        self.bodies[id].wait.map_or(Ok(()), |wait| self.keep_waiting(planners, id, wait))?;
        let body = &self.bodies[id];
        let (planner, agent) = (body.planner(planners), body.agent);
        if matches!(planner.trip(agent).state(), AgentState::NoRoute(_)) {
            self.recall(planners, id);
            return Ok(false);
        }
        let next = planner.next_step(agent);
        let is_at_lead = body.cell() == planner.trip(agent).walker.cell();
        if let Some(goal) = planner
            .trip(agent)
            .goal()
            .filter(|_| planner.trip(agent).route_end().is_some() && !planner.trip(agent).is_bound_for_exit())
            && self.holder_on(goal, id).is_some()
        {
            self.divert(planners, id);
            self.note_turned_by_holder(id);
            return Ok(false);
        }
        match next {
            Some(step) if is_at_lead && (step.hop || body.must_keep_to_line(planners)) => {
                self.check_holders(id, step)?;
                self.force(planners, id, step, &[])?;
                self.bodies[id].planner_mut(planners).take_step(agent, step);
                Ok(true)
            }
            Some(step) if body.is_on_line(planners) && self.blocker(id, step).is_none() => {
                self.follow_line(planners, id, step)
            }
            None if is_at_lead => Ok(false),
            _ => self.step_by_guide(planners, id),
        }
    }

    fn follow_line(&mut self, planners: Planners, id: BodyId, step: Waypoint) -> Result<bool, Wait> {
        let body = &self.bodies[id];
        let (from, agent) = (body.head, body.agent);
        if step.point != from {
            let mut point = from;
            let ahead = body.trip(planners).ahead().take_while(|next| !next.hop);
            let places = ahead.flat_map(|next| pieces(std::mem::replace(&mut point, next.point), next.point));
            let mut way: Vec<_> = places.map(|piece| piece.0).filter(|&place| place != body.cell()).take(8).collect();
            way.dedup();
            self.ask_for_turn(planners, id, &way)?;
            self.move_head(id, step.point);
            self.commit(id, from, step);
            self.note_step(planners, id);
        }
        self.bodies[id].guide = None;
        self.bodies[id].planner_mut(planners).take_step(agent, step);
        Ok(true)
    }

    /// Keeps a queuing body waiting wherever it was pushed to until the queue moves, so that it does not shuffle about.
    fn keep_waiting(&mut self, planners: Planners, id: BodyId, wait: Wait) -> Result<(), Wait> {
        let is_held = self.bodies.get(wait.by).is_some_and(|holder| holder.is_holding);
        match wait.cause {
            Cause::Corridor(mouth) if !self.is_in_corridor(planners, id) => self.wait_at(planners, id, mouth),
            Cause::Holder if is_held && self.bodies[id].detour.is_blocked() => Err(wait),
            _ => Ok(()),
        }
    }

    /// Queues a body behind the one that blocks its next step, if both are waiting for the same thing.
    fn join_queue(&mut self, planners: Planners, id: BodyId, step: Waypoint) -> Result<(), Wait> {
        let Some((ahead, wait)) = self.blocker(id, step).and_then(|ahead| Some((ahead, self.bodies[ahead].wait?)))
        else {
            return Ok(());
        };
        let body = &self.bodies[id];
        match wait.cause {
            Cause::Corridor(mouth) if body.right_of_way == 0 => {
                let leads_there =
                    |route: &Route| route.cells().skip_while(|&place| place != mouth[1]).nth(1) == Some(mouth[0]);
                if body.trip(planners).route().is_some_and(leads_there) {
                    self.keep_waiting(planners, id, wait).map_err(|_| Wait { by: ahead, ..wait })
                } else {
                    Ok(())
                }
            }
            Cause::Holder => self.keep_waiting(planners, id, wait),
            _ => Ok(()),
        }
    }

    fn step_by_guide(&mut self, planners: Planners, id: BodyId) -> Result<bool, Wait> {
        self.refresh_guide(planners, id);
        let body = &self.bodies[id];
        let (grid, here) = (body.grid(planners), body.cell());
        let Some(guide) = &body.guide else { return Ok(false) };
        let way = guide.way_from(here).to_vec();
        let Some(best) = way.first().and_then(|&next| Direction::between(here, next)) else {
            return Ok(body.planner(planners).next_step(body.agent).is_some());
        };
        let tile = 2 * grid.weighted(here).half_tile();
        let mut steps: Vec<_> = (Direction::ALL.into_iter())
            .filter(|&way| way == best || guide.saving(way).is_some())
            .filter_map(|way| Some((way, step_to(grid, body, way, 1)?)))
            .map(|(way, step)| (if way == best { 0 } else { 1 + guide.regret(way, cost::from_tiles(step.cost)) }, step))
            .filter(|step| step.0 <= tile)
            .collect();
        steps.sort_by_key(|step| step.0);
        // An off-centre body may have to centre itself first: a direct step may graze a wall or need taken cells.
        let centring = step_to(grid, body, best, 0);
        let Some(first) = steps.first().map(|step| step.1).or(centring) else {
            self.recall(planners, id);
            return Ok(false);
        };

        if let Some(wait) = self.check_goal(planners, id, &way, first) {
            return wait;
        }
        self.join_queue(planners, id, first)?;
        self.ask_for_turn(planners, id, &way)?;
        let free = steps.iter().map(|step| step.1).chain(centring).find(|&step| self.blocker(id, step).is_none());
        if let Some(step) = free {
            self.force(planners, id, step, &way)?;
        } else {
            self.check_holders(id, first)?;
            if self.blocker(id, first).is_some_and(|other| self.trade_with_blocker(planners, id, other)) {
                return Ok(false);
            }
            // A diagonal step needs three cells cleared, and a straight one only one.
            let head = self.bodies[id].head;
            steps.sort_by_key(|step| (step.1.point - head).abs().min_element() > 0.5);
            let outcome = self.force(planners, id, steps.first().map_or(first, |step| step.1), &way);
            let others = steps.iter().skip(1).map(|step| step.1);
            if let Err(wait) = others.fold(outcome, |outcome, step| {
                outcome.or_else(|wait| self.force(planners, id, step, &way).or(Err(wait)))
            }) {
                return self.give_up(planners, id, wait);
            }
        }
        let body = &self.bodies[id];
        if body.trip(planners).walker.is_under_way()
            && body.trip(planners).goal().is_some()
            && self.cells.others_in(body.area().widened(CLEAR), id).next().is_none()
        {
            self.recall(planners, id);
            return Ok(false);
        }
        Ok(true)
    }

    /// Diverts or stops a body that is near a goal which another body has taken. `None` if the step may go ahead.
    fn check_goal(
        &mut self,
        planners: Planners,
        id: BodyId,
        way: &[Cell],
        step: Waypoint,
    ) -> Option<Result<bool, Wait>> {
        let trip = self.bodies[id].trip(planners);
        let goal = trip.route_end().filter(|_| !trip.is_bound_for_exit())?;
        let taker = self.spot_holder(goal, id)?;
        let is_crowd = |other: BodyId| {
            self.bodies[other].spot.is_some() && self.bodies[other].trip(planners).first_goal() == trip.first_goal()
        };
        let meets_crowd = way
            .iter()
            .flat_map(|&place| self.cells.others_in(Area::of_place(place, self.bodies[id].size), id))
            .any(is_crowd);
        let blocker = self.blocker(id, step);
        if !way.contains(&goal) && !meets_crowd {
            return None;
        }
        if self.is_there_for_good(taker) {
            self.divert(planners, id);
            return Some(Ok(false));
        }
        (way.len() <= 2 || blocker.is_some())
            .then_some(Err(Wait { by: blocker.unwrap_or(taker), cause: Cause::NoRoom }))
    }

    /// Refuses a step into a body that holds its ground.
    fn check_holders(&mut self, id: BodyId, step: Waypoint) -> Result<(), Wait> {
        let body = &self.bodies[id];
        let others = areas(body.head, step, body.size).flat_map(|area| self.cells.others_in(area, id));
        let Some(by) = { others }.find(|&other| self.bodies[other].is_holding) else {
            return Ok(());
        };
        self.ask_for_way_round(id);
        Err(Wait { by, cause: if self.bodies[id].detour.is_blocked() { Cause::Holder } else { Cause::NoRoom } })
    }

    /// Plans a step, and the moves that make room for it.
    fn force(&mut self, planners: Planners, id: BodyId, step: Waypoint, way: &[Cell]) -> Result<(), Wait> {
        let (body, blocker) = (&self.bodies[id], self.blocker(id, step));
        self.trial.asked.clear();
        self.trial.asked.push(id);
        self.trial.way.clear();
        self.trial.way.extend(way.iter().map(|&place| Area::of_place(place, body.size)));
        (self.trial.rank, self.trial.may_clear) = (Some(body.rank(true)), false);

        let is_small = |body: &super::Body| body.size == 1 && body.head == body.cell().centre();
        let is_beside =
            |other: &BodyId| is_small(body) && is_small(&self.bodies[*other]) && self.bodies[*other].head == step.point;
        let rival = blocker.filter(is_beside).filter(|_| !step.hop).filter(|&other| self.may_ask(other));
        let must_swap = rival.is_some_and(|other| self.must_change_places(planners, id, other));
        let has_room = (!must_swap && self.try_step(planners, id, step))
            || rival.is_some_and(|other| !self.trial.may_clear && self.change_places(planners, id, other));
        if let Some(by) = blocker.filter(|_| !has_room) {
            return Err(Wait { by, cause: if self.trial.may_clear { Cause::Crowd } else { Cause::NoRoom } });
        }
        let mut steps = std::mem::take(&mut self.trial.steps);
        for (mover, from, step) in steps.drain(..) {
            self.commit(mover, from, step);
            self.note_step(planners, mover);
            if mover != id && self.bodies[mover].trip(planners).route_end().is_none() {
                self.recall(planners, mover);
            }
        }
        self.trial.steps = steps;
        Ok(())
    }

    /// With no room to push, a body lets its blocker go first, or stops nearby if the blocker rests on its goal.
    fn give_up(&mut self, planners: Planners, id: BodyId, wait: Wait) -> Result<bool, Wait> {
        let (body, other) = (&self.bodies[id], &self.bodies[wait.by]);
        if wait.cause != Cause::NoRoom {
            return Err(wait);
        }
        let is_on_goal =
            body.trip(planners).goal().is_some_and(|goal| other.area().overlaps(Area::of_place(goal, body.size)));
        if is_on_goal && !other.is_travelling {
            self.divert(planners, id);
            return Ok(false);
        }
        self.bodies[id].since = self.now;
        Err(wait)
    }

    fn note_step(&mut self, planners: Planners, id: BodyId) {
        let is_in_corridor = self.is_in_corridor(planners, id);
        let body = &mut self.bodies[id];
        body.right_of_way = if is_in_corridor { LEAVING } else { body.right_of_way.saturating_sub(1) };
        body.moved_at = self.now;
        body.headway.note_step();
        body.note_exit(planners);
    }
}
