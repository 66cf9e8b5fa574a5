//! Text to tokens. Comments and blank lines go to a list of their own.

use std::ops::Range;

use super::BinaryOp;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::Source;

const MAX_TOKENS: usize = 3_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TokenKind {
    Name,
    Number,
    Text,
    Keyword(Keyword),
    Operator(BinaryOp),
    /// `#pragma`, whose operands follow as tokens.
    Pragma,
    /// Any other directive, up to its comment or the end of its line.
    Directive,
    Hash,
    Comma,
    Colon,
    PathSeparator,
    Dot,
    Arrow,
    Bang,
    Tilde,
    Assign,
    /// `+=`, `-=` or `*=`.
    Compound(BinaryOp),
    /// `..` or `..=`.
    Range {
        is_inclusive: bool,
    },
    Open,
    Close,
    OpenBracket,
    CloseBracket,
    Newline,
    /// Text that the lexer has reported.
    Invalid,
    EndOfFile,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Keyword {
    Script,
    Action,
    Alias,
    As,
    If,
    Then,
    Else,
    EndIf,
    While,
    Do,
    EndWhile,
    Match,
    With,
    EndMatch,
    Not,
    True,
    False,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub kind: TokenKind,
    pub start: u32,
    pub end: u32,
}

impl Token {
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// What stands between tokens, other than spaces.
#[derive(Clone, Copy, Debug)]
pub(super) struct Trivia {
    pub kind: TriviaKind,
    pub start: u32,
    pub end: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TriviaKind {
    /// It is trailing when something else stands before it on its line.
    Comment {
        trailing: bool,
    },
    BlankLine,
}

impl Trivia {
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Reserved, but lexed as names because each can also be a command.
const RESERVED_COMMANDS: [&str; 5] = ["end", "return", "endmovement", "jump", "case"];

fn classify(word: &str) -> TokenKind {
    let mut folded = [0; 8];
    let Some(folded) = folded.get_mut(..word.len()) else { return TokenKind::Name };
    folded.copy_from_slice(word.as_bytes());
    folded.make_ascii_lowercase();
    TokenKind::Keyword(match &*folded {
        b"and" => return TokenKind::Operator(BinaryOp::And),
        b"or" => return TokenKind::Operator(BinaryOp::Or),
        b"script" => Keyword::Script,
        b"action" => Keyword::Action,
        b"alias" => Keyword::Alias,
        b"as" => Keyword::As,
        b"if" => Keyword::If,
        b"then" => Keyword::Then,
        b"else" => Keyword::Else,
        b"endif" => Keyword::EndIf,
        b"while" => Keyword::While,
        b"do" => Keyword::Do,
        b"endwhile" => Keyword::EndWhile,
        b"match" => Keyword::Match,
        b"with" => Keyword::With,
        b"endmatch" => Keyword::EndMatch,
        b"not" => Keyword::Not,
        b"true" => Keyword::True,
        b"false" => Keyword::False,
        _ => return TokenKind::Name,
    })
}

fn starts_name(letter: char) -> bool {
    letter == '_' || letter.is_alphabetic()
}

/// The length of the run of name characters that `text` starts with.
fn word_length(text: &str) -> usize {
    // Most of a script's bytes are in names.
    static PLAIN: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0_u8);
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'?');
            byte += 1;
        }
        table
    };
    let ascii = text.bytes().position(|byte| !PLAIN[usize::from(byte)]).unwrap_or(text.len());
    if text.as_bytes().get(ascii).is_none_or(u8::is_ascii) {
        return ascii;
    }
    text.find(|letter: char| !(letter.is_alphanumeric() || "_.?’".contains(letter))).unwrap_or(text.len())
}

/// Whether a script may give this name to a label or an alias.
pub(crate) fn is_name(word: &str) -> bool {
    word.starts_with(starts_name)
        && word_length(word) == word.len()
        && classify(word) == TokenKind::Name
        && !RESERVED_COMMANDS.iter().any(|reserved| word.eq_ignore_ascii_case(reserved))
}

pub(super) struct Lexed {
    /// Ends with `EndOfFile`.
    pub tokens: Vec<Token>,
    pub trivia: Vec<Trivia>,
    pub errors: Vec<Diagnostic>,
    /// The file tries to mark blocks with braces.
    pub has_braces: bool,
}

