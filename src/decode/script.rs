//! Everything that a file's slots can reach.

use std::collections::{BTreeMap, BTreeSet};

use super::{Action, Fault, Flow, Instruction, Problem, Table};
use crate::bytecode::Offset;
use crate::commands::{Commands, Kind};

/// In a faulty file, instructions and actions may overlap.
#[derive(Debug)]
pub(crate) struct Script<'a> {
    commands: &'a Commands,
    pub bytes: &'a [u8],
    pub table: Table,
    pub instructions: BTreeMap<Offset, Instruction<'a>>,
    pub actions: BTreeMap<Offset, Action>,
    /// Where decoding had to stop. Other paths go on.
    pub faults: BTreeMap<Offset, Fault>,
}

/// Instructions that run one after another, entered only at the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Block {
    pub start: Offset,
    /// The start of its last instruction.
    pub last: Offset,
    pub end: Offset,
    /// How the last instruction leaves it.
    pub flow: Flow,
}

impl<'a> Script<'a> {
    /// Fails only when the jump table is damaged.
    pub fn read(commands: &'a Commands, bytes: &'a [u8]) -> Result<Script<'a>, Fault> {
        let table = Table::read(bytes)?;
        let entries = table.entries.clone();
        let (instructions, actions, faults) = Default::default();
        let mut script = Script { commands, bytes, table, instructions, actions, faults };
        script.explore(entries);
        Ok(script)
    }

    /// Adds all that the code at `starts` can reach.
    pub fn explore(&mut self, starts: impl IntoIterator<Item = Offset>) {
        let mut waiting: Vec<Offset> = starts.into_iter().collect();
        let mut actions = BTreeSet::new();
        while let Some(offset) = waiting.pop() {
            if self.instructions.contains_key(&offset) {
                continue;
            }
            let instruction = match Instruction::read(self.commands, self.bytes, offset) {
                Ok(instruction) => instruction,
                Err(fault) => {
                    self.faults.insert(offset, fault);
                    continue;
                }
            };
            for (kind, target) in instruction.targets() {
                if target.index() > self.bytes.len() {
                    self.faults
                        .insert(offset, Fault { offset, problem: Problem::TargetOutside(instruction.command.name) });
                } else if kind == Kind::Action {
                    actions.insert(target);
                } else {
                    waiting.push(target);
                }
            }
            if instruction.flow().continues() {
                waiting.push(instruction.end);
            }
            self.instructions.insert(offset, instruction);
        }
        // Last first, so that a list that runs into the next one stops there.
        for offset in actions.into_iter().rev() {
            let known = |at| match self.faults.get(&at) {
                Some(fault) if fault.problem == Problem::UnterminatedAction => Some(None),
                _ => self.actions.get(&at).map(|action| Some(action.end)),
            };
            match Action::read_until(self.bytes, offset, known) {
                Ok(action) => drop(self.actions.insert(offset, action)),
                Err(fault) => drop(self.faults.insert(offset, fault)),
            }
        }
    }

    /// The flow graph, by each block's start. A call ends a block.
    pub fn blocks(&self) -> BTreeMap<Offset, Block> {
        let mut starts: BTreeSet<Offset> = self.table.entries.iter().copied().collect();
        let mut followed = BTreeSet::new();
        for instruction in self.instructions.values() {
            starts.extend(instruction.targets().filter(|(kind, _)| *kind == Kind::Code).map(|(_, target)| target));
            if instruction.flow() == Flow::Next && !followed.insert(instruction.end) {
                starts.insert(instruction.end);
            }
        }
        let begins = |offset: &Offset| starts.contains(offset) || !followed.contains(offset);
        let block = |first: &Instruction| {
            let mut last = first;
            while last.flow() == Flow::Next
                && !begins(&last.end)
                && let Some(next) = self.instructions.get(&last.end)
            {
                last = next;
            }
            (first.offset, Block { start: first.offset, last: last.offset, end: last.end, flow: last.flow() })
        };
        self.instructions.values().filter(|first| begins(&first.offset)).map(block).collect()
    }

    pub fn instructions_of(&self, block: Block) -> impl Iterator<Item = &Instruction<'a>> {
        std::iter::successors(self.instructions.get(&block.start), move |instruction| {
            self.instructions.get(&instruction.end).filter(|_| instruction.offset < block.last)
        })
    }
}
