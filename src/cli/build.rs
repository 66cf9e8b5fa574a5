//! `rotom-build build`.

use std::time::{Duration, Instant};

use serde_json::json;

use super::console::Console;
use super::progress::with_bar;
use super::{Context, Stop};
use crate::build::{Options, Outcome, Part, Tally, build};
use crate::diagnostic::counted;
use crate::project::Project;

#[derive(clap::Args, Default, PartialEq)]
pub(super) struct Arguments {
    /// Build everything again; an output whose bytes are the same is still not touched
    #[arg(long)]
    force: bool,
    /// Say why each file was built
    #[arg(long)]
    explain: bool,
    /// Say how long each step took
    #[arg(long)]
    timings: bool,
    /// Write only the scripts, or only the text
    #[arg(long, value_name = "PART")]
    only: Option<Part>,
}

pub(super) fn run(arguments: &Arguments, context: &Context) -> Result<(), Stop> {
    let (started, console) = (Instant::now(), &context.console);
    let project = context.project()?;
    let options = Options {
        only: arguments.only,
        force: arguments.force,
        deny_warnings: console.denies_warnings,
        lists_inputs: false,
    };
    let outcome = with_bar(console, |progress| build(&project, &options, progress));
    show(arguments, &project, &outcome, started.elapsed(), console);
    // The process is about to end, and freeing the prelude and the banks takes a while.
    std::mem::forget(project);
    Ok(())
}

fn show(arguments: &Arguments, project: &Project, outcome: &Outcome, elapsed: Duration, console: &Console) {
    let show = |path| console.show(&project.root, path);
    for (output, reason) in outcome.reasons.iter().filter(|_| arguments.explain) {
        let (file, reason) = (show(*output), reason.to_string());
        console.answer(&format!("{file}: {reason}"), &json!({"type": "explain", "file": file, "reason": reason}));
    }
    for (verb, paths) in [("wrote", &outcome.written), ("removed", &outcome.removed)] {
        for file in paths.iter().filter(|_| console.is_verbose).map(|path| show(*path)) {
            console.answer(&format!("{verb} {file}"), &json!({"type": verb, "file": file}));
        }
    }
    console.report(&project.root, &outcome.reports);
    for (step, time) in outcome.timings.iter().filter(|_| arguments.timings) {
        let line = format!("{:8.1} ms  {step}", time.as_secs_f64() * 1000.0);
        console.answer(&line, &json!({"type": "timing", "step": step, "seconds": time.as_secs_f64()}));
    }
    let tally = |tally: Tally| json!({"built": tally.built, "total": tally.total});
    let summary = json!({
        "type": "summary",
        "success": !outcome.failed,
        "scripts": tally(outcome.scripts),
        "banks": tally(outcome.banks),
        "written": outcome.written.len(),
        "removed": outcome.removed.len(),
        "seconds": elapsed.as_secs_f64(),
    });
    console.status(&format!("{}{} ({:.2} s)", summarise(outcome), console.tally(), elapsed.as_secs_f64()), &summary);
}

fn summarise(outcome: &Outcome) -> String {
    let parts = [(outcome.scripts, "script"), (outcome.banks, "bank")].into_iter().filter(|(tally, _)| tally.total > 0);
    let list = |each: fn(Tally, &str) -> String| {
        parts.clone().map(|(tally, noun)| each(tally, noun)).collect::<Vec<_>>().join(" and ")
    };
    if outcome.failed {
        return "Failed: no archive was written".into();
    }
    if outcome.scripts.built + outcome.banks.built + outcome.written.len() + outcome.removed.len() == 0 {
        return format!("Up to date: {}", list(|tally, noun| counted(tally.total, noun)));
    }
    let built = list(|tally, noun| match tally.built == tally.total {
        true => counted(tally.total, noun),
        false => format!("{} of {}", tally.built, counted(tally.total, noun)),
    });
    let removed =
        if outcome.removed.is_empty() { String::new() } else { format!(", removed {}", outcome.removed.len()) };
    format!("Built {built}, wrote {}{removed}", counted(outcome.written.len(), "file"))
}
