//! Lays a campaign out as a road that winds up a map, a row to a chapter.

use crate::{
    dice::Dice,
    level::{Level, Look, Map, Terrain},
    nav::Cell,
    view::play::{Campaigns, LevelId},
};

pub(super) const WIDTH: i32 = 58;
const ROW_HEIGHT: i32 = 5;
const MOST_ROWS: usize = 5;
const MOST_IN_ROW: usize = 11;
/// The columns of a row's first and last level.
const ENDS: [i32; 2] = [4, WIDTH - 7];
/// What lies beside the road in each row.
const SCENERY: [&str; MOST_ROWS] = ["TTTwH", "WWWT~", "TT~TT", "MMTMW", "HwHTw"];

/// One stretch of the road: a chapter, or a part of a long one.
pub(super) struct Row {
    pub title: String,
    /// Each level, and where it stands.
    pub stops: Vec<(LevelId, Cell)>,
    pub y: i32,
    pub runs_east: bool,
}

/// The shown campaign's rows, a page at a time, each from the bottom of its map to the top.
pub(super) fn pages(campaigns: &Campaigns) -> Vec<Vec<Row>> {
    let (mut levels, mut stretches) = (campaigns.levels(campaigns.shown), Vec::new());
    for chapter in &campaigns.all[campaigns.shown].chapters {
        for part in chapter.levels.chunks(MOST_IN_ROW) {
            stretches.push((format!("{:.28}", chapter.title), levels.by_ref().take(part.len()).collect::<Vec<_>>()));
        }
    }
    let page = |page: &[(String, Vec<LevelId>)]| {
        let row = |(index, (title, levels)): (usize, &(String, Vec<LevelId>))| {
            let (y, runs_east) = ((page.len() - index) as i32 * ROW_HEIGHT - 2, index.is_multiple_of(2));
            let stop = |(slot, &level): (i32, &LevelId)| {
                let along = ENDS[0] + slot * (ENDS[1] - ENDS[0]) / (levels.len() as i32 - 1).max(1);
                let x = if runs_east { along } else { WIDTH - 1 - along };
                (level, Cell::new(x, if campaigns.is_side_road(level) { y - 2 } else { y }))
            };
            Row { title: title.clone(), stops: (0..).zip(levels).map(stop).collect(), y, runs_east }
        };
        page.iter().enumerate().map(row).collect()
    };
    stretches.chunks(MOST_ROWS).map(page).collect()
}

impl Row {
    /// Where the row's road ends.
    pub fn end(&self) -> Cell {
        Cell::new(if self.runs_east { WIDTH - 2 } else { 1 }, self.y)
    }
}

/// The land that a page's road runs through. The road is paved as far as the last level that `is_reached`.
pub(super) fn land(rows: &[Row], is_reached: impl Fn(LevelId) -> bool) -> Level {
    let mut map = Map::filled(WIDTH as u32, (rows.len() as i32 * ROW_HEIGHT) as u32, '.');
    let mut fill = |one, other, symbol| Cell::rectangle(one, other).for_each(|cell| map.set(cell, symbol));
    let mut dice = Dice::new(3);
    for (row, scenery) in rows.iter().zip(SCENERY) {
        let mut x = 0;
        while x < WIDTH {
            let symbol = dice.pick(&scenery.chars().collect::<Vec<_>>()).unwrap_or('T');
            let width = if symbol == 'H' { 2 } else { 3 + dice.below(5) as i32 };
            let top = row.y - 3 - i32::from(symbol != 'H' && dice.below(3) == 0);
            fill(Cell::new(x, top), Cell::new(x + width - 1, row.y - 2), symbol);
            x += width + i32::from(symbol == 'H' || dice.below(3) == 0);
        }
    }
    let surface = |level| if is_reached(level) { '=' } else { ':' };
    let mut from = Cell::new(0, rows.first().map_or(0, |row| row.y));
    for row in rows {
        for &(level, at) in &row.stops {
            let on_road = Cell::new(at.x, row.y);
            for &[one, other] in [from, Cell::new(from.x, row.y), on_road].array_windows() {
                fill(one, other, surface(level));
            }
            if at != on_road {
                fill(Cell::new(at.x - 2, at.y - 1), Cell::new(at.x + 2, at.y + 1), '.');
                fill(on_road, at, ':');
                fill(on_road, on_road, surface(level));
            }
            from = on_road;
        }
        let last = row.stops.last().map(|stop| LevelId { index: stop.0.index + 1, ..stop.0 });
        fill(std::mem::replace(&mut from, row.end()), row.end(), last.map_or(':', surface));
    }
    let mut level = Level::new("", map);
    level.terrain.insert('w', Terrain { cost: 1.5, look: Some(Look::Wheat), stony: false });
    level
}
