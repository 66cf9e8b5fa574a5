//! One command and its operands.

use super::{Fault, Problem, destination, read, read_u16};
use crate::base::effect::{self, Effect, Text};
use crate::base::flow;
use crate::base::game::{Opcode, VarId};
use crate::formats::bytecode::Offset;
use crate::languages::commands::{Command, Commands, Kind, Layout, Operand, Role};

#[derive(Clone, Debug)]
pub(crate) struct Instruction<'a> {
    pub offset: Offset,
    /// Just past its last operand.
    pub end: Offset,
    pub command: &'a Command,
    pub layout: &'a Layout,
    /// In binary order. A distance is given as the offset that it leads to.
    pub values: Vec<u32>,
    pub effects: Vec<Effect<Stored>>,
    flow: Flow,
}

/// Where execution goes from an instruction.
pub(crate) type Flow = flow::Flow<Offset>;

/// An operand as the bytes have it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Stored {
    pub offset: Offset,
    /// A distance is given as the offset that it leads to.
    pub value: u32,
}

impl Stored {
    pub fn word(self) -> u16 {
        self.value as u16
    }

    pub fn variable(self) -> VarId {
        VarId(self.word())
    }
}

impl effect::Operand for Stored {
    fn number(self) -> Option<u32> {
        Some(self.value)
    }
}

impl<'a> Instruction<'a> {
    pub fn read(commands: &'a Commands, bytes: &[u8], offset: Offset) -> Result<Instruction<'a>, Fault> {
        let fault = |problem| Fault { offset, problem };
        let opcode = Opcode(read_u16(bytes, offset.index()).ok_or(fault(Problem::FallsOffEnd))?);
        let command = commands.command(opcode).ok_or(fault(Problem::UnknownOpcode(opcode)))?;
        let cut_off = fault(Problem::CutOff(command.name));
        let mut at = offset.index() + 2;
        let first = command.layouts[0].operands.first().map(|first| read(bytes, at, first.width).ok_or(cut_off));
        let first = first.transpose()?;
        let layout = command.layout(first).ok_or(fault(Problem::UnknownMode(command.name, first.unwrap_or(0))))?;
        let mut stored = Vec::with_capacity(layout.operands.len());
        for operand in &layout.operands {
            let value = read(bytes, at, operand.width).ok_or(cut_off)?;
            let offset = Offset::new(at);
            at += operand.width.bytes();
            let value = if operand.kind.is_relative() { destination(at, value).0 } else { value };
            stored.push(Stored { offset, value });
        }
        // A lint keeps every instruction of a game, and a copy has no spare capacity.
        let effects = command.effects(&stored).as_slice().to_vec();
        let flow = command.flow(&stored).map(|target| Offset(target.value));
        let values = stored.iter().map(|operand| operand.value).collect();
        Ok(Instruction { offset, end: Offset::new(at), command, layout, values, effects, flow })
    }

    pub fn role(&self) -> Option<Role> {
        self.command.role
    }

    pub fn operands(&self) -> impl Iterator<Item = (&'a Operand, u32)> {
        self.layout.operands.iter().zip(self.values.iter().copied())
    }

    /// The first operand of this kind.
    pub fn value_of(&self, kind: Kind) -> Option<u32> {
        self.operands().find(|(operand, _)| operand.kind == kind).map(|(_, value)| value)
    }

    /// Where the operand at `index` is stored.
    pub fn offset_of(&self, index: usize) -> Offset {
        Offset::new(
            self.offset.index() + 2 + self.layout.widths().take(index).map(|width| width.bytes()).sum::<usize>(),
        )
    }

    /// The operands that are labels, with their kind.
    pub fn targets(&self) -> impl Iterator<Item = (Kind, Offset)> {
        self.operands()
            .filter(|(operand, _)| operand.kind.is_relative())
            .map(|(operand, to)| (operand.kind, Offset(to)))
    }

    pub fn has(&self, effect: Effect<Stored>) -> bool {
        self.effects.contains(&effect)
    }

    /// Every message that it can show.
    pub fn texts(&self) -> impl Iterator<Item = Text<Stored>> {
        self.effects.iter().flat_map(Effect::texts)
    }

    /// The code of the condition on which it jumps or calls.
    pub fn condition(&self) -> Option<u32> {
        self.effects.iter().find_map(|effect| match effect {
            Effect::TestCondition(code) => Some(code.value),
            _ => None,
        })
    }

    pub fn flow(&self) -> Flow {
        self.flow
    }
}
