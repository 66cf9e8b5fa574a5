//! What to say about text that does not fit its box.

use std::ops::Range;

use super::bank::Bank;
use super::codes::Text;
use super::layout::TextBox;
use super::markup::{MOST_FAULTS, Reader};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::Span;

impl TextBox<'_> {
    /// `place` says where a range of the text's units is written.
    pub(super) fn overflows(&self, text: &Text, place: impl Fn(Range<usize>) -> Span) -> Vec<Diagnostic> {
        let (mut warnings, mut was_low) = (Vec::new(), false);
        for line in self.lines(text) {
            if let Some(first_lost) = line.first_lost {
                let message = format!("This line is {} px wide, and the box holds {}", line.width, self.width());
                let warning = Diagnostic::new(Code::LineTooLong, message)
                    .at(place(first_lost..line.units.end))
                    .label("the game cuts this off")
                    .help("shorten the line, or break it with \\n or \\f");
                warnings.push(match line.has_placeholder {
                    true => warning.note("a placeholder is counted at the width of a long name or number"),
                    false => warning,
                });
            }
            if line.too_low && !was_low && self.is_instant() {
                let warning = Diagnostic::new(Code::TooManyLines, "The player never sees this line")
                    .at(place(line.units))
                    .note("this text is drawn at once, so it cannot wait for a button to scroll or clear");
                warnings.push(
                    warning.help(format!("shorten it to {} lines, or show it with a command that waits", self.rows())),
                );
            } else if line.too_low && !was_low {
                let message = format!("This is line {} of a box that holds {}", line.row + 1, self.rows());
                let warning = Diagnostic::new(Code::TooManyLines, message).at(place(line.units));
                warnings.push(warning.help("end the line before it with \\f to scroll, or \\r to clear the box"));
            }
            was_low = line.too_low;
            if warnings.len() >= MOST_FAULTS {
                break;
            }
        }
        warnings
    }
}

impl Bank {
    /// A `line-too-long` or `too-many-lines` warning, in the bank's source, for each part of a message
    /// that the box would not show. None for a number that the author has not written.
    pub fn overflows(&self, number: usize, text_box: &TextBox) -> Vec<Diagnostic> {
        let Some(message) = self.messages.get(number) else { return Vec::new() };
        let mut reader = Reader::new(text_box.charmap, self.format.dialect());
        reader.origins = Some(Vec::new());
        reader.read(&message.text);
        let origins = reader.origins.unwrap_or_default();
        let offset = |unit: usize| origins.get(unit).copied().unwrap_or(message.text.len());
        let locate = std::cell::LazyCell::new(|| self.locator(message));
        text_box.overflows(&Text(reader.units), |units| locate(offset(units.start)..offset(units.end)))
    }
}
