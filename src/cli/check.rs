//! `rotom-build check`.

use serde_json::json;

use super::{Context, Stop};
use crate::base::diagnostic::counted;
use crate::jobs::check::{Checked, check};
use crate::workspace::model::{Compilation, Workspace};

pub(super) fn run(context: &Context) -> Result<(), Stop> {
    let (workspace, console) = (Workspace::new(context.project()?), &context.console);
    let view = workspace.view();
    let Checked { reports, scripts, banks } = check(&Compilation::of(&view));
    console.report(&view.project.root, &reports);
    let summary = json!({"type": "summary", "success": !console.has_errors(), "scripts": scripts, "banks": banks});
    let line = format!("Checked {} and {}{}", counted(scripts, "script"), counted(banks, "bank"), console.tally());
    console.status(&line, &summary);
    Ok(())
}
