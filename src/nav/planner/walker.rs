//! Where an agent is on its line: all that a tick of walking reads.

use glam::Vec2;

use crate::nav::{Cell, Grid, Waypoint, pieces};

#[derive(Clone, Copy, Default)]
pub(crate) struct Walker {
    pub point: Vec2,
    /// Its cost is what was left of it when `coast` began.
    next: Option<Waypoint>,
    /// The place of `next` in the line.
    pub(super) index: u32,
    pub(super) remaining: f64,
    coast: Coast,
}

/// The way on to the edge of the present cell, along which nothing changes.
#[derive(Clone, Copy, Default)]
struct Coast {
    from: Vec2,
    /// Tiles for each unit of cost.
    pace: Vec2,
    cost: f64,
    spent: f64,
}

impl Walker {
    pub(super) fn at(point: Vec2) -> Self {
        Self { point, ..Self::default() }
    }

    pub(super) fn cell(&self) -> Cell {
        Cell::containing(self.point)
    }

    /// The waypoint that it is making for, with what is left of its cost.
    pub(super) fn next(&self) -> Option<Waypoint> {
        self.next.map(|next| Waypoint { cost: next.cost - self.coast.spent, ..next })
    }

    pub(super) fn is_under_way(&self) -> bool {
        self.next.is_some()
    }

    pub(super) fn head_for(&mut self, next: Option<Waypoint>) {
        (self.next, self.coast) = (next, Coast::default());
    }

    /// Spends `budget` if that stays inside the present cell, as it does on most ticks.
    #[inline]
    pub(super) fn coast(&mut self, budget: f64) -> bool {
        let fits = self.coast.spent + budget < self.coast.cost;
        if fits {
            self.coast.spent += budget;
            self.remaining -= budget;
            self.point = self.coast.from + self.coast.pace * self.coast.spent as f32;
        }
        fits
    }

    /// Spends up to `budget` towards the next waypoint, and returns that if it gets there.
    pub(super) fn advance(&mut self, grid: &Grid, budget: &mut f64) -> Option<Waypoint> {
        let next = self.next()?;
        let (reached, spent) = match (next.hop, next.cost <= *budget) {
            (true, true) => (next.point, next.cost),
            (true, false) => (self.point, *budget),
            (false, _) => grid.walk_towards(self.point, next.point, *budget),
        };
        (self.point, *budget) = (reached, *budget - spent);
        self.remaining -= spent;
        self.head_for(Some(Waypoint { cost: next.cost - spent, ..next }));
        if reached == next.point {
            return Some(next);
        }
        if let Some((cell, length)) = pieces(reached, next.point).next().filter(|_| !next.hop) {
            let rate = grid.ground(cell).cost()?;
            let pace = (next.point - reached).try_normalize()? / rate as f32;
            self.coast = Coast { from: reached, pace, cost: length * rate, spent: 0.0 };
        }
        None
    }
}
