//! A body's guide: the cost to its goal from each place near its way, with tolls for the bodies that it would meet.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Body, BodyId, Maps, Mover, Place, guide_search::GuideSearch};
use crate::nav::{AgentState, Cell, Cost, Direction, cost, pieces};

/// A hash map with no random state, for speed. Nothing may depend on the order of its entries.
pub(super) type Table<K, V> = std::collections::HashMap<K, V, foldhash::fast::FixedState>;
pub(super) type Set<K> = std::collections::HashSet<K, foldhash::fast::FixedState>;

/// The toll for a body that holds its ground: more than any way round.
pub(super) const WALL: Cost = 1 << 52;
/// A guide with more places than this keeps only those within [`WIDTH`] of its way.
const MOST_PLACES: usize = 600;
const WIDTH: i32 = 3;

/// How far a guide looks.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Reach {
    /// To a point a little way along the body's line.
    Near,
    /// Far enough along the line to find another door.
    Far,
    /// To the end of the order, by any map.
    Whole,
}

impl Reach {
    /// The cells of the line that the guide spans, and the most places that it may search.
    fn limits(self) -> (usize, usize) {
        match self {
            Self::Near => (12, 700),
            Self::Far => (64, 12_000),
            Self::Whole => (0, usize::MAX),
        }
    }
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Entry {
    /// The cost from the place to the guide's end, with tolls.
    pub cost: Cost,
    /// The cost of the same way without tolls.
    pub plain: Cost,
    /// The toll for entering the place, and the extra toll for each other body that plans to leave the place towards
    /// this body.
    pub toll: Cost,
    pub oncoming_toll: Cost,
    pub oncoming: [u16; 4],
    pub onward: Option<Place>,
    /// Whether the costs of all the place's neighbours are known too.
    pub is_closed: bool,
}

impl Entry {
    pub fn cost_from(&self, from: Place, own: Place) -> Cost {
        self.cost.saturating_add(self.toll + self.oncoming_toll * Cost::from(self.oncoming[heading(own, from)]))
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Guide {
    entries: Table<Place, Entry>,
    /// Whether the body goes by the guide and not by its line.
    pub is_detour: bool,
    /// Whether the guide stops at a point on the line, short of the order's end.
    pub is_partial: bool,
}

/// The search for a body's guide, with what is needed to finish the guide in a later tick.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct UnfinishedGuide {
    id: BodyId,
    reach: Reach,
    has_ends: bool,
    is_partial: bool,
    /// The mover's count of changes to walls when the search began.
    wall_changes: u64,
    search: GuideSearch,
}

impl Guide {
    /// A guide that reaches the end of the body's order, and that the body follows in place of its line.
    pub fn whole(search: GuideSearch) -> Self {
        Self { entries: search.entries, is_detour: true, is_partial: false }
    }

    pub fn get(&self, place: Place) -> Option<&Entry> {
        self.entries.get(&place)
    }

    /// The cost onward from `to` for a body that steps there from `from`, with the tolls that it then pays.
    pub fn cost_by(&self, from: Place, to: Place) -> Option<Cost> {
        self.get(to).map(|entry| entry.cost_from(from, to))
    }

    /// The cost that is left from a place, in tiles and without tolls.
    pub fn remaining(&self, place: Place) -> Option<f64> {
        self.get(place).map(|entry| cost::to_tiles(entry.plain))
    }

    pub fn is_end(&self, place: Place) -> bool {
        !self.is_partial && self.get(place).is_some_and(|entry| entry.onward.is_none())
    }

    /// Whether every way from a place passes a body that holds its ground.
    pub fn is_walled(&self, place: Place) -> bool {
        self.get(place).is_some_and(|entry| entry.cost >= WALL)
    }

    /// The places after `place` on the guide's cheapest way to its end.
    pub fn way_from(&self, place: Place) -> impl Iterator<Item = Place> {
        std::iter::successors(Some(place), |&place| self.get(place)?.onward).skip(1)
    }
}

impl Body {
    /// The places after `place` on the cheapest way of the body's guide.
    pub(super) fn way_from(&self, place: Place) -> impl Iterator<Item = Place> {
        // `flow` is tried first, since it is contiguous in memory and so quicker to read than the guide's hash table.
        let listed = self.flow.iter().take(4).position(|&own| own == place);
        let unlisted = self.guide.iter().filter(move |_| listed.is_none()).flat_map(move |guide| guide.way_from(place));
        self.flow.range(listed.map_or(self.flow.len(), |index| index + 1)..).copied().chain(unlisted)
    }

