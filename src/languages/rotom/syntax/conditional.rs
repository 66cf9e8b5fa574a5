//! Conditional compilation: from `#if`, `#ifdef` or `#ifndef` to `#endif`.

use super::directive::identifier;
use super::lexer::TokenKind;
use super::parser::{Parser, Structure};
use super::{Expr, NodeKind, UnaryOp, parse_expression};
use crate::base::diagnostic::{Code, Diagnostic};

/// The word after the `#`, in lower case, and what follows it.
fn split(directive: &str) -> (String, &str) {
    let (word, operands) = identifier(directive[1..].trim_start());
    (word.to_ascii_lowercase(), operands.trim())
}

/// The condition of a directive that starts a branch. None for `#else`.
pub(super) fn read_condition(directive: &str) -> Result<Option<Expr>, Diagnostic> {
    let (word, operands) = split(directive);
    let defined = || {
        let (name, rest) = identifier(operands);
        (!name.is_empty() && rest.is_empty()).then(|| Expr::call("defined", vec![Expr::name(name)]))
    };
    let (condition, form) = match word.as_str() {
        "else" if operands.is_empty() => return Ok(None),
        "else" => (None, "write '#else' alone, or '#elif CONDITION'"),
        "ifdef" => (defined(), "write '#ifdef NAME'"),
        "ifndef" => (defined().map(|test| Expr::unary(UnaryOp::Not, test)), "write '#ifndef NAME'"),
        _ => {
            (parse_expression(&with_parentheses(operands)), "write a condition, such as 'LEVEL > 1 && defined(DEBUG)'")
        }
    };
    condition.map(Some).ok_or_else(|| Diagnostic::new(Code::Syntax, format!("Malformed '#{word}'")).help(form))
}

/// The condition on one line, with `defined NAME` written as `defined(NAME)`.
fn with_parentheses(condition: &str) -> String {
    let (joined, mut out) = (condition.replace("\\\n", " "), String::new());
    let mut rest = joined.as_str();
    while let Some(first) = rest.chars().next() {
        let (word, after) = identifier(rest);
        let (name, after_name) = identifier(after.trim_start());
        if word == "defined" && !name.is_empty() {
            out += &format!("defined({name})");
            rest = after_name;
        } else {
            let (taken, left) = rest.split_at(word.len().max(first.len_utf8()));
            out += taken;
            rest = left;
        }
    }
    out
}

fn at_directive(parser: &Parser<'_>, words: &[&str]) -> bool {
    parser.peek() == TokenKind::Directive && words.contains(&split(parser.text(parser.ahead(0))).0.as_str())
}

pub(super) fn at_conditional(parser: &Parser<'_>) -> bool {
    at_directive(parser, &["if", "ifdef", "ifndef"])
}

pub(super) fn at_end_of_branch(parser: &Parser<'_>) -> bool {
    at_directive(parser, &["elif", "else", "endif"])
}

pub(super) fn conditional_compilation(parser: &mut Parser<'_>) -> NodeKind {
    let (first, mut has_else) = (parser.ahead(0), false);
    loop {
        let token = parser.ahead(0);
        if has_else {
            let error = Diagnostic::new(Code::Syntax, "Nothing can follow '#else'");
            parser.report(error.at(parser.span(token)).help("make '#else' the last branch"));
        }
        has_else |= at_directive(parser, &["else"]);
        if let Err(error) = read_condition(parser.text(token)) {
            parser.report(error.at(parser.span(token)));
        }
        parser.node(NodeKind::ConditionalBranch, |parser| {
            parser.bump();
            parser.block(Structure::Conditional);
        });
        if !at_directive(parser, &["elif", "else"]) {
            break;
        }
    }
    parser.close(at_directive(parser, &["endif"]), first, "#endif");
    NodeKind::Conditional
}
