//! Writing string literals into a bank's source, and changing no other byte of it.

use std::collections::BTreeMap;
use std::ops::Range;

use super::bank::{BankFormat, Message, Parsed};
use super::charmap::Charmap;
use super::codes::{self, Piece, Text};
use super::numbering::Numbered;
use super::ownership::{Owner, added_id, can_be_replaced, over_filler_id};
use super::spell::spell;
use super::{gmm, json};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::game::MessageId;
use crate::base::source::{FilePath, Source};

const BYTE_ORDER_MARK: &str = "\u{FEFF}";

impl Numbered {
    /// The bank's file with its literals up to date, or none when `raw` already is.
    ///
    /// A literal whose number is in `names` is written under that id, and is the author's from then on.
    pub fn write_back(
        &self,
        raw: &[u8],
        charmap: &Charmap,
        names: &BTreeMap<u16, String>,
    ) -> Result<Option<Vec<u8>>, Diagnostic> {
        if self.format == BankFormat::Lines {
            // Such a bank has no ids, by which a string could be told from the author's own messages later.
            return Ok(None);
        }
        let (source, parsed) = read_as_saved(self.path, raw, self.format)?;
        let mut editor = Editor::new(&source.text, &parsed, self.format, charmap);

        let holds_literal = |number: usize| self.added.binary_search(&(number as u16)).is_ok();
        let name = |number: usize| names.get(&(number as u16)).filter(|_| holds_literal(number)).cloned();
        for (number, old) in parsed.messages.iter().enumerate() {
            let written_id = source.text.get(old.id_span.range()).filter(|id| !id.starts_with('<')).unwrap_or(&old.id);
            let can_be_ours = old.can_be_ours(self.has_written_literals);
            let owner = if can_be_ours { Owner::marked_by(written_id) } else { Owner::Author };
            let id = match (owner, self.bank.messages.get(number)) {
                (Owner::Added, None) => {
                    editor.remove(old);
                    continue;
                }
                (Owner::Added, Some(_)) => added_id(self.path, number),
                (Owner::Author, Some(_)) if !holds_literal(number) => continue,
                (Owner::Author, Some(_)) if can_be_replaced(old, self.format) => {
                    over_filler_id(written_id, old.text.len())
                }
                (Owner::OverFiller { .. }, Some(_)) if holds_literal(number) => written_id.to_owned(),
                (Owner::OverFiller { id, spaces }, Some(_)) => {
                    editor.set_id(old, id);
                    editor.make_filler(old, spaces.into());
                    continue;
                }
                _ => return Err(changed(self.path)),
            };
            editor.replace(old, &name(number).unwrap_or(id), &self.bank.messages[number]);
        }
        let new = self.bank.messages.iter().enumerate().skip(parsed.messages.len());
        let new = new.map(|(number, text)| (number, name(number).unwrap_or_else(|| added_id(self.path, number)), text));
        editor.append(&parsed, new);

        let result = editor.finish(raw);
        Ok((result != raw).then_some(result))
    }
}

/// The bank's file with empty filler in the place of these messages, which keep their ids.
pub(crate) fn with_filler(
    path: FilePath,
    raw: &[u8],
    format: BankFormat,
    charmap: &Charmap,
    numbers: &[MessageId],
) -> Result<Vec<u8>, Diagnostic> {
    let (source, parsed) = read_as_saved(path, raw, format)?;
    let mut editor = Editor::new(&source.text, &parsed, format, charmap);
    for number in numbers {
        editor.make_filler(parsed.messages.get(usize::from(number.0)).ok_or_else(|| changed(path))?, 0);
    }
    Ok(editor.finish(raw))
}

