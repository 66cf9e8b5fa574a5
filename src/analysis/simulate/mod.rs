//! Runs bytecode as the engine would.
//!
//! A [`Machine`] plays one script, and asks a [`Host`] for all that the script does not decide. A
//! [`world::Play`] goes on from script to script, with the Bag, the party and the maps around them.

mod buffers;
mod host;
mod interpreter;
#[cfg(test)]
mod locals;
mod machine;
mod memory;
mod mentions;
mod stop;
#[cfg(test)]
mod tests;
pub(crate) mod world;

pub(crate) use buffers::Buffers;
pub(crate) use host::{
    Access, BankRef, Choice, Entry, Event, FileNumber, Host, Menu, Message, Place, Question, ScriptFile, Subject,
};
pub(crate) use interpreter::Run;
pub(crate) use machine::Machine;
pub(crate) use memory::Changes;
pub(crate) use mentions::{Mention, is_beside_picture, mentions};
pub(crate) use stop::{Halt, Stop};
