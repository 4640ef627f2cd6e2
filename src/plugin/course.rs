//! The part of a line that an agent has yet to walk.

use std::{
    collections::VecDeque,
    ops::{Range, RangeInclusive},
};

use bevy::prelude::*;

use crate::nav::{Cell, Grid, Waypoint, pieces};

#[derive(Clone, Default)]
pub(super) struct Course {
    /// The first one's cost is what was left of it when `coast` began.
    waypoints: VecDeque<Waypoint>,
    /// Kept beside the list, which most ticks then need not read.
    next_is_hop: bool,
    remaining: f64,
    coast: Option<Coast>,
    districts: Districts,
    /// The portal hop that the last line was cut short in, with what was left of its cost.
    unfinished_hop: Option<Waypoint>,
    /// Oldest first.
    bypassed: Vec<Bypassed>,
}

/// A stretch of the line that a detour has replaced, kept for when the obstacle is gone.
#[derive(Clone)]
struct Bypassed {
    obstacle: Cell,
    from: Vec2,
    waypoints: Vec<Waypoint>,
}

/// The way on to the edge of the present cell, along which nothing changes.
#[derive(Clone, Copy)]
struct Coast {
    from: Vec2,
    /// Tiles for each unit of cost.
    pace: Vec2,
    cost: f64,
    spent: f64,
}

/// A bit for each 32 x 32 block that the line passes, so that distant edits are dismissed at once.
/// Blocks 512 cells apart share a bit.
#[derive(Clone, Copy, Default)]
struct Districts([u16; 16]);

impl Districts {
    fn add(&mut self, area: Rect) {
        let [low, high] = [area.min - 1.0, area.max + 1.0].map(|corner| corner.as_ivec2() >> 5_i32);
        let columns = (low.x..=high.x).take(16).fold(0, |bits, x| bits | 1 << (x & 15));
        (low.y..=high.y).take(16).for_each(|y| self.0[y as usize & 15] |= columns);
    }

    fn may_hold(&self, cell: Cell) -> bool {
        self.0[(cell.y >> 5) as usize & 15] >> (cell.x >> 5 & 15) & 1 == 1
    }
}

impl Course {
    pub fn follow(&mut self, from: Vec2, waypoints: impl IntoIterator<Item = Waypoint>) {
        self.clear();
        self.waypoints.extend(waypoints);
        // Otherwise an agent whose goal keeps changing would never get through.
        if let Some((old, new)) = self.unfinished_hop.take().zip(self.waypoints.get_mut(1))
            && (new.hop, new.point) == (true, old.point)
        {
            new.cost = new.cost.min(old.cost);
        }
        self.take_in(from, 0..self.waypoints.len());
    }

    /// Counts waypoints that are new to the line, and that are reached from `from`.
    fn take_in(&mut self, mut from: Vec2, new: Range<usize>) {
        self.next_is_hop = self.waypoints.front().is_some_and(|next| next.hop);
        self.districts.add(Rect::from_corners(from, from));
        for next in self.waypoints.range(new) {
            self.remaining += next.cost;
            self.districts.add(Rect::from_corners(if next.hop { next.point } else { from }, next.point));
            from = next.point;
        }
    }

    pub fn clear(&mut self) {
        if self.next_is_hop {
            self.unfinished_hop = self.waypoints.front().copied();
        }
        self.waypoints.clear();
        self.bypassed.clear();
        (self.next_is_hop, self.remaining, self.coast, self.districts) = (false, 0.0, None, Districts::default());
    }

    /// Clears the line and returns what it was.
    pub fn take(&mut self) -> Self {
        let unfinished_hop = self.waypoints.front().copied().filter(|next| next.hop);
        std::mem::replace(self, Self { unfinished_hop, ..default() })
    }

    /// Puts `detour`, which sets out from `from`, in place of a stretch of the waypoints.
    pub fn bypass(&mut self, obstacle: Cell, from: Vec2, stretch: RangeInclusive<usize>, detour: &[Waypoint]) {
        self.bypassed.push(Bypassed {
            obstacle,
            from,
            waypoints: self.waypoints.range(stretch.clone()).copied().collect(),
        });
        self.splice(from, stretch, detour);
    }

    /// Undoes the detours that an edit at `cell` has left with nothing to avoid.
    pub fn straighten(&mut self, grid: &Grid, cell: Cell) {
        if !self.districts.may_hold(cell) || self.bypassed.iter().all(|old| old.obstacle != cell) {
            return;
        }
        // Newest first, since a later detour may lie within an earlier one and keep it in place.
        for index in (0..self.bypassed.len()).rev() {
            let mut old = self.bypassed.remove(index);
            let is_ahead = self.waypoints.iter().any(|next| next.point == old.from);
            if is_ahead && !(grid.ground(old.obstacle).is_open() && self.restore(grid, &mut old).is_some()) {
                self.bypassed.insert(index, old);
            }
        }
    }

