//! The movement rules written plainly, on the `pathfinding` crate's Dijkstra, and random maps to
//! hold the real thing to them.

use std::collections::HashMap;

use glam::Vec2;
use pathfinding::prelude::dijkstra_all;
use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_pcg::Pcg32;

use super::{Arrow, CLEARANCE, Cell, Grid, Ground, Line, Movement, NoRoute, Portal, Route, Waypoint};

/// Walls, every cost from the least to the most, and arrows.
pub const MIXED: &str = "####=:~fg<>^v";

pub fn ground(symbol: char) -> Ground {
    let costing = |cost| Ground::with_cost(cost).unwrap();
    match symbol {
        '#' => Ground::WALL,
        '=' => costing(0.5),
        ':' => costing(2.0),
        '~' => costing(4.0),
        'f' => costing(0.1),
        'g' => costing(100.0),
        _ => "^>v<".find(symbol).map_or(Ground::GRASS, |arrow| Ground::GRASS.one_way(Arrow::ALL[arrow])),
    }
}

#[derive(Clone)]
pub struct Drawing {
    pub rows: Vec<Vec<char>>,
    pub movement: Movement,
    pub portals: Vec<Portal>,
    /// Counted in costs, and left out of [`Self::grid`].
    pub penalties: HashMap<Cell, f64>,
}

impl Drawing {
    /// Rows are split by `/`, and letters other than those of [`MIXED`] are grass.
    pub fn drawn(picture: &str) -> Self {
        let rows = picture.split('/').map(|row| row.chars().collect()).collect();
        Self { rows, movement: Movement::Eight, portals: Vec::new(), penalties: HashMap::new() }
    }

    pub fn open(width: usize, height: usize) -> Self {
        Self::drawn(&vec![".".repeat(width); height].join("/"))
    }

    pub fn random(seed: u64, symbols: &str, portals: usize) -> (Self, Pcg32) {
        let mut rng = Pcg32::seed_from_u64(seed);
        // Some sides straddle 64, where scans change words.
        let (long, short) = (*[1, 5, 12, 20, 62, 63, 70].choose(&mut rng).unwrap(), rng.random_range(2..12));
        let mut drawing = if rng.random() { Self::open(long, short) } else { Self::open(short, long) };
        drawing.movement = if rng.random_ratio(1, 3) { Movement::Four } else { Movement::Eight };
        let patch = *[1, 1, 3, 5].choose(&mut rng).unwrap();
        let patches = long * short * rng.random_range(3..40) / 100 / patch as usize;
        drawing.scatter(&mut rng, symbols, patches, patch);
        drawing.add_portals(&mut rng, portals);
        (drawing, rng)
    }

    pub fn scatter(&mut self, rng: &mut Pcg32, symbols: &str, patches: usize, side: i32) {
        for _ in 0..patches {
            let (corner, symbol) = (self.any_cell(rng), any_symbol(rng, symbols));
            let far = Cell::new(corner.x + rng.random_range(0..side), corner.y + rng.random_range(0..side));
            Cell::rectangle(corner, far).for_each(|cell| self.set(cell, symbol));
        }
    }

    pub fn add_portals(&mut self, rng: &mut Pcg32, count: usize) {
        for _ in 0..count {
            let portal =
                Portal::new(self.any_cell(rng), self.any_cell(rng)).costing(*[0.0, 1.0, 7.5].choose(rng).unwrap());
            self.portals.push(if rng.random() { portal.two_way() } else { portal });
        }
    }

    pub fn any_cell(&self, rng: &mut Pcg32) -> Cell {
        Cell::new(rng.random_range(0..self.rows[0].len() as i32), rng.random_range(0..self.rows.len() as i32))
    }

    pub fn find(&self, symbol: char) -> Cell {
        let in_row =
            |(y, row): (usize, &Vec<char>)| Some(Cell::new(row.iter().position(|&s| s == symbol)? as i32, y as i32));
        self.rows.iter().enumerate().find_map(in_row).unwrap()
    }

    pub fn set(&mut self, cell: Cell, symbol: char) {
        if let Some(place) = self.rows.get_mut(cell.y as usize).and_then(|row| row.get_mut(cell.x as usize)) {
            *place = symbol;
        }
    }

    pub fn ground(&self, cell: Cell) -> Ground {
        self.rows.get(cell.y as usize).and_then(|row| row.get(cell.x as usize)).map_or(Ground::WALL, |&s| ground(s))
    }

    fn cost(&self, cell: Cell) -> Option<f64> {
        Some((self.ground(cell).cost()? + self.penalties.get(&cell).unwrap_or(&0.0)).min(100.0))
    }

    pub fn grid(&self) -> Grid {
        let builder = Grid::builder(self.rows[0].len() as u32, self.rows.len() as u32);
        builder.movement(self.movement).portals(self.portals.clone()).build(|cell| self.ground(cell)).unwrap()
    }

