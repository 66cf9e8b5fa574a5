//! `rotom-build --watch`.

use serde_json::json;

use super::build::{Arguments, Pass};
use super::watch::{Round, Task};
use super::{Context, Stop};
use crate::base::diagnostic::{Report, counted};
use crate::base::source::{FilePath, Input};
use crate::jobs::check::{Known, Scope, findings, new_findings};
use crate::jobs::watch::Watcher;
use crate::workspace::model::{Compilation, Workspace};
use crate::workspace::project::Project;

pub(super) struct BuildWatch<'a> {
    arguments: &'a Arguments,
    /// The problems of the last build that was shown.
    shown: Option<Vec<Report>>,
    /// What `check` found after the first build. The author has not just caused it.
    inherited: Option<Known>,
    is_forced: bool,
}

impl BuildWatch<'_> {
    pub fn new(arguments: &Arguments) -> BuildWatch<'_> {
        BuildWatch { arguments, shown: None, inherited: None, is_forced: arguments.force }
    }

    /// What `check` finds in the saved files that it did not find at the start, and that `built` does not say.
    fn news(&self, saved: &[FilePath], built: &[Report], workspace: &Workspace) -> Option<Vec<Report>> {
        let (inherited, scope) = (self.inherited.as_ref()?, Scope::of_sources(saved, workspace.project())?);
        let view = workspace.view();
        let mut news = new_findings(&Compilation::of(&view), &scope, inherited);
        let place = |report: &Report| (report.file, report.line(), report.code);
        news.retain(|report| built.iter().all(|said| place(said) != place(report)));
        Some(news)
    }
}

impl Task for BuildWatch<'_> {
    fn project(&self, context: &Context) -> Result<Project, Stop> {
        self.arguments.project(context)
    }

    fn forget(&mut self) {
        self.shown = None;
    }

    fn run(&mut self, Round { workspace, saved, context }: Round<'_>, watcher: &mut Watcher) -> Vec<Input> {
        let project = workspace.project();
        let mut pass = Pass::run(self.arguments, workspace, std::mem::take(&mut self.is_forced), context);
        watcher.follow(project, std::mem::take(&mut pass.outcome.observed));
        // The errors of a tree that changed under the build, as in a branch switch, are of no use.
        let is_outdated = pass.outcome.failed && watcher.is_behind(project);
        // A build that only makes sure, or that an editor's backup file set off, has nothing to say.
        let has_news = pass.has_changed() || self.shown.as_ref() != Some(&pass.outcome.reports);
        if !is_outdated && (!saved.is_empty() || has_news || context.console.is_verbose) {
            context.console.forget();
            pass.finish(self.arguments, project, context);
            let news = (!pass.outcome.failed).then(|| self.news(saved, &pass.outcome.reports, workspace));
            if let Some(news) = news.flatten().filter(|news| !news.is_empty()) {
                context.console.report(&project.root, &news);
                let line = format!("Found {} in what you saved", counted(news.len(), "new problem"));
                context.console.status(&line, &json!({"type": "checked", "findings": news.len()}));
            }
            saved.clear();
            pass.run_exec(self.arguments, project, context);
            self.shown = Some(pass.outcome.reports);
        }
        self.inherited.get_or_insert_with(|| {
            let view = workspace.view();
            let compilation = Compilation::of(&view);
            Known::of(&findings(&compilation, &Scope::default()).reports, &compilation)
        });
        pass.outcome.written.into_iter().map(Input::Content).collect()
    }
}
