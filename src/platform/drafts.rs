//! Where the editor's drafts lie in the [`Store`]: one file each, numbered in the order that they were last changed.

use std::io;

use super::Store;
use crate::level::Document;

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

    /// What is stored under a name, if that can be read as text.
    pub fn text(&self, name: &str) -> Option<String> {
        Some(Document::from_reader(String::new(), self.read(name).ok()??).ok()?.text)
    }
}
