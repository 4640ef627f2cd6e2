//! Jams: bodies whose joint steps get them nowhere stand still while a search finds an escape, and then follow it.

use std::{collections::VecDeque, sync::Arc};

use serde::{Deserialize, Serialize};

use super::{
    Body, BodyId, Maps, Mover, Place,
    body::Motion,
    guide::{Guide, Set, Table},
    guide_search::GuideSearch,
    joint_step::{Choice, JointStep},
    search::{Outcome, Search, Seeker},
    step::MOST_SETBACKS,
};
use crate::nav::cost;

/// The bodies in a first search. Each search that fails, or gets the body nowhere, doubles that.
const FEWEST: usize = 6;
const MOST: usize = 48;
/// The choices that a search may make if it has only some of the bodies near, and if it has them all.
const FEW_CHOICES: usize = 6000;
const MOST_CHOICES: usize = 200 * FEW_CHOICES;
/// How much nearer than ever before an escape must get the stalled body, in steps.
const HEADWAY: f64 = 4.0;
/// A body that has got nearer within this many steps is still moving.
const MOVING: f64 = 3.0;
/// The steps for which a body is stalled before a search begins: where nobody is moving, and where somebody is.
const JAM_PATIENCE: f64 = 6.0;
const QUEUE_PATIENCE: f64 = 100.0;
/// The rounds for which an escape waits for other bodies to clear its next step.
const LONGEST_WAIT: u32 = 1;
/// An escape is dropped once none of its bodies has had a step to take for this many ticks.
const LONGEST_IDLE: u32 = 60;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Jam {
    /// The bodies in the jam. The first is the stalled body that the search was started for.
    members: Vec<BodyId>,
    /// Whether the first member is not stalled, but about to go where there is no way back.
    is_for_trap: bool,
    /// Whether there were more bodies near than the search could take.
    is_partial: bool,
    /// How far the search has got, or `None` once it has found an escape.
    stage: Option<Stage>,
    /// Once the search is over: the members' places after each joint step.
    escape: VecDeque<Vec<Place>>,
    waited: u32,
    idle_ticks: u32,
}

#[derive(Clone, Serialize, Deserialize)]
enum Stage {
    Preparing(Preparation),
    Searching(Search),
}

/// A search needs a guide for each of its bodies. They are made in the order of the jam's members.
#[derive(Clone, Serialize, Deserialize)]
struct Preparation {
    /// Whether the escape must see every body to its end.
    is_for_all: bool,
    seekers: Vec<Seeker>,
    /// The places where the members that already have guides must end, so that no two are given the same one.
    ends: Vec<Place>,
    guide: Option<GuideSearch>,
}

impl Jam {
    pub fn members(&self) -> impl Iterator<Item = BodyId> {
        self.members.iter().copied()
    }
}

impl Mover {
    pub(super) fn jam_of(&self, id: BodyId) -> Option<&Jam> {
        self.jams.iter().take_while(|_| self.bodies[id].is_in_jam).find(|jam| jam.members.contains(&id))
    }

    /// Whether the body stands still for a search.
    pub(super) fn is_frozen(&self, id: BodyId) -> bool {
        self.jam_of(id).is_some_and(|jam| jam.stage.is_some())
    }

    /// Ends the jam that a body is in, if any.
    pub(super) fn leave_jam(&mut self, id: BodyId) {
        if self.bodies[id].is_in_jam {
            for member in self.jams.extract_if(.., |jam| jam.members.contains(&id)).flat_map(|jam| jam.members) {
                (self.bodies[member].is_in_jam, self.bodies[member].waits_until) = (false, 0);
            }
        }
    }

