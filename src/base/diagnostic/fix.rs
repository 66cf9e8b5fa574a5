//! Fixes that an editor can apply, as edits to files.

use serde::{Deserialize, Serialize};

use crate::base::source::{FilePath, Source, Span};

/// One way to mend a finding. Its edits do not overlap, and are applied together.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Fix<Place = Span> {
    pub title: String,
    pub edits: Vec<Edit<Place>>,
}

/// Puts `text` in place of what is there. An empty place inserts, and an empty text deletes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Edit<Place = Span> {
    pub place: Place,
    pub text: String,
}

/// A span as an editor counts it. The end is just past its last character.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct TextRange {
    pub file: FilePath,
    pub start: Position,
    pub end: Position,
}

/// Both count from 1, the column in characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Position {
    pub line: usize,
    pub column: usize,
}

impl TextRange {
    pub fn new(span: Span, source: &Source) -> TextRange {
        let text = source.text.as_str();
        let start = text.floor_char_boundary(span.range().start);
        let end = text.ceil_char_boundary(span.range().end).max(start);
        let first = Position { line: 1, column: 1 }.after(&text[..start]);
        TextRange { file: span.file, start: first, end: first.after(&text[start..end]) }
    }
}

impl Position {
    /// Counts the bytes of the file as it is `saved`, with its byte-order mark, its line ends and any accent
    /// that is a character of its own.
    pub fn offset_in(self, saved: &[u8]) -> usize {
        let mut start = if saved.starts_with("\u{FEFF}".as_bytes()) { 3 } else { 0 };
        for _ in 1..self.line {
            let Some(length) = memchr::memchr2(b'\n', b'\r', &saved[start..]) else { return saved.len() };
            start += length + if saved[start + length..].starts_with(b"\r\n") { 2 } else { 1 };
        }
        let mut characters = saved[start..]
            .utf8_chunks()
            .flat_map(|chunk| {
                let stray =
                    (!chunk.invalid().is_empty()).then_some((char::REPLACEMENT_CHARACTER, chunk.invalid().len()));
                chunk.valid().chars().map(|character| (character, character.len_utf8())).chain(stray)
            })
            .peekable();
        for _ in 1..self.column {
            let Some((mut character, length)) = characters.next() else { break };
            start += length;
            while let Some((composed, length)) = characters
                .peek()
                .and_then(|(mark, length)| Some((unicode_normalization::char::compose(character, *mark)?, *length)))
            {
                (character, start) = (composed, start + length);
                characters.next();
            }
        }
        start
    }

    fn after(self, text: &str) -> Position {
        match memchr::memrchr(b'\n', text.as_bytes()) {
            Some(last_break) => Position {
                line: self.line + memchr::memchr_iter(b'\n', text.as_bytes()).count(),
                column: text[last_break + 1..].chars().count() + 1,
            },
            None => Position { column: self.column + text.chars().count(), ..self },
        }
    }
}
