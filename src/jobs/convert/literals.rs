//! The strings of Rotom scripts, as messages of their banks with names that assembly can use.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Converter;
use super::steps::{Step, Steps};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::game::{BankId, MessageId};
use crate::base::source::{FilePath, Files, Source, Span, is_identifier};
use crate::formats::text::{Bank, BankFormat, Numbered, Request};
use crate::workspace::build::{Job, Members};
use crate::workspace::project::{BankEntry, BankSource, encode_bank};

const WORDS_IN_A_NAME: usize = 5;

#[derive(Clone)]
pub(super) struct Named {
    pub span: Span,
    pub bank: BankId,
    pub id: MessageId,
    pub name: Option<String>,
    pub header: Option<FilePath>,
    /// Its bank's source does not have it under that name yet.
    pub is_new: bool,
}

pub(super) struct Namer<'a> {
    converter: &'a Converter<'a>,
    members: &'a Members<'a>,
    /// The banks that have got strings from a branch of an `#if` that today's build leaves out.
    extended: BTreeMap<BankId, Numbered>,
    given: BTreeMap<(BankId, MessageId), String>,
    taken: FxHashSet<String>,
}

impl<'a> Namer<'a> {
    pub fn new(converter: &'a Converter<'a>, members: &'a Members<'a>) -> Namer<'a> {
        Namer { converter, members, extended: BTreeMap::new(), given: BTreeMap::new(), taken: FxHashSet::default() }
    }

    fn bank(&self, id: BankId) -> Option<(BankEntry, &Numbered)> {
        let entry = *self.converter.project().banks.list(self.converter.disk).entries.get(usize::from(id.0))?;
        let built = || self.members.banks.get(usize::from(id.0))?.as_ref()?.numbered.as_deref();
        Some((entry, self.extended.get(&id).or_else(built)?))
    }

    /// Each literal of the script that `job` compiled.
    pub fn name(&mut self, job: &Job) -> Result<Vec<Named>, Diagnostic> {
        job.literals().map(|(bank, span, id)| self.name_message(bank, span, id)).collect()
    }

    /// A literal that today's build may leave out. If its bank lacks it, it goes after all other messages.
    pub fn name_unbuilt(&mut self, bank: BankId, request: &Request) -> Result<Named, Diagnostic> {
        let numbered = match self.bank(bank) {
            Some((_, numbered)) => numbered.clone(),
            None => self.without_literals(bank).ok_or_else(|| no_source(request.span))?,
        };
        let id = self.extended.entry(bank).or_insert(numbered).find_or_add(request)?;
        self.name_message(bank, request.span, MessageId(id))
    }

    fn without_literals(&self, bank: BankId) -> Option<Numbered> {
        let (project, disk) = (self.converter.project(), self.converter.disk);
        let entry = *project.banks.list(disk).entries.get(usize::from(bank.0))?;
        encode_bank(project, entry.name, entry.source?, &[], disk, &mut Vec::new()).ok()
    }

    fn name_message(&mut self, bank: BankId, span: Span, id: MessageId) -> Result<Named, Diagnostic> {
        let disk = self.converter.disk;
        let (entry, numbered) = self.bank(bank).ok_or_else(|| no_source(span))?;
        let origin = entry.source.ok_or_else(|| no_source(span))?;
        let (written, is_new) = (disk.project.banks.parse(origin, disk)?, numbered.added.binary_search(&id.0).is_ok());
        let name = match (is_new, origin) {
            (false, _) => written.messages.get(usize::from(id.0)).map(|message| message.id.clone()),
            (true, BankSource::Written(_)) => {
                let charmap = disk.project.banks.charmap(disk).map_err(|mut errors| errors.swap_remove(0))?;
                let words = numbered.bank.messages[usize::from(id.0)].spelled(&charmap);
                Some(self.new_name(&written, entry, (bank, id), &words))
            }
            (true, _) => return Err(no_source(span)),
        };
        let header = disk.project.banks.header(entry.name);
        Ok(Named { span, bank, id, name: name.filter(|name| is_identifier(name)), header, is_new })
    }

    /// In the style of the bank's other names: by number in a GMM file, and by its words in JSON.
    fn new_name(&mut self, bank: &Bank, entry: BankEntry, key: (BankId, MessageId), literal: &str) -> String {
        if let Some(name) = self.given.get(&key) {
            return name.clone();
        }
        let prefix = || bank.messages.iter().find_map(|message| Some(message.id.split_once("_Text_")?.0.to_owned()));
        let wish = match bank.format {
            BankFormat::Gmm => format!("{}_{:05}", entry.name, key.1.0),
            _ => format!(
                "{}_Text_{}",
                prefix().unwrap_or_else(|| capitalised(entry.name.as_str(), usize::MAX)),
                title(literal)
            ),
        };
        let mut names = [wish.clone()].into_iter().chain((2..).map(|count| format!("{wish}{count}")));
        let is_free =
            |name: &String| bank.messages.iter().all(|message| message.id != *name) && self.taken.insert(name.clone());
        let name = names.find(is_free).unwrap_or_default();
        self.given.entry(key).or_insert(name).clone()
    }

    /// The edit of each bank that these literals are new to, checked to encode as it did with them.
    pub fn edits<'n>(
        &self,
        literals: impl Iterator<Item = &'n Named>,
    ) -> Result<Vec<(FilePath, Steps)>, Vec<Diagnostic>> {
        let disk = self.converter.disk;
        let mut banks: BTreeMap<BankId, BTreeMap<u16, String>> = BTreeMap::new();
        for literal in literals.filter(|literal| literal.is_new) {
            banks.entry(literal.bank).or_default().extend(literal.name.clone().map(|name| (literal.id.0, name)));
        }
        let mut edits = Vec::new();
        for (id, names) in banks {
            let Some((BankEntry { source: Some(source), .. }, numbered)) = self.bank(id) else { continue };
            let (path, charmap) = (source.path(), disk.project.banks.charmap(disk)?);
            let raw = disk.bytes(path).map_err(|error| Diagnostic::unreadable(path, &error))?;
            let Some(new) = numbered.write_back(&raw, &charmap, &names)? else { continue };
            let reread = Bank::parse(&Arc::new(Source::new(path, &new)), disk.project.banks.format(path));
            if !reread.is_ok_and(|bank| {
                bank.encode(&charmap, 0).is_ok_and(|(bank, _)| bank.messages == numbered.bank.messages)
            }) {
                let error = Diagnostic::new(
                    Code::ConversionDiffers,
                    "With the strings written in, this bank would have other bytes",
                );
                return Err(error
                    .in_file(path)
                    .help("nothing was changed; add the messages by hand, and name them in the script")
                    .into());
            }
            let steps = vec![Step::BackUp(path), Step::Write(path, new.into())];
            edits.push((path, Steps::new([(path, raw)], steps, Vec::new())));
        }
        Ok(edits)
    }
}

fn no_source(string: Span) -> Diagnostic {
    let error =
        Diagnostic::new(Code::CannotWriteBack, "This string belongs in a bank that has no source to write it to");
    error.at(string).help("add the message where the bank is generated, and write its name here")
}

/// The first words of a literal, without its placeholders and escapes.
fn title(literal: &str) -> String {
    let spoken = literal
        .split('{')
        .enumerate()
        .map(|(index, part)| if index == 0 { part } else { part.split_once('}').map_or("", |(_, after)| after) });
    let spoken = spoken.collect::<Vec<_>>().join(" ").replace(['\'', '’'], "").replace('é', "e");
    let words = capitalised(
        &["\\n", "\\r", "\\f"].iter().fold(spoken, |text, escape| text.replace(escape, " ")),
        WORDS_IN_A_NAME,
    );
    if words.is_empty() { "Message".into() } else { words }
}

fn capitalised(text: &str, most_words: usize) -> String {
    let words = text.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.take(most_words).map(|word| word[..1].to_uppercase() + &word[1..]).collect()
}
