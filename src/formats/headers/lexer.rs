//! Text to logical lines of tokens. It accepts anything, since skipped lines may hold anything.

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::expr::{Binary, Kind, Token};
use crate::base::source::{FilePath, Source, Span, Symbol};

/// Far above the longest real line, and it bounds the memory that one line takes.
const MAX_LINE_TOKENS: usize = 1 << 20;

pub(crate) struct Lexer {
    file: FilePath,
    at: usize,
    /// The assembler's own comment character, besides C's two forms.
    comment: Option<u8>,
    /// The last line ended in a comment of GNU as.
    pub(super) ended_in_gas_comment: bool,
}

impl Lexer {
    pub fn new(file: FilePath, comment: Option<u8>) -> Lexer {
        Lexer { file, at: 0, comment, ended_in_gas_comment: false }
    }

    /// Appends the next line that has tokens; at the end of `text`, nothing.
    pub fn line(&mut self, text: &str, tokens: &mut Vec<Token>) -> Result<(), Diagnostic> {
        let bytes = text.as_bytes();
        let before = tokens.len();
        let mut spaced = true;
        self.ended_in_gas_comment = false;
        while let Some(&byte) = bytes.get(self.at) {
            let start = self.at;
            let next = bytes.get(start + 1).copied();
            self.at += 1;
            match (byte, next) {
                (b'\n', _) if tokens.len() > before => break,
                (b' ' | b'\t' | b'\n' | b'\r' | 0x0B | 0x0C, _) => {}
                (b'/', Some(b'/')) => self.skip_comment(text),
                (b'/', Some(b'*')) => self.skip_block_comment(text, start)?,
                (b'@', _) if self.comment == Some(b'@') => {
                    self.skip_gas_comment(text)?;
                    self.ended_in_gas_comment = tokens.len() > before;
                }
                _ if Some(byte) == self.comment => self.at = line_end(text, self.at),
                (b'\\', Some(b' ' | b'\t' | b'\n')) if after_blanks(text, self.at).starts_with('\n') => {
                    self.at = text.len() - after_blanks(text, self.at).len() + 1;
                }
                _ if tokens.len() > MAX_LINE_TOKENS => {
                    self.at = text.len();
                    tokens.truncate(before);
                    let message = format!("This line has more than the limit of {MAX_LINE_TOKENS} tokens");
                    return Err(Diagnostic::new(Code::Limit, message).at(Span::new(self.file, start..start + 1)));
                }
                _ => {
                    tokens.push(Token { spaced, ..self.token(text, start) });
                    spaced = false;
                    continue;
                }
            }
            spaced = true;
        }
        Ok(())
    }

    /// The preprocessor joins lines before it looks for comments, so a backslash at its end continues one.
    fn skip_comment(&mut self, text: &str) {
        self.at = line_end(text, self.at);
        while self.at < text.len() && text[..self.at].trim_end_matches([' ', '\t']).ends_with('\\') {
            self.at = line_end(text, self.at + 1);
        }
    }

    fn skip_block_comment(&mut self, text: &str, start: usize) -> Result<(), Diagnostic> {
        let length = text[start + 2..].find("*/");
        self.at = length.map_or(text.len(), |length| start + length + 4);
        length.map(drop).ok_or_else(|| {
            let error = Diagnostic::new(Code::UnclosedComment, "This comment is never closed");
            error.at(Span::new(self.file, start..start + 2)).help("end it with */")
        })
    }

    /// The preprocessor does not know `@`, so a `/*` after it still hides lines.
    fn skip_gas_comment(&mut self, text: &str) -> Result<(), Diagnostic> {
        loop {
            match &text.as_bytes()[self.at..] {
                [] | [b'\n' | b'"' | b'\'', ..] | [b'/', b'/', ..] => break,
                [b'/', b'*', ..] => self.skip_block_comment(text, self.at)?,
                _ => self.at += 1,
            }
        }
        self.skip_comment(text);
        Ok(())
    }

    /// Whether the next token is a `(`, on whichever line.
    pub(super) fn is_before_parenthesis(&self, text: &str) -> bool {
        text.as_bytes()[self.at..].trim_ascii_start().starts_with(b"(")
    }

