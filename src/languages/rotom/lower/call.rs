//! Commands and their arguments.

use super::Lowering;
use super::condition::Term;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::game::VarId;
use crate::base::source::{Span, Symbol};
use crate::languages::asm::Argument;
use crate::languages::commands::{Callee, Context, Expansion, Kind, Piece, Role, Use};
use crate::languages::rotom::messages::{self, Message, Written};
use crate::languages::rotom::scope::{Checked, Reported};
use crate::languages::rotom::step::{Op, Step};
use crate::languages::rotom::syntax::{Call, Expr, ExprKind, Name};

/// More than any command has.
const MOST_OPERANDS: usize = 32;

/// An argument, as far as it can be understood without knowing what the command does with it.
pub(super) enum Given {
    Number(i64),
    /// The value of a name.
    Constant(i64, Symbol),
    Label(Symbol),
    Undefined(Symbol),
    InlineAction(Symbol),
    /// With the name that stands for it until it has a number.
    Text(Symbol, Box<Written>),
}

impl Given {
    pub fn argument(&self, span: Span) -> Argument {
        match *self {
            Given::Number(value) | Given::Constant(value, _) => Argument::Number(value, span),
            Given::Label(name) | Given::Undefined(name) | Given::InlineAction(name) | Given::Text(name, _) => {
                Argument::Name(name, span)
            }
        }
    }
}

pub(super) fn arguments(given: &[(Given, Span)]) -> Vec<Argument> {
    given.iter().map(|(given, span)| given.argument(*span)).collect()
}

/// Keywords ignore case, which the names in a database do not.
fn spelling(command: Symbol) -> Symbol {
    let keyword = ["End", "Return", "Jump"].into_iter().find(|word| word.eq_ignore_ascii_case(command.as_str()));
    keyword.filter(|word| command != *word).map_or(command, Symbol::new)
}

fn takes_no_text(command: Symbol) -> Diagnostic {
    Diagnostic::new(Code::MisplacedString, format!("'{command}' takes no text here")).help(
        "check the order of the arguments; for a command of your own, name its 'text' under [commands.custom] in rotom.toml",
    )
}

