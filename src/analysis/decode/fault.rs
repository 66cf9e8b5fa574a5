//! Why bytes cannot be decoded.

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::game::{Opcode, Slot};
use crate::base::source::{FilePath, Symbol};
use crate::formats::bytecode::Offset;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Fault {
    pub offset: Offset,
    pub problem: Problem,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Problem {
    TableCutOff,
    TooManySlots,
    SlotOutside(Slot),
    UnknownOpcode(Opcode),
    UnknownMode(Symbol, u32),
    /// The file ends inside this command.
    CutOff(Symbol),
    /// The file ends where a command is due.
    FallsOffEnd,
    /// This command's label is outside the file.
    TargetOutside(Symbol),
    /// The file ends before `EndMovement`.
    UnterminatedAction,
}

impl Fault {
    pub fn message(&self) -> String {
        match self.problem {
            Problem::TableCutOff => "The file ends inside its jump table".into(),
            Problem::TooManySlots => format!("The jump table has more than {} slots", u16::MAX),
            Problem::SlotOutside(slot) => format!("Slot {slot} points outside the file's code"),
            Problem::UnknownOpcode(opcode) => format!("No command has the opcode {opcode}"),
            Problem::UnknownMode(name, mode) => format!("'{name}' has no mode {mode}"),
            Problem::CutOff(name) => format!("The file ends inside '{name}'"),
            Problem::FallsOffEnd => "The code runs off the end of the file".into(),
            Problem::TargetOutside(name) => format!("'{name}' points outside the file"),
            Problem::UnterminatedAction => "These movements run off the end of the file".into(),
        }
    }

    pub fn diagnostic(&self, file: FilePath) -> Diagnostic {
        let code = if self.problem == Problem::TooManySlots { Code::Limit } else { Code::InvalidBytecode };
        let help = match self.problem {
            Problem::UnknownOpcode(_) | Problem::UnknownMode(..) => {
                "check that the macros or the database are those of this game, and have the hack's own commands"
            }
            _ => "check that this is a whole, undamaged field script",
        };
        Diagnostic::new(code, format!("{} (at offset {})", self.message(), self.offset)).in_file(file).help(help)
    }
}
