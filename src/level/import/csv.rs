//! Rows of numbers, as Tiled, LDtk and spreadsheets export them.

use std::collections::{HashMap, hash_map::Entry};

use super::{Layers, Matcher, layers::stretches, marking::Marking, tiled::ID_BITS};
use crate::level::{Message, map::MAX_SIDE};

/// A cell with nothing in it.
const BLANK: u32 = u32::MAX;
/// Tiled's `-1`, for no tile.
const NO_TILE: u32 = u32::MAX - 1;

pub(super) fn read(text: &str) -> Result<Layers, Message> {
    let rows = rows(text)?;
    // LDtk ends a row with a comma, on some rows or on all.
    let width = rows.iter().map(|(_, row)| row.len() - usize::from(row.last() == Some(&BLANK))).max().unwrap_or(0);
    let mut layers = Layers::sized(width as i64, rows.len() as i64)?;
    if width > 0 && rows.iter().all(|(_, row)| row.len() > width) {
        layers.notes.push(format!("every row ends in an empty cell, which was left out: the map is {width} wide"));
    }
    // A file with no `-1` uses 0 for no tile.
    let zero_is_tile = rows.iter().any(|(_, row)| row.contains(&NO_TILE));
    let (layer, mut tiles) = (layers.add_part(Layers::NOTHING), HashMap::new());
    for (y, (line, row)) in (0..).zip(&rows) {
        if row.len() < width {
            let cause = format!("this row has {} cells, but the map is {width} wide", row.len());
            return Err(Message::error(cause).on(text, line));
        }
        for (columns, _, number) in stretches(row, row.len()).filter(|stretch| stretch.2 < NO_TILE) {
            let tile = match tiles.entry(number) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(new) => {
                    let tile = layers.add_part(Layers::NOTHING);
                    layers.label(tile, Matcher::tile(number), Marking::Silent)?;
                    *new.insert(tile)
                }
            };
            let owner = if number != 0 || zero_is_tile { layer } else { Layers::NOTHING };
            layers.cover(columns, y..y + 1, [owner, tile])?;
        }
    }
    Ok(layers)
}

/// Each row's line and numbers.
fn rows(text: &str) -> Result<Vec<(&str, Vec<u32>)>, Message> {
    // A spreadsheet writes out the empty rows below a table as bare separators.
    let filled = text.trim_end_matches(|symbol: char| symbol.is_whitespace() || ",;\"".contains(symbol)).len();
    let table = &text[..text[filled..].find('\n').map_or(text.len(), |end| filled + end + 1)];
    let mut lines = table.lines().filter(|line| !line.trim_matches(' ').is_empty()).peekable();
    let stated = lines.next_if(|line| line.trim_start_matches('"').starts_with("sep="));
    // Beside a semicolon, or a tab that is not mere padding, a comma is a decimal mark.
    let has_tabs = || text.contains('\t') && !text.contains(",\t") && !text.contains("\t,");
    let separator = match stated.and_then(|line| line.trim_start_matches('"').as_bytes().get(4)) {
        Some(&separator) => separator,
        None if text.contains(';') => b';',
        None if has_tabs() => b'\t',
        None => b',',
    };
    let mut format = csv::ReaderBuilder::new();
    format.has_headers(false).delimiter(separator);
    let mut cells = csv::StringRecord::new();
    let row = |line| {
        if str::bytes(line).filter(|&byte| byte == separator).count() > MAX_SIDE {
            return Err(Message::error(format!("this row is longer than the limit of {MAX_SIDE} cells")).on(text, line));
        }
        let read = format.from_reader(line.as_bytes()).read_record(&mut cells);
        read.map_err(|error| Message::error(error.to_string()).on(text, line))?;
        let fault = |index| {
            let cell = line.split(char::from(separator)).nth(index).unwrap_or(line);
            Message::error("this is not a whole number")
                .hint("a CSV map has one for each cell, and no header")
                .on(text, cell)
        };
        let numbers = cells.iter().enumerate().map(|(index, cell)| number(cell).ok_or_else(|| fault(index)));
        Ok((line, numbers.collect::<Result<_, _>>()?))
    };
    lines.take(MAX_SIDE + 1).map(row).collect()
}

fn number(cell: &str) -> Option<u32> {
    let cell = cell.trim().trim_matches('"');
    let whole = || {
        // A decimal comma is accepted only before one or two zeros, since `1,000` could be one or a thousand.
        let number: f64 = cell.strip_suffix(",0").or(cell.strip_suffix(",00")).unwrap_or(cell).parse().ok()?;
        (number.fract() == 0.0).then_some(number as i64)
    };
    match cell.parse().ok().or_else(whole) {
        _ if cell.is_empty() => Some(BLANK),
        Some(-1) => Some(NO_TILE),
        // Tiled's flips are the top bits, which makes such a tile negative.
        number => number
            .filter(|number| (i32::MIN.into()..=u32::MAX.into()).contains(number))
            .map(|number| number as u32 & ID_BITS),
    }
}
