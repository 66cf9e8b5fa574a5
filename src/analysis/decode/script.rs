//! Everything that a file's slots can reach: a graph whose edges are each instruction's flow.

use std::collections::{BTreeMap, BTreeSet};

use super::{Action, Fault, Instruction, Problem, Table};
use crate::base::flow::Flow;
use crate::formats::bytecode::Offset;
use crate::languages::commands::{Commands, Kind};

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

    /// Each instruction's flow, in the order of `instructions`, with targets as positions in it.
    /// A path that leads to a fault ends there.
    pub fn flows(&self) -> Vec<Flow<usize>> {
        let offsets: Vec<Offset> = self.instructions.keys().copied().collect();
        let flow = |(node, instruction): (usize, &Instruction)| {
            let flow = instruction.flow();
            let target = flow.target().map(|target| offsets.binary_search(&target));
            let next_is_adjacent = offsets.get(node + 1) == Some(&instruction.end);
            match target {
                Some(Err(_)) => Flow::End,
                Some(Ok(target)) if flow.continues() && !next_is_adjacent => Flow::Jump(target),
                None if flow.continues() && !next_is_adjacent => Flow::End,
                _ => flow.map(|_| target.and_then(Result::ok).unwrap_or(node)),
            }
        };
        self.instructions.values().enumerate().map(flow).collect()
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
}
