//! The land for a puzzle: a village, the King's court, and a web of lanes between them.

use super::Noise;
use crate::{
    dice::Dice,
    level::{Level, Look, Map, Terrain},
    nav::Cell,
};

const WIDTH: i32 = 28;
const HEIGHT: i32 = 13;
/// Lanes meet near these columns and rows. The first column is in the village, and the last in the court.
const COLUMNS: [i32; 5] = [3, 9, 14, 19, 24];
const ROWS: [i32; 3] = [2, 6, 10];
const WHEAT: char = 'w';

pub(crate) struct Valley {
    /// The map, its name and its King.
    pub level: Level,
    /// Places in the village, in no order.
    pub depots: Vec<Cell>,
    /// The places where lanes meet or end, away from the village and the court.
    pub clearings: Vec<Cell>,
}

impl Valley {
    pub fn new(dice: &mut Dice) -> Self {
        let is_hilly = dice.below(4) == 0;
        let mut map = Map::filled(WIDTH as u32, HEIGHT as u32, if is_hilly { 'M' } else { 'T' });
        // The column of junctions that has the river to its east, if there is a river.
        let bank = dice.pick(&[None, None, Some(COLUMNS[1]), Some(COLUMNS[2]), Some(COLUMNS[2])]).flatten();
        let junctions = COLUMNS.map(|x| {
            let may_move = bank.is_none() && x != COLUMNS[0] && x != COLUMNS[4];
            ROWS.map(|y| Cell::new(x + i32::from(may_move) * shake(dice), y + shake(dice)))
        });
        let king = lanes(&mut map, dice, &junctions);
        let mut depots = junctions[0].to_vec();
        dice.shuffle(&mut depots);
        let mut clearings: Vec<_> = junctions[1..4].as_flattened().to_vec();
        clearings.retain(|&cell| is_open(&map, cell));
        for &centre in &clearings {
            clear(&mut map, dice, centre, 1, '.');
        }
        bank.inspect(|&bank| river(&mut map, dice, bank + 2));
        scenery(&mut map, dice);
        marshes(&mut map, dice);
        for &centre in depots.iter().chain([&king]) {
            settle(&mut map, dice, centre);
        }

        let mut level = Level::new(name(dice, is_hilly, bank.is_some()), map);
        level.king = Some(king);
        level.terrain.insert(WHEAT, Terrain { cost: 1.5, look: Some(Look::Wheat), stony: false });
        let reached: Vec<_> = level.grid().spread(king).map(|found| found.0).collect();
        for cell in level.map.cells().filter(|cell| !reached.contains(cell)) {
            if is_open(&level.map, cell) {
                level.map.set(cell, 'T');
            }
        }
        clearings.retain(|cell| reached.contains(cell));
        Self { level, depots, clearings }
    }

    /// Builds a wall across a lane, with a gap at this cell for a gate. Returns false if the lane is too wide there.
    pub fn build_gateway(map: &mut Map, at: Cell) -> bool {
        let along = |(dx, dy): (i32, i32), steps: i32| Cell::new(at.x + dx * steps, at.y + dy * steps);
        let takes_wall = |map: &Map, cell| matches!(map.get(cell), Some('T' | 'M'));
        let is_across = |&way: &(i32, i32)| [-1, 1].iter().all(|&steps| takes_wall(map, along(way, steps)));
        let Some(way) = [(1, 0), (0, 1)].into_iter().find(is_across) else { return false };
        for cell in [-2, -1, 1, 2].map(|steps| along(way, steps)) {
            if takes_wall(map, cell) {
                map.set(cell, '#');
            }
        }
        true
    }
}

fn shake(dice: &mut Dice) -> i32 {
    dice.below(3) as i32 - 1
}

fn is_open(map: &Map, cell: Cell) -> bool {
    map.get(cell).is_some_and(|symbol| !"TMWH".contains(symbol))
}

fn name(dice: &mut Dice, is_hilly: bool, has_river: bool) -> String {
    let firsts = ["Alder", "Badger", "Bramble", "Crow", "Fox", "Hazel", "Heron", "Miller's", "Otter", "Raven", "Thorn"];
    let seconds = match (is_hilly, has_river) {
        (true, _) => ["Pass", "Crag", "Fell", "Gorge"],
        (false, true) => ["Ford", "Bridge", "Water", "Reach"],
        (false, false) => ["Wood", "Chase", "Hollow", "Cross"],
    };
    [dice.pick(&firsts), dice.pick(&seconds)].map(Option::unwrap_or_default).join(" ")
}

/// Turns the low parts of the wild into lakes, and its high parts from forest to mountain or from mountain to forest.
fn scenery(map: &mut Map, dice: &mut Dice) {
    let (height, before) = (Noise::new(map, dice, 5), map.clone());
    let new = |cell: Cell| match (before.get(cell)?, height.at(cell)) {
        ('T' | 'M', ..0.25) => Some('W'),
        ('T', 0.75..) => Some('M'),
        ('M', 0.7..) => Some('T'),
        _ => None,
    };
    for cell in before.cells() {
        // A patch of one or two cells would look like a speck of dirt.
        let is_in_patch = cell.with_neighbours().iter().filter(|&&near| new(near) == new(cell)).count() > 3;
        new(cell).filter(|_| is_in_patch).inspect(|&symbol| map.set(cell, symbol));
    }
}

