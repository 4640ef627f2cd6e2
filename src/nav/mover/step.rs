//! Taking the steps that joint steps have planned, each body at its own speed.
//!
//! A body begins its next step once the owner of that place begins to leave. So bodies visit each place in the order
//! that was planned, and a file of them moves off together.

use glam::Vec2;

use super::{
    BodyId, Maps, Mover,
    body::Motion,
    maps::{Shape, Step},
    walk::{LONGEST_MOVE, MOST_MOVES},
};
use crate::nav::{Arrow, Cell, cost};

/// A body that another has kept from its place for this long, in tiles of grass, tries another place.
const LONGEST_STUCK: f64 = 2.0;
/// A body gives up after this many searches and fresh starts that get it no nearer.
pub(super) const MOST_SETBACKS: u32 = 10;
/// The turns by which a body slides past one that stands off its centre, as a cosine and a sine.
const SLIDES: [Vec2; 4] =
    [Vec2::new(0.766, 0.643), Vec2::new(0.766, -0.643), Vec2::new(0.259, 0.966), Vec2::new(0.259, -0.966)];

impl Mover {
    pub(super) fn start_stepping(&mut self, id: BodyId) {
        let body = &mut self.bodies[id];
        if body.motion == Motion::Resting {
            body.since = self.now;
        }
        if std::mem::replace(&mut body.motion, Motion::Stepping) != Motion::Stepping {
            (body.is_at_place, body.stuck, body.velocity) = (body.point == body.place.cell.centre(), 0.0, Vec2::ZERO);
        }
    }

    /// Plans a body's next step, and claims the place that it leads to.
    pub(super) fn plan_step(&mut self, id: BodyId, step: Step) {
        self.start_stepping(id);
        let body = &mut self.bodies[id];
        (body.next, body.paid, body.waits_for) = (Some(step), 0.0, None);
        // Only a straight step leaves room for another body to follow at once.
        for place in [step.to].into_iter().chain((step.shape != Shape::Straight).then_some(body.place)) {
            self.claims.change(place, body.size, |claim| claim.claimant = Some(id));
        }
    }

    /// Drops a body's next step, and the steps of those that were to follow it.
    pub(super) fn cancel_step(&mut self, id: BodyId) {
        let mut cancelled = vec![id];
        while let Some(id) = cancelled.pop() {
            let body = &mut self.bodies[id];
            let Some(step) = body.next.take() else { continue };
            for place in [step.to, body.place] {
                self.claims.change(place, body.size, |claim| _ = claim.claimant.take_if(|own| *own == id));
            }
            cancelled.extend(body.place.covered(body.size).filter_map(|cell| self.claims[cell].claimant));
        }
    }

    pub(super) fn drop_tail(&mut self, id: BodyId) {
        let body = &mut self.bodies[id];
        if let Some(diagonal_from) =
            body.diagonal_from.take().filter(|&diagonal_from| diagonal_from != body.next_place())
        {
            self.claims[diagonal_from].claimant.take_if(|own| *own == id);
        }
    }

    /// Begins a body's next step, together with those of the bodies that must leave first.
    pub(super) fn begin_step(&mut self, maps: &Maps, id: BodyId) {
        let body = &self.bodies[id];
        let Some(step) = body.next.filter(|_| body.is_at_place) else { return };
        if maps.step_between(body, body.place, step.to).is_none() || self.is_walled(id, step.to) {
            return self.cancel_step(id);
        }
        if step.shape == Shape::Hop {
            return self.hop(id, step);
        }
        let (mut file, mut done) = (vec![id], 0);
        while let Some(body) = file.get(done).map(|&own| &self.bodies[own]) {
            done += 1;
            let is_legal =
                |step: &Step| step.shape != Shape::Hop && maps.step_between(body, body.place, step.to).is_some();
            let Some(step) = body.next.filter(|step| body.is_at_place && is_legal(step)) else {
                return self.bodies[id].waits_for = file.get(1).copied();
            };
            for owner in step.to.covered(body.size).filter_map(|cell| self.claims[cell].owner) {
                file.extend((!file.contains(&owner)).then_some(owner));
            }
        }
        for id in file {
            self.take_next_place(id);
        }
    }