pub(super) fn lex(source: &Source) -> Lexed {
    let tokens = Vec::with_capacity(source.text.len() / 8);
    let mut lexer = Lexer {
        source,
        at: 0,
        line_used: false,
        takes_ranges: false,
        out: Lexed { tokens, trivia: vec![], errors: vec![], has_braces: false },
    };
    while lexer.at < source.text.len() && lexer.out.errors.len() < super::parser::MAX_SYNTAX_ERRORS {
        lexer.step();
        if lexer.out.tokens.len() + lexer.out.trivia.len() > MAX_TOKENS {
            let error =
                Diagnostic::new(Code::Limit, format!("This file has more than the limit of {MAX_TOKENS} tokens"));
            lexer.out = Lexed {
                tokens: vec![],
                trivia: vec![],
                errors: vec![error.at(source.span(lexer.at..lexer.at)).help("split it")],
                has_braces: false,
            };
            lexer.at = 0;
            break;
        }
    }
    // What a limit left unread still belongs to the tree.
    if lexer.at < source.text.len() {
        lexer.push(TokenKind::Invalid, source.text.len() - lexer.at);
    }
    lexer.push(TokenKind::EndOfFile, 0);
    lexer.out
}

struct Lexer<'a> {
    source: &'a Source,
    at: usize,
    line_used: bool,
    /// A name may hold dots, so `..` is a token only in the head of a `for` or a `case`.
    takes_ranges: bool,
    out: Lexed,
}

