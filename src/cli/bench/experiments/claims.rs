//! Tests of what tutorials say. Each setting is 200 maps, crossed from corner to corner.

use std::time::Instant;

use indicatif::ProgressIterator;

use super::{Table, trip};
use crate::{
    dice::Dice,
    lab::{Heuristic, Method, OpenListKind, Searcher, Strategy},
    level::{
        Level,
        generate::{Kind, Recipe},
    },
    nav::{Cell, Movement, Navigator, Request},
};

const MAPS: u64 = 200;

#[derive(Clone, Copy)]
struct Setting {
    kind: Kind,
    side: u32,
    density: f64,
    movement: Movement,
}

fn scatter(side: u32, density: f64, movement: Movement) -> Setting {
    Setting { kind: Kind::Scatter, side, density, movement }
}

fn laid_out(kind: Kind, side: u32, movement: Movement) -> Setting {
    Setting { kind, side, density: 0.0, movement }
}

impl Setting {
    fn levels(self, seed: u64) -> impl Iterator<Item = Level> {
        let recipe =
            move |index| Recipe { density: self.density, ..Recipe::new(self.kind, self.side, self.side, seed + index) };
        (0..MAPS).map(move |index| Level { movement: self.movement, ..recipe(index).level() })
    }

    fn name(self) -> String {
        let what = if self.kind == Kind::Scatter {
            format!("{:.0}% walls", self.density * 100.0)
        } else {
            format!("{:?}", self.kind)
        };
        format!("{0} x {0}, {1}, {2:?}", self.side, what.to_lowercase(), self.movement)
    }
}

/// Runs each method on each setting. Ratios are to the first method, and routes are compared with the cheapest.
fn compare(title: &str, seed: u64, settings: &[Setting], methods: &[(&str, Method)]) -> Table {
    let columns = [
        ("expanded", 1),
        ("expanded_ratio", 2),
        ("mean_us", 1),
        ("speed_up", 2),
        ("dearer_percent", 1),
        ("inexact_percent", 0),
    ];
    let (mut table, mut searcher) = (Table::new(title, &columns), Searcher::default());
    for setting in settings.iter().progress() {
        let mut sums = vec![[0.0; 4]; methods.len()];
        for level in setting.levels(seed) {
            let (mut navigator, request) =
                (Navigator::new(level.grid()), Request::new(level.convoys[0].depot, level.king.unwrap_or_default()));
            let best = navigator.answer(&request).result.map_or(0.0, |route| route.cost());
            if methods.iter().any(|method| method.1.uses_landmarks()) {
                navigator.prepare();
            }
            for (sums, &(_, method)) in sums.iter_mut().zip(methods) {
                // The second run is the one timed, so that no method pays for a cold cache.
                searcher.search(navigator.grid(), method, request, &mut ());
                let began = Instant::now();
                let answer = searcher.search(navigator.grid(), method, request, &mut ());
                let micros = began.elapsed().as_secs_f64() * 1e6;
                let excess = answer.result.map_or(0.0, |route| 100.0 * (route.cost() - best) / best.max(1.0));
                let sample = [answer.expanded as f64, micros, excess, if excess > 1e-3 { 100.0 } else { 0.0 }];
                sums.iter_mut().zip(sample).for_each(|(sum, value)| *sum += value / MAPS as f64);
            }
        }
        for (&[expanded, micros, dearer, inexact], (name, _)) in sums.iter().zip(methods) {
            table.row(
                format!("{}: {name}", setting.name()),
                &[expanded, expanded / sums[0][0], micros, sums[0][1] / micros, dearer, inexact],
            );
        }
    }
    table
}

fn a_star(heuristic: Heuristic, weight: f64) -> Method {
    Method { heuristic, weight, ..Method::of(Strategy::Astar) }
}

pub(super) fn mazes(seed: u64) -> Table {
    let settings =
        [laid_out(Kind::Maze, 20, Movement::Four), scatter(20, 0.1, Movement::Four), scatter(20, 0.3, Movement::Four)];
    let methods = [("breadth-first", Method::of(Strategy::Bfs)), ("A*", Method::of(Strategy::Astar))];
    compare("A* against breadth-first search", seed, &settings, &methods)
}

pub(super) fn heuristics(seed: u64) -> Table {
    let settings = [(5, 0.0), (10, 0.3), (20, 0.4)].map(|(side, density)| scatter(side, density, Movement::Four));
    let methods = [
        ("Manhattan", a_star(Heuristic::Manhattan, 1.0)),
        ("squared Euclidean", a_star(Heuristic::SquaredEuclidean, 1.0)),
        ("squared Euclidean x 1.5", a_star(Heuristic::SquaredEuclidean, 1.5)),
    ];
    compare("Squared Euclidean against Manhattan", seed, &settings, &methods)
}

