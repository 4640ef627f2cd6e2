//! Seeded random maps under random edits, judged by an independent Dijkstra.

use rand::RngExt;

use super::{ALGORITHMS, bare};
use crate::nav::{
    Algorithm, Cell, Line, Navigator, Request, Search, Source,
    testing::{Drawing, MIXED, any_symbol, assert_close, ground},
};

/// Asks the same few questions between edits, so that a stale cache entry would show.
fn stays_exact(symbols: &str, portals: usize) {
    let mut hits = 0;
    for seed in 0..40 {
        let (mut drawing, mut rng) = Drawing::random(seed, symbols, portals);
        let mut navigator = Navigator::new(drawing.grid());
        let hot_goal = drawing.any_cell(&mut rng);
        let hot = [(); 2].map(|()| (drawing.any_cell(&mut rng), hot_goal));
        for _ in 0..12 {
            // Landmarks are met ready, retired and half made.
            navigator.grid.work_on_landmarks([0, 300, u64::MAX][rng.random_range(0..3)]);
            let fresh =
                [(drawing.any_cell(&mut rng), hot_goal), (drawing.any_cell(&mut rng), drawing.any_cell(&mut rng))];
            for (start, goal) in hot.into_iter().chain(fresh) {
                let best = drawing.cheapest(start, goal);
                for request in ALGORITHMS.map(|a| bare(start, goal, a)).into_iter().chain([Request::new(start, goal)]) {
                    let answer = navigator.answer(&request);
                    hits += usize::from(answer.source == Source::Cache);
                    assert_eq!(answer.result.as_ref().err(), best.as_ref().err(), "seed {seed}, {request:?}");
                    if let (Ok(route), Ok(best)) = (answer.result, best) {
                        assert_eq!((route.start(), route.goal()), (start, goal));
                        drawing.judge_route(&route, best);
                    }
                }
            }
            for _ in 0..rng.random_range(1..4) {
                let at_portal = drawing.portals.first().filter(|_| rng.random_ratio(1, 4)).map(|portal| portal.to);
                let cell = at_portal.unwrap_or_else(|| drawing.any_cell(&mut rng));
                let symbol = if rng.random() { '.' } else { any_symbol(&mut rng, symbols) };
                drawing.set(cell, symbol);
                navigator.set(cell, ground(symbol));
            }
        }
    }
    assert!(hits > 100, "only {hits} answers came from the cache");
}

#[test]
fn exact_among_walls() {
    stays_exact("#", 0);
}

#[test]
fn exact_on_costed_ground() {
    stays_exact("##=:~fg", 0);
}

#[test]
fn exact_among_arrows() {
    stays_exact("###<>^v", 0);
}

#[test]
fn exact_with_portals() {
    stays_exact("#", 3);
}

#[test]
fn exact_with_more_portals_than_the_heuristic_tracks() {
    stays_exact("#~", 60);
}

#[test]
fn exact_with_everything() {
    stays_exact(MIXED, 4);
}

#[test]
fn walls_alone_never_cause_a_failed_search() {
    for seed in 0..60 {
        let (mut drawing, mut rng) = Drawing::random(seed, "#", seed as usize % 3);
        let mut navigator = Navigator::new(drawing.grid());
        for _ in 0..150 {
            let batch: Vec<_> =
                (0..=seed % 6).map(|_| (drawing.any_cell(&mut rng), any_symbol(&mut rng, "#."))).collect();
            for &(cell, symbol) in &batch {
                drawing.set(cell, symbol);
            }
            navigator.set_all(batch.into_iter().map(|(cell, symbol)| (cell, ground(symbol))));
            let (start, goal) = (drawing.any_cell(&mut rng), drawing.any_cell(&mut rng));
            let answer = navigator.answer(&bare(start, goal, Algorithm::Jps));
            assert_eq!(answer.result.as_ref().err(), drawing.cheapest(start, goal).as_ref().err());
            assert!(answer.result.is_ok() || answer.expanded == 0, "seed {seed}");
        }
    }
}

#[test]
fn lines_are_legal_and_no_dearer_than_their_routes() {
    for seed in 0..300 {
        let (drawing, mut rng) = Drawing::random(seed, ["#", "##=:~", "#=:<>^v"][seed as usize % 3], seed as usize % 2);
        let mut navigator = Navigator::new(drawing.grid());
        for _ in 0..4 {
            let Ok(route) = navigator.route(drawing.any_cell(&mut rng), drawing.any_cell(&mut rng)) else { continue };
            let line = Line::new(navigator.grid(), &route);
            let ends = [line.waypoints().first(), line.waypoints().last()].map(|end| end.unwrap().point);
            assert_eq!(ends, [route.start(), route.goal()].map(Cell::centre));
            assert!((drawing.judge_line(&line) - line.cost()).abs() <= 0.02 * line.cost() + 0.05, "seed {seed}");
            assert!(line.cost() <= route.cost() * 1.00001, "seed {seed}");
        }
    }
}

#[test]
fn partial_routes_end_on_the_nearest_cell_and_of_those_the_cheapest() {
    for seed in 0..300 {
        let (drawing, mut rng) = Drawing::random(seed, MIXED, 1);
        let (start, goal) = (drawing.any_cell(&mut rng), drawing.any_cell(&mut rng));
        if drawing.ground(start).is_open() {
            let rank = |&(cell, cost): &(Cell, f64)| (cell.distance_squared(goal), cost.to_bits());
            let (nearest, best) = drawing.costs_from(start).into_iter().min_by_key(rank).unwrap();
            let request = Request { partial: true, ..Request::new(start, goal) };
            let route = Navigator::new(drawing.grid()).answer(&request).result.unwrap();
            assert_eq!(route.goal().distance_squared(goal), nearest.distance_squared(goal));
            drawing.judge_route(&route, best);
        }
    }
}

#[test]
fn a_search_in_slices_gives_what_a_whole_one_does() {
    let mut search: Search = Search::default();
    for seed in 0..100 {
        let (drawing, mut rng) = Drawing::random(seed, MIXED, 2);
        let grid = drawing.grid();
        let request = bare(drawing.any_cell(&mut rng), drawing.any_cell(&mut rng), Algorithm::Jps);
        let whole = Navigator::new(grid.clone()).answer(&request);
        if let (Ok(route), Source::Search) = (whole.result, whole.source) {
            search.begin(&grid, request);
            let sliced = std::iter::repeat_with(|| search.advance(&grid, &mut 1, &mut ())).flatten().next().unwrap();
            assert_eq!(sliced.expanded, whole.expanded);
            assert_close(sliced.result.unwrap().cost(), route.cost());
        }
    }
}
