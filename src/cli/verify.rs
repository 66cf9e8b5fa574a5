//! `rotom-build verify`.

use serde_json::json;

use super::{Context, Stop};
use crate::base::diagnostic::counted;
use crate::jobs::verify::verify;

pub(super) fn run(context: &Context) -> Result<(), Stop> {
    let (project, console) = (context.project()?, &context.console);
    let verdict = verify(&project);
    console.report(&project.root, &verdict.reports);
    let mut matches: Vec<_> = verdict.archives.iter().map(|archive| archive.name().to_owned()).collect();
    matches.extend((verdict.matching_members > 0).then(|| counted(verdict.matching_members, "listed member")));
    let matches = if matches.is_empty() { "nothing".into() } else { matches.join(", ") };
    let summary = json!({
        "type": "summary",
        "success": !console.has_errors(),
        "matching_archives": verdict.archives.iter().map(|archive| console.show(&project.root, *archive)).collect::<Vec<_>>(),
        "matching_members": verdict.matching_members,
    });
    let word = if console.has_errors() { "Failed" } else { "Verified" };
    console.status(&format!("{word}{}. Matching: {matches}", console.tally()), &summary);
    Ok(())
}
