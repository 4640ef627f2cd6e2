//! Telling the user what went wrong.

use std::{
    fmt::Display,
    io::{self, IsTerminal, Write},
};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::Verdict;
use crate::level::{Message, Report, Severity, printable};

pub(super) enum Failure {
    /// Something is wrong in a file.
    File(Report),
    /// Standard output could not be written.
    Output(io::Error),
    Other(String),
}

impl From<Report> for Failure {
    fn from(report: Report) -> Self {
        Self::File(report)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

impl From<serde_json::Error> for Failure {
    fn from(error: serde_json::Error) -> Self {
        Self::Output(error.into())
    }
}

impl Failure {
    pub fn tell(self) -> Verdict {
        match self {
            // A closed pipe, as from `head`, means that the reader has all that it wanted.
            Self::Output(error) if error.kind() == io::ErrorKind::BrokenPipe => return Verdict::Done,
            Self::Output(error) => say(format_args!("error: cannot write the output: {error}")),
            Self::Other(cause) => say(format_args!("error: {cause}")),
            Self::File(report) => show(&report),
        }
        Verdict::BadInput
    }
}

/// Prints one line to standard error, without control characters, and without a panic if the stream is closed.
pub(super) fn say(message: impl Display) {
    let _ = writeln!(io::stderr(), "{}", printable(&message.to_string()));
}

/// Prints each message as a compiler would, with its source line and a caret.
pub(super) fn show(report: &Report) {
    let in_colour = io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    let renderer = if in_colour { Renderer::styled() } else { Renderer::plain() };
    for message in &report.messages {
        let _ = writeln!(io::stderr(), "{}\n", renderer.render(&[group(&printable(&report.file), message)]));
    }
}

fn group<'a>(file: &'a str, message: &'a Message) -> Group<'a> {
    let level = if message.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
    let title = level.primary_title(&message.text);
    let group = match &message.excerpt {
        Some(excerpt) if excerpt.is_whole_line() => title.element(
            Snippet::source(&excerpt.text)
                .line_start(excerpt.line)
                .path(file)
                .annotation(AnnotationKind::Primary.span(excerpt.span.clone())),
        ),
        Some(excerpt) => title.element(Origin::path(file).line(excerpt.line).char_column(excerpt.column)),
        None => title.element(Origin::path(file)),
    };
    group.elements(message.hint.as_ref().map(|hint| Level::HELP.message(hint)))
}
