//! Expressions, by precedence climbing.

use super::lexer::{Keyword, TokenKind};
use super::parser::{Parsed, Parser, Structure};
use super::steps::at_observation;
use super::{BinaryOp, NOT_PRECEDENCE, NodeKind, Radix, UNARY_PRECEDENCE};
use crate::base::diagnostic::{Code, Diagnostic};

/// A parenthesis and what it encloses.
pub(super) struct Group {
    /// In tokens, with both parentheses.
    pub length: usize,
    pub has_comma: bool,
}

pub(super) fn read_number(text: &str) -> Result<(i64, Radix), Diagnostic> {
    let (digits, base) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&text[2..], 16),
        [b'0', b'b' | b'B', ..] => (&text[2..], 2),
        _ => (text, 10),
    };
    let padded = if digits.len() > 1 && digits.starts_with('0') { digits.len().min(16) as u8 } else { 0 };
    match i64::from_str_radix(digits, base) {
        Ok(value) => Ok((value, if base == 10 { Radix::Decimal } else { Radix::Hex(padded) })),
        Err(error) if *error.kind() == std::num::IntErrorKind::PosOverflow => {
            Err(Diagnostic::new(Code::OutOfRange, "This number does not fit in 64 bits").help("use a smaller one"))
        }
        Err(_) => Err(Diagnostic::new(Code::InvalidNumber, format!("'{text}' is not a number"))
            .help("write a whole number such as 26 or 0x1A; a name cannot start with a digit")),
    }
}

/// The group that the next token opens, if it does and the group is closed.
pub(super) fn group(parser: &Parser<'_>) -> Option<Group> {
    const LONGEST_SEARCH: usize = 1 << 14;
    if parser.peek() != TokenKind::Open {
        return None;
    }
    let (mut open, mut has_comma) = (0, false);
    let close = parser.upcoming().take(LONGEST_SEARCH).position(|kind| {
        open += i32::from(kind == TokenKind::Open) - i32::from(kind == TokenKind::Close);
        has_comma |= open == 1 && kind == TokenKind::Comma;
        open == 0
    });
    close.map(|close| Group { length: close + 1, has_comma })
}

pub(super) fn open_parenthesis(parser: &mut Parser<'_>, help: &str) -> Parsed<()> {
    parser.expect(TokenKind::Open, "'('", help)?;
    parser.parentheses += 1;
    parser.eat(TokenKind::Newline);
    Ok(())
}

pub(super) fn close_parenthesis(parser: &mut Parser<'_>, wanted: &str, help: &str) -> Parsed<()> {
    if parser.ahead(1).kind == TokenKind::Close {
        parser.eat(TokenKind::Newline);
    }
    parser.expect(TokenKind::Close, wanted, help)?;
    parser.parentheses -= 1;
    Ok(())
}

/// `(item, item)`, over any number of lines, with an optional last comma.
pub(super) fn enclosed(parser: &mut Parser<'_>, item: fn(&mut Parser<'_>) -> Parsed<()>) -> Parsed<()> {
    open_parenthesis(parser, "put the arguments in parentheses")?;
    while parser.peek() != TokenKind::Close {
        item(parser)?;
        if !parser.eat(TokenKind::Comma) {
            break;
        }
        parser.eat(TokenKind::Newline);
    }
    close_parenthesis(parser, "',' or ')'", "separate the items with commas, and close the parenthesis")
}

pub(super) fn arguments(parser: &mut Parser<'_>) -> Parsed<()> {
    enclosed(parser, expression)
}

/// One expression or more, with commas between.
pub(super) fn list(parser: &mut Parser<'_>) -> Parsed<()> {
    loop {
        expression(parser)?;
        if !parser.eat(TokenKind::Comma) {
            return Ok(());
        }
    }
}

pub(super) fn expression(parser: &mut Parser<'_>) -> Parsed<()> {
    binding(parser, 0)
}

/// An expression whose operators bind at least as tightly as `least`.
fn binding(parser: &mut Parser<'_>, least: u8) -> Parsed<()> {
    parser.check_depth(1)?;
    parser.depth += 1;
    let outcome = chain(parser, least);
    parser.depth -= 1;
    outcome
}

