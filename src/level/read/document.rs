//! A text file in memory, and the reading of RON that levels, replays and saves share.

use std::{fs::File, io::Read, path::Path};

use ron::{Options, extensions::Extensions};
use serde::de::DeserializeOwned;

use super::mistakes;
use crate::level::{Message, Report};

const MAX_MIB: u64 = 64;
pub(super) const MAX_DEPTH: usize = 32;

#[derive(Clone)]
pub(crate) struct Document {
    pub name: String,
    pub text: String,
}

impl Document {
    pub fn read(path: &Path) -> Result<Self, Report> {
        let name = path.display().to_string();
        let file = File::open(path).map_err(|error| unreadable(&error).in_file(&name))?;
        if file.metadata().is_ok_and(|metadata| metadata.len() > MAX_MIB << 20) {
            return Err(too_large().in_file(name));
        }
        Self::from_reader(name, file)
    }

    pub fn from_reader(name: String, reader: impl Read) -> Result<Self, Report> {
        let mut bytes = Vec::new();
        reader.take((MAX_MIB << 20) + 1).read_to_end(&mut bytes).map_err(|error| unreadable(&error).in_file(&name))?;
        if bytes.len() as u64 > MAX_MIB << 20 {
            return Err(too_large().in_file(name));
        }
        let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
        let damage = malformed.then(|| text.find(char::REPLACEMENT_CHARACTER)).flatten();
        if let Some(place) = damage.or_else(|| text.find('\0')) {
            let message = Message::error("this is not UTF-8 text, or UTF-16 with a byte-order mark");
            return Err(message.hint("save the file as UTF-8").at(&text, place..place).in_file(name));
        }
        if !text.contains('\r') {
            return Ok(Self { name, text: text.into_owned() });
        }
        // A lone CR ends a line too.
        let mut lines = text.split("\r\n").map(|part| part.replace('\r', "\n"));
        let first = lines.next().unwrap_or_default();
        Ok(Self { name, text: lines.fold(first, |text, line| text + "\r\n" + &line) })
    }

    /// Reads a RON struct whose `version` field must be from 1 to `newest`.
    pub fn versioned_ron<T: DeserializeOwned>(&self, newest: u32, version_of: fn(&T) -> u32) -> Result<T, Message> {
        let parsed = ron_options().from_str::<T>(&self.text);
        // A newer file may have fields that mean nothing here, so its version speaks first.
        let version = parsed.as_ref().map(version_of).ok().or_else(|| self.stated_version());
        let message = match version {
            Some(0) => Message::error("there is no version 0").hint(format!("write `version: {newest}`")),
            Some(version) if version > newest => {
                Message::error(format!("this file is version {version}, newer than this release of Escort"))
                    .hint(format!("it reads up to version {newest}; upgrade it to open the file"))
            }
            _ => return parsed.map_err(|error| mistakes::explain(&self.text, &error)),
        };
        Err(message.on(&self.text, mistakes::version(&self.text).unwrap_or(&self.text)))
    }

    pub fn stated_version(&self) -> Option<u32> {
        ron_options().from_str(mistakes::version(&self.text)?).ok()
    }
}

pub(in crate::level) fn ron_options() -> Options {
    Options::default().with_default_extension(Extensions::IMPLICIT_SOME).with_recursion_limit(MAX_DEPTH)
}

fn unreadable(error: &std::io::Error) -> Message {
    Message::error(format!("cannot read the file: {error}"))
}

fn too_large() -> Message {
    Message::error(format!("the file is larger than the limit of {MAX_MIB} MiB"))
}
