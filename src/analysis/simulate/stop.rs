//! Why a run did not reach its end, and what to do about it.

use super::{Place, Question};
use crate::analysis::decode::Fault;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::game::{CALL_DEPTH, MENU_ENTRIES, ScriptId, Slot};
use crate::languages::commands::{Commands, Role};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stop {
    /// The script is still running after this many commands.
    StepLimit(u64),
    Unanswered(Question),
    NoChoice,
    MissingScript(ScriptId),
    MissingSlot(Slot),
    Undecodable(Fault),
    NotAVariable(u32),
    NotACondition(u32),
    CallTooDeep,
    SharedTooDeep,
    /// A shared script ended without letting its caller go on.
    NeverReturned,
    MenuNotStarted,
    MenuEmpty,
    MenuFull,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Halt {
    pub place: Place,
    pub stop: Stop,
}

impl Stop {
    /// The first three have no help, since that depends on how the run was started.
    pub fn diagnostic(self, commands: &Commands) -> Diagnostic {
        let error = |code, message: &str, help: &str| Diagnostic::error(code, message).help(help);
        match self {
            Stop::StepLimit(steps) => {
                Diagnostic::error(Code::StepLimit, format!("The script is still running after {steps} commands"))
            }
            Stop::Unanswered(Question { command, variable, .. }) => {
                let subject = if variable.is_some() {
                    format!("what {command} gives")
                } else {
                    format!("whether {command} jumps")
                };
                Diagnostic::error(Code::UnknownResult, format!("Only the game knows {subject}"))
            }
            Stop::NoChoice => Diagnostic::error(Code::NoChoice, "This menu has no answer"),
            Stop::MissingScript(id) => error(
                Code::MissingScript,
                &format!("Cannot run the shared script {id}"),
                "it needs a project whose table of shared scripts names a file that compiles",
            ),
            Stop::MissingSlot(slot) => error(
                Code::MissingSlot,
                &format!("The script that this calls has no slot {slot}"),
                "check the id: it is the range's first id plus the slot, less 1",
            ),
            Stop::Undecodable(fault) => error(
                Code::InvalidBytecode,
                &format!("{} (at offset {})", fault.message(), fault.offset),
                "is an 'End' missing after this, or does it jump to movements?",
            ),
            Stop::NotAVariable(number) => {
                Diagnostic::error(Code::NotAVariable, format!("{number} is used as a variable, and is none"))
                    .help(format!("variables are {}", commands.variables()))
            }
            Stop::NotACondition(code) => {
                error(Code::InvalidCondition, &format!("{code} is not a condition"), "use 0 (LESS) to 5 (DIFFERENT)")
            }
            Stop::CallTooDeep => error(
                Code::CallDepth,
                &format!("Calls nest deeper than the game's {CALL_DEPTH}"),
                "end each called block with 'Return', or reach it with a jump",
            ),
            Stop::SharedTooDeep => error(
                Code::CallDepth,
                &format!("Shared scripts nest deeper than the game's {}", commands.engine().shared_depth),
                "within one file, use 'Call'",
            ),
            Stop::NeverReturned => {
                let name =
                    commands.role(Role::ReturnShared).map_or("ReturnCommonScript", |command| command.name.as_str());
                error(
                    Code::NeverReturned,
                    "This shared script ends while its caller still waits",
                    &format!("put '{name}' before its end"),
                )
            }
            Stop::MenuNotStarted => {
                error(Code::InvalidMenu, "No menu has been started", "start one before adding to it or showing it")
            }
            Stop::MenuEmpty => error(Code::InvalidMenu, "This menu has no entries", "add one before showing it"),
            Stop::MenuFull => error(
                Code::InvalidMenu,
                &format!("This menu has more than the game's {MENU_ENTRIES} entries"),
                "split it in two",
            ),
        }
    }
}