    fn take_next_place(&mut self, id: BodyId) {
        let body = &mut self.bodies[id];
        let Some(step) = body.next.take() else { return };
        let from = body.place;
        (body.is_at_place, body.stuck, body.waits_for, body.may_enter_trap) = (false, 0.0, None, false);
        body.diagonal_from = (step.shape == Shape::Diagonal).then_some(from);
        body.blockage.take_if(|blockage| blockage.is_retrying);
        for place in [step.to].into_iter().chain((step.shape == Shape::Hop).then_some(from)) {
            self.claims.change(place, body.size, |claim| _ = claim.claimant.take_if(|own| *own == id));
        }
        self.set_hold(id, None);
        self.move_to_place(id, step.to);
    }

    /// Spends a body's time on the cost of a portal, and moves the body through once that is paid and the exit is
    /// clear.
    fn hop(&mut self, id: BodyId, step: Step) {
        let body = &mut self.bodies[id];
        let spent = (cost::to_tiles(step.cost) - body.paid).min(body.time_left * body.conduct.stride);
        (body.paid, body.time_left) = (body.paid + spent, body.time_left - spent / body.conduct.stride);
        if body.paid < cost::to_tiles(step.cost) - 1e-9 {
            return;
        }
        let (body, landing) = (&self.bodies[id], step.to.cell.centre());
        let owner = self.claims.other(step.to, body.size, id, |claim| claim.owner);
        if let Some(other) = owner.or_else(|| self.obstacle(body, landing, &self.near(id, step.to, 2))) {
            return self.wait_for(id, other);
        }
        self.take_next_place(id);
        let body = &mut self.bodies[id];
        (body.point, body.has_hopped, body.moved_at) = (landing, true, self.now);
        body.calm = body.calm.saturating_add(super::round::CALM);
    }

    /// Moves a body towards the centre of its place, as far as its time and the other bodies allow.
    pub(super) fn advance(&mut self, maps: &Maps, id: BodyId) {
        if self.bodies[id].is_at_place || self.bodies[id].motion != Motion::Stepping {
            return;
        }
        let others = self.near(id, self.bodies[id].place, 2);
        for _ in 0..MOST_MOVES {
            let (body, grid) = (&self.bodies[id], maps.grid(&self.bodies[id]));
            // An arrow may keep a body that has passed a centre from going back to it.
            let arrows = [Cell::containing(body.point), body.place.cell].map(|cell| grid.ground(cell).arrow());
            let without = |way: Vec2, arrow: Vec2| way - arrow * way.dot(arrow).min(0.0);
            let way =
                arrows.into_iter().flatten().map(Arrow::vector).fold(body.place.cell.centre() - body.point, without);
            if way.length() < 5e-5 && Cell::containing(body.point) != body.place.cell {
                self.bodies[id].stuck = LONGEST_STUCK;
                return self.try_another_place(maps, id, others.first().copied().unwrap_or(id), &others);
            }
            if way.length() < 5e-5 {
                let body = &mut self.bodies[id];
                let is_centred = body.point.distance(body.place.cell.centre()) < 5e-5;
                body.point = if is_centred { body.place.cell.centre() } else { body.point };
                (body.is_at_place, body.velocity, body.waits_for) = (true, Vec2::ZERO, None);
                return self.drop_tail(id);
            }
            if body.time_left <= 0.0 {
                return;
            }
            let budget = body.time_left * body.conduct.stride;
            let (mut to, spent) =
                grid.walk_towards(body.point, body.point + way.clamp_length_max(LONGEST_MOVE), budget);
            let obstacle = self.obstacle(body, to, &others);
            if let Some(other) = obstacle {
                to = self.squeeze_past(maps, id, other, to, &others);
            }
            let body = &mut self.bodies[id];
            body.velocity = way.normalize_or_zero()
                * (to.distance(body.point) * (body.conduct.stride / spent.max(1e-9)) as f32).min(way.length() / 2.0);
            body.time_left =
                if spent < budget && obstacle.is_none() { body.time_left - spent / body.conduct.stride } else { 0.0 };
            let has_moved = std::mem::replace(&mut body.point, to) != to;
            (body.moved_at, body.waits_for) = (if has_moved { self.now } else { body.moved_at }, None);
            if let Some(other) = obstacle {
                self.wait_for(id, other);
                self.bodies[id].waits_for.take_if(|_| has_moved);
                return self.try_another_place(maps, id, other, &others);
            }
        }
    }

