//! An assembly file as it was written: its statements, comments and blank lines.

use crate::base::expr::{Kind, Token};
use crate::base::source::{Source, Span};
use crate::formats::headers::Lexer;
use crate::languages::asm::Dialect;
use crate::languages::rotom::syntax::StatementKind;

/// Those that have an effect on a script.
const DIRECTIVES: [&str; 13] = [
    "define", "elif", "elifdef", "elifndef", "else", "endif", "error", "if", "ifdef", "ifndef", "include", "undef",
    "warning",
];

pub(super) enum Line {
    /// A comment or a blank line, already in Rotom's form.
    Trivia(StatementKind),
    Label(Token),
    /// Never empty.
    Statement(Vec<Token>),
}

pub(super) fn span_of(tokens: &[Token]) -> Span {
    tokens[0].span.to(tokens[tokens.len() - 1].span)
}

/// `source` has been assembled without errors.
pub(super) fn read(source: &Source, dialect: Dialect) -> Vec<Line> {
    let mut lexer = Lexer::new(source.path, Some(dialect.comment()));
    let (mut lines, mut tokens, mut end) = (Vec::new(), Vec::new(), 0);
    while lexer.line(&source.text, &mut tokens).is_ok() && !tokens.is_empty() {
        trivia(&source.text[end..tokens[0].span.range().start], end > 0, &mut lines);
        if tokens[0].kind == Kind::Hash {
            statement(&tokens, source, &mut lines);
        } else {
            tokens.split(|token| token.kind == Kind::Semicolon).for_each(|part| statement(part, source, &mut lines));
        }
        for pair in tokens.windows(2).filter(|_| !is_remark(&tokens)) {
            let between = &source.text[pair[0].span.range().end..pair[1].span.range().start];
            if between.contains("/*") {
                trivia(&between.replace("\\\n", ""), true, &mut lines);
            }
        }
        end = span_of(&tokens).range().end;
        tokens.clear();
    }
    trivia(&source.text[end..], end > 0, &mut lines);
    lines
}

/// To the assemblers, a line that starts with `#` and is no directive is a comment.
fn is_remark(tokens: &[Token]) -> bool {
    let is_directive = |word: &Token| DIRECTIVES.iter().any(|directive| word.is_name(directive));
    tokens.first().is_some_and(|first| first.kind == Kind::Hash) && !tokens.get(1).is_some_and(is_directive)
}

fn statement(mut tokens: &[Token], source: &Source, lines: &mut Vec<Line>) {
    while let [label, Token { kind: Kind::Colon, .. }, rest @ ..] = tokens {
        lines.push(Line::Label(*label));
        tokens = rest;
    }
    if is_remark(tokens) {
        let words = source.slice(span_of(tokens))[1..].split('\n');
        lines.extend(
            words.map(|line| Line::Trivia(StatementKind::Comment { text: format!("//{line}"), trailing: false })),
        );
    } else if !tokens.is_empty() {
        lines.push(Line::Statement(tokens.to_vec()));
    }
}

/// `gap` holds no token. `trailing` tells whether its first line is the rest of a statement's.
fn trivia(mut gap: &str, mut trailing: bool, lines: &mut Vec<Line>) {
    loop {
        gap = gap.trim_start_matches(|letter: char| letter != '\n' && (letter.is_whitespace() || letter == '\\'));
        let (text, length) = match gap.as_bytes() {
            [] => return,
            [b'\n', ..] => {
                lines.extend((!trailing).then_some(Line::Trivia(StatementKind::Blank)));
                (gap, trailing) = (&gap[1..], false);
                continue;
            }
            [b'/', b'*', ..] => {
                let length = gap[2..].find("*/").map_or(gap.len(), |inside| inside + 4);
                (gap[..length].to_owned(), length)
            }
            _ => {
                let line = gap.lines().next().unwrap_or(gap);
                let words = line.strip_prefix("//").unwrap_or(line.trim_start_matches([';', '@']));
                (format!("//{}", words.trim_end()), line.len())
            }
        };
        lines.push(Line::Trivia(StatementKind::Comment { text, trailing }));
        (gap, trailing) = (&gap[length..], true);
    }
}
