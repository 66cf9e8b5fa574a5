//! Expressions, by precedence climbing.

use super::lexer::{Keyword, TokenKind};
use super::parser::{Parsed, Parser, Structure};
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

impl Parser<'_> {
    /// The group that the next token opens, if it does and the group is closed.
    pub(super) fn group(&self) -> Option<Group> {
        const LONGEST_SEARCH: usize = 1 << 14;
        if self.peek() != TokenKind::Open {
            return None;
        }
        let (mut open, mut has_comma) = (0, false);
        let close = self.upcoming().take(LONGEST_SEARCH).position(|kind| {
            open += i32::from(kind == TokenKind::Open) - i32::from(kind == TokenKind::Close);
            has_comma |= open == 1 && kind == TokenKind::Comma;
            open == 0
        });
        close.map(|close| Group { length: close + 1, has_comma })
    }

    pub(super) fn open_parenthesis(&mut self, help: &str) -> Parsed<()> {
        self.expect(TokenKind::Open, "'('", help)?;
        self.parentheses += 1;
        self.eat(TokenKind::Newline);
        Ok(())
    }

    pub(super) fn close_parenthesis(&mut self, wanted: &str, help: &str) -> Parsed<()> {
        if self.ahead(1).kind == TokenKind::Close {
            self.eat(TokenKind::Newline);
        }
        self.expect(TokenKind::Close, wanted, help)?;
        self.parentheses -= 1;
        Ok(())
    }

    /// `(item, item)`, over any number of lines, with an optional last comma.
    pub(super) fn enclosed(&mut self, item: fn(&mut Self) -> Parsed<()>) -> Parsed<()> {
        self.open_parenthesis("put the arguments in parentheses")?;
        while self.peek() != TokenKind::Close {
            item(self)?;
            if !self.eat(TokenKind::Comma) {
                break;
            }
            self.eat(TokenKind::Newline);
        }
        self.close_parenthesis("',' or ')'", "separate the items with commas, and close the parenthesis")
    }

    pub(super) fn arguments(&mut self) -> Parsed<()> {
        self.enclosed(Self::expression)
    }

    /// One expression or more, with commas between.
    pub(super) fn list(&mut self) -> Parsed<()> {
        loop {
            self.expression()?;
            if !self.eat(TokenKind::Comma) {
                return Ok(());
            }
        }
    }

    pub(super) fn expression(&mut self) -> Parsed<()> {
        self.binding(0)
    }

    /// An expression whose operators bind at least as tightly as `least`.
    fn binding(&mut self, least: u8) -> Parsed<()> {
        self.check_depth(1)?;
        self.depth += 1;
        let outcome = self.chain(least);
        self.depth -= 1;
        outcome
    }

    fn chain(&mut self, least: u8) -> Parsed<()> {
        let left = self.checkpoint();
        self.operand()?;
        // A chain nests to the left without recursion, so its depth has to be measured.
        let mut height = None;
        while let Some(operator) = self.operator(least) {
            let right = self.checkpoint();
            self.binding(operator.precedence() + 1)?;
            let tallest = height.unwrap_or_else(|| self.height(left)).max(self.height(right));
            self.check_depth(*height.insert(tallest + 1))?;
            self.wrap(left, NodeKind::Binary);
        }
        Ok(())
    }

    /// A line may break on either side of `and` and `or`, and of any operator in parentheses.
    fn operator(&mut self, least: u8) -> Option<BinaryOp> {
        let broken = self.peek() == TokenKind::Newline;
        let TokenKind::Operator(operator) = self.ahead(usize::from(broken)).kind else { return None };
        let may_break = self.parentheses > 0 || matches!(operator, BinaryOp::And | BinaryOp::Or);
        if operator.precedence() < least || broken && !may_break {
            return None;
        }
        self.eat(TokenKind::Newline);
        self.bump();
        if may_break {
            self.eat(TokenKind::Newline);
        }
        Some(operator)
    }

    fn operand(&mut self) -> Parsed<()> {
        let binds = match self.peek() {
            TokenKind::Keyword(Keyword::Not) => NOT_PRECEDENCE,
            TokenKind::Bang | TokenKind::Tilde | TokenKind::Operator(BinaryOp::Subtract) => UNARY_PRECEDENCE,
            _ => return self.primary(),
        };
        self.node(NodeKind::Unary, |parser| {
            parser.bump();
            parser.binding(binds)
        })
    }

    fn primary(&mut self) -> Parsed<()> {
        match (self.peek(), self.ahead(1).kind) {
            (TokenKind::Name | TokenKind::Number, TokenKind::PathSeparator) => {
                self.node(NodeKind::External, |parser| {
                    parser.leaf(NodeKind::Name);
                    parser.bump();
                    parser.name("write 'Module::Label'")
                })?;
            }
            (TokenKind::Name, _) if self.at_observation() => self.node(NodeKind::Call, |parser| {
                parser.leaf(NodeKind::Name);
                parser.primary()
            })?,
            (TokenKind::Name, TokenKind::Open) => self.node(NodeKind::Call, |parser| {
                parser.leaf(NodeKind::Name);
                parser.arguments()
            })?,
            (TokenKind::Name, _) | (TokenKind::Dot, TokenKind::Name) => self.node(NodeKind::Name, |parser| {
                parser.eat(TokenKind::Dot);
                parser.bump();
            }),
            (TokenKind::Number, _) => self.number()?,
            (TokenKind::Keyword(Keyword::True | Keyword::False), _) => _ = self.leaf(NodeKind::Bool),
            (TokenKind::Text, _) => _ = self.leaf(NodeKind::Text),
            (TokenKind::Keyword(Keyword::Action), TokenKind::Open) => {
                self.node(NodeKind::InlineAction, Self::inline_action)?;
            }
            (TokenKind::Open, _) => self.node(NodeKind::Parenthesized, |parser| {
                parser.open_parenthesis("")?;
                parser.expression()?;
                parser.close_parenthesis("')'", "close the parenthesis")
            })?,
            (TokenKind::Keyword(_), _) => return Err(self.expected("a value", "this is a keyword, in any letter case")),
            _ => return Err(self.expected("a value", "write a number, a name or a string here")),
        }
        Ok(())
    }

    fn inline_action(&mut self) -> Parsed<()> {
        self.bump();
        self.open_parenthesis("")?;
        self.block(Structure::InlineAction);
        if self.is_word("endmovement") {
            self.bump();
        }
        self.close_parenthesis("')'", "close the inline action after its last movement")
    }

    pub(super) fn number(&mut self) -> Parsed<()> {
        let token = self.leaf(NodeKind::Number);
        read_number(self.text(token)).map(drop).map_err(|error| self.report(error.at(self.span(token))))
    }
}
