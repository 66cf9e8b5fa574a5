//! Menu builders and `menu` blocks.

use super::NodeKind;
use super::expression::{arguments, close_parenthesis, enclosed, expression, group, open_parenthesis};
use super::lexer::{Keyword, TokenKind};
use super::parser::{Parsed, Parser, Structure};
use super::statement::header_colon;
use super::structure::head_of;
use crate::base::diagnostic::{Code, Diagnostic};

const ENTRY_FORM: &str = "write an entry as '\"Text\" -> Label' or '(\"Text\", \"Help\") -> Label'";

/// `Menu` with no parenthesis is the old name of a command.
pub(super) fn at_menu(parser: &Parser<'_>) -> bool {
    parser.ahead(1).kind == TokenKind::Open && (parser.is_word("menu") || parser.is_word("menuglobal"))
}

/// Whether `.name(` comes next, on this line or the one after.
pub(super) fn at_modifier(parser: &Parser<'_>) -> bool {
    let skipped = usize::from(parser.peek() == TokenKind::Newline);
    parser.upcoming().skip(skipped).take(3).eq([TokenKind::Dot, TokenKind::Name, TokenKind::Open])
}

pub(super) fn menu(parser: &mut Parser<'_>) -> Parsed<NodeKind> {
    parser.bump();
    enclosed(parser, entry)?;
    while at_modifier(parser) {
        parser.eat(TokenKind::Newline);
        parser.node(NodeKind::Modifier, modifier)?;
    }
    parser.finish_statement("only modifiers such as '.cancel(Label)' can follow a menu")?;
    Ok(NodeKind::Menu)
}

pub(super) fn at_menu_block(parser: &Parser<'_>) -> bool {
    parser.is_word("menu") && parser.line_has(TokenKind::Keyword(Keyword::With))
}

pub(super) fn at_menu_case(parser: &Parser<'_>) -> bool {
    (parser.is_word("case") || parser.is_word("cancel")) && parser.line_has(TokenKind::Colon)
}

pub(super) fn menu_block(parser: &mut Parser<'_>) -> NodeKind {
    let first = parser.bump();
    if !parser.eat(TokenKind::Keyword(Keyword::With)) {
        head_of(parser, expression, Keyword::With, "with");
    }
    let preface = parser.checkpoint();
    parser.block(Structure::Menu);
    if let Some(stray) = parser.first_statement(preface) {
        let error = Diagnostic::new(Code::Syntax, "This statement is in no case of the 'menu'");
        parser.report(error.at(parser.span(stray)).help("put 'case \"Text\":' before it"));
    }
    while at_menu_case(parser) {
        parser.node(NodeKind::MenuCase, |parser| {
            let is_bare = parser.is_word("cancel") && parser.ahead(1).kind == TokenKind::Colon;
            parser.bump();
            if is_bare || parser.recovering(guarded_entry).is_ok() {
                header_colon(parser);
            }
            parser.block(Structure::Menu);
        });
    }
    parser.close(parser.is_word("endmenu"), first, "endmenu");
    NodeKind::MenuBlock
}

fn guarded_entry(parser: &mut Parser<'_>) -> Parsed<()> {
    entry_text(parser)?;
    if parser.peek() != TokenKind::Keyword(Keyword::If) {
        return Ok(());
    }
    parser.node(NodeKind::Guard, |parser| {
        parser.bump();
        expression(parser)
    })
}

fn entry_text(parser: &mut Parser<'_>) -> Parsed<()> {
    if group(parser).is_some_and(|group| group.has_comma) { text_with_help(parser) } else { expression(parser) }
}

fn modifier(parser: &mut Parser<'_>) -> Parsed<()> {
    parser.bump();
    let is_cancel = parser.is_word("cancel");
    parser.leaf(NodeKind::Name);
    let length = group(parser).map_or(0, |group| group.length);
    if is_cancel && parser.upcoming().take(length).any(|kind| kind == TokenKind::Arrow) {
        enclosed(parser, entry)
    } else {
        arguments(parser)
    }
}

fn entry(parser: &mut Parser<'_>) -> Parsed<()> {
    parser.node(NodeKind::MenuEntry, |parser| {
        entry_text(parser)?;
        if parser.ahead(1).kind == TokenKind::Arrow {
            parser.eat(TokenKind::Newline);
        }
        parser.expect(TokenKind::Arrow, "'->'", ENTRY_FORM)?;
        parser.eat(TokenKind::Newline);
        parser.name(ENTRY_FORM)
    })
}

fn text_with_help(parser: &mut Parser<'_>) -> Parsed<()> {
    open_parenthesis(parser, ENTRY_FORM)?;
    expression(parser)?;
    parser.expect(TokenKind::Comma, "','", ENTRY_FORM)?;
    parser.eat(TokenKind::Newline);
    expression(parser)?;
    parser.eat(TokenKind::Comma);
    close_parenthesis(parser, "')'", ENTRY_FORM)
}
