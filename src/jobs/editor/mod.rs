//! What an editor asks about a file. Places are spans, and nothing here knows a protocol.

mod actions;
mod completion;
mod cursor;
mod diagnostics;
mod document;
mod highlight;
mod hover;
mod libraries;
mod messages;
mod navigation;
mod outline;
mod rename;
mod scope;
mod signature;
mod snippets;
mod steps;
mod tokens;

pub(crate) use actions::{can_convert, fixes};
pub(crate) use completion::{Completion, CompletionKind, complete};
pub(crate) use diagnostics::diagnostics;
pub(crate) use document::Document;
pub(crate) use highlight::{Highlight, highlights};
pub(crate) use hover::hover;
pub(crate) use messages::message_hints;
pub(crate) use navigation::{definitions, references};
pub(crate) use outline::{Item, ItemKind, folds, outline, search};
pub(crate) use rename::{renamable, rename};
pub(crate) use signature::signature;
