//! `rotom-build compile`.

use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;
use serde_json::json;

use super::output::{Outputs, Product};
use super::{Context, Stop};
use crate::base::diagnostic::{Code, Diagnostic, Report, counted};
use crate::base::source::{FilePath, Files};
use crate::workspace::build::{Detail, Disk, compile_files};
use crate::workspace::project::Language;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A .rotom, .s, .script, .json or .osb file, or a folder of them
    file: PathBuf,
    /// The binary to write; for a folder, the folder that gets STEM.bin for each
    #[arg(short, long = "output", value_name = "OUT")]
    output: PathBuf,
    /// A JSON command database, which a file outside a project needs
    #[arg(short, long)]
    database: Option<PathBuf>,
}

pub(super) fn run(arguments: &Arguments, context: &Context) -> Result<(), Stop> {
    let (project, input) = context.project_around(&arguments.file, arguments.database.as_deref())?;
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
        FilePath::from_disk(&project.root, &context.path(&arguments.output))
    } else {
        outputs.named(&arguments.output, context)?
    };

    let compiled = compile_files(&disk, &sources, Detail::Bytes);
    console.report(&project.root, &[project.warnings.as_slice(), &compiled.reports].concat());
    let is_denied = |reports: &[Report]| console.denies_warnings && !reports.is_empty();
    let good = compiled.wanted().filter(|script| !is_denied(&script.job.reports));
    let good: Vec<_> = good.filter_map(|script| Some((script.entry.source, script.job.bytes.as_ref()?))).collect();
    let write = |(source, bytes): &(FilePath, &Arc<[u8]>)| {
        outputs.write(if is_folder { output.join(&format!("{}.bin", source.stem())) } else { output }, bytes)
    };
    let written: Vec<_> = good.par_iter().map(write).collect();
    written.into_iter().try_for_each(|outcome| context.wrote(&project, outcome))?;
    let summary = json!({"type": "summary", "success": !console.has_errors(), "written": good.len()});
    console.status(&format!("Compiled {}{}", counted(good.len(), "script"), console.tally()), &summary);
    Ok(())
}
