//! Building a project in memory and running the lints over it.

mod events;
mod world;

use rustc_hash::FxHashSet;

use crate::analysis::lint::{Finding, Lint, Severity, lint};
use crate::base::diagnostic::{Diagnostic, Level, Report};
use crate::base::source::Files;
use crate::languages::osb;
use crate::languages::rotom::syntax::allows;
use crate::workspace::build::{Detail, Disk, Members, Plan};
use crate::workspace::project::Project;

pub(crate) struct Checked {
    pub reports: Vec<Report>,
    /// The field scripts that compiled, and so were followed.
    pub scripts: usize,
    pub banks: usize,
}

pub(crate) fn check(project: &Project) -> Checked {
    let disk = Disk::new(project);
    let plan = Plan::new(project, None, &disk);
    let (members, commands) =
        rayon::join(|| Members::in_memory(&disk, &plan, None, Detail::Programs), || project.commands(&disk));
    let mut reports = members.reports(&plan, &disk);
    let (mut problems, mut scripts) = (Vec::new(), 0);
    let has_scripts = members.scripts.iter().any(|script| script.family.is_field());
    match commands {
        Ok(commands) => {
            let (charmap, font) = (project.charmap(&disk).ok(), project.font(&disk));
            let glyphs = charmap.as_deref().zip(font.as_deref().ok());
            let world = world::gather(&disk, &members, &commands, glyphs, &mut problems);
            scripts = world.scripts.len();
            let found = unallowed(lint(&world), &disk);
            problems.extend(font.as_ref().err().cloned());
            // The Rotom compiler makes some of the same findings.
            let line = |report: &Report| (report.file, report.excerpt.as_ref().map(|at| at.line), report.code.clone());
            let compiled: FxHashSet<_> = reports.iter().map(line).collect();
            reports.extend(Report::all(&found, &disk).into_iter().filter(|report| !compiled.contains(&line(report))));
        }
        Err(errors) if has_scripts => problems.extend(errors),
        Err(_) => {}
    }
    reports.extend(Report::all(&problems, &disk));
    reports.retain_mut(|report| apply_severity(report, project));
    Report::tidy(&mut reports);
    Checked {
        reports: [project.warnings.clone(), reports].concat(),
        scripts,
        banks: members.banks.iter().flatten().count(),
    }
}

/// The first finding of each kind at each place that no comment allows.
fn unallowed(findings: Vec<Finding>, files: &dyn Files) -> Vec<Diagnostic> {
    let mut seen = FxHashSet::default();
    let is_allowed = |Finding { diagnostic, line }: &Finding| {
        line.is_some_and(|line| files.text(line.file).is_ok_and(|source| allows(&source, line, diagnostic.code)))
    };
    let kept = findings.into_iter().filter(|finding| !is_allowed(finding)).map(|finding| finding.diagnostic);
    let mut kept: Vec<_> = kept
        .filter(|found| {
            seen.insert((found.code, found.span().ok_or_else(|| format!("{:?} {}", found.place, found.message))))
        })
        .collect();
    osb::locate(&mut kept, files);
    kept
}

/// Whether the report stays.
fn apply_severity(report: &mut Report, project: &Project) -> bool {
    // A string literal's overflow has the name that the language gives it.
    let name = if report.code == "message-line-too-long" { Lint::LineTooLong.name() } else { &report.code };
    let lint = Lint::named(name).filter(|_| report.level == Level::Warning);
    match lint.and_then(|lint| project.settings.lints.get(&lint)) {
        Some(Severity::Allow) => return false,
        Some(Severity::Deny) => {
            report.level = Level::Error;
            report.notes.push(format!("this is an error because rotom.toml denies '{name}'"));
        }
        Some(Severity::Warn) | None => {}
    }
    true
}
