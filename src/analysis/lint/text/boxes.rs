//! Whether each message of a bank fits the box that the engine shows the bank in.

use crate::base::diagnostic::{Code, Diagnostic};
use crate::formats::text::{Bank, TextBox};

/// The box of a bank that is not shown in the field's dialog box.
pub(crate) struct OwnBox<'a> {
    text_box: TextBox<'a>,
    /// The most characters that the engine's buffer takes.
    length: Option<usize>,
    /// The screen that has the box, such as "the Bag".
    shown_in: Option<&'a str>,
    /// It prints a page at a time, as the dialog box does.
    turns_pages: bool,
    widest: Vec<WidestName>,
}

/// The widest text that can stand for one kind of placeholder.
pub(crate) struct WidestName {
    kind: u8,
    width: u32,
    text: String,
}

impl WidestName {
    /// Of all the messages in `banks`, in the font of `text_box`.
    pub fn among<'b>(
        kind: u8,
        banks: impl IntoIterator<Item = &'b Bank>,
        text_box: &TextBox<'_>,
    ) -> Option<WidestName> {
        let names = banks.into_iter().flat_map(|bank| {
            let written = bank.messages.iter().enumerate().filter(|(_, message)| !message.filler);
            written.map(|(number, message)| (text_box.lines(&bank.text(number, text_box.charmap))[0].width, message))
        });
        let (width, message) = names.max_by_key(|(width, _)| *width)?;
        Some(WidestName { kind, width, text: message.text.clone() })
    }
}

impl<'a> OwnBox<'a> {
    pub fn new(
        mut text_box: TextBox<'a>,
        length: Option<usize>,
        shown_in: Option<&'a str>,
        turns_pages: bool,
        widest: Vec<WidestName>,
    ) -> OwnBox<'a> {
        widest.iter().for_each(|name| text_box.metrics.set_placeholder_width(name.kind, name.width));
        OwnBox { text_box, length, shown_in, turns_pages, widest }
    }

    pub fn check(&self, bank: &Bank) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        for (number, message) in bank.messages.iter().enumerate().filter(|(_, message)| !message.filler) {
            let text = bank.text(number, self.text_box.charmap);
            let lines = self.text_box.lines(&text);
            if lines.iter().any(|line| line.too_wide || line.too_low) {
                // Each line that is too wide has one warning, and they come in order.
                let mut too_wide = lines.iter().filter(|line| line.too_wide);
                for warning in bank.overflows(number, &self.text_box) {
                    let line = if warning.code == Code::LineTooLong { too_wide.next() } else { None };
                    let kinds = line.map(|line| self.text_box.placeholder_kinds(&text, line)).unwrap_or_default();
                    warnings.push(self.explain(warning, &kinds));
                }
            } else if let Some(length) = self.length.filter(|length| text.length() > *length) {
                let summary = format!("This text has {} characters, and the game has room for {length}", text.length());
                let warning = Diagnostic::new(Code::MessageTooLong, summary).at(message.text_span);
                warnings.push(warning.note("the game leaves it out, or cuts it short").help("shorten it"));
            }
        }
        warnings
    }

    /// `kinds` are those of the placeholders in the line.
    fn explain(&self, mut warning: Diagnostic, kinds: &[u8]) -> Diagnostic {
        let counted: Vec<_> = self.widest.iter().filter(|name| kinds.contains(&name.kind)).collect();
        if !counted.is_empty() {
            let names: Vec<_> = counted.iter().map(|name| format!("'{}' ({} px)", name.text, name.width)).collect();
            warning.notes = vec![format!("a placeholder is counted as the widest name: {}", names.join(", "))];
        }
        if let Some(screen) = self.shown_in {
            warning = warning.note(format!("this is the box of {screen}"));
        }
        match (self.turns_pages, self.text_box.rows(), warning.code) {
            (true, ..) => warning,
            (_, 1, _) | (_, _, Code::TooManyLines) => warning.help("shorten the text"),
            _ => warning.help("shorten the line, or move a word to another line"),
        }
    }
}
