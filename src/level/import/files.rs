//! A map and the files that it names, read within limits that they share.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    rc::Rc,
};

use serde::de::DeserializeOwned;

use crate::level::{Document, Message, read::json};

const MOST_MIB: usize = 128;

/// What is left of the limits on one import's input.
pub(super) struct Allowance {
    bytes: usize,
    elements: usize,
    most_elements: usize,
}

impl Allowance {
    pub fn new(most_elements: usize) -> Self {
        Self { bytes: MOST_MIB << 20, elements: most_elements, most_elements }
    }

    /// Counts XML elements, or JSON objects and lists, against the limit: each takes far more memory than its text.
    pub fn spend(&mut self, elements: usize) -> Result<(), Message> {
        self.elements = self.elements.checked_sub(elements).ok_or_else(|| {
            Message::error(format!("the map has more than the limit of {} elements", self.most_elements))
        })?;
        Ok(())
    }

    pub fn json<T: DeserializeOwned>(&mut self, text: &str) -> Result<T, Message> {
        self.spend(text.bytes().filter(|byte| matches!(byte, b'{' | b'[')).count())?;
        json(text)
    }

    pub fn open(&mut self, path: &Path) -> Result<Document, String> {
        // Only regular files are read, since a pipe or a device might never end.
        let size = path.metadata().ok().filter(std::fs::Metadata::is_file).map(|file| file.len() as usize);
        let size = size.ok_or_else(|| format!("there is no file {}", path.display()))?;
        let too_large = || format!("the files that the map names are larger than the limit of {MOST_MIB} MiB in all");
        self.bytes = self.bytes.checked_sub(size).ok_or_else(too_large)?;
        Document::read(path).map_err(|report| report.to_string())
    }
}

/// The path of the file that the file `from` refers to as `name`.
pub(super) fn beside(from: impl AsRef<Path>, name: &str) -> PathBuf {
    let path = from.as_ref().with_file_name(name.replace('\\', "/"));
    path.canonicalize().unwrap_or(path)
}

/// Files of one sort, each read once however often it is named.
pub(super) struct Linked<T> {
    files: HashMap<PathBuf, Result<Rc<T>, Rc<str>>>,
    parse: fn(&Document, &mut Allowance) -> Result<T, Message>,
}

impl<T> Linked<T> {
    pub fn new(parse: fn(&Document, &mut Allowance) -> Result<T, Message>) -> Self {
        Self { files: HashMap::new(), parse }
    }

    pub fn get(&mut self, path: PathBuf, allowance: &mut Allowance) -> Result<Rc<T>, Rc<str>> {
        let read = |path: &PathBuf| {
            let file = allowance.open(path)?;
            let parsed = (self.parse)(&file, allowance).map_err(|message| message.in_file(&file.name).to_string())?;
            Ok(Rc::new(parsed))
        };
        self.files.entry(path).or_insert_with_key(read).clone()
    }
}
