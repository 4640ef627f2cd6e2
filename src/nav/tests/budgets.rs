//! Figures of the engine that do not depend on the clock. A rise in one is a regression.

use super::bare;
use crate::nav::{
    Algorithm, Cell, Grid, Navigator, Search,
    testing::{Drawing, MIXED},
};
use rand::SeedableRng;
use rand_pcg::Pcg32;

pub(super) fn landscape(side: usize, symbols: &str, patch: i32) -> (Drawing, Pcg32) {
    let (mut drawing, mut rng) = (Drawing::open(side, side), Pcg32::seed_from_u64(7));
    drawing.scatter(&mut rng, symbols, side * side / (patch * patch) as usize / 2, patch);
    (drawing, rng)
}

/// The mean and the 99th percentile.
fn expansions((drawing, mut rng): (Drawing, Pcg32)) -> [u64; 2] {
    let mut navigator = Navigator::new(drawing.grid());
    navigator.prepare();
    let answers = std::iter::repeat_with(|| {
        navigator.answer(&bare(drawing.any_cell(&mut rng), drawing.any_cell(&mut rng), Algorithm::Auto))
    });
    let mut counts: Vec<_> =
        answers.filter(|answer| answer.result.is_ok()).map(|answer| answer.expanded).take(200).collect();
    counts.sort_unstable();
    [counts.iter().sum::<u64>() / 200, counts[197]]
}

#[test]
fn expansions_stay_within_a_tenth_of_their_best() {
    let measured = [(48, "#", 4), (384, "#", 4), (384, "#", 24), (48, "###=:~>", 4), (384, "###=:~>", 12)]
        .map(|(side, symbols, patch)| expansions(landscape(side, symbols, patch)));
    let best = [[4, 12], [91, 376], [6, 20], [12, 48], [112, 475]];
    let is_within = measured.as_flattened().iter().zip(best.as_flattened()).all(|(now, best)| now * 10 <= best * 11);
    assert!(is_within, "{measured:?}");
}

#[test]
fn memory_stays_within_96_bytes_a_cell_and_17_for_a_search() {
    const SIDE: usize = 256;
    let mut grid: Grid = landscape(SIDE, MIXED, 1).0.grid();
    let mut peak = 0;
    grid.prepare_tables();
    while !grid.has_landmarks() {
        grid.work_on_landmarks(100_000);
        peak = peak.max(grid.memory());
    }
    assert!((64..=96).contains(&(peak.max(grid.memory()) / (SIDE * SIDE))), "{peak}");

    // The worst search floods the map.
    let mut search: Search = Search::default();
    let ends = [Cell::default(), Cell::new(999, 999)].map(|corner| grid.nearest_open(corner).unwrap());
    assert!(search.run(&grid, bare(ends[0], ends[1], Algorithm::Dijkstra), &mut ()).expanded > 30_000);
    let [nodes, open_list] = search.memory();
    assert!(nodes <= 17 * SIDE * SIDE && open_list <= 4 * SIDE * SIDE, "{nodes}, {open_list}");
}