impl<'a> Lowering<'_, 'a> {
    pub(super) fn command(&mut self, call: &Call, context: Context) -> Checked<()> {
        match self.scope.commands.find(&mut self.scope.assembler, spelling(call.name.symbol), context) {
            Some(callee) => self.invoke(&callee, call, context, Use::Statement),
            None => self.unknown(call.name, context),
        }
    }

    fn unknown<T>(&mut self, name: Name, context: Context) -> Checked<T> {
        let mut error = self.scope.commands.unknown(&self.scope.assembler, name.symbol, context);
        if context == Context::Code && name.symbol.folded() == "endmovement" {
            error = error.help("start the movements above it with 'action Name:'");
        } else if context == Context::Code && self.labels.contains(name.symbol) {
            error = error.help(format!("it is a label: write 'Call {0}' or 'Jump {0}'", name.symbol));
        }
        self.scope.fail(error, name.at)
    }

    fn invoke(&mut self, callee: &Callee, call: &Call, context: Context, usage: Use) -> Checked<()> {
        let mut given = Vec::with_capacity(call.arguments.len());
        for expr in &call.arguments {
            given.extend(self.given(expr, context).map(|argument| (argument, self.scope.span(expr.at))));
        }
        if given.len() < call.arguments.len() {
            return Err(Reported);
        }
        if context != Context::Code {
            self.forbid_second_movement(&given, context)?;
        }
        self.prefer_constants(callee, &mut given, usage);
        let expanded = self.expand(callee, &given, usage);
        let expansion = expanded.map_err(|error| self.explain(error, call.name.symbol, &given))?;
        if let Some(warning) = expansion.warning {
            _ = self.scope.check::<()>(Err(warning), self.scope.here);
        }
        self.accept(call.name.symbol, expansion.pieces, given)
    }

    fn forbid_second_movement(&mut self, given: &[(Given, Span)], context: Context) -> Checked<()> {
        for (argument, span) in given {
            if let Given::Undefined(name) = *argument
                && self.scope.commands.find(&mut self.scope.assembler, name, context).is_some()
            {
                let error = Diagnostic::new(Code::MisplacedMovement, format!("'{name}' is a movement, not a count"));
                return self.scope.fail(error.help("put each movement on a line of its own"), (*span).into());
            }
        }
        Ok(())
    }

    pub(super) fn given(&mut self, expr: &Expr, context: Context) -> Checked<Given> {
        let span = self.scope.span(expr.at);
        Ok(match &expr.kind {
            ExprKind::Name(name) if self.labels.contains(*name) => Given::Label(*name),
            ExprKind::Name(name) => match self.scope.find(*name, span) {
                Some(value) => Given::Constant(value?, *name),
                None => Given::Undefined(*name),
            },
            ExprKind::Action(body) if context == Context::Code => Given::InlineAction(self.inline_action(body, span)),
            _ if context == Context::Code && messages::is_literal(expr) => {
                Given::Text(self.new_label(), Box::new(messages::read(expr, self.scope)?))
            }
            _ => {
                let value = self.scope.number(expr)?;
                if let Some(name) = self.variable_in(expr) {
                    let message = format!("This calculates with the number of '{name}', not with its value");
                    let warning = Diagnostic::new(Code::VariableArithmetic, message);
                    self.scope.report_at(warning.help("copy it with 'SetVar', then use 'AddVar' or 'SubVar'"), expr.at);
                }
                Given::Number(value)
            }
        })
    }

    /// For an expression that has been evaluated without error. Arithmetic happens while compiling, so
    /// on a variable it would only name another variable.
    pub(super) fn variable_in(&mut self, expr: &Expr) -> Option<Symbol> {
        match &expr.kind {
            ExprKind::Unary(_, operand) => self.variable_in(operand),
            ExprKind::Binary(_, left, right) => self.variable_in(left).or_else(|| self.variable_in(right)),
            ExprKind::Name(name) => {
                let value = self.scope.number(expr).ok()?;
                self.scope.commands.variables().get(value).map(|_| *name)
            }
            _ => None,
        }
    }

    fn expand(&mut self, callee: &Callee, given: &[(Given, Span)], usage: Use) -> Result<Expansion<'a>, Diagnostic> {
        self.scope.commands.expand(&mut self.scope.assembler, callee, &arguments(given), usage, self.scope.here)
    }

    /// A label may share its name with a constant, which is what it means where no label can stand.
    fn prefer_constants(&mut self, callee: &Callee, given: &mut [(Given, Span)], usage: Use) {
        let mut shared = Vec::new();
        for (index, (argument, span)) in given.iter_mut().enumerate().take(MOST_OPERANDS) {
            if let Given::Label(name) = *argument
                && let Some(Ok(value)) = self.scope.constant(name, *span)
            {
                *argument = Given::Constant(value, name);
                shared.push((index, name));
            }
        }
        for (index, name) in shared {
            let constant = std::mem::replace(&mut given[index].0, Given::Label(self.new_label()));
            let probe = given[index].0.argument(given[index].1);
            let pieces = self.expand(callee, given, usage).map_or(Vec::new(), |expansion| expansion.pieces);
            let is_target = |(kind, operand): (Kind, _)| kind.is_relative() && operand == probe;
            given[index].0 =
                if pieces.iter().flat_map(Piece::operands).any(is_target) { Given::Label(name) } else { constant };
        }
    }

    /// A macro that tests an argument stumbles over a name with no value, and cannot say why it has none.
    fn explain(&mut self, error: Diagnostic, command: Symbol, given: &[(Given, Span)]) -> Reported {
        let span = error.span().unwrap_or(self.scope.here);
        let blamed = given.iter().find(|(_, at)| *at == span && error.code == Code::UndefinedSymbol);
        let error = match blamed {
            Some((Given::Label(name) | Given::Undefined(name), _)) => self.scope.undefined(*name),
            Some((Given::Text(..), _)) => takes_no_text(command),
            Some((Given::InlineAction(_), _)) => takes_no_action(command),
            _ => error,
        };
        self.scope.report(error.at(span))
    }

    /// Adds the pieces of one call, if each argument suits the operands that it reached.
    pub(super) fn accept(&mut self, command: Symbol, pieces: Vec<Piece<'a>>, given: Vec<(Given, Span)>) -> Checked<()> {
        let (start, messages) = (self.out.steps.len(), self.out.messages.len());
        pieces.into_iter().for_each(|piece| self.push(Op::Piece(piece)));
        let mut outcome = Ok(());
        for (argument, span) in given {
            // Any operand can take a small number, and most arguments are that.
            if matches!(argument, Given::Number(0..0x4000)) {
                continue;
            }
            outcome = self.check_argument(command, start, argument, span).and(outcome);
        }
        if outcome.is_err() {
            self.out.steps.truncate(start);
            self.out.messages.truncate(messages);
        }
        outcome
    }

    fn check_argument(&mut self, command: Symbol, start: usize, given: Given, span: Span) -> Checked<()> {
        let (scope, steps, at, argument) = (&mut *self.scope, &self.out.steps, span.into(), given.argument(span));
        // Each operand that it reached, with the position of its step and its own.
        let reached = || {
            (start..steps.len()).flat_map(move |step| {
                let operands = steps[step].operands().enumerate().filter(move |(_, (_, operand))| *operand == argument);
                operands.map(move |(position, (kind, _))| (step, position, kind))
            })
        };
        let target = reached().map(|(.., kind)| kind).min_by_key(|kind| kind.is_relative());
        let target = target.filter(|kind| kind.is_relative());
        match (given, target) {
            (Given::Label(symbol) | Given::Undefined(symbol) | Given::Constant(_, symbol), Some(kind)) => {
                self.labels.target(Name { symbol, at }, kind, scope).map(drop)
            }
            // What such a macro does with a label is its own affair.
            (Given::Label(_) | Given::InlineAction(_), None) if steps[start..].iter().any(is_opaque) => Ok(()),
            (Given::Label(name) | Given::Undefined(name), None) => {
                let error = scope.undefined(name);
                scope.fail(error, at)
            }
            (Given::InlineAction(_), Some(Kind::Action)) => Ok(()),
            (Given::InlineAction(_), _) => scope.fail(takes_no_action(command), at),
            (Given::Text(_, written), _) => {
                if reached().next().is_none() || !reached().all(|(.., kind)| matches!(kind, Kind::Text(_))) {
                    return scope.fail(takes_no_text(command), at);
                }
                let message = |(step, operand, _)| Message { step, operand, written: (*written).clone() };
                self.out.messages.extend(reached().map(message));
                Ok(())
            }
            (Given::Constant(value, name), _) if scope.commands.variables().get(value).is_some() => {
                // Temporary flags have the same numbers as the first variables.
                if name.as_str().starts_with("VAR_") && reached().any(|(.., kind)| kind == Kind::Flag) {
                    let warning =
                        Diagnostic::new(Code::NotAFlag, format!("'{name}' is a variable, and this takes a flag"));
                    scope.report_at(warning.help("name a flag, or change the variable with 'SetVar'"), at);
                }
                let is_stored =
                    |(step, position, _): (usize, _, _)| position == 1 && steps[step].role() == Some(Role::SetValue);
                if command.folded() == "setvar" && reached().any(is_stored) {
                    let warning =
                        Diagnostic::new(Code::StoresVariableId, "This stores the variable's number, not its value");
                    scope.report_at(warning.help("copy a value with 'CopyVar'"), at);
                }
                Ok(())
            }
            (Given::Number(value) | Given::Constant(value, _), _) => {
                let variables = scope.commands.variables();
                let is_high =
                    (i16::MIN.into()..0).contains(&value) || (VarId::FIRST.0.into()..=u16::MAX.into()).contains(&value);
                if is_high && variables.get(value & 0xFFFF).is_none() && reached().any(|(.., kind)| kind.is_flexible())
                {
                    let message = format!("The game reads {value} as a variable, and there is no such variable");
                    let warning = Diagnostic::new(Code::NotAVariable, message)
                        .note(format!("variables are {variables}"))
                        .help("use a value from 0 to 16383, or put a larger one in a variable first");
                    scope.report_at(warning, at);
                }
                Ok(())
            }
        }
    }

    /// Runs the command and tells where its answer is. None when `call` is not a command.
    pub(super) fn command_as_term(&mut self, call: &Call, span: Span) -> Option<Checked<Term>> {
        let callee = self.scope.commands.find(&mut self.scope.assembler, call.name.symbol, Context::Code)?;
        let is_test = matches!(callee.role, Some(Role::CheckFlag | Role::CheckTrainerFlag));
        if !is_test && !callee.has_result() {
            let error =
                Diagnostic::new(Code::InvalidCondition, format!("'{}' has no result to test", call.name.symbol));
            let help = "for a command of your own, name its 'result' under [commands.custom] in rotom.toml";
            return Some(self.scope.fail(error.help(help), call.name.at));
        }
        let (statement, start) = (std::mem::replace(&mut self.scope.here, span), self.out.steps.len());
        let invoked = self.invoke(&callee, call, Context::Code, if is_test { Use::Statement } else { Use::Condition });
        self.scope.here = statement;
        let yes_no =
            self.out.steps[start..].iter().any(|step| matches!(step.role(), Some(Role::YesNo | Role::TouchYesNo)));
        Some(invoked.map(|()| if is_test { Term::Tested } else { Term::Result { yes_no } }))
    }

    pub(super) fn role_of(&mut self, command: Symbol) -> Option<Role> {
        self.scope.commands.find(&mut self.scope.assembler, spelling(command), Context::Code)?.role
    }
}

fn is_opaque(step: &Step) -> bool {
    matches!(step.op, Op::Piece(Piece::Opaque(_)))
}

fn takes_no_action(command: Symbol) -> Diagnostic {
    Diagnostic::new(Code::MisplacedAction, format!("'{command}' takes no action here"))
        .help("check the order of the arguments: an action is the last one of 'ApplyMovement'")
}
