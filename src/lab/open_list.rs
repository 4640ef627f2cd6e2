//! The open lists that tutorials offer, and the order that each strategy keeps them in.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, VecDeque},
};

use strum::{EnumMessage, IntoStaticStr, VariantArray};

use super::{Heuristic, Method, Strategy, heuristic::Aimed};
use crate::nav::{
    Algorithm, Cell, Cost, Grid,
    search::{OpenList, Queue},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumMessage, IntoStaticStr, VariantArray)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum OpenListKind {
    /// The game's: a binary heap with its best entry held outside
    Engine,
    /// A list that is searched for its best entry
    Unsorted,
    /// A list that is kept in order
    Sorted,
    /// A binary heap
    Heap,
}

/// Every list breaks ties towards the goal, so that they differ only in time.
type OpenNode = Reverse<(Cost, Cost, [u16; 2])>;

pub(super) struct Chosen {
    pub method: Method,
    pub heuristic: Aimed,
    /// Set for the search from the goal's end.
    pub backwards: bool,
    is_guided: bool,
    /// The estimate of the whole trip, over which a decaying weight falls to 1.
    depth: Cost,
    list: VecDeque<OpenNode>,
    heap: BinaryHeap<OpenNode>,
    engine: Queue,
}

impl Default for Chosen {
    fn default() -> Self {
        let (method, heuristic, engine) = (Method::of(Strategy::Astar), Aimed::Zero, Queue::default());
        Self {
            method,
            heuristic,
            backwards: false,
            is_guided: true,
            depth: 0,
            list: VecDeque::new(),
            heap: BinaryHeap::new(),
            engine,
        }
    }
}

impl Chosen {
    fn is_blind(&self) -> bool {
        self.is_guided && matches!(self.method.strategy, Strategy::Bfs | Strategy::Dfs)
    }
}

impl OpenList for Chosen {
    fn reset(&mut self, grid: &Grid, algorithm: Algorithm, start: Cell, goal: Cell) {
        // A partial route is found by Dijkstra's algorithm, whatever the method.
        self.is_guided = algorithm != Algorithm::Dijkstra;
        let heuristic = if self.is_guided && self.method.strategy.takes_heuristic() {
            self.method.heuristic
        } else {
            Heuristic::Zero
        };
        self.heuristic = Aimed::new(grid, heuristic, goal, self.backwards);
        self.depth = self.heuristic.at(grid, start).max(1);
        self.list.clear();
        self.heap.clear();
        self.engine.clear();
    }

    fn estimate(&self, grid: &Grid, cell: Cell, cost: Cost) -> Cost {
        let share = if self.method.decays { (1.0 - cost as f64 / self.depth as f64).max(0.0) } else { 1.0 };
        (self.heuristic.at(grid, cell) as f64 * (1.0 + (self.method.weight - 1.0) * share)) as Cost
    }

    fn push(&mut self, cell: Cell, cost: Cost, left: Cost) {
        let Method { strategy, open_list, .. } = self.method;
        let total = if strategy == Strategy::Greedy && self.is_guided { left } else { cost + left };
        let entry = Reverse((total, left, [cell.y as u16, cell.x as u16]));
        match open_list {
            _ if self.is_blind() => self.list.push_back(entry),
            OpenListKind::Unsorted => self.list.push_back(entry),
            OpenListKind::Sorted => self.list.insert(self.list.partition_point(|other| *other < entry), entry),
            OpenListKind::Heap => self.heap.push(entry),
            OpenListKind::Engine => self.engine.push(total, left, cell),
        }
    }

    fn pop(&mut self) -> Option<Cell> {
        let entry = match self.method.open_list {
            _ if self.is_blind() && self.method.strategy == Strategy::Bfs => self.list.pop_front(),
            _ if self.is_blind() => self.list.pop_back(),
            OpenListKind::Unsorted => {
                self.list.swap_remove_back(self.list.iter().enumerate().max_by_key(|entry| entry.1)?.0)
            }
            OpenListKind::Sorted => self.list.pop_back(),
            OpenListKind::Heap => self.heap.pop(),
            OpenListKind::Engine => return self.engine.pop(),
        };
        entry.map(|Reverse((.., [y, x]))| Cell::new(x.into(), y.into()))
    }

    fn relaxes(&self) -> bool {
        !self.is_blind()
    }
}
