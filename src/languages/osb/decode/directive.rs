//! The `rotom.*` calls that are statements by themselves.

use super::expression::decode_argument;
use super::{Decoded, Decoder, misshapen, newer, our_call};
use crate::languages::osb::mapping::{PREFIX, REVISION, STATEMENT_REVISION};
use crate::languages::osb::{Argument, Call};
use crate::languages::rotom::syntax::{Block, DataSize, Pragma, Slots, StatementKind, parse_detached};

pub(super) fn directive(decoder: &mut Decoder, call: &Call, block: &mut Block) -> Decoded<Option<StatementKind>> {
    use Argument::{Integer, Label, Text};
    let (word, values) = our_call(call).unwrap_or_default();
    Ok(Some(match (word, values.as_slice()) {
        ("module", [Integer { value: REVISION, .. }]) => {
            decoder.has_module = true;
            return Ok(None);
        }
        ("module", [Integer { value, .. }]) => {
            return Err(newer(format!("This file follows revision {value} of the mapping")));
        }
        ("at", [Integer { .. }, Integer { .. }]) | ("source", [Text(_)]) => return Ok(None),
        ("include" | "include_angled", [Text(path)]) => {
            let angled = word != "include";
            StatementKind::Include { path: enclosed(path, if angled { ">" } else { "\"" })?, angled }
        }
        ("define", [Text(name), Text(body)]) => define(decoder, name, None, body)?,
        ("define_function", [Text(name), Text(body), parameters @ ..]) => {
            define(decoder, name, Some(parameters), body)?
        }
        ("script", [Label(name)]) => StatementKind::Script { name: decoder.name(name)?, slots: Vec::new() },
        ("slot", [Integer { value: first, .. }, Integer { value: last, .. }]) => {
            return slot(decoder, *first, *last, block).map(|()| None);
        }
        ("label", [Label(name)]) => StatementKind::Label(decoder.name(name)?),
        ("statement", [Integer { value: STATEMENT_REVISION, .. }, Text(source)]) => {
            let only = parse_detached(source).and_then(|block| <[_; 1]>::try_from(block).ok());
            let [statement] = only.ok_or_else(|| misshapen("This record does not hold one Rotom statement"))?;
            statement.kind
        }
        ("statement", [Integer { value, .. }, ..]) => {
            return Err(newer(format!("This statement is in revision {value} of Rotom")));
        }
        ("break", []) => StatementKind::Break,
        ("continue", []) => StatementKind::Continue,
        _ => StatementKind::Pragma(pragma(decoder, call)?),
    }))
}

pub(super) fn pragma(decoder: &mut Decoder, call: &Call) -> Decoded<Pragma> {
    use Argument::{Integer, Text};
    let (word, values) = our_call(call).unwrap_or_default();
    let size = DataSize::ALL.into_iter().find(|size| size.name() == word);
    Ok(match (word, values.as_slice()) {
        ("table_markers", [Integer { value: count @ 0..=255, .. }]) => Pragma::TableMarkers(*count as u8),
        ("table", [Text(path)]) => Pragma::Table(enclosed(path, "\"")?),
        ("no_final_padding", []) => Pragma::NoFinalPadding,
        ("align", [size]) => Pragma::Align(decode_argument(decoder, size)?),
        ("unaligned", []) => Pragma::Unaligned,
        ("converted_from", [Text(file), Text(hash)]) => {
            Pragma::ConvertedFrom { file: enclosed(file, "\"")?, hash: enclosed(hash, "\"")? }
        }
        (_, [_, ..]) if let Some(size) = size => Pragma::Data {
            size,
            values: values.iter().map(|value| decode_argument(decoder, value)).collect::<Decoded<_>>()?,
        },
        _ => {
            let name = call.name.escape_debug();
            return Err(misshapen(format!(
                "'{name}' with these parameters is no '{PREFIX}' record that can stand here"
            )));
        }
    })
}

fn define(decoder: &Decoder, name: &str, parameters: Option<&[&Argument]>, body: &str) -> Decoded<StatementKind> {
    let word = |word: &str| {
        let is_word = word.starts_with(|first: char| !first.is_numeric())
            && word.chars().all(|letter| letter == '_' || letter.is_alphanumeric());
        is_word.then(|| word.into()).ok_or_else(|| misshapen(format!("'{}' is not a C name", word.escape_debug())))
    };
    let parameter = |parameter: &&Argument| match parameter {
        Argument::Text(dots) if dots == "..." => Ok(dots.as_str().into()),
        Argument::Text(name) => word(name),
        _ => Err(misshapen("The parameters of a define are texts")),
    };
    let parameters = parameters.map(|list| list.iter().map(parameter).collect()).transpose()?;
    let name = crate::languages::rotom::syntax::Name { symbol: word(name)?, at: decoder.record.into() };
    Ok(StatementKind::Define { name, parameters, body: enclosed(body, "")? })
}

fn slot(decoder: &Decoder, first: i64, last: i64, block: &mut Block) -> Decoded<()> {
    let Some(StatementKind::Script { slots, .. }) = block.last_mut().map(|statement| &mut statement.kind) else {
        return Err(misshapen("'rotom.slot' does not follow a 'rotom.script'"));
    };
    match (u32::try_from(first), u32::try_from(last)) {
        (Ok(first), Ok(last)) if first <= last => slots.push(Slots { first, last, at: decoder.record.into() }),
        _ => return Err(misshapen(format!("{first} to {last} is not a range of slots"))),
    }
    Ok(())
}

/// `text`, if it can stand on one line of source before one of `closers`.
fn enclosed(text: &str, closers: &str) -> Decoded<String> {
    match text.chars().find(|letter| *letter == '\n' || closers.contains(*letter)) {
        Some(letter) => Err(misshapen(format!("The text of a directive cannot hold {letter:?}"))),
        None => Ok(text.into()),
    }
}
