//! `rotom-build build`.

use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::json;

use super::build_watch::BuildWatch;
use super::console::{Console, Format};
use super::output::{Outputs, Product};
use super::progress::with_bar;
use super::slots::make_only_pretends;
use super::{Context, Stop, watch};
use crate::base::diagnostic::{Code, Diagnostic, counted};
use crate::base::source::FilePath;
use crate::workspace::build::{Options, Outcome, Part, Tally};
use crate::workspace::model::Workspace;
use crate::workspace::project::Project;

pub(super) const EXAMPLES: &str = "\
Examples:
  rotom-build build --explain                  say why each file was stale
  rotom-build build --watch --exec make        repack the ROM on every save
  rotom-build build --only text --out-dir out --depfile out/text.d";

#[derive(clap::Args, Default, PartialEq)]
pub(super) struct Arguments {
    /// Build again on every save, until Ctrl-C
    #[arg(long)]
    watch: bool,
    /// As --watch, by looking at the files, for mounts that send no events
    #[arg(long)]
    pub poll: bool,
    /// Run CMD in a shell after each good build that changed something
    #[arg(long, value_name = "CMD")]
    exec: Option<String>,
    /// Build everything again; an output whose bytes are the same is still not touched
    #[arg(long)]
    pub force: bool,
    /// Say why each file was built
    #[arg(long)]
    explain: bool,
    /// Say how long each step took
    #[arg(long)]
    timings: bool,
    /// Write only the scripts, or only the text
    #[arg(long, value_name = "PART")]
    only: Option<Part>,
    /// Build this family of scripts too; with '--only scripts', build no other
    #[arg(long = "family", value_name = "NAME")]
    families: Vec<String>,
    /// List what was read in FILE, for make or ninja
    #[arg(long, value_name = "FILE")]
    depfile: Option<PathBuf>,
}

impl Arguments {
    fn watches(&self) -> bool {
        self.watch || self.poll
    }

    /// The project, with the families that were asked for.
    pub fn project(&self, context: &Context) -> Result<Project, Stop> {
        let mut project = context.project()?;
        let known: Vec<_> = project.families.iter().map(|family| family.name.as_str()).collect();
        if let Some(name) = self.families.iter().find(|name| !known.contains(&name.as_str())) {
            let error = Diagnostic::new(Code::NoSuchFamily, format!("There is no family of scripts called '{name}'"));
            return Err(context.usage(error.help(format!("use one of: {}", known.join(", ")))));
        }
        let keeps_others = self.families.is_empty() || self.only != Some(Part::Scripts);
        for family in &mut project.families {
            family.settings.enabled = family.settings.enabled && keeps_others || self.families.contains(&family.name);
        }
        Ok(project)
    }
}

pub(super) fn run(arguments: &Arguments, context: &Context) -> Result<(), Stop> {
    let started = Instant::now();
    let project = arguments.project(context)?;
    if let Some(depfile) = &arguments.depfile {
        Outputs::new(&project, Product::Depfile, &[]).named(depfile, context)?;
    }
    if make_only_pretends() {
        let line = "Built nothing, since make was given -n, -q or -t";
        context.console.status(line, &json!({"type": "summary", "success": true, "written": 0, "removed": 0}));
        return Ok(());
    }
    let workspace = Workspace::new(project);
    if arguments.watches() {
        return watch::run(&mut BuildWatch::new(arguments), workspace, arguments.poll, context);
    }
    let pass = Pass { started, ..Pass::run(arguments, &workspace, arguments.force, context) };
    pass.finish(arguments, workspace.project(), context);
    pass.run_exec(arguments, workspace.project(), context);
    // The process is about to end, and freeing the prelude and the banks takes a while.
    std::mem::forget(workspace);
    Ok(())
}

/// One build, of which a watch makes many.
pub(super) struct Pass {
    pub outcome: Outcome,
    started: Instant,
}

impl Pass {
    pub fn run(arguments: &Arguments, workspace: &Workspace, force: bool, context: &Context) -> Pass {
        let project = workspace.project();
        let (started, deny_warnings) = (Instant::now(), context.console.denies_warnings);
        let lists_inputs = arguments.watches() || arguments.depfile.is_some();
        let options =
            Options { only: arguments.only, force, deny_warnings, lists_inputs, is_last: !arguments.watches() };
        let mut outcome = with_bar(&context.console, |progress| workspace.build(&options, progress));
        if arguments.only == Some(Part::Text) && !outcome.failed {
            // Scripts were compiled only for their literals, and the other half gives their warnings.
            outcome.reports.retain(|report| report.file.is_none_or(|file| project.field().script_at(file).is_none()));
        }
        Pass { outcome, started }
    }

    pub fn has_changed(&self) -> bool {
        !self.outcome.written.is_empty() || !self.outcome.removed.is_empty()
    }

    /// Writes the depfile, and says how it went.
    pub fn finish(&self, arguments: &Arguments, project: &Project, context: &Context) {
        if let Some(file) = arguments.depfile.as_ref().map(|file| context.path(file)) {
            let text = self.outcome.depfile(project, &context.origin);
            let path = FilePath::from_disk(&project.root, &file);
            // An error has been reported, and the rest is still worth saying.
            _ = context.wrote(project, Outputs::new(project, Product::Depfile, &[]).write(path, text.as_bytes()));
        }
        show(arguments, project, &self.outcome, self.started.elapsed(), &context.console);
    }

    pub fn run_exec(&self, arguments: &Arguments, project: &Project, context: &Context) {
        if let Some(line) = arguments.exec.as_ref().filter(|_| !self.outcome.failed && self.has_changed())
            && let Err(cause) = execute(line, context)
        {
            context.fail(project, Diagnostic::new(Code::ExecFailed, format!("The command of --exec failed: {cause}")));
        }
    }
}

fn execute(line: &str, context: &Context) -> Result<(), String> {
    let mut command = shell(line);
    if context.console.format == Format::Json {
        command.stdout(std::io::stderr());
    }
    let status = command.current_dir(&context.directory).status().map_err(|error| error.to_string())?;
    if status.success() { Ok(()) } else { Err(status.to_string()) }
}

#[cfg(not(windows))]
fn shell(line: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", line]);
    command
}

#[cfg(windows)]
fn shell(line: &str) -> Command {
    use std::os::windows::process::CommandExt;
    let mut command = Command::new("cmd");
    command.args(["/S", "/C"]).raw_arg(format!("\"{line}\""));
    command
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
