//! Building a project in memory and running the lints over it.

mod text;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::lint::{Finding, check_kinds, lint};
use crate::base::diagnostic::{Diagnostic, Lints, Report};
use crate::base::source::Files;
use crate::languages::commands::Commands;
use crate::languages::osb;
use crate::workspace::build::{Disk, Members};
use crate::workspace::model::{Compilation, View};
use crate::workspace::project::Language;

pub(crate) struct Checked {
    pub reports: Vec<Report>,
    /// The field scripts that compiled, and so were followed.
    pub scripts: usize,
    pub banks: usize,
}

pub(crate) fn check(compilation: &Compilation<'_>) -> Checked {
    let Compilation { view: View { project, disk, .. }, members, font, .. } = compilation;
    let mut reports = compilation.reports();
    let (mut problems, mut scripts) = (Vec::new(), 0);
    let has_scripts = members.scripts.iter().any(|script| script.family.is_field());
    match compilation.world(&mut problems) {
        Ok(world) => {
            scripts = world.scripts.len();
            let (mut findings, in_text) = rayon::join(|| lint(&world), || text::check(compilation));
            findings.extend(wrong_kinds(members, world.commands, disk));
            findings.extend(in_text.into_iter().map(|diagnostic| Finding { diagnostic, line: None }));
            let found = unallowed(findings, &project.settings.lints, disk);
            problems.extend(font.as_ref().err().cloned());
            reports.extend(not_compiled(Report::all(&found, disk), &reports));
        }
        Err(errors) if has_scripts => problems.extend_from_slice(errors),
        Err(_) => {}
    }
    let unusable = disk.unusable();
    problems.retain(|problem| !unusable.iter().any(|error| error.message == problem.message));
    reports.extend(Report::all(&[problems, unusable].concat(), disk));
    reports.retain(|report| !project.settings.lints.hides(report));
    reports.iter_mut().for_each(|report| project.settings.lints.deny(report));
    Report::tidy(&mut reports);
    Checked {
        reports: [project.warnings.clone(), reports].concat(),
        scripts,
        banks: members.banks.iter().flatten().count(),
    }
}

/// Drops each finding that the Rotom compiler has made too: one of the same code about the same words.
fn not_compiled(mut found: Vec<Report>, compiled: &[Report]) -> Vec<Report> {
    let range = |report: &Report| report.excerpt.as_ref().map(|at| (at.range.start, at.range.end));
    let mut known = FxHashMap::<_, Vec<_>>::default();
    for report in compiled {
        known.entry((report.file, report.code)).or_default().extend(range(report));
    }
    found.retain(|report| {
        let alike = known.get(&(report.file, report.code)).zip(range(report));
        alike.is_none_or(|(known, (start, end))| known.iter().all(|other| other.1 <= start || end <= other.0))
    });
    found
}

/// Those of the `.s` files. The compiler has reported those of the other languages.
fn wrong_kinds(members: &Members<'_>, commands: &Commands, disk: &Disk<'_>) -> Vec<Finding> {
    let in_assembly = members.scripts.par_iter().filter(|script| {
        script.family.is_field() && script.entry.language == Language::Assembly && !script.job.failed()
    });
    let found = in_assembly.filter_map(|script| {
        Some(check_kinds(script.program.as_ref()?, &*disk.text(script.entry.source).ok()?, commands, disk))
    });
    found.flatten_iter().map(|diagnostic| Finding { diagnostic, line: None }).collect()
}

/// Each finding that no comment allows, once.
fn unallowed(findings: Vec<Finding>, lints: &Lints, files: &dyn Files) -> Vec<Diagnostic> {
    let mut seen = FxHashSet::default();
    let mut kept: Vec<_> = findings
        .into_iter()
        .map(|Finding { mut diagnostic, line }| {
            diagnostic.statement = line;
            diagnostic
        })
        .collect();
    lints.apply(&mut kept, files);
    kept.retain(|found| {
        seen.insert((found.code, found.span().ok_or_else(|| format!("{:?}", found.place)), found.message.clone()))
    });
    osb::locate(&mut kept, files);
    kept
}
