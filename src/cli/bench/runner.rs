//! A contender with its map in memory: one thread, no route cache, no smoothing.

use crate::{
    lab::{Method, Searcher, reference},
    level::{Level, Map},
    nav::{Cell, Grid, Ground, Movement, Planner, Request},
};

#[derive(Clone, Copy)]
pub(super) enum Contender {
    /// The `pathfinding` crate's A*.
    Baseline,
    Ours(Method),
}

pub(super) enum Runner {
    Plain(reference::Baseline),
    AnyGround(Box<Grid>),
    Ours(Box<Engine>),
}

/// Edits go through a planner, as the game's do.
pub(super) struct Engine {
    planner: Planner,
    searcher: Searcher,
    method: Method,
}

/// Each cell that a patch covers, with its symbol.
pub(super) fn stamp(patch: &Map, corner: Cell) -> impl Iterator<Item = (Cell, char)> {
    let rows = (corner.y..).zip(&patch.rows);
    rows.flat_map(move |(y, row)| (corner.x..).zip(row).map(move |(x, &symbol)| (Cell::new(x, y), symbol)))
}

impl Runner {
    pub fn prepare(level: &Level, contender: Contender) -> Self {
        let is_plain = level.portals.is_empty() && level.terrain.is_empty() && level.movement == Movement::Eight;
        match contender {
            Contender::Ours(method) => {
                let mut grid = level.grid();
                if method.uses_landmarks() {
                    grid.prepare_landmarks();
                }
                let mut planner = Planner::new(grid);
                planner.reserve();
                if !method.uses_landmarks() {
                    planner.settings.preparation_per_tick = 0;
                }
                Self::Ours(Box::new(Engine { planner, searcher: Searcher::default(), method }))
            }
            Contender::Baseline
                if is_plain && level.map.rows.iter().flatten().all(|symbol| ['.', '#'].contains(symbol)) =>
            {
                let mut baseline = reference::Baseline::new(level.map.width(), level.map.height());
                stamp(&level.map, Cell::default()).for_each(|(cell, symbol)| baseline.set(cell, symbol == '.'));
                Self::Plain(baseline)
            }
            Contender::Baseline => Self::AnyGround(Box::new(level.grid())),
        }
    }

    pub fn edit(&mut self, changes: impl Iterator<Item = (Cell, Ground)>) {
        match self {
            Self::Plain(baseline) => changes.for_each(|(cell, ground)| baseline.set(cell, ground.is_open())),
            Self::AnyGround(grid) => grid.set_all(changes),
            Self::Ours(engine) => {
                engine.planner.set_all(changes);
                // Plan only after a real edit: an idle pass would give the planner spare time that a scenario lacks.
                if engine.planner.has_edits() {
                    engine.planner.plan();
                }
            }
        }
    }

    /// Answers a query, and returns the route's length and the nodes expanded.
    pub fn query(&mut self, start: Cell, goal: Cell) -> (Option<f64>, u64) {
        match self {
            Self::Plain(baseline) => baseline.search(start, goal),
            Self::AnyGround(grid) => reference::a_star(grid, start, goal),
            Self::Ours(engine) => {
                let Engine { planner, searcher, method } = &mut **engine;
                let request = Request { bypass_cache: true, ..Request::new(start, goal) };
                let answer = searcher.answer(planner, *method, request, &mut ());
                (answer.result.ok().map(|route| route.cost()), answer.expanded)
            }
        }
    }

    /// Completes the landmark repairs that edits have left unfinished.
    pub fn finish(&mut self) {
        if let Self::Ours(engine) = self {
            engine.planner.finish_landmarks();
        }
    }

    pub fn memory(&self) -> usize {
        match self {
            Self::Plain(baseline) => baseline.memory(),
            Self::AnyGround(grid) => grid.memory(),
            Self::Ours(engine) => engine.planner.grid().memory(),
        }
    }
}

#[test]
fn only_a_patch_that_changes_the_map_is_followed_by_a_pass() {
    let (level, method) = (Level::new("", Map::filled(4, 4, '.')), Method::of(crate::lab::Strategy::Auto));
    let mut runner = Runner::prepare(&level, Contender::Ours(method));
    let passes = [Ground::GRASS, Ground::WALL, Ground::WALL].map(|ground| {
        runner.edit([(Cell::new(1, 1), ground)].into_iter());
        let Runner::Ours(engine) = &runner else { unreachable!() };
        engine.planner.stats().passes
    });
    assert_eq!(passes, [0, 1, 1]);
}
