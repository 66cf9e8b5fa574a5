//! `rotom-build --watch`.

use serde_json::json;

use super::build::{Arguments, Pass};
use super::{Context, Stop};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::jobs::watch::{Interest, Watcher};
use crate::workspace::project::Project;

pub(super) fn run(arguments: &Arguments, mut project: Project, context: &Context) -> Result<(), Stop> {
    let console = &context.console;
    let mut watcher = Watcher::new(arguments.poll).map_err(|error| context.fail(&project, error))?;
    ctrlc::set_handler(watcher.stopper()).map_err(|error| {
        context.fail(&project, Diagnostic::new(Code::CannotWatch, format!("Cannot listen for Ctrl-C: {error}")))
    })?;
    let (mut interest, mut shown) = (Interest::default(), None);
    let (mut is_asked_for, mut has_announced) = (true, false);
    loop {
        let mut pass = Pass::run(arguments, &project, arguments.force && shown.is_none(), context);
        // A build that only makes sure, or that an editor's backup file set off, has nothing to say.
        if is_asked_for || console.is_verbose || pass.has_changed() || shown.as_ref() != Some(&pass.outcome.reports) {
            console.forget();
            pass.finish(arguments, &project, context);
        }
        shown = Some(std::mem::take(&mut pass.outcome.reports));
        interest.update(&project, std::mem::take(&mut pass.outcome.inputs));
        is_asked_for = false;
        if watcher.follow(&interest).map_err(|error| context.fail(&project, error))? {
            continue;
        }
        if !std::mem::replace(&mut has_announced, true) {
            console.status("Watching for changes; Ctrl-C to stop", &json!({"type": "watching"}));
        }
        loop {
            let Some(changed) = watcher.wait(&interest, &project) else {
                console.forget();
                return Ok(());
            };
            is_asked_for =
                changed.iter().any(|path| !pass.outcome.written.contains(path) && !project.is_generated(*path));
            // Settings that are wrong have been reported, and the next save may mend them.
            let Ok(current) = arguments.project(context) else { continue };
            // The project that stays keeps its prelude.
            match (current.digest, &current.root) == (project.digest, &project.root) {
                true => (project.warnings, project.config_file) = (current.warnings, current.config_file),
                false => project = current,
            }
            break;
        }
    }
}
