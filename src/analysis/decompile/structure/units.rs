//! A flat file as a list of what its lines do.

use std::ops::{Range, RangeInclusive};

use rustc_hash::{FxHashMap, FxHashSet};

use super::Context;
use super::condition::Test;
use crate::analysis::decode::{Flow, Instruction, Table};
use crate::base::game::VarId;
use crate::base::source::{Span, Symbol};
use crate::formats::bytecode::{Field, Offset, Program};
use crate::languages::commands::Role;
use crate::languages::rotom::syntax::{Block, Call, Expr, ExprKind, Pragma, Statement, StatementKind};

pub(super) struct Units {
    /// In order of offset.
    pub all: Vec<Unit>,
    pub end: Offset,
    /// Comments after the last statement.
    pub rest: Block,
    /// The first and the last unit that name each label.
    users: FxHashMap<Symbol, RangeInclusive<usize>>,
    /// Where calls lead.
    pub subroutines: FxHashSet<Offset>,
    pub jumps: usize,
}

pub(super) struct Unit {
    pub kind: UnitKind,
    pub offset: Offset,
    /// Comments and blank lines above it.
    pub above: Block,
    /// With the comments beside and between them.
    pub lines: Block,
    /// Whether the first thing that it does with the result variable is to read it.
    pub reads_result: Option<bool>,
}

pub(super) enum UnitKind {
    Label(Symbol),
    Jump(Offset),
    Test(Test),
    /// `as_term` is the call without its result, where that is the result variable.
    Command {
        ends: bool,
        as_term: Option<Expr>,
    },
    /// It belongs at the top level of a file.
    Barrier,
}

impl Unit {
    pub fn comments(&self) -> impl Iterator<Item = Statement> {
        self.lines.iter().filter(|line| matches!(line.kind, StatementKind::Comment { .. })).cloned()
    }
}

/// A command of the source, with the instructions that it became.
pub(super) struct Line<'a> {
    pub call: &'a Call,
    pub instructions: Vec<Instruction<'a>>,
}

impl Line<'_> {
    /// The position of the argument that became this field.
    pub fn argument_of(&self, field: &Field) -> Option<usize> {
        let is_here = |span: Span| span.range() == field.span.range();
        self.call.arguments.iter().position(|argument| argument.at.0.is_some_and(is_here))
    }
}

struct Reader<'a> {
    program: &'a Program,
    context: &'a Context<'a>,
    /// The bytes of each statement, by where in the text it starts.
    extents: FxHashMap<u32, Range<Offset>>,
}

impl Units {
    /// `file` was parsed from the text that `program` was compiled from.
    pub fn read(file: Block, program: &Program, context: &Context<'_>) -> Units {
        let table = Table::read(&program.bytes).unwrap_or_default();
        let mut reader = Reader { program, context, extents: FxHashMap::default() };
        for field in program.fields.iter().filter(|field| field.offset >= table.end) {
            let end = Offset::new(field.offset.index() + field.width.bytes());
            reader.extents.entry(field.statement.start).or_insert(field.offset..end).end = end;
        }
        let labels: FxHashMap<_, _> = program.labels.iter().map(|label| (label.name, label.offset)).collect();
        // A table from another file names plain labels, which have to stay.
        let has_headers = file.iter().any(|statement| matches!(statement.kind, StatementKind::Script { .. }));
        let entries: FxHashSet<_> = table.entries.iter().filter(|_| !has_headers).collect();
        let mut units = Units {
            all: Vec::new(),
            end: table.end,
            rest: Block::new(),
            users: FxHashMap::default(),
            subroutines: FxHashSet::default(),
            jumps: 0,
        };
        let mut previous = None;
        for statement in &file {
            let (mut offset, mut line) = (units.end, None);
            let kind = match &statement.kind {
                StatementKind::Comment { trailing: true, .. } if let Some(last) = units.all.last_mut() => {
                    last.lines.push(statement.clone());
                    continue;
                }
                trivia if trivia.is_trivia() => {
                    units.rest.push(statement.clone());
                    continue;
                }
                StatementKind::Label(name) => {
                    offset = labels.get(&name.symbol).copied().unwrap_or(offset);
                    units.end = offset;
                    if entries.contains(&offset) { UnitKind::Barrier } else { UnitKind::Label(name.symbol) }
                }
                StatementKind::Command(call) => {
                    let extent = statement.at.0.and_then(|span| reader.extents.get(&span.start)).cloned();
                    let extent = extent.unwrap_or(offset..offset);
                    (offset, units.end) = (extent.start, extent.end);
                    reader.kind(line.insert(reader.line(call, extent)))
                }
                _ => UnitKind::Barrier,
            };
            let instructions = line.iter().flat_map(|line| &line.instructions);
            units.jumps += instructions.clone().filter(|one| one.role() == Some(Role::JumpIf)).count();
            let calls = instructions.clone().filter(|one| matches!(one.flow(), Flow::Call(_) | Flow::CallIf(_)));
            units.subroutines.extend(calls.filter_map(|call| call.flow().target()));
            let result = instructions.flat_map(Instruction::operands).find(|(operand, value)| {
                *value == u32::from(VarId::RESULT.0) && (operand.kind.needs_variable() || operand.kind.is_flexible())
            });
            let reads_result = result.map(|(operand, _)| !operand.kind.is_result());
            let pair = previous.as_ref().zip(line.as_ref()).and_then(|(first, second)| reader.test(&[first, second]));
            match (pair, units.all.last_mut()) {
                (Some(test), Some(last)) => {
                    last.kind = UnitKind::Test(test);
                    last.lines.extend(units.rest.drain(..).chain([statement.clone()]));
                }
                _ => {
                    let (above, lines) = (std::mem::take(&mut units.rest), vec![statement.clone()]);
                    units.all.push(Unit { kind, offset, above, lines, reads_result });
                }
            }
            let index = units.all.len() - 1;
            for name in names_in(statement).filter(|name| labels.contains_key(name)) {
                let users = units.users.entry(name).or_insert(index..=index);
                *users = *users.start()..=index;
            }
            previous = line;
        }
        units
    }

