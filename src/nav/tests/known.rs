//! Small maps whose right answers are known, most of them traps for other pathfinders.

use std::f64::consts::SQRT_2;

use super::{ALGORITHMS, bare};
use crate::nav::{
    Algorithm, Cell, Grid, GridError, Ground, Line, Movement, Navigator, NoRoute, Portal, Request, Source,
    testing::{Drawing, assert_close},
};

#[track_caller]
fn assert_cost(drawing: &Drawing, expected: Result<f64, NoRoute>) {
    for algorithm in ALGORITHMS {
        let result =
            Navigator::new(drawing.grid()).answer(&bare(drawing.find('S'), drawing.find('G'), algorithm)).result;
        assert_eq!(result.as_ref().err(), expected.as_ref().err());
        if let (Ok(route), Ok(cost)) = (result, expected) {
            drawing.judge_route(&route, cost);
        }
    }
}

#[test]
fn goes_round_a_marsh() {
    assert_cost(&Drawing::drawn("S~~~G/....."), Ok(2.0 + 2.0 * SQRT_2));
}

#[test]
fn goes_out_of_its_way_for_a_road() {
    assert_cost(&Drawing::drawn("S......G/========"), Ok(2.5 + 1.5 * SQRT_2));
}

#[test]
fn walks_away_from_the_goal_to_a_portal_or_a_chain_of_them() {
    let portal = |from, to| Portal::new(Cell::new(from, 0), Cell::new(to, 0));
    assert_cost(&Drawing { portals: vec![portal(0, 9)], ..Drawing::drawn(".S......G.") }, Ok(3.0));
    assert_cost(&Drawing { portals: vec![portal(13, 10), portal(0, 12)], ..Drawing::drawn(".S.......G.#..") }, Ok(5.0));
}

#[test]
fn never_cuts_a_corner() {
    assert_cost(&Drawing::drawn("S#/#G"), Err(NoRoute::Unreachable));
    assert_cost(&Drawing::drawn("S#/.G"), Ok(2.0));
}

#[test]
fn four_directions_take_no_diagonal() {
    assert_cost(&Drawing { movement: Movement::Four, ..Drawing::drawn("S.../.#../...G") }, Ok(5.0));
}

#[test]
fn crosses_an_arrow_sideways_but_never_against_it() {
    assert_cost(&Drawing::drawn("S^G"), Ok(2.0));
    assert_cost(&Drawing::drawn("S<G"), Err(NoRoute::Unreachable));
}

#[test]
fn stays_on_the_row_over_open_ground() {
    for algorithm in ALGORITHMS {
        let answer =
            Navigator::new(Drawing::open(90, 9).grid()).answer(&bare(Cell::new(1, 4), Cell::new(88, 4), algorithm));
        assert!(answer.result.unwrap().cells().all(|cell| cell.y == 4));
    }
}

#[test]
fn a_trip_to_where_it_starts_is_one_cell_and_one_point() {
    let mut navigator = Navigator::new(Drawing::open(3, 3).grid());
    let cell = Cell::new(1, 1);
    let route = navigator.route(cell, cell).unwrap();
    assert_close(route.cost(), 0.0);
    assert_eq!(route.cells().collect::<Vec<_>>(), [cell]);
    assert_eq!(Line::new(navigator.grid(), &route).waypoints().len(), 1);
}

#[test]
fn a_neighbour_needs_no_search_unless_a_detour_could_win() {
    let mut navigator = Navigator::new(Drawing::drawn("~./.~").grid());
    let [beside, across] = [(1, 0), (1, 1)].map(|goal| navigator.answer(&Request::new(Cell::new(0, 0), goal.into())));
    assert_eq!((beside.source, beside.expanded), (Source::Map, 0));
    assert_close(across.result.unwrap().cost(), 5.0);
}

#[test]
fn the_longest_dearest_row_does_not_overflow() {
    let grid = Grid::builder(4096, 1).build(|_| Ground::with_cost(100.0).unwrap()).unwrap();
    for algorithm in ALGORITHMS {
        let answer = Navigator::new(grid.clone()).answer(&bare(Cell::new(0, 0), Cell::new(4095, 0), algorithm));
        assert_close(answer.result.unwrap().cost(), 409_500.0);
    }
}

#[test]
fn refusals_come_in_order() {
    let mut navigator = Navigator::new(Drawing::drawn("#.#.").grid());
    let mut refusal = |from, to| navigator.route(Cell::new(from, 0), Cell::new(to, 0)).unwrap_err();
    assert_eq!(refusal(0, i32::MIN), NoRoute::OutOfBounds);
    assert_eq!(refusal(0, 2), NoRoute::BlockedStart);
    assert_eq!(refusal(1, 2), NoRoute::BlockedGoal);
    assert_eq!(refusal(1, 3), NoRoute::Unreachable);
}

