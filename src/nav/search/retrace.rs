//! Turns a finished search's parent links into a route.

use super::{Frontier, OpenList};
use crate::nav::{Cell, Direction, Grid, Movement, Route, route::Span};

pub(super) fn retrace(grid: &Grid, frontier: &Frontier<impl OpenList>, start: Cell, end: Cell) -> Route {
    let layout = grid.layout();
    let total = frontier.best_way_to(end).0;
    let mut backwards: Vec<Span> = Vec::with_capacity(40);
    let mut push = |span: Span| {
        let continues = |later: &Span| {
            span.way.is_some() && later.way == span.way && grid.weighted(later.end) == grid.weighted(span.end)
        };
        if !backwards.last().is_some_and(continues) {
            backwards.push(span);
        }
    };

    let mut cell = end;
    while cell != start {
        let (cost, link) = frontier.best_way_to(cell);
        let parent = link.parent;
        push(Span { end: cell, way: link.arrival, remaining: total - cost });
        if let Some(way) = link.arrival
            && let Some((corner, steps)) = corner_between(grid.movement(), parent, cell, way)
        {
            let scanned = grid.span_cost(layout.id(corner), layout.id(cell), way, steps);
            push(Span { end: corner, way: Direction::between(parent, corner), remaining: total - cost + scanned });
        }
        cell = parent;
    }
    Route::new(start, total, backwards.into_iter().rev().collect())
}

/// Where a jump turned from its sweep into its scan, if it did both, and the length of the scan.
fn corner_between(movement: Movement, parent: Cell, cell: Cell, arrival: Direction) -> Option<(Cell, u32)> {
    let (dx, dy) = (cell.x.abs_diff(parent.x), cell.y.abs_diff(parent.y));
    let scanned = match movement {
        Movement::Eight => dx.abs_diff(dy),
        Movement::Four => dx,
    };
    let corner = cell.step(arrival, -(scanned as i32));
    (corner != cell && corner != parent).then_some((corner, scanned))
}
