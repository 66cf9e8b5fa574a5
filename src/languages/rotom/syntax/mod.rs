//! Rotom source text and its tree, in both directions.

mod directive;
mod expression;
mod lexer;
mod menu;
mod parser;
mod print;
#[cfg(test)]
pub(crate) mod random;
mod statement;
mod structure;
#[cfg(test)]
mod tests;
mod tree;

pub(crate) use directive::converted_from;
pub(crate) use lexer::is_name;
pub(crate) use parser::{MAX_NESTING, parse, parse_expression};
pub(crate) use print::print;
pub(crate) use tree::*;
