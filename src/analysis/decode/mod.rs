//! Bytes to instructions and a flow graph.

mod action;
mod fault;
mod instruction;
mod script;
mod table;
#[cfg(test)]
mod tests;

pub(crate) use action::{Action, Step};
pub(crate) use fault::{Fault, Problem};
pub(crate) use instruction::{Flow, Instruction, Stored};
pub(crate) use script::Script;
pub(crate) use table::Table;

use crate::formats::bytecode::{destination, read, read_u16};
