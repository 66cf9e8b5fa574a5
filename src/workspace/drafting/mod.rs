//! New versions of a script, which `convert` and `decompile` try out and prove before anything is written.

mod drafts;
mod inline_text;
mod readable;

pub(crate) use drafts::{Draft, Drafts};
pub(crate) use inline_text::{Ids, Inlined, inline_text};
pub(crate) use readable::{Original, Readable, with_defined};
