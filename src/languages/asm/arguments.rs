//! Splitting a macro call's operands, and matching them to parameters.

use std::ops::Range;

use super::{Dialect, Macro};
use crate::base::diagnostic::{Code, Diagnostic, counted};
use crate::base::expr::{Kind, Token};
use crate::formats::headers::relex;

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
    let (splits_at_blanks, mut next) = (dialect.rules().splits_at_blanks, 0);
    std::iter::from_fn(move || {
        let (start, mut depth, mut follows_word) = (next, 0usize, false);
        for (at, token) in tokens.iter().enumerate().skip(start) {
            let is_word = token.is_word() || token.kind == Kind::String;
            match token.kind {
                Kind::Comma => next = at + 1,
                // An argument that was not given is no text at all.
                Kind::Missing => continue,
                _ if is_word && follows_word && token.spaced && depth == 0 && splits_at_blanks => next = at,
                kind => {
                    depth = (depth + usize::from(kind == Kind::Open)).saturating_sub(usize::from(kind == Kind::Close));
                    follows_word = is_word;
                    continue;
                }
            }
            return Some(start..at);
        }
        next = tokens.len();
        (start < next).then_some(start..next)
    })
}

/// The tokens, each marked with the number of the argument that it is in.
pub(super) fn tagged(operands: &[Token], dialect: Dialect) -> Vec<Token> {
    let mut tagged = operands.to_vec();
    for (range, number) in split(operands, dialect).zip(1..=u32::BITS as u8) {
        tagged[range].iter_mut().for_each(|token| token.argument = number);
    }
    tagged
}

/// The values of an `.irp`.
pub(super) fn each_argument(operands: &[Token], dialect: Dialect) -> Vec<Vec<Token>> {
    split(operands, dialect).map(|range| operands[range].to_vec()).collect()
}

/// The values of an `.irpc`. A blank counts only between quotes.
pub(super) fn each_character(operands: &[Token]) -> Vec<Vec<Token>> {
    let characters = |token: &Token| {
        let text = token.unquoted().map_or_else(|| token.spelling(), Into::into);
        text.chars().map(|character| relex(character.encode_utf8(&mut [0; 4]), token.span)).collect::<Vec<_>>()
    };
    operands.iter().flat_map(characters).collect()
}

/// Splits `name, rest`; the comma is optional.
pub(super) fn name_and_rest<'t>(
    directive: &Token,
    operands: &'t [Token],
) -> Result<(&'t Token, &'t [Token]), Diagnostic> {
    match operands {
        [name, Token { kind: Kind::Comma, .. }, rest @ ..] | [name, rest @ ..] if name.kind == Kind::Name => {
            Ok((name, rest))
        }
        _ => Err(Diagnostic::new(Code::InvalidDirective, format!("Expected a name after '{}'", directive.text))
            .at(operands.first().unwrap_or(directive).span)
            .help("use a name that no header defines")),
    }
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
            [name, Token { kind: Kind::Assign, .. }, value @ ..] if dialect.rules().has_keyword_arguments => {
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
            None if is_blank(value) || dialect.rules().drops_surplus_arguments => {}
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