/// A river from the top of the map to the bottom, with a bridge for each lane that crosses it.
fn river(map: &mut Map, dice: &mut Dice, west_side: i32) {
    let mut bend = 0;
    for y in 0..HEIGHT {
        bend = if y % 3 == 0 { shake(dice) } else { bend };
        for x in bend.min(0)..=bend.max(0) + 1 {
            let cell = Cell::new(west_side + x, y);
            match map.get(cell) {
                Some('T' | 'M') => map.set(cell, 'W'),
                _ if (0..=1).contains(&x) => map.set(cell, '+'),
                _ => {}
            }
        }
    }
}

/// Lays the high road, and lesser lanes between most other neighbouring junctions. Returns the high road's end.
fn lanes(map: &mut Map, dice: &mut Dice, junctions: &[[Cell; 3]; 5]) -> Cell {
    for column in 0..4 {
        for row in 0..3 {
            let from = junctions[column][row];
            let below = junctions[column].get(row + 1).filter(|_| column == 0 || dice.below(10) < 7);
            let beside = Some(&junctions[column + 1][row]).filter(|_| column < 3 && dice.below(10) < 8);
            for &to in below.into_iter().chain(beside) {
                let symbol = dice.pick(&['.', '.', '.', '.', '=', ':']).filter(|_| column > 0).unwrap_or('.');
                lane(map, dice, from, to, symbol);
            }
        }
    }
    let mut row = dice.below(3) as usize;
    for column in 0..4 {
        let next = if column == 0 { row } else { row.saturating_add_signed(shake(dice) as isize).min(2) };
        lane(map, dice, junctions[column][row], junctions[column][next], '=');
        lane(map, dice, junctions[column][next], junctions[column + 1][next], '=');
        row = next;
    }
    // The court has a second way in, so that no one lane is on every route.
    let (king, other) = (junctions[4][row], if row == 1 { 2 * dice.below(2) as usize } else { 1 });
    lane(map, dice, junctions[3][other], junctions[4][other], '.');
    lane(map, dice, junctions[4][other], king, '.');
    king
}

/// A lane with one kink, which is near an end so that a bridge is straight.
fn lane(map: &mut Map, dice: &mut Dice, from: Cell, to: Cell, symbol: char) {
    let is_level = (to.x - from.x).abs() > (to.y - from.y).abs();
    let middle = Cell::new(if dice.below(2) == 0 { from.x + 1 } else { to.x - 1 }, from.y.midpoint(to.y));
    let kink = [from, to].map(|end| if is_level { Cell::new(middle.x, end.y) } else { Cell::new(end.x, middle.y) });
    for &[one, other] in [from, kink[0], kink[1], to].array_windows() {
        for cell in Cell::rectangle(one, other) {
            if map.get(cell) != Some('=') {
                map.set(cell, symbol);
            }
        }
    }
}

/// Opens the wild ground round a cell, and leaves its edge ragged.
fn clear(map: &mut Map, dice: &mut Dice, centre: Cell, reach: i32, symbol: char) {
    let corner = |by: i32| Cell::new(centre.x + by, centre.y + by);
    for cell in Cell::rectangle(corner(-reach), corner(reach)) {
        let is_at_edge = (cell.x - centre.x).abs() + (cell.y - centre.y).abs() > reach;
        if matches!(map.get(cell), Some('T' | 'M')) && !(is_at_edge && dice.below(2) == 0) {
            map.set(cell, symbol);
        }
    }
}

/// Floods a few short stretches of lane.
fn marshes(map: &mut Map, dice: &mut Dice) {
    let is_narrow = |cell: &Cell| cell.with_neighbours().iter().filter(|&&near| is_open(map, near)).count() <= 4;
    let is_dry =
        |cell: &Cell| (COLUMNS[0] + 3..COLUMNS[4] - 1).contains(&cell.x) && matches!(map.get(*cell), Some('.' | '='));
    let mut sites: Vec<_> = map.cells().filter(is_dry).filter(is_narrow).collect();
    dice.shuffle(&mut sites);
    for &site in sites.iter().take(4) {
        map.set(site, '~');
        for near in site.with_neighbours().into_iter().step_by(2) {
            if matches!(map.get(near), Some('T' | 'M')) {
                map.set(near, 'W');
            }
        }
    }
}

/// A meadow with a house and a field, on the side that is nearer to the map's edge.
fn settle(map: &mut Map, dice: &mut Dice, centre: Cell) {
    let outward = if centre.x < WIDTH / 2 { -1 } else { 1 };
    clear(map, dice, centre, 2, '.');
    let (top, symbol) = (centre.y - dice.below(2) as i32, if outward < 0 && dice.below(3) == 0 { WHEAT } else { 'H' });
    for cell in Cell::rectangle(Cell::new(centre.x + 2 * outward, top), Cell::new(centre.x + 3 * outward, top + 1)) {
        map.set(cell, symbol);
    }
}
