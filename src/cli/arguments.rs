//! The command line's shape. Each subcommand's own arguments are in its file.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, ColorChoice, Parser, Subcommand};

use super::console::Format;
use super::{build, check, compile, convert, decompile, fmt, init, osb, preview, query, run, test};

const EXAMPLES: &str = "\
Examples:
  rotom-build                      build what is stale, in the decomp around this folder
  rotom-build --watch              and again on every save
  rotom-build init                 hook into the tree's make or meson
  rotom-build convert PATH.s       turn a script into Rotom, byte for byte
  rotom-build check                find bugs without booting the game
  rotom-build verify               compare with the retail game's hashes

Exit status: 0 success, 1 errors in the input or a mismatch, 2 bad usage or configuration.";

/// Builds the event scripts and text of Pokémon Diamond, Platinum and HeartGold decomps.
#[derive(Parser)]
#[command(name = "rotom-build", version, after_help = EXAMPLES)]
pub(super) struct CommandLine {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub build: build::Arguments,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Build what is stale (the default)
    #[command(after_help = build::EXAMPLES)]
    Build(build::Arguments),
    /// Build in memory and compare with the tree's own SHA-1 lists
    Verify,
    /// Compile, and look for bugs that would show only in the game
    #[command(after_help = check::EXAMPLES)]
    Check(check::Arguments),
    /// List who sets, clears, tests, calls or shows something: scripts, events and C
    Refs {
        /// A flag, variable, message, label, command or constant, or the number of a flag or variable
        name: String,
    },
    /// Look for dialogue, across line breaks, and list the scripts that show it
    Find {
        /// Some of its words, in any case
        #[arg(required = true)]
        text: Vec<String>,
    },
    /// List the flags, variables or messages that nothing uses
    Free(query::FreeArguments),
    /// Explain a command, a constant, a message or a diagnostic's code
    Describe { name: String },
    /// Write rotom.toml, and hook into the tree's make or meson
    Init(init::Arguments),
    /// Remove what builds wrote, and nothing else
    Clean,
    /// Compile one script, or a folder of them
    Compile(compile::Arguments),
    /// Turn compiled scripts into Rotom that compiles to the same bytes
    Decompile(decompile::Arguments),
    /// Turn .s or DSPRE .script files into Rotom or back, in place and byte for byte
    Convert(convert::Arguments),
    /// Play a script in the terminal
    Run(run::Arguments),
    /// Play the tests in rotom-tests/, and search quests for dead ends
    #[command(after_help = test::EXAMPLES)]
    Test(test::Arguments),
    /// Show the messages of a script or a bank as the game's pages
    Preview(preview::Arguments),
    /// Write or read Open Spiral Bitcode
    #[command(subcommand)]
    Osb(osb::Command),
    /// Lay out Rotom files in the one style
    Fmt(fmt::Arguments),
    /// Serve an editor, on standard input and output
    Lsp {
        /// Some editors pass this, and it is the only way there is
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
#[command(next_help_heading = "Options of every command")]
pub(super) struct Common {
    /// Run as if started in DIR
    #[arg(short = 'C', global = true, value_name = "DIR")]
    pub directory: Option<PathBuf>,
    /// Use N threads [default: one for each core, or as many as make allows]
    #[arg(short, long, global = true, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Define a name for the headers and scripts
    #[arg(short = 'D', global = true, value_name = "NAME[=VALUE]", value_parser = define)]
    pub defines: Vec<String>,
    /// Include the battle, animation and other script families
    #[arg(long, global = true)]
    pub all_families: bool,
    /// The build folder: outputs go here, and generated inputs are found here
    #[arg(long, global = true, value_name = "DIR")]
    pub out_dir: Option<PathBuf>,
    /// Print only errors and warnings
    #[arg(short, long, global = true, conflicts_with = "verbose")]
    pub quiet: bool,
    /// Name each file that is written or removed
    #[arg(short, long, global = true)]
    pub verbose: bool,
    /// When to use colour; NO_COLOR is honoured
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    pub color: ColorChoice,
    /// Treat warnings as errors
    #[arg(long, global = true)]
    pub deny_warnings: bool,
    /// The form of diagnostics
    #[arg(long, global = true, value_name = "FORMAT", default_value = "human")]
    pub message_format: Format,
}

fn define(text: &str) -> Result<String, &'static str> {
    let name = text.split(['=', '(']).next().unwrap_or_default();
    let is_valid = crate::base::source::is_identifier(name) && !text.contains('\n');
    is_valid.then(|| text.to_owned()).ok_or("write NAME or NAME=VALUE, with letters, digits and '_' in the name")
}
