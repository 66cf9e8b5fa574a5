//! The macro assembler, for `.s` files and for Rotom's calls into the tree's macros.
//!
//! [`Assembler`] is the door. Behind it the `Interpreter` follows includes, macros and conditionals,
//! and hands each operand to a `Unit`, which has the [`Symbols`], the `Emitter` and the `Problems`.

mod arguments;
mod armips;
mod assembler;
mod blame;
mod budget;
mod data;
mod definition;
mod dialect;
mod directive;
mod emitter;
mod environment;
mod interpreter;
mod problems;
mod recovery;
mod search;
mod stage;
mod substitution;
mod symbols;
mod unit;
mod uses;
mod values;

pub(crate) use arguments::{bind as bind_arguments, split as split_arguments};
pub(crate) use armips::{Mentions, Sections};
pub(crate) use assembler::{Argument, Assembler};
pub(crate) use definition::Macro;
pub(crate) use dialect::Dialect;
use directive::Assignment;
pub(crate) use directive::{Block, Directive, Test};
pub(crate) use environment::{Environment, Prelude, Settings};
pub(crate) use symbols::Symbols;
