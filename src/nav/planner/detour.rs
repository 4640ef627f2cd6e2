//! Short searches that make a route legal again.

use std::collections::HashMap;

use crate::nav::{Cell, Navigator, Request, Route, cost::Cost, route::Step, search::Search};

/// How many steps before and after a cell a detour leaves and rejoins the route.
const MARGIN: usize = 12;
/// A search that takes more nodes than this is no small matter, and is left to the queue.
const MOST_EXPANSIONS: u64 = 600;
const MOST_DETOURS: usize = 16;

/// One thread's memory for short searches, on a map that holds still.
pub(super) struct Detours<'a> {
    pub navigator: &'a Navigator,
    search: &'a mut Search,
    /// Agents on one road ask for the same detour.
    known: HashMap<[Cell; 2], Option<Route>>,
    /// The route that is being fitted.
    way: Vec<Step>,
    pub expanded: u64,
}

impl<'a> Detours<'a> {
    pub fn new(navigator: &'a Navigator, search: &'a mut Search) -> Self {
        Self { navigator, search, known: HashMap::new(), way: Vec::new(), expanded: 0 }
    }

    /// Past the cache, where so many short routes would crowd out the ones worth keeping.
    fn between(&mut self, start: Cell, goal: Cell) -> Option<Route> {
        let search = || {
            let request = Request { limit: Some(MOST_EXPANSIONS), bypass_cache: true, ..Request::new(start, goal) };
            let (grid, cache) = (self.navigator.grid(), &self.navigator.cache);
            let answer = cache.answer(grid, &request).unwrap_or_else(|| self.search.run(grid, request, &mut ()));
            self.expanded += answer.expanded;
            answer.result.ok()
        };
        self.known.entry([start, goal]).or_insert_with(search).clone()
    }

    pub fn cost_between(&mut self, start: Cell, goal: Cell) -> Option<Cost> {
        if start == goal { Some(0) } else { self.between(start, goal).map(|route| route.fixed_cost()) }
    }

    /// `route`, made legal near an edited cell, and put back on `floor` there if that is cheaper.
    /// `None` if that cannot be done without changing where it starts.
    pub fn patch(&mut self, mut route: Route, floor: Option<&Route>, cell: Cell) -> Option<Route> {
        if let Some(runs) = route.runs_around(cell, 2 * MARGIN) {
            let part = route.part(runs.clone());
            route = route.spliced(runs, &self.refit(part.start(), &part, 0)?);
        }
        let is_open = self.navigator.grid().ground(cell).is_open();
        let Some((floor, runs)) =
            floor.filter(|_| is_open).and_then(|floor| Some((floor, floor.runs_around(cell, 0)?)))
        else {
            return Some(route);
        };
        let shared_corner = |runs: usize| Some((runs, route.runs_to_corner(floor.after(runs).0)?));
        let (from, to) =
            ((0..=runs.start).rev().find_map(shared_corner)?, (runs.end..=floor.run_count()).find_map(shared_corner)?);
        let part = floor.part(from.0..to.0);
        let restored =
            self.refit(part.start(), &part, 0).filter(|_| from.1 < to.1).map(|part| route.spliced(from.1..to.1, &part));
        Some(restored.filter(|restored| restored.fixed_cost() < route.fixed_cost()).unwrap_or(route))
    }

    /// A legal route from `here` to the end of `route`, which it joins within the first `steps` steps.
    pub fn refit(&mut self, here: Cell, route: &Route, steps: usize) -> Option<Route> {
        let grid = self.navigator.grid();
        self.way.clear();
        // Several times quicker than `extend`, which takes the steps one by one.
        route.steps().for_each(|step| self.way.push(step));
        let joinable = self.way.iter().take(steps.saturating_add(1));
        let nearest = joinable.zip(0..).min_by_key(|(step, _)| step.cell.distance_squared(here))?.1;
        self.way.drain(..nearest);
        if self.way[0].cell != here {
            self.way.insert(0, Step { cell: here, way: None });
            self.search_round(0)?;
        }
        let mut legal = 0;
        for _ in 0..MOST_DETOURS {
            match self.way[legal..].array_windows().position(|[from, step]| !step.is_legal_from(grid, from.cell)) {
                Some(more) => legal = self.search_round(legal + more + 1)?,
                None => return Some(Route::along(grid, &self.way)),
            }
        }
        None
    }

    /// Replaces the steps near this one by the cheapest way between their ends, and returns where that starts.
    fn search_round(&mut self, index: usize) -> Option<usize> {
        let is_open = |&index: &usize| self.navigator.grid().ground(self.way[index].cell).is_open();
        let mut first = (0..=index.saturating_sub(MARGIN)).rev().find(is_open)?;
        let mut last = ((index + MARGIN).min(self.way.len() - 1)..self.way.len()).find(is_open)?;
        let detour: Vec<_> = self.between(self.way[first].cell, self.way[last].cell)?.steps().collect();

        // Nobody should walk on to a blocked bridge only to turn back, or do the like at its far end.
        let mut detour = &detour[..];
        while let [_, next, ..] = detour
            && first > 0
            && next.cell == self.way[first - 1].cell
        {
            (detour, first) = (&detour[1..], first - 1);
        }
        while let [.., before, _] = detour
            && self.way.get(last + 1).is_some_and(|step| step.cell == before.cell)
        {
            (detour, last) = (&detour[..detour.len() - 1], last + 1);
        }
        self.way.splice(first + 1..=last, detour[1..].iter().copied());
        Some(first)
    }
}