fn chain(parser: &mut Parser<'_>, least: u8) -> Parsed<()> {
    let left = parser.checkpoint();
    operand(parser)?;
    // A chain nests to the left without recursion, so its depth has to be measured.
    let mut height = None;
    while let Some(operator) = operator(parser, least) {
        let right = parser.checkpoint();
        binding(parser, operator.precedence() + 1)?;
        let tallest = height.unwrap_or_else(|| parser.height(left)).max(parser.height(right));
        parser.check_depth(*height.insert(tallest + 1))?;
        parser.wrap(left, NodeKind::Binary);
    }
    Ok(())
}

/// A line may break on either side of `and` and `or`, and of any operator in parentheses.
fn operator(parser: &mut Parser<'_>, least: u8) -> Option<BinaryOp> {
    let broken = parser.peek() == TokenKind::Newline;
    let TokenKind::Operator(operator) = parser.ahead(usize::from(broken)).kind else { return None };
    let may_break = parser.parentheses > 0 || matches!(operator, BinaryOp::And | BinaryOp::Or);
    if operator.precedence() < least || broken && !may_break {
        return None;
    }
    parser.eat(TokenKind::Newline);
    parser.bump();
    if may_break {
        parser.eat(TokenKind::Newline);
    }
    Some(operator)
}

fn operand(parser: &mut Parser<'_>) -> Parsed<()> {
    let binds = match parser.peek() {
        TokenKind::Keyword(Keyword::Not) => NOT_PRECEDENCE,
        TokenKind::Bang | TokenKind::Tilde | TokenKind::Operator(BinaryOp::Subtract) => UNARY_PRECEDENCE,
        _ => return primary(parser),
    };
    parser.node(NodeKind::Unary, |parser| {
        parser.bump();
        binding(parser, binds)
    })
}

fn primary(parser: &mut Parser<'_>) -> Parsed<()> {
    match (parser.peek(), parser.ahead(1).kind) {
        (TokenKind::Name | TokenKind::Number, TokenKind::PathSeparator) => {
            parser.node(NodeKind::External, |parser| {
                parser.leaf(NodeKind::Name);
                parser.bump();
                parser.name("write 'Module::Label'")
            })?;
        }
        (TokenKind::Name, _) if at_observation(parser) => parser.node(NodeKind::Call, |parser| {
            parser.leaf(NodeKind::Name);
            primary(parser)
        })?,
        (TokenKind::Name, TokenKind::Open) => parser.node(NodeKind::Call, |parser| {
            parser.leaf(NodeKind::Name);
            arguments(parser)
        })?,
        (TokenKind::Name, _) | (TokenKind::Dot, TokenKind::Name) => parser.node(NodeKind::Name, |parser| {
            parser.eat(TokenKind::Dot);
            parser.bump();
        }),
        (TokenKind::Number, _) => number(parser)?,
        (TokenKind::Keyword(Keyword::True | Keyword::False), _) => _ = parser.leaf(NodeKind::Bool),
        (TokenKind::Text, _) => _ = parser.leaf(NodeKind::Text),
        (TokenKind::Keyword(Keyword::Action), TokenKind::Open) => {
            parser.node(NodeKind::InlineAction, inline_action)?;
        }
        (TokenKind::Open, _) => parser.node(NodeKind::Parenthesized, |parser| {
            open_parenthesis(parser, "")?;
            expression(parser)?;
            close_parenthesis(parser, "')'", "close the parenthesis")
        })?,
        (TokenKind::Keyword(_), _) => return Err(parser.expected("a value", "this is a keyword, in any letter case")),
        _ => return Err(parser.expected("a value", "write a number, a name or a string here")),
    }
    Ok(())
}

fn inline_action(parser: &mut Parser<'_>) -> Parsed<()> {
    parser.bump();
    open_parenthesis(parser, "")?;
    parser.block(Structure::InlineAction);
    if parser.is_word("endmovement") {
        parser.bump();
    }
    close_parenthesis(parser, "')'", "close the inline action after its last movement")
}

pub(super) fn number(parser: &mut Parser<'_>) -> Parsed<()> {
    let token = parser.leaf(NodeKind::Number);
    read_number(parser.text(token)).map(drop).map_err(|error| parser.report(error.at(parser.span(token))))
}
