//! A string written in a script: its text, `format()`, and whether it fits the box.

use std::ops::Range;

use super::charmap::Charmap;
use super::codes::{self, Break, Piece, Text};
use super::layout::{Effect, TextBox, row_after};
use super::markup::{Dialect, MOST_FAULTS, Reader};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::Span;

/// The size of the field's message buffer in code units, the terminator included.
const MESSAGE_BUFFER: usize = 1024;

#[derive(Clone, Debug)]
pub(crate) struct Literal {
    pub text: Text,
    span: Span,
    /// For each unit, the offset in the string of what it came from.
    origins: Vec<usize>,
    warnings: Vec<Diagnostic>,
}

/// A control code that a script asks for by a name of the language, and not of the character map.
#[derive(Clone, Copy)]
pub(crate) enum ControlCode {
    Color(u16),
    /// `kind` is the first number of a `STRVAR_1`.
    Buffer {
        kind: u8,
        buffer: u16,
    },
}

impl ControlCode {
    fn units(self) -> Vec<u16> {
        match self {
            ControlCode::Color(color) => vec![codes::COMMAND, 0xFF00, 1, color],
            ControlCode::Buffer { kind, buffer } => vec![codes::COMMAND, 0x0100 | u16::from(kind), 2, buffer, 0],
        }
    }
}

impl Literal {
    /// Gives the [`ControlCode::Buffer`] for the braces at `offset` another buffer.
    pub fn set_buffer(&mut self, offset: usize, buffer: u16) {
        if let Some(start) = self.origins.iter().position(|origin| *origin == offset) {
            self.text.0[start + 3] = buffer;
        }
    }

    /// `inside` is what stands between the quotes, untouched, and `span` is where.
    pub fn read(inside: &str, span: Span, charmap: &Charmap) -> Result<Literal, Vec<Diagnostic>> {
        Literal::read_replacing(inside, span, charmap, &[])
    }

    /// Each replacement is a control code for the braces that open at an offset. They are in order of offset.
    pub fn read_replacing(
        inside: &str,
        span: Span,
        charmap: &Charmap,
        replacements: &[(usize, ControlCode)],
    ) -> Result<Literal, Vec<Diagnostic>> {
        let replacements: Vec<_> = replacements.iter().map(|(offset, code)| (*offset, code.units())).collect();
        let mut reader = Reader::new(charmap, Dialect::Literal);
        reader.replacements = &replacements;
        reader.origins = Some(Vec::new());
        reader.read(inside);
        if !reader.faults.is_empty() {
            return Err(reader.faults.into_iter().map(|(range, error)| error.at(part_of(span, range))).collect());
        }
        let origins = reader.origins.unwrap_or_default();
        let mut literal = Literal { text: Text(reader.units), span, origins, warnings: Vec::new() };
        let mut quoting = false;
        for (unit, &at) in literal.text.0.iter().zip(&literal.origins) {
            if inside[at..].starts_with("\\\"") && quoting && literal.warnings.len() < MOST_FAULTS {
                let warning = Diagnostic::new(Code::UnclosedQuotation, "\\\" is always the opening quotation mark “");
                literal.warnings.push(warning.at(part_of(span, at..at + 2)).help("to close, write ” or ['']"));
                quoting = false;
            } else if Some(*unit) == charmap.code('“') || Some(*unit) == charmap.code('”') {
                quoting = Some(*unit) == charmap.code('“');
            }
        }
        Ok(literal)
    }

