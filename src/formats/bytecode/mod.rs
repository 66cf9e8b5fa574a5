//! A compiled script: its bytes, and where in the source each came from.

mod init;
mod width;

use serde::{Deserialize, Serialize};

use crate::base::source::{Span, Symbol};

pub(crate) use init::{InitRow, InitScript, Trigger};
pub(crate) use width::Width;

/// Ends a jump table. The engine never reads it; tools do.
pub(crate) const TABLE_END: u16 = 0xFD13;

/// Actions start, and files end, at a multiple of this many bytes.
pub(crate) const ALIGNMENT: usize = 4;

pub(crate) const MAX_ALIGNMENT: i64 = 1 << 16;
pub(crate) const MAX_PROGRAM_BYTES: usize = 16 << 20;

/// A number of bytes from the start of a script file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Offset(pub u32);

impl Offset {
    pub fn new(index: usize) -> Offset {
        Offset(u32::try_from(index).unwrap_or(u32::MAX))
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl std::fmt::Display for Offset {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:#06X}", self.0)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Program {
    pub bytes: Vec<u8>,
    /// In order of offset.
    pub labels: Vec<Label>,
    /// In order of offset. Empty unless the assembler was asked to map the source.
    pub fields: Vec<Field>,
    /// The names written in a `.s` file, in its order. Empty unless the assembler was asked to map the source.
    pub uses: Vec<NameUse>,
    /// In order of offset.
    pub locals: Vec<LocalUse>,
}

/// An instruction that uses a variable which the Rotom compiler chose.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LocalUse {
    pub offset: Offset,
    pub variable: crate::base::game::VarId,
    /// The local that the variable holds there. None for part of a calculation.
    pub name: Option<Symbol>,
}

/// A name as it stands in a script's own text. The place that defines a name counts as a use of it too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct NameUse {
    /// As its definition spells it, which for a macro may be in another case.
    pub name: Symbol,
    pub span: Span,
    /// None for a name that nothing defines.
    pub definition: Option<(NameKind, Span)>,
    /// For a define that is only another name: the last name of that chain, and where it is defined.
    pub stands_for: Option<(Symbol, Span)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NameKind {
    /// A define, an enum's member, or a symbol that `.set` gave a value.
    Constant,
    Label,
    Macro,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Label {
    pub name: Symbol,
    pub offset: Offset,
    pub span: Span,
}

/// One emitted number: an opcode, an operand, a table entry or data.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Field {
    pub offset: Offset,
    pub width: Width,
    /// None where it waited for a name that was not defined yet.
    pub value: Option<i64>,
    /// The first name that it waited for.
    pub awaits: Option<Symbol>,
    /// Computed from the current offset, as a jump's operand is.
    pub relative: bool,
    /// Bit `n` is set when argument `n` (from 0) of the statement's own call reached it.
    pub arguments: u32,
    /// The innermost macro, and a number that only that one expansion of it has.
    pub owner: Option<(Symbol, u32)>,
    /// The argument that it came from, else the statement.
    pub span: Span,
    pub statement: Span,
}

impl Program {
    /// The field that holds the byte at `offset`.
    pub fn field_at(&self, offset: Offset) -> Option<&Field> {
        let after = self.fields.partition_point(|field| field.offset <= offset);
        self.fields[..after].last().filter(|field| offset.index() < field.offset.index() + field.width.bytes())
    }

    /// What the instruction at `offset` uses this variable for, if the Rotom compiler chose it.
    pub fn local_at(&self, offset: Offset, variable: crate::base::game::VarId) -> Option<&LocalUse> {
        let first = self.locals.partition_point(|local| local.offset < offset);
        self.locals[first..].iter().take_while(|local| local.offset == offset).find(|local| local.variable == variable)
    }

    /// The first label at `offset`.
    pub fn label_at(&self, offset: Offset) -> Option<&Label> {
        let first = self.labels.partition_point(|label| label.offset < offset);
        self.labels.get(first).filter(|label| label.offset == offset)
    }
}

pub(crate) fn read(bytes: &[u8], at: usize, width: Width) -> Option<u32> {
    width.read(bytes.get(at..)?)
}

pub(crate) fn read_u16(bytes: &[u8], at: usize) -> Option<u16> {
    read(bytes, at, Width::U16).map(|value| value as u16)
}

/// Where a distance that is stored just before `end` leads. Before the file's start, that is an
/// offset far past its end.
pub(crate) fn destination(end: usize, distance: u32) -> Offset {
    Offset(Offset::new(end).0.wrapping_add(distance))
}
