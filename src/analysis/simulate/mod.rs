//! Runs bytecode as the engine would, and asks a [`Host`] for all that the script does not decide.

mod host;
#[cfg(test)]
mod locals;
mod machine;
mod memory;
mod mentions;
#[cfg(test)]
mod tests;

pub(crate) use host::{BankRef, Choice, Entry, Event, Host, Menu, Message, Place, Question, ScriptFile};
pub(crate) use machine::{Halt, Machine, Stop};
pub(crate) use memory::Changes;
pub(crate) use mentions::{Mention, is_beside_picture, mentions};
