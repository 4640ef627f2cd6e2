//! Jams that pushing cannot clear. A body that has long made no headway searches the joint moves of itself and its
//! nearest neighbours, one step at a time, over the places round it.

use std::{
    cmp::Reverse,
    collections::{BTreeSet, BinaryHeap, HashMap, hash_map::Entry},
};

use serde::{Deserialize, Serialize};

use super::{Body, BodyId, Planners, Traffic, body::Cause, push::step_to};
use crate::nav::{Cell, area::Area, direction::Direction};

/// A body is jammed once it has stayed within `NEAR` cells for as long as `PATIENCE` steps would take.
const NEAR: i32 = 4;
const PATIENCE: f64 = 14.0;
/// A body is shuffling after this many steps within `NEAR` cells. Fewer would also catch bodies in a busy queue.
const MOST_STEPS: u16 = 150;
const MOST_BODIES: usize = 4;
/// The most states that one jam search may expand, and the budget that each tick adds for such searches.
const MOST_STATES: u32 = 3000;
const STATES_PER_TICK: u32 = 150;

/// Each body's place, as an index.
type State = [u8; MOST_BODIES];

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Headway {
    /// Where the body was when it last made headway.
    place: Cell,
    /// The time without headway, in steps. Rest lowers this only slowly, to catch bodies that keep swapping goals.
    stalled: f64,
    searches: u8,
    /// The steps taken without headway.
    steps: u16,
    /// Whether the body has traded spots since its last step. Two bodies could otherwise trade back and forth for ever.
    pub has_traded: bool,
}

impl Headway {
    pub fn is_fresh(self) -> bool {
        self.stalled <= 0.0
    }

    pub fn note_step(&mut self) {
        (self.steps, self.has_traded) = (self.steps.saturating_add(1), false);
    }

    /// Whether the body keeps stepping and gets nowhere. Such a body outranks all others and waits for no turn.
    pub fn is_shuffling(self) -> bool {
        self.steps > MOST_STEPS
    }
}

/// One body's part in a search.
struct Mover {
    id: BodyId,
    /// For each place, the cells that the body would cover there.
    areas: Vec<Area>,
    /// For each place, the places that the body can step to.
    steps: Vec<Vec<u8>>,
    /// For each place, the number of steps to where the body must end. All zero if anywhere will do.
    left: Vec<u32>,
}

impl Body {
    pub(super) fn is_jammed(&self) -> bool {
        self.headway.stalled > PATIENCE && self.guide.is_some() && self.takes_single_steps()
    }

    fn takes_single_steps(&self) -> bool {
        self.head == self.cell().centre() && self.can_be_moved() && self.moves.len() < 3
    }
}

impl Traffic {
    pub(super) fn note_headway(&mut self, planners: Planners, id: BodyId) {
        let body = &mut self.bodies[id];
        if !body.is_travelling && body.headway.is_fresh() {
            return;
        }
        let (place, pace) = (body.cell(), body.grid(planners).ground(body.cell()).cost().unwrap_or(1.0));
        let is_queued = matches!(body.wait.map(|wait| wait.cause), Some(Cause::Holder | Cause::Corridor(_)));
        let headway = &mut body.headway;
        if place.steps_to(headway.place) > NEAR {
            (headway.place, headway.stalled, headway.steps) = (place, 0.0, 0);
        }
        let steps = if is_queued { 0.0 } else { body.stride / pace };
        headway.stalled = (headway.stalled + if body.is_travelling { steps } else { -steps / 4.0 }).max(0.0);
    }

    /// Runs jam searches, longest-jammed body first, while the budget lasts.
    pub(super) fn clear_jams(&mut self, planners: Planners, mut jammed: Vec<BodyId>) {
        self.jam_budget = (self.jam_budget + STATES_PER_TICK).min(2 * MOST_STATES);
        jammed.sort_by_key(|&id| self.bodies[id].headway.stalled.to_bits());
        while self.jam_budget >= MOST_STATES
            && let Some(id) = jammed.pop()
        {
            if !self.bodies[id].is_jammed() {
                continue;
            }
            let headway = &mut self.bodies[id].headway;
            (headway.stalled, headway.searches) = (0.0, headway.searches.wrapping_add(1));
            // Each further body multiplies the states, so the fewest are tried first.
            let count = 2 + (usize::from(headway.searches) + 2) % (MOST_BODIES - 1);
            self.jam_budget -= STATES_PER_TICK / 3;
            if !self.take_own_place(planners, id) {
                self.search_jam(planners, id, count);
            }
        }
    }

