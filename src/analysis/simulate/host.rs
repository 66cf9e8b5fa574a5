//! What the simulator tells, and what it asks.

use std::sync::Arc;

use crate::analysis::decode::Instruction;
use crate::base::game::{BankId, FlagId, MessageId, ObjectId, ScriptId, Slot, TrainerId, VarId};
use crate::base::source::Symbol;
use crate::formats::bytecode::Offset;

/// A compiled file's number, of the host's choosing. The default is that of the file where a run starts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct FileNumber(pub usize);

#[derive(Clone, Debug)]
pub(crate) struct ScriptFile {
    pub number: FileNumber,
    pub bytes: Arc<[u8]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Place {
    pub file: FileNumber,
    pub offset: Offset,
}

/// The bank that a message is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum BankRef {
    /// The one that the game loads with this file.
    Local(FileNumber),
    GlobalMenu,
    Bank(BankId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Message {
    pub bank: BankRef,
    pub id: MessageId,
}

#[derive(Clone, Debug)]
pub(crate) enum Event<'a> {
    Message(Message),
    /// A command whose effect the simulator does not model. Where an operand is a variable whose
    /// value the script has set, `values` has that value.
    Command {
        instruction: &'a Instruction<'a>,
        values: &'a [u32],
    },
}

#[derive(Clone, Debug, Default, Hash)]
pub(crate) struct Menu {
    /// Empty for yes and no.
    pub entries: Vec<Entry>,
    pub cancellable: bool,
}

#[derive(Clone, Copy, Debug, Hash)]
pub(crate) struct Entry {
    pub label: Message,
    pub hover: Option<Message>,
    /// None for a heading, which cannot be chosen.
    pub value: Option<u16>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Choice {
    /// Counted from 0, headings included. Yes is 0 and no is 1.
    Entry(usize),
    /// The B button, only where the menu allows it.
    Cancel,
}

/// An outcome that the script now depends on, and that only the game could compute.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Question {
    pub command: Symbol,
    pub place: Place,
    /// Where the command put it. None when the command decides by itself whether to jump, or which
    /// of two messages to show.
    pub variable: Option<VarId>,
    pub is_boolean: bool,
    /// Which of the command's results it is, counted from 0, and how many the command has.
    pub position: u8,
    pub results: u8,
}

impl Question {
    pub(super) fn new(instruction: &Instruction, place: Place, variable: Option<VarId>, is_boolean: bool) -> Question {
        let results = || instruction.operands().filter(|(operand, _)| operand.kind.is_written());
        let position = results().position(|(_, value)| variable.is_some_and(|id| value == u32::from(id.0)));
        let (position, results) = position.map_or((0, 1), |position| (position as u8, results().count() as u8));
        Question { command: instruction.command.name, place, variable, is_boolean, position, results }
    }
}

/// A part of the game's state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Subject {
    Flag(FlagId),
    Variable(VarId),
    Item(u16),
    Money,
    Badges,
    Party,
    /// Something that is on or off and has no flag, such as having the Pokédex.
    Switch(Symbol),
    /// Whether an object is on the map. One that has a hide flag counts as that flag.
    Object(ObjectId),
    /// Which map the player is on, where a script decides it.
    Warp,
    /// The same, where a lost battle does.
    BlackOut,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    Read,
    /// Of an amount: what follows is the same for every amount from this one up.
    ReadUpTo(u32),
    /// The old value is lost.
    Write,
    /// The new value depends on the old one, and nothing else does.
    Adjust,
}

/// A method that returns None has no answer, and stops the run.
pub(crate) trait Host {
    /// The value before the run.
    fn variable(&mut self, _: VarId) -> u16 {
        0
    }

    /// The same for a flag. `trainer` is given where the script names it as that trainer's.
    fn flag(&mut self, _: FlagId, _trainer: Option<TrainerId>) -> bool {
        false
    }

    fn event(&mut self, place: Place, event: Event<'_>);

    /// An instruction has written a variable. None is a result that nobody has needed yet.
    fn wrote(&mut self, _: Place, _: VarId, _value: Option<u16>) {}

    fn touch(&mut self, _: Access, _: Subject) {}

    fn choose(&mut self, _: Place, _: &Menu) -> Option<Choice> {
        None
    }

    /// Asked only once the script reads the result.
    fn answer(&mut self, _: Question) -> Option<u16> {
        None
    }

    /// Whether to ask for each result at once instead, so that it does not matter when a script reads it.
    fn answers_at_once(&self) -> bool {
        false
    }

    /// The file and slot behind a script id, as seen from `caller`.
    fn shared_script(&mut self, _caller: Place, _: ScriptId) -> Option<(ScriptFile, Slot)> {
        None
    }
}
