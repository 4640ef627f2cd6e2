//! Bodies that hold their ground, and the routes round them.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use serde::{Deserialize, Serialize};

use super::{BodyId, Planners, Traffic};
use crate::nav::{Cell, Reason, area::Area, pieces};

/// While the map keeps changing, a body that found no way round looks again after this many ticks.
const RETRY: u64 = 30;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Holders {
    bodies: BTreeSet<BodyId>,
    /// How many times any body has begun to hold its ground, and how many times one has stopped holding.
    came: u64,
    went: u64,
    /// The bodies that await a search for a way round.
    queue: VecDeque<BodyId>,
}

impl Holders {
    pub fn any(&self) -> bool {
        !self.bodies.is_empty()
    }
}

/// What a body knows of the holders on its route.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Detour {
    /// The path's revision and [`Holders::came`], when the body last looked for holders ahead.
    looked: Option<(u32, u64)>,
    is_queued: bool,
    /// The value of [`Holders::went`] when a holder last made the body change its route or goal.
    turned: Option<u64>,
    /// [`Holders::went`], the map's version and the tick, when the body last found no way round.
    failed: Option<(u64, u64, u64)>,
}

impl Detour {
    /// Whether the body's last search found no way round the holders.
    pub fn is_blocked(&self) -> bool {
        self.failed.is_some()
    }

    /// Call this when the body is sent to another place, which may have a way.
    pub fn forget_failure(&mut self) {
        self.failed = None;
    }
}

impl Traffic {
    pub(super) fn set_holding(&mut self, id: BodyId, is_holding: bool) {
        match (std::mem::replace(&mut self.bodies[id].is_holding, is_holding), is_holding) {
            (false, true) => self.holders.came += u64::from(self.holders.bodies.insert(id)),
            (true, false) => self.holders.went += u64::from(self.holders.bodies.remove(&id)),
            _ => {}
        }
    }

    /// A body that holds its ground where `id` would stand on `place`.
    pub(super) fn holder_on(&self, place: Cell, id: BodyId) -> Option<BodyId> {
        let area = self.holders.any().then(|| Area::of_place(place, self.bodies[id].size))?;
        self.cells.others_in(area, id).find(|&other| self.bodies[other].is_holding)
    }

    /// Reroutes a body if holders have stopped on its route, or may have left a better route.
    pub(super) fn look_for_holders(&mut self, planners: Planners, id: BodyId) {
        let (body, Holders { came, went, .. }) = (&mut self.bodies[id], &self.holders);
        let version = body.planner(planners).version();
        let is_outdated = |then: (u64, u64, u64)| then.0 != *went || (then.1 != version && then.2 + RETRY <= self.now);
        if body.detour.failed.is_some_and(is_outdated) && !std::mem::replace(&mut body.detour.is_queued, true) {
            return self.holders.queue.push_back(id);
        }
        if body.arrived_at.is_none() && body.detour.turned.take_if(|then| then != went).is_some() {
            body.planner_mut(planners).ask_afresh(body.agent, Reason::Crowded);
            self.release_spot(id);
            return self.recall(planners, id);
        }
        let Some(now) = body.trip(planners).revision().map(|revision| (revision, *came)) else { return };
        if !self.holders.any() || body.detour.looked.replace(now) == Some(now) {
            return;
        }
        let trip = body.trip(planners);
        let mut from = trip.point();
        let mut places = trip.ahead().flat_map(|next| {
            let from = std::mem::replace(&mut from, next.point);
            pieces(if next.hop { next.point } else { from }, next.point)
        });
        if places.any(|place| self.holder_on(place.0, id).is_some()) {
            self.ask_for_way_round(id);
        }
    }

    pub(super) fn note_turned_by_holder(&mut self, id: BodyId) {
        self.bodies[id].detour.turned = Some(self.holders.went);
    }

    pub(super) fn ask_for_way_round(&mut self, id: BodyId) {
        let detour = &mut self.bodies[id].detour;
        if detour.failed.is_none() && !std::mem::replace(&mut detour.is_queued, true) {
            self.holders.queue.push_back(id);
        }
    }

    pub(super) fn route_round_holders(&mut self, planners: Planners) {
        let mut by_planner = BTreeMap::<_, Vec<_>>::new();
        for id in std::mem::take(&mut self.holders.queue) {
            let waiting = self.bodies.get(id).filter(|body| body.detour.is_queued);
            waiting.inspect(|body| by_planner.entry(body.planner).or_default().push(id));
        }
        for ids in by_planner.into_values() {
            let first = &self.bodies[ids[0]];
            let places_over =
                |cell: Cell| Cell::rectangle(cell, Cell::new(cell.x + 1 - first.size, cell.y + 1 - first.size));
            let held = self.holders.bodies.iter().flat_map(|&holder| self.bodies[holder].area().cells());
            let obstacles: Vec<_> = held.flat_map(places_over).collect();
            let agents: Vec<_> = ids.iter().map(|&id| (self.bodies[id].agent, self.bodies[id].head)).collect();
            let planner = first.planner_mut(planners);
            let found = planner.route_round(&agents, &obstacles);
            self.holders.queue.extend(&ids[found.len()..]);
            for (&id, has_way) in ids.iter().zip(found) {
                let (body, Holders { came, went, .. }) = (&mut self.bodies[id], &self.holders);
                body.detour = Detour {
                    looked: planner.trip(body.agent).revision().map(|revision| (revision, *came)),
                    is_queued: false,
                    turned: has_way.then_some(*went).or(body.detour.turned),
                    failed: (!has_way).then_some((*went, planner.version(), self.now)),
                };
                body.guide.take_if(|_| has_way);
            }
        }
    }
}
