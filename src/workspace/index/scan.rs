//! Finding the names in a file without compiling it. No mistake in the file ends a scan.

use crate::base::expr::{Kind, Token};
use crate::base::source::{Source, Span, Symbol, is_identifier};
use crate::formats::bytecode::{NameKind, NameUse};
use crate::formats::headers::tokens_of;
use crate::formats::text::Bank;

fn name_at(source: &Source, name: &str, defines: bool) -> NameUse {
    found(Symbol::new(name), source.span_of(name), defines.then_some(NameKind::Constant))
}

fn found(name: Symbol, span: Span, defines: Option<NameKind>) -> NameUse {
    NameUse { name, span, definition: defines.map(|kind| (kind, span)), stands_for: None }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| is_identifier(word))
}

/// A header, a macro file, or a script that did not compile. Both sides of a condition count.
pub(super) fn code(source: &Source, comment: Option<u8>) -> Vec<NameUse> {
    let tokens = tokens_of(source, comment);
    let before = |at: usize, back: usize| at.checked_sub(back).map_or("", |at| tokens[at].text.as_str());
    let (mut names, mut is_in_enum) = (Vec::new(), false);
    for (at, Token { text, span, kind, .. }) in tokens.iter().enumerate() {
        let previous = before(at, 1);
        is_in_enum = (is_in_enum || previous == "enum") && !matches!(previous, "}" | ";");
        if *kind != Kind::Name || !is_identifier(text.as_str()) || previous == "#" {
            continue;
        }
        let defines = match previous {
            "define" if before(at, 2) == "#" => Some(NameKind::Constant),
            "{" | "," if is_in_enum => Some(NameKind::Constant),
            ".set" | ".equ" | ".equiv" | ".eqv" => Some(NameKind::Constant),
            ".macro" => Some(NameKind::Macro),
            _ => None,
        };
        names.push(found(*text, *span, defines));
    }
    names
}

/// Lines of `NAME` or `NAME = EARLIER`.
pub(super) fn list(source: &Source) -> Vec<NameUse> {
    let lines = source.text.lines().filter_map(|line| line.split('#').next());
    let lines = lines.filter(|line| line.trim_start().starts_with(|first: char| first.is_alphabetic() || first == '_'));
    lines
        .flat_map(|line| words(line).enumerate())
        .map(|(position, word)| name_at(source, word, position == 0))
        .collect()
}

/// An events file or an init script, whose strings are names or expressions.
pub(super) fn json(source: &Source, defines_ids: bool) -> Vec<NameUse> {
    let values = json_strings(&source.text).filter(|(key, _)| *key != "header");
    let names = values.flat_map(|(key, value)| words(value).map(move |word| (word, defines_ids && key == "id")));
    names.map(|(word, defines)| name_at(source, word, defines)).collect()
}

/// The ids of the messages. `parsed` is None when the bank has errors.
pub(super) fn bank(source: &Source, parsed: Option<&Bank>) -> Vec<NameUse> {
    let text = source.text.as_str();
    let ids: Vec<&str> = match parsed {
        Some(bank) => {
            let written = bank.messages.iter().map(|message| (message, source.slice(message.id_span)));
            written.filter_map(|(message, written)| written.rmatches(message.id.as_str()).next()).collect()
        }
        None if text.trim_start().starts_with('<') => {
            text.split("<row id=\"").skip(1).filter_map(|rest| rest.split('"').next()).collect()
        }
        None => json_strings(text).filter(|(key, _)| *key == "id").map(|(_, id)| id).collect(),
    };
    ids.into_iter().filter(|id| is_identifier(id)).map(|id| name_at(source, id, true)).collect()
}

/// Each string that is a value, with the last key before it. A string ends with its line at the latest.
fn json_strings(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let (mut rest, mut key) = (text, "");
    std::iter::from_fn(move || {
        loop {
            let (inside, mut is_escaped) = (rest.split_once('"')?.1, false);
            let is_end = |byte: u8| {
                let is_end = byte == b'\n' || byte == b'"' && !is_escaped;
                is_escaped = byte == b'\\' && !is_escaped;
                is_end
            };
            let (string, after) = inside.split_at(inside.bytes().position(is_end).unwrap_or(inside.len()));
            rest = after.get(1..).unwrap_or_default();
            if !rest.trim_start().starts_with(':') {
                return Some((key, string));
            }
            key = string;
        }
    })
}
