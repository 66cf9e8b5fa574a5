//! An incremental builder for the event scripts and text of the Generation 4 Pokémon
//! decompilations.
//!
//! Most of it is the `rotom-build` program. As a library it offers [`cargo`], to build a project
//! from a build script, and [`osb`], to read and write Open Spiral Bitcode.

#![warn(missing_docs)]

mod analysis;
mod base;
mod cli;
mod formats;
#[cfg(any(fuzzing, test))]
#[doc(hidden)]
pub mod fuzzing;
mod jobs;
mod languages;
mod lsp;
mod workspace;

#[doc(hidden)]
pub use cli::run_command_line;
pub use jobs::cargo;
pub use languages::osb;
