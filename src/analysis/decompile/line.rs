//! A command of a source, with the instructions that it became. What it does is read from those, so any
//! spelling will do.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::structure::Context;
use crate::analysis::decode::Instruction;
use crate::base::game::VarId;
use crate::base::source::{FilePath, Source, Symbol};
use crate::formats::bytecode::{Offset, Program};
use crate::languages::commands::{Commands, Role};
use crate::languages::rotom::syntax::{Block, Call, Expr, ExprKind, Radix, Statement, StatementKind, parse};

/// The tree of a text, with positions. The decomps' `TRUE` would come back as the keyword.
pub(super) fn placed(text: &str) -> Block {
    let source = Source::new(FilePath::root(), text.as_bytes());
    let (mut file, _) = parse(&source);
    for statement in &mut file {
        let StatementKind::Command(call) = &mut statement.kind else { continue };
        for argument in &mut call.arguments {
            if let (ExprKind::Bool(_), Some(span)) = (&argument.kind, argument.at.0) {
                argument.kind = ExprKind::Name(Symbol::new(source.slice(span)));
            }
        }
    }
    file
}

/// Finds the instructions of statements that were [`placed`] in the text of a program.
pub(super) struct LineReader<'a> {
    program: &'a Program,
    commands: &'a Commands,
    /// The bytes of each statement, by where in the text it starts.
    extents: FxHashMap<u32, Range<Offset>>,
}

impl<'a> LineReader<'a> {
    pub fn new(program: &'a Program, table_end: Offset, commands: &'a Commands) -> LineReader<'a> {
        let mut extents = FxHashMap::default();
        for field in program.fields.iter().filter(|field| field.offset >= table_end) {
            let end = Offset::new(field.offset.index() + field.width.bytes());
            extents.entry(field.statement.start).or_insert(field.offset..end).end = end;
        }
        LineReader { program, commands, extents }
    }

    /// None for a statement that emits nothing.
    pub fn extent(&self, statement: &Statement) -> Option<Range<Offset>> {
        self.extents.get(&statement.at.0?.start).cloned()
    }

    /// With no instructions unless the bytes are whole ones.
    pub fn line(&self, call: &Call, extent: Range<Offset>) -> Line<'a> {
        let mut line = Line { call: call.clone(), instructions: Vec::new(), sources: Vec::new() };
        let (bytes, mut at) = (&self.program.bytes[..extent.end.index()], extent.start);
        while at < extent.end {
            let Ok(instruction) = Instruction::read(self.commands, bytes, at) else {
                line.instructions.clear();
                break;
            };
            line.sources.extend((0..instruction.values.len()).filter_map(|index| {
                let field = self.program.field_at(instruction.offset_of(index))?;
                let is_source = |argument: &Expr| argument.at.0.is_some_and(|it| it.range() == field.span.range());
                Some((field.offset, call.arguments.iter().position(is_source)?))
            }));
            at = instruction.end;
            line.instructions.push(instruction);
        }
        line
    }
}

#[derive(Clone)]
pub(super) struct Line<'a> {
    pub call: Call,
    pub instructions: Vec<Instruction<'a>>,
    /// Where an operand is stored, and the position of the argument that it came from.
    sources: Vec<(Offset, usize)>,
}

impl<'a> Line<'a> {
    /// The position of the argument that became the operand at this offset.
    pub fn argument_at(&self, offset: Offset) -> Option<usize> {
        self.sources.iter().find(|(at, _)| *at == offset).map(|(_, position)| *position)
    }

    /// The argument that became this operand. None where the macro supplies it.
    pub fn written(&self, instruction: &Instruction, index: usize) -> Option<Expr> {
        Some(self.call.arguments[self.argument_at(instruction.offset_of(index))?].clone())
    }

    /// The operand as it was written, or else as an author would write it.
    pub fn operand(&self, instruction: &Instruction, index: usize, context: &Context<'_>) -> Expr {
        let value = instruction.values[index].into();
        self.written(instruction, index).unwrap_or_else(|| match context.commands.variables().get(value) {
            Some(id) => (context.variable_name)(id).map_or(Expr::number(value, Radix::Hex(0)), Expr::name),
            None => Expr::number(value, Radix::Decimal),
        })
    }

    /// The label that its last instruction names, as it was written.
    pub fn target(&self) -> Option<Expr> {
        let last = self.instructions.last()?;
        self.written(last, last.operands().position(|(operand, _)| operand.kind.is_relative())?)
    }

    /// One instruction of a macro, as a line of its own.
    pub fn part(&self, instruction: &Instruction<'a>, context: &Context<'_>) -> Line<'a> {
        let (name, order) = context.commands.spell(instruction.command, &instruction.values);
        let arguments = order.iter().map(|index| self.operand(instruction, *index, context)).collect();
        Line {
            call: Call { name: name.into(), arguments },
            instructions: vec![instruction.clone()],
            sources: order.iter().map(|index| instruction.offset_of(*index)).zip(0..).collect(),
        }
    }

    /// The call as it stands in a condition: without its result, where that is the result variable.
    pub fn as_term(&self) -> Option<Expr> {
        let [only] = &self.instructions[..] else { return None };
        let mut results = only.operands().enumerate().filter(|(_, (operand, _))| operand.kind.is_written());
        let ((index, (operand, value)), None) = (results.next()?, results.next()) else { return None };
        let is_plain = only.command.name.folded() == self.call.name.symbol.folded()
            && operand.kind.is_result()
            && !only.role().is_some_and(Role::assigns);
        let mut call = self.call.clone();
        call.arguments.remove(self.argument_at(only.offset_of(index))?);
        (is_plain && value == u32::from(VarId::RESULT.0)).then(|| ExprKind::Call(Box::new(call)).into())
    }
}
