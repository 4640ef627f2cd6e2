//! A text file in memory, and the reading of RON that levels, replays and saves share.

use std::{fs::File, io::Read, path::Path};

use ron::{Options, extensions::Extensions};
use serde::de::DeserializeOwned;

use super::{TextStyle, mistakes};
use crate::level::{Message, Report, syntax::fields};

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
        let (text, _, malformed) = TextStyle::decode(&bytes);
        let damage = malformed.then(|| text.find(char::REPLACEMENT_CHARACTER)).flatten();
        if let Some(place) = damage.or_else(|| text.find('\0')) {
            let message = Message::error("this is not UTF-8 text, or UTF-16 with a byte-order mark");
            return Err(message.hint("save the file as UTF-8").at(&text, place..place).in_file(name));
        }
        Ok(Self { name, text })
    }

    /// Reads a RON struct whose `version` field must be from 1 to `newest`.
    pub fn versioned_ron<T: DeserializeOwned>(&self, newest: u32, version_of: fn(&T) -> u32) -> Result<T, Message> {
        let parsed = ron_options().from_str::<T>(&self.text);
        // A newer file may have unknown fields, so its version is checked before any parse error is reported.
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

    /// Which of these top-level RON fields comes first, to tell one sort of file from another.
    pub fn first_field_of(&self, names: &[&str]) -> Option<&str> {
        fields(&self.text).map(|field| field.0).find(|name| names.contains(name))
    }

    pub fn stated_version(&self) -> Option<u32> {
        ron_options().from_str(mistakes::version(&self.text)?).ok()
    }
}

pub(in crate::level) fn json<T: DeserializeOwned>(text: &str) -> Result<T, Message> {
    serde_json::from_str(text).map_err(|error| {
        let cause = error.to_string();
        let before: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let place = before + error.column().saturating_sub(1);
        Message::error(cause.rsplit_once(" at line ").map_or(cause.as_str(), |split| split.0))
            .at(text, place..place + 1)
    })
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
