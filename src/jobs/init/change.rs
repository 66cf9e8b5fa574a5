//! One edit of a build file, and making several together.

use std::path::Path;

use rustc_hash::FxHashSet;

use super::blocks::is_marker;
use crate::base::diagnostic::{Diagnostic, Level};
use crate::base::source::{FilePath, ReadError, StrayBytes};
use crate::workspace::build::{Prepared, Rewrite, Stake, content};

/// One file before and after. None is a file that does not exist.
pub(crate) struct Change {
    pub path: FilePath,
    pub old: Option<String>,
    pub new: Option<String>,
    strays: StrayBytes,
    /// It drops a line that init does not write.
    is_lossy: bool,
}

impl Change {
    /// Reads the file exactly as it was saved, since it has to be put back so. It is left as it is so far.
    pub(super) fn of(path: FilePath, root: &Path) -> Result<Change, Diagnostic> {
        let unreadable = |error| Diagnostic::unreadable(path, &error);
        let raw = content(&path.on_disk(root)).map_err(|error| unreadable(error.into()))?;
        let decode =
            |raw: Vec<u8>| StrayBytes::decode(&raw).ok_or_else(|| unreadable(ReadError::Io("it is no text".into())));
        let (old, strays) = raw.map(decode).transpose()?.unzip();
        Ok(Change { path, new: old.clone(), old, strays: strays.unwrap_or_default(), is_lossy: false })
    }

    /// `ours` are the lines that init would write, with no blanks around them.
    pub(super) fn to(self, new: Option<String>, ours: &FxHashSet<&str>) -> Change {
        let kept: FxHashSet<&str> = lines_of(new.as_deref().unwrap_or_default()).collect();
        let is_lost = |line: &str| !kept.contains(line) && !ours.contains(line) && !is_marker(line);
        let is_lossy = lines_of(self.old.as_deref().unwrap_or_default()).any(is_lost);
        Change { new, is_lossy, ..self }
    }
}

pub(super) fn lines_of(text: &str) -> impl Iterator<Item = &str> {
    text.trim_start_matches('\u{FEFF}').lines().map(str::trim).filter(|line| !line.is_empty())
}

/// Replaces no file until all are written. Gives a warning for each that lost lines of the author's.
pub(crate) fn apply(root: &Path, changes: &[Change]) -> Result<Vec<Diagnostic>, Diagnostic> {
    let encode = |change: &Change| [&change.old, &change.new].map(|text| Some(change.strays.encode(text.as_ref()?)));
    let contents: Vec<_> = changes.iter().map(encode).collect();
    let prepared = changes.iter().zip(&contents).map(|(change, [old, new])| {
        let stake = if change.is_lossy { Stake::AtRisk } else { Stake::Preserved };
        Rewrite { path: change.path, old: old.as_deref(), new: new.as_deref(), stake }.prepare(root)
    });
    let prepared = prepared.collect::<Result<Vec<_>, _>>()?;
    let notes = prepared.into_iter().map(Prepared::commit).collect::<Result<Vec<_>, _>>()?;
    for change in changes.iter().filter(|change| change.new.is_none() && change.path.parent() != FilePath::root()) {
        // This fails, as it should, unless the folder was made for the file.
        drop(std::fs::remove_dir(change.path.parent().on_disk(root)));
    }
    let warning = |note: Diagnostic| {
        note.with_level(Level::Warning)
            .note("the hook had lines that this rotom-build does not write, and they are gone from the file")
            .help("if they are yours, put them back in one of the tree's own files, outside the marked lines")
    };
    Ok(notes.into_iter().flatten().map(warning).collect())
}
