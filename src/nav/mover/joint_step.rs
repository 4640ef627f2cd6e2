//! One step each for some bodies, by priority inheritance with backtracking (Okumura, Machida, Défago and Tamura, 2022).
//!
//! Bodies choose in order of rank. One that wants an occupied place has its occupant choose next, and tries its own
//! next best step if the occupant can go nowhere. The places may be real, or ones that a search has imagined.

use std::sync::Arc;

use super::{
    BodyId, Maps, Mover, Place,
    guide::{Guide, Table},
    maps::{Shape, Step},
};
use crate::nav::Cost;

/// What a place costs to a body whose guide does not know it.
const UNKNOWN: Cost = 1 << 60;
/// The most bodies that one push moves, which bounds the recursion.
const LONGEST_PUSH: usize = 400;
/// How many steps ahead of a wide body others clear its way.
const LANE: usize = 4;

pub(super) struct Member {
    pub id: BodyId,
    pub at: Place,
    /// `None` for a body that has nowhere to go.
    pub guide: Option<Arc<Guide>>,
    /// Whether the body stands on its centre, so that another can slip past it on a diagonal.
    pub is_still: bool,
    pub choice: Option<Choice>,
    /// Whether the body got its first choice of step.
    pub is_content: bool,
    /// The place of the body's first choice, if the body did not get that.
    pub wanted: Option<Place>,
}

impl Member {
    pub fn new(id: BodyId, at: Place, guide: Option<Arc<Guide>>, is_still: bool) -> Self {
        Self { id, at, guide, is_still, choice: None, is_content: false, wanted: None }
    }

    /// Whether the body is where it wants to be, and so moves only if it is pushed.
    fn is_home(&self) -> bool {
        self.guide.as_ref().is_none_or(|guide| guide.is_end(self.at))
    }

