//! Bytes to text, and back to bytes in the same style.

use encoding_rs::{UTF_8, UTF_16LE};
use serde::{Deserialize, Serialize};

/// How a file stores its text. A stored draft holds one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct TextStyle(Encoding, LineEnd);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
enum Encoding {
    #[default]
    Utf8,
    /// This and the rest begin with a byte-order mark.
    MarkedUtf8,
    Utf16Le,
    Utf16Be,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
enum LineEnd {
    #[default]
    Lf,
    CrLf,
    Cr,
}

impl LineEnd {
    fn text(self) -> &'static str {
        match self {
            Self::Lf => "\n",
            Self::CrLf => "\r\n",
            Self::Cr => "\r",
        }
    }
}

impl TextStyle {
    /// The text with every line ending in LF, its style, and whether any bytes were not text.
    pub fn decode(bytes: &[u8]) -> (String, Self, bool) {
        let (text, encoding, is_malformed) = UTF_8.decode(bytes);
        let line_end = [LineEnd::CrLf, LineEnd::Cr].into_iter().find(|end| text.contains(end.text()));
        let encoding = match (encoding == UTF_8, encoding == UTF_16LE) {
            (true, _) if text.len() < bytes.len() => Encoding::MarkedUtf8,
            (true, _) => Encoding::Utf8,
            (_, true) => Encoding::Utf16Le,
            _ => Encoding::Utf16Be,
        };
        (text.replace("\r\n", "\n").replace('\r', "\n"), Self(encoding, line_end.unwrap_or_default()), is_malformed)
    }

    pub fn encode(self, text: &str) -> Vec<u8> {
        let mark = if self.0 == Encoding::Utf8 { "" } else { "\u{feff}" };
        let text = [mark, &text.replace('\n', self.1.text())].concat();
        // `encoding_rs` does not write UTF-16.
        match self.0 {
            Encoding::Utf8 | Encoding::MarkedUtf8 => text.into_bytes(),
            Encoding::Utf16Le => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Encoding::Utf16Be => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }
}
