//! The two forms that are plain rows of symbols: a bare text file, and Moving AI's `.map`.

use crate::level::{
    Map, Message,
    map::{self, MAX_SIDE},
};

/// The lines, trimmed, since a text editor does not show the blank space around them.
pub(super) fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.trim().lines().map(str::trim)
}

pub(super) fn bare(text: &str) -> Result<Map, Message> {
    let row = |(index, line)| {
        if index == MAX_SIDE {
            Err(format!("the map is taller than the limit of {MAX_SIDE} rows"))
        } else {
            map::row(line)
        }
        .map_err(|cause| Message::error(cause).on(text, line))
    };
    Ok(Map { rows: lines(text).enumerate().map(row).collect::<Result<_, _>>()? })
}

pub(super) fn moving_ai(text: &str) -> Result<Map, Message> {
    let mut lines = lines(text).filter(|line| !line.is_empty());
    let map = moving_ai_block(text, &mut lines)?;
    match lines.next() {
        Some(extra) => {
            Err(Message::error(format!("the header says {} rows, but there are more", map.height())).on(text, extra))
        }
        None => Ok(map),
    }
}

/// Reads one header and its rows from `lines`, which are slices of `text`.
pub(crate) fn moving_ai_block<'a>(text: &str, lines: &mut impl Iterator<Item = &'a str>) -> Result<Map, Message> {
    let header_hint = "a map begins with the lines `type octile`, `height H`, `width W` and `map`";
    let (mut width, mut height) = (None, None);
    let end_of_header = loop {
        let line = lines.next().ok_or_else(|| Message::error("the file ends before its map").hint(header_hint))?;
        let (word, value) = line.split_once(char::is_whitespace).map_or((line, ""), |(word, rest)| (word, rest.trim()));
        let side = || {
            let message =
                || Message::error(format!("the {word} must be a whole number from 1 to the limit of {MAX_SIDE}"));
            value.parse().ok().filter(|side| (1..=MAX_SIDE).contains(side)).ok_or_else(|| message().on(text, line))
        };
        match word.to_ascii_lowercase().as_str() {
            "type" => {}
            "width" => width = Some(side()?),
            "height" => height = Some(side()?),
            "map" => break line,
            _ => return Err(Message::error("this is no header line").hint(header_hint).on(text, line)),
        }
    };
    let (Some(width), Some(height)) = (width, height) else {
        return Err(Message::error("the header lacks a width or a height").hint(header_hint).on(text, end_of_header));
    };

    let rows: Vec<_> = lines.take(height).map(|line| moving_ai_row(text, line, width)).collect::<Result<_, _>>()?;
    if rows.len() < height {
        let cause = format!("the header says {height} rows, but there are {}", rows.len());
        return Err(Message::error(cause).hint("the file may have been cut short").on(text, end_of_header));
    }
    Ok(Map { rows })
}

fn moving_ai_row(text: &str, line: &str, width: usize) -> Result<Vec<char>, Message> {
    let length = line.chars().count();
    if length != width {
        return Err(Message::error(format!("this row has {length} cells, but the header says {width}")).on(text, line));
    }
    let translate = |(offset, symbol): (usize, char)| match symbol {
        '.' | 'G' | 'S' => Ok('.'),
        '@' | 'O' | 'T' | 'W' => Ok('#'),
        _ => Err(Message::error(format!("unknown symbol {symbol:?}"))
            .hint("in this form . G S are open and @ O T W are blocked")
            .on(text, &line[offset..offset + symbol.len_utf8()])),
    };
    line.char_indices().map(translate).collect()
}
