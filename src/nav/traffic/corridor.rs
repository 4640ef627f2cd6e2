//! Passages too narrow to pass in. Bodies take turns at them, and back out to change places.

use serde::{Deserialize, Serialize};

use super::{
    BodyId, Planners, Traffic,
    body::{Cause, LAPSE, Wait},
    push::step_to,
};
use crate::nav::{Cell, Grid, Waypoint, area::Area, direction::Direction};

/// The most cells to look along a corridor, and the most steps for which two bodies back out of one.
const LONGEST: usize = 256;
const LONGEST_RETREAT: usize = 48;
/// Oncoming bodies get a turn after waiting this many steps, plus `PATIENCE_PER_CELL` for each corridor cell.
const PATIENCE: f64 = 20.0;
const PATIENCE_PER_CELL: f64 = 2.0;
/// Bodies ask for their turn this many steps before a corridor, which leaves room for others to come out.
const APPROACH: usize = 2;

/// One end of a corridor: its first place, and the place before that.
pub(super) type Mouth = [Cell; 2];

/// The traffic at one mouth.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Entrance {
    /// The bodies that have been let in. Some may be through already.
    admitted: Vec<BodyId>,
    queue: Option<Waiting>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Waiting {
    since: u64,
    /// The body that asked last, and when.
    asker: BodyId,
    asked_at: u64,
}

/// The places beside `place`, other than `behind`, that a body could go to or come from.
fn sides(grid: &Grid, place: Cell, behind: Cell) -> impl Iterator<Item = Cell> {
    Direction::STRAIGHT
        .map(|way| place.step(way, 1))
        .into_iter()
        .filter(move |&side| side != behind && grid.ground(side).is_open())
}

/// Whether two bodies of this size could not pass at `place`.
fn is_narrow(grid: &Grid, place: Cell, size: i32) -> bool {
    let is_open = |way: Direction, count| grid.ground(place.step(way, count)).is_open();
    let width =
        |way: Direction| [way, way.opposite()].map(|way| (1..=size).take_while(|&count| is_open(way, count)).count());
    let is_thin = |way| width(way).iter().sum::<usize>() < size as usize;
    // At a bend, two sides are open and the cell between them is not.
    let open_sides = || Direction::STRAIGHT.into_iter().filter(|&way| is_open(way, 1));
    let is_bend =
        || open_sides().count() == 2 && open_sides().any(|way| is_open(way.turned(2), 1) && !is_open(way.turned(1), 1));
    grid.ground(place).is_open() && (is_thin(Direction::North) || is_thin(Direction::East) || is_bend())
}

/// The places of a corridor from `first` on, and then the one beyond its end.
fn along(grid: &Grid, mut behind: Cell, first: Cell, size: i32) -> impl Iterator<Item = Cell> {
    let next = move |&place: &Cell| {
        let straight_on = Cell::new(2 * place.x - behind.x, 2 * place.y - behind.y);
        let next = sides(grid, place, behind).max_by_key(|&side| side == straight_on);
        behind = place;
        next.filter(|_| is_narrow(grid, place, size))
    };
    std::iter::successors(Some(first), next).take(LONGEST)
}

impl Traffic {
    pub(super) fn is_in_corridor(&self, planners: Planners, id: BodyId) -> bool {
        let body = &self.bodies[id];
        is_narrow(body.grid(planners), body.cell(), body.size)
    }

    /// Fails if `way`, the body's next places, leads into a corridor where oncoming traffic has its turn.
    pub(super) fn ask_for_turn(&mut self, planners: Planners, id: BodyId, way: &[Cell]) -> Result<(), Wait> {
        let body = &self.bodies[id];
        let (grid, size) = (body.grid(planners), body.size);
        if is_narrow(grid, body.cell(), size) {
            return Ok(());
        }
        let index = way.iter().take(APPROACH + size as usize).position(|&place| is_narrow(grid, place, size));
        let mouth = index.map(|index| [way[index], index.checked_sub(1).map_or(body.cell(), |before| way[before])]);
        self.bodies[id].admitted_at.take_if(|old| Some(*old) != mouth);
        let Some(mouth) = mouth.filter(|_| self.bodies[id].admitted_at.is_none()) else { return Ok(()) };
        self.wait_at(planners, id, mouth)?;
        self.bodies[id].admitted_at = Some(mouth);
        let entrance = self.entrances.entry(mouth).or_default();
        entrance.admitted.push(id);
        entrance.queue = None;
        Ok(())
    }

