//! Arguments to expressions.

use super::directive::pragma;
use super::structure::without_ending;
use super::variables::Value;
use super::{Decoded, Decoder, meaningless, misshapen};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::languages::osb::mapping::{MORE, PATH, PREFIX};
use crate::languages::osb::{Argument, Call, Parameter};
use crate::languages::rotom::syntax::{
    self, BinaryOp, Block, Expr, ExprKind, Radix, Statement, StatementKind, UnaryOp, is_name,
};

/// Nulls at the end are arguments left out.
pub(super) fn decode_arguments(decoder: &mut Decoder, arguments: &[&Argument]) -> Decoded<Vec<Expr>> {
    let given = arguments.iter().rposition(|argument| **argument != Argument::Null).map_or(0, |last| last + 1);
    arguments[..given].iter().map(|argument| decode_argument(decoder, argument)).collect()
}

pub(super) fn decode_argument(decoder: &mut Decoder, argument: &Argument) -> Decoded<Expr> {
    let kind = match argument {
        Argument::Call(call) => decoder.nested(1, |decoder| operation(decoder, call))?,
        _ => operand(decoder, argument)?,
    };
    Ok(decoder.expr(kind))
}

fn operand(decoder: &mut Decoder, argument: &Argument) -> Decoded<ExprKind> {
    if let Argument::Label(_) | Argument::LongLabel(_) = argument {
        let label = decoder.variables.text(argument)?;
        return Ok(ExprKind::Name(decoder.name(&label)?.symbol));
    }
    Ok(match (argument, decoder.variables.value(argument)?) {
        (Argument::Variable(name), value) if value.is_alias() => ExprKind::Name(decoder.name(name)?.symbol),
        (Argument::Boolean(value), _) => ExprKind::Bool(*value),
        (Argument::LongText(pieces), _) => {
            // Printed, the later lines then stand under the first.
            ExprKind::Text(decoder.variables.lines(pieces, 4 * decoder.depth + "Message \"".len())?)
        }
        (_, Value::Text(text)) => ExprKind::Text(quotable(&text)?),
        (_, Value::Integer(value @ ..0)) if let Some(magnitude) = value.checked_neg() => {
            ExprKind::Unary(UnaryOp::Negate, decoder.expr(ExprKind::Number(magnitude, Radix::Decimal)).into())
        }
        (_, Value::Integer(value @ 0..0x4000)) => ExprKind::Number(value, Radix::Decimal),
        (_, Value::Integer(value @ 0..)) => ExprKind::Number(value, Radix::Hex(0)),
        (_, Value::Integer(value)) => {
            return Err(Diagnostic::new(Code::OutOfRange, format!("{value} is too large")).help("use a smaller number"));
        }
        (_, Value::Fraction(value)) => {
            return Err(meaningless(format!("The float {value:?}"), "use a whole number"));
        }
        (_, Value::Null | Value::Unknown) => {
            return Err(meaningless("A null in this place", "give a value: only the last arguments can be left out"));
        }
    })
}

fn operation(decoder: &mut Decoder, call: &Call) -> Decoded<ExprKind> {
    let name = call.name.as_str();
    if is_action(call) {
        return inline_action(decoder, call).map(ExprKind::Action);
    }
    let unary = [UnaryOp::Negate, UnaryOp::Complement, UnaryOp::Not].into_iter().find(|it| it.symbol() == name);
    let binary = BinaryOp::ALL.into_iter().find(|(_, symbol, _)| *symbol == name);
    Ok(match (positional(call)?.as_slice(), unary, binary) {
        ([operand], Some(operator), _) => ExprKind::Unary(operator, decode_argument(decoder, operand)?.into()),
        ([left, right], _, Some((operator, ..))) => {
            ExprKind::Binary(operator, decode_argument(decoder, left)?.into(), decode_argument(decoder, right)?.into())
        }
        // A module may be a file's number.
        ([Argument::Label(module), Argument::Label(label)], ..) if name == PATH && is_name(&format!("_{module}")) => {
            ExprKind::External { module: module.as_str().into(), label: decoder.name(label)? }
        }
        (values, None, None) if name != PATH && !name.starts_with(PREFIX) => ExprKind::Call(Box::new(syntax::Call {
            name: decoder.name(name)?,
            arguments: decode_arguments(decoder, values)?,
        })),
        _ => return Err(misshapen(format!("'{}' with these parameters is not a value", name.escape_debug()))),
    })
}

pub(super) fn decode_call(decoder: &mut Decoder, call: &Call) -> Decoded<syntax::Call> {
    Ok(syntax::Call { name: decoder.name(&call.name)?, arguments: decode_arguments(decoder, &positional(call)?)? })
}

fn inline_action(decoder: &mut Decoder, call: &Call) -> Decoded<Block> {
    let (mut movements, mut parameters) = (Block::new(), call.parameters.as_slice());
    while let Some((Parameter { name, value }, later)) = parameters.split_first() {
        parameters = later;
        let kind = match value {
            Argument::Call(more) if name == MORE && later.is_empty() && is_action(more) => {
                parameters = &more.parameters;
                continue;
            }
            Argument::Call(data) if data.name.starts_with(PREFIX) => StatementKind::Pragma(pragma(decoder, data)?),
            Argument::Call(movement) => StatementKind::Command(decode_call(decoder, movement)?),
            _ => return Err(misshapen("Each parameter of 'rotom.action' is a call of a movement")),
        };
        movements.push(Statement { kind, at: decoder.record.into() });
    }
    Ok(without_ending(movements))
}

fn is_action(call: &Call) -> bool {
    call.name.strip_prefix(PREFIX) == Some("action")
}

fn positional(call: &Call) -> Decoded<Vec<&Argument>> {
    match call.parameters.iter().find(|parameter| !parameter.is_positional()) {
        Some(named) => {
            let what = format!("The named parameter '{}'", named.name.escape_debug());
            Err(meaningless(what, "leave the names empty, and give the parameters in the command's order"))
        }
        None => Ok(call.parameters.iter().map(|parameter| &parameter.value).collect()),
    }
}

/// `text` as it would stand between Rotom's quotes. Escapes stay as they are.
pub(super) fn quotable(text: &str) -> Decoded<String> {
    let (mut raw, mut escaped) = (String::new(), false);
    for letter in unicode_normalization::UnicodeNormalization::nfc(text.replace("\r\n", "\n").as_str()) {
        match letter {
            '"' if !escaped => raw.push_str("\\\""),
            '\n' => raw.push_str("\\n"),
            '\r' => raw.push_str("\\r"),
            '\x0C' => raw.push_str("\\f"),
            _ => raw.push(letter),
        }
        escaped = letter == '\\' && !escaped;
    }
    if escaped {
        return Err(Diagnostic::new(Code::InvalidEscape, "A text ends in a backslash").help("remove it"));
    }
    Ok(raw)
}
