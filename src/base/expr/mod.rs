//! Constant expressions: one evaluator, with the precedence of C or of GNU as.

mod operator;
mod parse;
mod token;

use serde::{Deserialize, Serialize};

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::{Span, Symbol};

use operator::Sign;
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
                Diagnostic::new(Code::UndefinedSymbol, format!("Undefined symbol: '{name}'")).at(span)
            }
            Fault::DivisionByZero(span) => Diagnostic::new(Code::DivisionByZero, "Division by zero").at(span),
        }
    }
}

/// `terms` is a whole expression, as [`parse`] leaves it. Every number in it is signed.
pub(crate) fn evaluate(terms: &[Term], syntax: Syntax, lookup: impl Fn(Symbol) -> Option<i64>) -> Result<i64, Fault> {
    evaluate_with_signs(terms, syntax, lookup, std::iter::empty(), false)
}

/// As GNU as goes on after it has warned of a division by zero. `terms` hold no name.
pub(crate) fn evaluate_dividing_by_one(terms: &[Term], syntax: Syntax) -> i64 {
    evaluate_with_signs(terms, syntax, |_| Some(0), std::iter::empty(), true).expect("nothing else can fail")
}

/// The test of an `#if`, where a name is 0 and a number can be unsigned.
pub(crate) fn directive_holds(tokens: &[Token], whole: Span) -> Result<bool, Diagnostic> {
    let mut terms = Vec::new();
    parse(tokens, Syntax::C, whole, &mut terms)?;
    let signs = tokens.iter().filter_map(Token::sign);
    Ok(evaluate_with_signs(&terms, Syntax::C, |_| Some(0), signs, false).map_err(Fault::diagnostic)? != 0)
}

/// `signs` are those of the numbers, in order.
fn evaluate_with_signs(
    terms: &[Term],
    syntax: Syntax,
    lookup: impl Fn(Symbol) -> Option<i64>,
    mut signs: impl Iterator<Item = Sign>,
    divides_by_one: bool,
) -> Result<i64, Fault> {
    let mut stack: Vec<(Result<i64, Fault>, Sign)> = Vec::with_capacity(8);
    let pop = |stack: &mut Vec<_>| stack.pop().expect("a parsed expression has its operands");
    for term in terms {
        let value = match *term {
            Term::Number(value) => (Ok(value), signs.next().unwrap_or(Sign::Signed)),
            Term::Name(name, span) => (Ok(lookup(name).ok_or(Fault::Unknown(name, span))?), Sign::Signed),
            Term::Unary(operator) => {
                let (value, sign) = pop(&mut stack);
                (value.map(|value| operator.apply(value)), if operator == Unary::Not { Sign::Signed } else { sign })
            }
            Term::Binary(operator, span) => {
                let ((right, right_sign), (left, left_sign)) = (pop(&mut stack), pop(&mut stack));
                let (operands, result) = operator.signs(left_sign, right_sign);
                let value = match (left, right, operator) {
                    // A side that C would not evaluate may divide by zero.
                    (Ok(0), _, Binary::LogicalAnd) => Ok(0),
                    (Ok(left), _, Binary::LogicalOr) if left != 0 => Ok(1),
                    (Ok(left), Ok(0), Binary::Divide) if divides_by_one => Ok(left),
                    (Ok(_), Ok(0), Binary::Remainder) if divides_by_one => Ok(0),
                    (Ok(left), Ok(right), _) => match operands {
                        Sign::Signed => operator.apply(left, right, syntax),
                        Sign::Unsigned => operator.apply_unsigned(left, right),
                    }
                    .ok_or(Fault::DivisionByZero(span)),
                    (Err(fault), _, _) | (_, Err(fault), _) => Err(fault),
                };
                (value, result)
            }
            Term::Select => {
                let (otherwise, then) = (pop(&mut stack), pop(&mut stack));
                let value = pop(&mut stack).0.and_then(|test| if test != 0 { then.0 } else { otherwise.0 });
                (value, then.1.max(otherwise.1))
            }
        };
        stack.push(value);
    }
    pop(&mut stack).0
}
