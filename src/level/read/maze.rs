//! The JSON form: a maze of zeros and ones, with a start and an end.

use serde::Deserialize;

use super::json;
use crate::{
    level::{Convoy, Level, Map, Message, bounded::AtMost, map::MAX_SIDE},
    nav::Cell,
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct MazeFile {
    maze: AtMost<MAX_SIDE, AtMost<MAX_SIDE, Symbol>>,
    start: [Whole; 2],
    end: [Whole; 2],
}

/// A whole number. Some programs write every number with a decimal point.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
struct Whole(i32);

impl TryFrom<f64> for Whole {
    type Error = String;

    fn try_from(number: f64) -> Result<Self, String> {
        if number.fract() == 0.0 { Ok(Self(number as i32)) } else { Err(format!("{number} is not a whole number")) }
    }
}

#[derive(Deserialize)]
#[serde(try_from = "f64")]
struct Symbol(char);

impl TryFrom<f64> for Symbol {
    type Error = String;

    fn try_from(number: f64) -> Result<Self, String> {
        match number {
            0.0 => Ok(Self('.')),
            1.0 => Ok(Self('#')),
            other => Err(format!("a cell is 0 for open or 1 for wall, not {other}")),
        }
    }
}

pub(super) fn parse(text: &str, name: &str) -> Result<Level, Message> {
    let maze: MazeFile = json(text)
        .map_err(|message| message.hint(r#"a maze is {"maze": [[0, 1], ...], "start": [x, y], "end": [x, y]}"#))?;
    let rows = maze.maze.0.into_iter().map(|row| row.0.into_iter().map(|symbol| symbol.0).collect()).collect();
    let [start, end] = [maze.start, maze.end].map(|[x, y]| Cell::new(x.0, y.0));
    Ok(Level { king: Some(end), convoys: vec![Convoy::at(start)], ..Level::new(name, Map { rows }) })
}
