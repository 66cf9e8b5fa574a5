//! From a source to bytes: the assembler, the commands, Rotom, Open Spiral Bitcode and DSPRE's scripts.

pub(crate) mod asm;
pub(crate) mod commands;
pub(crate) mod dspre;
pub mod osb;
pub(crate) mod rotom;
