//! Which of a bank's entries were written back from string literals.

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use super::bank::{Bank, BankFormat, Message};
use super::binary::EncodedBank;
use super::charmap::Charmap;
use super::header::{NUMBER_DIGITS, numbered_id};
use super::markup::Reader;
use crate::base::source::FilePath;

const ADDED: &str = "__literal";
/// Between a filler's own id and its length, which is all that is needed to put it back.
const OVER_FILLER: &str = "__literal_over_";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Owner<'a> {
    Author,
    Added,
    OverFiller { id: &'a str, spaces: u8 },
}

impl Owner<'_> {
    /// What the id says, taken alone.
    pub fn marked_by(id: &str) -> Owner<'_> {
        let is_digit = |last: char| last.is_ascii_digit();
        if let Some(numbered) = id.strip_suffix(ADDED) {
            let is_ours = numbered
                .rsplit_once('_')
                .is_some_and(|(_, number)| number.len() == NUMBER_DIGITS && number.chars().all(is_digit));
            return if is_ours { Owner::Added } else { Owner::Author };
        }
        let before_length = id.trim_end_matches(is_digit);
        match (before_length.strip_suffix(OVER_FILLER), id[before_length.len()..].parse()) {
            (Some(id), Ok(spaces)) => Owner::OverFiller { id, spaces },
            _ => Owner::Author,
        }
    }
}

impl Message {
    /// An entry that someone has added to, such as a translator, is theirs from then on: it keeps
    /// its number and its text.
    pub(super) fn can_be_ours(&self, has_written_literals: bool) -> bool {
        has_written_literals && !self.has_extras
    }
}

pub(super) fn is_over_filler(id: &str) -> bool {
    matches!(Owner::marked_by(id), Owner::OverFiller { .. })
}

pub(super) fn added_id(bank: FilePath, number: usize) -> String {
    numbered_id(bank, number) + ADDED
}

pub(super) fn over_filler_id(id: &str, spaces: usize) -> String {
    format!("{id}{OVER_FILLER}{spaces}")
}

/// Whether a literal may take this message's place, and give it back with nothing lost.
pub(super) fn can_be_replaced(message: &Message, format: BankFormat) -> bool {
    // A GMM filler may keep English text that the game does not get.
    let keeps_text = format == BankFormat::Gmm && !message.text_span.range().is_empty();
    message.filler && !keeps_text && !message.has_extras && message.text.len() <= u8::MAX.into()
}

impl Bank {
    pub(super) fn owner<'m>(&self, message: &'m Message) -> Owner<'m> {
        if message.can_be_ours(self.has_written_literals) { Owner::marked_by(&message.id) } else { Owner::Author }
    }

    /// The id of a message that the author wrote. None for filler, and for a number that a literal may have.
    pub fn id_of(&self, number: usize) -> Option<&str> {
        let own = self.messages.get(number).filter(|message| !message.filler && self.owner(message) == Owner::Author);
        own.map(|message| message.id.as_str())
    }

    /// Whether each entry that was written back is empty, or has the text of a message of these banks.
    pub fn literals_are_among(&self, banks: &[EncodedBank], charmap: &Charmap) -> bool {
        let known: FxHashSet<&[u16]> = banks.iter().flat_map(|bank| &bank.messages).map(|text| &text.0[..]).collect();
        self.messages.iter().filter(|message| self.owner(message) != Owner::Author).all(|message| {
            let mut reader = Reader::new(charmap, self.format.dialect());
            reader.read(&message.text);
            reader.faults.is_empty() && (reader.units.is_empty() || known.contains(&reader.units[..]))
        })
    }

    /// The bank as it would be had nothing been written back. An entry of ours that comes before one
    /// of the author's stays, empty, so that theirs keeps its number.
    pub(super) fn without_literals(&self) -> Cow<'_, Bank> {
        if self.messages.iter().all(|message| self.owner(message) == Owner::Author) {
            return Cow::Borrowed(self);
        }
        let mut bank = self.clone();
        while bank.messages.pop_if(|last| self.owner(last) == Owner::Added).is_some() {}
        for (number, message) in bank.messages.iter_mut().enumerate() {
            (message.id, message.text, message.filler) = match self.owner(message) {
                Owner::Author => continue,
                Owner::Added => (added_id(self.path, number), String::new(), false),
                Owner::OverFiller { id, spaces } => (id.to_owned(), " ".repeat(spaces.into()), true),
            };
            message.text_span.end = message.text_span.start;
        }
        Cow::Owned(bank)
    }
}
