//! The tokens that headers and assembly share.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::{Binary, Sign, Syntax};
use crate::base::source::{Span, Symbol};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Kind {
    /// Includes directives and `.`, the current offset.
    Name,
    /// Its value is in [`Token::small`].
    Number,
    /// Starts with a digit, but is wider than 32 bits or no number at all. Also a character with an
    /// escape, such as `'\0'`, whose value depends on who reads it.
    Digits,
    /// With its quotes.
    String,
    /// `\name` in an assembler macro. The text is the name; [`Token::small`] counts from 1 once bound.
    Parameter,
    /// Where an assembler macro's argument would be, had it been given. The text is the parameter.
    Missing,
    Binary(Binary),
    Bang,
    Tilde,
    Open,
    Close,
    Comma,
    Colon,
    Semicolon,
    Question,
    Assign,
    Hash,
    Paste,
    /// Where a define brought in the assembler's comment, which hides the rest of the line.
    Comment,
    Other,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Token {
    pub text: Symbol,
    pub span: Span,
    pub small: i32,
    pub kind: Kind,
    /// Whether blanks come before it.
    pub spaced: bool,
    /// Met inside its own `#define`, so never to be expanded.
    pub painted: bool,
    /// Which argument of the outermost macro call it came from, counting from 1.
    pub argument: u8,
}

impl Token {
    pub fn new(kind: Kind, text: Symbol, span: Span) -> Token {
        Token { text, span, small: 0, kind, spaced: true, painted: false, argument: 0 }
    }

    /// A number that was never spelled in a file. A negative one is a single operand.
    pub fn number(value: i64, span: Span) -> Token {
        static UNSPELLED: std::sync::LazyLock<Symbol> = std::sync::LazyLock::new(|| Symbol::new(""));
        match i32::try_from(value) {
            Ok(small) => Token { small, ..Token::new(Kind::Number, *UNSPELLED, span) },
            Err(_) => Token::new(Kind::Digits, Symbol::new(&format!("{value:#x}")), span),
        }
    }

    /// As C reads it.
    pub fn value(&self) -> Option<i64> {
        self.value_in(Syntax::C)
    }

    pub(super) fn value_in(&self, syntax: Syntax) -> Option<i64> {
        match self.kind {
            Kind::Number => return Some(self.small.into()),
            Kind::Digits => {}
            _ => return None,
        }
        let Some(escape) = self.text.as_str().strip_prefix("'\\") else {
            return Token::parse_number(self.text.as_str());
        };
        let escape = escape.strip_suffix('\'').filter(|inside| !inside.is_empty()).unwrap_or(escape);
        match (syntax, escape.as_bytes()) {
            (Syntax::C, [b'x', _, ..]) => i64::from_str_radix(&escape[1..], 16).ok(),
            (Syntax::C, [b'0'..=b'7', ..]) => i64::from_str_radix(escape, 8).ok(),
            (Syntax::C, b"a") => Some(0x07),
            (Syntax::C, b"v") => Some(0x0B),
            (_, [letter]) => Some(Token::escaped_in_gas(*letter).into()),
            _ => None,
        }
    }

    /// The byte that GNU as reads for a backslash and `letter`.
    pub fn escaped_in_gas(letter: u8) -> u8 {
        match letter {
            b'b' => 0x08,
            b'f' => 0x0C,
            b'n' => b'\n',
            b'r' => b'\r',
            b't' => b'\t',
            other => other,
        }
    }

    /// A number is unsigned by its suffix, or by being too large to be signed.
    pub(super) fn sign(&self) -> Option<Sign> {
        let is_huge = self.value()? < 0 && !self.text.as_str().is_empty();
        let has_suffix = self.text.as_str().trim_end_matches(['l', 'L']).ends_with(['u', 'U']);
        Some(if is_huge || has_suffix { Sign::Unsigned } else { Sign::Signed })
    }

    /// Decimal, `0x`, `0b` or octal, with any of C's suffixes.
    pub fn parse_number(text: &str) -> Option<i64> {
        let text = text.trim_end_matches(['u', 'U', 'l', 'L']);
        let (digits, radix) = match text.as_bytes() {
            [b'0', b'x' | b'X', ..] => (&text[2..], 16),
            [b'0', b'b' | b'B', ..] => (&text[2..], 2),
            [b'0', _, ..] => (&text[1..], 8),
            _ => (text, 10),
        };
        u64::from_str_radix(digits, radix).ok().map(u64::cast_signed)
    }

    /// Whether two of these in a row need a blank between them to stay two.
    pub fn is_word(&self) -> bool {
        matches!(self.kind, Kind::Name | Kind::Number | Kind::Digits | Kind::Parameter | Kind::Missing)
    }

    pub fn is_name(&self, name: &str) -> bool {
        self.kind == Kind::Name && self.text == name
    }

    /// The inside of a string token, escapes left as written.
    pub fn unquoted(&self) -> Option<&'static str> {
        (self.kind == Kind::String).then(|| &self.text.as_str()[1..self.text.as_str().len() - 1])
    }

    pub fn spelling(&self) -> Cow<'static, str> {
        match self.kind {
            Kind::Number if self.text.as_str().is_empty() => self.small.to_string().into(),
            Kind::Parameter => format!("\\{}", self.text).into(),
            Kind::Missing => "".into(),
            _ => self.text.as_str().into(),
        }
    }
}

/// The tokens as text, with one blank wherever there were any.
pub(crate) fn spell(tokens: &[Token]) -> String {
    let mut text = String::new();
    for token in tokens {
        if token.spaced && !text.is_empty() {
            text.push(' ');
        }
        text.push_str(&token.spelling());
    }
    text
}
