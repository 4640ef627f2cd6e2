//! Bytes to text, and back to bytes in the same style.

use encoding_rs::{Encoding, UTF_8, UTF_16LE};

/// How a file stores its text.
#[derive(Clone, Copy)]
pub(crate) struct TextStyle {
    encoding: &'static Encoding,
    has_mark: bool,
    line_end: &'static str,
}

impl TextStyle {
    /// The text with every line ending in LF, its style, and whether any bytes were not text.
    pub fn decode(bytes: &[u8]) -> (String, Self, bool) {
        let (text, encoding, is_malformed) = UTF_8.decode(bytes);
        let line_end = ["\r\n", "\r"].into_iter().find(|end| text.contains(end)).unwrap_or("\n");
        let style = Self { encoding, has_mark: encoding != UTF_8 || text.len() < bytes.len(), line_end };
        (text.replace("\r\n", "\n").replace('\r', "\n"), style, is_malformed)
    }

    pub fn encode(self, text: &str) -> Vec<u8> {
        let text = [if self.has_mark { "\u{feff}" } else { "" }, &text.replace('\n', self.line_end)].concat();
        // `encoding_rs` does not write UTF-16.
        let unit = if self.encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
        if self.encoding == UTF_8 { text.into_bytes() } else { text.encode_utf16().flat_map(unit).collect() }
    }
}