    /// The body's guide, if that has costs for the body's place and for the next few places on the way.
    pub(super) fn serving_guide(&self) -> Option<&Guide> {
        self.guide.as_deref().filter(|guide| {
            guide.get(self.place).is_some_and(|entry| entry.is_closed)
                && (!guide.is_partial || self.way_from(self.place).nth(3).is_some())
        })
    }
}

impl Mover {
    /// Gives a body a new guide. Returns false if that must wait for the body's route, or for the next tick's budget.
    pub(super) fn make_guide(&mut self, maps: &mut Maps, id: BodyId, reach: Reach) -> bool {
        if reach != Reach::Near && self.guide_budget == 0 {
            return false;
        }
        let (ends, is_partial) = self.ends(maps, id, reach);
        let search = GuideSearch::new(self, maps, id, &ends, (reach.limits().1, 2.0));
        let (has_ends, wall_changes) = (!ends.is_empty(), self.wall_changes);
        self.advance_guide(maps, UnfinishedGuide { id, reach, has_ends, is_partial, wall_changes, search })
    }

    /// Goes on with the search that the last tick's budget cut short.
    pub(super) fn resume_guide(&mut self, maps: &mut Maps) {
        let Some(guide) = self.unfinished_guide.take().filter(|guide| !self.bodies[guide.id].is_resting()) else {
            return;
        };
        let (id, wall_changes) = (guide.id, guide.wall_changes);
        if self.advance_guide(maps, guide) {
            // Walls may have changed while the search was paused, so the body is made to check the new guide against
            // them.
            let body = &mut self.bodies[id];
            (body.looked.1, body.line_checked) = (body.looked.1.min(wall_changes), maps.trip(body).revision());
        }
    }

    /// Call this when a body's guide must lead elsewhere.
    pub(super) fn drop_unfinished_guide(&mut self, id: BodyId) {
        self.unfinished_guide.take_if(|guide| guide.id == id);
    }

    /// Goes on with the search for a guide, and returns whether it has finished. Until then the body keeps its old
    /// guide.
    fn advance_guide(&mut self, maps: &mut Maps, mut guide: UnfinishedGuide) -> bool {
        let UnfinishedGuide { id, reach, has_ends, is_partial, .. } = guide;
        // The body must not pay tolls for its own old way.
        let old = self.bodies[id].guide.clone();
        self.set_guide(id, None);
        // A near guide is small, and is always finished once it has begun.
        let mut left = if reach == Reach::Near { u64::MAX } else { self.guide_budget };
        let is_over = guide.search.advance(self, maps, id, &mut left);
        match reach {
            Reach::Near => self.near_budget = self.near_budget.saturating_sub(u64::MAX - left),
            Reach::Far | Reach::Whole => self.guide_budget = left,
        }
        if !is_over {
            self.unfinished_guide = Some(guide);
            self.set_guide(id, old);
            return false;
        }
        let (body, from, mut entries) = (&self.bodies[id], self.bodies[id].place, guide.search.entries);
        match entries.get(&from) {
            Some(entry) if entry.is_closed && (entry.cost < WALL || reach == Reach::Whole) => {}
            found if found.is_some() || (!is_partial && has_ends && reach != Reach::Whole) => {
                if reach != Reach::Whole && self.make_guide(maps, id, Reach::Whole) {
                    return true;
                }
                self.set_guide(id, old);
                return false;
            }
            _ => {
                self.recall(maps, id);
                self.set_guide(id, old);
                return false;
            }
        }
        if entries.len() > MOST_PLACES {
            entries = narrowed(&entries, from);
        }
        let is_detour =
            reach != Reach::Near || body.spot.is_some() || maps.trip(body).is_bound_for_exit() && !is_partial;
        self.set_guide(id, Some(Arc::new(Guide { entries, is_detour, is_partial })));
        true
    }

    /// A tiny guide for a body that rests on its spot. The guide lets the body step aside for another, and come back.
    pub(super) fn home_guide(&self, maps: &Maps, id: BodyId) -> Option<Arc<Guide>> {
        let body = &self.bodies[id];
        let spot = body.spot.filter(|spot| spot.place == body.place)?;
        let mut search = GuideSearch::new(self, maps, id, &[(spot.place, 0)], (usize::MAX, 0.0));
        search.advance(self, maps, id, &mut { u64::MAX });
        Some(Arc::new(Guide::whole(search)))
    }

    /// Begins a guide to the end of a body's order that covers all the places where a jam's search might put the body.
    pub(super) fn begin_wide_guide(&self, maps: &Maps, id: BodyId) -> GuideSearch {
        GuideSearch::new(self, maps, id, &self.ends(maps, id, Reach::Whole).0, (usize::MAX, 24.0))
    }

