//! `rotom-build decompile`.

use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde_json::json;

use super::banks::Banks;
use super::{Context, Stop};
use crate::analysis::decompile::{Decompiled, Form, Job, Names, with_blank_lines};
use crate::analysis::simulate::Message;
use crate::base::diagnostic::{Code, Diagnostic, Level, Report, counted};
use crate::base::source::{FilePath, Files, Source};
use crate::formats::narc;
use crate::languages::asm::Assembler;
use crate::languages::commands::Commands;
use crate::languages::osb;
use crate::languages::rotom::syntax::{parse, print};
use crate::workspace::build::{Disk, Staged, unwritable};
use crate::workspace::project::{Language, Project, ScriptEntry, Want};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A compiled script or an .osb file, a folder of them, or a NARC
    path: PathBuf,
    /// The source to write; for a folder or a NARC, the folder that gets one for each
    #[arg(short, long = "output", value_name = "OUT")]
    output: PathBuf,
    /// A JSON command database, which Diamond and a file outside a project need
    #[arg(short, long)]
    database: Option<PathBuf>,
    /// Keep compares and jumps as they are, with no if, while or match
    #[arg(long)]
    flat: bool,
    /// Replace sources that exist and differ
    #[arg(long)]
    force: bool,
}

struct Input {
    /// For a member of an archive, the archive's path and then its name.
    path: FilePath,
    name: &'static str,
    bytes: Arc<[u8]>,
}

impl Input {
    fn is_osb(&self) -> bool {
        Language::of(self.path) == Some(Language::Osb)
    }
}

pub(super) fn run(arguments: &Arguments, context: &Context) -> Result<(), Stop> {
    let (project, path) = project_for(arguments, context)?;
    let (disk, console) = (Disk::new(&project), &context.console);
    let report = |problems: &[Diagnostic]| console.report(&project.root, &Report::all(problems, &disk));
    console.report(&project.root, &project.warnings);
    let (inputs, are_many) = inputs(path, &disk).map_err(|error| context.fail(&project, error))?;
    let output = FilePath::from_disk(&project.root, &context.path(&arguments.output));
    let to_folder = are_many || output.on_disk(&project.root).is_dir();
    let is_input = [Some(path), project.settings.database.default_file, project.config_file].contains(&Some(output));
    let wanted = Language::of(output).filter(|_| !to_folder);
    if !to_folder && (is_input || wanted.is_some_and(|wanted| !matches!(wanted, Language::Rotom | Language::Json))) {
        let error = Diagnostic::new(Code::InvalidOutput, format!("'{output}' is no name for the decompiled source"));
        return Err(context.usage(error.help("give -o a name that ends in .rotom, or in .json for an init script")));
    }

    let commands = inputs.iter().any(|input| !input.is_osb()).then(|| project.commands(&disk)).transpose();
    let commands = commands.map_err(|problems| report(&problems)).map_err(|()| Stop::Input)?;
    let decompiler = commands
        .as_deref()
        .map(|commands| Decompiler::new(commands, &disk, wanted != Some(Language::Rotom), arguments.flat));
    let write = |input: &Input| {
        let Decompiled { text, form, warnings } = match &decompiler {
            Some(decompiler) if !input.is_osb() => decompiler.binary(input)?,
            _ => from_osb(input)?,
        };
        let extension = if form == Form::Json { "json" } else { "rotom" };
        if wanted == Some(Language::Json) && form != Form::Json {
            let error = Diagnostic::new(Code::InvalidOutput, "This cannot be written as an init script's JSON");
            return Err([warnings, vec![error.in_file(input.path).help("give -o a name that ends in .rotom")]].concat());
        }
        let target = if to_folder { output.join(&format!("{}.{extension}", input.name)) } else { output };
        if console.denies_warnings && warnings.iter().any(|warning| warning.level == Level::Warning) {
            return Err(warnings);
        }
        save(target, &text, arguments.force, &disk)?;
        Ok(warnings)
    };
    let outcomes: Vec<Result<Vec<Diagnostic>, Vec<Diagnostic>>> = inputs.par_iter().map(write).collect();
    let count = outcomes.iter().filter(|outcome| outcome.is_ok()).count();
    let mut problems: Vec<_> = outcomes.into_iter().flat_map(|(Ok(problems) | Err(problems))| problems).collect();
    osb::locate(&mut problems, &disk);
    problems.extend(database_reminder(arguments, context, &project, output).filter(|_| count > 0));
    report(&problems);
    let summary = json!({"type": "summary", "success": !console.has_errors(), "written": count});
    console.status(&format!("Decompiled {}{}", counted(count, "script"), console.tally()), &summary);
    Ok(())
}

/// A binary from elsewhere, with no database, is read with the commands of the project that we are in.
fn project_for(arguments: &Arguments, context: &Context) -> Result<(Project, FilePath), Stop> {
    let (mut project, _) = context.project_around(&arguments.path, arguments.database.as_deref())?;
    if project.is_single_file && arguments.database.is_none() {
        (project, _) = context.project_around(&context.directory, None)?;
    }
    let path = FilePath::from_disk(&project.root, &context.path(&arguments.path));
    Ok((project, path))
}

