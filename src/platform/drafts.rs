//! The editor's drafts in the [`Store`]: one file each, numbered in the order that they were last changed.

use std::{
    io::{self, Read},
    path::PathBuf,
};

use serde::{Deserialize, Serialize};

use super::Store;
use crate::level::{Document, Report, Source, TextStyle, write::RonWriter};

const VERSION: u32 = 3;

/// The stored form of a draft.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct DraftRecord {
    pub version: u32,
    /// What to offer as a name when saving.
    pub name: PathBuf,
    #[serde(default)]
    pub home: Option<DraftFile>,
    /// The digest of the level as it was opened or last saved.
    #[serde(default)]
    pub origin: Option<u64>,
    /// How the level's file was encoded. Since version 3.
    #[serde(default)]
    pub style: TextStyle,
    /// When the draft was last changed, as [`now`](super::now) gives it. Since version 3.
    #[serde(default)]
    pub changed: Option<u64>,
    /// A level file's text, with a version of its own.
    pub level: String,
}

/// The level file that a draft is saved to.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct DraftFile {
    pub path: PathBuf,
    /// The digest of the file's text when the editor last read or wrote it. `None` if there was no file.
    pub known: Option<u64>,
}

impl DraftRecord {
    pub fn new(name: PathBuf, level: String) -> Self {
        Self { version: VERSION, name, home: None, origin: None, style: TextStyle::default(), changed: None, level }
    }

    pub fn parse(name: &str, bytes: &[u8]) -> Result<Self, Report> {
        let document = Document::from_reader(name.to_owned(), bytes)?;
        document.versioned_ron(VERSION, |record: &Self| record.version).map_err(|message| message.in_file(name))
    }

    /// The draft's level, to be read like a file.
    pub fn source(&self) -> Result<Source, Report> {
        Source::of_bytes("level.ron".to_owned(), &self.style.encode(&self.level))
    }

    /// How long ago the draft was changed, in words. Empty for one from a release that kept no time.
    pub fn age(&self) -> String {
        let Some(seconds) = self.changed.map(|changed| super::now().saturating_sub(changed)) else {
            return String::new();
        };
        let units = [(86_400, "day"), (3600, "hour"), (60, "minute")].map(|(unit, name)| (seconds / unit, name));
        match units.into_iter().find(|unit| unit.0 > 0) {
            Some((count, name)) => format!("{count} {name}{} ago", if count > 1 { "s" } else { "" }),
            None => "Just now".to_owned(),
        }
    }

    pub fn to_ron(&self) -> String {
        RonWriter::new(self.version)
            .field("name", &self.name.to_string_lossy())
            .optional("home", self.home.as_ref())
            .optional("origin", self.origin)
            .field("style", &self.style)
            .optional("changed", self.changed)
            .field("level", &self.level)
            .finish()
    }
}

/// A draft's number, from its file name. `draft.ron` counts as 0.
fn number(name: &str) -> Option<i64> {
    match name.strip_prefix("draft")?.strip_suffix(".ron")? {
        "" => Some(0),
        suffix => suffix.strip_prefix('-')?.parse().ok(),
    }
}

impl Store {
    /// The drafts' names, newest first.
    pub fn drafts(&self) -> io::Result<Vec<String>> {
        let mut names = self.names()?;
        names.retain(|name| number(name).is_some());
        names.sort_by_key(|name| std::cmp::Reverse(number(name)));
        Ok(names)
    }

    /// Like [`Self::drafts`], followed by those that release 0.2 could not read and renamed to `NAME.damaged`.
    pub fn all_drafts(&self) -> io::Result<Vec<String>> {
        let set_aside = |name: String| Some((number(name.split_once(".damaged")?.0)?, name));
        let mut damaged: Vec<_> = self.names()?.into_iter().filter_map(set_aside).collect();
        damaged.sort();
        Ok(self.drafts()?.into_iter().chain(damaged.into_iter().rev().map(|numbered| numbered.1)).collect())
    }

    /// The drafts that can be read, newest first, each with its number.
    pub fn draft_records(&self) -> impl Iterator<Item = (i64, DraftRecord)> {
        let record = |name: String| Some((number(&name)?, DraftRecord::parse(&name, &self.bytes(&name)?).ok()?));
        self.drafts().unwrap_or_default().into_iter().filter_map(record)
    }

    /// The name of the draft with this number.
    pub fn draft_name(&self, wanted: i64) -> Option<String> {
        self.drafts().ok()?.into_iter().find(|name| number(name) == Some(wanted))
    }

    /// Stores a draft as the newest, and returns its name.
    pub fn add_draft(&self, text: &str) -> io::Result<String> {
        self.add_draft_beside(self.drafts()?.first(), 1, text)
    }

    /// Stores a draft as the oldest, so that it hides no newer work on its level, and returns its name.
    pub fn add_oldest_draft(&self, text: &str) -> io::Result<String> {
        self.add_draft_beside(self.drafts()?.last(), -1, text)
    }

    fn add_draft_beside(&self, other: Option<&String>, step: i64, text: &str) -> io::Result<String> {
        let name =
            format!("draft-{}.ron", other.and_then(|name| number(name)).unwrap_or_default().saturating_add(step));
        self.write(&name, text).map(|()| name)
    }

    /// What is stored under a name, if anything is and it can be read.
    pub fn bytes(&self, name: &str) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        self.read(name).ok()??.read_to_end(&mut bytes).ok().map(|_| bytes)
    }

    /// What is stored under a name, if that can be read as text.
    pub fn text(&self, name: &str) -> Option<String> {
        Some(Document::from_reader(String::new(), self.read(name).ok()??).ok()?.text)
    }
}
