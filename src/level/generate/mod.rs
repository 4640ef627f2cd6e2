//! Seeded maps of any size, each with a convoy that can reach the King.

mod countryside;
mod noise;
mod valley;
mod walls;

use std::collections::VecDeque;

pub(crate) use valley::Valley;

use noise::Noise;

use super::{Convoy, Level, Map};
use crate::{
    dice::Dice,
    nav::{Cell, Navigator},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[cfg_attr(feature = "window", derive(strum::VariantArray))]
pub(crate) enum Kind {
    /// Single walls at random
    Scatter,
    /// Corridors with one way between any two places
    Maze,
    /// Rooms joined by doors
    Rooms,
    /// Winding caverns
    Caves,
    /// Blocks of buildings, with courtyards
    Town,
    /// Woods, lakes, marsh, sand, roads, one-way lanes and portals
    Countryside,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Recipe {
    pub kind: Kind,
    pub width: u32,
    pub height: u32,
    pub seed: u64,
    /// The share of cells that are walls, for [`Kind::Scatter`].
    pub density: f64,
}

impl Recipe {
    pub fn new(kind: Kind, width: u32, height: u32, seed: u64) -> Self {
        Self { kind, width, height, seed, density: 0.2 }
    }

    pub fn level(&self) -> Level {
        let dice = &mut Dice::new(self.seed);
        let mut level = Level::new(format!("{:?} {}", self.kind, self.seed), Map::filled(self.width, self.height, '.'));
        match self.kind {
            Kind::Scatter => walls::scatter(&mut level.map, dice, self.density),
            Kind::Maze => walls::maze(&mut level.map, dice),
            Kind::Rooms => walls::rooms(&mut level.map, dice),
            Kind::Caves => walls::caves(&mut level.map, dice),
            Kind::Town => walls::town(&mut level.map, dice),
            Kind::Countryside => countryside::grow(&mut level, dice),
        }
        let (depot, king) = far_ends(&mut level);
        Level { king: Some(king), convoys: vec![Convoy::at(depot)], ..level }
    }
}

/// The depot and the King: the top left of the largest open area, and the cell it reaches nearest the bottom right.
fn far_ends(level: &mut Level) -> (Cell, Cell) {
    let depot = first_of_largest_area(level).unwrap_or_else(|| {
        level.map.set(Cell::default(), '.');
        Cell::default()
    });
    let corner = Cell::new(level.map.width() as i32 - 1, level.map.height() as i32 - 1);
    let grid = level.grid();
    let king = match grid.nearest_reachable(depot, corner)[..] {
        [only] => only,
        ref tied => {
            let mut navigator = Navigator::new(grid);
            let costs = tied.iter().filter_map(|&cell| Some((navigator.route(depot, cell).ok()?.cost(), cell)));
            costs.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(depot, |cheapest| cheapest.1)
        }
    };
    (depot, king)
}

fn first_of_largest_area(level: &Level) -> Option<Cell> {
    let (legend, map) = (level.legend(), &level.map);
    let is_two_way = |&symbol: &char| {
        let ground = legend.ground(Some(symbol));
        ground.is_open() && ground.arrow().is_none()
    };
    let mut unvisited: Vec<_> = map.rows.iter().flatten().map(is_two_way).collect();
    let (width, height) = (map.width(), map.height());
    let mut take = |Cell { x, y }| {
        (x as u32) < width && (y as u32) < height && std::mem::take(&mut unvisited[(y * width as i32 + x) as usize])
    };
    let areas = map.cells().filter_map(|seed| {
        let mut queue = take(seed).then(|| VecDeque::from([seed]))?;
        let (mut size, mut first) = (0, seed);
        while let Some(cell) = queue.pop_front() {
            size += 1;
            first = std::cmp::min_by_key(first, cell, |cell| cell.x + cell.y);
            for (dx, dy) in [(0, -1), (1, 0), (0, 1), (-1, 0)] {
                let next = Cell::new(cell.x + dx, cell.y + dy);
                queue.extend(take(next).then_some(next));
            }
        }
        Some((size, first))
    });
    areas.max().map(|area| area.1)
}
