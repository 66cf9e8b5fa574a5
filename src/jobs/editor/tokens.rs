//! Splitting a half-typed script into words, strings and comments, in Rotom and in assembly alike.
//!
//! The compilers' lexers give up on a line at its first mistake, which is where the cursor usually is.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TokenKind {
    Word,
    /// With its quotes. One that is never closed ends with its line.
    Text,
    Comment,
    /// Any other character.
    Mark,
    Newline,
}

#[derive(Clone, Copy)]
pub(super) struct Token<'t> {
    pub kind: TokenKind,
    pub start: usize,
    pub text: &'t str,
}

impl Token<'_> {
    pub fn end(self) -> usize {
        self.start + self.text.len()
    }

    pub fn range(self) -> Range<usize> {
        self.start..self.end()
    }

    /// In any letter case.
    pub fn is(self, text: &str) -> bool {
        self.text.eq_ignore_ascii_case(text)
    }
}

pub(super) fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// `comment` is the assembler's own comment character. With none, strings may run over lines as Rotom's do.
pub(super) fn tokens(text: &str, comment: Option<u8>) -> Vec<Token<'_>> {
    let (mut tokens, mut start) = (Vec::new(), 0);
    while let Some(first) = text[start..].chars().next() {
        let rest = &text[start..];
        let line_length = || rest.find('\n').unwrap_or(rest.len());
        let (kind, length) = match first {
            '\n' => (TokenKind::Newline, 1),
            '"' => (TokenKind::Text, string_length(rest, comment.is_none()).unwrap_or_else(line_length)),
            _ if rest.starts_with("//") || comment.map(char::from) == Some(first) => {
                (TokenKind::Comment, line_length())
            }
            _ if rest.starts_with("/*") => (TokenKind::Comment, rest[2..].find("*/").map_or(rest.len(), |at| at + 4)),
            _ if is_in_word(first) => (TokenKind::Word, rest.find(|next| !is_in_word(next)).unwrap_or(rest.len())),
            _ => (TokenKind::Mark, first.len_utf8()),
        };
        if kind != TokenKind::Mark || !first.is_whitespace() {
            tokens.push(Token { kind, start, text: &rest[..length] });
        }
        start += length;
    }
    tokens
}

/// None if it is not closed. A quote on a later line with a word straight after it opens the next string.
fn string_length(rest: &str, may_break: bool) -> Option<usize> {
    let mut is_escaped = false;
    let closes = |byte: u8| {
        let closes = byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        closes
    };
    let (string, after) = rest.split_at(rest.bytes().skip(1).position(closes)? + 2);
    let opens_another = after.starts_with(|next: char| next.is_alphanumeric() || next == '{');
    (!string.contains('\n') || may_break && !opens_another).then_some(string.len())
}
