//! The landmarks' bound under edits: never too high, and nearly as high as a fresh one.

use rand::{RngExt, seq::IndexedRandom};

use super::{bare, budgets::landscape};
use crate::nav::{
    Algorithm, Cell, Estimate, Grid, Ground, Navigator, Search,
    testing::{Drawing, MIXED, any_symbol, ground},
};

/// Panics if any step or hop lowers the estimate by more than it costs.
fn assert_consistent(grid: &Grid, goal: Cell, seed: u64) {
    let (estimate, layout) = (Estimate::to(grid, goal), grid.layout());
    let at = |id| estimate.at(grid, layout.cell(id));
    assert_eq!(at(layout.id(goal)), 0, "seed {seed}");
    for id in layout.cells().map(|cell| layout.id(cell)) {
        let steps = grid.steps_from(id).iter().map(|way| (layout.step(id, way), way));
        let moves = steps.map(|(next, way)| (next, grid.span_cost(id, next, way, 1)));
        for (next, cost) in moves.chain(grid.hops_from(id).map(|hop| (hop.exit, hop.cost))) {
            assert!(at(id) <= cost + at(next), "seed {seed}: from {} to {}", layout.cell(id), layout.cell(next));
        }
    }
}

#[test]
fn the_bound_stays_consistent_through_edits_at_every_stage() {
    let mut checked = 0;
    for seed in 0..400 {
        // With twelve portals, their ends are too many to be hubs.
        let (mut drawing, mut rng) =
            Drawing::random(seed, ["##", "###=:~", MIXED][seed as usize % 3], [0, 0, 2, 12][seed as usize % 4]);
        let mut navigator = Navigator::new(drawing.grid());
        for _ in 0..25 {
            navigator.grid.work_on_landmarks(*[10, 300, 5000, u64::MAX].choose(&mut rng).unwrap());
            let goal = drawing.any_cell(&mut rng);
            if navigator.grid.has_landmarks() && navigator.grid.ground(goal).is_open() {
                assert_consistent(&navigator.grid, goal, seed);
                checked += 1;
            }
            if rng.random_ratio(1, 10) {
                drawing.add_portals(&mut rng, 1);
                navigator.set_portals(drawing.portals.clone()).unwrap();
            }
            let count = rng.random_range(1..4);
            let edit = |_| (drawing.any_cell(&mut rng), ground(any_symbol(&mut rng, "...==#~f>")));
            navigator.set_all((0..count).map(edit));
        }
    }
    assert!(checked > 3000, "{checked}");
}

#[test]
fn the_bound_stays_consistent_when_a_repair_reaches_far() {
    for seed in 0..4 {
        let (mut drawing, mut rng) = landscape(96, "##:~=", 4 + seed as i32);
        drawing.add_portals(&mut rng, [0, 2, 3, 12][seed as usize]);
        let mut navigator = Navigator::new(drawing.grid());
        navigator.prepare();
        for _ in 0..40 {
            // Each edit finds the repair of the one before at another stage.
            for _ in 0..3 {
                navigator.grid.set(drawing.any_cell(&mut rng), ground('='));
                navigator.grid.work_on_landmarks(rng.random_range(0..6000));
            }
            navigator.prepare();
            let goal = navigator.grid.nearest_open(drawing.any_cell(&mut rng)).unwrap();
            assert_consistent(&navigator.grid, goal, seed);
        }
    }
}

