//! An author's questions about the game: who uses a name, where a text is, what is free, what a name means.

mod describe;
mod find;
mod free;
mod free_messages;
mod location;
mod names;
mod refs;
mod shown;

pub(crate) use describe::{Description, describe, describe_code};
pub(crate) use find::{as_read, find};
pub(crate) use free::{Free, free};
pub(crate) use free_messages::{drop_messages, free_messages};
pub(crate) use location::Location;
pub(crate) use refs::{References, Verb, refs};
