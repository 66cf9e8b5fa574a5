//! Lines and columns as an editor counts them, and the places that they are in a [`Source`].
//!
//! An editor counts in the text as it is stored. A source has the same lines, but no byte-order
//! mark and composed accents, so a column is converted one cluster of characters at a time.
//!
//! [`Source`]: crate::base::source::Source

use std::ops::Range;

use serde::{Deserialize, Serialize};
use unicode_normalization::char::canonical_combining_class;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Position {
    pub line: usize,
    pub character: usize,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct PositionRange {
    pub start: Position,
    pub end: Position,
}

/// What a column counts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Encoding {
    Utf8,
    Utf16,
}

impl Encoding {
    pub fn length(self, text: &str) -> usize {
        if self == Encoding::Utf8 || text.is_ascii() { text.len() } else { text.encode_utf16().count() }
    }

    /// The byte of `stored` that an edit means. A position past the end of its line is that end.
    pub fn offset_in(self, stored: &str, position: Position) -> usize {
        let Some(line) = lines(stored).nth(position.line) else { return stored.len() };
        let mut column = 0;
        let mut letters = stored[line.clone()].char_indices().skip_while(|(_, letter)| {
            column += self.length(letter.encode_utf8(&mut [0; 4]));
            column <= position.character
        });
        letters.next().map_or(line.end, |(at, _)| line.start + at)
    }
}

/// Each line without its end, which is `\n`, `\r\n` or `\r`.
fn lines(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut next = Some(0);
    std::iter::from_fn(move || {
        let start = next?;
        let end = memchr::memchr2(b'\n', b'\r', &text.as_bytes()[start..]).map(|length| start + length);
        next = end.map(|end| end + if text[end..].starts_with("\r\n") { 2 } else { 1 });
        Some(start..end.unwrap_or(text.len()))
    })
}

/// How far into a line something is, in each way of counting.
#[derive(Clone, Copy, Default)]
struct Column {
    editor: usize,
    source_bytes: usize,
    source_characters: usize,
}

pub(super) struct Positions {
    stored: String,
    encoding: Encoding,
    /// Each line in `stored`, and where it starts in the source.
    lines: Vec<(Range<usize>, usize)>,
}

impl Positions {
    pub fn new(stored: String, encoding: Encoding) -> Positions {
        let (mut positions, mut start) = (Positions { stored, encoding, lines: Vec::new() }, 0);
        let measured = lines(&positions.stored).map(|line| {
            let length = positions.column(line.clone(), usize::MAX, |column| column.source_bytes).source_bytes;
            let next = start + length + 1;
            (line, std::mem::replace(&mut start, next))
        });
        positions.lines = measured.collect();
        positions
    }

    /// The last boundary in the line whose `measure` is at most `wanted`.
    fn column(&self, line: Range<usize>, wanted: usize, measure: fn(Column) -> usize) -> Column {
        let (mut rest, mut column) = (&self.stored[line.clone()], Column::default());
        if rest.is_ascii() {
            let length = wanted.min(rest.len());
            return Column { editor: length, source_bytes: length, source_characters: length };
        }
        if let Some(after) = rest.strip_prefix('\u{FEFF}').filter(|_| line.start == 0) {
            (column.editor, rest) = (self.encoding.length("\u{FEFF}"), after);
        }
        let stands_alone =
            |letter| canonical_combining_class(letter) == 0 && is_nfc_quick([letter].into_iter()) == IsNormalized::Yes;
        while !rest.is_empty() {
            let end = rest.char_indices().skip(1).find(|(_, letter)| stands_alone(*letter));
            let (cluster, after) = rest.split_at(end.map_or(rest.len(), |(at, _)| at));
            let next = Column {
                editor: column.editor + self.encoding.length(cluster),
                source_bytes: column.source_bytes + cluster.nfc().map(char::len_utf8).sum::<usize>(),
                source_characters: column.source_characters + cluster.nfc().count(),
            };
            if measure(next) > wanted {
                break;
            }
            (column, rest) = (next, after);
        }
        column
    }

    /// The byte in the source.
    pub fn offset(&self, position: Position) -> usize {
        let last = self.lines.len() - 1;
        let (line, start) = self.lines[position.line.min(last)].clone();
        let wanted = if position.line > last { usize::MAX } else { position.character };
        start + self.column(line, wanted, |column| column.editor).source_bytes
    }

    pub fn of_offset(&self, offset: usize) -> Position {
        let number = self.lines.partition_point(|(_, start)| *start <= offset) - 1;
        let (line, start) = self.lines[number].clone();
        Position { line: number, character: self.column(line, offset - start, |column| column.source_bytes).editor }
    }

    /// Both count from 1, the column in the source's characters, as a report's do.
    pub fn of_report(&self, line: usize, column: usize) -> Position {
        let number = line.clamp(1, self.lines.len()) - 1;
        let column = self.column(self.lines[number].0.clone(), column - 1, |column| column.source_characters);
        Position { line: number, character: column.editor }
    }
}
