//! The RON form, and finding the text of a value in it.

use std::{collections::HashMap, ops::Range};

use super::Document;
use crate::level::{Level, Message, check::Step, format::VERSION, syntax::Container};

pub(super) fn parse(document: &Document) -> Result<Level, Message> {
    document.versioned_ron(VERSION, |level: &Level| level.version)
}

/// Finds values in a level's text, outlining each container only when a problem lies inside it.
pub(super) struct Locator<'a> {
    text: &'a str,
    containers: HashMap<Range<usize>, Option<Container>>,
}

impl<'a> Locator<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, containers: HashMap::new() }
    }

    /// The text of the value at `path` or, if the file leaves it out, of what would hold it.
    pub fn find(&mut self, path: &[Step]) -> &'a str {
        let (text, mut value) = (self.text, 0..self.text.len());
        for step in path {
            let container =
                self.containers.entry(value.clone()).or_insert_with(|| Container::at(text, value.clone())).as_ref();
            let entry = match *step {
                Step::Column(column) => return symbol_in(&text[value], column),
                Step::Field(name) => container.and_then(|fields| fields.get(name)),
                Step::Index(index) => container.and_then(|list| list.entries.get(index)),
                Step::Symbol(symbol) => container.and_then(|table| table.get(&symbol.to_string())),
                Step::Name(rank) => container.and_then(|table| {
                    let mut entries: Vec<_> = table.entries.iter().collect();
                    entries.sort_by_key(|entry| &entry.key);
                    entries.get(rank).copied()
                }),
            };
            let Some(entry) = entry else { break };
            value = entry.value.clone();
        }
        &text[value]
    }
}

/// How one symbol of a string is written, which may be as an escape.
fn symbol_in(literal: &str, column: usize) -> &str {
    let mut rest = literal.split_once('"').map_or(literal, |quoted| quoted.1);
    let length = |rest: &str| {
        let symbols = match rest.as_bytes() {
            [b'\\', b'u', ..] if !literal.starts_with('r') => rest.find('}').map_or(2, |brace| brace + 1),
            [b'\\', b'x', ..] if !literal.starts_with('r') => 4,
            [b'\\', ..] if !literal.starts_with('r') => 2,
            _ => 1,
        };
        rest.ceil_char_boundary(symbols)
    };
    for _ in 0..column {
        rest = &rest[length(rest)..];
    }
    &rest[..length(rest)]
}
