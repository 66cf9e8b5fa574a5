//! The order of the archives that have a script for each move.

use std::ops::RangeInclusive;

use rustc_hash::FxHashSet;

use super::list;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::expr::{Kind, Token};
use crate::base::source::{FilePath, Files, Source};
use crate::formats::headers::tokens_of;
use crate::workspace::project::order::{MOST_MEMBERS, too_many_members};

/// The list of moves, then the members that the C source of the tree's generator adds to it.
pub(super) fn order(moves: &Source, generator: Option<&Source>, member: &str) -> Result<String, Diagnostic> {
    let mut order: String = folders_of(moves)?.iter().map(|folder| format!("{folder}/{member}\n")).collect();
    let tokens = generator.map(|generator| tokens_of(generator, None)).unwrap_or_default();
    let (mut searched, mut added) = (0, 0);
    for (at, call) in tokens.windows(5).enumerate().filter(|(_, call)| call[0].is_name("order_subfile")) {
        let Some((folder, file)) = call[2].unquoted().zip(call[4].unquoted()) else { continue };
        if file.starts_with(member) {
            let numbers = numbers_of_loop(&tokens[std::mem::replace(&mut searched, at)..at]).ok_or_else(|| {
                Diagnostic::new(Code::UnknownOrder, "Cannot tell how often this member is in its archive")
                    .at(call[4].span)
                    .help("write the loop as 'for (size_t i = 1; i <= 9; i++)', or set the family's 'order' in rotom.toml")
            })?;
            added += numbers.len();
            if added > MOST_MEMBERS {
                return Err(too_many_members().at(call[4].span));
            }
            order.extend(numbers.map(|_| format!("{folder}/{file}\n")));
        }
    }
    Ok(order)
}

/// What the `for` that ends `before` counts through. A call with no `for` in front runs once.
fn numbers_of_loop(before: &[Token]) -> Option<RangeInclusive<u16>> {
    let head = before.split_last().filter(|(brace, _)| brace.text == "{").map_or(before, |(_, head)| head);
    let start = head.iter().rposition(|token| token.is_name("for") || matches!(token.text.as_str(), "{" | "}"));
    let Some(start) = start.filter(|start| head[*start].is_name("for")) else { return Some(1..=1) };
    let number = |token: &Token| u16::try_from(token.value()?).ok();
    let clauses: Vec<_> = head[start..].split(|token| token.kind == Kind::Semicolon).collect();
    let [[.., Token { kind: Kind::Assign, .. }, first], [_, test, bound], _, ..] = clauses.as_slice() else {
        return None;
    };
    match test.text.as_str() {
        "<=" => Some(number(first)?..=number(bound)?),
        "<" => Some(number(first)?..=number(bound)?.checked_sub(1)?),
        _ => None,
    }
}

/// The list of moves, of which "none" is in the folder `0000`, then every other folder with such a script.
pub(super) fn folder_order(
    moves: &Source,
    parent: Option<FilePath>,
    member: &str,
    files: &dyn Files,
) -> Result<String, Diagnostic> {
    let moves = folders_of(moves)?;
    let listed: Vec<&str> = moves.iter().map(|folder| if folder == "none" { "0000" } else { folder }).collect();
    let known: FxHashSet<&str> = listed.iter().copied().collect();
    let folders = parent.map(|parent| files.list(parent)).unwrap_or_default();
    let has_script = |folder: &&FilePath| files.exists(folder.join(&format!("{member}.s")));
    let others = folders.iter().filter(|folder| !known.contains(folder.name())).filter(has_script);
    let all = listed.iter().copied().chain(others.map(|folder| folder.name()));
    Ok(all.map(|folder| format!("{folder}/{member}\n")).collect())
}

fn folders_of(moves: &Source) -> Result<Vec<String>, Diagnostic> {
    let names = list::counted(moves)?.into_iter().filter_map(|(name, _)| name.strip_prefix("MOVE_"));
    Ok(names.map(str::to_ascii_lowercase).collect())
}
