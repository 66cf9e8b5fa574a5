//! `if`, `while`, `for` and `match`.

use super::NodeKind;
use super::expression::expression;
use super::lexer::{Keyword, TokenKind};
use super::parser::{Parsed, Parser, Structure};
use super::statement::header_colon;
use crate::base::diagnostic::{Code, Diagnostic};

/// What other languages write for `else if`.
const ELSE_IF_HABITS: [&str; 3] = ["elif", "elsif", "elseif"];

/// The expression between an opening keyword and `then`, `do` or `with`.
fn head(parser: &mut Parser<'_>, keyword: Keyword, word: &str) {
    head_of(parser, expression, keyword, word);
}

pub(super) fn head_of(parser: &mut Parser<'_>, read: fn(&mut Parser<'_>) -> Parsed<()>, keyword: Keyword, word: &str) {
    if parser.recovering(read).is_err() {
        return;
    }
    if parser.ahead(1).kind == TokenKind::Keyword(keyword) {
        parser.eat(TokenKind::Newline);
    }
    if !parser.eat(TokenKind::Keyword(keyword)) {
        parser.expected(&format!("'{word}'"), &format!("end the line with '{word}'"));
        parser.recover();
    }
}

/// Whether the line is an `else if` in another language's spelling. No command is followed by `then`.
pub(super) fn at_foreign_else_if(parser: &Parser<'_>) -> bool {
    ELSE_IF_HABITS.iter().any(|word| parser.is_word(word)) && parser.line_has(TokenKind::Keyword(Keyword::Then))
}

pub(super) fn conditional(parser: &mut Parser<'_>) -> NodeKind {
    let first = parser.bump();
    loop {
        head(parser, Keyword::Then, "then");
        parser.block(Structure::If);
        if at_foreign_else_if(parser) {
            let word = parser.bump();
            let (span, text) = (parser.span(word), parser.text(word));
            let error = Diagnostic::new(Code::Syntax, format!("Rotom has no '{text}'")).at(span);
            parser.report(error.help("write 'else if', in two words").fix("Write 'else if'", span, "else if"));
            continue;
        }
        let belongs_to_match = parser.ahead(1).kind == TokenKind::Colon && parser.is_inside(Structure::Match);
        if belongs_to_match || !parser.eat(TokenKind::Keyword(Keyword::Else)) {
            break;
        }
        if !parser.eat(TokenKind::Keyword(Keyword::If)) {
            parser.eat(TokenKind::Colon);
            parser.block(Structure::If);
            break;
        }
    }
    parser.close(parser.peek() == TokenKind::Keyword(Keyword::EndIf), first, "endif");
    NodeKind::If
}

pub(super) fn repetition(parser: &mut Parser<'_>) -> NodeKind {
    let first = parser.bump();
    head(parser, Keyword::Do, "do");
    parser.block(Structure::While);
    parser.close(parser.peek() == TokenKind::Keyword(Keyword::EndWhile), first, "endwhile");
    NodeKind::While
}

pub(super) fn at_for(parser: &Parser<'_>) -> bool {
    let third = || parser.ahead(2);
    parser.is_word("for")
        && parser.ahead(1).kind == TokenKind::Name
        && (parser.text(third()).eq_ignore_ascii_case("in") || third().kind == TokenKind::Assign)
}

pub(super) fn counted_loop(parser: &mut Parser<'_>) -> NodeKind {
    let first = parser.bump();
    head_of(parser, counter_and_range, Keyword::Do, "do");
    parser.block(Structure::For);
    parser.close(parser.is_word("endfor"), first, "endfor");
    NodeKind::For
}

fn counter_and_range(parser: &mut Parser<'_>) -> Parsed<()> {
    const FORM: &str = "write 'for i in 0..3 do', which counts 0, 1 and 2";
    parser.name(FORM)?;
    if parser.peek() == TokenKind::Assign {
        let error = Diagnostic::new(Code::Syntax, "Expected 'in', found '='").at(parser.span(parser.ahead(0)));
        return Err(parser.report(error.help(FORM)));
    }
    parser.bump();
    if value_or_range(parser)? { Ok(()) } else { Err(parser.expected("'..'", FORM)) }
}

/// Tells whether it was a range.
fn value_or_range(parser: &mut Parser<'_>) -> Parsed<bool> {
    let start = parser.checkpoint();
    expression(parser)?;
    let is_range = matches!(parser.peek(), TokenKind::Range { .. });
    if is_range {
        parser.bump();
        expression(parser)?;
        parser.wrap(start, NodeKind::Range);
    }
    Ok(is_range)
}

fn case_values(parser: &mut Parser<'_>) -> Parsed<()> {
    value_or_range(parser)?;
    while parser.eat(TokenKind::Comma) {
        value_or_range(parser)?;
    }
    Ok(())
}

pub(super) fn choice(parser: &mut Parser<'_>) -> NodeKind {
    let first = parser.bump();
    head(parser, Keyword::With, "with");
    let preface = parser.checkpoint();
    parser.block(Structure::Match);
    if let Some(stray) = parser.first_statement(preface) {
        let error = Diagnostic::new(Code::Syntax, "This statement is in no case of the 'match'");
        parser.report(error.at(parser.span(stray)).help("put 'case VALUE:' before it"));
    }
    let mut has_default = false;
    while parser.is_word("case") || parser.peek() == TokenKind::Keyword(Keyword::Else) {
        if has_default {
            let error = Diagnostic::new(Code::Syntax, "Nothing can follow the 'else' of a 'match'");
            parser.report(error.at(parser.span(parser.ahead(0))).help("make 'else:' the last case"));
        }
        let is_default = parser.peek() != TokenKind::Name;
        has_default |= is_default;
        parser.node(if is_default { NodeKind::DefaultCase } else { NodeKind::Case }, |parser| {
            parser.bump();
            if is_default || parser.recovering(case_values).is_ok() {
                header_colon(parser);
            }
            parser.block(Structure::Match);
        });
    }
    parser.close(parser.peek() == TokenKind::Keyword(Keyword::EndMatch), first, "endmatch");
    NodeKind::Match
}
