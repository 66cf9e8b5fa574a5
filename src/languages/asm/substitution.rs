//! Putting a call's arguments into one line of a macro's body.

use super::arguments::scrubbed;
use super::budget::Budget;
use super::definition::Line;
use super::{Dialect, Macro};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::expr::{Kind, Token};
use crate::base::source::Span;
use crate::formats::headers::relex;

const MAX_LINE_TOKENS: usize = 1 << 16;

/// In [`Token::small`] of a missing argument whose call is itself a line of a macro.
const LEFT_OUT_BY_MACRO: i32 = -1;

/// One expansion of a macro.
pub(super) struct Substitution<'a> {
    pub definition: &'a Macro,
    /// By parameter.
    pub values: &'a [&'a [Token]],
    /// What `\@` stands for.
    pub serial: u32,
    pub dialect: Dialect,
    /// The statement as the user wrote it.
    pub statement: Span,
    /// The line of another macro that makes this call, if the user's statement does not.
    pub calling_line: Option<Span>,
}

pub(super) fn is_left_out_by_macro(token: &Token) -> bool {
    token.kind == Kind::Missing && token.small == LEFT_OUT_BY_MACRO
}

impl Substitution<'_> {
    /// Replaces the contents of `buffer`.
    #[inline]
    pub fn apply(&self, line: &Line, buffer: &mut Vec<Token>, budget: &mut Budget) -> Result<(), Diagnostic> {
        buffer.clear();
        for token in &line.tokens {
            let bound = (token.kind == Kind::Parameter && token.small > 0).then(|| token.small as usize - 1);
            let start = buffer.len();
            match bound.map(|index| (self.values[index], &self.definition.parameters[index])) {
                None => buffer.push(*token),
                Some(([], parameter)) if parameter.variadic => {}
                Some(([], _)) => buffer.push(self.missing(token)),
                Some(([only], parameter)) if let Some(text) = only.unquoted().filter(|_| !parameter.variadic) => {
                    buffer.extend(self.unquote(only, text));
                }
                Some((value, _)) => buffer.extend_from_slice(value),
            }
            if let Some(first) = buffer.get_mut(start) {
                first.spaced = token.spaced;
            }
            if buffer.len() > MAX_LINE_TOKENS {
                let message = format!("A macro's line grows past the limit of {MAX_LINE_TOKENS} tokens");
                return Err(Diagnostic::new(Code::Limit, message));
            }
        }
        if line.pastes {
            *buffer = self.paste(buffer, budget)?;
        }
        budget.spend(buffer.len(), line.span)
    }

    fn missing(&self, parameter: &Token) -> Token {
        match self.calling_line {
            Some(span) => Token { kind: Kind::Missing, span, small: LEFT_OUT_BY_MACRO, ..*parameter },
            None => Token { kind: Kind::Missing, ..*parameter },
        }
    }

    /// Text that is plainly a message stays a string, to be reported as one if it is used.
    fn unquote(&self, token: &Token, text: &str) -> Vec<Token> {
        let stays = !self.dialect.rules().unquotes_arguments || text.contains(['{', '\\']);
        if stays { vec![*token] } else { relex(text, token.span) }
    }

    /// Joins words that touch, and puts arguments into strings.
    fn paste(&self, line: &[Token], budget: &mut Budget) -> Result<Vec<Token>, Diagnostic> {
        let mut joined: Vec<Token> = Vec::new();
        for mut token in line.iter().copied() {
            let mut text = match (token.kind, token.text.as_str()) {
                (Kind::Parameter, "@") => self.serial.to_string(),
                (Kind::Parameter, "()") => String::new(),
                (Kind::String, text) => self.interpolate(text),
                (Kind::Parameter, _) => token.spelling().into_owned(),
                _ if token.is_word() && !token.spaced => token.spelling().into_owned(),
                _ => {
                    joined.push(token);
                    continue;
                }
            };
            if let Some(before) = joined.pop_if(|before| token.is_word() && !token.spaced && before.is_word()) {
                text.insert_str(0, &before.spelling());
                // A word that an argument is part of may be the caller's mistake.
                token = Token {
                    span: if self.statement.contains(token.span) { token.span } else { before.span },
                    ..before
                };
            } else if token.kind == Kind::Missing || token.kind == Kind::Number {
                joined.push(token);
                continue;
            }
            // Pasted names are interned for good, so they cost more than their length suggests.
            budget.spend(16 + text.len(), token.span)?;
            let start = joined.len();
            joined.extend(relex(&text, token.span).into_iter().map(|part| Token { argument: token.argument, ..part }));
            if let Some(first) = joined.get_mut(start) {
                first.spaced = token.spaced;
            }
        }
        Ok(joined)
    }

    fn interpolate(&self, string: &str) -> String {
        const LONGEST: usize = 1 << 16;
        let mut pieces = string.split('\\');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let length =
                piece.find(|c: char| !(c.is_alphanumeric() || matches!(c, '_' | '.' | '$'))).unwrap_or(piece.len());
            let (name, rest) = piece.split_at(length);
            match self.definition.parameters.iter().position(|parameter| parameter.name == name) {
                Some(index) if text.len() < LONGEST => {
                    text.extend([scrubbed(self.values[index]).trim_matches('"'), rest]);
                }
                _ => text.extend(piece.strip_prefix("()").map_or(["\\", piece], |rest| ["", rest])),
            }
        }
        text
    }
}
