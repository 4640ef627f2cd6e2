//! The heuristics that tutorials offer, each scaled by the map's cheapest ground.

use std::f64::consts::SQRT_2;

use strum::{EnumMessage, IntoStaticStr, VariantArray};

use crate::nav::{Algorithm, Cell, Cost, Directions, Estimate, Grid, Movement, cost, search::estimate::End};

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumMessage, IntoStaticStr, VariantArray)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Heuristic {
    /// Octile, or Manhattan in four directions, by way of any portals
    Distance,
    /// The game's: distance and landmarks
    Engine,
    Zero,
    Manhattan,
    Chebyshev,
    Octile,
    Euclidean,
    SquaredEuclidean,
    /// The mean of Manhattan and Euclidean
    Blend,
    /// Octile, with a penalty on cells that are walled on two or more sides
    DeadEnds,
}

impl Heuristic {
    pub(super) fn never_overestimates(self, grid: &Grid) -> bool {
        let has_portals = grid.hops().next().is_some();
        match self {
            Self::Distance | Self::Engine | Self::Zero => true,
            Self::Chebyshev | Self::Octile | Self::Euclidean => !has_portals,
            Self::Manhattan | Self::Blend => !has_portals && grid.movement() == Movement::Four,
            Self::SquaredEuclidean | Self::DeadEnds => false,
        }
    }
}

/// One heuristic, aimed at one cell.
#[derive(Clone, Default)]
pub(super) enum Aimed {
    #[default]
    Zero,
    Exact(Box<Estimate>),
    Textbook {
        heuristic: Heuristic,
        target: Cell,
        tile: f64,
    },
}

impl Aimed {
    /// `backwards` is for a search that runs against the way that the route will be walked.
    pub fn new(grid: &Grid, heuristic: Heuristic, target: Cell, backwards: bool) -> Self {
        let exact = |estimate| Self::Exact(Box::new(estimate));
        match (heuristic, backwards) {
            (Heuristic::Zero, _) => Self::Zero,
            (Heuristic::Engine, false) => exact(Estimate::to(grid, target)),
            (Heuristic::Engine, true) => exact(Estimate::from(grid, target)),
            (Heuristic::Distance, false) => exact(Estimate::for_search(grid, Algorithm::AStar, target)),
            (Heuristic::Distance, true) => exact(Estimate::by_distance(grid, target, End::Start)),
            _ => Self::Textbook { heuristic, target, tile: 2.0 * grid.cheapest_half_tile() as f64 },
        }
    }

    pub fn at(&self, grid: &Grid, cell: Cell) -> Cost {
        let (heuristic, target, tile) = match self {
            Self::Zero => return 0,
            Self::Exact(estimate) => return estimate.at(grid, cell),
            Self::Textbook { heuristic, target, tile } => (heuristic, target, tile),
        };
        let (dx, dy) = (f64::from(cell.x.abs_diff(target.x)), f64::from(cell.y.abs_diff(target.y)));
        let (squared, octile) = (dx * dx + dy * dy, dx.max(dy) + (SQRT_2 - 1.0) * dx.min(dy));
        let tiles = match heuristic {
            Heuristic::Manhattan => dx + dy,
            Heuristic::Chebyshev => dx.max(dy),
            Heuristic::Euclidean => squared.sqrt(),
            Heuristic::SquaredEuclidean => squared,
            Heuristic::Blend => f64::midpoint(dx + dy, squared.sqrt()),
            Heuristic::DeadEnds if cell != *target => {
                let walled_sides = grid.walls_around(grid.layout().id(cell)).and(Directions::STRAIGHT).0.count_ones();
                octile + 2.0 * f64::from(walled_sides.saturating_sub(1))
            }
            _ => octile,
        };
        (tiles * tile) as Cost
    }
}

/// What an algorithm's heuristic says of each cell on the map, for a search to `goal`.
pub(crate) fn estimates(grid: &Grid, algorithm: Algorithm, goal: Cell) -> impl Fn(Cell) -> f64 {
    let estimate = Estimate::for_search(grid, algorithm, goal);
    move |cell| cost::to_tiles(estimate.at(grid, cell))
}