    /// Fails while other bodies are coming the opposite way, or have waited too long at the far end.
    pub(super) fn wait_at(&mut self, planners: Planners, id: BodyId, mouth: Mouth) -> Result<(), Wait> {
        let (body, now) = (&self.bodies[id], self.now);
        if body.headway.is_shuffling() {
            return Ok(());
        }
        let (grid, size) = (body.grid(planners), body.size);
        let places: Vec<_> = along(grid, mouth[1], mouth[0], size).collect();
        let is_coming = |other: BodyId, from: Cell, to: Cell| {
            let heading = self.bodies[other].heading(planners).dot((to.centre() - from.centre()).normalize_or_zero());
            heading > 0.5 && self.bodies[other].is_under_way(now)
        };
        let mut inside =
            places.iter().zip([&mouth[1]].into_iter().chain(&places)).take_while(|pair| is_narrow(grid, *pair.0, size));
        let coming = inside.find_map(|(&place, &before)| {
            self.cells.others_in(Area::of_place(place, size), id).find(|&other| is_coming(other, place, before))
        });

        let patience = ((PATIENCE + PATIENCE_PER_CELL * places.len() as f64) / body.stride) as u64;
        let since = self.entrances.get(&mouth).and_then(|own| own.queue).map_or(now, |queue| queue.since);
        let other_side = || {
            let far = places.last_chunk()?;
            let entrance = self.entrances.get(far)?;
            let overdue = entrance.queue.filter(|theirs| theirs.since < since && now - theirs.since > patience);
            let admitted = entrance.admitted.iter().copied().filter(|&other| self.bodies[other].is_under_way(now));
            let admitted = admitted.filter(|&other| self.bodies[other].admitted_at == Some(*far));
            admitted.chain(overdue.map(|theirs| theirs.asker)).find(|&other| other != id)
        };
        let Some(by) = coming.or_else(other_side) else { return Ok(()) };
        self.entrances.entry(mouth).or_default().queue = Some(Waiting { since, asker: id, asked_at: now });
        Err(Wait { by, cause: Cause::Corridor(mouth) })
    }

    /// Forgets the bodies that are through a corridor or gone, and the queues that are empty.
    pub(super) fn tidy_entrances(&mut self) {
        let (bodies, now) = (&self.bodies, self.now);
        self.entrances.retain(|&mouth, entrance| {
            entrance.admitted.retain(|&id| bodies.get(id).is_some_and(|body| body.admitted_at == Some(mouth)));
            let is_kept = |queue: &Waiting| {
                bodies.get(queue.asker).is_some_and(|body| {
                    let is_waiting = body.wait.is_some_and(|wait| wait.cause == Cause::Corridor(mouth));
                    is_waiting && body.can_move() || queue.asked_at + LAPSE > now
                })
            };
            entrance.queue = entrance.queue.filter(is_kept);
            entrance.queue.is_some() || !entrance.admitted.is_empty()
        });
    }

    /// Whether pushing `other` along would only corner it, or leave it needing to pass back the other way.
    pub(super) fn must_change_places(&self, planners: Planners, id: BodyId, other: BodyId) -> bool {
        let (body, other) = (&self.bodies[id], &self.bodies[other]);
        let (grid, mut behind, mut place) = (body.grid(planners), body.cell(), other.cell());
        let (own_end, other_end) = (body.trip(planners).goal(), other.trip(planners).goal());
        let mut would_return = other.is_travelling && other.heading(planners).dot(body.head - other.head) > 0.0;
        for _ in 0..LONGEST_RETREAT {
            would_return |= Some(place) == other_end;
            let mut onward = sides(grid, place, behind).filter(|&side| self.holder_on(side, id).is_none());
            match (onward.next(), onward.next()) {
                (_, Some(_)) => return false,
                (None, _) => return true,
                _ if Some(place) == own_end => return would_return && own_end != other_end,
                (Some(next), _) => behind = std::mem::replace(&mut place, next),
            }
        }
        false
    }

    /// Backs a body away with `other` following, until there is room for `other` to let it by.
    pub(super) fn change_places(&mut self, planners: Planners, id: BodyId, other: BodyId) -> bool {
        let step_into = |traffic: &Self, planners: Planners, id: BodyId, place: Cell| -> Option<Waypoint> {
            let body = &traffic.bodies[id];
            step_to(body.grid(planners), body, Direction::between(body.cell(), place)?, 1)
        };
        for _ in 0..LONGEST_RETREAT {
            let (own, theirs) = (self.bodies[id].cell(), self.bodies[other].cell());
            let step_off = |traffic: &mut Self, planners: Planners, mover: BodyId, stayer: BodyId| {
                traffic.trial.asked = vec![stayer];
                traffic.trial.wanted = vec![Area::of_place(own, 1), Area::of_place(theirs, 1)];
                let has_moved = traffic.step_aside(planners, mover, stayer, glam::Vec2::ZERO);
                traffic.trial.wanted.clear();
                has_moved
            };
            let follow = |traffic: &mut Self, planners: Planners, id: BodyId| {
                step_into(traffic, planners, id, own).is_some_and(|step| traffic.try_step(planners, id, step))
            };
            if !(step_off(self, planners, id, other) && follow(self, planners, other)) {
                break;
            }
            let kept = self.trial.steps.len();
            if step_off(self, planners, other, id) && follow(self, planners, id) {
                return true;
            }
            self.undo(kept);
        }
        self.undo(0);
        false
    }
}
