//! Declarations and assignments.
//!
//! Their first words are not reserved. Each is a keyword only on a line that could not be a command or a label.

use super::expression::{enclosed, expression};
use super::lexer::TokenKind;
use super::parser::{Parsed, Parser, Structure};
use super::statement::header_colon;
use super::{Declaration, NodeKind};

pub(super) fn at_assignment(parser: &Parser<'_>) -> bool {
    matches!(parser.ahead(1).kind, TokenKind::Assign | TokenKind::Compound(_))
}

pub(super) fn assignment(parser: &mut Parser<'_>) -> Parsed<NodeKind> {
    expression(parser)?;
    parser.bump();
    expression(parser)?;
    parser.finish_statement("give each assignment a line of its own")?;
    Ok(NodeKind::Assignment)
}

pub(super) fn at_declaration(parser: &Parser<'_>) -> bool {
    parser.ahead(2).kind == TokenKind::Assign && Declaration::ALL.iter().any(|kind| parser.is_word(kind.word()))
}

pub(super) fn declaration(parser: &mut Parser<'_>) -> Parsed<NodeKind> {
    parser.bump();
    parser.name("the name stands before the '='")?;
    parser.bump();
    expression(parser)?;
    parser.finish_statement("give each declaration a line of its own")?;
    Ok(NodeKind::Declaration)
}

/// A list of names may also be the arguments of a command called `enum`, which is settled once names have meanings.
pub(super) fn at_enum(parser: &Parser<'_>) -> bool {
    let mut line = parser.upcoming().take_while(|kind| !Parser::ends_statement(*kind));
    parser.is_word("enum")
        && parser.ahead(1).kind == TokenKind::Name
        && (parser.line_has(TokenKind::Assign) || line.all(|kind| matches!(kind, TokenKind::Name | TokenKind::Comma)))
}

pub(super) fn enumeration(parser: &mut Parser<'_>) -> Parsed<NodeKind> {
    const FORM: &str = "write 'enum A, B, C = 10'; a line that ends with a comma goes on in the next";
    parser.bump();
    loop {
        parser.node(NodeKind::Member, |parser| {
            parser.name(FORM)?;
            if parser.eat(TokenKind::Assign) { expression(parser) } else { Ok(()) }
        })?;
        if !parser.eat(TokenKind::Comma) {
            break;
        }
        parser.eat(TokenKind::Newline);
    }
    parser.finish_statement(FORM)?;
    Ok(NodeKind::Enum)
}

pub(super) fn at_import(parser: &Parser<'_>) -> bool {
    parser.is_word("import") && parser.ahead(1).kind == TokenKind::Text && Parser::ends_statement(parser.ahead(2).kind)
}

pub(super) fn import(parser: &mut Parser<'_>) -> NodeKind {
    parser.bump();
    parser.leaf(NodeKind::Text);
    NodeKind::Import
}

pub(super) fn at_proc(parser: &Parser<'_>) -> bool {
    parser.is_word("proc") && parser.ahead(1).kind == TokenKind::Name && parser.line_has(TokenKind::Colon)
}

pub(super) fn proc(parser: &mut Parser<'_>) -> NodeKind {
    const FORM: &str = "write 'proc Name(a, b):'";
    let first = parser.bump();
    let header = parser.recovering(|parser| {
        parser.name(FORM)?;
        if parser.peek() == TokenKind::Open { enclosed(parser, |parser| parser.name(FORM)) } else { Ok(()) }
    });
    if header.is_ok() {
        header_colon(parser);
    }
    parser.block(Structure::Proc);
    parser.close(parser.is_word("endproc"), first, "endproc");
    NodeKind::Proc
}
