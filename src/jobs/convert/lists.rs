//! The tree's own lists of files, which have to follow a script's new name.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Converted;
use super::steps::{Step, Steps};
use crate::base::source::{FilePath, Files};
use crate::workspace::project::Language;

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
        let new_names: Vec<_> = scripts.iter().map(|script| script.to).collect();
        edit(folder.join("meson.build"), files, |text| with_names(text, &new_names))
    };
    by_folder(converted).into_iter().filter_map(edit_list).collect()
}

/// A script that was written in Rotom may not be listed, and the stock build needs it to be.
fn with_names(meson: &str, scripts: &[FilePath]) -> String {
    let mut missing: BTreeMap<_, _> = scripts.iter().map(|script| (script.stem(), *script)).collect();
    let (all, mut parts, mut last) = (missing.clone(), Vec::from_iter(meson.split('\'').map(str::to_owned)), None);
    for (index, part) in parts.iter_mut().enumerate() {
        let is_source = |extension| Language::EXTENSIONS.iter().any(|(known, _)| *known == extension);
        let Some((stem, extension)) =
            part.rsplit_once('.').filter(|(stem, extension)| is_source(*extension) && !stem.contains('\n'))
        else {
            continue;
        };
        last = matches!(extension, "s" | "rotom").then_some(index).or(last);
        missing.remove(stem);
        if let Some(script) = all.get(stem) {
            *part = script.name().into();
        }
    }
    if let Some(last) = last.filter(|last| *last > 0) {
        let before = &parts[last - 1];
        let gap = before[before.trim_end().len()..].to_owned();
        let added =
            missing.values().filter(|script| script.extension() == "s" && !script.name().contains(['\'', '\\']));
        parts[last].extend(added.map(|script| format!("',{gap}'{}", script.name())));
    }
    parts.join("'")
}

fn by_folder(converted: &[Converted]) -> BTreeMap<FilePath, Vec<&Converted>> {
    let mut folders: BTreeMap<_, Vec<_>> = BTreeMap::new();
    converted.iter().for_each(|script| folders.entry(script.from.parent()).or_default().push(script));
    folders
}

fn edit(path: FilePath, files: &dyn Files, change: impl Fn(&str) -> String) -> Option<(FilePath, Steps)> {
    let old = files.bytes(path).ok()?;
    let new: Arc<[u8]> = change(str::from_utf8(&old).ok()?).as_bytes().into();
    (new != old).then(|| (path, Steps::new([(path, old)], vec![Step::Write(path, new)], Vec::new())))
}
