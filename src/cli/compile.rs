//! `rotom-build compile`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde_json::json;

use super::output::{Outputs, Product};
use super::reference_json::{Document, Success};
use super::{Context, Stop, build};
use crate::base::diagnostic::{Code, Diagnostic, Report, counted};
use crate::base::source::{FilePath, Files};
use crate::workspace::build::{Detail, Disk, Outcome, compile_files};
use crate::workspace::model::Workspace;
use crate::workspace::project::Language;

// The hidden options are those of the reference Rotom compiler.
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("source").args(["file", "input"]))]
pub(super) struct Arguments {
    /// A .rotom, .s, .script, .json or .osb file, or a folder of them [default: build the project]
    #[arg(requires = "output")]
    file: Option<PathBuf>,
    /// The binary to write; for a folder, the folder that gets STEM.bin for each
    #[arg(short, long = "output", value_name = "OUT", requires = "source")]
    output: Option<PathBuf>,
    /// A JSON command database, which a file outside a project needs
    #[arg(short, long, requires = "source")]
    database: Option<PathBuf>,
    #[arg(short, long, hide = true)]
    input: Option<PathBuf>,
    #[arg(long, hide = true, requires = "source")]
    decomp_root: Option<PathBuf>,
    #[arg(long, hide = true)]
    json: bool,
    #[arg(long, hide = true)]
    force: bool,
}

pub(super) fn run(arguments: &Arguments, context: &Context) -> Result<(), Stop> {
    let mut document = Document { root: context.directory.clone(), successes: Vec::new() };
    let (outcome, reports) =
        context.console.collecting(|| match arguments.file.as_ref().or(arguments.input.as_ref()) {
            Some(file) => compile(file, arguments, context, &mut document),
            None => build_project(arguments.force, context, &mut document),
        });
    if !arguments.json {
        return outcome;
    }
    document.print(&reports, &context.console);
    outcome.map_err(|_| Stop::Input)
}

/// Its successes are the scripts that were compiled, and those whose warnings still stand.
fn build_project(force: bool, context: &Context, document: &mut Document) -> Result<(), Stop> {
    let (arguments, workspace) = (build::Arguments::default(), Workspace::new(context.project()?));
    let (pass, project) = (build::Pass::run(&arguments, &workspace, force, context), workspace.project());
    pass.finish(&arguments, project, context);
    let Outcome { failed, reasons, written, reports, .. } = &pass.outcome;
    let compiled = reasons.iter().map(|(output, _)| *output).filter(|_| !failed).chain(written.iter().copied());
    let news: FxHashSet<FilePath> = compiled.chain(reports.iter().filter_map(|report| report.file)).collect();
    let mut scripts = project.field().every_script(&Disk::new(project));
    scripts.retain(|script| {
        script.language != Language::Binary && (news.contains(&script.output) || news.contains(&script.source))
    });
    let successes = scripts.iter().map(|script| Success { input: script.source, output: script.output }).collect();
    *document = Document { root: project.root.clone(), successes };
    Ok(())
}

fn compile(file: &Path, arguments: &Arguments, context: &Context, document: &mut Document) -> Result<(), Stop> {
    let around = arguments.decomp_root.as_deref().unwrap_or(file);
    let (project, _) = context.project_around(around, arguments.database.as_deref())?;
    let input = FilePath::from_disk(&project.root, &context.path(file));
    document.root.clone_from(&project.root);
    let (disk, console) = (Disk::new(&project), &context.console);
    let is_folder = input.on_disk(&project.root).is_dir();
    let mut sources = if is_folder { disk.list(input).to_vec() } else { vec![input] };
    sources.retain(|path| Language::of(*path).is_some());
    if sources.is_empty() {
        let error = Diagnostic::new(Code::UnknownLanguage, format!("'{input}' is not a script, and holds none"));
        return Err(context.usage(error.help("a script's name ends in .rotom, .s, .script, .json or .osb")));
    }
    let outputs = Outputs::new(&project, Product::Binary, &[input]);
    let output = if is_folder {
        FilePath::from_disk(&project.root, &context.path(arguments.output.as_deref().unwrap_or(file)))
    } else {
        outputs.named(&arguments.output.clone().unwrap_or_else(|| file.with_extension("bin")), context)?
    };
    let output_of = |source: FilePath| if is_folder { output.join(&format!("{}.bin", source.stem())) } else { output };

    let compiled = compile_files(&disk, &sources, Detail::Bytes);
    console.report(&project.root, &[project.warnings.as_slice(), &compiled.reports].concat());
    let is_denied = |reports: &[Report]| console.denies_warnings && !reports.is_empty();
    let good = compiled.wanted().filter(|script| !is_denied(&script.job.reports));
    let good: Vec<_> = good.filter_map(|script| Some((script.entry.source, script.job.bytes.as_ref()?))).collect();
    let write = |(source, bytes): &(FilePath, &Arc<[u8]>)| outputs.write(output_of(*source), bytes);
    let written: Vec<_> = good.par_iter().map(write).collect();
    written.into_iter().try_for_each(|outcome| context.wrote(&project, outcome))?;
    document.successes.extend(good.iter().map(|&(input, _)| Success { input, output: output_of(input) }));
    let summary = json!({"type": "summary", "success": !console.has_errors(), "written": good.len()});
    console.status(&format!("Compiled {}{}", counted(good.len(), "script"), console.tally()), &summary);
    Ok(())
}
