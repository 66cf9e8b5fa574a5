//! Bytes to instructions and a flow graph.

mod action;
mod fault;
mod init;
mod instruction;
mod script;
mod table;
#[cfg(test)]
mod tests;

pub(crate) use action::{Action, Step};
pub(crate) use fault::{Fault, Problem};
pub(crate) use init::{InitScript, Trigger};
pub(crate) use instruction::{Flow, Instruction};
pub(crate) use script::Script;
pub(crate) use table::Table;

use crate::bytecode::{Offset, Width};

fn read(bytes: &[u8], at: usize, width: Width) -> Option<u32> {
    width.read(bytes.get(at..)?)
}

fn read_u16(bytes: &[u8], at: usize) -> Option<u16> {
    read(bytes, at, Width::U16).map(|value| value as u16)
}

/// Where a distance that is stored just before `end` leads. Before the file's start, that is an
/// offset far past its end.
fn destination(end: usize, distance: u32) -> Offset {
    Offset(Offset::new(end).0.wrapping_add(distance))
}
