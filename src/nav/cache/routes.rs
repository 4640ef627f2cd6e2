//! The hot-path cache: recent routes, grouped by goal.

use std::collections::{BTreeMap, BTreeSet};

use crate::nav::{Area, Cell, Edit, Grid, Route, grid::edit::Eased};

/// Bounds the time that a lookup can take.
const ROUTES_PER_GOAL: usize = 64;
/// The default bound on size, in spans of 24 bytes: about 1.5 MiB.
const CAPACITY: usize = 1 << 16;
/// A cached route's size besides its spans, counted in spans.
const OVERHEAD: usize = 8;

#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct CachedRoute {
    route: Route,
    last_used: u64,
    hits: u32,
}

impl CachedRoute {
    fn size(&self) -> usize {
        self.route.span_count() + OVERHEAD
    }
}

#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(crate) struct RouteCache {
    by_goal: BTreeMap<Cell, Vec<CachedRoute>>,
    /// Starts and goals whose routes are never dropped for lack of room.
    pub pinned: BTreeSet<(Cell, Cell)>,
    size: usize,
    capacity: usize,
    clock: u64,
}

impl Default for RouteCache {
    fn default() -> Self {
        Self { by_goal: BTreeMap::new(), pinned: BTreeSet::new(), size: 0, capacity: CAPACITY, clock: 0 }
    }
}

impl RouteCache {
    /// Each route, with the number of requests that it has answered since it was found.
    pub fn iter(&self) -> impl Iterator<Item = (&Route, u32)> {
        self.by_goal.values().flatten().map(|entry| (&entry.route, entry.hits))
    }

    /// The route from `start`, or else the rest of the oldest route that passes it.
    pub fn get(&self, grid: &Grid, start: Cell, goal: Cell) -> Option<Route> {
        let mut routes = self.by_goal.get(&goal)?.iter().map(|entry| &entry.route);
        let whole = routes.clone().find(|route| route.start() == start).cloned();
        whole.or_else(|| routes.find_map(|route| route.rest_from(grid, start)))
    }

    /// Stores a route, or marks a cached route that already covers the trip as just used.
    pub fn keep(&mut self, route: Route) {
        self.clock += 1;
        let (start, goal) = (route.start(), route.goal());
        let entries = self.by_goal.entry(goal).or_default();
        let covering = entries.iter().position(|entry| entry.route.start() == start).or_else(|| {
            let needs_its_own = self.pinned.contains(&(start, goal));
            entries.iter().position(|entry| !needs_its_own && entry.route.visits(start))
        });
        if let Some(index) = covering {
            entries[index].last_used = self.clock;
            entries[index].hits = entries[index].hits.saturating_add(1);
            return;
        }
        let loose = (0..entries.len()).filter(|&index| !self.pinned.contains(&(entries[index].route.start(), goal)));
        if entries.len() >= ROUTES_PER_GOAL
            && let Some(stalest) = loose.min_by_key(|&index| entries[index].last_used)
        {
            self.size -= entries.remove(stalest).size();
        }
        let entry = CachedRoute { route, last_used: self.clock, hits: 0 };
        self.size += entry.size();
        entries.push(entry);
        if self.size > self.capacity {
            self.make_room();
        }
    }

    /// Drops the least recently used routes, a quarter of the capacity at a time so that eviction is rare.
    fn make_room(&mut self) {
        let mut ages: Vec<_> = self.by_goal.values().flatten().map(|entry| (entry.last_used, entry.size())).collect();
        ages.sort_unstable();
        let mut kept = 0;
        let newest_dropped = ages.iter().rev().find_map(|&(last_used, size)| {
            kept += size;
            (kept > self.capacity * 3 / 4).then_some(last_used)
        });
        let pinned = std::mem::take(&mut self.pinned);
        self.retain(|entry| {
            Some(entry.last_used) > newest_dropped || pinned.contains(&(entry.route.start(), entry.route.goal()))
        });
        self.pinned = pinned;
    }

    /// Drops the routes that may now be beaten, illegal or mispriced.
    pub fn invalidate(&mut self, grid: &Grid, edits: &[Edit]) {
        let Some(area) = edits.iter().map(|edit| Area::of(edit.cell)).reduce(Area::union) else { return };
        let eased = Eased::new(grid, edits);
        self.retain(|CachedRoute { route, .. }| {
            eased.cheapest(route.start(), Some(route.goal())) >= route.fixed_cost()
                && !((route.span_count() == 0 || route.has_span_near(area))
                    && edits.iter().any(|edit| route.is_broken_by(edit)))
        });
    }

    fn retain(&mut self, keep: impl Fn(&CachedRoute) -> bool) {
        self.by_goal.retain(|_, entries| {
            self.size -= entries.extract_if(.., |entry| !keep(entry)).map(|entry| entry.size()).sum::<usize>();
            !entries.is_empty()
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::nav::{Ground, Navigator};

    #[test]
    fn a_full_cache_drops_cold_routes_and_keeps_hot_and_pinned_ones() {
        let grid = Grid::builder(400, 9).build(|_| Ground::GRASS).unwrap();
        let mut navigator = Navigator::new(grid.clone());
        let ends = |x| (Cell::new(x, 0), Cell::new(x, 8));
        let mut cache = RouteCache { capacity: 200, ..RouteCache::default() };
        cache.pinned.insert(ends(0));
        for x in (0..400).flat_map(|x| [x, 1]) {
            cache.keep(navigator.route(ends(x).0, ends(x).1).unwrap());
            assert!(cache.size <= 200 + 1 + OVERHEAD);
        }
        let holds = |x| cache.get(&grid, ends(x).0, ends(x).1).is_some();
        assert_eq!([0, 1, 2, 399].map(holds), [true, true, false, true]);
    }
}
