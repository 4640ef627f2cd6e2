//! Where an agent is on its line: all that a tick of walking reads, in one cache line.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use glam::Vec2;

use crate::nav::{Cell, Grid, Waypoint, line::Mark, pieces};

/// With less cost than this to go, rounding could put a walker on its waypoint and leave it a segment of no length.
const AS_GOOD_AS_THERE: f64 = 1e-4;

#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Walker {
    coast: Coast,
    heading: Heading,
    /// The next waypoint, and its index in the line.
    target: Vec2,
    pub(super) index: u32,
    /// The costs to the next waypoint and to the goal, from the start of the walker's present [`Coast`].
    to_target: f64,
    to_goal: f64,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
enum Heading {
    #[default]
    Nowhere,
    Hop,
    /// The ground may change on the way to the waypoint, so the walker's pace is worked out again in each cell.
    CellByCell,
    /// The ground is the same all the way to the waypoint.
    Even,
}

/// A straight walk at one pace. A tick of coasting changes nothing but `spent`.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
struct Coast {
    from: Vec2,
    /// Tiles for each unit of cost.
    pace: Vec2,
    cost: f64,
    spent: Spent,
}

/// The cost spent on a coast, as `f64` bits. Atomic so that threads can coast different walkers of one shared slice.
#[derive(Default, serde::Serialize, serde::Deserialize)]
struct Spent(AtomicU64);

impl Spent {
    #[inline]
    fn get(&self) -> f64 {
        f64::from_bits(self.0.load(Relaxed))
    }

    #[inline]
    fn set(&self, cost: f64) {
        self.0.store(cost.to_bits(), Relaxed);
    }
}

impl Clone for Spent {
    #[inline]
    fn clone(&self) -> Self {
        Self(self.0.load(Relaxed).into())
    }
}

impl Walker {
    pub(super) fn at(point: Vec2) -> Self {
        Self { coast: Coast { from: point, ..Coast::default() }, ..Self::default() }
    }

    #[inline]
    pub(crate) fn point(&self) -> Vec2 {
        self.coast.from + self.coast.pace * self.coast.spent.get() as f32
    }

    #[inline]
    pub(in crate::nav) fn cell(&self) -> Cell {
        Cell::containing(self.point())
    }

    /// The waypoint that the walker is making for, with the cost that remains to reach it.
    #[inline]
    pub(crate) fn next(&self) -> Option<Waypoint> {
        self.next_after(self.spent())
    }

    /// The cost that has been spent on the present coast.
    #[inline]
    pub(crate) fn spent(&self) -> f64 {
        self.coast.spent.get()
    }

    /// The waypoint that the walker is making for, with the cost that would remain to reach it if [`Self::spent`] were
    /// `spent`.
    #[inline]
    pub(super) fn next_after(&self, spent: f64) -> Option<Waypoint> {
        let next = Waypoint { point: self.target, hop: self.heading == Heading::Hop, cost: self.to_target - spent };
        self.is_under_way().then_some(next)
    }

    #[inline]
    pub(in crate::nav) fn is_under_way(&self) -> bool {
        self.heading != Heading::Nowhere
    }

    /// Whether the walker is under way, and not in a portal.
    pub(crate) fn is_walking(&self) -> bool {
        matches!(self.heading, Heading::CellByCell | Heading::Even)
    }

    /// The cost to the goal.
    pub(super) fn remaining(&self) -> f64 {
        self.remaining_after(self.spent())
    }

    pub(super) fn remaining_after(&self, spent: f64) -> f64 {
        self.to_goal - spent
    }

    pub(super) fn set_remaining(&mut self, cost: f64) {
        self.to_goal = cost + self.coast.spent.get();
    }

    pub(super) fn make_for(&mut self, next: Option<Waypoint>) {
        self.start_from(self.point(), next);
    }

    #[inline]
    pub(super) fn start_from(&mut self, point: Vec2, next: Option<Waypoint>) {
        (self.to_goal, self.coast) = (self.remaining(), Coast { from: point, ..Coast::default() });
        (self.heading, self.target, self.to_target) = next.map_or_else(Default::default, |next| {
            (if next.hop { Heading::Hop } else { Heading::CellByCell }, next.point, next.cost)
        });
    }

    /// Aims a walker that has reached a waypoint at the next one.
    #[inline]
    pub(super) fn pass_on_to(&mut self, next: &Mark) {
        let (from, Waypoint { point, cost, .. }) = (self.point(), next.waypoint());
        let is_even = next.is_even && from == self.target;
        self.index += 1;
        self.start_from(from, Some(next.waypoint()));
        if is_even {
            (self.heading, self.coast) = (
                Heading::Even,
                Coast {
                    from,
                    pace: (point - from) / cost as f32,
                    cost: cost - AS_GOOD_AS_THERE,
                    spent: Spent::default(),
                },
            );
        }
    }

    /// Walks for `budget` of cost if the walker's pace and direction stay the same for that long, as on most ticks.
    /// Returns whether they did.
    #[inline]
    pub(crate) fn coast(&self, budget: f64) -> bool {
        let spent = self.coast.spent.get() + budget;
        if spent < self.coast.cost {
            self.coast.spent.set(spent);
        }
        spent < self.coast.cost || !self.is_under_way()
    }

    /// Spends up to `budget` towards the next waypoint, and returns the waypoint if it is reached.
    #[inline]
    pub(super) fn advance(&mut self, grid: &Grid, budget: &mut f64) -> Option<Waypoint> {
        let next = self.next()?;
        if self.heading == Heading::Even && self.coast(*budget) {
            return None;
        }
        let (reached, spent) = match self.heading {
            Heading::Even => (next.point, next.cost.min(*budget)),
            Heading::Hop if next.cost <= *budget => (next.point, next.cost),
            Heading::Hop => (self.point(), *budget),
            _ => grid.walk_towards(self.point(), next.point, *budget),
        };
        *budget -= spent;
        self.start_from(reached, Some(Waypoint { cost: next.cost - spent, ..next }));
        self.to_goal -= spent;
        if reached == next.point {
            return Some(next);
        }
        if let Some((cell, length)) = pieces(reached, next.point).next().filter(|_| !next.hop) {
            let rate = grid.ground(cell).cost()?;
            let pace = (next.point - reached).try_normalize()? / rate as f32;
            self.coast = Coast { from: reached, pace, cost: length * rate, spent: Spent::default() };
        }
        None
    }
}
