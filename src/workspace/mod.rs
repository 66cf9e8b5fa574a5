//! A project as a whole: its settings, its maps and banks, and building it.

pub(crate) mod build;
pub(crate) mod drafting;
pub(crate) mod filesystem;
pub(crate) mod index;
pub(crate) mod model;
pub(crate) mod project;
