//! Why a run stopped early, and what to do about it.

use super::names::Names;
use crate::analysis::decompile::Class;
use crate::analysis::simulate::{Question, Stop};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::game::{CALL_DEPTH, MENU_ENTRIES};
use crate::languages::commands::Role;
use crate::workspace::model::Library;

pub(super) fn explain(stop: Stop, steps: u64, library: &Library, names: &Names) -> Diagnostic {
    let commands = names.commands;
    let error = |code, message: &str, help: &str| Diagnostic::error(code, message).help(help);
    match stop {
        Stop::StepLimit => error(
            Code::StepLimit,
            &format!("The script is still running after {steps} commands"),
            "if this loop waits for something to change, give it with --set; if it is only long, raise --steps",
        ),
        Stop::Unanswered(question) => {
            let message = format!("Only the game knows {}", subject(question, names));
            let example = if question.is_boolean { "1, or 0" } else { "VALUE" };
            let help = format!("give it with --set {}={example}; repeat --set for later calls", question.command);
            let error = error(Code::UnknownResult, &message, &help).label("needed here");
            match library.statement(question.place) {
                Some(span) if question.variable.is_some() => error.also(span, "written here"),
                _ => error,
            }
        }
        Stop::NoChoice => {
            error(Code::NoChoice, "This menu has no answer", "add --choose with an entry's number or text, yes or no")
        }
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
            let name = commands.role(Role::ReturnShared).map_or("ReturnCommonScript", |command| command.name.as_str());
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

/// What is being asked, to follow "knows".
pub(super) fn subject(question: Question, names: &Names) -> String {
    let Question { command, variable, .. } = question;
    let is_gender = names.commands.command_named(command.as_str()).is_some_and(|found| found.is(Role::GenderMessage));
    match variable {
        Some(variable) => format!("what {command} puts in {}", names.spell(Class::Variable, variable.0)),
        None if is_gender => format!("whether {command} speaks to a girl"),
        None => format!("whether {command} jumps"),
    }
}
