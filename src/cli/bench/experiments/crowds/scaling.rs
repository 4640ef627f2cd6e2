//! Jobs that could grow faster than their size, each at one size and at ten times that.

use bevy::prelude::*;

use super::{SPEED, Table, world::CrowdWorld};
use crate::{
    dice::Dice,
    level::generate::{Kind, Recipe},
    nav::{self, Cell, Destination, Grid, Ground},
    plugin::{Agent, MapPortal, OnMap, Penalty, Position, Solid, Target},
};

const TICKS: u32 = 60;
/// On maps with portals, a wall comes or goes this often, in ticks.
const BETWEEN_EDITS: u32 = 10;

pub(in crate::cli::bench) fn scaling(seed: u64) -> Table {
    let columns = [("size", 0), ("in all, ms", 1), ("longest tick", 2)];
    let mut table = Table::new(format!("Scaling: the first {TICKS} ticks"), &columns);
    let jobs: [(&str, u32, fn(u64, u32) -> Vec<f64>); 7] = [
        ("portals between two maps", 10, |seed, count| stairs(seed, 64, 2, count)),
        ("storeys", 4, |seed, count| stairs(seed, 32, count, 2)),
        ("solid agents on one cell", 300, pile),
        ("agents that carry penalties", 100, carriers),
        ("agents that spread out", 1000, |seed, count| group(seed, count, Target::spread_out)),
        ("agents that march", 1000, |seed, count| group(seed, count, Target::together)),
        ("cells of a new kind's grid", 100_000, new_kind),
    ];
    for (name, size, job) in jobs {
        for size in [size, 10 * size] {
            let ticks = job(seed, size);
            table.row(name, &[size.into(), ticks.iter().sum(), ticks.into_iter().fold(0.0, f64::max)]);
        }
    }
    table
}

/// A map with scattered walls, and a source of cells that no wall parts.
fn scatter(seed: u64, side: u32) -> (Grid, impl FnMut() -> Cell) {
    let grid = Recipe { density: 0.1, ..Recipe::new(Kind::Scatter, side, side, seed) }.level().grid();
    let mainland = grid.cell_of_largest_region().into_iter().flat_map(|cell| grid.spread(cell));
    let (cells, mut dice) = (mainland.map(|found| found.0).collect::<Vec<_>>(), Dice::new(seed));
    (grid, move || dice.pick(&cells).unwrap_or_default())
}

fn settled(grid: &Grid) -> CrowdWorld {
    let mut world = CrowdWorld::new(grid);
    world.settle();
    world
}

fn walker(cell: Cell) -> impl Bundle {
    (Agent::with_speed(SPEED), Position::at(cell))
}

fn play(mut world: CrowdWorld) -> Vec<f64> {
    (0..TICKS).map(|_| world.timed_tick()).collect()
}

/// One agent climbs through all the maps, each of which has this many portals to the next.
fn stairs(seed: u64, side: u32, maps: u32, portals: u32) -> Vec<f64> {
    let (grid, mut any_cell) = scatter(seed, side);
    let mut world = CrowdWorld::new(&grid);
    let tilemaps: Vec<_> = [world.tilemap].into_iter().chain((1..maps).map(|_| world.add_map(&grid))).collect();
    (0..TICKS).for_each(|_| world.tick());
    for &[below, above] in tilemaps.array_windows() {
        (0..portals).for_each(|_| _ = world.spawn(MapPortal::new((below, any_cell()), (above, any_cell())).two_way()));
    }
    let target = Target::cell(tilemaps[tilemaps.len() - 1], any_cell());
    world.spawn((walker(any_cell()), OnMap(world.tilemap), target));
    let tick = |tick| {
        if tick % BETWEEN_EDITS == BETWEEN_EDITS - 1 {
            world.set(any_cell(), Ground::WALL);
        }
        world.timed_tick()
    };
    (0..TICKS).map(tick).collect()
}

fn pile(seed: u64, count: u32) -> Vec<f64> {
    let (grid, mut any_cell) = scatter(seed, 128);
    let (mut world, cell) = (settled(&grid), any_cell());
    (0..count).for_each(|_| _ = world.spawn((walker(cell), Solid::default())));
    play(world)
}

fn carriers(seed: u64, count: u32) -> Vec<f64> {
    let (grid, mut any_cell) = scatter(seed, 128);
    let mut world = settled(&grid);
    for _ in 0..count {
        world.spawn((walker(any_cell()), Destination::new(any_cell()), Penalty::circle(2.0, 2.0)));
    }
    play(world)
}

fn group(seed: u64, count: u32, manner: fn(Target) -> Target) -> Vec<f64> {
    let (grid, mut any_cell) = scatter(seed, 256);
    let mut world = CrowdWorld::new(&grid);
    grid.spread(any_cell()).take(count as usize).for_each(|found| world.add(found.0, SPEED));
    world.settle();
    let target = manner(Target::cell(world.tilemap, any_cell()));
    (0..count as usize).for_each(|agent| world.insert(agent, target));
    play(world)
}

/// The first wagon appears on a map of this many cells.
fn new_kind(seed: u64, cells: u32) -> Vec<f64> {
    let (grid, mut any_cell) = scatter(seed, cells.isqrt());
    let mut world = settled(&grid);
    world.spawn((walker(any_cell()), nav::Kind::sized(2).unwrap_or_default(), Destination::new(any_cell())));
    play(world)
}
