//! Moves the solid agents of every map, and is the only thing that decides which of them may move.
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
mod hold;
mod jam;
mod joint_step;
mod maps;
mod passage;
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

use super::{AgentId, Grid};
use {
    body::{Bodies, Motion},
    claims::Claims,
    jam::Jam,
};

/// The most joint steps that a very fast body takes in one tick.
const ROUNDS_PER_TICK: usize = 4;
/// The cells that long guides may search in a tick. The search that passes this is finished.
const GUIDE_BUDGET: usize = 8000;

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
    /// What is left of this tick's [`GUIDE_BUDGET`].
    guide_budget: usize,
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
            unrest: unrest::Unrest::default(),
        }
    }

    /// Makes an agent solid where it stands, or on the nearest place with room. `None` if its map is full.
    pub fn add(&mut self, maps: &mut Maps, planner: usize, agent: AgentId, size: u32) -> Option<BodyId> {
        let own = maps.planners[planner].as_ref()?;
        self.versions.entry(planner).or_insert(own.planner.version());
        let body = Body::new(planner, agent, size as i32, own.map, own.planner.trip(agent).point());
        let id = self.bodies.insert(body);
        self.note_change();
        self.put_down(maps, id).then_some(id)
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
    }

    /// Moves every body by its stride. Call [`Self::prepare`] first, and let the planners plan.
    pub fn tick(&mut self, maps: &mut Maps) {
        (self.now, self.guide_budget) = (self.now + 1, GUIDE_BUDGET);
        self.take_in_edits(maps);
        let mut active = self.bodies.ids();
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
        self.search_jams(maps);
    }
}