#[test]
fn a_limit_ends_in_its_own_result() {
    let mut navigator = Navigator::new(Drawing::open(40, 40).grid());
    let request = Request { limit: Some(5), ..bare(Cell::new(0, 0), Cell::new(39, 39), Algorithm::AStar) };
    let answer = navigator.answer(&request);
    assert_eq!((answer.result.unwrap_err(), answer.expanded), (NoRoute::LimitReached, 5));
}

#[test]
fn of_two_equally_near_cells_a_partial_route_takes_the_cheaper() {
    for (picture, end) in [("..S../~###./.#G#.", (4, 2)), ("..S../.###~/.#G#.", (0, 2))] {
        let mut drawing = Drawing::drawn(picture);
        drawing.rows.insert(1, drawing.rows[1].clone());
        let request = Request { partial: true, ..Request::new(drawing.find('S'), drawing.find('G')) };
        let route = Navigator::new(drawing.grid()).answer(&request).result.unwrap();
        assert_eq!(route.goal(), Cell::new(end.0, end.1 + 1));
    }
}

#[test]
fn one_marsh_tile_leaves_the_rest_of_the_map_to_jumps() {
    let mut drawing = Drawing::open(200, 200);
    drawing.set(Cell::new(100, 100), '~');
    drawing.set(Cell::new(20, 150), '=');
    let mut navigator = Navigator::new(drawing.grid());
    let [_, a_star, jps, _] =
        ALGORITHMS.map(|a| navigator.answer(&bare(Cell::new(3, 5), Cell::new(190, 197), a)).expanded);
    assert!(jps < 50 && a_star > 10_000, "{jps} and {a_star} expansions");
}

#[test]
fn open_ground_is_crossed_in_one_straight_line() {
    for (movement, algorithm) in [Movement::Eight, Movement::Four].into_iter().flat_map(|m| ALGORITHMS.map(|a| (m, a)))
    {
        let mut navigator = Navigator::new(Drawing { movement, ..Drawing::open(40, 20) }.grid());
        let route = navigator.answer(&bare(Cell::new(1, 2), Cell::new(37, 13), algorithm)).result.unwrap();
        assert_eq!(Line::new(navigator.grid(), &route).waypoints().len(), 2);
    }
}

#[test]
fn a_line_that_would_miss_the_clearance_by_a_hair_bends() {
    let mut drawing = Drawing::open(17, 10);
    drawing.set(Cell::new(2, 0), '#');
    let mut navigator = Navigator::new(drawing.grid());
    let route = navigator.route(Cell::new(0, 0), Cell::new(16, 9)).unwrap();
    assert!(Line::new(navigator.grid(), &route).waypoints().len() > 2);
}

#[test]
fn a_corner_becomes_a_curve() {
    let drawing = Drawing::drawn("S..../####./####./####G");
    let mut navigator = Navigator::new(drawing.grid());
    let route = navigator.route(drawing.find('S'), drawing.find('G')).unwrap();
    let line = Line::new(navigator.grid(), &route);
    assert!(drawing.judge_line(&line) < route.cost());
    for bend in line.waypoints().windows(3) {
        let angle = (bend[1].point - bend[0].point).angle_to(bend[2].point - bend[1].point);
        assert!(angle.abs() < 0.6, "a bend of {angle} radians");
    }
}

#[test]
fn a_grid_refuses_what_is_out_of_range() {
    let error = |builder: crate::nav::GridBuilder| builder.build(|_| Ground::GRASS).err();
    let portal = Portal::new(Cell::new(0, 0), Cell::new(2, 0));
    assert_eq!(error(Grid::builder(4097, 1)), Some(GridError::Size(4097, 1)));
    assert_eq!(error(Grid::builder(2, 1).portals([portal])), Some(GridError::PortalOffMap(portal.to)));
    assert_eq!(error(Grid::builder(3, 1).portals([portal.costing(-1.0)])), Some(GridError::PortalCost(-1.0)));
    assert_eq!([0.09, 100.1, f64::NAN].map(Ground::with_cost), [None; 3]);
}

#[test]
fn sight_passes_where_a_walker_cannot() {
    let grid = Drawing::drawn(".<.#./...../#....").grid();
    let answers = |from: (i32, i32), to: (i32, i32)| {
        (grid.has_line_of_sight(from.into(), to.into()), grid.can_walk_straight(from.into(), to.into()))
    };
    assert_eq!(
        [answers((0, 1), (4, 1)), answers((0, 0), (2, 0)), answers((4, 0), (3, 0)), answers((2, 0), (4, 0))],
        [(true, true), (true, false), (true, false), (false, false)]
    );
}
