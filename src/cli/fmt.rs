//! `rotom-build fmt`.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::{Context, Stop};
use crate::base::diagnostic::counted;
use crate::base::source::FilePath;
use crate::jobs::fmt::format_files;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Rotom files, or folders of them [default: the whole project]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// List the files that would change, write nothing, and fail if there are any
    #[arg(long)]
    check: bool,
}

pub(super) fn run(arguments: &Arguments, context: &Context) -> Result<(), Stop> {
    let first = arguments.paths.first().map_or(Path::new("."), PathBuf::as_path);
    let (project, console) = (context.project_around(first, None)?.0, &context.console);
    let given = arguments.paths.iter().map(|path| context.path(path));
    let in_project = |path: PathBuf| match path == project.root {
        true => FilePath::root(),
        false => FilePath::from_disk(&project.root, &path),
    };
    let mut paths: Vec<_> = given.map(in_project).collect();
    paths.extend(arguments.paths.is_empty().then(FilePath::root));
    let outcome = format_files(&project, &paths, arguments.check);
    console.report(&project.root, &outcome.reports);

    for file in outcome.changed.iter().filter(|_| arguments.check || console.is_verbose) {
        let (file, verb) =
            (console.show(&project.root, *file), if arguments.check { "would format" } else { "formatted" });
        console.answer(&format!("{verb} {file}"), &json!({"type": "formatted", "file": file}));
    }
    let (files, changed) = (outcome.files, outcome.changed.len());
    let success = !console.has_errors() && (!arguments.check || changed == 0);
    let verb = if arguments.check { "Would format" } else { "Formatted" };
    let summary = json!({"type": "summary", "success": success, "files": files, "changed": changed});
    console.status(&format!("{verb} {changed} of {}{}", counted(files, "file"), console.tally()), &summary);
    if success { Ok(()) } else { Err(Stop::Input) }
}