    pub(super) fn set_guide(&mut self, id: BodyId, guide: Option<Arc<Guide>>) {
        self.drop_flow(id, usize::MAX);
        let body = &mut self.bodies[id];
        (body.guide, body.delays) = (guide, 0);
        let Some(guide) = &body.guide else { return };
        body.flow.extend([body.place].into_iter().chain(guide.way_from(body.place)));
        for (&from, &to) in body.flow.iter().zip(body.flow.iter().skip(1)) {
            let flow = &mut self.claims[from].flow[heading(from, to)];
            *flow = flow.wrapping_add(1);
        }
    }

    /// Removes the tolls that other bodies pay on the first `count` places of a body's way, once the body has passed
    /// those.
    pub(super) fn drop_flow(&mut self, id: BodyId, count: usize) {
        let way = &mut self.bodies[id].flow;
        for _ in 0..count.min(way.len()) {
            if let Some((from, &to)) = way.pop_front().zip(way.front()) {
                let flow = &mut self.claims[from].flow[heading(from, to)];
                *flow = flow.wrapping_sub(1);
            }
        }
    }

    /// The places where a guide may end, each with the cost onward, and whether those are short of the order's end.
    fn ends(&self, maps: &Maps, id: BodyId, reach: Reach) -> (Vec<(Place, Cost)>, bool) {
        let (body, trip) = (&self.bodies[id], maps.trip(&self.bodies[id]));
        let steered = body.end.filter(|_| body.conduct.steering.is_some());
        if let Some(place) = body.spot.map(|spot| spot.place).or(steered) {
            return (vec![(place, 0)], false);
        }
        if reach != Reach::Whole && (trip.state() == AgentState::Waiting || maps.awaits_transfer(body)) {
            return (Vec::new(), true);
        }
        let (mut from, mut left) = (trip.point(), trip.remaining_cost() + trip.onward_cost());
        let line = trip.ahead().take_while(|_| reach != Reach::Whole).flat_map(|next| {
            let from = std::mem::replace(&mut from, next.point);
            let (from, length) =
                if next.hop { (next.point, 0.0) } else { (from, f64::from(from.distance(next.point))) };
            pieces(from, next.point)
                .map(move |(cell, piece)| (cell, if length > 0.0 { next.cost * piece / length } else { next.cost }))
        });
        let mut line = line.map(|(cell, cost)| {
            left -= cost;
            (body.place.at(cell), cost::from_tiles(left))
        });
        let mut beyond =
            line.by_ref().skip(reach.limits().0).filter(|end| maps.is_open(body, end.0) && !self.is_walled(id, end.0));
        if let Some(end) = beyond.next().filter(|_| beyond.next().is_some()) {
            return (vec![end], true);
        }

        let on_maps: Vec<_> = match &body.conduct.goals {
            Some(goals) => goals.iter().enumerate().collect(),
            None => trip.goals().map(|goals| (body.place.map, goals)).into_iter().collect(),
        };
        let ends = on_maps.into_iter().flat_map(|(map, goals)| {
            let cells = maps.grid_of(body, map).map(|grid| goals.near_ends(grid)).unwrap_or_default();
            cells.into_iter().map(move |cell| Place { map, cell })
        });
        let (free, taken): (Vec<_>, Vec<_>) = ends.chain(body.end).partition(|&place| !self.is_taken(id, place));
        (if free.is_empty() { taken } else { free }.into_iter().map(|place| (place, 0)).collect(), false)
    }
}

/// An index into [`Claim::flow`](super::claims::Claim::flow). Opposite steps have opposite headings.
fn heading(from: Place, to: Place) -> usize {
    Direction::between(from.cell, to.cell).map_or(2 * usize::from(from.map < to.map), |way| way as usize / 2)
}

/// A copy of a guide's table with only the places near the cheapest way from `from`. Whole tables would take much
/// memory in a crowd.
fn narrowed(all: &Table<Place, Entry>, from: Place) -> Table<Place, Entry> {
    let mut kept = Table::default();
    for middle in std::iter::successors(Some(from), |place| all.get(place)?.onward) {
        let corner = |sign: i32| Cell::new(middle.cell.x + sign * WIDTH, middle.cell.y + sign * WIDTH);
        for cell in Cell::rectangle(corner(-1), corner(1)) {
            let Some(entry) = all.get(&middle.at(cell)) else { continue };
            let own = kept.entry(middle.at(cell)).or_insert(Entry { is_closed: false, ..*entry });
            own.is_closed |= entry.is_closed && cell.steps_to(middle.cell) < WIDTH;
        }
    }
    kept
}
