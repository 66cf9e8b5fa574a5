//! The instructions that a call comes down to.

use super::{Command, Commands, Context, Kind, Operand};
use crate::base::diagnostic::Diagnostic;
use crate::base::game::{MovementId, Opcode};
use crate::base::source::{Span, Symbol};
use crate::formats::bytecode::Width;
use crate::languages::asm::{Argument, Assembler};

#[derive(Clone, Debug)]
pub(crate) enum Piece<'c> {
    /// With its operands in binary order.
    Command(&'c Command, Vec<Argument>),
    Movement(MovementId, Argument),
    Opaque(Opaque),
}

/// Something other than whole, known commands.
#[derive(Clone, Debug)]
pub(crate) struct Opaque {
    emitter: Emitter,
    kinds: Vec<Kind>,
    arguments: Vec<Argument>,
}

#[derive(Clone, Debug)]
enum Emitter {
    Macro(Symbol),
    Numbers(Vec<Width>),
}

/// One number of an expansion.
#[derive(Clone, Copy, Debug)]
pub(super) struct Value {
    pub width: Width,
    pub is_relative: bool,
    pub argument: Argument,
}

impl Opaque {
    pub(super) fn call(name: Symbol, kinds: &[Kind], arguments: Vec<Argument>) -> Opaque {
        let mut kinds = kinds.to_vec();
        kinds.resize(arguments.len(), kinds.last().copied().unwrap_or(Kind::Plain));
        Opaque { emitter: Emitter::Macro(name), kinds, arguments }
    }

    pub(super) fn numbers(values: &[Value]) -> Opaque {
        let emitter = Emitter::Numbers(values.iter().map(|value| value.width).collect());
        let kinds = values.iter().map(|value| if value.is_relative { Kind::Code } else { Kind::Plain }).collect();
        Opaque { emitter, kinds, arguments: values.iter().map(|value| value.argument).collect() }
    }

    pub fn arguments_mut(&mut self) -> &mut [Argument] {
        &mut self.arguments
    }
}

fn number(argument: Argument) -> Option<u32> {
    match argument {
        Argument::Number(value, _) => u32::try_from(value).ok(),
        Argument::Name(..) | Argument::Omitted => None,
    }
}

impl Piece<'_> {
    /// For an opaque piece its arguments, with what they seem to be.
    pub fn operands(&self) -> impl Iterator<Item = (Kind, Argument)> {
        let (layout, kinds, arguments): (&[Operand], &[Kind], &[Argument]) = match self {
            Piece::Command(command, arguments) => (layout_for(command, arguments), &[], arguments),
            Piece::Movement(_, count) => (&[], &[Kind::Plain], std::slice::from_ref(count)),
            Piece::Opaque(opaque) => (&[], &opaque.kinds, &opaque.arguments),
        };
        layout.iter().map(|operand| operand.kind).chain(kinds.iter().copied()).zip(arguments.iter().copied())
    }

    pub fn emit(&self, assembler: &mut Assembler, statement: Span) -> Result<(), Diagnostic> {
        if let Piece::Opaque(Opaque { emitter: Emitter::Macro(name), arguments, .. }) = self {
            return assembler.call(*name, arguments, statement);
        }
        self.each_value(statement, |value| match value.argument {
            Argument::Name(label, span) if value.is_relative => assembler.relative(label, span, statement),
            argument => assembler.data(value.width, argument, statement),
        })
    }

    /// Visits nothing for a macro that has to be run.
    pub(super) fn each_value<E>(&self, span: Span, mut visit: impl FnMut(Value) -> Result<(), E>) -> Result<(), E> {
        let mut visit = |width, is_relative, argument| visit(Value { width, is_relative, argument });
        match self {
            Piece::Command(command, arguments) => {
                visit(Width::U16, false, Argument::Number(command.opcode.0.into(), span))?;
                let mut operands = layout_for(command, arguments).iter().zip(arguments);
                operands.try_for_each(|(operand, argument)| visit(operand.width, operand.kind.is_relative(), *argument))
            }
            Piece::Movement(id, count) => {
                visit(Width::U16, false, Argument::Number(id.0.into(), span))?;
                visit(Width::U16, false, *count)
            }
            Piece::Opaque(Opaque { emitter: Emitter::Numbers(widths), .. }) => (widths.iter().zip(self.operands()))
                .try_for_each(|(width, (kind, argument))| visit(*width, kind.is_relative(), argument)),
            Piece::Opaque(_) => Ok(()),
        }
    }
}

fn layout_for<'c>(command: &'c Command, arguments: &[Argument]) -> &'c [Operand] {
    command.layout(arguments.first().copied().and_then(number)).map_or(&[], |layout| &layout.operands)
}

impl Commands {
    /// None unless the values are whole commands, or whole movements.
    pub(super) fn pieces(&self, mut values: &[Value], context: Context) -> Option<Vec<Piece<'_>>> {
        let mut pieces = Vec::new();
        while let [head, rest @ ..] = values {
            let id = u16::try_from(number(head.argument)?).ok().filter(|_| head.width == Width::U16)?;
            if context == Context::Action {
                let (count, rest) = rest.split_first().filter(|(count, _)| count.width == Width::U16)?;
                pieces.push(Piece::Movement(MovementId(id), count.argument));
                values = rest;
                continue;
            }
            let command = self.command(Opcode(id))?;
            let layout = command.layout(rest.first().and_then(|first| number(first.argument)))?;
            let operands;
            (operands, values) = rest.split_at_checked(layout.operands.len())?;
            let fits = operands.iter().zip(&layout.operands).all(|(value, operand)| {
                let is_number = matches!(value.argument, Argument::Number(..));
                value.width == operand.width && (is_number || value.is_relative == operand.kind.is_relative())
            });
            pieces.push(fits.then(|| Piece::Command(command, operands.iter().map(|value| value.argument).collect()))?);
        }
        Some(pieces)
    }
}
