//! Why a run stopped early, and what to do about it.

use super::names::Names;
use crate::analysis::decompile::Class;
use crate::analysis::simulate::{Question, Stop};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::languages::commands::Role;
use crate::workspace::model::Library;

pub(super) fn explain(stop: Stop, library: &Library, names: &Names) -> Diagnostic {
    match stop {
        Stop::StepLimit(_) => stop
            .diagnostic(names.commands)
            .help("if this loop waits for something to change, give it with --set; if it is only long, raise --steps"),
        Stop::Unanswered(question) => {
            let message = format!("Only the game knows {}", subject(question, names));
            let example = if question.is_boolean { "1, or 0" } else { "VALUE" };
            let help = format!("give it with --set {}={example}; repeat --set for later calls", question.command);
            let error = Diagnostic::error(Code::UnknownResult, message).help(help).label("needed here");
            match library.statement(question.place) {
                Some(span) if question.variable.is_some() => error.also(span, "written here"),
                _ => error,
            }
        }
        Stop::NoChoice => {
            stop.diagnostic(names.commands).help("add --choose with an entry's number or text, yes or no")
        }
        _ => stop.diagnostic(names.commands),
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
