//! The tree's own lists of files, which have to follow a script's new name.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Converted;
use super::steps::{Step, Steps};
use crate::base::source::{FilePath, Files, StrayBytes};
use crate::formats::meson::pieces;
use crate::workspace::project::Language;

/// What the archivers of the decomps leave out of a folder.
const IGNORE_FILES: [&str; 2] = [".narcignore", ".knarcignore"];
const MESON_FILE: &str = "meson.build";

/// Before any `.rotom` exists, since the stock archiver would pack one.
pub(super) fn ignore_rotom(converted: &[Converted], files: &dyn Files) -> Vec<(FilePath, Steps)> {
    let with_rotom = |text: &str| {
        let has = |pattern| text.lines().any(|line| line.trim() == pattern);
        let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let open_line = if text.is_empty() || text.ends_with('\n') { "" } else { line_end };
        if has("*.rotom") || has("*") { text.to_owned() } else { format!("{text}{open_line}*.rotom{line_end}") }
    };
    let mut folders = by_folder(converted);
    folders.retain(|_, scripts| scripts.iter().any(|script| script.to.extension() == "rotom"));
    let lists = folders.into_keys().flat_map(|folder| IGNORE_FILES.map(|name| folder.join(name)));
    lists.filter_map(|path| edit(path, files, with_rotom)).collect()
}

/// While both names exist, since meson refuses a list with a missing file.
pub(super) fn rename(converted: &[Converted], files: &dyn Files) -> Vec<(FilePath, Steps)> {
    let edit_list = |(folder, scripts): (FilePath, Vec<&Converted>)| {
        let new_names: Vec<_> = scripts.iter().map(|script| script.to).collect();
        edit(folder.join(MESON_FILE), files, |text| with_names(text, &new_names))
    };
    by_folder(converted).into_iter().filter_map(edit_list).collect()
}

/// Lets the disk note a list that cannot be used, before anything has been changed.
pub(super) fn read_ahead(folder: FilePath, files: &dyn Files) {
    IGNORE_FILES.into_iter().chain([MESON_FILE]).for_each(|name| drop(files.text(folder.join(name))));
}

/// A script that was written in Rotom may not be listed, and the stock build needs it to be.
fn with_names(meson: &str, scripts: &[FilePath]) -> String {
    let all: BTreeMap<_, _> = scripts.iter().map(|script| (script.stem(), *script)).collect();
    let (mut missing, mut edited, mut last) = (all.clone(), String::new(), None);
    for (_, piece) in pieces(meson) {
        let Some((stem, extension)) = source_named_by(piece) else {
            edited += piece;
            continue;
        };
        let start = edited.len();
        missing.remove(stem);
        edited += &all.get(stem).map_or_else(|| piece.to_owned(), |script| format!("'{}'", script.name()));
        last = matches!(extension, "s" | "rotom").then_some(start..edited.len()).or(last);
    }
    let Some(last) = last else { return edited };
    let gap = &edited[edited[..last.start].trim_end().len()..last.start];
    let gap = gap.rfind('\n').map_or(gap, |line_end| &gap[gap[..line_end].trim_end_matches('\r').len()..]);
    let added = missing.values().filter(|script| script.extension() == "s" && !script.name().contains(['\'', '\\']));
    let added: String = added.map(|script| format!(",{gap}'{}'", script.name())).collect();
    // A comment beside the last name stays beside it.
    let rest_of_line = edited[last.end..].lines().next().unwrap_or_default();
    let has_comment = rest_of_line.strip_prefix(',').is_some_and(|rest| rest.trim_start().starts_with('#'));
    match added.strip_prefix(',').filter(|_| has_comment && gap.contains('\n')) {
        Some(lines) => edited.insert_str(last.end + rest_of_line.len(), &format!("{lines},")),
        None => edited.insert_str(last.end, &added),
    }
    edited
}

/// The stem and the extension, for a string that is the name of a source and not a part or a pattern of one.
fn source_named_by(piece: &str) -> Option<(&str, &str)> {
    let (stem, extension) = piece.strip_prefix('\'')?.strip_suffix('\'')?.rsplit_once('.')?;
    let is_source = Language::EXTENSIONS.iter().any(|(known, _)| *known == extension);
    (is_source && !stem.is_empty() && !stem.contains(['@', '*', '\n'])).then_some((stem, extension))
}

fn by_folder(converted: &[Converted]) -> BTreeMap<FilePath, Vec<&Converted>> {
    let mut folders: BTreeMap<_, Vec<_>> = BTreeMap::new();
    converted.iter().for_each(|script| folders.entry(script.from.parent()).or_default().push(script));
    folders
}

fn edit(path: FilePath, files: &dyn Files, change: impl Fn(&str) -> String) -> Option<(FilePath, Steps)> {
    let old = files.bytes(path).ok()?;
    let (text, strays) = StrayBytes::decode(&old)?;
    let new: Arc<[u8]> = strays.encode(&change(&text)).into();
    (new != old).then(|| (path, Steps::new([(path, old)], vec![Step::Write(path, new)], Vec::new())))
}
