//! The RON form, and finding the text of a value in it.

use std::{collections::HashMap, fmt};

use ron::value::RawValue;
use serde::{
    Deserializer,
    de::{DeserializeSeed, MapAccess, SeqAccess, Visitor},
};

use super::{Document, ron_options};
use crate::level::{
    Level, Message,
    check::{Step, narrow},
    format::VERSION,
};

pub(super) fn parse(document: &Document) -> Result<Level, Message> {
    document.versioned_ron(VERSION, |level: &Level| level.version)
}

/// Serde keeps no places, so the text is parsed again, one level at a time, when there is a
/// problem to point at.
pub(super) struct Locator<'a> {
    text: &'a str,
    children: HashMap<*const str, Vec<(String, &'a str)>>,
}

impl<'a> Locator<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, children: HashMap::new() }
    }

    pub fn field(&mut self, name: &'static str) -> &'a str {
        self.find(&[Step::Field(name)])
    }

    /// The text of the value at `path` or, if the file leaves it out, of what would hold it.
    pub fn find(&mut self, path: &[Step]) -> &'a str {
        let mut value = self.text;
        for (depth, step) in path.iter().enumerate() {
            let wanted = match *step {
                Step::Field(name) => name.to_owned(),
                Step::Index(index) => index.to_string(),
                Step::Symbol(symbol) => symbol.to_string(),
                Step::Name(rank) => {
                    let mut names: Vec<_> = self.children_of(value).iter().map(|child| &child.0).collect();
                    names.sort_unstable();
                    names.get(rank).map(ToString::to_string).unwrap_or_default()
                }
                Step::Column(_) => {
                    return narrow(value.split_once('"').map_or(value, |quoted| quoted.1), &path[depth..]);
                }
            };
            match self.children_of(value).iter().find(|child| child.0 == wanted) {
                Some(child) => value = child.1,
                None => break,
            }
        }
        value
    }

    fn children_of(&mut self, value: &'a str) -> &[(String, &'a str)] {
        self.children.entry(value).or_insert_with(|| {
            let mut children = Vec::new();
            // What comes before a syntax error is still of use.
            let _ = ron_options().from_str_seed(value, Children(&mut children));
            children
        })
    }
}

/// Collects the parts of a struct, table or list as text.
struct Children<'a, 'de>(&'a mut Vec<(String, &'de str)>);

/// No list that has passed reading is longer.
const MOST_CHILDREN: usize = 10_000;

impl<'de> Children<'_, 'de> {
    fn push(&mut self, key: String, value: &'de RawValue) {
        self.0.push((key, value.trim().get_ron()));
    }
}

impl<'de> DeserializeSeed<'de> for Children<'_, 'de> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Children<'_, 'de> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a struct, a table or a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<(), A::Error> {
        while self.0.len() < MOST_CHILDREN
            && let Some(value) = list.next_element()?
        {
            self.push(self.0.len().to_string(), value);
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut table: A) -> Result<(), A::Error> {
        while self.0.len() < MOST_CHILDREN
            && let Some(key) = table.next_key()?
        {
            let key = match key {
                ron::Value::String(name) => name,
                ron::Value::Char(symbol) => symbol.to_string(),
                _ => String::new(),
            };
            self.push(key, table.next_value()?);
        }
        Ok(())
    }
}
