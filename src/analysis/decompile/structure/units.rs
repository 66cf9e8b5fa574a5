//! A flat file as a list of what its lines do.

use std::ops::{Range, RangeInclusive};

use rustc_hash::{FxHashMap, FxHashSet};

use super::Context;
use super::condition::Test;
use crate::analysis::decode::{Flow, Instruction, Table};
use crate::analysis::decompile::line::{Line, LineReader};
use crate::base::game::VarId;
use crate::base::source::Symbol;
use crate::formats::bytecode::{Offset, Program};
use crate::languages::commands::Role;
use crate::languages::rotom::syntax::{Block, Call, Expr, Pragma, Statement, StatementKind};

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
    Test(Box<Test>),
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

impl Units {
    /// `file` was parsed from the text that `program` was compiled from.
    pub fn read(file: Block, program: &Program, context: &Context<'_>) -> Units {
        let table = Table::read(&program.bytes).unwrap_or_default();
        let reader = LineReader::new(program, table.end, context.commands);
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
                    let extent = reader.extent(statement).unwrap_or(offset..offset);
                    (offset, units.end) = (extent.start, extent.end);
                    kind_of(line.insert(reader.line(call, extent)), program, context)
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
            let pair = previous
                .as_ref()
                .zip(line.as_ref())
                .and_then(|(first, second)| Test::read(&[first, second], program, context));
            match (pair, units.all.last_mut()) {
                (Some(test), Some(last)) => {
                    last.kind = UnitKind::Test(Box::new(test));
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

fn kind_of(line: &Line<'_>, program: &Program, context: &Context<'_>) -> UnitKind {
    match (&line.instructions[..], Test::read(&[line], program, context)) {
        (_, Some(test)) => UnitKind::Test(Box::new(test)),
        ([only], _) if let (Some(Role::Jump), Flow::Jump(target)) = (only.role(), only.flow()) => {
            UnitKind::Jump(target)
        }
        (all, _) => {
            UnitKind::Command { ends: all.last().is_some_and(|last| !last.flow().continues()), as_term: line.as_term() }
        }
    }
}
