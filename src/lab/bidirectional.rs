//! A* from both ends, as NBA* (Pijls and Post, 2009): each side also uses the other's progress to
//! pass over nodes that cannot improve on the best meeting so far.

use super::{Method, open_list::Chosen};
use crate::nav::{
    Algorithm, Answer, Cell, Cost, Direction, Grid, NoRoute, Observer, Request, Route, Source,
    grid::CellId,
    route::Span,
    search::{Frontier, OpenList, Predecessor},
};

/// The two searches of bidirectional A*: from the start, and from the goal.
#[derive(Default)]
pub(super) struct Sides([Frontier<Chosen>; 2]);

impl Sides {
    pub fn search(&mut self, grid: &Grid, method: Method, request: Request, observer: &mut impl Observer) -> Answer {
        let (layout, ends) = (grid.layout(), [request.start, request.goal]);
        for (side, frontier) in self.0.iter_mut().enumerate() {
            (frontier.open.method, frontier.open.backwards) = (method, side == 1);
            frontier.open.reset(grid, Algorithm::AStar, ends[side], ends[1 - side]);
            frontier.reset(grid);
            let end = ends[side];
            observer.opened(
                end,
                end,
                0,
                frontier.offer(grid, end, 0, Predecessor { parent: end, arrival: None }).unwrap_or(0),
            );
        }
        let mut best = (request.start == request.goal).then_some((0, request.start));
        // The least total estimate on each side's open list is at least this.
        let (mut bounds, mut expanded) = ([0; 2], 0);

        for side in [0, 1].into_iter().cycle() {
            let [ours, theirs] = self.0.get_disjoint_mut([side, 1 - side]).expect("two different sides");
            let Some(cell) = ours.close_best() else { break };
            let cost = ours.best_way_to(cell).0;
            bounds[side] = cost + ours.open.heuristic.at(grid, cell);
            let by_their_bound = (cost + bounds[1 - side]).saturating_sub(theirs.open.heuristic.at(grid, cell));
            match best {
                Some((total, _)) if bounds[side] >= total => break,
                Some((total, _)) if by_their_bound >= total || theirs.status(cell).is_some_and(|status| status.1) => {
                    continue;
                }
                _ => {}
            }
            if request.limit == Some(expanded) {
                return Answer { result: Err(NoRoute::LimitReached), source: Source::Search, expanded };
            }
            expanded += 1;
            observer.closed(cell);
            for_each_move(grid, layout.id(cell), side == 1, |next, arrival, step| {
                let next = layout.cell(next);
                let Some(left) = ours.offer(grid, next, cost + step, Predecessor { parent: cell, arrival }) else {
                    return;
                };
                observer.opened(next, cell, cost + step, left);
                let meeting = theirs.status(next).map(|(rest, _)| (cost + step + rest, next));
                best = best.into_iter().chain(meeting).min_by_key(|meeting| meeting.0);
            });
        }
        let result = best.map(|(_, middle)| self.join(request, middle)).ok_or(NoRoute::Unreachable);
        Answer { result, source: Source::Search, expanded }
    }

    fn join(&self, request: Request, middle: Cell) -> Route {
        let [forwards, backwards] = &self.0;
        let total = forwards.best_way_to(middle).0 + backwards.best_way_to(middle).0;
        let chain = |side: usize| {
            std::iter::successors(Some(middle), move |&cell| {
                Some(self.0[side].best_way_to(cell).1.parent).filter(|&parent| parent != cell)
            })
        };
        let mut runs: Vec<_> = chain(0)
            .map(|cell| {
                let (cost, link) = forwards.best_way_to(cell);
                Span { end: cell, way: link.arrival, remaining: total - cost }
            })
            .collect();
        runs.pop();
        runs.reverse();
        runs.extend(chain(1).zip(chain(1).skip(1)).map(|(from, to)| Span {
            end: to,
            way: backwards.best_way_to(from).1.arrival,
            remaining: backwards.best_way_to(to).0,
        }));
        Route::new(request.start, total, runs.into())
    }
}

/// Each move out of a cell or, `backwards`, into it: its other end, its direction and its cost.
fn for_each_move(grid: &Grid, id: CellId, backwards: bool, mut visit: impl FnMut(CellId, Option<Direction>, Cost)) {
    for way in Direction::ALL {
        let other = grid.layout().step(id, if backwards { way.opposite() } else { way });
        if grid.steps_from(if backwards { other } else { id }).has(way) {
            visit(other, Some(way), grid.span_cost(id, other, way, 1));
        }
    }
    if backwards {
        grid.hops().filter(|hop| hop.exit == id).for_each(|hop| visit(hop.entry, None, hop.cost));
    } else {
        grid.hops_from(id).for_each(|hop| visit(hop.exit, None, hop.cost));
    }
}
