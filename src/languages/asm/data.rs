//! Emitting bytes, and filling in those that had to wait for a name.

use super::assembler::Position;
use super::values::Outcome;
use super::{Assembler, Dialect};
use crate::base::diagnostic::{Code, Diagnostic, Level};
use crate::base::expr::{Fault, Kind, Term, Token};
use crate::base::source::{Span, Symbol};
use crate::formats::bytecode::{Field, MAX_ALIGNMENT, MAX_PROGRAM_BYTES, Offset, Program, Width};

const MAX_FIELDS: usize = 250_000;

/// `mov r0, r0`, with which GNU as fills whole words of padding in a code section.
const ARM_NOP: [u8; 4] = 0xE1A0_0000_u32.to_le_bytes();

#[derive(Default)]
pub(super) struct Output {
    pub program: Program,
    pub maps_source: bool,
    fixups: Vec<Fixup>,
    /// None is `.text`, where a file starts.
    section: Option<Symbol>,
    alignment: usize,
}

struct Fixup {
    offset: Offset,
    width: Width,
    terms: Vec<Term>,
    span: Span,
    position: Position,
}

impl Output {
    pub fn is_untouched(&self) -> bool {
        self.program.bytes.is_empty() && self.section.is_none() && self.alignment == 0
    }
}