    pub fn is_against_arrow(&self, cell: Cell, motion: Vec2) -> bool {
        self.ground(cell).arrow().is_some_and(|arrow| arrow.vector().dot(motion) < -1e-4)
    }

    fn hops(&self, from: Cell) -> Vec<(Cell, f64)> {
        let awake = self.portals.iter().filter(|p| self.ground(p.from).is_open() && self.ground(p.to).is_open());
        let ways = awake.flat_map(|p| [(p.from == from, p.to, p.cost), (p.two_way && p.to == from, p.from, p.cost)]);
        ways.filter(|way| way.0).map(|(_, to, cost)| (to, cost)).collect()
    }

    pub fn moves(&self, from: Cell) -> Vec<(Cell, f64)> {
        let steps = from.with_neighbours().into_iter().take(8).filter_map(|to| {
            let motion = to.centre() - from.centre();
            let beside_open =
                [Cell::new(from.x, to.y), Cell::new(to.x, from.y)].iter().all(|&c| self.ground(c).is_open());
            let exists = self.movement == Movement::Eight || to.x == from.x || to.y == from.y;
            let legal =
                exists && beside_open && !self.is_against_arrow(from, motion) && !self.is_against_arrow(to, motion);
            let mean = f64::midpoint(self.cost(from)?, self.cost(to)?);
            legal.then(|| (to, motion.as_dvec2().length() * mean))
        });
        steps.chain(self.hops(from)).collect()
    }

    /// The cost of every cell that can be reached from an open `start`.
    pub fn costs_from(&self, start: Cell) -> Vec<(Cell, f64)> {
        let billionths =
            |cell: &Cell| self.moves(*cell).into_iter().map(|(to, cost)| (to, (cost * 1e9).round() as u64));
        let others = dijkstra_all(&start, billionths).into_iter().map(|(cell, (_, cost))| (cell, cost as f64 / 1e9));
        others.chain([(start, 0.0)]).collect()
    }

    pub fn cheapest(&self, start: Cell, goal: Cell) -> Result<f64, NoRoute> {
        self.ground(start).cost().ok_or(NoRoute::BlockedStart)?;
        self.ground(goal).cost().ok_or(NoRoute::BlockedGoal)?;
        self.costs_from(start)
            .into_iter()
            .find(|found| found.0 == goal)
            .map(|found| found.1)
            .ok_or(NoRoute::Unreachable)
    }

    /// Panics unless `route` is legal and costs `best`, as stated and as walked.
    pub fn judge_route(&self, route: &Route, best: f64) {
        assert_close(route.cost(), best);
        assert_close(self.walk(route), best);
    }

    /// Panics unless `route` is legal. Returns the least that its cells could cost.
    pub fn walk(&self, route: &Route) -> f64 {
        let cells: Vec<_> = route.cells().collect();
        assert_eq!((cells[0], cells[cells.len() - 1]), (route.start(), route.goal()));
        cells.windows(2).map(|pair| cheapest_to(self.moves(pair[0]), pair[1])).sum()
    }

    /// Panics unless `line` is legal. Returns its cost, measured by sampling.
    pub fn judge_line(&self, line: &Line) -> f64 {
        self.judge_waypoints(line.waypoints())
    }

    pub fn judge_waypoints(&self, waypoints: &[Waypoint]) -> f64 {
        let mut total = 0.0;
        for pair in waypoints.windows(2) {
            let (from, to) = (pair[0].point, pair[1].point);
            if pair[1].hop {
                total += cheapest_to(self.hops(Cell::containing(from)), Cell::containing(to));
                continue;
            }
            let samples = (from.distance(to) * 40.0) as usize + 8;
            // An irrational offset keeps samples off the corners that a line may touch.
            for point in (0..samples).map(|i| from.lerp(to, (i as f32 + 0.414_213) / samples as f32)) {
                let cell = Cell::containing(point);
                let too_near = |wall: &Cell| !self.ground(*wall).is_open() && wall.gap_to(point) < CLEARANCE - 1e-5;
                assert_eq!(cell.with_neighbours().into_iter().find(too_near), None, "at {point}");
                assert!(!self.is_against_arrow(cell, to - from), "against the arrow at {point}");
                total += self.cost(cell).unwrap() * f64::from(from.distance(to)) / samples as f64;
            }
        }
        total
    }
}

pub fn any_symbol(rng: &mut Pcg32, symbols: &str) -> char {
    char::from(*symbols.as_bytes().choose(rng).unwrap())
}

fn cheapest_to(moves: Vec<(Cell, f64)>, to: Cell) -> f64 {
    moves.into_iter().filter(|way| way.0 == to).map(|way| way.1).reduce(f64::min).expect("a legal move")
}

#[track_caller]
pub fn assert_close(actual: f64, expected: f64) {
    assert!((actual - expected).abs() <= expected * 1e-5 + 1e-9, "{actual} should be {expected}");
}
