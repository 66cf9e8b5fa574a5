//! `rotom-baseline.json`: the findings that a project has accepted, so that they do not bury new ones.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::known::Fingerprint;
use super::{Known, Scope};
use crate::base::diagnostic::{Code, Diagnostic, Report, parse_json};
use crate::base::source::{FilePath, Files, MAX_TEXT_BYTES, ReadError, Source, Span};
use crate::workspace::build::{Rewrite, Stake};
use crate::workspace::model::Compilation;

pub(crate) const BASELINE: &str = "rotom-baseline.json";
const VERSION: u32 = 1;

#[derive(Deserialize)]
struct Stored<T> {
    findings: T,
}

/// Read before the rest, whose form depends on it.
#[derive(Deserialize)]
struct Version {
    version: u32,
}

#[derive(Default)]
pub(crate) struct Baseline {
    known: Known,
    /// Where each entry stands in the file.
    places: Vec<Span>,
}

impl Baseline {
    /// Empty when the project has none.
    pub fn read(files: &dyn Files) -> Result<Baseline, Diagnostic> {
        let read = match files.text(BASELINE.into()) {
            Ok(source) => Baseline::parse(&source),
            Err(ReadError::Missing) => return Ok(Baseline::default()),
            Err(error) => Err(Diagnostic::unreadable(BASELINE.into(), &error)),
        };
        read.map_err(|error| error.note("'rotom-build check --write-baseline' makes this file anew"))
    }

    fn parse(source: &Source) -> Result<Baseline, Diagnostic> {
        let Version { version } = parse_json(source)?;
        if version != VERSION {
            let message = format!("This baseline has version {version}, and this rotom-build reads version {VERSION}");
            let error = Diagnostic::new(Code::BaselineVersion, message).in_file(source.path);
            return Err(error.help("install a newer rotom-build"));
        }
        let (entries, written): (Stored<_>, Stored<Vec<&RawValue>>) = (parse_json(source)?, parse_json(source)?);
        let places = written.findings.iter().map(|entry| source.span_of(entry.get())).collect();
        Ok(Baseline { known: Known(entries.findings), places })
    }

    /// Takes its findings out of `reports`. Gives a note for each entry in the scope that hides nothing.
    pub fn apply(&self, reports: &mut Vec<Report>, scope: &Scope, compilation: &Compilation<'_>) -> Vec<Diagnostic> {
        let unmet = self.known.remove_from(reports, compilation);
        // What does not compile is not linted, so its findings may still be there.
        if reports.iter().any(Report::is_error) {
            return Vec::new();
        }
        let note = |at: usize| {
            let Fingerprint { file, code, .. } = &self.known.0[at];
            let message = format!("The baseline no longer needs this '{code}' in '{}'", file.name());
            let note = Diagnostic::new(Code::StaleBaseline, message).at(self.places[at]);
            scope.covers(*file).then(|| note.help("remove the entry, or run 'rotom-build check --write-baseline'"))
        };
        unmet.into_iter().filter_map(note).collect()
    }
}

pub(crate) struct Written {
    pub entries: usize,
    /// Says where a copy of the old file is, if one was kept.
    pub note: Option<Diagnostic>,
}

/// Makes the warnings of `reports` the baseline of the files in `scope`, and keeps the entries of other files.
pub(crate) fn write_baseline(
    reports: &[Report],
    scope: &Scope,
    compilation: &Compilation<'_>,
) -> Result<Written, Diagnostic> {
    let (path, disk) = (FilePath::new(BASELINE), &compilation.view.disk);
    let old = match disk.bytes(path) {
        Ok(bytes) => Some(bytes),
        Err(ReadError::Missing) => None,
        Err(error) => return Err(Diagnostic::unreadable(path, &error)),
    };
    let earlier = match Baseline::read(disk) {
        Ok(baseline) => baseline.known.0,
        Err(_) if scope.is_everything() => Vec::new(),
        Err(error) => return Err(error),
    };
    let is_as_we_wrote_it = disk.text(path).is_ok_and(|source| source.text == spell(&earlier));
    let mut entries = Known::of(reports, compilation).0;
    entries.retain(|entry| scope.covers(entry.file));
    entries.extend(earlier.into_iter().filter(|entry| !scope.covers(entry.file)));
    entries.sort();
    let text = spell(&entries);
    if text.len() as u64 > MAX_TEXT_BYTES {
        let error = Diagnostic::unreadable(path, &ReadError::TooLarge { limit: MAX_TEXT_BYTES });
        return Err(error.help("allow the commonest finding under [lints] in rotom.toml"));
    }
    let stake = if is_as_we_wrote_it { Stake::Preserved } else { Stake::AtRisk };
    let rewrite = Rewrite { path, old: old.as_deref(), new: Some(text.as_bytes()), stake };
    Ok(Written { entries: entries.len(), note: rewrite.apply(&compilation.view.project.root)? })
}

/// Each entry has a line of its own, which keeps a diff short.
fn spell(entries: &[Fingerprint]) -> String {
    let line = |entry| format!("\n    {}", serde_json::to_string(entry).expect("plain data serialises"));
    let lines = entries.iter().map(line).collect::<Vec<_>>().join(",");
    format!("{{\n  \"version\": {VERSION},\n  \"findings\": [{lines}\n  ]\n}}\n")
}
