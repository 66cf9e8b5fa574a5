//! Finding dialogue by its words, as a player would read them.

use rayon::prelude::*;
use unicode_normalization::char::{decompose_compatible, is_combining_mark};

use super::Location;
use super::shown::showing;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::game::MessageId;
use crate::base::source::Symbol;
use crate::workspace::model::Compilation;

pub(crate) struct Found {
    pub bank: Symbol,
    pub number: MessageId,
    /// Its id and its place in the bank. A string of a Rotom script has neither.
    pub written: Option<(String, Location)>,
    /// On one line, as a bank spells it.
    pub text: String,
    pub shown_by: Vec<Location>,
}

/// In the order of the banks.
pub(crate) fn find(words: &str, compilation: &Compilation<'_>) -> Result<Vec<Found>, Vec<Diagnostic>> {
    let (project, disk) = (compilation.view.project, &compilation.view.disk);
    let keeps_codes = words.contains('{');
    let wanted = as_read(words, keeps_codes);
    if wanted.is_empty() {
        let error = Diagnostic::new(Code::InvalidInput, "There is nothing to look for");
        return Err(error.help("give some words of the dialogue, in quotes").into());
    }
    let charmap = project.banks.charmap(disk)?;
    let in_banks = compilation.members.banks.par_iter().flatten().filter_map(|bank| {
        disk.cancellation.check();
        let built = bank.numbered.as_deref()?;
        let messages = (0..=u16::MAX).map(MessageId).zip(&built.bank.messages);
        let spelled = messages.map(|(number, text)| (number, text.spelled(&charmap)));
        let found = spelled.filter(|(_, text)| as_read(text, keeps_codes).contains(&wanted)).map(|(number, text)| {
            let source = bank.entry.source.filter(|_| !built.added.contains(&number.0));
            let written = source.and_then(|source| project.banks.parse(source, disk).ok()).and_then(|written| {
                let message = written.messages.get(usize::from(number.0))?;
                Some((message.id.clone(), Location::at(message.text_span, disk)))
            });
            Found { bank: bank.entry.name, number, written, text, shown_by: Vec::new() }
        });
        Some(found.collect::<Vec<_>>())
    });
    let mut found: Vec<_> = in_banks.flatten_iter().collect();
    if let Ok(commands) = project.commands(disk) {
        let mut shown = showing(&found.iter().map(|it| (it.bank, it.number)).collect(), compilation, &commands);
        found.iter_mut().for_each(|it| it.shown_by = shown.remove(&(it.bank, it.number)).unwrap_or_default());
    }
    Ok(found)
}

/// The text in lower case, with no accents, plain quotes, and one space for each run of spaces and breaks.
pub(crate) fn as_read(text: &str, keeps_codes: bool) -> String {
    let (mut read, mut letters) = (String::with_capacity(text.len()), text.chars());
    let mut push = |letter: char| match letter {
        _ if letter.is_whitespace() => read.extend((!read.is_empty() && !read.ends_with(' ')).then_some(' ')),
        _ if letter.is_ascii() => read.push(letter.to_ascii_lowercase()),
        '‘' | '’' => read.push('\''),
        '“' | '”' | '„' => read.push('"'),
        _ => read.extend(letter.to_lowercase().filter(|letter| !is_combining_mark(*letter))),
    };
    while let Some(letter) = letters.next() {
        match letter {
            '\\' if letters.as_str().starts_with(['n', 'r', 'f']) => {
                letters.next();
                push(' ');
            }
            '{' if !keeps_codes => _ = letters.find(|letter| *letter == '}'),
            _ => decompose_compatible(letter, &mut push),
        }
    }
    read.truncate(read.trim_end().len());
    read
}
