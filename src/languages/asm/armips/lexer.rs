//! Text to statements of tokens. It accepts anything, since skipped lines may hold anything.

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::expr::{Kind, Token};
use crate::base::source::{Source, Symbol};
use crate::formats::headers::punctuation;

/// Far above the longest real statement, and it bounds the memory that one takes.
const MAX_TOKENS: usize = 1 << 16;

pub(super) struct Lexer<'a> {
    source: &'a Source,
    at: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(source: &'a Source) -> Lexer<'a> {
        Lexer { source, at: 0 }
    }

    /// Replaces `tokens` with the next statement, which a line's end or `::` ends. False at the end of the text.
    pub fn statement(&mut self, tokens: &mut Vec<Token>) -> Result<bool, Diagnostic> {
        tokens.clear();
        let (text, mut spaced) = (self.source.text.as_str(), true);
        loop {
            let start = self.at;
            self.at += match &text.as_bytes()[start..] {
                [] => return Ok(!tokens.is_empty()),
                [b'\n', ..] | [b':', b':', ..] if !tokens.is_empty() => return Ok(true),
                [b':', b':', ..] => 2,
                [b' ' | b'\t' | b'\n', ..] => 1,
                rest @ ([b';', ..] | [b'/', b'/', ..]) => line_length(rest),
                [b'/', b'*', ..] => match text[start + 2..].find("*/") {
                    Some(length) => length + 4,
                    None => {
                        let error = Diagnostic::new(Code::UnclosedComment, "This comment is never closed");
                        return Err(self.give_up(error.help("end it with */")));
                    }
                },
                [b'\\', rest @ ..] if ends_line(rest) => (2 + line_length(rest)).min(1 + rest.len()),
                _ if tokens.len() == MAX_TOKENS => {
                    let message = format!("This line has more than the limit of {MAX_TOKENS} tokens");
                    return Err(self.give_up(Diagnostic::new(Code::Limit, message)));
                }
                _ => {
                    tokens.push(Token { spaced, ..self.token() });
                    spaced = false;
                    continue;
                }
            };
            spaced = true;
        }
    }

    fn give_up(&mut self, error: Diagnostic) -> Diagnostic {
        let start = std::mem::replace(&mut self.at, self.source.text.len());
        error.at(self.source.span(start..self.source.text.ceil_char_boundary(start + 1)))
    }

    fn token(&mut self) -> Token {
        let rest = &self.source.text[self.at..];
        let run = |is_part: fn(u8) -> bool| rest.bytes().position(|byte| !is_part(byte)).unwrap_or(rest.len());
        let (kind, length, value) = match rest.as_bytes() {
            [b'0'..=b'9', ..] => {
                let length = run(|byte| byte.is_ascii_alphanumeric() || byte == b'.');
                (Kind::Other, length, number(&rest[..length]))
            }
            [first, ..] if is_in_name(*first) => (Kind::Name, run(is_in_name), None),
            [b'\'', character @ b' '..=b'~', b'\'', ..] => (Kind::Other, 3, Some(i64::from(*character))),
            [b'"', ..] => match string_length(rest.as_bytes()) {
                Some(length) => (Kind::String, length, None),
                None => (Kind::Other, line_length(rest.as_bytes()), None),
            },
            [0x80..=0xFF, ..] => (Kind::Other, rest.ceil_char_boundary(1), None),
            bytes => {
                let (kind, length) = punctuation(bytes);
                (kind, length, None)
            }
        };
        let (text, span) = (Symbol::new(&rest[..length]), self.source.span(self.at..self.at + length));
        self.at += length;
        match value.map(|value| Token::number(value, span)) {
            Some(number @ Token { kind: Kind::Number, .. }) => Token { text, ..number },
            // A wide number's value is read from its text later, so that has to be in C's spelling.
            Some(wide) => wide,
            None => Token::new(kind, text, span),
        }
    }
}

fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'@')
}

fn line_length(bytes: &[u8]) -> usize {
    memchr::memchr(b'\n', bytes).unwrap_or(bytes.len())
}

/// Whether only blanks and a comment are left on the line.
fn ends_line(rest: &[u8]) -> bool {
    let blanks = rest.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
    matches!(rest[blanks..], [] | [b'\n' | b';', ..] | [b'/', b'/', ..])
}

fn string_length(bytes: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        at += match &bytes[at..] {
            [] | [b'\n', ..] => return None,
            [b'"', ..] => return Some(at + 1),
            [b'\\', b'"' | b'\\', ..] => 2,
            _ => 1,
        };
    }
}

/// The text between a string's quotes. Only a quote and a backslash can be escaped.
pub(super) fn text_of(token: &Token) -> Option<String> {
    let parts: Vec<_> = token.unquoted()?.split(r"\\").map(|part| part.replace("\\\"", "\"")).collect();
    Some(parts.join("\\"))
}

/// A prefix or a suffix gives the base. A leading 0 does not.
fn number(text: &str) -> Option<i64> {
    let lower = |at: usize| text.as_bytes().get(at).map(u8::to_ascii_lowercase);
    let last = text.len() - 1;
    let (digits, radix) = match (lower(0), lower(1), lower(last)) {
        (Some(b'0'), Some(b'x'), _) => (&text[2..], 16),
        (Some(b'0'), Some(b'o'), _) if last > 1 => (&text[2..], 8),
        (_, _, Some(b'h')) => (&text[..last], 16),
        (Some(b'0'), Some(b'b'), _) if last > 1 => (&text[2..], 2),
        (_, _, Some(b'b')) => (&text[..last], 2),
        (_, _, Some(b'o')) => (&text[..last], 8),
        _ => (text, 10),
    };
    u64::from_str_radix(digits, radix).ok().map(u64::cast_signed)
}