fn read_as_saved(path: FilePath, raw: &[u8], format: BankFormat) -> Result<(Source, Parsed), Diagnostic> {
    let whole = str::from_utf8(raw).map_err(|_| refusal(path, "it is not UTF-8").help("save it as UTF-8"))?;
    // Not `Source::new`, which would change the line ends.
    let source = Source { path, text: whole.trim_start_matches(BYTE_ORDER_MARK).to_owned() };
    let parsed = Parsed::of(&source, format).ok().filter(|parsed| !parsed.findings.is_fatal());
    Ok((source, parsed.ok_or_else(|| changed(path))?))
}

fn refusal(bank: FilePath, cause: &str) -> Diagnostic {
    Diagnostic::new(Code::CannotWriteBack, format!("Cannot change this bank: {cause}")).in_file(bank)
}

fn changed(bank: FilePath) -> Diagnostic {
    refusal(bank, "it changed during the build").help("build again")
}

/// The blanks that the file puts around an entry's parts, which new entries copy.
struct Style {
    before_entry: String,
    before_member: String,
    before_close: String,
}

impl Style {
    fn of(text: &str, parsed: &Parsed, format: BankFormat) -> Style {
        let Some(last) = parsed.messages.last() else {
            let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
            let (outer, inner) = if format == BankFormat::Gmm { ("\t", "\t\t") } else { ("    ", "      ") };
            let [before_entry, before_member, before_close] =
                [outer, inner, outer].map(|indent| format!("{line_end}{indent}"));
            return Style { before_entry, before_member, before_close };
        };
        let Range { start, end } = last.entry_span.range();
        let entry = &text[start..end];
        let (opening, closing) = if format == BankFormat::Gmm { ('>', '<') } else { ('{', '}') };
        let inside = entry.split_once(opening).map_or("", |(_, inside)| inside);
        Style {
            before_entry: blanks_at_end(&text[..start]).into(),
            before_member: inside[..inside.len() - inside.trim_ascii_start().len()].into(),
            before_close: blanks_at_end(entry.rsplit_once(closing).map_or("", |(before, _)| before)).into(),
        }
    }
}

fn blanks_at_end(text: &str) -> &str {
    &text[text.trim_ascii_end().len()..]
}

struct Editor<'a> {
    text: &'a str,
    format: BankFormat,
    charmap: &'a Charmap,
    style: Style,
    edits: Vec<(Range<usize>, String)>,
}

