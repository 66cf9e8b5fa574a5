//! Laying a long string out as the player sees it: one line of the box on each line of the source.

use super::lexer::TokenKind;
use super::parse_lossless;
use crate::base::source::{FilePath, Source};

/// The characters that a line of generated source should keep within.
pub(crate) const LINE_WIDTH: usize = 100;

/// Splits a string after its breaks, wherever a line end in the source would add nothing to the text and take nothing.
pub(crate) fn lines_of_string(string: &str) -> Vec<&str> {
    let (mut lines, mut start, mut characters) = (Vec::new(), 0, string.char_indices());
    while let Some((_, character)) = characters.next() {
        if character == '\\'
            && let Some((at, 'n' | 'r' | 'f')) = characters.next()
            && !["\\n", "\\r", "\\f", " ", "\t", "\""].iter().any(|next| string[at + 1..].starts_with(next))
            && at + 1 < string.len()
        {
            lines.push(&string[start..=at]);
            start = at + 1;
        }
    }
    lines.push(&string[start..]);
    lines
}

/// Breaks the strings of each line that is too long, and aligns their lines with the first.
pub(crate) fn break_long_strings(text: &str) -> String {
    let source = Source { path: FilePath::root(), text: text.into() };
    let tree = parse_lossless(&source);
    let (mut result, mut copied) = (String::new(), 0);
    // The start of the last string's line, and the column of the first string there.
    let mut first = None;
    for range in tree.tokens.iter().filter(|token| token.kind == TokenKind::Text).map(|token| token.range()) {
        let start = text[..range.start].rfind('\n').map_or(0, |end| end + 1);
        first = first.filter(|(line, _)| *line == start);
        let (_, column) = *first.get_or_insert_with(|| (start, text[start..=range.start].chars().count()));
        let line = text[start..].lines().next().unwrap_or_default();
        if line.chars().count() > LINE_WIDTH && !text[range.clone()].contains('\n') {
            result += &text[copied..range.start];
            result += &lines_of_string(&text[range.clone()]).join(&format!("\n{}", " ".repeat(column)));
            copied = range.end;
        }
    }
    result + &text[copied..]
}
