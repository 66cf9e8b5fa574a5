//! `rotom-build osb`.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::console::Format;
use super::output::{Outputs, Product};
use super::{Context, Stop};
use crate::base::diagnostic::{Code, Diagnostic, Report, has_errors};
use crate::base::source::{FilePath, Files};
use crate::languages::osb;
use crate::languages::rotom::syntax;
use crate::workspace::build::Disk;
use crate::workspace::project::{Language, Project};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Store a Rotom script as Open Spiral Bitcode
    Encode {
        /// A .rotom file
        file: PathBuf,
        /// The .osb file to write
        #[arg(short, long = "output", value_name = "OUT")]
        output: PathBuf,
    },
    /// List the records of any OSB file; as JSON with --message-format json
    Dump {
        /// An .osb file
        file: PathBuf,
    },
}

pub(super) fn run(command: &Command, context: &Context) -> Result<(), Stop> {
    let (Command::Encode { file, .. } | Command::Dump { file }) = command;
    let (project, input) = context.project_around(file, None)?;
    match command {
        Command::Encode { output, .. } => encode(input, output, &project, context),
        Command::Dump { .. } => dump(input, &project, context),
    }
}

fn encode(input: FilePath, output: &Path, project: &Project, context: &Context) -> Result<(), Stop> {
    if Language::of(input).is_some_and(|language| language != Language::Rotom) {
        let error = Diagnostic::new(Code::UnknownLanguage, format!("'{input}' is not Rotom"));
        return Err(context.usage(error.help("make Rotom of it first, with 'rotom-build convert' or 'decompile'")));
    }
    let outputs = Outputs::new(project, Product::Osb, &[input]);
    let output = outputs.named(output, context)?;
    let source = Disk::new(project).text(input);
    let source = source.map_err(|error| context.fail(project, Diagnostic::unreadable(input, &error)))?;
    let refuse = |errors: &[Diagnostic]| {
        context.console.report(&project.root, &Vec::from_iter(errors.iter().map(|it| Report::in_source(it, &source))));
        Stop::Input
    };
    let (script, errors) = syntax::parse(&source);
    if has_errors(&errors) {
        return Err(refuse(&errors));
    }
    let bytes = osb::encode(&script, &source).map_err(|error| refuse(&[error]))?;
    context.wrote(project, outputs.write(output, &bytes))?;
    let line = format!("Wrote {}", context.console.show(&project.root, output));
    context.console.status(&line, &json!({"type": "summary", "success": true, "written": 1}));
    Ok(())
}

fn dump(input: FilePath, project: &Project, context: &Context) -> Result<(), Stop> {
    let records = (Disk::new(project).bytes(input).map_err(|error| Diagnostic::unreadable(input, &error)))
        .and_then(|bytes| osb::read(&bytes).map_err(|error| error.in_file(input)))
        .map_err(|error| context.fail(project, error))?;
    let line = |record| serde_json::to_string(record).expect("plain data serialises") + "\n";
    context.console.print(&match context.console.format {
        Format::Json => records.iter().map(line).collect(),
        _ => osb::listing(&records),
    });
    Ok(())
}
