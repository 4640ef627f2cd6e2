//! Questions beyond one route, kinds of walker, changing portals and straightened routes.

use rand::{RngExt, seq::IndexedRandom};

use crate::nav::{
    Cell, Grid, Ground, Kind, Line, Movement, Navigator, NoRoute, Question, Route, Source, Terrain,
    testing::{Drawing, MIXED, any_symbol, assert_close, ground},
};

fn end_and_cost(navigator: &mut Navigator, question: &Question) -> Result<((i32, i32), f64), NoRoute> {
    navigator.ask(question).result.map(|route| (route.goal().into(), route.cost()))
}

#[test]
fn the_usual_questions_beside_a_wall() {
    let mut navigator = Navigator::new(Drawing::drawn("....#../....#../....#../.......").grid());
    let [start, far, near, wall] = [(0, 0), (6, 0), (0, 3), (4, 0)].map(Cell::from);
    let to = |goals: &[Cell]| Question::new(start, goals.iter().copied());
    assert_eq!(end_and_cost(&mut navigator, &to(&[far]).within(3.0)), Ok(((3, 0), 3.0)));
    assert_eq!(end_and_cost(&mut navigator, &to(&[far, near, wall, Cell::new(i32::MAX, 0)])), Ok(((0, 3), 3.0)));
    assert_eq!(end_and_cost(&mut navigator, &to(&[wall])), Err(NoRoute::BlockedGoal));
    assert_eq!(end_and_cost(&mut navigator, &to(&[wall]).within(0.5)), Err(NoRoute::Unreachable));
    assert_eq!(end_and_cost(&mut navigator, &to(&[far]).within(f64::INFINITY)), Ok(((0, 0), 0.0)));
    assert_eq!(navigator.cells_within(start, 3.0).len(), 11);
    assert_eq!(navigator.cells_within(wall, 3.0), []);

    let refused = navigator.ask(&to(&[far]).at_most(5.0));
    assert_eq!((refused.result.unwrap_err(), refused.expanded), (NoRoute::TooDear, 0));
    assert!(navigator.route(start, far).is_ok());
    let refused = navigator.ask(&to(&[far]).at_most(9.0));
    assert_eq!((refused.result.unwrap_err(), refused.source), (NoRoute::TooDear, Source::Cache));
}

#[test]
fn every_question_agrees_with_dijkstra() {
    for seed in 0..300 {
        let (drawing, mut rng) = Drawing::random(seed, MIXED, seed as usize % 4);
        let mut navigator = Navigator::new(drawing.grid());
        if seed % 2 == 0 {
            navigator.prepare();
        }
        for _ in 0..6 {
            let start = drawing.any_cell(&mut rng);
            if !drawing.ground(start).is_open() {
                continue;
            }
            let goals: Vec<_> =
                (0..*[1, 1, 3, 12].choose(&mut rng).unwrap()).map(|_| drawing.any_cell(&mut rng)).collect();
            let (radius, cap) =
                (*[0.0, 0.0, 1.5, 5.0].choose(&mut rng).unwrap(), *[4.321, 12.345, 1e9].choose(&mut rng).unwrap());
            let affordable: Vec<_> = drawing.costs_from(start).into_iter().filter(|found| found.1 <= cap).collect();
            let will_do = |cell: Cell| goals.iter().any(|goal| goal.centre().distance(cell.centre()) <= radius);
            let best = affordable.iter().filter(|found| will_do(found.0)).map(|found| found.1).reduce(f64::min);
            let question = Question::new(start, goals.clone()).at_most(cap);
            match (navigator.ask(&if radius > 0.0 { question.within(radius.into()) } else { question }).result, best) {
                (Ok(route), Some(best)) if will_do(route.goal()) => drawing.judge_route(&route, best),
                (found, best) => assert!(found.is_err() && best.is_none(), "seed {seed}: {found:?} for {best:?}"),
            }

            let cells = navigator.cells_within(start, cap);
            assert!(cells.len() == affordable.len() && cells.is_sorted_by(|a, b| a.1 <= b.1), "seed {seed}");
            for (cell, cost) in cells.into_iter().step_by(7) {
                assert_close(cost, affordable.iter().find(|found| found.0 == cell).unwrap().1);
            }
        }
    }
}