/// Also whether `path` is a collection.
fn inputs(path: FilePath, disk: &Disk) -> Result<(Vec<Input>, bool), Diagnostic> {
    let read = |path: FilePath| {
        let bytes = disk.bytes(path).map_err(|error| Diagnostic::unreadable(path, &error))?;
        Ok::<_, Diagnostic>(Input { path, name: path.stem(), bytes })
    };
    let invalid = |message: String, help| Diagnostic::new(Code::InvalidInput, message).help(help);
    if path.on_disk(&disk.project.root).is_dir() {
        let is_binary = |file: &FilePath| {
            let is_named_so = ["", "bin", "osb"].iter().any(|known| file.extension().eq_ignore_ascii_case(known));
            is_named_so && !file.name().starts_with('.') && file.on_disk(&disk.project.root).is_file()
        };
        let inputs = disk.list(path).iter().copied().filter(is_binary).map(read).collect::<Result<Vec<_>, _>>()?;
        let mut names = FxHashSet::default();
        return match inputs.iter().find(|input| !names.insert(input.name)) {
            Some(second) => {
                Err(invalid(format!("Two files in '{path}' are called '{}'", second.name), "decompile them one by one"))
            }
            None if inputs.is_empty() => Err(invalid(
                format!("'{path}' holds no compiled script"),
                "their names end in .bin or .osb, or have no extension",
            )),
            None => Ok((inputs, true)),
        };
    }
    if Language::of(path).is_some_and(|language| language != Language::Osb) {
        return Err(invalid(
            format!("'{path}' is a source, not a compiled script"),
            "turn a .s or .script into Rotom with 'rotom-build convert'",
        ));
    }
    let file = read(path)?;
    if !narc::is_archive(&file.bytes) {
        return Ok((vec![file], false));
    }
    let members = narc::unpack(path, &file.bytes)?;
    let scripts = disk.project.field().scripts(disk, &mut Vec::new());
    let is_ours = scripts.len() == members.len()
        && FxHashSet::from_iter(scripts.iter().map(|script| script.name)).len() == members.len();
    let digits = (members.len().saturating_sub(1)).to_string().len().max(4);
    let member = |(index, bytes): (usize, &[u8])| {
        let path = path.join(&if is_ours { scripts[index].name.to_owned() } else { format!("{index:0digits$}") });
        Input { path, name: path.name(), bytes: bytes.into() }
    };
    Ok((members.into_iter().enumerate().map(member).collect(), true))
}

struct Decompiler<'a> {
    commands: &'a Commands,
    disk: &'a Disk<'a>,
    names: Names,
    banks: Banks<'a>,
    allows_json: bool,
    is_flat: bool,
}

fn assembler<'a>(disk: &'a Disk<'a>) -> Assembler<'a> {
    let mut assembler = Assembler::new(&disk.project.field().environment, disk);
    assembler.include_prelude();
    assembler
}

impl<'a> Decompiler<'a> {
    fn new(commands: &'a Commands, disk: &'a Disk<'a>, allows_json: bool, is_flat: bool) -> Decompiler<'a> {
        let names = Names::new(&assembler(disk), commands, &FxHashSet::default());
        Decompiler { commands, disk, names, banks: Banks::new(disk), allows_json, is_flat }
    }

    fn binary(&self, input: &Input) -> Result<Decompiled, Diagnostic> {
        let Decompiler { commands, disk, ref names, ref banks, allows_json, is_flat } = *self;
        let (project, path, name) = (disk.project, input.path, input.name);
        let own_bank = project.maps.bank_of(name, disk);
        let text_of =
            |message: Message| banks.spelled(banks.name(message.shelf, |_| own_bank.clone()).ok()?, message.id).ok();
        let compile = |source: Source, form| {
            let language = if form == Form::Json { Language::Json } else { Language::Rotom };
            let entry = ScriptEntry { name, source: path, language, output: path, kept: None };
            project.compile(
                project.field(),
                &entry,
                &Want { text: Some(Arc::new(source)), maps_source: !is_flat, ..Want::default() },
                disk,
            )
        };
        Job {
            path,
            commands,
            names,
            assembler: assembler(disk),
            text_of: &text_of,
            compile: &compile,
            allows_json,
            is_flat,
        }
        .run(&input.bytes)
    }
}

fn from_osb(input: &Input) -> Result<Decompiled, Vec<Diagnostic>> {
    let text = print(&with_blank_lines(osb::parse(input.path, &input.bytes)?));
    // Another writer's records can nest in ways that no source can.
    if let Some(cause) = parse(&Source::new(input.path, text.as_bytes())).1.first() {
        let error =
            Diagnostic::new(Code::CannotDecompile, "These records cannot be written as Rotom").in_file(input.path);
        return Err(error.note(cause.message.clone()).help("list them with 'rotom-build osb dump'").into());
    }
    Ok(Decompiled { text, form: Form::Rotom, warnings: Vec::new() })
}

fn save(path: FilePath, text: &str, may_replace: bool, disk: &Disk) -> Result<(), Diagnostic> {
    let target = path.on_disk(&disk.project.root);
    let staged = match disk.text(path) {
        Ok(old) if old.text == text => return Ok(()),
        _ if !target.exists() => Staged::new(target, text.as_bytes()),
        _ if may_replace => Staged::source(&target, text.as_bytes()),
        _ => {
            let error = Diagnostic::new(Code::WouldOverwrite, "This file exists and differs, so it was left alone");
            return Err(error.in_file(path).help("pass --force to replace it"));
        }
    };
    staged.and_then(Staged::commit).map_err(|error| unwritable(path, &error))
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
