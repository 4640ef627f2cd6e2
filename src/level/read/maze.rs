//! The JSON form: a maze of zeros and ones, with a start and an end.

use serde::{Deserialize, Deserializer, de::Error};

use crate::{
    level::{Convoy, Level, Map, Message, bounded::AtMost, import::json, map::MAX_SIDE},
    nav::Cell,
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct MazeFile {
    maze: AtMost<MAX_SIDE, AtMost<MAX_SIDE, Symbol>>,
    start: Cell,
    end: Cell,
}

struct Symbol(char);

impl<'de> Deserialize<'de> for Symbol {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // Some programs write every number with a decimal point.
        match f64::deserialize(deserializer)? {
            0.0 => Ok(Self('.')),
            1.0 => Ok(Self('#')),
            other => Err(D::Error::custom(format_args!("a cell is 0 for open or 1 for wall, not {other}"))),
        }
    }
}

pub(super) fn parse(text: &str, name: &str) -> Result<Level, Message> {
    let maze: MazeFile = json(text)
        .map_err(|message| message.hint(r#"a maze is {"maze": [[0, 1], ...], "start": [x, y], "end": [x, y]}"#))?;
    let rows = maze.maze.0.into_iter().map(|row| row.0.into_iter().map(|symbol| symbol.0).collect()).collect();
    Ok(Level { king: Some(maze.end), convoys: vec![Convoy::at(maze.start)], ..Level::new(name, Map { rows }) })
}
