//! `rotom-build clean`.

use serde_json::json;

use super::{Context, Stop};
use crate::base::diagnostic::counted;
use crate::workspace::build::clean;

pub(super) fn run(context: &Context) -> Result<(), Stop> {
    let (project, console) = (context.project()?, &context.console);
    let cleaned = clean(&project);
    for file in cleaned.removed.iter().filter(|_| console.is_verbose).map(|path| console.show(&project.root, *path)) {
        console.answer(&format!("removed {file}"), &json!({"type": "removed", "file": file}));
    }
    console.report(&project.root, &cleaned.reports);
    let summary = json!({"type": "summary", "success": !console.has_errors(), "removed": cleaned.removed.len()});
    console.status(&format!("Removed {}{}", counted(cleaned.removed.len(), "file"), console.tally()), &summary);
    Ok(())
}