/// The map as a walker of this size sees it, who swims in `g` and keeps off `:`.
fn places(drawing: &Drawing, size: i32) -> Drawing {
    let mut places = drawing.clone();
    for place in Cell::rectangle(Cell::default(), Cell::new(drawing.rows[0].len() as i32, drawing.rows.len() as i32)) {
        let symbol = |cell: Cell| match drawing.rows.get(cell.y as usize).and_then(|row| row.get(cell.x as usize)) {
            Some('g') => '=',
            Some(':') | None => '#',
            Some(&other) => other,
        };
        let covered: String =
            Cell::rectangle(place, Cell::new(place.x + size - 1, place.y + size - 1)).map(symbol).collect();
        let arrows: Vec<_> = "<>^v".chars().filter(|&arrow| covered.contains(arrow)).collect();
        let dearest = "#<>^v.=".chars().find(|&symbol| covered.contains(symbol)).unwrap();
        places.set(place, if arrows.len() > 1 { '#' } else { dearest });
    }
    places
}

#[test]
fn each_kind_is_exact_while_cells_and_portals_change() {
    const SYMBOLS: &str = "#==gg:<>^v";
    let mut found = 0;
    for seed in 0..200 {
        let (mut drawing, mut rng) = Drawing::random(seed, SYMBOLS, 2);
        let size = 1 + seed as i32 % 3;
        let kind = Kind::sized(size as u32).unwrap().with('g', ground('=')).with(':', Ground::WALL);
        let place_on = |drawing: &Drawing, place| {
            kind.place(place, |cell| {
                let symbol = *drawing.rows.get(cell.y as usize)?.get(cell.x as usize)?;
                Some((ground(symbol), Terrain::from(symbol)))
            })
        };
        let builder = Grid::builder(drawing.rows[0].len() as u32, drawing.rows.len() as u32).movement(drawing.movement);
        let mut navigator =
            Navigator::new(builder.portals(drawing.portals.clone()).build(|place| place_on(&drawing, place)).unwrap());
        let trips = [(); 3].map(|()| [(); 2].map(|()| drawing.any_cell(&mut rng)));
        for _ in 0..12 {
            match rng.random_range(0..5) {
                0 => drawing.add_portals(&mut rng, 1),
                1 if !drawing.portals.is_empty() => _ = drawing.portals.remove(0),
                2 => navigator.prepare(),
                _ => {
                    let cell = drawing.any_cell(&mut rng);
                    drawing.set(cell, any_symbol(&mut rng, "...#g<"));
                    kind.places_over(cell).for_each(|place| navigator.set(place, place_on(&drawing, place)));
                }
            }
            navigator.set_portals(drawing.portals.clone()).unwrap();
            let seen = places(&drawing, size);
            for [start, goal] in trips {
                match (navigator.route(start, goal), seen.cheapest(start, goal)) {
                    (Ok(route), Ok(best)) => {
                        seen.judge_route(&route, best);
                        seen.judge_line(&Line::new(navigator.grid(), &route));
                        found += 1;
                    }
                    (route, best) => assert_eq!(route.err(), best.err(), "seed {seed}"),
                }
            }
        }
    }
    assert!(found > 1500, "{found}");
}

fn turns(route: &Route) -> usize {
    let ways: Vec<_> = route.steps().skip(1).map(|step| step.way).collect();
    ways.array_windows().filter(|[before, after]| before != after).count()
}

#[test]
fn a_staircase_becomes_one_turn() {
    for (picture, cost) in
        [(["..........."; 11].join("/"), 20.0), ("......./......./...#.../......./.......".to_owned(), 10.0)]
    {
        let drawing = Drawing { movement: Movement::Four, ..Drawing::drawn(&picture) };
        let (mut navigator, far) = (
            Navigator::new(drawing.grid()),
            Cell::new(drawing.rows[0].len() as i32 - 1, drawing.rows.len() as i32 - 1),
        );
        for algorithm in super::ALGORITHMS {
            let route = navigator
                .answer(&super::bare(Cell::default(), far, algorithm))
                .result
                .unwrap()
                .straightened(navigator.grid());
            assert_eq!((route.cost(), turns(&route)), (cost, 1));
        }
    }
}

#[test]
fn straightening_keeps_a_route_cheapest_and_saves_turns() {
    let mut totals = [0; 2];
    for seed in 0..400 {
        let (drawing, mut rng) = Drawing::random(seed, MIXED, seed as usize % 3);
        let mut navigator = Navigator::new(drawing.grid());
        let request =
            super::bare(drawing.any_cell(&mut rng), drawing.any_cell(&mut rng), super::ALGORITHMS[seed as usize % 4]);
        let Ok(route) = navigator.answer(&request).result else { continue };
        let straight = route.straightened(navigator.grid());
        drawing.judge_route(&straight, route.cost());
        totals = [totals[0] + turns(&route), totals[1] + turns(&straight)];
    }
    assert!(totals[1] * 10 < totals[0] * 9, "{totals:?}");
}
