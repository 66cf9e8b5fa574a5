//! Text that the engine shows by itself, with no script: names, descriptions and battle lines.

mod boxes;
mod lists;

pub(crate) use boxes::{OwnBox, WidestName};
pub(crate) use lists::{List, ListEntry};