    pub fn is_used(&self, label: Symbol) -> bool {
        self.users.contains_key(&label)
    }

    pub fn is_used_only_in(&self, label: Symbol, range: &Range<usize>) -> bool {
        self.users.get(&label).is_none_or(|users| range.contains(users.start()) && range.contains(users.end()))
    }
}

/// The names that are whole arguments or values of one line.
pub(super) fn names_in(statement: &Statement) -> impl Iterator<Item = Symbol> {
    let values = match &statement.kind {
        StatementKind::Command(Call { arguments: values, .. }) | StatementKind::Pragma(Pragma::Data { values, .. }) => {
            &values[..]
        }
        _ => &[],
    };
    values.iter().filter_map(Expr::as_name).map(|name| name.symbol)
}

impl<'a> Reader<'a> {
    /// With no instructions unless the bytes are whole ones.
    fn line(&self, call: &'a Call, extent: Range<Offset>) -> Line<'a> {
        let (bytes, mut instructions, mut at) = (&self.program.bytes[..extent.end.index()], Vec::new(), extent.start);
        while at < extent.end {
            let Ok(instruction) = Instruction::read(self.context.commands, bytes, at) else {
                return Line { call, instructions: Vec::new() };
            };
            at = instruction.end;
            instructions.push(instruction);
        }
        Line { call, instructions }
    }

    fn test(&self, lines: &[&Line<'_>]) -> Option<Test> {
        Test::read(lines, self.program, self.context)
    }

    fn kind(&self, line: &Line<'_>) -> UnitKind {
        match (&line.instructions[..], self.test(&[line])) {
            (_, Some(test)) => UnitKind::Test(test),
            ([only], _) if let (Some(Role::Jump), Flow::Jump(target)) = (only.role(), only.flow()) => {
                UnitKind::Jump(target)
            }
            (all, _) => UnitKind::Command {
                ends: all.last().is_some_and(|last| !last.flow().continues()),
                as_term: self.as_term(line),
            },
        }
    }

    fn as_term(&self, line: &Line<'_>) -> Option<Expr> {
        let [only] = &line.instructions[..] else { return None };
        let mut results = only.operands().enumerate().filter(|(_, (operand, _))| operand.kind.is_written());
        let ((index, (operand, value)), None) = (results.next()?, results.next()) else { return None };
        let is_plain = only.command.name.folded() == line.call.name.symbol.folded()
            && operand.kind.is_result()
            && !only.role().is_some_and(Role::assigns);
        let position = line.argument_of(self.program.field_at(only.offset_of(index))?)?;
        let mut call = line.call.clone();
        call.arguments.remove(position);
        (is_plain && value == u32::from(VarId::RESULT.0)).then(|| ExprKind::Call(Box::new(call)).into())
    }
}
