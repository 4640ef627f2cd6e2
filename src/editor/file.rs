//! Saving a draft without losing anything that is on disk.

use std::{fs, io, path::PathBuf};

use super::Draft;
use crate::level::{Document, Form, write};

/// The file that a draft belongs to.
#[derive(Clone)]
pub(super) struct Home {
    pub path: PathBuf,
    /// What it held when the editor last read or wrote it, if it existed.
    known: Option<String>,
}

impl Home {
    pub fn new(path: PathBuf, known: Option<String>) -> Self {
        Self { path, known }
    }

    /// Whether there is now a file that is not the one that the editor knows.
    pub fn has_changed(&self) -> bool {
        self.path.exists()
            && (self.known.is_none() || Document::read(&self.path).ok().map(|document| document.text) != self.known)
    }

    /// Copies the file aside, unless it is just as the editor would write it and the editor has
    /// seen it. Comments and layout do not survive a save.
    fn keep_original(&self) -> io::Result<Option<PathBuf>> {
        let is_tidy = |document: Document| document.parse(Form::Ron).is_ok_and(|level| level.to_ron() == document.text);
        if !self.path.exists() || (!self.has_changed() && Document::read(&self.path).is_ok_and(is_tidy)) {
            return Ok(None);
        }
        let original = write::unused_name(&self.path, "orig");
        fs::copy(&self.path, &original)?;
        Ok(Some(original))
    }
}

impl Draft {
    /// Saves at `home`, whatever is there, and says what was done.
    pub(super) fn save(&mut self, home: Home) -> io::Result<String> {
        let (text, original) = (self.level.to_ron(), home.keep_original()?);
        write::replace(&home.path, &text)?;
        let kept =
            original.map(|path| format!(". The file as it was, with any comments, is kept as {}", path.display()));
        let message = format!("Saved {}{}", home.path.display(), kept.unwrap_or_default());
        self.suggested.clone_from(&home.path);
        self.home = Some(Home::new(home.path, Some(text)));
        self.mark_saved();
        Ok(message)
    }
}
