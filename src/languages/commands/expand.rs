//! From a call to the instructions that it stands for.

use super::callee::{Body, Shape, When, span_of};
use super::piece::{Opaque, Value};
use super::{Callee, Commands, Context, Operand, Origin, Piece, Use, built_in, tree};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::expr::{self, Fault, Kind, Syntax, Token};
use crate::base::source::{Span, Symbol};
use crate::formats::headers::relex;
use crate::languages::asm::{Argument, Assembler};

const MAX_DEPTH: usize = 100;
const MAX_CALLS: usize = 10_000;

pub(crate) struct Expansion<'c> {
    pub pieces: Vec<Piece<'c>>,
    /// The tree and the database disagree about this call.
    pub warning: Option<Diagnostic>,
}

impl Commands {
    /// Emits nothing. An [`Argument::Name`] is handed through to the operands that it reaches.
    pub fn expand(
        &self,
        assembler: &mut Assembler,
        callee: &Callee,
        arguments: &[Argument],
        usage: Use,
        span: Span,
    ) -> Result<Expansion<'_>, Diagnostic> {
        let mut expand = |callee| {
            let mut expander = Expander { commands: self, assembler, span, pieces: Vec::new(), calls: 0 };
            expander.call(callee, arguments, usage, 0).map(|()| expander.pieces)
        };
        let own = expand(callee);
        let Some(theirs) = self.rival(callee).and_then(|rival| expand(rival).ok()) else {
            return own.map(|pieces| Expansion { pieces, warning: None });
        };
        let pieces = own.map_err(|error| error.note(format!("the database accepts this call: {PREFER_DATABASE}")))?;
        let (ours, theirs) = (spell(&pieces, span), spell(&theirs, span));
        let warning = (ours != theirs && !ours.is_empty()).then(|| {
            let message = format!("The tree's macro and the database give this '{}' different bytes", callee.name);
            Diagnostic::new(Code::AmbiguousCommand, message)
                .at(span)
                .note(format!("the macro, which is used, gives {ours}"))
                .note(format!("the database gives {theirs}"))
                .help(format!("{PREFER_DATABASE}, or \"tree\" to keep the macro's"))
        });
        Ok(Expansion { pieces, warning })
    }
}

const PREFER_DATABASE: &str = "set commands.prefer = \"database\" in rotom.toml for the database's meaning";

fn spell(pieces: &[Piece], span: Span) -> String {
    let mut words = Vec::new();
    for piece in pieces {
        let Ok(()) = piece.each_value::<std::convert::Infallible>(span, |value| {
            words.push(match value.argument {
                Argument::Number(number, _) => {
                    let bytes = &number.to_le_bytes()[..value.width.bytes()];
                    bytes.iter().map(|byte| format!("{byte:02X}")).collect()
                }
                Argument::Name(name, _) => format!("<{name}>"),
                Argument::Omitted => String::new(),
            });
            Ok(())
        });
    }
    words.join(" ")
}

/// None if the template needs an argument that was not given.
pub(super) fn fill(template: &[Operand], arguments: &[Argument], span: Span) -> Option<Vec<Value>> {
    let value = |operand: &Operand| {
        let argument = match operand.origin {
            Origin::Argument(index) => *arguments.get(index).filter(|argument| **argument != Argument::Omitted)?,
            Origin::Fixed(value) => Argument::Number(value.into(), span),
            Origin::Computed => return None,
        };
        Some(Value { width: operand.width, is_relative: operand.kind.is_relative(), argument })
    };
    template.iter().map(value).collect()
}

struct Expander<'c, 'r, 'a> {
    commands: &'c Commands,
    assembler: &'r mut Assembler<'a>,
    span: Span,
    pieces: Vec<Piece<'c>>,
    calls: usize,
}

/// A call with its arguments matched to the parameters.
struct Bound<'s> {
    name: Symbol,
    shape: &'s Shape,
    arguments: Vec<Argument>,
}

