//! Arguments of the wrong kind. The compiler and the linter both ask here, so they agree.

use super::{Command, Commands, Kind, Operand, Role, ValueKind};
use crate::base::diagnostic::{Code, Diagnostic, Edit, Fix};
use crate::base::source::{Source, Span, Symbol};

/// A call as the author wrote it, which may be of a macro that emits several commands.
pub(crate) struct WrittenCall<'a> {
    pub name: Symbol,
    /// It starts with the name.
    pub span: Span,
    /// The text that the spans point into, if there is one.
    pub source: Option<&'a Source>,
}

/// An argument that reached an operand unchanged.
#[derive(Clone, Copy, Debug)]
pub(crate) struct WrittenArgument {
    pub value: i64,
    pub span: Span,
    /// Its place among the call's arguments, from 0.
    pub position: usize,
    /// None for a plain number, which fits anything.
    pub constant: Option<(Symbol, ValueKind)>,
}

/// How the decomps' macros name their parameters, for operands of which the engine's facts say nothing.
const PARAMETER_NAMES: [(&[&str], ValueKind); 6] = [
    (&["item", "itemid", "helditem"], ValueKind::Item),
    (&["species", "speciesid"], ValueKind::Species),
    (&["move", "moveid"], ValueKind::Move),
    (&["trainer", "trainerid"], ValueKind::Trainer),
    (&["localid", "nurselocalid"], ValueKind::Object),
    (&["quantity", "count", "level"], ValueKind::Number),
];

impl Commands {
    /// Warnings for one command of a call. `arguments` has one entry for each operand, in binary order.
    pub fn check_kinds(
        &self,
        call: &WrittenCall<'_>,
        command: &Command,
        operands: &[Operand],
        arguments: &[Option<WrittenArgument>],
    ) -> Vec<Diagnostic> {
        let check = KindCheck { commands: self, call, command, operands, arguments };
        let (mut warnings, mut explained) = (Vec::new(), None);
        for (index, argument) in arguments.iter().enumerate().take(operands.len()) {
            let Some(argument) = argument.filter(|_| explained != Some(index)) else { continue };
            let Some(warning) = check.mismatch(command, operands[index], argument) else {
                warnings.extend(check.flag_range(operands[index], argument));
                continue;
            };
            warnings.push(match check.swap_for(index, argument) {
                Some((other, fix)) => {
                    explained = Some(other);
                    let mut warning = warning.help("these two arguments are the wrong way round");
                    warning.fixes.extend(fix);
                    warning
                }
                None => check.with_other_command(warning, index, argument),
            });
        }
        warnings
    }
}

struct KindCheck<'a> {
    commands: &'a Commands,
    call: &'a WrittenCall<'a>,
    command: &'a Command,
    operands: &'a [Operand],
    arguments: &'a [Option<WrittenArgument>],
}

