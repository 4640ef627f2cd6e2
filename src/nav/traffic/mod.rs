//! Solid agents on one map: they queue, give way and step aside, and never overlap.
//!
//! Each body has a *head*, the point where its planned moves end, and owns the cells round it. Moves are planned one
//! at a time, into cells that nobody owns. A body may first make others move, by priority inheritance with backtracking
//! (Okumura, Machida, Défago and Tamura, 2022). Bodies then carry out their moves at their own speeds, each keeping
//! clear of the moves that were planned before its own, so the oldest move can always go on.
//!
//! A body follows its smoothed line while that is free. Otherwise it steps from centre to centre, and its walker in the
//! planner goes a few tiles ahead as a *lead* to make for.

mod body;
mod cells;
mod corridor;
mod decide;
mod edits;
mod guide;
mod holders;
mod jams;
mod moves;
mod push;
mod spots;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::{Index, IndexMut},
};

use glam::Vec2;
use serde::{Deserialize, Serialize};

pub(crate) use body::{Body, BodyId, Stance};

use super::{AgentId, Cell, Grid, Planner, area::Area};
use {
    cells::Cells,
    corridor::{Entrance, Mouth},
    push::Trial,
};

/// The planners of a map's kinds, at the indices that bodies were added with.
pub(crate) type Planners<'a, 'b> = &'a mut [Option<&'b mut Planner>];

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Traffic {
    bodies: Bodies,
    free: BTreeSet<BodyId>,
    cells: Cells,
    now: u64,
    moves_planned: u32,
    /// By planner index: the version of the map whose edits have been taken in.
    versions: BTreeMap<usize, u64>,
    holders: holders::Holders,
    entrances: BTreeMap<Mouth, Entrance>,
    /// The states that searches of jams may expand now.
    jam_budget: u32,
    #[serde(skip)]
    trial: Trial,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Bodies(Vec<Option<Body>>);

impl Bodies {
    fn get(&self, id: BodyId) -> Option<&Body> {
        self.0.get(id.index())?.as_ref()
    }

    fn iter(&self) -> impl Iterator<Item = (BodyId, &Body)> {
        self.0.iter().enumerate().filter_map(|(index, body)| Some((BodyId::new(index), body.as_ref()?)))
    }
}

impl Index<BodyId> for Bodies {
    type Output = Body;

    fn index(&self, id: BodyId) -> &Body {
        self.get(id).expect("a body's cells are freed with it")
    }
}

impl IndexMut<BodyId> for Bodies {
    fn index_mut(&mut self, id: BodyId) -> &mut Body {
        self.0[id.index()].as_mut().expect("a body's cells are freed with it")
    }
}

impl Traffic {
    /// Empty traffic for a map of this grid's size.
    pub fn new(grid: &Grid) -> Self {
        Self {
            bodies: Bodies::default(),
            free: BTreeSet::new(),
            cells: Cells::new(grid),
            now: 0,
            moves_planned: 0,
            versions: BTreeMap::new(),
            holders: holders::Holders::default(),
            entrances: BTreeMap::new(),
            jam_budget: 0,
            trial: Trial::default(),
        }
    }

    /// Makes an agent solid where it stands, or on the nearest place with room. `None` if the map is full.
    pub fn add(&mut self, planners: Planners, planner: usize, agent: AgentId, size: u32) -> Option<BodyId> {
        let own = planners[planner].as_deref_mut()?;
        let point = self.room_near(own.grid(), own.trip(agent).point(), size as i32)?;
        self.versions.entry(planner).or_insert(own.version());
        let id = self.free.pop_first().unwrap_or(BodyId::new(self.bodies.0.len()));
        self.bodies.0.resize(self.bodies.0.len().max(id.index() + 1), None);
        self.bodies.0[id.index()] = Some(Body::new(planner, agent, size as i32, point));
        self.cells.set_owner(self.bodies[id].area(), Some(id));
        self.recall(planners, id);
        Some(id)
    }

    pub fn remove(&mut self, id: BodyId) {
        self.set_holding(id, false);
        self.release_spot(id);
        self.cells.set_owner(self.bodies[id].area(), None);
        self.bodies.0[id.index()] = None;
        self.free.insert(id);
    }

    pub fn body(&self, id: BodyId) -> Option<&Body> {
        self.bodies.get(id)
    }

    /// Sets how a body behaves from now on. `stride` is the cost that it covers in a tick.
    pub fn set_gait(&mut self, id: BodyId, stride: f64, stance: Stance) {
        let body = &mut self.bodies[id];
        (body.stride, body.stance) = (stride, stance);
    }

    /// Takes in a tick's edits and orders. Call this after those, and before the planners plan.
    pub fn prepare(&mut self, planners: Planners) {
        self.take_in_edits(planners);
        for id in self.ids() {
            if self.bodies[id].order_number != self.bodies[id].trip(planners).order_number() {
                self.begin_order(planners, id);
            }
        }
    }

    /// Plans the next moves, and moves every body by its stride.
    pub fn tick(&mut self, planners: Planners) {
        self.now += 1;
        self.take_in_edits(planners);
        // A body that has lost all speed in mid-step must own the cells that it stands on, so that others go round.
        let stalled = self.bodies.iter().filter(|(_, body)| body.stride <= 0.0 && !body.moves.is_empty());
        self.stop(planners, stalled.map(|body| body.0).collect());
        self.tidy_entrances();
        let (ids, mut due, mut jammed) = (self.ids(), Vec::new(), Vec::new());
        for &id in &ids {
            if self.bodies[id].is_settled(planners) {
                continue;
            }
            self.note_rest(planners, id);
            self.note_headway(planners, id);
            let body = &self.bodies[id];
            jammed.extend(body.is_jammed().then_some(id));
            if body.is_due() {
                due.push((body.rank(true), id));
            }
        }
        self.clear_jams(planners, jammed);
        due.sort_unstable_by(|a, b| b.cmp(a));
        for (_, id) in due {
            self.decide(planners, id);
        }
        self.route_round_holders(planners);
        for id in ids {
            self.advance(planners, id);
        }
    }

    fn ids(&self) -> Vec<BodyId> {
        self.bodies.iter().map(|body| body.0).collect()
    }

    fn begin_order(&mut self, planners: Planners, id: BodyId) {
        self.release_spot(id);
        let (now, body) = (self.now, &mut self.bodies[id]);
        // A travelling body keeps its seniority, or a chaser, whose order keeps changing, would never outrank another.
        if !body.is_travelling {
            body.since = now;
        }
        (body.headway, body.fell_short_at) = (jams::Headway::default(), None);
        body.order_number = body.trip(planners).order_number();
        (body.arrived_at, body.wait, body.detour) = (None, None, holders::Detour::default());
        (body.is_travelling, body.admitted_at) = (body.trip(planners).plan.has_order(), None);
        self.recall(planners, id);
    }

    /// Puts a body's walker back at the body's head, to ask for a new line from there.
    fn recall(&mut self, planners: Planners, id: BodyId) {
        let body = &mut self.bodies[id];
        body.guide = None;
        if !body.is_on_line(planners) {
            body.planner_mut(planners).place_because(body.agent, body.head, super::Reason::Crowded);
        }
    }

    /// `point` if a body of this size has room there, or else the centre of the nearest place that has.
    fn room_near(&self, grid: &Grid, point: Vec2, size: i32) -> Option<Vec2> {
        let has_room = |point: Vec2| {
            let is_unused = |cell| self.cells.owner(cell).is_none() && self.moves_through(cell).next().is_none();
            grid.ground(Cell::containing(point)).is_open() && Area::round(point, size).cells().all(is_unused)
        };
        if has_room(point) {
            return Some(point);
        }
        let start = grid.nearest_open(Cell::containing(point))?;
        // Search along walkable steps first, so that no body is put across a wall while there is room on its own side.
        let walked = grid.spread(start).map(|place| place.0).find(|place| has_room(place.centre()));
        walked.or_else(|| grid.nearest(start, |place| has_room(place.centre()))).map(Cell::centre)
    }
}
