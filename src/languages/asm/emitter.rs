//! The bytes of a script as they grow, with the places that still wait for a name.

use super::blame::Position;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::expr::Term;
use crate::base::source::{Span, Symbol};
use crate::formats::bytecode::{Field, MAX_PROGRAM_BYTES, Offset, Program, Width};

const MAX_FIELDS: usize = 250_000;

/// `mov r0, r0` and `mov r8, r8`, with which GNU as pads a section of code.
const ARM_NOP: &[u8] = &0xE1A0_0000_u32.to_le_bytes();
const THUMB_NOP: &[u8] = &0x46C0_u16.to_le_bytes();

#[derive(Default)]
pub(super) struct Emitter {
    pub program: Program,
    pub maps_source: bool,
    pub fixups: Vec<Fixup>,
    /// Whether the dialect pads a section of code with instructions.
    pads_code: bool,
    /// The one that has the bytes.
    section: Section,
    /// The directive that left that section. Nothing may be emitted until another returns to it.
    left_at: Option<Span>,
    /// The largest that the section was asked for.
    alignment: usize,
    is_thumb: bool,
}

/// The default is `.text`, where a file starts.
#[derive(Clone, Copy, Default)]
pub(super) struct Section {
    pub name: Option<Symbol>,
    pub is_data: bool,
}

/// A number that is filled in after the last line.
pub(super) struct Fixup {
    pub offset: Offset,
    pub width: Width,
    pub terms: Vec<Term>,
    pub span: Span,
    pub position: Position,
    /// What an object file that is never linked has in place of an undefined name here.
    pub unlinked_value: Option<i64>,
}

impl Emitter {
    pub fn new(pads_code: bool) -> Emitter {
        Emitter { pads_code, ..Emitter::default() }
    }

    pub fn is_untouched(&self) -> bool {
        self.program.bytes.is_empty() && self.section.name.is_none() && self.alignment == 0
    }

    pub fn offset(&self) -> Offset {
        Offset::new(self.program.bytes.len())
    }

    /// Appends the low bytes of `value`.
    #[inline]
    pub fn number(&mut self, value: i64, width: Width) -> Result<(), Diagnostic> {
        self.make_room(width.bytes())?;
        self.program.bytes.extend_from_slice(&value.to_le_bytes()[..width.bytes()]);
        Ok(())
    }

    pub fn patch(&mut self, fixup: &Fixup, value: i64) {
        let bytes = &value.to_le_bytes()[..fixup.width.bytes()];
        self.program.bytes[fixup.offset.index()..][..bytes.len()].copy_from_slice(bytes);
    }

    pub fn map(&mut self, field: Field) -> Result<(), Diagnostic> {
        if self.program.fields.len() == MAX_FIELDS {
            let message = format!("This script has more than the limit of {MAX_FIELDS} numbers to follow");
            return Err(Diagnostic::new(Code::Limit, message).at(field.statement));
        }
        self.program.fields.push(field);
        Ok(())
    }

    /// `length` bytes of `pattern`, repeated.
    pub fn fill(&mut self, length: usize, pattern: &[u8]) -> Result<(), Diagnostic> {
        if length > 0 {
            self.make_room(length)?;
            self.program.bytes.extend(pattern.iter().cycle().take(length));
        }
        Ok(())
    }

    #[inline]
    fn make_room(&self, length: usize) -> Result<(), Diagnostic> {
        let fits = self.left_at.is_none() && length <= MAX_PROGRAM_BYTES - self.program.bytes.len();
        if fits { Ok(()) } else { Err(self.no_room()) }
    }

    #[cold]
    fn no_room(&self) -> Diagnostic {
        let Some(directive) = self.left_at else {
            let message = format!("This script grows past the limit of {} MiB", MAX_PROGRAM_BYTES >> 20);
            return Diagnostic::new(Code::Limit, message);
        };
        let mut error = Diagnostic::new(Code::SecondSection, "A script has only one section").at(directive);
        error.statement = Some(directive);
        error.help("move this line above the first command, or remove it")
    }

    /// The bytes that are missing to a multiple of `alignment`.
    pub fn gap_to(&self, alignment: usize) -> usize {
        self.program.bytes.len().next_multiple_of(alignment.max(1)) - self.program.bytes.len()
    }

    /// Pads with `filler`, or else as the section does. It gives up on a gap of more than `most` bytes.
    pub fn align(&mut self, alignment: usize, filler: Option<&[u8]>, most: usize) -> Result<(), Diagnostic> {
        if self.left_at.is_some() {
            return Ok(());
        }
        self.alignment = self.alignment.max(alignment);
        let gap = self.gap_to(alignment);
        let nop = if self.is_thumb { THUMB_NOP } else { ARM_NOP };
        let pattern = filler.unwrap_or(if self.is_in_code() { nop } else { &[0] });
        if gap <= most {
            self.fill(gap % pattern.len(), &[0])?;
            self.fill(gap - gap % pattern.len(), pattern)?;
        }
        Ok(())
    }

    pub fn enter(&mut self, section: Section, span: Span) {
        if section.name == self.section.name {
            self.left_at = None;
        } else if self.program.bytes.is_empty() {
            (self.section, self.alignment) = (section, 0);
        } else {
            self.left_at = Some(span);
        }
    }

    /// As in GNU as, a change makes the section's length even, and ARM code starts at a whole word.
    pub fn choose_instruction_set(&mut self, is_thumb: bool) -> Result<(), Diagnostic> {
        if self.pads_code && std::mem::replace(&mut self.is_thumb, is_thumb) != is_thumb {
            self.alignment = self.alignment.max(2);
            self.fill(if is_thumb { 0 } else { self.gap_to(4) }, &[0])?;
        }
        Ok(())
    }

    fn is_in_code(&self) -> bool {
        self.pads_code && !self.section.is_data
    }

    /// GNU as pads a section of code to its largest alignment, up to a word.
    pub fn finish(mut self) -> Program {
        if self.is_in_code() {
            self.left_at = None;
            self.align(self.alignment.min(4), None, usize::MAX).expect("the size limit is a whole number of words");
        }
        self.program
    }
}
