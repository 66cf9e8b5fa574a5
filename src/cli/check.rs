//! `rotom-build check`.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::{Context, Stop, watch};
use crate::base::diagnostic::{Code, Diagnostic, Report, counted};
use crate::base::source::{FilePath, Input, ReadError};
use crate::jobs::check::{BASELINE, Checked, Known, Request, Scope, check, findings, write_baseline};
use crate::jobs::watch::Watcher;
use crate::workspace::model::{Compilation, Workspace};
use crate::workspace::project::Project;

pub(super) const EXAMPLES: &str = "\
Examples:
  rotom-build check --write-baseline           accept what the tree has today, and see only new findings
  rotom-build check res/text/route_201.json    the findings of one file
  rotom-build check --watch                    check again on every save";

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Show only the findings of these files and folders
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Check again on every save, until Ctrl-C
    #[arg(long)]
    watch: bool,
    /// As --watch, by looking at the files, for mounts that send no events
    #[arg(long)]
    poll: bool,
    /// Put the present findings in rotom-baseline.json, which hides them from now on
    #[arg(long, conflicts_with_all = ["watch", "poll", "no_baseline"])]
    write_baseline: bool,
    /// Show the findings of rotom-baseline.json too
    #[arg(long)]
    no_baseline: bool,
}

pub(super) fn run(arguments: &Arguments, context: &Context) -> Result<(), Stop> {
    let workspace = Workspace::new(context.project()?);
    let paths = arguments.paths.iter().map(|path| path_in(workspace.project(), path, context));
    let request =
        Request { scope: Scope::of(paths.collect::<Result<_, _>>()?), ignores_baseline: arguments.no_baseline };
    if arguments.watch || arguments.poll {
        return watch::run(&mut Watch { request, shown: None }, workspace, arguments.poll, context);
    }
    let view = workspace.view();
    let compilation = Compilation::of(&view);
    if arguments.write_baseline {
        return accept(&request.scope, &compilation, context);
    }
    show(&check(&compilation, &request), 0, view.project, context);
    // The process is about to end, and freeing a whole game takes a while.
    std::mem::forget(compilation);
    std::mem::forget(view);
    std::mem::forget(workspace);
    Ok(())
}

pub(super) fn path_in(project: &Project, path: &Path, context: &Context) -> Result<FilePath, Stop> {
    let whole = context.path(path);
    let Ok(resolved) = dunce::canonicalize(&whole) else {
        return Err(context.usage(Diagnostic::unreadable(FilePath::new(&path.to_string_lossy()), &ReadError::Missing)));
    };
    // A link may lead into the project, and a link within it may lead out.
    let spellings = [whole, resolved].map(|path| FilePath::from_disk(&project.root, &path));
    spellings.into_iter().find(|file| file.inside(FilePath::root()).is_some()).ok_or_else(|| {
        let message = format!("'{}' is not in the project at '{}'", path.display(), project.root.display());
        context.usage(Diagnostic::new(Code::MissingFile, message).help("name its own project with -C"))
    })
}

/// `withheld` warnings were shown earlier in a watch.
fn show(checked: &Checked, withheld: usize, project: &Project, context: &Context) {
    let (Checked { reports, scripts, banks, baselined }, console) = (checked, &context.console);
    console.report(&project.root, reports);
    let success = !console.has_errors();
    let summary = json!({
        "type": "summary",
        "success": success,
        "scripts": scripts,
        "banks": banks,
        "baselined": baselined,
        "shown_before": withheld,
    });
    let hidden = [(withheld, "shown before"), (*baselined, "in the baseline")].into_iter();
    let hidden = hidden.filter(|(count, _)| *count > 0).map(|(count, why)| format!(", {count} {why}"));
    let (scripts, banks) = (counted(*scripts, "script"), counted(*banks, "bank"));
    console.status(&format!("Checked {scripts} and {banks}{}{}", console.tally(), String::from_iter(hidden)), &summary);
}

fn accept(scope: &Scope, compilation: &Compilation<'_>, context: &Context) -> Result<(), Stop> {
    let (project, console) = (compilation.view.project, &context.console);
    let (errors, others): (Vec<_>, Vec<_>) =
        findings(compilation, scope).reports.into_iter().partition(Report::is_error);
    if !errors.is_empty() {
        console.report(&project.root, &errors);
        let line =
            format!("Left {BASELINE} as it was, since a file with an error cannot be checked{}", console.tally());
        console.status(&line, &json!({"type": "summary", "success": false}));
        return Err(Stop::Input);
    }
    let written = write_baseline(&others, scope, compilation).map_err(|error| {
        console.report(&project.root, &[Report::new(&error, &compilation.view.disk)]);
        Stop::Input
    })?;
    console.report(&project.root, &Vec::from_iter(written.note.as_ref().map(Report::unplaced)));
    let line = format!("{} has {}", console.show(&project.root, BASELINE.into()), counted(written.entries, "finding"));
    console.status(&line, &json!({"type": "summary", "success": true, "baselined": written.entries}));
    Ok(())
}

struct Watch {
    request: Request,
    /// The reports of the last check without errors, and of the last check of all.
    shown: Option<(Known, Vec<Report>)>,
}

impl watch::Task for Watch {
    fn project(&self, context: &Context) -> Result<Project, Stop> {
        context.project()
    }

    fn forget(&mut self) {
        self.shown = None;
    }

    fn run(&mut self, round: watch::Round<'_>, watcher: &mut Watcher) -> Vec<Input> {
        let watch::Round { workspace, saved, context } = round;
        let view = workspace.view();
        let compilation = Compilation::of(&view);
        let mut checked = check(&compilation, &self.request);
        let (all, known) = (checked.reports.clone(), Known::of(&checked.reports, &compilation));
        let has_errors = all.iter().any(Report::is_error);
        watcher.follow(view.project, view.disk.observed());
        let is_old_news = saved.is_empty() && self.shown.as_ref().is_some_and(|(_, reports)| *reports == all);
        // The errors of a tree that changed meanwhile, as in a branch switch, are of no use.
        if is_old_news || has_errors && watcher.is_behind(view.project) {
            return Vec::new();
        }
        let earlier = self.shown.take().map(|(known, _)| known);
        if let Some(earlier) = &earlier {
            let mut new = all.clone();
            earlier.remove_from(&mut new, &compilation);
            let is_in_saved = |report: &Report| report.file.is_some_and(|file| saved.contains(&file));
            checked.reports.retain(|report| is_in_saved(report) || new.contains(report));
        }
        context.console.forget();
        show(&checked, all.len() - checked.reports.len(), view.project, context);
        saved.clear();
        // An error hides findings, which are not new when they come back.
        self.shown = Some((earlier.filter(|_| has_errors).unwrap_or(known), all));
        Vec::new()
    }
}
