//! An incremental builder for the event scripts and text of the Generation 4 Pokémon
//! decompilations.
//!
//! Most of it is the `rotom-build` program. As a library it offers [`cargo`], to build a project
//! from a build script, and [`osb`], to read and write Open Spiral Bitcode.

#![warn(missing_docs)]

mod asm;
mod build;
mod bytecode;
pub mod cargo;
mod check;
mod cli;
mod commands;
mod convert;
mod decode;
mod decompile;
mod diagnostic;
mod dspre;
mod expr;
#[cfg(any(fuzzing, test))]
#[doc(hidden)]
pub mod fuzzing;
mod game;
mod headers;
mod init;
mod lint;
mod narc;
pub mod osb;
mod project;
mod rotom;
mod simulate;
mod source;
mod text;
mod verify;
mod watch;

#[doc(hidden)]
pub use cli::run_command_line;
