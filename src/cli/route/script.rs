//! Scripts: requests and edits against one live map and cache, each answered as it is read.

use std::{
    fs::File,
    io::{self, BufReader, Read, Write},
    num::IntErrorKind,
    path::Path,
};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::Session;
use crate::{
    cli::{Failure, Verdict},
    level::{Legend, Message},
    nav::{Cell, Grid, Ground},
};

const LONGEST_LINE: usize = 4096;

enum Step {
    Route(Cell, Cell),
    Set(Cell, char, Ground),
}

pub(super) fn run(session: &mut Session, path: &Path, out: &mut impl Write) -> Result<Verdict, Failure> {
    let is_live = path == Path::new("-");
    let name = if is_live { "<stdin>".to_owned() } else { path.display().to_string() };
    let unreadable = |error: io::Error| Message::error(format!("cannot read the script: {error}")).in_file(&name);
    let bytes: Box<dyn Read> =
        if is_live { Box::new(io::stdin()) } else { Box::new(File::open(path).map_err(unreadable)?) };
    let mut bytes = BufReader::new(
        DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding_rs::UTF_8))
            .bom_override(true)
            .strip_bom(true)
            .build(bytes),
    )
    .bytes();
    let legend = session.level.legend();

    let mut previous = 0;
    for number in 1.. {
        let Some(line) = next_line(&mut bytes, &mut previous).map_err(unreadable)? else { break };
        match parse(&line, &legend, session.navigator.grid())
            .map_err(|message| message.on_line(number).in_file(&name))?
        {
            Some(Step::Route(start, goal)) => _ = session.route(start, &[goal], out)?,
            Some(Step::Set(cell, symbol, ground)) => session.set(cell, symbol, ground),
            None => {}
        }
        if is_live {
            out.flush()?;
        }
    }
    Ok(Verdict::Done)
}

/// Reads a line that ends in LF, CRLF or a lone CR. A live script is answered at its CR, so the LF of a pair is skipped
/// on the next call.
fn next_line(bytes: &mut impl Iterator<Item = io::Result<u8>>, previous: &mut u8) -> io::Result<Option<String>> {
    let mut line = Vec::new();
    while line.len() < LONGEST_LINE {
        let Some(byte) = bytes.next().transpose()? else {
            if line.is_empty() {
                return Ok(None);
            }
            break;
        };
        match (std::mem::replace(previous, byte), byte) {
            (b'\r', b'\n') => {}
            (_, b'\r' | b'\n') => break,
            _ => line.push(byte),
        }
    }
    Ok(Some(String::from_utf8_lossy(&line).into_owned()))
}

fn parse(line: &str, legend: &Legend, grid: &Grid) -> Result<Option<Step>, Message> {
    let text = line.trim();
    let (verb, rest) = text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()));
    let rest = rest.trim_start();
    let fault = |cause: String, hint: &str, part| Message::error(cause).hint(hint).on(line, part);
    if line.len() >= LONGEST_LINE {
        return Err(fault(
            format!("this line is longer than the limit of {LONGEST_LINE} bytes"),
            "write one command a line",
            verb,
        ));
    }
    match verb.to_ascii_lowercase().as_str() {
        "" => Ok(None),
        "route" => match numbers(rest).as_deref() {
            Some(&[x, y, to_x, to_y]) => Ok(Some(Step::Route(Cell::new(x, y), Cell::new(to_x, to_y)))),
            _ => Err(fault("`route` takes two cells".to_owned(), "write it as `route 1,1 10,2`", rest)),
        },
        "set" => {
            let (place, word) = rest.rsplit_once(char::is_whitespace).unwrap_or((&rest[..0], rest));
            let (Some(&[x, y]), Ok(symbol)) = (numbers(place).as_deref(), word.parse::<char>()) else {
                return Err(fault("`set` takes a cell and one symbol".to_owned(), "write it as `set 5,2 #`", rest));
            };
            let known = format!("this level knows {}", legend.listing());
            let tile = legend.get(symbol).ok_or_else(|| fault(format!("unknown symbol {symbol:?}"), &known, word))?;
            if !grid.contains(Cell::new(x, y)) {
                let size = format!("the map is {} x {}, and cells count from 0,0", grid.width(), grid.height());
                return Err(fault("this cell is off the map".to_owned(), &size, place));
            }
            Ok(Some(Step::Set(Cell::new(x, y), symbol, tile.ground)))
        }
        _ => Err(fault(
            format!("unknown command `{verb}`"),
            "the commands are `route X,Y X,Y` and `set X,Y SYMBOL`",
            verb,
        )),
    }
}

/// The whole numbers in `text`. A number too large for `i32` becomes `i32::MAX`, which is simply off the map.
pub(super) fn numbers(text: &str) -> Option<Vec<i32>> {
    let number = |word: &str| match word.parse::<i32>() {
        Err(error) if matches!(error.kind(), IntErrorKind::PosOverflow | IntErrorKind::NegOverflow) => Some(i32::MAX),
        parsed => parsed.ok(),
    };
    text.split(|c: char| c.is_whitespace() || ",()[]".contains(c)).filter(|word| !word.is_empty()).map(number).collect()
}