    fn token(&mut self, text: &str, start: usize) -> Token {
        let rest = &text.as_bytes()[start..];
        let mut small = 0;
        let (kind, length) = match rest {
            [b'0'..=b'9', ..] => {
                let length = word_length(rest);
                match Token::parse_number(&text[start..start + length]).map(i32::try_from) {
                    Some(Ok(value)) => {
                        small = value;
                        (Kind::Number, length)
                    }
                    _ => (Kind::Digits, length),
                }
            }
            [first, ..] if is_word(*first) => (Kind::Name, word_length(rest)),
            [b'\\', b'(', b')', ..] => (Kind::Parameter, 3),
            [b'\\', b'@', ..] => (Kind::Parameter, 2),
            [b'\\', first, ..] if is_word(*first) => (Kind::Parameter, 1 + word_length(&rest[1..])),
            [b'\'', b'\\', b' '..=b'~', more @ ..] => {
                let digits = more.iter().take(2).take_while(|byte| byte.is_ascii_hexdigit()).count();
                (Kind::Digits, if more.get(digits) == Some(&b'\'') { 4 + digits } else { 3 })
            }
            // GNU as needs no closing quote.
            [b'\'', character @ b' '..=b'~', more @ ..] if more.first() == Some(&b'\'') || is_word(*character) => {
                small = i32::from(*character);
                (Kind::Number, 2 + usize::from(more.first() == Some(&b'\'')))
            }
            [b'"', ..] => string_length(rest).map_or((Kind::Other, 1), |length| (Kind::String, length)),
            _ => punctuation(rest),
        };
        self.at = start + length;
        let name = start + usize::from(kind == Kind::Parameter);
        Token { small, ..Token::new(kind, Symbol::new(&text[name..self.at]), Span::new(self.file, start..self.at)) }
    }
}

/// All of a file's tokens with no preprocessing, for reading a table out of it.
pub(crate) fn tokens_of(source: &Source, comment: Option<u8>) -> Vec<Token> {
    let (mut lexer, mut tokens) = (Lexer::new(source.path, comment), Vec::new());
    while lexer.at < source.text.len() && lexer.line(&source.text, &mut tokens).is_ok() {}
    tokens
}

/// Tokens for text that was pasted together, all blamed on `span`.
pub(crate) fn relex(text: &str, span: Span) -> Vec<Token> {
    let mut tokens = Vec::new();
    if Lexer::new(span.file, None).line(text, &mut tokens).is_err() {
        tokens.push(Token::new(Kind::Other, Symbol::new("/*"), span));
    }
    tokens.iter_mut().for_each(|token| token.span = span);
    tokens
}

fn line_end(text: &str, at: usize) -> usize {
    memchr::memchr(b'\n', &text.as_bytes()[at..]).map_or(text.len(), |length| at + length)
}

fn after_blanks(text: &str, at: usize) -> &str {
    text[at..].trim_start_matches([' ', '\t'])
}

fn is_word(byte: u8) -> bool {
    static WORD: [bool; 256] = {
        let mut table = [false; 256];
        let mut byte = 0;
        while byte < 256 {
            table[byte] = matches!(byte as u8, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'.' | b'$' | 0x80..);
            byte += 1;
        }
        table
    };
    WORD[usize::from(byte)]
}

fn word_length(bytes: &[u8]) -> usize {
    bytes.iter().position(|byte| !is_word(*byte)).unwrap_or(bytes.len())
}

fn string_length(bytes: &[u8]) -> Option<usize> {
    // A bound keeps a line of escaped quotes from being searched once for each of them.
    const LONGEST: usize = 4096;
    let mut at = 1;
    while at < LONGEST {
        match bytes.get(at)? {
            b'"' => return Some(at + 1),
            b'\n' => return None,
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
    None
}

/// The operator or other mark that `bytes` start with, and its length.
pub(crate) fn punctuation(bytes: &[u8]) -> (Kind, usize) {
    let two = |operator| (Kind::Binary(operator), 2);
    let one = match bytes {
        [b'<', b'<', ..] => return two(Binary::ShiftLeft),
        [b'>', b'>', ..] => return two(Binary::ShiftRight),
        [b'<', b'=', ..] => return two(Binary::LessEqual),
        [b'>', b'=', ..] => return two(Binary::GreaterEqual),
        [b'=', b'=', ..] => return two(Binary::Equal),
        [b'!', b'=', ..] | [b'<', b'>', ..] => return two(Binary::NotEqual),
        [b'&', b'&', ..] => return two(Binary::LogicalAnd),
        [b'|', b'|', ..] => return two(Binary::LogicalOr),
        [b'#', b'#', ..] => return (Kind::Paste, 2),
        [b'*', ..] => Kind::Binary(Binary::Multiply),
        [b'/', ..] => Kind::Binary(Binary::Divide),
        [b'%', ..] => Kind::Binary(Binary::Remainder),
        [b'+', ..] => Kind::Binary(Binary::Add),
        [b'-', ..] => Kind::Binary(Binary::Subtract),
        [b'<', ..] => Kind::Binary(Binary::Less),
        [b'>', ..] => Kind::Binary(Binary::Greater),
        [b'&', ..] => Kind::Binary(Binary::And),
        [b'^', ..] => Kind::Binary(Binary::Xor),
        [b'|', ..] => Kind::Binary(Binary::Or),
        [b'!', ..] => Kind::Bang,
        [b'~', ..] => Kind::Tilde,
        [b'(', ..] => Kind::Open,
        [b')', ..] => Kind::Close,
        [b',', ..] => Kind::Comma,
        [b':', ..] => Kind::Colon,
        [b';', ..] => Kind::Semicolon,
        [b'?', ..] => Kind::Question,
        [b'=', ..] => Kind::Assign,
        [b'#', ..] => Kind::Hash,
        _ => Kind::Other,
    };
    (one, 1)
}
