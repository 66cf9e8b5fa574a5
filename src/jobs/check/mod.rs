//! Building a project in memory and running the lints over it.

mod baseline;
mod known;
mod scope;
mod story;
mod text;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::lint::{Finding, lint};
use crate::base::diagnostic::{Diagnostic, Level, Lints, Report};
use crate::base::source::Files;
use crate::languages::osb;
use crate::workspace::model::{Compilation, View};

pub(crate) use baseline::{BASELINE, Baseline, write_baseline};
pub(crate) use known::Known;
pub(crate) use scope::Scope;

#[derive(Default)]
pub(crate) struct Request {
    /// Only what can lead to a finding there is linted, so one file takes far less time than the game.
    pub scope: Scope,
    pub ignores_baseline: bool,
}

pub(crate) struct Checked {
    pub reports: Vec<Report>,
    /// The field scripts of the scope that compiled, and so were followed.
    pub scripts: usize,
    pub banks: usize,
    /// How many findings the baseline hides.
    pub baselined: usize,
}

pub(crate) fn check(compilation: &Compilation<'_>, request: &Request) -> Checked {
    let View { project, disk, .. } = compilation.view;
    let baseline = if request.ignores_baseline { Ok(Baseline::default()) } else { Baseline::read(disk) };
    let mut checked = findings(compilation, &request.scope);
    let (found, reports) = (checked.reports.len(), &mut checked.reports);
    let problems = baseline.map_or_else(Vec::from, |baseline| baseline.apply(reports, &request.scope, compilation));
    checked.baselined = found - reports.len();
    // A file that cannot be read has been reported with the others of its kind.
    reports.retain(|report| problems.iter().all(|problem| !problem.is_error() || problem.message != report.message));
    reports.extend(Report::all(&problems, disk).into_iter().filter(|report| !project.settings.lints.hides(report)));
    reports.iter_mut().for_each(|report| project.settings.lints.deny(report));
    reports.splice(0..0, project.warnings.iter().cloned());
    checked
}

/// The warnings of a scope that are neither in the baseline nor `inherited`. None is denied.
pub(crate) fn new_findings(compilation: &Compilation<'_>, scope: &Scope, inherited: &Known) -> Vec<Report> {
    let mut reports = findings(compilation, scope).reports;
    let mut new = reports.clone();
    inherited.remove_from(&mut new, compilation);
    // What is wrong with the baseline itself is for `check` to say.
    Baseline::read(&compilation.view.disk).unwrap_or_default().apply(&mut reports, scope, compilation);
    reports.retain(|report| report.level == Level::Warning && new.contains(report));
    reports
}

/// Before the baseline hides any, and before `[lints]` denies any.
pub(crate) fn findings(compilation: &Compilation<'_>, scope: &Scope) -> Checked {
    let Compilation { view: View { project, disk, .. }, members, font, .. } = compilation;
    let (scope, mut reports) = (&scope.with_importers(compilation), compilation.reports());
    let (mut problems, mut scripts) = (Vec::new(), 0);
    let has_scripts = members.scripts.iter().any(|script| script.family.is_field());
    match compilation.world(&mut problems) {
        Ok(world) => {
            scripts = world.scripts.iter().filter(|script| scope.covers(script.path)).count();
            let elsewhere = || {
                let mut found = story::check(compilation, world.commands, scope);
                if !scope.has_only_scripts(project) {
                    found.extend(text::check(compilation));
                }
                found
            };
            let (mut findings, elsewhere) =
                rayon::join(|| lint(&world, &scope.focus(&world, project), disk), elsewhere);
            findings.extend(elsewhere.into_iter().map(|diagnostic| Finding { diagnostic, line: None }));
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
    reports.retain(|report| !project.settings.lints.hides(report) && scope.concerns(report));
    Report::tidy(&mut reports);
    let sources = members.banks.iter().flatten().filter_map(|bank| bank.entry.source);
    Checked { reports, scripts, banks: sources.filter(|source| scope.covers(source.path())).count(), baselined: 0 }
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
