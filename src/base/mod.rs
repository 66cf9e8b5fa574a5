//! What every other wing stands on: sources and spans, diagnostics, expressions, the engines' facts, effects and flow graphs.

pub(crate) mod diagnostic;
pub(crate) mod effect;
pub(crate) mod expr;
pub(crate) mod flow;
pub(crate) mod game;
pub(crate) mod source;