    /// `format()`: breaks lines at spaces so that each fits, and scrolls once the box is full.
    pub fn wrapped(self, text_box: &TextBox) -> Result<Literal, Vec<Diagnostic>> {
        let mut out = Wrapper { from: &self, text_box, units: Vec::new(), origins: Vec::new(), x: 0, row: 0 };
        let mut errors = Vec::new();
        let (mut blanks, mut word) = (0..0, 0..0);
        let end = self.text.0.len();
        for (range, piece) in
            codes::pieces(&self.text.0).map(|(range, piece)| (range, Some(piece))).chain([(end..end, None)])
        {
            let is_blank = piece.is_some_and(|piece| matches!(text_box.effect(piece), Effect::Blank { .. }));
            match piece {
                _ if is_blank && word.is_empty() => (blanks.end, word) = (range.end, range.end..range.end),
                Some(Piece::Glyph(_) | Piece::Command { .. } | Piece::TrainerName(_)) if !is_blank => {
                    word.end = range.end
                }
                _ => {
                    errors.extend(out.word(blanks, word).err().filter(|_| errors.len() < MOST_FAULTS));
                    if let Some(Piece::Break(kind)) = piece {
                        out.line_break(kind, range.start);
                    }
                    blanks = if is_blank { range.start } else { range.end }..range.end;
                    word = range.end..range.end;
                }
            }
        }
        let Wrapper { units, origins, .. } = out;
        if errors.is_empty() { Ok(Literal { text: Text(units), origins, ..self }) } else { Err(errors) }
    }

    /// What the author should know of this text. Give no box for one that the dialog box does not
    /// show, such as a menu entry.
    pub fn warnings(&self, text_box: Option<&TextBox>) -> Vec<Diagnostic> {
        let mut warnings = self.warnings.clone();
        let Some(text_box) = text_box else { return warnings };
        for mut warning in text_box.overflows(&self.text, |units| self.place(units)) {
            if warning.code == Code::LineTooLong {
                warning = warning.help("break the line with \\n, or put the string in format(...)");
            }
            warnings.push(warning);
        }
        if self.text.0.len() >= MESSAGE_BUFFER {
            let (length, most) = (self.text.0.len(), MESSAGE_BUFFER - 1);
            let message = format!("This message has {length} characters, and the game has room for {most}");
            let warning = Diagnostic::new(Code::MessageTooLong, message).at(self.place(most..length));
            warnings.push(warning.help("split it into two messages"));
        }
        warnings
    }

    fn place(&self, units: Range<usize>) -> Span {
        let offset = |unit: usize| self.origins.get(unit).copied().unwrap_or(self.span.range().len());
        part_of(self.span, offset(units.start)..offset(units.end))
    }
}

/// A string that came from elsewhere, such as a `#define`, may be longer than the span that it is given.
fn part_of(span: Span, range: Range<usize>) -> Span {
    let start = span.range().start;
    if range.end <= span.range().len() { Span::new(span.file, start + range.start..start + range.end) } else { span }
}

struct Wrapper<'a> {
    from: &'a Literal,
    text_box: &'a TextBox<'a>,
    units: Vec<u16>,
    origins: Vec<usize>,
    x: u32,
    row: u32,
}

impl Wrapper<'_> {
    /// Adds a word and the blanks before it, which vanish if the line breaks there.
    fn word(&mut self, blanks: Range<usize>, word: Range<usize>) -> Result<(), Diagnostic> {
        let mut units = blanks.start..word.end;
        if self.measure(units.clone()).1 > self.text_box.width() {
            if self.x > 0 {
                self.line_break(Break::Line, blanks.start);
            }
            units = word.clone();
        }
        let right;
        (self.x, right) = self.measure(units.clone());
        self.units.extend(&self.from.text.0[units.clone()]);
        self.origins.extend(&self.from.origins[units]);
        if right <= self.text_box.width() {
            return Ok(());
        }
        let message = format!("This word is {right} px wide, and the box holds {}", self.text_box.width());
        let error = Diagnostic::new(Code::WordTooLong, message).at(self.from.place(word));
        Err(error.help("put a space or \\n in it: format() breaks lines only at spaces"))
    }

    /// Where these units would leave the cursor, and the right edge of what they would show.
    fn measure(&self, units: Range<usize>) -> (u32, u32) {
        codes::pieces(&self.from.text.0[units]).fold((self.x, 0), |(x, right), (_, piece)| {
            let effect = self.text_box.effect(piece);
            let x = effect.after(x);
            (x, if matches!(effect, Effect::Shows { .. }) { right.max(x) } else { right })
        })
    }

    fn line_break(&mut self, kind: Break, unit: usize) {
        let kind = if row_after(self.row, kind) >= self.text_box.rows() { Break::Scroll } else { kind };
        self.units.push(kind as u16);
        self.origins.push(self.from.origins[unit]);
        (self.x, self.row) = (0, row_after(self.row, kind));
    }
}
