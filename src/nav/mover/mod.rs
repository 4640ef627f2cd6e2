//! Moves the solid agents of every map, and is the only thing that decides which of them may move.
//!
//! A *body* is a solid agent, and its *place* is a cell of some map. Its *guide* is a small table of costs to its goal,
//! which ranks its steps. Its *end* is the place where its order ends, and its *spot* is where it will really stop.
//!
//! Two things are always true: each body owns a place that no other does, and no two come nearer than [`body::GAP`].
//!
//! A body that has room *walks*, along its line or to the point that it is steered to, and veers round others. One that
//! has no room *steps* from place to place, in joint steps with those round it. Bodies whose joint steps get them
//! nowhere are a *jam*, for which a search finds the way out or shows that there is none.

mod body;
mod claims;
mod edits;
#[cfg(test)]
mod exhaustive_tests;
mod goal;
mod guide;
mod guide_search;
mod hold;
mod jam;
mod joint_step;
mod maps;
mod passage;
mod pile;
mod round;
mod search;
mod spot;
mod step;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
mod unrest;
mod veer;
mod walk;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub(crate) use body::{Body, BodyId, Conduct, Steering};
pub(crate) use maps::{Crossing, MapPlanner, Maps, Place};
pub(crate) use pile::Piles;

use super::{AgentId, Grid};
use {
    body::{Bodies, Motion},
    claims::Claims,
    guide::UnfinishedGuide,
    jam::Jam,
};

/// The most joint steps that a very fast body takes in one tick.
const ROUNDS_PER_TICK: usize = 4;
/// Long guides may use one part in this many of the mover's budget. Searches for jams get what the guides leave of that
/// part, and at least half of it.
const BUDGET_PARTS: u64 = 3;
/// What a search is charged for each place of a guide, and for each choice of a step, in nodes expanded.
const PLACE_WORK: u64 = 2;
const CHOICE_WORK: u64 = 2;
/// Near guides are a part of stepping, so what they may take in a tick grows by this for each body.
const NEAR_WORK_PER_BODY: u64 = 12;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Mover {
    bodies: Bodies,
    claims: Claims,
    jams: Vec<Jam>,
    now: u64,
    /// By planner index: the version of the map whose edits have been taken in.
    versions: BTreeMap<usize, u64>,
    /// Counts the edits, and the times that a body has begun or ceased to hold its ground.
    wall_changes: u64,
    /// Counts the times that a place to end on has been taken or given up.
    spot_changes: u64,
    /// How many holds are in the claims.
    holders: u32,
    /// The work that long guides, and choosing spots, may still take in this tick.
    guide_budget: u64,
    /// The work that near guides may still take in this tick. After that, a body that has no guide waits for one.
    near_budget: u64,
    /// The search for a guide that has outlasted a tick's budget.
    unfinished_guide: Option<UnfinishedGuide>,
    /// How many more bodies may look at what has changed round them in this tick.
    looks_left: usize,
    unrest: unrest::Unrest,
}

impl Mover {
    /// A mover with no bodies, for maps of these sizes.
    pub fn new<'a>(maps: impl Iterator<Item = &'a Grid>) -> Self {
        Self {
            bodies: Bodies::default(),
            claims: Claims::new(maps),
            jams: Vec::new(),
            now: 0,
            versions: BTreeMap::new(),
            wall_changes: 0,
            spot_changes: 0,
            holders: 0,
            guide_budget: 0,
            near_budget: 0,
            unfinished_guide: None,
            looks_left: 0,
            unrest: unrest::Unrest::default(),
        }
    }

    /// Makes an agent solid where it stands, or on the nearest place with room. `None` if its map is full.
    pub fn add(
        &mut self,
        maps: &mut Maps,
        planner: usize,
        agent: AgentId,
        size: u32,
        piles: &mut Piles,
    ) -> Option<BodyId> {
        let own = maps.planners[planner].as_ref()?;
        self.versions.entry(planner).or_insert(own.planner.version());
        let body = Body::new(planner, agent, size as i32, own.map, own.planner.trip(agent).point());
        let id = self.bodies.insert(body);
        self.note_change();
        self.put_down(maps, id, piles).then_some(id)
    }

    pub fn remove(&mut self, id: BodyId) {
        self.note_change();
        self.lift(id);
        self.bodies.remove(id);
    }

    pub fn body(&self, id: BodyId) -> Option<&Body> {
        self.bodies.get(id)
    }

    /// Sets how a body behaves from now on.
    pub fn set_conduct(&mut self, id: BodyId, conduct: Conduct) {
        let old = std::mem::replace(&mut self.bodies[id].conduct, conduct);
        let new = &self.bodies[id].conduct;
        let (has_new_goals, is_steered_anew) = (old.goals != new.goals, old.steering != new.steering);
        let has_changed_team = old.team != new.team;
        if has_changed_team || (old.stride > 0.0, old.holds_ground) != (new.stride > 0.0, new.holds_ground) {
            self.note_change();
        } else if is_steered_anew || has_new_goals {
            self.note_new_goal(id);
        }
        if has_changed_team {
            self.set_hold(id, None);
            self.wall_changes += 1;
        }
        if has_new_goals {
            self.set_end(id, None);
            self.bodies[id].progress = body::Progress::default();
        }
    }

    /// Hands a body that has changed maps to the planner of its new map.
    pub fn transfer(&mut self, id: BodyId, planner: usize, agent: AgentId) {
        let body = &mut self.bodies[id];
        (body.planner, body.agent, body.seen) = (planner, agent, None);
        self.set_guide(id, None);
        self.drop_unfinished_guide(id);
    }

    /// Moves every body by its stride. Call [`Self::prepare`] first, and let the planners plan.
    ///
    /// `budget` is for the long searches, in nodes expanded. Returns how much of that they used.
    pub fn tick(&mut self, maps: &mut Maps, budget: u64) -> u64 {
        let share = budget.div_ceil(BUDGET_PARTS);
        (self.now, self.guide_budget) = (self.now + 1, share);
        self.take_in_edits(maps);
        self.resume_guide(maps);
        let mut active = self.bodies.ids();
        self.near_budget = share / 2 + NEAR_WORK_PER_BODY * active.len() as u64;
        self.looks_left = goal::looks_per_tick(active.len());
        for &id in &active {
            self.review(maps, id);
        }
        active.retain(|&id| self.bodies[id].motion != Motion::Resting && self.bodies[id].can_move());
        self.count_unrest(maps, &active);
        for &id in &active {
            match self.bodies[id].motion {
                Motion::Walking => self.walk(maps, id),
                Motion::Stepping => self.advance(maps, id),
                Motion::Resting => {}
            }
        }
        for _ in 0..ROUNDS_PER_TICK {
            active.retain(|&id| self.bodies[id].motion == Motion::Stepping && self.bodies[id].is_at_place);
            active = self.plan_rounds(maps, &active);
            active.retain(|&id| self.bodies[id].time_left > 0.0);
            for &id in &active {
                self.begin_step(maps, id);
            }
            active.retain(|&id| !self.bodies[id].is_at_place);
            for &id in &active {
                self.advance(maps, id);
            }
        }
        let for_jams = self.guide_budget.max(share.div_ceil(2));
        let mut left = for_jams;
        self.search_jams(maps, &mut left);
        (share - self.guide_budget) + (for_jams - left)
    }
}
