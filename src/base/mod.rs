//! What every other wing stands on: sources and spans, diagnostics, expressions, and the engines' facts.

pub(crate) mod diagnostic;
pub(crate) mod expr;
pub(crate) mod game;
pub(crate) mod source;
