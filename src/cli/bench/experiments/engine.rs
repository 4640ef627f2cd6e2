//! The engine at work that no public scenario covers.

use std::{hint::black_box, rc::Rc, time::Instant};

use super::{Table, trip};
use crate::{
    cli::bench::{
        scenario::{Query, Scenario, Step},
        trial,
    },
    dice::Dice,
    lab::{Method, Strategy},
    level::{
        Map,
        generate::{Kind, Recipe},
    },
    nav::{Algorithm, Cell, Ground, Navigator, Request},
};

/// A query whose expected length is what plain JPS finds. The baseline is checked against that length too.
fn query(navigator: &mut Navigator, [start, goal]: [Cell; 2]) -> Step {
    let request = Request { algorithm: Algorithm::Jps, bypass_cache: true, ..Request::new(start, goal) };
    Step::Query(Query { start, goal, length: navigator.answer(&request).result.ok().map(|route| route.cost()) })
}

pub(super) fn countryside(seed: u64) -> Table {
    let (level, dice) = (Recipe::new(Kind::Countryside, 512, 512, seed).level(), &mut Dice::new(seed));
    let (grid, mut navigator) = (level.grid(), Navigator::new(level.grid()));
    let steps = (0..300).map(|_| query(&mut navigator, trip(&grid, &level.map, dice))).collect();
    let methods = [Strategy::Astar, Strategy::Jps, Strategy::Auto].map(Method::of);
    trial::compare("Countryside, 512 x 512".to_owned(), &Scenario { level, steps }, &methods)
}

pub(super) fn digging(seed: u64) -> Table {
    let (level, dice) = (Recipe::new(Kind::Countryside, 512, 512, seed).level(), &mut Dice::new(seed));
    let (grid, legend) = (level.grid(), level.legend());
    let trips: Vec<_> = (0..300).map(|_| trip(&grid, &level.map, dice)).collect();
    let (mut navigator, mut dug, mut steps) = (Navigator::new(grid), level.clone(), Vec::new());
    for (&ends, (opens, symbol)) in trips.iter().zip([(true, '.'), (false, '=')].into_iter().cycle()) {
        let ground = legend.ground(Some(symbol));
        let suits = |before: Ground| before != ground && before.is_open() != opens;
        let cell = (0..100_000).map(|_| dice.cell(&level.map)).find(|&cell| suits(navigator.grid().ground(cell)));
        if let Some(cell) = cell {
            navigator.set(cell, ground);
            dug.map.set(cell, symbol);
            steps.push(Step::Patch(Rc::new(Map::filled(1, 1, symbol)), cell));
        }
        steps.push(query(&mut navigator, ends));
    }
    let title = "Countryside, 512 x 512, a wall opened or a road laid before each query";
    let compare = |scenario| trial::compare(title.to_owned(), &scenario, &[Method::of(Strategy::Auto)]);
    let mut table = compare(Scenario { level, steps });
    let steps = trips.into_iter().map(|ends| query(&mut navigator, ends)).collect();
    table.append(compare(Scenario { level: dug, steps }), ", prepared afresh");
    table
}

pub(super) fn redrawn(seed: u64) -> Table {
    const SIDE: u32 = 1024;
    const PATCH: u32 = 10;
    const PATCHES_PER_QUERY: usize = 4;
    let [before, after] = [0, 1].map(|index| Recipe::new(Kind::Town, SIDE, SIDE, seed + index).level());
    let (mut navigator, dice) = (Navigator::new(before.grid()), &mut Dice::new(seed));
    let across = SIDE.div_ceil(PATCH);
    let mut corners: Vec<_> = (0..across * across)
        .map(|index| Cell::new((index % across * PATCH) as i32, (index / across * PATCH) as i32))
        .collect();

    let mut steps = Vec::new();
    for count in 0.. {
        if corners.len() < PATCHES_PER_QUERY {
            break;
        }
        for _ in 0..PATCHES_PER_QUERY {
            let corner = corners.swap_remove(dice.below(corners.len() as u32) as usize);
            let row = |row: &Vec<char>| row.iter().skip(corner.x as usize).take(PATCH as usize).copied().collect();
            let patch =
                Map { rows: after.map.rows.iter().skip(corner.y as usize).take(PATCH as usize).map(row).collect() };
            let ground = |cell| if patch.get(cell) == Some('.') { Ground::GRASS } else { Ground::WALL };
            navigator
                .set_all(patch.cells().map(|cell| (Cell::new(corner.x + cell.x, corner.y + cell.y), ground(cell))));
            steps.push(Step::Patch(Rc::new(patch), corner));
        }
        let grid = navigator.grid();
        let mut ends = trip(grid, &before.map, dice);
        let is_sealed_off = |&cell: &Cell| grid.region(cell).is_some_and(|region| Some(region) != grid.region(ends[0]));
        if count % 10 == 0 {
            ends[1] = (0..100_000).map(|_| dice.cell(&before.map)).find(is_sealed_off).unwrap_or(ends[1]);
        }
        steps.push(query(&mut navigator, ends));
    }
    let title =
        "A town redrawn into another, 1024 x 1024, 4 patches of 100 cells a query, one in ten unreachable".to_owned();
    trial::compare(title, &Scenario { level: before, steps }, &[Method::of(Strategy::Auto)])
}

pub(super) fn cache(seed: u64) -> Table {
    const ROUNDS: usize = 200;
    let (level, dice) = (Recipe::new(Kind::Countryside, 512, 512, seed).level(), &mut Dice::new(seed));
    let mut navigator = Navigator::new(level.grid());
    navigator.prepare();
    let trips: Vec<_> = (0..500).map(|_| trip(navigator.grid(), &level.map, dice)).collect();
    let routes: Vec<_> = trips.into_iter().filter_map(|[start, goal]| navigator.route(start, goal).ok()).collect();

    let mut table = Table::new("Cache hits on countryside, 512 x 512", &[("mean_ns", 0), ("missed", 0)]);
    for (name, share) in [("the same start", 0), ("halfway along", 1)] {
        let request = |route: &crate::nav::Route| {
            Some(Request::new(route.cells().nth(route.cells().count() * share / 2)?, route.goal()))
        };
        let requests: Vec<_> = routes.iter().filter_map(request).collect();
        let began = Instant::now();
        let asked = requests.iter().cycle().take(requests.len() * ROUNDS);
        let missed = asked.filter(|request| black_box(navigator.answer(request)).expanded > 0).count();
        table.row(name, &[began.elapsed().as_secs_f64() * 1e9 / (requests.len() * ROUNDS) as f64, missed as f64]);
    }
    table
}
