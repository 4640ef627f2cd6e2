//! The document being edited. Its text is the truth, and a step of its history is one splice of that.

use std::{
    path::PathBuf,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

use bevy::prelude::*;

use super::area;
use crate::{
    level::{Convoy, Document, Form, Level, Map, Report, Source, TextStyle, patched, reframed},
    nav::{Area, Cell},
    platform::DraftFile,
};

/// Undo keeps the steps that fit in this many bytes.
const HISTORY_BYTES: usize = 64 << 20;

#[derive(Resource)]
pub(crate) struct Draft {
    text: String,
    /// The level that the text holds or, while `is_ahead`, will hold once a stroke or a field is finished.
    level: Level,
    is_ahead: bool,
    /// Unique to this state of this draft, so that anything derived from a draft can tell when it is out of date.
    revision: u64,
    past: Vec<Splice>,
    future: Vec<Splice>,
    /// The digests of the text now, and as it was last saved or opened.
    digest: u64,
    pub(super) saved: Option<u64>,
    pub(super) home: Option<DraftFile>,
    /// What to offer as a name when saving under a new one.
    pub(super) suggested: PathBuf,
    pub(super) style: TextStyle,
}

struct Splice {
    at: usize,
    /// How many bytes the splice removes.
    length: usize,
    text: String,
}

impl Splice {
    fn between(old: &str, new: &str) -> Self {
        let same = |(a, b): &(u8, u8)| a == b;
        let at = old.floor_char_boundary(old.bytes().zip(new.bytes()).take_while(same).count());
        let tail = old[at..].bytes().rev().zip(new[at..].bytes().rev()).take_while(same).count();
        let length = old.ceil_char_boundary(old.len() - tail) - at;
        Self { at, length, text: new[at..new.len() - (old.len() - at - length)].to_owned() }
    }

    /// Applies the splice to `text`, and returns the splice that undoes it.
    fn apply(self, text: &mut String) -> Self {
        let undo = Self { at: self.at, length: self.text.len(), text: text[self.at..][..self.length].to_owned() };
        text.replace_range(self.at..self.at + self.length, &self.text);
        undo
    }
}

pub(super) fn digest(text: &str) -> u64 {
    crate::digest::digest(text.bytes())
}

fn next_revision() -> u64 {
    static ISSUED: AtomicU64 = AtomicU64::new(1);
    ISSUED.fetch_add(1, Relaxed)
}

impl Draft {
    /// Starts from a level of any form. A `.ron` file that is not there yet starts a new level.
    pub fn open(source: Option<&Source>) -> Result<Self, Report> {
        let Some(source) = source else { return Ok(Self::of(meadow(), "my-level.ron".into())) };
        let file = source.file().filter(|path| Form::of(path).is_ok_and(|form| form == Form::Ron));
        if let Some(path) = file.filter(|path| !path.exists()) {
            return Ok(Self {
                home: Some(DraftFile::new(path.to_owned(), None)),
                ..Self::of(meadow(), path.to_owned())
            });
        }
        let (level, (document, form)) = (source.read_draft()?, source.document()?);
        if form != Form::Ron {
            return Ok(Self::of(level, source.path.with_extension("ron")));
        }
        let home = file.map(|path| DraftFile::new(path.to_owned(), Some(digest(&document.text))));
        let suggested = file.map_or_else(|| source.path.with_extension("ron"), PathBuf::from);
        Ok(Self { home, style: source.style(), ..Self::written(patched(&document.text, &level), level, suggested) })
    }

    pub(super) fn of(level: Level, suggested: PathBuf) -> Self {
        Self::written(level.to_ron(), level, suggested)
    }

    pub(super) fn written(text: String, level: Level, suggested: PathBuf) -> Self {
        let (digest, past, future) = (digest(&text), Vec::new(), Vec::new());
        Self {
            text,
            level,
            is_ahead: false,
            revision: next_revision(),
            past,
            future,
            digest,
            saved: Some(digest),
            home: None,
            suggested,
            style: TextStyle::default(),
        }
    }

    /// The same draft, marked as not saved in any file.
    pub(super) fn unsaved(self) -> Self {
        Self { saved: None, ..self }
    }

    pub(super) fn level(&self) -> &Level {
        &self.level
    }

    pub(super) fn revision(&self) -> u64 {
        self.revision
    }

    /// The draft's text, including any change that is still being made.
    pub(super) fn text(&self) -> String {
        if self.is_ahead { patched(&self.text, &self.level) } else { self.text.clone() }
    }

    /// The draft as a file, in the encoding and line ends that it came in.
    pub(super) fn bytes(&self) -> Vec<u8> {
        self.style.encode(&self.text())
    }

    /// A name for a file of this level: the words of the level's own name, or else the name that it came with.
    pub(super) fn file_name(&self) -> String {
        let name = self.level.name.replace(['\'', '’'], "").to_lowercase();
        let words: Vec<_> =
            name.split(|symbol: char| !symbol.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let old = || self.suggested.file_name().unwrap_or_default().to_string_lossy().into_owned();
        if words.is_empty() { old() } else { format!("{:.60}.ron", words.join("-")) }
    }

    pub(super) fn is_blank(&self) -> bool {
        self.home.is_none() && self.level == meadow()
    }

    /// The level, to be changed. All changes until [`Self::settle`] make one undo step.
    pub(super) fn edit(&mut self) -> &mut Level {
        (self.is_ahead, self.revision) = (true, next_revision());
        &mut self.level
    }

    /// A copy of the level without its map.
    pub(super) fn fields(&mut self) -> Level {
        let map = std::mem::take(&mut self.level.map);
        let fields = self.level.clone();
        self.level.map = map;
        fields
    }

    /// Applies a copy from `fields`, if the copy has been changed.
    pub(super) fn set_fields(&mut self, fields: Level) {
        if fields != self.fields() {
            let level = self.edit();
            *level = Level { map: std::mem::take(&mut level.map), ..fields };
        }
    }

    pub(super) fn settle(&mut self) {
        if self.is_ahead {
            let text = self.text();
            self.is_ahead = false;
            self.commit(&text);
        }
    }

    /// Crops or extends the map to this rectangle, as one undo step. Each row's comments stay with that row.
    pub(super) fn reframe(&mut self, frame: Area) {
        self.settle();
        area::reframe(&mut self.level, frame);
        self.commit(&reframed(&self.text, &self.level, frame.low.y));
        self.revision = next_revision();
    }

    fn commit(&mut self, text: &str) {
        if text != self.text {
            self.past.push(Splice::between(&self.text, text).apply(&mut self.text));
            self.future.clear();
            self.digest = digest(text);
            while self.past.iter().map(|step| step.text.len()).sum::<usize>() > HISTORY_BYTES {
                self.past.remove(0);
            }
        }
    }

    /// Replaces this draft's text with another draft's, as a step that can be undone.
    pub(super) fn take_in(&mut self, other: Self) {
        self.settle();
        self.commit(&other.text);
        (self.level, self.revision, self.saved, self.home) = (other.level, other.revision, other.saved, other.home);
        self.style = other.style;
    }

    pub(super) fn undo(&mut self) {
        self.settle();
        self.future.extend(self.past.pop().map(|step| step.apply(&mut self.text)));
        self.derive();
    }

    pub(super) fn redo(&mut self) {
        self.settle();
        self.past.extend(self.future.pop().map(|step| step.apply(&mut self.text)));
        self.derive();
    }

    fn derive(&mut self) {
        (self.digest, self.revision) = (digest(&self.text), next_revision());
        if let Ok(level) = (Document { name: String::new(), text: self.text.clone() }).parse(Form::Ron) {
            self.level = level;
        }
    }

    pub(super) fn has_unsaved_changes(&self) -> bool {
        self.is_ahead || self.saved != Some(self.digest)
    }

    pub(super) fn mark_saved(&mut self) {
        self.settle();
        (self.saved, self.revision) = (Some(self.digest), next_revision());
    }
}

pub(super) fn meadow() -> Level {
    let (king, depot) = (Cell::new(25, 9), Cell::new(4, 9));
    Level { king: Some(king), convoys: vec![Convoy::at(depot)], ..Level::new("My level", Map::filled(30, 19, '.')) }
}
