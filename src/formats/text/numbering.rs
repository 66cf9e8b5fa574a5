//! Giving each string literal a number in its bank.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::bank::{Bank, BankFormat};
use super::binary::EncodedBank;
use super::charmap::Charmap;
use super::codes::Text;
use super::ownership::{Owner, can_be_replaced};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::{FilePath, Span};

/// Which message numbers a command can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Reach {
    /// Up to 254, where 255 means "none".
    ByteButLast,
    /// Up to 255.
    Byte,
    /// Also for a command that has a wider form to fall back on.
    Any,
}

impl Reach {
    /// The first number that is out of reach. From 0x4000 on, an operand names a variable.
    fn end(self) -> usize {
        match self {
            Reach::ByteButLast => 0xFF,
            Reach::Byte => 0x100,
            Reach::Any => 0x4000,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Request {
    pub text: Text,
    pub reach: Reach,
    pub span: Span,
}

/// A bank with the literals of its scripts in it.
#[derive(Clone, Debug)]
pub(crate) struct Numbered {
    /// One for each request, in order.
    pub ids: Vec<u16>,
    pub bank: EncodedBank,
    /// The numbers that hold a literal and not one of the author's messages, in order.
    pub added: Vec<u16>,
    /// The bank's warnings, and the errors that can be allowed.
    pub findings: Vec<Diagnostic>,
    pub(super) has_written_literals: bool,
    pub(super) path: FilePath,
    pub(super) format: BankFormat,
}

impl Numbered {
    /// The number of an equal message, else of a new one after all others.
    pub fn find_or_add(&mut self, request: &Request) -> Result<u16, Diagnostic> {
        let messages = &mut self.bank.messages;
        let number = messages.iter().position(|text| *text == request.text).unwrap_or(messages.len());
        if number >= request.reach.end() {
            return Err(out_of_reach(self.path, request.reach).at(request.span));
        }
        if number == messages.len() {
            messages.push(request.text.clone());
            self.added.push(number as u16);
        }
        Ok(number as u16)
    }
}

impl Bank {
    /// Encodes the bank with these literals, in place of any that were written back to it before.
    ///
    /// A literal takes the number of an equal message, else the next after the author's. When the
    /// numbers under 256 run short they go to the literals that need them, which then turn to
    /// filler. `is_referenced` is asked, only then, about a filler's number and id.
    pub fn with_literals(
        &self,
        charmap: &Charmap,
        default_key: u16,
        requests: &[Request],
        mut is_referenced: impl FnMut(u16, &str) -> bool,
    ) -> Result<Numbered, Vec<Diagnostic>> {
        let own = self.without_literals();
        let (mut bank, findings) = own.encode(charmap, default_key)?;
        let Bank { path, format, has_written_literals, .. } = *self;
        if requests.is_empty() {
            return Ok(Numbered {
                ids: Vec::new(),
                bank,
                added: Vec::new(),
                findings,
                has_written_literals,
                path,
                format,
            });
        }
        let is_vacant = |number: usize| own.messages.get(number).is_none_or(|entry| own.owner(entry) == Owner::Added);
        let reusable =
            (0..own.messages.len()).rev().filter(|number| !is_vacant(*number) && !own.messages[*number].filler);
        let existing: FxHashMap<&Text, usize> = reusable.map(|number| (&bank.messages[number], number)).collect();
        let reused = |request: &Request| existing.get(&request.text).copied().filter(|id| *id < request.reach.end());

        // Each new text once, as the first request with the shortest reach.
        let (mut wanted, mut positions) = (Vec::<&Request>::new(), FxHashMap::default());
        for request in requests.iter().filter(|request| reused(request).is_none()) {
            let position = *positions.entry(&request.text).or_insert(wanted.len());
            match wanted.get_mut(position) {
                Some(first) if request.reach < first.reach => *first = request,
                Some(_) => {}
                None => wanted.push(request),
            }
        }

        let vacant = || (0..).filter(|number| is_vacant(*number));
        if wanted.iter().zip(vacant()).any(|(request, number)| number >= request.reach.end()) {
            wanted.sort_by_key(|request| request.reach);
        }
        let fillers = own.messages.iter().take(Reach::Byte.end()).enumerate();
        let fillers = fillers
            .filter(|(number, entry)| can_be_replaced(entry, format) && !is_referenced(*number as u16, &entry.id));
        let (mut vacant, mut fillers) = (vacant().peekable(), fillers.map(|(number, _)| number).peekable());
        let (mut numbers, mut errors) = (FxHashMap::default(), Vec::new());
        for request in wanted {
            let in_reach = |number: &usize| *number < request.reach.end();
            match vacant.next_if(in_reach).or_else(|| fillers.next_if(in_reach)) {
                Some(number) => drop(numbers.insert(&request.text, number)),
                None if request.reach == Reach::Any => return Err(bank_is_full(path).at(request.span).into()),
                None => errors.push(out_of_reach(path, request.reach).at(request.span)),
            }
        }
        if !errors.is_empty() {
            return Err(errors);
        }

        let id = |request: &Request| reused(request).unwrap_or_else(|| numbers[&request.text]) as u16;
        let ids = requests.iter().map(id).collect();
        let added: BTreeMap<usize, &Text> = numbers.into_iter().map(|(text, number)| (number, text)).collect();
        for (&number, &text) in &added {
            bank.messages.resize(bank.messages.len().max(number + 1), Text::default());
            bank.messages[number] = text.clone();
        }
        let added = added.into_keys().map(|number| number as u16).collect();
        Ok(Numbered { ids, bank, added, findings, has_written_literals, path, format })
    }
}

fn out_of_reach(bank: FilePath, reach: Reach) -> Diagnostic {
    let end = reach.end();
    Diagnostic::new(Code::MessageOutOfReach, format!("No message number under {end} is free for this string"))
        .label("this command takes a message number of one byte")
        .note(format!("the first {end} entries of '{bank}' are all in use, filler included"))
        .help("turn one of them that nothing uses into filler, or give this script a bank of its own")
}

fn bank_is_full(bank: FilePath) -> Diagnostic {
    let message = format!("'{bank}' is past the limit of {} messages that a script can name", Reach::Any.end());
    Diagnostic::new(Code::Limit, message).help("give this script a bank of its own")
}
