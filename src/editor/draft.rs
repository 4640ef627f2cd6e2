//! The level being edited, and its history.

use std::{collections::VecDeque, path::PathBuf};

use bevy::prelude::*;

use super::file::Home;
use crate::{
    level::{Convoy, Document, Level, Map, Report, Source},
    nav::Cell,
};

/// Undo keeps as many steps as fit in this many cells, and never fewer than 32.
const HISTORY_CELLS: usize = 32 << 20;

#[derive(Resource)]
pub(crate) struct Draft {
    pub(super) level: Level,
    /// The level after the last finished change. A stroke or a drag is one change.
    settled: Level,
    past: VecDeque<Level>,
    future: Vec<Level>,
    /// As it was last saved or opened.
    saved: Level,
    pub(super) home: Option<Home>,
    /// What to offer as a name when saving under a new one.
    pub(super) suggested: PathBuf,
}

impl Draft {
    /// Starts from a level of any form. A `.ron` file that is not there yet starts a new level.
    pub fn open(source: Option<&Source>) -> Result<Self, Report> {
        let Some(source) = source else { return Ok(Self::of(meadow(), None, "my-level.ron".into())) };
        let ron_file = source
            .file()
            .filter(|path| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ron")));
        let Some(path) = ron_file else {
            return Ok(Self::of(source.read_draft()?, None, source.path.with_extension("ron")));
        };
        let text = path.exists().then(|| Document::read(path)).transpose()?.map(|document| document.text);
        let level = if text.is_some() { source.read_draft()? } else { meadow() };
        Ok(Self::of(level, Some(Home::new(path.to_owned(), text)), path.to_owned()))
    }

    pub(super) fn of(level: Level, home: Option<Home>, suggested: PathBuf) -> Self {
        Self {
            settled: level.clone(),
            saved: level.clone(),
            level,
            past: VecDeque::new(),
            future: Vec::new(),
            home,
            suggested,
        }
    }

    /// One that was never saved.
    pub(super) fn recovered(level: Level, suggested: PathBuf) -> Self {
        Self { saved: Level::new("", Map::filled(0, 0, '.')), ..Self::of(level, None, suggested) }
    }

    pub(super) fn is_blank(&self) -> bool {
        self.level == meadow()
    }

    /// Makes the changes since the last call one step of the history.
    pub(super) fn settle(&mut self) {
        if self.level != self.settled {
            self.past.push_back(std::mem::replace(&mut self.settled, self.level.clone()));
            self.future.clear();
            let cells = (self.level.map.width() * self.level.map.height()) as usize;
            self.past.drain(..self.past.len().saturating_sub((HISTORY_CELLS / cells).clamp(32, 1000)));
        }
    }

    pub(super) fn undo(&mut self) {
        self.settle();
        if let Some(earlier) = self.past.pop_back() {
            self.settled = earlier.clone();
            self.future.push(std::mem::replace(&mut self.level, earlier));
        }
    }

    pub(super) fn redo(&mut self) {
        self.settle();
        if let Some(later) = self.future.pop() {
            self.settled = later.clone();
            self.past.push_back(std::mem::replace(&mut self.level, later));
        }
    }

    pub(super) fn has_unsaved_changes(&self) -> bool {
        self.level != self.saved
    }

    pub(super) fn mark_saved(&mut self) {
        self.saved = self.level.clone();
    }
}

pub(super) fn meadow() -> Level {
    let (king, depot) = (Cell::new(25, 9), Cell::new(4, 9));
    Level { king: Some(king), convoys: vec![Convoy::at(depot)], ..Level::new("My level", Map::filled(30, 19, '.')) }
}
