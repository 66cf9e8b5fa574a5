//! The text of a file, and places in it.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::FilePath;

/// A file's text with no byte-order mark, `\n` line ends and composed accents, so that no parser
/// has to think about how it was saved. A byte that is not UTF-8 is U+FFFD.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Source {
    pub path: FilePath,
    pub text: String,
}

impl Source {
    pub fn new(path: FilePath, bytes: &[u8]) -> Source {
        let text = encoding_rs::UTF_8.decode(bytes).0;
        let text = if memchr::memchr(b'\r', text.as_bytes()).is_some() {
            text.replace("\r\n", "\n").replace('\r', "\n")
        } else {
            text.into_owned()
        };
        let composed = text.is_ascii() || text.lines().all(|line| line.is_ascii() || is_nfc(line));
        Source { path, text: if composed { text } else { text.nfc().collect() } }
    }

    pub fn span(&self, range: Range<usize>) -> Span {
        Span::new(self.path, range)
    }

    /// The span of `part`, which is a slice of this source's text.
    pub fn span_of(&self, part: &str) -> Span {
        let start = part.as_ptr().addr().wrapping_sub(self.text.as_ptr().addr()).min(self.text.len());
        self.span(start..(start + part.len()).min(self.text.len()))
    }

    pub fn slice(&self, span: Span) -> &str {
        self.text.get(span.range()).unwrap_or_default()
    }
}

/// A range of bytes in a [`Source`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Span {
    pub file: FilePath,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(file: FilePath, range: Range<usize>) -> Span {
        // Files are far smaller than 4 GiB: see `MAX_FILE_BYTES`.
        Span { file, start: range.start as u32, end: range.end as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// From this span to the end of `last`; just this span when `last` is elsewhere.
    pub fn to(self, last: Span) -> Span {
        if last.file == self.file && last.end > self.end { Span { end: last.end, ..self } } else { self }
    }

    pub fn contains(self, other: Span) -> bool {
        self.file == other.file && self.start <= other.start && other.end <= self.end
    }
}
