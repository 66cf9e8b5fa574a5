//! The macro assembler, for `.s` files and for Rotom's calls into the tree's macros.

mod arguments;
mod assembler;
mod blame;
mod conditionals;
mod data;
mod definition;
mod environment;
mod expansion;
mod reading;
mod statement;
mod uses;
mod values;

pub(crate) use arguments::{bind as bind_arguments, split as split_arguments};
pub(crate) use assembler::{Argument, Assembler};
pub(crate) use definition::Macro;
pub(crate) use environment::{Dialect, Environment, Prelude, Settings};
