//! Tokens to postfix terms, by shunting yard.

use super::{Binary, Kind, Syntax, Term, Token, Unary};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::Span;

enum Waiting {
    Operator(Term, u8),
    Open(Span),
    Question(Span),
}

const SELECT: u8 = 0;
const UNARY: u8 = u8::MAX;
const MAX_NESTING: usize = 1024;

/// Replaces `terms` with the expression in `tokens`. `whole` is blamed when there are none.
pub(crate) fn parse(tokens: &[Token], syntax: Syntax, whole: Span, terms: &mut Vec<Term>) -> Result<(), Diagnostic> {
    terms.clear();
    let mut waiting = Vec::new();
    let mut wants_value = true;
    for token in tokens {
        let unary = |operator| Waiting::Operator(Term::Unary(operator), UNARY);
        match (wants_value, token.kind) {
            (_, Kind::Missing | Kind::Parameter) => return Err(unexpected(token, wants_value)),
            (true, Kind::Name) => terms.push(Term::Name(token.text, token.span)),
            (true, Kind::Number | Kind::Digits) => {
                terms.push(Term::Number(token.value_in(syntax).ok_or_else(|| bad_number(token))?));
            }
            (true, Kind::Binary(Binary::Add)) => {}
            (true, Kind::Binary(Binary::Subtract)) => waiting.push(unary(Unary::Negate)),
            (true, Kind::Tilde) => waiting.push(unary(Unary::Complement)),
            (true, Kind::Bang) => waiting.push(unary(Unary::Not)),
            (true, Kind::Open) => waiting.push(Waiting::Open(token.span)),
            (false, Kind::Binary(operator)) => {
                let precedence = operator.precedence(syntax);
                release(&mut waiting, precedence, terms);
                waiting.push(Waiting::Operator(Term::Binary(operator, token.span), precedence));
            }
            // In GNU as, `a ! b` is `a | ~b`.
            (false, Kind::Bang) if syntax == Syntax::Gas => {
                let precedence = Binary::Or.precedence(syntax);
                release(&mut waiting, precedence, terms);
                waiting.push(Waiting::Operator(Term::Binary(Binary::Or, token.span), precedence));
                waiting.push(Waiting::Operator(Term::Unary(Unary::Complement), precedence));
            }
            (false, Kind::Question) if syntax != Syntax::Gas => {
                release(&mut waiting, SELECT + 1, terms);
                waiting.push(Waiting::Question(token.span));
            }
            (false, Kind::Close | Kind::Colon) => {
                release(&mut waiting, SELECT, terms);
                match (waiting.pop(), token.kind) {
                    (Some(Waiting::Open(_)), Kind::Close) => {}
                    (Some(Waiting::Question(_)), Kind::Colon) => waiting.push(Waiting::Operator(Term::Select, SELECT)),
                    _ => return Err(unexpected(token, wants_value)),
                }
            }
            _ => return Err(unexpected(token, wants_value)),
        }
        if waiting.len() > MAX_NESTING {
            let message = format!("This expression nests deeper than the limit of {MAX_NESTING}");
            return Err(Diagnostic::new(Code::Limit, message).at(token.span).help("give its parts names"));
        }
        wants_value = !matches!(token.kind, Kind::Name | Kind::Number | Kind::Digits | Kind::Close);
    }
    if wants_value {
        return Err(match tokens.last() {
            Some(last) => invalid(format!("Expected a value after '{}'", last.text), last.span),
            None => invalid("Expected a value".into(), whole),
        });
    }
    release(&mut waiting, SELECT, terms);
    match waiting.pop() {
        Some(Waiting::Open(span)) => Err(invalid("This '(' is never closed".into(), span).help("add a ')'")),
        Some(Waiting::Question(span)) => Err(invalid("This '?' has no ':'".into(), span)),
        _ => Ok(()),
    }
}

fn release(waiting: &mut Vec<Waiting>, precedence: u8, terms: &mut Vec<Term>) {
    while let Some(Waiting::Operator(term, _)) =
        waiting.pop_if(|top| matches!(top, Waiting::Operator(_, binds) if *binds >= precedence))
    {
        terms.push(term);
    }
}

fn invalid(message: String, span: Span) -> Diagnostic {
    Diagnostic::new(Code::InvalidExpression, message).at(span)
}

fn bad_number(token: &Token) -> Diagnostic {
    let text = token.text.as_str();
    let error = Diagnostic::new(Code::InvalidNumber, format!("Invalid number: '{text}'")).at(token.span);
    if text.starts_with('0') && text.bytes().all(|byte| byte.is_ascii_digit()) {
        return error.help("a leading 0 means octal: remove it");
    }
    error.help("write decimal digits, or 0x and hexadecimal digits, in at most 64 bits")
}

pub(crate) const STRING_HELP: &str =
    "put the text in the bank and use its id, or write this script in Rotom, which has string literals";

fn unexpected(token: &Token, wants_value: bool) -> Diagnostic {
    let text = token.spelling();
    match token.kind {
        Kind::Missing => {
            Diagnostic::new(Code::MissingArgument, format!("Missing argument: '{}'", token.text)).at(token.span)
        }
        Kind::Parameter => {
            Diagnostic::new(Code::UnknownParameter, format!("'{text}' is not a parameter here")).at(token.span)
        }
        Kind::String => invalid("Expected a number, found a string".into(), token.span).help(STRING_HELP),
        _ if wants_value => invalid(format!("Expected a value, found '{text}'"), token.span),
        Kind::Assign => invalid("Expected an operator, found '='".into(), token.span).help("compare with '=='"),
        _ if token.is_word() => {
            invalid(format!("Expected an operator or ',' before '{text}'"), token.span).help("is a comma missing?")
        }
        _ => invalid(format!("Unexpected '{text}'"), token.span),
    }
}
