//! `compile --json`: the one document that the reference Rotom compiler prints, and that DSPRE reads.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::console::Console;
use crate::base::diagnostic::{Code, Level, Report};
use crate::base::source::FilePath;

/// A script and the file that it was compiled to.
pub(super) struct Success {
    pub input: FilePath,
    pub output: FilePath,
}

pub(super) struct Document {
    /// What the paths are relative to.
    pub root: PathBuf,
    pub successes: Vec<Success>,
}

impl Document {
    /// Each error is a failure of its own. A warning goes with its file's success.
    pub fn print(&self, reports: &[Report], console: &Console) {
        let (root, show) = (&self.root, |path| console.show(&self.root, path));
        let mut warnings: FxHashMap<FilePath, Vec<Value>> = FxHashMap::default();
        for report in reports.iter().filter(|report| report.level == Level::Warning) {
            let Some(file) = report.file else { continue };
            warnings.entry(file).or_default().push(warning(report, details(report, root)));
        }
        let errors = || reports.iter().filter(|report| report.is_error());
        let success = |Success { input, output }: &Success| {
            let size = output.on_disk(root).metadata().map_or(0, |file| file.len());
            let warnings = warnings.remove(input).unwrap_or_default();
            json!({"input": show(*input), "output": show(*output), "size": size, "warnings": warnings})
        };
        let failure = |report: &Report| {
            let path = show(report.file.unwrap_or_else(FilePath::root));
            json!({"path": path, "error": {"type": stage_of(report.code), "details": details(report, root)}})
        };
        let sound = self.successes.iter().filter(|success| errors().all(|error| error.file != Some(success.input)));
        let (successes, failures) = (Vec::from_iter(sound.map(success)), Vec::from_iter(errors().map(failure)));
        console.json(&json!({"successes": successes, "failures": failures}));
    }
}

fn details(report: &Report, root: &Path) -> Value {
    let message = report.help.as_ref().map_or(report.message.clone(), |help| format!("{} ({help})", report.message));
    let mut details = json!({"message": message, "code": report.code.name()});
    if let Some(range) = report.excerpt.as_ref().map(|excerpt| excerpt.range)
        && let Ok(saved) = std::fs::read(range.file.on_disk(root))
    {
        details["span"] = json!({"start": range.start.offset_in(&saved), "end": range.end.offset_in(&saved)});
    }
    details
}

/// DSPRE has words of its own for a few types, and shows any other type as it is. So that is the message.
fn warning(report: &Report, mut details: Value) -> Value {
    let name = report.excerpt.as_ref().map(|at| &at.text[at.underline.0..at.underline.1]);
    let kind = match (report.code, name) {
        (Code::UnusedAlias, Some(_)) => "UnusedAlias",
        (Code::ShadowedAlias, Some(_)) => "ShadowedAlias",
        _ => return json!({"type": report.message, "details": details}),
    };
    details["name"] = json!(name);
    json!({"type": kind, "details": details})
}

/// The nearest of the reference's kinds of error.
fn stage_of(code: Code) -> &'static str {
    use Code::*;
    match code {
        CannotWrite | MissingFile | UnreadableFile | NoProject | InvalidConfig => "Io",
        InvalidDatabase | NoCommands => "Database",
        Syntax | UnclosedBlock | UnclosedString | UnexpectedCharacter | UnexpectedToken | InvalidExpression
        | InvalidNumber | InvalidJson | InvalidEncoding | UnclosedComment | ConflictMarker => "Parse",
        _ => "Analysis",
    }
}
