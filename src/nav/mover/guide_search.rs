//! The search that makes a guide: A* from its ends back to the body, with tolls. It can stop and resume.

use std::{cmp::Reverse, collections::BinaryHeap};

use serde::{Deserialize, Serialize};

use super::{
    BodyId, Maps, Mover, Place,
    guide::{Entry, Table, WALL},
    maps::{Shape, Step},
};
use crate::nav::{Cost, Movement, cost};

/// In tiles: the tolls for a body that rests on a place, one that is held up there, and each that will pass through.
const RESTING_TOLL: f64 = 2.0;
const HELD_UP_TOLL: f64 = 0.5;
const PASSING_TOLL: f64 = 0.1;
/// Most guides have about this many places.
const USUAL_PLACES: usize = 100;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct GuideSearch {
    pub entries: Table<Place, Entry>,
    open: BinaryHeap<Reverse<(Cost, Place)>>,
    /// Where the body stood when the search began, and what a straight and a diagonal step on the way there cost at least.
    towards: Place,
    least_steps: [Cost; 2],
    /// The most places that the search may come to.
    most: usize,
    /// How far the search goes on past the body, in tiles, so that the places beside its way are known too.
    slack: f64,
    /// The estimate at which the search ends, once it has come to the body.
    limit: Cost,
}

impl GuideSearch {
    pub fn new(mover: &Mover, maps: &Maps, id: BodyId, ends: &[(Place, Cost)], (most, slack): (usize, f64)) -> Self {
        let (body, grid) = (&mover.bodies[id], maps.grid(&mover.bodies[id]));
        let half = grid.cheapest_half_tile();
        let diagonal =
            if grid.movement() == Movement::Eight && body.size == 1 { cost::diagonal(half) } else { 2 * half };
        let places = if slack > 0.0 { USUAL_PLACES } else { 9 };
        let mut search = Self {
            entries: Table::with_capacity_and_hasher(places, <_>::default()),
            open: BinaryHeap::with_capacity(places),
            towards: body.place,
            least_steps: [2 * half, 2 * diagonal],
            most,
            slack,
            limit: Cost::MAX,
        };
        for &(place, cost) in ends.iter().filter(|end| maps.is_open(body, end.0)) {
            search.entries.insert(place, Entry { cost, plain: cost, ..Entry::default() });
            search.open.push(Reverse((cost + search.estimate(place), place)));
        }
        search
    }

    fn estimate(&self, place: Place) -> Cost {
        let (cell, [straight, diagonal]) = (self.towards.cell, self.least_steps);
        let (dx, dy) = (Cost::from(place.cell.x.abs_diff(cell.x)), Cost::from(place.cell.y.abs_diff(cell.y)));
        if place.map == self.towards.map { dx.abs_diff(dy) * straight + dx.min(dy) * diagonal } else { 0 }
    }

    /// Searches until `budget` is spent. Returns whether the search is over.
    pub fn advance(&mut self, mover: &Mover, maps: &Maps, id: BodyId, budget: &mut u64) -> bool {
        let body = &mover.bodies[id];
        let tile = 2 * maps.grid(body).weighted(body.place.cell).half_tile();
        // The body may have moved since the last slice, to a place that the search has passed.
        if let Some(entry) = self.entries.get(&body.place).filter(|entry| entry.is_closed) {
            self.limit = self.limit.min(entry.cost.saturating_add((self.slack * tile as f64) as Cost));
        }
        while *budget > 0 {
            let next = self.open.pop().filter(|next| next.0.0 <= self.limit && self.entries.len() < self.most);
            let Some(Reverse((_, place))) = next else { return true };
            let Some(entry) = self.entries.get_mut(&place).filter(|entry| !entry.is_closed) else { continue };
            (entry.is_closed, *budget) = (true, budget.saturating_sub(super::PLACE_WORK));
            let entry = *entry;
            if place == body.place {
                self.limit = entry.cost.saturating_add((self.slack * tile as f64) as Cost);
            }
            maps.steps_to(body, place, |from, step| {
                let old = self.entries.entry(from).or_insert_with(|| Entry {
                    cost: Cost::MAX,
                    toll: mover.toll(id, from, tile),
                    oncoming_toll: tile / 2,
                    oncoming: mover.claims[from].flow,
                    is_closed: false,
                    ..entry
                });
                let cost = entry.cost_from(from, place).saturating_add(step.cost.max(1));
                if old.is_closed || cost >= old.cost {
                    return;
                }
                let cost = cost.saturating_add(mover.corner_toll(id, from, step));
                if cost < old.cost {
                    (old.cost, old.plain, old.onward) = (cost, entry.plain + step.cost, Some(place));
                    self.open.push(Reverse((cost.saturating_add(self.estimate(from)), from)));
                }
            });
        }
        false
    }
}

impl Mover {
    /// What a guide pays to enter a place, for the bodies that stand there or are on their way through.
    fn toll(&self, id: BodyId, place: Place, tile: Cost) -> Cost {
        if self.is_walled(id, place) {
            return WALL;
        }
        let owner =
            self.claims.other(place, self.bodies[id].size, id, |claim| claim.owner).map(|owner| &self.bodies[owner]);
        let standing = owner.map_or(0.0, |owner| {
            if owner.is_resting() {
                RESTING_TOLL
            } else if owner.calm == 0 {
                HELD_UP_TOLL
            } else {
                0.0
            }
        });
        let passing: u32 = self.claims[place].flow.iter().map(|&count| u32::from(count)).sum();
        ((standing + PASSING_TOLL * f64::from(passing)) * tile as f64) as Cost
    }

    /// No body slips diagonally past one that holds its ground.
    pub(super) fn corner_toll(&self, id: BodyId, from: Place, step: Step) -> Cost {
        WALL * Cost::from(
            step.shape == Shape::Diagonal && from.corners(step.to).iter().any(|&corner| self.is_walled(id, corner)),
        )
    }
}