pub(super) fn open_lists(seed: u64) -> Table {
    let lists = [
        ("unsorted list", OpenListKind::Unsorted),
        ("sorted list", OpenListKind::Sorted),
        ("binary heap", OpenListKind::Heap),
        ("engine's", OpenListKind::Engine),
    ];
    let methods = lists.map(|(name, open_list)| (name, Method { open_list, ..a_star(Heuristic::Octile, 1.0) }));
    compare("Open lists under A*", seed, &[20, 100, 200].map(|side| scatter(side, 0.2, Movement::Eight)), &methods)
}

fn three_landscapes() -> [Setting; 3] {
    [
        scatter(100, 0.2, Movement::Eight),
        laid_out(Kind::Rooms, 100, Movement::Eight),
        laid_out(Kind::Maze, 100, Movement::Eight),
    ]
}

pub(super) fn bidirectional(seed: u64) -> Table {
    let methods = [("A*", Method::of(Strategy::Astar)), ("bidirectional A*", Method::of(Strategy::Bidirectional))];
    compare("Searching from both ends", seed, &three_landscapes(), &methods)
}

pub(super) fn landmarks(seed: u64) -> Table {
    // These trips are random, since landmarks sit in the corners and corner-to-corner trips would flatter them.
    let mut table = Table::new("Precomputed distances, on random trips", &[("expanded", 1), ("expanded_ratio", 2)]);
    let (mut searcher, dice) = (Searcher::default(), &mut Dice::new(seed));
    for setting in three_landscapes().iter().progress() {
        let mut sums = [0.0; 2];
        for level in setting.levels(seed) {
            let mut navigator = Navigator::new(level.grid());
            navigator.prepare();
            let [start, goal] = trip(navigator.grid(), &level.map, dice);
            for (sum, heuristic) in sums.iter_mut().zip([Heuristic::Distance, Heuristic::Engine]) {
                *sum += searcher
                    .search(navigator.grid(), a_star(heuristic, 1.0), Request::new(start, goal), &mut ())
                    .expanded as f64
                    / MAPS as f64;
            }
        }
        for (sum, name) in sums.into_iter().zip(["A*", "A* with landmarks"]) {
            table.row(format!("{}: {name}", setting.name()), &[sum, sum / sums[0]]);
        }
    }
    table
}

pub(super) fn ladder(seed: u64) -> Table {
    const REQUESTS: usize = 50;
    let rungs = [
        ("Dijkstra", Method::of(Strategy::Dijkstra), false),
        ("A*, Euclidean", a_star(Heuristic::Euclidean, 1.0), false),
        ("A*, octile", Method::of(Strategy::Astar), false),
        ("JPS", Method::of(Strategy::Jps), false),
        ("JPS and the cache", Method::of(Strategy::Jps), true),
        ("JPS, landmarks and the cache", Method::of(Strategy::Auto), true),
    ];
    let (mut searcher, dice, mut micros) = (Searcher::default(), &mut Dice::new(seed), [0.0; 6]);
    for level in scatter(100, 0.2, Movement::Eight).levels(seed).progress_count(MAPS) {
        let mut prepared = Navigator::new(level.grid());
        prepared.prepare();
        let fixed = [(); 4].map(|()| trip(prepared.grid(), &level.map, dice));
        let mut next_trip = || {
            dice.pick(&fixed).filter(|_| dice.below(5) > 0).unwrap_or_else(|| trip(prepared.grid(), &level.map, dice))
        };
        let trips: Vec<[Cell; 2]> = (0..REQUESTS).map(|_| next_trip()).collect();
        for (micros, (_, method, caches)) in micros.iter_mut().zip(rungs) {
            let mut navigator = prepared.clone();
            navigator.reserve();
            let began = Instant::now();
            for &[start, goal] in &trips {
                searcher.answer(
                    &mut navigator,
                    method,
                    Request { bypass_cache: !caches, ..Request::new(start, goal) },
                    &mut (),
                );
            }
            *micros += began.elapsed().as_secs_f64() * 1e6 / (REQUESTS as f64 * MAPS as f64);
        }
    }
    let title = "100 x 100, 20% walls, 50 requests a map, four in five of them on four fixed routes";
    let mut table = Table::new(title, &[("mean_us", 1), ("speed_up", 1)]);
    rungs.iter().zip(micros).for_each(|(rung, mean)| table.row(rung.0, &[mean, micros[0] / mean]));
    table
}
