//! Constant expressions: one evaluator, with the precedence of C or of GNU as.

mod operator;
mod parse;
mod token;

use serde::{Deserialize, Serialize};

use crate::diagnostic::Diagnostic;
use crate::source::{Span, Symbol};

pub(crate) use operator::{Binary, Syntax, Unary};
pub(crate) use parse::{STRING_HELP, parse};
pub(crate) use token::{Kind, Token, spell};

/// One step of an expression in postfix order, which needs no recursion however deep it nests.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Term {
    Number(i64),
    Name(Symbol, Span),
    Unary(Unary),
    Binary(Binary, Span),
    /// C's `?:`.
    Select,
}

/// Why an expression has no value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Fault {
    Unknown(Symbol, Span),
    DivisionByZero(Span),
}

impl Fault {
    pub fn diagnostic(self) -> Diagnostic {
        match self {
            Fault::Unknown(name, span) => {
                Diagnostic::error("undefined-symbol", format!("Undefined symbol: '{name}'")).at(span)
            }
            Fault::DivisionByZero(span) => Diagnostic::error("division-by-zero", "Division by zero").at(span),
        }
    }
}

/// `terms` is a whole expression, as [`parse`] leaves it.
pub(crate) fn evaluate(terms: &[Term], syntax: Syntax, lookup: impl Fn(Symbol) -> Option<i64>) -> Result<i64, Fault> {
    let mut stack: Vec<Result<i64, Fault>> = Vec::with_capacity(8);
    let pop = |stack: &mut Vec<_>| stack.pop().expect("a parsed expression has its operands");
    for term in terms {
        let value = match *term {
            Term::Number(value) => Ok(value),
            Term::Name(name, span) => Ok(lookup(name).ok_or(Fault::Unknown(name, span))?),
            Term::Unary(operator) => pop(&mut stack).map(|value| operator.apply(value)),
            Term::Binary(operator, span) => match (pop(&mut stack), pop(&mut stack), operator) {
                // A side that C would not evaluate may divide by zero.
                (_, Ok(0), Binary::LogicalAnd) => Ok(0),
                (_, Ok(left), Binary::LogicalOr) if left != 0 => Ok(1),
                (Ok(right), Ok(left), _) => operator.apply(left, right, syntax).ok_or(Fault::DivisionByZero(span)),
                (_, Err(fault), _) | (Err(fault), _, _) => Err(fault),
            },
            Term::Select => {
                let (otherwise, then) = (pop(&mut stack), pop(&mut stack));
                pop(&mut stack).and_then(|test| if test != 0 { then } else { otherwise })
            }
        };
        stack.push(value);
    }
    pop(&mut stack)
}