    /// Puts a stretch back, if it is legal and cheaper than what is there.
    fn restore(&mut self, grid: &Grid, old: &mut Bypassed) -> Option<()> {
        let (mut from, end) = (old.from, old.waypoints.last()?.point);
        let first = self.waypoints.iter().position(|next| next.point == from)? + 1;
        let last = first + self.waypoints.range(first..).position(|next| next.point == end)?;
        for next in &mut old.waypoints {
            next.cost = grid.walk_cost(std::mem::replace(&mut from, next.point), next.point).filter(|_| !next.hop)?;
        }
        let cost = |next: &Waypoint| next.cost;
        let saves = old.waypoints.iter().map(cost).sum::<f64>() < self.waypoints.range(first..=last).map(cost).sum();
        saves.then(|| self.splice(old.from, first..=last, &old.waypoints))
    }

    fn splice(&mut self, from: Vec2, stretch: RangeInclusive<usize>, detour: &[Waypoint]) {
        self.stop_coasting();
        let (first, mut waypoints) = (*stretch.start(), Vec::from(std::mem::take(&mut self.waypoints)));
        self.remaining -= waypoints.splice(stretch, detour.iter().copied()).map(|old| old.cost).sum::<f64>();
        self.waypoints = waypoints.into();
        self.take_in(from, first..first + detour.len());
    }

    /// The ends of each stretch that is walked, with the index of the waypoint that it leads to.
    pub fn segments(&self, mut from: Vec2) -> impl Iterator<Item = (usize, [Vec2; 2])> {
        self.waypoints.iter().enumerate().filter_map(move |(index, next)| {
            let ends = [std::mem::replace(&mut from, next.point), next.point];
            (!next.hop).then_some((index, ends))
        })
    }

    pub fn is_empty(&self) -> bool {
        self.waypoints.is_empty()
    }

    pub fn is_in_portal(&self) -> bool {
        self.next_is_hop
    }

    pub fn remaining(&self) -> f64 {
        self.remaining
    }

    pub fn waypoints(&self) -> impl Iterator<Item = Waypoint> {
        let mut spent = self.coast.map_or(0.0, |coast| coast.spent);
        self.waypoints.iter().map(move |&next| Waypoint { cost: next.cost - std::mem::take(&mut spent), ..next })
    }

    fn stop_coasting(&mut self) {
        if let Some((coast, next)) = self.coast.take().zip(self.waypoints.front_mut()) {
            next.cost -= coast.spent;
        }
    }

    /// Spends up to `budget` along the line from `point`. Returns where that ends, and whether it
    /// went through a portal.
    pub fn advance(&mut self, grid: &Grid, mut point: Vec2, mut budget: f64) -> (Vec2, bool) {
        if let Some(coast) = self.coast.as_mut().filter(|coast| coast.spent + budget < coast.cost) {
            coast.spent += budget;
            self.remaining -= budget;
            return (coast.from + coast.pace * coast.spent as f32, false);
        }
        self.stop_coasting();
        let mut hopped = false;
        while let Some(next) = self.waypoints.front_mut() {
            let (reached, spent) = match (next.hop, next.cost <= budget) {
                (true, true) => (next.point, next.cost),
                (true, false) => (point, budget),
                (false, _) => grid.walk_towards(point, next.point, budget),
            };
            (point, budget) = (reached, budget - spent);
            self.remaining -= spent;
            next.cost -= spent;
            if reached != next.point {
                self.coast = pieces(point, next.point).next().filter(|_| !next.hop).and_then(|(cell, length)| {
                    let rate = grid.ground(cell).cost()?;
                    Some(Coast {
                        from: point,
                        pace: (next.point - point).try_normalize()? / rate as f32,
                        cost: length * rate,
                        spent: 0.0,
                    })
                });
                break;
            }
            hopped |= next.hop;
            self.waypoints.pop_front();
        }
        self.next_is_hop = self.waypoints.front().is_some_and(|next| next.hop);
        (point, hopped)
    }

    /// Drops the waypoints that an agent moved by its owner has come within `reach` of.
    pub fn tick_off(&mut self, point: Vec2, reach: f32) {
        self.stop_coasting();
        while let Some(passed) = self.waypoints.pop_front_if(|next| next.point.distance(point) <= reach) {
            self.remaining -= passed.cost;
        }
        self.next_is_hop = self.waypoints.front().is_some_and(|next| next.hop);
        self.districts.add(Rect::from_corners(point, self.waypoints.front().map_or(point, |next| next.point)));
    }

    /// Prices again the parts of the line that pass `cell`. Returns by how much the line got
    /// dearer, or `None` if it is no longer legal.
    pub fn reprice_near(&mut self, grid: &Grid, mut from: Vec2, cell: Cell) -> Option<f64> {
        if !self.districts.may_hold(cell) {
            return Some(0.0);
        }
        let passes = |from: Vec2, to: Vec2| Rect::from_corners(from, to).inflate(1.0).contains(cell.centre());
        if self.waypoints.front().is_some_and(|next| passes(from, next.point)) {
            self.stop_coasting();
        }
        let mut rise = 0.0;
        for waypoint in &mut self.waypoints {
            if waypoint.hop {
                if [from, waypoint.point].map(Cell::containing).contains(&cell) {
                    grid.ground(cell).cost()?;
                }
            } else if passes(from, waypoint.point) {
                let cost = grid.walk_cost(from, waypoint.point)?;
                let more = cost - std::mem::replace(&mut waypoint.cost, cost);
                (rise, self.remaining) = (rise + more, self.remaining + more);
            }
            from = waypoint.point;
        }
        Some(rise)
    }
}
