//! Expressions, by precedence climbing.

use super::lexer::{Keyword, Kind};
use super::parser::{Parsed, Parser, Structure};
use super::{BinaryOp, Call, Expr, ExprKind, NOT_PRECEDENCE, Radix, StatementKind, UNARY_PRECEDENCE, UnaryOp};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::Symbol;

/// A parenthesis and what it encloses.
pub(super) struct Group {
    /// In tokens, with both parentheses.
    pub length: usize,
    pub has_comma: bool,
}

fn height(expr: &Expr) -> usize {
    let tallest = |call: &Call| call.arguments.iter().map(height).max().unwrap_or(0);
    match &expr.kind {
        ExprKind::Unary(_, operand) => 1 + height(operand),
        ExprKind::Binary(_, left, right) => 1 + height(left).max(height(right)),
        ExprKind::Call(call) => 1 + tallest(call),
        ExprKind::Action(body) => {
            let heights = body.iter().map(|statement| match &statement.kind {
                StatementKind::Command(call) => tallest(call),
                other if other.is_trivia() => 0,
                // No operator can apply to it anyway, and it is not worth measuring.
                _ => super::MAX_NESTING,
            });
            1 + heights.max().unwrap_or(0)
        }
        _ => 0,
    }
}

impl Parser<'_> {
    /// The group that the next token opens, if it does and the group is closed.
    pub(super) fn group(&self) -> Option<Group> {
        const LONGEST_SEARCH: usize = 1 << 14;
        if self.peek() != Kind::Open {
            return None;
        }
        let (mut open, mut has_comma) = (0, false);
        let close = self.upcoming().take(LONGEST_SEARCH).position(|kind| {
            open += i32::from(kind == Kind::Open) - i32::from(kind == Kind::Close);
            has_comma |= open == 1 && kind == Kind::Comma;
            open == 0
        });
        close.map(|close| Group { length: close + 1, has_comma })
    }

    pub(super) fn open_parenthesis(&mut self, help: &str) -> Parsed<()> {
        self.expect(Kind::Open, "'('", help)?;
        self.parentheses += 1;
        self.eat(Kind::Newline);
        Ok(())
    }

    pub(super) fn close_parenthesis(&mut self, wanted: &str, help: &str) -> Parsed<()> {
        if self.ahead(1).kind == Kind::Close {
            self.eat(Kind::Newline);
        }
        self.expect(Kind::Close, wanted, help)?;
        self.parentheses -= 1;
        Ok(())
    }

    /// `(item, item)`, over any number of lines, with an optional last comma.
    pub(super) fn enclosed<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.open_parenthesis("put the arguments in parentheses")?;
        let mut items = Vec::new();
        while self.peek() != Kind::Close {
            items.push(item(self)?);
            if !self.eat(Kind::Comma) {
                break;
            }
            self.eat(Kind::Newline);
        }
        self.close_parenthesis("',' or ')'", "separate the items with commas, and close the parenthesis")?;
        Ok(items)
    }

    pub(super) fn arguments(&mut self) -> Parsed<Vec<Expr>> {
        self.enclosed(Self::expression)
    }

    /// One expression or more, with commas between.
    pub(super) fn list(&mut self) -> Parsed<Vec<Expr>> {
        let mut list = Vec::with_capacity(3);
        loop {
            list.push(self.expression()?);
            if !self.eat(Kind::Comma) {
                return Ok(list);
            }
        }
    }

    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        self.binding(0)
    }

    /// An expression whose operators bind at least as tightly as `least`.
    fn binding(&mut self, least: u8) -> Parsed<Expr> {
        self.check_depth(1)?;
        self.depth += 1;
        let expr = self.chain(least);
        self.depth -= 1;
        expr
    }

    fn chain(&mut self, least: u8) -> Parsed<Expr> {
        let first = self.ahead(0);
        let mut left = Expr { kind: self.operand()?, at: self.since(first) };
        let mut left_height = None;
        while let Some(operator) = self.operator(least) {
            let right = self.binding(operator.precedence() + 1)?;
            let tallest = left_height.unwrap_or_else(|| height(&left)).max(height(&right));
            self.check_depth(*left_height.insert(tallest + 1))?;
            left = Expr { at: self.since(first), ..Expr::binary(operator, left, right) };
        }
        Ok(left)
    }

    /// A line may break on either side of `and` and `or`, and of any operator in parentheses.
    fn operator(&mut self, least: u8) -> Option<BinaryOp> {
        let broken = self.peek() == Kind::Newline;
        let Kind::Operator(operator) = self.ahead(usize::from(broken)).kind else { return None };
        let may_break = self.parentheses > 0 || matches!(operator, BinaryOp::And | BinaryOp::Or);
        if operator.precedence() < least || broken && !may_break {
            return None;
        }
        self.eat(Kind::Newline);
        self.bump();
        if may_break {
            self.eat(Kind::Newline);
        }
        Some(operator)
    }

    fn operand(&mut self) -> Parsed<ExprKind> {
        let token = self.ahead(0);
        let (operator, binds) = match token.kind {
            Kind::Keyword(Keyword::Not) => (UnaryOp::Not, NOT_PRECEDENCE),
            Kind::Bang => (UnaryOp::Not, UNARY_PRECEDENCE),
            Kind::Tilde => (UnaryOp::Complement, UNARY_PRECEDENCE),
            Kind::Operator(BinaryOp::Subtract) => (UnaryOp::Negate, UNARY_PRECEDENCE),
            _ => return self.primary(),
        };
        self.bump();
        Ok(ExprKind::Unary(operator, Box::new(self.binding(binds)?)))
    }

    fn primary(&mut self) -> Parsed<ExprKind> {
        Ok(match (self.peek(), self.ahead(1).kind) {
            (Kind::Name | Kind::Number, Kind::PathSeparator) => {
                let module = self.take_name().symbol;
                self.bump();
                ExprKind::External { module, label: self.name("write 'Module::Label'")?.symbol }
            }
            (Kind::Name, Kind::Open) => {
                ExprKind::Call(Box::new(Call { name: self.take_name(), arguments: self.arguments()? }))
            }
            (Kind::Name, _) | (Kind::Dot, Kind::Name) => {
                self.eat(Kind::Dot);
                let token = self.bump();
                ExprKind::Name(Symbol::new(self.text(token)))
            }
            (Kind::Number, _) => {
                let (value, radix) = self.number()?;
                ExprKind::Number(value, radix)
            }
            (Kind::Keyword(Keyword::True | Keyword::False), _) => {
                ExprKind::Bool(self.bump().kind == Kind::Keyword(Keyword::True))
            }
            (Kind::Text, _) => ExprKind::Text(self.quoted("")?),
            (Kind::Keyword(Keyword::Action), Kind::Open) => self.inline_action()?,
            (Kind::Open, _) => {
                self.open_parenthesis("")?;
                let inner = self.expression()?;
                self.close_parenthesis("')'", "close the parenthesis")?;
                inner.kind
            }
            (Kind::Keyword(_), _) => return Err(self.expected("a value", "this is a keyword, in any letter case")),
            _ => return Err(self.expected("a value", "write a number, a name or a string here")),
        })
    }

    /// What stands between the quotes of the next token.
    pub(super) fn quoted(&mut self, help: &str) -> Parsed<String> {
        let text = self.text(self.ahead(0));
        self.expect(Kind::Text, "a string", help)?;
        Ok(text[1..text.len() - 1].to_owned())
    }

    fn inline_action(&mut self) -> Parsed<ExprKind> {
        self.bump();
        self.open_parenthesis("")?;
        let body = self.block(Structure::InlineAction);
        if self.is_word("endmovement") {
            self.bump();
        }
        self.close_parenthesis("')'", "close the inline action after its last movement")?;
        Ok(ExprKind::Action(body))
    }

    pub(super) fn number(&mut self) -> Parsed<(i64, Radix)> {
        let token = self.bump();
        let text = self.text(token);
        let (digits, base) = match text.as_bytes() {
            [b'0', b'x' | b'X', ..] => (&text[2..], 16),
            [b'0', b'b' | b'B', ..] => (&text[2..], 2),
            _ => (text, 10),
        };
        let padded = if digits.len() > 1 && digits.starts_with('0') { digits.len().min(16) as u8 } else { 0 };
        let error = match i64::from_str_radix(digits, base) {
            Ok(value) => return Ok((value, if base == 10 { Radix::Decimal } else { Radix::Hex(padded) })),
            Err(error) if *error.kind() == std::num::IntErrorKind::PosOverflow => {
                Diagnostic::new(Code::OutOfRange, "This number does not fit in 64 bits").help("use a smaller one")
            }
            Err(_) => Diagnostic::new(Code::InvalidNumber, format!("'{text}' is not a number"))
                .help("write a whole number such as 26 or 0x1A; a name cannot start with a digit"),
        };
        Err(self.report(error.at(self.span(token))))
    }
}
