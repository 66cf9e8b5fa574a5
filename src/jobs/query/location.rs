//! A place in an answer, with the words that stand there.

use crate::base::diagnostic::{Place, TextRange};
use crate::base::source::{FilePath, Files, ReadError, Span};

/// A longer line is cut to this many bytes around the place.
const CONTEXT: usize = 160;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Location {
    pub file: FilePath,
    /// None in a binary file.
    pub range: Option<TextRange>,
    /// Its line, with single spaces.
    pub text: String,
}

impl Location {
    pub(super) fn line(&self) -> (FilePath, Option<usize>) {
        (self.file, self.range.map(|range| range.start.line))
    }

    pub(super) fn of(place: Place, files: &dyn Files) -> Option<Location> {
        match place {
            Place::Nowhere => None,
            Place::File(file) => Some(Location { file, range: None, text: String::new() }),
            Place::Text(span) => Some(Location::at(span, files)),
        }
    }

    pub(super) fn at(span: Span, files: &dyn Files) -> Location {
        let source = files.text(span.file).map_or_else(ReadError::into_text, Some);
        let Some(source) = source.filter(|_| span.file.extension() != "osb") else {
            return Location { file: span.file, range: None, text: String::new() };
        };
        let text = source.text.as_str();
        let at = text.floor_char_boundary(span.range().start);
        let before = text[text.ceil_char_boundary(at.saturating_sub(CONTEXT))..at].rsplit('\n').next();
        let after = text[at..text.floor_char_boundary(at + CONTEXT)].split('\n').next();
        let line = String::from_iter(before.into_iter().chain(after)).replace(char::is_control, " ");
        let text = line.split_whitespace().collect::<Vec<_>>().join(" ");
        Location { file: span.file, range: Some(TextRange::new(span, &source)), text }
    }
}
