//! What an editor underlines.

use rustc_hash::FxHashSet;

use crate::base::diagnostic::Report;
use crate::base::source::{FilePath, Files};
use crate::jobs::check::{Request, Scope, check};
use crate::jobs::test;
use crate::languages::rotom::syntax::parse_lossless;
use crate::workspace::build::{Detail, compile_files};
use crate::workspace::model::{Compilation, View};
use crate::workspace::project::Language;

/// All that `check` finds in the open files, and the errors that stop a build in any file.
pub(crate) fn diagnostics(compilation: &Compilation<'_>, open: &[FilePath]) -> Vec<Report> {
    let View { project, disk, .. } = compilation.view;
    let mut reports = Vec::new();
    for &path in open {
        let script = compilation.members.scripts.iter().find(|script| script.entry.source == path);
        match script {
            // A build shows an error that many scripts share only once, but each open script needs its own.
            Some(script) => reports.extend(script.job.reports.iter().filter(|report| report.is_error()).cloned()),
            None if project.field().script_at(path).is_some_and(|it| it.language == Language::Rotom) => {
                reports
                    .extend(compile_files(disk, &[path], Detail::Bytes).reports.into_iter().filter(Report::is_error));
            }
            None if project.is_test_file(path) => reports.extend(test::check_file(compilation.view, path)),
            None if Language::of(path) == Some(Language::Rotom) => {
                let errors = disk.text(path).map(|source| parse_lossless(&source).errors).unwrap_or_default();
                reports.extend(Report::all(&errors, disk));
            }
            None => {}
        }
    }
    if !project.is_single_file {
        let checked =
            Scope::of_sources(open, project).map(|scope| check(compilation, &Request { scope, ..Request::default() }));
        reports.extend(checked.map_or_else(|| project.warnings.clone(), |checked| checked.reports));
        reports.extend(compilation.reports().into_iter().filter(Report::is_error));
    }
    let at_calls: Vec<_> = reports.iter().filter_map(|report| at_call(report, open)).collect();
    reports.extend(at_calls);
    let mut seen = FxHashSet::default();
    reports.retain(|report| {
        let start = report.excerpt.as_ref().map(|at| (at.range.start.line, at.range.start.column));
        // Reports that were merged have other words than each of their parts.
        let words = (!report.is_error() || start.is_none()).then(|| report.message.clone());
        seen.insert((report.file, start, report.code, words))
    });
    reports
}

/// A mistake in a macro, as it is seen from an open script that calls the macro.
fn at_call(report: &Report, open: &[FilePath]) -> Option<Report> {
    let call = report.affected.example.clone().filter(|call| open.contains(&call.range.file))?;
    let mut cause = report.excerpt.clone().filter(|cause| cause.range.file != call.range.file)?;
    cause.label = "the mistake is here".into();
    let (file, affected) = (Some(call.range.file), Default::default());
    Some(Report { file, excerpt: Some(call), related: vec![cause], affected, ..report.clone() })
}
