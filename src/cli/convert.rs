//! `rotom-build convert`.

use std::path::PathBuf;

use serde_json::json;

use super::{Context, Stop};
use crate::base::diagnostic::{Code, Diagnostic, Report, counted};
use crate::base::source::FilePath;
use crate::jobs::convert::{BASES, BadPath, Counts, Options, Outcome, Style, Target, convert};
use crate::jobs::decompile::replace_dspre_scripts;
use crate::jobs::init::lacks_hook;
use crate::workspace::build::{BACKUPS, Disk};
use crate::workspace::project::{Language, Project, ScriptEntry};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Scripts, or folders of them [default: every field script]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Check each conversion and list the files, but write nothing
    #[arg(long)]
    dry_run: bool,
    /// Leave compares and jumps as they are, with no if, while or match
    #[arg(long)]
    flat: bool,
    /// Write each message as a string in place of its name, with the same bytes
    #[arg(long)]
    inline_text: bool,
    /// Also move code into if, match and while; the behaviour is proved to stay, and the bytes do not
    #[arg(long, conflicts_with = "flat")]
    readable: bool,
    /// Leave the original beside the result; the .rotom is the one that is built
    #[arg(long)]
    keep: bool,
    /// Carry upstream's changes to kept originals over into their .rotom files
    #[arg(long, conflicts_with_all = ["keep", "to"])]
    merge: bool,
    /// The language to write; asm is the way back to the stock build
    #[arg(long, value_name = "LANGUAGE", default_value = "rotom")]
    to: Target,
    // As the reference Rotom compiler is called. It takes a DSPRE project's binaries, and not their text.
    #[arg(long, hide = true)]
    non_interactive: bool,
}

pub(super) fn run(arguments: &Arguments, context: &Context) -> Result<(), Stop> {
    let Arguments { dry_run, flat, readable, keep, merge, to, .. } = *arguments;
    let inline_text = arguments.inline_text || readable;
    let style = Style { flat, inline_text, readable };
    if to == Target::Asm && inline_text {
        let option = if readable { "--readable" } else { "--inline-text" };
        let error = Diagnostic::new(Code::InvalidInput, "Assembly cannot hold strings");
        return Err(context.usage(error.help(format!("leave out '{option}' or '--to asm'"))));
    }
    let around = arguments.paths.first().map(|path| context.project_around(path, None)).transpose()?;
    let around = around.map(|(project, _)| project).filter(|project| !project.is_single_file);
    let (project, console) = (around.map_or_else(|| context.project(), Ok)?, &context.console);
    let paths: Vec<_> =
        arguments.paths.iter().map(|path| FilePath::from_disk(&project.root, &context.path(path))).collect();
    let is_whole = paths.iter().all(|path| *path == FilePath::root()) && to == Target::Rotom && !keep && !merge;
    let has_binaries = project.field().settings.edited_elsewhere && project.config_file.is_some();
    if arguments.non_interactive && is_whole && has_binaries && !from_binaries(arguments, &project, context) {
        return Ok(());
    }
    let outcome = convert(&project, &Options { paths, to, dry_run, style, keep, merge });
    let outcome = outcome.map_err(|BadPath(error)| context.usage(error))?;
    console.report(&project.root, &[project.warnings.as_slice(), &outcome.reports].concat());

    if to == Target::Rotom && !merge && !outcome.converted.is_empty() && lacks_hook(&project) {
        let note =
            Diagnostic::new(Code::NotHookedIn, "This tree's own build is not hooked in yet, and cannot read Rotom");
        console.report(&project.root, &[Report::unplaced(&note.help("run 'rotom-build init'"))]);
    }

    let show = |path| console.show(&project.root, path);
    for script in outcome.converted.iter().filter(|_| dry_run || merge || console.is_verbose) {
        let (from, to) = (show(script.from), show(script.to));
        console.status(&format!("{from} -> {to}"), &json!({"type": "converted", "from": from, "to": to}));
    }
    for file in outcome.edited.iter().map(|path| show(*path)) {
        let verb = if dry_run { "would update" } else { "updated" };
        console.status(&format!("{verb} {file}"), &json!({"type": "updated", "file": file}));
    }
    summarise(arguments, &outcome, &project, context);
    Ok(())
}

