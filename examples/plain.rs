//! Routes with no Bevy: `cargo run --example plain --no-default-features`.

use escort::nav::{Cell, Grid, Ground, Line, Navigator};

const MAP: [&str; 4] = [
    "..~~~...", //
    "..~#~...", "...#....", "========",
];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (road, marsh) = Ground::with_cost(0.5).zip(Ground::with_cost(4.0)).ok_or("a cost is out of range")?;
    let grid = Grid::builder(8, 4).build(|cell| match MAP[cell.y as usize].as_bytes()[cell.x as usize] {
        b'#' => Ground::WALL,
        b'=' => road,
        b'~' => marsh,
        _ => Ground::GRASS,
    })?;
    let mut navigator = Navigator::new(grid);
    let (start, goal) = (Cell::new(0, 0), Cell::new(7, 0));

    let route = navigator.route(start, goal)?;
    println!("by the road: cost {:.2} over {} cells", route.cost(), route.cells().count());
    println!("smoothed: cost {:.2}", Line::new(navigator.grid(), &route).cost());

    navigator.set(Cell::new(3, 3), Ground::WALL);
    println!("through the marsh: cost {:.2}", navigator.route(start, goal)?.cost());

    navigator.set(Cell::new(3, 0), Ground::WALL);
    if let Err(reason) = navigator.route(start, goal) {
        println!("walled off: {reason}");
    }
    Ok(())
}
