//! From a file in any form to a checked level.

mod document;
mod maze;
mod mistakes;
mod ron_level;
mod rows;
mod text;

use std::path::Path;

pub(crate) use document::Document;
pub(super) use document::{json, ron_options};
pub(crate) use rows::moving_ai_block;
pub(crate) use text::TextStyle;

use super::{
    Level, Message, Problem, Report, builtin, check,
    import::{self, Options},
};
use crate::nav::Grid;

/// Reads a level in any of its forms, told by extension, and returns its map as the level starts.
///
/// # Errors
///
/// Every fault that was found, with its place in the file.
pub fn read_grid(path: impl AsRef<Path>) -> Result<Grid, Report> {
    let path = path.as_ref();
    Ok(Document::read(path)?.level(Form::of(path)?)?.grid())
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Ron,
    MovingAi,
    Rows,
    /// A maze, or a map from Tiled or LDtk.
    Json,
    Tmx,
    TiledJson,
    Ldtk,
    Csv,
}

impl Form {
    pub fn of(path: &Path) -> Result<Self, Report> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("ron") => Ok(Self::Ron),
            Some("map") => Ok(Self::MovingAi),
            Some("txt") => Ok(Self::Rows),
            Some("json") => Ok(Self::Json),
            Some("tmx") => Ok(Self::Tmx),
            Some("tmj") => Ok(Self::TiledJson),
            Some("ldtk") => Ok(Self::Ldtk),
            Some("csv") => Ok(Self::Csv),
            _ => {
                let built_in = builtin::names().collect::<Vec<_>>().join(", ");
                Err(Message::error("this is neither a level file nor a built-in level")
                    .hint(format!("a file ends in .ron, .map, .txt, .json, .tmx, .tmj, .ldtk or .csv; the built-in levels are {built_in}"))
                    .in_file(path.display().to_string()))
            }
        }
    }
}

impl Document {
    /// A level file, or a built-in level by its stem.
    pub fn of_level(path: &Path) -> Result<(Self, Form), Report> {
        if let Some(document) = path.to_str().and_then(builtin::document) {
            return Ok((document, Form::Ron));
        }
        let form = Form::of(path)?;
        Ok((Self::read(path)?, form))
    }

    /// A document for pasted text, which has no file name: the extension is guessed from how the text begins.
    pub fn pasted(text: &str) -> Result<Self, Report> {
        let start = text.trim_start_matches(|symbol: char| symbol.is_whitespace() || symbol == '\u{feff}');
        let extension = match start {
            "" => {
                return Err(Message::error("it holds no text")
                    .hint("copy a level or a link first")
                    .in_file("The clipboard"));
            }
            _ if start.starts_with('{') => "json",
            _ if start.starts_with("<?xml") || start.starts_with("<map") => "tmx",
            _ if start.starts_with(|symbol: char| symbol.is_ascii_digit() || symbol == '-') => "csv",
            _ if start.starts_with("type ") => "map",
            _ if start.contains('(') => "ron",
            _ => "txt",
        };
        Self::from_reader(format!("pasted.{extension}"), text.as_bytes())
    }

    /// The level, or everything that is wrong with it.
    pub fn level(&self, form: Form) -> Result<Level, Report> {
        let level = self.parse(form)?;
        let errors = level.errors();
        if errors.is_empty() { Ok(level) } else { Err(self.report(form, errors)) }
    }

    /// The level as written, unchecked.
    pub fn parse(&self, form: Form) -> Result<Level, Report> {
        self.import(form, &Options::default()).map(|imported| imported.0)
    }

    pub fn stem(&self) -> String {
        Path::new(&self.name).file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Like [`Self::parse`], with what the user should be told about how a map of layers was read.
    pub fn import(&self, form: Form, options: &Options) -> Result<(Level, Vec<String>), Report> {
        let name = self.stem();
        if let Some(layers) = import::read(self, form, options) {
            let (map, notes) =
                layers.and_then(|layers| layers.map(&options.rules)).map_err(|message| message.in_file(&self.name))?;
            return Ok((Level::new(name, map), notes));
        }
        let parsed = match form {
            _ if *options != Options::default() => {
                Err(Message::error("--ground and --ldtk-level are for maps from Tiled, LDtk and CSV"))
            }
            Form::Ron => ron_level::parse(self),
            Form::MovingAi => rows::moving_ai(&self.text).map(|map| Level::new(name, map)),
            Form::Rows => rows::bare(&self.text).map(|map| Level::new(name, map)),
            _ => maze::parse(&self.text, &name),
        };
        parsed.map(|level| (level, Vec::new())).map_err(|message| message.in_file(&self.name))
    }

    /// Finds each problem's place in this file.
    pub fn report(&self, form: Form, mut problems: Vec<Problem>) -> Report {
        let more = Problem::cut_short(&mut problems);
        let mut ron = ron_level::Locator::new(&self.text);
        let locate = |Problem { message, path, .. }: Problem| {
            let part = match (form, path.as_slice()) {
                (Form::Ron, path) => Some(ron.find(path)),
                (Form::Rows, [_, check::Step::Index(row), rest @ ..]) => {
                    rows::lines(&self.text).nth(*row).map(|line| check::narrow(line, rest))
                }
                _ => None,
            };
            match part {
                Some(part) => message.on(&self.text, part),
                None => message,
            }
        };
        Report { file: self.name.clone(), messages: problems.into_iter().map(locate).chain(more).collect() }
    }
}
