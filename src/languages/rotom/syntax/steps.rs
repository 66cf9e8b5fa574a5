//! `test` blocks, and the steps that do not look like a command.
//!
//! Each is read only in a test or a proc, on a line that could not be a command. It gives the nodes of the
//! command that says the same: `explore A, B until C` is `explore A, B, until(C)`.

use super::NodeKind;
use super::expression::{expression, list};
use super::lexer::TokenKind;
use super::parser::{Parsed, Parser, Structure};

/// The conditions that only a test has. Each takes one argument.
pub(crate) const OBSERVATIONS: [&str; 4] = ["said", "offered", "at", "present"];

pub(super) fn at_test(parser: &Parser<'_>) -> bool {
    parser.is_word("test") && parser.ahead(1).kind == TokenKind::Text && parser.ahead(2).kind == TokenKind::Colon
}

pub(super) fn test(parser: &mut Parser<'_>) -> NodeKind {
    let first = parser.bump();
    parser.leaf(NodeKind::Text);
    parser.bump();
    parser.block(Structure::Test);
    parser.close(parser.is_word("endtest"), first, "endtest");
    NodeKind::Test
}

fn takes_steps(parser: &Parser<'_>) -> bool {
    (parser.is_inside(Structure::Test) || parser.is_inside(Structure::Proc))
        && !parser.is_inside(Structure::InlineAction)
}

/// Whether an operand follows the name that is `ahead` of here, with nothing between them.
fn has_bare_argument(parser: &Parser<'_>, ahead: usize) -> bool {
    parser.ahead(ahead).kind == TokenKind::Name
        && matches!(parser.ahead(ahead + 1).kind, TokenKind::Name | TokenKind::Number | TokenKind::Text)
}

pub(super) fn at_observation(parser: &Parser<'_>) -> bool {
    has_bare_argument(parser, 0)
        && parser.ahead(2).kind != TokenKind::Text
        && OBSERVATIONS.iter().any(|word| parser.is_word(word))
        && !OBSERVATIONS.iter().any(|word| parser.text(parser.ahead(1)).eq_ignore_ascii_case(word))
        && takes_steps(parser)
}

pub(super) fn at_given(parser: &Parser<'_>) -> bool {
    parser.is_word("given")
        && parser.ahead(1).kind == TokenKind::Name
        && parser.ahead(2).kind == TokenKind::Assign
        && takes_steps(parser)
}

pub(super) fn given(parser: &mut Parser<'_>) -> Parsed<NodeKind> {
    parser.leaf(NodeKind::Name);
    parser.leaf(NodeKind::Name);
    parser.bump();
    list(parser)?;
    parser.finish_statement("write 'given Command = VALUE', with commas between several values")?;
    Ok(NodeKind::Command)
}

/// `explore` or `wall`. Their lists may go on in the next line, and so may their conditions.
pub(super) fn at_search_step(parser: &Parser<'_>) -> bool {
    const LONGEST_SEARCH: usize = 4096;
    let goes_on = |at: usize| match parser.ahead(at).kind {
        TokenKind::Comma => parser.ahead(at + 1).kind == TokenKind::Newline,
        TokenKind::Name | TokenKind::Number | TokenKind::Close => at_clause(parser, at + 1),
        _ => false,
    };
    let line = || parser.upcoming().take(LONGEST_SEARCH).take_while(|kind| *kind != TokenKind::Newline).count();
    (parser.is_word("explore") || parser.is_word("wall"))
        && takes_steps(parser)
        && (parser.is_word("wall") && has_bare_argument(parser, 1) || (1..line()).any(goes_on))
}

/// In a proc, a line that starts with `until` may be a command, so only in a test does it go with the line above.
fn at_clause(parser: &Parser<'_>, ahead: usize) -> bool {
    let is_broken = parser.ahead(ahead).kind == TokenKind::Newline && parser.is_inside(Structure::Test);
    let word = parser.text(parser.ahead(ahead + usize::from(is_broken)));
    word.eq_ignore_ascii_case("until") || word.eq_ignore_ascii_case("unless")
}

pub(super) fn search_step(parser: &mut Parser<'_>) -> Parsed<NodeKind> {
    let is_wall = parser.is_word("wall");
    parser.leaf(NodeKind::Name);
    if is_wall && has_bare_argument(parser, 0) && !at_clause(parser, 1) {
        parser.node(NodeKind::Call, |parser| {
            parser.leaf(NodeKind::Name);
            list_over_lines(parser)
        })?;
    } else {
        list_over_lines(parser)?;
    }
    if at_clause(parser, 0) {
        parser.eat(TokenKind::Newline);
        parser.node(NodeKind::Call, |parser| {
            parser.leaf(NodeKind::Name);
            expression(parser)
        })?;
    }
    parser.finish_statement("write 'explore MAP, MAP until CONDITION', or 'wall enter MAP unless CONDITION'")?;
    Ok(NodeKind::Command)
}

fn list_over_lines(parser: &mut Parser<'_>) -> Parsed<()> {
    expression(parser)?;
    while parser.eat(TokenKind::Comma) {
        parser.eat(TokenKind::Newline);
        expression(parser)?;
    }
    Ok(())
}
