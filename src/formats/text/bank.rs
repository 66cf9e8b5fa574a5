//! A bank's source: its messages, and where each is written.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::binary::EncodedBank;
use super::charmap::Charmap;
use super::codes::Text;
use super::markup::{Dialect, Fault, MOST_FAULTS, Reader};
use super::{gmm, json, xml};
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
}

impl BankFormat {
    /// The format of a decomp's bank.
    pub fn of(path: FilePath) -> BankFormat {
        if path.extension().eq_ignore_ascii_case("gmm") { BankFormat::Gmm } else { BankFormat::Json }
    }

    pub(super) fn dialect(self) -> Dialect {
        match self {
            BankFormat::Json => Dialect::Json,
            BankFormat::Gmm => Dialect::Gmm,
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
}

#[derive(Clone, Debug)]
pub(crate) struct Bank {
    pub path: FilePath,
    pub format: BankFormat,
    /// The key that the source states, if it does.
    pub key: Option<u16>,
    pub messages: Vec<Message>,
    pub warnings: Vec<Diagnostic>,
    /// None for a derived bank, whose spans are in a file of another kind.
    source: Option<Arc<Source>>,
    /// Errors that leave the messages numbered, so they wait for [`Bank::encode`] to join the others.
    faults: Vec<Diagnostic>,
}

/// What a format's parser finds in a file.
#[derive(Default)]
pub(super) struct Parsed {
    pub key: Option<u16>,
    pub messages: Vec<Message>,
    pub faults: Vec<Diagnostic>,
    /// The offset of what closes the list of messages.
    pub list_end: usize,
}

impl Parsed {
    pub fn fault(&mut self, error: Diagnostic) {
        if self.faults.len() < MOST_FAULTS {
            self.faults.push(error);
        }
    }

    pub fn of(source: &Source, format: BankFormat) -> Result<Parsed, Diagnostic> {
        if format == BankFormat::Gmm { gmm::parse(source) } else { json::parse(source, format) }
    }
}

impl Bank {
    /// Fails only when the messages cannot be told apart; [`Bank::encode`] reports the rest.
    pub fn parse(source: &Arc<Source>, format: BankFormat) -> Result<Bank, Diagnostic> {
        let Parsed { key, messages, faults, .. } = Parsed::of(source, format)?;
        Ok(Bank {
            path: source.path,
            format,
            key,
            messages,
            warnings: Vec::new(),
            source: Some(source.clone()),
            faults,
        })
    }

    /// A bank derived from another file. Each message is its id, its text as a GMM row would hold
    /// it, and the place to blame.
    pub fn from_messages(path: FilePath, messages: impl IntoIterator<Item = (String, String, Span)>) -> Bank {
        let message = |(id, text, span): (String, String, Span)| Message {
            id,
            text: if text.trim_ascii().is_empty() { String::new() } else { text },
            filler: false,
            id_span: span,
            text_span: span,
            entry_span: span,
            kind_span: None,
        };
        let messages = messages.into_iter().map(message).collect();
        Bank {
            path,
            format: BankFormat::Gmm,
            key: None,
            messages,
            warnings: Vec::new(),
            source: None,
            faults: Vec::new(),
        }
    }

    /// Turns a repeated id into a warning. The last message keeps it, as the last `#define` does.
    pub fn allow_repeated_ids(&mut self) {
        let repeats = self.id_errors().filter(|error| error.code == Code::DuplicateMessageId).take(MOST_FAULTS);
        self.warnings =
            repeats.map(|error| error.with_level(Level::Warning).note("the id names the later message")).collect();
        let mut seen = FxHashSet::default();
        for (number, message) in self.messages.iter_mut().enumerate().rev().filter(|_| !self.warnings.is_empty()) {
            if !seen.insert(message.id.clone()) {
                message.id = format!("{}_{number:05}", message.id);
            }
        }
    }

    /// `default_key` serves when the source states none.
    pub fn encode(&self, charmap: &Charmap, default_key: u16) -> Result<EncodedBank, Vec<Diagnostic>> {
        if self.messages.len() > MOST_MESSAGES {
            return Err(too_many_messages().at(self.messages[MOST_MESSAGES].id_span).into());
        }
        let mut errors = self.faults.clone();
        if self.format != BankFormat::Chatot {
            errors.extend(self.id_errors().take(MOST_FAULTS));
        }
        let mut reader = Reader::new(charmap, self.format.dialect());
        let mut messages = Vec::with_capacity(self.messages.len());
        for message in &self.messages {
            reader.read(&message.text);
            messages.push(Text(std::mem::take(&mut reader.units)));
            if !reader.faults.is_empty() {
                errors.extend(self.placed(message, std::mem::take(&mut reader.faults)));
            }
            if errors.len() >= MOST_FAULTS {
                break;
            }
        }
        if errors.is_empty() {
            return Ok(EncodedBank { key: self.key.unwrap_or(default_key), messages });
        }
        errors.sort_by_key(Diagnostic::span);
        if errors.len() >= MOST_FAULTS {
            errors.truncate(MOST_FAULTS);
            let message = format!("Stopped reading at the limit of {MOST_FAULTS} errors in one bank");
            errors.push(Diagnostic::new(Code::Limit, message).in_file(self.path));
        }
        Err(errors)
    }

    fn id_errors(&self) -> impl Iterator<Item = Diagnostic> {
        let mut seen = FxHashMap::with_capacity_and_hasher(self.messages.len(), Default::default());
        self.messages.iter().filter_map(move |Message { id, id_span, .. }| {
            if !is_identifier(id) {
                let error = Diagnostic::new(Code::InvalidMessageId, format!("'{}' cannot be an id", id.escape_debug()));
                return Some(
                    error.at(*id_span).help("use letters, digits and '_', and no digit first: it is a C name"),
                );
            }
            let first = *seen.entry(id.as_str()).or_insert(*id_span);
            (first != *id_span).then(|| {
                Diagnostic::new(Code::DuplicateMessageId, format!("Two messages have the id '{id}'"))
                    .at(*id_span)
                    .also(first, "first used here")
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
            let note = |raw: &str, text: &str| {
                let raw_range = source.span_of(raw).range();
                match raw == text {
                    true => written.extend(raw_range.map(|at| at..at + 1)),
                    false => written.extend(std::iter::repeat_n(raw_range, text.len())),
                }
            };
            match self.format {
                BankFormat::Gmm => xml::unescape(source.slice(whole), note),
                BankFormat::Json | BankFormat::Chatot => drop(json::unescape(source.slice(whole), note)),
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
