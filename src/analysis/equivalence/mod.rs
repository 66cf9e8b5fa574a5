//! Proves that two versions of a compiled script behave alike, however their code is laid out.
//!
//! Both versions run side by side on unknown values, from every slot. Jumps, calls, tests, assignments and the
//! buffer commands of placeholders are *silent*: each version takes them alone. Every other command is *visible*, and
//! both have to reach the same one, with the same operand values and text, and with the same saved variables and flags.
//! Local variables and text buffers may differ for as long as nothing reads the difference.
//!
//! The proof trusts the facts about each command, such as which operands it writes. Where there are none, everything
//! has to be equal. A script that cannot be proved may still behave alike.

mod code;
mod knowledge;
mod messages;
mod search;
mod silent;
mod state;
mod values;
mod visible;

use std::fmt;
use std::sync::Arc;

use crate::base::game::{BankId, FlagId, ScriptId, Slot, VarId};
use crate::base::source::Symbol;
use crate::formats::bytecode::Offset;
use crate::formats::text::{Charmap, Numbered};
use crate::languages::commands::Commands;

pub(crate) use search::prove;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Version {
    Old,
    New,
}

impl Version {
    const BOTH: [Version; 2] = [Version::Old, Version::New];
}

#[derive(Clone)]
pub(crate) struct ScriptFile {
    pub bytes: Arc<[u8]>,
    /// The bank that the game loads with it, if there is just one.
    pub bank: Option<BankId>,
}

/// The game around the two versions.
pub(crate) struct Surroundings<'a> {
    pub commands: &'a Commands,
    pub charmap: &'a Charmap,
    pub menu_bank: Option<BankId>,
    /// A bank as it is built with the strings of that version.
    pub bank: &'a dyn Fn(Version, BankId) -> Option<Arc<Numbered>>,
    pub shared_script: &'a dyn Fn(ScriptId) -> Option<(ScriptFile, Slot)>,
}

/// Where the proof fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Unproved {
    /// One from which both places can be reached.
    pub slot: Slot,
    /// The instruction that each version has reached. Inside a shared script, it is the call.
    pub old: Offset,
    pub new: Offset,
    pub cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    Slots,
    /// The commands that the old and the new version reach.
    Commands([Symbol; 2]),
    Operand(Symbol),
    Movements,
    Text,
    /// The old version's buffer.
    Buffer(u16),
    Variable(VarId),
    Flag(FlagId),
    Comparison,
    Undecodable,
    /// Nothing says where this command leads, or what it does with the data that it points to.
    Unfollowable(Symbol),
    CallsTooDeep,
    WorkLimit,
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Cause::Slots => write!(f, "the two have different slots"),
            Cause::Commands([old, new]) => write!(f, "'{new}' may run in place of '{old}'"),
            Cause::Operand(command) => write!(f, "'{command}' may get another value"),
            Cause::Movements => write!(f, "the movements differ"),
            Cause::Text => write!(f, "another text may be shown"),
            Cause::Buffer(buffer) => write!(f, "what text buffer {buffer} holds may differ"),
            Cause::Variable(variable) => write!(f, "variable {variable} may hold another value"),
            Cause::Flag(flag) => write!(f, "flag {flag} may differ"),
            Cause::Comparison => write!(f, "the last comparison may differ"),
            Cause::Undecodable => write!(f, "the script may run into bytes that are no command"),
            Cause::Unfollowable(command) => write!(f, "what '{command}' does cannot be followed"),
            Cause::CallsTooDeep => write!(f, "calls may nest deeper than the game allows"),
            Cause::WorkLimit => write!(f, "the script has too many paths to follow"),
        }
    }
}

impl fmt::Display for Unproved {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "in slot {}, {}", self.slot, self.cause)
    }
}
