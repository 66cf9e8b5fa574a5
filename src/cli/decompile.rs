//! `rotom-build decompile`.

use std::path::PathBuf;

use rayon::prelude::*;
use serde_json::json;

use super::output::{Outputs, Product};
use super::{Context, Stop};
use crate::analysis::decompile::{Decompiled, Form};
use crate::base::diagnostic::{Code, Diagnostic, Level, Report, counted};
use crate::base::source::FilePath;
use crate::jobs::decompile::{Choice, Decompiler, Input, Style, inputs, without_source};
use crate::languages::osb;
use crate::workspace::build::Disk;
use crate::workspace::model::{View, Workspace};
use crate::workspace::project::{Language, Pattern, Project};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("what").args(["path", "input", "map", "script"]))]
pub(super) struct Arguments {
    /// A compiled script or an .osb file, a folder of them, or a NARC [default: each script that has no source]
    #[arg(requires = "output")]
    path: Option<PathBuf>,
    /// In a project with an unpacked ROM: the script of this map, such as MAP_R29
    #[arg(long)]
    map: Option<String>,
    /// In a project with an unpacked ROM: the script with this number
    #[arg(long, value_name = "NUMBER")]
    script: Option<u16>,
    // As the reference Rotom compiler takes the path. It replaces the output, of which a copy is kept.
    #[arg(short, long, hide = true)]
    input: Option<PathBuf>,
    /// The source to write; for a folder or a NARC, the folder that gets one for each
    #[arg(short, long = "output", value_name = "OUT")]
    output: Option<PathBuf>,
    /// A JSON command database, which Diamond and a file outside a project need
    #[arg(short, long)]
    database: Option<PathBuf>,
    /// Keep compares and jumps as they are, with no if, while or match
    #[arg(long)]
    flat: bool,
    /// Move code into if, match and while, and write messages as strings; the behaviour stays and the bytes do not
    #[arg(long, conflicts_with = "flat")]
    readable: bool,
    /// Replace sources that exist and differ
    #[arg(long)]
    force: bool,
}

pub(super) fn run(arguments: &Arguments, context: &Context) -> Result<(), Stop> {
    let (project, path) = project_for(arguments, context)?;
    let workspace = Workspace::new(project);
    let (view, console) = (workspace.view(), &context.console);
    let View { project, ref disk, .. } = view;
    let report = |problems: &[Diagnostic]| console.report(&project.root, &Report::all(problems, disk));
    console.report(&project.root, &project.warnings);
    let choice = arguments.map.as_deref().map(Choice::OfMap).or(arguments.script.map(Choice::Number));
    let found = match path {
        Some(path) => inputs(path, disk),
        None => without_source(choice.unwrap_or(Choice::All), disk).map(|inputs| (inputs, choice.is_none())),
    };
    let (inputs, are_many) = found.map_err(|error| context.fail(project, error))?;
    let output = match (&arguments.output, path) {
        (Some(output), _) => FilePath::from_disk(&project.root, &context.path(output)),
        (None, Some(path)) if path.on_disk(&project.root).is_dir() => path,
        (None, Some(path)) => path.parent(),
        (None, None) => project.field().settings.sources.first().map_or_else(FilePath::root, Pattern::folder),
    };
    let to_folder = are_many || arguments.output.is_none() || output.on_disk(&project.root).is_dir();
    let wanted = Language::of(output).filter(|_| !to_folder);
    let may_replace = arguments.force || arguments.input.is_some();
    let outputs = Outputs::new(project, Product::Source { may_replace }, path.as_slice());
    if let Some(output) = arguments.output.as_ref().filter(|_| !to_folder) {
        outputs.named(output, context)?;
    }

    let style = if arguments.readable { Style::Readable } else { Style::exact(arguments.flat) };
    let decompiler = Decompiler::new(&inputs, disk, wanted != Some(Language::Rotom), style);
    let decompiler = decompiler.map_err(|problems| report(&problems)).map_err(|()| Stop::Input)?;
    let write = |input: &Input| {
        let Decompiled { text, form, warnings } = decompiler.source_of(input)?;
        let extension = if form == Form::Json { "json" } else { "rotom" };
        if wanted == Some(Language::Json) && form != Form::Json {
            let error = Diagnostic::new(Code::InvalidOutput, "This cannot be written as an init script's JSON");
            return Err([warnings, vec![error.in_file(input.path).help("give -o a name that ends in .rotom")]].concat());
        }
        let target = if to_folder { output.join(&format!("{}.{extension}", input.name)) } else { output };
        if console.denies_warnings && warnings.iter().any(|warning| warning.level == Level::Warning) {
            return Err(warnings);
        }
        Ok(warnings.into_iter().chain(outputs.write(target, text.as_bytes())?).collect())
    };
    let outcomes: Vec<Result<Vec<Diagnostic>, Vec<Diagnostic>>> = inputs.par_iter().map(write).collect();
    let count = outcomes.iter().filter(|outcome| outcome.is_ok()).count();
    let mut problems: Vec<_> = outcomes.into_iter().flat_map(|(Ok(problems) | Err(problems))| problems).collect();
    osb::locate(&mut problems, disk);
    problems.extend(database_reminder(arguments, context, project, output).filter(|_| count > 0));
    report(&problems);
    let summary = json!({"type": "summary", "success": !console.has_errors(), "written": count});
    let place = if path.is_none() { format!(" into {}", console.show(&project.root, output)) } else { String::new() };
    console.status(&format!("Decompiled {}{place}{}", counted(count, "script"), console.tally()), &summary);
    Ok(())
}

/// A binary from elsewhere, with no database, is read with the commands of the project that we are in.
fn project_for(arguments: &Arguments, context: &Context) -> Result<(Project, Option<FilePath>), Stop> {
    let Some(path) = arguments.path.as_ref().or(arguments.input.as_ref()) else {
        let (project, _) = context.project_around(&context.directory, arguments.database.as_deref())?;
        return Ok((if project.is_single_file { context.project()? } else { project }, None));
    };
    let (mut project, _) = context.project_around(path, arguments.database.as_deref())?;
    if project.is_single_file && arguments.database.is_none() {
        (project, _) = context.project_around(&context.directory, None)?;
    }
    let path = FilePath::from_disk(&project.root, &context.path(path));
    Ok((project, Some(path)))
}

/// A build has no `-d`, so sources that were written into the project need the setting.
fn database_reminder(
    arguments: &Arguments,
    context: &Context,
    project: &Project,
    output: FilePath,
) -> Option<Diagnostic> {
    let given = project.settings.database.default_file.filter(|_| arguments.database.is_some())?;
    project.field().settings.sources.iter().find(|sources| [output, output.parent()].contains(&sources.folder()))?;
    let plain = Project::find(&project.root, &context.overrides).ok()??;
    plain.commands(&Disk::new(&plain)).err()?;
    let note = Diagnostic::new(Code::DatabaseNotConfigured, "Building these sources needs the database too");
    Some(note.help(format!("add this to rotom.toml, under [database]: default_file = {}", json!(given))))
}