impl KindCheck<'_> {
    fn wanted(&self, command: &Command, operand: Operand, argument: WrittenArgument) -> Option<ValueKind> {
        // A macro may park its argument in a variable for a shared script to read.
        let is_unexplained = !command.is_known || command.role.is_some_and(Role::assigns);
        operand.takes().or_else(|| {
            let parameter = self.commands.parameter_of(self.call.name, argument.position).filter(|_| is_unexplained)?;
            let is_named = |(names, _): &&(&[&str], _)| names.contains(&parameter.folded().as_str());
            PARAMETER_NAMES.iter().find(is_named).map(|(_, kind)| *kind)
        })
    }

    fn mismatch(&self, command: &Command, operand: Operand, argument: WrittenArgument) -> Option<Diagnostic> {
        let ((name, kind), call) = (argument.constant?, self.call.name);
        let warn = |code, message: String| Diagnostic::new(code, message).at(argument.span);
        if kind == ValueKind::Variable {
            return match operand.kind {
                Kind::Flag => Some(
                    warn(Code::NotAFlag, format!("'{name}' is a variable, and this takes a flag"))
                        .help("name a flag, or change the variable with 'SetVar'"),
                ),
                _ if operand.reads_variable() || operand.takes().is_none() => None,
                _ => Some(
                    warn(Code::UnreadVariable, format!("'{call}' does not read variables here"))
                        .label(format!("the game takes this for the number {}", argument.value))
                        .help("write the value itself; to choose while the game runs, use one command in each branch"),
                ),
            };
        }
        if operand.kind.needs_variable() {
            let message = format!("'{name}' is {}, and this takes a variable", kind.noun());
            let help = if kind == ValueKind::Flag { "a flag has commands of its own" } else { "check the order" };
            return Some(warn(Code::NotAVariable, message).help(format!("name a variable; {help}")));
        }
        let wanted =
            self.wanted(command, operand, argument).filter(|wanted| !self.commands.kind_fits(kind, *wanted))?;
        let message = format!("'{name}' is {}, and '{call}' takes {} here", kind.noun(), wanted.noun());
        let label = format!("the game takes its number, {}, for {}", argument.value, wanted.noun());
        let warning = warn(Code::WrongKind, message).help(format!("give {} here", wanted.noun()));
        Some(if wanted == ValueKind::Number { warning } else { warning.label(label) })
    }

    fn flag_range(&self, operand: Operand, argument: WrittenArgument) -> Option<Diagnostic> {
        let flags = &self.commands.flags;
        if operand.kind != Kind::Flag || flags.contains(argument.value) {
            return None;
        }
        let (what, help) = match argument.constant {
            Some((name, _)) => (
                format!("'{name}' ({})", argument.value),
                "give the name a number among the flags: in a list, put it in the place of an unused one",
            ),
            None => (argument.value.to_string(), "name a flag that nothing else uses"),
        };
        let warning = Diagnostic::new(Code::FlagOutOfRange, format!("{what} is past the last flag"));
        Some(
            warning
                .at(argument.span)
                .label("this is other data of the game")
                .note(format!("flags are {flags}"))
                .help(help),
        )
    }

    /// Another operand with which this one's argument can change places, so that both fit.
    fn swap_for(&self, index: usize, argument: WrittenArgument) -> Option<(usize, Option<Fix>)> {
        let (_, kind) = argument.constant?;
        let (other_index, other) =
            self.arguments.iter().zip(self.operands).enumerate().find_map(|(at, (other, operand))| {
                let other = other.filter(|other| at != index && other.span != argument.span)?;
                let is_misplaced = other.constant.is_none() || self.mismatch(self.command, *operand, other).is_some();
                let moved_here = WrittenArgument { position: argument.position, ..other };
                (is_misplaced
                    && self.wanted(self.command, *operand, other) == Some(kind)
                    && !self.operands[index].kind.needs_variable()
                    && self.mismatch(self.command, self.operands[index], moved_here).is_none())
                .then_some((at, other))
            })?;
        let fix = self.call.source.map(|source| {
            let put = |place, from: WrittenArgument| Edit { place, text: source.slice(from.span).to_owned() };
            Fix {
                title: "Swap the arguments".into(),
                edits: vec![put(argument.span, other), put(other.span, argument)],
            }
        });
        Some((other_index, fix))
    }

    /// Offers the command that does the same for this kind of argument, if there is one.
    fn with_other_command(&self, warning: Diagnostic, index: usize, argument: WrittenArgument) -> Diagnostic {
        let suits = |operand: &Operand| {
            // A variable stands for a value of the kind that the first command takes.
            let is_variable = argument.constant.is_some_and(|(_, kind)| kind == ValueKind::Variable);
            (!is_variable || operand.takes() == self.operands[index].takes() || operand.kind.needs_variable())
                && self.mismatch(self.command, *operand, argument).is_none()
        };
        let other = self.command.instead.and_then(|opcode| self.commands.command(opcode));
        let other = other.filter(|other| other.operands().get(index).is_some_and(suits));
        let Some(other) = other else { return warning };
        let WrittenCall { name, span, source } = *self.call;
        let warning = warning.help(format!("use '{}'", other.name));
        let name_span = Span { end: span.start + name.as_str().len() as u32, ..span };
        if name.folded() == self.command.name.folded() && source.is_some_and(|text| name == text.slice(name_span)) {
            return warning.fix(format!("Use '{}'", other.name), name_span, other.name.as_str());
        }
        warning
    }
}