    pub fn next_place(&self) -> Place {
        if let Some(Choice::Step(step)) = self.choice { step.to } else { self.at }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Choice {
    Stay,
    Step(Step),
}

pub(super) struct JointStep<'a, 'b> {
    pub mover: &'a Mover,
    pub maps: &'a Maps<'b>,
    pub members: Vec<Member>,
    /// Says whether a place is closed to a member because of a body that takes no part in this joint step.
    is_barred: &'a dyn Fn(BodyId, Place) -> bool,
    /// The member that stands on each cell, and the one that has reserved it for after the step.
    pub standing: Table<Place, usize>,
    reserved: Table<Place, usize>,
    /// Each wide member, with the places that it is about to pass through.
    lanes: Vec<(usize, Vec<Place>)>,
    /// Varies the order of equally good steps.
    salt: u64,
    depth: usize,
    wide_tries: usize,
    /// Whether the members' places are ones that a jam's search is trying out, and not where the bodies really stand.
    pub is_imagined: bool,
    pub may_enter_traps: bool,
}

impl<'a, 'b> JointStep<'a, 'b> {
    /// The members must be in order of rank, highest first.
    pub fn new(
        mover: &'a Mover,
        maps: &'a Maps<'b>,
        members: Vec<Member>,
        is_barred: &'a dyn Fn(BodyId, Place) -> bool,
        salt: u64,
    ) -> Self {
        let size = |member: &Member| mover.bodies[member.id].size;
        let all = || members.iter().enumerate();
        let standing =
            all().flat_map(|(index, own)| own.at.covered(size(own)).map(move |cell| (cell, index))).collect();
        let lane = |(index, own): (usize, &Member)| {
            let way = own.guide.as_ref().filter(|_| size(own) > 1)?.way_from(own.at).take(LANE);
            Some((index, way.take_while(|&place| !mover.is_walled(own.id, place)).collect()))
        };
        let lanes: Vec<_> = all().filter_map(lane).collect();
        let mut joint = Self {
            mover,
            maps,
            members,
            is_barred,
            standing,
            reserved: Table::default(),
            lanes: Vec::new(),
            salt,
            depth: 0,
            wide_tries: 0,
            is_imagined: false,
            may_enter_traps: false,
        };
        for lane in lanes {
            if joint.lane_toll(lane.0, joint.members[lane.0].at) == 0 {
                joint.lanes.push(lane);
            }
        }
        joint
    }

    pub fn size(&self, index: usize) -> i32 {
        self.mover.bodies[self.members[index].id].size
    }

    /// Makes a member's choice for it, before any other chooses. Returns false if that conflicts with an earlier one.
    pub fn force(&mut self, index: usize, choice: Choice) -> bool {
        self.members[index].choice.map_or_else(|| self.reserve(index, choice, true), |made| made == choice)
    }

    /// Lets each member that `chooses`, or is in the way, choose. Returns false if a forced choice leaves one no room.
    pub fn decide_all(&mut self, chooses: impl Fn(usize) -> bool) -> bool {
        // A wide body that pushed at once would sweep others along before it. So it first lets them leave its lane.
        let is_patient = |index: usize| {
            self.size(index) > 1
                && if self.is_imagined {
                    !self.salt.is_multiple_of(3)
                } else {
                    self.mover.bodies[self.members[index].id].progress.stalled < 2.0
                }
        };
        let (wide, narrow): (Vec<_>, Vec<_>) = (0..self.members.len()).partition(|&index| is_patient(index));
        let is_displaced = |own: &Self, index: usize| {
            own.members[index].at.covered(own.size(index)).any(|cell| own.reserved.contains_key(&cell))
        };
        let order: Vec<_> = narrow.into_iter().chain(wide.into_iter().rev()).collect();
        for &index in &order {
            if self.members[index].choice.is_none() && is_displaced(self, index) && !self.decide(index, None) {
                return false;
            }
        }
        for index in order {
            if self.members[index].choice.is_none()
                && (chooses(index) || self.lane_toll(index, self.members[index].at) > 0)
            {
                self.decide(index, None);
            }
        }
        true
    }

    /// Returns false if the member could neither step nor stay. It then stays, and whoever pushed it must think again.
    fn decide(&mut self, index: usize, pusher: Option<usize>) -> bool {
        let mut options = self.options(index, pusher);
        let best = options[0];
        self.members[index].wanted = if let Choice::Step(step) = best { Some(step.to) } else { None };
        let partner = self.swap_partner(index, best);
        if partner.is_some() {
            options.reverse();
        }
        for (tried, choice) in options.into_iter().enumerate() {
            if !self.try_choice(index, choice) {
                continue;
            }
            self.members[index].is_content = tried == 0 && partner.is_none();
            if let Some(partner) = partner.filter(|&partner| tried == 0 && self.members[partner].choice.is_none()) {
                self.pull(partner, self.members[index].at);
            }
            return true;
        }
        self.members[index].choice = Some(Choice::Stay);
        self.reserved.extend(self.members[index].at.covered(self.size(index)).map(|cell| (cell, index)));
        false
    }

    /// Makes a choice for a member, and has those who stand in its way choose. Returns false if one cannot leave.
    fn try_choice(&mut self, index: usize, choice: Choice) -> bool {
        // A body of one cell pushes at most one other, which restores its own place if it cannot move. A wide body may
        // push several, so a failure has more to undo.
        let is_wide = self.size(index) > 1;
        let before =
            is_wide.then(|| (self.reserved.clone(), self.members.iter().map(|own| own.choice).collect::<Vec<_>>()));
        self.wide_tries += usize::from(is_wide);
        if !self.reserve(index, choice, false) {
            return false;
        }
        self.depth += 1;
        let have_left = self.members[index].next_place().covered(self.size(index)).all(|cell| {
            let occupant = self.standing.get(&cell).copied().filter(|&other| self.members[other].choice.is_none());
            occupant.is_none_or(|other| self.decide(other, Some(index)))
        });
        self.depth -= 1;
        match before {
            _ if have_left => {}
            Some((reserved, choices)) => {
                self.reserved = reserved;
                self.members.iter_mut().zip(choices).for_each(|(own, choice)| own.choice = choice);
            }
            // A hop also reserves the place that it starts from.
            None if self.reserved.get(&self.members[index].at) == Some(&index) => {
                self.reserved.remove(&self.members[index].at);
            }
            None => {}
        }
        have_left
    }

    fn pull(&mut self, index: usize, to: Place) {
        let Member { id, at, .. } = self.members[index];
        if let Some(step) = self.maps.step_between(&self.mover.bodies[id], at, to) {
            self.reserve(index, Choice::Step(step), false);
        }
    }

    /// Records a choice, if it fits with those that have been made.
    fn reserve(&mut self, index: usize, choice: Choice, is_forced: bool) -> bool {
        let (Member { id, at, .. }, size) = (&self.members[index], self.size(index));
        let (to, shape) = if let Choice::Step(step) = choice { (step.to, step.shape) } else { (*at, Shape::Straight) };
        let cells = to.covered(size).chain(at.covered(size).filter(|_| shape != Shape::Straight));
        let can_follow = |other: usize| match self.members[other].choice {
            _ if other == index => true,
            _ if shape == Shape::Diagonal => false,
            Some(Choice::Step(step)) => {
                !step.to.covered(self.size(other)).any(|cell| self.standing.get(&cell) == Some(&index))
            }
            Some(Choice::Stay) => false,
            None => {
                is_forced
                    || ((size == 1 || self.wide_tries < LONGEST_PUSH)
                        && self.depth < LONGEST_PUSH
                        && self.mover.may_push(*id, self.members[other].id))
            }
        };
        let is_free = cells.clone().all(|cell| !self.reserved.contains_key(&cell))
            && to.covered(size).filter_map(|cell| self.standing.get(&cell)).all(|&other| can_follow(other))
            && (choice == Choice::Stay || !(self.is_barred)(*id, to));
        let corners = at.corners(to).into_iter().filter(|_| shape == Shape::Diagonal);
        let can_pass = |corner: Place| match self.standing.get(&corner).map(|&other| (other, &self.members[other])) {
            Some((other, own)) if own.choice.is_none() => {
                (is_forced || own.is_home())
                    && own.is_still
                    && self.size(other) == 1
                    && !self.reserved.contains_key(&corner)
            }
            Some((_, own)) => own.is_still && own.choice == Some(Choice::Stay),
            None => {
                !(self.is_barred)(*id, corner)
                    && (is_forced
                        || self.mover.claims[corner]
                            .owner
                            .is_none_or(|owner| self.members.iter().any(|own| own.id == owner)))
            }
        };
        if !is_free || !corners.clone().all(can_pass) {
            return false;
        }
        self.reserved.extend(cells.map(|cell| (cell, index)));
        self.members[index].choice = Some(choice);
        for corner in corners {
            if let Some(&other) = self.standing.get(&corner) {
                self.force(other, Choice::Stay);
            }
        }
        true
    }

    /// All that a member could do, best first.
    fn options(&self, index: usize, pusher: Option<usize>) -> Vec<Choice> {
        let Member { id, at, guide, .. } = &self.members[index];
        let body = &self.mover.bodies[*id];
        let tile = self.maps.grid_of(body, at.map).map_or(1, |grid| 2 * grid.weighted(at.cell).half_tile());
        let is_home = self.members[index].is_home();
        let (mut options, mut best) = (Vec::with_capacity(9), UNKNOWN);
        self.maps.steps_from(body, *at, |step| {
            let onward = guide.as_ref().map_or(Some(0), |guide| guide.cost_by(*at, step.to));
            let is_astray = onward.is_none() && self.maps.is_one_way(body, *at, step.to);
            let is_rash = self.maps.is_trap(body, *at, step.to) && !self.may_enter_trap(index, step.to);
            let is_out_of_turn =
                pusher.is_some() && !self.is_imagined && self.mover.must_keep_out(self.maps, *id, step.to);
            if is_astray || is_rash || is_out_of_turn || self.mover.is_walled(*id, step.to) {
                return;
            }
            let cost = onward.unwrap_or(UNKNOWN).saturating_add(step.cost + self.mover.corner_toll(*id, *at, step));
            // A diagonal past a body that will never stand on its centre is not worth waiting for.
            let is_askew = |corner: &Place| {
                self.standing.get(corner).is_some_and(|&other| {
                    self.members[other].is_home() && (!self.members[other].is_still || self.size(other) > 1)
                })
            };
            if step.shape != Shape::Diagonal || !at.corners(step.to).iter().any(is_askew) {
                best = best.min(cost);
            }
            let is_in_way = pusher.is_some_and(|pusher| self.leads_on(pusher, *at, step.to));
            let hindrance = Cost::from(is_in_way) * if is_home { 3 * tile } else { tile / 5 };
            let crowding = Cost::from(self.standing.contains_key(&step.to)) * (tile / 10);
            options.push((
                cost.saturating_add(hindrance + crowding + self.lane_toll(index, step.to) * tile),
                Choice::Step(step),
            ));
        });
        // Waiting costs a little less than a step to the side.
        let waiting = if is_home { 0 } else { best.saturating_add(tile - tile / 20) };
        options.push((waiting.saturating_add(self.lane_toll(index, *at) * tile), Choice::Stay));
        let salt = self.salt ^ (id.index() as u64) << 40;
        let shuffled = |choice| {
            if let Choice::Step(step) = choice {
                (step.to.number() ^ salt).wrapping_mul(0x9e37_79b9_7f4a_7c15)
            } else {
                0
            }
        };
        options.sort_unstable_by_key(|&(cost, choice)| (cost, shuffled(choice)));
        options.into_iter().map(|option| option.1).collect()
    }

    /// A body may enter a trap, which is a small area with no way back out, only as its own first choice, and only
    /// after a jam's search has considered the step.
    fn may_enter_trap(&self, index: usize, to: Place) -> bool {
        let Member { id, at, guide, .. } = &self.members[index];
        let body = &self.mover.bodies[*id];
        (self.may_enter_traps || body.may_enter_trap)
            && guide.as_ref().is_some_and(|guide| guide.way_from(*at).next() == Some(to))
    }

    /// Whether the step between two places would take a member nearer to its goal.
    pub fn leads_on(&self, index: usize, from: Place, to: Place) -> bool {
        let cost = |place| self.members[index].guide.as_ref()?.get(place).map(|entry| entry.cost);
        cost(to).is_some_and(|to| cost(from).is_none_or(|from| to < from))
    }

    /// The tiles that a member would pay to get out of a wide body's way, more in the middle of its lane and near to it.
    fn lane_toll(&self, index: usize, place: Place) -> Cost {
        let (size, body) = (self.size(index), |index: usize| &self.mover.bodies[self.members[index].id]);
        let lanes =
            self.lanes.iter().filter(|lane| (size == 1 || lane.0 < index) && !body(lane.0).is_enemy_of(body(index)));
        let tolls = lanes.flat_map(|(wide, way)| {
            let (width, starts) = (self.size(*wide), [&self.members[*wide].at].into_iter().chain(way));
            starts.zip(way).zip((1..=LANE as Cost).rev()).filter(|((_, to), _)| to.map == place.map).map(
                move |((from, to), nearness)| {
                    let depth = |own: i32, theirs: i32| (own + size - theirs).min(theirs + width - own).max(0) as Cost;
                    let (x, y) = (depth(place.cell.x, to.cell.x), depth(place.cell.y, to.cell.y));
                    let across = if from.cell.x == to.cell.x { x } else { y };
                    if x.min(y) == 0 { 0 } else { 8 * across + 3 * nearness }
                },
            )
        });
        tolls.max().unwrap_or(0)
    }
}
