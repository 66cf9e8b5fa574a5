//! Rotom source text and its trees.
//!
//! The parser builds a [`SyntaxTree`], which holds every byte. The simpler tree of [`Statement`]s is derived
//! from it. That one is what the compiler reads, what other formats are turned into, and what [`print`] prints.

mod conditional;
mod declaration;
mod derive;
mod directive;
mod expression;
mod format;
mod lexer;
mod lossless;
mod menu;
mod parser;
mod print;
#[cfg(test)]
pub(crate) mod random;
mod statement;
mod steps;
mod strings;
mod structure;
#[cfg(test)]
mod tests;
mod tree;

pub(crate) use directive::converted_from;
pub(crate) use format::format;
pub(crate) use lexer::is_name;
pub(crate) use lossless::{Node, NodeKind, SyntaxTree};
pub(crate) use parser::{MAX_NESTING, parse, parse_detached, parse_expression, parse_lossless};
pub(crate) use print::print;
pub(crate) use steps::OBSERVATIONS;
pub(crate) use strings::{LINE_WIDTH, break_long_strings, lines_of_string};
pub(crate) use tree::*;
