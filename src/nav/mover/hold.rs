//! Bodies that others must go round: those that hold their ground, and those of another team that stand still.

use serde::{Deserialize, Serialize};

use super::{Body, BodyId, Maps, Mover, Place, body::GAP, walk::PATIENCE};
use crate::nav::Cell;

/// A team knows of a standing enemy once one of its bodies is within this many cells and has a clear view, or is
/// within the second distance whatever lies between.
const VIEW: i32 = 6;
const EARSHOT: i32 = 2;
/// A standing body looks for enemies who could see it once in this many ticks.
const LOOKOUT_INTERVAL: u64 = 6;

/// The cells that a standing body keeps others out of.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Hold {
    corners: [Cell; 2],
    /// Whether the body stops its friends too.
    is_firm: bool,
    /// The other teams that have seen the body where it stands.
    seen_by: Vec<u8>,
}

impl Hold {
    /// Whether any body must go round this hold. Other holds are left out of the claims, so that a game with one team
    /// pays nothing for them.
    fn counts(&self) -> bool {
        self.is_firm || !self.seen_by.is_empty()
    }

    fn covers(&self, cell: Cell) -> bool {
        let [low, high] = self.corners;
        (low.x..=high.x).contains(&cell.x) && (low.y..=high.y).contains(&cell.y)
    }
}

impl Body {
    pub(super) fn is_enemy_of(&self, other: &Self) -> bool {
        self.conduct.team.zip(other.conduct.team).is_some_and(|(own, theirs)| own != theirs)
    }

    /// Whether the body will step aside for nobody.
    pub(super) fn is_firm(&self) -> bool {
        self.hold.as_ref().is_some_and(|hold| hold.is_firm)
    }

    /// Whether `other` knows that it must go round this body.
    fn bars(&self, other: &Self) -> bool {
        self.hold.as_ref().is_some_and(|hold| match other.conduct.team.filter(|_| self.is_enemy_of(other)) {
            Some(team) => hold.seen_by.contains(&team),
            None => hold.is_firm,
        })
    }
}

impl Mover {
    /// Whether a body may have another move out of its way, as long as that one is not [firm](Body::is_firm).
    pub(super) fn may_push(&self, id: BodyId, other: BodyId) -> bool {
        self.bodies[id].conduct.defers_to != Some(other) && !self.bodies[id].is_enemy_of(&self.bodies[other])
    }

    /// Whether a body that will not move for `id` is too near for `id` to stand on `place`.
    pub(super) fn is_walled(&self, id: BodyId, place: Place) -> bool {
        let body = &self.bodies[id];
        let superior = body.conduct.defers_to.filter(|&other| self.bodies.get(other).is_some_and(Body::is_resting));
        let is_barred = |cell: Place| {
            let mut holders = self.near(id, cell, 2).into_iter().map(|other| &self.bodies[other]);
            holders.any(|other| other.bars(body) && other.hold.as_ref().is_some_and(|hold| hold.covers(cell.cell)))
        };
        (self.holders > 0 || superior.is_some())
            && place.covered(body.size).any(|cell| {
                let claim = &self.claims[cell];
                (claim.holders > 0 && is_barred(cell)) || (superior.is_some() && claim.owner == superior)
            })
    }

    /// The body that [walls](Self::is_walled) a place or, failing that, one beside the place.
    pub(super) fn wall_at(&self, id: BodyId, place: Place) -> Option<BodyId> {
        let body = &self.bodies[id];
        let is_wall = |&other: &BodyId| self.bodies[other].bars(body) || body.conduct.defers_to == Some(other);
        let gap =
            |&other: &BodyId| body.gap(place.cell.centre(), &self.bodies[other], self.bodies[other].point).to_bits();
        self.near(id, place, 2).into_iter().filter(is_wall).min_by_key(gap)
    }

    /// Begins or ends a body's hold to suit what the body is doing, and notes which teams can see it.
    pub(super) fn review_hold(&mut self, maps: &Maps, id: BodyId) {
        let body = &self.bodies[id];
        let has_stopped = body.is_resting() || body.blockage.is_some();
        let is_firm = !body.can_move() || (body.conduct.holds_ground && has_stopped);
        // Two enemies who meet head on each become a wall to the other.
        let faces_enemy = || {
            body.progress.stalled > PATIENCE
                && body.waits_for.and_then(|other| self.bodies.get(other)).is_some_and(|other| other.is_enemy_of(body))
        };
        if !(is_firm || (body.conduct.team.is_some() && (has_stopped || faces_enemy()))) {
            return self.set_hold(id, None);
        }
        let is_same = body.hold.as_ref().is_some_and(|hold| hold.is_firm == is_firm);
        let looks = !is_same || (self.now + id.index() as u64).is_multiple_of(LOOKOUT_INTERVAL);
        let seen_by = if looks && body.conduct.team.is_some() { self.new_onlookers(maps, id) } else { Vec::new() };
        if !is_same || !seen_by.is_empty() {
            let (own, reach) = (body.place.cell.centre(), GAP / 2.0);
            let corners = [(body.point - reach).min(own), (body.point + reach).max(own) + (body.size - 1) as f32];
            let seen_by = body.hold.iter().flat_map(|old| old.seen_by.iter().copied()).chain(seen_by).collect();
            self.set_hold(id, Some(Hold { corners: corners.map(Cell::containing), is_firm, seen_by }));
        }
    }

    /// The other teams that can see a body, and have not seen it where it stands before.
    fn new_onlookers(&self, maps: &Maps, id: BodyId) -> Vec<u8> {
        let (body, mut teams) = (&self.bodies[id], Vec::new());
        for other in self.near(id, body.place, VIEW).into_iter().map(|other| &self.bodies[other]) {
            let Some(team) = other.conduct.team.filter(|_| other.is_enemy_of(body)) else { continue };
            let (eye, cell) = (other.place.cell, body.place.cell);
            if !(teams.contains(&team) || body.bars(other))
                && (eye.steps_to(cell) < EARSHOT + body.size.max(other.size)
                    || maps.grid(other).has_line_of_sight(eye, cell))
            {
                teams.push(team);
            }
        }
        teams
    }

    pub(super) fn set_hold(&mut self, id: BodyId, hold: Option<Hold>) {
        let body = &mut self.bodies[id];
        let old = std::mem::replace(&mut body.hold, hold);
        for (hold, change) in [(&old, -1), (&body.hold, 1)] {
            let Some([low, high]) = hold.as_ref().filter(|hold| hold.counts()).map(|hold| hold.corners) else {
                continue;
            };
            for cell in Cell::rectangle(low, high) {
                let holders = &mut self.claims[body.place.at(cell)].holders;
                *holders = holders.wrapping_add_signed(change);
            }
            self.holders = self.holders.wrapping_add_signed(change);
            // The count of changes has just risen for this body's own hold, which the body need not react to.
            body.looked.1 += 1;
            self.wall_changes += 1;
        }
    }
}