impl<'a> Editor<'a> {
    fn new(text: &'a str, parsed: &Parsed, format: BankFormat, charmap: &'a Charmap) -> Editor<'a> {
        Editor { text, format, charmap, style: Style::of(text, parsed, format), edits: Vec::new() }
    }

    fn replace(&mut self, old: &Message, id: &str, text: &Text) {
        self.set_id(old, id);
        self.set_kind(old, false);
        if old.filler || old.text != spell(&text.0, self.charmap, self.format.dialect()) {
            self.set_value(old, self.value(text));
        }
    }

    fn make_filler(&mut self, old: &Message, spaces: usize) {
        self.set_kind(old, true);
        let value = match self.format {
            BankFormat::Json => spaces.to_string(),
            BankFormat::Chatot => format!("\"{}\"", " ".repeat(spaces)),
            // The length is in the Japanese text, which was left alone.
            BankFormat::Gmm | BankFormat::Lines => String::new(),
        };
        self.set_value(old, value);
    }

    fn set_id(&mut self, old: &Message, id: &str) {
        let written = old.id_span.range();
        self.edits.push(if self.text[written.clone()].starts_with("<row") {
            (written.start..written.start + "<row".len(), format!("<row id=\"{id}\""))
        } else {
            (written, id.to_owned())
        });
    }

    fn set_kind(&mut self, old: &Message, filler: bool) {
        let kind = match (self.format, filler) {
            (BankFormat::Json, true) => json::FILLER,
            (BankFormat::Json | BankFormat::Chatot | BankFormat::Lines, _) => json::LANGUAGE,
            (BankFormat::Gmm, true) => gmm::FILLER,
            (BankFormat::Gmm, false) => gmm::USED,
        };
        self.edits.extend(old.kind_span.filter(|_| old.filler != filler).map(|span| (span.range(), kind.to_owned())));
    }

    fn set_value(&mut self, old: &Message, value: String) {
        let Range { start, end } = old.text_span.range();
        self.edits.push(match self.format {
            BankFormat::Gmm if self.text[..start].ends_with("/>") => (start - 2..end, format!(">{value}</language>")),
            // Blanks that were all of the element would now be part of its text.
            BankFormat::Gmm => (start..self.text.len() - self.text[end..].trim_ascii_start().len(), value),
            _ => (start..end, value),
        });
    }

    fn remove(&mut self, old: &Message) {
        let before = self.text[..old.entry_span.range().start].trim_ascii_end();
        let comma = before.strip_suffix(',').filter(|_| self.format != BankFormat::Gmm);
        self.edits.push((comma.unwrap_or(before).len()..old.entry_span.range().end, String::new()));
    }

    fn append<'t>(&mut self, parsed: &Parsed, new: impl Iterator<Item = (usize, String, &'t Text)>) {
        let Style { before_entry, before_member: member, before_close: close } = &self.style;
        let mut entries = String::new();
        for (number, id, text) in new {
            let value = self.value(text);
            entries += &if self.format == BankFormat::Gmm {
                format!(
                    "{before_entry}<row id=\"{id}\" index=\"{number}\">\
                     {member}<attribute name=\"window_context_name\">{}</attribute>\
                     {member}<language name=\"English\">{value}</language>{close}</row>",
                    gmm::USED
                )
            } else {
                let comma = if number == 0 { "" } else { "," };
                format!("{comma}{before_entry}{{{member}\"id\": \"{id}\",{member}{}: {value}{close}}}", json::LANGUAGE)
            };
        }
        let (list, end) = self.text.split_at(parsed.list_end);
        let at = list.trim_ascii_end().len();
        match end.find("/>").filter(|_| end.starts_with("<body")) {
            _ if entries.is_empty() => {}
            Some(slash) => self.edits.push((list.len() + slash..list.len() + slash + 2, format!(">{entries}</body>"))),
            None => self.edits.push((at..at, entries)),
        }
    }

    /// The text as the file writes it: in JSON, one string for each line.
    fn value(&self, text: &Text) -> String {
        let spelled = |units: &[u16]| spell(units, self.charmap, self.format.dialect());
        if self.format == BankFormat::Gmm {
            let escaped = spelled(&text.0).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
            // The decomps' parser drops text that is all blanks.
            return if escaped.trim_ascii().is_empty() { escaped.replace(' ', "&#32;") } else { escaped };
        }
        let (mut lines, mut start) = (Vec::new(), 0);
        for (range, piece) in codes::pieces(&text.0) {
            if matches!(piece, Piece::Break(_)) || range.end == text.0.len() {
                lines.push(serde_json::Value::from(spelled(&text.0[start..range.end])).to_string());
                start = range.end;
            }
        }
        let Style { before_member: member, before_close: close, .. } = &self.style;
        let indent = format!("{member}{}", member.strip_prefix(close.as_str()).unwrap_or_default());
        match lines.as_slice() {
            [] => "\"\"".into(),
            [only] => only.clone(),
            _ => format!("[{indent}{}{member}]", lines.join(&format!(",{indent}"))),
        }
    }

    /// `raw` is the file as it was saved, whose byte-order mark stays.
    fn finish(mut self, raw: &[u8]) -> Vec<u8> {
        self.edits.sort_by_key(|(range, _)| range.start);
        let (mut out, mut copied) = (String::new(), 0);
        for (range, replacement) in &self.edits {
            out.extend([&self.text[copied..range.start], replacement]);
            copied = range.end;
        }
        [&raw[..raw.len() - self.text.len()], out.as_bytes(), &self.text.as_bytes()[copied..]].concat()
    }
}
