//! Arguments, terminal output and the exit status. No other module prints.

mod arguments;
mod build;
mod build_watch;
mod check;
mod clean;
mod compile;
mod console;
mod context;
mod convert;
mod decompile;
mod fmt;
mod init;
mod lsp;
mod osb;
mod output;
mod panic;
mod preview;
mod progress;
mod query;
mod reference_json;
mod run;
mod slots;
mod test;
mod verify;
mod watch;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::base::diagnostic::{Code, Diagnostic};
use arguments::{Command, CommandLine};
use context::{Context, Stop};
use slots::Slots;

/// The whole of the `rotom-build` program.
pub fn run_command_line() -> ExitCode {
    panic::explain_panics();
    let CommandLine { command, build, common } = CommandLine::parse();
    let command = match command {
        None => Command::Build(build),
        Some(command) if build == build::Arguments::default() => command,
        Some(_) => CommandLine::command()
            .error(
                clap::error::ErrorKind::ArgumentConflict,
                "a build's options go after 'build', or stand with no command",
            )
            .exit(),
    };
    let slots = Slots::take(common.jobs);
    let outcome = Context::new(common).and_then(|context| {
        crate::workspace::build::with_threads(slots.threads(), || dispatch(command, &context)).map_err(|error| {
            let error = Diagnostic::new(Code::NoThreads, format!("Cannot start threads: {error}"));
            context.usage(error.help("ask for fewer with -j"))
        })??;
        if context.console.has_errors() { Err(Stop::Input) } else { Ok(()) }
    });
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(Stop::Input) => ExitCode::from(1),
        Err(Stop::Usage) => ExitCode::from(2),
    }
}

fn dispatch(command: Command, context: &Context) -> Result<(), Stop> {
    match command {
        Command::Build(arguments) => build::run(&arguments, context),
        Command::Verify => verify::run(context),
        Command::Check(arguments) => check::run(&arguments, context),
        Command::Refs { name } => query::refs(&name, context),
        Command::Find { text } => query::find(&text, context),
        Command::Free(arguments) => query::free(&arguments, context),
        Command::Describe { name } => query::describe(&name, context),
        Command::Init(arguments) => init::run(&arguments, context),
        Command::Clean => clean::run(context),
        Command::Compile(arguments) => compile::run(&arguments, context),
        Command::Decompile(arguments) => decompile::run(&arguments, context),
        Command::Convert(arguments) => convert::run(&arguments, context),
        Command::Run(arguments) => run::run(&arguments, context),
        Command::Test(arguments) => test::run(&arguments, context),
        Command::Osb(command) => osb::run(&command, context),
        Command::Preview(arguments) => preview::run(&arguments, context),
        Command::Fmt(arguments) => fmt::run(&arguments, context),
        Command::Lsp { .. } => lsp::run(context),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut CommandLine::command(), "rotom-build", &mut script);
            context.console.print(&String::from_utf8_lossy(&script));
            Ok(())
        }
    }
}