    /// Starts a search for the longest stalled of a round's bodies, or for one that is about to enter a trap.
    pub(super) fn look_for_jam(&mut self, maps: &Maps, ids: &[BodyId]) {
        let trapped = self.travellers(ids).find(|(_, body)| {
            let next = body.way_from(body.place).next();
            !body.may_enter_trap && next.is_some_and(|next| maps.is_trap(body, body.place, next))
        });
        if let Some((id, _)) = trapped {
            return self.start_jam(maps, id, true, FEWEST);
        }
        // While other bodies nearby are making progress, the stalled body is probably just in a queue, so it waits
        // longer before a search.
        let is_moving = self.travellers(ids).any(|own| own.1.progress.stalled < MOVING && own.1.spot.is_none());
        if is_moving {
            for &id in ids {
                let progress = &mut self.bodies[id].progress;
                (progress.returning, progress.setbacks) =
                    (0.0, if progress.best > 0.0 { progress.setbacks } else { 0 });
            }
        }
        if self.jams.iter().any(|jam| jam.stage.is_some() && jam.is_partial) {
            return;
        }
        let patience = if is_moving { QUEUE_PATIENCE } else { JAM_PATIENCE };
        let is_stalled = |(_, body): &(BodyId, &Body)| {
            let is_retrying = body.blockage.is_some_and(|blockage| blockage.is_jam);
            let is_walled =
                body.guide.as_ref().is_some_and(|guide| guide.is_walled(body.place) || guide.is_end(body.place));
            !is_walled
                && (is_retrying
                    || body.progress.stalled + body.progress.returning
                        > patience
                            + 2.0 * body.progress.deficit
                                / (body.ticks_per_step(maps.grid(body)) * body.conduct.stride))
        };
        if let Some((id, body)) =
            self.travellers(ids).filter(is_stalled).max_by_key(|own| own.1.progress.stalled.to_bits())
        {
            let size = (FEWEST << (body.progress.setbacks / 2).min(3)).min(MOST);
            self.bodies[id].progress.setbacks += u32::from(!is_moving);
            self.start_jam(maps, id, false, size);
        }
    }

