use rand::{RngExt, seq::IndexedRandom};
use strum::VariantArray;

use super::*;
use crate::nav::{
    Navigator,
    testing::{Drawing, MIXED, assert_close},
};

#[test]
fn every_method_gives_a_legal_route_and_those_marked_exact_give_the_cheapest() {
    let (mut searcher, mut caught) = (Searcher::default(), 0);
    for seed in 0..300 {
        let (drawing, mut rng) = Drawing::random(seed, if seed % 3 == 0 { "#" } else { MIXED }, seed as usize % 2 * 3);
        let (mut grid, start, goal) = (drawing.grid(), drawing.any_cell(&mut rng), drawing.any_cell(&mut rng));
        let best = drawing.cheapest(start, goal).ok();
        assert_eq!(reference::cheapest(&grid, start, goal).is_some(), best.is_some());
        if !grid.ground(start).is_open() || !grid.ground(goal).is_open() {
            continue;
        }
        grid.prepare_landmarks();
        for (&strategy, &heuristic) in
            Strategy::VARIANTS.iter().flat_map(|s| Heuristic::VARIANTS.iter().map(move |h| (s, h)))
        {
            let (weight, open_list) =
                (*[1.0, 1.0, 2.5].choose(&mut rng).unwrap(), *OpenListKind::VARIANTS.choose(&mut rng).unwrap());
            let method = Method { strategy, heuristic, weight, decays: rng.random(), open_list };
            let found = searcher.search(&grid, method, Request::new(start, goal), &mut ()).result.ok();
            assert_eq!(found.is_some(), best.is_some(), "seed {seed}, {method:?}");
            let Some((route, best)) = found.zip(best) else { continue };
            assert!(drawing.walk(&route) <= route.cost() * 1.00001 && (route.start(), route.goal()) == (start, goal));
            let is_dearer = route.cost() > best * 1.00001 + 1e-9;
            assert!(!(is_dearer && method.is_exact(&grid)), "seed {seed}, {method:?}");
            if heuristic == Heuristic::Distance {
                assert_eq!(reference::excess(&grid, &route).is_some(), is_dearer);
                caught += usize::from(is_dearer);
            }
        }
    }
    assert!(caught > 100, "the verifier caught {caught}");
}

#[test]
fn the_baselines_are_exact() {
    for seed in 0..100 {
        let (mut drawing, mut rng) = Drawing::random(seed, if seed % 2 == 0 { "#" } else { MIXED }, seed as usize % 2);
        drawing.movement = crate::nav::Movement::Eight;
        let (grid, start, goal) = (drawing.grid(), drawing.any_cell(&mut rng), drawing.any_cell(&mut rng));
        let Ok(route) = Navigator::new(grid.clone()).route(start, goal) else { continue };
        assert_close(reference::a_star(&grid, start, goal).0.unwrap(), route.cost());
        if seed % 2 == 0 {
            let mut baseline = reference::Baseline::new(grid.width(), grid.height());
            grid.layout().cells().for_each(|cell| baseline.set(cell, grid.ground(cell).is_open()));
            assert_close(baseline.search(start, goal).0.unwrap(), route.cost());
        }
    }
}