impl Expander<'_, '_, '_> {
    fn call(&mut self, callee: &Callee, written: &[Argument], usage: Use, depth: usize) -> Result<(), Diagnostic> {
        self.calls += 1;
        if depth > MAX_DEPTH || self.calls > MAX_CALLS {
            let message = format!("Macros expand past the limit of {MAX_DEPTH} levels or {MAX_CALLS} calls");
            return Err(Diagnostic::new(Code::Limit, message)
                .at(self.span)
                .help(format!("does '{}' call itself?", callee.name)));
        }
        if depth > 0 {
            self.assembler.spend(32, self.span)?;
        }
        let bound = self.choose(callee, written, usage)?;
        let (commands, span) = (self.commands, self.span);
        match &bound.shape.body {
            Body::Macro { definition, is_plain, template, kinds } => {
                let is_whole = !bound.arguments.contains(&Argument::Omitted);
                let values = match template {
                    Some(template) if is_whole => fill(template, &bound.arguments, span),
                    _ if *is_plain => tree::trace(definition.name, &bound.arguments, span, self.assembler)?,
                    _ => None,
                };
                match values.and_then(|values| commands.pieces(&values, callee.context)) {
                    Some(pieces) if self.pieces.is_empty() => self.pieces = pieces,
                    Some(pieces) => self.pieces.extend(pieces),
                    None => self.pieces.push(Piece::Opaque(Opaque::call(definition.name, kinds, bound.arguments))),
                }
            }
            Body::Numbers { template, rewrites } => {
                let rewrite = |text: &String| self.argument(&relex(text, span), &bound);
                let rewritten = rewrites.as_ref().map(|all| all.iter().map(rewrite).collect::<Result<Vec<_>, _>>());
                let arguments = rewritten.transpose()?.unwrap_or(bound.arguments);
                // An optional operand that is left out is not emitted.
                let is_given =
                    |one: &&Operand| one.argument().is_none_or(|at| arguments.get(at) != Some(&Argument::Omitted));
                let values = fill(&template.iter().filter(is_given).copied().collect::<Vec<_>>(), &arguments, span)
                    .ok_or_else(|| self.faulty(callee.name, "has fewer 'emit_args' than 'params'"))?;
                match commands.pieces(&values, callee.context) {
                    Some(pieces) => self.pieces.extend(pieces),
                    None => self.pieces.push(Piece::Opaque(Opaque::numbers(&values))),
                }
            }
            Body::Statements(lines) => {
                for line in lines {
                    self.statement(line, &bound, callee.context, depth)?;
                }
            }
        }
        Ok(())
    }

    fn choose<'s>(&self, callee: &'s Callee, written: &[Argument], usage: Use) -> Result<Bound<'s>, Diagnostic> {
        let number = |argument: Option<&Argument>| match argument {
            Some(Argument::Number(value, _)) => Some(*value),
            _ => None,
        };
        let mut unbound = None;
        for shape in &callee.shapes {
            let applies = match &shape.when {
                When::Always => true,
                When::Mode(mode) => number(written.first()) == Some(*mode),
                When::Count(count) => written.len() == *count,
                When::Variable => {
                    number(written.last()).is_some_and(|last| self.commands.variables.get(last).is_some())
                }
                When::Holds(condition) => match self.bind(callee.name, shape, written, usage) {
                    Ok(bound) => self.number(&relex(condition, self.span), &bound)? != 0,
                    Err(error) => {
                        unbound = Some(error);
                        false
                    }
                },
            };
            if applies {
                return self.bind(callee.name, shape, written, usage);
            }
        }
        Err(unbound.unwrap_or_else(|| {
            let forms = callee.shapes.iter().map(|shape| match &shape.when {
                When::Mode(mode) => format!("mode {mode}"),
                When::Count(count) => crate::base::diagnostic::counted(*count, "argument"),
                When::Holds(condition) => condition.clone(),
                When::Always | When::Variable => String::new(),
            });
            Diagnostic::new(Code::NoVariant, format!("No form of '{}' takes these arguments", callee.name))
                .at(self.span)
                .help(format!("it has forms for {}", forms.collect::<Vec<_>>().join(", ")))
        }))
    }

    fn bind<'s>(
        &self,
        name: Symbol,
        shape: &'s Shape,
        written: &[Argument],
        usage: Use,
    ) -> Result<Bound<'s>, Diagnostic> {
        let mut bound = Bound { name, shape, arguments: shape.bind(name, written, usage, self.span)? };
        for (index, parameter) in shape.parameters.iter().enumerate() {
            if let (Argument::Omitted, Some(default)) = (bound.arguments[index], &parameter.default)
                && !default.is_empty()
            {
                bound.arguments[index] = self.argument(&relex(default, self.span), &bound)?;
            }
        }
        Ok(bound)
    }

    /// One line of a database macro.
    fn statement(&mut self, line: &str, bound: &Bound, context: Context, depth: usize) -> Result<(), Diagnostic> {
        let tokens = relex(line, self.span);
        let (name, operands) = match tokens.as_slice() {
            [] => return Ok(()),
            [name, Token { kind: Kind::Open, spaced: false, .. }, inside @ .., Token { kind: Kind::Close, .. }] => {
                (name.text, inside)
            }
            [name, operands @ ..] => (name.text, operands),
        };
        let operands = operands.split(|token| token.kind == Kind::Comma).filter(|operand| !operand.is_empty());
        let mut arguments = operands.map(|operand| self.argument(operand, bound)).collect::<Result<Vec<_>, _>>()?;
        arguments.retain(|argument| *argument != Argument::Omitted);
        let commands = self.commands;
        let callee = commands.database.current(name, context).map(std::borrow::Cow::Borrowed);
        let callee = (callee.or_else(|| commands.find(self.assembler, name, context)))
            .ok_or_else(|| self.faulty(bound.name, &format!("calls '{name}', which nothing defines")))?;
        self.call(&callee, &arguments, Use::Statement, depth + 1)
    }

    fn argument(&self, tokens: &[Token], bound: &Bound) -> Result<Argument, Diagnostic> {
        match tokens {
            [only] if let Some(argument) = bound.get(only.text) => Ok(argument),
            _ => Ok(Argument::Number(self.number(tokens, bound)?, self.span)),
        }
    }

    fn number(&self, tokens: &[Token], bound: &Bound) -> Result<i64, Diagnostic> {
        let mut terms = Vec::new();
        expr::parse(tokens, Syntax::C, self.span, &mut terms)
            .map_err(|_| self.faulty(bound.name, &format!("has the invalid expression '{}'", expr::spell(tokens))))?;
        let value = |name| match bound.get(name) {
            Some(Argument::Number(value, _)) => Some(value),
            Some(_) => None,
            None => (self.assembler.constant(name, self.span).and_then(Result::ok))
                .or_else(|| self.commands.constant(name))
                .or_else(|| built_in::assumed_by_databases(name)),
        };
        expr::evaluate(&terms, Syntax::C, value).map_err(|fault| match fault {
            Fault::Unknown(name, _) if let Some(argument) = bound.get(name) => {
                let message =
                    format!("'{}' needs a number for '{}'", bound.name, name.as_str().trim_start_matches('$'));
                Diagnostic::new(Code::NotConstant, message).at(span_of(argument, self.span))
            }
            Fault::Unknown(name, _) => (fault.diagnostic())
                .note(format!("the database uses it in '{}'", bound.name))
                .help(format!("add '#define {name} VALUE' above, or include the header that has it")),
            Fault::DivisionByZero(_) => fault.diagnostic(),
        })
    }

    fn faulty(&self, entry: Symbol, fault: &str) -> Diagnostic {
        let error = Diagnostic::new(Code::InvalidDatabase, format!("The database's entry '{entry}' {fault}"));
        error.at(self.span).help("correct that entry, or write out the commands here")
    }
}

impl Bound<'_> {
    /// Conditions name a parameter bare, and everything else with a `$`.
    fn get(&self, name: Symbol) -> Option<Argument> {
        let name = name.as_str().trim_start_matches('$');
        self.shape.parameters.iter().position(|parameter| parameter.name == name).map(|index| self.arguments[index])
    }
}
