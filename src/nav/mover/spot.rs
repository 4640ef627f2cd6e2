//! Where trips end. A body that arrives reserves its place, and one whose end is taken gathers beside it.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, VecDeque},
};

use serde::{Deserialize, Serialize};

use super::{
    Body, BodyId, Maps, Mover, Place,
    body::Progress,
    guide::{Set, Table},
    maps::Shape,
};

/// An end is taken for good once a body has rested on it for this many ticks. Until then, others queue for it.
const SETTLING: u64 = 30;
/// How many steps a body goes in search of a better spot. It looks again from there.
const SEARCHED_STEPS: u32 = 7;
/// How many steps a body goes round those who rest, and whatever they surround, to get within its range.
const FLANKING_STEPS: u32 = 24;
/// In nodes expanded: what choosing a spot costs, and each place that the search for a flank comes to.
const GATHERING_WORK: u64 = 150;
const FLANKING_WORK: u64 = 2;

/// The place that a body has reserved to end its trip on. A body that is pushed off its spot goes back.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Spot {
    pub place: Place,
    /// Whether the body has this spot only because another body has taken the end of its order.
    pub is_beside_end: bool,
    /// Whether the body counts as arrived here. If not, it is queuing for its end.
    pub is_final: bool,
    since: u64,
}

impl Mover {
    pub(super) fn set_spot(&mut self, id: BodyId, spot: Option<Spot>) {
        self.drop_unfinished_guide(id);
        let body = &mut self.bodies[id];
        let old = std::mem::replace(&mut body.spot, spot);
        self.spot_changes += u64::from(old.map(|old| old.place) != spot.map(|new| new.place));
        if let Some(old) = old {
            self.claims.change(old.place, body.size, |claim| _ = claim.spot_of.take_if(|own| *own == id));
        }
        if let Some(new) = spot {
            self.claims.change(new.place, body.size, |claim| _ = claim.spot_of.get_or_insert(id));
        }
    }

    /// Whether another body has reserved a place, or will never leave it for this one.
    pub(super) fn is_taken(&self, id: BodyId, place: Place) -> bool {
        self.is_walled(id, place) || self.claims.other(place, self.bodies[id].size, id, |claim| claim.spot_of).is_some()
    }

    /// Whether a body's place would do for an order with many goals, though it is not the one that the body makes for.
    pub(super) fn is_in_range(&self, maps: &Maps, id: BodyId) -> bool {
        let body = &self.bodies[id];
        body.next.is_none()
            && !self.is_taken(id, body.place)
            && maps.trip(body).goals().is_some_and(|goals| goals.is_reached_at(maps.grid(body), body.place.cell))
    }

    /// Brings a body to rest where it is: at the end of its order, or as near as other bodies let it get.
    pub(super) fn arrive(&mut self, id: BodyId, is_beside_end: bool) {
        let body = &mut self.bodies[id];
        let since = body.spot.filter(|spot| spot.place == body.place).map_or(self.now, |spot| spot.since);
        let spot = Spot { place: body.place, is_beside_end, is_final: true, since };
        body.blockage = None;
        body.progress.note_arrival();
        self.set_spot(id, Some(spot));
        self.rest(id);
    }

    /// Whether a body has come to the bodies that keep it from its end, and must choose a spot among them.
    pub(super) fn must_gather(&self, id: BodyId) -> bool {
        let body = &self.bodies[id];
        let is_lost = |place| body.spot.is_none() && self.is_taken(id, place);
        let guided = || {
            body.guide
                .as_ref()
                .filter(|guide| !guide.is_partial)
                .map(|guide| guide.way_from(body.place).last().unwrap_or(body.place))
        };
        let Some(end) = body.end.filter(|&end| is_lost(end) && guided().is_none_or(is_lost)) else {
            return body.spot.is_some_and(|spot| self.is_walled(id, spot.place));
        };
        let is_peer = |other: BodyId| {
            self.bodies[other].spot.is_some()
                && self.bodies[other]
                    .end
                    .is_some_and(|theirs| theirs.map == end.map && theirs.cell.steps_to(end.cell) <= 2)
        };
        let is_near = end.map == body.place.map && end.cell.steps_to(body.place.cell) <= body.size + 1;
        is_near || self.near(id, body.place, 2).into_iter().any(is_peer)
    }

    /// Reserves the best free place that a body can walk to. Returns whether that differs from the spot that it had.
    pub(super) fn gather(&mut self, maps: &Maps, id: BodyId) -> bool {
        let body = &self.bodies[id];
        let Some(end) = body.end else { return false };
        let mut free: Vec<_> = self.free_places(maps, id, SEARCHED_STEPS).collect();
        let (goals, grid) = (maps.trip(body).goals(), |place: Place| maps.grid_of(body, place.map));
        let suits = |place: Place| {
            let in_range = place.map == body.place.map
                && goals.zip(grid(place)).is_some_and(|(goals, grid)| goals.is_reached_at(grid, place.cell));
            place == end || in_range
        };
        let penalty = |place: Place| grid(place).map_or(0.0, |grid| grid.penalty(place.cell));
        let is_shunned = |place: Place| penalty(place) > penalty(end);
        let has_choice = free.iter().any(|own| !is_shunned(own.0));
        free.retain(|own| !(has_choice && is_shunned(own.0)));
        let best = free.iter().map(|own| own.0).find(|&place| suits(place));
        let mut place = best.or_else(|| nearest_to(maps, body, end, &free)).unwrap_or(body.place);
        let may_flank = place == body.place || body.spot.is_some_and(|spot| suits(spot.place));
        let (wants_flank, mut work) = (goals.is_some() && !suits(place) && may_flank, GATHERING_WORK);
        let must_wait = wants_flank && self.guide_budget == 0;
        if must_wait {
            place = body.spot.map_or(place, |spot| spot.place);
        } else if wants_flank {
            let mut further =
                self.free_places(maps, id, FLANKING_STEPS).inspect(|_| work += FLANKING_WORK).map(|own| own.0);
            place = further.find(|&own| !is_shunned(own) && suits(own)).unwrap_or(place);
        }
        let is_final = suits(place) || body.spot.is_some_and(|spot| spot.is_final);
        self.guide_budget = self.guide_budget.saturating_sub(work);
        let body = &mut self.bodies[id];
        // A body that had no budget to choose a spot is marked as out of date, so that it tries again on its next
        // check.
        body.looked.2 = if must_wait { u64::MAX } else { body.looked.2 };
        if body.spot.is_some_and(|spot| spot.place == place) {
            return false;
        }
        self.set_spot(id, Some(Spot { place, is_beside_end: place != end, is_final, since: self.now }));
        self.set_guide(id, None);
        self.bodies[id].progress = Progress::default();
        true
    }

