//! Explaining a command that does not exist, which is often a habit from another language or game.

use super::scope::Scope;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::Symbol;
use crate::languages::commands::{Context, Role};

/// Commands of Poryscript and of the Generation 3 games, with the command that does the same here.
const GENERATION_3: [(&str, Role); 20] = [
    ("lock", Role::LockAll),
    ("release", Role::ReleaseAll),
    ("msgbox", Role::Message),
    ("say", Role::Message),
    ("print", Role::Message),
    ("waitbuttonpress", Role::WaitButton),
    ("waitkeypress", Role::WaitButton),
    ("closeonkeypress", Role::CloseMessage),
    ("yesnobox", Role::YesNo),
    ("giveitem", Role::AddItem),
    ("takeitem", Role::RemoveItem),
    ("copyvar", Role::CopyVariable),
    ("random", Role::Random),
    ("delay", Role::Wait),
    ("pause", Role::Wait),
    ("wait", Role::Wait),
    ("callstd", Role::CallShared),
    ("checkplayergender", Role::PlayerGender),
    ("getplayerxy", Role::PlayerPosition),
    ("playsound", Role::PlaySound),
];

/// Words that start a statement in other languages, with how Rotom says the same.
const STATEMENTS: [(&[&str], &str); 12] = [
    (&["elif", "elsif", "elseif"], "write 'else if CONDITION then'"),
    (&["switch"], "write 'match VARIABLE with', then 'case VALUE:' lines, then 'endmatch'"),
    (&["endswitch", "esac"], "a 'match' ends with 'endmatch'"),
    (&["fi"], "an 'if' ends with 'endif'"),
    (
        &["for", "repeat", "loop", "until"],
        "write 'for i in 0..3 do' and 'endfor', or 'while CONDITION do' and 'endwhile'",
    ),
    (&["const", "let", "var", "local"], "write 'const NAME = VALUE', or 'var NAME = VALUE' for one that changes"),
    (&["function", "func", "fn", "def", "proc"], "write 'proc Name(a, b):', and end it with 'endproc'"),
    (&["endproc", "endfor", "endmenu", "endtest"], "remove it, or add the line that it closes"),
    (&["import", "require", "use"], "write 'import \"path.rotom\"'"),
    (&["confirm"], "write 'if Confirm(\"Question?\") then'"),
    (&["movement"], "start movements with 'action Name:', and end them with 'EndMovement'"),
    (&["waitmessage"], "remove it: 'Message' waits until its text is shown"),
];

pub(super) fn command(scope: &mut Scope, name: Symbol, context: Context) -> Diagnostic {
    let error = scope.commands.unknown(&scope.assembler, name, context);
    let word = name.folded().as_str();
    if context != Context::Code {
        return error;
    }
    if word == "endmovement" {
        return error.help("start the movements above it with 'action Name:'");
    }
    if scope.labels.contains(name) {
        return error.help(format!("it is a label: write 'Call {name}' or 'Jump {name}'"));
    }
    if error.code != Code::UnknownCommand {
        return error;
    }
    if let Some((_, help)) = STATEMENTS.iter().find(|(words, _)| words.contains(&word)) {
        return error.help(*help);
    }
    let habit = GENERATION_3.iter().find(|(habit, _)| *habit == word).map(|(_, role)| *role);
    let elsewhere = scope.commands.in_another_game(name);
    let error = match elsewhere {
        Some((game, _)) => error.note(format!("'{name}' is a command of {game}")),
        None => error,
    };
    let role = habit.or(elsewhere.and_then(|(_, role)| role));
    let Some(command) = role.and_then(|role| scope.commands.role(role).ok()) else { return error };
    let error = error.respell(name.as_str(), command.name.as_str());
    match word {
        "msgbox" => error.note("here a message is followed by 'WaitButton' and 'CloseMessage'"),
        _ => error,
    }
}
