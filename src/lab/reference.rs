//! The `pathfinding` crate on our rules: a judge of routes, and a yardstick for speed.

use pathfinding::prelude::{astar, dijkstra};

use crate::nav::{Algorithm, Cell, Estimate, Grid, Movement, Route, cost, grid::CellId};

/// The cost of the cheapest route, from the ground alone and none of the grid's tables.
pub(crate) fn cheapest(grid: &Grid, start: Cell, goal: Cell) -> Option<f64> {
    grid.ground(goal).cost().and_then(|_| cheapest_to_any(grid, start, |cell| cell == goal))
}

pub(crate) fn cheapest_to_any(grid: &Grid, start: Cell, is_goal: impl Fn(Cell) -> bool) -> Option<f64> {
    const PRECISION: f64 = 1e9;
    let moves = |&from: &Cell| {
        let step = move |to: Cell| {
            let motion = to.centre() - from.centre();
            let against = |cell| grid.ground(cell).arrow().is_some_and(|arrow| arrow.vector().dot(motion) < 0.0);
            let beside = [Cell::new(from.x, to.y), Cell::new(to.x, from.y)];
            let fits = (grid.movement() == Movement::Eight || beside.contains(&to))
                && beside.iter().all(|&cell| grid.ground(cell).is_open());
            let mean = f64::midpoint(grid.ground(from).cost()?, grid.ground(to).cost()?);
            (fits && !against(from) && !against(to)).then(|| (to, motion.as_dvec2().length() * mean))
        };
        let hops =
            grid.hops_from(grid.layout().id(from)).map(|hop| (grid.layout().cell(hop.exit), cost::to_tiles(hop.cost)));
        from.with_neighbours()
            .into_iter()
            .take(8)
            .filter_map(step)
            .chain(hops)
            .map(|(to, cost)| (to, (cost * PRECISION).round() as u64))
    };
    grid.ground(start).cost()?;
    dijkstra(&start, moves, |&cell| is_goal(cell)).map(|found| found.1 as f64 / PRECISION)
}

/// How much dearer `route` is than the cheapest between its ends, beyond rounding.
pub(crate) fn excess(grid: &Grid, route: &Route) -> Option<f64> {
    let best = cheapest(grid, route.start(), route.goal())?;
    is_dearer(route.cost(), best).then(|| route.cost() - best)
}

pub(crate) fn is_dearer(cost: f64, best: f64) -> bool {
    cost - best > best * 1e-5 + 1e-9
}

/// The `pathfinding` crate's A* on any ground, with our steps and distance heuristic. Returns the cost and the
/// nodes expanded.
pub(crate) fn a_star(grid: &Grid, start: Cell, goal: Cell) -> (Option<f64>, u64) {
    let (layout, estimate, mut expanded) = (grid.layout(), Estimate::for_search(grid, Algorithm::AStar, goal), 0);
    let moves = |&id: &CellId| {
        expanded += 1;
        let steps = grid
            .steps_from(id)
            .iter()
            .map(move |way| (layout.step(id, way), grid.span_cost(id, layout.step(id, way), way, 1)));
        steps.chain(grid.hops_from(id).map(|hop| (hop.exit, hop.cost)))
    };
    let end = layout.id(goal);
    let found = astar(&layout.id(start), moves, |&id| estimate.at(grid, layout.cell(id)), |&id| id == end);
    (found.map(|found| cost::to_tiles(found.1)), expanded)
}

/// The `pathfinding` crate's A*, set up for a map of grass and walls: `u32` ids on a padded grid, integer
/// costs, the octile heuristic, and no allocation for successors.
pub(crate) struct Baseline {
    open: Vec<bool>,
    stride: u32,
}

impl Baseline {
    const STRAIGHT: u32 = 13_860;
    const DIAGONAL: u32 = 19_601;

    /// A map of this size that is all walls.
    pub fn new(width: u32, height: u32) -> Self {
        Self { open: vec![false; ((width + 2) * (height + 2)) as usize], stride: width + 2 }
    }

    fn id(&self, cell: Cell) -> u32 {
        (cell.y as u32 + 1) * self.stride + cell.x as u32 + 1
    }

    pub fn set(&mut self, cell: Cell, open: bool) {
        let id = self.id(cell);
        self.open[id as usize] = open;
    }

    pub fn memory(&self) -> usize {
        self.open.len()
    }

    /// Returns the cost and the nodes expanded.
    pub fn search(&self, start: Cell, goal: Cell) -> (Option<f64>, u64) {
        let (start, end, row, mut expanded) = (self.id(start), self.id(goal), self.stride, 0);
        if !self.open[start as usize] || !self.open[end as usize] {
            return (None, 0);
        }
        let moves = |&id: &u32| {
            expanded += 1;
            let is_open = |id: u32| self.open[id as usize];
            let (mut found, mut count) = ([(0, 0_u64); 8], 0);
            let mut add = |next: u32, cost: u32| {
                found[count] = (next, cost.into());
                count += 1;
            };
            [id - row, id + row, id - 1, id + 1]
                .into_iter()
                .filter(|&next| is_open(next))
                .for_each(|next| add(next, Self::STRAIGHT));
            for (vertical, horizontal) in
                [(id - row, id - 1), (id - row, id + 1), (id + row, id - 1), (id + row, id + 1)]
            {
                if is_open(vertical) && is_open(horizontal) && is_open(vertical + horizontal - id) {
                    add(vertical + horizontal - id, Self::DIAGONAL);
                }
            }
            found.into_iter().take(count)
        };
        let (goal_x, goal_y) = (end % row, end / row);
        let octile = |&id: &u32| {
            let (dx, dy) = ((id % row).abs_diff(goal_x), (id / row).abs_diff(goal_y));
            u64::from(dx.max(dy) * Self::STRAIGHT + dx.min(dy) * (Self::DIAGONAL - Self::STRAIGHT))
        };
        let found = astar(&start, moves, octile, |&id| id == end);
        (found.map(|found| found.1 as f64 / f64::from(Self::STRAIGHT)), expanded)
    }
}
