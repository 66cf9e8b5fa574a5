//! Splitting a macro call's operands, and matching them to parameters.

use std::ops::Range;

use super::{Dialect, Macro};
use crate::base::diagnostic::{Code, Diagnostic, counted};
use crate::base::expr::{Kind, Token};

pub(super) fn is_blank(tokens: &[Token]) -> bool {
    tokens.iter().all(|token| token.kind == Kind::Missing || token.kind == Kind::String && token.text == "\"\"")
}

/// The tokens as GNU as has them by the time it compares or pastes text: with blanks only between words.
pub(super) fn scrubbed(tokens: &[Token]) -> String {
    let mut text = String::new();
    for (at, token) in tokens.iter().enumerate() {
        if token.spaced && token.is_word() && !text.is_empty() && tokens[at - 1].is_word() {
            text.push(' ');
        }
        text += &token.spelling();
    }
    text
}

/// Commas separate arguments. For GNU as so do blanks between two words, outside parentheses.
pub(crate) fn split(tokens: &[Token], dialect: Dialect) -> impl Iterator<Item = Range<usize>> {
    let is_operand = |token: &Token| token.is_word() || token.kind == Kind::String;
    let mut next = 0;
    std::iter::from_fn(move || {
        let (start, mut depth) = (next, 0usize);
        for (at, token) in tokens.iter().enumerate().skip(start) {
            let after_blank = at > start && depth == 0 && token.spaced && dialect == Dialect::Gnu;
            match token.kind {
                Kind::Comma => next = at + 1,
                _ if after_blank && is_operand(token) && is_operand(&tokens[at - 1]) => next = at,
                kind => {
                    depth = (depth + usize::from(kind == Kind::Open)).saturating_sub(usize::from(kind == Kind::Close));
                    continue;
                }
            }
            return Some(start..at);
        }
        next = tokens.len();
        (start < next).then_some(start..next)
    })
}

/// The tokens that each parameter stands for: none where it has no argument and no default.
pub(crate) fn bind<'t>(
    definition: &'t Macro,
    tokens: &'t [Token],
    dialect: Dialect,
) -> Result<Vec<&'t [Token]>, Diagnostic> {
    let parameters = &definition.parameters;
    let mut values: Vec<&[Token]> = vec![&[]; parameters.len()];
    let mut position = 0;
    for range in split(tokens, dialect) {
        let (index, value, start) = match &tokens[range.clone()] {
            [name, Token { kind: Kind::Assign, .. }, value @ ..] if dialect == Dialect::Gnu => {
                let index = parameters.iter().position(|parameter| parameter.name == name.text);
                (index.ok_or_else(|| unknown_keyword(definition, name))?, value, range.start + 2)
            }
            value => {
                position += 1;
                (position - 1, value, range.start)
            }
        };
        match parameters.get(index) {
            Some(parameter) if parameter.variadic => {
                values[index] = &tokens[start..];
                break;
            }
            Some(_) => values[index] = value,
            // Metrowerks drops them, and retail scripts rely on that.
            None if is_blank(value) || dialect == Dialect::Metrowerks => {}
            None => return Err(surplus(definition, &tokens[start..])),
        }
    }
    for (value, parameter) in values.iter_mut().zip(parameters).filter(|(value, _)| is_blank(value)) {
        if parameter.required {
            let message = format!("Missing argument: '{}'", parameter.name);
            return Err(Diagnostic::new(Code::MissingArgument, message).help(usage(definition)));
        }
        if !parameter.default.is_empty() {
            *value = &parameter.default;
        }
    }
    Ok(values)
}

pub(super) fn usage(definition: &Macro) -> String {
    format!("the command is '{}'", definition.signature())
}

fn surplus(definition: &Macro, rest: &[Token]) -> Diagnostic {
    let takes = counted(definition.parameters.len(), "argument");
    Diagnostic::new(Code::TooManyArguments, format!("Too many arguments: '{}' takes {takes}", definition.name))
        .at(rest[0].span.to(rest[rest.len() - 1].span))
        .help(usage(definition))
}

fn unknown_keyword(definition: &Macro, name: &Token) -> Diagnostic {
    Diagnostic::new(Code::UnknownParameter, format!("'{}' has no parameter '{}'", definition.name, name.text))
        .at(name.span)
        .help(usage(definition))
        .suggest(name.text.as_str(), definition.parameters.iter().map(|parameter| parameter.name.as_str()))
}
