//! The loop of `--watch`, which a build and a check share.

use serde_json::json;

use super::{Context, Stop};
use crate::base::diagnostic::{Code, Diagnostic, Report};
use crate::base::source::{FilePath, Input};
use crate::jobs::watch::{Stopped, Watcher};
use crate::workspace::model::Workspace;
use crate::workspace::project::Project;

/// What a watch does after each change.
pub(super) trait Task {
    /// Reads the settings again.
    fn project(&self, context: &Context) -> Result<Project, Stop>;

    /// The next round has to be shown in full, whatever it finds.
    fn forget(&mut self);

    /// Tells `watcher` what it read, and gives the files that it wrote.
    fn run(&mut self, round: Round<'_>, watcher: &mut Watcher) -> Vec<Input>;
}

pub(super) struct Round<'a> {
    pub workspace: &'a Workspace,
    /// The files that the user has saved. The task empties this once it has shown a result.
    pub saved: &'a mut Vec<FilePath>,
    pub context: &'a Context,
}

pub(super) fn run(task: &mut dyn Task, workspace: Workspace, polls: bool, context: &Context) -> Result<(), Stop> {
    let watcher = Watcher::new(polls);
    ctrlc::set_handler(watcher.stopper()).map_err(|error| {
        context
            .fail(workspace.project(), Diagnostic::new(Code::CannotWatch, format!("Cannot listen for Ctrl-C: {error}")))
    })?;
    let Err(Stopped) = Session { task, context, workspace, watcher }.run();
    context.console.forget();
    Ok(())
}

struct Session<'a> {
    task: &'a mut dyn Task,
    context: &'a Context,
    workspace: Workspace,
    watcher: Watcher,
}

impl Session<'_> {
    fn run(&mut self) -> Result<std::convert::Infallible, Stopped> {
        let (context, mut saved, mut has_announced) = (self.context, Vec::new(), false);
        loop {
            let mut written = Vec::new();
            if self.read_settings() {
                let round = Round { workspace: &self.workspace, saved: &mut saved, context };
                written = self.task.run(round, &mut self.watcher);
            }
            let project = self.workspace.project();
            if let Some(note) = self.watcher.take_fallback() {
                context.console.report(&project.root, &[Report::unplaced(&note)]);
            }
            if !has_announced && !self.watcher.is_behind(project) {
                context.console.status("Watching for changes; Ctrl-C to stop", &json!({"type": "watching"}));
                has_announced = true;
            }
            let changes = self.watcher.wait(project)?.into_iter();
            let edits = changes.filter(|input| matches!(input, Input::Content(_)) && !written.contains(input));
            saved.extend(edits.map(Input::path).filter(|path| !project.outputs().is_generated(*path)));
            self.workspace.build_from(self.watcher.take_look());
        }
    }

    /// False when they are wrong. That has been reported, and the next save may mend them.
    fn read_settings(&mut self) -> bool {
        self.watcher.observe_settings(self.workspace.project());
        let Ok(current) = self.task.project(self.context) else {
            let summary = json!({"type": "summary", "success": false, "written": 0, "removed": 0});
            self.context.console.status("Failed: the settings cannot be used", &summary);
            self.task.forget();
            return false;
        };
        self.workspace.reload(current);
        true
    }
}
