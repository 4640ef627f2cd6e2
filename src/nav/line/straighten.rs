//! Chooses a route with few turns among equally cheap ones, for a walker that keeps to cell centres.

use crate::nav::{Cell, Direction, Grid, Movement, Route, route::Step};

/// How many corners ahead a single bend is tried. The last corner before a portal or the goal is always tried.
const LOOK_AHEAD: usize = 24;

impl Route {
    /// The same trip at the same cost, with staircases made into single bends where the ground allows.
    /// The route must be legal on `grid`.
    #[must_use]
    pub fn straightened(&self, grid: &Grid) -> Self {
        let (mut steps, mut done) = (vec![Step { cell: self.start(), way: None }], 0);
        let spans: Vec<_> = self.spans().collect();
        while let Some(&(from, span)) = spans.get(done) {
            let heading = steps[steps.len() - 1].way;
            let walked = spans[done..].iter().take_while(|(_, span)| span.way.is_some()).count();
            let counts = (walked > LOOK_AHEAD).then_some(walked).into_iter().chain((2..=walked.min(LOOK_AHEAD)).rev());
            let better = counts.into_iter().find_map(|count| {
                let (to, cost) = (spans[done + count - 1].1.end, self.after(done).1 - self.after(done + count).1);
                let is_as_good = |bend: &Vec<Step>| {
                    bend.array_windows().all(|[from, step]| step.is_legal_from(grid, from.cell))
                        && Self::along(grid, bend).fixed_cost() == cost
                };
                Some((count, bends(grid.movement(), from, to, heading).find(is_as_good)?))
            });
            let (count, way) =
                better.unwrap_or_else(|| (1, self.skip(done).steps().take(1 + span.steps_from(from)).collect()));
            steps.extend(&way[1..]);
            done += count;
        }
        Self::along(grid, &steps)
    }
}

/// The two shortest ways between two cells that turn at most once. One that keeps `heading` comes first.
fn bends(movement: Movement, from: Cell, to: Cell, heading: Option<Direction>) -> impl Iterator<Item = Vec<Step>> {
    let (dx, dy) = (to.x - from.x, to.y - from.y);
    let both = dx.abs().min(dy.abs());
    let (x, y) = match movement {
        Movement::Eight => (both * dx.signum(), both * dy.signum()),
        Movement::Four => (dx, 0),
    };
    let mut corners = [Cell::new(from.x + x, from.y + y), Cell::new(to.x - x, to.y - y)];
    corners.sort_by_key(|&corner| Direction::between(from, corner) != heading);
    corners.into_iter().map(move |corner| {
        let leg = |from: Cell, to: Cell| {
            let way = Direction::between(from, to);
            way.into_iter().flat_map(move |way| {
                (1..=from.steps_to(to)).map(move |count| Step { cell: from.step(way, count), way: Some(way) })
            })
        };
        std::iter::once(Step { cell: from, way: None }).chain(leg(from, corner)).chain(leg(corner, to)).collect()
    })
}