    fn search_jam(&mut self, planners: Planners, id: BodyId, count: usize) -> Option<()> {
        let body = &self.bodies[id];
        let way = body.guide.as_ref()?.way_from(body.cell());
        let mut places: Vec<_> =
            Area::of_place(body.cell(), 1).widened(NEAR).cells().chain(way.iter().copied()).collect();
        places.retain(|&place| body.grid(planners).contains(place));
        places.sort_unstable_by_key(|&place| (!way.contains(&place), place.distance_squared(body.cell()), place));
        places.dedup();
        let owners =
            [body.cell()].into_iter().chain(places.iter().flat_map(|&place| Area::of_place(place, body.size).cells()));
        let mut ids = Vec::new();
        for other in owners.filter_map(|place| self.cells.owner(place)) {
            if ids.len() < count && !ids.contains(&other) && self.bodies[other].takes_single_steps() {
                ids.push(other);
            }
        }
        // A crowd that is on the move clears by itself, and a jam search would only get in its way.
        let near = places.iter().filter_map(|&place| self.cells.owner(place));
        let travelling: BTreeSet<_> = near.filter(|&other| self.bodies[other].is_travelling).collect();
        if ids.len() < 2 || travelling.len() > MOST_BODIES {
            return None;
        }
        let index = |place: Cell| places.iter().position(|&other| other == place).map(|index| index as u8);

        let (mut start, mut ends, mut movers) = ([u8::MAX; MOST_BODIES], Vec::new(), Vec::new());
        for (number, &mover) in ids.iter().enumerate() {
            let body = &self.bodies[mover];
            let (grid, trip) = (body.grid(planners), body.trip(planners));
            let areas: Vec<_> = places.iter().map(|&place| Area::of_place(place, body.size)).collect();
            let has_room =
                |&place: &u8| self.cells.others_in(areas[usize::from(place)], mover).all(|other| ids.contains(&other));
            let steps_from = |&place: &Cell| {
                let legal =
                    Direction::STRAIGHT.into_iter().filter(|&way| grid.steps_from(grid.layout().id(place)).has(way));
                legal.filter_map(|way| index(place.step(way, 1))).filter(has_room).collect()
            };
            let steps: Vec<Vec<u8>> = places.iter().map(steps_from).collect();
            let end = if mover == id {
                Some(way.iter().rev().filter_map(|&place| index(place)).find(has_room)?)
            } else {
                trip.goal().and_then(index)
            };
            let end =
                end.filter(|&end| has_room(&end) && !ends.iter().any(|&taken| areas[usize::from(end)].overlaps(taken)));
            ends.extend(end.map(|end| areas[usize::from(end)]));
            start[number] = index(body.cell())?;
            movers.push(Mover { id: mover, left: steps_to(&steps, end), areas, steps });
        }
        for (number, place) in solve(&movers, start, &mut self.jam_budget)? {
            let (mover, to) = (movers[number].id, places[usize::from(place)]);
            let body = &self.bodies[mover];
            let (from, step) =
                (body.head, step_to(body.grid(planners), body, Direction::between(body.cell(), to)?, 1)?);
            self.move_head(mover, step.point);
            self.commit(mover, from, step);
            self.bodies[mover].wait = None;
        }
        for mover in ids {
            if self.bodies[mover].trip(planners).route_end().is_none() {
                self.recall(planners, mover);
            }
        }
        Some(())
    }
}

fn steps_to(steps: &[Vec<u8>], end: Option<u8>) -> Vec<u32> {
    let Some(end) = end else { return vec![0; steps.len()] };
    let mut left = vec![u32::from(u8::MAX); steps.len()];
    left[usize::from(end)] = 0;
    while let Some((place, fewer)) = (0..steps.len()).find_map(|place| {
        let fewest = steps[place].iter().map(|&next| left[usize::from(next)] + 1).min()?;
        (fewest < left[place]).then_some((place, fewest))
    }) {
        left[place] = fewer;
    }
    left
}

/// Weighted A*. Returns the steps, each as a mover and its new place.
fn solve(movers: &[Mover], start: State, budget: &mut u32) -> Option<Vec<(usize, u8)>> {
    let left =
        |state: State| movers.iter().zip(state).map(|(mover, place)| mover.left[usize::from(place)]).sum::<u32>();
    let (mut parents, mut open) = (HashMap::from([(start, start)]), BinaryHeap::from([Reverse((0, 0, start))]));
    for _ in 0..MOST_STATES {
        let Reverse((_, taken, state)) = open.pop()?;
        *budget = budget.saturating_sub(1);
        if left(state) == 0 {
            let states: Vec<_> =
                std::iter::successors(Some(state), |state| (*state != start).then(|| parents[state])).collect();
            let step =
                |[after, before]: &[State; 2]| (0..MOST_BODIES).find(|&n| after[n] != before[n]).map(|n| (n, after[n]));
            return states.array_windows().rev().map(step).collect();
        }
        for (number, mover) in movers.iter().enumerate() {
            let is_free = |&&place: &&u8| {
                let mut others = movers.iter().zip(state).filter(|(other, _)| other.id != mover.id);
                !others.any(|(other, at)| other.areas[usize::from(at)].overlaps(mover.areas[usize::from(place)]))
            };
            for &place in mover.steps[usize::from(state[number])].iter().filter(is_free) {
                let mut next = state;
                next[number] = place;
                if let Entry::Vacant(unseen) = parents.entry(next) {
                    unseen.insert(state);
                    open.push(Reverse((taken + 1 + 2 * left(next), taken + 1, next)));
                }
            }
        }
    }
    None
}
