//! A text file in memory, and the reading of RON that levels, replays and saves share.

use std::{fs::File, io::Read, path::Path};

use ron::{Options, extensions::Extensions};
use serde::de::DeserializeOwned;

use crate::level::{Message, Report};

const MAX_MIB: u64 = 64;
const MAX_DEPTH: usize = 32;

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
        if let Some(place) = text.find(|symbol| symbol == '\0' || (malformed && symbol == char::REPLACEMENT_CHARACTER))
        {
            let message = Message::error("this is not UTF-8 text, or UTF-16 with a byte-order mark");
            return Err(message.hint("save the file as UTF-8").at(&text, place..place).in_file(name));
        }
        Ok(Self { name, text: text.into_owned() })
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
            _ => return parsed.map_err(|error| self.explain(&error)),
        };
        Err(message.on(&self.text, super::ron_level::Locator::new(&self.text).field("version")))
    }

    pub fn stated_version(&self) -> Option<u32> {
        ron_options().from_str(super::ron_level::Locator::new(&self.text).field("version")).ok()
    }

    fn explain(&self, error: &ron::error::SpannedError) -> Message {
        let listing = |names: &[&str]| format!("the valid names are {}", names.join(", "));
        let message = match &error.code {
            ron::Error::NoSuchStructField { expected, found, .. } => {
                Message::error(format!("unknown field `{found}`")).hint(listing(expected))
            }
            ron::Error::NoSuchEnumVariant { expected, found, .. } => {
                Message::error(format!("unknown name `{found}`")).hint(listing(expected))
            }
            ron::Error::MissingStructField { field, .. } => {
                Message::error(format!("the field `{field}` is missing")).hint("add it before this bracket")
            }
            ron::Error::ExceededRecursionLimit => {
                Message::error(format!("this is nested deeper than the limit of {MAX_DEPTH} levels"))
            }
            ron::Error::ExpectedFloat => {
                Message::error("this is not a number").hint("write one such as 2 or 0.5, with no quotes")
            }
            ron::Error::ExpectedComma => {
                Message::error("expected a comma").hint("one may be missing at the end of the line before")
            }
            ron::Error::ExpectedChar => Message::error("expected one symbol in single quotes").hint("write it as 'f'"),
            other => Message::error(other.to_string()),
        };
        let offset = |place: ron::error::Position| {
            let before: usize = self.text.split_inclusive('\n').take(place.line - 1).map(str::len).sum();
            self.text[before..].char_indices().nth(place.col - 1).map_or(self.text.len(), |found| before + found.0)
        };
        let (start, end) = (offset(error.span.start), offset(error.span.end));
        if let Some(message) = [start, end].into_iter().find_map(|place| self.lookalike_at(place)) {
            return message;
        }
        // RON's span may begin with the blank before the fault.
        let blank = self.text.get(start..end).map_or(0, |part| part.len() - part.trim_start().len());
        message.at(&self.text, start + blank..end)
    }

    /// Text pasted from a web page has spaces and quotes that look right, so RON's complaint would seem wrong.
    fn lookalike_at(&self, place: usize) -> Option<Message> {
        let rest = self.text[place..].trim_ascii_start();
        let symbol = rest.chars().next()?;
        let plain = match symbol {
            '“' | '”' | '„' => "\"",
            '‘' | '’' => "'",
            _ if symbol.is_whitespace() || symbol == '\u{200b}' => "space",
            _ => return None,
        };
        let message = Message::error(format!("this is U+{:04X}, not a plain {plain}", u32::from(symbol)));
        Some(message.hint("delete it and type it again").on(&self.text, &rest[..symbol.len_utf8()]))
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