    /// How far a body can get towards `to` behind another, or by sliding round one that is not moving on.
    fn squeeze_past(&self, maps: &Maps, id: BodyId, other: BodyId, to: Vec2, others: &[BodyId]) -> Vec2 {
        let (body, way) = (&self.bodies[id], to - self.bodies[id].point);
        let is_leaving = self.bodies[other].stuck == 0.0 && self.bodies[other].moved_at + 1 >= self.now;
        let slides =
            SLIDES.iter().filter(|_| !is_leaving && body.stuck > 0.2).map(|&turn| body.point + way.rotate(turn));
        let centre = body.place.cell.centre();
        let is_legal = |&point: &Vec2| {
            point.distance(centre) < body.point.distance(centre)
                && maps.grid(body).walk_cost(body.point, point).is_some()
                && self.can_reach_place(maps, id, point, body.place.cell)
        };
        let mut options = slides.filter(is_legal).chain([body.point + way / 2.0]);
        options.find(|&point| self.obstacle(body, point, others).is_none()).unwrap_or(body.point)
    }

    /// Notes that another body is physically in the way, and asks it to stand on the centre of its place.
    fn wait_for(&mut self, id: BodyId, other: BodyId) {
        let blocker = &self.bodies[other];
        let is_leaving = blocker.stuck == 0.0 && blocker.moved_at + 1 >= self.now;
        if !blocker.is_firm() && blocker.can_move() && !is_leaving && self.may_push(id, other) {
            self.start_stepping(other);
            self.bodies[other].calm = 0;
        }
        let body = &mut self.bodies[id];
        (body.waits_for, body.stuck) = (Some(other), body.stuck + if is_leaving { 0.0 } else { body.conduct.stride });
        if body.is_at_place && body.stuck > 4.0 * LONGEST_STUCK {
            body.stuck = 0.0;
            self.cancel_step(id);
        }
    }

    /// Gives a body that cannot get to its place one that it can get to, or else stops it.
    fn try_another_place(&mut self, maps: &Maps, id: BodyId, blocker: BodyId, others: &[BodyId]) {
        if self.bodies[id].stuck < LONGEST_STUCK {
            return;
        }
        self.leave_jam(id);
        self.cancel_step(id);
        self.drop_tail(id);
        let body = &self.bodies[id];
        let is_open = |cell: &Cell| {
            let on_the_way = [0.25, 0.5, 0.75, 1.0].map(|share| body.point.lerp(cell.centre(), share));
            self.is_vacant(id, body.place.at(*cell))
                && self.can_reach_place(maps, id, body.point, *cell)
                && (body.point - cell.centre()).abs().max_element() <= 1.0
                && on_the_way.into_iter().all(|point| self.obstacle(body, point, others).is_none())
        };
        let cells = Cell::containing(body.point).with_neighbours().into_iter().filter(is_open);
        match cells.min_by_key(|cell| cell.centre().distance(body.point).to_bits()) {
            Some(cell) if body.progress.setbacks < MOST_SETBACKS => {
                self.move_to_place(id, body.place.at(cell));
                (self.bodies[id].stuck, self.bodies[id].progress.setbacks) =
                    (0.0, self.bodies[id].progress.setbacks + 1);
            }
            _ if self.is_in_range(maps, id) => self.arrive(id, true),
            _ => self.give_up(id, blocker, !self.bodies[blocker].is_firm() && !self.bodies[blocker].is_enemy_of(body)),
        }
    }
}
