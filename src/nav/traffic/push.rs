//! Making room for a step: those in the way step aside, and may make others do so in turn.

use glam::Vec2;

use super::{Body, BodyId, Planners, Traffic, body::Rank, moves::areas};
use crate::nav::{
    Cell, Grid, Waypoint,
    area::Area,
    cost::{self, Cost},
    direction::Direction,
};

/// The most bodies in one chain of pushes.
const DEEPEST: usize = 96;

/// Tentative steps. Bodies' heads stay where the steps leave them until the steps are committed or undone.
#[derive(Clone, Default)]
pub(super) struct Trial {
    /// Each trial step, with its body and the point that it starts from.
    pub steps: Vec<(BodyId, Vec2, Waypoint)>,
    /// Bodies that may not be asked to move again.
    pub asked: Vec<BodyId>,
    /// The cells that pushers are waiting for.
    pub wanted: Vec<Area>,
    /// The cells that the first pusher will want next.
    pub way: Vec<Area>,
    pub rank: Option<Rank>,
    /// Whether a body that refused to move is likely to be able to soon.
    pub may_clear: bool,
}

/// The move to the centre of the cell `count` steps away, if that is legal. Zero centres the body in its own cell.
pub(super) fn step_to(grid: &Grid, body: &Body, way: Direction, count: i32) -> Option<Waypoint> {
    let (here, layout) = (body.cell(), grid.layout());
    let to = here.step(way, count).centre();
    let has_steps = (0..count).all(|done| grid.steps_from(layout.id(here.step(way, done))).has(way));
    let cost = match body.head == here.centre() {
        _ if !has_steps || to == body.head => None,
        true => Some(grid.travel_time(body.head, to)),
        false => grid.walk_cost(body.head, to),
    };
    cost.map(|cost| Waypoint::walked(to, cost))
}

impl Traffic {
    /// The first body that owns a cell which this step needs.
    pub(super) fn blocker(&self, id: BodyId, step: Waypoint) -> Option<BodyId> {
        let body = &self.bodies[id];
        areas(body.head, step, body.size).find_map(|area| self.cells.others_in(area, id).next())
    }

    pub(super) fn move_head(&mut self, id: BodyId, to: Vec2) {
        self.cells.set_owner(self.bodies[id].area(), None);
        self.bodies[id].head = to;
        self.cells.set_owner(self.bodies[id].area(), Some(id));
    }

    /// Takes back all but the first `kept` steps of the trial.
    pub(super) fn undo(&mut self, kept: usize) {
        while self.trial.steps.len() > kept
            && let Some((id, from, _)) = self.trial.steps.pop()
        {
            self.move_head(id, from);
        }
    }

    /// Adds a step to the trial, with those that make room for it. If that fails, nothing has changed.
    pub(super) fn try_step(&mut self, planners: Planners, id: BodyId, step: Waypoint) -> bool {
        let (kept, wanted, from) = (self.trial.steps.len(), self.trial.wanted.len(), self.bodies[id].head);
        self.trial.wanted.extend(areas(from, step, self.bodies[id].size));
        while let Some(other) = self.blocker(id, step)
            && self.may_ask(other)
            && self.step_aside(planners, other, id, step.point - from)
        {}
        self.trial.wanted.truncate(wanted);
        if self.blocker(id, step).is_some() {
            self.undo(kept);
            return false;
        }
        self.move_head(id, step.point);
        self.trial.steps.push((id, from, step));
        true
    }

    pub(super) fn may_ask(&mut self, id: BodyId) -> bool {
        let body = &self.bodies[id];
        if body.is_holding || self.trial.asked.contains(&id) {
            return false;
        }
        // A body is pushed only when it would choose a move itself. Moves planned any earlier hold up a door.
        let is_willing = Some(body.rank(false)) < self.trial.rank && body.needs_move() && body.can_be_moved();
        let may_ask = is_willing && self.trial.wanted.len() < DEEPEST;
        self.trial.may_clear |= !may_ask;
        may_ask
    }

    /// Moves a body off the wanted cells, by the step that costs it least and is least in the pusher's way.
    pub(super) fn step_aside(&mut self, planners: Planners, id: BodyId, pusher: BodyId, heading: Vec2) -> bool {
        self.trial.asked.push(id);
        let has_moved = self.trial.steps.iter().any(|step| step.0 == id);
        if self.bodies[id].is_travelling && !has_moved {
            self.refresh_guide(planners, id);
        }
        let (body, widest) = (&self.bodies[id], self.bodies[pusher].size + 1);
        let (grid, here) = (body.grid(planners), body.cell());
        let guide = body.guide.as_ref().filter(|guide| guide.start() == here);
        let tile = 2 * grid.weighted(here).half_tile();
        let is_wanted =
            |place: Cell| self.trial.wanted.iter().any(|area| area.overlaps(Area::of_place(place, body.size)));

        let mut choices: Vec<(Cost, Waypoint)> = Vec::with_capacity(9);
        choices.extend(step_to(grid, body, Direction::North, 0).filter(|_| !is_wanted(here)).map(|step| (0, step)));
        for way in Direction::ALL {
            // Getting clear takes more than one step only if the pusher is wide.
            let Some(count) = (1..widest).find(|&count| !is_wanted(here.step(way, count))) else { continue };
            let Some(step) = step_to(grid, body, way, count) else { continue };
            let (to, length) = (here.step(way, count), cost::from_tiles(step.cost));
            let own = guide.filter(|_| count == 1);
            let is_onward = own.is_some_and(|guide| guide.saving(way).is_some());
            let is_in_the_way = self.trial.way.iter().any(|area| area.overlaps(Area::of_place(to, body.size)))
                || (step.point - body.head).normalize_or_zero().dot(heading.normalize_or_zero()) > 0.9;
            let is_one_way = !grid.steps_from(grid.layout().id(to)).has(way.opposite());
            let halves = 8 * Cost::from(is_in_the_way && !is_onward)
                + 3 * Cost::from(self.blocker(id, step).is_some())
                + 200 * Cost::from(is_one_way && !is_onward);
            // Ties go a different way each time, or two bodies could make the same choices for ever.
            let tie = (self.now + id.index() as u64 * 8 + way as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56;
            choices.push((own.map_or(length, |guide| guide.regret(way, length)) + halves * tile / 2 + tie, step));
        }
        choices.sort_by_key(|choice| choice.0);
        choices.into_iter().any(|(_, step)| self.try_step(planners, id, step))
    }
}
