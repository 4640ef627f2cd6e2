//! The outline of a RON text: where each value and each entry lies. Serde keeps no places, and a
//! file with a fault must be outlined too.

use std::ops::Range;

/// The place of each token: a bracket or other sign, a string, a quoted symbol, or a word. Comments are left out.
pub(super) fn tokens(text: &str, within: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut at = within.start;
    std::iter::from_fn(move || {
        loop {
            let rest = text[at..within.end].trim_start();
            let (start, first) = (within.end - rest.len(), rest.chars().next()?);
            let is_comment = rest.starts_with("//") || rest.starts_with("/*");
            let length = match first {
                '/' if rest.starts_with("//") => rest.find('\n'),
                '/' if is_comment => block_comment(rest),
                '"' | '\'' => quoted(rest, first),
                'r' if rest[1..].trim_start_matches('#').starts_with('"') => raw_string(rest),
                _ if is_in_word(first) => rest.find(|symbol| !is_in_word(symbol)),
                _ => Some(first.len_utf8()),
            };
            at = start + length.unwrap_or(rest.len());
            if !is_comment {
                return Some(start..at);
            }
        }
    })
}

fn is_in_word(symbol: char) -> bool {
    symbol.is_alphanumeric() || "_+-.".contains(symbol)
}

fn quoted(rest: &str, quote: char) -> Option<usize> {
    let mut is_escaped = true;
    rest.find(|symbol| {
        let closes = symbol == quote && !is_escaped;
        is_escaped = symbol == '\\' && !is_escaped;
        closes
    })
    .map(|end| end + 1)
}

fn raw_string(rest: &str) -> Option<usize> {
    let opening = rest.find('"')?;
    let closing = format!("\"{}", &rest[1..opening]);
    Some(opening + 1 + rest[opening + 1..].find(&closing)? + closing.len())
}

/// They nest.
fn block_comment(rest: &str) -> Option<usize> {
    let (mut depth, mut at) = (0, 0);
    loop {
        let pair = rest.as_bytes().get(at..at + 2)?;
        let change = i32::from(pair == b"/*") - i32::from(pair == b"*/");
        (depth, at) = (depth + change, at + 1 + change.unsigned_abs() as usize);
        if depth == 0 {
            return Some(at);
        }
    }
}

pub(super) fn depth_change(token: &str) -> i32 {
    i32::from(matches!(token, "(" | "[" | "{")) - i32::from(matches!(token, ")" | "]" | "}"))
}

/// The name of each top-level field, and the first token of its value. It reads no further than it is asked to.
pub(super) fn fields(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let (mut depth, mut before) = (0, ["", ""]);
    tokens(text, 0..text.len()).filter_map(move |token| {
        let word = &text[token];
        let field = (depth == 1 && before[1] == ":").then_some((before[0], word));
        (depth, before) = (depth + depth_change(word), [before[1], word]);
        field
    })
}

/// A field, an entry of a table, or an item of a list.
#[derive(Clone)]
pub(super) struct Entry {
    /// With any quotes taken off. An item of a list has none.
    pub key: Option<String>,
    pub start: usize,
    pub value: Range<usize>,
    /// After its comma, if it has one.
    pub end: usize,
}

/// A struct, a table, a list or a tuple.
pub(super) struct Container {
    /// The places of its brackets.
    pub open: usize,
    pub close: usize,
    pub entries: Vec<Entry>,
}

/// No list that has passed reading is longer.
const MOST_ENTRIES: usize = 10_001;

impl Container {
    /// The one at this place of the text, past any attribute, name or `Some(`.
    pub fn at(text: &str, within: Range<usize>) -> Option<Self> {
        let (mut tokens, mut previous) = (tokens(text, within.clone()), "");
        let open = loop {
            let token = tokens.next()?;
            match &text[token.clone()] {
                "[" if previous == "!" => _ = tokens.find(|token| &text[token.clone()] == "]"),
                word if depth_change(word) > 0 && previous != "Some" => break token.start,
                word => previous = word,
            }
        };
        let (mut container, mut entry, mut depth) =
            (Self { open, close: within.end, entries: Vec::new() }, None::<Entry>, 0);
        for token in tokens {
            let word = &text[token.clone()];
            match (&mut entry, word) {
                _ if container.entries.len() == MOST_ENTRIES => break,
                _ if depth == 0 && depth_change(word) < 0 => {
                    container.close = token.start;
                    break;
                }
                (_, ",") if depth == 0 => {
                    container.entries.extend(entry.take().map(|entry| Entry { end: token.end, ..entry }));
                }
                (Some(entry), ":") if depth == 0 => {
                    let key = &text[entry.value.clone()];
                    let unquoted = ron::from_str::<char>(key).map(String::from).or_else(|_| ron::from_str(key));
                    (entry.key, entry.value) =
                        (Some(unquoted.unwrap_or_else(|_| key.to_owned())), token.end..token.end);
                }
                (Some(entry), _) => {
                    entry.value = if entry.value.is_empty() { token.start } else { entry.value.start }..token.end;
                    entry.end = token.end;
                }
                (None, _) => {
                    entry = Some(Entry { key: None, start: token.start, end: token.end, value: token.clone() });
                }
            }
            depth += depth_change(word);
        }
        container.entries.extend(entry);
        Some(container)
    }

    pub fn get(&self, key: &str) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.key.as_deref() == Some(key))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_are_those_of_the_top_level() {
        let text = "#![enable(implicit_some)] Level(goal: (version: 9), /* map: */ name: \"a: b\", version: 2)";
        assert_eq!(fields(text).collect::<Vec<_>>(), [("goal", "("), ("name", "\"a: b\""), ("version", "2")]);
    }
}
