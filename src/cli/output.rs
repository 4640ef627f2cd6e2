//! Standard output, on which a closed pipe does not change the exit status.

use std::io::{self, Write};

pub(super) struct Output {
    /// Whether a closed pipe ends the command. Otherwise it runs on to its verdict.
    pub stops_when_unread: bool,
}

impl Output {
    fn forgive<T>(&self, result: io::Result<T>, instead: T) -> io::Result<T> {
        match result {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe && !self.stops_when_unread => Ok(instead),
            other => other,
        }
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.forgive(io::stdout().write(bytes), bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.forgive(io::stdout().flush(), ())
    }
}
