//! A file as one flat list, with its structures turned into jumps.

use crate::base::source::{Span, Symbol};
use crate::formats::bytecode::Width;
use crate::languages::asm::Argument;
use crate::languages::commands::{Kind, Piece, Role};

/// Starts each name that the compiler makes up, and no name that an author can write.
pub(super) const GENERATED: char = '@';

pub(super) struct Step<'a> {
    pub op: Op<'a>,
    /// The statement that it came from.
    pub span: Span,
}

pub(super) enum Op<'a> {
    Label(Symbol),
    Piece(Piece<'a>),
    /// A label here is a distance, as in a jump.
    Data(Width, Argument),
    Align(usize),
    /// Movements follow.
    Action(Symbol),
    /// The jumps before it cover every case, so nothing gets here.
    Unreachable,
    Removed,
}

impl Step<'_> {
    pub fn role(&self) -> Option<Role> {
        match &self.op {
            Op::Piece(Piece::Command(command, _)) => command.role,
            _ => None,
        }
    }

    pub fn operands(&self) -> impl Iterator<Item = (Kind, Argument)> {
        let piece = if let Op::Piece(piece) = &self.op { Some(piece) } else { None };
        piece.into_iter().flat_map(Piece::operands)
    }

    /// In the order of [`Step::operands`].
    pub fn arguments_mut(&mut self) -> &mut [Argument] {
        match &mut self.op {
            Op::Piece(Piece::Command(_, arguments)) => arguments,
            Op::Piece(Piece::Opaque(opaque)) => opaque.arguments_mut(),
            _ => &mut [],
        }
    }

    /// Where it may jump or call.
    pub fn targets(&self) -> impl Iterator<Item = Argument> {
        self.operands().filter(|(kind, _)| *kind == Kind::Code).map(|(_, target)| target)
    }
}

pub(super) fn number(argument: Argument) -> Option<i64> {
    match argument {
        Argument::Number(number, _) => Some(number),
        _ => None,
    }
}