    /// The places that nobody has taken, which a body can reach in so many steps without moving any body that rests.
    /// Each comes with the number of steps.
    fn free_places(&self, maps: &Maps, id: BodyId, most_steps: u32) -> impl Iterator<Item = (Place, u32)> {
        let body = &self.bodies[id];
        let is_passable = move |place: Place| {
            let mut owners = place.covered(body.size).filter_map(|cell| self.claims[cell].owner);
            !self.is_walled(id, place) && owners.all(|owner| owner == id || !self.bodies[owner].is_resting())
        };
        let (mut open, mut seen) =
            (VecDeque::from([(body.place, 0)]), Set::with_capacity_and_hasher(128, <_>::default()));
        seen.insert(body.place);
        let nearest = std::iter::from_fn(move || {
            let (from, steps) = open.pop_front()?;
            if steps < most_steps {
                maps.steps_from(body, from, |step| {
                    if step.shape != Shape::Diagonal && seen.insert(step.to) && is_passable(step.to) {
                        open.push_back((step.to, steps + 1));
                    }
                });
            }
            Some((from, steps))
        });
        nearest.filter(move |found| !self.is_taken(id, found.0))
    }

    /// Moves a resting body up if a better spot has fallen free, and decides when it has queued for long enough.
    pub(super) fn wait_beside_end(&mut self, maps: &Maps, id: BodyId, has_news: bool) {
        let Some((spot, end)) = self.bodies[id].spot.zip(self.bodies[id].end) else { return };
        let taker = self.claims[end].spot_of.and_then(|taker| self.bodies[taker].spot);
        let has_fallen_free = !spot.is_final && self.now.is_multiple_of(4) && !self.is_taken(id, end);
        if has_news && spot.place == end {
            // The body is on the right place but short of the exact point. Whatever was in the way may have gone, so
            // the body tries again.
            self.set_spot(id, Some(Spot { is_beside_end: false, ..spot }));
            self.start_stepping(id);
        } else if (has_news || has_fallen_free) && self.gather(maps, id) {
            self.bodies[id].since = self.now;
            self.start_stepping(id);
        } else if self.is_walled(id, end) || taker.unwrap_or(spot).since + SETTLING <= self.now {
            self.bodies[id].spot = Some(Spot { is_final: true, ..spot });
        }
    }

    /// Ends the trip of a body that stands on the spot that it chose, unless there is a better one further in.
    pub(super) fn reach_spot(&mut self, maps: &Maps, id: BodyId) {
        if !self.gather(maps, id) {
            self.bodies[id].progress.note_arrival();
            self.bodies[id].blockage = None;
            self.rest(id);
        }
    }
}

/// The one of `places` that is nearest to `end` on foot, where slow ground counts as no further. Each place comes with
/// its steps from the body, and each step counts as a tenth of a tile, so that no body walks round others for a trifle.
fn nearest_to(maps: &Maps, body: &Body, end: Place, places: &[(Place, u32)]) -> Option<Place> {
    const MOST: usize = 6000;
    let wanted: Table<_, _> =
        places.iter().enumerate().map(|(order, &(place, steps))| (place, (steps, order))).collect();
    // The search goes from the end towards the body, with straight distance as its estimate unless a portal could make
    // that too high.
    let is_flat = maps.crossings.is_empty() && maps.grid(body).portals().is_empty();
    let estimate = |place: Place| {
        let (dx, dy) = (place.cell.x.abs_diff(body.place.cell.x), place.cell.y.abs_diff(body.place.cell.y));
        if is_flat { (10 * dx.max(dy) + 4 * dx.min(dy)).saturating_sub(10 * SEARCHED_STEPS) } else { 0 }
    };
    let (mut distances, mut open) = (Table::from_iter([(end, 0)]), BinaryHeap::from([Reverse((estimate(end), end))]));
    let mut best = places.first().map(|_| (u32::MAX, 0))?;
    while let Some(Reverse((least, place))) = open.pop().filter(|next| next.0.0 <= best.0 && distances.len() < MOST) {
        let distance = distances[&place];
        if least > distance + estimate(place) || !maps.is_open(body, place) {
            continue;
        }
        best = wanted.get(&place).map_or(best, |&(steps, order)| best.min((distance + steps, order)));
        maps.steps_to(body, place, |from, step| {
            let distance = distance + if step.shape == Shape::Diagonal { 14 } else { 10 };
            let known = distances.entry(from).or_insert(u32::MAX);
            if distance < *known {
                *known = distance;
                open.push(Reverse((distance + estimate(from), from)));
            }
        });
    }
    Some(places[best.1].0)
}
