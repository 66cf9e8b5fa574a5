//! What belongs after each step of a test.

use super::Document;
use super::cursor::Call;
use super::tokens::Token;
use crate::base::source::Symbol;
use crate::languages::commands::ValueKind;

pub(super) enum Wanted {
    Constants(&'static [ValueKind]),
    Objects,
    Commands,
    Condition,
    Nothing,
}

/// The words and the names that fit at an argument. None for a call that is no step.
/// `before` ends at the word that is being typed.
pub(super) fn argument(call: Call<'_>, before: &[Token<'_>]) -> Option<(&'static str, Wanted)> {
    const MAPS: Wanted = Wanted::Constants(&[ValueKind::Map]);
    let on_line = || before.iter().rev().take_while(|token| !std::ptr::eq(token.text, call.name));
    let follows = |word: &str| before.last().is_some_and(|last| last.is(word));
    Some(match (call.name.to_ascii_lowercase().as_str(), call.position) {
        ("at", _) => ("", MAPS),
        ("expect" | "explore" | "wall" | "until" | "unless", _) if follows("at") => ("", MAPS),
        ("expect" | "explore" | "wall" | "until" | "unless", _) if follows("present") => ("", Wanted::Objects),
        ("expect" | "until" | "unless", _) => ("", Wanted::Condition),
        ("explore" | "wall", _) if on_line().any(|token| token.is("until") || token.is("unless")) => {
            ("", Wanted::Condition)
        }
        ("explore", _) => ("until", MAPS),
        ("wall", _) if follows("wall") => ("enter leave talk step read", Wanted::Nothing),
        ("wall", 1) if on_line().any(|token| token.is("talk")) => ("unless", Wanted::Objects),
        ("wall", _) => ("unless", MAPS),
        ("enter", 0) => ("", MAPS),
        ("talk" | "present", 0) => ("", Wanted::Objects),
        ("choose", 0) => ("yes no cancel", Wanted::Constants(&[ValueKind::Species])),
        ("give", 0) => ("", Wanted::Constants(&[ValueKind::Item, ValueKind::Species])),
        ("given", 0) => ("", Wanted::Commands),
        ("bag", 0) => ("full free", Wanted::Nothing),
        _ => return None,
    })
}

/// The objects of each map that is named in `before`, from the last one back.
pub(super) fn objects(document: &Document<'_>, before: &[Token<'_>]) -> Vec<Vec<Symbol>> {
    const MOST_MAPS: usize = 8;
    let tables = document.project().maps.tables(document.disk());
    let maps = before
        .iter()
        .rev()
        .filter_map(|token| tables.maps.iter().find(|map| map.name.is_some_and(|name| name == token.text)));
    let events = maps.take(MOST_MAPS).filter_map(|map| document.index.scan(map.events?).events.clone());
    events
        .map(|events| {
            events.objects.iter().filter(|object| !object.is_stand_in).filter_map(|object| object.name).collect()
        })
        .collect()
}
