//! Messages about a file, each tied to its place.

use std::{fmt, ops::Range};

/// Whether a terminal would act on this character, or reorder the text around it, and not print it.
fn is_unprintable(symbol: char) -> bool {
    (symbol.is_control() && symbol != '\t') || matches!(symbol, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// One line of text with each unprintable character replaced by a `?` a byte, so that byte offsets still hold.
pub(crate) fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for symbol in text.chars() {
        if is_unprintable(symbol) { safe.push_str(&"???"[..symbol.len_utf8()]) } else { safe.push(symbol) }
    }
    safe
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Severity {
    Error,
    Warning,
}

/// The source line that a message is about.
#[derive(Clone, Debug)]
pub(crate) struct Excerpt {
    pub line: usize,
    pub column: usize,
    pub text: String,
    /// The bytes of `text` to point at.
    pub span: Range<usize>,
}

impl Excerpt {
    /// Whether `text` begins where the line does.
    pub fn is_whole_line(&self) -> bool {
        self.text[..self.span.start].chars().count() + 1 == self.column
    }

    /// `span` is in bytes of `source`, and is cut to its first line.
    fn new(source: &str, span: Range<usize>) -> Self {
        /// The most bytes kept on each side of the fault, since a file can be one enormous line.
        const MOST_SHOWN: usize = 20_000;
        let start = source.floor_char_boundary(span.start);
        let line_start = source[..start].rfind('\n').map_or(0, |newline| newline + 1);
        let from = source.floor_char_boundary(start.saturating_sub(MOST_SHOWN).max(line_start));
        let text = source[from..source.floor_char_boundary(start + MOST_SHOWN)].lines().next().unwrap_or_default();
        let within = |offset: usize| text.floor_char_boundary(offset.max(start) - from);
        Self {
            line: source[..start].matches('\n').count() + 1,
            column: source[line_start..start].chars().count() + 1,
            text: printable(text),
            span: within(start)..within(span.end.min(start + 200)),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Message {
    pub severity: Severity,
    pub text: String,
    pub hint: Option<String>,
    pub excerpt: Option<Excerpt>,
}

/// Cuts the middle out of a long message, since a message may quote a name of any length from the file.
fn shortened(text: String) -> String {
    const KEPT: usize = 250;
    if text.len() <= 3 * KEPT {
        return printable(&text);
    }
    let (head, tail) = (text.floor_char_boundary(KEPT), text.ceil_char_boundary(text.len() - KEPT / 5));
    printable(&format!("{}…{}", &text[..head], &text[tail..]))
}

impl Message {
    pub fn error(text: impl Into<String>) -> Self {
        Self { severity: Severity::Error, text: shortened(text.into()), hint: None, excerpt: None }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(shortened(hint.into())), ..self }
    }

    pub fn at(self, source: &str, span: Range<usize>) -> Self {
        Self { excerpt: Some(Excerpt::new(source, span)), ..self }
    }

    /// Points at `part`, which must be a slice of `source`.
    pub fn on(self, source: &str, part: &str) -> Self {
        let start = part.as_ptr().addr() - source.as_ptr().addr();
        self.at(source, start..start + part.len())
    }

    /// Sets the excerpt's line number, for a source that was one line of a longer file.
    pub fn on_line(self, line: usize) -> Self {
        Self { excerpt: self.excerpt.map(|excerpt| Excerpt { line, ..excerpt }), ..self }
    }

    pub fn in_file(self, file: impl Into<String>) -> Report {
        Report { file: file.into(), messages: vec![self] }
    }
}

/// What is wrong with a file. Each problem displays as one line: `name:line:column: cause`.
#[derive(Clone, Debug)]
pub struct Report {
    pub(crate) file: String,
    pub(crate) messages: Vec<Message>,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, message) in self.messages.iter().enumerate() {
            write!(f, "{}{}", if index > 0 { "\n" } else { "" }, printable(&self.file))?;
            if let Some(excerpt) = &message.excerpt {
                write!(f, ":{}:{}", excerpt.line, excerpt.column)?;
            }
            write!(f, ": {}", message.text)?;
            if let Some(hint) = &message.hint {
                write!(f, " ({hint})")?;
            }
        }
        Ok(())
    }
}

impl std::error::Error for Report {}