    fn travellers<'a>(&'a self, ids: &'a [BodyId]) -> impl Iterator<Item = (BodyId, &'a Body)> {
        let bodies = ids.iter().map(|&id| (id, &self.bodies[id]));
        bodies.filter(|(_, body)| body.is_travelling() && body.guide.is_some() && !body.is_in_jam)
    }

    fn start_jam(&mut self, maps: &Maps, id: BodyId, is_for_trap: bool, size: usize) {
        let mut members = self.nearest_bodies(maps, id, size + 1);
        let is_partial = members.len() > size;
        members.truncate(size);
        let body = &mut self.bodies[id];
        body.may_enter_trap |= is_for_trap;
        if !is_for_trap {
            (body.progress.stalled, body.progress.returning) = (0.0, 0.0);
        }
        if is_for_trap && members.len() == 1 {
            return;
        }
        let body = &self.bodies[id];
        let way = || body.way_from(body.place);
        let mut steps = [body.place].into_iter().chain(way()).zip(way()).take(2 * HEADWAY as usize);
        // A one-way step cannot be undone, so an escape may include one only if that escape takes every member to its goal.
        let is_for_all = is_for_trap || steps.any(|(from, to)| maps.is_trap(body, from, to));
        drop(steps);
        let preparation = Preparation { is_for_all, seekers: Vec::new(), ends: Vec::new(), guide: None };
        for &member in &members {
            if self.bodies[member].motion == Motion::Walking {
                self.start_stepping(member);
            }
            self.bodies[member].is_in_jam = true;
        }
        self.jams.push(Jam {
            members,
            is_for_trap,
            is_partial,
            stage: Some(Stage::Preparing(preparation)),
            escape: VecDeque::new(),
            waited: 0,
            idle_ticks: 0,
        });
    }

    /// Makes guides for a jam's members until the budget is spent. Returns the search once all have one.
    fn prepare_search(&self, maps: &Maps, jam: &Jam, own: &mut Preparation, budget: &mut u64) -> Option<Search> {
        while let Some(&id) = jam.members.get(own.seekers.len()) {
            let body = &self.bodies[id];
            if body.has_goal && (own.seekers.is_empty() || body.blockage.is_none()) {
                let search = own.guide.get_or_insert_with(|| self.begin_wide_guide(maps, id));
                search.advance(self, maps, id, budget).then_some(())?;
            }
            let seeker = self.seeker(maps, id, own);
            own.seekers.push(seeker);
        }
        let places = jam.members().map(|member| self.bodies[member].next_place()).collect();
        let most_choices = if jam.is_partial { FEW_CHOICES } else { MOST_CHOICES };
        Some(Search::new(std::mem::take(&mut own.seekers), places, own.is_for_all, most_choices))
    }

    /// What an escape must do for the next of a jam's members, whose guide has just been made.
    fn seeker(&self, maps: &Maps, id: BodyId, preparation: &mut Preparation) -> Seeker {
        let (body, guide) = (&self.bodies[id], preparation.guide.take().map(|search| Arc::new(Guide::whole(search))));
        let end = guide
            .as_ref()
            .filter(|guide| guide.get(body.next_place()).is_some() && !guide.is_walled(body.next_place()));
        let end = end.map(|guide| guide.way_from(body.next_place()).last().unwrap_or(body.next_place()));
        let is_own_end = end.is_some_and(|end| !preparation.ends.contains(&end) && !self.is_taken(id, end));
        preparation.ends.extend(end.filter(|_| is_own_end));
        let most = if preparation.seekers.is_empty() && !preparation.is_for_all {
            let step = body.ticks_per_step(maps.grid(body)) * body.conduct.stride;
            let remaining = guide.as_ref().and_then(|guide| guide.remaining(body.next_place())).unwrap_or(0.0);
            Some((remaining.min(body.progress.best) - HEADWAY * step).max(0.0))
        } else {
            let has_arrived = body.spot.is_some_and(|spot| !spot.is_beside_end) && body.progress.best == 0.0;
            (is_own_end && (preparation.is_for_all || has_arrived)).then_some(0.0)
        };
        Seeker { id, guide: guide.filter(|_| end.is_some()), most: most.map(cost::from_tiles) }
    }

    /// A body and those nearest to it on foot that could move for it, up to `most` of them.
    fn nearest_bodies(&self, maps: &Maps, id: BodyId, most: usize) -> Vec<BodyId> {
        let (body, mut found) = (&self.bodies[id], vec![id]);
        let (mut open, mut seen) = (VecDeque::from([body.place]), Set::from_iter([body.place]));
        while let Some(place) = open.pop_front().filter(|_| found.len() < most && seen.len() < 24 * most) {
            for other in self.near(id, place, 0) {
                let own = &self.bodies[other];
                if !own.is_firm()
                    && own.can_move()
                    && !own.is_in_jam
                    && self.may_push(id, other)
                    && !found.contains(&other)
                {
                    found.push(other);
                }
            }
            let mut visit = |place| open.extend((seen.insert(place) && !self.is_walled(id, place)).then_some(place));
            maps.steps_from(body, place, |step| visit(step.to));
            maps.steps_to(body, place, |from, _| visit(from));
        }
        found
    }

    /// Spends a tick's budget on the jams' searches, oldest first.
    pub(super) fn search_jams(&mut self, maps: &Maps, budget: &mut u64) {
        self.drop_idle_escapes();
        while *budget > 0
            && let Some(index) = self.jams.iter().position(|jam| jam.stage.is_some())
            && let Some(stage) = self.jams[index].stage.take()
        {
            let mut search = match stage {
                Stage::Searching(search) => search,
                Stage::Preparing(mut own) => {
                    let search = self.prepare_search(maps, &self.jams[index], &mut own, budget);
                    self.jams[index].stage = Some(search.map_or(Stage::Preparing(own), Stage::Searching));
                    continue;
                }
            };
            match search.run(self, maps, budget) {
                None => self.jams[index].stage = Some(Stage::Searching(search)),
                Some(Outcome::Escape(escape)) if !escape.is_empty() => self.take_up_escape(maps, index, escape),
                Some(Outcome::Escape(_)) => self.leave_jam(self.jams[index].members[0]),
                Some(Outcome::Failed) => self.fail_jam(maps, index),
            }
        }
    }

    fn drop_idle_escapes(&mut self) {
        let is_busy = |body: &Body| body.next.is_some() || body.moved_at == self.now;
        for jam in self.jams.iter_mut().filter(|jam| jam.stage.is_none()) {
            jam.idle_ticks = if jam.members().any(|id| is_busy(&self.bodies[id])) { 0 } else { jam.idle_ticks + 1 };
        }
        if let Some(id) = self.jams.iter().find(|jam| jam.idle_ticks > LONGEST_IDLE).map(|jam| jam.members[0]) {
            self.bodies[id].progress.setbacks += 1;
            self.leave_jam(id);
        }
    }

    fn take_up_escape(&mut self, maps: &Maps, index: usize, escape: Vec<Vec<Place>>) {
        let id = self.jams[index].members[0];
        if self.bodies[id].progress.setbacks > MOST_SETBACKS {
            return self.give_up_jam(maps, index);
        }
        self.jams[index].escape = escape.into();
        self.start_stepping(id);
        self.bodies[id].waits_until = 0;
    }

    fn fail_jam(&mut self, maps: &Maps, index: usize) {
        let Jam { ref members, is_for_trap, is_partial, .. } = self.jams[index];
        let id = members[0];
        if is_for_trap || (is_partial && self.bodies[id].progress.setbacks <= MOST_SETBACKS) {
            self.leave_jam(id);
        } else {
            self.give_up_jam(maps, index);
        }
    }

    fn give_up_jam(&mut self, maps: &Maps, index: usize) {
        let (id, nearest) = (self.jams[index].members[0], self.jams[index].members.get(1).copied());
        self.leave_jam(id);
        if self.is_in_range(maps, id) {
            return self.arrive(id, true);
        }
        let body = &self.bodies[id];
        if body.end.is_some_and(|end| self.is_taken(id, end)) && self.gather(maps, id) {
            return;
        }
        let body = &self.bodies[id];
        let in_the_way =
            body.way_from(body.place).find_map(|place| self.claims.other(place, body.size, id, |claim| claim.owner));
        let by = in_the_way.or(nearest).or(body.conduct.defers_to).unwrap_or(id);
        self.give_up(id, by, true);
    }

    /// Forces the next step of each escape whose members are all in a round, and holds the members of the others still.
    /// Returns the jams that step, or else one whose step does not fit.
    pub(super) fn follow_escapes(
        &self,
        joint: &mut JointStep,
        in_round: &Table<BodyId, usize>,
    ) -> Result<Vec<usize>, usize> {
        let mut stepping = Vec::new();
        for (number, jam) in self.jams.iter().enumerate() {
            let mut steps = jam.members().zip(jam.escape.front().into_iter().flatten());
            // A diagonal step passes close to the bodies beside it, so those must be standing still. No body may follow
            // until the step has ended.
            let has_diagonal = steps.any(|(id, to)| self.bodies[id].place.cell.distance_squared(to.cell) == 2);
            let is_in = |id: BodyId| {
                let body = &self.bodies[id];
                in_round.contains_key(&id)
                    && (body.is_at_place || body.is_resting() || !(has_diagonal || body.diagonal_from.is_some()))
            };
            let is_ready = jam.waited % 2 == 0 && jam.members().all(is_in);
            for (order, (id, &index)) in
                jam.members.iter().enumerate().filter_map(|(order, id)| Some((order, (id, in_round.get(id)?))))
            {
                let (body, to) =
                    (&self.bodies[*id], jam.escape.front().filter(|_| is_ready).map(|places| places[order]));
                let choice = match to.filter(|&to| to != body.place) {
                    Some(to) => Choice::Step(
                        joint
                            .maps
                            .step_between(body, body.place, to)
                            .filter(|_| !self.is_walled(*id, to))
                            .ok_or(number)?,
                    ),
                    None => Choice::Stay,
                };
                if !joint.force(index, choice) {
                    return Err(number);
                }
            }
            stepping.extend(is_ready.then_some(number));
        }
        Ok(stepping)
    }

    /// Moves the escapes on after a round. Returns false if the round must be planned again, with one escape waiting.
    pub(super) fn advance_escapes(&mut self, stepping: Result<Vec<usize>, usize>, is_sound: bool) -> bool {
        match stepping {
            Ok(stepping) if is_sound => {
                for jam in &mut self.jams {
                    jam.waited += jam.waited % 2;
                }
                for &number in stepping.iter().rev() {
                    let jam = &mut self.jams[number];
                    jam.escape.pop_front();
                    jam.waited = 0;
                    if jam.escape.is_empty() {
                        self.leave_jam(self.jams[number].members[0]);
                    }
                }
                true
            }
            stepping => {
                let number = stepping.map_or_else(|number| number, |stepping| stepping.first().copied().unwrap_or(0));
                self.jams[number].waited += 1;
                if self.jams[number].waited > 2 * LONGEST_WAIT {
                    self.leave_jam(self.jams[number].members[0]);
                }
                false
            }
        }
    }
}
