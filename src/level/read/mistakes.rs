//! Says what is wrong with RON that does not parse, in terms of what its author probably did.

use std::ops::Range;

use ron::error::SpannedError;

use crate::level::{
    Message, limits,
    syntax::{depth_change, fields, tokens},
};

pub(super) fn explain(text: &str, error: &SpannedError) -> Message {
    let offset = |place: ron::error::Position| {
        let before: usize = text.split_inclusive('\n').take(place.line - 1).map(str::len).sum();
        text[before..].char_indices().nth(place.col - 1).map_or(text.len(), |found| before + found.0)
    };
    let (start, end) = (offset(error.span.start), offset(error.span.end));
    // RON's span may begin with the blank before the fault.
    let blank = text.get(start..end).map_or(0, |part| part.len() - part.trim_start().len());
    // An error from our own deserialisers is already exact, so no other cause is looked for.
    let slip = (!matches!(error.code, ron::Error::Message(_))).then(|| {
        let lookalike = [start, end].into_iter().find_map(|place| lookalike_at(text, place));
        lookalike.or_else(|| slip_up_to(text, end)).or_else(|| unclosed_bracket(text, end))
    });
    slip.flatten().unwrap_or_else(|| in_words(text, &error.code, start + blank..end).at(text, start + blank..end))
}

fn in_words(text: &str, code: &ron::Error, span: Range<usize>) -> Message {
    let listing = |names: &[&str]| format!("the valid names are {}", names.join(", "));
    let field = || fields_around(text, 0..span.start.max(span.end));
    match code {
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
            Message::error(format!("this is nested deeper than the limit of {} levels", super::document::MAX_DEPTH))
        }
        ron::Error::ExpectedFloat => {
            Message::error("this is not a number").hint("write one such as 2 or 0.5, with no quotes")
        }
        ron::Error::ExpectedInteger
        | ron::Error::IntegerOutOfBounds
        | ron::Error::InvalidIntegerDigit { .. }
        | ron::Error::InvalidValueForType { .. }
            if let Some(range) = limits::whole_numbers(&field()) =>
        {
            let name = field().pop().unwrap_or_default();
            Message::error(format!("`{name}` cannot be this")).hint(format!(
                "use a whole number from {} to {}",
                range.start(),
                range.end()
            ))
        }
        ron::Error::SuggestRawIdentifier(word) if word.starts_with(|symbol: char| symbol.is_ascii_digit()) => {
            Message::error("expected the name of a field").hint("write it as in `at: (4, 1)`, and a fraction as 1.5")
        }
        ron::Error::ExpectedComma if [span.start, span.end].into_iter().any(|at| is_decimal_point(text, at)) => {
            let hint = (field() == ["commands"]).then(|| "a replay counts time in ticks, 60 to a second".to_owned());
            Message { hint, ..Message::error("this must be a whole number") }
        }
        ron::Error::ExpectedStructLike | ron::Error::ExpectedNamedStructLike(_)
            if [span.start, span.end].into_iter().any(|at| text[..at].ends_with("Sign")) =>
        {
            Message::error("a sign needs a direction").hint("write Sign(Up), Sign(Down), Sign(Left) or Sign(Right)")
        }
        ron::Error::ExpectedComma => {
            let next = span.start + text[span.start..].len() - text[span.start..].trim_start().len();
            let begins_line = text[..next].trim_end_matches([' ', '\t']).ends_with('\n');
            Message {
                hint: begins_line.then(|| "one may be missing at the end of the line before".to_owned()),
                ..Message::error("expected a comma")
            }
        }
        ron::Error::ExpectedChar => Message::error("expected one symbol in single quotes").hint("write it as 'f'"),
        ron::Error::Message(cause) if let Some(name) = field().pop() => Message::error(format!("in `{name}`, {cause}")),
        other => Message::error(other.to_string()),
    }
}

fn is_decimal_point(text: &str, at: usize) -> bool {
    text[at..].starts_with('.') && text[..at].ends_with(|symbol: char| symbol.is_ascii_digit())
}