impl<'a> Lexer<'a> {
    fn rest(&self) -> &'a str {
        &self.source.text[self.at..]
    }

    fn line_length(&self) -> usize {
        self.rest().find('\n').unwrap_or(self.rest().len())
    }

    fn push(&mut self, kind: TokenKind, length: usize) {
        self.out.tokens.push(Token { kind, start: self.at as u32, end: (self.at + length) as u32 });
        self.at += length;
        self.line_used = true;
        self.takes_ranges &= !matches!(kind, TokenKind::Newline | TokenKind::Colon);
    }

    fn word_length(&self) -> usize {
        let word = &self.rest()[..word_length(self.rest())];
        if self.takes_ranges { word.find("..").unwrap_or(word.len()) } else { word.len() }
    }

    fn at_line_start(&self) -> bool {
        self.out.tokens.last().is_none_or(|last| last.kind == TokenKind::Newline)
    }

    fn trivia(&mut self, kind: TriviaKind, length: usize) {
        self.out.trivia.push(Trivia { kind, start: self.at as u32, end: (self.at + length) as u32 });
    }

    fn step(&mut self) {
        use BinaryOp::*;
        let rest = self.rest();
        let (kind, length) = match rest.as_bytes() {
            [b' ' | b'\t' | b'\r', ..] => {
                self.at += rest.bytes().take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r')).count();
                return;
            }
            [b'\n', ..] => return self.newline(),
            [b'A'..=b'Z' | b'a'..=b'z' | b'_', ..] => return self.word(),
            [b'0'..=b'9', ..] => (TokenKind::Number, self.word_length()),
            [b',', ..] => (TokenKind::Comma, 1),
            [b'/', b'/', ..] => return self.comment(self.line_length()),
            [b'/', b'*', ..] => return self.block_comment(),
            [b'"', ..] => return self.text(),
            [b'#', ..] => self.hash(),
            [b':', b':', ..] => (TokenKind::PathSeparator, 2),
            [b':', ..] => (TokenKind::Colon, 1),
            [b'(', ..] => (TokenKind::Open, 1),
            [b')', ..] => (TokenKind::Close, 1),
            [b'[', ..] => (TokenKind::OpenBracket, 1),
            [b']', ..] => (TokenKind::CloseBracket, 1),
            [b'.', b'.', b'=', ..] if self.takes_ranges => (TokenKind::Range { is_inclusive: true }, 3),
            [b'.', b'.', ..] if self.takes_ranges => (TokenKind::Range { is_inclusive: false }, 2),
            [b'+', b'=', ..] => (TokenKind::Compound(Add), 2),
            [b'-', b'=', ..] => (TokenKind::Compound(Subtract), 2),
            [b'*', b'=', ..] => (TokenKind::Compound(Multiply), 2),
            [b'.', ..] => (TokenKind::Dot, 1),
            [b'~', ..] => (TokenKind::Tilde, 1),
            [b'-', b'>', ..] => (TokenKind::Arrow, 2),
            [b'=', b'=', ..] => (TokenKind::Operator(Equal), 2),
            [b'!', b'=', ..] => (TokenKind::Operator(NotEqual), 2),
            [b'<', b'=', ..] => (TokenKind::Operator(LessEqual), 2),
            [b'>', b'=', ..] => (TokenKind::Operator(GreaterEqual), 2),
            [b'<', b'<', ..] => (TokenKind::Operator(ShiftLeft), 2),
            [b'>', b'>', ..] => (TokenKind::Operator(ShiftRight), 2),
            [b'&', b'&', ..] => (TokenKind::Operator(And), 2),
            [b'|', b'|', ..] => (TokenKind::Operator(Or), 2),
            [b'=', ..] => (TokenKind::Assign, 1),
            [b'!', ..] => (TokenKind::Bang, 1),
            _ => match BinaryOp::ALL.iter().find(|(_, symbol, _)| rest.starts_with(symbol)) {
                Some(&(operator, ..)) => (TokenKind::Operator(operator), 1),
                None => return self.unusual(),
            },
        };
        self.push(kind, length);
    }

    fn word(&mut self) {
        let word = &self.rest()[..self.word_length()];
        let is_for = |token: &Token| self.source.text[token.range()].eq_ignore_ascii_case("for");
        let starts_ranges = word.eq_ignore_ascii_case("case")
            || word.eq_ignore_ascii_case("in") && self.out.tokens.iter().nth_back(1).is_some_and(is_for);
        self.push(classify(word), word.len());
        self.takes_ranges |= starts_ranges;
    }

    fn newline(&mut self) {
        if !self.line_used {
            self.trivia(TriviaKind::BlankLine, 0);
        }
        if self.at_line_start() {
            self.at += 1;
        } else {
            self.push(TokenKind::Newline, 1);
        }
        self.line_used = false;
    }

    fn comment(&mut self, length: usize) {
        self.trivia(TriviaKind::Comment { trailing: self.line_used }, length);
        self.at += length;
        self.line_used = true;
    }

    fn block_comment(&mut self) {
        if let Some(inside) = self.rest()[2..].find("*/") {
            return self.comment(inside + 4);
        }
        let error = Diagnostic::new(Code::UnclosedComment, "This comment is never closed").help("end it with '*/'");
        self.invalid(error, 2, self.rest().len());
    }

    fn hash(&self) -> (TokenKind, usize) {
        let rest = self.rest();
        let after = rest[1..].trim_start_matches([' ', '\t']);
        if !self.at_line_start() || !after.starts_with(starts_name) {
            return (TokenKind::Hash, 1);
        }
        let word = &after[..word_length(after)];
        if word.eq_ignore_ascii_case("pragma") {
            return (TokenKind::Pragma, rest.len() - after.len() + word.len());
        }
        let (bytes, mut length, mut quoted) = (rest.as_bytes(), 0, false);
        loop {
            length += match bytes[length..] {
                [b'\\', b'\n', ..] => 2,
                [] | [b'\n', ..] => break,
                [b'/', b'/' | b'*', ..] if !quoted => break,
                [byte, ..] => {
                    quoted ^= byte == b'"';
                    1
                }
            };
        }
        (TokenKind::Directive, rest[..length].trim_end().len())
    }

    fn text(&mut self) {
        let rest = self.rest();
        let mut escaped = false;
        let close = rest.bytes().skip(1).position(|byte| {
            let closes = byte == b'"' && !escaped;
            escaped = byte == b'\\' && !escaped;
            closes
        });
        // A quote on a later line with a word straight after it opens the next literal.
        let opens_another = |length: usize| {
            rest[..length].contains('\n')
                && rest[length..].starts_with(|next: char| next.is_alphanumeric() || next == '{')
        };
        match close.map(|inside| inside + 2) {
            Some(length) if !opens_another(length) => self.push(TokenKind::Text, length),
            _ => {
                let line = &rest[..self.line_length()];
                let curly = line.trim_end().ends_with('”');
                let help =
                    if curly { "end it with a straight quote (\"), not a curly one" } else { "end it with '\"'" };
                self.invalid(
                    Diagnostic::new(Code::UnclosedString, "This string is never closed").help(help),
                    1,
                    line.len(),
                );
            }
        }
    }

    fn unusual(&mut self) {
        let Some(letter) = self.rest().chars().next() else { return };
        if starts_name(letter) {
            return self.word();
        }
        if letter.is_whitespace() {
            self.at += letter.len_utf8();
            return;
        }
        // Braces are one habit, which one error explains.
        if matches!(letter, '{' | '}') && std::mem::replace(&mut self.out.has_braces, true) {
            return self.push(TokenKind::Invalid, self.line_length());
        }
        let error =
            Diagnostic::new(Code::UnexpectedCharacter, format!("Unexpected character '{}'", letter.escape_debug()));
        let error = match letter {
            '“' | '”' | '‘' | '’' | '\'' => {
                Diagnostic::new(error.code, "A string needs straight double quotes").help("write \" at both ends")
            }
            ';' | '@' => error.help("start a comment with '//', and give each statement a line of its own"),
            '{' | '}' => {
                error.help("blocks have no braces: write 'if ... then' and 'endif', or 'proc Name():' and 'endproc'")
            }
            '\u{FFFD}' => Diagnostic::new(error.code, "This is not UTF-8 text").help("save the file as UTF-8"),
            _ => error.help("remove it"),
        };
        self.invalid(error, letter.len_utf8(), self.line_length());
    }

    fn invalid(&mut self, error: Diagnostic, marked: usize, skipped: usize) {
        self.out.errors.push(error.at(self.source.span(self.at..self.at + marked)));
        self.push(TokenKind::Invalid, skipped);
    }
}
