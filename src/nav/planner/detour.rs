//! Short searches that make a route legal again.

use std::{collections::HashMap, ops::Range, sync::Arc};

use foldhash::fast::FixedState;

use crate::nav::{
    Area, Cell, Chain, Cost, Pathfinder, Request, Route, Search, Stretch, cost,
    route::{Step, tail::cost_of},
};

/// How many steps before and after a cell a detour leaves and rejoins the route.
const MARGIN: usize = 12;
/// A detour search that expands more nodes than this is abandoned, and the agent is left to the queue.
const MOST_EXPANSIONS: u64 = 600;
/// The limit on a detour search in a tail. Higher, since one such detour serves every agent on that road.
const MOST_SHARED_EXPANSIONS: u64 = 1500;
/// The margins that a detour in a tail is tried with, each with the extra cost, in tiles, at which it is good enough.
const WINDOWS: [(usize, f64); 2] = [(8, 10.0), (56, 0.0)];
const MOST_DETOURS: usize = 16;

/// One thread's memory for detour searches. The map must not change while this exists.
pub(super) struct Detours<'a> {
    pub pathfinder: &'a Pathfinder,
    search: &'a mut Search,
    /// The detours found so far, by their ends, since agents on one road ask for the same detour.
    known: HashMap<[Cell; 2], Option<Route>, FixedState>,
    shared: HashMap<[Cell; 2], Option<Vec<Arc<Stretch>>>, FixedState>,
    /// The steps of the route that is being repaired.
    way: Vec<Step>,
    pub expanded: u64,
    /// Whether new searches are allowed. If not, only detours that have already been found are used.
    pub may_search: bool,
    /// Whether a repair has been refused because it needed a search.
    pub has_refused: bool,
}

impl<'a> Detours<'a> {
    pub fn new(pathfinder: &'a Pathfinder, search: &'a mut Search) -> Self {
        Self {
            pathfinder,
            search,
            known: HashMap::default(),
            shared: HashMap::default(),
            way: Vec::new(),
            expanded: 0,
            may_search: true,
            has_refused: false,
        }
    }

    /// A short search. It bypasses the cache, where many short routes would crowd out the useful ones.
    fn search(&mut self, start: Cell, goal: Cell, limit: u64) -> Option<Route> {
        let request = Request { limit: Some(limit), bypass_cache: true, ..Request::new(start, goal) };
        let (grid, cache) = (self.pathfinder.grid(), &self.pathfinder.cache);
        let answer = cache.answer(grid, &request).unwrap_or_else(|| self.search.run(grid, request, &mut ()));
        self.expanded += answer.expanded;
        answer.result.ok()
    }

    fn between(&mut self, start: Cell, goal: Cell) -> Option<Route> {
        if !self.known.contains_key(&[start, goal]) {
            let found = self.search(start, goal, MOST_EXPANSIONS);
            self.known.insert([start, goal], found);
        }
        self.known[&[start, goal]].clone()
    }

    fn stretches_between(&mut self, start: Cell, goal: Cell) -> Option<Vec<Arc<Stretch>>> {
        if !self.shared.contains_key(&[start, goal]) {
            self.has_refused |= !self.may_search;
            let found = self.may_search.then(|| self.search(start, goal, MOST_SHARED_EXPANSIONS))?;
            self.shared
                .insert([start, goal], found.map(|route| Stretch::cut(self.pathfinder.grid(), &route).collect()));
        }
        self.shared[&[start, goal]].clone()
    }

    pub fn cost_between(&mut self, start: Cell, goal: Cell) -> Option<Cost> {
        if start == goal { Some(0) } else { self.between(start, goal).map(|route| route.fixed_cost()) }
    }

    /// Replaces each broken stretch, and a margin round it, by the cheapest way between their ends. If `area` is given,
    /// only the stretches near that area are checked.
    pub fn mend(&mut self, mut tail: Vec<Arc<Stretch>>, area: Option<Area>) -> Option<Vec<Arc<Stretch>>> {
        let grid = self.pathfinder.grid();
        let is_broken = |stretch: &Stretch| area.is_none_or(|area| stretch.is_near(area)) && !stretch.is_sound(grid);
        let mut done = 0;
        while let Some(sound) = tail[done..].iter().position(|stretch| is_broken(stretch)) {
            let (broken, mut window, mut detour) = (done + sound, 0..0, Vec::new());
            let clear = tail[broken].route.legal_ends(grid);
            for (margin, tolerance) in WINDOWS {
                let wider = window_round(&tail, broken, (clear, margin), is_broken);
                match self.stretches_between(tail[wider.start].start(), tail[wider.end - 1].end) {
                    Some(found) => (window, detour) = (wider, found),
                    None => break,
                }
                if cost_of(&detour) <= cost_of(&tail[window.clone()]) + cost::from_tiles(tolerance) {
                    break;
                }
            }
            if window.is_empty() {
                return None;
            }
            done = window.start + detour.len();
            tail.splice(window, detour);
        }
        Some(tail)
    }