#[test]
fn searches_stay_nearly_as_short_as_on_a_fresh_map_while_it_is_dug() {
    for (patch, portals) in [(8, 0), (16, 2)] {
        let (mut drawing, mut rng) = landscape(160, "###:~=", patch);
        drawing.add_portals(&mut rng, portals);
        let (mut dug, mut road) = (Navigator::new(drawing.grid()), Cell::default());
        dug.prepare();
        for round in 0..6 {
            let (mut trips, mut totals) = (Vec::new(), [0; 2]);
            for step in 0..50 {
                let mut anywhere = std::iter::repeat_with(|| drawing.any_cell(&mut rng));
                road = if step == 0 { anywhere.next().unwrap() } else { Cell::new((road.x + 1) % 160, road.y) };
                let (cell, symbol) = match round % 3 {
                    0 => (anywhere.find(|&cell| !drawing.ground(cell).is_open()).unwrap(), '.'),
                    1 => (anywhere.next().unwrap(), '='),
                    _ => (road, '='),
                };
                // On a map this small, it takes several searches to earn what a road's repair costs.
                trips.extend(
                    [(); 6].map(|()| bare(anywhere.next().unwrap(), anywhere.next().unwrap(), Algorithm::Auto)),
                );
                drawing.set(cell, symbol);
                dug.set(cell, ground(symbol));
                totals[0] += trips[6 * step..].iter().map(|trip| dug.answer(trip).expanded).sum::<u64>();
            }
            let mut fresh = Navigator::new(drawing.grid());
            fresh.prepare();
            totals[1] += trips.iter().map(|trip| fresh.answer(trip).expanded).sum::<u64>();
            assert!(totals[1] > 500 && totals[0] * 10 <= totals[1] * 15, "{patch}, round {round}: {totals:?}");
        }
    }
}

#[test]
fn a_wall_that_comes_and_goes_needs_no_repair_and_one_that_opens_does() {
    let mut grid = Drawing::drawn("..#../.....").grid();
    grid.prepare_landmarks();
    let usable = [((0, 0), Ground::WALL), ((0, 0), Ground::GRASS), ((2, 0), Ground::GRASS)].map(|(cell, ground)| {
        grid.set(cell.into(), ground);
        grid.has_landmarks()
    });
    assert_eq!(usable, [true, true, false]);
    grid.repair_landmarks(u64::MAX);
    assert!(grid.has_landmarks());
}

#[test]
fn repairs_that_no_search_pays_for_soon_stop() {
    // One corridor winds over the whole map, so each hole in its walls shortens most distances.
    let mut drawing = Drawing::open(64, 64);
    let walls = Cell::rectangle(Cell::new(0, 0), Cell::new(63, 63)).filter(|cell| cell.x % 4 == 3);
    walls.filter(|cell| cell.y != if cell.x % 8 == 3 { 0 } else { 63 }).for_each(|cell| drawing.set(cell, '#'));
    let mut navigator = Navigator::new(drawing.grid());
    navigator.prepare();
    let repaired = (0..15).take_while(|wall| {
        navigator.set(Cell::new(4 * wall + 3, 32), Ground::GRASS);
        navigator.grid.has_landmarks()
    });
    assert!((1..=3).contains(&repaired.count()));
}

#[test]
fn a_paused_search_stays_exact_when_landmarks_arrive() {
    let mut resumed = 0;
    for seed in 0..200 {
        let (drawing, mut rng) = Drawing::random(seed, MIXED, seed as usize % 3);
        let (start, goal) = (drawing.any_cell(&mut rng), drawing.any_cell(&mut rng));
        let Ok(best) = drawing.cheapest(start, goal) else { continue };
        let (mut grid, mut search): (_, Search) = (drawing.grid(), Search::default());
        search.begin(&grid, bare(start, goal, Algorithm::Auto));
        if search.advance(&grid, &mut 3, &mut ()).is_none() {
            grid.prepare_landmarks();
            drawing.judge_route(&search.advance(&grid, &mut { u64::MAX }, &mut ()).unwrap().result.unwrap(), best);
            resumed += 1;
        }
    }
    assert!(resumed > 40, "{resumed}");
}

#[test]
fn searches_earn_landmarks_and_the_first_does_not_wait_for_them() {
    let (drawing, mut rng) = landscape(128, "###:~=", 8);
    let mut navigator = Navigator::new(drawing.grid());
    let ready_after = (1..2000).find(|_| {
        navigator.answer(&bare(drawing.any_cell(&mut rng), drawing.any_cell(&mut rng), Algorithm::Auto));
        navigator.grid.has_landmarks()
    });
    assert!(ready_after.is_some_and(|queries| queries > 10), "{ready_after:?}");
}
