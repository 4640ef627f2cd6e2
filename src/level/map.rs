use serde::{Deserialize, Deserializer, de::Error};

use super::bounded::at_most;
use crate::{
    dice::Dice,
    nav::{Cell, Grid},
};

pub(super) const MAX_SIDE: usize = Grid::MAX_SIDE as usize;

/// Rows of symbols, top first. They are all one length once the level has passed its checks.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Map {
    pub rows: Vec<Vec<char>>,
}

impl Dice {
    pub fn cell(&mut self, map: &Map) -> Cell {
        Cell::new(self.below(map.width()) as i32, self.below(map.height()) as i32)
    }
}

impl Map {
    pub fn filled(width: u32, height: u32, symbol: char) -> Self {
        Self { rows: vec![vec![symbol; width as usize]; height as usize] }
    }

    pub fn width(&self) -> u32 {
        self.rows.first().map_or(0, Vec::len) as u32
    }

    pub fn height(&self) -> u32 {
        self.rows.len() as u32
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell> + use<> {
        Cell::rectangle(Cell::new(0, 0), Cell::new(self.width() as i32 - 1, self.height() as i32 - 1))
    }

    /// The symbol at `cell`, if that is on the map.
    pub fn get(&self, cell: Cell) -> Option<char> {
        self.rows.get(cell.y as usize)?.get(cell.x as usize).copied()
    }

    /// Sets the symbol at `cell`. Does nothing off the map.
    pub fn set(&mut self, cell: Cell, symbol: char) {
        if let Some(place) = self.rows.get_mut(cell.y as usize).and_then(|row| row.get_mut(cell.x as usize)) {
            *place = symbol;
        }
    }
}

/// The symbols of one row, unless there are too many.
pub(super) fn row(text: &str) -> Result<Vec<char>, String> {
    let symbols: Vec<_> = text.chars().take(MAX_SIDE + 1).collect();
    if symbols.len() > MAX_SIDE {
        return Err(format!("this row is longer than the limit of {MAX_SIDE} cells"));
    }
    Ok(symbols)
}

impl<'de> Deserialize<'de> for Map {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Row(Vec<char>);

        impl<'de> Deserialize<'de> for Row {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                row(&String::deserialize(deserializer)?).map(Self).map_err(D::Error::custom)
            }
        }

        Ok(Self { rows: at_most::<MAX_SIDE, _, Row>(deserializer)?.into_iter().map(|row| row.0).collect() })
    }
}
