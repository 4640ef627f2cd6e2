//! Maps of grass and walls.

use crate::{dice::Dice, level::Map, nav::Cell};

/// Makes walls of exactly the share `density` of the cells, each cell as likely as any other.
pub(super) fn scatter(map: &mut Map, dice: &mut Dice, density: f64) {
    let mut cells = map.width() * map.height();
    let mut walls = (f64::from(cells) * density).round() as u32;
    for cell in map.cells() {
        if dice.below(cells) < walls {
            map.set(cell, '#');
            walls -= 1;
        }
        cells -= 1;
    }
}

/// A depth-first maze whose junctions are the cells with two even coordinates.
pub(super) fn maze(map: &mut Map, dice: &mut Dice) {
    *map = Map::filled(map.width(), map.height(), '#');
    let mut trail = vec![Cell::default()];
    while let Some(&here) = trail.last() {
        map.set(here, '.');
        let beyond = [(2, 0), (0, 2), (-2, 0), (0, -2)].map(|(dx, dy)| Cell::new(here.x + dx, here.y + dy));
        let unvisited: Vec<_> = beyond.into_iter().filter(|&cell| map.get(cell) == Some('#')).collect();
        if let Some(next) = dice.pick(&unvisited) {
            map.set(Cell::new(here.x.midpoint(next.x), here.y.midpoint(next.y)), '.');
            trail.push(next);
        } else {
            trail.pop();
        }
    }
}

/// Rooms by recursive division. Walls lie on odd lines and doors on even ones, so no wall ever blocks a door.
pub(super) fn rooms(map: &mut Map, dice: &mut Dice) {
    const SMALLEST: i32 = 4;
    let mut spaces = vec![([0, 0], [map.width() as i32 - 1, map.height() as i32 - 1])];
    while let Some((low, high)) = spaces.pop() {
        let (across, along) = if high[0] - low[0] >= high[1] - low[1] { (0, 1) } else { (1, 0) };
        let slack = high[across] - low[across] - 2 * SMALLEST - 1;
        if slack < dice.below(6) as i32 {
            continue;
        }
        let wall = (low[across] + SMALLEST + dice.below(slack as u32 + 1) as i32) | 1;
        let cell = |at: i32| if across == 0 { Cell::new(wall, at) } else { Cell::new(at, wall) };
        (low[along]..=high[along]).for_each(|at| map.set(cell(at), '#'));
        let length = high[along] - low[along] + 1;
        for _ in 0..=length / 16 {
            map.set(cell((low[along] + dice.below(length as u32) as i32) & !1), '.');
        }
        let (mut first_high, mut second_low) = (high, low);
        (first_high[across], second_low[across]) = (wall - 1, wall + 1);
        spaces.extend([(low, first_high), (second_low, high)]);
    }
}

/// Noise, smoothed by letting each cell follow the majority around it.
pub(super) fn caves(map: &mut Map, dice: &mut Dice) {
    scatter(map, dice, 0.43);
    for _ in 0..4 {
        let before = map.clone();
        for cell in before.cells() {
            let walls = cell.with_neighbours().into_iter().filter(|&near| before.get(near) != Some('.')).count();
            map.set(cell, if walls >= 5 { '#' } else { '.' });
        }
    }
}

/// Blocks of buildings of all sizes, with squares between them and courtyards inside the largest.
pub(super) fn town(map: &mut Map, dice: &mut Dice) {
    let largest = (map.width().max(map.height()) / 4).clamp(1, 60);
    for _ in 0..map.width() * map.height() / (largest * largest) {
        let (corner, mut side) = (dice.cell(map), || dice.below(largest) as i32);
        let far = Cell::new(corner.x + side(), corner.y + side());
        Cell::rectangle(corner, far).for_each(|cell| map.set(cell, '#'));
        if (far.x - corner.x).min(far.y - corner.y) > 30 {
            Cell::rectangle(Cell::new(corner.x + 12, corner.y + 12), Cell::new(far.x - 12, far.y - 12))
                .for_each(|cell| map.set(cell, '.'));
        }
    }
}
