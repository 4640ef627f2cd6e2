//! Passages that are too narrow to pass in. A body waits outside one for those who come the other way. Where pushing
//! another would only corner it, a body backs out and pulls the other along (Okumura, "Improving LaCAM", 2023).
//!
//! Both only save time: the search for jams would get bodies through without them.

use super::{
    Body, BodyId, Maps, Mover, Place,
    joint_step::{Choice, JointStep},
    maps::Shape,
};

/// The longest passage that is followed to its end, in steps.
const LONGEST_PASSAGE: usize = 64;

/// Nobody waits for a body that has been stalled in a passage for this many steps.
const LONGEST_STALL: f64 = 8.0;

/// Bodies stop entering a passage from one side once the other side has waited this many steps, plus two for each cell
/// of the passage.
const LONGEST_TURN: f64 = 20.0;

/// What a body finds one step further along a passage.
enum Beyond {
    DeadEnd,
    Passage(Place),
    /// There are two ways on, so one body can let another by.
    Room,
}

impl Body {
    /// Whether the body, which covers `from`, is going the way of a step from there to `to`.
    fn is_heading(&self, from: Place, to: Place) -> bool {
        let next = self.way_from(self.place).next();
        let own = next.map_or(self.velocity, |next| next.cell.centre() - self.place.cell.centre());
        next == Some(to) || (from.map == to.map && own.dot(to.cell.centre() - from.cell.centre()) > 0.0)
    }
}

impl Mover {
    /// Whether a step leads into a passage in which another body comes the other way, or has long waited to.
    pub(super) fn meets_oncoming(&self, maps: &Maps, id: BodyId, from: Place, to: Place) -> bool {
        let (body, mut last) = (&self.bodies[id], None);
        for (length, (from, to)) in (1..).zip(self.passage(maps, id, from, to)) {
            if self.traveller_on(id, to).is_some_and(|other| {
                other.is_heading(to, from) && other.progress.stalled < LONGEST_STALL + other.progress.deficit
            }) {
                return true;
            }
            last = Some((f64::from(length), to));
        }
        // A steady flow of bodies from one side must stop after a while, so that the other side gets a turn.
        last.is_some_and(|(length, exit)| {
            let turn = LONGEST_TURN + 2.0 * length;
            let is_starved = |other: &Body| {
                other.progress.stalled > body.progress.stalled.max(turn)
                    && other.progress.stalled < 4.0 * turn
                    && other.is_travelling()
                    && !other.is_enemy_of(body)
                    && other
                        .guide
                        .as_ref()
                        .is_some_and(|guide| guide.way_from(other.place).take(5).any(|place| place == exit))
            };
            length > 1.0 && self.near(id, exit, 3).into_iter().any(|other| is_starved(&self.bodies[other]))
        })
    }

    /// How many bodies go this one's way in the passage that it is in. The longer file goes on, and the other backs out.
    pub(super) fn file_length(&self, maps: &Maps, id: BodyId) -> usize {
        let body = &self.bodies[id];
        let Some(next) = body.way_from(body.place).next() else { return 0 };
        let is_with_it = |(ahead, place): (Place, Place)| {
            place == body.place || self.traveller_on(id, place).is_some_and(|other| other.is_heading(place, ahead))
        };
        self.passage(maps, id, next, body.place).filter(|&step| is_with_it(step)).count()
    }

    fn traveller_on(&self, id: BodyId, place: Place) -> Option<&Body> {
        let owner = self.claims.other(place, self.bodies[id].size, id, |claim| claim.owner);
        owner
            .map(|other| &self.bodies[other])
            .filter(|other| other.is_travelling() && !other.is_enemy_of(&self.bodies[id]))
    }

    /// The steps through a passage, from this one on. There are none if the step leads to no passage.
    fn passage(&self, maps: &Maps, id: BodyId, mut from: Place, mut to: Place) -> impl Iterator<Item = (Place, Place)> {
        let step = move || {
            let Beyond::Passage(next) = self.beyond(maps, id, from, to, |_| false) else { return None };
            Some((std::mem::replace(&mut from, to), std::mem::replace(&mut to, next)))
        };
        std::iter::from_fn(step).take(LONGEST_PASSAGE)
    }

    /// Whether a stepping body is outside a passage that it is about to enter, and must let others out first.
    pub(super) fn gives_way(&self, maps: &Maps, id: BodyId) -> bool {
        let body = &self.bodies[id];
        let Some(guide) = &body.guide else { return false };
        let way = || [body.place].into_iter().chain(guide.way_from(body.place));
        let is_outside = || {
            way().nth(1).is_some_and(|next| matches!(self.beyond(maps, id, next, body.place, |_| false), Beyond::Room))
        };
        // A body that is behind another that waits for the passage waits too, so that it does not push that one in.
        let is_behind_another =
            way().nth(1).is_some_and(|next| self.traveller_on(id, next).is_some_and(|other| other.calm == 0));
        let looked_at = if is_behind_another { 6 } else { 2 };
        way().zip(way().skip(1)).take(looked_at).any(|(from, to)| self.meets_oncoming(maps, id, from, to))
            && is_outside()
    }

