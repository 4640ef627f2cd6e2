//! The outline of a RON text: where each value and each entry lies. Serde keeps no places, and a
//! file with a fault must be outlined too.

use std::ops::Range;

/// The place of each token: a bracket or other sign, a string, a quoted symbol, or a word. Comments are left out.
pub(super) fn tokens(text: &str, within: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut at = within.start;
    std::iter::from_fn(move || {
        loop {
            let rest = text[at..within.end].trim_start_matches(is_blank);
            let (start, first) = (within.end - rest.len(), rest.chars().next()?);
            let is_comment = rest.starts_with("//") || rest.starts_with("/*");
            let length = match first {
                '/' if rest.starts_with("//") => rest.find('\n'),
                '/' if is_comment => block_comment(rest),
                // RON lets a quote stand unescaped between quotes.
                '\'' if rest.starts_with("'''") => Some(3),
                '"' | '\'' => quoted(rest, first),
                'r' if rest[1..].trim_start_matches('#').starts_with('"') => raw_string(rest),
                'r' if rest.starts_with("r#") => rest[2..].find(|symbol| !is_in_word(symbol)).map(|length| length + 2),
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

/// RON skips the marks of text direction as well as white space.
fn is_blank(symbol: char) -> bool {
    symbol.is_whitespace() || matches!(symbol, '\u{200e}' | '\u{200f}')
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

/// The length of the block comment that starts `rest`. Block comments nest.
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

fn field_name(token: &str) -> &str {
    token.strip_prefix("r#").unwrap_or(token)
}

pub(super) fn depth_change(token: &str) -> i32 {
    i32::from(matches!(token, "(" | "[" | "{")) - i32::from(matches!(token, ")" | "]" | "}"))
}

/// The name of each top-level field, and the first token of its value. The text is read lazily.
pub(super) fn fields(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let (mut depth, mut before) = (0, ["", ""]);
    tokens(text, 0..text.len()).filter_map(move |token| {
        let word = &text[token];
        let field = (depth == 1 && before[1] == ":").then_some((field_name(before[0]), word));
        (depth, before) = (depth + depth_change(word), [before[1], word]);
        field
    })
}

/// A field, an entry of a table, or an item of a list.
#[derive(Clone)]
pub(super) struct Item {
    /// The key, without any quotes. An item of a list has no key.
    pub key: Option<String>,
    pub start: usize,
    pub value: Range<usize>,
    /// The offset just after the item's comma, or after its value if it has no comma.
    pub end: usize,
}

/// A struct, a table, a list or a tuple.
pub(super) struct Container {
    /// The byte offsets of the opening and closing brackets.
    pub open: usize,
    pub close: usize,
    pub entries: Vec<Item>,
}

/// The most entries that are outlined: one more than the longest list that a level may have.
const MOST_ENTRIES: usize = 10_001;

impl Container {
    /// The container that begins in `within`, after any attribute, name or `Some(`.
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
            (Self { open, close: within.end, entries: Vec::new() }, None::<Item>, 0);
        for token in tokens {
            let word = &text[token.clone()];
            match (&mut entry, word) {
                _ if container.entries.len() == MOST_ENTRIES => break,
                _ if depth == 0 && depth_change(word) < 0 => {
                    container.close = token.start;
                    break;
                }
                (_, ",") if depth == 0 => {
                    container.entries.extend(entry.take().map(|entry| Item { end: token.end, ..entry }));
                }
                (Some(entry), ":") if depth == 0 => {
                    let key = &text[entry.value.clone()];
                    let unquoted = ron::from_str::<char>(key).map(String::from).or_else(|_| ron::from_str(key));
                    (entry.key, entry.value) =
                        (Some(unquoted.unwrap_or_else(|_| field_name(key).to_owned())), token.end..token.end);
                }
                (Some(entry), _) => {
                    entry.value = if entry.value.is_empty() { token.start } else { entry.value.start }..token.end;
                    entry.end = token.end;
                }
                (None, _) => {
                    entry = Some(Item { key: None, start: token.start, end: token.end, value: token.clone() });
                }
            }
            depth += depth_change(word);
        }
        container.entries.extend(entry);
        Some(container)
    }

    pub fn get(&self, key: &str) -> Option<&Item> {
        self.entries.iter().find(|entry| entry.key.as_deref() == Some(key))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        dice::Dice,
        level::{Document, Form, patched},
    };

    /// A level, a token at a time. Spellings of one token are parted by `|`.
    const SPELLINGS: &str = r##"|#![enable(implicit_some)] Level| ( version|r#version : 1|0x1|+1|0b0_1 , name|r#name :
        "a)//"|r"a)//"|r#"a)//"#|"\u{61})/\x2f" , hint : "\"/*\\"|r#""/*\"# , map|r#map : [ "'.("|"\'.("|r"'.(" , "\".." ] ,
        terrain|r#terrain : { '''|'\''|'\u{27}' : ( cost|r#cost : 2|2.|2e0|2.0_f64 ) , '"'|'\"' : ( cost : 3 ,| ) ,
        '(' : ( cost : .5|5e-1 ) } , king|r#king : (1,1)|Some((1,1)) , movement : Four|r#Four ,| )"##;
    const GAPS: [&str; 10] = [
        "",
        " ",
        "\n",
        "\t\r\n",
        "\u{200e}",
        "\u{200f}\u{85}\u{2028}",
        "/*§ ' */",
        "/*/*§\")*/*/",
        "//§ \"(\n",
        "/*§**/",
    ];

    #[test]
    fn whatever_ron_reads_keeps_its_comments_when_it_is_changed() {
        let parse = |text: &str| Document { name: String::new(), text: text.to_owned() }.parse(Form::Ron);
        let dice = &mut Dice::new(3);
        for _ in 0..500 {
            let mut spell = |token: &str| {
                let spellings: Vec<_> = token.split('|').collect();
                [dice.pick(&spellings).unwrap(), dice.pick(&GAPS).unwrap()].concat()
            };
            let text: String = SPELLINGS.split_whitespace().map(&mut spell).collect();
            let mut level = parse(&text).unwrap_or_else(|report| panic!("{report}\n{text}"));
            assert_eq!(
                fields(&text).map(|field| field.0).collect::<Vec<_>>(),
                ["version", "name", "hint", "map", "terrain", "king", "movement"]
            );
            (level.name, level.king, level.map.rows[0][1]) = ("b".to_owned(), Some((2, 1).into()), '#');
            level.terrain.insert('\'', level.terrain[&'(']);
            let saved = patched(&text, &level);
            assert_eq!(
                (parse(&saved).unwrap(), saved.matches('§').count()),
                (level, text.matches('§').count()),
                "{text}"
            );
        }
    }

    #[test]
    fn fields_are_those_of_the_top_level() {
        let text = "#![enable(implicit_some)] Level(goal: (version: 9), /* map: */ name: \"a: b\", version: 2)";
        assert_eq!(fields(text).collect::<Vec<_>>(), [("goal", "("), ("name", "\"a: b\""), ("version", "2")]);
    }
}
