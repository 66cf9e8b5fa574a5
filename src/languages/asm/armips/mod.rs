//! The dialect of armips, which hg-engine writes its field scripts and animations in.
//!
//! It has no C preprocessor, ignores the case of every name, and lets a source name the files that it
//! writes. So it has a reader of its own, over the same symbols and emitter as the other dialects.

mod definition;
mod directive;
mod functions;
mod lexer;
mod names;
mod passes;
mod reader;
mod sections;

pub(super) use names::{Spelling, uses_in};
pub(super) use passes::assemble;
pub(super) use reader::{Reader, State};
pub(crate) use sections::{Mentions, Sections};