/// The names of the fields that hold the end of `within`, from the outside in.
fn fields_around(text: &str, within: Range<usize>) -> Vec<&str> {
    let (mut stack, mut previous) = (vec![""], "");
    for token in tokens(text, within).map(|token| &text[token]) {
        match (depth_change(token), stack.last_mut()) {
            (1, _) => stack.push(""),
            (-1, _) => _ = stack.pop(),
            (_, Some(name)) if token == ":" && !previous.starts_with(['"', '\'']) => *name = previous,
            _ => {}
        }
        previous = token;
    }
    stack.retain(|name| !name.is_empty());
    stack
}

/// Reports a curly quote or an odd space. Pasted from a web page, these look right, so RON's error would seem wrong.
fn lookalike_at(text: &str, place: usize) -> Option<Message> {
    let rest = text[place..].trim_ascii_start();
    let symbol = rest.chars().next()?;
    let plain = match symbol {
        '“' | '”' | '„' => "\"",
        '‘' | '’' => "'",
        _ if symbol.is_whitespace() || symbol == '\u{200b}' => "space",
        _ => return None,
    };
    let message = Message::error(format!("this is U+{:04X}, not a plain {plain}", u32::from(symbol)));
    Some(message.hint("delete it and type it again").on(text, &rest[..symbol.len_utf8()]))
}

/// Reports a habit from another format, or a string left open, at the place where RON gave up.
fn slip_up_to(text: &str, place: usize) -> Option<Message> {
    let reach = text.len() - text[place..].trim_start().len();
    let near = tokens(text, 0..text.len())
        .take_while(|token| token.start <= reach)
        .fold([0..0, 0..0], |[_, last], token| [last, token]);
    near.into_iter().find_map(|token| {
        let (word, after) = (&text[token.clone()], text[token.end..].trim_start());
        let unit = word.trim_start_matches(|symbol: char| symbol.is_ascii_digit() || symbol == '.');
        let message = if word.starts_with('"')
            && (word.contains('\n') || token.end == text.len())
            && !after.starts_with([',', ')', ']'])
        {
            Message::error("this text has no closing quote").hint("end it with \" on the same line")
        } else if word == "#" && !after.starts_with('!') {
            Message::error("this is no comment in RON").hint("begin a comment with //")
        } else if word.starts_with(|symbol: char| symbol.is_ascii_digit())
            && !unit.is_empty()
            && unit.chars().all(char::is_alphabetic)
        {
            Message::error("a number takes no unit").hint(format!("write {:.20}", &word[..word.len() - unit.len()]))
        } else {
            return None;
        };
        Some(message.at(text, token))
    })
}

/// If the file lacks one closing bracket, reports the bracket that was still open when a line came back to its indent.
fn unclosed_bracket(text: &str, place: usize) -> Option<Message> {
    let all = || tokens(text, 0..text.len());
    if all().map(|token| depth_change(&text[token])).sum::<i32>() != 1 {
        return None;
    }
    let (mut open, mut indent, mut last_end) = (Vec::<(usize, usize)>::new(), 0, 0);
    for token in all().take_while(|token| token.start <= place) {
        let (word, gap) = (&text[token.clone()], &text[last_end..token.start]);
        let new_indent = gap.rfind('\n').map(|newline| gap.len() - newline - 1);
        indent = new_indent.unwrap_or(indent);
        let is_left_open = |&(at, own): &(usize, usize)| match depth_change(word) {
            -1 => closer(&text[at..=at]) != word || (new_indent.is_some() && indent < own),
            _ => new_indent.is_some() && indent <= own && open.len() > 1,
        };
        if open.last().is_some_and(is_left_open) {
            break;
        }
        match depth_change(word) {
            1 => open.push((token.start, indent)),
            -1 => _ = open.pop(),
            _ => {}
        }
        last_end = token.end;
        // If the text goes on past `place`, the fault there is not a missing bracket.
        if token.end >= place && !text[token.end..].trim().is_empty() && depth_change(word) >= 0 && token.start >= place
        {
            return None;
        }
    }
    let at = open.last()?.0;
    let message = Message::error(format!("this `{}` is never closed", &text[at..=at]));
    Some(message.hint(format!("add the missing `{}`", closer(&text[at..=at]))).at(text, at..at + 1))
}

fn closer(opener: &str) -> &'static str {
    match opener {
        "(" => ")",
        "[" => "]",
        _ => "}",
    }
}

/// The text of the top-level field `version`.
pub(super) fn version(text: &str) -> Option<&str> {
    fields(text).find_map(|(name, value)| (name == "version").then_some(value))
}
