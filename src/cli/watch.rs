//! `rotom-build --watch`.

use serde_json::json;

use super::build::{Arguments, Pass};
use super::{Context, Stop};
use crate::base::diagnostic::{Code, Diagnostic, Report};
use crate::base::source::Input;
use crate::jobs::watch::{Stopped, Watcher};
use crate::workspace::model::Workspace;

pub(super) fn run(arguments: &Arguments, workspace: Workspace, context: &Context) -> Result<(), Stop> {
    let watcher = Watcher::new(arguments.poll);
    ctrlc::set_handler(watcher.stopper()).map_err(|error| {
        context
            .fail(workspace.project(), Diagnostic::new(Code::CannotWatch, format!("Cannot listen for Ctrl-C: {error}")))
    })?;
    let mut session = Session { arguments, context, workspace, watcher, shown: None, is_forced: arguments.force };
    let Err(Stopped) = session.run();
    context.console.forget();
    Ok(())
}

struct Session<'a> {
    arguments: &'a Arguments,
    context: &'a Context,
    workspace: Workspace,
    watcher: Watcher,
    /// The problems of the last build that was shown.
    shown: Option<Vec<Report>>,
    is_forced: bool,
}

impl Session<'_> {
    fn run(&mut self) -> Result<std::convert::Infallible, Stopped> {
        let (console, mut is_asked_for, mut has_announced) = (&self.context.console, true, false);
        loop {
            let written = if self.read_settings() { self.build(&mut is_asked_for) } else { Vec::new() };
            if let Some(note) = self.watcher.take_fallback() {
                console.report(&self.workspace.project().root, &[Report::unplaced(&note)]);
            }
            if !has_announced && !self.watcher.is_behind(self.workspace.project()) {
                console.status("Watching for changes; Ctrl-C to stop", &json!({"type": "watching"}));
                has_announced = true;
            }
            is_asked_for |= self.watcher.wait(self.workspace.project())?.into_iter().any(|input| {
                matches!(input, Input::Content(path) if !written.contains(&input) && !self.workspace.project().outputs().is_generated(path))
            });
        }
    }

    /// False when they are wrong. That has been reported, and the next save may mend them.
    fn read_settings(&mut self) -> bool {
        self.watcher.observe_settings(self.workspace.project());
        let Ok(current) = self.arguments.project(self.context) else {
            let summary = json!({"type": "summary", "success": false, "written": 0, "removed": 0});
            self.context.console.status("Failed: the settings cannot be used", &summary);
            self.shown = None;
            return false;
        };
        self.workspace.reload(current);
        true
    }

    /// Gives the files that it wrote.
    fn build(&mut self, is_asked_for: &mut bool) -> Vec<Input> {
        let Session { arguments, context, workspace, watcher, .. } = self;
        let project = workspace.project();
        let mut pass = Pass::run(arguments, workspace, std::mem::take(&mut self.is_forced), context);
        watcher.follow(project, std::mem::take(&mut pass.outcome.observed));
        // The errors of a tree that changed under the build, as in a branch switch, are of no use.
        let is_outdated = pass.outcome.failed && watcher.is_behind(project);
        // A build that only makes sure, or that an editor's backup file set off, has nothing to say.
        let has_news = pass.has_changed() || self.shown.as_ref() != Some(&pass.outcome.reports);
        if !is_outdated && (std::mem::take(is_asked_for) || has_news || context.console.is_verbose) {
            context.console.forget();
            pass.finish(arguments, project, context);
            self.shown = Some(pass.outcome.reports);
        }
        pass.outcome.written.into_iter().map(Input::Content).collect()
    }
}
