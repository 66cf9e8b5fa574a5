//! The C preprocessor, and the constants that headers declare.

mod conditions;
mod declaration;
mod define;
mod enums;
mod expand;
mod frozen;
mod lexer;
mod preprocessor;
mod table;

pub(crate) use conditions::Conditions;
pub(crate) use declaration::Declaration;
pub(crate) use frozen::Frozen;
pub(crate) use lexer::{Lexer, punctuation, relex, tokens_of};
pub(crate) use preprocessor::{Event, OpenFile, Preprocessor, Snapshot};
pub(crate) use table::Table;
