//! Penalties and orders with many goals, under random edits, held to an independent Dijkstra.

use std::collections::HashMap;

use rand::{RngExt, seq::IndexedRandom};

use super::*;
use crate::nav::{
    Cell, Goals, Ground,
    testing::{Drawing, MIXED, any_symbol, assert_close, ground},
};

/// Says of a cell whether it would do, given the goals or threats.
type Rule = fn(&Grid, Cell, &[Cell]) -> bool;

fn apart(a: Cell, b: Cell) -> f32 {
    a.centre().distance(b.centre())
}

const ORDERS: [(fn(Vec<Cell>) -> Goals, Rule); 4] = [
    (Goals::any, |_, cell, goals| goals.contains(&cell)),
    (|goals| Goals::any(goals).within(2.5), |_, cell, goals| goals.iter().any(|&goal| apart(cell, goal) <= 2.5)),
    (|threats| Goals::away_from(threats, 4.5), |_, cell, threats| threats.iter().all(|&at| apart(cell, at) >= 4.5)),
    (
        |goals| Goals::any(goals).within(4.5).in_sight(),
        |grid, cell, goals| {
            // An irrational offset keeps samples off the corners that a line of sight may touch.
            let sample =
                |goal: Cell, n| Cell::containing(cell.centre().lerp(goal.centre(), (n as f32 + 0.414) / 400.0));
            let sees = |goal| (0..400).map(|n| sample(goal, n)).all(|on| on == goal || grid.ground(on).is_open());
            goals.iter().any(|&goal| apart(cell, goal) <= 4.5 && sees(goal))
        },
    ),
];

#[test]
fn orders_end_at_the_cheapest_cell_that_would_do_as_walls_and_penalties_change() {
    let (mut judged, mut from_fields) = (0, 0);
    for seed in 0..150 {
        let (mut drawing, mut rng) =
            Drawing::random(seed, if seed % 2 == 0 { MIXED } else { "##=:" }, seed as usize % 3);
        let mut planner = Planner::new(drawing.grid());
        planner.settings.expansions_per_tick = *[80, 24_000].choose(&mut rng).unwrap();
        // On some maps all have one order, which a distance field may then serve.
        let common: Vec<_> = (0..5).map(|_| drawing.any_cell(&mut rng)).collect();
        let mut add = |index: usize| {
            let agent = planner.add(drawing.any_cell(&mut rng).centre());
            let own = (0..[1, 3, 12][index % 3]).map(|_| drawing.any_cell(&mut rng)).collect();
            let (cells, index): (Vec<_>, _) =
                if seed % 5 < 2 { (common.clone(), seed as usize / 5) } else { (own, index) };
            let (goals, rule) = ORDERS[index % 4];
            match cells[..] {
                [only] if index.is_multiple_of(4) => planner.order(agent, Destination::new(only)),
                _ => planner.order_any(agent, goals(cells.clone()), Priority::Normal),
            }
            (agent, cells, rule)
        };
        let agents: Vec<_> = (0..12).map(&mut add).collect();
        for _ in 0..6 {
            for _ in 0..4 {
                let (cell, penalty) = (drawing.any_cell(&mut rng), *[0.0, 0.25, 3.0, 500.0].choose(&mut rng).unwrap());
                let zone = cell.with_neighbours().map(|cell| (cell, penalty));
                planner.set_penalties(zone);
                drawing.penalties.extend(zone);
                if rng.random() {
                    let (cell, symbol) = (drawing.any_cell(&mut rng), any_symbol(&mut rng, "..##=~"));
                    drawing.set(cell, symbol);
                    planner.set(cell, ground(symbol));
                }
                planner.plan();
            }
            assert!((0..2000).any(|_| (planner.plan(), planner.is_settled()).1), "seed {seed} is still busy");
            for (agent, cells, rule) in &agents {
                let (trip, grid) = (planner.trip(*agent), planner.grid());
                let start = Cell::containing(trip.point());
                let costs = drawing.costs_from(start).into_iter().filter(|_| grid.ground(start).is_open());
                let best = costs.filter(|found| rule(grid, found.0, cells)).map(|found| found.1).reduce(f64::min);
                assert_eq!(trip.route().is_some(), best.is_some(), "seed {seed}, {agent:?}");
                if let Some((route, best)) = trip.route().zip(best) {
                    assert!(rule(grid, route.goal(), cells), "seed {seed}, {agent:?}");
                    assert!((route.cost() - best).abs() <= best * 1e-5, "seed {seed}, {agent:?}: {best}");
                    assert_close(drawing.walk(route), best);
                    judged += 1;
                }
            }
        }
        from_fields += planner.stats().merged;
    }
    assert!(judged > 5000 && from_fields > 500, "{judged} {from_fields}");
}

#[test]
fn a_penalised_line_pays_no_more_than_its_route_and_takes_the_time_of_its_bare_ground() {
    for seed in 0..200 {
        let (bare, mut rng) = Drawing::random(seed, "#=:~", 0);
        let penalties: HashMap<_, _> =
            (0..8).flat_map(|_| bare.any_cell(&mut rng).with_neighbours()).zip([6.0; 72]).collect();
        let mut planner = Planner::new(bare.grid());
        planner.set_penalties(penalties.clone());
        let agent = planner.add(bare.any_cell(&mut rng).centre());
        planner.order(agent, Destination::new(bare.any_cell(&mut rng)));
        planner.plan();
        let (trip, weighted) = (planner.trip(agent), Drawing { penalties, ..bare.clone() });
        let Some(route) = trip.route() else { continue };
        let waypoints: Vec<_> = trip.ahead().collect();
        assert!(weighted.judge_waypoints(&waypoints) <= route.cost() * 1.01 + 0.2, "seed {seed}");
        let promised = trip.remaining_cost();
        assert!((bare.judge_waypoints(&waypoints) - promised).abs() <= promised * 0.01 + 0.1, "seed {seed}");
        let strides = (1..100_000).find(|_| planner.walk(agent, 0.25).arrived).unwrap();
        assert!((f64::from(strides) * 0.25 - promised).abs() <= 0.26, "seed {seed}");
    }
}

#[test]
fn the_bound_of_an_earlier_order_does_not_hide_a_goal_that_comes_into_reach() {
    let mut planner = Planner::new(Drawing::open(30, 1).grid());
    while !planner.grid().has_landmarks() {
        planner.plan();
    }
    let (agent, [near, door, far]) = (planner.add(Cell::new(10, 0).centre()), [5, 7, 29].map(|x| Cell::new(x, 0)));
    planner.order(agent, Destination::new(far));
    planner.plan();
    planner.set(door, Ground::WALL);
    planner.order_any(agent, Goals::any([far, near]), Priority::Normal);
    planner.plan();
    planner.set(door, Ground::GRASS);
    planner.plan();
    assert_eq!(planner.trip(agent).goal(), Some(near));
}

#[test]
fn a_new_line_of_sight_widens_the_bound_before_the_agent_has_its_turn() {
    let mut planner = Planner::new(Drawing::drawn("..........#./............").grid());
    let agent = planner.add(Cell::new(0, 0).centre());
    planner.order_any(agent, Goals::any([Cell::new(11, 0)]).in_sight(), Priority::Normal);
    planner.plan();
    planner.settings.requests_per_tick = 0;
    planner.set(Cell::new(10, 0), Ground::GRASS);
    planner.plan();
    let trip = planner.trip(agent);
    assert!(trip.excess_bound() >= trip.route().map(|route| route.cost() - 1e-6) && trip.remaining_cost() > 1.0);
}
