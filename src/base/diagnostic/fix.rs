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
