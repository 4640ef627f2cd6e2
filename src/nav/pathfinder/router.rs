//! Routes for a long list of trips on a map that holds still.

use std::collections::HashMap;

use crate::nav::{Cell, Grid, Navigator, NoRoute, Request, Route, cache::trivial, field::DistanceField};

/// The bytes that a router's distance fields may take in all.
const FIELD_MEMORY: usize = 256 << 20;

/// A navigator that builds a distance field for a goal once searches to that goal have cost as much as a field.
pub(crate) struct Router {
    navigator: Navigator,
    expanded: HashMap<Cell, u64>,
    fields: HashMap<Cell, DistanceField>,
}

impl Router {
    pub fn new(grid: Grid) -> Self {
        Self { navigator: Navigator::new(grid), expanded: HashMap::new(), fields: HashMap::new() }
    }

    pub fn grid(&self) -> &Grid {
        self.navigator.grid()
    }

    pub fn route(&mut self, start: Cell, goal: Cell) -> Result<Route, NoRoute> {
        let (grid, expanded) = (self.navigator.grid(), self.expanded.entry(goal).or_default());
        let is_due = *expanded * DistanceField::CELLS_PER_EXPANSION >= grid.layout().len() as u64;
        if is_due && (self.fields.len() + 1) * DistanceField::bytes_for(grid) <= FIELD_MEMORY {
            self.fields.entry(goal).or_insert_with(|| DistanceField::new(grid, goal));
        }
        let Some(field) = self.fields.get_mut(&goal) else {
            let answer = self.navigator.answer(&Request::new(start, goal));
            *expanded += answer.expanded;
            return answer.result;
        };
        trivial::result(grid, start, goal).unwrap_or_else(|| {
            field.advance(grid, start, &mut { u64::MAX });
            field.route_from(grid, start).ok_or(NoRoute::Unreachable)
        })
    }

    pub fn can_reach(&mut self, start: Cell, goal: Cell) -> bool {
        self.grid().reach_by_walls(start, goal).unwrap_or_else(|| self.route(start, goal).is_ok())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::nav::testing::{Drawing, MIXED};

    #[test]
    fn searches_give_way_to_a_field_and_every_answer_is_exact() {
        let mut fields = 0;
        for seed in 0..60 {
            let (drawing, mut rng) = Drawing::random(seed, ["##:~", MIXED][seed as usize % 2], seed as usize % 3);
            let mut router = Router::new(drawing.grid());
            for goal in [(); 2].map(|()| drawing.any_cell(&mut rng)) {
                for start in [(); 12].map(|()| drawing.any_cell(&mut rng)) {
                    let best = drawing.cheapest(start, goal);
                    assert_eq!(router.can_reach(start, goal), best.is_ok(), "seed {seed}");
                    match (router.route(start, goal), best) {
                        (Ok(route), Ok(best)) => drawing.judge_route(&route, best),
                        (route, best) => assert_eq!(route.err(), best.err(), "seed {seed}"),
                    }
                }
            }
            fields += router.fields.len();
        }
        assert!(fields > 30, "{fields}");
    }
}
