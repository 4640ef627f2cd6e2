use std::path::{Path, PathBuf};

use super::{Document, Level, Message, Problem, Report, builtin};
use crate::nav::Movement;

/// The most cells a side that the game opens: each tile is an entity.
pub(crate) const MAX_PLAYED_SIDE: u32 = 1024;

/// Where a level comes from, so that it can be read again.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Source {
    /// A file, or the name of a built-in level.
    pub path: PathBuf,
    /// Overrides the level's own.
    pub movement: Option<Movement>,
}

impl Source {
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), movement: None }
    }

    pub fn built_in(&self) -> Option<&'static str> {
        builtin::names().find(|name| Path::new(name) == self.path)
    }

    pub fn file(&self) -> Option<&Path> {
        self.built_in().is_none().then_some(&self.path)
    }

    pub fn read(&self) -> Result<Level, Report> {
        self.read_excusing(|_| false)
    }

    fn read_excusing(&self, is_excused: fn(&Problem) -> bool) -> Result<Level, Report> {
        let (document, form) = Document::of_level(&self.path)?;
        let level = document.parse(form)?;
        let errors = level.errors();
        if !errors.iter().all(is_excused) {
            return Err(document.report(form, errors));
        }
        Ok(Level { movement: self.movement.unwrap_or(level.movement), ..level })
    }

    /// Like [`Self::read`], within the limit of what the game can open.
    pub fn read_playable(&self) -> Result<Level, Report> {
        self.playable(self.read()?)
    }

    /// Like [`Self::read_playable`], but lets through the faults that the editor can show and mend.
    pub fn read_draft(&self) -> Result<Level, Report> {
        self.playable(self.read_excusing(Problem::is_of_a_draft)?)
    }

    fn playable(&self, level: Level) -> Result<Level, Report> {
        let (width, height) = (level.map.width(), level.map.height());
        if width.max(height) > MAX_PLAYED_SIDE {
            let text = format!(
                "the map is {width} x {height}, past the game's limit of {MAX_PLAYED_SIDE} x {MAX_PLAYED_SIDE}"
            );
            let message = Message::error(text).hint("`route`, `check` and `bench` take larger maps");
            return Err(message.in_file(self.path.display().to_string()));
        }
        Ok(level)
    }
}
