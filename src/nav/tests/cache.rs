//! What the cache keeps, and what it drops.

use std::f64::consts::SQRT_2;

use crate::nav::{
    Answer, Cell, Ground, Line, Navigator, NoRoute, Portal, Request, Source,
    testing::{Drawing, assert_close, ground},
};

/// Asks for the route from S to G, changes the cell at `cell`, and asks again.
fn after_edit(drawing: &Drawing, cell: (i32, i32), symbol: char) -> Answer {
    let mut navigator = Navigator::new(drawing.grid());
    let request = Request::new(drawing.find('S'), drawing.find('G'));
    assert_eq!(navigator.answer(&request).source, Source::Search);
    navigator.set(cell.into(), ground(symbol));
    navigator.answer(&request)
}

#[test]
fn a_request_repeats_its_answer_whatever_comes_between() {
    for bypass_cache in [false, true] {
        let mut navigator = Navigator::new(Drawing::drawn("......./...#.../.......").grid());
        let mut cells = |start: (i32, i32)| {
            let request = Request { bypass_cache, ..Request::new(start.into(), Cell::new(6, 1)) };
            navigator.answer(&request).result.unwrap().cells().collect::<Vec<_>>()
        };
        let first = cells((0, 1));
        cells((0, 2));
        assert_eq!(cells((0, 1)), first);
    }
}

#[test]
fn a_shortcut_that_no_route_touches_drops_those_it_beats() {
    let answer = after_edit(&Drawing::drawn("S..#..G/...#.../...#.../......."), (3, 0), '.');
    assert_close(answer.result.unwrap().cost(), 6.0);
}

#[test]
fn an_opening_beside_a_corner_drops_the_route_round_it() {
    assert_close(after_edit(&Drawing::drawn("S#/.G"), (1, 0), 'g').result.unwrap().cost(), SQRT_2);
}

#[test]
fn a_wall_beside_a_diagonal_step_drops_the_route() {
    for side in [(1, 0), (0, 1), (2, 1), (1, 2)] {
        assert_close(after_edit(&Drawing::drawn("S../.../..G"), side, '#').result.unwrap().cost(), 2.0 + SQRT_2);
    }
}

#[test]
fn a_waking_portal_and_a_turned_arrow_drop_what_they_beat() {
    let portals = vec![Portal::new(Cell::new(0, 0), Cell::new(9, 0))];
    assert_close(
        after_edit(&Drawing { portals, ..Drawing::drawn(".S......G#") }, (9, 0), '.').result.unwrap().cost(),
        3.0,
    );
    assert_close(after_edit(&Drawing::drawn("S<G/.#./..."), (1, 0), '>').result.unwrap().cost(), 2.0);
}

#[test]
fn edits_that_cannot_matter_keep_the_route() {
    let drawing = Drawing::drawn("S...G......./.........#../..........<.");
    for (cell, symbol) in [((2, 1), '#'), ((2, 1), '~'), ((9, 1), '.'), ((10, 2), '>'), ((11, 0), '=')] {
        assert_eq!(after_edit(&drawing, cell, symbol).source, Source::Cache, "{symbol} at {cell:?}");
    }
}

#[test]
fn a_wall_on_the_line_but_off_the_route_redraws_the_line() {
    let mut drawing = Drawing::open(41, 21);
    let mut navigator = Navigator::new(drawing.grid());
    let request = Request::new(Cell::new(0, 0), Cell::new(40, 20));
    navigator.answer(&request);
    drawing.set(Cell::new(20, 10), '#');
    navigator.set(Cell::new(20, 10), Ground::WALL);
    let answer = navigator.answer(&request);
    assert_eq!(answer.source, Source::Cache);
    assert!(drawing.judge_line(&Line::new(navigator.grid(), &answer.result.unwrap())) > 40_f64.hypot(20.0));
}

#[test]
fn anyone_on_a_cached_route_gets_the_rest_of_it() {
    let portals = vec![Portal::new(Cell::new(5, 2), Cell::new(7, 0))];
    let drawing = Drawing { portals, ..Drawing::drawn("S.~~..#..../.===..#.::./......#.::G") };
    let mut navigator = Navigator::new(drawing.grid());
    let goal = drawing.find('G');
    for cell in navigator.route(drawing.find('S'), goal).unwrap().cells() {
        let answer = navigator.answer(&Request::new(cell, goal));
        assert_eq!(answer.expanded, 0);
        drawing.judge_route(&answer.result.unwrap(), drawing.cheapest(cell, goal).unwrap());
    }
}

#[test]
fn a_sealed_goal_costs_no_search_behind_walls_and_one_behind_arrows() {
    for (door, searches) in [('#', 0), ('<', 1)] {
        let mut drawing = Drawing::open(30, 100);
        drawing.set(Cell::new(28, 0), door);
        for cell in [(28, 1), (29, 1)] {
            drawing.set(cell.into(), '#');
        }
        let mut navigator = Navigator::new(drawing.grid());
        let goal = Cell::new(29, 0);
        let mut searched = 0;
        for y in 0..100 {
            navigator.set(Cell::new(10, y), ground('='));
            let answer = navigator.answer(&Request::new(Cell::new(0, y), goal));
            assert_eq!(answer.result.unwrap_err(), NoRoute::Unreachable);
            searched += usize::from(answer.source == Source::Search);
        }
        assert_eq!(searched, searches);
        navigator.set(Cell::new(28, 0), Ground::GRASS);
        assert!(navigator.route(Cell::new(0, 0), goal).is_ok());
    }
}

#[test]
fn a_pinned_route_is_ready_before_it_is_asked_for() {
    let mut navigator = Navigator::new(Drawing::open(9, 3).grid());
    let request = Request::new(Cell::new(0, 1), Cell::new(8, 1));
    navigator.pin(request.start, request.goal);
    assert_eq!(navigator.answer(&request).source, Source::Cache);
    navigator.set(Cell::new(4, 1), Ground::WALL);
    navigator.refresh_pinned();
    let answer = navigator.answer(&request);
    assert_eq!(answer.source, Source::Cache);
    assert_close(answer.result.unwrap().cost(), 6.0 + 2.0 * SQRT_2);
    assert_eq!(navigator.answer(&Request { bypass_cache: true, ..request }).source, Source::Search);

    navigator.unpin(request.start, request.goal);
    navigator.set(Cell::new(4, 1), Ground::GRASS);
    navigator.refresh_pinned();
    assert_eq!(navigator.answer(&request).source, Source::Search);
}

#[test]
fn many_goals_behind_arrows_are_all_remembered() {
    let rows = [".#", "v#", ".."].map(|pair| pair.repeat(100));
    let mut navigator = Navigator::new(Drawing::drawn(&rows.join("/")).grid());
    for source in [Source::Search, Source::Cache] {
        for x in (0..200).step_by(2) {
            assert_eq!(navigator.answer(&Request::new(Cell::new(0, 2), Cell::new(x, 0))).source, source);
        }
    }
}