fn summarise(arguments: &Arguments, outcome: &Outcome, project: &Project, context: &Context) {
    let Arguments { dry_run, readable, keep, merge, to, .. } = *arguments;
    let (console, inline_text) = (&context.console, arguments.inline_text || readable);
    let show = |path| console.show(&project.root, FilePath::new(path));
    let total = |count: fn(Counts) -> usize| outcome.converted.iter().map(|script| count(script.counts)).sum::<usize>();
    let (jumps, structured) = (total(|counts| counts.jumps), total(|counts| counts.structured));
    let (strings, names) = (total(|counts| counts.strings), total(|counts| counts.names));
    let scripts = counted(outcome.converted.len(), "script");
    let language = if to == Target::Asm { "assembly" } else { "Rotom" };
    let mut line = match (merge, dry_run) {
        (true, true) => format!("Would merge {scripts}"),
        (true, false) => format!("Merged {scripts}"),
        (false, true) => format!("Would convert {scripts} to {language}"),
        (false, false) => format!("Converted {scripts} to {language}"),
    } + &console.tally();
    let proved = total(|counts| counts.is_proved.into());
    if readable && !merge {
        line += &format!("; {proved} proved to behave as before");
    } else if jumps > 0 {
        line += &format!("; {structured} of {} structured", counted(jumps, "conditional jump"));
    }
    if strings + names > 0 {
        line += &format!("; {strings} of {} inlined", counted(strings + names, "message"));
    }
    if outcome.has_backups && !outcome.converted.is_empty() {
        line += &format!("; the originals are in {}", show(BACKUPS));
    }
    if (keep || merge) && to == Target::Rotom && !dry_run && !outcome.converted.is_empty() {
        line += &format!("; commit {} too, for the next merge", show(BASES));
    }
    let mut summary = json!({
        "type": "summary",
        "success": !console.has_errors(),
        "converted": outcome.converted.len(),
        "conditional_jumps": jumps,
        "structured_jumps": structured,
    });
    if inline_text {
        (summary["messages"], summary["inlined_messages"]) = (json!(strings + names), json!(strings));
    }
    if readable {
        summary["proved"] = json!(proved);
    }
    console.status(&line, &summary);
}

/// Tells whether a `.script` is left, which has no binary.
fn from_binaries(arguments: &Arguments, project: &Project, context: &Context) -> bool {
    let (disk, console, mut problems) = (Disk::new(project), &context.console, Vec::new());
    let replaced = replace_dspre_scripts(&disk, arguments.flat, arguments.dry_run, &mut problems);
    console.report(&project.root, &Report::all(&problems, &disk));
    for (from, to) in replaced.iter().filter(|_| arguments.dry_run || console.is_verbose) {
        let (from, to) = (console.show(&project.root, *from), console.show(&project.root, *to));
        console.status(&format!("{from} -> {to}"), &json!({"type": "converted", "from": from, "to": to}));
    }
    let (scripts, tally) = (counted(replaced.len(), "script"), console.tally());
    let line = match arguments.dry_run {
        true => format!("Would convert {scripts} from their binaries{tally}"),
        false => format!("Converted {scripts} from their binaries{tally}; the .script files are in {BACKUPS}"),
    };
    console.status(&line, &json!({"type": "summary", "success": !console.has_errors(), "converted": replaced.len()}));
    let is_left = |script: &ScriptEntry| script.language == Language::Dspre;
    !arguments.dry_run && !console.has_errors() && project.field().every_script(&Disk::new(project)).iter().any(is_left)
}
