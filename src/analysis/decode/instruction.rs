//! One command and its operands.

use super::{Fault, Problem, destination, read, read_u16};
use crate::base::game::Opcode;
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
}

/// Where execution goes from an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flow {
    Next,
    End,
    Return,
    Jump(Offset),
    /// There, or on to the next instruction.
    Branch(Offset),
    Call(Offset),
    CallIf(Offset),
}

impl Flow {
    pub fn target(self) -> Option<Offset> {
        match self {
            Flow::Jump(target) | Flow::Branch(target) | Flow::Call(target) | Flow::CallIf(target) => Some(target),
            Flow::Next | Flow::End | Flow::Return => None,
        }
    }

    /// Whether the next instruction can run, perhaps after a call.
    pub fn continues(self) -> bool {
        !matches!(self, Flow::End | Flow::Return | Flow::Jump(_))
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
        let mut values = Vec::with_capacity(layout.operands.len());
        for operand in &layout.operands {
            let value = read(bytes, at, operand.width).ok_or(cut_off)?;
            at += operand.width.bytes();
            values.push(if operand.kind.is_relative() { destination(at, value).0 } else { value });
        }
        Ok(Instruction { offset, end: Offset::new(at), command, layout, values })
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

    pub fn flow(&self) -> Flow {
        match (self.role(), self.value_of(Kind::Code).map(Offset)) {
            (Some(Role::Return), _) => Flow::Return,
            (Some(Role::Call), Some(target)) => Flow::Call(target),
            (Some(Role::CallIf), Some(target)) => Flow::CallIf(target),
            (_, Some(target)) if self.command.ends => Flow::Jump(target),
            (_, Some(target)) => Flow::Branch(target),
            (_, None) if self.command.ends => Flow::End,
            (_, None) => Flow::Next,
        }
    }
}
