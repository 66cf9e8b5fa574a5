//! What belongs at the cursor, going by the text before it.

use std::ops::Range;

use super::tokens::{Token, TokenKind, is_in_word};

/// After one of these, the rest of the line is no command's arguments.
const OPENING_WORDS: [&str; 18] = [
    "script", "action", "alias", "if", "while", "match", "case", "const", "enum", "text", "import", "var", "for",
    "proc", "not", "and", "or", "in",
];
/// After one of these, a statement may start on the same line.
const WORDS_BEFORE_STATEMENTS: [&str; 3] = ["then", "do", "else"];

pub(super) struct Cursor<'t> {
    /// The word that the cursor is in or after, which may be empty.
    pub word: Range<usize>,
    pub place: Place<'t>,
}

#[derive(Clone, Copy)]
pub(super) enum Place<'t> {
    /// A comment or a directive.
    Nothing,
    Text,
    Statement {
        /// Inside a Rotom action.
        is_movement: bool,
        /// The last command since the last label.
        previous: Option<&'t str>,
    },
    Argument(Call<'t>),
    Value,
}

#[derive(Clone, Copy)]
pub(super) struct Call<'t> {
    pub name: &'t str,
    /// Of the argument, from 0.
    pub position: usize,
    /// It stands in an expression, so its result is left out.
    pub is_value: bool,
    pub is_movement: bool,
}

/// The line, or a parenthesis that is open on it.
#[derive(Clone, Copy)]
struct Frame<'t> {
    place: Place<'t>,
    is_inline_action: bool,
}

impl<'t> Cursor<'t> {
    pub fn at(offset: usize, text: &'t str, tokens: &[Token<'t>], is_rotom: bool) -> Cursor<'t> {
        let start = text[..offset].trim_end_matches(is_in_word).len();
        let word = start..text.len() - text[offset..].trim_start_matches(is_in_word).len();
        let before = &tokens[..tokens.partition_point(|token| token.start < start)];
        let is_inside = |token: &Token, closer: &str| {
            offset < token.end() || offset == token.end() && (token.text.len() < 2 || !token.text.ends_with(closer))
        };
        let place = match before.last() {
            Some(last) if last.kind == TokenKind::Comment && is_inside(last, "*/") => Place::Nothing,
            Some(last) if last.kind == TokenKind::Text && is_inside(last, "\"") => Place::Text,
            _ => place_after(before, is_rotom),
        };
        Cursor { word, place }
    }

    /// The call around the cursor, also when that is in a string.
    pub fn call_at(offset: usize, tokens: &[Token<'t>], is_rotom: bool) -> Option<Call<'t>> {
        let ends_before =
            |token: &Token| token.end() < offset || token.end() == offset && token.kind != TokenKind::Word;
        match place_after(&tokens[..tokens.partition_point(ends_before)], is_rotom) {
            Place::Argument(call) => Some(call),
            _ => None,
        }
    }
}

fn place_after<'t>(tokens: &[Token<'t>], is_rotom: bool) -> Place<'t> {
    let (mut is_in_action, mut previous) = (false, None);
    let start = |is_movement, previous| Place::Statement { is_movement, previous };
    let mut frame = Frame { place: start(false, None), is_inline_action: false };
    let (mut outer, mut last): (Vec<Frame>, Option<Token>) = (Vec::new(), None);
    let mut is_action_header = false;
    for token in tokens.iter().filter(|token| token.kind != TokenKind::Comment) {
        let is_one_of = |words: &[&str]| is_rotom && words.iter().any(|word| token.is(word));
        let last_word = last.filter(|last| last.kind == TokenKind::Word);
        match (token.kind, token.text, frame.place) {
            (TokenKind::Newline, ..) => {
                let goes_on = last.is_some_and(|last| last.kind == TokenKind::Mark && !last.is(")"));
                // A parenthesis that was left open must not swallow the rest of the file.
                while !goes_on
                    && !frame.is_inline_action
                    && let Some(enclosing) = outer.pop()
                {
                    frame = enclosing;
                }
                if frame.is_inline_action || outer.is_empty() {
                    frame.place = start(is_in_action || frame.is_inline_action, previous);
                }
                is_action_header = false;
            }
            (TokenKind::Word, ..) if is_one_of(&WORDS_BEFORE_STATEMENTS) => frame.place = start(is_in_action, previous),
            (TokenKind::Word, _, Place::Statement { .. }) if is_one_of(&OPENING_WORDS) => {
                (frame.place, is_action_header) = (Place::Value, token.is("action"));
            }
            (TokenKind::Word, name, Place::Statement { is_movement, .. }) => {
                frame.place = Place::Argument(Call { name, position: 0, is_value: false, is_movement });
                is_in_action &= !token.is("endmovement");
                previous = Some(name);
            }
            (TokenKind::Mark, "#", Place::Statement { .. }) => frame.place = Place::Nothing,
            (TokenKind::Mark, ":", _) if !is_path_separator(tokens, *token) => {
                (is_in_action, previous) = (is_action_header, None);
                outer.clear();
                frame = Frame { place: start(is_in_action, None), is_inline_action: false };
            }
            (TokenKind::Mark, "=", Place::Argument(call)) if is_rotom && call.position == 0 && outer.is_empty() => {
                frame.place = Place::Value;
            }
            (TokenKind::Mark, "(", place) if is_rotom => {
                let is_keyword = |word: &Token| OPENING_WORDS.iter().any(|keyword| word.is(keyword));
                let is_inline_action = last_word.is_some_and(|word| word.is("action"));
                let inner = match (last_word.filter(|word| !is_keyword(word) && !word.is("format")), place) {
                    _ if is_inline_action => start(true, None),
                    (Some(word), Place::Argument(call)) if std::ptr::eq(call.name, word.text) => place,
                    (Some(word), _) => {
                        Place::Argument(Call { name: word.text, position: 0, is_value: true, is_movement: false })
                    }
                    (None, _) => place,
                };
                outer.push(std::mem::replace(&mut frame, Frame { place: inner, is_inline_action }));
            }
            (TokenKind::Mark, ")", _) => frame = outer.pop().unwrap_or(frame),
            (TokenKind::Mark, ",", _) if frame.is_inline_action => frame.place = start(true, None),
            (TokenKind::Mark, ",", Place::Argument(call)) => {
                frame.place = Place::Argument(Call { position: call.position + 1, ..call });
            }
            _ => {}
        }
        last = Some(*token).filter(|token| token.kind != TokenKind::Newline).or(last);
    }
    frame.place
}

/// Whether the colon is one of the two in `Module::Label`.
fn is_path_separator(tokens: &[Token<'_>], colon: Token<'_>) -> bool {
    let at = tokens.partition_point(|token| token.start < colon.start);
    let neighbours = [at.checked_sub(1).and_then(|at| tokens.get(at)), tokens.get(at + 1)];
    neighbours.into_iter().flatten().any(|neighbour| neighbour.text == ":")
}
