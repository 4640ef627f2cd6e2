//! In a binary of its own, since counting allocations replaces the allocator.

use escort::nav::{Cell, Grid, Ground, Navigator, Request, Source};

#[test]
fn a_cache_hit_allocates_nothing_from_anywhere_on_the_route() {
    let ground = |cell: Cell| if cell.x == 20 && cell.y > 3 { Ground::WALL } else { Ground::GRASS };
    let mut navigator = Navigator::new(Grid::builder(40, 40).build(ground).unwrap());
    let (goal, mut cells) = (Cell::new(38, 30), Vec::new());
    let search = allocation_counter::measure(|| cells.extend(navigator.route(Cell::new(1, 35), goal).unwrap().cells()));
    assert!(search.count_total > 0);

    // The last two are answered by the map alone.
    for &start in &cells[..cells.len() - 2] {
        let hit = allocation_counter::measure(|| {
            assert_eq!(navigator.answer(&Request::new(start, goal)).source, Source::Cache);
        });
        assert_eq!(hit.count_total, 0, "from {start}");
    }
}
