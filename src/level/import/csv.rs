//! Rows of numbers, as Tiled, LDtk and spreadsheets export them.

use super::{EMPTY, Layer, Layers};
use crate::level::{Message, map::MAX_SIDE};

pub(super) fn read(text: &str) -> Result<Layers, Message> {
    let lines: Vec<_> = text.lines().filter(|line| !line.trim().is_empty()).take(MAX_SIDE + 1).collect();
    // LDtk ends a row with a comma, on some rows or on all.
    let cells = |line| str::trim_end(line).split_terminator([',', ';', '\t']).take(MAX_SIDE + 1);
    let width = lines.iter().map(|line| cells(line).count()).max().unwrap_or(0);
    let mut layers = Layers::new(width as i64, lines.len() as i64, 1)?;
    let mut tiles = Vec::new();
    for (row, line) in (1..).zip(lines) {
        for cell in cells(line) {
            tiles.push(tile(cell).ok_or_else(|| {
                Message::error("this is not a whole number")
                    .hint("a CSV map has one for each cell, and no header")
                    .on(text, cell)
            })?);
        }
        if tiles.len() + usize::from(line.trim_end_matches(' ').ends_with([',', ';', '\t'])) < row * width {
            let cause = format!("this row has {} cells, but the map is {width} wide", cells(line).count());
            return Err(Message::error(cause).on(text, line));
        }
        tiles.resize(row * width, EMPTY);
    }
    // Tiled writes -1 for no tile, and the others write 0.
    let blank = (!text.contains("-1")).then_some(0);
    layers.stack.push(Layer { tiles, blank, ..Layer::default() });
    Ok(layers)
}

fn tile(cell: &str) -> Option<u32> {
    let cell = cell.trim().trim_matches('"');
    let number: f64 = if cell.is_empty() { -1.0 } else { cell.parse().ok()? };
    let is_whole = number.fract() == 0.0 && (f64::from(i32::MIN)..=f64::from(u32::MAX)).contains(&number);
    // Tiled's flips are the top bits, which makes such a tile negative.
    is_whole.then_some(if number as i64 == -1 { EMPTY } else { number as i64 as u32 & super::tiled::ID_BITS })
}
