//! The tree's own lists of files, which have to follow a script's new name.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Converted;
use super::steps::{Step, Steps};
use crate::source::{FilePath, Files};

/// What the archivers of the decomps leave out of a folder.
const IGNORE_FILES: [&str; 2] = [".narcignore", ".knarcignore"];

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
        let names: BTreeMap<_, _> = scripts.iter().map(|script| (script.from.name(), script.to.name())).collect();

        let rename_all = |text: &str| {
            text.split('\'').map(|part| names.get(part).copied().unwrap_or(part)).collect::<Vec<_>>().join("'")
        };
        edit(folder.join("meson.build"), files, rename_all)
    };
    by_folder(converted).into_iter().filter_map(edit_list).collect()
}

fn by_folder(converted: &[Converted]) -> BTreeMap<FilePath, Vec<&Converted>> {
    let mut folders: BTreeMap<_, Vec<_>> = BTreeMap::new();
    converted.iter().for_each(|script| folders.entry(script.from.parent()).or_default().push(script));
    folders
}

fn edit(path: FilePath, files: &dyn Files, change: impl Fn(&str) -> String) -> Option<(FilePath, Steps)> {
    let old = files.bytes(path).ok()?;
    let new: Arc<[u8]> = change(str::from_utf8(&old).ok()?).as_bytes().into();
    let mut steps = Steps::expecting([(path, old.clone())]);
    steps.early.push(Step::Write(path, new.clone()));
    (new != old).then_some((path, steps))
}
