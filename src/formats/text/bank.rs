//! A bank's source: its messages, and where each is written.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::binary::EncodedBank;
use super::charmap::Charmap;
use super::codes::Text;
use super::findings::{Findings, allowable};
use super::header::numbered_id;
use super::markup::{Dialect, Fault, Reader, VARIABLE_PREFIX};
use super::{gmm, json, lines, msgenc, xml};
use crate::base::diagnostic::{Code, Diagnostic, Level};
use crate::base::source::{FilePath, Source, Span, is_identifier};

pub(super) const MOST_MESSAGES: usize = u16::MAX as usize;
/// Of all the filler in one bank, which a few digits could otherwise make huge.
pub(super) const MOST_FILLER: usize = 1 << 22;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum BankFormat {
    Json,
    Gmm,
    /// The JSON of a DSPRE project.
    Chatot,
    /// Plain text with one message a line, and no ids.
    Lines,
}

impl BankFormat {
    /// The format of a decomp's bank.
    pub fn of(path: FilePath) -> BankFormat {
        if path.extension().eq_ignore_ascii_case("gmm") { BankFormat::Gmm } else { BankFormat::Json }
    }

    pub(super) fn dialect(self) -> Dialect {
        match self {
            BankFormat::Json => Dialect::Json,
            BankFormat::Gmm | BankFormat::Lines => Dialect::Gmm,
            BankFormat::Chatot => Dialect::Chatot,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Message {
    pub id: String,
    /// With the escapes of JSON or XML undone. Filler is a run of spaces.
    pub text: String,
    /// Whether this only holds the place of a message that the game no longer has.
    pub filler: bool,
    pub id_span: Span,
    pub text_span: Span,
    pub(super) entry_span: Span,
    /// What says whether it is filler: the key of the text in JSON, the window context in GMM.
    pub(super) kind_span: Option<Span>,
    /// The entry holds more than the game needs, such as a translation or a remark.
    pub has_extras: bool,
    /// The length of the filler, and its place, in an entry that has a text too.
    pub(super) rival_filler: Option<(usize, Span)>,
}

impl Message {
    /// One that is only a text, written at `span`.
    pub(super) fn plain(id: String, text: String, span: Span) -> Message {
        let (id_span, text_span, entry_span) = (span, span, span);
        Message {
            id,
            text,
            filler: false,
            id_span,
            text_span,
            entry_span,
            kind_span: None,
            has_extras: false,
            rival_filler: None,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Bank {
    pub path: FilePath,
    pub format: BankFormat,
    /// The key that the source states, if it does.
    pub key: Option<u16>,
    pub messages: Vec<Message>,
    /// Strings are written back to it, so an id can mark an entry as one of those.
    pub has_written_literals: bool,
    /// None for a derived bank, whose spans are in a file of another kind.
    source: Option<Arc<Source>>,
    /// Those that leave the messages numbered, so they wait for [`Bank::encode`] to join the others.
    findings: Findings,
    /// For a bank that has no source: its messages exactly as the game stores them.
    stored: Option<Arc<EncodedBank>>,
}

/// What a format's parser finds in a file.
#[derive(Default)]
pub(super) struct Parsed {
    pub key: Option<u16>,
    pub messages: Vec<Message>,
    pub findings: Findings,
    /// The offset of what closes the list of messages.
    pub list_end: usize,
}

impl Parsed {
    /// Any key plays, since the bank stores it. The decomps' encoder keeps the low 16 bits.
    pub fn set_key(&mut self, key: Option<i32>, place: Span) {
        self.key = Some(key.unwrap_or_default() as u16);
        if key.is_none_or(|key| u16::try_from(key).is_err()) {
            let error = Diagnostic::new(Code::InvalidBank, "The key is not a number from 0 to 65535");
            let level = if key.is_some() { Level::Warning } else { Level::Error };
            self.findings.push(error.with_level(level).at(place).help("any number in that range will do"));
        }
    }

    pub fn of(source: &Source, format: BankFormat) -> Result<Parsed, Diagnostic> {
        match format {
            BankFormat::Gmm => gmm::parse(source),
            BankFormat::Json | BankFormat::Chatot => json::parse(source, format),
            BankFormat::Lines => Ok(lines::parse(source, source.text.as_bytes())),
        }
    }
}

impl Bank {
    /// Fails only when the messages cannot be told apart; [`Bank::encode`] reports the rest.
    pub fn parse(source: &Arc<Source>, format: BankFormat) -> Result<Bank, Diagnostic> {
        let Parsed { key, messages, findings, .. } = Parsed::of(source, format)?;
        Ok(Bank {
            path: source.path,
            format,
            key,
            messages,
            has_written_literals: true,
            source: Some(source.clone()),
            findings,
            stored: None,
        })
    }

    /// A bank in [`BankFormat::Lines`], where the line ends that the file was `saved` with count.
    pub fn from_lines(source: &Arc<Source>, saved: &[u8]) -> Bank {
        let Parsed { messages, findings, .. } = lines::parse(source, saved);
        let empty = Bank::from_messages(source.path, []);
        Bank { format: BankFormat::Lines, messages, source: Some(source.clone()), findings, ..empty }
    }

    /// A bank that exists only encoded. `path` names it in messages.
    pub fn from_stored(path: FilePath, stored: EncodedBank, charmap: &Charmap) -> Bank {
        let message = |(number, text): (usize, &Text)| {
            Message::plain(numbered_id(path, number), text.spelled(charmap), Span::new(path, 0..0))
        };
        let messages = stored.messages.iter().enumerate().map(message).collect();
        let (key, empty) = (Some(stored.key), Bank::from_messages(path, []));
        Bank { format: BankFormat::Lines, key, messages, stored: Some(Arc::new(stored)), ..empty }
    }

    /// A bank derived from another file. Each message is its id, its text as a GMM row would hold
    /// it, and the place to blame.
    pub fn from_messages(path: FilePath, messages: impl IntoIterator<Item = (String, String, Span)>) -> Bank {
        let message = |(id, text, span): (String, String, Span)| {
            Message::plain(id, if text.trim_ascii().is_empty() { String::new() } else { text }, span)
        };
        let messages = messages.into_iter().map(message).collect();
        Bank {
            path,
            format: BankFormat::Gmm,
            key: None,
            messages,
            has_written_literals: false,
            source: None,
            findings: Findings::default(),
            stored: None,
        }
    }

    /// The one message that a JSON file gives a generated bank, as an item's file gives its
    /// description. None unless `field` is a key of the outermost object and holds text.
    pub fn from_field(source: &Arc<Source>, field: &str) -> Option<Bank> {
        let (text, span) = json::text_of_field(source, field)?;
        let bank = Bank::from_messages(source.path, [(String::new(), text, span)]);
        Some(Bank { format: BankFormat::Json, source: Some(source.clone()), ..bank })
    }

    /// A message that the author has written, as the game stores it. What cannot be encoded is left out.
    pub fn text(&self, number: usize, charmap: &Charmap) -> Text {
        let mut reader = Reader::new(charmap, self.format.dialect());
        reader.read(&self.messages[number].text);
        Text(reader.units)
    }

    pub fn has_placeholders(&self) -> bool {
        self.messages.iter().any(|message| message.text.contains(VARIABLE_PREFIX))
    }

    /// Where an entry has both a text and filler, takes the filler, as older encoders do.
    pub fn prefer_filler(&mut self) {
        for message in &mut self.messages {
            let Some((spaces, place)) = message.rival_filler else { continue };
            message.text = " ".repeat(spaces);
            let warning = Diagnostic::new(Code::InvalidBank, "This message is filler, so its text is never shown");
            self.findings.push(warning.with_level(Level::Warning).at(place).help("remove \"garbage\""));
        }
    }

    /// The bank, with its warnings and the errors that can be allowed. `default_key` serves when the
    /// source states none.
    pub fn encode(
        &self,
        charmap: &Charmap,
        default_key: u16,
    ) -> Result<(EncodedBank, Vec<Diagnostic>), Vec<Diagnostic>> {
        if let Some(stored) = &self.stored {
            return Ok((EncodedBank::clone(stored), Vec::new()));
        }
        if self.messages.len() > MOST_MESSAGES {
            return Err(too_many_messages().at(self.messages[MOST_MESSAGES].id_span).into());
        }
        let mut findings = self.findings.clone();
        if matches!(self.format, BankFormat::Json | BankFormat::Gmm) {
            self.id_warnings().for_each(|warning| findings.push(warning));
        }
        let dialect = self.format.dialect();
        let mut reader = Reader::new(charmap, dialect);
        let mut messages = Vec::with_capacity(self.messages.len());
        for message in &self.messages {
            reader.read(&message.text);
            let mut units = std::mem::take(&mut reader.units);
            if !reader.faults.is_empty() {
                let faults = std::mem::take(&mut reader.faults);
                let can_pass = dialect.is_msgenc() && faults.iter().all(|(_, error)| error.code.can_be_allowed());
                let stock = can_pass.then(|| msgenc::encode(&message.text, charmap)).flatten();
                for error in self.placed(message, faults) {
                    findings.push(if stock.is_some() { allowable(error) } else { error });
                }
                units = stock.unwrap_or(units);
            }
            messages.push(Text(units));
            if findings.is_full() {
                break;
            }
        }
        match findings.is_fatal() {
            true => Err(findings.finish(self.path)),
            false => Ok((EncodedBank { key: self.key.unwrap_or(default_key), messages }, findings.finish(self.path))),
        }
    }

    /// An id is not in the bank's bytes, so it can do harm only where it is used.
    fn id_warnings(&self) -> impl Iterator<Item = Diagnostic> {
        let mut seen = FxHashMap::with_capacity_and_hasher(self.messages.len(), Default::default());
        self.messages.iter().filter_map(move |Message { id, id_span, .. }| {
            let id = id.trim_ascii();
            if !is_identifier(id) {
                let message = format!("'{}' cannot be an id, so nothing can name this message", id.escape_debug());
                let warning = Diagnostic::new(Code::InvalidMessageId, message).at(*id_span);
                return Some(warning.help("use letters, digits and '_', and no digit first: it is a C name"));
            }
            let first = *seen.entry(id).or_insert(*id_span);
            (first != *id_span).then(|| {
                Diagnostic::new(Code::DuplicateMessageId, format!("Two messages have the id '{id}'"))
                    .at(*id_span)
                    .also(first, "first used here")
                    .note("the id names the later message")
                    .help("rename one of them")
            })
        })
    }

    fn placed(&self, message: &Message, faults: Vec<Fault>) -> impl Iterator<Item = Diagnostic> {
        let locate = self.locator(message);
        faults.into_iter().map(move |(range, error)| error.at(locate(range)))
    }

    /// Finds where a range of a message's text is written, through the escapes of the format.
    pub(super) fn locator(&self, message: &Message) -> impl Fn(Range<usize>) -> Span + use<> {
        let whole = message.text_span;
        let mut written: Vec<Range<usize>> = Vec::new();
        if let Some(source) = self.source.as_ref().filter(|_| !message.filler) {
            let mut note = |raw: &str, text: &str| {
                let raw_range = source.span_of(raw).range();
                match raw == text {
                    true => written.extend(raw_range.map(|at| at..at + 1)),
                    false => written.extend(std::iter::repeat_n(raw_range, text.len())),
                }
            };
            match self.format {
                BankFormat::Gmm => xml::unescape(source.slice(whole), note),
                BankFormat::Json | BankFormat::Chatot => drop(json::unescape(source.slice(whole), note)),
                BankFormat::Lines => note(source.slice(whole), source.slice(whole)),
            }
        }
        move |range| match written.get(range) {
            Some(all @ [first, ..]) => Span::new(whole.file, first.start..all[all.len() - 1].end),
            _ => whole,
        }
    }
}

pub(super) fn too_many_messages() -> Diagnostic {
    Diagnostic::new(Code::Limit, format!("A bank holds at most {MOST_MESSAGES} messages"))
}