    /// Whether a step would take a body from a room into a passage that others have the turn in.
    pub(super) fn must_keep_out(&self, maps: &Maps, id: BodyId, to: Place) -> bool {
        let from = self.bodies[id].place;
        self.meets_oncoming(maps, id, from, to) && matches!(self.beyond(maps, id, to, from, |_| false), Beyond::Room)
    }

    fn beyond(&self, maps: &Maps, id: BodyId, from: Place, to: Place, is_full: impl Fn(Place) -> bool) -> Beyond {
        let mut beyond = Beyond::DeadEnd;
        maps.steps_from(&self.bodies[id], to, |step| {
            if step.to != from && step.shape != Shape::Diagonal && !self.is_walled(id, step.to) && !is_full(step.to) {
                beyond = if let Beyond::DeadEnd = beyond { Beyond::Passage(step.to) } else { Beyond::Room };
            }
        });
        beyond
    }
}

impl JointStep<'_, '_> {
    /// The member that this one must change places with before it can take its best step.
    pub(super) fn swap_partner(&self, index: usize, best: Choice) -> Option<usize> {
        let Choice::Step(step) = best else { return None };
        let (at, ahead) = (self.members[index].at, step.to);
        if self.size(index) > 1
            || step.shape == Shape::Diagonal
            || matches!(self.beyond(index, at, ahead), Beyond::Room)
        {
            return None;
        }
        let id = self.members[index].id;
        let (body, member_on) = (&self.mover.bodies[id], |place| self.standing.get(&place).copied());
        let may_swap = |&other: &usize| self.size(other) == 1 && self.mover.may_push(id, self.members[other].id);
        let in_front = member_on(ahead).filter(may_swap).filter(|&other| self.members[other].choice.is_none());
        let mut partner = in_front.filter(|&other| self.would_corner(index, other, at, ahead));
        // A body behind this one whose goal is deeper in the passage must be let past first.
        self.maps.steps_from(body, at, |step| {
            let behind =
                member_on(step.to).filter(may_swap).filter(|_| step.to != ahead && step.shape != Shape::Diagonal);
            partner = partner.or(behind.filter(|&other| self.would_corner(other, index, at, ahead)));
        });
        partner.filter(|_| self.has_room_behind(index, ahead, at))
    }

    /// Whether `pushed` would still want to get back past `pusher`, once pushed as far along the passage as that goes.
    fn would_corner(&self, pusher: usize, pushed: usize, mut from: Place, mut to: Place) -> bool {
        for _ in 0..LONGEST_PASSAGE {
            if !self.leads_on(pusher, from, to) {
                let is_home = self.members[pusher].guide.as_ref().is_some_and(|guide| guide.is_end(from));
                return is_home && self.wants_back(pushed, to, from);
            }
            match self.beyond(pusher, from, to) {
                Beyond::Room => return false,
                Beyond::DeadEnd => return self.members[pushed].guide.is_none() || self.wants_back(pushed, to, from),
                Beyond::Passage(next) => (from, to) = (to, next),
            }
        }
        false
    }

    fn wants_back(&self, index: usize, from: Place, to: Place) -> bool {
        let is_lost = self.members[index].guide.as_ref().is_some_and(|guide| guide.get(from).is_none());
        is_lost || self.leads_on(index, from, to)
    }

    fn has_room_behind(&self, index: usize, mut from: Place, mut to: Place) -> bool {
        for _ in 0..LONGEST_PASSAGE {
            match self.beyond(index, from, to) {
                Beyond::Passage(next) => (from, to) = (to, next),
                beyond => return matches!(beyond, Beyond::Room),
            }
        }
        false
    }

    fn beyond(&self, index: usize, from: Place, to: Place) -> Beyond {
        let id = self.members[index].id;
        let body = &self.mover.bodies[id];
        let is_full_nook = |place: Place| {
            let is_home = |&other: &usize| self.members[other].guide.as_ref().is_some_and(|guide| guide.is_end(place));
            let mut ways = 0;
            self.standing.get(&place).is_some_and(is_home) && {
                self.maps.steps_from(body, place, |step| ways += u32::from(step.shape != Shape::Diagonal));
                ways == 1
            }
        };
        self.mover.beyond(self.maps, id, from, to, is_full_nook)
    }
}
