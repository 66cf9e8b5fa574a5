//! `rotom-build init`.

use serde_json::json;
use similar::TextDiff;

use super::console::{Console, Format};
use super::{Context, Stop};
use crate::base::diagnostic::{Code, Diagnostic, Report, counted};
use crate::jobs::init::{self, Change, System};
use crate::workspace::project::Project;

const EXAMPLES: &str = "\
Examples:
  rotom-build init --dry-run       show the edits as a diff
  rotom-build init                 make them; then build with 'make' as before
  rotom-build init --all-families  hook the battle and animation scripts too
  rotom-build init --undo          restore the build files";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Arguments {
    /// Print the edits as a diff, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Take the hook out again
    #[arg(long)]
    undo: bool,
    // These two are the reference Rotom compiler's. Nothing is ever asked here.
    #[arg(hide = true)]
    root: Option<std::path::PathBuf>,
    #[arg(long = "non-interactive", hide = true)]
    _non_interactive: bool,
}

pub(super) fn run(arguments: &Arguments, context: &Context) -> Result<(), Stop> {
    let project = arguments.root.as_ref().map_or_else(|| context.project(), |root| context.project_in(root))?;
    let console = &context.console;
    let mut proposal = if arguments.undo { init::undo(&project) } else { init::hook(&project) };
    let system = System::of(&project);
    if !arguments.undo && proposal.problems.is_empty() && proposal.build_errors.is_empty() {
        // DSPRE packs the archives itself, so there is nothing to miss.
        proposal.problems.extend(advice(system).filter(|_| !project.field().settings.edited_elsewhere));
    }
    if !arguments.dry_run {
        let warnings = init::apply(&project.root, &proposal.changes).map_err(|error| context.fail(&project, error))?;
        proposal.problems.extend(warnings);
    }
    proposal.changes.iter().for_each(|change| show(change, arguments.dry_run, &project, console));
    console.report(&project.root, &project.warnings);
    console.report(&project.root, &proposal.build_errors);
    console.report(&project.root, &proposal.problems.iter().map(Report::unplaced).collect::<Vec<_>>());
    for (place, text) in &proposal.to_paste {
        match console.format {
            Format::Json => console.json(&json!({"type": "paste", "place": place, "text": text})),
            _ => console.print(&format!("# ---- Paste into {place}:\n{text}\n")),
        }
    }
    let files = counted(proposal.changes.len(), "file");
    let line = match system {
        _ if console.has_errors() => format!("Failed{}", console.tally()),
        _ if arguments.dry_run => format!("Would change {files}"),
        _ if proposal.changes.is_empty() => "Nothing to change".into(),
        Some(system) if !arguments.undo => {
            format!("Hooked into {}: build as before, and commit the {files}", system.name())
        }
        _ => format!("Changed {files}"),
    };
    console.status(
        &line,
        &json!({"type": "summary", "success": !console.has_errors(), "changed": proposal.changes.len()}),
    );
    Ok(())
}

/// Why the tree's own build will not run us even so.
fn advice(system: Option<System>) -> Option<Diagnostic> {
    let program = format!("rotom-build{}", std::env::consts::EXE_SUFFIX);
    let path = std::env::var_os("PATH").unwrap_or_default();
    match system {
        None => Some(
            Diagnostic::new(Code::NothingToHook, "This project has no make or meson files of a decomp")
                .help("run rotom-build yourself, or from a makefile as Makefile.example does"),
        ),
        Some(_) if std::env::split_paths(&path).any(|folder| folder.join(&program).is_file()) => None,
        Some(system) => Some(
            Diagnostic::new(Code::NotOnPath, "rotom-build is not on the PATH")
                .help(format!("put it there, or {} will keep to the tree's own rules", system.name())),
        ),
    }
}

fn show(change: &Change, is_dry_run: bool, project: &Project, console: &Console) {
    let file = console.show(&project.root, change.path);
    let verb = if change.new.is_some() { "wrote" } else { "removed" };
    if !is_dry_run {
        return console.status(&format!("{verb} {file}"), &json!({"type": verb, "file": file}));
    }
    let name =
        |text: &Option<String>, side| text.as_ref().map_or("/dev/null".into(), |_| format!("{side}/{}", change.path));
    let diff =
        TextDiff::from_lines(change.old.as_deref().unwrap_or_default(), change.new.as_deref().unwrap_or_default());
    let diff = diff.unified_diff().header(&name(&change.old, "a"), &name(&change.new, "b")).to_string();
    match console.format {
        Format::Json => console.json(&json!({"type": "diff", "file": file, "diff": diff})),
        _ => console.print(&diff),
    }
}
