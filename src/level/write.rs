//! Tidy RON, and putting it on disk without ever leaving half a file.

use std::{
    fs,
    io::{self, Write as _},
    path::Path,
};

use ron::ser::PrettyConfig;
use serde::Serialize;

use super::{Level, Tuning, read::ron_options};
use crate::nav::Movement;

/// A RON struct with one field a line, and one entry a line in its lists.
pub(crate) struct RonWriter(String);

fn one_line(value: &impl Serialize) -> String {
    let config = PrettyConfig::new().compact_structs(true).compact_arrays(true).compact_maps(true);
    ron_options().to_string_pretty(value, config).expect("stored types are plain data")
}

impl RonWriter {
    pub fn new(version: u32) -> Self {
        Self("(\n".to_owned()).field("version", &version)
    }

    pub fn field(mut self, name: &str, value: &impl Serialize) -> Self {
        self.0.extend(["    ", name, ": ", &one_line(value), ",\n"]);
        self
    }

    /// Writes a field, unless its value is `None`.
    pub fn optional(self, name: &str, value: Option<impl Serialize>) -> Self {
        value.into_iter().fold(self, |writer, value| writer.field(name, &value))
    }

    /// Writes a list, unless it is empty.
    pub fn list(self, name: &str, entries: impl IntoIterator<Item = impl Serialize>) -> Self {
        self.block(name, ["[", "]"], entries.into_iter().map(|entry| one_line(&entry)))
    }

    /// Writes a table, unless it is empty.
    pub fn table(self, name: &str, entries: impl IntoIterator<Item = (impl Serialize, impl Serialize)>) -> Self {
        self.block(
            name,
            ["{", "}"],
            entries.into_iter().map(|(key, value)| format!("{}: {}", one_line(&key), one_line(&value))),
        )
    }

    fn block(mut self, name: &str, [open, close]: [&str; 2], lines: impl Iterator<Item = String>) -> Self {
        let body: String = lines.flat_map(|line| ["        ".to_owned(), line, ",\n".to_owned()]).collect();
        if !body.is_empty() {
            self.0.extend(["    ", name, ": ", open, "\n", &body, "    ", close, ",\n"]);
        }
        self
    }

    pub fn finish(self) -> String {
        self.0 + ")\n"
    }
}

impl Level {
    pub fn to_ron(&self) -> String {
        RonWriter::new(self.version)
            .field("name", &self.name)
            .optional("hint", Some(&self.hint).filter(|hint| !hint.is_empty()))
            .optional("idea", Some(&self.idea).filter(|idea| !idea.is_empty()))
            .list("parts", &self.parts)
            .optional("thanks", Some(&self.thanks).filter(|thanks| !thanks.is_empty()))
            .optional("movement", Some(self.movement).filter(|&movement| movement != Movement::default()))
            .list("map", self.map.rows.iter().map(String::from_iter))
            .table("terrain", &self.terrain)
            .table("kinds", &self.kinds)
            .list("portals", &self.portals)
            .optional("king", self.king)
            .optional("captain", self.captain)
            .optional("goal", self.goal)
            .optional("challenge", self.challenge)
            .optional("stock", self.stock)
            .list("convoys", &self.convoys)
            .list("patrols", &self.patrols)
            .list("townsfolk", &self.townsfolk)
            .list("gates", &self.gates)
            .list("events", &self.events)
            .optional("crowd", self.crowd)
            .optional("tuning", Some(self.tuning).filter(|&tuning| tuning != Tuning::default()))
            .finish()
    }
}

/// Writes `text` to `path` atomically, or in place if a rename would lose the file's owner or hard links.
pub(crate) fn replace(path: &Path, text: impl AsRef<[u8]>) -> io::Result<()> {
    const MOST_LINKS: usize = 40;
    // Renaming over a link would replace the link and leave its target stale.
    let targets =
        std::iter::successors(Some(path.to_owned()), |link| Some(link.with_file_name(fs::read_link(link).ok()?)));
    // A device or a pipe is written to, never replaced.
    if path.metadata().is_ok_and(|existing| !existing.is_file()) {
        return fs::write(path, text);
    }
    let (path, text) = (targets.take(MOST_LINKS).last().unwrap_or_default(), text.as_ref());
    let existing = fs::symlink_metadata(&path).ok();
    match &existing {
        Some(existing) if existing.permissions().readonly() => return Err(io::ErrorKind::PermissionDenied.into()),
        _ => {}
    }
    let staged = stage(&path, text)?;
    if let Some(existing) = existing {
        if !can_stand_in(staged.as_file(), &existing) {
            return fs::write(path, text);
        }
        staged.as_file().set_permissions(existing.permissions())?;
    }
    staged.persist(path).map(drop).map_err(|failure| failure.error)
}

/// Writes `text` to `path` in one step, and fails if something is there.
pub(crate) fn create(path: &Path, text: &str) -> io::Result<()> {
    stage(path, text.as_bytes())?.persist_noclobber(path).map(drop).map_err(|failure| failure.error)
}

/// Whether a new file can replace an old one without changing its owner or breaking a hard link.
#[cfg(unix)]
fn can_stand_in(new: &fs::File, old: &fs::Metadata) -> bool {
    use std::os::unix::fs::{MetadataExt, fchown};
    old.is_file() && old.nlink() == 1 && fchown(new, Some(old.uid()), Some(old.gid())).is_ok()
}

#[cfg(not(unix))]
fn can_stand_in(_: &fs::File, old: &fs::Metadata) -> bool {
    old.is_file()
}

fn stage(path: &Path, text: &[u8]) -> io::Result<tempfile::NamedTempFile> {
    // Opened here so that it gets the permissions of an ordinary file, not a private one's.
    let open = |path: &Path| fs::File::create_new(path);
    let mut staged = tempfile::Builder::new().make_in(path.parent().unwrap_or(path), open)?;
    staged.write_all(text)?;
    staged.as_file().sync_all()?;
    Ok(staged)
}
