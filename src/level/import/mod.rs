//! Maps from Tiled, LDtk and CSV. Each is read into plain layers of tiles, and rules say what those mean.

mod csv;
mod ldtk;
mod rules;
#[cfg(test)]
mod tests;
mod tiled;
mod tmx;

use std::{collections::BTreeMap, path::Path, sync::Arc};

pub(crate) use rules::{Matcher, Rule};

use super::{Document, Form, Message, map::MAX_SIDE};

/// The layers of one map may unpack to this many tiles in all: 64 MiB, at 4 bytes each.
const MOST_TILES: usize = 16 << 20;
/// In a layer's tiles.
const EMPTY: u32 = u32::MAX;

/// What the user says about an import.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Options {
    pub rules: Vec<Rule>,
    /// Which of an LDtk project's levels, if not the first.
    pub level: Option<String>,
}

pub(crate) struct Layers {
    pub width: usize,
    pub height: usize,
    stack: Vec<Layer>,
    /// What was left out, and why.
    notes: Vec<String>,
}

#[derive(Default)]
struct Layer {
    /// Its own, and those of the groups that it is in.
    names: Vec<String>,
    /// Those that are true, its groups' among them.
    properties: Vec<String>,
    /// In reading order.
    tiles: Vec<u32>,
    /// A number that stands for no tile, and that a rule may still name.
    blank: Option<u32>,
    about: Arc<BTreeMap<u32, TileInfo>>,
}

#[derive(Clone, Default)]
struct TileInfo {
    /// Its class, or the name of its IntGrid value.
    name: String,
    properties: Vec<String>,
    has_shape: bool,
}

impl Layers {
    fn new(width: i64, height: i64, count: usize) -> Result<Self, Message> {
        let sides = 1..=MAX_SIDE as i64;
        if !sides.contains(&width) || !sides.contains(&height) {
            return Err(Message::error(format!(
                "the map is {width} x {height}, outside the limit of 1 to {MAX_SIDE} cells a side"
            )));
        }
        let (width, height) = (width as usize, height as usize);
        if (width * height).saturating_mul(count) > MOST_TILES {
            return Err(too_large());
        }
        Ok(Self { width, height, stack: Vec::new(), notes: Vec::new() })
    }

    /// `None` for a form that is not made of layers.
    pub fn read(document: &Document, form: Form, options: &Options) -> Option<Result<Self, Message>> {
        let has = |key: &str| form == Form::Json && document.text.contains(key) && !document.text.contains("\"maze\"");
        Some(match form {
            _ if form == Form::Ldtk || has("\"defs\"") => ldtk::read(document, options.level.as_deref()),
            _ if form == Form::TiledJson || has("\"layers\"") => {
                json(&document.text).and_then(|map| tiled::layers(map, document))
            }
            Form::Tmx => tmx::map(&document.text).and_then(|map| tiled::layers(map, document)),
            Form::Csv => csv::read(&document.text),
            _ => return None,
        })
    }
}

fn too_large() -> Message {
    Message::error("the layers unpack to more than the limit of 64 MiB")
}

pub(super) fn json<T: serde::de::DeserializeOwned>(text: &str) -> Result<T, Message> {
    serde_json::from_str(text).map_err(|error| {
        let cause = error.to_string();
        let before: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let place = before + error.column().saturating_sub(1);
        Message::error(cause.rsplit_once(" at line ").map_or(cause.as_str(), |split| split.0))
            .at(text, place..place + 1)
    })
}

/// Reads a file that the map names, such as a tileset.
fn beside<T>(map: &Document, name: &str, parse: impl Fn(&Document) -> Result<T, Message>) -> Result<T, String> {
    let path = Path::new(&map.name).with_file_name(name.replace('\\', "/"));
    // A pipe or a device would never end.
    if !path.is_file() {
        return Err(format!("there is no file {}", path.display()));
    }
    let read = Document::read(&path).and_then(|file| parse(&file).map_err(|message| message.in_file(&file.name)));
    read.map_err(|report| report.to_string())
}