impl Assembler<'_> {
    pub(super) fn emit_list(&mut self, width: Width, operands: &[Token]) -> Result<(), Diagnostic> {
        if operands.is_empty() {
            return Ok(());
        }
        operands.split(|token| token.kind == Kind::Comma).try_for_each(|value| self.emit(width, value))
    }

    pub(super) fn emit(&mut self, width: Width, tokens: &[Token]) -> Result<(), Diagnostic> {
        let (offset, position) = (self.offset(), self.position);
        let span = || {
            let mut written = tokens.iter().map(|token| token.span).filter(|span| position.statement.contains(*span));
            written.next().map_or(position.statement, |first| written.fold(first, Span::to))
        };
        let (value, awaits) = match self.evaluate(tokens)? {
            Outcome::Known(value) if width.range().contains(&value) || self.trial.is_some() => (Some(value), None),
            Outcome::Known(value) => return Err(too_wide(value, width, span())),
            Outcome::Waiting(name, _) => {
                self.spend(self.terms.len() + 8, span())?;
                self.output.fixups.push(Fixup { offset, width, terms: self.terms.clone(), span: span(), position });
                (None, Some(name))
            }
        };
        if self.output.maps_source {
            if self.output.program.fields.len() == MAX_FIELDS {
                let message = format!("This script has more than the limit of {MAX_FIELDS} numbers to follow");
                return Err(Diagnostic::new(Code::Limit, message).at(position.statement));
            }
            let arguments = tokens.iter().filter_map(|token| token.argument.checked_sub(1));
            self.output.program.fields.push(Field {
                offset,
                width,
                value,
                awaits,
                relative: tokens.iter().any(|token| token.is_name(".")),
                arguments: arguments.fold(0, |mask, index| mask | 1 << index),
                owner: position.inside.map(|(name, serial, _)| (name, serial)),
                span: span(),
                statement: position.statement,
            });
        }
        self.make_room(width.bytes())?;
        self.output.program.bytes.extend_from_slice(&value.unwrap_or(0).to_le_bytes()[..width.bytes()]);
        Ok(())
    }

    fn make_room(&self, length: usize) -> Result<(), Diagnostic> {
        if length <= MAX_PROGRAM_BYTES - self.output.program.bytes.len() {
            return Ok(());
        }
        let message = format!("This script grows past the limit of {} MiB", MAX_PROGRAM_BYTES >> 20);
        Err(Diagnostic::new(Code::Limit, message).at(self.position.statement))
    }

    /// `length` bytes of `pattern`, repeated.
    pub(super) fn fill(&mut self, length: usize, pattern: &[u8]) -> Result<(), Diagnostic> {
        self.make_room(length)?;
        self.output.program.bytes.extend(pattern.iter().cycle().take(length));
        Ok(())
    }

    /// Up to `N` numbers that must be known already, any of which may be left out.
    fn optional<const N: usize>(&mut self, operands: &[Token]) -> Result<[Option<i64>; N], Diagnostic> {
        let mut values = [None; N];
        for (value, tokens) in values.iter_mut().zip(operands.splitn(N, |token| token.kind == Kind::Comma)) {
            *value = if tokens.is_empty() { None } else { Some(self.known(tokens)?) };
        }
        Ok(values)
    }

    pub(super) fn align(&mut self, operands: &[Token], to_bytes: fn(i64) -> i64) -> Result<(), Diagnostic> {
        let [amount, filler, most] = self.optional(operands)?;
        let alignment = match to_bytes(amount.unwrap_or(0)) {
            0 => return Ok(()),
            bytes if bytes > MAX_ALIGNMENT => {
                return Err(Diagnostic::new(
                    Code::Limit,
                    format!("Alignment is past the limit of {MAX_ALIGNMENT} bytes"),
                ));
            }
            bytes if bytes.count_ones() != 1 || bytes < 0 => {
                let error = Diagnostic::new(Code::InvalidAlignment, format!("Cannot align to {bytes} bytes"));
                return Err(error.help("use a power of two; movements need 4"));
            }
            bytes => bytes as usize,
        };
        self.output.alignment = self.output.alignment.max(alignment);
        let length = self.offset().index().next_multiple_of(alignment) - self.offset().index();
        match filler {
            _ if most.is_some_and(|most| most > 0 && length as i64 > most) => Ok(()),
            None if self.is_in_code() => self.fill(length % 4, &[0]).and_then(|()| self.fill(length / 4 * 4, &ARM_NOP)),
            _ => self.fill(length, &[filler.unwrap_or(0) as u8]),
        }
    }

    pub(super) fn space(&mut self, operands: &[Token]) -> Result<(), Diagnostic> {
        let [length, filler] = self.optional(operands)?;
        self.fill(count(length)?, &[filler.unwrap_or(0) as u8])
    }

    pub(super) fn advance_to(&mut self, operands: &[Token]) -> Result<(), Diagnostic> {
        let ([target, filler], here) = (self.optional(operands)?, self.offset().index());
        let length = count(target)?.checked_sub(here).ok_or_else(|| {
            Diagnostic::new(Code::InvalidDirective, format!("The script is {here} bytes long already"))
                .help("'.org' cannot go back: raise its offset, or shorten what is before it")
        })?;
        self.fill(length, &[filler.unwrap_or(0) as u8])
    }

    pub(super) fn repeated(&mut self, operands: &[Token]) -> Result<(), Diagnostic> {
        let [times, size, value] = self.optional(operands)?;
        let size = count(size.or(Some(1)))?.min(8);
        let pattern = u64::from(value.unwrap_or(0) as u32).to_le_bytes();
        self.fill(count(times)?.saturating_mul(size), &pattern[..size])
    }

    pub(super) fn ascii(&mut self, operands: &[Token], terminated: bool) -> Result<(), Diagnostic> {
        for token in operands.iter().filter(|token| token.kind != Kind::Comma) {
            let text = token.unquoted().filter(|text| !text.contains('\\')).ok_or_else(|| {
                let error = Diagnostic::new(Code::InvalidDirective, "Expected a string with no escapes");
                error.at(token.span).help("write other bytes with '.byte'")
            })?;
            self.fill(text.len(), text.as_bytes())?;
            self.fill(usize::from(terminated), &[0])?;
        }
        Ok(())
    }

    pub(super) fn enter_section(&mut self, name: Symbol, span: Span) -> Result<(), Diagnostic> {
        let section = (name != ".text").then_some(name);
        if section != self.output.section {
            if !self.output.program.bytes.is_empty() {
                let error = Diagnostic::new(Code::SecondSection, "A script has only one section").at(span);
                return Err(error.help("move this line above the first command, or remove it"));
            }
            (self.output.section, self.output.alignment) = (section, 0);
        }
        Ok(())
    }

    fn is_in_code(&self) -> bool {
        self.dialect() == Dialect::Gnu && self.output.section.is_none()
    }

    /// GNU as pads a code section to its largest alignment, up to a word.
    pub(super) fn pad_section(&mut self) {
        if self.is_in_code() {
            let bytes = &mut self.output.program.bytes;
            bytes.resize(bytes.len().next_multiple_of(self.output.alignment.clamp(1, 4)), 0);
        }
    }

    pub(super) fn resolve_fixups(&mut self) {
        for Fixup { offset, width, mut terms, span, position } in std::mem::take(&mut self.output.fixups) {
            if self.stopped {
                return;
            }
            let (written, settled) = (terms.len(), self.settle(&mut terms));
            let problem = match self.spend(4 * (terms.len() - written), span).and(settled) {
                Ok(Outcome::Known(value)) if width.range().contains(&value) => {
                    let bytes = &value.to_le_bytes()[..width.bytes()];
                    self.output.program.bytes[offset.index()..][..bytes.len()].copy_from_slice(bytes);
                    continue;
                }
                Ok(Outcome::Known(value)) => too_wide(value, width, span),
                Ok(Outcome::Waiting(name, span)) if terms.len() == 1 && self.is_lucky_slip(name, span) => {
                    let warning = self.explain(Fault::Unknown(name, span)).with_level(Level::Warning);
                    warning.note("this tree's own build takes it for 0, which is the value of that name too")
                }
                Ok(Outcome::Waiting(name, span)) => self.explain(Fault::Unknown(name, span)),
                Err(problem) => problem,
            };
            let problem = self.blame(problem, position);
            self.report(problem);
        }
    }
}

fn count(value: Option<i64>) -> Result<usize, Diagnostic> {
    let count = value.and_then(|value| usize::try_from(value).ok());
    count.ok_or_else(|| Diagnostic::new(Code::InvalidDirective, "Expected a count that is not negative"))
}

fn too_wide(value: i64, width: Width, span: Span) -> Diagnostic {
    let (range, bytes) = (width.range(), crate::base::diagnostic::counted(width.bytes(), "byte"));
    Diagnostic::new(Code::ValueOutOfRange, format!("{value} does not fit in {bytes}")).at(span).help(format!(
        "use a value from {} to {}, or a command with a wider operand",
        range.start(),
        range.end()
    ))
}
