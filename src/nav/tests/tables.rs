//! The jump tables and regions: made only when they are needed, and kept as if they were new.

use std::collections::BTreeMap;

use rand::RngExt;

use super::bare;
use crate::nav::{
    Algorithm, Cell, Grid, Ground, Movement, Navigator, Route, Source,
    testing::{Drawing, MIXED, any_symbol, assert_close, ground},
};

#[test]
fn edited_tables_serve_as_new_ones_do() {
    for seed in 0..200 {
        let (mut drawing, mut rng) = Drawing::random(seed, MIXED, seed as usize % 3);
        let mut edited = Navigator::new(drawing.grid());
        edited.reserve();
        for _ in 0..10 {
            drawing.scatter(&mut rng, ["#", ".", "..#=:>"][seed as usize % 3], 2, 6);
            edited.set_all(edited.grid.layout().cells().map(|cell| (cell, drawing.ground(cell))));
            let mut new = Navigator::new(drawing.grid());

            let (mut to_new, mut to_edited) = (BTreeMap::new(), BTreeMap::new());
            for cell in new.grid.layout().cells() {
                let (one, other) = (edited.grid.region(cell), new.grid.region(cell));
                assert_eq!((*to_edited.entry(other).or_insert(one), *to_new.entry(one).or_insert(other)), (one, other));
            }
            let request = bare(drawing.any_cell(&mut rng), drawing.any_cell(&mut rng), Algorithm::Jps);
            let [one, other] = [&mut edited, &mut new].map(|navigator| navigator.answer(&request));
            let cost = |result: Result<Route, _>| result.map(|route| route.cost());
            assert_eq!((one.expanded, cost(one.result)), (other.expanded, cost(other.result)), "seed {seed}");
        }
    }
}

#[test]
fn exact_with_more_kinds_of_cell_than_the_palette_holds() {
    for (seed, movement) in (0..4).zip([Movement::Eight, Movement::Four].into_iter().cycle()) {
        let (drawing, mut rng) = (Drawing::open(120, 120), Drawing::random(seed, "#", 0).1);
        // Blocks of one cost, so that plain cells are among those left out.
        let cost = |cell: Cell| Ground::with_cost(1.0 + f64::from((cell.x / 5 * 31 + cell.y / 4 * 57) % 500) / 100.0);
        let grid = Grid::builder(120, 120).movement(movement).build(|cell| cost(cell).unwrap()).unwrap();
        let mut navigator = Navigator::new(grid);
        for _ in 0..8 {
            let (start, goal) = (drawing.any_cell(&mut rng), drawing.any_cell(&mut rng));
            let [jumped, stepped] = [Algorithm::Jps, Algorithm::Dijkstra].map(|algorithm| {
                navigator.answer(&bare(start, goal, algorithm)).result.map(|route| route.fixed_cost())
            });
            assert_eq!(jumped, stepped, "seed {seed}");
            for _ in 0..rng.random_range(0..50) {
                navigator.set(drawing.any_cell(&mut rng), ground(any_symbol(&mut rng, "#.~")));
            }
        }
    }
}

#[test]
fn on_a_large_map_only_a_long_search_makes_the_jump_tables() {
    const SIDE: u32 = 1450;
    let is_wall = |cell: Cell| cell.x == 200 && cell.y < 300;
    let grid = Grid::builder(SIDE, SIDE).build(|cell| if is_wall(cell) { Ground::WALL } else { Ground::GRASS });
    let mut navigator = Navigator::new(grid.unwrap());

    let short = navigator.answer(&bare(Cell::new(0, 0), Cell::new(30, 7), Algorithm::Auto));
    assert_eq!((short.source, navigator.grid.has_jumps()), (Source::Search, false));
    assert!(navigator.grid.memory() < 8 * (SIDE * SIDE) as usize);

    // This search starts cell by cell, and is long enough to build the jump tables and finish with them.
    let long = navigator.route(Cell::new(100, 0), Cell::new(300, 0)).unwrap();
    assert_close(long.cost(), 2.0 * (201.0 + 99.0 * std::f64::consts::SQRT_2) + 2.0);
    assert!(navigator.grid.has_jumps() && !navigator.grid.has_landmarks());
}
