//! Which cells a walker can reach, at any cost.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, HashMap, HashSet, VecDeque},
};

use foldhash::fast::FixedState;

use super::Grid;
use crate::nav::{Cell, Direction};

/// A walk outwards from a cell, which can be put aside and taken up again while the grid stays the same.
pub(in crate::nav) struct Spread {
    open: BinaryHeap<Reverse<(u32, Cell)>>,
    /// The least distance at which each cell has been offered.
    distances: HashMap<Cell, u32, FixedState>,
}

impl Spread {
    pub fn from(start: Cell) -> Self {
        Self { open: BinaryHeap::from([Reverse((0, start))]), distances: HashMap::from_iter([(start, 0)]) }
    }

    /// The next nearest cell, with its distance in tenths of a tile.
    pub fn next(&mut self, grid: &Grid) -> Option<(Cell, u32)> {
        let mut popped = std::iter::from_fn(|| self.open.pop()).map(|next| next.0);
        let (distance, place) = popped.find(|(distance, place)| self.distances[place] == *distance)?;
        for way in grid.steps_from(grid.layout().id(place)).iter() {
            let (next, distance) = (place.step(way, 1), distance + if way.is_diagonal() { 14 } else { 10 });
            let least = self.distances.entry(next).or_insert(u32::MAX);
            if distance < *least {
                *least = distance;
                self.open.push(Reverse((distance, next)));
            }
        }
        Some((place, distance))
    }

    pub fn has_reached(&self, cell: Cell) -> bool {
        self.distances.contains_key(&cell)
    }

    pub fn cells_reached(&self) -> usize {
        self.distances.len()
    }
}

impl Grid {
    /// Every cell that steps lead to from a `start` on the map, nearest first, with its distance in tenths of a tile.
    pub(crate) fn spread(&self, start: Cell) -> impl Iterator<Item = (Cell, u32)> {
        let mut spread = Spread::from(start);
        std::iter::from_fn(move || spread.next(self))
    }

    /// Whether one step leads from a cell to another.
    pub(in crate::nav) fn has_step(&self, from: Cell, to: Cell) -> bool {
        let way = Direction::between(from, to).filter(|_| self.contains(from) && from.steps_to(to) == 1);
        way.is_some_and(|way| self.steps_from(self.layout.id(from)).has(way))
    }

    /// The open cell nearest to one that has just been walled in, of those that lie beyond `closed` cells alone and so
    /// on its own side of every older wall. If there is none, the nearest of all.
    pub(in crate::nav) fn way_out(&self, start: Cell, closed: &HashSet<Cell>) -> Option<Cell> {
        let key = |cell: Cell| (cell.distance_squared(start), cell.y, cell.x);
        let (mut open, mut seen) = (BinaryHeap::from([Reverse(key(start))]), HashSet::from([start]));
        while let Some(Reverse((_, y, x))) = open.pop().filter(|_| closed.contains(&start)) {
            let cell = Cell::new(x, y);
            if self.ground(cell).is_open() {
                return Some(cell);
            }
            let beside = Direction::STRAIGHT.map(|way| cell.step(way, 1));
            let passable = beside.into_iter().filter(|next| closed.contains(next) || self.ground(*next).is_open());
            open.extend(passable.filter(|&next| seen.insert(next)).map(|next| Reverse(key(next))));
        }
        self.nearest_open(start)
    }

    /// Whether any route leads from `start` to `goal`, or `None` if arrows mean that only a search can tell.
    pub(crate) fn reach_by_walls(&self, start: Cell, goal: Cell) -> Option<bool> {
        let is_possible =
            self.ground(start).is_open() && self.ground(goal).is_open() && !self.is_walled_off(start, goal);
        (!is_possible || self.arrows == 0).then_some(is_possible)
    }

    /// The cells nearest to `goal` in a straight line, of those that an open `start` leads to, in reading order.
    pub(crate) fn nearest_reachable(&self, start: Cell, goal: Cell) -> Vec<Cell> {
        let (layout, mut seen) = (&self.layout, vec![false; self.layout.len()]);
        let mut queue = VecDeque::from([layout.id(start)]);
        seen[layout.id(start) as usize] = true;
        while let Some(id) = queue.pop_front() {
            let steps = self.steps_from(id).iter().map(|way| layout.step(id, way));
            steps.chain(self.hops_from(id).map(|hop| hop.exit)).for_each(|next| {
                if !std::mem::replace(&mut seen[next as usize], true) {
                    queue.push_back(next);
                }
            });
        }
        let is_seen = |cell| seen[layout.id(cell) as usize];
        let least = self.nearest(goal, is_seen).unwrap_or(start).distance_squared(goal);
        layout.cells().filter(|&cell| cell.distance_squared(goal) == least && is_seen(cell)).collect()
    }
}
