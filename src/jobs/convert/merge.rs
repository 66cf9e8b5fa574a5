//! Carrying upstream's changes to a kept original over into the `.rotom` that was made from it.

use similar::TextMerge;

use super::base::Base;
use super::pairing::{Pairing, without_pairing};
use super::saved::Saved;
use super::steps::{Step, Steps};
use super::translation::Translation;
use super::{Change, Converted, Converter, Failure};
use crate::base::diagnostic::{Code, Diagnostic, Level, Report, counted};
use crate::base::source::{FilePath, Files, Source};
use crate::workspace::build::Disk;
use crate::workspace::project::{Language, Project, ScriptEntry, Want, fingerprint};

/// None where there is nothing to carry over.
pub(super) fn merge(converter: &Converter<'_>, script: &ScriptEntry) -> Result<Option<Change>, Failure> {
    // This comes first, since a file that still has conflict markers seems to have no original.
    let ours = converter.read(script.source)?;
    let Some((kept, language)) = script.kept.and_then(|kept| Some((kept, Language::of(kept)?))) else {
        return Ok(None);
    };
    let original = converter.read(kept)?;
    let Some(pairing) = Pairing::of(&ours.source).filter(|pairing| pairing.is_kept) else { return Ok(None) };

    let base_path = Base::path_for(script.source);
    let stored = converter.disk.exists(base_path).then(|| converter.read(base_path)).transpose()?;
    let base = stored.as_ref().map(|stored| Base::read(&stored.verbatim)).transpose();
    let base = base.map_err(|error| converter.failure(error))?;
    let style = base.as_ref().map_or(converter.options.style, |base| base.style);
    // A base of another version is left by a change that was carried over by hand, or by a run that was killed.
    let base = base.filter(|base| base.hash == pairing.hash);
    if base.is_none() && !pairing.matches(&original.source) {
        return Err(converter.failure(no_base(script.source, kept, base_path)));
    }

    let upstream = ScriptEntry { source: kept, language, kept: None, ..*script };
    let Some(Translation { text: theirs, reports, .. }) = Translation::of(converter, &upstream, &original, style)?
    else {
        return Ok(None);
    };
    let new_base = Base { style, hash: fingerprint(&original.source), text: theirs };
    if base.as_ref().is_some_and(|base| (&base.hash, &base.text) == (&new_base.hash, &new_base.text)) {
        return Ok(None);
    }
    let (ancestor, own) = (&base.as_ref().unwrap_or(&new_base).text, without_pairing(&ours.verbatim));
    let mut merged = TextMerge::from_lines(ancestor, &own, &new_base.text);
    merged.labels("base", "yours", "upstream");
    let text = Pairing::new(&original.source, true).added_to(&merged.to_string());

    let mut early = Vec::from_iter((text != ours.verbatim.text).then_some(Step::BackUp(script.source)));
    early.extend(early.first().map(|_| Step::Write(script.source, ours.encode(&text))));
    early.push(Step::Write(base_path, original.encode(&new_base.written())));
    let seen = [Some(&ours), stored.as_ref()].into_iter().flatten();
    let seen = seen.map(|Saved { raw, source, .. }| (source.path, raw.clone()));
    let mut change = Change::new(kept, script.source, Steps::new(seen, early, Vec::new()));
    // Without its proof the new version has another shape, which explains a large difference.
    change.reports.extend(reports.into_iter().filter(|report| report.code == Code::NotProved));
    if base.is_none() {
        let note = Diagnostic::new(Code::NoMergeBase, "This script had no merge base, so nothing was carried over");
        let note =
            note.with_level(Level::Note).in_file(script.source).note(format!("later merges start from '{base_path}'"));
        change.reports.push(Report::unplaced(&note));
    }
    if merged.is_conflicted() {
        change.reports.push(conflicts(&ours.as_read(script.source, &text), merged.conflict_count()));
    }
    Ok(Some(change))
}

/// Lines can merge cleanly and still clash, as when both sides take one slot. This reads the files as they are now.
pub(super) fn errors_after(project: &Project, merged: &[Converted]) -> Vec<Report> {
    let disk = Disk::new(project);
    let scripts = merged.iter().filter_map(|it| project.field().script_at(it.to));
    let problems =
        scripts.flat_map(|script| project.compile(project.field(), &script, &Want::default(), &disk).diagnostics);
    // Conflict markers have been reported already.
    let new = problems.filter(|it| it.is_error() && !matches!(it.code, Code::BrokenInput | Code::ConflictMarker));
    Report::all(&Vec::from_iter(new), &disk)
}

fn conflicts(result: &Source, count: usize) -> Report {
    const MARKER: &str = "<<<<<<< yours";
    let start = result.text.find(MARKER).unwrap_or_default();
    let message = format!("You and upstream both changed {} of this script", counted(count, "place"));
    let error = Diagnostic::new(Code::ConflictMarker, message).at(result.span(start..start + MARKER.len()));
    Report::in_source(&error.help("at each, keep the lines that you want, and remove the markers"), result)
}

fn no_base(rotom: FilePath, kept: FilePath, base: FilePath) -> Diagnostic {
    Diagnostic::new(Code::NoMergeBase, format!("Cannot tell what upstream has changed in '{kept}'"))
        .in_file(rotom)
        .note(format!("'{base}' should hold what its last version converted to"))
        .help(
            "check out your last commit from before that change, run 'rotom-build convert --merge' there \
             with the options that you converted with, and bring the file that it writes back with you",
        )
}
