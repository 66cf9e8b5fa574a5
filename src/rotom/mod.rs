//! The Rotom language.

pub(crate) mod syntax;
