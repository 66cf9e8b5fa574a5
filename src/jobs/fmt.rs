//! Formatting Rotom files as they are saved, with their line ends and byte-order mark.

use rayon::prelude::*;

use crate::base::diagnostic::{Code, Diagnostic, Report};
use crate::base::source::{FilePath, Files, Source, StrayBytes};
use crate::languages::rotom::syntax::format;
use crate::workspace::build::{Disk, Rewrite, Stake};
use crate::workspace::project::{Language, Project};

const BYTE_ORDER_MARK: &str = "\u{FEFF}";

#[derive(Default)]
pub(crate) struct Outcome {
    /// The Rotom files that were looked at.
    pub files: usize,
    /// Those that were not in the style.
    pub changed: Vec<FilePath>,
    pub reports: Vec<Report>,
}

/// `paths` are files and folders. With `is_dry` nothing is written.
pub(crate) fn format_files(project: &Project, paths: &[FilePath], is_dry: bool) -> Outcome {
    let (disk, mut outcome, mut files) = (Disk::new(project), Outcome::default(), Vec::new());
    for &path in paths {
        match rotom_files(project, path) {
            Ok(found) => files.extend(found),
            Err(error) => outcome.reports.push(Report::unplaced(&error)),
        }
    }
    files.sort_unstable();
    files.dedup();
    let results: Vec<_> = files.par_iter().map(|path| format_file(*path, &disk, is_dry)).collect();
    for (path, result) in files.iter().zip(results) {
        match result {
            Ok(has_changed) => outcome.changed.extend(has_changed.then_some(*path)),
            Err(errors) => outcome.reports.extend(Report::all(&errors, &disk)),
        }
    }
    Outcome { files: files.len(), ..outcome }
}

fn rotom_files(project: &Project, path: FilePath) -> Result<Vec<FilePath>, Diagnostic> {
    let is_rotom = |path: &FilePath| Language::of(*path) == Some(Language::Rotom);
    if path.on_disk(&project.root).is_file() && !is_rotom(&path) {
        let error = Diagnostic::new(Code::UnknownLanguage, format!("'{path}' is not a Rotom file"));
        return Err(error.help("only .rotom files are formatted; 'rotom-build convert' turns a .s script into one"));
    }
    if path.on_disk(&project.root).is_file() {
        return Ok(vec![path]);
    }
    Ok(project.written_files(path)?.into_iter().filter(is_rotom).collect())
}

/// Tells whether the file was out of style.
fn format_file(path: FilePath, disk: &Disk<'_>, is_dry: bool) -> Result<bool, Vec<Diagnostic>> {
    let unreadable = |error| Diagnostic::unreadable(path, &error);
    // This refuses a merge conflict, and a text past the limit.
    disk.text(path).map_err(unreadable)?;
    let old = disk.bytes(path).map_err(unreadable)?;
    let (text, strays) = StrayBytes::decode(&old).filter(|(text, _)| !text.contains('\0')).ok_or_else(|| {
        let error = Diagnostic::new(Code::UnexpectedCharacter, "This is not UTF-8 text");
        error.in_file(path).help("save the file as UTF-8")
    })?;
    let new = strays.encode(&format_text(path, &text)?);
    let has_changed = *old != *new;
    if has_changed && !is_dry {
        Rewrite { path, old: Some(&old), new: Some(&new), stake: Stake::Preserved }.apply(&disk.project.root)?;
    }
    Ok(has_changed)
}

/// Every line ends as the first one does.
pub(crate) fn format_text(path: FilePath, saved: &str) -> Result<String, Vec<Diagnostic>> {
    let (mark, text) = saved.strip_prefix(BYTE_ORDER_MARK).map_or(("", saved), |text| (BYTE_ORDER_MARK, text));
    let line_end = match text.find(['\r', '\n']).map(|at| &text[at..]) {
        Some(rest) if rest.starts_with("\r\n") => "\r\n",
        Some(rest) if rest.starts_with('\r') => "\r",
        _ => "\n",
    };
    // Accents stay as they are stored, unless a name can only be read once they are composed.
    let as_stored = Source { path, text: text.replace("\r\n", "\n").replace('\r', "\n") };
    let formatted = format(&as_stored).or_else(|_| format(&Source::new(path, text.as_bytes())))?;
    Ok(mark.to_owned() + &formatted.replace('\n', line_end))
}