    /// Puts `tail` back on the ideal route near `area`, if that is cheaper. `None` if the two routes share no joint on
    /// one side of the area.
    pub fn restore(&mut self, mut tail: Vec<Arc<Stretch>>, ideal: &Chain, area: Area) -> Option<Vec<Arc<Stretch>>> {
        if ideal.head.has_span_near(area) {
            return None;
        }
        let ideal = &*ideal.tail;
        let Some(first) = ideal.iter().position(|stretch| stretch.is_near(area)) else { return Some(tail) };
        let last = ideal.iter().rposition(|stretch| stretch.is_near(area))?;
        let parting = |at: usize| Some((at, tail.iter().position(|own| own.start() == ideal[at].start())?));
        let meeting = |at: usize| Some((at, tail.iter().position(|own| own.end == ideal[at].end)?));
        let (from, to) = ((0..=first).rev().find_map(parting)?, (last..ideal.len()).find_map(meeting)?);
        if from.1 <= to.1
            && let Some(restored) = self.mend(ideal[from.0..=to.0].to_vec(), None)
            && cost_of(&restored) < cost_of(&tail[from.1..=to.1])
        {
            tail.splice(from.1..=to.1, restored);
        }
        Some(tail)
    }

    /// A legal route from `here` to the end of `route`, joining `route` within its first `steps` steps.
    pub fn refit(&mut self, here: Cell, route: &Chain, steps: usize) -> Option<Chain> {
        let (grid, tail) = (self.pathfinder.grid(), &*route.tail);
        // Only the front of the route is expanded into single steps: up to the first unbroken stretch past the joint
        // nearest to the agent.
        let (mut walked, mut nearest) = (route.head.step_count(), (route.start().distance_squared(here), 0));
        for (count, stretch) in (1..).zip(tail) {
            if walked > steps {
                break;
            }
            nearest = nearest.min((stretch.start().distance_squared(here), count));
            walked += stretch.route.step_count();
        }
        let front = (nearest.1..tail.len()).find(|&last| tail[last].is_sound(grid)).map_or(tail.len(), |last| last + 1);
        let head = self.refit_steps(here, &route.front(front), steps)?;
        Some(Chain::new(head, self.mend(tail[front..].to_vec(), None)?.into()))
    }

    fn refit_steps(&mut self, here: Cell, route: &Route, steps: usize) -> Option<Route> {
        let grid = self.pathfinder.grid();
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

    /// Replaces the steps round `index` by the cheapest way between their ends. Returns the detour's first index.
    fn search_round(&mut self, index: usize) -> Option<usize> {
        let is_open = |&index: &usize| self.pathfinder.grid().ground(self.way[index].cell).is_open();
        let mut first = (0..=index.saturating_sub(MARGIN)).rev().find(is_open)?;
        let mut last = ((index + MARGIN).min(self.way.len() - 1)..self.way.len()).find(is_open)?;
        let detour: Vec<_> = self.between(self.way[first].cell, self.way[last].cell)?.steps().collect();

        // Trim where the detour doubles back, so that no agent walks up to a blocked bridge only to turn round.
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

/// The range of stretches that covers the broken one and `margin` steps on each side. `clear` counts the legal steps at
/// each end of the broken stretch, which go towards the margin.
fn window_round(
    tail: &[Arc<Stretch>],
    broken: usize,
    (clear, margin): ([usize; 2], usize),
    is_broken: impl Fn(&Stretch) -> bool,
) -> Range<usize> {
    let (mut window, [mut before, mut after]) = (broken..broken + 1, clear);
    while before < margin && window.start > 0 {
        window.start -= 1;
        before += tail[window.start].route.step_count();
    }
    while let Some(next) = tail.get(window.end).filter(|_| after < margin) {
        after = if is_broken(next) { 0 } else { after + next.route.step_count() };
        window.end += 1;
    }
    window
}
