//! What a name stands for, and matching a call's arguments to its parameters.

use std::sync::Arc;

use super::{Command, Kind, Layout, Operand, Role};
use crate::base::diagnostic::{Code, Diagnostic, counted};
use crate::base::game::VarId;
use crate::base::source::{Span, Symbol};
use crate::languages::asm::{Argument, Macro};

/// Commands and movements have separate names and numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Context {
    Code,
    Action,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Use {
    Statement,
    /// The result is compared next, so it has to be left out.
    Condition,
}

#[derive(Clone, Debug)]
pub(crate) struct Callee {
    pub name: Symbol,
    /// When a call is that one command and nothing else.
    pub role: Option<Role>,
    pub(super) context: Context,
    /// The first that applies is used.
    pub(super) shapes: Vec<Shape>,
}

#[derive(Clone, Debug)]
pub(super) struct Shape {
    pub when: When,
    pub parameters: Vec<Parameter>,
    /// The parameter that may be left out for the result variable.
    pub result: Option<usize>,
    pub body: Body,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum When {
    Always,
    /// The value of the first argument.
    Mode(i64),
    Count(usize),
    /// An expression over the parameters.
    Holds(String),
    /// The last argument is a variable.
    Variable,
}

#[derive(Clone, Debug)]
pub(super) struct Parameter {
    pub name: Symbol,
    /// An expression. Empty where the argument is simply absent, or a macro fills it in.
    pub default: Option<String>,
}

#[derive(Clone, Debug)]
pub(super) enum Body {
    Macro {
        definition: Arc<Macro>,
        /// It only emits numbers: no labels, symbols or alignment.
        is_plain: bool,
        /// What it emits, where that is the same for all arguments.
        template: Option<Vec<Operand>>,
        /// Of the operand that each parameter reaches.
        kinds: Vec<Kind>,
    },
    /// The opcode or movement, then the operands.
    Numbers {
        template: Vec<Operand>,
        /// Expressions that replace the arguments first.
        rewrites: Option<Vec<String>>,
    },
    Statements(Vec<String>),
}

impl Callee {
    /// Whether it can serve as a condition.
    pub fn has_result(&self) -> bool {
        self.shapes.iter().any(|shape| shape.result.is_some())
    }

    /// Where among the arguments the result variable stands, when it is not left out.
    pub fn result_position(&self) -> Option<usize> {
        self.shapes.iter().find_map(|shape| shape.result)
    }
}

impl Command {
    /// The argument that the command's only result comes from.
    pub(super) fn result_of(&self, layout: &Layout) -> Option<usize> {
        let results = layout.operands.iter().filter(|operand| operand.kind.is_result());
        sole(results.filter_map(Operand::argument)).filter(|_| !self.role.is_some_and(Role::assigns))
    }
}

/// The one value that `values` holds, however often.
pub(super) fn sole(mut values: impl Iterator<Item = usize>) -> Option<usize> {
    values.next().filter(|first| values.all(|other| other == *first))
}

/// How Platinum's macros name a result, and so do hacks that imitate them.
pub(super) fn named_result(names: impl Iterator<Item = Symbol>) -> Option<usize> {
    sole(names.enumerate().filter(|(_, name)| name.as_str().starts_with("destVar")).map(|(index, _)| index))
}

impl Shape {
    /// One argument for each parameter.
    pub fn bind(
        &self,
        name: Symbol,
        written: &[Argument],
        usage: Use,
        span: Span,
    ) -> Result<Vec<Argument>, Diagnostic> {
        let required = || self.parameters.iter().enumerate().filter(|(_, parameter)| parameter.default.is_none());
        let implied = match (usage, self.result) {
            (Use::Condition, None) => return Err(no_result(name).at(span)),
            (Use::Condition, result) => result,
            (Use::Statement, result) => result
                .filter(|result| required().any(|(index, _)| index == *result) && written.len() < required().count()),
        };
        let room = self.parameters.len() - usize::from(implied.is_some());
        let is_variadic = matches!(&self.body, Body::Macro { definition, .. } if definition.is_variadic());
        if let Some(surplus) = written.get(room).filter(|_| !is_variadic) {
            let message = format!("Too many arguments: '{name}' takes {}", counted(room, "argument"));
            let error = Diagnostic::new(Code::TooManyArguments, message).at(span_of(*surplus, span));
            return Err(error.help(match implied {
                Some(result) => format!("in a condition, leave out the result '{}'", self.parameters[result].name),
                None => self.usage(name),
            }));
        }
        // A database puts defaults before required parameters too, so there those are served first.
        let is_macro = matches!(self.body, Body::Macro { .. });
        let needed = required().filter(|(index, _)| Some(*index) != implied).count();
        let mut spare = if is_macro { room } else { written.len().saturating_sub(needed) };
        let mut rest = written.iter().copied();
        let bound = self.parameters.iter().enumerate().map(|(index, parameter)| match parameter.default {
            _ if implied == Some(index) => Ok(Argument::Number(VarId::RESULT.0.into(), span)),
            Some(_) if spare == 0 => Ok(Argument::Omitted),
            Some(_) => {
                spare -= 1;
                Ok(rest.next().unwrap_or(Argument::Omitted))
            }
            // A macro may do without it, and says so itself if not.
            None => rest.next().or(is_macro.then_some(Argument::Omitted)).ok_or_else(|| {
                let error = Diagnostic::new(Code::MissingArgument, format!("Missing argument: '{}'", parameter.name));
                error.at(span).help(self.usage(name))
            }),
        });
        bound.chain(written.iter().skip(room).copied().map(Ok)).collect()
    }

    fn usage(&self, name: Symbol) -> String {
        if let Body::Macro { definition, .. } = &self.body {
            return format!("the command is '{}'", definition.signature());
        }
        let parameters = self.parameters.iter().map(|parameter| match parameter.default.as_deref() {
            None | Some("") => parameter.name.to_string(),
            Some(default) => format!("{}={default}", parameter.name),
        });
        format!("the command is '{}'", format!("{name} {}", parameters.collect::<Vec<_>>().join(", ")).trim_end())
    }
}

pub(super) fn span_of(argument: Argument, otherwise: Span) -> Span {
    match argument {
        Argument::Number(_, span) | Argument::Name(_, span) => span,
        Argument::Omitted => otherwise,
    }
}

fn no_result(name: Symbol) -> Diagnostic {
    Diagnostic::new(Code::NoResult, format!("'{name}' has no single result to test"))
        .note(format!("for a command of your own, set 'commands.custom.{name}.result' in rotom.toml"))
        .help("run it on a line of its own, then test the variable that it writes")
}
